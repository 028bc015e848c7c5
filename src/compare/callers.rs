//! Finds the functions that differ only because a callee does.
//!
//! The values and notes of a caller depend on which registers its callees read and write. So an
//! edit to a callee can change the canonical text of a caller that is the same byte for byte.

use super::lines::Lines;
use super::pairing::Pair;
use super::part::{Part, PartKind, Verdict};
use super::side::Side;
use super::verdicts::is_identical;
use crate::Result;
use crate::ir::Target;
use crate::rules::Dialect;
use crate::rules::convention::{Convention, function_key};
use crate::syntax::{FragmentId, FragmentKind};

/// The indices of those among `parts`, which go with `pairs` and `texts`. None, unless the cause is
/// sure to be seen elsewhere: a callee that has only other registers shows in its callers alone.
pub fn untouched(
    dialect: &Dialect,
    sides: &[Side; 2],
    (pairs, texts, parts): (&[Pair], &[[Lines; 2]], &[Part]),
    is_converted: bool,
) -> Result<Vec<usize>> {
    let Some(convention) = &dialect.convention else { return Ok(Vec::new()) };
    let (mut found, mut has_cause) = (Vec::new(), false);
    for (at, (pair, part)) in pairs.iter().zip(parts).enumerate() {
        if part.kind != PartKind::Function || pair.is_lone() || part.verdict == Verdict::Identical {
            continue;
        }
        let acts_alike = acts_alike(convention, sides, pair);
        if part.lines() == 0 && !acts_alike {
            return Ok(Vec::new());
        } else if part.lines() == 0 {
            continue;
        }
        if has_same_symbols(dialect, &texts[at]) && is_identical(sides, pair, is_converted)? {
            found.push(at);
        } else {
            has_cause |= !acts_alike;
        }
    }
    let is_explained = has_cause || !found.is_empty() && is_selection(&sides[0], pairs);
    Ok(if is_explained { found } else { Vec::new() })
}

/// Whether some function is not compared, as the callees are not with `--function`.
fn is_selection(left: &Side, pairs: &[Pair]) -> bool {
    let is_function = |id: &FragmentId| left.fragment(*id).kind == FragmentKind::Function;
    let compared = pairs.iter().flat_map(|pair| pair.fragments[0].iter().copied());
    let all = left.module.into_iter().flat_map(|module| module.layout.fragments.keys());
    compared.filter(is_function).count() < all.filter(is_function).count()
}

/// Whether a call of either function of `pair` does the same to the registers.
fn acts_alike(convention: &Convention, sides: &[Side; 2], pair: &Pair) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let key = function_key(&sides[side].fragment(pair.fragments[side][0]).name);
        Some(sides[side].module?.survey.callees.get(convention, Target::Symbol(key)))
    });
    old == new
}

/// Equal bytes may still mean other constants, or other namesakes.
fn has_same_symbols(dialect: &Dialect, texts: &[Lines; 2]) -> bool {
    let [old, new] = texts.each_ref().map(|text| {
        (0..text.lines.len()).map(move |line| text.as_allocated(&dialect.registers, line))
    });
    old.eq(new)
}
