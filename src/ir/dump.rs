//! The IR as text, for people who work on the passes.

use super::{BlockId, Cfg, Function, Inst, Operand, Terminator};
use crate::ids::Id;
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
    let source = String::from_utf8_lossy(function.source(statement));
    let source = source.split_whitespace().collect::<Vec<&str>>().join(" ");
    let mut line = format!("{:5}  {source:40}", statement.line);
    let lists: [(&str, fn(&Operand) -> u8); 2] = [("def", |o| o.writes), ("use", |o| o.reads)];
    for (title, lanes) in lists {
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
    /// A machine register without its sigil, or a virtual one as the text spells it.
    pub fn register_name(&self, operand: &Operand) -> String {
        match (operand.register, operand.token) {
            (Some(register), _) => self.dialect.registers[register].name.clone(),
            (None, token) => {
                String::from_utf8_lossy(token.map_or(b"", |token| self.tokens[token].text)).into()
            }
        }
    }
}
