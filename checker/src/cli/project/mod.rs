//! From what a user builds to what `opt` takes.
//!
//! An *input* is a file of IR, a source file, an entry of a compilation database, or a record that `tv cc` left. It
//! gives *units*: the IR that a front end hands to its optimiser, with the pipeline that the compiler would run on it.
//! Most inputs give one; CUDA gives one for the host and one for each device.

mod clang;
mod database;
pub(super) mod record;
mod rustc;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::llvm::Tool;
use super::{files, input};
use crate::error::{Error, Result};

/// Programs that stand before the compiler in a command.
const LAUNCHERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

/// How source files are compiled.
#[derive(clap::Args, Clone, Default)]
pub(super) struct Frontends {
    /// The clang for C, C++, OpenCL, CUDA and HIP [default: the project's, or the one that belongs to opt]
    #[arg(long, value_name = "BINARY")]
    clang: Option<PathBuf>,
    /// Further arguments for clang, as one string
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    cflags: String,
    /// The rustc for Rust files [default: the one on PATH]
    #[arg(long, value_name = "BINARY")]
    rustc: Option<PathBuf>,
    /// Further arguments for rustc, as one string
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    rustflags: String,
}

impl Frontends {
    /// The same, with one more flag for clang before the user's.
    pub fn with_cflag(&self, flag: &str) -> Frontends {
        Frontends { cflags: format!("{flag} {}", self.cflags), ..self.clone() }
    }
}

pub(super) struct Input {
    /// What reports and logs call it. No two inputs of a project share one.
    pub name: String,
    /// The size of its file, as a guess at its cost.
    pub bytes: u64,
    kind: Kind,
}

enum Kind {
    Ir(PathBuf),
    Source(PathBuf),
    Entry(Invocation),
    Record(PathBuf),
}

/// A run of a compiler.
pub(super) struct Invocation {
    pub folder: PathBuf,
    pub program: PathBuf,
    pub args: Vec<OsString>,
}

/// What a compiler optimises in one go.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unit {
    /// The source file.
    pub file: PathBuf,
    /// The pipeline. `None` if the compiler runs none, as at `-O0`.
    pub passes: Option<String>,
    /// What else makes `opt` do as the compiler does.
    pub opt_args: Vec<String>,
    /// The `opt` that was built with the compiler, if that is at hand.
    pub opt: Option<PathBuf>,
    /// The compiler's release of LLVM.
    pub llvm: Option<u32>,
    /// It was not compiled, for lack of a pipeline.
    pub is_left_out: bool,
    /// Text or bitcode.
    #[serde(skip)]
    pub ir: Vec<u8>,
}

/// What compiling needs beside the command.
pub(super) struct Context<'a> {
    pub frontends: &'a Frontends,
    /// Its clang serves where a project names none.
    pub opt: Option<&'a Tool>,
    pub limit: Duration,
    /// The user has chosen a pipeline, so even what the compiler would not optimise is wanted.
    pub has_passes: bool,
}

/// The inputs that these paths stand for, in an order that is the same on every machine.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Input>> {
    files::protect(paths);
    let mut inputs = Vec::new();
    for path in paths {
        let database = if path.is_dir() { path.join(database::FILE) } else { path.clone() };
        let records = if path.is_dir() { record::find(path)? } else { Vec::new() };
        if !records.is_empty() {
            inputs.extend(distinct(records.into_iter().map(record::input).collect()));
        } else if path.is_dir() && !database.exists() {
            let (folder, database) = (path.display(), database::FILE);
            return Err(Error::new(format!("{folder} has no {database}, and no record of a build with `tv cc`")));
        } else if record::is_record(path) {
            inputs.push(record::input(path.clone()));
        } else if database.extension().is_some_and(|extension| extension == "json") {
            inputs.extend(distinct(database::read(&database)?));
        } else {
            let kind = if is_rust(path) || clang::compiles(path) { Kind::Source } else { Kind::Ir };
            inputs.push(Input::new(files::name(path), path, kind(path.clone())));
        }
    }
    Ok(inputs)
}

/// Numbers the inputs that share a name, as when a file is built for two libraries.
fn distinct(inputs: Vec<Input>) -> Vec<Input> {
    let by_name = inputs.into_iter().sorted_by(|a, b| a.name.cmp(&b.name)).chunk_by(|input| input.name.clone());
    let numbered = |(index, input): (usize, Input)| match index {
        0 => input,
        _ => Input { name: format!("{} ({})", input.name, index + 1), ..input },
    };
    by_name.into_iter().flat_map(|(_, alike)| alike.enumerate().map(numbered)).collect()
}

/// A project's file, relative to the current folder if it lies within.
fn short_name(file: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.into());
    files::name(std::env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok()).unwrap_or(&file))
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

impl Input {
    fn new(name: String, file: &Path, kind: Kind) -> Input {
        Input { name, bytes: file.metadata().map_or(0, |metadata| metadata.len()), kind }
    }

    /// Whether it comes with no pipeline of its own.
    pub fn is_ir(&self) -> bool {
        matches!(self.kind, Kind::Ir(_))
    }

    pub fn units(&self, context: &Context) -> Result<Vec<Unit>> {
        match &self.kind {
            Kind::Ir(path) => Ok(vec![Unit { file: path.clone(), ir: input::read_for_llvm(path)?, ..Unit::default() }]),
            Kind::Source(path) => {
                path.metadata().map_err(Error::cannot("read", path))?;
                // A name that begins with a dash must not be taken for a flag.
                let path =
                    &if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.into() };
                if is_rust(path) { rustc::units_of_file(path, context) } else { clang::units_of_file(path, context) }
            }
            Kind::Entry(invocation) => invocation.units(context),
            Kind::Record(path) => Ok(vec![record::read(path)?]),
        }
    }
}

impl Invocation {
    /// The compiler's part of a command that runs in `folder`. `None` if there is none.
    pub fn new(folder: PathBuf, words: impl IntoIterator<Item = OsString>) -> Option<Invocation> {
        let is = |word: &OsString, names: &[&str]| {
            Path::new(word).file_name().is_some_and(|it| names.iter().any(|name| it == *name))
        };
        let mut words = words.into_iter().peekable();
        while let Some(launcher) = words.next_if(|word| is(word, &LAUNCHERS) || is(word, &["tv"])) {
            words.next_if(|word| is(&launcher, &["tv"]) && word == "cc");
        }
        let program = PathBuf::from(words.next()?);
        let program = if program.components().count() > 1 { folder.join(program) } else { program };
        Some(Invocation { folder, program, args: words.collect() })
    }

    pub fn units(&self, context: &Context) -> Result<Vec<Unit>> {
        if is_rustc(&self.program) { rustc::units(self, context) } else { clang::units(self, context) }
    }

    /// The file that it writes, or one beside that. `None` if it makes no code to keep.
    pub fn product(&self) -> Option<PathBuf> {
        let path = if is_rustc(&self.program) { rustc::product(self) } else { clang::product(self) };
        path.map(|path| self.folder.join(path)).filter(|path| !path.starts_with("/dev"))
    }

    /// What `tool` prints when it is run in the same folder. Its temporary files go into `scratch`.
    fn run(&self, tool: &Tool, args: &[OsString], scratch: &Path) -> Result<super::process::Finished> {
        tool.finish(tool.command(args).current_dir(&self.folder).env("TMPDIR", scratch), Vec::new())
    }
}

pub(super) fn is_rustc(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name == "rustc" || name == "clippy-driver")
}

fn scratch() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(Error::cannot("make a folder in", &std::env::temp_dir()))
}

fn words_of(flag: &str, text: &str) -> Result<Vec<OsString>> {
    let words = shlex::split(text).ok_or_else(|| Error::new(format!("{flag} has an unclosed quote")))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

/// 22 for a text with `LLVM version: 22.1.2` or `clang version 22.1.8`, given the words before the number.
fn release_after(words: &str, text: &[u8]) -> Option<u32> {
    String::from_utf8_lossy(text).split_once(words)?.1.split('.').next()?.trim().parse().ok()
}
