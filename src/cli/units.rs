//! `asmcanon diff -p BUILD`: compares every unit of a compilation database that a change reaches.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::builds::{self, Outcome, Side, Source};
use super::presenter::Presenter;
use super::sides::{changed_paths, is_document};
use super::sources::Session;
use super::{progress, some_of};
use crate::compile::{Aliases, Database, Job, Line, Mirror, Project, Runner, Scanner, is_header};
use crate::compile::{build::Tree, is_source_text, key_of};
use crate::parallel::in_order_on;
use crate::{Comparison, Error, Result};

/// One entry of the database, with its job for each side.
struct Unit {
    source: PathBuf,
    jobs: [Job; 2],
}

#[derive(Default)]
struct Finding {
    /// On either side.
    files_read: Vec<PathBuf>,
    /// It may read others too, as through `.incbin`.
    reads_more: bool,
    /// `None` if the change does not reach the unit.
    outcome: Option<Outcome>,
}

struct Units<'a> {
    session: &'a Session<'a>,
    here: PathBuf,
    /// The operands, as absolute paths. A folder or a source selects sources, and a header the
    /// units that read it.
    places: Vec<PathBuf>,
    headers: Vec<PathBuf>,
}

pub fn compare(
    session: &Session,
    database: &Database,
    line: &Line,
    operands: &[PathBuf],
    presenter: &mut Presenter,
) -> Result<()> {
    let real = |path: &Path| fs::canonicalize(path).map_err(Error::file(path.display()));
    let operands = operands.iter().map(|operand| real(operand)).collect::<Result<Vec<_>>>()?;
    let (headers, places) = operands.into_iter().partition(|operand| is_header(operand));
    let run = Units { session, here: real(Path::new("."))?, places, headers };
    let (units, foreign) = run.select(database, line, presenter)?;

    let tree = session.sides.repository()?.map(Tree::of).transpose()?;
    let repository = tree.as_ref().and_then(|tree| tree.repository.as_ref());
    let (mut roots, mut new_files) = (Vec::new(), Vec::new());
    if let Some(tree @ Tree { root, .. }) = &tree {
        roots.push(root.clone());
        roots.extend((!database.folder.starts_with(root)).then(|| database.folder.clone()));
        // A file that git does not know yet is in no revision, unless the build has generated it.
        let is_generated =
            |file: &Path| file.starts_with(&database.folder) && !root.starts_with(&database.folder);
        new_files.extend(tree.untracked_files()?.into_iter().map(|file| root.join(file)));
        new_files.retain(|file| !is_generated(file));
    }
    let runner = Runner::in_parallel(session.verbose);
    let project = Project::new(&runner, &session.cache, roots);
    let jobs: Vec<&Job> = units.iter().flat_map(|unit| &unit.jobs).collect();
    let mirror = |side: usize| {
        let revision = repository.zip(session.sides.revisions[side]);
        revision
            .map(|(repository, name)| Mirror::without(repository, Some(name), &jobs, &new_files))
            .transpose()
    };
    let mirrors = [mirror(0)?, mirror(1)?];
    let scanners = mirrors.each_ref().map(|mirror| project.side(mirror.as_ref()));

    let mut tally = Tally::default();
    let bar = progress::bar("compiling", units.len(), presenter.shows_progress());
    let work = |unit: &Unit| {
        let finding = run.examine(unit, &scanners);
        bar.inc(1);
        (unit.source.clone(), finding)
    };
    in_order_on(units.iter(), session.jobs.min(units.len()), work, |(source, finding)| {
        bar.suspend(|| tally.add(source, finding, presenter))
    })?;
    drop(bar);

    tally.notes.iter().for_each(|note| presenter.note(note));
    mirrors
        .iter()
        .flatten()
        .filter_map(|it| builds::borrowed(it, session.verbose))
        .for_each(|it| presenter.note(it));
    if !foreign.is_empty() {
        let list = some_of(foreign.iter().map(|path| path.display()), session.verbose);
        let reason = match session.to_sass {
            true => "having no SASS",
            false => "being in no language that asmcanon compiles",
        };
        presenter.note_gap(format_args!("not compared, {reason}: {list}"));
    }
    if let Some(Tree { root, .. }) = &tree {
        let mut changed = changed_paths(&session.sides.changes(repository)?);
        changed.retain(|path| tally.reads_more || !is_document(path));
        let is_against_work_tree = matches!(session.sides.revisions, [Some(_), None]);
        let new_sources = new_files.iter().filter(|it| is_against_work_tree && is_source_text(it));
        let changed = changed.iter().map(|path| root.join(path)).chain(new_sources.cloned());
        tally.objections.extend(run.unread(changed, &tally));
    }
    presenter.add_gaps(std::mem::take(&mut tally.objections))?;
    presenter.note(format_args!("the change reaches {} of {} units", tally.reached, units.len()));
    for pattern in session.comparer.search.missing() {
        let message = format!("no function matches {pattern} in the units that the change reaches");
        presenter.add(Err(Error::NotCompared(message)))?;
    }
    Ok(())
}

impl Units<'_> {
    /// From the current folder, if it is below that.
    fn short<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.here).unwrap_or(path)
    }

    fn is_selected(&self, path: &Path) -> bool {
        let is_placed = self.places.is_empty() || self.places.iter().any(|it| path.starts_with(it));
        is_placed && self.session.patterns.admit(self.short(path))
    }

    /// The units to look at, and the sources that cannot be compiled to what is asked for.
    fn select(
        &self,
        database: &Database,
        common: &Line,
        presenter: &mut Presenter,
    ) -> Result<(Vec<Unit>, BTreeSet<PathBuf>)> {
        let own = [self.session.sides.line(0)?, self.session.sides.line(1)?];
        let (mut units, mut foreign) = (Vec::new(), BTreeSet::new());
        let mut entries = database.units();
        entries.retain(|(source, _)| self.is_selected(source));
        for (source, line) in entries {
            let jobs = line.and_then(|line| {
                let job = |own: &Line| {
                    Job::new(&[line.clone(), common.clone(), own.clone()], Some(&source))
                };
                Ok([job(&own[0])?, job(&own[1])?])
            });
            match jobs {
                Ok([mut before, mut after]) => {
                    if self.session.to_sass
                        && !(before.compile_on_to_sass() && after.compile_on_to_sass())
                    {
                        foreign.insert(self.short(&source).to_owned());
                        continue;
                    }
                    Aliases::apply(&mut before, &mut after);
                    units.push(Unit {
                        source,
                        jobs: [before, after].map(|job| self.session.prepared(job)),
                    });
                }
                Err(_) if !Job::could_compile(&source) => {
                    _ = foreign.insert(self.short(&source).to_owned())
                }
                Err(error) => {
                    presenter.add(Err(Error::refused(self.short(&source), error.to_string())))?
                }
            }
        }
        if units.is_empty() {
            return Err(Error::NothingToCompare(
                "no unit of the database is left to compile".into(),
            ));
        }
        Ok((units, foreign))
    }

    fn examine(&self, unit: &Unit, scanners: &[Scanner; 2]) -> Result<Finding> {
        let exists = scanners.each_ref().map(|scanner| match scanner.mirror {
            Some(mirror) => mirror.locate(&unit.source).exists(),
            None => unit.source.exists(),
        });
        if exists == [false; 2] && scanners[1].mirror.is_none() {
            let reason = "there is no such file: build the project, or configure it again";
            return Err(Error::refused(self.short(&unit.source), reason));
        }
        let new = exists[1].then(|| scanners[1].scan(&unit.jobs[1], None)).transpose()?;
        let old = exists[0].then(|| scanners[0].scan(&unit.jobs[0], new.as_ref())).transpose()?;
        let scans = [old, new];
        let read = scanners
            .iter()
            .zip(&scans)
            .filter_map(|(scanner, scan)| Some(scanner.files_read(scan.as_ref()?)));
        let files_read: Vec<PathBuf> = read.flatten().collect();
        let reads_more = scans.iter().flatten().any(|scan| scan.reads_more());
        let is_reached = match &scans {
            [Some(old), Some(new)] => !old.gives_same_code_as(new),
            _ => exists.contains(&true),
        };
        let is_asked =
            self.headers.is_empty() || self.headers.iter().any(|it| files_read.contains(it));
        if !is_reached || !is_asked {
            return Ok(Finding { files_read, reads_more, outcome: None });
        }
        let side = |side: usize| {
            let (name, labels) = (self.short(&unit.source), self.session.sides.labels(side));
            let Some(scan) = &scans[side] else { return Side::Absent(name, labels) };
            let (job, scanner) = (&unit.jobs[side], &scanners[side]);
            let compile = Box::new(move |product| {
                let mut outputs = scanner.compile(job, scan, product)?;
                outputs.iter_mut().for_each(|output| output.source = name.to_owned());
                Ok(outputs)
            });
            Side::Source(Source { job, mirror: scanner.mirror, labels, compile })
        };
        let outcome = builds::compare(&[side(0), side(1)], self.session.comparer)?;
        Ok(Finding { files_read, reads_more, outcome: Some(outcome) })
    }

    /// A message for the changed files that no unit has read: a script may act on flags or on
    /// generated code, and a source may belong to another build.
    fn unread(&self, changed: impl Iterator<Item = PathBuf>, tally: &Tally) -> Option<String> {
        let is_asked = |path: &PathBuf| match self.headers.is_empty() {
            true if is_source_text(path) => self.is_selected(path),
            // A script may bear on any unit.
            true => !self.session.patterns.bar(self.short(path)),
            false => self.headers.contains(path),
        };
        let unread: Vec<PathBuf> =
            changed.filter(|it| is_asked(it) && !tally.files_read.contains(it)).collect();
        let list =
            some_of(unread.iter().map(|path| self.short(path).display()), self.session.verbose);
        (!unread.is_empty()).then(|| {
            format!("not compared, since no unit reads them: the changes to {list}. --build sees all that the build does")
        })
    }
}

/// What the units have come to so far.
#[derive(Default)]
struct Tally {
    reached: usize,
    files_read: HashSet<PathBuf>,
    reads_more: bool,
    /// A source that is compiled into two libraries often gives the same changes twice.
    shown: HashSet<(PathBuf, u128)>,
    notes: BTreeSet<String>,
    objections: BTreeSet<String>,
}

impl Tally {
    fn add(
        &mut self,
        source: PathBuf,
        finding: Result<Finding>,
        presenter: &mut Presenter,
    ) -> Result<()> {
        self.files_read.insert(source.clone());
        let Finding { files_read, reads_more, outcome } = match finding {
            Ok(finding) => finding,
            Err(error) => {
                self.reached += 1;
                return presenter.add(Err(error));
            }
        };
        self.files_read.extend(files_read);
        self.reads_more |= reads_more;
        let Some(outcome) = outcome else { return Ok(()) };
        self.reached += 1;
        self.notes.extend(outcome.notes);
        self.objections.extend(outcome.objections);
        for comparison in outcome.comparisons {
            if self.shown.insert((source.clone(), changes_digest(&comparison)?)) {
                presenter.add(Ok(comparison))?;
            }
        }
        Ok(())
    }
}

/// Of the names of the sides, the parts that differ and the changed lines.
fn changes_digest(comparison: &Comparison) -> Result<u128> {
    let mut diff = Vec::new();
    comparison.write_unified(0, &mut diff)?;
    let lines = diff.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"@@"));
    let parts = comparison.parts().iter().filter(|part| !part.verdict.is_same());
    let parts: Vec<_> = parts.map(|part| &part.name).collect();
    Ok(key_of((&comparison.names, parts, lines.collect::<Vec<_>>())))
}
