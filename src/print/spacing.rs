//! Where a blank stands between two tokens, whatever the input had.

use crate::ir::{Space, Token};

/// No blank stands before this sign.
const CLOSES: u8 = 1;
/// None stands after it.
const OPENS: u8 = 2;
const COMMA: u8 = 4;
const PARENTHESIS: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    classes[b',' as usize] = CLOSES | COMMA;
    classes[b';' as usize] = CLOSES;
    classes[b'[' as usize] = OPENS;
    classes[b']' as usize] = CLOSES;
    classes[b'{' as usize] = OPENS;
    classes[b'}' as usize] = CLOSES;
    classes[b'(' as usize] = OPENS | PARENTHESIS;
    classes[b')' as usize] = CLOSES | PARENTHESIS;
    classes
};

/// The spacing of one statement, token by token.
pub struct Spacing {
    /// Parentheses hold addresses, in which no blank follows a comma: `8(%rdi,%rax)`.
    has_tight_addresses: bool,
    parentheses: u32,
    /// The class of the last token.
    previous: u8,
}

impl Spacing {
    pub fn new(has_tight_addresses: bool) -> Self {
        Spacing { has_tight_addresses, parentheses: 0, previous: OPENS }
    }

    /// What to write before `token`, which is the next one.
    pub fn before(&mut self, token: &Token) -> Space {
        let class = token.punct().map_or(0, |sign| CLASSES[usize::from(sign)]);
        let previous = std::mem::replace(&mut self.previous, class);
        let tight = if self.parentheses > 0 { OPENS | COMMA } else { OPENS };
        let is_forbidden = previous & tight | class & CLOSES != 0;
        if class & PARENTHESIS != 0 && self.has_tight_addresses {
            self.parentheses =
                self.parentheses.saturating_add_signed(if class & OPENS != 0 { 1 } else { -1 });
        }
        match token.space {
            Space::Newline => Space::Newline,
            _ if is_forbidden => Space::None,
            _ if previous & COMMA != 0 => Space::Blank,
            space => space,
        }
    }
}
