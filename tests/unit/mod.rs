//! Tests of the library's private parts. They are built into the library by `cargo test --lib`.

mod authority;
mod bytes;
mod checker;
mod command_lines;
mod generated;
mod globs;
mod lanes;
mod layers;
mod lexer;
mod manual;
mod order_checker;
mod parallel;
mod patterns;
mod scanner;
mod splitter;
mod textconv;
