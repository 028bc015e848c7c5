//! Addresses that are built in two steps, such as a page and an offset into it.
//!
//! The first step is followed along one path to each instruction, until its register is mentioned
//! in any other way. A second step that is not reached keeps its number.

use super::code::Instruction;
use super::fold::{access, stored_number};
use super::line::number;
use super::places::{Place, Places};
use crate::rules::listing::Pairs;
use crate::rules::schema::listing::{Completion, Start};
use rustc_hash::FxHashMap;

/// For each register, the instruction that started an address in it.
type Started = Vec<(String, usize)>;

/// Gives whether it met a first step that waits for a relocation that the listing lacks.
pub fn join(places: &mut Places, section: usize, code: &mut [Instruction]) -> bool {
    let Some(pairs) = &places.format.pairs else { return false };
    if !places.is_linked && pairs.start != Start::Literal {
        check_completions(pairs, section, code);
        let is_first = |instruction: &Instruction| pairs.first.pattern.matches(&instruction.text);
        return places.image.is_none() && !places.unit.has_relocations && code.iter().any(is_first);
    }
    follow(places, pairs, section, code);
    if let Some(pairs) = places.format.absolute_pairs.as_ref().filter(|_| places.is_absolute()) {
        follow(places, pairs, section, code);
    }
    false
}

fn follow(places: &mut Places, pairs: &Pairs, section: usize, code: &mut [Instruction]) {
    let (mut started, mut joined) = (Started::new(), Vec::new());
    let mut at_targets: FxHashMap<u64, Started> = FxHashMap::default();
    for index in 0..code.len() {
        started = at_targets.remove(&code[index].address).unwrap_or(started);
        let text = code[index].text.clone();
        let mut base = None;
        for (pattern, second) in pairs.second.iter().filter(|_| !started.is_empty()) {
            let Some(found) = pattern.find(&text) else { continue };
            let register = found.get(second.register);
            let Some(&(_, first)) = started.iter().find(|(name, _)| name == register) else {
                break;
            };
            let offset = second.number.map_or(Some(0), |group| number(found.get(group)));
            places.access = access(places.format, &text);
            let join = Join { pairs, second, section, first, index };
            if let Some(name) =
                offset.and_then(|offset| join.name(places, code, offset, &mut joined))
            {
                code[index].resolve(
                    second
                        .with
                        .as_ref()
                        .map_or(text.to_string(), |with| found.replaced(with, &name)),
                );
            }
            base = Some(found.range(second.register).end).filter(|_| pairs.start != Start::Literal);
            break;
        }
        if !started.is_empty() {
            for mention in
                pairs.register.all(&text).filter(|found| Some(found.range(0).end) != base)
            {
                started.retain(|(name, _)| name != mention.get(1));
            }
            if places.format.calls.matches(&text) {
                started.retain(|(name, _)| pairs.saved.matches(name.as_bytes()));
            }
        }
        if let Some(found) = pairs.first.pattern.find(&text) {
            started.push((found.get(pairs.first_register).to_owned(), index));
        } else if let Some(target) = code[index].target.as_ref().filter(|t| t.operand.is_some()) {
            at_targets.entry(target.address).or_insert_with(|| started.clone());
        }
    }
    places.note_shared_steps(&joined, code);
    // The symbol nearest to a page has nothing to do with it.
    for instruction in code.iter_mut().filter(|_| pairs.start == Start::Page) {
        if let Some(target) = instruction.target.as_ref().filter(|_| !instruction.is_done)
            && pairs.first.pattern.matches(&instruction.text)
            && let Some(text) = instruction.with_target(&format!("{:#x}", target.address))
        {
            instruction.finish(text);
        }
    }
}

/// The rules leave out which first step a relocation completes, since the register tells. Where
/// it is another than the last one into that register, the relocation is spelled out.
fn check_completions(pairs: &Pairs, section: usize, code: &mut [Instruction]) {
    let mut latest: FxHashMap<String, Place> = FxHashMap::default();
    for Instruction { address, text, relocations, .. } in code {
        for relocation in
            relocations.iter_mut().filter(|one| pairs.completions.matches(one.kind.as_bytes()))
        {
            let register = pairs
                .second
                .iter()
                .find_map(|(pattern, second)| Some(pattern.find(text)?.get(second.register)));
            let expected = register.and_then(|register| latest.get(register));
            relocation.is_odd =
                relocation.home.is_some_and(|home| Some(&home.plus(relocation.addend)) != expected);
        }
        if let Some(found) = pairs.first.pattern.find(text) {
            latest.insert(
                found.get(pairs.first_register).into(),
                Place { section, address: *address },
            );
        }
    }
}

/// The name of the GOT's slot at `offset`. A compiler takes no other number this small from a pool.
fn slot(places: &mut Places, offset: i64) -> Option<String> {
    let (_, got) = places.sections().find(|(_, section)| places.is_address_table(section))?;
    (0..got.size as i64).contains(&offset).then(|| places.in_got(got.address, offset))?
}

/// The two steps of one address, by their places in the function.
struct Join<'r> {
    pairs: &'r Pairs,
    second: &'r Completion,
    section: usize,
    first: usize,
    index: usize,
}

impl Join<'_> {
    /// Names the address, writes that name into the first step, and adds the address to `joined`.
    fn name(
        &self,
        places: &mut Places,
        code: &mut [Instruction],
        offset: i64,
        joined: &mut Vec<(u64, i64)>,
    ) -> Option<String> {
        if self.pairs.start == Start::Literal {
            return self.literal(places, code);
        }
        let (field, first) = (&self.pairs.first, &code[self.first]);
        // Once it has its name, the target alone remembers where it points.
        let start = match (&first.target, field.pattern.find(&first.text)) {
            (Some(target), _) if first.is_done || self.pairs.start == Start::Page => target.address,
            (_, found) => {
                let own = number(found?.get(field.number?))?;
                let upper = i64::from((own << 12) as i32);
                match self.pairs.start {
                    Start::Low => own as u64,
                    Start::High if places.image?.word_bytes == 4 => u64::from(upper as u32),
                    Start::High => upper as u64,
                    _ => first.address.wrapping_add_signed(upper),
                }
            }
        };
        let shift = if self.pairs.start == Start::Low { 16 } else { 0 };
        let address = start.wrapping_add_signed(offset << shift);
        let name = if matches!(self.pairs.start, Start::Low | Start::High) {
            if places.is_mere_number(address) {
                [self.first, self.index].iter().for_each(|&at| code[at].is_constant = true);
            }
            places.absolute(address)?
        } else {
            let remark =
                code[self.index].target.as_ref().filter(|target| target.address == address);
            places.annotated(self.section, address, remark.map_or("", |target| target.symbol))
        };
        joined.push((address, offset));
        let first = &mut code[self.first];
        if !first.is_done {
            let text = field.pattern.find(&first.text)?.replaced(&field.with, &name);
            first.resolve(text);
            first.target =
                Some(super::columns::Target { address: start, symbol: "", operand: None });
        }
        Some(name)
    }

    /// The literal holds the distance from the second step to what is meant.
    fn literal(&self, places: &mut Places, code: &mut [Instruction]) -> Option<String> {
        let field = &self.pairs.first;
        let (at, anchor) = (code[self.first].target.as_ref()?.address, code[self.index].address);
        let position = code.binary_search_by_key(&at, |word| word.address).ok()?;
        let word = &mut code[position];
        let found = field.then.as_ref()?.find(&word.text).filter(|_| !word.is_done)?;
        if self.second.in_got {
            let name = slot(places, stored_number(found.get(1))?)?;
            word.resolve(found.replaced(&field.with, &name));
            return None;
        }
        let ahead = self.second.ahead?;
        let reached =
            anchor.wrapping_add(ahead.into()).wrapping_add_signed(stored_number(found.get(1))?);
        let name = match word.relocations[..] {
            [] if places.is_linked => places.annotated(self.section, reached, ""),
            [relocation] if self.pairs.relative.matches(relocation.kind.as_bytes()) => {
                let addend = relocation.addend.wrapping_add(reached.wrapping_sub(at) as i64);
                places.reference(relocation.symbol, relocation.home, addend)
            }
            _ => return None,
        };
        let label = places.label(Place { section: self.section, address: anchor });
        let text = found.replaced(&field.with, &format!("{name}-({label}+{ahead})"));
        word.relocations.clear();
        word.resolve(text);
        code[self.index].is_symbolic = true;
        None
    }
}
