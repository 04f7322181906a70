//! No program that `tv` starts, and no temporary file, outlives it.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rstest::rstest;

use crate::sandbox::{HARD, RIGHT, Sandbox, named};

/// A wrapper that waits for a child which never ends. Both hold the pipe `alive` open, so it closes when both are gone.
const HANGS: &str = "exec 9>alive; echo started >&9; sleep 600 & wait";

#[rstest]
#[case::opt_timeout("tv opt f.ll --opt ./hangs -p x --opt-timeout 1", None)]
#[case::clang_timeout("tv opt f.c --opt ./hangs --clang ./hangs -p x --opt-timeout 1", None)]
#[case::llc_timeout("tv llc f.ll --llc ./hangs --llc-timeout 1", None)]
#[case::opt_term("tv opt f.ll --opt ./hangs -p x", Some("TERM"))]
#[case::clang_hang_up("tv opt f.c --opt ./hangs --clang ./hangs -p x", Some("HUP"))]
#[case::llc_hang_up("tv llc f.ll --llc ./hangs", Some("HUP"))]
#[case::fuzz_term("tv fuzz --opt ./hangs -p x -j1", Some("TERM"))]
fn a_wrapper_ends_with_its_child(#[case] command: &str, #[case] signal: Option<&str>) {
    let sandbox = Sandbox::with(&[("f.ll", RIGHT), ("f.c", "")]);
    sandbox.script("hangs", HANGS);
    sandbox.shell("mkfifo alive; mkdir tmp").exits(0);
    let mut tv = sandbox.command(&format!("TMPDIR=$PWD/tmp exec {command} >out 2>&1")).spawn().unwrap();
    let mut alive = BufReader::new(std::fs::File::open(sandbox.path("alive")).unwrap());
    alive.read_line(&mut String::new()).unwrap();
    if let Some(signal) = signal {
        sandbox.shell(&format!("kill -{signal} {}", tv.id())).exits(0);
    }
    assert!(!tv.wait().unwrap().success(), "{}", sandbox.read("out"));
    closes(alive);
    assert_eq!(sandbox.shell("ls -A tmp").stdout, "");
}

#[rstest]
fn a_worker_ends_with_tv(#[values("HUP", "KILL")] signal: &str) {
    let sandbox = Sandbox::with(&[("p.ll", &(named(RIGHT, "easy") + &named(HARD, "hard")))]);
    // The worker inherits descriptor 9.
    let mut tv = sandbox.command("exec tv p.ll --timeout 600 -j1 9>&1").stdout(Stdio::piped()).spawn().unwrap();
    let mut alive = BufReader::new(tv.stdout.take().unwrap());
    alive.read_line(&mut String::new()).unwrap();
    sandbox.shell(&format!("kill -{signal} {}", tv.id())).exits(0);
    assert!(!tv.wait().unwrap().success());
    closes(alive);
}

#[track_caller]
fn closes(mut pipe: impl Read + Send + 'static) {
    let (sender, closed) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(closed.recv_timeout(std::time::Duration::from_secs(60)), Ok(true), "a process was left behind");
}
