//! Checks pairs in other processes, so that running out of memory or crashing the solver costs one pair alone.
//!
//! The hidden subcommand `tv worker` reads an [`Order`] from each line of standard input, and prints a [`Reply`]. It
//! keeps the modules of the last order, so the functions of one file cost one parse. Idle workers wait in a pool.

mod serve;

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tv_engine::Outcome;
use tv_modules::Extent;
use tv_parser::ir::Source;

use super::flags::CheckFlags;
use super::{interrupt, process};
use crate::pair::Pair;
use crate::report::FunctionReport;
use crate::watchdog::{self, Stopped};
pub(super) use serve::main;

/// Time for a worker to start, beyond its budget for the check. It gets a second more for each megabyte to parse.
const START_UP: Duration = Duration::from_secs(10);

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
struct Order {
    modules: [Sent; 2],
    functions: [String; 2],
    extent: Option<Extent>,
    flags: CheckFlags,
}

/// A side's module.
#[derive(Serialize, Deserialize)]
enum Sent {
    Text {
        file: String,
        text: String,
    },
    /// That of this side of the last order.
    Kept(usize),
    /// That of this order's source.
    Shared,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    answer: Answer,
    /// The worker holds memory or threads that the next check must not pay for.
    is_spent: bool,
}

/// A verdict without the IR that it is about.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answer {
    outcome: Outcome,
    /// The worker died, perhaps by another's hand, so the pair deserves another try.
    pub is_lost: bool,
}

impl Answer {
    fn of(report: FunctionReport) -> Answer {
        Answer { outcome: report.into_outcome(), is_lost: false }
    }

    pub fn report(self, pair: Pair) -> FunctionReport {
        FunctionReport::of(pair, self.outcome)
    }
}

/// Checks a pair that is as its text says: parsed, and not edited since. `None` if the user interrupts.
pub(super) fn check(pair: &Pair, flags: &CheckFlags) -> Option<FunctionReport> {
    Some(answer(pair, flags)?.report(pair.clone()))
}

/// The same, in a form that serves every pair with the same text.
pub(super) fn answer(pair: &Pair, flags: &CheckFlags) -> Option<Answer> {
    if pair.lacking().is_some() {
        return Some(Answer::of(pair.check(&flags.config())));
    }
    let start = Instant::now();
    let gave_up = |reason| Answer::of(FunctionReport::gave_up(pair.clone(), reason, start.elapsed()));
    let idle = IDLE.lock().ok().and_then(|mut idle| idle.pop());
    let asked = idle.map_or_else(Worker::start, Ok).map_err(Stopped::fault).and_then(|worker| worker.ask(pair, flags));
    match asked {
        Ok(answer) => Some(answer),
        Err(_) if interrupt::requested() => None,
        Err(reason) => Some(Answer { is_lost: true, ..gave_up(reason) }),
    }
}

struct Worker {
    process: process::Running,
    orders: ChildStdin,
    replies: Receiver<String>,
    complaints: Receiver<Vec<u8>>,
    /// The texts of the last order.
    kept: Vec<Arc<Source>>,
}

impl Worker {
    fn start() -> Result<Worker, String> {
        let started = std::env::current_exe().and_then(|tv| {
            let mut command = Command::new(tv);
            process::spawn(command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
        });
        let mut process = started.map_err(|error| format!("cannot start a worker: {error}"))?;
        let (Some(orders), Some(stdout), stderr) = process.pipes() else { unreachable!("both are piped") };
        let (sender, replies) = channel();
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Worker { process, orders, replies, complaints: process::collect(stderr), kept: Vec::new() })
    }

    /// Returns the worker to the pool if it can take another order.
    fn ask(mut self, pair: &Pair, flags: &CheckFlags) -> Result<Answer, Stopped> {
        let sides = [&pair.src, &pair.tgt];
        let sources = sides.map(|side| side.module.source.clone());
        let sent = |side: usize| match self.kept.iter().position(|kept| Arc::ptr_eq(kept, &sources[side])) {
            Some(kept) => Sent::Kept(kept),
            None if side == 1 && Arc::ptr_eq(&sources[0], &sources[1]) => Sent::Shared,
            None => Sent::Text { file: sources[side].name.clone(), text: sources[side].text.clone() },
        };
        let functions = sides.map(|side| side.name().into());
        let order = Order { modules: [0, 1].map(sent), functions, extent: pair.extent(), flags: flags.clone() };
        let mut line =
            serde_json::to_vec(&order).map_err(|error| Stopped::fault(format!("cannot ask a worker: {error}")))?;
        line.push(b'\n');
        self.kept = sources.into();

        let timeout = flags.timeout();
        let to_parse = Duration::from_secs(line.len() as u64 >> 20);
        let deadline = Instant::now() + watchdog::hard_limit(timeout) + START_UP + to_parse;
        let reply = self.orders.write_all(&line).ok().and_then(|()| process::receive(&self.replies, deadline));
        if let Some(Reply { answer, is_spent }) = reply.and_then(|line| serde_json::from_str(&line).ok()) {
            if let (false, Ok(mut idle)) = (is_spent, IDLE.lock()) {
                idle.push(self);
            }
            return Ok(answer);
        }
        let Ok(Some(status)) = self.process.wait(deadline) else { return Err(watchdog::out_of_time(timeout)) };
        let stderr = process::receive(&self.complaints, deadline).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let detail = stderr.lines().find(|line| !line.is_empty()).map(|line| format!(": {line}"));
        Err(Stopped::fault(format!(
            "internal error: the check {}{}",
            process::describe(status),
            detail.unwrap_or_default()
        )))
    }
}
