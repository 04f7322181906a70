//! The results of a batch as JSON Lines.
//!
//! A log only grows. A later record of a function replaces an earlier one, and a run that completes adds a line that
//! says so. A line that a killed run left unfinished is ignored.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cli::files;
use crate::cli::shard::Shard;
use crate::error::{Error, Result};
use crate::report::{VERDICTS, global_name};

const SCHEMA: u32 = 1;

/// The result for one function, or for a file that gave none.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct Record {
    schema: u32,
    pub case: String,
    /// Its place among the results of the case.
    index: usize,
    /// Of everything that bears on the verdict.
    pub digest: String,
    /// The fields that `--json` gives a function.
    #[serde(flatten)]
    pub result: Value,
}

pub(in crate::cli) type Key = (String, usize);

/// The last line of a run that completed.
#[derive(Serialize, Deserialize)]
struct Finished {
    schema: u32,
    /// The shard.
    finished: String,
    /// How many records each case has now. Others are of files or functions that have since gone.
    cases: BTreeMap<String, usize>,
}

#[derive(Default)]
pub(in crate::cli) struct Contents {
    records: BTreeMap<Key, Record>,
    /// The shard, if the last run to write the log completed.
    pub finished: Option<Shard>,
}

pub(in crate::cli) struct Log {
    path: PathBuf,
    file: File,
}

impl Record {
    pub fn new(case: &str, index: usize) -> Record {
        Record { schema: SCHEMA, case: case.into(), index, digest: String::new(), result: json!({}) }
    }

    pub fn checked(self, result: Value) -> Record {
        Record { result, ..self }
    }

    /// The verdict is `skipped` or `error`.
    pub fn not_checked(self, verdict: &str, reason: &str) -> Record {
        self.checked(json!({ "verdict": verdict, "reason": reason }))
    }

    pub fn key(&self) -> Key {
        (self.case.clone(), self.index)
    }

    /// A text field of the result; empty if absent.
    pub fn field(&self, name: &str) -> &str {
        self.result[name].as_str().unwrap_or_default()
    }

    /// `@f after GVNPass`; empty for a file that gave no function.
    pub fn function(&self) -> String {
        let name = self.result["name"].as_str().map(global_name).unwrap_or_default();
        self.result["pass"].as_str().map_or(name.clone(), |pass| format!("{name} after {pass}"))
    }

    pub fn title(&self) -> String {
        format!("{}: {}", self.case, self.function())
    }
}

impl Contents {
    pub fn by_key(self) -> BTreeMap<Key, Record> {
        self.records
    }
}

pub(super) fn read_if_present(path: &Path) -> Result<Contents> {
    if path.is_file() { read(path) } else { Ok(Contents::default()) }
}

pub(in crate::cli) fn read(path: &Path) -> Result<Contents> {
    let bytes = std::fs::read(path).map_err(Error::cannot("read", path))?;
    let mut contents = Contents::default();
    for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        let foreign = || {
            Error::new(format!("{}:{number}: this is no line of a `tv batch` log of schema {SCHEMA}", path.display()))
        };
        let value = match serde_json::from_slice::<Value>(line) {
            Ok(value) if value["schema"] == SCHEMA => value,
            Err(_) if is_torn(line) => continue,
            _ => return Err(foreign()),
        };
        if let Ok(Finished { finished, cases, .. }) = Finished::deserialize(&value) {
            contents.finished = Some(finished.parse().map_err(|_| foreign())?);
            contents.records.retain(|(case, index), _| cases.get(case).is_some_and(|count| index < count));
            continue;
        }
        let record = Record::deserialize(&value).map_err(|_| foreign())?;
        if !VERDICTS.iter().chain(&["skipped", "error"]).any(|verdict| *verdict == record.field("verdict")) {
            return Err(foreign());
        }
        contents.finished = None;
        contents.records.insert(record.key(), record);
    }
    Ok(contents)
}

/// Whether the line is, or is cut from, the start of one of ours.
fn is_torn(line: &[u8]) -> bool {
    format!("{{\"schema\":{SCHEMA},").bytes().zip(line.trim_ascii()).all(|(ours, byte)| ours == *byte)
}

impl Log {
    pub fn append_to(path: &Path) -> Result<Log> {
        files::claim_file(path, true)?;
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(Error::cannot("write", path))?;
        let mut last = [b'\n'];
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        let _ = length.checked_sub(1).map(|end| file.read_exact_at(&mut last, end));
        let mut log = Log { path: path.into(), file };
        if last != [b'\n'] {
            log.write(Vec::new())?;
        }
        Ok(log)
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.write(serde_json::to_vec(record).unwrap_or_default())
    }

    /// Marks the run as complete, with these records.
    pub fn finish(mut self, shard: Shard, records: &[Record]) -> Result<()> {
        let cases = records.iter().map(|record| (record.case.clone(), record.index + 1)).collect();
        self.write(
            serde_json::to_vec(&Finished { schema: SCHEMA, finished: shard.to_string(), cases }).unwrap_or_default(),
        )
    }

    fn write(&mut self, mut line: Vec<u8>) -> Result<()> {
        line.push(b'\n');
        self.file.write_all(&line).map_err(Error::cannot("write", &self.path))
    }
}
