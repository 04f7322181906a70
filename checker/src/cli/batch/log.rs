//! The results of a batch as JSON Lines.
//!
//! A log only grows. Each line names the *run* that wrote it, and the run that this one resumes. A run inherits the
//! records of that one, replaces some, and adds a last line if it completes. Runs that no other resumes stand side by
//! side, so logs may be joined with `cat`. A line that a killed run left unfinished is ignored.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::catalogue::digest;
use crate::cli::files;
use crate::cli::shard::Shard;
use crate::error::{Error, Result};
use crate::report::{VERDICTS, global_name};

const SCHEMA: u32 = 1;
/// How every line begins. No string in a line can hold this, since its quotes would be escaped.
const OPENING: &str = "{\"schema\":1,";

/// The result for one function, or for a file that gave none.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct Record {
    pub case: String,
    /// Its place among the results of the case.
    pub index: usize,
    /// Of everything that bears on the verdict. Empty if the result is not to be reused.
    pub digest: String,
    /// The fields that `--json` gives a function.
    #[serde(flatten)]
    pub result: Value,
}

pub(in crate::cli) type Key = (String, usize);

/// How many records each case has.
pub(in crate::cli) type Counts = BTreeMap<String, usize>;

/// The last line of a run that completed.
#[derive(Serialize, Deserialize)]
struct Finished {
    /// The shard.
    finished: String,
    /// How many records each case has now. Others are of files or functions that have since gone.
    cases: BTreeMap<String, usize>,
    files: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    schema: u32,
    /// The first release wrote none of these three.
    run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resumes: Option<String>,
    shard: Option<String>,
    #[serde(flatten)]
    body: T,
}

/// A run, with what it has inherited.
#[derive(Clone, Default)]
pub(in crate::cli) struct Run {
    id: String,
    pub shard: Option<Shard>,
    pub records: BTreeMap<Key, Record>,
    /// It completed, and every record that it wrote is there.
    pub is_complete: bool,
    /// A digest of the names of the files of all its shards.
    pub files: Option<String>,
}

pub(in crate::cli) struct Log {
    path: PathBuf,
    file: File,
    run: String,
    resumes: Option<String>,
    shard: Shard,
}

impl Record {
    pub fn new(case: &str, index: usize) -> Record {
        Record { case: case.into(), index, digest: String::new(), result: json!({}) }
    }

    pub fn checked(self, result: Value) -> Record {
        Record { result, ..self }
    }

    /// The verdict is `skipped` or `error`.
    pub fn not_checked(self, verdict: &str, reason: &str) -> Record {
        self.checked(json!({ "verdict": verdict, "reason": reason }))
    }

    /// Skipped, with nothing lost: there was nothing to check, or the user has asked for that.
    pub fn excused(self, reason: &str) -> Record {
        self.checked(json!({ "verdict": "skipped", "reason": reason, "excused": true }))
    }

    pub fn is_excused(&self) -> bool {
        self.result["excused"] == true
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

pub(in crate::cli) fn counts<'a>(records: impl IntoIterator<Item = &'a Record>) -> Counts {
    records.into_iter().map(|record| (record.case.clone(), record.index + 1)).collect()
}

/// The runs of a log that no other has resumed, in the order in which they began.
pub(in crate::cli) fn read(path: &Path) -> Result<Vec<Run>> {
    let bytes = std::fs::read(path).map_err(Error::cannot("read", path))?;
    let text = String::from_utf8_lossy(&bytes);
    let mut runs = Runs::default();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let foreign = || {
            Error::new(format!("{}:{number}: this is no line of a `tv batch` log of schema {SCHEMA}", path.display()))
        };
        // Where a torn log was joined to another, a line holds the start of one record and the whole of the next.
        let starts = [0].into_iter().chain(line.match_indices(OPENING).map(|(at, _)| at)).chain([line.len()]);
        for piece in starts.dedup().tuple_windows().map(|(start, end)| line[start..end].trim()) {
            match serde_json::from_str::<Line<Value>>(piece) {
                Ok(line) if line.schema == SCHEMA => runs.add(line, piece).ok_or_else(foreign)?,
                Err(_) if piece.starts_with(OPENING) || OPENING.starts_with(piece) => {}
                _ => return Err(foreign()),
            }
        }
    }
    runs.end_unnamed(None);
    Ok(runs.all.into_iter().filter(|(_, is_resumed)| !is_resumed).map(|(run, _)| run).collect())
}

#[derive(Default)]
struct Runs {
    /// Each with whether another has resumed it.
    all: Vec<(Run, bool)>,
    /// The records since the last `finished` line, in a log whose lines name no run.
    unnamed: Run,
}

impl Runs {
    fn add(&mut self, line: Line<Value>, text: &str) -> Option<()> {
        let finished = Finished::deserialize(&line.body).ok();
        let shard = finished.as_ref().map(|it| &it.finished).or(line.shard.as_ref());
        let shard = shard.map(|shard| shard.parse()).transpose().ok()?;
        let run = match line.run {
            Some(id) => {
                self.end_unnamed(None);
                self.named(id, line.resumes.as_deref(), shard)
            }
            None => {
                self.unnamed.id = digest([&self.unnamed.id, text]);
                if finished.is_some() { self.end_unnamed(shard.zip(finished.as_ref()))? } else { &mut self.unnamed }
            }
        };
        if let Some(Finished { cases, files, .. }) = finished {
            run.records.retain(|(case, index), _| cases.get(case).is_some_and(|count| index < count));
            (run.is_complete, run.files) = (run.records.len() == cases.values().sum::<usize>(), files);
            return Some(());
        }
        let record = Record::deserialize(line.body).ok()?;
        VERDICTS.iter().chain(&["skipped", "error"]).find(|verdict| **verdict == record.field("verdict"))?;
        run.records.insert(record.key(), record);
        Some(())
    }

    fn named(&mut self, id: String, resumes: Option<&str>, shard: Option<Shard>) -> &mut Run {
        let at = self.all.iter().rposition(|(run, _)| run.id == id).unwrap_or_else(|| {
            let earlier = self.all.iter().rposition(|(run, _)| Some(&*run.id) == resumes);
            self.begin(Run { id, shard, ..Run::default() }, earlier)
        });
        &mut self.all[at].0
    }

    /// Ends a run of the first release. It is taken to resume the last one of its shard that has a file in common.
    fn end_unnamed(&mut self, finished: Option<(Shard, &Finished)>) -> Option<&mut Run> {
        if self.unnamed.id.is_empty() {
            return None;
        }
        let run = Run { shard: finished.map(|(shard, _)| shard), ..std::mem::take(&mut self.unnamed) };
        let is_covered = |(case, _): &Key| match finished {
            Some((_, finished)) => finished.cases.contains_key(case),
            None => run.records.contains_key(&(case.clone(), 0)),
        };
        let is_continued = |earlier: &Run| {
            (run.shard.is_none() || earlier.shard == run.shard) && earlier.records.keys().any(is_covered)
        };
        let earlier = self.all.iter().rposition(|(earlier, is_resumed)| !is_resumed && is_continued(earlier));
        let at = self.begin(run, earlier);
        Some(&mut self.all[at].0)
    }

    fn begin(&mut self, mut run: Run, earlier: Option<usize>) -> usize {
        if let Some((earlier, is_resumed)) = earlier.map(|at| &mut self.all[at]) {
            *is_resumed = true;
            let own = std::mem::replace(&mut run.records, earlier.records.clone());
            run.records.extend(own);
        }
        self.all.push((run, false));
        self.all.len() - 1
    }
}

impl Log {
    /// Begins a run that resumes the last of its shard, and gives that one's records.
    pub fn resume(path: Option<&Path>, shard: Shard) -> Result<(Option<Log>, BTreeMap<Key, Record>)> {
        let runs = path.filter(|path| path.is_file()).map(read).transpose()?.unwrap_or_default();
        let resumed = runs.into_iter().rfind(|run| run.shard.is_none_or(|own| own == shard));
        let log = path.map(|path| Log::append_to(path, shard, resumed.as_ref())).transpose()?;
        Ok((log, resumed.unwrap_or_default().records))
    }

    /// Begins a run, which may resume one that the log holds.
    pub fn append_to(path: &Path, shard: Shard, resumes: Option<&Run>) -> Result<Log> {
        files::claim_file(path, true)?;
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(Error::cannot("write", path))?;
        let mut last = [b'\n'];
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        let _ = length.checked_sub(1).map(|end| file.read_exact_at(&mut last, end));
        let run = format!("{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), path));
        let mut log = Log { path: path.into(), file, run, resumes: resumes.map(|run| run.id.clone()), shard };
        if last != [b'\n'] {
            log.file.write_all(b"\n").map_err(Error::cannot("write", path))?;
        }
        Ok(log)
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.write(record)
    }

    /// Marks the run as complete. `all` are the cases of all shards, and `counts` says how many records each has here.
    pub fn finish_over(self, all: &[&str], mut counts: Counts, earlier: &BTreeMap<Key, Record>) -> Result<()> {
        // A refutation outlasts a run over other files, for as long as its own file does.
        let covered: HashSet<&str> = all.iter().copied().collect();
        let refuted =
            earlier.values().filter(|record| record.field("verdict") == "refuted").map(|record| &*record.case);
        let is_there = |case: &str| case.contains('\\') || Path::new(case).exists();
        let kept: HashSet<&str> = refuted.filter(|case| !covered.contains(case) && is_there(case)).collect();
        counts.extend(self::counts(earlier.values().filter(|record| kept.contains(&*record.case))));
        self.finish(counts, Some(digest(all)))
    }

    /// Marks the run as complete. `files` is a digest of the names of the files of all shards.
    pub fn finish(mut self, cases: Counts, files: Option<String>) -> Result<()> {
        self.write(Finished { finished: self.shard.to_string(), cases, files })
    }

    fn write(&mut self, body: impl Serialize) -> Result<()> {
        let (run, shard) = (Some(self.run.clone()), Some(self.shard.to_string()));
        let line = Line { schema: SCHEMA, run, resumes: self.resumes.clone(), shard, body };
        let mut line = serde_json::to_vec(&line).unwrap_or_default();
        line.push(b'\n');
        self.file.write_all(&line).map_err(Error::cannot("write", &self.path))
    }
}
