//! The symbol table of an object: what it defines and imports, and with which binding.

use super::{Image, Section, elf, text};
use crate::listing::line::{quoted, symbol};
use object::{Object, ObjectSection, ObjectSymbol, SymbolFlags, SymbolKind};

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub is_global: bool,
    /// Directives for its binding, type and visibility, with `{}` for its name.
    pub attributes: Vec<String>,
}

impl Image {
    pub(super) fn add_symbols(&mut self, file: &object::File) {
        let relocations = file.sections().flat_map(|section| section.relocations());
        let used: rustc_hash::FxHashSet<usize> = relocations
            .filter_map(|(_, relocation)| match relocation.target() {
                object::RelocationTarget::Symbol(index) => Some(index.0),
                _ => None,
            })
            .collect();
        for found in file.symbols() {
            let (name, attributes) = (text(found.name_bytes()), attributes(&found));
            let described = || attributes.iter().map(|text| text.replace("{}", &symbol(&name)));
            if found.is_common() {
                let alignment = match found.flags() {
                    SymbolFlags::Elf { .. } => elf::common_alignment(file, found.index()),
                    _ => 0,
                };
                let size = format!(".comm {}, {}, {alignment}", symbol(&name), found.size());
                self.headers.extend(described().chain([size]).map(|text| (text, None)));
            } else if found.is_global() && found.section() == object::SymbolSection::Absolute {
                self.headers.extend(described().map(|text| (text, None)));
                self.add_header_with(format!(".set {}, ", symbol(&name)), found.address());
            } else if found.is_undefined() {
                // A linked ELF file is served by its dynamic symbols.
                let is_dynamic = self.is_linked && file.format() == object::BinaryFormat::Elf;
                if !is_dynamic && (attributes != [".globl {}"] || !used.contains(&found.index().0))
                {
                    self.import(name, &attributes);
                }
            } else if !matches!(found.kind(), SymbolKind::Section | SymbolKind::File) {
                let symbol = self.symbol(file, &found);
                let section =
                    found.section_index().and_then(|index| self.sections.get_mut(index.0));
                section
                    .filter(|_| !name.is_empty())
                    .into_iter()
                    .zip([symbol])
                    .for_each(|(section, symbol)| section.symbols.push(symbol));
            }
        }
    }

    pub(super) fn import(&mut self, name: String, attributes: &[String]) {
        let words = attributes.join(" ").replace(" {},", "").replace(" {}", "").replace('"', "");
        self.imports
            .entry(name)
            .and_modify(|all| *all += &format!(", {}", quoted(&words)))
            .or_insert(quoted(&words));
    }

    pub(super) fn symbol<'d>(
        &self,
        file: &impl Object<'d>,
        found: &impl ObjectSymbol<'d>,
    ) -> Symbol {
        let mut symbol = Symbol {
            name: text(found.name_bytes()),
            address: found.address(),
            size: found.size(),
            is_function: found.kind() == SymbolKind::Text,
            is_global: found.is_global(),
            attributes: attributes(found),
        };
        if self.is_linked && found.kind() == SymbolKind::Tls {
            // Its address is an offset into the thread's block.
            let is_local = |section: &&Section| section.flags.contains('T');
            let start = self.sections.iter().filter(is_local).map(|section| section.address).min();
            symbol.address = symbol.address.wrapping_add(start.unwrap_or(0));
        }
        if file.architecture() == object::Architecture::Arm
            && symbol.is_function
            && symbol.address & 1 == 1
        {
            symbol.address -= 1;
            symbol.attributes.push(".thumb_func".into());
        }
        symbol
    }
}

pub(super) fn attributes<'d>(symbol: &impl ObjectSymbol<'d>) -> Vec<String> {
    let binding = if symbol.is_weak() { ".weak {}" } else { ".globl {}" };
    let mut all = Vec::from_iter(symbol.is_global().then(|| binding.to_owned()));
    match symbol.flags() {
        SymbolFlags::Elf { st_info, st_other } => all.extend(elf::attributes(st_info, st_other)),
        flags => {
            let is_hidden = symbol.is_global() && symbol.scope() == object::SymbolScope::Linkage;
            all.extend(
                (is_hidden && matches!(flags, SymbolFlags::MachO { .. }))
                    .then(|| ".private_extern {}".to_owned()),
            );
            if let SymbolFlags::MachO { n_desc, .. } = flags
                && n_desc.0 != 0
            {
                all.push(format!(".desc {{}}, {:#x}", n_desc.0));
            }
            all.extend(
                (symbol.kind() == SymbolKind::Text && !symbol.is_undefined())
                    .then(|| ".type {}, %function".to_owned()),
            );
        }
    }
    all
}

impl Symbol {
    /// Without the version that a symbol table or a disassembler may add.
    pub fn is_named(&self, name: &str) -> bool {
        let bare = |name: &'_ str| name.split('@').next().map(str::to_owned);
        self.name == name
            || bare(&self.name).is_some_and(|own| !own.is_empty() && Some(own) == bare(name))
    }

    pub fn is_weak(&self) -> bool {
        self.attributes.iter().any(|text| text == ".weak {}")
    }

    pub fn statements(&self, name: &str) -> impl Iterator<Item = String> {
        self.attributes.iter().map(move |text| text.replacen("{}", name, 1))
    }
}
