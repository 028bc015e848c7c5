//! Which dialect a text is in, judged by a sample of its lines.
//!
//! A line that only one dialect has settles it. Failing that, the words of the code vote, and the
//! file's extension breaks a tie. Variants are then chosen in the same way. Other machines
//! have registers of the same names, so the winner of a vote must also know most of the mnemonics.

use crate::rules::dialect::is_word_byte;
use crate::rules::glob::Globs;
use crate::rules::schema::{Detect, VariantHeading};
use crate::rules::{Dialect, Rules};
use crate::{Error, Input, Result};
use rustc_hash::FxHashMap;
use std::path::Path;

const BLOCK_BYTES: u64 = 1 << 13;
/// Sampling ends after this many instructions, or this many blocks that are more than data.
const ENOUGH_INSTRUCTIONS: usize = 100;
const MAX_BLOCKS: usize = 64;
/// A variant's `late_words` are looked for in this much of a text.
const LATE_BYTES: u64 = 1 << 18;
/// A dialect that knows so many more mnemonics than it must is not asked about the rest.
const ENOUGH_MNEMONICS: usize = 8;

/// What a sample of one or more inputs contains.
#[derive(Default)]
struct Evidence {
    /// Each after a newline, with white space folded to single spaces.
    lines: Vec<u8>,
    /// The same for the lines under an `#if`. They may be for one platform of several, and so choose
    /// no calling convention.
    guarded_lines: Vec<u8>,
    open_conditionals: usize,
    is_in_comment: bool,
    /// Each once, without those that look like macros.
    mnemonics: Vec<Vec<u8>>,
    /// The first word of the last instruction, and how often that has changed. A table whose lines
    /// look like instructions does not end the sampling.
    last_head: Vec<u8>,
    changes_of_head: usize,
    /// In lower case, with how often each occurs in lines that look like instructions.
    words: FxHashMap<Vec<u8>, usize>,
    instructions: usize,
    /// Lines that are neither directives, labels, comments nor shaped like instructions.
    others: usize,
    /// Those of `others` that give a symbol a value.
    assignments: usize,
    /// Some text was not looked at.
    is_partial: bool,
}

/// The dialect that all of `inputs` are read in. `wanted` may name it, or it and variants.
pub(crate) fn dialect(
    rules: &Rules,
    wanted: Option<&str>,
    inputs: &[&Input],
) -> Result<Option<Box<Dialect>>> {
    let mut evidence = Evidence::default();
    for input in inputs {
        evidence.sample(input)?;
    }
    let mut parts = wanted.into_iter().flat_map(|wanted| wanted.split('+'));
    let listed = inputs.iter().filter_map(|input| input.listed.dialect.as_deref());
    let listed: Vec<&str> = listed.flat_map(|dialect| dialect.split('+')).collect();
    let named = parts.next().or(listed.first().copied().filter(|name| !name.is_empty()));
    let settled = named.or_else(|| evidence.settled(rules));
    let Some(name) = settled.or_else(|| evidence.elected(rules, inputs)) else { return Ok(None) };
    if !rules.has(name) {
        return Err(Error::Usage(format!("{name}: {}", rules.no_such_dialect())));
    }
    let variants = rules.variants(name);
    let known = || variants.iter().map(|variant| &variant.heading);
    let mut chosen: Vec<String> = parts.map(str::to_owned).collect();
    if let Some(unknown) = chosen.iter().find(|name| known().all(|known| known.name != **name)) {
        return Err(Error::Usage(format!("{name} has no variant {unknown}; see `rules list`")));
    }
    for VariantHeading { name: variant, detect, has_convention } in known() {
        if listed.contains(&variant.as_str())
            || evidence.settles(detect, &evidence.lines)
            || !has_convention && evidence.settles(detect, &evidence.guarded_lines)
            || evidence.votes(detect) > 0
            || evidence.is_partial && has_late_word(detect, inputs)?
        {
            chosen.push(variant.to_owned());
        }
    }
    chosen.sort();
    chosen.dedup();
    let chosen: Vec<&str> = chosen.iter().map(String::as_str).collect();
    let dialect = rules.dialect(name, &chosen)?;
    Ok(Some(dialect).filter(|dialect| settled.is_some() || evidence.is_known_to(dialect)))
}

fn has_late_word(detect: &Detect, inputs: &[&Input]) -> Result<bool> {
    for word in detect.late_words.split_whitespace() {
        for input in inputs {
            let text = input.read(0..LATE_BYTES)?;
            let is_whole = |&at: &usize| text[..at].last().is_none_or(|&byte| !is_word_byte(byte));
            if memchr::memmem::find_iter(&text, word).any(|at| is_whole(&at)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

pub(crate) fn is_binary(input: &Input) -> Result<bool> {
    Ok(memchr::memchr(0, &input.read(0..BLOCK_BYTES)?).is_some())
}

impl Evidence {
    fn sample(&mut self, input: &Input) -> Result<()> {
        let (enough, mut start, mut blocks) = (self.changes_of_head + ENOUGH_INSTRUCTIONS, 0, 0);
        (self.open_conditionals, self.is_in_comment) = (0, false);
        // Whether the block starts within a line.
        let mut is_continued = false;
        while start < input.len() && self.changes_of_head < enough && blocks < MAX_BLOCKS {
            let block = input.read(start..start + BLOCK_BYTES)?;
            let is_last = start + BLOCK_BYTES >= input.len();
            let whole_lines =
                memchr::memrchr(b'\n', &block).filter(|_| !is_last).map(|end| end + 1);
            let text = &block[..whole_lines.unwrap_or(block.len())];
            let lines = text.split(|&byte| byte == b'\n').skip(usize::from(is_continued));
            // A table of any size may stand before the code.
            if start == 0 || !lines.clone().all(is_data) {
                lines.for_each(|line| self.add_line(line));
                blocks += 1;
            }
            (start, is_continued) = (start + text.len().max(1) as u64, whole_lines.is_none());
        }
        self.is_partial |= start < input.len();
        Ok(())
    }

    fn add_line(&mut self, line: &[u8]) {
        // A comment that starts after code is noticed by its end, since `/*` may stand in a string.
        let ends_comment = line.ends_with(b"*/") && memchr::memmem::find(line, b"/*").is_none();
        if self.is_in_comment || ends_comment || line.trim_ascii_start().starts_with(b"/*") {
            self.is_in_comment = memchr::memmem::find(line, b"*/").is_none();
            return;
        }
        let is_space = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, 0xC2 | 0xA0);
        let mut folded: Vec<u8> = Vec::with_capacity(line.len().min(200) + 1);
        for field in line[..line.len().min(200)].split(is_space).filter(|f| !f.is_empty()) {
            folded.extend_from_slice(field);
            folded.push(b' ');
        }
        folded.pop();
        let is_label = |field: &&[u8]| field.ends_with(b":") && !b"#/;@".contains(&field[0]);
        let mut fields = folded.split(|&byte| byte == b' ').skip_while(is_label);
        match fields.next() {
            Some(first @ [b'a'..=b'z' | b'A'..=b'Z' | b'%' | b'@', ..]) if first != b"@" => {
                let is_remark = |field: &[u8]| {
                    matches!(field, b"#" | b"##" | b"@" | [b';' | b'"', ..] | [b'/', b'/', ..])
                };
                let code: Vec<&[u8]> = fields.take_while(|field| !is_remark(field)).collect();
                let has_commas = code.iter().any(|field| field.contains(&b','));
                let is_mnemonic = !first.iter().any(|byte| b"(=,".contains(byte));
                let is_plain = |field: &[u8]| field.iter().all(u8::is_ascii_alphabetic);
                let is_prose = code.windows(4).any(|run| run.iter().all(|field| is_plain(field)));
                let is_assignment = code.first().is_some_and(|field| field.ends_with(b"="));
                let is_program =
                    is_assignment || folded.ends_with(b" {") || code.get(1) == Some(&&b"="[..]);
                if is_mnemonic && !is_prose && !is_program && (code.len() <= 3 || has_commas) {
                    self.add_head(first);
                    [first].into_iter().chain(code).for_each(|field| self.add_words(field));
                } else if !folded.ends_with(b":") {
                    self.others += 1;
                    self.assignments += usize::from(code.len() == 2 && code[0] == b"=");
                }
            }
            Some([b'.' | b'#' | b'/' | b';' | b'@', ..] | []) | None => {}
            Some(_) => self.others += 1,
        }
        if let [b'#' | b'.', word @ ..] = &folded[..] {
            self.open_conditionals += usize::from(word.starts_with(b"if"));
            self.open_conditionals -=
                usize::from(word.starts_with(b"endif") && self.open_conditionals > 0);
        }
        let lines =
            if self.open_conditionals > 0 { &mut self.guarded_lines } else { &mut self.lines };
        lines.push(b'\n');
        lines.extend_from_slice(&folded);
    }

    fn add_head(&mut self, head: &[u8]) {
        self.instructions += 1;
        if self.last_head != head {
            self.changes_of_head += 1;
            head.clone_into(&mut self.last_head);
            let may_be_macro = !head[0].is_ascii_lowercase() || head.contains(&b'_');
            if !may_be_macro && !self.words.contains_key(head) {
                let length = head.iter().take_while(|&&byte| is_word_byte(byte)).count();
                self.mnemonics.push(head[..length].into());
            }
        }
    }

    /// Whether `dialect` knows two of three mnemonics. A short text says too little for that: there it
    /// must know the last one, which is a return or a jump, and all but two others.
    fn is_known_to(&self, dialect: &Dialect) -> bool {
        let is_known = |mnemonic: &[u8]| {
            !dialect.instructions.opcodes(&dialect.registers, mnemonic).is_empty()
                || dialect.syntax.is_prefix(mnemonic)
        };
        let (mut known, mut unknown) = (0, 0);
        for mnemonic in &self.mnemonics {
            match is_known(mnemonic) {
                false => unknown += 1,
                true if known >= 2 * unknown + ENOUGH_MNEMONICS => return true,
                true => known += 1,
            }
        }
        let ends_well = self.mnemonics.iter().all(|one| *one != self.last_head || is_known(one));
        ends_well && (known >= 2 * unknown || unknown < 3)
    }

    fn add_words(&mut self, field: &[u8]) {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%.$".contains(byte);
        for word in field.split(|byte| !is_word(byte)).filter(|word| !word.is_empty()) {
            match self.words.get_mut(word) {
                Some(count) => *count += 1,
                None => *self.words.entry(word.to_ascii_lowercase()).or_default() += 1,
            }
        }
    }

    fn count(&self, words: &str) -> usize {
        let globs = Globs::new(words);
        if globs.is_empty() {
            return 0;
        }
        self.words.iter().filter(|(word, _)| globs.matches(word)).map(|(_, count)| count).sum()
    }

    fn settles(&self, detect: &Detect, lines: &[u8]) -> bool {
        let has = |start: &String| {
            memchr::memmem::find(lines, ["\n", start].concat().as_bytes()).is_some()
        };
        !lines.is_empty()
            && detect.lines.iter().any(has)
            && self.count(&detect.unless) == 0
            && (detect.needs.is_empty() || self.count(&detect.needs) > 0)
    }

    fn votes(&self, detect: &Detect) -> usize {
        let votes = self.count(&detect.words);
        if votes > 0 && self.count(&detect.unless) > 0 { 0 } else { votes }
    }

    fn settled<'r>(&self, rules: &'r Rules) -> Option<&'r str> {
        let settled = rules.layers.iter().filter(|layer| {
            [&self.lines, &self.guarded_lines]
                .iter()
                .any(|lines| self.settles(&layer.detect, lines))
        });
        settled.max_by_key(|layer| layer.detect.priority.unwrap_or(0)).map(|layer| &*layer.dialect)
    }

    fn elected<'r>(&self, rules: &'r Rules, inputs: &[&Input]) -> Option<&'r str> {
        if self.instructions == 0 && self.others == self.assignments && !self.is_partial {
            return self.best_for_data(rules);
        }
        let is_hinted = |detect: &Detect| {
            let mut found = inputs.iter().filter_map(|input| Path::new(input.name()).extension());
            found.any(|found| detect.extensions.split_whitespace().any(|listed| found == listed))
        };
        let scored = rules.layers.iter().map(|l| (self.votes(&l.detect), is_hinted(&l.detect), l));
        let (votes, _, layer) = scored.max_by_key(|&(votes, hinted, _)| (votes, hinted))?;
        // Prose and source code mention a register now and then; assembly does on most lines.
        let others = self.others - self.assignments;
        (votes > 0 && votes * 4 >= self.instructions + others && others <= self.instructions)
            .then_some(&layer.dialect)
    }

    /// Without instructions, dialects differ in little but their comments.
    fn best_for_data<'r>(&self, rules: &'r Rules) -> Option<&'r str> {
        let lines = [&self.lines[..], &self.guarded_lines].concat();
        let is_found = |text: &String| memchr::memmem::find(&lines, text.as_bytes()).is_some();
        let by = |texts: fn(&Detect) -> &[String]| {
            rules.layers.iter().find(|layer| texts(&layer.detect).iter().any(is_found))
        };
        let layer = by(|detect| &detect.data).or_else(|| by(|detect| &detect.data_fallback))?;
        Some(&layer.dialect)
    }
}

/// Whether the line has no more than labels, and a directive or a comment.
fn is_data(line: &[u8]) -> bool {
    let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    matches!(
        fields.find(|field| !field.ends_with(b":")),
        None | Some([b'.' | b'#' | b'/' | b';', ..] | [b'@'])
    )
}
