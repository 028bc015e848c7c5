//! Reads the directives that tie instructions to lines of source files.

use crate::rules::Dialect;
use rustc_hash::FxHashMap;
use std::io::{self, BufRead};
use std::path::PathBuf;

/// A file's number and a line in it.
pub type Location = (u32, u32);

#[derive(Default)]
pub struct LineTable {
    /// By number: the name as the compiler was given it, and the path that it stood for.
    pub files: FxHashMap<u32, (String, PathBuf)>,
    /// From which line of the assembly on each location holds.
    locations: Vec<(u32, Location)>,
}

impl LineTable {
    pub fn read(dialect: &Dialect, text: impl BufRead) -> io::Result<Self> {
        let rules = &dialect.facts.written.source;
        let mut table = LineTable::default();
        let mut folder = PathBuf::new();
        // Inlined code from another file goes by the line that called it.
        let mut callers: FxHashMap<Vec<u32>, Location> = FxHashMap::default();
        for (number, line) in (1..).zip(text.split(b'\n')) {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            let Some((directive, rest)) = line.trim_start().split_once([' ', '\t']) else {
                continue;
            };
            if let Some(&skipped) = rules.lines.get(directive) {
                let place: Vec<u32> = numbers(rest).skip(skipped.into()).collect();
                let [file, line, ..] = place[..] else { continue };
                let mark = rules.inlined.as_ref().and_then(|mark| rest.split_once(mark.as_str()));
                let caller =
                    mark.and_then(|(_, at)| callers.get(&numbers(at).collect::<Vec<u32>>()));
                let shown =
                    caller.copied().filter(|caller| caller.0 != file).unwrap_or((file, line));
                if rules.inlined.is_some() {
                    callers.insert(place, shown);
                }
                table.locations.push((number, shown));
            } else if let Some(&most) = rules.files.get(directive)
                && let Some(file) = numbers(rest).next()
            {
                let strings = rest.split('"').skip(1).step_by(2).take(most.into());
                let mut parts: Vec<String> = strings.map(unescaped).collect();
                let Some(name) = parts.pop() else { continue };
                let own_folder = parts.pop().unwrap_or_default();
                // File 0 names the folder that the compiler ran in.
                if file == 0 {
                    folder = own_folder.clone().into();
                }
                let path = folder.join(own_folder).join(&name);
                table.files.insert(file, (name, path));
            }
        }
        Ok(table)
    }

    /// The table for what a disassembler has printed; see `Listed::locations`.
    pub fn listed(locations: &[(u32, Option<(String, u32)>)]) -> Self {
        let (mut table, mut numbers) = (LineTable::default(), FxHashMap::default());
        for (from, location) in locations {
            let location = location.as_ref().map_or((u32::MAX, 1), |(path, line)| {
                let count = numbers.len() as u32;
                (*numbers.entry(path).or_insert(count), *line)
            });
            table.locations.push((*from, location));
        }
        table.locations.sort_by_key(|&(from, _)| from);
        for (path, number) in numbers {
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
            table.files.insert(number, (name.to_owned(), path.into()));
        }
        table
    }

    pub fn is_empty(&self) -> bool {
        self.locations.is_empty()
    }

    /// The location of `line` of the assembly, in a function that starts on line `start`.
    pub fn location(&self, start: u32, line: u32) -> Option<Location> {
        let above = self.locations.partition_point(|&(from, _)| from <= line);
        let own = self.locations[..above].iter().rev().take_while(|&&(from, _)| from >= start);
        // Line 0 marks what the compiler made up; the line before is the best guess.
        own.map(|&(_, location)| location).take(8).find(|&(_, line)| line != 0)
    }
}

/// The numbers that `text` starts with.
fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split([' ', '\t', '\r', ','])
        .filter(|word| !word.is_empty())
        .map_while(|word| word.parse().ok())
}

fn unescaped(text: &str) -> String {
    let bytes = crate::syntax::unescaped(text.as_bytes());
    bytes.map_or(text.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
}
