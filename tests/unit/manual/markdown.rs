//! Turns the Markdown of the project's own pages into roff.

use clap_mangen::roff::{Inline, Roff, bold, italic, roman};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// Appends `markdown`. Level 2 headings become sections, and a table a list tagged by column 1.
pub(super) fn render(markdown: &str, roff: &mut Roff) {
    let mut page = Page { roff, state: State::default() };
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        page.take(event);
    }
}

struct Page<'a> {
    roff: &'a mut Roff,
    state: State,
}

#[derive(Default)]
struct State {
    line: Vec<Inline>,
    style: Option<fn(String) -> Inline>,
    in_code: bool,
    /// The number of the next item, for each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    /// A paragraph is open and empty, as after a heading.
    at_start: bool,
    column_names: Vec<String>,
    row: Vec<Vec<Inline>>,
}

impl Page<'_> {
    fn take(&mut self, event: Event) {
        let state = &mut self.state;
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) if state.in_code => {
                for line in text.lines() {
                    self.roff.text([roman(line)]);
                }
            }
            Event::Text(text) | Event::InlineHtml(text) => {
                state.line.push(state.style.unwrap_or(roman)(text.into_string()));
            }
            Event::Code(text) => state.line.push(bold(text)),
            Event::SoftBreak | Event::HardBreak => self.flush(),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph => self.paragraph(),
            Tag::Emphasis => self.state.style = Some(italic),
            Tag::Strong => self.state.style = Some(bold),
            Tag::CodeBlock(_) => {
                self.paragraph();
                self.roff.control("RS", ["4"]).control("nf", []);
                self.state.in_code = true;
            }
            Tag::List(first) => {
                self.flush();
                if !self.state.lists.is_empty() {
                    self.roff.control("RS", []);
                }
                self.state.lists.push(first);
            }
            Tag::Item => {
                let number = self.state.lists.last_mut().and_then(Option::as_mut);
                let number = number.map(|next| std::mem::replace(next, *next + 1));
                let mark = number.map_or(r"\(bu".to_owned(), |number| format!("{number}."));
                self.roff.control("IP", [mark.as_str(), "3"]);
                self.state.at_start = true;
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        let state = &mut self.state;
        match tag {
            TagEnd::Paragraph | TagEnd::Item => self.flush(),
            TagEnd::Emphasis | TagEnd::Strong => state.style = None,
            TagEnd::Heading(level) => {
                let title = plain(&std::mem::take(&mut state.line));
                match level {
                    HeadingLevel::H1 => self.roff.control("SH", ["DESCRIPTION"]),
                    HeadingLevel::H2 => self.roff.control("SH", [title.to_uppercase().as_str()]),
                    _ => self.roff.control("SS", [title.as_str()]),
                };
                state.at_start = true;
            }
            TagEnd::CodeBlock => {
                self.roff.control("fi", []).control("RE", []);
                state.in_code = false;
            }
            TagEnd::List(_) => {
                state.lists.pop();
                if !state.lists.is_empty() {
                    self.roff.control("RE", []);
                }
            }
            TagEnd::TableCell => state.row.push(std::mem::take(&mut state.line)),
            TagEnd::TableHead => {
                state.column_names = state.row.drain(..).map(|cell| plain(&cell)).collect();
            }
            TagEnd::TableRow => self.table_row(),
            _ => {}
        }
    }

    fn paragraph(&mut self) {
        self.flush();
        if !std::mem::take(&mut self.state.at_start) {
            self.roff.control(if self.state.lists.is_empty() { "PP" } else { "IP" }, []);
        }
    }

    fn table_row(&mut self) {
        let state = &mut self.state;
        let mut cells = state.row.drain(..).zip(&state.column_names);
        self.roff.control("TP", []).text(cells.next().map(|(tag, _)| tag).unwrap_or_default());
        for (index, (mut cell, name)) in cells.filter(|(cell, _)| !cell.is_empty()).enumerate() {
            if index > 0 {
                self.roff.control("br", []);
            }
            if state.column_names.len() > 2 {
                cell.splice(..0, [italic(name), roman(": ")]);
            }
            self.roff.text(cell);
        }
        state.at_start = false;
    }

    fn flush(&mut self) {
        if !self.state.line.is_empty() {
            self.roff.text(std::mem::take(&mut self.state.line));
            self.state.at_start = false;
        }
    }
}

fn plain(inlines: &[Inline]) -> String {
    let texts = inlines.iter().map(|inline| match inline {
        Inline::Roman(text) | Inline::Italic(text) | Inline::Bold(text) => text.as_str(),
        Inline::LineBreak => " ",
    });
    texts.collect()
}
