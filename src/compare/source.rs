//! Finds the lines of source behind the changes. They are shown, and never compared.

use super::part::{Part, PartKind, Row};
use super::side::Side;
use crate::analysis::{LineTable, Location};
use crate::input::Origin;
use crate::pipeline::{Module, printable};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};

const MAX_SOURCE_BYTES: u64 = 1 << 24;
const MAX_LINE_CHARS: usize = 160;

#[derive(Default)]
struct Sources {
    table: LineTable,
    /// By the number of the file, for those that are at hand.
    paths: FxHashMap<u32, PathBuf>,
    lines: FxHashMap<u32, Vec<String>>,
}

/// Says whether either text has line information. With `for_every_row`, each row gets its line.
/// Otherwise a run of changes gets its lines once, as comments.
pub fn add_sources(
    sides: &[Side; 2],
    origins: [Option<&Origin>; 2],
    for_every_row: bool,
    parts: &mut [Part],
) -> Result<bool> {
    let Some(dialect) = sides.iter().find_map(|side| Some(side.module?.dialect)) else {
        return Ok(true);
    };
    let is_wanted = |part: &Part| part.kind == PartKind::Function && !part.verdict.is_same();
    if !parts.iter().any(is_wanted) {
        return Ok(true);
    }
    let mut sources =
        [Sources::new(sides[0].module, origins[0])?, Sources::new(sides[1].module, origins[1])?];
    // One file that has been edited between the two builds no longer has the old text.
    let modified =
        |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok();
    let built = sides[0].module.and_then(|module| modified(module.input.name().as_ref()));
    let [old, new] = &mut sources;
    old.paths.retain(|_, path| {
        origins[0].is_some()
            || !new.paths.values().any(|other| other == path)
            || modified(path) <= built
    });

    for part in parts.iter_mut().filter(|part| is_wanted(part)) {
        let starts = [part.old_line, part.new_line].map(Option::unwrap_or_default);
        if for_every_row {
            part.sources = describe_each(&part.rows, starts, &mut sources);
            continue;
        }
        let mut at = 0;
        for run in part.rows.chunk_by(|a, b| a.side().is_some() == b.side().is_some()) {
            let described = describe(run, starts, &mut sources).into_iter();
            let sign = dialect.syntax.comment_sign();
            part.sources
                .extend(described.map(|(row, text)| (at + row, format!("\t{sign} {text}"))));
            at += run.len();
        }
    }
    Ok(sources.iter().any(|sources| !sources.table.is_empty()))
}

/// A row that both sides have goes by the second.
fn describe_each(
    rows: &[Row],
    starts: [u32; 2],
    sources: &mut [Sources; 2],
) -> Vec<(usize, String)> {
    let described = rows.iter().enumerate().filter(|(_, row)| !row.text.ends_with(b":"));
    let described = described.filter_map(|(at, row)| {
        let side = row.side().unwrap_or(1);
        let location = sources[side].table.location(starts[side], row.lines[side]?)?;
        Some((at, sources[side].describe(location)?))
    });
    described.collect()
}

/// The lines of source behind a run of rows, each with the row to stand before.
fn describe(run: &[Row], starts: [u32; 2], sources: &mut [Sources; 2]) -> Vec<(usize, String)> {
    let mut found: [Vec<(usize, String)>; 2] = Default::default();
    let mut seen = rustc_hash::FxHashSet::default();
    for (at, row) in run.iter().enumerate() {
        // A label stands before the directive for the code that follows it.
        let Some(side) = row.side().filter(|_| !row.text.ends_with(b":")) else { continue };
        let location =
            row.lines[side].and_then(|line| sources[side].table.location(starts[side], line));
        if let Some(location) = location.filter(|&location| seen.insert((side, location))) {
            found[side].extend(sources[side].describe(location).map(|text| (at, text)));
        }
    }
    let is_one_sided = run.iter().all(|row| row.side() == run[0].side());
    let [old, new] = found;
    let has = |list: &[(usize, String)], text: &String| list.iter().any(|(_, other)| other == text);
    let old_only = old
        .iter()
        .filter(|(_, text)| !has(&new, text))
        .map(|(at, text)| (*at, format!("old {text}")));
    let others = new.iter().map(|(at, text)| {
        (*at, if has(&old, text) { text.clone() } else { format!("new {text}") })
    });
    // Removed and added lines stay together, so that a reader can compare them.
    old_only.chain(others).map(|(at, text)| (if is_one_sided { at } else { 0 }, text)).collect()
}

impl Sources {
    fn new(module: Option<&Module>, origin: Option<&Origin>) -> Result<Self> {
        let Some(Module { dialect, input, .. }) = module else { return Ok(Sources::default()) };
        let table = match &input.listed.locations[..] {
            [] => LineTable::read(dialect, BufReader::new(input.reader())),
            locations => Ok(LineTable::listed(locations)),
        };
        let table = table.map_err(Error::file(input.name()))?;
        let folder = Path::new(input.name()).parent().unwrap_or(Path::new(""));
        let find = |(&number, (name, path)): (&u32, &(String, PathBuf))| {
            let is_source = |path: &PathBuf| {
                fs::metadata(path)
                    .is_ok_and(|found| found.is_file() && found.len() <= MAX_SOURCE_BYTES)
            };
            let found = match origin {
                Some(origin) => Some(origin.locate(path)).filter(is_source),
                None => [path.clone(), folder.join(name), name.into()].into_iter().find(is_source),
            }?;
            Some((number, fs::canonicalize(found).ok()?))
        };
        Ok(Sources {
            paths: table.files.iter().filter_map(find).collect(),
            table,
            lines: FxHashMap::default(),
        })
    }

    fn describe(&mut self, (file, line): Location) -> Option<String> {
        let (name, _) = self.table.files.get(&file)?;
        let lines = self.lines.entry(file).or_insert_with(|| {
            let bytes =
                self.paths.get(&file).and_then(|path| fs::read(path).ok()).unwrap_or_default();
            let shown =
                |line: &str| line.trim().replace('\t', " ").chars().take(MAX_LINE_CHARS).collect();
            String::from_utf8_lossy(&bytes).lines().map(shown).collect()
        });
        let text = lines.get(line as usize - 1).map_or(String::new(), |text| format!(": {text}"));
        Some(printable(format!("{name}:{line}{text}").as_bytes()))
    }
}
