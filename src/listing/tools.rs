//! Runs the installed tools on a binary file: its disassembler, or what unpacks its device code.

use super::image;
use crate::interrupt::{self, Folder, Terminal};
use crate::parallel::in_order;
use crate::rules::glob::Globs;
use crate::{BinaryError, Error, Input, Options, Result};
use object::{Object, ObjectSection, ObjectSymbol};
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Not a rule file: nothing that a user or a repository supplies can name a program.
static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let table = include_str!("../../rules/tools/disassemblers.yaml");
    serde_yaml::from_str(table).expect("every test of a binary file reads the table")
});
/// The name under which a tool sees its input, whatever the real one is.
const FILE_NAME: &str = "input";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tool {
    /// The kinds of file that it reads, with `_` between format and machine.
    files: String,
    /// Only files with one of these sections or common symbols.
    has: Option<String>,
    /// The environment variable that names the program.
    variable: Option<String>,
    /// The first of these that is installed and accepts the file is used. With none, the file
    /// passes through.
    programs: String,
    arguments: String,
    /// Further arguments, by the variant of the dialect that the user asks for.
    variants: BTreeMap<String, String>,
    if_clear: Option<ClearBit>,
    /// Further arguments that make it print the lines of source.
    source_lines: String,
    /// It writes the images in the sections of `has` into its folder, each under a name that ends
    /// in its architecture and an extension.
    unpacks: bool,
    /// A user who asks for this dialect wants those images without the host's code.
    dialect: Option<String>,
    /// It prints no address of data, so it can be given a copy that it reads faster.
    moves_data: bool,
    /// It prints the data too.
    complete: bool,
    /// Where to get it.
    package: String,
}

/// Further arguments for a file that has such symbols, if the bit is clear in the data of each.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClearBit {
    symbols: String,
    byte: u64,
    mask: u8,
    arguments: String,
}

impl ClearBit {
    fn holds(&self, bytes: &[u8]) -> bool {
        let Ok(file) = object::File::parse(bytes) else { return false };
        let names = Globs::new(&self.symbols);
        let all = file.symbols().chain(file.dynamic_symbols());
        let named = all.filter(|symbol| symbol.name_bytes().is_ok_and(|name| names.matches(name)));
        let byte_of = |symbol: object::Symbol| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let at = symbol.address().checked_sub(section.address())?.checked_add(self.byte)?;
            section.data().ok()?.get(usize::try_from(at).ok()?).copied()
        };
        named.filter_map(byte_of).map(|byte| byte & self.mask).max() == Some(0)
    }
}

pub struct Dump {
    pub listing: Input,
    /// The listing has the data too.
    pub is_complete: bool,
    pub program: String,
    /// What to install so that the device code in it is read.
    pub lacks: Option<String>,
}

pub struct Unpacked {
    /// Those of the input.
    pub bytes: Vec<u8>,
    /// Globs for the sections that held the files.
    pub sections: String,
    /// It has host code, and that is wanted.
    pub has_host: bool,
    pub files: Vec<(String, Vec<u8>)>,
}

/// The bytes of `input`, if it starts as a binary file of a known format does.
pub fn binary(input: &Input) -> Result<Option<Cow<'_, [u8]>>> {
    let head = input.read(0..super::HEAD_BYTES)?;
    if head.starts_with(&object::archive::THIN_MAGIC) {
        return Err(BinaryError::ThinArchive.of(input.name()));
    }
    let is_binary = head.contains(&0) && object::FileKind::parse(&*head).is_ok()
        || head.starts_with(&object::archive::MAGIC)
        || head.starts_with(&super::fatbin::MAGIC)
        || head.starts_with(super::bundle::MAGIC);
    is_binary.then(|| input.read(0..input.len())).transpose()
}

/// The entries of the table for a file, in their order.
fn fitting(bytes: &[u8]) -> Vec<&'static Tool> {
    let Some(image::Outline { kind, names }) = image::outline(bytes) else { return Vec::new() };
    let has = |wanted: &String| {
        let wanted = Globs::new(wanted);
        names.iter().any(|name| wanted.matches(name.as_bytes()))
    };
    let reads = |tool: &&Tool| Globs::new(&tool.files).matches(kind.as_bytes());
    TOOLS.iter().filter(reads).filter(|tool| tool.has.iter().all(has)).collect()
}

/// `None` if it holds no device code, or if the tool is missing and there is host code to read.
pub fn unpack(options: &Options, input: &Input, bytes: Cow<[u8]>) -> Result<Option<Unpacked>> {
    let tools = fitting(&bytes);
    let Some(tool) = tools.first().filter(|tool| tool.unpacks) else { return Ok(None) };
    let wanted = options.dialect.as_deref().and_then(|wanted| wanted.split('+').next());
    let has_host = !bytes.starts_with(&super::fatbin::MAGIC)
        && (wanted.is_none() || wanted != tool.dialect.as_deref());
    let run = Run::new(options, input.name(), &bytes)?;
    if run.first_that_works(tool)?.is_none() {
        return if has_host { Ok(None) } else { Err(run.missing(tool)) };
    }
    let read = |file: OsString| {
        Ok((file.to_string_lossy().into_owned(), fs::read(run.folder.path().join(&file))?))
    };
    let files = unpacked(run.folder.path()).and_then(|files| files.into_iter().map(read).collect());
    let (files, sections) = (files.map_err(blame(input.name()))?, tool.has.clone());
    Ok(Some(Unpacked {
        bytes: bytes.into_owned(),
        sections: sections.unwrap_or_default(),
        has_host,
        files,
    }))
}

/// One listing of `files`, which are for one machine. `None` if the table has no tool for them.
pub fn disassemble(options: &Options, name: &str, files: &[&[u8]]) -> Result<Option<Dump>> {
    let tools = files.first().map_or(Vec::new(), |first| fitting(first));
    let disassembler = tools.iter().find(|tool| !tool.unpacks);
    let Some(tool) = disassembler.filter(|tool| !tool.programs.is_empty()) else { return Ok(None) };
    let work = |bytes: &&[u8]| {
        let moved = tool.moves_data.then(|| image::with_data_apart(bytes));
        let run = Run::new(options, name, moved.as_deref().unwrap_or(bytes))?;
        run.first_that_works(tool)?.ok_or_else(|| run.missing(tool))
    };
    let (mut joined, mut program): (Option<File>, String) = Default::default();
    in_order(files.iter(), files.len(), work, |done| {
        let mut printed;
        (program, printed) = done?;
        match &mut joined {
            Some(all) => printed.rewind().and_then(|()| io::copy(&mut printed, all)).map(drop),
            None => printed.seek(io::SeekFrom::End(0)).map(|_| joined = Some(printed)),
        }
        .map_err(blame(name))
    })?;
    let Some(mut joined) = joined else { return Ok(None) };
    joined.rewind().map_err(blame(name))?;
    let lacks = tools.iter().find(|tool| tool.unpacks).map(|tool| tool.package.clone());
    let listing = Input::from_file(name.to_owned(), joined)?;
    Ok(Some(Dump { listing, is_complete: tool.complete, program, lacks }))
}

fn blame(name: &str) -> impl FnOnce(io::Error) -> Error {
    Error::file(format!("{name}: copying to {}", std::env::temp_dir().display()))
}

/// In the order of the numbers in their names.
fn unpacked(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut files = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name()))
        .collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file != FILE_NAME);
    files.sort_by_key(|file| {
        let numbers = file
            .to_string_lossy()
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|n| n.parse().ok())
            .collect::<Vec<u64>>();
        (numbers, file.clone())
    });
    Ok(files)
}

impl Tool {
    /// The one that the user names, or else those of the table.
    fn programs(&self) -> Vec<OsString> {
        let chosen =
            self.variable.as_ref().and_then(std::env::var_os).filter(|name| !name.is_empty());
        let listed = || self.programs.split_whitespace().map(OsString::from).collect();
        chosen.map_or_else(listed, |chosen| vec![chosen])
    }

    fn failure(&self, cause: String, name: &str) -> Error {
        let (package, variable) = (self.package.clone(), self.variable.clone());
        BinaryError::NoDisassembler { cause, package, variable }.of(name)
    }
}

/// A copy of one file, in a folder of its own.
struct Run<'a> {
    options: &'a Options,
    name: &'a str,
    bytes: &'a [u8],
    folder: Folder,
}

impl<'a> Run<'a> {
    fn new(options: &'a Options, name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        let folder = Folder::new().map_err(blame(name))?;
        fs::write(folder.path().join(FILE_NAME), bytes).map_err(blame(name))?;
        Ok(Run { options, name, bytes, folder })
    }

    /// The name of the program, and what it has printed. `None` if none is installed.
    fn first_that_works(&self, tool: &Tool) -> Result<Option<(String, File)>> {
        let mut refusal = None;
        for program in tool.programs() {
            let shown = program.to_string_lossy().into_owned();
            let printed = tempfile::tempfile().map_err(blame(self.name))?;
            match self.output(tool, program.as_ref(), &printed) {
                Ok(output) if output.status.success() => return Ok(Some((shown, printed))),
                Ok(output) => {
                    let said = String::from_utf8_lossy(&output.stderr);
                    let said = said
                        .lines()
                        .find(|line| !line.trim().is_empty())
                        .map_or(output.status.to_string(), |line| {
                            line.escape_debug().to_string().replace("\\'", "'")
                        });
                    refusal.get_or_insert(format!("{shown} failed ({said})"));
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(Error::file(shown)(error)),
            }
        }
        refusal.map_or(Ok(None), |cause| Err(tool.failure(cause, self.name)))
    }

    fn missing(&self, tool: &Tool) -> Error {
        let first = tool.programs().into_iter().next().unwrap_or_default();
        tool.failure(format!("{} is not installed", first.to_string_lossy()), self.name)
    }

    fn output(
        &self,
        tool: &Tool,
        program: &Path,
        printed: &File,
    ) -> io::Result<std::process::Output> {
        // A path must not be taken as relative to the folder that the tool runs in.
        let program = if program.components().count() > 1 {
            std::path::absolute(program)?
        } else {
            program.into()
        };
        let wanted = self.options.dialect.iter().flat_map(|wanted| wanted.split('+'));
        let further = wanted.filter_map(|variant| tool.variants.get(variant));
        let further = further.chain(self.options.source_lines.then_some(&tool.source_lines));
        let chosen = tool.if_clear.iter().filter(|bit| bit.holds(self.bytes));
        let further = further.chain(chosen.map(|bit| &bit.arguments));
        let mut command = Command::new(program);
        command
            .args(
                [&tool.arguments]
                    .into_iter()
                    .chain(further)
                    .flat_map(|words| words.split_whitespace()),
            )
            .arg(FILE_NAME)
            .current_dir(self.folder.path())
            .env("LC_ALL", "C")
            .env("TMPDIR", self.folder.path())
            .stdin(Stdio::null())
            .stdout(printed.try_clone()?)
            .stderr(Stdio::piped());
        interrupt::run(&mut command, Terminal::Unused)
    }
}
