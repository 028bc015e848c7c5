//! `asmcanon diff --watch`.

use std::io::Read;
use std::process::{Child, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use crate::support::BINARY;
use crate::{SCALE, repository};

/// Only a run that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn each_save_shows_the_diff_again() {
    let source = format!("#include \"factor.h\"\n{SCALE}");
    let scratch = repository(&[("x.c", &source), ("factor.h", "#define FACTOR 1001\n")]);
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command = scratch.command(BINARY);
    command.args("diff --watch --rev HEAD x.c -- gcc -O2".split(' ')).stdin(Stdio::null());
    let _running =
        Running(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap());
    let (sender, pieces) = channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 1 << 12];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            let _ = sender.send(String::from_utf8_lossy(&buffer[..count]).into_owned());
        }
    });
    let wait_for = |wanted: &str| {
        let mut text = String::new();
        while !text.contains(wanted) || !text.ends_with("Ctrl-C ends\n") {
            text +=
                &pieces.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {wanted} in {text}"));
        }
    };
    wait_for("the same;");
    scratch.write("factor.h", "#error half done\n");
    wait_for("half done");
    scratch.write("factor.h", "#define FACTOR 2002\n");
    wait_for("2002");
}
