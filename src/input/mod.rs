//! Text that can be read twice, and from several threads, without being held in memory.

pub(crate) mod damage;
pub(crate) mod listed;
mod origin;
mod retyped;
mod wrapping;

use crate::{Error, Result};
pub(crate) use damage::Damage;
use listed::Listed;
pub(crate) use origin::Origin;
use retyped::Mended;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;
use tempfile::{SpooledData, SpooledTempFile};

/// Longer inputs stay in a file.
const IN_MEMORY: u64 = 1 << 20;
/// Odd white space and colour are looked for in this much of a text.
const SAMPLE_BYTES: u64 = 1 << 16;
const WINDOW_BYTES: u64 = 1 << 16;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A text to be made canonical, with the name that messages give it.
pub struct Input {
    name: String,
    store: Store,
    len: u64,
    pub(crate) listed: Listed,
    /// Known if asmcanon has had it compiled.
    pub(crate) origin: Option<Origin>,
}

enum Store {
    Memory(Vec<u8>),
    File(File),
}

impl Input {
    fn new(name: String, store: Store, len: u64) -> Self {
        Input { name, store, len, listed: Listed::default(), origin: None }
    }

    /// Opens a file for reading. A named pipe or a device is read to its end at once.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(Error::file(&name))?;
        Self::from_file(name, file)
    }

    /// `file` must be at its start.
    pub(crate) fn from_file(name: String, file: File) -> Result<Self> {
        let metadata = file.metadata().map_err(Error::file(&name))?;
        if metadata.is_file() && metadata.len() > IN_MEMORY {
            return Ok(Input::new(name, Store::File(file), metadata.len()));
        }
        let mut bytes = Vec::new();
        match metadata.is_file() && metadata.len() > 0 {
            // In one call, since the file knows its size.
            true => (&file).read_to_end(&mut bytes).map_err(Error::file(&name))?,
            false => return Self::from_reader(name, file),
        };
        Ok(Self::from_bytes(name, bytes))
    }

    /// A text that is already in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Vec<u8> = bytes.into();
        let len = bytes.len() as u64;
        Input::new(name.into(), Store::Memory(bytes), len)
    }

    /// Reads a stream to its end; a long one goes to a temporary file.
    pub fn from_reader(name: impl Into<String>, mut reader: impl Read) -> Result<Self> {
        let name: String = name.into();
        let mut head = Vec::new();
        (&mut reader).take(IN_MEMORY + 1).read_to_end(&mut head).map_err(Error::file(&name))?;
        if head.len() as u64 <= IN_MEMORY {
            return Ok(Self::from_bytes(name, head));
        }
        let spill = || format!("{name}: copying to {}", std::env::temp_dir().display());
        let mut file = tempfile::tempfile().map_err(Error::file(spill()))?;
        let len = io::copy(&mut head.chain(reader), &mut file).map_err(Error::file(spill()))?;
        Ok(Input::new(name, Store::File(file), len))
    }

    /// What has been written to `spool`.
    pub(crate) fn from_spool(name: &str, spool: SpooledTempFile) -> Result<Self> {
        match spool.into_inner() {
            SpooledData::InMemory(bytes) => Ok(Self::from_bytes(name, bytes.into_inner())),
            SpooledData::OnDisk(mut file) => {
                file.rewind().map_err(Error::file(name))?;
                Self::from_file(name.to_owned(), file)
            }
        }
    }

    pub(crate) fn with_origin(self, origin: impl Into<Option<Origin>>) -> Self {
        Input { origin: origin.into(), ..self }
    }

    /// Another handle on a text that is not made from a listing.
    pub(crate) fn duplicate(&self) -> Result<Self> {
        let store = match &self.store {
            Store::Memory(bytes) => Store::Memory(bytes.clone()),
            Store::File(file) => Store::File(file.try_clone().map_err(Error::file(&self.name))?),
        };
        Ok(Input { origin: self.origin.clone(), ..Input::new(self.name.clone(), store, self.len) })
    }

    /// The path or name that the input was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    /// The bytes in `range`, cut off at the end of the input.
    pub(crate) fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        let (start, end) = (range.start.min(self.len), range.end.min(self.len));
        match &self.store {
            Store::Memory(bytes) => Ok(Cow::Borrowed(&bytes[start as usize..end as usize])),
            Store::File(file) => {
                let mut bytes = vec![0; (end - start) as usize];
                read_at(file, start, &mut bytes).map_err(Error::file(&self.name))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    pub(crate) fn reader(&self) -> impl Read + '_ {
        self.reader_of(0..self.len)
    }

    pub(crate) fn reader_of(&self, range: Range<u64>) -> impl Read + '_ {
        Reader { input: self, at: range.start }.take(range.end.saturating_sub(range.start))
    }

    pub(crate) fn copy_to(&self, range: Range<u64>, out: &mut dyn Write) -> Result<()> {
        for start in range.clone().step_by(IN_MEMORY as usize) {
            let block = self.read(start..range.end.min(start + IN_MEMORY))?;
            out.write_all(&block).map_err(Error::Output)?;
        }
        Ok(())
    }

    pub(crate) fn has_same_bytes(&self, other: &Input) -> Result<bool> {
        for start in (0..self.len).step_by(IN_MEMORY as usize) {
            if self.read(start..start + IN_MEMORY)? != other.read(start..start + IN_MEMORY)? {
                return Ok(false);
            }
        }
        Ok(self.len == other.len)
    }

    /// The offset of the first thing that `search` finds from `start` on. It is given whole lines,
    /// but for those that are longer than a window.
    pub(crate) fn find(
        &self,
        mut start: u64,
        mut search: impl FnMut(&[u8]) -> Option<usize>,
    ) -> Result<Option<u64>> {
        while start < self.len {
            let window = self.read(start..start + WINDOW_BYTES)?;
            let newline = memchr::memrchr(b'\n', &window);
            let lines = &window[..newline.map_or(window.len(), |newline| newline + 1)];
            if let Some(at) = search(lines) {
                return Ok(Some(start + at as u64));
            }
            start += lines.len() as u64;
        }
        Ok(None)
    }

    /// The same text as a compiler would have stored it, if it is not that already.
    pub(crate) fn decoded(&self) -> Result<Option<Input>> {
        let steps =
            [Self::as_utf8, wrapping::without_terminator, Self::mended, wrapping::without_fence];
        steps.into_iter().try_fold(None, |done: Option<Input>, step| {
            Ok(step(done.as_ref().unwrap_or(self))?.or(done))
        })
    }

    fn mended(&self) -> Result<Option<Input>> {
        let mended = Mended::new(&self.read(0..SAMPLE_BYTES)?, self.reader());
        mended.map(|reader| Self::from_reader(&self.name, reader)).transpose()
    }

    /// Without a byte-order mark.
    fn as_utf8(&self) -> Result<Option<Input>> {
        let head = self.read(0..64)?;
        let is_wide = |high: usize| {
            head.len() >= 8 && head.chunks_exact(2).all(|c| c[high] == 0 && c[1 - high] != 0)
        };
        let encoding = match &*head {
            [0xFF, 0xFE, ..] => Some(encoding_rs::UTF_16LE),
            [0xFE, 0xFF, ..] => Some(encoding_rs::UTF_16BE),
            _ if is_wide(1) => Some(encoding_rs::UTF_16LE),
            _ if is_wide(0) => Some(encoding_rs::UTF_16BE),
            _ if head.starts_with(UTF8_MARK) => None,
            _ => return Ok(None),
        };
        let reader = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.reader());
        Self::from_reader(&self.name, reader).map(Some)
    }
}

#[cfg(unix)]
fn read_at(file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    use std::sync::{Mutex, PoisonError};
    static POSITION: Mutex<()> = Mutex::new(());
    let _alone = POSITION.lock().unwrap_or_else(PoisonError::into_inner);
    file.seek(io::SeekFrom::Start(start))?;
    file.read_exact(bytes)
}

struct Reader<'a> {
    input: &'a Input,
    at: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let range = self.at..self.at + buffer.len() as u64;
        let bytes = self.input.read(range).map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.at += bytes.len() as u64;
        Ok(bytes.len())
    }
}
