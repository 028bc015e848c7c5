//! What the rules say of threads and their masks. `flow::threads` explains the use of it.

use super::Flaw;
use super::glob::Globs;
use super::lanes::{LaneSet, WIDE};
use super::pattern::Pattern;
use super::registers::{RegisterId, Registers};
use super::schema::RuleFile;
use super::schema::threads::Way;

/// A bound on the size of formulas, which tell the parts of a mask apart.
const MAX_MASK_PARTS: usize = 4;
const MAX_LOAD_KINDS: usize = 8;

pub struct Threads {
    /// The lanes that each thread has for itself.
    pub private: LaneSet,
    /// The whole mask of the threads that run, and its parts.
    pub mask: RegisterId,
    pub mask_parts: Vec<RegisterId>,
    pub crossing: Option<Pattern>,
    pub choosing: Option<Pattern>,
    pub partial: Option<Pattern>,
    pub selecting: Option<Pattern>,
    pub overwriting: Option<Pattern>,
    pub indexed: Option<Pattern>,
    pub narrow: Option<Pattern>,
    pub logic: Vec<Logic>,
    pub loads: Vec<Loads>,
}

pub struct Logic {
    pub names: Globs,
    pub result: Option<Expression>,
    pub mask: Option<Expression>,
    pub idle: Option<Way>,
}

/// A disjunction of conjunctions. Each term comes with whether it is negated.
pub type Expression = Vec<Vec<(Term, bool)>>;

#[derive(Clone, Copy)]
pub enum Term {
    /// The operand at this position, where the result is at 0.
    Operand(usize),
    Mask,
    Unknown,
}

pub struct Loads {
    pub names: Globs,
    pub wait: Pattern,
    pub is_in_order: bool,
}

impl Threads {
    /// `None` for a dialect without a mask.
    pub fn compile(file: &RuleFile, registers: &Registers) -> Result<Option<Self>, Flaw> {
        let written = &file.threads;
        let Some(names) = &written.mask else { return Ok(None) };
        let masks = registers.list(names)?;
        let are_fixed = masks.iter().all(|&id| registers[id].lanes == 0);
        let Some((&mask, parts)) = masks.split_first().filter(|_| are_fixed) else {
            return Err(Flaw::new("mask", "must name fixed registers"));
        };
        if parts.len() > MAX_MASK_PARTS {
            return Err(Flaw::new(names, format!("a mask has at most {MAX_MASK_PARTS} parts")));
        }
        if written.loads.len() > MAX_LOAD_KINDS {
            return Err(Flaw::new("loads", format!("more than {MAX_LOAD_KINDS} entries")));
        }
        let private = private_lanes(&written.classes, registers)?;
        let results = file.convention.results.as_deref();
        let results = results.ok_or_else(|| Flaw::new("threads", "needs a convention"))?;
        if registers.lane_set(results)?.meets(private) {
            let why = "a call writes them only for some threads, so they cannot be `results`";
            return Err(Flaw::new(results, why));
        }
        let pattern = |text: &Option<String>| Some(Pattern::new(text.as_ref()?, "", false));
        let mut logic = Vec::new();
        for entry in &written.logic {
            let [result, mask] =
                [&entry.result, &entry.mask].map(|text| text.as_deref().map(parse).transpose());
            let (names, idle) = (Globs::new(&entry.names), entry.idle);
            logic.push(Logic { names, result: result?, mask: mask?, idle });
        }
        let loads = written.loads.iter().map(|entry| Loads {
            names: Globs::new(&entry.names),
            wait: Pattern::new(&entry.wait, "", false),
            is_in_order: entry.in_order,
        });
        Ok(Some(Threads {
            private,
            mask,
            mask_parts: if parts.is_empty() { vec![mask] } else { parts.to_vec() },
            crossing: pattern(&written.crossing),
            choosing: pattern(&written.choosing),
            partial: pattern(&written.partial),
            selecting: pattern(&written.selecting),
            overwriting: pattern(&written.overwriting),
            indexed: pattern(&written.indexed),
            narrow: pattern(&written.narrow),
            logic,
            loads: loads.collect(),
        }))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let single = [
            &self.crossing,
            &self.choosing,
            &self.partial,
            &self.selecting,
            &self.overwriting,
            &self.indexed,
            &self.narrow,
        ]
        .into_iter()
        .flatten();
        single.chain(self.loads.iter().map(|loads| &loads.wait))
    }
}

fn private_lanes(classes: &str, registers: &Registers) -> Result<LaneSet, Flaw> {
    let mut private = LaneSet::<WIDE>::NONE;
    for name in classes.split_whitespace() {
        let class = registers.classes.iter().position(|known| known == name);
        let class = class.ok_or_else(|| Flaw::new(name, "no such class of registers"))?;
        for lane in 0..registers.lane_count() {
            let is_member = usize::from(registers[registers.owner(lane)].class) == class;
            private |= LaneSet::run(lane, is_member.into());
        }
    }
    Ok(private)
}

/// Reads a formula such as `a&!m | b`.
fn parse(text: &str) -> Result<Expression, Flaw> {
    let term = |word: &str| {
        let name = word.trim().strip_prefix('!').unwrap_or(word.trim());
        let term = match name {
            "a" => Term::Operand(1),
            "b" => Term::Operand(2),
            "m" => Term::Mask,
            "?" => Term::Unknown,
            _ => return Err(Flaw::new(text, "a term is a, b, m or ?, perhaps after a !")),
        };
        Ok((term, word.contains('!')))
    };
    text.split('|').map(|product| product.split('&').map(term).collect()).collect()
}
