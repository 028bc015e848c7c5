//! The spellings of the registers, as a trie. One walk finds both the end of a name and its register.

use super::registers::RegisterId;
use crate::ids::Id;

/// A row's first cell is the move for a byte that no name has, so it is always empty.
const NO_MOVE: u8 = 0;
/// Its second holds the register that ends there, plus one.
const ACCEPTED: usize = 1;

/// Each state is a row of `cells`, and is known by the offset of that row. The root comes first.
#[derive(Debug)]
pub struct Trie {
    cells: Vec<u32>,
    /// The cell that holds the move for each byte.
    columns: [u8; 256],
    /// The same, but only for the bytes with which a name can go on in a statement.
    inner_columns: [u8; 256],
    /// The state after the sigil.
    bare_root: usize,
}

impl Default for Trie {
    fn default() -> Self {
        Trie::new(b"", &[], false, |_| false)
    }
}

impl Trie {
    /// Of two equal names, the later counts.
    pub fn new(
        sigil: &[u8],
        names: &[(Box<[u8]>, RegisterId)],
        ignore_case: bool,
        is_inner: impl Fn(u8) -> bool,
    ) -> Self {
        // Text in UTF-8 lacks 13 values of a byte, so the columns fit one.
        let (mut columns, mut width) = ([NO_MOVE; 256], ACCEPTED + 1);
        for &byte in names.iter().flat_map(|(name, _)| name).chain(sigil) {
            if columns[usize::from(byte)] == NO_MOVE {
                let cases = [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()];
                for byte in if ignore_case { cases } else { [byte; 2] } {
                    columns[usize::from(byte)] = width as u8;
                }
                width += 1;
            }
        }
        let mut cells: Vec<u32> = Vec::with_capacity(width * (names.len() + 64));
        cells.resize(width, 0);
        let add = |cells: &mut Vec<u32>, state: usize, &byte: &u8| {
            let cell = state + usize::from(columns[usize::from(byte)]);
            if cells[cell] == 0 {
                cells[cell] = cells.len() as u32;
                cells.resize(cells.len() + width, 0);
            }
            cells[cell] as usize
        };
        let bare_root = sigil.iter().fold(0, |state, byte| add(&mut cells, state, byte));
        for (name, id) in names {
            let last = name.iter().fold(bare_root, |state, byte| add(&mut cells, state, byte));
            cells[last + ACCEPTED] = id.index() as u32 + 1;
        }
        let inner_columns =
            std::array::from_fn(|byte| if is_inner(byte as u8) { columns[byte] } else { NO_MOVE });
        Trie { cells, columns, inner_columns, bare_root }
    }

    fn next(&self, state: usize, column: u8) -> Option<usize> {
        Some(self.cells[state + usize::from(column)] as usize).filter(|&next| next != 0)
    }

    fn accepted(&self, state: usize) -> Option<RegisterId> {
        (self.cells[state + ACCEPTED] as usize).checked_sub(1).map(RegisterId::from)
    }

    /// The register that `name` means without its sigil.
    pub fn find(&self, name: &[u8]) -> Option<RegisterId> {
        let next = |state, &byte: &u8| self.next(state, self.columns[usize::from(byte)]);
        self.accepted(name.iter().try_fold(self.bare_root, next)?)
    }

    /// The register that is spelled from `at` on, sigil included, and the end of its name.
    #[inline(always)]
    pub fn at(&self, text: &[u8], mut at: usize) -> Option<(RegisterId, usize)> {
        let mut state = self.next(0, self.columns[usize::from(*text.get(at)?)])?;
        at += 1;
        while let Some(&byte) = text.get(at)
            && let Some(next) = self.next(state, self.inner_columns[usize::from(byte)])
        {
            (state, at) = (next, at + 1);
        }
        Some((self.accepted(state)?, at))
    }
}
