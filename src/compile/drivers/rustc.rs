//! rustc, alone or as cargo calls it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::{Driver, Files, Recipe, Request, Unit};
use crate::compile::arguments::{Argument, Syntax, listed};
use crate::compile::job::Job;
use crate::compile::product::{Product, Stage};
use crate::compile::response::Response;
use crate::compile::rust_source;

pub(in crate::compile) struct Rustc;

const SYNTAX: Syntax = Syntax {
    valued: "-L -l -A -W -D -F -Z --cfg --check-cfg --crate-type --crate-name --edition --emit
        --out-dir --target --extern --sysroot --codegen --cap-lints --remap-path-prefix
        --allow --warn --force-warn --deny --forbid --error-format --json --color",
    joinable: "-o -C",
    // Without cargo to read them, diagnostics in JSON are of no use.
    dropped: "-o --out-dir --error-format --json",
    late: &[(Stage::Linker, "-l*")],
    response: Response::Lines,
};

/// Settings of `-C` that write files, or split the assembly into several.
const DROPPED_SETTINGS: &str =
    "codegen-units incremental save-temps split-debuginfo linker-plugin-lto extra-filename";

/// Settings of `-C` for the linker, or for how code is divided before it is linked.
const LINKER_SETTINGS: &str = "link-arg link-args linker linker-* link-self-contained strip rpath
    default-linker-libraries prefer-dynamic relro-level codegen-units incremental";

impl Driver for Rustc {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn accept(&self, option: Argument, request: &mut Request) {
        if option.is("--emit") {
            request.llvm_ir = option.value.split(',').any(|kind| key(kind) == "llvm-ir");
        } else if !is_setting(&option, DROPPED_SETTINGS) {
            request.flags.extend(option.words);
        }
    }

    fn late_stage(&self, option: &Argument) -> Option<Stage> {
        SYNTAX.late_stage(option).or(is_setting(option, LINKER_SETTINGS).then_some(Stage::Linker))
    }

    fn gives(&self, _: Product) -> bool {
        true
    }

    fn line_information(&self, request: &Request) -> Option<&'static str> {
        let has_chosen =
            request.flags.iter().any(|flag| flag == "-g" || flag.contains("debuginfo="));
        (!has_chosen).then_some("-Cdebuginfo=line-tables-only")
    }

    fn blind_spot(&self, _: &Job) -> Option<&'static str> {
        Some("generic functions, constants and macros that the crate itself does not use")
    }

    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe {
        let request = &job.request;
        let remap = |(from, to): &(String, String)| format!("--remap-path-prefix={from}={to}");
        let (kind, extension) = match unit.product {
            Product::MachineCode => ("obj", "o"),
            _ if request.llvm_ir => ("llvm-ir", "ll"),
            _ => ("asm", "s"),
        };
        let mut recipe = Recipe::new(extension);
        // rustup looks for `+nightly` in the first place only.
        let toolchain = request.flags.iter().take_while(|flag| flag.starts_with('+')).count();
        recipe.add(&request.flags[..toolchain]);
        recipe.add(job.relocation.iter().map(|(from, _)| format!("--remap-path-prefix={from}=/")));
        recipe.add(&request.flags[toolchain..]);
        recipe.add(job.aliases.prefixes.iter().map(remap));
        if !request.has("--crate-type --test") && is_library(&job.directory.join(&unit.source.path))
        {
            recipe.add(["--crate-type=lib"]);
        }
        // The name of the crate, which is that of the file, is part of every symbol.
        if let Some(name) = job.aliases.file_name.as_ref().filter(|_| !request.has("--crate-name"))
        {
            let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
            recipe.add(["--crate-name", &stem.replace(|c: char| !c.is_alphanumeric(), "_")]);
        }
        if unit.product != Product::Assembly {
            // The run for the assembly has shown the warnings.
            recipe.add(["-Awarnings"]);
        }
        recipe.add((unit.product == Product::AllFunctions).then_some("-Clink-dead-code"));
        recipe.add(["-Ccodegen-units=1", "--out-dir"].map(OsString::from));
        recipe.add([files.folder]);
        recipe.add([emit(kind, &files.output)]);
        recipe.add(files.dependencies.iter().map(|path| emit("dep-info", path)));
        recipe.add([&unit.source.path]);
        recipe
    }
}

/// `opt-level` for `opt_level=3`.
fn key(setting: &str) -> String {
    setting.split('=').next().unwrap_or_default().replace('_', "-")
}

pub(in crate::compile) fn is_setting(option: &Argument, names: &str) -> bool {
    option.is("-C --codegen") && listed(names, &key(&option.value))
}

fn emit(kind: &str, path: &Path) -> OsString {
    let mut option = OsString::from(format!("--emit={kind}="));
    option.push(path);
    option
}

/// Whether rustc would miss a `main` in this file.
fn is_library(source: &Path) -> bool {
    fs::read_to_string(source).is_ok_and(|text| rust_source::is_library(&text))
}
