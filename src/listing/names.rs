//! Gives an address its name: a symbol, a label, or a constant's label. Each name that is given is
//! noted as a use.

use super::image::{self, Pointer, Referent, Role};
use super::line::{symbol, symbol_and_addend, with_addend};
use super::places::{Access, NAMESAKE, Place, Places};
use super::reach::Use;

impl Places<'_> {
    /// `None` if nothing starts there, and it lies in no data that is written out.
    pub fn name(&mut self, place: Place) -> Option<String> {
        if self.access == Access::Address {
            self.note_undershoot(place.address);
        }
        if let Some((start, name)) = self.code_name(place) {
            let is_function = |section: &image::Section| {
                section.symbols_at(start.address).iter().any(|found| found.is_function)
            };
            if self.access != Access::Jump && !self.section(start.section).is_none_or(is_function) {
                self.addressed.insert(start);
                self.uses.extend(self.function_at(start).map(Use::Code));
            }
            let offset = (place.address - start.address) as i64;
            return Some(if self.is_replaceable(start) {
                with_addend(&self.label(start), offset)
            } else {
                name
            });
        }
        let section = self
            .data(place)
            .filter(|section| (section.address..=section.end()).contains(&place.address))?;
        if self.is_address_table(section) {
            return self.slot(section, place);
        }
        self.uses.push(match self.access {
            Access::Bytes(bytes) => Use::Bytes(place, bytes),
            _ => Use::Address(place),
        });
        if let Some((start, name)) = self.object_at(place) {
            let name = if self.is_replaceable(start) {
                &symbol(&format!("{}.local", name.trim_matches('"')))
            } else {
                name
            };
            return Some(with_addend(name, (place.address - start.address) as i64));
        }
        // Such an address marks a bound, as that of the data that start-up code copies.
        if self.is_linked && place.address == section.end() {
            return Some(self.offset(place));
        }
        let width = if let Access::Bytes(bytes) = self.access { bytes } else { u64::MAX };
        self.widths.entry(place).and_modify(|most| *most = width.max(*most)).or_insert(width);
        self.constants.insert(place);
        self.used.push(place);
        Some(self.label(place))
    }

    /// Whether a weak symbol starts there. Its name may come to mean something in another file, so
    /// it does not stand for the place.
    fn is_replaceable(&self, place: Place) -> bool {
        let section = self.section(place.section).filter(|_| !self.is_linked);
        section.is_some_and(|it| it.symbols_at(place.address).iter().any(image::Symbol::is_weak))
    }

    /// The instruction that holds `place`, and the name of `place`. The address of Thumb code is
    /// one more than that of its instruction.
    fn code_name(&self, place: Place) -> Option<(Place, String)> {
        let is_odd = self.image.is_some() && place.address & 1 == 1;
        let start = [Some(place), is_odd.then(|| place.plus(-1))]
            .into_iter()
            .flatten()
            .find(|&start| self.is_instruction(start))?;
        let name =
            self.named.get(&start).map_or_else(|| self.label(start), |(name, _)| name.clone());
        Some((start, with_addend(&name, (place.address - start.address) as i64)))
    }

    /// An entry in one of the linker's tables goes by what it points to.
    fn slot(&mut self, section: &image::Section, place: Place) -> Option<String> {
        let [pointer] = &section.pointers.get(&place.address)?[..] else { return None };
        let is_written = |target: Place| {
            self.is_code(target)
                || self.data(target).is_some_and(|data| !self.is_address_table(data))
        };
        self.target(pointer).is_none_or(is_written).then_some(())?;
        let access = std::mem::replace(&mut self.access, Access::Address);
        let name = self.pointer_name(pointer);
        self.access = access;
        Some(format!("{name}@GOT"))
    }

    pub fn pointer_name(&mut self, pointer: &Pointer) -> String {
        match (self.target(pointer), &pointer.referent) {
            (Some(target), _) => self.name_or_offset(target),
            (_, Referent::Symbol(name, _)) => {
                with_addend(&self.linked_symbol(name), pointer.addend)
            }
            _ => pointer.addend.to_string(),
        }
    }

    /// A symbol that the linker or the loader finds.
    fn linked_symbol(&mut self, name: &str) -> String {
        if self.image.is_some() {
            self.uses.push(Use::Import(name.split('@').next().unwrap_or_default().into()));
        }
        symbol(name)
    }

    /// The name of `place`, or else its distance from the start of its section.
    pub fn name_or_offset(&mut self, place: Place) -> String {
        self.name(place).unwrap_or_else(|| {
            self.uses.extend(self.unnamed_use(place));
            self.offset(place)
        })
    }

    /// What code may do with an address that has no name.
    fn unnamed_use(&self, place: Place) -> Option<Use> {
        match self.section(place.section) {
            _ if !self.is_linked => Some(Use::Section(place.section)),
            // The linker's stubs and tables hold no data of the program.
            Some(section) if matches!(section.role, Role::Derived | Role::Unwinding) => None,
            _ => self.image.map(|_| Use::Everything),
        }
    }

    /// As `name_or_offset`, but it makes no constant of data.
    pub fn code_or_offset(&self, place: Place) -> String {
        self.code_name(place).map_or_else(|| self.offset(place), |(_, name)| name)
    }

    fn offset(&self, place: Place) -> String {
        let function = self.function_at(place).map(|function| self.start(function));
        if let Some((start, (name, _))) = function
            .and_then(|start| self.named.get_key_value(&start))
            .filter(|_| self.is_code(place))
        {
            return with_addend(name, (place.address - start.address) as i64);
        }
        match self.section(place.section) {
            Some(section) if place.address == section.end() && section.size > 0 => {
                format!("end({})", symbol(&section.name))
            }
            Some(section) => {
                let (name, offset) =
                    (symbol(&section.name), place.address.wrapping_sub(section.address));
                match section.fatbins.binary_search(&offset) {
                    Ok(index) => format!("fatbin({name}, {index})"),
                    Err(_) => with_addend(&name, offset as i64),
                }
            }
            None => format!("{:#x}", place.address),
        }
    }

    /// The name for a relocation's symbol and addend. `home` is where the image has that symbol:
    /// a listing cannot tell two of one name apart.
    pub fn reference(&mut self, name: &str, home: Option<Place>, addend: i64) -> String {
        let name = self.format.symbols.apply(name);
        let Some(start) = home.or_else(|| self.find(&name)) else {
            return with_addend(&self.linked_symbol(&name), addend);
        };
        let is_section = self.data(start).is_some_and(|section| section.name == name);
        let is_object = self.data(start).is_some() && self.named.contains_key(&start);
        if home.is_none()
            && (is_object || addend == 0)
            && self.is_replaceable(start)
            && !self.is_local(&name)
        {
            // Each alias of a weak symbol is replaced by itself, so it goes by its own name.
            self.name(start);
            let written = self.named.get(&start).map(|(written, _)| written.clone());
            let is_own = |written: &String| {
                unnumbered(written.trim_matches('"')).is_some_and(|own| own == name)
            };
            return with_addend(&written.filter(is_own).unwrap_or_else(|| symbol(&name)), addend);
        }
        if is_object && !is_section && !self.is_local(&name) && !self.is_replaceable(start) {
            self.uses.push(Use::Object(start));
            return with_addend(&self.named[&start].0, addend);
        }
        // An addend may lead out of the object, as in `table[i - 1]`.
        let exact = (is_section || is_object || self.data(start).is_none())
            .then(|| self.name(start.plus(addend)));
        exact.flatten().unwrap_or_else(|| {
            let base = if is_section { None } else { self.name(start) };
            self.uses.extend(base.is_none().then_some(Use::Section(start.section)));
            with_addend(&base.unwrap_or_else(|| symbol(&name)), addend)
        })
    }

    /// The name for an address that the disassembler has put beside `nearest`.
    pub fn annotated(&mut self, from: usize, address: u64, nearest: &str) -> String {
        let (name, distance) = symbol_and_addend(nearest);
        let is_foreign = self.is_foreign(name);
        let place = self.locate(from, address);
        if let Some(name) = self.name(place).filter(|_| !is_foreign || self.image.is_some()) {
            return name;
        }
        // The stubs for two versions of one symbol have one name.
        let is_ambiguous = self.is_ambiguous(name);
        let name = self.format.symbols.apply(name);
        let is_stub =
            self.section(place.section).is_some_and(|section| self.is_generated(&section.name));
        if is_stub && distance == 0 && !name.is_empty() && !name.starts_with("*ABS*") {
            let stub = self.linked_symbol(&name);
            if is_ambiguous { symbol(&format!("{name} at {}", self.offset(place))) } else { stub }
        } else if is_stub {
            // A stub follows the convention, which a label with an offset does not.
            symbol(&self.offset(place))
        } else if self.image.is_some() && self.is_linked {
            self.name_or_offset(place)
        } else if name.is_empty() {
            format!("{address:#x}")
        } else {
            with_addend(&symbol(&name), distance)
        }
    }

    /// The statements that say who else can see the symbols at `place`, of which `name` is written.
    pub fn symbol_statements(
        &mut self,
        section: &image::Section,
        place: Place,
        name: &str,
    ) -> Vec<String> {
        self.declared.insert(place);
        let bare = name.trim_matches('"');
        let all = section.symbols_at(place.address);
        let own = [Some(bare), unnumbered(bare)]
            .into_iter()
            .flatten()
            .find_map(|name| all.iter().position(|found| found.is_named(name)));
        // A local symbol whose name this is not, as a part's, still says what stands here.
        let own =
            own.or_else(|| all.iter().position(|found| found.is_function && !found.is_global));
        let mut statements = Vec::new();
        for (_, found) in
            all.iter().enumerate().filter(|&(at, found)| Some(at) != own && found.is_global)
        {
            let alias = symbol(&found.name.replace('@', "."));
            statements.extend(found.statements(&alias));
            statements.extend(
                (found.size > 0 && !found.is_function)
                    .then(|| format!(".size {alias}, {}", found.size)),
            );
            statements.push(format!(".set {alias}, {name}"));
        }
        statements.extend(own.into_iter().flat_map(|own| all[own].statements(name)));
        statements
    }
}

/// The symbol of a name such as `total$2`, which the second of its kind gets.
fn unnumbered(name: &str) -> Option<&str> {
    let parted = name.rsplit_once(NAMESAKE).or_else(|| name.rsplit_once('$'));
    parted.filter(|(_, count)| count.parse::<u32>().is_ok()).map(|(first, _)| first)
}
