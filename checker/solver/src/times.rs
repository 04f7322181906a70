//! The time that this thread has spent in each stage, whichever solver it asked.

use std::cell::Cell;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Stage {
    Rewriting,
    Testing,
    Sat,
    Sweeping,
    Z3,
}

const NAMES: [&str; 5] = ["rewriting", "testing", "sat", "sweeping", "z3"];

thread_local! {
    static SPENT: [Cell<Duration>; NAMES.len()] = const { [const { Cell::new(Duration::ZERO) }; NAMES.len()] };
}

pub fn timed<T>(stage: Stage, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    SPENT.with(|spent| spent[stage as usize].update(|time| time + start.elapsed()));
    result
}

/// Measures the stages that run on this thread from now on.
pub struct Stopwatch([Duration; NAMES.len()]);

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch(SPENT.with(|spent| spent.each_ref().map(Cell::get)))
    }

    /// The time spent in each stage that has run.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        let times = Stopwatch::start().0.into_iter().zip(self.0).map(|(now, before)| now - before);
        NAMES.into_iter().zip(times).filter(|(_, time)| !time.is_zero())
    }
}
