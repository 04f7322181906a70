//! Lock-free C11 code, as `clang-22` compiles it, through the passes that move and delete accesses.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use rstest::rstest;

/// What a tool prints for an input; `None` if it is not installed.
fn tool(program: &str, args: &[&str], input: &str) -> Option<String> {
    let Ok(mut child) = Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        eprintln!("skipped: {program} is not installed");
        return None;
    };
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    Some(String::from_utf8(output.stdout).unwrap())
}

#[rstest]
fn c11_code_survives_each_pass(#[files("c11/*.c")] path: PathBuf) {
    let flags = ["-xc", "-", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"];
    let Some(mut before) = tool("clang-22", &flags, &std::fs::read_to_string(path).unwrap()) else { return };
    let mut config = tv::Config::default();
    config.timeout = Duration::from_secs(60);
    for pass in ["sroa", "loop-mssa(licm)", "gvn", "dse"] {
        let Some(after) = tool("opt-22", &["-S", &format!("-passes={pass}")], &before) else { return };
        tv::assert_refines!(tv::parse(&before).unwrap(), tv::parse(&after).unwrap(), config);
        before = after;
    }
}
