//! The man pages and the completions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::support::{Scratch, have, project_file, stdout_of};

fn pages(folder: &Path) -> BTreeMap<String, String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|section| section != "md"));
    let name = |path: &Path| path.file_name().unwrap().display().to_string();
    pages.map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect()
}

#[test]
fn the_program_writes_the_committed_pages() {
    let scratch = Scratch::new();
    scratch.run("asmcanon generate man pages");
    assert!(pages(&scratch.path("pages")) == pages(&project_file("man")));
}

#[test]
fn every_command_has_examples_that_name_real_options() {
    let scratch = Scratch::new();
    scratch.run("asmcanon generate man pages");
    let pages = pages(&scratch.path("pages"));
    for (name, page) in pages.iter().filter(|(name, _)| name.ends_with(".1")) {
        assert!(page.contains(".SH EXAMPLES"), "man/examples.md has nothing for {name}");
    }
    let examples = fs::read_to_string(project_file("man/examples.md")).unwrap();
    for example in examples.lines().filter_map(|line| line.strip_prefix("    asmcanon ")) {
        // Options are read from left to right, so a wrong one is refused before the help.
        let words = shlex::split(example).unwrap().into_iter();
        let own = words.take_while(|word| word != "--" && !word.starts_with(['|', '>']));
        scratch.asmcanon().args(own).arg("--help").assert().success();
    }
}

#[test]
fn mandoc_has_no_complaint() {
    if !have(&["mandoc"]) {
        return;
    }
    let scratch = Scratch::new();
    let paths = pages(&project_file("man")).into_keys().map(|name| project_file("man").join(name));
    let output = scratch.command("mandoc").args(["-Tlint", "-Wwarning"]).args(paths).output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    // The pages carry no date, so that they can be compared.
    let complaints: Vec<_> = report.lines().filter(|line| !line.contains(" date")).collect();
    assert_eq!(complaints, [""; 0]);
    let page =
        scratch.command("mandoc").arg("-Thtml").arg(project_file("man/asmcanon-rules.5")).output();
    assert!(stdout_of(page.unwrap()).contains("extends"));
}

#[test]
fn the_shells_complete() {
    if !have(&["bash", "zsh", "fish"]) {
        return;
    }
    let scratch = Scratch::new();
    let run = |shell: &str, commands: &str| {
        scratch.write("_asmcanon", scratch.run(&format!("asmcanon generate completions {shell}")));
        stdout_of(scratch.command(shell).args(["-c", commands]).output().unwrap())
    };
    let bash = ". ./_asmcanon; COMP_WORDS=(asmcanon git unin); COMP_CWORD=2
        _asmcanon asmcanon unin git; echo $COMPREPLY";
    assert_eq!(run("bash", bash), "uninstall\n");
    let fish = "source _asmcanon; complete -C 'asmcanon git unin'";
    assert!(run("fish", fish).starts_with("uninstall"));
    let zsh = "zsh -n _asmcanon && fpath+=($PWD) && autoload compinit && compinit -uD &&
        echo $_comps[asmcanon]";
    assert_eq!(run("zsh", zsh), "_asmcanon\n");
}
