//! What the targets in tests/fuzz need beyond the public interface. It compiles each dialect
//! once, which a run would otherwise spend most of its time on.

use crate::ir::StatementKind;
use crate::pipeline::{Module, Opened, write_observed};
use crate::rules::{Dialect, Rules};
use crate::syntax::{FragmentKind, Source, Splitter, parse};
use crate::{Input, Keep, Options, detect};
use std::sync::LazyLock;

const NAMES: [&str; 8] =
    ["x86", "x86+intel+macho", "x86+i386", "aarch64", "arm", "riscv", "ptx", "llvm"];

static DIALECTS: LazyLock<Vec<Box<Dialect>>> = LazyLock::new(|| {
    let compiled = |name| detect::dialect(&Rules::builtin(), Some(name), &[]).ok()?;
    NAMES.into_iter().filter_map(compiled).collect()
});

/// The first byte chooses the dialect, by its place in `NAMES`, and the rest is the text.
pub fn choose(data: &[u8]) -> Option<(usize, &[u8])> {
    data.split_first().map(|(first, text)| (usize::from(*first) % NAMES.len(), text))
}

/// `None` if the text passes through.
pub fn canonical(dialect: usize, options: &Options, text: &[u8]) -> Option<Vec<u8>> {
    let (input, mut out) = (Input::from_bytes("", text), Vec::new());
    let Opened::Module(module) = Module::open(Some(&DIALECTS[dialect]), options, &input).ok()?
    else {
        return None;
    };
    write_observed(&module, &mut out, |_, _, _| {}).ok().map(|_| out)
}

/// Each statement as the text has it, and as its tokens spell it. Left out are those with a
/// range of registers, whose tokens the text only implies.
pub fn statements(dialect: usize, text: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
    let keep = Keep { comments: true, debug: true, frames: true, banners: true, counts: true };
    let (dialect, mut all) = (&DIALECTS[dialect], Vec::new());
    let Ok(Ok(layout)) = Splitter::new(dialect, keep, &Input::from_bytes("", text)).finish() else {
        return all;
    };
    let mut done = 0;
    for fragment in &layout.fragments {
        assert!(fragment.range.start == done && fragment.kind != FragmentKind::Dropped);
        done = fragment.range.end;
        let source = Source::new(&text[fragment.range.start as usize..done as usize]);
        let function = parse(dialect, keep, fragment, &source);
        for statement in &function.statements {
            let tokens = statement.tokens.of(&function.tokens);
            let mut spelled: Vec<u8> =
                tokens.iter().flat_map(|token| token.text).copied().collect();
            spelled.extend((statement.kind == StatementKind::Label).then_some(b':'));
            if tokens.iter().all(|token| function.offset(token).is_some()) {
                all.push((function.source(statement).to_vec(), spelled));
            }
        }
    }
    assert_eq!(done, text.len() as u64);
    all
}
