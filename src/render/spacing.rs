//! Where a blank stands between two tokens, whatever the input had.

use crate::syntax::{Space, Token};

/// No blank stands before this sign.
const CLOSES: u8 = 1;
/// None stands after it.
const OPENS: u8 = 2;
const COMMA: u8 = 4;
const PARENTHESIS: u8 = 8;

/// A table, since branches on the tokens of a line are hard to predict.
const SIGNS: [u8; 256] = {
    let mut signs = [0; 256];
    signs[b',' as usize] = CLOSES | COMMA;
    signs[b';' as usize] = CLOSES;
    (signs[b'(' as usize], signs[b')' as usize]) = (OPENS | PARENTHESIS, CLOSES | PARENTHESIS);
    (signs[b'[' as usize], signs[b']' as usize]) = (OPENS, CLOSES);
    (signs[b'{' as usize], signs[b'}' as usize]) = (OPENS, CLOSES);
    signs
};

/// Follows the tokens of one statement.
pub struct Spacing {
    previous: u8,
    /// The signs that no blank follows here.
    tight: u8,
    parentheses: u32,
    /// Parentheses hold addresses, in which no blank follows a comma.
    has_tight_addresses: bool,
}

impl Spacing {
    pub fn new(has_tight_addresses: bool) -> Self {
        Spacing { previous: OPENS, tight: OPENS, parentheses: 0, has_tight_addresses }
    }

    /// Whether a blank stands before the next token.
    #[inline(always)]
    pub fn before(&mut self, token: &Token) -> bool {
        let class = SIGNS[usize::from(token.sign)];
        let previous = std::mem::replace(&mut self.previous, class);
        let is_wanted = (token.space != Space::None) | (previous & COMMA != 0);
        let is_forbidden = previous & self.tight | class & CLOSES != 0;
        if class & PARENTHESIS != 0 && self.has_tight_addresses {
            let change = if class & OPENS != 0 { 1 } else { -1 };
            self.parentheses = self.parentheses.saturating_add_signed(change);
            self.tight = if self.parentheses > 0 { OPENS | COMMA } else { OPENS };
        }
        is_wanted & !is_forbidden
    }
}
