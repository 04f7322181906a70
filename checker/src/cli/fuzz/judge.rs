//! Checks changes, and keeps those that time out from using up a run.
//!
//! Most checks take a millisecond, so one timeout costs a thousand of them, and a refutation nearly always comes at once.
//! In a run that ends by the clock, checks get a part of `--timeout` for as long as timeouts have had more than their
//! share. And a kind of change that has often timed out with some types and flags is passed over, until the run is long enough to
//! afford it again. Both need an `unknown` first, so such a run never has status 0.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tv_engine::ReasonCode;

use crate::cli::flags::CheckFlags;
use crate::cli::worker;
use crate::fuzz::learn::{Change, Kind};
use crate::pair::Pair;
use crate::report::FunctionReport;

/// What it costs to parse a small pair, and to ask a worker about it.
const OVERHEAD: Duration = Duration::from_micros(500);
/// What it costs to replace the worker after a timeout.
const RESTART: Duration = Duration::from_millis(10);
/// Once timeouts have had one part in the first number of a run, checks get one part in the second of their time.
const THRIFT: [(u32, u32); 2] = [(8, 40), (40, 10)];
/// The timeouts of one kind may have one part in this many of a run.
const ONE_KIND: u32 = 400;

pub(super) struct Judge {
    flags: CheckFlags,
    /// `None` if every change must have its full time.
    ledger: Option<Mutex<Ledger>>,
}

#[derive(Default)]
struct Ledger {
    all: Spending,
    by_kind: FxHashMap<(Kind, String), Spending>,
    /// How long the checks took by the clock, and by their counted work. On a busy machine the first is more.
    clocked: Duration,
    counted: Duration,
}

impl Ledger {
    fn share_of(&self, timeout: Duration) -> Duration {
        let thrift = THRIFT.into_iter().find(|&(share, _)| self.all.wasted > self.all.useful / share);
        let slowness = self.clocked.div_duration_f64(self.counted + OVERHEAD).max(1.0);
        thrift.map_or(timeout, |(_, part)| (timeout / part).mul_f64(slowness.min(part.into())))
    }
}

#[derive(Default)]
struct Spending {
    useful: Duration,
    wasted: Duration,
    checks: u32,
    timeouts: u32,
}

impl Spending {
    fn add(&mut self, report: &FunctionReport, cost: Duration) {
        self.checks += 1;
        self.timeouts += u32::from(has_timed_out(report));
        *(if has_timed_out(report) { &mut self.wasted } else { &mut self.useful }) += cost;
    }

    /// One timeout says little, since a change may be of several kinds.
    fn is_hopeless(&self, run: &Spending) -> bool {
        self.timeouts >= 2 && 4 * self.timeouts >= self.checks && self.wasted > run.useful / ONE_KIND
    }
}

impl Judge {
    pub fn new(flags: CheckFlags, is_thrifty: bool) -> Judge {
        Judge { flags, ledger: is_thrifty.then(Mutex::default) }
    }

    fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        self.ledger.as_ref().map(|ledger| ledger.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes note of time that went into something other than checks.
    pub fn credit(&self, time: Duration) {
        self.ledger().into_iter().for_each(|mut ledger| ledger.all.useful += time);
    }

    /// The report and what it cost; `None` if the change is passed over, or the user interrupts.
    pub fn check(&self, pair: &Pair, change: &Change) -> Option<(FunctionReport, Duration)> {
        let keys = || change.kinds.iter().map(|kind| (kind.clone(), change.setting.clone()));
        let mut timeout = self.flags.timeout();
        if let Some(ledger) = self.ledger() {
            if keys().any(|key| ledger.by_kind.get(&key).is_some_and(|it| it.is_hopeless(&ledger.all))) {
                return None;
            }
            timeout = ledger.share_of(timeout);
        }
        let (report, cost) = self.check_within(pair, timeout)?;
        if let Some(mut ledger) = self.ledger() {
            ledger.clocked += report.stats.total;
            ledger.counted += cost;
            ledger.all.add(&report, cost);
            keys().for_each(|key| ledger.by_kind.entry(key).or_default().add(&report, cost));
        }
        Some((report, cost))
    }

    /// A check that counts for nothing unless it refutes, which takes little time if it happens at all.
    pub fn glance(&self, pair: &Pair) -> Option<(FunctionReport, Duration)> {
        self.check_within(pair, self.flags.timeout() / 5)
    }

    fn check_within(&self, pair: &Pair, timeout: Duration) -> Option<(FunctionReport, Duration)> {
        let report = worker::check(pair, &self.flags.within(timeout))?;
        // A check that had to be stopped from outside has counted nothing.
        let counted = match report.stats.nominal_time() {
            Duration::ZERO if has_timed_out(&report) => timeout,
            counted => counted.min(timeout),
        };
        let restart = if has_timed_out(&report) { RESTART } else { Duration::ZERO };
        Some((report, OVERHEAD + counted + restart))
    }
}

fn has_timed_out(report: &FunctionReport) -> bool {
    report.reason_code() == Some(ReasonCode::Timeout)
}
