use crate::rules::Rules;
use crate::syntax::{Fragment, FragmentId, Splitter};
use crate::{Input, Keep};

/// Statements that start a fragment, end one, or take back a cut.
const LINES: &str = "f:|g:|f.cold:|g.cold:|.L1:|.LC0:|.type f, @function|.type g, @function|\
    .type d, @object|d:|.size f, .-f|.size g, .-g|.size d, 4|.globl g|.text|.data|.previous|\
    .section .debug_info|.long 1|.set a, f|.comm c, 4|.intel_syntax|.att_syntax|nop|nop|ret";
const BLOCKS: &str = ".entry f()|.func g();|.func g()|.maxntid 1|{|}|}|}|ret;|L:|\
    .global .u32 d;|.section .debug_info|.b8 1|.target sm_90";

#[test]
fn a_fragment_does_not_change_once_it_is_given() {
    let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
    for (name, lines) in [("x86", LINES), ("ptx", BLOCKS)] {
        let dialect = rules.dialect(name, &[]).unwrap();
        // Long lines, so that windows end often.
        let lines: Vec<String> = lines.split('|').map(|l| format!("{l:9000}\n")).collect();
        let text: String = (0..3000).map(|_| rng.choice(&lines).unwrap().as_str()).collect();
        let input = Input::from_bytes("", text);
        let mut splitter = Splitter::new(&dialect, Keep::default(), &input);
        let given: Vec<(FragmentId, Fragment)> = splitter.by_ref().collect();
        let Ok(Ok(layout)) = splitter.finish() else { panic!("{name} is refused") };
        assert!(given.len() > 20 && given.len() == layout.fragments.len(), "{}", given.len());
        for (early, last) in given.iter().zip(layout.fragments.iter_enumerated()) {
            assert_eq!(format!("{early:?}"), format!("{last:?}"));
        }
    }
}
