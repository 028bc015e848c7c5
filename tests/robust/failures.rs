//! Inputs that end early or are not there, and outputs that cannot be written.

use crate::support::Scratch;
use crate::{assert_has, filter};

const X86: &str = "\t.type f, @function\nf:\n\tmovl (%rdi), %ecx\n\tmovl %ecx, (%rsi)\n\tret
\t.size f, .-f\n\t.type g, @function\ng:\n\tleaq .LC0(%rip), %rdi\n\tjmp puts\n\t.size g, .-g
.LC0:\n\t.string \"text\" /* last */\n";
const PTX: &str = ".target sm_90\n.entry k(.param .u64 p)\n{\n.reg .b64 %rd<3>;
ld.param.u64 %rd1, [p];\n{ call f,\n(%rd1); }\nst.u64 [%rd1], %rd1;\nret;\n}\n";

/// The message of a command that must end in trouble.
#[track_caller]
fn trouble(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_file_cut_anywhere_keeps_each_whole_instruction() {
    for (text, mnemonics) in [(X86, ["movl", "leaq", "jmp"]), (PTX, ["ld.", "call", "st."])] {
        for end in 0..text.len() {
            let out = filter(&text[..end]).0;
            for mnemonic in mnemonics {
                let count = |text: &str| text.matches(mnemonic).count();
                assert_eq!(count(&out), count(&text[..end]), "cut at {end}:\n{out}");
            }
        }
    }
}

#[test]
fn a_function_that_is_cut_off_is_named() {
    for (text, cut, name) in [(X86, "\tjmp", "g on line 7"), (PTX, "st.", "k on line 2")] {
        let warning = filter(&text[..text.find(cut).unwrap()]).1.warning().unwrap();
        assert_has(&warning, name);
        assert_has(&warning, "may be cut off");
        assert_eq!(filter(text).1.warning(), None);
    }
}

#[test]
fn an_empty_file_is_no_error() {
    let scratch = Scratch::new();
    for text in ["", "\n", "\u{FEFF}"] {
        scratch.write("empty.s", text);
        scratch.asmcanon().args(["--strict", "empty.s"]).assert().success().stdout(text).stderr("");
    }
}

#[test]
fn a_missing_file_is_named_and_leaves_the_old_output() {
    let scratch = Scratch::new();
    scratch.write("here.s", X86);
    scratch.write("out.s", "old");
    let message = trouble(scratch.command("asmcanon").args(["here.s", "gone.s", "-o", "out.s"]));
    assert_has(&message, "gone.s: No such file");
    assert_eq!(scratch.read("out.s"), "old");
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_is_reported() {
    let scratch = Scratch::new();
    scratch.write("in.s", X86);
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    assert_has(&trouble(scratch.command("asmcanon").arg("in.s").stdout(full)), "No space left");
}

/// A limit on the size of files makes writes fail part of the way, as a full disk does.
#[test]
#[cfg(unix)]
fn a_write_that_fails_half_way_leaves_no_trace() {
    let scratch = Scratch::new();
    scratch.write("in.s", format!("{X86}{}", "\t.long 1234567\n".repeat(80_000)));
    scratch.write("out/in.s", "old");
    for (line, blamed) in [
        ("in.s -o out/in.s", "out/in.s: File too large"),
        ("in.s --out-dir out", "out/in.s: File too large"),
        ("-o out/in.s <in.s", "standard input: copying to"),
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 16; asmcanon {line}");
        assert_has(&trouble(scratch.command("sh").args(["-c", &script])), blamed);
        assert_eq!(scratch.read("out/in.s"), "old");
        assert_eq!(scratch.path("out").read_dir().unwrap().count(), 1);
        assert_eq!(scratch.tmp().read_dir().unwrap().count(), 0);
    }
}

#[test]
#[cfg(unix)]
fn messages_cannot_steer_a_terminal() {
    let scratch = Scratch::new();
    let (name, code) = ("\x1B[2Ja.s", "\"\x1B[2Jf\":\n \x1B[2J %eax\n jmp .+4\n movl %eax, %ebx\n");
    scratch.write(name, code);
    scratch.write("key.yaml", "version: 1\n\"\\e[2J\": 1\n");
    scratch.write("about.yaml", "version: 1\nname: mine\ndescription: \"\\e[2J\"\n");
    for arguments in [
        &["--verbose", name, "-o", "out"][..],
        &["--strict", name],
        &["\x1B[2Jgone.s"],
        &["rules", "check", "key.yaml"],
        &["rules", "list", "--rules", "about.yaml"],
    ] {
        let output = scratch.asmcanon().args(arguments).output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!shown.contains('\x1B'), "{arguments:?}");
        assert_has(&shown, "\\u{1b}");
    }
}
