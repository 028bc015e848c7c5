//! The IR as text, for people who work on the passes. `asmcanon stat --dump-ir FILE` prints it.

use super::{BlockId, Cfg, Function, Inst, Operand, Terminator, TokenId, TokenKind};
use crate::ids::{Id, IdRange};
use std::fmt::Write;

/// Each instruction with its line, and with the registers that it defines and uses. An implicit
/// register stands in parentheses. Without a graph, all instructions are listed in order.
pub fn dump(function: &Function, cfg: Option<&Cfg>) -> String {
    let mut out = String::new();
    let Some(cfg) = cfg else {
        function.insts.iter().for_each(|inst| dump_inst(function, inst, &mut out));
        return out;
    };
    let name = |block: BlockId| format!("block{}", block.index());
    for (id, block) in cfg.blocks.iter_enumerated() {
        let _ = writeln!(out, "{}:", name(id));
        block.insts.of(&function.insts).iter().for_each(|inst| dump_inst(function, inst, &mut out));
        let word = match block.terminator {
            Terminator::FallThrough(_) => "fall through",
            Terminator::Jump(_) => "jump",
            Terminator::Branch { .. } => "branch",
            Terminator::Switch => "switch",
            Terminator::Indirect => "indirect jump",
            Terminator::TailCall => "tail call",
            Terminator::Return => "return",
            Terminator::Stop => "stop",
            Terminator::Escape => "escape",
        };
        let successors = cfg.successors[id].iter().map(|&next| format!(" {}", name(next)));
        let _ = writeln!(out, "       -> {word}{}", successors.collect::<String>());
    }
    out
}

fn dump_inst(function: &Function, inst: &Inst, out: &mut String) {
    let Some(statement) = function.statement_of(inst) else { return };
    let mut line = format!("{:5}  {:32}", statement.line, function.spelling(statement.tokens));
    for (title, is_definition) in [("def", true), ("use", false)] {
        let lanes = |operand: &Operand| if is_definition { operand.writes } else { operand.reads };
        let operands = function.operands_of(inst).iter().filter(|operand| lanes(operand) > 0);
        for (position, operand) in operands.enumerate() {
            line.extend((position == 0).then(|| format!("  {title}")));
            let name = function.register_name(operand);
            line +=
                &if operand.token.is_some() { format!(" {name}") } else { format!(" ({name})") };
        }
    }
    line.extend(inst.is_unknown().then_some("  unknown"));
    let _ = writeln!(out, "{}", line.trim_end());
}

impl Function<'_> {
    /// A register as the text spells it, or else by its name without a sigil.
    pub fn register_name(&self, operand: &Operand) -> String {
        let is_tuple = |id: &TokenId| {
            self.tokens.get(id.plus(1)).is_some_and(|next| matches!(next.kind, TokenKind::Tuple(_)))
        };
        let token =
            operand.token.filter(|id| !is_tuple(id)).map(|id| &self.tokens[id]).filter(|token| {
                // The registers of a group share the token of the first.
                !token.text.is_empty()
                    && token.register().is_none_or(|id| Some(id) == operand.register)
            });
        match (token, operand.register) {
            (None, Some(register)) => self.dialect.registers[register].name.to_string(),
            _ => String::from_utf8_lossy(token.map_or(b"", |token| token.text)).into(),
        }
    }

    /// The text from the first of `tokens` to the last, with each run of white space as one blank.
    pub fn spelling(&self, tokens: IdRange<TokenId>) -> String {
        let tokens =
            tokens.of(&self.tokens).iter().filter(|token| token.kind != TokenKind::Comment);
        let mut spans = tokens.filter_map(|token| Some((self.offset(token)?, token.text.len())));
        let Some(first) = spans.next() else { return String::new() };
        let end = spans.chain([first]).map(|(start, length)| start + length).max().unwrap_or(0);
        let text = String::from_utf8_lossy(&self.text[first.0..end]);
        text.split_whitespace().collect::<Vec<&str>>().join(" ")
    }
}
