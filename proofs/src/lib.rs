//! Machine-checked laws, and checks of the model against independent oracles.

pub mod brute_force;
pub mod contexts;
pub mod coverage;
pub mod cvc5;
pub mod interpreter;
pub mod lanes;
pub mod laws;
pub mod library;
pub mod modules;
pub mod normaliser;
mod tally;
pub mod threads;
pub mod trips;

use std::io;
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
pub use tally::Tally;
use tv_engine::{Config, Unit, Verdict};
use tv_parser::ir::Module;

/// The checker's verdict on `@srcSUFFIX` against `@tgtSUFFIX`.
fn verdict(module: &Module, suffix: &str, config: &Config) -> Verdict {
    let unit =
        |side| Unit { module, function: module.function(&format!("{side}{suffix}")).expect("a pair has both sides") };
    tv_engine::check(unit("src"), unit("tgt"), config).verdict
}

/// The default settings, with so much time that a busy machine changes no verdict.
fn patient() -> Config {
    let mut config = Config::default();
    config.timeout = Duration::from_secs(60);
    config
}

/// The kind of error of a command that a signal has ended.
const CRASHED: io::ErrorKind = io::ErrorKind::Interrupted;

/// What a command prints, if it succeeds.
fn output(command: &mut Command) -> io::Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).lines().take(5).join("\n");
        let kind = if output.status.code().is_none() { CRASHED } else { io::ErrorKind::Other };
        return Err(io::Error::new(kind, format!("{name} failed ({}): {complaint}", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
fn unless_tool_is_missing(tally: std::io::Result<Tally>) -> Option<Tally> {
    match tally {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            eprintln!("skipped: {error}");
            None
        }
        other => Some(other.unwrap()),
    }
}
