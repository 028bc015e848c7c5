//! What can go wrong between a binary file and its assembler text.

/// Why an object file, a library or a cubin could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BinaryError {
    #[error("a thin archive holds only the names of its members; give those files")]
    ThinArchive,
    #[error("it holds neither machine code nor PTX for a device")]
    NoDeviceCode,
    #[error("cannot disassemble it: {cause}; install {package}{}", or_name(variable.as_deref()))]
    NoDisassembler { cause: String, package: String, variable: Option<String> },
    #[error("what {program} printed is no listing")]
    NoListing { program: String },
    #[error("it holds {held} object files, but {listed} were disassembled")]
    MembersMissing { held: usize, listed: usize },
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("cannot read {0}")]
    Table(String),
}

fn or_name(variable: Option<&str>) -> String {
    variable.map_or(String::new(), |name| format!(", or name a disassembler in {name}"))
}

impl BinaryError {
    /// Blames the input `name`.
    pub(crate) fn of(self, name: &str) -> super::Error {
        super::Error::Binary { name: name.to_owned(), cause: self }
    }
}
