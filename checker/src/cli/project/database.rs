//! `compile_commands.json`: <https://clang.llvm.org/docs/JSONCompilationDatabase.html>.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Input, Invocation, Kind, short_name};
use crate::cli::{files, input};
use crate::error::{Error, Result};

pub(super) const FILE: &str = "compile_commands.json";

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub(super) fn read(path: &Path) -> Result<Vec<Input>> {
    let bad = |why: String| Error::new(format!("{} is no compilation database: {why}", path.display()));
    let text = tv_parser::decode(&files::name(path), &input::read(path)?)?;
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| bad(error.to_string()))?;
    if entries.is_empty() {
        return Err(Error::new(format!("{} lists no file", path.display())));
    }
    let input = |entry: Entry| {
        let folder = path.parent().unwrap_or(Path::new("")).join(&entry.directory);
        let file = folder.join(&entry.file);
        files::protect([&file]);
        let words = entry.arguments.or_else(|| shlex::split(&entry.command?)).unwrap_or_default();
        let invocation = Invocation::new(folder, words.into_iter().map(Into::into)).ok_or_else(|| {
            bad(format!("the command for {} is missing, or has an unclosed quote", entry.file.display()))
        })?;
        Ok(Input::new(short_name(&file), &file, Kind::Entry(invocation)))
    };
    entries.into_iter().map(input).collect()
}
