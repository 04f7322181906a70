//! WebAssembly has no threads and cannot catch a panic. There the page is the watchdog: it ends the worker that overruns
//! or traps, and starts another.

use tv_engine::Config;

use super::Stopped;

pub(crate) fn guarded<T>(_: &Config, job: impl FnOnce() -> T) -> Result<T, Stopped> {
    Ok(job())
}

/// Half of what a browser gives one instance, as the heap has gaps.
pub(crate) fn default_memory() -> u64 {
    1 << 30
}
