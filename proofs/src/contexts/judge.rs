//! The checker under test.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use tv_engine::{Config, Unit};
use tv_parser::ir::Module;
use tv_term::work;

pub const PANIC: &str = "panic";

pub struct Judge {
    /// A `tv` command, or else the engine that this crate was built with.
    pub binary: Option<PathBuf>,
    /// For one function. Without it a few pairs would take as long as all the rest.
    pub timeout: Duration,
    /// For the engine: a limit on its counted work, in milliseconds of an idle core. Unlike a timeout it repeats.
    pub effort: Option<u64>,
}

impl Default for Judge {
    fn default() -> Judge {
        Judge {
            binary: None,
            effort: None,
            timeout: Duration::from_millis(if cfg!(debug_assertions) { 500 } else { 200 }),
        }
    }
}

impl Judge {
    /// The verdict on two modules: `refuted` if a function is, and `proved` if all are.
    pub(super) fn verdict(&self, modules: &[Arc<Module>; 2]) -> io::Result<String> {
        let verdicts = match &self.binary {
            None => match self.effort {
                Some(effort) => work::within(work::millis(effort), || by_library(modules, self.timeout)),
                None => by_library(modules, self.timeout),
            },
            Some(path) => by_binary(Command::new(path), modules, self.timeout)?,
        };
        let rank = |verdict: &String| {
            ["proved", "bounded", "unknown", "unsupported", "refuted", PANIC].iter().position(|one| one == verdict)
        };
        verdicts.into_iter().max_by_key(rank).ok_or_else(|| io::Error::other("tv checked no function"))
    }
}

/// A helper that is the same on both sides is left out.
fn by_library([src, tgt]: &[Arc<Module>; 2], timeout: Duration) -> Vec<String> {
    let mut config = Config::default();
    config.timeout = timeout;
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

fn by_binary(mut tv: Command, modules: &[Arc<Module>; 2], timeout: Duration) -> io::Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    for (name, module) in ["src.ll", "tgt.ll"].into_iter().zip(modules) {
        std::fs::write(folder.path().join(name), &module.source.text)?;
        tv.arg(folder.path().join(name));
    }
    let output = tv.args(["--json", "--jobs", "1", "--timeout", &timeout.as_secs_f64().to_string()]).output()?;
    let Ok(report) = serde_json::from_slice::<serde_json::Value>(&output.stdout) else {
        return match output.status.code() {
            Some(2) => Ok(vec!["rejected".into()]),
            _ => Err(io::Error::other(format!("tv failed: {}", String::from_utf8_lossy(&output.stderr)))),
        };
    };
    let functions = report["functions"].as_array().into_iter().flatten();
    Ok(functions.filter_map(|function| function["verdict"].as_str().map(String::from)).collect())
}
