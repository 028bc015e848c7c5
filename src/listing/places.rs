//! Gives an address of one unit its name: a symbol, a label, or a constant's label.

use super::image::{self, Image, Pointer, PointerKind, Referent};
use super::line::{quoted, symbol, symbol_and_addend, with_addend};
use super::outline::Unit;
use crate::rules::listing::Format;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Place {
    /// The listing's sections come first, and the image's follow.
    pub section: usize,
    pub address: u64,
}

impl Place {
    pub fn plus(self, bytes: i64) -> Place {
        Place { address: self.address.wrapping_add_signed(bytes), ..self }
    }
}

/// What the units of one listing share, so that no two of them make the same name.
#[derive(Default)]
pub struct Taken {
    sections: usize,
    names: FxHashMap<String, u32>,
}

impl Taken {
    fn unique(&mut self, name: &str) -> String {
        match *self.names.entry(name.into()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name.to_owned(),
            count => format!("{name}${count}"),
        }
    }
}

pub struct Places<'u> {
    pub format: &'u Format,
    pub unit: &'u Unit,
    pub image: Option<&'u Image>,
    pub is_linked: bool,
    first_section: usize,
    /// For each section of the image, its number here.
    numbers: Vec<usize>,
    /// `None` for a name that several places have.
    by_name: FxHashMap<&'u str, Option<Place>>,
    /// Functions and objects: the name as written here, and the size if known.
    pub named: BTreeMap<Place, (String, u64)>,
    /// For each function, the parts of it that stand elsewhere.
    pub parts: FxHashMap<usize, Vec<usize>>,
    /// Data without a symbol that something refers to.
    pub constants: BTreeSet<Place>,
    /// Those that were referred to since this was last emptied.
    pub used: Vec<Place>,
    /// Jump tables, which are written with their function, and where each ends.
    pub tables: BTreeMap<Place, u64>,
}

impl<'u> Places<'u> {
    pub fn new(
        format: &'u Format,
        unit: &'u Unit,
        image: Option<&'u Image>,
        taken: &mut Taken,
    ) -> Self {
        let first_address = unit.sections.iter().find_map(|section| section.instructions.first());
        let looks_linked = !unit.has_relocations && first_address != Some(&0);
        let mut places = Places {
            format,
            unit,
            image,
            is_linked: image.map_or(looks_linked, |image| image.is_linked),
            first_section: taken.sections,
            numbers: Vec::new(),
            by_name: FxHashMap::default(),
            named: BTreeMap::new(),
            parts: FxHashMap::default(),
            constants: BTreeSet::new(),
            used: Vec::new(),
            tables: BTreeMap::new(),
        };
        places.add_code(taken);
        if let Some(image) = image {
            places.add_image(image, taken);
        }
        taken.sections += unit.sections.len() + places.numbers.len();
        places
    }

    fn define(&mut self, name: &'u str, place: Place) {
        let known = self.by_name.entry(name).or_insert(Some(place));
        *known = known.filter(|known| *known == place);
    }

    fn add_code(&mut self, taken: &mut Taken) {
        let unit = self.unit;
        for (section, listed) in unit.sections.iter().enumerate() {
            self.define(&listed.name, Place { section, address: 0 });
            for (address, name) in &listed.symbols {
                self.define(name, Place { section, address: *address });
            }
        }
        let starts: FxHashMap<Place, usize> =
            (0..unit.functions.len()).map(|index| (self.start(index), index)).collect();
        let mut parts = Vec::new();
        for (index, function) in unit.functions.iter().enumerate() {
            let name = &function.name;
            match name.match_indices('.').find(|&(dot, _)| self.is_part(&name[dot..])) {
                Some((dot, _)) => parts.push((index, name.split_at(dot))),
                None if name.is_empty() => {}
                None => self.name_function(index, &taken.unique(name)),
            }
        }
        for (index, (owner, ending)) in parts {
            let owner = self.by_name.get(owner).copied().flatten();
            if let Some((owner, (name, _))) =
                owner.and_then(|at| starts.get(&at).zip(self.named.get(&at)))
            {
                let name = match name.strip_suffix('"') {
                    Some(open) => format!("{open}{ending}\""),
                    None => format!("{name}{ending}"),
                };
                self.parts.entry(*owner).or_default().push(index);
                self.named.insert(self.start(index), (name, 0));
            }
        }
    }

    fn is_part(&self, ending: &str) -> bool {
        self.format.parts.matches(ending.as_bytes())
    }

    fn name_function(&mut self, index: usize, name: &str) {
        let name = if name.contains('@') { quoted(name) } else { symbol(name) };
        self.named.insert(self.start(index), (name, 0));
    }

    fn add_image(&mut self, image: &'u Image, taken: &mut Taken) {
        let mut listed: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (number, section) in self.unit.sections.iter().enumerate().rev() {
            listed.entry(&section.name).or_default().push(number);
        }
        for (index, read) in image.sections.iter().enumerate() {
            let same = listed.get_mut(&*read.name).filter(|_| read.is_code && read.size > 0);
            let section = same.and_then(Vec::pop).unwrap_or(self.unit.sections.len() + index);
            self.numbers.push(section);
            if !read.is_code {
                self.define(&read.name, Place { section, address: read.address });
            }
            let is_startup =
                |name: &str| image.is_linked && self.format.startup.matches(name.as_bytes());
            let symbols: Vec<_> =
                read.symbols.iter().filter(|found| !is_startup(&found.name)).collect();
            for found in symbols {
                let place = Place { section, address: found.address };
                if !read.is_code || self.is_local(&found.name) {
                    self.define(&found.name, place);
                }
                let is_object = !read.is_code && read.is_loaded && !self.is_local(&found.name);
                if is_object && self.named.get(&place).is_none_or(|(_, size)| *size < found.size) {
                    self.named.insert(place, (symbol(&taken.unique(&found.name)), found.size));
                }
            }
        }
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.format.local.matches(name.as_bytes())
    }

    pub fn start(&self, function: usize) -> Place {
        let function = &self.unit.functions[function];
        Place { section: function.section, address: function.address }
    }

    /// The image's sections, with their numbers.
    pub fn sections(&self) -> impl Iterator<Item = (usize, &'u image::Section)> + '_ {
        self.numbers.iter().copied().zip(self.image.iter().flat_map(|image| &image.sections))
    }

    pub fn data(&self, place: Place) -> Option<&'u image::Section> {
        let section =
            self.image?.sections.get(place.section.checked_sub(self.unit.sections.len())?)?;
        Some(section).filter(|section| section.is_loaded && !section.is_code)
    }

    pub fn is_generated(&self, section: &str) -> bool {
        self.format.generated.matches(section.as_bytes())
    }

    /// Whether an instruction that is written out starts there.
    pub fn is_instruction(&self, place: Place) -> bool {
        self.unit.sections.get(place.section).is_some_and(|section| {
            section.instructions.binary_search(&place.address).is_ok()
                && !self.is_generated(&section.name)
        })
    }

    /// Whether it is in a part whose function is not known.
    pub fn is_in_loose_part(&self, place: Place) -> bool {
        let starts = (0..self.unit.functions.len()).map(|index| self.start(index));
        self.is_instruction(place)
            && starts
                .filter(|start| *start <= place)
                .max()
                .is_some_and(|start| !self.named.contains_key(&start))
    }

    pub fn label(&self, place: Place) -> String {
        let is_constant =
            place.section >= self.unit.sections.len() && !self.tables.contains_key(&place);
        let number = self.first_section + place.section;
        match is_constant {
            true => format!(".L.{number}_{:x}.data", place.address),
            false => format!(".L{number}_{:x}", place.address),
        }
    }

    /// Where `address` lies, if code in section `from` speaks of it.
    pub fn locate(&self, from: usize, address: u64) -> Place {
        let here = Place { section: from, address };
        if !self.is_linked || self.is_instruction(here) {
            return here;
        }
        let mut code = (0..self.unit.sections.len()).map(|section| Place { section, address });
        let in_data = || {
            let holding = self.sections().filter(|(_, section)| {
                section.is_loaded && (section.address..section.end()).contains(&address)
            });
            // Zeroed thread-local data takes up no addresses of its own.
            let (section, _) = holding.max_by_key(|(_, section)| !section.bytes.is_empty())?;
            Some(Place { section, address })
        };
        code.find(|&place| self.is_instruction(place)).or_else(in_data).unwrap_or(here)
    }

    /// `None` if nothing starts there, and it lies in no data that is written out.
    pub fn name(&mut self, place: Place) -> Option<String> {
        if self.is_instruction(place) {
            return Some(
                self.named.get(&place).map_or_else(|| self.label(place), |(name, _)| name.clone()),
            );
        }
        let section = self.data(place)?;
        if let Some((start, (name, size))) = self.named.range(..=place).next_back()
            && start.section == place.section
            && place.address - start.address < (*size).max(1)
            && !(self.is_generated(&section.name) && section.pointers.contains_key(&place.address))
        {
            return Some(with_addend(name, (place.address - start.address) as i64));
        }
        if self.is_generated(&section.name) {
            return self.slot(section, place);
        }
        (section.address..=section.end()).contains(&place.address).then(|| {
            self.constants.insert(place);
            self.used.push(place);
            self.label(place)
        })
    }

    /// An entry in one of the linker's tables goes by what it points to.
    fn slot(&mut self, section: &image::Section, place: Place) -> Option<String> {
        let [pointer] = &section.pointers.get(&place.address)?[..] else { return None };
        let name = match &pointer.referent {
            Referent::Symbol(name) => with_addend(&symbol(name), pointer.addend),
            _ => {
                let target = self.target(pointer, place)?;
                let is_slot = self.data(target).is_some_and(|data| data.name == section.name);
                self.name(Some(target).filter(|_| !is_slot && self.is_written(target))?)?
            }
        };
        Some(format!("{name}@GOT"))
    }

    fn is_written(&self, place: Place) -> bool {
        self.data(place).is_none_or(|section| !self.is_generated(&section.name))
    }

    /// The signed number of `bytes` bytes that the file stores at `place`.
    pub fn stored(&self, place: Place, bytes: u8) -> Option<i64> {
        let stored = self.data(place)?.bytes_at(place.address).get(..bytes.into())?;
        let push = |value: i64, byte: &u8| value << 8 | i64::from(*byte);
        let value = match self.image?.is_little_endian {
            true => stored.iter().rev().fold(0, push),
            false => stored.iter().fold(0, push),
        };
        let unused = 64u32.checked_sub(8 * u32::from(bytes)).filter(|&bits| bits < 64)?;
        Some(value << unused >> unused)
    }

    pub fn addend(&self, pointer: &Pointer, at: Place) -> i64 {
        let stored = self.stored(at, pointer.bytes).filter(|_| pointer.is_implicit);
        pointer.addend.wrapping_add(stored.unwrap_or(0))
    }

    /// Where the relocation at `at` points, if that is in this unit.
    pub fn target(&self, pointer: &Pointer, at: Place) -> Option<Place> {
        let addend = self.addend(pointer, at);
        match pointer.referent {
            Referent::Place(section, address) => {
                Some(Place { section: *self.numbers.get(section)?, address }.plus(addend))
            }
            Referent::Address if pointer.kind == PointerKind::Absolute && self.is_linked => {
                Some(self.locate(at.section, addend as u64))
            }
            _ => None,
        }
    }

    /// The name of `place`, or else its distance from the start of its section.
    pub fn name_or_offset(&mut self, place: Place) -> String {
        self.name(place).unwrap_or_else(|| {
            let section = self.sections().find(|&(number, _)| number == place.section);
            match section.filter(|_| !self.is_linked) {
                Some((_, section)) => with_addend(&symbol(&section.name), place.address as i64),
                None => format!("{:#x}", place.address),
            }
        })
    }

    /// Where a relocation's symbol and addend point, if that is in this unit.
    pub fn find(&self, name: &str, addend: i64) -> Option<Place> {
        Some(self.by_name.get(name).copied()??.plus(addend))
    }

    /// The name for a relocation's symbol and addend.
    pub fn reference(&mut self, name: &str, addend: i64) -> String {
        let name = self.format.symbols.apply(name);
        let Some(start) = self.find(&name, 0) else { return with_addend(&symbol(&name), addend) };
        let is_section = self.data(start).is_some_and(|section| section.name == name);
        let is_anchor = self.named.contains_key(&start) && self.is_local(&name);
        // An addend may lead out of the object, as in `table[i - 1]`.
        let exact = (is_section || is_anchor || self.data(start).is_none())
            .then(|| self.name(start.plus(addend)));
        exact.flatten().unwrap_or_else(|| {
            let base = self.name(start).filter(|_| !is_section).unwrap_or_else(|| symbol(&name));
            with_addend(&base, addend)
        })
    }

    /// Until it is linked, a symbol of another file seems to be at zero.
    pub fn is_foreign(&self, name: &str) -> bool {
        !self.is_linked
            && !name.is_empty()
            && !self.by_name.contains_key(&*self.format.symbols.apply(name))
    }

    /// The name for an address that the disassembler has put beside `nearest`.
    pub fn annotated(&mut self, from: usize, address: u64, nearest: &str) -> String {
        let (name, distance) = symbol_and_addend(nearest);
        let is_foreign = self.is_foreign(name);
        let name = self.format.symbols.apply(name);
        let place = self.locate(from, address);
        match self.name(place).filter(|_| !is_foreign || self.image.is_some()) {
            Some(name) => name,
            None if name.is_empty() => format!("{address:#x}"),
            None => with_addend(&symbol(&name), distance),
        }
    }
}
