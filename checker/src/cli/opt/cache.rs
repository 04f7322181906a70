//! Results on disk, found by a digest of all that bears on them.
//!
//! A *step* entry is the answer for one pair. Lines of the source do not count in its digest, so an edit costs only the
//! functions that it changes. A *unit* entry has all the steps of a module, and spares watching `opt` again. It holds
//! only while `opt` still makes the same output, since a wrapper or a shared library may change unseen.
//!
//! An entry that cannot be read is as good as none. Each is written whole, so runs may share the folder.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tv_modules::Extent;

use super::start::Start;
use crate::catalogue::digest;
use crate::cli::files;
use crate::cli::flags::{CheckFlags, Flags};
use crate::cli::llvm::{Coverage, Filter};
use crate::cli::worker::{self, Answer};
use crate::error::{Error, Result};
use crate::pair::Pair;

/// The format of the entries, and the name of their folder.
const SCHEMA: u32 = 1;

#[derive(clap::Args)]
pub(super) struct CacheFlags {
    /// Keep results in DIR [default: tv in $XDG_CACHE_HOME or ~/.cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither use earlier results nor keep these
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// Check again what an earlier run left undecided with as much time and memory
    #[arg(long)]
    pub retry: bool,
}

pub(super) struct Cache {
    folder: Option<PathBuf>,
    retries: bool,
    /// Of this build of `tv`.
    stamp: String,
    /// Why an entry could not be written.
    trouble: OnceLock<String>,
}

/// What a check was allowed to spend.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Budget {
    seconds: f64,
    memory: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StepEntry {
    budget: Budget,
    /// The digest of the pair with its debug information.
    exactly: String,
    answer: Answer,
}

#[derive(Serialize, Deserialize)]
pub(super) struct UnitEntry {
    pub budget: Budget,
    /// The digest of what `opt` makes of the module.
    pub output: String,
    pub coverage: Coverage,
    pub start: Option<Start>,
    /// As `--json` gives them.
    pub steps: Vec<Value>,
}

impl Budget {
    pub fn of(flags: &CheckFlags) -> Budget {
        Budget { seconds: flags.timeout().as_secs_f64(), memory: flags.max_memory }
    }
}

impl Cache {
    pub fn open(own: &CacheFlags, flags: &Flags) -> Result<Cache> {
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = || Some(variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?.join("tv"));
        // A query is written only when it is asked.
        let folder = own.cache.clone().or_else(usual).filter(|_| !own.no_cache && flags.check.emit_smt.is_none());
        if let Some(chosen) = &own.cache {
            files::claim_folder(chosen, true)?;
        }
        let tv = std::env::current_exe().map_err(Error::cannot("find", Path::new("tv")))?;
        let folder = folder.map(|folder| folder.join(format!("v{SCHEMA}")));
        Ok(Cache { folder, retries: own.retry, stamp: stamp(&tv), trouble: OnceLock::new() })
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    pub fn trouble(&self) -> Option<&String> {
        self.trouble.get()
    }

    /// Whether a verdict that was reached with `spent` is all that can be had with these flags.
    pub fn still_holds(&self, verdict: &str, spent: Budget, flags: &CheckFlags) -> bool {
        let now = Budget::of(flags);
        matches!(verdict, "proved" | "refuted")
            || !self.retries && now.seconds <= spent.seconds && now.memory == spent.memory
    }

    /// The answer for a pair, and whether it is from an earlier run. `None` if the user interrupts.
    pub fn answer(&self, pair: &Pair, flags: &CheckFlags) -> Option<(Answer, bool)> {
        if !self.is_on() {
            return Some((worker::answer(pair, flags)?, false));
        }
        let (is_whole, release) = (pair.extent() == Some(Extent::Whole), pair.release(&flags.config()).to_string());
        let [src, tgt] = if is_whole { Default::default() } else { pair.bare_texts() };
        let module = if is_whole || pair.depends_on_module() { pair.digest() } else { format!("{:?}", pair.extent()) };
        let key = self.key(flags, [pair.src.name(), pair.tgt.name(), &src, &tgt, &release, &module].map(str::as_bytes));
        let fits = |entry: &StepEntry| {
            let report = entry.answer.clone().report(pair.clone());
            (!report.points_into_text() || entry.exactly == pair.digest())
                && self.still_holds(report.verdict.name(), entry.budget, flags)
        };
        if let Some(entry) = self.read("steps", &key).filter(fits) {
            return Some((entry.answer, true));
        }
        let entry =
            StepEntry { budget: Budget::of(flags), exactly: pair.digest(), answer: worker::answer(pair, flags)? };
        if !entry.answer.is_lost {
            self.write("steps", &key, &entry);
        }
        Some((entry.answer, false))
    }

    /// `choices` is whatever else decides which steps there are.
    pub fn unit_key(&self, filter: &Filter, flags: &CheckFlags, choices: &Value, ir: &[u8]) -> String {
        let programs: Vec<String> = filter.programs().iter().map(|path| stamp(path)).collect();
        self.key(flags, [json!([programs, filter.arguments(), choices]).to_string().as_bytes(), ir])
    }

    pub fn unit(&self, key: &str) -> Option<UnitEntry> {
        self.read("units", key)
    }

    pub fn keep_unit(&self, key: &str, entry: &UnitEntry) {
        self.write("units", key, entry);
    }

    fn key<const N: usize>(&self, flags: &CheckFlags, parts: [&[u8]; N]) -> String {
        let settings = json!(CheckFlags { timeout: None, smt_to: None, max_memory: None, ..flags.clone() }).to_string();
        digest([self.stamp.as_bytes(), settings.as_bytes()].into_iter().chain(parts))
    }

    fn path(&self, kind: &str, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(kind).join(&key[..2]).join(format!("{key}.json")))
    }

    fn read<T: DeserializeOwned>(&self, kind: &str, key: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.path(kind, key)?).ok()?).ok()
    }

    fn write(&self, kind: &str, key: &str, entry: &impl Serialize) {
        let Some(path) = self.path(kind, key) else { return };
        let made = std::fs::create_dir_all(path.parent().unwrap_or(&path));
        if let Err(error) = made.and_then(|()| files::replace(&path, |file| Ok(serde_json::to_writer(file, entry)?))) {
            self.trouble.get_or_init(|| format!("results are not kept: cannot write {}: {error}", path.display()));
        }
    }
}

/// Changes when a program is rebuilt.
fn stamp(program: &Path) -> String {
    program.metadata().map(|it| format!("{} {}.{}", it.len(), it.mtime(), it.mtime_nsec())).unwrap_or_default()
}
