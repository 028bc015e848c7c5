//! Assembles a program and runs it, natively or under qemu-user, in bounded time and memory.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::programs::Cpu;
use crate::support::Scratch;
use crate::trial::{Authority, Patience};

/// No core files, and a gigabyte of data, of which qemu takes a part.
const LIMITS: &str = r#"ulimit -c 0; ulimit -d 1048576; exec "$@""#;

pub struct Machine {
    cpu: Cpu,
    scratch: Scratch,
    libgcc: String,
    runner: Child,
    answers: BufReader<ChildStdout>,
}

impl Machine {
    /// The programs that `start` and `behaviour` call.
    pub fn tools(cpu: Cpu) -> Vec<String> {
        ["gcc", "as", "ld"].map(|name| cpu.tool(name)).into_iter().chain(emulator(cpu)).collect()
    }

    /// Programs may call the C and C++ libraries, and those in `libraries`.
    pub fn start(cpu: Cpu, libraries: &[String]) -> Self {
        let scratch = Scratch::new();
        let gcc = cpu.tool("gcc");
        scratch.write("runner.c", include_str!("runner.c"));
        scratch.run(&format!("{gcc} -O2 runner.c -o runner -ldl"));
        let libgcc = scratch.run(&format!("{gcc} -print-libgcc-file-name")).trim().to_owned();

        let mut command = scratch.command("sh");
        command.args(["-c", LIMITS, "sh"]);
        if let Some(qemu) = emulator(cpu) {
            let root = format!("/usr/{}", cpu.triple());
            command.args([&qemu, "-L", &root, "-E", &format!("LD_LIBRARY_PATH={root}/lib")]);
        }
        command.args(["./runner", "libm.so.6", "libstdc++.so.6"]).args(libraries);
        let mut runner = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(runner.stdout.take().unwrap());
        Machine { cpu, scratch, libgcc, runner, answers }
    }

    fn tool(&self, name: &str, arguments: &str) -> Result<(), String> {
        let arguments = arguments.split_whitespace();
        let output = self.scratch.command(self.cpu.tool(name)).args(arguments).output().unwrap();
        let errors = || String::from_utf8_lossy(&output.stderr).into_owned();
        output.status.success().then_some(()).ok_or_else(errors)
    }
}

impl Authority for Machine {
    fn behaviour(&mut self, text: &str, patience: Patience) -> Result<Option<String>, String> {
        self.scratch.write("program.s", text);
        // clang does not say in its AArch64 output which extensions it has used.
        let extensions = if self.cpu == Cpu::Aarch64 { "-march=armv8.4-a+sve" } else { "" };
        self.tool("as", &format!("{extensions} program.s -o program.o"))?;
        let link = "-shared -Bsymbolic --eh-frame-hdr -o program.so program.o";
        self.tool("ld", &format!("{link} {}", self.libgcc))?;

        let milliseconds = match patience {
            Patience::Short => 100,
            Patience::Long => 2000,
        };
        writeln!(self.runner.stdin.as_ref().unwrap(), "./program.so {milliseconds}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        match answer.trim() {
            "" => panic!("the runner for {} has stopped", self.cpu.triple()),
            "unloadable" => Err("it cannot be loaded".to_owned()),
            "failed" => Ok(None),
            checksum => Ok(Some(checksum.to_owned())),
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // Waiting closes the runner's input, which ends it.
        self.runner.wait().ok();
    }
}

pub fn emulator(cpu: Cpu) -> Option<String> {
    let architecture = cpu.triple().split('-').next().unwrap().replace("i686", "i386");
    (!cpu.is_host()).then(|| format!("qemu-{architecture}"))
}
