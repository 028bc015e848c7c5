//! clang's offload bundles, in which HIP keeps a code object for each GPU.
//!
//! A bundle is its magic, a count, and for each entry an offset, a size and the name of a target with
//! its length. All numbers have 64 bits. A linker puts the bundles of its objects in a row.

use std::ops::Range;

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// Where a host file has them.
pub const SECTION: &str = ".hip_fatbin";
/// A user who asks for this one wants the code objects without the host's code.
pub const DIALECT: &str = "amdgpu";

/// Each code object with its GPU. `None` unless those, their headers and zeros are all of `bytes`, as
/// they are not if a bundle is compressed.
pub fn images(mut bytes: &[u8]) -> Option<Vec<(String, &[u8])>> {
    let mut found = Vec::new();
    while let Some(start) = bytes.iter().position(|&byte| byte != 0) {
        bytes = &bytes[start..];
        let mut header = bytes.strip_prefix(MAGIC)?;
        let mut entries: Vec<(Range<usize>, &str)> = Vec::new();
        for _ in 0..number(&mut header)? {
            let [offset, size, length] = [(); 3].map(|()| number(&mut header));
            let target = str::from_utf8(header.split_off(..length?)?).ok()?;
            entries.push((offset?..offset?.checked_add(size?)?, target));
        }
        let mut done = bytes.len() - header.len();
        // The host's entry is empty.
        for (range, target) in entries.into_iter().filter(|(range, _)| !range.is_empty()) {
            bytes.get(done..range.start)?.iter().all(|&byte| byte == 0).then_some(())?;
            let gpu = target.split_once("--").map_or(target, |(_, gpu)| gpu);
            done = range.end;
            found.push((gpu.to_owned(), bytes.get(range)?));
        }
        bytes = &bytes[done..];
    }
    Some(found)
}

fn number(bytes: &mut &[u8]) -> Option<usize> {
    u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?).try_into().ok()
}
