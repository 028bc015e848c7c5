//! `asmcanon diff --build`: builds both sides with the project's own tools, and compares the outputs.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::presenter::Presenter;
use super::sources::Session;
use super::trees::{Names, alias_message, drop_aliases, empty_message};
use super::{progress, some_of};
use crate::compile::build::{Build, Built, Checkout, Output, Script, Tree};
use crate::compile::{Mirror, is_source_text};
use crate::input::Origin;
use crate::parallel::in_order;
use crate::{Comparison, Error, Input, Result};

/// The builds of both sides, and how their outputs compare.
pub struct Round {
    pub built: [Built; 2],
    comparisons: Vec<Result<Comparison>>,
    /// Differences that have no lines.
    unshown: Vec<String>,
    /// How many pairs of outputs there are.
    count: usize,
}

pub fn compare(
    session: &Session,
    command: &str,
    outputs: &[PathBuf],
    presenter: &mut Presenter,
) -> Result<()> {
    if outputs.is_empty() {
        return Err(Error::Usage(
            "--build needs the files or folders to compare, as the build names them".into(),
        ));
    }
    let sides = &session.sides;
    let no_repository =
        || Error::Usage("--build needs git, to tell sources from old outputs".into());
    let tree = Tree::of(sides.repository()?.ok_or_else(no_repository)?)?;
    let has_extra = sides.commands.iter().any(Option::is_some);
    let script = |side: usize| {
        let extra = has_extra.then(|| sides.commands[side].unwrap_or_default());
        Script::new(command, extra, outputs, &tree)
    };
    let scripts = [script(0)?, script(1)?];
    let round = Round::new(session, &tree, [&scripts[0], &scripts[1]], presenter)?;

    let [old, new] = &round.built;
    let is_complete = old.failure.is_none() && new.failure.is_none();
    let is_made = |path: &&PathBuf| {
        old.outputs.iter().chain(&new.outputs).any(|it| it.name.starts_with(path))
    };
    let unmade: Vec<_> = outputs.iter().filter(|path| is_complete && !is_made(path)).collect();
    let is_identical =
        old.outputs.iter().map(|it| &it.content).eq(new.outputs.iter().map(|it| &it.content));
    let ages = [old, new].map(|built| SystemTime::now().duration_since(built.kept_since?).ok());
    round.present(session, presenter)?;

    for path in &unmade {
        presenter.add(Err(Error::refused(path, "neither build made it")))?;
    }
    if is_identical && is_complete && unmade.is_empty() && sides.commands[0] != sides.commands[1] {
        presenter
            .note("the outputs are equal byte for byte: does the build heed --before and --after?");
    }
    if let Some(age) =
        ages.into_iter().flatten().filter(|&age| age > session.started.elapsed()).max()
    {
        presenter.note(format_args!(
            "a build from {} ago is reused; pass --no-cache if it reads files outside the project that have changed",
            indicatif::HumanDuration(age)
        ));
    }
    if sides.revisions[1].is_none() {
        let mut left_out = tree.untracked_files()?;
        left_out.retain(|file| !is_source_text(file) && !looks_built(&tree.root.join(file)));
        if !left_out.is_empty() {
            let list = some_of(left_out.iter().map(|file| file.display()), session.verbose);
            presenter.note_gap(format_args!("not in git, so left out of the build: {list}"));
        }
    }
    presenter.add_failure(session.comparer.search.finish())
}

/// Whether it is a list of dependencies, or starts as binary files do.
fn looks_built(path: &Path) -> bool {
    let head = Input::open(path).and_then(|input| Ok(input.read(0..1 << 10)?.contains(&0)));
    path.extension().is_some_and(|extension| extension == "d") || head.unwrap_or(true)
}

impl Round {
    pub fn new(
        session: &Session,
        tree: &Tree,
        builds: [&dyn Build; 2],
        presenter: &Presenter,
    ) -> Result<Self> {
        let Session { sides, cache, verbose, .. } = session;
        if let Some(repository) = &tree.repository {
            sides
                .revisions
                .iter()
                .flatten()
                .try_for_each(|name| repository.tree(name).map(drop))?;
        }
        let spinner =
            progress::spinner("waiting for another build".into(), presenter.shows_progress());
        let checkout = Checkout::new(tree, cache)?;
        let build = |side: usize| {
            spinner.set_message(format!("building {} ({} of 2)", sides.name(side), side + 1));
            checkout.build(builds[side], sides.revisions[side], cache, *verbose)
        };
        let built = [build(0)?, build(1)?];
        let (copy, directory) = (checkout.root().to_owned(), checkout.directory());
        drop((spinner, checkout));

        let mirror = |side: usize| {
            let revision = tree.repository.as_ref().zip(sides.revisions[side]);
            let revision = revision.filter(|_| session.comparer.view.source);
            revision.map(|(repository, name)| Mirror::new(repository, Some(name), &[])).transpose()
        };
        let mirrors = [mirror(0)?, mirror(1)?];
        let origins = mirrors.each_ref().map(|mirror| {
            let root = mirror.as_ref().map_or(tree.root.clone(), |it| it.locate(&tree.root));
            Origin { directory: directory.clone(), moved: Some((copy.clone(), root)) }
        });
        let mut round = Round { built, comparisons: Vec::new(), unshown: Vec::new(), count: 0 };
        round.compare(session, &origins, presenter)?;
        Ok(round)
    }

    fn compare(
        &mut self,
        session: &Session,
        origins: &[Origin; 2],
        presenter: &Presenter,
    ) -> Result<()> {
        let (comparer, sides) = (session.comparer, &session.sides);
        let mut names: Names<usize> = Names::new();
        let mut files: [std::collections::HashMap<usize, &Output>; 2] = Default::default();
        for (side, built) in self.built.iter().enumerate() {
            for output in built.outputs.iter().filter(|it| session.patterns.admit(&it.name)) {
                names.entry(output.name.clone()).or_default()[side] = Some(output.file);
                files[side].insert(output.file, output);
            }
        }
        // What a failed build lacks was not removed.
        names.retain(|_, pair| {
            (0..2).all(|side| pair[side].is_some() || self.built[side].failure.is_none())
        });
        let title = |side: usize, name: &Path| match sides.labels(side).join(", ") {
            labels if labels.is_empty() => name.display().to_string(),
            labels => format!("{} ({labels})", name.display()),
        };
        let aliases = drop_aliases(&mut names).into_iter();
        self.unshown = aliases
            .map(|(side, name, other)| alias_message(title(side, &name), other.display()))
            .collect();
        for (name, pair) in &names {
            match [0, 1].map(|side| pair[side].map(|file| files[side][&file])) {
                [Some(old), Some(new)] if old.is_executable != new.is_executable => {
                    let owner = title(new.is_executable.into(), name);
                    self.unshown.push(format!("only one side can be executed: {owner}"));
                }
                [Some(only), None] | [None, Some(only)] if only.content.is_empty() => {
                    self.unshown.push(empty_message(title(pair[0].is_none().into(), name)));
                }
                _ => {}
            }
        }
        self.count = names.len();

        let work = |(name, pair): (&PathBuf, &[Option<usize>; 2])| {
            let [old, new] =
                [0, 1].map(|side| pair[side].map_or(&[][..], |file| &files[side][&file].content));
            // Most outputs of a build are equal, and assembly among them need not be read either.
            let may_skip = comparer.view.differences_only && !comparer.search.has_patterns();
            if may_skip && old == new && pair.iter().all(Option::is_some) {
                return Ok(Some(Comparison::of_equal_bytes([0, 1].map(|side| title(side, name)))));
            }
            let input = |side: usize, content: &[u8]| {
                Input::from_bytes(title(side, name), content).with_origin(origins[side].clone())
            };
            let mut comparison = comparer.compare([input(0, old), input(1, new)])?;
            comparison
                .iter_mut()
                .for_each(|it| it.paths = [0, 1].map(|_| format!("{}.s", name.display()).into()));
            Ok(comparison)
        };
        let bar = progress::bar("comparing", names.len(), presenter.shows_progress());
        in_order(names.iter(), names.len(), work, |comparison: Result<Option<Comparison>>| {
            bar.inc(1);
            self.comparisons.extend(comparison.transpose());
            Ok(())
        })
    }

    /// Whether all was built and compared, and nothing differs.
    pub fn is_same(&self) -> bool {
        self.built.iter().all(|built| built.failure.is_none())
            && self.unshown.is_empty()
            && self.comparisons.iter().all(|it| it.as_ref().is_ok_and(Comparison::is_same))
    }

    /// Gives the builds back.
    pub fn present(mut self, session: &Session, presenter: &mut Presenter) -> Result<[Built; 2]> {
        let is_empty = self.count == 0 && self.is_same();
        let differing = self.comparisons.iter().flatten().filter(|it| !it.is_same()).count();
        self.unshown.into_iter().try_for_each(|message| presenter.add_unshown(message))?;
        self.comparisons.into_iter().try_for_each(|comparison| presenter.add(comparison))?;
        for (side, built) in self.built.iter_mut().enumerate() {
            let message = |failure| format!("in {}: {failure}", session.sides.name(side));
            presenter.add_failure(
                built.failure.take().map_or(Ok(()), |it| Err(Error::NotCompared(message(it)))),
            )?;
        }
        match self.count {
            0 if is_empty => {
                presenter.add(Err(Error::NothingToCompare("no output is left".into())))?
            }
            0 => {}
            count => presenter.note(format_args!("outputs that differ: {differing} of {count}")),
        }
        Ok(self.built)
    }
}
