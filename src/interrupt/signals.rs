//! Catches the fatal signals, and cleans up before the process dies of them.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

use super::{Registry, Terminal};

/// The number of the signal that has come, or 0. The first use installs the handlers.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    let caught = Arc::default();
    // If this fails, a signal still ends the process, only without the cleaning up.
    let _ = watch(&caught);
    caught
});

pub fn die_if_interrupted(registry: &Registry) {
    let signal = CAUGHT.load(Ordering::SeqCst) as i32;
    if signal == 0 {
        return;
    }
    end_children(&registry.children);
    for path in &registry.paths {
        // A dying process may still add a file.
        retry_briefly(|| remove(path));
    }
    let _ = low_level::emulate_default_handler(signal);
    low_level::exit(128 + signal);
}

fn watch(caught: &Arc<AtomicUsize>) -> io::Result<()> {
    // Under nohup, or in the background of a script, some are meant to be ignored.
    let ignored = ignored().unwrap_or(0);
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    let mut signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    // The other threads may all be waiting, for a child or for input.
    thread::Builder::new()
        .spawn(move || signals.forever().for_each(|_| drop(super::registry())))?;
    for signal in fatal.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0) {
        // Actions run in this order, so the thread wakes to find the number stored.
        flag::register_usize(signal, Arc::clone(caught), signal as usize)?;
        handle.add_signal(signal)?;
    }
    Ok(())
}

/// A bit for each signal that is ignored. Only Linux tells without unsafe code.
fn ignored() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}

fn end_children(children: &[(u32, Terminal)]) {
    let mut in_foreground = Vec::new();
    for &(id, terminal) in children {
        let Some(child) = i32::try_from(id).ok().and_then(Pid::from_raw) else { continue };
        match terminal {
            Terminal::Unused => drop(kill_process_group(child, Signal::KILL)),
            Terminal::Shared => in_foreground.push(child),
        }
    }
    let mut running = with_descendants(in_foreground);
    running.retain(|&process| kill_process(process, Signal::TERM).is_ok());
    retry_briefly(|| {
        running.retain(|&process| is_running(process));
        running.is_empty()
    });
    for process in with_descendants(running) {
        let _ = kill_process(process, Signal::KILL);
    }
}

/// Without Linux's /proc, no descendant is found.
fn with_descendants(mut family: Vec<Pid>) -> Vec<Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let mut others: Vec<(Pid, Pid)> =
        all.filter_map(|process| Some((process, state_and_parent(process)?.1?))).collect();
    while let Some(at) = others.iter().position(|(_, parent)| family.contains(parent)) {
        family.push(others.swap_remove(at).0);
    }
    family
}

/// A zombie has ended, although it still takes signals.
fn is_running(process: Pid) -> bool {
    test_kill_process(process).is_ok() && !matches!(state_and_parent(process), Some(('Z', _)))
}

/// Reads `PID (NAME) STATE PARENT ...`, where NAME may hold any character.
fn state_and_parent(process: Pid) -> Option<(char, Option<Pid>)> {
    let stat = fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.parse().ok()?, Pid::from_raw(fields.next()?.parse().ok()?)))
}

/// Whether `path` is gone.
fn remove(path: &Path) -> bool {
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    !path.exists()
}

/// Repeats `attempt` until it succeeds, for a second at most.
fn retry_briefly(mut attempt: impl FnMut() -> bool) {
    for _ in 0..100 {
        if attempt() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
}
