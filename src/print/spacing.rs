//! Where a blank stands between two tokens, whatever the input had.

use crate::ir::{Space, Token};

/// The spacing of one statement, token by token.
pub struct Spacing {
    /// Parentheses hold addresses, in which no blank follows a comma: `8(%rdi,%rax)`.
    has_tight_addresses: bool,
    parentheses: u32,
    /// The space that the last token asks for after itself.
    next: Option<Space>,
}

impl Spacing {
    pub fn new(has_tight_addresses: bool) -> Self {
        Spacing { has_tight_addresses, parentheses: 0, next: Some(Space::None) }
    }

    /// Whatever the next token is, no blank stands before it.
    pub fn forbid_blank(&mut self) {
        self.next = Some(Space::None);
    }

    /// What to write before `token`, which is the next one.
    #[inline(always)]
    pub fn before(&mut self, token: &Token) -> Space {
        let mut space = self.next.take().unwrap_or(token.space);
        if let Some(sign) = token.punct() {
            match sign {
                b',' if self.parentheses == 0 => {
                    (space, self.next) = (Space::None, Some(Space::Blank))
                }
                b',' => (space, self.next) = (Space::None, Some(Space::None)),
                b';' | b']' | b'}' => space = Space::None,
                b'[' | b'{' => self.forbid_blank(),
                b'(' => {
                    self.parentheses += u32::from(self.has_tight_addresses);
                    self.forbid_blank();
                }
                b')' => {
                    (space, self.parentheses) = (Space::None, self.parentheses.saturating_sub(1))
                }
                _ => {}
            }
        }
        if token.space == Space::Newline { Space::Newline } else { space }
    }
}
