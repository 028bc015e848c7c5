//! Each way to install from source gives a program that needs nothing of the checkout.
//!
//! These build the project again, so they run on request: `cargo test --test install -- --ignored`.

use crate::support::{Scratch, project_file, stdout_of};

/// Runs `commands`, which install to ./root, then deletes ./source and uses the program.
fn assert_installs(commands: &str) {
    let scratch = Scratch::new();
    let mut shell = scratch.command("sh");
    // The network settings that cargo needs to reach its registry.
    let is_for_cargo = |name: &str| {
        ["CARGO_HTTP", "CARGO_REGISTR", "SSL_"].iter().any(|start| name.starts_with(start))
            || name.to_uppercase().ends_with("_PROXY")
    };
    shell.envs(std::env::vars().filter(|(name, _)| is_for_cargo(name)));
    shell.env("PROJECT", project_file(""));
    shell.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/packages"));
    let commands = format!("git clone -q \"$PROJECT\" source; {commands}; rm -rf source");
    stdout_of(shell.args(["-ec", &commands]).output().unwrap());

    let ptx = include_str!("../git/fixtures/kernels.ptx");
    scratch.write("renamed.ptx", ptx.replace("%r3", "%r0"));
    let output = scratch.command(scratch.path("root/bin/asmcanon")).arg("renamed.ptx").output();
    assert_eq!(stdout_of(output.unwrap()), scratch.canonical(ptx, &[]));
}

#[test]
#[ignore = "builds the last commit"]
fn cargo_install_from_git() {
    assert_installs(
        r#"cargo install --debug --locked --root root --git "file://$PWD/source" asmcanon"#,
    );
}

#[test]
#[ignore = "builds the last commit"]
fn the_packaged_crate() {
    assert_installs(
        r#"(cd source; cargo package --no-verify --locked --target-dir packed)
        tar -xzmf source/packed/package/*.crate -C source/packed
        cargo install --debug --locked --root root --path source/packed/asmcanon-*"#,
    );
}

#[test]
#[ignore = "builds the last commit in release mode"]
fn the_script_builds() {
    assert_installs("source/install.sh --prefix root");
}
