//! Packs rules/*.yaml into the binary already parsed: parsing YAML at start-up would take longer
//! than the whole run on a small file.

#[allow(dead_code)]
#[path = "rules/schema.rs"]
mod schema;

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

    let mut table = String::from("&[");
    for path in paths {
        let mut file: schema::RuleFile = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        // `rules check` reads the examples from the text.
        file.examples.clear();
        let name = file.name.clone().ok_or_else(|| format!("{}: no name", path.display()))?;
        let (detect, rest) = (out.join(format!("{name}.detect")), out.join(format!("{name}.rest")));
        fs::write(&detect, postcard::to_allocvec(&file.detect).map_err(|e| e.to_string())?)?;
        fs::write(&rest, postcard::to_allocvec(&file).map_err(|e| e.to_string())?)?;
        write!(
            table,
            "Builtin {{ name: {name:?}, text: include_str!({path:?}), \
             detect: include_bytes!({detect:?}), packed: include_bytes!({rest:?}) }},"
        )?;
    }
    Ok(fs::write(out.join("builtin.rs"), table + "]")?)
}
