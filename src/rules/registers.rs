//! The register file, as lanes: the smallest parts that can be written separately.
//!
//! A register name is a run of lanes, so aliases of any width are just runs that overlap.

use super::Flaw;
use super::lanes::Mask;
use super::schema::{RegisterClass, RuleFile};
use crate::bytes::{Short, packed};
use rustc_hash::FxHashMap;

pub type RegisterId = u16;

const MAX_NAMES: usize = 4096;
const MAX_NAME_BYTES: usize = 16;

#[derive(Debug, Default)]
pub struct Register {
    pub name: String,
    /// What stands for this view in canonical names.
    pub prefix: String,
    pub class: u16,
    pub packed: bool,
    pub lane: u32,
    /// Zero for a register that is never renamed.
    pub lanes: u8,
    /// The lanes that a write changes.
    pub written: u8,
    /// The following member of a range or a pair.
    pub next: RegisterId,
    /// The first of the registers that differ from it in their lanes alone.
    pub kin: RegisterId,
}

impl Register {
    pub fn mask(&self) -> Mask {
        Mask::run(self.lane, self.lanes)
    }
}

#[derive(Debug, Default)]
pub struct Registers {
    all: Vec<Register>,
    /// These two repeat what `all` has, in few cache lines.
    first_lane: Vec<u32>,
    openings: Vec<[Short<16>; 2]>,
    sigil: String,
    by_name: FxHashMap<u128, RegisterId>,
    by_dwarf: FxHashMap<u32, RegisterId>,
    /// For each lane, the register that stands for it where the text names none.
    owners: Vec<RegisterId>,
    first_lanes: Vec<bool>,
    /// Those that are not first, as far as a mask reaches.
    later_lanes: Mask,
    has_parts: bool,
    ignore_case: bool,
    /// The name of each class.
    pub classes: Vec<String>,
    pub longest_name: usize,
}

impl std::ops::Index<RegisterId> for Registers {
    type Output = Register;

    fn index(&self, id: RegisterId) -> &Register {
        &self.all[usize::from(id)]
    }
}

impl Registers {
    pub fn compile(file: &RuleFile) -> Result<Self, Flaw> {
        let ignore_case = file.syntax.ignore_case.unwrap_or(false);
        let sigil = file.syntax.register_sigil.clone().unwrap_or_default();
        let mut registers = Registers { ignore_case, sigil, ..Self::default() };
        for (index, (name, class)) in file.registers.iter().enumerate() {
            registers.add_class(name, index as u16, class)?;
            registers.classes.push(name.clone());
        }
        for names in expand(&file.fixed)? {
            let kin = registers.all.len() as RegisterId;
            registers.add(&names, Register { kin, ..Register::default() })?;
        }
        for (lane, owner) in (0..).zip(&registers.owners) {
            let is_first = lane == 0 || *owner != registers.owners[lane as usize - 1];
            registers.first_lanes.push(is_first);
            registers.has_parts |= !is_first;
            registers.later_lanes |= Mask::run(lane, (!is_first).into());
        }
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
            for (number, spellings) in names.iter().enumerate() {
                let lane = base + number as u32 * u32::from(stride) + u32::from(view.first);
                let register = Register {
                    name: String::new(),
                    prefix: view.prefix.clone(),
                    class: index,
                    packed: class.packed,
                    lane,
                    lanes,
                    written: if view.clears { stride - view.first } else { lanes },
                    next: (first_id + (number + 1) % names.len()) as RegisterId,
                    kin: first_id as RegisterId,
                };
                let end = (lane + u32::from(stride - view.first)) as usize;
                let id = self.add(spellings, register)?;
                self.owners.resize(self.owners.len().max(end), id);
            }
            if position == 0 {
                for (id, number) in (first_id..self.all.len()).zip(expand(&class.dwarf)?) {
                    let number = number.parse().map_err(|_| Flaw::new(&number, "not a number"))?;
                    self.by_dwarf.insert(number, id as RegisterId);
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
        let id = self.all.len() as RegisterId;
        for spelling in spellings.split('/') {
            let key = self.key(spelling.as_bytes()).ok_or_else(|| {
                Flaw::new(spelling, format!("a register's name has 1 to {MAX_NAME_BYTES} bytes"))
            })?;
            self.by_name.insert(key, id);
            self.longest_name = self.longest_name.max(spelling.len());
        }
        register.name = spellings.split('/').next().unwrap_or_default().to_owned();
        let named = Short::joined(&[b"%", register.prefix.as_bytes(), b"_"]);
        let pinned = Short::joined(&[self.sigil.as_bytes(), register.name.as_bytes()]);
        let both = named.zip(pinned).filter(|_| !register.packed);
        self.openings.push(both.map(Into::into).unwrap_or_default());
        self.first_lane.push(register.lane);
        self.all.push(register);
        Ok(id)
    }

    #[inline(always)]
    fn key(&self, name: &[u8]) -> Option<u128> {
        // Bit 6 without bit 5 marks the capitals, among a few signs.
        const BIT_6: u128 = u128::from_ne_bytes([0x40; MAX_NAME_BYTES]);
        let key = packed(name)?;
        if !self.ignore_case || key & !(key << 1) & BIT_6 == 0 {
            return Some(key);
        }
        Some(u128::from_le_bytes(key.to_le_bytes().map(|byte| byte.to_ascii_lowercase())))
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<RegisterId> {
        self.by_name.get(&self.key(name)?).copied()
    }

    /// The register of the same width as `view` whose owner starts at `lane`, or, if they are
    /// packed, that starts there itself.
    pub fn same_view(&self, view: RegisterId, lane: u32) -> Option<RegisterId> {
        let start = |id: RegisterId| {
            if self[id].packed { self[id].lane } else { self[self.owner(self[id].lane)].lane }
        };
        let wanted = if self[view].packed { lane } else { start(self.owner(lane)) };
        let around = std::iter::successors(Some(view), |&id| {
            Some(self[id].next).filter(|&next| next != view)
        });
        around.into_iter().find(|&id| start(id) == wanted)
    }

    #[inline(always)]
    pub fn lane(&self, id: RegisterId) -> u32 {
        self.first_lane[usize::from(id)]
    }

    /// What the name of a value in this register starts with, which is all of a pinned one's.
    /// `None` if that is too long, or if the register may be a part of a value.
    #[inline(always)]
    pub fn opening(&self, id: RegisterId, is_pinned: bool) -> Option<&Short<16>> {
        let both = self.openings.get(usize::from(id))?;
        Some(&both[usize::from(is_pinned)]).filter(|opening| !opening.is_empty())
    }

    pub fn by_dwarf(&self, number: u32) -> Option<RegisterId> {
        self.by_dwarf.get(&number).copied()
    }

    pub fn lane_count(&self) -> u32 {
        self.owners.len() as u32
    }

    pub fn owner(&self, lane: u32) -> RegisterId {
        self.owners[lane as usize]
    }

    /// Cuts `mask` into runs that each lie in one register: (owner, first lane, lanes).
    pub fn runs(&self, mask: Mask) -> impl Iterator<Item = (RegisterId, u32, u8)> + '_ {
        let mut mask = mask.bits();
        std::iter::from_fn(move || {
            let lane = mask.trailing_zeros();
            let owner = *self.owners.get(lane as usize).filter(|_| mask != 0)?;
            let same_owner = self.owners[lane as usize..].iter().take_while(|&&o| o == owner);
            let lanes = (same_owner.count() as u32).min((mask >> lane).trailing_ones()) as u8;
            mask &= !Mask::run(lane, lanes).bits();
            Some((owner, lane, lanes))
        })
    }

    /// `mask` grown to whole registers.
    pub fn whole(&self, mask: Mask) -> Mask {
        let (mut mask, later) = (mask.bits(), self.later_lanes.bits());
        loop {
            let grown = mask | mask << 1 & later | (mask & later) >> 1;
            if std::mem::replace(&mut mask, grown) == grown {
                return Mask::from_bits(mask);
            }
        }
    }

    /// Whether some register has several lanes of its own.
    pub fn has_parts(&self) -> bool {
        self.has_parts
    }

    /// For each lane, whether a register starts there.
    pub fn first_lanes(&self) -> &[bool] {
        &self.first_lanes
    }

    pub fn list(&self, words: &str) -> Result<Vec<RegisterId>, Flaw> {
        let find = |name: &String| {
            self.find(name.as_bytes()).ok_or_else(|| Flaw::new(name, "no such register"))
        };
        expand(words)?.iter().map(find).collect()
    }

    pub fn mask(&self, words: &str) -> Result<Mask, Flaw> {
        Ok(self.list(words)?.iter().fold(Mask::NONE, |mask, &id| mask | self[id].mask()))
    }
}

/// Splits at white space, and spells out `r{8..15}d`.
fn expand(words: &str) -> Result<Vec<String>, Flaw> {
    let mut names = Vec::new();
    for word in words.split_ascii_whitespace() {
        let Some((before, rest)) = word.split_once('{') else {
            names.push(word.to_owned());
            continue;
        };
        let range = rest.split_once('}').and_then(|(range, after)| {
            let (first, last) = range.split_once("..")?;
            Some((first.parse::<u8>().ok()?..=last.parse::<u8>().ok()?, after))
        });
        let (numbers, after) = range.ok_or_else(|| Flaw::new(word, "write a range as {0..7}"))?;
        names.extend(numbers.map(|n| [before, itoa::Buffer::new().format(n), after].concat()));
        if names.len() > MAX_NAMES {
            return Err(Flaw::new(word, format!("more than {MAX_NAMES} register names")));
        }
    }
    Ok(names)
}
