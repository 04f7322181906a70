//! The checker under test.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use tv_engine::{Config, Unit};
use tv_parser::ir::Module;

/// A few pairs would otherwise take as long as all the rest.
const TIMEOUT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 1000 } else { 200 });

pub const PANIC: &str = "panic";

#[derive(Default)]
pub enum Judge {
    /// The engine that this crate was built with.
    #[default]
    Library,
    /// A `tv` command.
    Binary(PathBuf),
}

impl Judge {
    /// The verdict on two modules: `refuted` if a function is, and `proved` if all are.
    pub(super) fn verdict(&self, modules: &[Arc<Module>; 2]) -> io::Result<String> {
        let verdicts = match self {
            Judge::Library => by_library(modules),
            Judge::Binary(path) => by_binary(Command::new(path), modules)?,
        };
        let rank = |verdict: &String| {
            ["proved", "bounded", "unknown", "unsupported", "refuted", PANIC].iter().position(|one| one == verdict)
        };
        verdicts.into_iter().max_by_key(rank).ok_or_else(|| io::Error::other("tv checked no function"))
    }
}

/// A helper that is the same on both sides is left out.
fn by_library([src, tgt]: &[Arc<Module>; 2]) -> Vec<String> {
    let mut config = Config::default();
    config.timeout = TIMEOUT;
    let declarations =
        |module: &Module| module.functions.iter().filter(|one| one.is_declaration()).cloned().collect::<Vec<_>>();
    let check = |name| {
        let (old, new) = (src.function(name)?, tgt.function(name)?);
        let is_due = name == "f" || old != new || declarations(src) != declarations(tgt);
        let check =
            || tv_engine::check(Unit { module: src, function: old }, Unit { module: tgt, function: new }, &config);
        is_due.then(|| catch_unwind(AssertUnwindSafe(check)).map_or(PANIC, |outcome| outcome.verdict.name()).to_owned())
    };
    ["f", "helper"].into_iter().filter_map(check).collect()
}

fn by_binary(mut tv: Command, modules: &[Arc<Module>; 2]) -> io::Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    for (name, module) in ["src.ll", "tgt.ll"].into_iter().zip(modules) {
        std::fs::write(folder.path().join(name), &module.source.text)?;
        tv.arg(folder.path().join(name));
    }
    let output = tv.args(["--json", "--jobs", "1", "--timeout", &TIMEOUT.as_secs_f64().to_string()]).output()?;
    let Ok(report) = serde_json::from_slice::<serde_json::Value>(&output.stdout) else {
        return match output.status.code() {
            Some(2) => Ok(vec!["rejected".into()]),
            _ => Err(io::Error::other(format!("tv failed: {}", String::from_utf8_lossy(&output.stderr)))),
        };
    };
    let functions = report["functions"].as_array().into_iter().flatten();
    Ok(functions.filter_map(|function| function["verdict"].as_str().map(String::from)).collect())
}
