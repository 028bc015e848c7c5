//! The flags that every command which makes text canonical shares.

use crate::{Abi, Input, Keep, Lossy, Options, Result, Rules};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Args, Clone, Default)]
pub struct RuleFiles {
    /// Add a rule file: a new dialect, or additions to a built-in one
    #[arg(long = "rules", value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl RuleFiles {
    pub fn load(&self) -> Result<Rules> {
        let mut rules = Rules::builtin();
        self.files.iter().try_for_each(|file| rules.load(file))?;
        Ok(rules)
    }

    /// The same, after the files that git's configuration names.
    pub fn load_for_git(&self) -> Result<Rules> {
        self.load_after(crate::git::config::rule_files()?)
    }

    pub fn load_after(&self, first: Vec<PathBuf>) -> Result<Rules> {
        RuleFiles { files: [first, self.files.clone()].concat() }.load()
    }
}

#[derive(Args, Clone, Default)]
pub struct Launch {
    /// Threads per block, for occupancy [default: launch bounds]
    #[arg(long, value_name = "THREADS", value_parser = clap::value_parser!(u32).range(1..))]
    pub block_size: Option<u32>,
}

// What is read, and what counts as a difference.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "What is compared")]
pub struct FilterOptions {
    /// Such as ptx or x86+intel [default: detected]
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<String>,
    #[command(flatten)]
    pub rules: RuleFiles,
    /// Only these functions and their data; with * and ?
    #[arg(short, long = "function", value_name = "PATTERN")]
    pub functions: Vec<String>,
    /// Demangle C++ and Rust symbols
    #[arg(short = 'C', long)]
    pub demangle: bool,
    /// Keep what is dropped by default
    #[arg(long, value_name = "WHAT", value_delimiter = ',', hide_possible_values = false)]
    keep: Vec<Kept>,
    /// What calls and returns are taken to read; all but careful are lossy
    #[arg(long, value_name = "MODE", default_value = "careful")]
    abi: AbiMode,
    /// Name stack slots, and leave out the frame's size; lossy
    #[arg(long)]
    stack_slots: bool,
    /// Leave out the lines and columns of Rust's panic locations; lossy
    #[arg(long)]
    ignore_panic_locations: bool,
    /// Leave out the alignment of code and data; lossy
    #[arg(long)]
    ignore_alignment: bool,
    /// With divergence, mark each branch as uniform or divergent
    #[arg(long, value_name = "WHAT", value_delimiter = ',', hide_possible_values = true)]
    annotate: Vec<Annotation>,
    #[command(flatten)]
    launch: Launch,
    /// Exit with 2 instead of leaving anything as written
    #[arg(long)]
    pub strict: bool,
    /// Say what was not understood, and which commands are run
    #[arg(short, long)]
    pub verbose: bool,
}

// How canonical text is laid out.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Layout")]
pub struct LayoutOptions {
    /// Write functions in the order of their names
    #[arg(long)]
    sort_functions: bool,
    /// Write blocks in an order that follows from the branches
    #[arg(long)]
    sort_blocks: bool,
    /// Keep each line on its number, for blame
    #[arg(long, conflicts_with_all = ["sort_functions", "sort_blocks", "explain", "assemblable"])]
    keep_lines: bool,
    /// Show the original line beside each
    #[arg(long)]
    explain: bool,
    /// Write PTX that ptxas accepts
    #[arg(long, conflicts_with_all = ["demangle", "functions", "sort_functions"])]
    assemblable: bool,
}

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Kept {
    Comments,
    Debug,
    Frames,
    Banners,
    Counts,
    All,
}

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Annotation {
    Divergence,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum AbiMode {
    #[default]
    Careful,
    Likely,
    None,
}

impl FilterOptions {
    pub fn rules(&self) -> Result<Rules> {
        self.rules.load()
    }

    pub fn options(&self) -> Options {
        let has = |kept: Kept| self.keep.contains(&kept) || self.keep.contains(&Kept::All);
        Options {
            dialect: self.dialect.clone(),
            keep: Keep {
                comments: has(Kept::Comments),
                debug: has(Kept::Debug),
                frames: has(Kept::Frames),
                banners: has(Kept::Banners),
                counts: has(Kept::Counts),
            },
            functions: self.functions.clone(),
            demangle: self.demangle,
            abi: match self.abi {
                AbiMode::Careful => Abi::Careful,
                AbiMode::Likely => Abi::Likely,
                AbiMode::None => Abi::None,
            },
            strict: self.strict,
            block_size: self.launch.block_size,
            annotate_divergence: self.annotate.contains(&Annotation::Divergence),
            lossy: Lossy {
                stack_slots: self.stack_slots,
                panic_locations: self.ignore_panic_locations,
                alignment: self.ignore_alignment,
                ..Lossy::default()
            },
            ..Options::default()
        }
    }
}

impl LayoutOptions {
    pub fn applied_to(&self, options: Options) -> Options {
        let LayoutOptions { sort_functions, sort_blocks, keep_lines, explain, assemblable } = *self;
        Options { sort_functions, sort_blocks, keep_lines, explain, assemblable, ..options }
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn open(path: &Path) -> Result<Input> {
    if is_standard_stream(path) {
        Input::from_reader("standard input", std::io::stdin().lock())
    } else {
        Input::open(path)
    }
}
