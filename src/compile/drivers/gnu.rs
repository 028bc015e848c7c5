//! gcc and clang, which share most of their options.

use std::path::Path;

use super::{Driver, Files, Recipe, Request, Source, Unit};
use crate::compile::arguments::{Argument, Syntax, listed};
use crate::compile::job::Job;
use crate::compile::language::{Language, has_extension, needs_only_preprocessing};
use crate::compile::product::{Product, Stage};
use crate::compile::response::Response;
use crate::error::compile::Result;

#[derive(PartialEq)]
pub(in crate::compile) enum Gnu {
    Gcc,
    Clang,
}

const SYNTAX: Syntax = Syntax {
    valued: "-A -B -D -F -I -L -T -U -e -l -u -z -arch -target -mllvm -framework -rpath
        -include -include-pch -imacros -isystem -isystem-after -cxx-isystem -iquote -idirafter
        -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -iframework -ivfsoverlay
        --imacros --include-directory --include-directory-after --include-prefix --define-macro
        --undefine-macro --include-with-prefix* --library-directory --prefix --specs --std
        --include --sysroot --param --config -specs -wrapper -resource-dir -install_name
        -Xassembler -Xlinker -Xpreprocessor -Xclang -Xanalyzer -Xarch_* -Xcuda-* -Xopenmp-target
        --output --language -aux-info -dumpdir -dumpbase -dumpbase-ext -dependency-file
        --serialize-diagnostics -serialize-diagnostics -gen-cdb-fragment-path -index-store-path",
    joinable: "-o -x -MF -MT -MQ -MJ",
    dropped: "-c -S -E --compile --assemble --preprocess
        -M -MM -MD -MMD -MP -MG -MV -MF -MT -MQ -MJ -fdeps-* -dependency-file
        --dependencies --user-dependencies --write-dependencies --write-user-dependencies
        -flto* -ffat-lto-objects -fwhole-program-vtables -fvirtual-function-elimination
        -save-temps --save-temps -save-stats --save-stats -time -gsplit-dwarf -fstack-usage
        -fdump-* -fcallgraph-info -fprofile-note -aux-info -dumpdir -dumpbase -dumpbase-ext
        -fsave-optimization-record -foptimization-record-* -ftime-trace* -fproc-stat-report
        -fmodule-output -fdiagnostics-add-output -fdiagnostics-set-output -fdiagnostics-format
        --serialize-diagnostics -serialize-diagnostics -gen-cdb-fragment-path -index-store-path",
    late: &[
        (Stage::Assembler, "-Wa,* -Xassembler -Xcuda-ptxas"),
        (
            Stage::Linker,
            "-Wl,* -Xlinker -l* -L* -T* -e -u -z -r -s -shared* -static* -pie -no-pie -rdynamic
            -symbolic -nostdlib* -nostartfiles -nodefaultlibs -nolibc --entry -fuse-ld --ld-path
            -rtlib --rtlib -unwindlib --unwindlib -framework -rpath -install_name -dead_strip
            -dynamiclib -bundle -Xoffload-linker* -Xcuda-fatbinary -flinker-output
            -flto* -foffload-lto -fwhole-program-vtables -fvirtual-function-elimination",
        ),
    ],
    response: Response::Words,
};

impl Driver for Gnu {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn accept(&self, option: Argument, request: &mut Request) {
        let value = option.value.as_str();
        if option.is("-o --output") {
            request.object = Some(value.into());
        } else if option.is("-x --language") {
            // A header would be precompiled, into a file of the compiler's choosing.
            let language = value.trim_end_matches("-header");
            request.language = (language != "none").then(|| language.to_owned());
        } else if option.is("-arch --cuda-gpu-arch --offload-arch") {
            value.split(',').for_each(|name| request.add_architecture(name));
        } else if let Some(list) = option.words[0].strip_prefix("-Wp,") {
            let kept = for_preprocessor(list);
            request.flags.extend((!kept.is_empty()).then(|| format!("-Wp,{kept}")));
        } else if option.is("-Xpreprocessor -Xclang") {
            forward(option, &mut request.flags);
        } else if !names_a_report(&option) {
            request.llvm_ir |= option.is("-emit-llvm");
            request.flags.extend(option.words);
        }
    }

    fn compiles(&self, path: &Path) -> bool {
        Language::of(path).is_some()
            || needs_only_preprocessing(path)
            || (*self == Gnu::Clang && has_extension(path, "cl cppm ll bc"))
    }

    fn line_information(&self, request: &Request) -> Option<&'static str> {
        (!request.has("-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline-*")).then_some("-g1")
    }

    fn blind_spot(&self, job: &Job) -> Option<&'static str> {
        let other_side = if job.request.has(HOST_ONLY) { "device code" } else { "host code" };
        job.request.sources.iter().any(is_gpu).then_some(other_side)
    }

    fn units<'a>(&self, job: &'a Job, product: Product) -> Result<Vec<Unit<'a>>> {
        let request = &job.request;
        // A GPU's architecture means nothing to the host's side.
        let has_architecture = |source| !is_gpu(source) || !request.has(HOST_ONLY);
        let units = request.sources.iter().flat_map(|source| {
            Unit::each(
                [source],
                if has_architecture(source) { &request.architectures } else { &[] },
                product,
            )
        });
        Ok(units.collect())
    }

    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe {
        let (request, source) = (&job.request, unit.source);
        let on_device = *self == Gnu::Clang && is_gpu(source) && !request.has(HOST_ONLY);
        let is_object = unit.product == Product::MachineCode;
        let lto = link_time_checks(request).filter(|_| *self == Gnu::Clang);
        let mut recipe = Recipe::new(match on_device && is_in(source, Language::Cuda, "cuda") {
            true if is_object => "cubin",
            false if is_object => "o",
            _ if request.llvm_ir || lto.is_some() => "ll",
            true => "ptx",
            false => "s",
        });
        if *self == Gnu::Gcc && cfg!(unix) {
            // gcc would use a precompiled header that is older than its text, but only as the
            // first one included.
            recipe.add(["-include", "/dev/null"]);
        }
        // Of two prefix maps that match, the later counts.
        recipe.add(job.relocation.iter().map(prefix_map));
        recipe.add(request.flags.iter().filter(|flag| !(is_object && *flag == "-emit-llvm")));
        recipe.add(job.aliases.prefixes.iter().map(prefix_map));
        if *self == Gnu::Clang {
            // With -Werror, a linker's flag would otherwise be fatal.
            recipe.add(["-Qunused-arguments"]);
            recipe.add(lto.map(|lto| if is_object { "-fno-sanitize=cfi" } else { lto }));
        } else {
            add_gcc_flags(&mut recipe, job, source);
        }
        recipe.add(on_device.then_some("--cuda-device-only"));
        match &unit.architecture {
            Some(name) if on_device => recipe.add([format!("--offload-arch={name}")]),
            Some(name) => recipe.add(["-arch", name]),
            None => {}
        }
        if let Some(dependencies) = &files.dependencies {
            recipe.add(["-MD"]);
            recipe.add_path("-MF", dependencies);
        }
        recipe.add(match source.is_assembly() {
            // The run for the assembly has shown the warnings.
            _ if is_object => &["-c", "-w"][..],
            _ if unit.product == Product::Preprocessed => &["-E", "-P", "-w"],
            true => &["-E", "-P"],
            false => &["-S"],
        });
        recipe.add_path("-o", &files.output);
        recipe.add(source.language.iter().flat_map(|language| ["-x", language]));
        recipe.add([&source.path]);
        recipe
    }
}

impl Source {
    pub(in crate::compile) fn is_assembly(&self) -> bool {
        match &self.language {
            Some(language) => language == "assembler-with-cpp",
            None => needs_only_preprocessing(&self.path),
        }
    }
}

const HOST_ONLY: &str = "--cuda-host-only --offload-host-only";

/// The request's `-flto`, if it has checks that only the linker turns into code. clang refuses
/// those without the flag, and writes LLVM IR with it.
fn link_time_checks(request: &Request) -> Option<&str> {
    let lists = request.flags.iter().filter_map(|flag| flag.strip_prefix("-fsanitize="));
    lists.flat_map(|list| list.split(',')).find(|name| listed("cfi cfi-*", name))?;
    request.late.iter().map(|late| late.text.as_str()).rfind(|text| listed("-flto -flto=*", text))
}

fn add_gcc_flags(recipe: &mut Recipe, job: &Job, source: &Source) {
    let request = &job.request;
    if request.has("--coverage -ftest-coverage -fprofile-arcs -fprofile-generate") {
        // Without a seed, instrumented code holds a time stamp.
        recipe.add((!request.has("-frandom-seed")).then_some("-frandom-seed=0"));
    } else if request.has("-fprofile-use -fbranch-probabilities") {
        // gcc finds the profile by the name of the object file.
        let in_place = || Some(Path::new(source.path.file_name()?));
        let object = request.object.as_deref().or_else(in_place).unwrap_or(&source.path);
        recipe.add_path("-dumpbase", &object.with_extension(""));
    }
    if job.relocation.is_some() {
        // Resolving the links of a mirror would lead back to the work tree.
        recipe.add(["-fno-canonical-system-headers"]);
    }
}

fn is_gpu(source: &Source) -> bool {
    is_in(source, Language::Cuda, "cuda") || is_in(source, Language::Hip, "hip")
}

fn is_in(source: &Source, language: Language, name: &str) -> bool {
    match &source.language {
        Some(chosen) => chosen == name,
        None => Language::of(&source.path) == Some(language),
    }
}

pub(super) fn prefix_map((from, to): &(String, String)) -> String {
    format!("-ffile-prefix-map={from}={to}")
}

/// `-fopt-info-vec` goes to standard error, but `-fopt-info-vec=x` to a file.
fn names_a_report(option: &Argument) -> bool {
    option.is("-fopt-info*") && !matches!(option.value.as_str(), "" | "stderr")
}

/// Options of the preprocessor and of clang's front end that are dropped with their value. CMake
/// passes a precompiled header, which may be stale, together with its text.
const FORWARDED_FILES: &str = "-MD -MMD -MF -MT -MQ -dependency-file -include-pch";

/// The list of `-Wp,` without what writes dependencies.
fn for_preprocessor(list: &str) -> String {
    let mut kept = Vec::new();
    let mut words = list.split(',');
    while let Some(word) = words.next() {
        if listed(FORWARDED_FILES, word) {
            words.next();
        } else if !word.starts_with("-M") {
            kept.push(word);
        }
    }
    kept.join(",")
}

/// Keeps `-Xclang WORD`, unless it completes `-Xclang -MT -Xclang WORD` or the like.
fn forward(option: Argument, flags: &mut Vec<String>) {
    if let [.., via, previous] = flags.as_slice()
        && *via == option.name
        && listed(FORWARDED_FILES, previous)
    {
        flags.truncate(flags.len() - 2);
    } else if !listed("-M -MM -MP -MG", &option.value) {
        flags.extend(option.words);
    }
}

/// Flags for a host compiler without those that write a file, if there are any such.
pub(super) fn harmless(words: &[String]) -> Option<Vec<String>> {
    let mut kept = SYNTAX.scan(words).ok()?;
    let count = kept.len();
    kept.retain(|flag| !(flag.is(SYNTAX.dropped) || flag.is("-Wp,-M*") || names_a_report(flag)));
    (kept.len() < count).then(|| kept.into_iter().flat_map(|flag| flag.words).collect())
}
