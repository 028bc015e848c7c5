//! For each dialect: how its samples are compiled, and how a sed one-liner would blank them.

use std::collections::HashSet;

use regex::{Captures, Regex};

use crate::programs::{self, CUDA, Cpu, PORTABLE};
use crate::support::{Scratch, have};

pub struct Dialect {
    pub name: &'static str,
    /// `None` for PTX.
    cpu: Option<Cpu>,
    /// Registers and local labels, in the syntax that `sed -E` and the regex crate share.
    pub names: &'static str,
    pub comment: &'static str,
}

pub const DIALECTS: [Dialect; 5] = [
    Dialect {
        name: "PTX",
        cpu: None,
        names: r"%(r[ds]?|fd?|p)[0-9]+|(\$L_|\$str|__local_depot)[A-Za-z0-9_$]*",
        comment: "//",
    },
    Dialect {
        name: "x86-64",
        cpu: Some(Cpu::X86_64),
        names: r"%([re]?([a-d]x|[sd]il?|bpl?)|[a-d][lh]|r[0-9]+[dwb]?|[xyz]mm[0-9]+)|\.L[A-Za-z0-9_.]+",
        comment: "#",
    },
    Dialect {
        name: "AArch64",
        cpu: Some(Cpu::Aarch64),
        names: r"\b[xwvqdshb][0-9]+\b|\.L[A-Za-z0-9_.]+",
        comment: "//",
    },
    Dialect {
        name: "Thumb-2",
        cpu: Some(Cpu::Arm),
        names: r"\b([rsdq][0-9]+|fp|ip|lr)\b|\.L[A-Za-z0-9_.]+",
        comment: "@",
    },
    Dialect {
        name: "RISC-V",
        cpu: Some(Cpu::Riscv),
        names: r"\bf?[tas][0-9]+\b|\.L[A-Za-z0-9_.]+",
        comment: "#",
    },
];

/// Those whose first compiler is installed.
pub fn available() -> impl Iterator<Item = &'static Dialect> {
    DIALECTS.iter().filter(|dialect| is_installed(&dialect.compilers()[0].1))
}

pub fn is_installed(compiler: &str) -> bool {
    have(&[compiler.split(' ').next().unwrap()])
}

impl Dialect {
    /// Titles and command lines.
    pub fn compilers(&self) -> [(&'static str, String); 2] {
        match self.cpu {
            Some(cpu) => {
                let flags = if cpu == Cpu::Arm { "-O2 -mthumb" } else { "-O2" };
                [("gcc -O2", cpu.tool("gcc")), ("clang -O2", cpu.clang())]
                    .map(|(title, compiler)| (title, format!("{compiler} {flags}")))
            }
            None => [
                ("nvcc sm_90", "nvcc -arch=sm_90".into()),
                ("nvcc sm_100", "nvcc -arch=sm_100".into()),
            ],
        }
    }

    /// The C programs, or the CUDA ones. C++ would double the time spent in compilers.
    pub fn programs(&self) -> Vec<&'static str> {
        let all = if self.cpu.is_some() { PORTABLE } else { CUDA };
        all.iter().copied().filter(|program| !program.ends_with(".cpp")).collect()
    }

    /// The name of a file with one version of one program, compiled when first asked for.
    pub fn sample(&self, scratch: &Scratch, compiler: usize, program: &str, edit: u32) -> String {
        let file = format!("{}-{compiler}-{program}-{edit}.s", self.name);
        if !scratch.path(&file).exists() {
            scratch.write(
                &file,
                programs::compile(scratch, &self.compilers()[compiler].1, program, edit),
            );
        }
        file
    }

    /// The name of a file of about `megabytes`: copies of the samples, each with symbols of its own.
    /// With `edited`, it has the same functions, and one copy in ten has an edit.
    pub fn large(&self, scratch: &Scratch, megabytes: usize, edited: bool) -> String {
        let file = format!("{}-{megabytes}MB-{edited}.s", self.name);
        if scratch.path(&file).exists() {
            return file;
        }
        let versions = |program: &&str| {
            [0, u32::from(edited)].map(|edit| scratch.read(self.sample(scratch, 0, program, edit)))
        };
        let samples: Vec<_> = self.programs().iter().map(versions).collect();
        let (mut text, _) = self.split_header(&samples[0][0]);
        let template = |text: &String| self.mark_symbols(self.split_header(text).1);
        let templates: Vec<_> = samples.iter().map(|pair| pair.each_ref().map(template)).collect();
        let mut size = 0;
        for (copy, pair) in templates.iter().cycle().enumerate() {
            if size >= megabytes * 1_000_000 {
                break;
            }
            let serial = format!("{copy:05}");
            let is_edited = (copy / templates.len()).is_multiple_of(10);
            size += pair[0].len() + (serial.len() - 1) * pair[0].matches(MARK).count();
            text += &pair[usize::from(is_edited)].replace(MARK, &serial);
        }
        scratch.write(&file, text);
        file
    }

    /// What a file can say only once, and the rest.
    fn split_header<'a>(&self, text: &'a str) -> (String, &'a str) {
        let last = if self.cpu.is_some() { "\t.text\n" } else { ".address_size 64\n" };
        let (header, rest) = text.split_at(text.find(last).map_or(0, |at| at + last.len()));
        (header.to_owned(), rest)
    }

    /// Puts `MARK` after each symbol that `text` defines for the whole file.
    fn mark_symbols(&self, text: &str) -> String {
        let definition = match self.cpu {
            Some(_) => r"(?m)^([A-Za-z_.][\w.]*):|^\s*\.(?:comm|set)\s+([\w.]+)",
            None => {
                r"(?m)^(?:\.visible )?\.(?:entry|func) +(?:\(.*\) )?([\w$]+)|^\.(?:global|const) .*? ([\w$]+)[\[;]"
            }
        };
        let definition = Regex::new(definition).unwrap();
        let name = |found: Captures| found.get(1).or(found.get(2)).unwrap().as_str().to_owned();
        let defined: HashSet<_> = definition.captures_iter(text).map(name).collect();
        let symbol = if self.cpu.is_some() { r"[\w.]+" } else { r"[\w.$]+" };
        let mark = |found: &Captures| {
            let word = &found[0];
            // Cold parts and parameters are named after their function.
            let end = word.find(".cold").or(word.find("_param_")).unwrap_or(word.len());
            let (stem, suffix) = word.split_at(end);
            if defined.contains(stem) { format!("{stem}{MARK}{suffix}") } else { word.to_owned() }
        };
        Regex::new(symbol).unwrap().replace_all(text, mark).into_owned()
    }
}

/// Where a copy's serial number goes.
const MARK: char = '\u{1}';
