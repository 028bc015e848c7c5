//! nvcc, which writes PTX for one source and one architecture at a time, and SASS for all its
//! architectures at once.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use super::{Driver, Files, Recipe, Request, Source, Unit, gnu};
use crate::compile::arguments::{Argument, Syntax};
use crate::compile::job::Job;
use crate::compile::language::Language;
use crate::compile::product::{Product, Stage};
use crate::compile::response::Response;
use crate::error::compile::{CompileError, Result, refused};
use crate::interrupt::{self, Terminal};

pub(in crate::compile) struct Nvcc;

/// The language of a PTX file that is to be compiled. nvcc has no name for it, and goes by the
/// extension.
pub(in crate::compile) const PTX: &str = "ptx";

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
        -t --threads -e --entries -O --optimize -cudart --cudart -cudadevrt --cudadevrt",
    joinable: "",
    dropped: "-o --output-file -odir --output-directory -c --compile -dw --device-w -S
        -cuda --cuda -cubin --cubin -fatbin --fatbin -ptx --ptx -optix-ir --optix-ir -ltoir --ltoir
        -E --preprocess -link --link -dlink --device-link -lib --lib -run --run -run-args --run-args
        -M -MM -MD -MMD -MP -MF -MT --generate-dependenc* --generate-nonsystem-dependencies*
        --dependency-output --dependency-target-name
        -dlto --dlink-time-opt -lto --lto -gen-opt-lto --gen-opt-lto
        -keep --keep -keep-dir --keep-dir -save-temps --save-temps -clean --clean-targets
        -objtemp --objdir-as-tempdir -time --time -fdevice-time-trace* --fdevice-time-trace*",
    late: &[
        (Stage::Assembler, "-Xptxas --ptxas-options -maxrregcount --maxrregcount -e --entries"),
        (
            Stage::Linker,
            "-Xlinker --linker-options -Xnvlink --nvlink-options -Xarchive --archive-options
            -Xfatbin -Xnvprune --nvprune-options -l* --library -L* --library-path -shared --shared
            -cudart --cudart -cudadevrt --cudadevrt -r --relocatable-link -nodlink --no-device-link
            -dlto --dlink-time-opt --lto -gen-opt-lto --gen-opt-lto",
        ),
        (
            Stage::HostCompiler,
            "-Xcompiler --compiler-options -O --optimize -O0 -O1 -O2 -O3 -pg --profile",
        ),
    ],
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
            let name = virtual_architecture(value);
            request.add_architecture(&name);
            add_real_architectures(request, Some(&name), value);
        } else if option.is("-code --gpu-code") {
            add_real_architectures(request, None, value);
        } else if option.is("-gencode --generate-code") {
            let mut parts = value.split(',').map(|part| part.trim_matches(['"', '\\', ' ']));
            match parts.find_map(|part| part.strip_prefix("arch=")) {
                Some(name) => {
                    let name = virtual_architecture(name);
                    request.add_architecture(&name);
                    add_real_architectures(request, Some(&name), value);
                }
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

    fn late_stage(&self, option: &Argument) -> Option<Stage> {
        // It only looks like `-lNAME`.
        SYNTAX.late_stage(option).filter(|_| !option.is("-lineinfo"))
    }

    fn gives_sass(&self, request: &Request) -> bool {
        request.sources.iter().any(|source| has_device_code(request, source))
    }

    fn line_information(&self, request: &Request) -> Option<&'static str> {
        (!request.has("-G --device-debug -lineinfo --generate-line-info")).then_some("-lineinfo")
    }

    fn blind_spot(&self, job: &Job) -> Option<&'static str> {
        (!is_ptx(&job.request)).then_some("host code")
    }

    fn units<'a>(&self, job: &'a Job, product: Product) -> Result<Vec<Unit<'a>>> {
        let request = &job.request;
        let mut architectures = Vec::new();
        for name in &request.architectures {
            match name.as_str() {
                "all" | "all-major" => architectures.extend(supported(job, name == "all-major")?),
                _ => architectures.push(name.clone()),
            }
        }
        if is_sass(request, product) {
            architectures = architectures.iter().flat_map(|name| targets(request, name)).collect();
        }
        // One file then holds them all, so that two sides pair by architecture.
        if request.device_code && product == Product::Assembly && architectures.len() > 1 {
            architectures = vec![architectures.join(" ")];
        }
        let sources = request.sources.iter().filter(|source| has_device_code(request, source));
        let mut units = Unit::each(sources, &architectures, product);
        for unit in units.iter_mut().filter(|it| it.architecture.is_none() && is_ptx(request)) {
            unit.architecture = own_target(job, unit.source);
        }
        match request.sources.first() {
            Some(host) if units.is_empty() => {
                Err(refused(&host.path, "nvcc writes no PTX for host code: add `-x cu`"))
            }
            _ => Ok(units),
        }
    }

    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe {
        // nvcc splits these at commas and hands them to a shell of its own.
        let for_host =
            |flag: String| ["-Xcompiler".to_owned(), format!("\"{}\"", flag.replace(',', "\\,"))];
        let architectures: Vec<&str> =
            unit.architecture.iter().flat_map(|all| all.split(' ')).collect();
        let mut recipe = Recipe::new(match is_sass(&job.request, unit.product) {
            true if architectures.len() > 1 => "fatbin",
            true => "cubin",
            false => "ptx",
        });
        recipe.is_binary = is_sass(&job.request, unit.product);
        recipe.add(job.relocation.iter().map(gnu::prefix_map).flat_map(for_host));
        recipe.add(&job.request.flags);
        recipe.add(job.aliases.prefixes.iter().map(gnu::prefix_map).flat_map(for_host));
        recipe.add(architectures.iter().map(|name| match name.split_once(',') {
            Some((name, real)) => format!("-gencode=arch={name},code={real}"),
            None => format!("-arch={name}"),
        }));
        match files.dependencies.as_ref().filter(|_| !is_ptx(&job.request)) {
            // nvcc itself lists no files while it only preprocesses.
            Some(path) if unit.product == Product::Preprocessed => {
                let flags = ["-P".to_owned(), "-MD".to_owned(), format!("-MF{}", path.display())];
                recipe.add(flags.into_iter().flat_map(for_host));
            }
            Some(path) => {
                recipe.add(["-MD"]);
                recipe.add_path("-MF", path);
            }
            None => {}
        }
        // The run for the PTX has shown the warnings.
        recipe.add(match unit.product {
            Product::MachineCode => &["-cubin", "-w"][..],
            Product::Preprocessed => &["-E", "-w"],
            // Paths are replaced in the result.
            _ if recipe.extension == "fatbin" => &["-fatbin", "-no-compress"],
            _ if recipe.extension == "cubin" => &["-cubin"],
            _ => &["-ptx"],
        });
        recipe.add_path("-o", &files.output);
        let language = job.request.language.iter().filter(|_| !is_ptx(&job.request));
        recipe.add(language.flat_map(|language| ["-x", language]));
        recipe.add([&unit.source.path]);
        recipe
    }
}

/// Unlike gcc's, nvcc's -x holds for every source.
fn has_device_code(request: &Request, source: &Source) -> bool {
    match &request.language {
        Some(language) => language == "cu" || language == PTX,
        None => Language::of(&source.path) == Some(Language::Cuda),
    }
}

fn is_ptx(request: &Request) -> bool {
    request.language.as_deref() == Some(PTX)
}

fn is_sass(request: &Request, product: Product) -> bool {
    product == Product::MachineCode || product == Product::Assembly && request.device_code
}

/// The architecture that a PTX file names. nvcc's default may be too old for it.
fn own_target(job: &Job, source: &Source) -> Option<String> {
    let text = fs::read(job.directory.join(&source.path)).ok()?;
    let text = String::from_utf8_lossy(&text);
    let targets = text.lines().find_map(|line| line.trim_start().strip_prefix(".target"))?;
    let mut words = targets.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.find(|word| word.starts_with("sm_")).map(str::to_owned)
}

/// PTX depends on the virtual architecture alone: `compute_80` for `sm_80` and `lto_80`.
fn virtual_architecture(name: &str) -> String {
    match name.split_once('_') {
        Some(("sm" | "lto", number)) => format!("compute_{number}"),
        _ => name.to_owned(),
    }
}

/// Notes the `sm_` and `lto_` targets in an option's value, which may be a list.
fn add_real_architectures(request: &mut Request, virtual_name: Option<&str>, value: &str) {
    for name in value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        if name.starts_with("sm_") {
            request.real_architectures.push((virtual_name.map(str::to_owned), name.to_owned()));
        } else if name.starts_with("lto_") {
            request.add_late(Stage::Linker, name.to_owned());
        }
    }
}

/// The cubins to make from the PTX for `virtual_name`, each as `compute_80,sm_86`. Without a real
/// architecture, that of the same number stands in.
fn targets(request: &Request, virtual_name: &str) -> Vec<String> {
    let named = request.real_architectures.iter();
    let fitting = named.filter(|(from, _)| from.as_ref().is_none_or(|from| from == virtual_name));
    let mut real: BTreeSet<String> = fitting.map(|(_, real)| real.clone()).collect();
    if real.is_empty() {
        match virtual_name.strip_prefix("compute_") {
            Some(number) => real.insert(format!("sm_{number}")),
            None => return vec![virtual_name.to_owned()],
        };
    }
    real.iter().map(|real| format!("{virtual_name},{real}")).collect()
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
