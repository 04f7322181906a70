//! Limits on time, work and memory, which every stage polls.

use std::cell::Cell;
use std::fs;
use std::time::{Duration, Instant};

use tv_term::work;
pub use tv_term::work::Exhausted;

const MEMORY_POLL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Budget {
    deadline: Instant,
    max_memory: Option<u64>,
    next_memory_poll: Cell<Instant>,
}

impl Budget {
    pub fn new(deadline: Instant, max_memory: Option<u64>) -> Budget {
        Budget { deadline, max_memory, next_memory_poll: Cell::new(Instant::now()) }
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn check(&self) -> Result<(), Exhausted> {
        let now = Instant::now();
        if now >= self.deadline {
            return Err(Exhausted::Time);
        }
        if work::is_spent() {
            return Err(Exhausted::Work);
        }
        if let Some(limit) = self.max_memory
            && now >= self.next_memory_poll.get()
        {
            if resident_bytes().is_some_and(|used| used > limit) {
                return Err(Exhausted::Memory);
            }
            self.next_memory_poll.set(now + MEMORY_POLL);
        }
        Ok(())
    }
}

/// The memory of the whole process, where the system tells it.
fn resident_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
