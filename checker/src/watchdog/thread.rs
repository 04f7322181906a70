//! Runs the engine where it cannot take its caller down: on a thread with a large stack, with panics caught, and with
//! the limits on time and memory watched from outside.
//!
//! Each calling thread keeps one such thread, so what the solver sets up is reused. One that overruns cannot be
//! stopped; it is abandoned, and ends when its job does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use tv_engine::Config;

use super::{Stopped, hard_limit, out_of_time};

const STACK_BYTES: usize = 256 << 20;
const MEMORY_POLL: Duration = Duration::from_millis(10);

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    static WORKER: Cell<Option<Sender<Job>>> = const { Cell::new(None) };
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

static WAS_REFUSED_MEMORY: AtomicBool = AtomicBool::new(false);
static HAS_ABANDONED: AtomicBool = AtomicBool::new(false);

/// The system's allocator. A check that it refuses stands still until the watchdog sees it, instead of aborting the
/// process.
pub struct Allocator;

impl Allocator {
    fn granted(memory: *mut u8) -> *mut u8 {
        while memory.is_null() && IS_WORKER.get() {
            WAS_REFUSED_MEMORY.store(true, Ordering::Relaxed);
            std::thread::sleep(Duration::MAX);
        }
        memory
    }
}

// SAFETY: each method hands its arguments to `System`, and returns what that does.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Allocator::granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        Allocator::granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        Allocator::granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Whether a check has been given up, and so may still hold a core or its memory.
pub(crate) fn has_abandoned() -> bool {
    HAS_ABANDONED.load(Ordering::Relaxed)
}

/// The result of `job`, or why there is none.
pub(crate) fn guarded<T: Send + 'static>(
    config: &Config,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stopped> {
    let worker = WORKER.take().map_or_else(start_worker, Ok).map_err(Stopped::fault)?;
    let (sender, receiver) = channel();
    let job = move || drop(sender.send(catch_unwind(AssertUnwindSafe(job))));
    let vanished = || Stopped::fault("internal error: the checking thread has gone".into());
    worker.send(Box::new(job)).map_err(|_| vanished())?;

    let abandon = |reason: Stopped| {
        HAS_ABANDONED.store(true, Ordering::Relaxed);
        Err(reason)
    };
    let start = Instant::now();
    loop {
        let left = hard_limit(config.timeout).saturating_sub(start.elapsed());
        let wait = if config.max_memory.is_some() { left.min(MEMORY_POLL) } else { left };
        match receiver.recv_timeout(wait) {
            Ok(Ok(value)) => {
                WORKER.set(Some(worker));
                return Ok(value);
            }
            Ok(Err(panic)) => return Err(Stopped::fault(format!("internal error: {}", panic_message(&*panic)))),
            Err(RecvTimeoutError::Disconnected) => return Err(vanished()),
            Err(RecvTimeoutError::Timeout) if WAS_REFUSED_MEMORY.swap(false, Ordering::Relaxed) => {
                return abandon(Stopped::out_of_memory("the system gives no more"));
            }
            Err(RecvTimeoutError::Timeout) if wait == left => return abandon(out_of_time(config.timeout)),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(limit) = config.max_memory.filter(|&limit| resident_bytes() > limit) {
                    return abandon(Stopped::out_of_memory(&format!("over {} MiB", limit >> 20)));
                }
            }
        }
    }
}

fn start_worker() -> Result<Sender<Job>, String> {
    let (sender, jobs) = channel::<Job>();
    std::thread::Builder::new()
        .name("tv check".into())
        .stack_size(STACK_BYTES)
        .spawn(move || {
            IS_WORKER.set(true);
            jobs.into_iter().for_each(|job| job())
        })
        .map_err(|error| format!("cannot start a thread: {error}"))?;
    Ok(sender)
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let literal = panic.downcast_ref::<&str>().copied();
    literal.or_else(|| panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("panic")
}

/// The memory that this process holds, or 0 where the system does not tell.
pub(crate) fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0) << 10
}

/// 2 GiB beyond what the input takes. Under `ulimit -v` it is a quarter of that, as stacks and spare capacity count there.
pub(crate) fn default_memory() -> u64 {
    const STEP: u64 = 256 << 20;
    let mut space = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `getrlimit` only writes to the structure.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut space) };
    (space.rlim_cur / 4).min(2 << 30) + resident_bytes() / STEP * STEP
}

#[cfg(test)]
mod tests {
    use tv_engine::ReasonCode;

    use super::*;

    /// A job that runs until the returned handle is dropped.
    fn stuck() -> (Sender<()>, impl FnOnce() -> bool) {
        let (release, wait) = channel();
        (release, move || wait.recv().is_ok())
    }

    #[test]
    fn a_panic_costs_one_job() {
        let config = Config::default();
        assert_eq!(
            guarded(&config, || -> u8 { panic!("broken {}", 1) }),
            Err(Stopped::fault("internal error: broken 1".into()))
        );
        assert_eq!(guarded(&config, || 7), Ok(7));
    }

    #[test]
    fn an_overrun_is_abandoned() {
        let mut config = Config::default();
        config.timeout = Duration::from_millis(10);
        let (_release, job) = stuck();
        assert_eq!(
            guarded(&config, job),
            Err(Stopped { code: ReasonCode::Timeout, message: "timeout after 0.01 s".into() })
        );
        assert_eq!(guarded(&Config::default(), || 7), Ok(7));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn memory_is_watched() {
        let mut config = Config::default();
        config.max_memory = Some(1 << 20);
        let (_release, job) = stuck();
        assert_eq!(guarded(&config, job), Err(Stopped::out_of_memory("over 1 MiB")));
    }
}
