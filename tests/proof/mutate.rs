//! Changes to assembly text that look like renamings. Made blindly, some of them are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::{Regex, RegexBuilder};

use crate::registers::Registers;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.?\w+"));
static SYMBOL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\$[A-Za-z]|[\w.])[\w.$]*"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([A-Za-z_.$][\w.$]*):"));
static COUNTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"17h[0-9a-f]{16}E|\d+"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[@%]function|\.entry |\.func "));
static DATA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^\s*\.(?:long|word|quad|xword|dword|short|byte|string|asci[iz])\s+["-]?(?:0x)?(\w)"#)
});

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().unwrap()
}

pub struct Mutant {
    pub kind: &'static str,
    pub text: String,
}

/// A register in the text. A word that belongs to several classes has a mention for each.
struct Mention {
    span: Range<usize>,
    line: usize,
    function: usize,
    class: usize,
    register: usize,
    spelling: usize,
}

/// A symbol that the file defines, where it is defined or referred to.
struct Label {
    span: Range<usize>,
    function: usize,
    /// The name without its counters and hashes.
    family: String,
    defines: bool,
}

type Edits = Vec<(Range<usize>, String)>;
type Mutation<'a> = fn(&Mutator<'a>, &mut Rng) -> Option<Edits>;

pub struct Mutator<'a> {
    text: &'a str,
    registers: &'a Registers,
    mentions: Vec<Mention>,
    labels: Vec<Label>,
    /// The first digit or letter of each constant and string.
    data: Vec<usize>,
}

impl<'a> Mutator<'a> {
    /// Name, weight and maker.
    const KINDS: [(&'static str, usize, Mutation<'a>); 12] = [
        ("operand", 2, Self::replace_operand),
        ("operand-order", 1, Self::exchange_operands),
        ("width", 1, Self::change_width),
        ("short-range", 8, Self::rename_next_mentions),
        ("long-range", 3, Self::rename_to_function_edge),
        ("region-swap", 4, Self::swap_in_region),
        ("function-swap", 3, Self::swap_in_function),
        ("file-swap", 1, Self::swap_in_file),
        ("target", 2, Self::retarget),
        ("label-swap", 2, Self::exchange_labels),
        ("label-move", 1, Self::move_label),
        ("constant", 1, Self::change_constant),
    ];

    pub fn new(text: &'a str, registers: &'a Registers) -> Self {
        let mut spellings: HashMap<&str, Vec<_>> = HashMap::new();
        for (class, members) in registers.classes.iter().enumerate() {
            for (register, names) in members.iter().enumerate() {
                for (spelling, name) in names.iter().enumerate() {
                    spellings.entry(name).or_default().push((class, register, spelling));
                }
            }
        }
        let defined: BTreeSet<_> =
            DEFINITION.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect();
        let (mut mentions, mut labels, mut data) = (vec![], vec![], vec![]);
        let (mut start, mut function) = (0, 0);
        for (line, whole) in text.split_inclusive('\n').enumerate() {
            function += usize::from(FUNCTION.is_match(whole) && !whole.contains(".cold"));
            let code = whole.split(registers.comment).next().unwrap();
            let span = |word: regex::Match| start + word.start()..start + word.end();
            let is_directive = code.trim_start().starts_with('.');
            for word in WORD.find_iter(code).filter(|_| !is_directive) {
                for &(class, register, spelling) in spellings.get(word.as_str()).unwrap_or(&vec![])
                {
                    let span = span(word);
                    mentions.push(Mention { span, line, function, class, register, spelling });
                }
            }
            for word in SYMBOL.find_iter(code).filter(|word| defined.contains(word.as_str())) {
                let family = COUNTER.replace_all(word.as_str(), "").into_owned();
                labels.push(Label {
                    span: span(word),
                    function,
                    family,
                    defines: word.start() == 0,
                });
            }
            data.extend(DATA.captures(code).map(|found| start + found.get(1).unwrap().start()));
            start += whole.len();
        }
        Mutator { text, registers, mentions, labels, data }
    }

    /// A text that differs from the original.
    pub fn mutant(&self, rng: &mut Rng) -> Mutant {
        let weighted: Vec<_> =
            Self::KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.1)).collect();
        let attempt = |_| {
            let &(kind, _, mutation) = *rng.choice(&weighted)?;
            let text = self.apply(mutation(self, rng)?);
            (text != self.text).then_some(Mutant { kind, text })
        };
        (0..10_000).find_map(attempt).expect("the text has nothing to mutate")
    }

    fn apply(&self, edits: Edits) -> String {
        let ordered: BTreeMap<_, _> = edits.into_iter().map(|edit| (edit.0.start, edit)).collect();
        let (mut text, mut done) = (String::new(), 0);
        for (span, replacement) in ordered.into_values() {
            text.extend([&self.text[done..span.start], &replacement]);
            done = span.end;
        }
        text + &self.text[done..]
    }

    /// A random mention, and all of its class in its function, in order.
    fn pick(&self, rng: &mut Rng) -> Option<(&Mention, Vec<&Mention>)> {
        let chosen = rng.choice(&self.mentions)?;
        let alike = |m: &&Mention| m.function == chosen.function && m.class == chosen.class;
        Some((chosen, self.mentions.iter().filter(alike).collect()))
    }

    /// Often a register that the function leaves alone: such a mutant is a true renaming unless
    /// an instruction, a call or a return uses the old or the new register without naming it.
    fn partner(&self, rng: &mut Rng, others: &[&Mention]) -> Option<usize> {
        let all = 0..self.registers.classes[others[0].class].len();
        let unused: Vec<_> = all.filter(|r| others.iter().all(|m| m.register != *r)).collect();
        if unused.is_empty() || rng.bool() {
            return Some(rng.choice(others)?.register);
        }
        rng.choice(unused)
    }

    fn spell(&self, mention: &Mention, register: usize) -> Option<(Range<usize>, String)> {
        let name = self.registers.classes[mention.class][register].get(mention.spelling)?;
        Some((mention.span.clone(), name.clone()))
    }

    /// Exchanges registers `a` and `b` in `mentions`.
    fn swap<'m>(
        &self,
        mentions: impl IntoIterator<Item = &'m Mention>,
        [a, b]: [usize; 2],
    ) -> Option<Edits> {
        let affected = mentions.into_iter().filter(|m| [a, b].contains(&m.register));
        affected.map(|m| self.spell(m, a + b - m.register)).collect()
    }

    /// Exchanges a random mention's register with another, in those mentions of its function
    /// that `select` accepts.
    fn swap_where(
        &self,
        rng: &mut Rng,
        mut select: impl FnMut(&Mention, &Mention) -> bool,
    ) -> Option<Edits> {
        let (chosen, others) = self.pick(rng)?;
        let pair = [chosen.register, self.partner(rng, &others)?];
        self.swap(others.into_iter().filter(|other| select(chosen, other)), pair)
    }

    fn replace_operand(&self, rng: &mut Rng) -> Option<Edits> {
        self.swap_where(rng, |chosen, m| m.span == chosen.span)
    }

    fn exchange_operands(&self, rng: &mut Rng) -> Option<Edits> {
        let (chosen, mut others) = self.pick(rng)?;
        others.retain(|m| m.line == chosen.line);
        let other = rng.choice(others)?;
        self.swap([chosen, other], [chosen.register, other.register])
    }

    fn change_width(&self, rng: &mut Rng) -> Option<Edits> {
        let (chosen, others) = self.pick(rng)?;
        let class = &self.registers.classes[chosen.class];
        let spelling = rng.usize(..class[chosen.register].len());
        let whole_line = rng.bool();
        others
            .into_iter()
            .filter(|m| if whole_line { m.line == chosen.line } else { m.span == chosen.span })
            .map(|m| Some((m.span.clone(), class[m.register].get(spelling)?.clone())))
            .collect()
    }

    /// Where this starts or stops at an operand whose role the rules have wrong, they take it for
    /// a whole live range.
    fn rename_next_mentions(&self, rng: &mut Rng) -> Option<Edits> {
        let mut counts = 0..rng.usize(2..7);
        self.swap_where(rng, |chosen, m| {
            m.register == chosen.register
                && m.span.start >= chosen.span.start
                && counts.next().is_some()
        })
    }

    fn rename_to_function_edge(&self, rng: &mut Rng) -> Option<Edits> {
        let onward = rng.bool();
        self.swap_where(rng, |chosen, m| {
            m.register == chosen.register && (m.span.start >= chosen.span.start) == onward
        })
    }

    fn swap_in_region(&self, rng: &mut Rng) -> Option<Edits> {
        let longest = 2 << rng.u8(..7);
        let length = rng.usize(1..=longest);
        self.swap_where(rng, |chosen, m| (chosen.line..=chosen.line + length).contains(&m.line))
    }

    fn swap_in_function(&self, rng: &mut Rng) -> Option<Edits> {
        self.swap_where(rng, |_, _| true)
    }

    fn swap_in_file(&self, rng: &mut Rng) -> Option<Edits> {
        let (chosen, others) = self.pick(rng)?;
        let pair = [chosen.register, self.partner(rng, &others)?];
        self.swap(self.mentions.iter().filter(|m| m.class == chosen.class), pair)
    }

    fn name(&self, label: &Label) -> String {
        self.text[label.span.clone()].to_owned()
    }

    /// Two labels whose names differ only in their numbers, from one function if it has such.
    fn pick_labels(&self, rng: &mut Rng, definitions: bool) -> Option<[&Label; 2]> {
        let chosen = rng.choice(&self.labels).filter(|label| label.defines == definitions)?;
        let is_kin = |label: &&Label| {
            label.defines == definitions
                && label.family == chosen.family
                && self.name(label) != self.name(chosen)
        };
        let (near, far): (Vec<_>, Vec<_>) =
            self.labels.iter().filter(is_kin).partition(|label| label.function == chosen.function);
        Some([chosen, rng.choice(if near.is_empty() { far } else { near })?])
    }

    fn retarget(&self, rng: &mut Rng) -> Option<Edits> {
        let [old, new] = self.pick_labels(rng, false)?;
        Some(vec![(old.span.clone(), self.name(new))])
    }

    fn exchange_labels(&self, rng: &mut Rng) -> Option<Edits> {
        let definitions = rng.bool();
        let [a, b] = self.pick_labels(rng, definitions)?;
        Some(vec![(a.span.clone(), self.name(b)), (b.span.clone(), self.name(a))])
    }

    /// Puts a definition after the line that follows it.
    fn move_label(&self, rng: &mut Rng) -> Option<Edits> {
        let start = rng.choice(&self.labels).filter(|label| label.defines)?.span.start;
        let mut lines = self.text[start..].split_inclusive('\n');
        let (label, next) = (lines.next()?, lines.next()?);
        Some(vec![(start..start + label.len() + next.len(), format!("{next}{label}"))])
    }

    fn change_constant(&self, rng: &mut Rng) -> Option<Edits> {
        let at = *rng.choice(&self.data)?;
        Some(vec![(at..at + 1, rng.u8(1..4).to_string())])
    }
}
