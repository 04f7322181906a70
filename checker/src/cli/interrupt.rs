//! Ctrl-C as a request to wind up, so that a long run keeps what it has found. A second Ctrl-C ends the process.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, SIGINT and SIGTERM set the flag that [`requested`] reads.
pub(super) fn catch() {
    extern "C" fn note(signal: libc::c_int) {
        REQUESTED.store(true, Ordering::SeqCst);
        // SAFETY: `signal` may be called from a handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler does only what is safe in a handler.
        unsafe { libc::signal(signal, note as extern "C" fn(libc::c_int) as libc::sighandler_t) };
    }
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}
