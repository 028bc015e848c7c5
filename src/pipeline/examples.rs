//! Runs the pairs that a rule file gives as examples.

use super::canonicalize;
use crate::rules::schema::Example;
use crate::rules::{Layer, Rules};
use crate::{Error, Input, Options, Result};

/// How many examples `layer` has, and an error for each that does not hold.
pub fn run(rules: &Rules, layer: &Layer) -> Result<(usize, Vec<Error>)> {
    let file = layer.file_as_written()?;
    let in_variants = file.variants.iter().flat_map(|variant| {
        let dialect = format!("{}+{}", layer.dialect, variant.name.as_deref().unwrap_or_default());
        variant.examples.iter().map(move |example| (dialect.clone(), example))
    });
    let examples: Vec<(String, &Example)> = file
        .examples
        .iter()
        .map(|example| (layer.dialect.clone(), example))
        .chain(in_variants)
        .collect();
    let mut failures = Vec::new();
    for (dialect, example) in &examples {
        let options = Options { dialect: Some(dialect.clone()), ..Options::default() };
        let canonical = |text: &str| -> Result<Vec<u8>> {
            let mut out = Vec::new();
            canonicalize(rules, &options, Input::from_bytes(&layer.origin, text), &mut out)?;
            Ok(out)
        };
        let (a, b) = (canonical(&example.a)?, canonical(&example.b)?);
        let (title, cause) = match (&example.same, &example.differ) {
            (Some(title), None) if a != b => {
                (title.as_str(), format!("should be the same, but {}", first_difference(&a, &b)))
            }
            (None, Some(title)) if a == b => {
                (title.as_str(), "should differ, but the change is hidden".to_owned())
            }
            (Some(_), None) | (None, Some(_)) => continue,
            _ => ("examples", "each needs either `same` or `differ`".to_owned()),
        };
        failures.push(Error::Rules {
            file: layer.origin.clone(),
            line: layer.line_of(title),
            cause: format!("`{title}`: {cause}"),
        });
    }
    Ok((examples.len(), failures))
}

fn first_difference(a: &[u8], b: &[u8]) -> String {
    let (a, b) = (String::from_utf8_lossy(a), String::from_utf8_lossy(b));
    let lines = |text| str::lines(text).map(str::trim).chain(["the end"]);
    let found = lines(&a).zip(lines(&b)).find(|(a, b)| a != b);
    found.map_or("their spacing differs".to_owned(), |(a, b)| {
        format!("a gives `{a}` where b gives `{b}`")
    })
}
