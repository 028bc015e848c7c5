//! The `translate` section of a rule file as it runs.

use super::Flaw;
use super::pattern::Pattern;
use super::schema::Translate;

pub struct Translation {
    pub required: Option<Pattern>,
    pub forbidden: Option<Pattern>,
    /// Each pattern, with what takes the place of its match.
    pub lines: Vec<(Pattern, Option<String>)>,
}

impl Translation {
    pub fn new(written: &Translate) -> Self {
        let pattern = |written: &String| Pattern::new(&format!("(?mR){written}"), "", false);
        let lines = written.lines.iter();
        Translation {
            required: written.r#if.as_ref().map(pattern),
            forbidden: written.unless.as_ref().map(pattern),
            lines: lines
                .map(|rule| {
                    (Pattern::new(&rule.pattern, &rule.hint, false), Some(rule.with.clone()))
                })
                .collect(),
        }
    }

    pub fn check(&self) -> Result<(), Flaw> {
        let lines = self.lines.iter().map(|(pattern, _)| pattern);
        self.required.iter().chain(&self.forbidden).chain(lines).try_for_each(Pattern::check)
    }
}
