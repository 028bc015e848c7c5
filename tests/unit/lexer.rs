use crate::rules::dialect::byte;
use crate::rules::{Dialect, Rules};
use crate::syntax::lex::{Lexer, WordMeaning};

const SIGNS: &str =
    ", , , , ( ) [ ] { } - + : @ # $ % . ! * _ 0 8 1f :lo12: %hi PLT .4s \u{a0} \" /*";

fn tokens(dialect: &Dialect, text: &str, end: usize) -> String {
    let mut lexer = Lexer::new(dialect, text.as_bytes(), false, 0);
    lexer.arguments(0, end, WordMeaning::Registers);
    format!("{:?} {} {:?}", lexer.tokens, lexer.has_names, lexer.unread)
}

#[test]
fn plain_signs_and_registers_are_lexed_as_they_are_in_context() {
    let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
    for (name, variants, registers) in [
        ("x86", &[][..], "%rax %r1 %r10 %R10D %rsp %st"),
        ("x86", &["intel"], "rax r10 r10d rsp offset ptr"),
        ("aarch64", &[], "x1 x10 v0 v3 sp W2"),
        ("arm", &[], "r1 r4 r10 sp pc d1"),
        ("riscv", &[], "a0 s1 s10 sp zero ft1"),
        ("sass", &[], "R1 R10 RZ P0 UR4 .64"),
        ("amdgpu", &[], "v1 v10 s2 v s vcc"),
    ] {
        let dialect = rules.dialect(name, variants).unwrap();
        // No byte is a plain sign here, and every token may change the meaning of the next.
        let mut wary = rules.dialect(name, variants).unwrap();
        wary.syntax.classes = wary.syntax.classes.map(|class| class & !byte::SIGN | byte::CONTEXT);
        let registers: Vec<&str> = registers.split(' ').collect();
        let others: Vec<&str> = SIGNS.split(' ').chain([" "; 6]).collect();
        for _ in 0..20_000 {
            let mut parts = vec![" "];
            for _ in 0..8 {
                let list = if rng.u8(..3) == 0 { &registers } else { &others };
                parts.push(list[rng.usize(..list.len())]);
            }
            // The last part lies behind the statement, where a comment would start.
            let (text, end) = (parts.concat(), parts[..8].concat().len());
            assert_eq!(tokens(&dialect, &text, end), tokens(&wary, &text, end), "{name}: {text:?}");
        }
    }
}
