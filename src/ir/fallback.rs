//! The reasons for leaving something as written. Each is safe: it costs noise, and hides nothing.

/// Why a function keeps its registers.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Fallback {
    #[error("it does not end, so the file may be cut off")]
    CutOff,
    #[error("it lies outside any function")]
    OutsideFunction,
    #[error("its inline assembly uses macros")]
    InlineMacros,
    #[error("line {0} has a macro, or a word that may be one")]
    Macro(u32),
    #[error("the conditional on line {0} does not nest within its code")]
    Conditional(u32),
    #[error("it changes the assembler's mode")]
    ChangesMode,
    #[error("it is in another syntax than the rest")]
    OtherSyntax,
    #[error("a register declaration is not understood")]
    BadDeclaration,
    #[error("it has too many ranges of registers")]
    TooManyRanges,
    #[error("its scopes are nested more than 64 deep")]
    TooManyScopes,
    #[error("a label is defined twice")]
    LabelDefinedTwice,

    #[error("it has no instructions")]
    NoCode,
    #[error("its code lies in more than 64 sections")]
    TooManySections,
    #[error("an unknown instruction names several labels")]
    UnknownBranch,
    #[error("it jumps to an address, not to a label")]
    JumpsToAddress,
    #[error("it jumps into data")]
    JumpsIntoData,
    #[error("it calls a label of its own")]
    CallsOwnLabel,
    #[error("it can be entered in the middle")]
    SideEntry,
    #[error("its exception ranges overlap")]
    OverlappingRanges,
    #[error("its jump table is not in the listing")]
    MissingTable,
    #[error("too many of its values are live through too many blocks")]
    TooLarge,
    #[error("a tuple of registers is not understood")]
    UnreadTuple,
    #[error("it reaches registers by an index")]
    IndexedRegisters,
    #[error("its masks have two widths, so it may be disassembled for the wrong size of wave")]
    MixedMasks,
    #[error("it uses more registers than it declares")]
    UndeclaredRegisters,
    #[error("its masks of threads are too intricate to follow")]
    IntricateMasks,

    #[error("it runs on into the definition of a type")]
    RunsIntoType,
    #[error("it uses a number that it does not define")]
    UndefinedNumber,
    #[error("it does not end on a line of its own, so it may be cut off")]
    NoClosingLine,
    #[error("it defines a name twice")]
    NameDefinedTwice,
}

impl Fallback {
    /// Whether the text itself is not understood, so that the labels stay as written too.
    pub fn keeps_labels(self) -> bool {
        use Fallback::*;
        matches!(
            self,
            CutOff
                | OutsideFunction
                | InlineMacros
                | Macro(_)
                | Conditional(_)
                | ChangesMode
                | OtherSyntax
                | BadDeclaration
                | TooManyRanges
                | TooManyScopes
                | LabelDefinedTwice
        )
    }
}

/// Why a whole file passes through.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("a binary file")]
    Binary,
    #[error("no dialect recognised (try --dialect)")]
    NoDialect,
    #[error(transparent)]
    Damaged(#[from] crate::input::Damage),
    #[error("hand-written source ({word} on line {line})")]
    HandWritten { word: String, line: u32 },
    #[error("source with macros that is longer than {} MiB", .0 >> 20)]
    SourceTooLong(u64),
    #[error("the syntax of another assembler ({word} on line {line})")]
    OtherAssembler { word: String, line: u32 },
    #[error("a string on line {0} does not end there")]
    StringRunsOn(u32),
    #[error("a string on line {0} does not end")]
    StringNeverEnds(u32),
    #[error("line {line} is longer than {} MiB", .limit >> 20)]
    LineTooLong { line: u32, limit: u64 },
    #[error("the function on line {line} is longer than {} MiB", .limit >> 20)]
    FunctionTooLong { line: u32, limit: u64 },
    #[error("line {0} is code outside any function")]
    CodeOutsideFunction(u32),
    #[error("line {0} does not start a statement")]
    NoStatement(u32),
    #[error("line {0} has more than one statement")]
    SeveralStatements(u32),
    #[error("lines {0} and {1} define one name: is it several modules?")]
    SeveralModules(u32, u32),
    #[error("what starts on line {0} needs debug information (try --keep debug)")]
    NeedsDebug(u32),
}
