//! The spellings of the registers, as a trie. One walk finds both the end of a name and its register.

use super::registers::RegisterId;

/// The column for a byte that no name has, whose cells are all empty.
const NO_MOVE: u8 = 0;
/// The row of every state that no move leads on from. Most states are such, and so take no room.
const LEAF: u32 = 0;

/// The register that a name spells.
#[derive(Clone, Copy, Debug)]
pub struct RegisterMatch {
    pub id: RegisterId,
    /// It is never renamed.
    pub is_fixed: bool,
}

/// What has been spelled so far. The default stands for a move that no name makes.
#[derive(Clone, Copy, Debug, Default)]
struct State {
    /// Where the row that has its moves starts in `cells`.
    row: u32,
    /// The register whose name ends here.
    register: Option<RegisterMatch>,
}

#[derive(Debug)]
pub struct Trie {
    /// The row of the leaves, that of the root, and then the others.
    cells: Vec<State>,
    width: u32,
    /// The column that holds the move for each byte.
    columns: [u8; 256],
    /// The same, but only for the bytes with which a name can go on in a statement.
    inner_columns: [u8; 256],
    /// The row after the sigil.
    bare_root: u32,
}

impl Default for Trie {
    fn default() -> Self {
        let (columns, inner_columns) = ([NO_MOVE; 256], [NO_MOVE; 256]);
        Trie { cells: vec![State::default(); 2], width: 1, columns, inner_columns, bare_root: 1 }
    }
}

impl Trie {
    /// Of two equal names, the later counts.
    pub fn new<'n>(
        sigil: &'n [u8],
        names: impl ExactSizeIterator<Item = (&'n [u8], RegisterMatch)> + Clone,
        ignore_case: bool,
        is_inner: impl Fn(u8) -> bool,
    ) -> Self {
        let mut trie = Trie::default();
        // Text in UTF-8 lacks 13 values of a byte, so the columns fit one.
        for &byte in names.clone().flat_map(|(name, _)| name).chain(sigil) {
            if trie.columns[usize::from(byte)] == NO_MOVE {
                let cases = [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()];
                for byte in if ignore_case { cases } else { [byte; 2] } {
                    trie.columns[usize::from(byte)] = trie.width as u8;
                }
                trie.width += 1;
            }
        }
        trie.inner_columns = trie.columns;
        for (byte, column) in (0..=u8::MAX).zip(&mut trie.inner_columns) {
            *column = if is_inner(byte) { *column } else { NO_MOVE };
        }
        trie.cells.reserve(trie.width as usize * (names.len() / 3 + 16));
        trie.cells.resize(2 * trie.width as usize, State::default());
        trie.bare_root = sigil.iter().fold(trie.width, |row, &byte| trie.branch(row, byte));
        for (name, found) in names {
            let Some((&last, before)) = name.split_last() else { continue };
            let row = before.iter().fold(trie.bare_root, |row, &byte| trie.branch(row, byte));
            trie.cells[cell(row, trie.columns[usize::from(last)])].register = Some(found);
        }
        trie
    }

    /// The row after `byte`, which is made if there is none.
    fn branch(&mut self, row: u32, byte: u8) -> u32 {
        let (cell, end) = (cell(row, self.columns[usize::from(byte)]), self.cells.len());
        if self.cells[cell].row == LEAF {
            self.cells[cell].row = end as u32;
            self.cells.resize(end + self.width as usize, State::default());
        }
        self.cells[cell].row
    }

    /// The register that `name` means without its sigil.
    pub fn find(&self, name: &[u8]) -> Option<RegisterId> {
        let start = State { row: self.bare_root, register: None };
        let next =
            |state: State, &byte: &u8| self.cells[cell(state.row, self.columns[usize::from(byte)])];
        Some(name.iter().fold(start, next).register?.id)
    }

    /// The register that starts `text`, sigil included, and the length of its name. The walk ends at
    /// a byte that no name has, or when no longer name is left.
    #[inline(always)]
    pub fn at_start(&self, text: &[u8]) -> Option<(&RegisterMatch, usize)> {
        let mut state = &self.cells[cell(self.width, self.columns[usize::from(*text.first()?)])];
        let mut length = 1;
        while state.row != LEAF
            && let Some(&byte) = text.get(length)
            && let column @ 1.. = self.inner_columns[usize::from(byte)]
        {
            (state, length) = (&self.cells[cell(state.row, column)], length + 1);
        }
        Some((state.register.as_ref()?, length))
    }
}

fn cell(row: u32, column: u8) -> usize {
    row as usize + usize::from(column)
}
