//! The options that say how to compile a source, shared by `compile` and `diff`.

use std::path::{Path, PathBuf};

use super::options::open;
use super::tell;
use crate::compile::{Cache, Database, Job, Language, Line, Product, Runner};
use crate::compile::{asks_for_sass, is_ptx, ptx_compiler};
use crate::{Error, Input, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
pub(super) struct CompilerOptions {
    /// Take each source's command from DIR/compile_commands.json
    #[arg(short = 'p', long, value_name = "DIR", value_hint = clap::ValueHint::AnyPath)]
    pub build_path: Option<PathBuf>,

    /// Build a project anew, and keep no result
    #[arg(long)]
    no_cache: bool,

    /// The compiler and its flags, flags alone, or cargo build; a line from a build log will do
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// Makes jobs from the options.
pub(super) struct Commands {
    database: Option<Database>,
    line: Line,
    /// The user asks for SASS.
    to_sass: bool,
}

/// Opens a file. If `dialect` asks for SASS, a CUDA source or a PTX file is compiled to that.
pub(super) fn open_as(path: &Path, dialect: Option<&str>) -> Result<Input> {
    if !asks_for_sass(dialect) || !is_ptx(path) && Language::of(path) != Some(Language::Cuda) {
        return open(path);
    }
    let commands = Commands { database: None, line: Line::default(), to_sass: true };
    let job = commands.job(&[path], Line::default())?;
    let compiled = Runner::new(false).run(&job, None, Product::Assembly)?.pop();
    Ok(Input::from_bytes(path.display().to_string(), compiled.map_or(Vec::new(), |it| it.content)))
}

impl CompilerOptions {
    pub fn commands(&self, to_sass: bool) -> Result<Commands> {
        let database = self.build_path.as_deref().map(Database::open).transpose()?;
        Ok(Commands { database, line: self.line()?, to_sass })
    }

    pub fn line(&self) -> Result<Line> {
        Ok(Line::from_words(&self.command)?)
    }

    pub fn cache(&self) -> Result<Cache> {
        Ok(if self.no_cache { Cache::default() } else { Cache::open()? })
    }
}

impl Commands {
    /// The job for the first of `sources`, or without any for those that the command names. The
    /// others lend it their entry in the database if it has none. `last` goes on top of all.
    pub fn job(&self, sources: &[&Path], last: Line) -> Result<Job> {
        let mut lines = Vec::new();
        if let Some(database) = &self.database {
            let source = sources.first().ok_or(Error::Usage("-p needs a source file".into()))?;
            lines = database.commands(sources)?;
            if lines.len() > 1 {
                let (source, count) = (source.display(), lines.len());
                tell(format_args!("{source}: using the first of {count} commands"));
            }
            lines.truncate(1);
        }
        lines.extend([self.line.clone(), last]);
        let mut named = self.line.arguments.iter().map(Path::new);
        if self.to_sass && sources.first().map_or_else(|| named.any(is_ptx), |it| is_ptx(it)) {
            lines.insert(0, ptx_compiler()?);
        }
        let mut job = Job::new(&lines, sources.first().copied())?;
        if self.to_sass && !job.compile_on_to_sass() {
            let cause = "--dialect sass needs nvcc, and a CUDA source or a PTX file";
            return Err(Error::Usage(cause.into()));
        }
        Ok(job)
    }
}
