//! Reads canonical text as docs/dialects.md says to, with no help from the crate. If each use then
//! leads to the same definition as in the input, reusing names has lost nothing.

use regex::Regex;

/// For each use of a name in a function: its line there, and the line and place of its definition.
type Uses = Vec<(usize, Option<(usize, usize)>)>;

struct Definition<'t> {
    name: &'t str,
    line: usize,
    is_block: bool,
}

#[track_caller]
pub fn assert_uses_are_kept(what: &str, original: &str, canonical: &str) {
    let [before, after] = [original, canonical].map(functions);
    assert!(!before.is_empty() && before.len() == after.len(), "{what}: functions were lost");
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(uses(before, false), uses(after, true), "{what}: {}", after[0]);
    }
}

/// The lines of each function, less comments, strings, decorations and the first block's label.
fn functions(text: &str) -> Vec<Vec<String>> {
    let noise = Regex::new(r#"(%"[^"]*"|^"[^"]*":)|"(?:[^"\\]|\\.)*"|;.*"#).unwrap();
    let (mut all, mut open): (Vec<Vec<String>>, Option<Vec<String>>) = (Vec::new(), None);
    for line in text.lines() {
        let line = noise.replace_all(line, "$1").trim().to_owned();
        if line.starts_with("define ") || line.contains(" = OpFunction ") {
            open = Some(vec![line]);
        } else if line == "}" || line == "OpFunctionEnd" {
            all.extend(open.take());
        } else if let Some(lines) = &mut open {
            let is_first_label = lines.len() == 1 && line.ends_with(':');
            if !line.is_empty() && !line.starts_with("OpDecorate") && !is_first_label {
                lines.push(line);
            }
        }
    }
    all
}

fn uses(lines: &[String], is_canonical: bool) -> Uses {
    let name = Regex::new(r#"%("[^"]*"|[-\w.$#]+)( =|[,)])?"#).unwrap();
    let (mut definitions, mut mentions) = (Vec::new(), Vec::new());
    for (line, text) in lines.iter().enumerate() {
        let is_block = text.ends_with(':') || text.ends_with("OpLabel");
        definitions.extend(text.strip_suffix(':').map(|name| Definition { name, line, is_block }));
        for found in name.captures_iter(text) {
            let (name, after) = (found.get(1).unwrap().as_str(), found.get(2).map(|m| m.as_str()));
            let is_type = text[..found.get(0).unwrap().start()].ends_with('(');
            match after {
                Some(" =") => definitions.push(Definition { name, line, is_block }),
                Some(_) if line == 0 && !is_type => {
                    definitions.push(Definition { name, line, is_block })
                }
                _ => mentions.push((line, name)),
            }
        }
    }
    let resolve = |line: usize, name: &str| {
        let marked =
            name.strip_suffix(".next").or(name.strip_suffix(".up")).filter(|_| is_canonical);
        let mut likes =
            definitions.iter().enumerate().filter(|(_, d)| d.name == marked.unwrap_or(name));
        let first = likes.clone().next()?;
        let (place, definition) = match first.1.is_block != marked.is_some() {
            _ if !is_canonical || name.contains('#') || name == "L_entry" || first.1.line == 0 => {
                first
            }
            true => likes.find(|(_, definition)| definition.line >= line)?,
            false => likes.rfind(|(_, definition)| definition.line < line)?,
        };
        Some((definition.line, place))
    };
    let mut uses: Uses =
        mentions.into_iter().map(|(line, name)| (line, resolve(line, name))).collect();
    // The pairs of a phi may stand in any order.
    let is_phi = |line: usize| lines[line].contains(" = phi ") || lines[line].contains(" = OpPhi ");
    uses.sort_by_key(|&(line, definition)| (line, definition.filter(|_| is_phi(line))));
    uses
}
