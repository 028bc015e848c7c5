//! Gives the usual form to instructions that are printed with their text first, as AMD's are.
//!
//! ```text
//! s_cbranch_execz 120    // 000000000024: BFA50078 <f+0x208>
//! 24: bfa50078    s_cbranch_execz 0x208 <>
//! ```

use super::line::hexadecimal;
use super::map_lines;
use crate::rules::listing::{Format, TextFirst};
use crate::{Input, Result};

/// `None` if the format has no such lines.
pub fn in_usual_form(format: &Format, listing: &Input) -> Result<Option<Input>> {
    let Some(rules) = &format.text_first else { return Ok(None) };
    map_lines(listing, |_, line| usual(rules, line).unwrap_or_else(|| line.into())).map(Some)
}

fn usual(rules: &TextFirst, line: &str) -> Option<String> {
    let found = rules.line.find(line)?;
    let (mut text, address) = (found.get(1).to_owned(), hexadecimal(found.get(2))?);
    let encoding = found.get(3).to_ascii_lowercase();
    if let Some((branch, bits)) = rules.branch.find(found.get(1)).zip(hexadecimal(&encoding)) {
        let distance =
            encoding.len() as i64 / 2 + i64::from(bits as i16) * i64::from(rules.step_bytes);
        text = format!("{}{:#x} <>", branch.get(0), address.wrapping_add_signed(distance));
    }
    Some(format!("{address:x}: {encoding} \t{text} {}", found.get(4)))
}
