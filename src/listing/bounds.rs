//! Finds the functions that a linked file has no symbols for, as after `strip`.
//!
//! A disassembler lists such a function as more of the one before it. Its start is known from the
//! unwinding tables. In code that those leave out, it is known from a call, from a tail call, or
//! from the file's entry points. Other pointers do not count, since they may be a switch's cases.
//!
//! Each is named `sub_ADDRESS`. The rules take that address for noise, so two of them pair by their
//! bodies and their callers. A cold part gets no name, and is written with its function.

use super::handlers::{self, Frame};
use super::image::{Image, Role, Symbol};
use super::line;
use super::outline::{Function, Unit};
use super::sites::{Flow, Site, Sites, entry_points};
use super::tables::ENTRY_BYTES;
use crate::rules::listing::Format;
use crate::{Input, Result};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Splits the functions of `unit`, and adds their symbols to `image`. Gives the new names.
pub fn add_nameless(
    format: &Format,
    listing: &Input,
    unit: &mut Unit,
    image: &mut Image,
) -> Result<Vec<String>> {
    let named = named_extents(format, unit, image);
    let is_named = |address: u64| {
        named
            .range(..=address)
            .next_back()
            .is_some_and(|(&start, &end)| start == address || address < end)
    };
    let frames = handlers::frames(format, image);
    let has_local_symbols =
        code_symbols(image).any(|symbol| symbol.is_function && !symbol.is_global);
    let is_framed = |&(&start, _): &(&u64, &Frame)| {
        image.holder(start).is_some_and(|index| image.sections[index].role == Role::Code)
    };
    let loose = loose_parts(format, unit);
    if has_local_symbols
        && loose.is_empty()
        && frames.iter().filter(is_framed).all(|(&start, _)| is_named(start))
    {
        return Ok(Vec::new());
    }
    let sites = Sites::read(format, listing, unit, image)?;
    let is_free = |address: &u64| {
        let frame = frames.range(..*address).next_back();
        sites.at(*address).is_some()
            && !is_named(*address)
            && frame.is_none_or(|(_, frame)| frame.end <= *address)
    };
    let called: BTreeSet<u64> = sites
        .iter()
        .zip(sites.iter().skip(1).map(|next| next.address).chain([u64::MAX]))
        // A call of the next instruction only fetches its address.
        .filter_map(|(site, next)| match site.flow {
            Flow::Call(target) if target != next => Some(target),
            _ => None,
        })
        .collect();
    let mut nameless: BTreeSet<u64> =
        frames.keys().chain(&called).copied().filter(is_free).collect();
    let is_entered =
        |address: &u64| is_free(address) && sites.at(*address).is_some_and(|it| it.follows_end);
    nameless.extend(entry_points(image).filter(is_entered));
    let headed = unit.functions.iter().filter(|function| sites.at(function.address).is_some());
    let unheaded: Vec<u64> =
        headed.map(|it| it.address).filter(|&start| !is_named(start)).collect();
    nameless.extend(unheaded);

    let mut starts: BTreeSet<u64> = nameless.iter().chain(named.keys()).copied().collect();
    let tail_called: Vec<u64> =
        crossings(&sites, &starts).map(|(_, to, _)| to).filter(is_entered).collect();
    starts.extend(&tail_called);
    nameless.extend(tail_called);

    let mut owners = owners(image, &sites, &starts, &frames);
    owners.retain(|part, _| {
        (nameless.contains(part) || loose.contains(part)) && !called.contains(part)
    });
    let parts: BTreeSet<u64> = owners.keys().copied().collect();
    owners.retain(|_, owner| !parts.contains(owner));
    nameless.extend(owners.keys());
    let is_function = |start: u64| frames.contains_key(&start) || called.contains(&start);
    let symbols = split(unit, &sites, &nameless, &owners);
    for function in unit.functions.iter_mut().filter(|it| nameless.contains(&it.address)) {
        function.may_be_part = !called.contains(&function.address);
    }
    Ok(symbols
        .into_iter()
        .map(|(address, name)| add_symbol(image, address, name, is_function(address)))
        .collect())
}

fn code_symbols(image: &Image) -> impl Iterator<Item = &Symbol> {
    let code = image.sections.iter().filter(|section| section.role == Role::Code);
    code.flat_map(|section| &section.symbols)
}

/// The start of all code that has a name, with its end if that is known, and else its start again.
fn named_extents(format: &Format, unit: &Unit, image: &Image) -> BTreeMap<u64, u64> {
    // A disassembler may know further names, such as a DLL's exports. Where it knows none, it heads
    // the start of a section with the section's name, or with the distance from a symbol.
    let has_own_name = |it: &&Function| {
        it.name != unit.sections[it.section].name
            && line::symbol_and_addend(&it.name).1 == 0
            && !it.name.is_empty()
    };
    let headed = unit.functions.iter().filter(has_own_name).map(|it| (it.address, it.address));
    let sized = code_symbols(image)
        .filter(|symbol| !format.local.matches(symbol.name.as_bytes()))
        .map(|symbol| (symbol.address, symbol.address.saturating_add(symbol.size)));
    headed.chain(sized).collect()
}

/// The starts of the cold parts whose names fit several functions.
fn loose_parts(format: &Format, unit: &Unit) -> BTreeSet<u64> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    unit.functions.iter().for_each(|function| *counts.entry(&function.name).or_default() += 1);
    let is_loose = |function: &&Function| {
        function.as_part(format).is_some_and(|(owner, _)| counts.get(owner) != Some(&1))
    };
    unit.functions.iter().filter(is_loose).map(|function| function.address).collect()
}

/// The jumps out of a function: the start of that, the target, and the start of the target's.
fn crossings<'s>(
    sites: &'s Sites,
    starts: &'s BTreeSet<u64>,
) -> impl Iterator<Item = (u64, u64, u64)> + 's {
    let starts: Vec<u64> = starts.iter().copied().collect();
    sites.iter().filter_map(move |&Site { address, flow, .. }| {
        let Flow::Jump(target) = flow else { return None };
        let holder = |address: u64| starts[..starts.partition_point(|&it| it <= address)].last();
        let (&from, &to) = (holder(address)?, holder(target)?);
        (from != to && sites.at(target).is_some()).then_some((from, target, to))
    })
}

/// For the jump tables that lead out of their function: its start, and that of the other code.
fn table_crossings(image: &Image, sites: &Sites, starts: &BTreeSet<u64>) -> Vec<(u64, u64)> {
    let holder = |address: u64| starts.range(..=address).next_back().copied();
    let table = |site: &Site| match site.flow {
        Flow::Data(table) => Some((table, holder(site.address)?)),
        _ => None,
    };
    let tables: BTreeMap<u64, u64> = sites.iter().filter_map(table).collect();
    let mut found = Vec::new();
    for ((&table, &user), &end) in tables.iter().zip(tables.keys().skip(1).chain([&u64::MAX])) {
        let Some(section) = image.holder(table).map(|index| &image.sections[index]) else {
            continue;
        };
        // The bytes of an entry, and what it counts from.
        let absolute =
            [(ENTRY_BYTES, 0), (image.word_bytes, 0)].into_iter().filter(|_| image.is_absolute);
        for (bytes, base) in absolute.chain([(ENTRY_BYTES, table)]) {
            let entry = |at: u64| Some(base.wrapping_add_signed(image.stored(section, at, bytes)?));
            let entries = (table..end).step_by(bytes.into());
            let targets = entries.map_while(|at| entry(at).filter(|&to| sites.at(to).is_some()));
            let targets: Vec<(u64, u64)> =
                targets.filter_map(|to| Some((to, holder(to)?))).collect();
            if targets.iter().any(|&(to, start)| start == user && to != user) {
                found.extend(
                    targets.iter().filter(|it| it.1 != user).map(|&(_, start)| (user, start)),
                );
            }
        }
    }
    found
}

/// The code that may be a cold part, with its function: only that one jumps to it, and it starts
/// inside a frame, is entered in its middle or through a table, or jumps back into the middle of that one.
fn owners(
    image: &Image,
    sites: &Sites,
    starts: &BTreeSet<u64>,
    frames: &BTreeMap<u64, Frame>,
) -> FxHashMap<u64, u64> {
    let mut sources: FxHashMap<u64, BTreeSet<u64>> = FxHashMap::default();
    let mut into_middle = BTreeSet::new();
    for (from, target, to) in crossings(sites, starts) {
        sources.entry(to).or_default().insert(from);
        into_middle.extend((target != to).then_some((from, to)));
    }
    for (from, to) in table_crossings(image, sites, starts) {
        sources.entry(to).or_default().insert(from);
        into_middle.insert((from, to));
    }
    let owner = |(&part, sources): (&u64, &BTreeSet<u64>)| {
        let &owner = sources.first().filter(|_| sources.len() == 1)?;
        let is_joined =
            into_middle.contains(&(owner, part)) || into_middle.contains(&(part, owner));
        // Linkers put cold code first. Without this, each of two could pass for the other's part.
        let is_part = frames.get(&part)?.is_continued || is_joined && part < owner;
        is_part.then_some((part, owner))
    };
    sources.iter().filter_map(owner).collect()
}

/// Starts a function at each of `nameless`. Gives the addresses and names of those that are no parts.
fn split(
    unit: &mut Unit,
    sites: &Sites,
    nameless: &BTreeSet<u64>,
    owners: &FxHashMap<u64, u64>,
) -> Vec<(u64, String)> {
    let mut functions: Vec<Function> = Vec::new();
    for whole in std::mem::take(&mut unit.functions) {
        let (section, range) = (whole.section, whole.range.clone());
        let later = nameless.range(whole.address.saturating_add(1)..);
        let inside = later
            .filter_map(|start| Some((*start, sites.at(*start)?.offset)))
            .take_while(|(_, at)| range.contains(at));
        functions.push(whole);
        for (address, offset) in inside {
            functions.last_mut().into_iter().for_each(|last| last.range.end = offset);
            functions.push(Function {
                section,
                address,
                range: offset..range.end,
                ..Function::default()
            });
        }
    }
    let mut symbols = Vec::new();
    for function in functions.iter_mut().filter(|it| nameless.contains(&it.address)) {
        function.owner = owners.get(&function.address).copied();
        function.name.clear();
        if function.owner.is_none() {
            function.name = format!("sub_{:x}", function.address);
            unit.sections[function.section].symbols.push((function.address, function.name.clone()));
            symbols.push((function.address, function.name.clone()));
        }
    }
    unit.functions = functions;
    symbols
}

/// Unless it `is_function` for certain, its bits are compared too if its address is taken.
fn add_symbol(image: &mut Image, address: u64, name: String, is_function: bool) -> String {
    let attributes = vec![".type {}, %function".to_owned()];
    let symbol =
        Symbol { name: name.clone(), address, is_function, attributes, ..Symbol::default() };
    image
        .holder(address)
        .into_iter()
        .zip([symbol])
        .for_each(|(at, symbol)| image.sections[at].symbols.push(symbol));
    name
}
