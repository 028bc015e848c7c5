//! nvcc, which writes PTX for one source and one architecture at a time.

use std::process::Stdio;

use super::{Driver, Files, Recipe, Request, Source, Unit, gnu};
use crate::compile::arguments::{Argument, Syntax};
use crate::compile::error::{CompileError, Result, refused};
use crate::compile::job::Job;
use crate::compile::language::Language;
use crate::compile::response::Response;
use crate::interrupt::{self, Terminal};

pub(in crate::compile) struct Nvcc;

const SYNTAX: Syntax = Syntax {
    valued: "-o --output-file -odir --output-directory -x --x -optf --options-file
        -MF --dependency-output -MT --dependency-target-name -keep-dir --keep-dir -time --time
        -fdevice-time-trace --fdevice-time-trace -run-args --run-args
        -arch --gpu-architecture -code --gpu-code -gencode --generate-code
        -include --pre-include -D --define-macro -U --undefine-macro -I --include-path
        -isystem --system-include -l --library -L --library-path -ccbin --compiler-bindir
        -Xcompiler --compiler-options -Xlinker --linker-options -Xptxas --ptxas-options
        -Xnvlink --nvlink-options -Xarchive --archive-options -Xcudafe -Xcicc -Xfatbin
        -std --std -rdc --relocatable-device-code -maxrregcount --maxrregcount -Werror --Werror
        -t --threads -e --entries",
    joinable: "",
    dropped: "-o --output-file -odir --output-directory -c --compile -dw --device-w -S
        -cuda --cuda -cubin --cubin -fatbin --fatbin -ptx --ptx -optix-ir --optix-ir -ltoir --ltoir
        -E --preprocess -link --link -dlink --device-link -lib --lib -run --run -run-args --run-args
        -M -MM -MD -MMD -MP -MF -MT --generate-dependenc* --generate-nonsystem-dependencies*
        --dependency-output --dependency-target-name
        -dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto -code --gpu-code
        -keep --keep -keep-dir --keep-dir -save-temps --save-temps -clean --clean-targets
        -objtemp --objdir-as-tempdir -time --time -fdevice-time-trace* --fdevice-time-trace*",
    response: Response::Option("-optf --options-file"),
};

impl Driver for Nvcc {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn accept(&self, option: Argument, request: &mut Request) {
        let value = option.value.as_str();
        if option.is("-x --x") {
            request.language = Some(value.to_owned());
        } else if option.is("-arch --gpu-architecture") {
            request.add_architecture(&virtual_architecture(value));
        } else if option.is("-gencode --generate-code") {
            let mut parts = value.split(',').map(|part| part.trim_matches(['"', '\\', ' ']));
            match parts.find_map(|part| part.strip_prefix("arch=")) {
                Some(name) => request.add_architecture(&virtual_architecture(name)),
                None => request.flags.extend(option.words),
            }
        } else if option.is("-dc --device-c") {
            request.flags.push("-rdc=true".to_owned());
        } else if option.is("-Xcompiler --compiler-options") {
            let words: Vec<_> = value.split([',', ' ']).map(str::to_owned).collect();
            match gnu::harmless(&words) {
                Some(kept) if kept.is_empty() => {}
                Some(kept) => request.flags.extend([option.name, kept.join(",")]),
                None => request.flags.extend(option.words),
            }
        } else {
            request.flags.extend(option.words);
        }
    }

    fn units<'a>(&self, job: &'a Job) -> Result<Vec<Unit<'a>>> {
        let request = &job.request;
        // Unlike gcc's, nvcc's -x holds for every source.
        let has_device_code = |source: &&Source| match &request.language {
            Some(language) => language == "cu",
            None => Language::of(&source.path) == Some(Language::Cuda),
        };
        let mut architectures = Vec::new();
        for name in &request.architectures {
            match name.as_str() {
                "all" | "all-major" => architectures.extend(supported(job, name == "all-major")?),
                _ => architectures.push(name.clone()),
            }
        }
        let units = Unit::each(request.sources.iter().filter(has_device_code), &architectures);
        match request.sources.first() {
            Some(host) if units.is_empty() => {
                Err(refused(&host.path, "nvcc writes no PTX for host code: add `-x cu`"))
            }
            _ => Ok(units),
        }
    }

    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe {
        // nvcc splits these at commas and hands them to a shell of its own.
        let for_host = |map| {
            let flag = gnu::prefix_map(map).replace(',', "\\,");
            ["-Xcompiler".to_owned(), format!("\"{flag}\"")]
        };
        let mut recipe = Recipe::new("ptx");
        recipe.add(job.relocation.iter().flat_map(for_host));
        recipe.add(&job.request.flags);
        recipe.add(job.aliases.prefixes.iter().flat_map(for_host));
        recipe.add(unit.architecture.iter().map(|name| format!("-arch={name}")));
        if let Some(dependencies) = &files.dependencies {
            recipe.add(["-MD"]);
            recipe.add_path("-MF", dependencies);
        }
        recipe.add(["-ptx"]);
        recipe.add_path("-o", &files.assembly);
        recipe.add(job.request.language.iter().flat_map(|language| ["-x", language]));
        recipe.add([&unit.source.path]);
        recipe
    }
}

/// PTX depends on the virtual architecture alone: `compute_80` for `sm_80` and `lto_80`.
fn virtual_architecture(name: &str) -> String {
    match name.split_once('_') {
        Some(("sm" | "lto", number)) => format!("compute_{number}"),
        _ => name.to_owned(),
    }
}

/// What `-arch=all` stands for in this nvcc. `all-major` is the oldest and each `x.0`.
fn supported(job: &Job, only_major: bool) -> Result<Vec<String>> {
    let program = job.program.clone();
    let mut command = job.compiler();
    command.arg("--list-gpu-arch").stdin(Stdio::null()).stdout(Stdio::piped());
    let output = interrupt::run(&mut command, Terminal::Unused);
    let output = output.map_err(|cause| CompileError::Spawn { program: program.clone(), cause })?;
    if !output.status.success() {
        let unit = "--list-gpu-arch".to_owned();
        return Err(CompileError::Failed { program, unit, status: output.status });
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let names = listing.split_whitespace().enumerate();
    let wanted = names.filter(|(index, name)| !only_major || *index == 0 || name.ends_with('0'));
    Ok(wanted.map(|(_, name)| name.to_owned()).collect())
}
