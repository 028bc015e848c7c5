//! What a caller can choose.

/// How to make a text canonical. The default keeps the promise: equal output, equal behaviour.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A dialect, with any variants, as in `x86+intel`. Detected if `None`.
    pub dialect: Option<String>,
    /// What to keep of the text that is dropped by default.
    pub keep: Keep,
    /// Patterns with `*` and `?` over raw or demangled names. Empty selects everything.
    pub functions: Vec<String>,
    /// Show C++ and Rust symbols demangled.
    pub demangle: bool,
    /// Write the functions in the order of their names.
    pub sort_functions: bool,
    /// Write the blocks of each function in an order that follows from its graph, and give each
    /// branch the first of its two opposite forms.
    pub sort_blocks: bool,
    /// Make line N of the output stand for line N of the input.
    pub keep_lines: bool,
    /// Write the original line beside each canonical one.
    pub explain: bool,
    /// How much the calling convention counts.
    pub abi: Abi,
    /// Declare the canonical registers and leave symbols alone, so that the output assembles.
    /// Only for dialects with declared registers.
    pub assemblable: bool,
    /// Fail where something would be left as written.
    pub strict: bool,
    /// Mark each branch as uniform or divergent. Only for dialects that have threads.
    pub annotate_divergence: bool,
    /// What else to hide, at the risk of hiding a real change.
    pub lossy: Lossy,
    /// The threads per block for which a kernel's occupancy is worked out.
    pub(crate) block_size: Option<u32>,
    /// Ask a disassembler for the lines of source.
    pub(crate) source_lines: bool,
}

/// Switches that give up the promise.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lossy {
    /// Name the slots of the frame as values are named, and leave out the frame's size.
    pub stack_slots: bool,
    /// The same, and leave out what only moves a value to or from such a slot.
    pub spills: bool,
    /// Leave out the lines and columns of Rust's panic locations.
    pub panic_locations: bool,
    /// Leave out alignment.
    pub alignment: bool,
}

/// Kinds of text that do not change what the code does.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Keep {
    /// Comments.
    pub comments: bool,
    /// Line information and debug sections.
    pub debug: bool,
    /// Frame descriptions for unwinding.
    pub frames: bool,
    /// The names of the compiler and of the source file.
    pub banners: bool,
    /// Register declarations with their counts.
    pub counts: bool,
}

/// What calls and returns are taken to read.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Abi {
    /// Every register that the convention allows.
    #[default]
    Careful,
    /// Lossy: a value is passed only if nothing else reads it.
    Likely,
    /// Lossy: registers are mere names.
    None,
}
