//! The checker of new orders, against plans that no sound search would make.

use crate::flow::{Callees, Reference, build_cfg};
use crate::lower::{Forms, lower};
use crate::reorder::{Behaviour, Placement, Plan, Runs, arrange, runs};
use crate::rules::Rules;
use crate::syntax::{Source, Splitter, parse};
use crate::{Input, Keep};

/// Whether the checker confirms `text` with its runs in `order`, after `plant` has had its way.
fn is_confirmed(text: &str, order: &[usize], plant: impl Fn(&mut Runs, &mut Plan)) -> bool {
    let rules = Rules::builtin();
    let dialect = rules.dialect("x86", &[]).unwrap();
    let (input, forms) = (Input::from_bytes("", text), Forms::new(&dialect));
    let layout = Splitter::new(&dialect, Keep::default(), &input).finish().unwrap().unwrap();
    let source = Source::new(text.as_bytes());
    let mut function = parse(&dialect, Keep::default(), layout.fragments.first().unwrap(), &source);
    lower(&mut function, &forms, true);
    let (cfg, _) = build_cfg(&mut function, |_| Reference::None, |_| false);
    let before = Behaviour::new(&function, &cfg, &Callees::default());
    let mut runs = runs(&function, &cfg, &Callees::default(), |_| false).unwrap();
    let place = |&run: &usize| Placement {
        run: run.into(),
        is_inverted: false,
        mnemonic: None,
        has_jump: false,
        schedule: vec![],
    };
    let mut plan =
        Plan { placements: order.iter().map(place).collect(), moves_blocks: true, slots: vec![] };
    plant(&mut runs, &mut plan);
    arrange(&mut function, &runs.all, &plan);
    lower(&mut function, &forms, true);
    let (cfg, _) = build_cfg(&mut function, |_| Reference::None, |_| false);
    before.is_kept_by(&Behaviour::new(&function, &cfg, &Callees::default()))
}

const DIAMOND: &str =
    "f:\n test %edi, %edi\n je .L2\n mov $1, %eax\n jmp .L3\n.L2:\n mov $2, %eax\n.L3:\n ret\n";

#[test]
fn any_order_of_runs_is_confirmed() {
    for order in [[0, 2, 1, 3], [0, 3, 2, 1], [0, 1, 3, 2]] {
        assert!(is_confirmed(DIAMOND, &order, |_, _| {}));
        assert!(is_confirmed(DIAMOND, &order, |_, plan| plan.placements[0].is_inverted = true));
    }
}

#[test]
fn a_lost_edge_or_run_is_caught() {
    assert!(!is_confirmed(DIAMOND, &[0, 2, 1, 3], |runs, _| runs.all.raw[2].falls_through = false));
    assert!(!is_confirmed(DIAMOND, &[0, 2, 1, 3], |runs, _| runs.all.raw[0].falls_through = false));
    assert!(!is_confirmed(DIAMOND, &[2, 0, 1, 3], |_, _| {}));
    assert!(!is_confirmed(DIAMOND, &[0, 2, 1, 3], |runs, _| {
        runs.all.raw[1].jump.as_mut().unwrap().1 = runs.all.raw[0].branch.unwrap().1;
    }));
}

#[test]
fn two_instructions_trade_places_only_if_they_are_independent() {
    for (first, second, then, is_sound) in [
        ("mov %esi, %eax", "mov %edx, %ecx", "ret", true),
        ("mov %esi, %eax", "mov %eax, %ecx", "ret", false),
        ("mov %eax, %ecx", "mov %esi, %eax", "ret", false),
        ("mov $1, %eax", "mov $2, %al", "ret", false),
        ("mov (%rdi), %eax", "mov (%rsi), %ecx", "ret", false),
        ("mov %eax, -8(%rsp)", "mov (%rsi), %ecx", "ret", true),
        ("mov %eax, -8(%rsp)", "mov -6(%rsp), %cl", "ret", false),
        ("add $1, %eax", "add $2, %ecx", "jmp g", true),
        ("add $1, %eax", "add $2, %ecx", "mfence\n sete %al\n jmp g", false),
        ("mov %esi, %eax", "mfence", "ret", false),
    ] {
        let text = format!("f:\n {first}\n {second}\n {then}\n");
        let exchange = |_: &mut Runs, plan: &mut Plan| plan.placements[0].schedule = vec![1, 0];
        assert_eq!(is_confirmed(&text, &[0], exchange), is_sound, "{text}");
    }
}

#[test]
fn a_call_leaves_the_end_only_if_it_is_known_not_to_return() {
    for (callee, is_sound) in [("abort", true), ("fail", false)] {
        let text = format!("f:\n test %edi, %edi\n je .L2\n ret\n.L2:\n call {callee}\n");
        assert_eq!(is_confirmed(&text, &[0, 2, 1], |_, _| {}), is_sound, "{callee}");
    }
}
