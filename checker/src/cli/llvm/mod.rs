//! LLVM's own programs: finding them, running them, and saying plainly when they fail.

mod changes;
mod coverage;
mod dumps;
mod history;
mod listing;
mod parts;
mod pipeline;
mod saved_dump;
mod spool;
mod survey;

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use itertools::Itertools;
use tv_parser::ir::Release;

use super::process;
use crate::error::{Error, Result};
pub(super) use coverage::{Coverage, Interprocedural};
pub(super) use history::{Change, Event};
pub(super) use listing::{Listing, Others};
pub(super) use parts::{Events, watch};
pub(super) use pipeline::{Filter, isolate_pass};
pub(super) use saved_dump::SavedDump;

pub(super) const LOAD_PLUGIN: &str = "-load-pass-plugin=";
const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
const VERSION_LIMIT: Duration = Duration::from_secs(5);
/// Lines of a failed program's standard error that its error message repeats.
const LINES_QUOTED: usize = 12;

/// A program such as `opt`, `clang` or `lli`.
#[derive(Clone, Debug)]
pub(super) struct Tool {
    pub path: PathBuf,
    /// How long it may work without a result before it counts as hanging.
    pub limit: Duration,
}

/// Which `opt` to run.
#[derive(clap::Args, Clone)]
pub(super) struct OptFlags {
    /// The opt to run: LLVM 13 or later, or a fork [default: the newest on PATH]
    #[arg(long, value_name = "BINARY")]
    pub opt: Option<PathBuf>,
    /// A further argument for opt; repeatable
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    opt_arg: Vec<String>,
    /// A pass plugin for opt to load; repeatable
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,
    /// Treat opt as hanging when one pass takes this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = super::flags::seconds)]
    pub opt_timeout: f64,
}

impl OptFlags {
    pub fn tool(&self) -> Result<Tool> {
        Ok(Tool { limit: Duration::from_secs_f64(self.opt_timeout), ..Tool::find("opt", self.opt.as_deref())? })
    }

    /// `opt` with these flags and this pipeline.
    pub fn filter(&self, passes: &str) -> Result<Filter> {
        if passes.trim().is_empty() {
            return Err(Error::new("--passes is empty"));
        }
        Ok(Filter { opt: self.tool()?, passes: Some(passes.into()), args: self.arguments(&[])? })
    }

    /// The arguments for `opt` beside the pipeline, after those that a compiler's own flags ask for.
    pub fn arguments(&self, compilers: &[String]) -> Result<Vec<String>> {
        let load = |plugin: &PathBuf| {
            plugin.metadata().map_err(Error::cannot("read the plugin", plugin))?;
            // Without a slash, the system would look for it among its libraries.
            let whole = std::path::absolute(plugin).map_err(Error::cannot("find", plugin))?;
            Ok(format!("{LOAD_PLUGIN}{}", whole.display()))
        };
        let plugins: Vec<String> = self.plugin.iter().map(load).collect::<Result<_>>()?;
        // A plugin that is loaded twice adds its passes twice.
        let plugins = plugins.into_iter().filter(|plugin| !compilers.contains(plugin));
        Ok(compilers.iter().cloned().chain(plugins).chain(self.opt_arg.iter().cloned()).collect())
    }
}

impl Tool {
    /// The program that the user chose. Otherwise `name` on PATH, unless it is a distribution's link to an older
    /// release than the newest `name-N` there.
    pub fn find(name: &str, chosen: Option<&Path>) -> Result<Tool> {
        let path = match chosen {
            Some(chosen) => locate(chosen)
                .ok_or_else(|| Error::new(format!("cannot run {}: there is no such program", chosen.display())))?,
            None => {
                let plain = locate(name.as_ref()).map(|path| (packaged_release(&path).unwrap_or(u32::MAX), path));
                let newest = (13..40).rev().find_map(|n| Some((n, locate(format!("{name}-{n}").as_ref())?)));
                let best = newest.into_iter().chain(plain).max_by_key(|(release, _)| *release);
                best.ok_or_else(|| Error::new(format!("neither {name} nor {name}-N is on PATH; install LLVM")))?.1
            }
        };
        Ok(Tool { path, limit: DEFAULT_LIMIT })
    }

    /// The program `name` of the same LLVM build, or failing that of any.
    pub fn sibling(&self, name: &str) -> Result<Tool> {
        let beside = self.path.canonicalize().ok().map(|path| path.with_file_name(name));
        Tool::find(name, beside.as_deref().filter(|path| is_program(path)))
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// `Debian LLVM version 22.1.8`.
    pub fn version(&self) -> String {
        let text = self.run(["--version"], Vec::new()).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        text.lines().find(|line| line.contains("version")).unwrap_or("unknown version").trim().to_string()
    }

    /// The release of the program, if its meanings are newer than those that hold by default.
    pub fn newer_release(&self) -> Option<u32> {
        self.release().filter(|&major| Release(major) > Release::default())
    }

    pub fn release(&self) -> Option<u32> {
        let version = Tool { limit: self.limit.min(VERSION_LIMIT), ..self.clone() }.version();
        version.split_once("version ")?.1.split('.').next()?.parse().ok()
    }

    /// How a user would call it: by its name if that finds it, and otherwise by its path.
    pub fn spelled(&self) -> String {
        if locate(self.name().as_ref()).as_ref() == Some(&self.path) {
            self.name()
        } else {
            self.path.display().to_string()
        }
    }

    pub fn command<T: Into<OsString>>(&self, args: impl IntoIterator<Item = T>) -> Command {
        let mut command = Command::new(&self.path);
        // Symbolising a crash takes seconds, and a reducer may cause hundreds.
        command.args(args.into_iter().map(Into::into)).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command
    }

    /// What the program writes on standard output, given `input` on standard input.
    pub fn run<T: Into<OsString>>(&self, args: impl IntoIterator<Item = T>, input: Vec<u8>) -> Result<Vec<u8>> {
        Ok(self.finish(&mut self.command(args), input)?.stdout)
    }

    /// Runs a command of this program, which must succeed.
    pub fn finish(&self, command: &mut Command, input: Vec<u8>) -> Result<process::Finished> {
        let finished = process::run(command, input, self.limit).map_err(Error::cannot("run", &self.path))?;
        match finished.status {
            Some(status) if status.success() => Ok(finished),
            Some(status) => Err(self.failure(status, &String::from_utf8_lossy(&finished.stderr))),
            None => Err(self.hang()),
        }
    }

    pub fn failure(&self, status: ExitStatus, stderr: &str) -> Error {
        let quoted = stderr.lines().filter(|line| !line.trim().is_empty()).take(LINES_QUOTED);
        let quoted = quoted.map(|line| format!("\n  | {}", crate::report::text::shortened(line, 300))).join("");
        Error::new(format!("{} {}{quoted}", self.name(), process::describe(status)))
    }

    pub fn hang(&self) -> Error {
        Error::new(format!(
            "{} hangs: it was stopped after {} s without a result",
            self.name(),
            self.limit.as_secs_f64()
        ))
    }
}

fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok().filter(|path| is_program(path));
    }
    let path = std::env::var_os("PATH")?;
    let found = std::env::split_paths(&path).map(|folder| folder.join(program)).find(|path| is_program(path))?;
    std::path::absolute(found).ok()
}

fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// 14 for a link into `/usr/lib/llvm-14`.
fn packaged_release(path: &Path) -> Option<u32> {
    let real = path.canonicalize().ok()?;
    real.strip_prefix("/usr/lib").ok()?.iter().next()?.to_str()?.strip_prefix("llvm-")?.parse().ok()
}

pub(super) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// A command as a POSIX shell would need it typed.
pub(super) fn shell_words<T: AsRef<str>>(words: impl IntoIterator<Item = T>) -> String {
    let plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=./,:+@".contains(c));
    let quote = |word: &str| if plain(word) { word.to_string() } else { format!("'{}'", word.replace('\'', r"'\''")) };
    words.into_iter().map(|word| quote(word.as_ref())).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_words_back() {
        let words = ["opt", "-passes=default<O2>", "it's $(here)", ""];
        assert_eq!(shlex::split(&shell_words(words)).unwrap(), words);
    }
}
