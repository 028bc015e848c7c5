//! The table of contents of NVIDIA's fatbins, so that no entry goes uncompared because the tool
//! that unpacks them has passed it over.
//!
//! A fatbin is a header and a row of entries, and each entry a header and an image. Both kinds of
//! header start with two words of 16 bits, have their own length, and at offset 8 that of the rest.

pub const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
const HEADER_BYTES: usize = 16;
/// The kinds of entry that hold PTX and a cubin.
const UNPACKED_KINDS: [u64; 2] = [PTX_KIND, 2];
const PTX_KIND: u64 = 1;
/// Options of ptxas that only make it report, or add debug information.
const IDLE_OPTIONS: &str = "-v --verbose -lineinfo --generate-line-info";

pub struct Entry<'b> {
    /// The offset of the fatbin that it is in.
    pub fatbin: usize,
    /// It is of a kind that gets unpacked.
    pub is_unpacked: bool,
    pub bytes: &'b [u8],
}

impl Entry<'_> {
    /// For PTX, the options with which the driver is to compile it. They are not in the image: the
    /// header has, at offset 20, where their offset and their length stand.
    pub fn ptxas_options(&self) -> Option<String> {
        if !self.is_unpacked || number(self.bytes, 0, 2) != Some(PTX_KIND) {
            return None;
        }
        let word = |offset: usize| usize::try_from(number(self.bytes, offset, 4)?).ok();
        let spelled = || {
            let place = word(20).filter(|&place| place != 0 && place < self.bytes.len())?;
            self.bytes.get(word(place)?..)?.get(..word(place + 4)?)
        };
        let spelled = String::from_utf8_lossy(spelled().unwrap_or_default());
        let matters = |option: &&str| !IDLE_OPTIONS.split(' ').any(|idle| idle == *option);
        Some(spelled.split_whitespace().filter(matters).collect::<Vec<_>>().join(" "))
    }
}

/// The entries of the fatbins that stand in `bytes` one after the other. Whatever is neither a
/// fatbin nor padding makes a last entry.
pub fn entries(mut bytes: &[u8]) -> Vec<Entry<'_>> {
    let (mut found, end) = (Vec::new(), bytes.len());
    while let Some(start) = bytes.iter().position(|&byte| byte != 0) {
        bytes = &bytes[start..];
        let fatbin = end - bytes.len();
        let header_bytes = number(bytes, 6, 2).filter(|_| bytes.starts_with(&MAGIC));
        let Some((mut content, rest)) = header_bytes.and_then(|length| split(bytes, length)) else {
            found.push(Entry { fatbin, is_unpacked: false, bytes });
            break;
        };
        while let Some((_, later)) = number(content, 4, 4).and_then(|length| split(content, length))
        {
            let is_unpacked = number(content, 0, 2).is_some_and(|it| UNPACKED_KINDS.contains(&it));
            found.push(Entry {
                fatbin,
                is_unpacked,
                bytes: &content[..content.len() - later.len()],
            });
            content = later;
        }
        found.extend((!content.is_empty()).then_some(Entry {
            fatbin,
            is_unpacked: false,
            bytes: content,
        }));
        bytes = rest;
    }
    found
}

/// What the header at the start of `bytes` describes, and what follows that.
fn split(bytes: &[u8], header_bytes: u64) -> Option<(&[u8], &[u8])> {
    let start = usize::try_from(header_bytes).ok().filter(|&start| start >= HEADER_BYTES)?;
    bytes.get(start..)?.split_at_checked(number(bytes, 8, 8)?.try_into().ok()?)
}

fn number(bytes: &[u8], offset: usize, length: usize) -> Option<u64> {
    let field = bytes.get(offset..offset + length)?;
    Some(field.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
