//! `-- cargo build`, on a workspace.

use crate::support::{Scratch, have};
use crate::{asmcanon, commit, leaving_the_project_alone, repository, with_files};

const WORKSPACE: &str = "[workspace]\nresolver = \"2\"\nmembers = [\"shop\", \"till\"]\n";
const SHOP: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
    [features]\nsale = []\n";
const TILL: &str = "[package]\nname = \"till\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
    [dependencies]\nshop = { path = \"../shop\" }\n";
const LIBRARY: &str = r#"
#[inline(never)]
pub fn price(x: u32) -> u32 {
    x * if cfg!(feature = "sale") { 9009 } else { 1001 }
}
pub fn small(x: u32) -> u32 { x ^ 3003 }
#[inline(always)]
pub fn forced(x: u32) -> u32 { x ^ 5005 }
pub fn repeat<T: Copy>(x: T) -> [T; 2] { [x; 2] }
"#;
const PROGRAM: &str =
    "fn main() { std::process::exit(shop::price(std::env::args().len() as u32) as i32) }\n";
const FILES: [(&str, &str); 5] = [
    ("Cargo.toml", WORKSPACE),
    ("shop/Cargo.toml", SHOP),
    ("shop/src/lib.rs", LIBRARY),
    ("till/Cargo.toml", TILL),
    ("till/src/main.rs", PROGRAM),
];
const RELEASE: &str = "diff --rev HEAD -- cargo build --release";

fn project() -> Option<Scratch> {
    have(&["cargo"]).then(|| repository(&FILES))
}

#[test]
fn crates_pair_across_versions() {
    let Some(scratch) = project() else { return };
    scratch.write("shop/Cargo.toml", SHOP.replace("0.1.0", "0.2.0"));
    scratch.write("shop/src/lib.rs", LIBRARY.replace("1001", "2002"));
    commit(&scratch);
    let line = "diff -v --source --rev HEAD~..HEAD -- cargo build --release";
    let first = leaving_the_project_alone(&scratch, line).exits(1).warns("differ: 1 of 2");
    let first = first.prints("--- shop/lib (HEAD~)").prints("$2002").omits("till");
    let first = first.prints("else { 1001 }").prints("else { 2002 }").warns("+ cd");
    assert_eq!(asmcanon(&scratch, line).keeps_silent_on("+ cd").out, first.out);
}

#[test]
fn each_side_gets_its_own_arguments() {
    let Some(scratch) = project() else { return };
    let line = |after: &str| format!("diff --after '{after}' -- cargo build --release -p shop");
    asmcanon(&scratch, &line("--features sale")).exits(1).prints("9009").warns("1 of 1");
    asmcanon(&scratch, &line("-Copt-level=0")).exits(1).prints("price");
    asmcanon(&scratch, &line("-Clink-arg=-s")).fails("the effect of -Clink-arg=-s on linking");
    asmcanon(&scratch, "diff --rev HEAD -- cargo run").fails("use cargo build");
}

#[test]
fn a_function_without_code_is_not_called_the_same() {
    let Some(scratch) = project() else { return };
    scratch.write("shop/src/lib.rs", LIBRARY.replace("3003", "4004"));
    asmcanon(&scratch, RELEASE).exits(1).prints("4004").warns("-Clink-dead-code");
    scratch.write("shop/src/lib.rs", LIBRARY.replace("5005", "6006"));
    assert_ne!(asmcanon(&scratch, RELEASE).code, Some(0));
    scratch.write("shop/src/lib.rs", LIBRARY.replace("[x; 2]", "loop {}"));
    asmcanon(&scratch, RELEASE).fails("the changed repeat has no code of its own: it is generic");
    scratch.write("shop/src/lib.rs", LIBRARY.replace("[x; 2]", "[x; 2] /* twice */"));
    asmcanon(&scratch, RELEASE).exits(0);
}

#[test]
fn a_crate_that_fails_leaves_the_others_compared() {
    let Some(scratch) = project() else { return };
    scratch.write("shop/src/lib.rs", LIBRARY.replace("1001", "2002"));
    scratch.write("till/src/main.rs", "fn main() { missing() }\n");
    asmcanon(&scratch, RELEASE).exits(2).prints("2002").omits("till").warns("cannot find function");
}

#[test]
fn a_dependency_beside_the_project_is_followed() {
    let Some(scratch) = project() else { return };
    scratch.write("../rates/Cargo.toml", SHOP.replace("shop", "rates"));
    scratch.write("../rates/src/lib.rs", "pub const ON: u32 = 0;\n");
    let manifest = format!("{SHOP}[dependencies]\nrates = {{ path = \"../../rates\" }}\n");
    scratch.write("shop/Cargo.toml", &manifest);
    scratch.write("shop/src/lib.rs", LIBRARY.replace("1001", "1001 * rates::ON"));
    commit(&scratch);
    scratch.write("shop/src/lib.rs", LIBRARY.replace("1001", "2002 * rates::ON"));
    let line = format!("{RELEASE} -p shop");
    asmcanon(&scratch, &line).exits(0);
    scratch.write("../rates/src/lib.rs", "pub const ON: u32 = 1;\n");
    asmcanon(&scratch, &line).exits(1).prints("2002");

    scratch.run("git checkout shop");
    scratch.write(
        "shop/Cargo.toml",
        manifest.replace("rates\" }", "rates\", features = [\"sale\"] }"),
    );
    asmcanon(&scratch, &line).fails("dependencies that differ: ");
}

#[test]
fn compile_needs_no_repository() {
    let scratch = with_files(&FILES);
    if !have(&["cargo"]) {
        return;
    }
    let all = leaving_the_project_alone(&scratch, "compile -- cargo build --release").exits(0);
    all.prints("==> shop/lib <==").prints("==> till/bin/till <==").warns("small, forced, repeat");
    asmcanon(&scratch, "compile -f price -- cargo build --release").exits(0).omits("till");
    asmcanon(&scratch, "compile -f repeat -- cargo build --release").fails("it is generic");
}

#[test]
fn main_in_a_comment_makes_no_program() {
    let scratch = with_files(&[("lib.rs", &format!("//! fn main() {{}}\n// fn main(\n{LIBRARY}"))]);
    if have(&["rustc"]) {
        asmcanon(&scratch, "compile lib.rs -- -O").exits(0).prints("1001");
    }
}

#[test]
fn a_build_script_starts_anew_on_each_side() {
    let Some(scratch) = project() else { return };
    let script = r#"fn main() {
        let path = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("rate.rs");
        if !path.exists() { std::fs::copy("rate.txt", path).unwrap(); }
    }"#;
    scratch.write("shop/build.rs", script);
    scratch.write("shop/rate.txt", "1001");
    let rate = r#"include!(concat!(env!("OUT_DIR"), "/rate.rs"))"#;
    scratch.write("shop/src/lib.rs", LIBRARY.replace("1001", rate));
    commit(&scratch);
    scratch.write("shop/rate.txt", "2002");
    asmcanon(&scratch, &format!("{RELEASE} -p shop")).exits(1).prints("2002");
}

#[test]
fn a_changed_file_that_rustc_does_not_list_is_named() {
    let Some(scratch) = project() else { return };
    let script = "fn main() { println!(\"cargo:rustc-link-arg=-Wl,-O1\") } // 1\n";
    scratch.write("till/build.rs", script);
    scratch.write("native/libk.a", "one");
    commit(&scratch);
    scratch.write("native/libk.a", "two");
    scratch.write("till/build.rs", script.replace("// 1", "// 2"));
    asmcanon(&scratch, RELEASE)
        .fails("the changes to native/libk.a, till/build.rs, which no crate");
}

#[test]
fn a_small_function_is_found_through_a_document_and_beside_a_match() {
    let Some(scratch) = project() else { return };
    let library =
        format!("{LIBRARY}pub fn price_list() -> &'static str {{ include_str!(\"a.html\") }}\n");
    scratch.write("shop/src/lib.rs", library);
    scratch.write("shop/src/a.html", "apples");
    commit(&scratch);
    scratch.write("shop/src/a.html", "lemons");
    asmcanon(&scratch, RELEASE).exits(1).prints("lemons");
    asmcanon(&scratch, "diff -f '*price*' --rev HEAD -- cargo build --release")
        .exits(1)
        .prints("lemons");
}
