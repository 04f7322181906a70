//! A clock that runs on work rather than time.
//!
//! Building, walking and evaluating terms and solving queries each add *ticks* to a count that belongs to the thread.
//! The same computation always takes the same number, however busy the machine is. So effort that is shared out in
//! ticks gives the same result on every run.

use std::cell::Cell;
use std::time::Instant;

/// About how many ticks an idle core does in a millisecond.
const TICKS_PER_MS: u64 = 50_000;

thread_local! {
    static DONE: Cell<u64> = const { Cell::new(0) };
    static LIMIT: Cell<Option<u64>> = const { Cell::new(None) };
}

/// The limit at which a computation gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    Time,
    /// The limit that [`within`] has set.
    Work,
    Memory,
}

/// The ticks that can be expected of this many milliseconds.
pub const fn millis(count: u64) -> u64 {
    count * TICKS_PER_MS
}

/// Fails once the deadline has passed or the work is spent.
pub fn check(deadline: Instant) -> Result<(), Exhausted> {
    if Instant::now() >= deadline {
        return Err(Exhausted::Time);
    }
    if is_spent() { Err(Exhausted::Work) } else { Ok(()) }
}

#[inline]
pub fn spend(ticks: u64) {
    DONE.set(DONE.get() + ticks);
}

/// All that this thread has spent. Only differences mean anything.
pub fn done() -> u64 {
    DONE.get()
}

/// What remains of the tightest limit that [`within`] has set, if there is one.
pub fn left() -> Option<u64> {
    LIMIT.get().map(|limit| limit.saturating_sub(done()))
}

/// Whether to give up.
pub fn is_spent() -> bool {
    left() == Some(0)
}

/// Runs `job` with a limit on its work, which long computations poll by [`is_spent`]. It never loosens an outer limit.
pub fn within<T>(ticks: u64, job: impl FnOnce() -> T) -> T {
    struct Restore(Option<u64>);
    impl Drop for Restore {
        fn drop(&mut self) {
            LIMIT.set(self.0);
        }
    }
    let outer = Restore(LIMIT.get());
    LIMIT.set(Some(done().saturating_add(ticks).min(outer.0.unwrap_or(u64::MAX))));
    job()
}

/// Runs `job` off this clock: it has no limit, and what it spends is not counted.
pub fn aside<T>(job: impl FnOnce() -> T) -> T {
    let (done, limit) = (DONE.get(), LIMIT.take());
    let result = job();
    DONE.set(done);
    LIMIT.set(limit);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_nest_and_end() {
        within(10, || {
            spend(4);
            assert_eq!((within(100, left), within(2, left), left()), (Some(6), Some(2), Some(6)));
            spend(7);
            assert!(is_spent());
        });
        assert_eq!(left(), None);
    }
}
