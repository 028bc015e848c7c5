//! Where the functions, objects and constants of one unit lie.

use super::image::{self, Image, Pointer, Referent, Role};
use super::line::{quoted, symbol};
use super::outline::Unit;
use super::reach::Use;
use crate::rules::listing::Format;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Stands between a name and its number in a linked file.
pub const NAMESAKE: &str = ".local_";
const USUAL_LABEL_BYTES: usize = 24;
const FIRST_UNWRITTEN_SECTION: usize = 1 << 30;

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

/// What is done with the address that is being named.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Access {
    Jump,
    /// At most so many bytes are read or written there.
    Bytes(u64),
    /// It goes into a register or into data, and may be used in any way.
    Address,
}

/// What the units of one listing share, so that no two of them make the same name.
#[derive(Default)]
pub struct Taken {
    sections: usize,
    /// That of the current unit. Two architectures may each have a function of one name.
    pub architecture: String,
    names: FxHashMap<String, u32>,
    /// In a linked file: the local symbols that share their names, with their addresses.
    namesakes: FxHashSet<(String, u64)>,
}

impl Taken {
    fn unique(&mut self, name: &str, address: u64) -> String {
        let is_namesake =
            !self.namesakes.is_empty() && self.namesakes.contains(&(name.into(), address));
        let key = if is_namesake { format!("{name}{NAMESAKE}") } else { name.to_owned() };
        match *self
            .names
            .entry(key + " " + &self.architecture)
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            count if is_namesake => format!("{name}{NAMESAKE}{count}"),
            1 => name.to_owned(),
            count => format!("{name}${count}"),
        }
    }

    /// Which of them comes first depends on the order of linking. So each gets a number, which the
    /// rules take for noise.
    fn find_namesakes(&mut self, image: &Image) {
        let symbols = || image.sections.iter().flat_map(|section| &section.symbols);
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        symbols().for_each(|found| *counts.entry(&found.name).or_default() += 1);
        let shared = symbols().filter(|found| !found.is_global && counts[&*found.name] > 1);
        self.namesakes = shared.map(|found| (found.name.clone(), found.address)).collect();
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
    /// The reverse.
    indices: FxHashMap<usize, usize>,
    /// `None` for a name that several places have.
    by_name: FxHashMap<&'u str, Option<Place>>,
    /// Functions and objects: the name as written here, and the size if known.
    pub named: BTreeMap<Place, (String, u64)>,
    /// For each function, the parts of it that stand elsewhere.
    pub parts: FxHashMap<usize, Vec<usize>>,
    /// Data without a symbol that something refers to.
    pub constants: BTreeSet<Place>,
    /// For each of them, the most bytes that are read there: `u64::MAX` if its address is taken.
    pub widths: FxHashMap<Place, u64>,
    /// Those that were referred to since this was last emptied.
    pub used: Vec<Place>,
    /// Tables that are written with their function, and where each ends.
    pub tables: BTreeMap<Place, u64>,
    /// The places whose symbols have been written.
    pub declared: FxHashSet<Place>,
    /// Instructions that may be read as data.
    pub addressed: FxHashSet<Place>,
    pub access: Access,
    /// What the function or object that is being written has used so far.
    pub uses: Vec<Use>,
    /// Those of the earlier ones, each with a line of its user.
    pub attributed: Vec<(u32, Use)>,
    /// Some address has stayed a number.
    pub is_unresolved: bool,
    /// A digest of the numbers that were taken for addresses.
    pub named_numbers: u64,
    /// The address of the GOT, once code has been found to count from it.
    pub got: Option<u64>,
    /// Sections of code in which the disassembler can only guess the instruction set.
    guessed: FxHashSet<usize>,
    /// The function that starts at each place.
    functions: BTreeMap<Place, usize>,
}

impl<'u> Places<'u> {
    pub fn new(
        format: &'u Format,
        unit: &'u Unit,
        image: Option<&'u Image>,
        taken: &mut Taken,
    ) -> Self {
        let first_address = unit.sections.iter().find_map(|section| Some(section.extent?.0));
        let looks_linked = !unit.has_relocations && first_address != Some(0);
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
            widths: FxHashMap::default(),
            named_numbers: 0,
            got: None,
            used: Vec::new(),
            tables: BTreeMap::new(),
            indices: FxHashMap::default(),
            declared: FxHashSet::default(),
            addressed: FxHashSet::default(),
            access: Access::Address,
            uses: Vec::new(),
            attributed: Vec::new(),
            is_unresolved: false,
            guessed: FxHashSet::default(),
            functions: BTreeMap::new(),
        };
        image.filter(|image| image.is_linked).into_iter().for_each(|it| taken.find_namesakes(it));
        places.add_code(taken);
        if let Some(image) = image {
            places.add_image(image, taken);
        }
        let data = places.sections().filter(|(_, section)| section.role == Role::Data);
        taken.sections += unit.sections.len() + data.count();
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
        self.functions =
            (0..unit.functions.len()).map(|index| (self.start(index), index)).collect();
        let mut parts = Vec::new();
        let indices: FxHashMap<u64, usize> =
            unit.functions.iter().map(|it| it.address).zip(0..).collect();
        for (index, function) in unit.functions.iter().enumerate() {
            if let Some(&owner) = function.owner.and_then(|address| indices.get(&address)) {
                self.parts.entry(owner).or_default().push(index);
            }
            let name = &function.name;
            match function.as_part(self.format) {
                Some(part) => parts.push((index, part)),
                None if name.is_empty() => {}
                None => self.name_function(index, &taken.unique(name, function.address)),
            }
        }
        for (index, (owner, ending)) in parts {
            let owner = self.by_name.get(owner).copied().flatten();
            if let Some((owner, (name, _))) =
                owner.and_then(|at| self.functions.get(&at).copied().zip(self.named.get(&at)))
            {
                let name = match name.strip_suffix('"') {
                    Some(open) => format!("{open}{ending}\""),
                    None => format!("{name}{ending}"),
                };
                self.parts.entry(owner).or_default().push(index);
                self.named.insert(self.start(index), (name, 0));
            }
        }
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
        // Labels have their section's number in them, so debug sections must not shift it.
        let (mut data, mut others) = (self.unit.sections.len().., FIRST_UNWRITTEN_SECTION..);
        for (index, read) in image.sections.iter().enumerate() {
            let (is_code, is_data) = (read.role == Role::Code, read.role == Role::Data);
            let same = listed.get_mut(&*read.name).filter(|_| !is_data && read.size > 0);
            let section = same
                .and_then(Vec::pop)
                .or_else(|| if is_data { data.next() } else { others.next() })
                .unwrap_or_default();
            self.numbers.push(section);
            self.indices.insert(section, index);
            if !is_code {
                self.define(&read.name, Place { section, address: read.address });
            }
            let mapping = &self.format.mapping;
            if is_code
                && !mapping.is_empty()
                && !read.symbols.iter().any(|found| mapping.matches(found.name.as_bytes()))
            {
                self.guessed.insert(section);
            }
            let is_startup =
                |name: &str| image.is_linked && self.format.startup.matches(name.as_bytes());
            let symbols: Vec<_> =
                read.symbols.iter().filter(|found| !is_startup(&found.name)).collect();
            for found in symbols {
                let place = Place { section, address: found.address };
                let is_label = !found.is_global && self.is_local(&found.name);
                if !is_code || is_label {
                    self.define(&found.name, place);
                }
                // Other files may read it, and nothing says that it is code.
                if is_code && !is_label && !found.is_function && (found.is_global || found.size > 0)
                {
                    self.addressed.insert(place);
                }
                let is_inside = (read.address..=read.end()).contains(&found.address);
                let is_object = is_data && is_inside && !is_label && !self.is_address_table(read);
                if is_object && self.named.get(&place).is_none_or(|(_, size)| *size < found.size) {
                    self.named.insert(
                        place,
                        (symbol(&taken.unique(&found.name, found.address)), found.size),
                    );
                }
            }
        }
    }

    /// Whether any number may be an address.
    pub fn is_absolute(&self) -> bool {
        self.image.is_some_and(|image| image.is_absolute)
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

    /// The image's section with this number.
    pub fn section(&self, number: usize) -> Option<&'u image::Section> {
        self.image?.sections.get(*self.indices.get(&number)?)
    }

    pub fn data(&self, place: Place) -> Option<&'u image::Section> {
        self.section(place.section).filter(|section| section.role == Role::Data)
    }

    pub fn is_code(&self, place: Place) -> bool {
        self.section(place.section).is_some_and(|section| section.role == Role::Code)
    }

    pub fn is_guessed(&self, section: usize) -> bool {
        self.guessed.contains(&section)
    }

    pub fn is_generated(&self, section: &str) -> bool {
        self.is_linked && self.format.generated.matches(section.as_bytes())
    }

    pub fn is_address_table(&self, section: &image::Section) -> bool {
        self.is_linked && self.format.address_tables.matches(section.name.as_bytes())
    }

    /// The named object that holds `place`, with its start.
    pub fn object_at(&self, place: Place) -> Option<(Place, &str)> {
        let (&start, (name, size)) = self.named.range(..=place).next_back()?;
        (start.section == place.section && place.address - start.address < (*size).max(1))
            .then_some((start, &**name))
    }

    pub fn is_in_table(&self, place: Place) -> bool {
        let before = self.tables.range(..=place).next_back();
        before.is_some_and(|(start, &end)| start.section == place.section && place.address < end)
    }

    pub fn function_at(&self, place: Place) -> Option<usize> {
        let (start, &index) = self.functions.range(..=place).next_back()?;
        (start.section == place.section).then_some(index)
    }

    /// Whether an instruction that is written out starts there.
    pub fn is_instruction(&self, place: Place) -> bool {
        self.unit.sections.get(place.section).is_some_and(|section| {
            section.instructions.contains(place.address) && !self.is_generated(&section.name)
        })
    }

    /// Whether it may be in a part whose function is not known.
    pub fn is_in_loose_part(&self, place: Place) -> bool {
        let function = self.function_at(place).filter(|_| self.is_instruction(place));
        function.is_some_and(|function| {
            let start = self.start(function);
            !self.named.contains_key(&start)
                || start == place && self.unit.functions[function].may_be_part
        })
    }

    pub fn label(&self, place: Place) -> String {
        let mut label = String::with_capacity(USUAL_LABEL_BYTES);
        self.push_label(&mut label, place);
        label
    }

    /// Every instruction has a label, so `write!` would take a noticeable time.
    pub fn push_label(&self, text: &mut String, place: Place) {
        let is_constant =
            place.section >= self.unit.sections.len() && !self.tables.contains_key(&place);
        text.push_str(if is_constant { ".L." } else { ".L" });
        text.push_str(itoa::Buffer::new().format(self.first_section + place.section));
        text.push('_');
        for at in (0..=place.address.checked_ilog2().unwrap_or(0) / 4).rev() {
            text.push(b"0123456789abcdef"[(place.address >> (4 * at)) as usize & 15].into());
        }
        if is_constant {
            text.push_str(".data");
        }
    }

    /// Where `address` lies, if code in section `from` speaks of it.
    pub fn locate(&self, from: usize, address: u64) -> Place {
        let here = Place { section: from, address };
        if !self.is_linked || self.is_instruction(here) {
            return here;
        }
        let mut code = (0..self.unit.sections.len()).map(|section| Place { section, address });
        let in_image = self.image.map(|_| self.at_address(address));
        in_image.or_else(|| code.find(|&place| self.is_instruction(place))).unwrap_or(here)
    }

    /// Where `address` lies in an image whose sections have addresses.
    pub fn at_address(&self, address: u64) -> Place {
        let holder = self.image.and_then(|image| image.holder(address));
        Place { section: holder.map_or(usize::MAX, |index| self.numbers[index]), address }
    }

    /// The place of a pointer's symbol, if this unit defines that.
    pub fn home(&self, pointer: &Pointer) -> Option<Place> {
        let (section, address) = match pointer.referent {
            Referent::Place(section, address) | Referent::Symbol(_, Some((section, address))) => {
                (section, address)
            }
            Referent::Section(section) => (section, 0),
            _ => return None,
        };
        Some(Place { section: *self.numbers.get(section)?, address })
    }

    /// Where a pointer points, unless another file replaces its symbol.
    pub fn definition(&self, pointer: &Pointer) -> Option<Place> {
        match pointer.referent {
            Referent::Address if self.is_linked => Some(self.at_address(pointer.addend as u64)),
            _ => Some(self.home(pointer)?.plus(pointer.addend)),
        }
    }

    /// Where a pointer points, if that is certain to be in this unit.
    pub fn target(&self, pointer: &Pointer) -> Option<Place> {
        self.definition(pointer).filter(|_| !matches!(pointer.referent, Referent::Symbol(..)))
    }

    /// Where a symbol of the listing lies, if that is in this unit.
    pub fn find(&self, name: &str) -> Option<Place> {
        self.by_name.get(name).copied()?
    }

    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.by_name.get(name) == Some(&None)
    }

    /// Until it is linked, a symbol of another file seems to be at zero.
    pub fn is_foreign(&self, name: &str) -> bool {
        !self.is_linked
            && !name.is_empty()
            && !self.by_name.contains_key(&*self.format.symbols.apply(name))
    }

    /// Ends the uses of the function or object that has `line`.
    pub fn attribute_uses(&mut self, line: u32) {
        self.is_unresolved |= self.uses.iter().any(|used| matches!(used, Use::Everything));
        self.attributed.extend(self.uses.drain(..).map(|used| (line, used)));
    }
}
