//! Finds the noise in a symbol, by the families in the rules.

use crate::rules::dialect::SymbolFamily;
use crate::rules::pattern::Groups;
use std::ops::Range;

/// The parts of a name that are noise, in order.
pub struct Noise {
    parts: Vec<Range<usize>>,
    /// Length-prefixed components that hold noise: (the digits, the component).
    components: Vec<(Range<usize>, Range<usize>)>,
}

impl Noise {
    pub fn find(family: &SymbolFamily, name: &[u8]) -> Option<Noise> {
        let mut noise = Noise { parts: Vec::new(), components: Vec::new() };
        if !family.component {
            let quotes =
                usize::from(name.len() > 2 && name.starts_with(b"\"") && name.ends_with(b"\""));
            noise.add_match(family, name, quotes..name.len() - quotes);
        }
        for start in family.pattern.hints(name).filter(|_| family.component) {
            let digits =
                name[..start].iter().rev().take(3).take_while(|byte| byte.is_ascii_digit()).count();
            // The digits before a length may belong to the previous component.
            for digits in (1..=digits).map(|count| start - count..start) {
                let length = str::from_utf8(&name[digits.clone()]).ok()?.parse::<usize>().ok()?;
                let is_new =
                    noise.components.last().is_none_or(|(_, last)| last.end <= digits.start);
                if is_new
                    && start + length <= name.len()
                    && noise.add_match(family, name, start..start + length)
                {
                    noise.components.push((digits, start..start + length));
                    break;
                }
            }
        }
        (!noise.parts.is_empty()).then_some(noise)
    }

    fn add_match(&mut self, family: &SymbolFamily, name: &[u8], within: Range<usize>) -> bool {
        let Some(groups) = family.pattern.find(&name[within.clone()], 0) else { return false };
        self.add_groups(groups, within.start);
        let mut from = 0;
        while let Some(each) = family.each.as_ref().filter(|_| from < within.len())
            && let Some(groups) = each.find(&name[within.clone()], from)
        {
            from = groups.get(0).map_or(0, |whole| whole.end).max(from + 1);
            self.add_groups(groups, within.start);
        }
        true
    }

    fn add_groups(&mut self, groups: Groups, offset: usize) {
        for group in groups.into_captures() {
            let part = offset + group.start..offset + group.end;
            if self.parts.last().is_none_or(|last| last.end <= part.start) {
                self.parts.push(part);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Range::len).sum()
    }

    /// `name` with `filler` in place of each part, and the lengths of components set right.
    pub fn replace(&self, name: &[u8], filler: &[u8]) -> Vec<u8> {
        let mut edits: Vec<(Range<usize>, Vec<u8>)> =
            self.parts.iter().map(|part| (part.clone(), filler.to_vec())).collect();
        for (digits, component) in &self.components {
            let inside = self.parts.iter().filter(|part| component.contains(&part.start));
            let length =
                inside.fold(component.len(), |length, part| length + filler.len() - part.len());
            edits.push((digits.clone(), length.to_string().into()));
        }
        edits.sort_by_key(|(range, _)| range.start);
        let (mut replaced, mut done) = (Vec::with_capacity(name.len()), 0);
        for (range, text) in edits {
            replaced.extend_from_slice(&name[done..range.start]);
            replaced.extend(text);
            done = range.end;
        }
        replaced.extend_from_slice(&name[done..]);
        replaced
    }
}
