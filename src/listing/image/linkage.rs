//! What Mach-O and COFF objects tell the linker beside their sections and symbols.

use super::{Image, text};
use crate::listing::line::{quoted, symbol};
use object::macho;
use object::read::coff::{CoffFile, CoffHeader, Symbol};
use object::read::macho::{MachHeader, MachOFile};

/// The commands that only say where something lies in the file, and the build id.
const PLACES: [macho::LoadCommandType; 7] = [
    macho::LC_SEGMENT,
    macho::LC_SEGMENT_64,
    macho::LC_SYMTAB,
    macho::LC_DYSYMTAB,
    macho::LC_DATA_IN_CODE,
    macho::LC_LINKER_OPTIMIZATION_HINT,
    macho::LC_UUID,
];

/// Such as a library to link. Those of a linked file go into the digest of its layout.
pub fn load_commands<Mach: MachHeader>(
    image: &mut Image,
    file: &MachOFile<Mach>,
) -> object::Result<()> {
    let mut commands = file.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        if !image.is_linked && !PLACES.contains(&command.cmd()) {
            // The first eight bytes are its kind and its size.
            let content = command.raw_data().get(8..).unwrap_or_default().escape_ascii();
            let line =
                format!(".load_command {:?}, {}", command.cmd(), quoted(&content.to_string()));
            image.headers.push((line, None));
        }
    }
    Ok(())
}

/// A weak symbol of COFF names the symbol that it falls back on.
pub fn weak_aliases<'d, Coff: CoffHeader>(
    image: &mut Image,
    file: &CoffFile<'d, &'d [u8], Coff>,
) -> object::Result<()> {
    let table = file.coff_symbol_table();
    for (index, weak) in table.iter().filter(|(_, found)| found.has_aux_weak_external()) {
        let record = table.aux_weak_external(index)?;
        let [name, default] = [weak, table.symbol(record.default_symbol())?]
            .map(|found| symbol(&text(found.name(table.strings()))));
        let search = record.weak_search_type.get(object::LittleEndian);
        image.headers.push((format!(".weak_external {name}, {default}, {search:?}"), None));
    }
    Ok(())
}
