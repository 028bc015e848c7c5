//! Packs rules/*.yaml into the binary already parsed: parsing YAML at start-up would take longer
//! than the whole run on a small file. It also lists the man pages, which the binary can write.

#[allow(dead_code, unused_imports)]
#[path = "rules/schema.rs"]
mod schema;

use postcard::to_allocvec;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("builtin.rs"), rule_files(&out)?)?;
    Ok(fs::write(out.join("man_pages.rs"), man_pages()?)?)
}

/// The files in a folder of the package that have one of `extensions`, in order.
fn files_in(folder: &str, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = fs::read_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref())));
    paths.sort();
    Ok(paths)
}

/// An expression for the name and the text of each page.
fn man_pages() -> Result<String> {
    let mut table = String::from("&[");
    for path in files_in("man", &["1", "5"])? {
        write!(table, "({:?}, include_str!({path:?})),", path.file_name().unwrap_or_default())?;
    }
    Ok(table + "]")
}

/// An expression for the `Builtin` of each rule file. Their packed parts go into the folder `out`.
fn rule_files(out: &Path) -> Result<String> {
    let (mut table, mut parts) = (String::from("&["), 0u32..);
    for path in files_in("rules", &["yaml"])? {
        let mut file: schema::RuleFile = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        // `rules check` reads the examples from the text.
        file.examples.clear();
        let name = file.name.clone().ok_or_else(|| format!("{}: no name", path.display()))?;
        // Gives an expression for the packed part.
        let mut pack = |part: postcard::Result<Vec<u8>>| -> Result<String> {
            let path = out.join(format!("{}.packed", parts.next().unwrap_or_default()));
            fs::write(&path, part.map_err(|error| error.to_string())?)?;
            Ok(format!("include_bytes!({path:?})"))
        };
        let mut variants = String::new();
        for variant in std::mem::take(&mut file.variants) {
            let heading = pack(to_allocvec(&schema::VariantHeading::of(&variant)))?;
            write!(variants, "({heading}, {}),", pack(to_allocvec(&variant))?)?;
        }
        let (detect, packed) = (pack(to_allocvec(&file.detect))?, pack(to_allocvec(&file))?);
        write!(
            table,
            "Builtin {{ name: {name:?}, extends: {:?}, text: include_str!({path:?}), \
             detect: {detect}, packed: {packed}, variants: &[{variants}] }},",
            file.extends
        )?;
    }
    Ok(table + "]")
}
