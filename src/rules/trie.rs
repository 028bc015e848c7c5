//! The spellings of the registers, as a trie. One walk finds both the end of a name and its register.

use super::registers::RegisterId;
use compact_str::CompactString;

/// The column for a byte that no name has, whose cells are all empty.
const NO_MOVE: u8 = 0;
/// The row of every state that no move leads on from. Most states are such, and so take no room.
const LEAF: u16 = 0;
const ROOT: State = State { row: 1, register: None };

/// What has been spelled so far. The default stands for a move that no name makes.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
struct State {
    /// The row of `cells` that has its moves.
    row: u16,
    /// The register whose name ends here.
    register: Option<RegisterId>,
}

#[derive(Debug)]
pub struct Trie {
    cells: Vec<State>,
    width: usize,
    /// The column that holds the move for each byte.
    columns: [u8; 256],
    /// The same, but only for the bytes with which a name can go on in a statement.
    inner_columns: [u8; 256],
    /// The state after the sigil.
    bare_root: State,
}

impl Default for Trie {
    fn default() -> Self {
        let (columns, inner_columns) = ([NO_MOVE; 256], [NO_MOVE; 256]);
        Trie { cells: vec![State::default(); 2], width: 1, columns, inner_columns, bare_root: ROOT }
    }
}

impl Trie {
    /// Of two equal names, the later counts. `None` if they need more rows than can be numbered.
    pub fn new(
        sigil: &[u8],
        names: &[(CompactString, RegisterId)],
        ignore_case: bool,
        is_inner: impl Fn(u8) -> bool,
    ) -> Option<Self> {
        let mut trie = Trie::default();
        // Text in UTF-8 lacks 13 values of a byte, so the columns fit one.
        for &byte in names.iter().flat_map(|(name, _)| name.as_bytes()).chain(sigil) {
            if trie.columns[usize::from(byte)] == NO_MOVE {
                let cases = [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()];
                for byte in if ignore_case { cases } else { [byte; 2] } {
                    trie.columns[usize::from(byte)] = trie.width as u8;
                }
                trie.width += 1;
            }
        }
        trie.inner_columns =
            std::array::from_fn(
                |byte| {
                    if is_inner(byte as u8) { trie.columns[byte] } else { NO_MOVE }
                },
            );
        trie.cells.reserve(trie.width * (names.len() + 16));
        trie.cells.resize(2 * trie.width, State::default());
        trie.bare_root = sigil.iter().try_fold(ROOT, |state, &byte| trie.branch(state, byte))?;
        for (name, id) in names {
            let (&last, before) = name.as_bytes().split_last()?;
            let state =
                before.iter().try_fold(trie.bare_root, |state, &byte| trie.branch(state, byte))?;
            let cell = trie.cell(state, trie.columns[usize::from(last)]);
            trie.cells[cell].register = Some(*id);
        }
        Some(trie)
    }

    /// The state after `byte`, which gets a row of its own if it has none.
    fn branch(&mut self, state: State, byte: u8) -> Option<State> {
        let cell = self.cell(state, self.columns[usize::from(byte)]);
        if self.cells[cell].row == LEAF {
            self.cells[cell].row = (self.cells.len() / self.width).try_into().ok()?;
            self.cells.resize(self.cells.len() + self.width, State::default());
        }
        Some(self.cells[cell])
    }

    fn cell(&self, state: State, column: u8) -> usize {
        usize::from(state.row) * self.width + usize::from(column)
    }

    fn next(&self, state: State, column: u8) -> Option<State> {
        let next = self.cells[self.cell(state, column)];
        (next.row != LEAF || next.register.is_some()).then_some(next)
    }

    /// The register that `name` means without its sigil.
    pub fn find(&self, name: &[u8]) -> Option<RegisterId> {
        let next = |state, &byte: &u8| self.next(state, self.columns[usize::from(byte)]);
        name.iter().try_fold(self.bare_root, next)?.register
    }

    /// The register that is spelled from `at` on, sigil included, and the end of its name.
    #[inline(always)]
    pub fn at(&self, text: &[u8], mut at: usize) -> Option<(RegisterId, usize)> {
        let mut state = self.next(ROOT, self.columns[usize::from(*text.get(at)?)])?;
        at += 1;
        while state.row != LEAF
            && let Some(&byte) = text.get(at)
            && let Some(next) = self.next(state, self.inner_columns[usize::from(byte)])
        {
            (state, at) = (next, at + 1);
        }
        Some((state.register?, at))
    }
}
