//! C++ and Rust symbols as their source spells them.

use msvc_demangler::DemangleFlags;
use std::fmt::{self, Write};

/// Back-references can make a short symbol stand for an enormous name.
const MAX_BYTES: usize = 1 << 14;

/// Microsoft's demangler has no limits of its own. It recurses as deep as a symbol is long.
const MAX_MICROSOFT_BYTES: usize = 1 << 10;
/// It also copies what a back-reference stands for, so a bound on that must stay below this.
const MAX_MICROSOFT_GROWTH: f64 = (1 << 23) as f64;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

pub fn is_mangled(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"\"").unwrap_or(name);
    matches!(name, [b'_', b'Z' | b'R', ..] | [b'_', b'_', b'Z' | b'R', ..] | [b'?', ..])
}

/// Rust names come with their hashes, unless `without_hash`.
pub fn demangle(name: &[u8], without_hash: bool) -> Option<String> {
    let name = str::from_utf8(name).ok().filter(|_| is_mangled(name))?.trim_matches('"');
    if name.starts_with('?') {
        return demangle_microsoft(name);
    }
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

fn demangle_microsoft(name: &str) -> Option<String> {
    // A digit may repeat a template or a function type, and those nest. The name grows most if the
    // digits are spread evenly over them.
    let openers = ["?$", "P6", "Q6", "A6", "P8", "Q8"];
    let levels = 1 + openers.iter().map(|opener| name.matches(opener).count()).sum::<usize>();
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let growth = (1.0 + digits as f64 / levels as f64).powi(levels as i32) * name.len() as f64;
    // String literals and funclets would lose what tells them apart.
    let is_unfit = name.starts_with("??_C@") || name.ends_with("@4HA") && name.contains('$');
    if is_unfit || name.len() > MAX_MICROSOFT_BYTES || growth > MAX_MICROSOFT_GROWTH {
        return None;
    }
    // Access and calling convention stay, since two symbols may differ in nothing else.
    let text = msvc_demangler::demangle(name, DemangleFlags::llvm()).ok()?;
    // A thunk would lose its offset.
    (text.len() <= MAX_BYTES && !text.contains("[thunk]")).then(|| text.trim().to_owned())
}
