//! Checks changes, and keeps those that time out from using up a run.
//!
//! Most checks take a millisecond, so one timeout costs a thousand of them. In a run that ends by the clock, checks get
//! a tenth of `--timeout` for as long as timeouts have had more than their share. And a kind of change that has mostly
//! timed out at some type is passed over, until the run is long enough to afford it again. That needs an `unknown`
//! first, so such a run never has status 0.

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
/// Timeouts may have one part in this many of a run, and those of one kind one part in that many.
const ALL_TIMEOUTS: u32 = 10;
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
}

#[derive(Default)]
struct Spending {
    useful: Duration,
    wasted: Duration,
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
        let keys = || change.kinds.iter().map(|kind| (kind.clone(), change.types.clone()));
        let mut timeout = self.flags.timeout();
        if let Some(ledger) = self.ledger() {
            let is_hopeless = |it: &Spending| it.wasted > it.useful + ledger.all.useful / ONE_KIND;
            if keys().any(|key| ledger.by_kind.get(&key).is_some_and(is_hopeless)) {
                return None;
            }
            if ledger.all.wasted > ledger.all.useful / ALL_TIMEOUTS {
                timeout /= 10;
            }
        }
        let (report, cost) = self.check_within(pair, timeout)?;
        if let Some(mut ledger) = self.ledger() {
            let note =
                |it: &mut Spending| *(if has_timed_out(&report) { &mut it.wasted } else { &mut it.useful }) += cost;
            note(&mut ledger.all);
            keys().for_each(|key| note(ledger.by_kind.entry(key).or_default()));
        }
        Some((report, cost))
    }

    /// A check that counts for nothing unless it refutes, which takes little time if it happens at all.
    pub fn glance(&self, pair: &Pair) -> Option<(FunctionReport, Duration)> {
        self.check_within(pair, self.flags.timeout() / 5)
    }

    fn check_within(&self, pair: &Pair, timeout: Duration) -> Option<(FunctionReport, Duration)> {
        let report = worker::check(pair, &self.flags.within(timeout))?;
        let cost = if has_timed_out(&report) { timeout } else { report.stats.nominal_time().min(timeout) };
        Some((report, OVERHEAD + cost))
    }
}

fn has_timed_out(report: &FunctionReport) -> bool {
    report.reason_code() == Some(ReasonCode::Timeout)
}
