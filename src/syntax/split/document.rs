//! Splits an embedded document into its entries, so that each is compared with its namesake.
//!
//! ```text
//!     .amdgpu_metadata
//! amdhsa.kernels:
//!   - .args: ...               an entry starts
//!     .symbol: axpy.kd         its name
//! amdhsa.target: ...           it has ended
//!     .end_amdgpu_metadata
//! ```

use super::{Builder, FragmentKind, Mark};
use crate::bytes::line_end;
use crate::rules::schema::kernels::Document;
use crate::syntax::document::key_and_value;
use crate::syntax::scan::Scanner;

impl Builder<'_> {
    /// Starts a fragment of the document. It lies in no section.
    pub(super) fn cut_document(&mut self, offset: usize, line: u32) {
        let mark = Mark { offset: self.base + offset as u64, line, context: Default::default() };
        self.cut(mark, FragmentKind::Other, b"");
        (self.last().is_document, self.is_in_document) = (true, true);
    }

    /// Reads on to the end of the document, or else of the scanner's `text`.
    #[cold]
    pub(super) fn read_document(&mut self, rules: &Document, scanner: &mut Scanner, text: &[u8]) {
        while self.is_in_document && scanner.at < text.len() {
            let (start, end) = (scanner.at, line_end(text, scanner.at));
            let is_whole = start == 0 || text[start - 1] == b'\n';
            let line = if is_whole { &text[start..end] } else { b"" };
            let (key, value) = key_and_value(rules, line);
            let is_in_entry = self.last().kind == FragmentKind::Data;
            let is_outer =
                line.first().is_some_and(u8::is_ascii_graphic) || key == rules.end.as_bytes();
            if line.starts_with(rules.entry.as_bytes()) || is_in_entry && is_outer {
                self.cut_document(start, scanner.line);
            }
            if key == rules.name.as_bytes() && self.last().name.is_empty() && !value.is_empty() {
                let entry = self.last();
                (entry.kind, entry.name, entry.closed) = (FragmentKind::Data, value.into(), true);
            }
            scanner.skip_line(end);
            if key == rules.end.as_bytes() {
                let (offset, context) = (self.base + scanner.at as u64, self.context.clone());
                self.cut(Mark { offset, line: scanner.line, context }, FragmentKind::Other, b"");
                self.is_in_document = false;
            }
        }
    }
}
