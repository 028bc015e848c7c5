//! Moves the records that describe a function under it, as words, and names what its instructions
//! read by offset. It makes a listing of a listing, and every line keeps its number.
//!
//! ```text
//! //----- nvinfo : EIATTR_REGCOUNT
//! .word index@(scale)
//! .word 0x00000020
//! scale:                                scale: .registers 32 ; .param 0, offset 0, size 8 ; ...
//! /*0010*/ LDC R2, c[0x0][0x214] ;      /*0010*/ LDC R2, c[0x0][param_0+4] ;
//! ```

use super::line::{self, Line, hexadecimal};
use crate::rules::listing::{Any, Format};
use crate::rules::records::Records;
use crate::{Error, Input, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What the listing of one file holds.
#[derive(Default)]
struct Unit {
    /// The `file` line, with the last text above it.
    heading: String,
    first_line: usize,
    sections: Vec<Vec<Record>>,
    functions: FxHashSet<String>,
    addresses: Names,
}

struct Record {
    lines: Range<usize>,
    text: String,
}

/// By its offset, the size and the name of each thing that lies in some memory.
#[derive(Default)]
struct Names(BTreeMap<u64, (u64, String)>);

/// `None` if the listing has no records.
pub fn with_records_moved(format: &Format, listing: &Input) -> Result<Option<Input>> {
    let Some(rules) = &format.records else { return Ok(None) };
    let units = read(format, rules, listing)?;
    if units.iter().all(|unit| unit.sections.is_empty()) {
        return Ok(None);
    }
    let (mut ahead, mut unit) = (units.iter().peekable(), &units[0]);
    let (mut statements, mut moved) = (FxHashMap::default(), FxHashSet::default());
    let (mut parameters, mut named_offsets) = (Names::default(), FxHashMap::default());
    let mut rewritten = super::map_lines(listing, |number, text| {
        while let Some(next) = ahead.next_if(|next| next.first_line <= number) {
            (unit, (statements, moved)) = (next, next.statements(rules));
            parameters = Names::default();
        }
        if moved.contains(&number) || !statements.is_empty() && rules.repeats.matches(text) {
            return String::new();
        }
        if let Some(found) = rules.home.find(text) {
            let own: &[String] = statements.get(found.get(1)).map_or(&[], Vec::as_slice);
            parameters = Names::of_parameters(rules, own).unwrap_or_default();
            let separator = format!(" {} ", format.separator);
            return if own.is_empty() {
                text.into()
            } else {
                format!("{text} {}", own.join(&separator))
            };
        }
        let (mut text, mut offsets) = (text.to_owned(), 0);
        if let Some(rule) = &rules.parameters {
            text = parameters.put_into(text, &rule.operand, &mut offsets);
        }
        if let Some(rule) = rules.addresses.as_ref().filter(|rule| !rule.unless.matches(&text)) {
            text = unit.addresses.put_into(text, &rule.operand, &mut offsets);
        }
        named_offsets.extend((offsets != 0).then_some((number as u32 + 1, offsets)));
        text
    })?;
    rewritten.listed.named_offsets = named_offsets;
    Ok(Some(rewritten))
}

fn read(format: &Format, rules: &Records, listing: &Input) -> Result<Vec<Unit>> {
    let (mut units, mut above) = (vec![Unit::default()], String::new());
    let (mut section, mut has_records) = (String::new(), false);
    for (number, text) in super::lines(listing).enumerate() {
        let text = text.map_err(Error::file(listing.name()))?;
        let kind = line::classify(format, &text);
        if let Line::File { .. } = kind {
            let heading = format!("{above} {text}");
            units.push(Unit { heading, first_line: number, ..Unit::default() });
            (section, has_records) = Default::default();
        }
        let unit = units.last_mut().expect("there is a first one");
        match kind {
            Line::Instruction { .. } => has_records = false,
            Line::Section(name) => {
                (section, has_records) = (name.into(), rules.sections.matches(name.as_bytes()));
                unit.sections.extend(has_records.then(Vec::new));
            }
            _ => {
                has_records &= !rules.end.matches(&text);
                unit.functions.extend(rules.home.find(&text).map(|found| found.get(1).into()));
            }
        }
        if let Some(records) = unit.sections.last_mut().filter(|_| has_records) {
            if records.is_empty() || rules.start.matches(&text) {
                records.push(Record { lines: number..number, text: section.clone() });
            }
            let record = records.last_mut().expect("pushed above");
            record.lines.end = number + 1;
            for word in rules.tidy.apply(&text).split_whitespace() {
                record.text.extend([" ", word]);
            }
        }
        if let Some(rule) = rules.addresses.as_ref().filter(|rule| rule.section == section)
            && let Some(found) = rule.entry.find(&text)
            && let Some(offset) = hexadecimal(found.get(1))
        {
            unit.addresses
                .0
                .insert(offset, (rule.bytes, format!("{}{}", rule.prefix, found.get(2))));
        }
        if !text.is_empty() {
            above = text;
        }
    }
    Ok(units)
}

impl Unit {
    /// The statements of each function, and the lines that they take the place of.
    fn statements(&self, rules: &Records) -> (FxHashMap<&str, Vec<String>>, FxHashSet<usize>) {
        let forms = rules.forms.iter().enumerate();
        let forms: Vec<_> = forms
            .filter(|(_, form)| form.heading.is_empty() || form.heading.matches(&self.heading))
            .collect();
        let (mut found, mut moved) = (Vec::new(), FxHashSet::default());
        for records in &self.sections {
            let mut is_emptied = true;
            for (at, record) in records.iter().enumerate().rev() {
                let statement = forms.iter().find_map(|&(rank, form)| {
                    let groups = form.pattern.find(&record.text)?;
                    let has_place = form.with.is_empty() || self.functions.contains(groups.get(1));
                    Some((groups.get(1), rank, groups.computed(&form.with).filter(|_| has_place)?))
                });
                // A section keeps its heading for as long as it keeps a record.
                match statement.filter(|_| at > 0 || is_emptied) {
                    Some(statement) => {
                        found.push(statement);
                        moved.extend(record.lines.clone());
                    }
                    None => is_emptied = false,
                }
            }
        }
        // The order of the forms, and within one form that of the first numbers.
        found.sort_by_cached_key(|(_, rank, text)| {
            let number = text.split([' ', ',']).find_map(|word| word.parse::<u64>().ok());
            (*rank, number, text.clone())
        });
        let mut statements: FxHashMap<&str, Vec<String>> = FxHashMap::default();
        for (function, _, text) in found.into_iter().filter(|(.., text)| !text.is_empty()) {
            statements.entry(function).or_default().push(text);
        }
        (statements, moved)
    }
}

impl Names {
    fn of_parameters(rules: &Records, statements: &[String]) -> Option<Self> {
        let rule = rules.parameters.as_ref()?;
        let number = |text: &str| u64::try_from(line::number(text)?).ok();
        let base = number(statements.iter().find_map(|text| rule.base.find(text))?.get(1))?;
        let all = statements.iter().filter_map(|text| rule.each.find(text)).map(|found| {
            let name = format!("{}{}", rule.prefix, found.get(1));
            Some((base.checked_add(number(found.get(2))?)?, (number(found.get(3))?, name)))
        });
        all.collect::<Option<_>>().map(Names)
    }

    /// `text` with a name for each offset that the group of `operand` finds. Those offsets go into
    /// the hash `replaced`.
    fn put_into(&self, mut text: String, operand: &Any, replaced: &mut u64) -> String {
        if self.0.is_empty() {
            return text;
        }
        let places: Vec<Range<usize>> = operand.all(&text).map(|found| found.range(1)).collect();
        for place in places.into_iter().rev() {
            let Some(spelled) = text.get(place.clone()) else { continue };
            let offset = line::number(spelled).unwrap_or(0) as u64;
            if let Some((start, (size, name))) = self.0.range(..=offset).next_back()
                && offset - start < *size
            {
                *replaced = xxh3_64_with_seed(&offset.to_le_bytes(), *replaced);
                text.replace_range(place, &line::with_addend(name, (offset - start) as i64));
            }
        }
        text
    }
}
