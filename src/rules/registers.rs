//! The register file, as lanes: the smallest parts that can be written separately.
//!
//! A register name is a run of lanes, so aliases of any width are just runs that overlap.

use super::Flaw;
use super::dialect::is_word_byte;
use super::lanes::{LaneSet, NARROW};
use super::schema::{RegisterClass, RuleFile};
pub use super::trie::RegisterMatch;
use super::trie::Trie;
use crate::bytes::ShortText;
use crate::ids::{Id, ids};
use compact_str::{CompactString, ToCompactString};
use rustc_hash::FxHashMap;

ids!(u16:
    /// One name of a register. `rax` and `eax` have two ids, and some of the same lanes.
    RegisterId,
);

impl RegisterId {
    /// No register has this one.
    pub const UNUSED: Self = RegisterId(u16::MAX);
}

pub const MAX_NAMES: usize = 4096;
/// The capacity reserved for register names. Growing the vectors instead would slow start-up.
const USUAL_NAMES: usize = 512;
const MAX_NAME_BYTES: usize = 16;

#[derive(Debug)]
pub struct Register {
    pub name: CompactString,
    /// With the sigil.
    pub spelling: ShortText,
    /// What stands for its width in canonical names, as `e` does in `%e_add`.
    pub prefix: CompactString,
    /// What those names start with: `%e_`.
    pub opening: ShortText,
    pub class: u16,
    pub packed: bool,
    pub lane: u32,
    /// Zero for a register that is never renamed.
    pub lanes: u8,
    /// The lanes that a write changes.
    pub written: u8,
    /// The following member of a range or a pair.
    pub next: RegisterId,
    /// The first register of its view: of those that have its class and its width.
    pub view: RegisterId,
}

impl Register {
    /// One that is never renamed, without its name.
    fn fixed(id: RegisterId) -> Self {
        let (name, spelling, prefix, opening) = Default::default();
        Register {
            name,
            spelling,
            prefix,
            opening,
            class: 0,
            packed: false,
            lane: 0,
            lanes: 0,
            written: 0,
            next: id,
            view: id,
        }
    }

    pub fn has_lane(&self, lane: u32) -> bool {
        (self.lane..self.lane + u32::from(self.lanes)).contains(&lane)
    }

    pub fn lane_set(&self) -> LaneSet {
        LaneSet::run(self.lane, self.lanes)
    }
}

#[derive(Debug, Default)]
pub struct Registers {
    all: Vec<Register>,
    sigil: String,
    /// With the aliases.
    names: Vec<(CompactString, RegisterId)>,
    pub trie: Trie,
    by_dwarf: FxHashMap<u32, RegisterId>,
    /// For each lane, the register that stands for it where the text names none.
    owners: Vec<RegisterId>,
    first_lanes: Vec<bool>,
    /// The lanes at which no register starts.
    later_lanes: LaneSet,
    /// The name of each class.
    pub classes: Vec<String>,
}

impl std::ops::Index<RegisterId> for Registers {
    type Output = Register;

    fn index(&self, id: RegisterId) -> &Register {
        &self.all[id.index()]
    }
}

impl Registers {
    pub fn compile(file: &RuleFile) -> Result<Self, Flaw> {
        let ignore_case = file.syntax.ignore_case.unwrap_or(false);
        let sigil = file.syntax.register_sigil.clone().unwrap_or_default();
        let (all, names) = (Vec::with_capacity(USUAL_NAMES), Vec::with_capacity(USUAL_NAMES));
        let mut registers = Registers { sigil, all, names, ..Self::default() };
        for (index, (name, class)) in file.registers.iter().enumerate() {
            registers.add_class(name, index as u16, class)?;
            registers.classes.push(name.clone());
        }
        let in_classes = registers.names.len();
        for names in expand(&file.fixed)? {
            let id = RegisterId::from(registers.all.len());
            registers.add(&names, Register::fixed(id))?;
        }
        // Of two equal names the later counts, and a variant's class may take over a fixed register.
        registers.names.rotate_left(in_classes);
        for (lane, owner) in (0..).zip(&registers.owners) {
            let is_first = lane == 0 || *owner != registers.owners[lane as usize - 1];
            registers.first_lanes.push(is_first);
            registers.later_lanes |= LaneSet::run(lane, (!is_first).into());
        }
        // Where registers have suffixes, a dot ends the name.
        let has_suffixes = file.syntax.register_suffixes.unwrap_or(false);
        let is_inner = |byte: u8| is_word_byte(byte) && !(byte == b'.' && has_suffixes);
        // A name with a capital is meant as it is spelled.
        let has_capital = |(name, _): &(CompactString, _)| name.as_bytes()[0].is_ascii_uppercase();
        let ignore_case = ignore_case && !registers.names.iter().any(has_capital);
        let named = registers.names.iter().map(|(name, id)| {
            (name.as_bytes(), RegisterMatch { id: *id, is_fixed: registers[*id].lanes == 0 })
        });
        registers.trie = Trie::new(registers.sigil.as_bytes(), named, ignore_case, is_inner);
        Ok(registers)
    }

    fn add_class(&mut self, name: &str, index: u16, class: &RegisterClass) -> Result<(), Flaw> {
        let base = self.owners.len() as u32;
        for (position, view) in class.views.iter().enumerate() {
            let lanes = view.lanes.unwrap_or(class.lanes);
            let stride = if class.packed { lanes } else { class.lanes };
            if lanes == 0 || view.first.saturating_add(lanes) > stride || stride > 32 {
                return Err(Flaw::new(name, "a view needs 1 to 32 lanes, inside its register"));
            }
            let (names, first_id) = (expand(&view.names)?, self.all.len());
            let opening = ShortText::from(format!("%{}_", view.prefix).as_bytes());
            for (number, spellings) in names.iter().enumerate() {
                let lane = base + number as u32 * u32::from(stride) + u32::from(view.first);
                let register = Register {
                    prefix: view.prefix.to_compact_string(),
                    opening: opening.clone(),
                    class: index,
                    packed: class.packed,
                    lane,
                    lanes,
                    written: if view.clears { stride - view.first } else { lanes },
                    next: RegisterId::from(first_id + (number + 1) % names.len()),
                    ..Register::fixed(first_id.into())
                };
                let end = (lane + u32::from(stride - view.first)) as usize;
                let id = self.add(spellings, register)?;
                self.owners.resize(self.owners.len().max(end), id);
            }
            if position == 0 {
                for (id, number) in (first_id..self.all.len()).zip(expand(&class.dwarf)?) {
                    let number = number.parse().map_err(|_| Flaw::new(&number, "not a number"))?;
                    self.by_dwarf.insert(number, id.into());
                }
            }
        }
        Ok(())
    }

    /// `spellings` is a name and its aliases, parted by slashes.
    fn add(&mut self, spellings: &str, mut register: Register) -> Result<RegisterId, Flaw> {
        if self.all.len() >= MAX_NAMES {
            return Err(Flaw::new(spellings, format!("more than {MAX_NAMES} register names")));
        }
        let id = RegisterId::from(self.all.len());
        let first = self.names.len();
        for spelling in spellings.split('/') {
            if !(1..=MAX_NAME_BYTES).contains(&spelling.len()) {
                return Err(Flaw::new(
                    spelling,
                    format!("a register's name has 1 to {MAX_NAME_BYTES} bytes"),
                ));
            }
            self.names.push((spelling.into(), id));
        }
        register.name = self.names[first].0.clone();
        register.spelling.extend_from_slice(self.sigil.as_bytes());
        register.spelling.extend_from_slice(register.name.as_bytes());
        self.all.push(register);
        Ok(id)
    }

    /// The register that `name` means without its sigil.
    pub fn find(&self, name: &[u8]) -> Option<RegisterId> {
        self.trie.find(name)
    }

    /// The register that stands `place` places after `first` in a group.
    #[cold]
    pub fn member(&self, first: RegisterId, place: u8) -> RegisterId {
        (0..place).fold(first, |id, _| self[id].next)
    }

    /// Each register of the view of `first`, in order from that one on and around to it.
    pub fn from(&self, first: RegisterId) -> impl Iterator<Item = RegisterId> + Clone + '_ {
        std::iter::successors(Some(first), move |&id| {
            Some(self[id].next).filter(|&next| next != first)
        })
    }

    /// The register of the same width as `view` whose owner starts at `lane`, or, if they are
    /// packed, that starts there itself.
    pub fn same_view(&self, view: RegisterId, lane: u32) -> Option<RegisterId> {
        let start = |id: RegisterId| {
            if self[id].packed { self[id].lane } else { self[self.owner(self[id].lane)].lane }
        };
        let wanted = if self[view].packed { lane } else { start(self.owner(lane)) };
        self.from(view).find(|&id| start(id) == wanted)
    }

    pub fn by_dwarf(&self, number: u32) -> Option<RegisterId> {
        self.by_dwarf.get(&number).copied()
    }

    pub fn lane_count(&self) -> u32 {
        self.owners.len() as u32
    }

    /// Whether a narrow set holds all its lanes.
    pub fn is_narrow(&self) -> bool {
        self.lane_count() <= LaneSet::<NARROW>::LANES
    }

    pub fn owner(&self, lane: u32) -> RegisterId {
        self.owners[lane as usize]
    }

    /// Cuts `set` into runs that each lie in one register: (owner, first lane, lanes).
    pub fn runs<const N: usize>(
        &self,
        mut set: LaneSet<N>,
    ) -> impl Iterator<Item = (RegisterId, u32, u8)> + '_ {
        std::iter::from_fn(move || {
            let lane = set.first()?;
            let owner = *self.owners.get(lane as usize)?;
            let later = (lane..).zip(&self.owners[lane as usize..]);
            let lanes = later.take_while(|&(at, &own)| own == owner && set.has(at)).count() as u8;
            set &= !LaneSet::run(lane, lanes);
            Some((owner, lane, lanes))
        })
    }

    /// `set` grown to whole registers.
    #[inline]
    pub fn whole<const N: usize>(&self, mut set: LaneSet<N>) -> LaneSet<N> {
        let later = self.later_lanes.resize();
        while set.shifted_up() & later != set & later {
            set |= set.shifted_up() & later | (set & later).shifted_down();
        }
        set
    }

    /// For each lane, whether a register starts there.
    pub fn first_lanes(&self) -> &[bool] {
        &self.first_lanes
    }

    pub fn list(&self, words: &str) -> Result<Vec<RegisterId>, Flaw> {
        let find = |name: &CompactString| {
            self.find(name.as_bytes()).ok_or_else(|| Flaw::new(name, "no such register"))
        };
        expand(words)?.iter().map(find).collect()
    }

    pub fn lane_set(&self, words: &str) -> Result<LaneSet, Flaw> {
        Ok(self.list(words)?.iter().fold(LaneSet::NONE, |set, &id| set | self[id].lane_set()))
    }
}

/// Splits at white space, and spells out `r{8..15}d`.
fn expand(words: &str) -> Result<Vec<CompactString>, Flaw> {
    let mut names = Vec::new();
    for word in words.split_ascii_whitespace() {
        let Some((before, rest)) = word.split_once('{') else {
            names.push(word.into());
            continue;
        };
        let range = rest.split_once('}').and_then(|(range, after)| {
            let (first, last) = range.split_once("..")?;
            Some((first.parse::<u8>().ok()?..=last.parse::<u8>().ok()?, after))
        });
        let (numbers, after) = range.ok_or_else(|| Flaw::new(word, "write a range as {0..7}"))?;
        for number in numbers {
            let mut name = CompactString::new(before);
            name.push_str(itoa::Buffer::new().format(number));
            name.push_str(after);
            names.push(name);
        }
        if names.len() > MAX_NAMES {
            return Err(Flaw::new(word, format!("more than {MAX_NAMES} register names")));
        }
    }
    Ok(names)
}
