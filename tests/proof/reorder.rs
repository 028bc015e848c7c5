//! Changes to the order of assembly text. Made blindly, some of them keep its behaviour.

use crate::mutate::Mutant;
use fastrand::Rng;

pub fn reordered(text: &str, rng: &mut Rng) -> Mutant {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_instruction = |line: &str| {
        line.strip_prefix('\t').is_some_and(|rest| rest.starts_with(char::is_lowercase))
    };
    let is_label = |line: &str| line.starts_with(".L") && line.contains(':');
    let places = |is: &dyn Fn(&str) -> bool| {
        (0..lines.len()).filter(|&at| is(lines[at])).collect::<Vec<_>>()
    };
    let (code, labels) = (places(&is_instruction), places(&is_label));
    let kind = if rng.usize(..5) == 0 && labels.len() > 3 {
        // What lies between two labels trades places with what follows, up to a third.
        let first = rng.usize(..labels.len() - 2);
        let [start, middle, end] = [0, 1, 2].map(|later| labels[first + later]);
        lines[start..end].rotate_left(middle - start);
        "blocks"
    } else {
        let from = rng.usize(..code.len() - 3);
        let (start, end) = (code[from], code[from + rng.usize(1..=3)]);
        if rng.bool() {
            lines[start..=end].rotate_left(1)
        } else {
            lines[start..=end].rotate_right(1)
        }
        "instructions"
    };
    Mutant { kind, text: lines.concat() }
}
