//! Go's tables against the Go toolchain, whose own tests give the encoding of each form.
//!
//! iced-x86 says what an encoding of amd64 does. For arm64, LLVM spells it, and the table of
//! `aarch64`, which is checked against LLVM, says what it does.

use super::llvm::AARCH64;
use super::llvm_tools::TOOLS;
use super::tools::have;
use super::{Audit, Claim, dialect, iced, planted};
use crate::rules::lanes::LaneSet;
use iced_x86::{Decoder, DecoderOptions};
use std::path::Path;
use std::process::Command;

/// Each instruction in the files that match `patterns`, with its bytes.
fn samples(patterns: &[&str]) -> Vec<(String, Vec<u8>)> {
    let root =
        Command::new("go").args(["env", "GOROOT"]).env("GOENV", "off").output().unwrap().stdout;
    let folder =
        Path::new(str::from_utf8(&root).unwrap().trim()).join("src/cmd/asm/internal/asm/testdata");
    let files = patterns
        .iter()
        .flat_map(|pattern| glob::glob(folder.join(pattern).to_str().unwrap()).unwrap());
    let text: String = files.map(|file| std::fs::read_to_string(file.unwrap()).unwrap()).collect();
    let sample = |line: &str| {
        let (code, digits) =
            (line.split("//").next()?.trim(), line.rsplit_once("//")?.1.split_whitespace().next()?);
        let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Vec<u8> = (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?;
        (!code.is_empty()).then(|| (code.to_owned(), bytes))
    };
    text.lines().filter_map(sample).collect()
}

fn examine_amd64(audit: &mut Audit) {
    // Both dialects have the same lanes.
    let x86 = dialect("x86", &[]);
    let names = Audit::new(&x86);
    for (text, bytes) in samples(&["amd64enc*.s", "avx512enc/*.s"]) {
        let instruction = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        if !instruction.is_invalid()
            && instruction.len() == bytes.len()
            && iced::has_distinct_registers(&instruction)
            && let Some(decoded) = audit.decode(&text)
        {
            audit.judge(&text, &decoded, &iced::claim(&names, &instruction));
        }
    }
}

#[test]
fn amd64() {
    if have(&["go"]) {
        let dialect = dialect("go-amd64", &[]);
        let mut audit = Audit::new(&dialect);
        examine_amd64(&mut audit);
        audit.conclude("go-amd64", 20_000);
    }
}

#[test]
fn arm64() {
    if !have(&["go", TOOLS[0]]) {
        return;
    }
    let (go, aarch64) = (dialect("go-arm64", &[]), dialect("aarch64", &[]));
    let (mut audit, mut reference) = (Audit::new(&go), Audit::new(&aarch64));
    let mut samples = samples(&["arm64enc.s", "arm64.s"]);
    samples.retain(|(text, bytes)| bytes.len() == 4 && audit.decode(text).is_some());
    let words: String = samples.iter().map(|(_, bytes)| format!("{bytes:?}\n")).collect();
    let spelled = AARCH64.target.instructions("--disassemble", &words);
    assert_eq!(spelled.len(), samples.len());
    for ((text, _), inst) in samples.iter().zip(spelled) {
        let (Some(decoded), Some(known)) = (audit.decode(text), reference.decode(&inst.text))
        else {
            continue;
        };
        let in_go = |lanes: LaneSet| {
            let names = (0..32).flat_map(|n| {
                [("x", "R"), ("v", "V")].map(|(a, b)| (format!("{a}{n}"), format!("{b}{n}")))
            });
            let used = names.filter(|(name, _)| reference.lanes(name).meets(lanes));
            used.fold(LaneSet::NONE, |all, (_, name)| all | audit.lanes(&name))
        };
        let claim = Claim {
            reads: in_go(known.reads),
            writes: in_go(known.writes),
            jumps: !known.control.falls_through(),
        };
        audit.judge(text, &decoded, &claim);
    }
    audit.conclude("go-arm64", 1800);
}

#[test]
fn planted_faults_are_found() {
    if have(&["go"]) {
        let dialect = planted("go-amd64", "{names: movb, operands: w r}");
        let mut audit = Audit::new(&dialect);
        examine_amd64(&mut audit);
        assert!(
            audit
                .faults
                .iter()
                .any(|fault| fault.starts_with("MOVB") && fault.contains("wrongly ends"))
        );
    }
}
