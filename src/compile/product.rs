//! The outputs that a job can give, and what each of them leaves out.
//!
//! Equal assembly does not show that two jobs give the same code: the assembler or ptxas is still
//! to come, and rustc writes nothing for a function that it leaves to its callers. So a comparison
//! that finds no difference goes on to the further products, and then names what none of them holds.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::job::Job;
use super::run::Compiled;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Product {
    /// The source after the preprocessor, or the assembly where there is none. It is not compared.
    Preprocessed,
    /// The text that the command itself would produce: assembly, PTX, LLVM IR or SPIR-V.
    Assembly,
    /// The same, with the inline and unused functions that a Rust library has no code for.
    AllFunctions,
    /// An object file or a cubin.
    MachineCode,
}

/// The first tool that acts on an argument, where that is not the compiler proper.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    /// Or ptxas. Its work shows in [`Product::MachineCode`].
    Assembler,
    /// Link-time optimisation included.
    Linker,
    /// For the host's side of a GPU program.
    HostCompiler,
}

/// An argument that cannot reach the assembly.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LateArgument {
    pub stage: Stage,
    pub text: String,
}

impl Product {
    /// What else to compare if the assembly of `jobs`, which is `compiled`, is the same.
    ///
    /// Machine code is compared only for a reason, since another choice of registers changes the
    /// length of instructions, and with it the padding.
    pub fn further<'a>(
        jobs: [&Job; 2],
        mut compiled: impl Iterator<Item = &'a Compiled>,
    ) -> Vec<Product> {
        let [before, after] = jobs.map(|job| {
            let request = &job.request;
            let targets = (&request.architectures, &request.real_architectures);
            (&job.program, &job.environment, &job.directory, &request.flags, targets)
        });
        let mut products = vec![Product::AllFunctions];
        if before != after || compiled.any(|it| includes_files(&it.content)) {
            products.push(Product::MachineCode);
        }
        products.retain(|&product| jobs.iter().all(|job| job.driver.gives(product)));
        products.retain(|&product| product != jobs[0].first_product());
        products
    }

    /// A message for each stage that `self` comes before, and whose arguments differ between `jobs`.
    pub fn unreached_arguments(self, jobs: [&Job; 2]) -> Vec<String> {
        let stages = [
            (Stage::Assembler, "the machine code"),
            (Stage::Linker, "linking"),
            (Stage::HostCompiler, "the host code"),
        ];
        let to_come = &stages[usize::from(self == Product::MachineCode)..];
        let messages = to_come.iter().filter_map(|&(stage, subject)| {
            let [before, after] = jobs.map(|job| {
                let late = job.request.late.iter().filter(|argument| argument.stage == stage);
                late.map(|argument| argument.text.as_str()).collect::<Vec<_>>()
            });
            let all = || before.iter().chain(&after).copied();
            let mut differing: Vec<_> =
                all().filter(|text| !(before.contains(text) && after.contains(text))).collect();
            // Their order matters too.
            if differing.is_empty() && before != after {
                differing = after;
            }
            let list = differing.join(" ");
            (!list.is_empty()).then(|| format!("not compared: the effect of {list} on {subject}"))
        });
        messages.collect()
    }
}

impl Job {
    /// The code of this job that is in none of its products.
    pub fn blind_spots(&self) -> Vec<String> {
        let unread = self.request.other_inputs.iter().map(|path| path.display().to_string());
        self.driver.blind_spot(self).map(str::to_owned).into_iter().chain(unread).collect()
    }
}

impl Compiled {
    /// Whether it holds a function or data, and not just a heading and debug information.
    pub fn defines_anything(&self) -> bool {
        static GAS: LazyLock<Regex> = LazyLock::new(|| {
            // An instruction, a label that is not local (`L` in Mach-O), or a variable without one.
            pattern(r"^\s*([a-zA-KM-Z_]|\.l?comm\s|\.zerofill\s|\.globl\s+[^@\s])")
        });
        static PTX: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[^/\n]*\.(entry|func|global|const|shared)\s"));
        static LLVM: LazyLock<Regex> = LazyLock::new(|| pattern("^(define |@|module asm )"));
        match self.extension.as_str() {
            "s" => GAS.is_match(&self.content),
            "ptx" => PTX.is_match(&self.content),
            "ll" => LLVM.is_match(&self.content),
            _ => true,
        }
    }

    /// Whether it has macros, repetitions or aliases, which only the assembler expands.
    pub fn has_assembler_macros(&self) -> bool {
        static MACROS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?i)(?:^|[\s;:])\.(?:macro|rept|irpc?|if\w*|req|include)\s")
        });
        MACROS.is_match(&self.content)
    }

    /// Whether preprocessed source may make the assembler read other files. The directive can be
    /// pasted together from several strings.
    pub(super) fn may_embed(&self) -> bool {
        static EMBED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?i)\bincbin\b|\.include(?:\s+\\?"|\s*")"#));
        EMBED.is_match(&self.content)
    }
}

/// Whether the assembler will read other files, which may differ although this text does not.
pub(crate) fn includes_files(assembly: &[u8]) -> bool {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.inc(lude|bin)\s"));
    INCLUDE.is_match(assembly)
}

fn pattern(text: &str) -> Regex {
    let regex = RegexBuilder::new(text).unicode(false).multi_line(true).build();
    regex.expect("the built-in patterns are valid")
}
