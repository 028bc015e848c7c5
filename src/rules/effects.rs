//! What instructions do besides reading and writing registers. They can be moved only with this.

use super::glob::Globs;
use super::listing::Any;
use super::pattern::Pattern;
use super::schema::{self, Effect};
use std::sync::OnceLock;

pub struct Effects {
    written: schema::Effects,
    /// Only a comparison needs these, so the filter does not pay for them.
    tables: OnceLock<Tables>,
    pub unless: Option<Pattern>,
    pub spellings: Vec<(Any, String)>,
    pub callee_bytes: u32,
    pub red_zone_bytes: u32,
    pub callees_pop: bool,
    pub no_op_byte: Option<u8>,
}

pub struct Tables {
    pub volatile: Globs,
    pub relative: Globs,
    pub constants: Globs,
    pub conditionals: Globs,
    pub phis: Globs,
    pub hints: Globs,
    pub origins: Globs,
    /// The names of the spaces of memory, sorted.
    pub spaces: Vec<String>,
    names: Vec<Globs>,
}

impl Effects {
    pub fn new(written: schema::Effects) -> Self {
        let unless = written.unless.as_ref().map(|pattern| Pattern::new(pattern, "", false));
        Effects {
            spellings: written.spellings.iter().map(|it| (Any::of(it), it.with.clone())).collect(),
            callee_bytes: written.callee_bytes.unwrap_or(0),
            red_zone_bytes: written.red_zone_bytes.unwrap_or(0),
            callees_pop: written.callees_pop.unwrap_or(false),
            no_op_byte: written.no_op_byte,
            written,
            tables: OnceLock::new(),
            unless,
        }
    }

    pub fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let schema::Effects { volatile, relative, conditionals, phis, instructions, .. } =
                &self.written;
            let names = |entry: &Effect| {
                let endings = || [""].into_iter().chain(entry.endings.split_whitespace());
                let names = entry.names.split_whitespace();
                let all =
                    names.flat_map(|name| endings().map(move |ending| format!("{name}{ending} ")));
                Globs::new(&all.collect::<String>())
            };
            let mut spaces: Vec<String> =
                instructions.iter().filter_map(|entry| entry.space.clone()).collect();
            spaces.sort_unstable();
            spaces.dedup();
            Tables {
                volatile: Globs::new(volatile),
                relative: Globs::new(relative),
                constants: Globs::new(&self.written.constants),
                conditionals: Globs::new(conditionals),
                phis: Globs::new(phis),
                hints: Globs::new(&self.written.hints),
                origins: Globs::new(&self.written.origins),
                spaces,
                names: instructions.iter().map(names).collect(),
            }
        })
    }

    /// An instruction with single spaces, and in the one spelling of all that do the same. It may
    /// start with a `guard`.
    pub fn respelled(&self, text: &str, guard: Option<u8>) -> String {
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let has_guard = words.len() > 1 && words[0].bytes().next() == guard;
        let rest = words.split_off(has_guard.into()).join(" ");
        let new = self.spellings.iter().find_map(|(pattern, with)| {
            pattern.find(&rest).filter(|found| found.range(0) == (0..rest.len()))?.computed(with)
        });
        words.push(new.as_ref().unwrap_or(&rest));
        words.join(" ")
    }

    /// The entry for a mnemonic that ends in a condition.
    pub fn of_conditional(&self, mnemonic: &[u8]) -> Option<&Effect> {
        let mut conditions = self.written.conditions.split_whitespace();
        conditions.find_map(|condition| self.of(mnemonic.strip_suffix(condition.as_bytes())?))
    }

    pub fn of(&self, mnemonic: &[u8]) -> Option<&Effect> {
        let at = self.tables().names.iter().position(|names| names.matches(mnemonic))?;
        Some(&self.written.instructions[at])
    }
}
