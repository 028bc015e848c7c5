//! Runs the installed disassembler on an object file, a library or a cubin.

use super::image;
use crate::interrupt::{self, Folder, Terminal};
use crate::rules::glob::Globs;
use crate::{BinaryError, Error, Input, Options, Result};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

/// Not a rule file: nothing that a user or a repository supplies can name a program.
const TABLE: &str = include_str!("../../rules/tools/disassemblers.yaml");
/// The name under which a tool sees its input, whatever the real one is.
const FILE_NAME: &str = "input";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tool {
    /// The kinds of file that it reads, with `_` between format and machine.
    files: String,
    /// Only if the user asks for this dialect.
    dialect: Option<String>,
    /// Only files with one of these sections or common symbols.
    has: Option<String>,
    /// Given if the entry is passed over for its dialect.
    warning: Option<String>,
    /// The environment variable that names the program.
    variable: Option<String>,
    /// The first of these that is installed and accepts the file is used. With none, the file
    /// passes through.
    programs: String,
    arguments: String,
    /// Further arguments, by the variant of the dialect that the user asks for.
    variants: BTreeMap<String, String>,
    /// Further arguments that make it print the lines of source.
    source_lines: String,
    /// It writes files into its folder, and those are to be disassembled.
    unpacks: bool,
    /// It prints the data too.
    complete: bool,
    /// Where to get it.
    package: String,
}

pub struct Dump {
    pub listing: Input,
    /// The files that were disassembled.
    pub files: Vec<Vec<u8>>,
    /// The listing has their data too.
    pub is_complete: bool,
    /// Assembler text that was unpacked beside them, by name.
    pub texts: Vec<(String, Vec<u8>)>,
    pub program: String,
    pub warning: Option<String>,
}

/// `None` for text, and for a binary file of no kind that the table has.
pub fn disassemble(options: &Options, input: &Input) -> Result<Option<Dump>> {
    let head = input.read(0..super::HEAD_BYTES)?;
    if head.starts_with(&object::archive::THIN_MAGIC) {
        return Err(BinaryError::ThinArchive.of(input.name()));
    }
    let is_binary = head.contains(&0) && object::FileKind::parse(&*head).is_ok();
    if !is_binary && !head.starts_with(&object::archive::MAGIC) {
        return Ok(None);
    }
    let bytes = input.read(0..input.len())?;
    let Some(image::Outline { kind, names: present }) = image::outline(&bytes) else {
        return Ok(None);
    };
    let tools: Vec<Tool> = serde_yaml::from_str(TABLE).expect("a test reads the table");
    let wanted: Vec<&str> = options.dialect.iter().flat_map(|wanted| wanted.split('+')).collect();
    let has = |names: &String| {
        let wanted = Globs::new(names);
        present.iter().any(|name| wanted.matches(name.as_bytes()))
    };
    let fitting: Vec<&Tool> =
        tools.iter().filter(|tool| tool.reads(&kind) && tool.has.iter().all(has)).collect();
    let is_wanted = |tool: &&Tool| tool.dialect.iter().all(|dialect| wanted.contains(&&**dialect));
    let Some(position) = fitting.iter().position(is_wanted) else { return Ok(None) };
    if fitting[position].programs.is_empty() {
        return Ok(None);
    }
    let warning = fitting[..position].iter().find_map(|tool| tool.warning.clone());

    let blame =
        || Error::file(format!("{}: copying to {}", input.name(), std::env::temp_dir().display()));
    let folder = Folder::new().map_err(blame())?;
    fs::write(folder.path().join(FILE_NAME), &bytes).map_err(blame())?;
    let (mut files, mut texts) = (vec![bytes.into_owned()], Vec::new());
    let mut printed = tempfile::tempfile().map_err(blame())?;
    let run = Run {
        name: input.name(),
        folder: folder.path(),
        wanted: &wanted,
        source_lines: options.source_lines,
    };
    let mut tool = fitting[position];
    let mut program = run.first_that_works(tool, FILE_NAME.as_ref(), &mut printed)?;
    if tool.unpacks {
        files.clear();
        printed = tempfile::tempfile().map_err(blame())?;
        for file in unpacked(folder.path()).map_err(blame())? {
            let bytes = fs::read(folder.path().join(&file)).map_err(blame())?;
            let kind = image::outline(&bytes).map(|outline| outline.kind).unwrap_or_default();
            if let Some(reader) = tools.iter().find(|tool| tool.complete && tool.reads(&kind)) {
                (tool, program) =
                    (reader, run.first_that_works(reader, file.as_ref(), &mut printed)?);
                files.push(bytes);
            } else {
                texts.push((file.to_string_lossy().into_owned(), bytes));
            }
        }
        if files.is_empty() {
            return Err(BinaryError::NoDeviceCode.of(input.name()));
        }
    }
    printed.rewind().map_err(blame())?;
    let listing = Input::from_reader(input.name(), printed)?;
    Ok(Some(Dump { listing, files, is_complete: tool.complete, texts, program, warning }))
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
    fn reads(&self, kind: &str) -> bool {
        Globs::new(&self.files).matches(kind.as_bytes())
    }
}

struct Run<'a> {
    name: &'a str,
    folder: &'a Path,
    wanted: &'a [&'a str],
    source_lines: bool,
}

impl Run<'_> {
    /// Adds the tool's output to `printed`, and gives the program's name.
    fn first_that_works(&self, tool: &Tool, file: &Path, printed: &mut File) -> Result<String> {
        let chosen =
            tool.variable.as_ref().and_then(std::env::var_os).filter(|name| !name.is_empty());
        let listed = || tool.programs.split_whitespace().map(OsString::from).collect();
        let programs: Vec<OsString> = chosen.map_or_else(listed, |chosen| vec![chosen]);
        let start = printed.stream_position().map_err(Error::file(self.name))?;
        let mut refusal = None;
        for program in &programs {
            let shown = program.to_string_lossy().into_owned();
            printed
                .set_len(start)
                .and_then(|()| printed.seek(io::SeekFrom::Start(start)))
                .map_err(Error::file(self.name))?;
            match self.output(tool, program.as_ref(), file, printed) {
                Ok(output) if output.status.success() => return Ok(shown),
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
        let cause = refusal
            .unwrap_or_else(|| format!("{} is not installed", programs[0].to_string_lossy()));
        let (package, variable) = (tool.package.clone(), tool.variable.clone());
        Err(BinaryError::NoDisassembler { cause, package, variable }.of(self.name))
    }

    fn output(
        &self,
        tool: &Tool,
        program: &Path,
        file: &Path,
        printed: &File,
    ) -> io::Result<std::process::Output> {
        // A path must not be taken as relative to the folder that the tool runs in.
        let program = if program.components().count() > 1 {
            std::path::absolute(program)?
        } else {
            program.into()
        };
        let further = self.wanted.iter().filter_map(|variant| tool.variants.get(*variant));
        let further = further.chain(self.source_lines.then_some(&tool.source_lines));
        let mut command = Command::new(program);
        command
            .args(
                [&tool.arguments]
                    .into_iter()
                    .chain(further)
                    .flat_map(|words| words.split_whitespace()),
            )
            .arg(file)
            .current_dir(self.folder)
            .env("LC_ALL", "C")
            .env("TMPDIR", self.folder)
            .stdin(Stdio::null())
            .stdout(printed.try_clone()?)
            .stderr(Stdio::piped());
        interrupt::run(&mut command, Terminal::Unused)
    }
}
