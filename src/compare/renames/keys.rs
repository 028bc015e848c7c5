//! What is left of a mangled name when a parameter is added, or a namespace is renamed.

use crate::naming::{demangle, is_mangled};

/// The name without its parameters, the name without its namespaces and classes, and the name
/// without either. A clone keeps its suffix, as in `.isra`.
pub fn reduced(symbol: &[u8]) -> Option<[String; 3]> {
    let name = demangle(symbol, true)?.replace("(anonymous namespace)", "anonymous");
    let (name, clone) = name.split_at(name.find(" [").unwrap_or(name.len()));
    let clone: String = clone.chars().filter(|letter| !letter.is_ascii_digit()).collect();
    let mut depth = 0;
    let opens_parameters = |letter: char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == '(' && depth == 0
    };
    let bare = name.split(opens_parameters).next().unwrap_or(name);
    Some([bare.to_owned(), unqualified(name), unqualified(bare)].map(|key| key + &clone))
}

/// `fir<int>(Span)` for `dsp::fir<int>(dsp::Span)`.
fn unqualified(name: &str) -> String {
    let mut parts: Vec<&str> = name.split("::").collect();
    let last = parts.pop().unwrap_or_default();
    let is_identifier = |letter: char| letter.is_alphanumeric() || letter == '_';
    parts.iter().map(|part| part.trim_end_matches(is_identifier)).chain([last]).collect()
}

/// The part of a mangled name that the names of its static variables repeat.
pub fn encoding(name: &[u8]) -> Option<&[u8]> {
    let start = name.iter().position(|&byte| byte == b'Z').filter(|_| is_mangled(name))?;
    Some(&name[start + 1..]).filter(|encoding| !encoding.is_empty())
}
