//! `-- cargo build`: compares or prints the assembly of a workspace's crates, and says what has none.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::presenter::Presenter;
use super::projects::Round;
use super::sides::{Sides, changed_paths, is_document};
use super::sources::Session;
use super::{progress, some_of};
use crate::compile::build::{Built, Cargo, Checkout, Tree};
use crate::compile::rust_source::{Definitions, Function, functions};
use crate::compile::{Cache, Line, includes_files};
use crate::git::repository::Change;
use crate::git::revisions;
use crate::{Error, Result};

/// More functions than this get one message for all.
const MAX_EXPLAINED: usize = 3;

pub fn compare(session: &Session, line: &Line, presenter: &mut Presenter) -> Result<()> {
    let (sides, search) = (&session.sides, &session.comparer.search);
    let cargo = |side: usize| -> Result<Cargo> {
        let mut cargo = Cargo::new(&[line.clone(), sides.line(side)?])?;
        let lines = "-Cdebuginfo=line-tables-only".to_owned();
        cargo.rustc_flags.extend(session.comparer.view.source.then_some(lines));
        Ok(cargo)
    };
    let mut cargos = [cargo(0)?, cargo(1)?];
    let tree = tree(sides, &cargos[1])?;
    let changes = sides.changes(tree.repository.as_ref())?;
    let mut round = Round::new(session, &tree, [&cargos[0], &cargos[1]], presenter)?;
    let mut codeless = changed_without_code(&tree, &changes, &round.built)?;

    // A constant or a macro can change a function that has no code, as an edit of its own can.
    let may_hide = match search.has_patterns() {
        true => search
            .patterns()
            .iter()
            .flat_map(|it| named(it, &tree, &round.built))
            .any(|(_, it)| !it.is_generic),
        false => {
            let (sources, changed) = (sources(&round.built), changed_paths(&changes));
            let has_change = changed.iter().any(|it| !is_document(it) || sources.contains(&**it));
            round.is_same() && (has_change || sides.commands[0] != sides.commands[1])
        }
    };
    let has_library =
        round.built.iter().flat_map(|it| &it.outputs).any(|it| it.name.ends_with("lib"));
    if may_hide && has_library && round.built.iter().all(|built| built.failure.is_none()) {
        cargos.iter_mut().for_each(|cargo| cargo.all_functions = true);
        let further = Round::new(session, &tree, [&cargos[0], &cargos[1]], presenter)?;
        codeless = changed_without_code(&tree, &changes, &further.built)?;
        if !further.is_same() || search.has_patterns() {
            presenter.note(super::builds::ALL_FUNCTIONS_NOTE);
            round = further;
        }
    }
    let is_complete = round.built.iter().all(|built| built.failure.is_none());
    let built = round.present(session, presenter)?;
    if is_complete {
        if search.has_patterns() {
            // A pattern that has matched nothing gets its error below.
            let (all, missing) = (search.patterns(), search.missing());
            let found = || all.iter().filter(|it| !missing.contains(it));
            codeless.retain(|(_, function)| found().any(|it| may_mean(it, function)));
        }
        // A program has all the code that it can run, but a library's users may compile more.
        let libraries =
            built.iter().flat_map(|it| &it.outputs).filter(|it| it.name.ends_with("lib"));
        let exported: HashSet<&PathBuf> = libraries.flat_map(|it| &it.sources).collect();
        let (unseen, inlined): (Vec<_>, Vec<_>) = codeless
            .into_iter()
            .partition(|(path, it)| exported.contains(path) && (it.is_generic || it.is_public));
        explain(&inlined, session.verbose).iter().for_each(|note| presenter.note(note));
        presenter.add_gaps(explain(&unseen, session.verbose))?;
        presenter.add_gaps(gaps(&built, &changes, session))?;
        if presenter.is_all_same() {
            presenter.note(
                "not compared: generic functions, constants and macros that no crate here uses",
            );
        }
    }
    search.missing().iter().try_for_each(|it| presenter.add(Err(no_match(it, &tree, &built))))
}

/// Messages for changed functions that have no code.
fn explain(functions: &[(PathBuf, Function)], verbose: bool) -> Vec<String> {
    if functions.len() > MAX_EXPLAINED && !verbose {
        let list = some_of(functions.iter().map(|(_, function)| function), false);
        return vec![format!(
            "changed, but generic or inlined, and so without code of their own: {list}"
        )];
    }
    let say = |(path, function): &(PathBuf, Function)| {
        format!("{}: the changed {}", path.display(), function.explanation())
    };
    functions.iter().map(say).collect()
}

/// Builds the work tree, for `asmcanon compile`.
pub fn build(line: Line, cache: &Cache, verbose: bool) -> Result<(Tree, Built)> {
    let cargo = Cargo::new(&[line])?;
    let tree = tree(&Sides::new(None, [None; 2])?, &cargo)?;
    let _spinner = progress::spinner("building".into(), !verbose);
    let mut built = Checkout::new(&tree, cache)?.build(&cargo, None, cache, verbose)?;
    match built.failure.take() {
        Some(failure) => Err(failure.into()),
        None if built.outputs.is_empty() => {
            Err(Error::NotCompared("cargo built no crate of this project".into()))
        }
        None => Ok((tree, built)),
    }
}

/// Without revisions, a workspace need not be in git, or may be ignored there.
fn tree(sides: &Sides, cargo: &Cargo) -> Result<Tree> {
    let tree = match sides.repository()?.map(Tree::of).transpose()? {
        Some(tree) if sides.revisions[0].is_some() => return Ok(tree),
        other => other,
    };
    let workspace = Tree::at(&cargo.workspace_root()?)?;
    let tracks = |tree: &Tree| {
        let manifest = workspace.root.join("Cargo.toml");
        tree.tracked_files()
            .is_ok_and(|files| files.iter().any(|it| tree.root.join(it) == manifest))
    };
    Ok(tree.filter(tracks).unwrap_or(workspace))
}

fn sources(builds: &[Built]) -> BTreeSet<&Path> {
    let outputs = builds.iter().flat_map(|built| &built.outputs);
    outputs.flat_map(|output| &output.sources).map(PathBuf::as_path).collect()
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

fn definitions(builds: &[Built]) -> Definitions {
    let mut definitions = Definitions::default();
    builds.iter().flat_map(|built| &built.outputs).for_each(|it| definitions.add(&it.content));
    definitions
}

/// The functions that were edited, added or removed, and that have code on neither side.
fn changed_without_code(
    tree: &Tree,
    changes: &[Change],
    builds: &[Built],
) -> Result<Vec<(PathBuf, Function)>> {
    let Some(repository) = &tree.repository else { return Ok(Vec::new()) };
    let (sources, definitions) = (sources(builds), definitions(builds));
    let mut found = Vec::new();
    for change in changes.iter().filter(|it| is_rust(&it.path) && sources.contains(&*it.path)) {
        let [old, new] = revisions::sides(repository, change, ["", ""])?;
        let read = |text: crate::Input| Ok::<_, Error>(functions(&text.read(0..text.len())?));
        let (old, new) = (read(old)?, read(new)?);
        let [in_old, in_new] = [&old, &new].map(|all| all.iter().collect::<HashSet<_>>());
        let changed = new.iter().filter(|it| !in_old.contains(it));
        let changed = changed.chain(old.iter().filter(|it| !in_new.contains(it)));
        let mut seen = HashSet::new();
        let changed =
            changed.filter(|it| seen.insert((&it.owner, &it.name)) && !definitions.has(it));
        found.extend(changed.map(|function| (change.path.clone(), function.clone())));
    }
    Ok(found)
}

/// The functions of the work tree that have no code in `builds`.
pub fn without_code(tree: &Tree, builds: &[Built]) -> Vec<(PathBuf, Function)> {
    let definitions = definitions(builds);
    let of_file = |path: &Path| {
        let all = functions(&fs::read(tree.root.join(path)).unwrap_or_default()).into_iter();
        all.filter(|it| !definitions.has(it)).map(|it| (path.to_owned(), it)).collect::<Vec<_>>()
    };
    sources(builds).into_iter().filter(|path| is_rust(path)).flat_map(of_file).collect()
}

/// Those of them that a pattern of `--function` may mean.
fn named(pattern: &str, tree: &Tree, builds: &[Built]) -> Vec<(PathBuf, Function)> {
    let mut all = without_code(tree, builds);
    all.retain(|(_, function)| may_mean(pattern, function));
    all
}

fn may_mean(pattern: &str, function: &Function) -> bool {
    let name = glob::Pattern::new(pattern.rsplit("::").next().unwrap_or(pattern));
    name.is_ok_and(|name| name.matches(&function.name))
}

/// The error for a pattern that has matched nothing, with the cause if the source shows it.
pub fn no_match(pattern: &str, tree: &Tree, builds: &[Built]) -> Error {
    match named(pattern, tree, builds).first() {
        Some((path, function)) => Error::refused(path, function.explanation()),
        None => Error::NoSuchFunction { name: None, pattern: pattern.into() },
    }
}

/// What differs between the builds, and is in no output.
fn gaps(built: &[Built; 2], changes: &[Change], session: &Session) -> Vec<String> {
    let mut gaps = Vec::new();
    let mut add = |start: &str, items: BTreeSet<String>, end: &str| {
        let list = some_of(items.iter(), session.verbose);
        gaps.extend((!items.is_empty()).then(|| format!("not compared: {start}{list}{end}")));
    };
    let advice = "; --build compares linked programs";

    let [old, new] =
        built.each_ref().map(|built| built.dependencies.iter().collect::<BTreeSet<_>>());
    let dependencies = old.symmetric_difference(&new).map(|it| it.name.clone()).collect();
    add("the code of dependencies that differ: ", dependencies, advice);

    let names =
        built.each_ref().map(|it| it.outputs.iter().map(|it| &it.name).collect::<HashSet<_>>());
    let [old, new]: [BTreeSet<(&Path, &str)>; 2] = built.each_ref().map(|built| {
        let paired =
            built.outputs.iter().filter(|it| names.iter().all(|all| all.contains(&it.name)));
        paired
            .flat_map(|it| it.late_arguments.iter().map(|text| (&*it.name, text.as_str())))
            .collect()
    });
    let late = old.symmetric_difference(&new).map(|&(_, text)| text.to_owned()).collect();
    add("the effect of ", late, &format!(" on linking{advice}"));

    // Linker scripts, native libraries and `.incbin` bring in files that rustc does not list.
    let reads_more = built.iter().flat_map(|built| &built.outputs).any(|output| {
        let is_input = |text: &String| text.contains("link-arg") || text.starts_with("-l");
        output.late_arguments.iter().any(is_input) || includes_files(&output.content)
    });
    let sources = sources(built);
    // What cargo's own files change shows in the arguments and the dependencies.
    let is_explained = |path: &Path| {
        ["Cargo.toml", "Cargo.lock"].iter().any(|it| path.ends_with(it))
            || !reads_more && is_document(path)
    };
    let mut unread = changed_paths(changes);
    unread.retain(|it| !sources.contains(&**it) && !is_explained(it) && !session.patterns.bar(it));
    let unread = unread.iter().map(|path| path.display().to_string()).collect();
    add("the changes to ", unread, ", which no crate of this build reads");
    gaps
}

pub fn misplaced_selection() -> Error {
    Error::Usage("cargo takes no files, and its own -p goes after the word cargo".into())
}
