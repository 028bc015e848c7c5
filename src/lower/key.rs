//! The shape of a statement as a few numbers, by which its form is found.

use crate::bytes::{NameKey, start_key};
use crate::ids::Id;
use crate::ir::{Function, Token, TokenKind};
use crate::rules::Dialect;
use crate::rules::registers::MAX_NAMES;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use wide::bytemuck::cast_slice;

/// A shape with more tokens than this, not counting a mnemonic that comes first, is hashed.
const EXACT_TOKENS: usize = 10;
const TAG_BITS: usize = 6;
const PAYLOAD_BITS: usize = 12;
const HEAD_SHIFT: usize = EXACT_TOKENS * TAG_BITS;
/// The `tags` of a hashed shape. No exact shape has them: its mnemonic's index, in the top bits, is
/// too low.
const HASHED: u64 = u64::MAX;

// Any bit that did not fit would give two shapes one form.
const _: () = assert!(
    (EXACT_TOKENS as u64) < HASHED >> HEAD_SHIFT
        && EXACT_TOKENS.div_ceil(2) * PAYLOAD_BITS <= 64
        && MAX_NAMES <= 1 << PAYLOAD_BITS
);

/// Each part is exact if it is short, and else a hash of 128 bits.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct ShapeKey {
    mnemonic: NameKey,
    /// The `tag` of each token, and above those the index of the mnemonic.
    tags: u64,
    /// The `payload` of each token that has one. They go to the two integers in turn, since a shift of
    /// 128 bits is slow.
    payloads: (u64, u64),
}

impl ShapeKey {
    /// `head` is the index of the mnemonic among the `tokens` of a statement.
    #[inline(always)]
    pub fn new(function: &Function, tokens: &[Token], head: usize) -> Self {
        let mnemonic = start_key(function.text_from(&tokens[head]), tokens[head].text.len());
        // A mnemonic that comes first, as most do, needs no tag.
        let keyed = &tokens[usize::from(head == 0)..];
        if keyed.len() > EXACT_TOKENS {
            let hash = Self::hashed(function.dialect, tokens, head);
            return ShapeKey {
                mnemonic,
                tags: HASHED,
                payloads: (hash as u64, (hash >> 64) as u64),
            };
        }
        let tags = keyed.iter().fold(0, |tags, token| tags << TAG_BITS | u64::from(tag(token)));
        let payloads = keyed.iter().filter_map(|token| payload(function.dialect, token));
        let payloads =
            payloads.fold((0, 0), |(a, b), next| (b, a << PAYLOAD_BITS | u64::from(next)));
        ShapeKey { mnemonic, tags: tags | (head as u64) << HEAD_SHIFT, payloads }
    }

    #[inline(never)]
    fn hashed(dialect: &Dialect, tokens: &[Token], head: usize) -> u128 {
        let both = |token: &Token| [tag(token), payload(dialect, token).unwrap_or(0)];
        let words: SmallVec<[[u16; 2]; 32]> = tokens.iter().map(both).collect();
        xxhash_rust::xxh3::xxh3_128_with_seed(cast_slice(&words), head as u64)
    }
}

impl Hash for ShapeKey {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.mnemonic.hash(state);
        state.write_u64(
            self.tags ^ self.payloads.0.rotate_left(21) ^ self.payloads.1.rotate_left(43),
        );
    }
}

/// The kind of a token and the space before it, as a number. No tag is zero, so the tags also tell
/// how many tokens there are.
#[inline(always)]
fn tag(token: &Token) -> u16 {
    // In the order of the variants, so that this compiles to an addition.
    let kind = match token.kind {
        TokenKind::Register(_) => 1,
        TokenKind::Fixed(_) => 2,
        TokenKind::Ambiguous(_) => 3,
        TokenKind::Punct(_) => 4,
        TokenKind::Tuple(_) => 5,
        TokenKind::Virtual(_) => 6,
        TokenKind::Suffix => 7,
        TokenKind::Word => 8,
        TokenKind::Number => 9,
        TokenKind::String => 10,
        TokenKind::Label(_) => 11,
        TokenKind::Comment => 12,
    };
    kind << 2 | token.space as u16
}

/// What else a shape keeps of a token: the width of a register, or for a fixed one which it is; a
/// sign; the size of a tuple.
#[inline(always)]
fn payload(dialect: &Dialect, token: &Token) -> Option<u16> {
    match token.kind {
        TokenKind::Register(id) | TokenKind::Fixed(id) | TokenKind::Ambiguous(id) => {
            Some(dialect.registers[id].view.index() as u16)
        }
        TokenKind::Punct(number) | TokenKind::Tuple(number) => Some(number.into()),
        _ => None,
    }
}
