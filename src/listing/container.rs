//! Files that hold code for several machines: fatbins and bundles, and the objects, archives and
//! libraries that have those beside their host code.
//!
//! Each machine's code becomes a text of its own, a *piece*. The images for one architecture make
//! one piece, as the members of an archive make one text.

use super::line::quoted;
use super::tools::{self, Unpacked};
use super::{bundle, fatbin, image, map_lines};
use crate::input::Origin;
use crate::input::listed::Listed;
use crate::rules::Rules;
use crate::rules::glob::Globs;
use crate::{Input, Options, Result};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub struct Container {
    name: String,
    origin: Option<Origin>,
    /// The whole file, if its host code is wanted.
    host: Option<Vec<u8>>,
    /// Globs for the host's sections that hold the images.
    sections: String,
    pub images: Vec<DeviceImage>,
    /// A statement for each entry that is not among the images, such as code for link-time
    /// optimisation, and for each PTX image that has options.
    pub unread: Vec<String>,
    /// Of all the bytes that hold the images.
    pub digest: u64,
}

#[derive(Eq, Hash, PartialEq)]
pub struct DeviceImage {
    /// Such as `sm_90`, or `sm_90 ptx` for a text.
    pub architecture: String,
    is_text: bool,
    bytes: Vec<u8>,
}

/// The assembler text for one machine.
pub struct Piece {
    /// `None` for the host, and for a text that names none.
    pub architecture: Option<String>,
    pub text: Input,
}

impl Container {
    /// `None` for any other input, and for a host file if the tool that unpacks it is missing.
    pub fn open(options: &Options, input: &Input) -> Result<Option<Self>> {
        let Some(bytes) = tools::binary(input)? else { return Ok(None) };
        if let Some(container) = Container::of_bundles(options, input, &bytes) {
            return Ok(Some(container));
        }
        let Some(Unpacked { bytes, sections, has_host, files }) =
            tools::unpack(options, input, bytes)?
        else {
            return Ok(None);
        };
        let holders = image::sections_named(&bytes, &Globs::new(&sections));
        let digest = holders.iter().fold(0, |all, one| xxh3_64_with_seed(one, all));
        let mut entries: Vec<_> = holders.into_iter().flat_map(fatbin::entries).collect();
        let ptxas_options: Vec<String> = (1..)
            .zip(entries.iter().filter_map(fatbin::Entry::ptxas_options))
            .filter(|(_, options)| !options.is_empty())
            .map(|(number, options)| format!("\t.embedded ptx {number}, {}", quoted(&options)))
            .collect();
        // If the counts disagree, nobody knows which entries the files are.
        if entries.iter().filter(|entry| entry.is_unpacked).count() == files.len() {
            entries.retain(|entry| !entry.is_unpacked);
        }
        let unread = entries.iter().map(|it| format!("\t.embedded {:#018x}", xxh3_64(it.bytes)));
        let images = files.into_iter().map(|(name, bytes)| DeviceImage::new(&name, bytes));
        Ok(Some(Container {
            name: input.name().into(),
            origin: input.origin.clone(),
            sections,
            images: images.collect(),
            unread: unread.chain(ptxas_options).collect(),
            digest,
            host: has_host.then_some(bytes),
        }))
    }

    /// `None` if there are no bundles, or some that are not understood. Those are compared as bytes.
    fn of_bundles(options: &Options, input: &Input, bytes: &[u8]) -> Option<Self> {
        let holders = image::sections_named(bytes, &Globs::new(bundle::SECTION));
        let images = holders.iter().map(|one| bundle::images(one)).collect::<Option<Vec<_>>>()?;
        let image = |(architecture, bytes): (String, &[u8])| DeviceImage {
            architecture,
            is_text: false,
            bytes: bytes.into(),
        };
        let wanted = options.dialect.as_deref().and_then(|wanted| wanted.split('+').next());
        let has_host = !bytes.starts_with(bundle::MAGIC) && wanted != Some(bundle::DIALECT);
        Some(Container {
            name: input.name().into(),
            origin: input.origin.clone(),
            sections: bundle::SECTION.into(),
            images: images.into_iter().flatten().map(image).collect(),
            unread: Vec::new(),
            digest: holders.iter().fold(0, |all, one| xxh3_64_with_seed(one, all)),
            host: has_host.then(|| bytes.into()),
        })
    }

    /// The host first, then machine code, then texts. This runs the disassemblers.
    pub fn pieces(&self, rules: &Rules, options: &Options) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut add = |architecture: Option<&str>, mut text: Input| {
            text.origin.clone_from(&self.origin);
            pieces.push(Piece { architecture: architecture.map(Into::into), text });
        };
        let read = |files: &[&[u8]], apart: Option<&str>| {
            let text = super::disassembled(rules, options, &self.name, files, apart)?;
            Ok::<_, crate::Error>(
                text.unwrap_or_else(|| Input::from_bytes(&self.name, files.concat())),
            )
        };
        if let Some(host) = &self.host {
            add(None, read(&[host], Some(&self.sections))?);
        }
        let mut groups: BTreeMap<(bool, usize, &str), Vec<&[u8]>> = BTreeMap::new();
        for DeviceImage { architecture, is_text, bytes } in &self.images {
            let digits = architecture.bytes().filter(u8::is_ascii_digit).count();
            groups.entry((*is_text, digits, architecture)).or_default().push(bytes);
        }
        for ((is_text, _, architecture), files) in groups {
            let text = match is_text {
                true => Input::from_bytes(&self.name, files.join(&b'\n')),
                false => read(&files, None)?,
            };
            add(Some(architecture), text);
        }
        Ok(pieces)
    }
}

impl DeviceImage {
    /// `file` ends in the architecture and an extension.
    fn new(file: &str, bytes: Vec<u8>) -> Self {
        let mut ending = file.rsplit('.');
        let (extension, machine) = (ending.next().unwrap_or(file), ending.next().unwrap_or(file));
        let is_text = !bytes.contains(&0);
        let architecture = if is_text { format!("{machine} {extension}") } else { machine.into() };
        DeviceImage { architecture, is_text, bytes }
    }
}

impl Piece {
    /// One for each architecture that `text` names, as the listing of a fatbin may name several. Each
    /// has all the lines of the text, but those of the others are empty.
    pub fn all_of(text: Input) -> Result<Vec<Piece>> {
        let starts = &text.listed.architectures;
        let names: BTreeSet<(usize, &str)> =
            starts.iter().map(|(_, it)| (it.len(), &**it)).collect();
        if names.len() < 2 {
            let architecture = starts.first().map(|(_, name)| name.clone());
            return Ok(vec![Piece { architecture, text }]);
        }
        let piece = |(_, name): (usize, &str)| {
            let is_own = |line: u32| {
                let after = starts.partition_point(|&(start, _)| start <= line);
                starts[after.saturating_sub(1)].1 == name
            };
            let keep = |index: usize, line: &str| {
                if is_own(index as u32 + 1) { line.into() } else { String::new() }
            };
            let mut own = map_lines(&text, keep)?;
            own.listed = Listed::clone(&text.listed);
            own.listed.encodings.retain(|encoding| is_own(encoding.function));
            own.origin.clone_from(&text.origin);
            Ok(Piece { architecture: Some(name.into()), text: own })
        };
        names.into_iter().map(piece).collect()
    }

    /// `options` for this piece of a container. The dialect that the user names is not that of all.
    pub fn options(&self, options: &Options) -> Options {
        let is_own = |wanted: &String| {
            self.architecture.is_none()
                || wanted.split('+').next() == self.text.listed.dialect.as_deref()
        };
        Options { dialect: options.dialect.clone().filter(is_own), ..options.clone() }
    }
}
