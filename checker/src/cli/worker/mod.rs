//! Checks one pair in a process of its own, so that running out of memory or crashing the solver costs that pair alone.
//!
//! The hidden subcommand `tv worker` reads a [`Request`] on standard input and prints an [`Answer`].

use std::process::Command;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tv_engine::{Note, Stats, Verdict};

use super::flags::CheckFlags;
use super::{Status, console, input, interrupt, process};
use crate::error::{Error, Result};
use crate::pair::{Pair, Subject};
use crate::report::FunctionReport;
use crate::watchdog;

/// A module with more text than this is cut down to the one function before it is sent.
const LARGEST_SENT_WHOLE: usize = 1 << 20;
/// A worker always has a limit, so that one function cannot take the machine from the others.
const DEFAULT_MEMORY: u64 = 2 << 30;
/// Time for a worker to start and parse, beyond its budget for the check.
const START_UP: Duration = Duration::from_secs(10);

/// A pair and its flags as plain text: all that another process needs to check it.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub src: Text,
    pub tgt: Text,
    pub flags: CheckFlags,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Text {
    file: String,
    function: String,
    text: String,
}

/// A verdict without the IR that it is about.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answer {
    verdict: Verdict,
    warnings: Vec<Note>,
    stats: Stats,
}

impl Answer {
    fn of(FunctionReport { verdict, warnings, stats, .. }: FunctionReport) -> Answer {
        Answer { verdict, warnings, stats }
    }

    pub fn report(self, pair: Pair) -> FunctionReport {
        FunctionReport { warnings: self.warnings, stats: self.stats, ..FunctionReport::new(pair, self.verdict) }
    }
}

impl Request {
    /// The pair must be as its text says: parsed, and not edited since.
    pub fn new(pair: &Pair, flags: &CheckFlags) -> Request {
        let text = |subject: &Subject| {
            let source = &subject.module.source;
            Text { file: source.name.clone(), function: subject.name().into(), text: source.text.clone() }
        };
        Request { src: text(&pair.src), tgt: text(&pair.tgt), flags: flags.clone() }
    }

    pub fn pair(&self) -> Result<Pair> {
        let src = Subject::parse(&self.src.file, &self.src.text, &self.src.function)?;
        let tgt = match self.src.file == self.tgt.file && self.src.text == self.tgt.text {
            true => Subject::find(&src.module, &self.tgt.function)?,
            false => Subject::parse(&self.tgt.file, &self.tgt.text, &self.tgt.function)?,
        };
        Ok(Pair { src, tgt })
    }
}

/// Checks a parsed pair in a worker process. `None` if the user interrupts.
pub(super) fn check(pair: &Pair, flags: &CheckFlags) -> Option<FunctionReport> {
    let is_large = |subject: &Subject| subject.module.source.text.len() > LARGEST_SENT_WHOLE;
    // The verdict on an internal function depends on whether it has callers.
    let stands_alone = !tv_engine::is_internal(&pair.src.function.keywords);
    let cut_down =
        (stands_alone && (is_large(&pair.src) || is_large(&pair.tgt))).then(|| pair.reprinted().ok()).flatten();
    let pair = cut_down.unwrap_or_else(|| pair.clone());
    Some(answer(&pair, flags)?.report(pair))
}

/// The same, in a form that serves every pair with the same text.
pub(super) fn answer(pair: &Pair, flags: &CheckFlags) -> Option<Answer> {
    let start = Instant::now();
    let flags = CheckFlags { max_memory: flags.max_memory.or(Some(DEFAULT_MEMORY)), ..flags.clone() };
    match ask(&Request::new(pair, &flags)) {
        Ok(answer) => Some(answer),
        Err(_) if interrupt::requested() => None,
        Err(reason) => Some(Answer::of(FunctionReport::gave_up(pair.clone(), reason, start.elapsed()))),
    }
}

fn ask(request: &Request) -> Result<Answer, String> {
    let timeout = request.flags.config().timeout;
    let finished = std::env::current_exe().and_then(|tv| {
        let limit = watchdog::hard_limit(timeout) + START_UP;
        process::run(Command::new(tv).arg("worker"), serde_json::to_vec(request)?, limit)
    });
    let finished = finished.map_err(|error| format!("cannot start a worker: {error}"))?;
    match finished.status {
        None => Err(watchdog::out_of_time(timeout)),
        Some(status) if status.success() => {
            serde_json::from_slice(&finished.stdout).map_err(|error| format!("internal error: {error}"))
        }
        Some(status) => {
            let stderr = String::from_utf8_lossy(&finished.stderr);
            let detail = stderr.lines().find(|line| !line.is_empty()).map(|line| format!(": {line}"));
            Err(format!("internal error: the check {}{}", process::describe(status), detail.unwrap_or_default()))
        }
    }
}

pub(super) fn main() -> Result<Status> {
    let request: Request = serde_json::from_slice(&input::read("-".as_ref())?)
        .map_err(|error| Error::new(format!("bad request to a worker: {error}")))?;
    let answer = Answer::of(request.pair()?.check(&request.flags.config()));
    console::print(|out| drop(serde_json::to_writer(out, &answer)))?;
    Ok(Status::Success)
}
