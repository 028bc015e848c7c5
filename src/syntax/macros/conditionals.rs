//! Reads the conditionals within a function as branches that may go either way.
//!
//! The graph then has the paths of every build, and some that no build has. An extra path only
//! joins values, so what is the same in this graph is the same in each build. One path takes
//! both arms: in a file that is not preprocessed, `# else` is a comment.
//!
//! ```text
//! #ifdef BMI              branch to A
//!     tzcnt %rdi, %r8
//! #else                   branch to B;  A:
//!     bsf   %rdi, %r8
//! #endif                  B:
//! ```

use super::Role;
use crate::ids::{Id, IdRange};
use crate::ir::{Fallback, Fork, Function, Label, LabelId, StatementId, StatementKind};
use crate::rules::directives::SectionChange;

/// A conditional whose end is still to come.
struct Open {
    keywords: Vec<(StatementId, Role)>,
    /// How many instructions stand before it.
    instructions: usize,
}

/// The forks of the function's conditionals, in order. This adds their labels to `function`.
/// `entry` is the statement that names the function, and `code` spans its instructions.
pub fn forks(
    function: &mut Function,
    roles: &[(StatementId, Role)],
    entry: Option<StatementId>,
    code: IdRange<StatementId>,
) -> Result<Vec<Fork>, Fallback> {
    let (mut open, mut forks): (Vec<Open>, Vec<Fork>) = Default::default();
    let (mut roles, mut instructions) = (roles.iter().peekable(), 0);
    for id in function.statements.keys() {
        let statement = function.statements[id];
        let doubt = Fallback::Conditional(statement.line);
        instructions += usize::from(statement.kind == StatementKind::Instruction);
        let leaves_section = statement
            .directive
            .section
            .is_some_and(|change| !matches!(change, SectionChange::Push | SectionChange::Pop));
        if leaves_section && !open.is_empty() && code.contains(id) {
            return Err(doubt);
        }
        let Some(&(_, role)) = roles.next_if(|&&(next, _)| next == id) else { continue };
        match (role, open.last_mut()) {
            // One that opens before the function's name guards the whole function.
            (Role::If, _) if id > entry.unwrap_or(code.start) => {
                open.push(Open { keywords: vec![(id, role)], instructions });
            }
            (Role::ElseIf | Role::Else | Role::EndIf, Some(last)) => last.keywords.push((id, role)),
            // Other code may come in here, past the instructions above.
            (Role::ElseIf | Role::Else | Role::EndIf, None) if code.contains(id) => {
                return Err(doubt);
            }
            _ => {}
        }
        let Some(closed) = open.pop_if(|_| role == Role::EndIf) else { continue };
        let has_code = closed.instructions < instructions;
        let section = |&(id, _): &(StatementId, Role)| function.statements[id].section;
        let changes_section = closed.keywords.iter().any(|one| section(one) != statement.section);
        if changes_section && (has_code || code.contains(id)) {
            return Err(doubt);
        }
        if has_code {
            add_forks(function, &closed.keywords, &mut forks);
        }
    }
    if let Some(unclosed) = open.iter().find(|open| open.instructions < instructions) {
        return Err(Fallback::Conditional(function.statements[unclosed.keywords[0].0].line));
    }
    forks.sort_unstable_by_key(|fork| fork.statement);
    Ok(forks)
}

/// Each keyword after the first gets a label. A test may skip to the next keyword, and the end of
/// an arm to the last.
fn add_forks(function: &mut Function, keywords: &[(StatementId, Role)], forks: &mut Vec<Fork>) {
    let first = function.labels.next_key();
    for &(statement, _) in &keywords[1..] {
        let name = function.head(&function.statements[statement]);
        function.labels.push(Label { name, statement, inst: None, is_local: true });
    }
    let label = |position: usize| -> LabelId { first.plus(position - 1) };
    forks.extend(keywords.iter().enumerate().map(|(position, &(statement, role))| Fork {
        statement,
        jump: matches!(role, Role::ElseIf | Role::Else).then(|| label(keywords.len() - 1)),
        label: (position > 0).then(|| label(position)),
        branch: matches!(role, Role::If | Role::ElseIf).then(|| label(position + 1)),
    }));
}
