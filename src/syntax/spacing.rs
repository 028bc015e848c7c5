//! Where a blank stands between two tokens, whatever the input had.

use super::body::{Space, Token};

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

/// Evens out the blanks of one statement. With `has_tight_addresses`, parentheses hold addresses,
/// in which no blank follows a comma.
pub fn even_out(tokens: &mut [Token], has_tight_addresses: bool) {
    // The signs that no blank follows here.
    let (mut tight, mut previous, mut parentheses): (u8, u8, u32) = (OPENS, OPENS, 0);
    for token in tokens {
        let class = SIGNS[usize::from(token.sign)];
        let is_wanted = (token.space != Space::None) | (previous & COMMA != 0);
        let is_forbidden = previous & tight | class & CLOSES != 0;
        if token.space != Space::Newline {
            token.space = if is_wanted & !is_forbidden { Space::Blank } else { Space::None };
        }
        if class & PARENTHESIS != 0 && has_tight_addresses {
            let change = if class & OPENS != 0 { 1 } else { -1 };
            parentheses = parentheses.saturating_add_signed(change);
            tight = if parentheses > 0 { OPENS | COMMA } else { OPENS };
        }
        previous = class;
    }
}
