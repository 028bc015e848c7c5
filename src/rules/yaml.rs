//! The one place that knows the YAML library.

use super::schema::RuleFile;
use crate::{Error, Result};

pub const MAX_BYTES: usize = 1 << 20;
/// Each alias can repeat the whole file, so their number bounds the memory. One of a list or a map
/// can also repeat other aliases.
const MAX_ALIASES: usize = 8;
const MAX_TEXT_ALIASES: usize = 48;
const MAX_NESTING: usize = 64;

pub fn parse(origin: &str, text: &str) -> Result<RuleFile> {
    let refuse = |line: usize, cause: String| Error::Rules { file: origin.to_owned(), line, cause };
    if text.len() > MAX_BYTES {
        return Err(refuse(1, format!("a rule file has at most {MAX_BYTES} bytes")));
    }
    let text = text.trim_start_matches('\u{FEFF}');
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    if let Some(offset) = aliases(text, false).nth(MAX_ALIASES) {
        let cause = format!("more than {MAX_ALIASES} YAML aliases of lists and maps");
        return Err(refuse(line_at(offset), cause));
    }
    if let Some(offset) = aliases(text, true).nth(MAX_TEXT_ALIASES) {
        let cause = format!("more than {MAX_TEXT_ALIASES} YAML aliases of texts");
        return Err(refuse(line_at(offset), cause));
    }
    if let Some(offset) = too_deep(text) {
        return Err(refuse(line_at(offset), format!("more than {MAX_NESTING} nested brackets")));
    }
    let blame = |error: serde_yaml::Error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or(&message).to_owned();
        refuse(error.location().map_or(1, |location| location.line()), cause)
    };
    // Variants are the one thing that could nest, and each level takes much of the stack.
    let tree: serde_yaml::Value = serde_yaml::from_str(text).map_err(blame)?;
    let mut variants = tree["variants"].as_sequence().into_iter().flatten();
    if variants.any(|variant| !variant["variants"].is_null()) {
        let line = line_at(text.rfind("variants").unwrap_or(0));
        return Err(refuse(line, "a variant has no variants of its own".into()));
    }
    serde_yaml::from_str(text).map_err(blame)
}

/// Where `*name` stands, for each `&name` before a text, or for each other one.
fn aliases(text: &str, of_texts: bool) -> impl Iterator<Item = usize> {
    let name_at = |offset: usize| {
        let rest = &text[offset + 1..];
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        &rest[..rest.find(|c| !is_name(c)).unwrap_or(rest.len())]
    };
    let is_text = |offset: usize| {
        let rest = text[offset + 1 + name_at(offset).len()..].trim_start_matches(' ');
        rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '\'' || c == '"')
    };
    let anchors = text.match_indices('&').filter(|&(offset, _)| is_text(offset) == of_texts);
    let anchors: rustc_hash::FxHashSet<&str> = anchors.map(|(offset, _)| name_at(offset)).collect();
    let stars = text.match_indices('*').map(|(offset, _)| offset);
    stars.filter(move |&offset| !name_at(offset).is_empty() && anchors.contains(name_at(offset)))
}

/// The library's scanner takes quadratic time over open brackets.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth: usize = 0;
    text.bytes().position(|byte| {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}
