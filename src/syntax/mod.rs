//! From bytes to statements to functions.
//!
//! `scan` finds statements, `split` cuts a file into pieces that can be worked on alone, and
//! `parse` turns one piece into a [`Body`].

mod body;
mod declared;
mod label_table;
mod lex;
mod parse;
mod phrases;
mod resolve;
mod scan;
mod sections;
mod spacing;
mod split;
pub mod ssa;

pub use body::{
    Body, Footprint, Kind, Label, NONE, Space, Span, Statement, Token, TokenKind, VariableClass,
};
pub use parse::{Depth, parse, parse_with};
pub use phrases::Phrases;
pub use sections::{name as section_name, optional as optional_section};
pub use split::{Layout, Piece, PieceKind, Split, Splitter};
