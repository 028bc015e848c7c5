//! One of the two texts, reduced to digests, so that only what differs need be held in memory.

use super::lines::Lines;
use crate::ids::filled;
use crate::pipeline::{Detail, Module, write_observed};
use crate::rules::dialect::is_word_byte;
use crate::syntax::{Fragment, FragmentId, FragmentKind};
use crate::{Report, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{self, Write};
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_128};

#[derive(Clone, Copy, Default)]
pub struct Digest {
    /// Of its canonical text and the modes it is read in.
    pub canonical: u128,
    /// Its first line only repeats the section that is in effect.
    pub repeats_section: bool,
    pub is_empty: bool,
}

#[derive(Default)]
pub struct Side<'a, 'm> {
    /// `None` for an empty text.
    pub module: Option<&'a Module<'m>>,
    pub digests: TiVec<FragmentId, Digest>,
    /// Of the filter's whole output.
    pub whole: u128,
    pub report: Report,
    /// Hashes of the words that stand in quotes, where renaming does not reach them.
    pub quoted: FxHashSet<u64>,
    /// The fragments that go by their names on the left, each with its own.
    pub new_names: FxHashMap<FragmentId, Box<[u8]>>,
}

struct Hasher(Xxh3Default);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a, 'm> Side<'a, 'm> {
    pub fn new(module: Option<&'a Module<'m>>) -> Result<Self> {
        let Some(module) = module else { return Ok(Side::default()) };
        let mut digests: TiVec<FragmentId, Digest> =
            filled(Digest::default(), module.layout.fragments.len());
        let (mut hasher, mut quoted) = (Hasher(Xxh3Default::new()), FxHashSet::default());
        let report = write_observed(module, &mut hasher, |index, printed, repeats_section| {
            let modes = modes_of(module, index)
                .fold(0, |all: u128, mode| all.rotate_left(1) ^ xxh3_128(mode));
            let mut start = 0;
            for end in memchr::memchr_iter(b'"', &printed.text) {
                let word = &printed.text[std::mem::replace(&mut start, end + 1)..end];
                quoted.extend(word.iter().all(|&byte| is_word_byte(byte)).then(|| xxh3_64(word)));
            }
            let canonical = xxh3_128(&printed.text) ^ modes;
            digests[index] =
                Digest { canonical, repeats_section, is_empty: printed.lines.is_empty() };
        })?;
        Ok(Side {
            module: Some(module),
            digests,
            whole: hasher.0.digest128(),
            report,
            quoted,
            ..Side::default()
        })
    }

    /// The same digests, for the same text under another borrow.
    pub fn of<'b>(self, module: Option<&'b Module<'m>>) -> Side<'b, 'm> {
        let Side { digests, whole, report, quoted, new_names, .. } = self;
        Side { module, digests, whole, report, quoted, new_names }
    }

    /// Whether the text may spell `symbol` in a second way, with or without quotes, or in a macro.
    pub fn has_second_spelling(&self, symbol: &[u8]) -> bool {
        match symbol {
            _ if self.module.is_some_and(|module| module.layout.macros.is_some()) => true,
            [b'"', inner @ .., b'"'] => inner.iter().all(|&byte| is_word_byte(byte)),
            _ => self.quoted.contains(&xxh3_64(symbol)),
        }
    }

    /// Its canonical name in this text, whatever it is compared under.
    pub fn own_name(&self, index: FragmentId) -> &[u8] {
        self.new_names.get(&index).map_or(self.name(index), |name| name)
    }

    /// The same, but a function without a symbol goes by its address, which a reader can look up.
    pub fn shown_name(&self, index: FragmentId) -> &[u8] {
        let name = &*self.fragment(index).name;
        let is_nameless = |module: &Module| {
            str::from_utf8(name).is_ok_and(|name| module.input.listed.nameless.contains(name))
        };
        if self.module.is_some_and(is_nameless) { name } else { self.own_name(index) }
    }

    pub fn fragment(&self, index: FragmentId) -> &'a Fragment {
        &self.module.expect("an empty text has no fragments").layout.fragments[index]
    }

    pub fn name(&self, index: FragmentId) -> &'a [u8] {
        self.module.map_or(b"", |module| module.canonical_name(index))
    }

    /// Whether it is an object in a binary file that code can write.
    pub fn is_variable(&self, index: FragmentId) -> bool {
        let Fragment { kind, line, .. } = *self.fragment(index);
        kind == FragmentKind::Data
            && self.module.is_some_and(|it| it.input.listed.is_variable(line))
    }

    /// The directives that say how its code is read, a line each.
    pub fn modes(&self, fragments: &[FragmentId]) -> Vec<&'a [u8]> {
        self.module
            .zip(fragments.last())
            .map_or(Vec::new(), |(module, &last)| modes_of(module, last).collect())
    }

    /// A digest of the input's own text.
    pub fn original(&self, fragments: &[FragmentId]) -> Result<u128> {
        let mut hasher = Hasher(Xxh3Default::new());
        self.copy_original(fragments, &mut hasher)?;
        Ok(hasher.0.digest128())
    }

    pub fn copy_original(&self, fragments: &[FragmentId], out: &mut dyn Write) -> Result<()> {
        for (module, &index) in self.module.into_iter().cycle().zip(fragments) {
            module.input.copy_to(self.fragment(index).range.clone(), out)?;
        }
        Ok(())
    }

    /// The instruction on a line of one of the fragments, without its label.
    pub fn instruction(&self, fragments: &[FragmentId], line: u32) -> Result<Vec<u8>> {
        let holder = fragments
            .iter()
            .map(|&index| self.fragment(index))
            .rfind(|fragment| fragment.line <= line);
        let Some((module, fragment)) = self.module.zip(holder) else { return Ok(Vec::new()) };
        let text = module.input.read(fragment.range.clone())?;
        let own = text.split(|&byte| byte == b'\n').nth((line - fragment.line) as usize);
        let unlabelled = own.and_then(|own| own.splitn(2, |&byte| byte == b':').last());
        Ok(unlabelled.unwrap_or_default().trim_ascii().to_vec())
    }

    /// The canonical text of each group of fragments, with the places of its names.
    pub fn texts(&self, groups: &[&[FragmentId]]) -> Result<Vec<Lines>> {
        let mut texts: Vec<Lines> = groups.iter().map(|_| Lines::default()).collect();
        let Some(module) = self.module else { return Ok(texts) };
        let mut wanted: Vec<(FragmentId, usize)> = (0..)
            .zip(groups)
            .flat_map(|(group, fragments)| fragments.iter().map(move |&fragment| (fragment, group)))
            .collect();
        wanted.sort_unstable();
        let chosen: Vec<FragmentId> = wanted.iter().map(|&(fragment, _)| fragment).collect();
        let mut groups = wanted.iter().map(|&(_, group)| group);
        module.print(&chosen, Detail::Entities, |_, printed| {
            groups.next().into_iter().for_each(|group| texts[group].append(&printed));
            Ok(())
        })?;
        Ok(texts)
    }
}

fn modes_of<'a>(module: &'a Module, index: FragmentId) -> impl Iterator<Item = &'a [u8]> {
    let is_code = module.layout.fragments[index].kind == FragmentKind::Function;
    let modes = module.layout.modes_after(index).iter().map(|mode| &**mode);
    modes.filter(move |mode| is_code && !mode.is_empty())
}
