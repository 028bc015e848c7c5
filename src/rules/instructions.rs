//! The instruction table: from a mnemonic to the signatures that its operands can take.

use super::Flaw;
use super::glob::Globs;
use super::lanes::LaneSet;
use super::listing::Any;
use super::registers::{RegisterId, Registers};
use super::schema::{self, Flow, RuleFile, SuffixEffect, Trait};
use rustc_hash::FxHashSet;
use std::sync::OnceLock;

const NAME_LISTS: usize = 16;
const MAX_MNEMONIC_BYTES: usize = 256;

/// What an instruction does with the registers of one operand, outside of brackets.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    Read,
    Write,
    ReadWrite,
    /// A label or symbol, however it is spelled.
    Target,
    /// Read, and left as written.
    Keep,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum FieldKind {
    Any,
    Register,
    Memory,
    /// Neither registers nor brackets.
    Constant,
    /// It starts with a register of this class.
    Class(u16),
    /// The operand is this text, or has it as a token.
    Has(String),
}

#[derive(Clone, Debug)]
pub struct FieldRule {
    /// See `OperandKind::Half`.
    pub is_half: bool,
    pub role: Role,
    pub kind: FieldKind,
    /// How many registers each one that is spelled stands for. `None` if the mnemonic says.
    pub group: Option<u8>,
    /// It uses at most so many lanes of a register, whatever its name says.
    pub lanes: u8,
    /// The role holds for the registers in brackets too.
    pub is_in_brackets: bool,
}

/// One way to give operands, destination first.
#[derive(Debug)]
pub struct Signature {
    pub fields: Vec<FieldRule>,
    /// The role of any further operands.
    pub rest: Option<Role>,
}

impl Signature {
    /// The role of the field at `position`, and how many registers each one in it stands for.
    pub fn role(&self, position: usize) -> (Role, Option<u8>) {
        let listed = self.fields.get(position).map(|field| (field.role, field.group));
        listed.unwrap_or((self.rest.unwrap_or(Role::Read), Some(1)))
    }
}

/// How a mnemonic gives the size of its groups.
struct Count(Any, String);

impl std::fmt::Debug for Count {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.1.fmt(formatter)
    }
}

#[derive(Debug)]
pub struct Entry {
    pub signatures: Vec<Signature>,
    /// Registers that the text does not spell: (register, read, written).
    pub implicit: Vec<(RegisterId, bool, bool)>,
    pub passes: LaneSet,
    pub clobbers: LaneSet,
    pub flow: Flow,
    traits: u16,
    count: Option<Count>,
    stem: Option<Box<str>>,
    suffixes: Vec<usize>,
    qualifiers: Vec<String>,
    only: Option<Globs>,
}

impl Entry {
    pub fn is(&self, quality: Trait) -> bool {
        self.traits & 1 << quality as u16 != 0
    }

    /// The size of the groups that `mnemonic` decides. `None` if it gives none that can be.
    fn group(&self, mnemonic: &[u8]) -> Option<u8> {
        let Some(Count(pattern, with)) = &self.count else { return Some(1) };
        let count = pattern.find(str::from_utf8(mnemonic).ok()?)?.computed(with)?;
        count.parse().ok().filter(|&count| count > 0)
    }

    fn allows(&self, qualifiers: &[&[u8]]) -> bool {
        // A wanted one may be a run of several, as in `F64.F32`.
        let run = |wanted: &String| {
            let parts = || wanted.split('.').map(str::as_bytes);
            let length = parts().count();
            let start =
                qualifiers.windows(length).position(|run| parts().eq(run.iter().copied()))?;
            Some(start..start + length)
        };
        let wanted = if self.qualifiers.is_empty() {
            Some(0..0)
        } else {
            self.qualifiers.iter().find_map(run)
        };
        wanted.is_some_and(|wanted| {
            let mut others = qualifiers[..wanted.start].iter().chain(&qualifiers[wanted.end..]);
            self.only.as_ref().is_none_or(|only| others.all(|other| only.matches(other)))
        })
    }
}

/// A condition and its opposite differ in the lowest bit.
pub type Condition = u8;

/// One way to read a mnemonic: an entry of the table, and what its suffixes add.
#[derive(Clone, Debug)]
pub struct Opcode<'r> {
    pub entry: &'r Entry,
    pub condition: Option<Condition>,
    pub sets_flags: bool,
    /// The size of its groups with a role such as `wN`.
    pub group: u8,
    stem: Vec<u8>,
    /// Where its sources are one register, if that differs.
    idiom_stem: Option<Vec<u8>>,
}

impl Opcode<'_> {
    /// What the names of its results start with.
    pub fn stem(&self, is_idiom: bool) -> &[u8] {
        self.idiom_stem.as_ref().filter(|_| is_idiom).unwrap_or(&self.stem)
    }
}

#[derive(Debug)]
struct SuffixSet {
    /// Each spelling, with its place in the list.
    words: Vec<(String, u8)>,
    effect: Option<SuffixEffect>,
}

#[derive(Debug, Default)]
pub struct Instructions {
    written: Vec<schema::Instruction>,
    /// Each is compiled when a text first has one of its names, since most never are.
    entries: Vec<OnceLock<Option<Box<Entry>>>>,
    /// The names of the sets of suffixes.
    set_names: Vec<String>,
    /// Hashes of the names with their entries, in a few lists: sorting them would slow the start.
    by_name: [Vec<(u64, u32)>; NAME_LISTS],
    /// The entries that have globs.
    by_glob: Vec<(Globs, u32)>,
    suffixes: Vec<SuffixSet>,
    /// Parts of a mnemonic that stay out of its `<operation>`.
    keywords: String,
    /// Some entry has `Trait::Accumulates`.
    pub has_accumulators: bool,
}

impl Instructions {
    pub fn compile(file: &mut RuleFile) -> Self {
        let keywords = file.syntax.keywords.clone();
        let mut table = Instructions { keywords, ..Instructions::default() };
        for (name, set) in &file.suffixes {
            table.set_names.push(name.clone());
            let places = set.words.split_whitespace().zip(0..=u8::MAX);
            let words = places.flat_map(|(word, n)| word.split('/').map(move |w| (w.into(), n)));
            let mut words: Vec<(String, u8)> = words.collect();
            // Reading a mnemonic would try each repetition in turn, in each of its sets.
            let mut seen = FxHashSet::default();
            words.retain(|(word, _)| seen.insert(hash(word.as_bytes())));
            table.suffixes.push(SuffixSet { words, effect: set.effect });
        }
        table.by_name.iter_mut().for_each(|list| list.reserve(file.instructions.len() / 2));
        table.written = std::mem::take(&mut file.instructions);
        table.entries.resize_with(table.written.len(), OnceLock::new);
        for (index, written) in (0..).zip(&table.written) {
            for key in written.names.split_ascii_whitespace().map(|name| hash(name.as_bytes())) {
                table.by_name[key as usize % NAME_LISTS].push((key, index));
            }
            table.has_accumulators |= written.traits.contains(&Trait::Accumulates);
            if !written.globs.is_empty() {
                table.by_glob.push((Globs::new(&written.globs), index));
            }
        }
        table
    }

    /// Compiles every entry.
    pub fn check(&self, registers: &Registers) -> Result<(), Flaw> {
        let check = |written| compile_entry(written, &self.set_names, registers);
        self.written.iter().try_for_each(|entry| check(entry).map(drop))
    }

    /// Every reading of `mnemonic`: the one with the longest name first, and those of globs last.
    pub fn opcodes(&self, registers: &Registers, mnemonic: &[u8]) -> Vec<Opcode<'_>> {
        if mnemonic.len() > MAX_MNEMONIC_BYTES {
            return Vec::new();
        }
        let dot = mnemonic.iter().skip(1).position(|&byte| byte == b'.');
        let (word, qualifiers) = mnemonic.split_at(dot.map_or(mnemonic.len(), |at| at + 1));
        let qualifiers: Vec<&[u8]> = qualifiers.split(|&byte| byte == b'.').skip(1).collect();
        let mut opcodes = Vec::new();
        let lengths = (1..=word.len().min(32)).rev();
        let named = lengths.flat_map(|end| self.named(&word[..end]).map(move |index| (index, end)));
        let globbed = self.by_glob.iter().filter(|(globs, _)| globs.matches(word));
        for (index, length) in named.chain(globbed.map(|&(_, index)| (index, word.len()))) {
            let (name, suffixes) = word.split_at(length);
            if let Some(entry) = self.entry(registers, index) {
                let sets_flags = entry.is(Trait::SetsFlags);
                let Some(group) = entry.group(mnemonic) else { continue };
                let (condition, stem, idiom_stem) = Default::default();
                let mut opcode = Opcode { entry, condition, sets_flags, group, stem, idiom_stem };
                if entry.allows(&qualifiers)
                    && self.read_suffixes(suffixes, &entry.suffixes, &mut opcode)
                {
                    let written = match entry.stem.as_deref() {
                        None => name,
                        Some("<suffix>") => suffixes,
                        Some("<operation>") => &self.operation(name).unwrap_or(name.into()),
                        Some("<qualifier>") => qualifiers.first().unwrap_or(&name),
                        Some(stem) => stem.as_bytes(),
                    };
                    let mut stems = written.split(|&byte| byte == b'/').map(<[u8]>::to_vec);
                    (opcode.stem, opcode.idiom_stem) =
                        (stems.next().unwrap_or_default(), stems.next());
                    opcodes.push(opcode);
                }
            }
        }
        opcodes
    }

    fn named(&self, name: &[u8]) -> impl Iterator<Item = u32> + use<'_> {
        let key = hash(name);
        let found = self.by_name[key as usize % NAME_LISTS].iter();
        found.filter(move |&&(other, _)| other == key).map(|&(_, index)| index)
    }

    fn entry(&self, registers: &Registers, index: u32) -> Option<&Entry> {
        let (written, entry) = (&self.written[index as usize], &self.entries[index as usize]);
        // `check` has refused any file with a flaw.
        let compile = || compile_entry(written, &self.set_names, registers).ok().map(Box::new);
        entry.get_or_init(compile).as_deref()
    }

    /// `lshl_add` for `v_lshl_add_u32`: the parts that are no keywords, up to a later one with a digit.
    /// `None` unless the first part is a keyword.
    pub fn operation(&self, name: &[u8]) -> Option<Vec<u8>> {
        let is_keyword = |part: &[u8]| self.keywords.split(' ').any(|word| word.as_bytes() == part);
        memchr::memchr(b'_', name).filter(|&end| end > 0 && is_keyword(&name[..end]))?;
        let mut parts = name.split(|&byte| byte == b'_').filter(|part| !is_keyword(part));
        let first = parts.next();
        let later = parts.take_while(|part| !part.iter().any(u8::is_ascii_digit));
        Some(first.into_iter().chain(later).collect::<Vec<_>>().join(&b'_'))
    }

    /// Whether `text` is at most one word from each of `sets`, in order.
    fn read_suffixes(&self, text: &[u8], sets: &[usize], opcode: &mut Opcode) -> bool {
        let Some((&first, later)) = sets.split_first() else { return text.is_empty() };
        let set = &self.suffixes[first];
        for (word, place) in &set.words {
            let Some(rest) = text.strip_prefix(word.as_bytes()) else { continue };
            if self.read_suffixes(rest, later, opcode) {
                match set.effect {
                    Some(SuffixEffect::Conditional) => opcode.condition = Some(*place),
                    Some(SuffixEffect::SetsFlags) => opcode.sets_flags = true,
                    None => {}
                }
                return true;
            }
        }
        self.read_suffixes(text, later, opcode)
    }
}

fn hash(name: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name)
}

fn compile_entry(
    written: &schema::Instruction,
    set_names: &[String],
    registers: &Registers,
) -> Result<Entry, Flaw> {
    let (reads, writes) = (registers.list(&written.reads)?, registers.list(&written.writes)?);
    let only_written = writes.iter().filter(|id| !reads.contains(id)).map(|&id| (id, false, true));
    let read = reads.iter().map(|&id| (id, true, writes.contains(&id)));
    let set = |name: &str| {
        let position = set_names.iter().position(|known| known == name);
        position.ok_or_else(|| Flaw::new(name, "no such suffix set"))
    };
    let suffixes = written.suffixes.split_whitespace().map(set).collect::<Result<Vec<_>, _>>()?;
    if suffixes.len() > 4 {
        return Err(Flaw::new(&written.suffixes, "more than 4 suffix sets"));
    }
    let count = written.count.as_ref().map(|rule| Count(Any::of(rule), rule.with.clone()));
    count.iter().try_for_each(|count| count.0.check())?;
    Ok(Entry {
        count,
        signatures: written
            .operands
            .split('|')
            .map(|signature| compile_signature(signature, registers))
            .collect::<Result<_, _>>()?,
        implicit: read.chain(only_written).filter(|&(id, ..)| registers[id].lanes > 0).collect(),
        passes: registers.lane_set(&written.passes)?,
        clobbers: registers.lane_set(&written.clobbers)?,
        flow: written.flow,
        traits: written.traits.iter().fold(0, |all, &quality| all | 1 << quality as u16),
        stem: written.stem.clone(),
        suffixes,
        only: written.only.as_deref().map(Globs::new),
        qualifiers: written.with.split_whitespace().map(str::to_owned).collect(),
    })
}

fn compile_signature(text: &str, registers: &Registers) -> Result<Signature, Flaw> {
    let mut signature = Signature { fields: Vec::new(), rest: None };
    for word in text.split_whitespace() {
        if signature.rest.is_some() {
            return Err(Flaw::new(text.trim(), "only the last operand can repeat"));
        }
        let (role, kind) = word.split_once(':').unwrap_or((word, ""));
        let (role, is_in_brackets) = role.strip_suffix('!').map_or((role, false), |it| (it, true));
        let (role, lanes) = match role.split_once('/') {
            Some((role, lanes)) => (role, lanes.parse().ok().filter(|&lanes| lanes > 0)),
            None => (role, Some(u8::MAX)),
        };
        let lanes =
            lanes.ok_or_else(|| Flaw::new(word, "a number of lanes must follow the slash"))?;
        let (role, is_half) = role.strip_suffix('h').map_or((role, false), |it| (it, true));
        if is_half && !matches!(role, "r" | "w") {
            return Err(Flaw::new(word, "only r and w can have an h"));
        }
        let repeats = role.ends_with("...");
        let letters = role.trim_end_matches(|last: char| last.is_ascii_digit() || last == 'N');
        let group = match &role[letters.len()..] {
            "" => Some(1),
            "N" => None,
            digits => {
                let count = digits.parse().ok().filter(|&count| count > 1);
                Some(count.ok_or_else(|| Flaw::new(word, "a group has 2 to 255 registers"))?)
            }
        };
        let role = match letters.trim_end_matches('.') {
            "r" => Role::Read,
            "w" => Role::Write,
            "rw" => Role::ReadWrite,
            "x" => Role::Target,
            "k" => Role::Keep,
            _ => return Err(Flaw::new(word, "an operand's role is r, w, rw, x or k")),
        };
        let kind = match kind {
            "" => FieldKind::Any,
            "reg" => FieldKind::Register,
            "mem" => FieldKind::Memory,
            "const" => FieldKind::Constant,
            text => match registers.classes.iter().position(|class| class == text) {
                Some(class) => FieldKind::Class(class as u16),
                None => FieldKind::Has(text.to_owned()),
            },
        };
        if repeats {
            signature.rest = Some(role);
        } else {
            signature.fields.push(FieldRule { lanes, is_half, is_in_brackets, role, kind, group });
        }
    }
    Ok(signature)
}
