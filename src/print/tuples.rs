//! Writes lists of registers as tuples, as far as their names allow.
//!
//! Each member of a tuple is a value with a name of its own, so a tuple is first written as a list.
//!
//! ```text
//! [v2, v3]                          v[2:3]
//! [v2', v3']                        v[2:3]'
//! [%v_ld[0], %v_ld[1], %v_add]      [%v_ld[0:1], %v_add]
//! [%s_ld[+16], %s_ld[+20]]          %s_ld[+16:20]
//! ```

use crate::rules::Dialect;
use crate::rules::kernels::Tuples;
use std::ops::Range;

/// A member of a list, as what stands before its number, that number, and what follows it.
type Parts<'t> = (&'t str, u32, &'t str);

/// Makes each list of registers in `text[start..]` as short as it can be. `note` is told of each
/// range that is replaced, from the last to the first, and of the length of what replaces it.
pub fn contract(
    dialect: &Dialect,
    text: &mut Vec<u8>,
    start: usize,
    mut note: impl FnMut(Range<usize>, usize),
) {
    let Some(rules) = &dialect.tuples else { return };
    // Brackets in a string are text.
    let mut end = start + text[start..].iter().take_while(|&&byte| byte != b'"').count();
    while let Some(open) = (start + 1..end).rfind(|&at| opens_list(text, at)) {
        end = open;
        let Some(list) = str::from_utf8(&text[open..]).ok().and_then(bracketed) else { continue };
        for (range, short) in edits(dialect, rules, list).into_iter().rev() {
            let range = open + range.start..open + range.end;
            note(range.clone(), short.len());
            text.splice(range, short.into_bytes());
        }
    }
}

/// Other brackets follow a name, as in `%v_ld[2]` and `op_sel:[0, 1]`.
fn opens_list(text: &[u8], at: usize) -> bool {
    text[at] == b'[' && b" [(-|".contains(&text[at - 1])
}

/// The brackets that start `text`, if they are no longer than a list of registers can be.
fn bracketed(text: &str) -> Option<&str> {
    const MAX_LIST_BYTES: usize = 1 << 11;
    let mut depth = 0;
    let close = text.bytes().take(MAX_LIST_BYTES).position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    });
    Some(&text[..=close?])
}

/// What replaces which range of `list`, in order.
fn edits(dialect: &Dialect, rules: &Tuples, list: &str) -> Vec<(Range<usize>, String)> {
    let members: Vec<&str> = list[1..list.len() - 1].split(", ").collect();
    for (name, ids) in &rules.named {
        if members.iter().eq(ids.iter().map(|&id| &dialect.registers[id].name)) {
            return vec![(0..list.len(), name.clone())];
        }
    }
    let members: Vec<(&str, Option<Parts>)> =
        members.iter().map(|&member| (member, parts(rules, member))).collect();
    let step = |base: &str| if base.ends_with('+') { rules.bytes.into() } else { 1 };
    let runs = members.chunk_by(|(_, a), (_, b)| {
        a.is_some_and(|(base, number, mark)| *b == Some((base, number + step(base), mark)))
    });
    let offset = |member: &str| member.as_ptr().addr() - list.as_ptr().addr();
    let edit = |run: &[(&str, Option<Parts>)]| {
        let &[(head, Some((base, first, mark))), .., (tail, Some((_, last, _)))] = run else {
            return None;
        };
        let opening = if base.contains('[') { "" } else { "[" };
        let is_all = run.len() == members.len();
        let range = if is_all { 0..list.len() } else { offset(head)..offset(tail) + tail.len() };
        Some((range, format!("{base}{opening}{first}:{last}]{mark}")))
    };
    runs.filter_map(edit).collect()
}

/// Of a register such as `v2'`, or of a name such as `%v_ld[2]`.
fn parts<'t>(rules: &Tuples, member: &'t str) -> Option<Parts<'t>> {
    let number = |digits: &str| digits.parse::<u16>().ok().map(u32::from);
    if let Some(name) = member.strip_suffix(']') {
        let (base, index) = name.split_at(name.rfind(['[', '+'])? + 1);
        return Some((base, number(index).filter(|_| base.starts_with('%'))?, ""));
    }
    let (prefix, rest) = member.split_at(member.find(|c: char| c.is_ascii_digit())?);
    let (digits, mark) = rest.split_at(rest.find(['\'', '@']).unwrap_or(rest.len()));
    Some((prefix, number(digits).filter(|_| rules.is_prefix(prefix.as_bytes()))?, mark))
}
