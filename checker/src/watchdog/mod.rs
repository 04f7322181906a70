//! Keeps a check within its limits, and its faults from its caller.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "thread.rs")]
mod platform;

use std::time::Duration;

#[cfg(not(target_family = "wasm"))]
pub use platform::Allocator;
pub(crate) use platform::*;
use tv_engine::ReasonCode;

/// Why a check was stopped from outside.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stopped {
    pub code: ReasonCode,
    pub message: String,
}

impl Stopped {
    pub fn fault(message: String) -> Stopped {
        Stopped { code: ReasonCode::Fault, message }
    }

    fn out_of_memory(detail: &str) -> Stopped {
        Stopped { code: ReasonCode::OutOfMemory, message: format!("out of memory: {detail}") }
    }
}

/// When to stop waiting. The engine gets a moment past its deadline to say how far it came.
pub(crate) fn hard_limit(timeout: Duration) -> Duration {
    timeout.saturating_add(timeout / 20).saturating_add(Duration::from_millis(300))
}

pub(crate) fn out_of_time(timeout: Duration) -> Stopped {
    Stopped { code: ReasonCode::Timeout, message: format!("timeout after {} s", timeout.as_secs_f64()) }
}
