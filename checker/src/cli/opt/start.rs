//! Runs a module's `main` before any pass. A program that is undefined to begin with may be "miscompiled" by right.

use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::flags::CheckFlags;
use crate::cli::process;
use crate::watchdog;

const LONGEST_RUN: Duration = Duration::from_secs(2);

/// The undefined behaviour that `main` meets.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Start {
    pub message: String,
    /// The `file`, `line` and `column` in the program, if they are known.
    pub source: Value,
}

/// `None` if there is no `main`, if its run is defined, or if the interpreter cannot tell.
pub(super) fn run_main(ir: &[u8], flags: &CheckFlags) -> Option<Start> {
    let defines_main = |line: &[u8]| line.starts_with(b"define") && line.windows(7).any(|it| it == b" @main(");
    let header = ir.split(|&byte| byte == b'\n').find(|line| defines_main(line))?;
    let takes_arguments = !header.windows(8).any(|it| it == b" @main()");
    let start = run(ir, flags, &[])?;
    // Many a program reads `argv[1]` without looking at `argc`, and its user does give one.
    (!takes_arguments || run(ir, flags, &["--", "1", "1", "1", "1"]).as_ref() == Some(&start)).then_some(start)
}

fn run(ir: &[u8], flags: &CheckFlags, words: &[&str]) -> Option<Start> {
    let limit = flags.timeout().min(LONGEST_RUN);
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args(["run", "-", "--json", "--function=main", &format!("--timeout={}", limit.as_secs_f64())]).args(words);
    let finished = process::run(&mut command, ir.to_vec(), watchdog::hard_limit(limit) * 5).ok()?;
    let result: Value = serde_json::from_slice(&finished.stdout).ok()?;
    // The result of an unknown call is a guess.
    let undefined = Some(&result["undefined"]).filter(|_| result["guess"].is_null())?;
    Some(Start { message: undefined["message"].as_str()?.into(), source: undefined["place"]["source"].clone() })
}
