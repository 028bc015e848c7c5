//! Cost, divergence, source lines and the lossy switches, on the output of real compilers.

mod cost;
mod divergence;
mod lossy;
mod source;
mod stack_slots;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Scratch;

impl Scratch {
    /// Copies a sample program into the folder.
    fn sample(&self, name: &str) {
        self.write(
            name,
            std::fs::read(support::project_file("tests/programs").join(name)).unwrap(),
        );
    }

    /// Compiles `source` as the file `name`, into `name` with the ending `.s`.
    fn compile(&self, compiler: &str, name: &str, source: &str) -> String {
        self.write(name, source);
        let output = format!("{}.s", name.rsplit_once('.').unwrap().0);
        self.run(&format!("{compiler} {name} -o {output}"));
        self.read(output)
    }

    /// The functions in the JSON of `asmcanon stat`.
    fn stat(&self, file: &str) -> Vec<Value> {
        let document: Value =
            serde_json::from_str(&self.run(&format!("asmcanon stat --json {file}"))).unwrap();
        document["files"][0]["functions"].as_array().unwrap().clone()
    }

    /// The output of `asmcanon diff`, which must not be in trouble.
    fn diff(&self, arguments: &str) -> String {
        let output =
            self.asmcanon().arg("diff").args(arguments.split_whitespace()).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

/// The removed and the added lines of a unified diff.
fn changed_lines(diff: &str) -> Vec<&str> {
    diff.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).collect()
}

/// Whether the program that a command line starts with is there.
fn can_run(line: &str) -> bool {
    support::have(&[line.split(' ').next().unwrap()])
}
