//! Signals. One that ends `tv` first ends the programs that `tv` has started.
//!
//! A long run takes the first Ctrl-C, SIGTERM or SIGHUP as a request to wind up, and so keeps what it has found.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::process;

static WINDS_UP: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, the first signal only sets the flag that [`requested`] reads.
pub(super) fn catch() {
    WINDS_UP.store(true, Ordering::SeqCst);
    watch();
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}

/// From now on, no signal that can be caught leaves a child behind.
pub(super) fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hang_up)) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                if signal == SIGQUIT || !WINDS_UP.load(Ordering::SeqCst) || REQUESTED.swap(true, Ordering::SeqCst) {
                    process::end_all();
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            }
        });
    });
}

/// As under `nohup`.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: with no new action, `sigaction` only fills in the old one, for which zeroes are a valid start.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
