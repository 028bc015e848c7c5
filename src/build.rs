//! Packs rules/*.yaml into the binary already parsed: parsing YAML at start-up would take longer
//! than the whole run on a small file.

#[allow(dead_code)]
#[path = "rules/schema.rs"]
mod schema;

use postcard::to_allocvec;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let folder = fs::read_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("rules"))?;
    let mut paths = folder.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();

    let (mut table, mut parts) = (String::from("&["), 0u32..);
    for path in paths {
        let mut file: schema::RuleFile = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        // `rules check` reads the examples from the text.
        file.examples.clear();
        let name = file.name.clone().ok_or_else(|| format!("{}: no name", path.display()))?;
        // Gives an expression for the packed part.
        let mut pack = |part: postcard::Result<Vec<u8>>| -> Result<String, Box<dyn Error>> {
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
    Ok(fs::write(out.join("builtin.rs"), table + "]")?)
}
