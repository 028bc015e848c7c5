//! Runs a generated function as a reader would: each spelling is one variable, and a result is a
//! hash of the instruction and of all that it reads. Nothing here comes from the crate.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

const MAX_STEPS: usize = 300;
/// The registers of the generated functions that a call overwrites.
const CLOBBERED: &str = "%rax %rdi %r11 x0 x9 x10 x11 x14 r0";
const ARGUMENTS: &str = "%rdi x0 r0";

/// With the prime and the tag that a diff may give it.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(%(r\d+|p\d|r[abd][xpi])|\b[xr]\d+)'?(@\w+)?").unwrap());

/// What each instruction computes, on the path that `seed` chooses. Registers start out alike.
pub fn trace(lines: &[&str], seed: u64) -> Vec<u64> {
    let (mut rng, mut at, mut trace) = (Rng::with_seed(seed), 0, Vec::new());
    let mut state: HashMap<&str, u64> = HashMap::new();
    while let Some(line) = lines.get(at).filter(|_| trace.len() < MAX_STEPS) {
        at += 1;
        let (code, note) =
            line.trim().split_once("  {").filter(is_note).unwrap_or((line.trim(), ""));
        if code.ends_with(':') || code.starts_with(['.', '{', '}']) || code.is_empty() {
            continue;
        }
        let mnemonic = code.split_whitespace().find(|word| !word.starts_with('@')).unwrap();
        let target = code.trim_end_matches(';').rsplit(' ').next().unwrap();
        let is_branch = target.contains(".L") || target.contains("$L");
        let is_call = mnemonic == "call" || mnemonic == "bl";

        let mut read: Vec<&str> = NAME.find_iter(code).map(|name| name.as_str()).collect();
        let written = take_written(code, mnemonic, &mut read);
        read.extend(ARGUMENTS.split(' ').filter(|_| is_call));
        let mut hasher = DefaultHasher::new();
        let constants = NAME.replace_all(if is_branch { mnemonic } else { code }, "");
        // An offset of zero is not shown.
        let constants = constants.replace("+0]", "]").replace(" 0(", " (").replace("\t0(", " (");
        constants.split_whitespace().collect::<String>().hash(&mut hasher);
        read.iter().for_each(|name| state.get(name).unwrap_or(&0).hash(&mut hasher));
        let result = hasher.finish();
        trace.push(result);

        state.extend(CLOBBERED.split(' ').filter(|_| is_call).map(|name| (name, result)));
        for name in written {
            // What a conditional write leaves of the old value shows only if something reads it.
            let is_conditional = code.starts_with('@') || mnemonic.ends_with("movne");
            let value = state.entry(name).or_default();
            *value = if is_conditional { value.rotate_left(1) ^ result } else { result };
        }
        for item in note.trim_end_matches('}').split(", ") {
            match item.split_once("in ") {
                Some(("", register)) => {
                    let real = CLOBBERED.split(' ').find(|name| name.ends_with(register));
                    state.extend(real.map(|name| (name, result)));
                }
                Some((name, _)) if is_call => _ = state.insert(name.trim(), result),
                _ => {}
            }
        }
        if mnemonic.starts_with("ret") || code.ends_with("pc}") {
            break;
        } else if is_branch && (["jmp", "b", "bra.uni"].contains(&mnemonic) || rng.bool()) {
            at = lines.iter().position(|line| line.strip_suffix(':') == Some(target)).unwrap();
        }
    }
    trace
}

/// Not a list of registers.
fn is_note((_, rest): &(&str, &str)) -> bool {
    rest.contains("in ")
}

/// The names that an instruction writes. They stay among `names` if it reads them too.
fn take_written<'t>(code: &str, mnemonic: &str, names: &mut Vec<&'t str>) -> Vec<&'t str> {
    let is_among = |starts: &str| starts.split(' ').any(|start| mnemonic.starts_with(start));
    let is_att = mnemonic.ends_with('q') || mnemonic == "cmovne";
    let is_guarded = code.starts_with('@');
    if is_among("pop ldp") {
        return std::mem::take(names);
    }
    let is_memory = is_att && code.ends_with(')');
    if names.is_empty() || is_memory || is_among("test cmp push st cb bra") {
        return Vec::new();
    }
    let at = if is_att { names.len() - 1 } else { usize::from(is_guarded) };
    let is_read = is_among("addq subq");
    vec![if is_read { names[at] } else { names.remove(at) }]
}
