//! How a dialect jumps, and how it inverts a branch. Blocks can be moved only with these.

use super::Flaw;
use super::schema::RuleFile;

pub struct Branches {
    pub jump: Option<String>,
    pub negation: Option<u8>,
    /// The name of a label that a moved block needs and lacks.
    pub new_label: String,
    /// The two halves of each entry.
    opposites: Vec<[String; 2]>,
}

impl Branches {
    pub fn compile(file: &RuleFile) -> Result<Self, Flaw> {
        let halves = |entry: &String| match entry.split_once('/') {
            Some((taken, others)) if !others.contains('/') => {
                Ok([taken, others].map(str::to_owned))
            }
            _ => Err(Flaw::new(entry, "opposites are two lists with one '/' between them")),
        };
        let sign = |sign: char| {
            let ascii = u8::try_from(sign).ok().filter(u8::is_ascii_punctuation);
            ascii.ok_or(Flaw::new("negation", "must be an ASCII sign"))
        };
        Ok(Branches {
            jump: file.branches.jump.clone().filter(|jump| !jump.is_empty()),
            negation: file.branches.negation.map(sign).transpose()?,
            new_label: format!("{}moved", file.labels.prefix.as_deref().unwrap_or(".L_")),
            opposites: file.branches.opposites.iter().map(halves).collect::<Result<_, _>>()?,
        })
    }

    /// Whether `mnemonic` stands behind the `/` of its entry.
    pub fn is_second_form(&self, mnemonic: &[u8]) -> bool {
        self.opposites.iter().any(|[_, second]| has(second, mnemonic))
    }

    /// The mnemonics that branch just when `mnemonic` does, or else just when it does not.
    pub fn spellings(
        &self,
        mnemonic: &[u8],
        opposite: bool,
    ) -> impl Iterator<Item = &[u8]> + Clone {
        let half = self.opposites.iter().find_map(|halves| {
            let own = halves.iter().position(|half| has(half, mnemonic))?;
            Some(&halves[own ^ usize::from(opposite)])
        });
        half.map_or("", String::as_str).split_whitespace().map(str::as_bytes)
    }
}

fn has(half: &str, mnemonic: &[u8]) -> bool {
    half.split_whitespace().any(|word| word.as_bytes() == mnemonic)
}
