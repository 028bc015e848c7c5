//! The order of the modules, as the table of docs/architecture.md gives it.

use regex::Regex;
use std::path::Path;

fn regex(pattern: &str) -> Regex {
    Regex::new(&pattern.replace(r"\w", "[[:word:]]").replace(r"\s", "[[:space:]]")).unwrap()
}

/// The names that follow `crate::` in `code`, each as the module that it comes from.
fn imports(code: &str, lib: &str) -> Vec<String> {
    let path = regex(r"crate::(\{[^;]*\}|\w+)");
    let first_name = regex(r"(?:^\{?|,)\s*(\w+)(?:::\w+)*(?:::\{[^}]*\})?");
    let home = |name: &str| {
        let export = regex(&format!(r"pub use (\w+)::[^;]*(?-u:\b){name}(?-u:\b)"));
        export.captures(lib).map_or(name.to_owned(), |found| found[1].to_owned())
    };
    let code: Vec<&str> = code.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code = code.join("\n");
    let lists = path.captures_iter(&code).map(|found| found.get(1).unwrap().as_str());
    lists.flat_map(|list| first_name.captures_iter(list)).map(|found| home(&found[1])).collect()
}

#[test]
fn a_module_imports_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| std::fs::read_to_string(root.join(path)).unwrap();
    let (doc, lib) = (read("docs/architecture.md".as_ref()), read("src/lib.rs".as_ref()));
    let rows = doc.lines().skip_while(|line| !line.starts_with("| Module"));
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let order: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let place = |module: &str| {
        order
            .iter()
            .position(|&name| name == module)
            .unwrap_or_else(|| panic!("{module} has no row"))
    };
    let mut count = 0;
    for entry in walkdir::WalkDir::new(root.join("src")).into_iter().map(Result::unwrap) {
        let Some(top) = entry.path().strip_prefix(root).unwrap().iter().nth(1) else { continue };
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if entry.file_type().is_file() && !["lib", "main", "build"].contains(&module) {
            for other in imports(&read(entry.path()), &lib) {
                assert!(place(&other) <= place(module), "{:?} imports {other}", entry.path());
                count += 1;
            }
        }
    }
    assert!(count > 500, "only {count} imports were found");
}
