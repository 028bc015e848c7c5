//! Reads the figures that a compiler has recorded for each function, such as its registers.
//!
//! They stand in directives or in comments, and often outside the function, so the whole text is
//! read line by line. A line is about the function that started last above it, or the one that a
//! line such as `.amdhsa_kernel name` has named since.

use super::occupancy::{occupancy, waves};
use super::{Cost, Resource};
use crate::rules::facts::Recorded;
use crate::rules::pattern::Pattern;
use crate::syntax::{FragmentId, FragmentKind, Layout};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::{self, BufRead};

/// What the text says of one function.
#[derive(Default)]
pub struct Records {
    /// By the index of the rule.
    figures: BTreeMap<usize, u64>,
    frame_bytes: Option<u64>,
    is_frame_dynamic: bool,
    target: Vec<u8>,
    block_size: Option<u64>,
    wave_size: Option<u64>,
}

pub fn read_records(
    rules: &Recorded,
    layout: &Layout,
    text: impl BufRead,
) -> io::Result<FxHashMap<FragmentId, Records>> {
    let mut all: FxHashMap<FragmentId, Records> = FxHashMap::default();
    if rules.patterns().next().is_none() {
        return Ok(all);
    }
    let functions =
        layout.fragments.iter_enumerated().filter(|(_, one)| one.kind == FragmentKind::Function);
    let by_name: FxHashMap<&[u8], FragmentId> =
        functions.clone().map(|(id, function)| (&*function.name, id)).collect();
    let (mut ahead, mut subject, mut target) = (functions.peekable(), None, Vec::new());
    for (number, line) in (1..).zip(text.split(b'\n')) {
        let line = line?;
        let line = line.trim_ascii_end();
        let groups = |pattern: &Pattern| {
            let found = pattern.find(line, 0)?.into_captures();
            Some(found.map(|group| &line[group]))
        };
        let group = |pattern: &Option<Pattern>| groups(pattern.as_ref()?)?.next();
        if let Some(name) = group(&rules.target) {
            target = name.to_vec();
        }
        while let Some((id, _)) = ahead.next_if(|(_, function)| function.line <= number) {
            subject = if rules.is_named_only { subject } else { Some(id) };
            all.entry(id).or_default().target.clone_from(&target);
        }
        if let Some(name) = group(&rules.subject) {
            subject = by_name.get(name).copied();
        }
        let Some(records) = subject.map(|id| all.entry(id).or_default()) else { continue };
        for (index, (pattern, rule)) in rules.records.iter().enumerate() {
            let is_settled = rule.first && records.figures.contains_key(&index);
            let Some(mut found) = groups(pattern).filter(|_| !is_settled) else { continue };
            let so_far = records.figures.get(&index).copied().unwrap_or(0);
            let sum = rule.each.map(|each| so_far.saturating_add(each));
            records.figures.extend(sum.or_else(|| size(found.next()?)).map(|value| (index, value)));
        }
        records.frame_bytes = records.frame_bytes.or_else(|| size(group(&rules.frame)?));
        records.wave_size = records.wave_size.or_else(|| size(group(&rules.wave_size)?));
        records.is_frame_dynamic |= rules.dynamic_frame.as_ref().and_then(groups).is_some();
        if let Some(sides) = rules.block_size.as_ref().and_then(groups) {
            records.block_size = Some(sides.filter_map(size).fold(1, u64::saturating_mul));
        }
    }
    // A code object names its machine last.
    for records in all.values_mut().filter(|records| records.target.is_empty()) {
        records.target.clone_from(&target);
    }
    Ok(all)
}

/// A number without its sign, which in a hexadecimal word of 32 bits is the top bit.
fn size(text: &[u8]) -> Option<u64> {
    let digits = str::from_utf8(text).ok()?.trim_start_matches('-');
    let Some(digits) = digits.strip_prefix("0x") else { return digits.parse().ok() };
    let value = u64::from_str_radix(digits, 16).ok()?;
    Some(u32::try_from(value).map_or(value, |word| (word as i32).unsigned_abs().into()))
}

impl Records {
    /// Without a `block_size`, the occupancy is that for the function's own, if it names one.
    pub fn add_to(&self, cost: &mut Cost, rules: &Recorded, block_size: Option<u32>) {
        for (&index, &value) in &self.figures {
            let sum = cost.resources.entry(rules.records[index].1.figure).or_default();
            *sum = sum.saturating_add(value);
        }
        if rules.frame.is_some() {
            cost.frame_bytes = Some(self.frame_bytes.unwrap_or(0));
            (cost.red_zone_bytes, cost.dynamic_frame) = (Some(0), Some(self.is_frame_dynamic));
        }
        let get = |resource: Resource| cost.resources.get(&resource).copied();
        let threads = block_size.map(u64::from).or(self.block_size);
        if let (Some(threads), Some(registers), Some(shared_bytes)) =
            (threads, get(Resource::Registers), get(Resource::SharedBytes))
        {
            let percent =
                occupancy(&rules.occupancy, &self.target, threads, registers, shared_bytes);
            cost.resources.extend(percent.map(|percent| (Resource::Occupancy, percent)));
        }
        if let Some((threads, wave_threads)) = threads.zip(self.wave_size)
            && let Some(waves) = waves(&rules.occupancy, &self.target, threads, wave_threads, cost)
        {
            // The compiler's own figure goes first.
            cost.resources.entry(Resource::Occupancy).or_insert(waves);
        }
    }
}
