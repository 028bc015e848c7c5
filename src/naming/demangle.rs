//! C++ and Rust symbols as their source spells them.

use std::fmt::{self, Write};

/// Back-references can make a short symbol stand for an enormous name.
const MAX_BYTES: usize = 1 << 14;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

pub fn is_mangled(name: &[u8]) -> bool {
    matches!(name, [b'_', b'Z' | b'R', ..] | [b'_', b'_', b'Z' | b'R', ..] | [b'"', b'_', b'Z', ..])
}

/// Rust names come with their hashes, unless `without_hash`.
pub fn demangle(name: &[u8], without_hash: bool) -> Option<String> {
    let name = str::from_utf8(name).ok().filter(|_| is_mangled(name))?.trim_matches('"');
    let mut text = Bounded(String::new());
    // Rust's older scheme is a subset of C++'s, told apart by its hash.
    let is_rust = name.trim_start_matches('_').starts_with('R') || name.contains("17h");
    match rustc_demangle::try_demangle(name) {
        Ok(rust) if is_rust && without_hash => write!(text, "{rust:#}").ok()?,
        Ok(rust) if is_rust => write!(text, "{rust}").ok()?,
        _ => {
            let symbol = cpp_demangle::Symbol::new(name).ok()?;
            symbol
                .structured_demangle(&mut text, &cpp_demangle::DemangleOptions::default())
                .ok()?;
            // Constructors and destructors of different kinds have the same source name.
            let kinds = name.as_bytes().windows(3).rev();
            if let Some(kind) = kinds
                .into_iter()
                .find(|w| matches!(w, [b'C' | b'D', b'0'..=b'5', b'E' | b'I' | b'B']))
            {
                write!(text, " [{}]", kind[..2].escape_ascii()).ok()?;
            }
        }
    }
    Some(text.0)
}
