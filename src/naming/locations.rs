//! Rust's panic locations: records of a pointer to a file's name, its length, a line and a column.
//!
//! One new line of source moves all the locations below it. So a location is named after what
//! stays, the function that uses it and its column, and only one line of its definition changes:
//!
//! ```text
//! .LC_location_parse_col55:
//!     .quad .LC_"src/lib.rs"
//!     .asciz <location src/lib.rs:12:55>      for "\n\000\000\000\000\000\000\000\f\000..."
//! ```

use crate::ir::{Function, Statement, StatementKind, TokenKind};
use crate::rules::Dialect;
use crate::syntax::unescaped;

/// Starts the text that stands for the bytes of a location.
pub const LOCATION_MARK: &str = "<location ";
/// The line and the column take four bytes each.
const POSITION_BYTES: usize = 8;

/// A constant that may be part of a location.
pub enum Piece {
    /// As spelled, and its length in bytes.
    File(Box<[u8]>, usize),
    /// A location, if the constant's one reference is to a `File` of this length.
    Record { length: u64, line: u32, column: u32 },
}

/// A record, together with its file.
pub struct Location {
    pub file: Box<[u8]>,
    pub line: u32,
    pub column: u32,
}

impl Location {
    /// What stands for its bytes, all of which follow from this text.
    pub fn text(&self) -> Vec<u8> {
        let position = format!(":{}:{}>", self.line, self.column);
        [LOCATION_MARK.as_bytes(), &self.file, position.as_bytes()].concat()
    }
}

impl Piece {
    /// `spelled` has neither quotes nor a final zero. `length` gives its number of bytes.
    pub fn file(
        dialect: &Dialect,
        spelled: &[u8],
        length: impl FnOnce() -> Option<usize>,
    ) -> Option<Piece> {
        dialect
            .facts
            .panic_files
            .matches(spelled)
            .then(length)?
            .map(|n| Piece::File(spelled.into(), n))
    }

    /// `bytes` follow the pointer.
    pub fn record(bytes: &[u8]) -> Option<Piece> {
        let (length, &[a, b, c, d, column @ ..]) = bytes.split_last_chunk::<POSITION_BYTES>()?;
        [4, 8].contains(&length.len()).then(|| Piece::Record {
            length: length.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
            line: u32::from_le_bytes([a, b, c, d]),
            column: u32::from_le_bytes(column),
        })
    }

    /// What a fragment of assembler text is, if it has one label and nothing but that constant.
    pub fn of_fragment(function: &Function) -> Option<Piece> {
        let string = |statement: &Statement| match function.arguments(statement) {
            [token] if token.kind == TokenKind::String => {
                token.text.strip_prefix(b"\"")?.strip_suffix(b"\"")
            }
            _ => None,
        };
        let mut items = function
            .statements
            .iter()
            .filter(|one| one.is_data() || one.kind == StatementKind::Instruction);
        match [items.next(), items.next(), items.next()] {
            _ if function.labels.len() != 1 => None,
            [Some(only), None, _] => {
                let name = string(only)?;
                let name = name.strip_suffix(b"\\000").unwrap_or(name);
                Piece::file(function.dialect, name, || Some(unescaped(name)?.len()))
            }
            [Some(pointer), Some(rest), None] => {
                let mut bytes = unescaped(string(rest)?)?;
                bytes.extend((!rest.directive.is_unterminated).then_some(0));
                let is_pointer = matches!(function.arguments(pointer), [file] if file.is_word());
                let width = usize::from(pointer.directive.width.filter(|_| is_pointer)?);
                Piece::record(&bytes).filter(|_| bytes.len() == width + POSITION_BYTES)
            }
            _ => None,
        }
    }
}
