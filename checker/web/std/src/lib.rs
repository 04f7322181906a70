//! The standard library as `tv`'s crates see it in the browser.
//!
//! On `wasm32-unknown-unknown`, reading the clock or starting a thread compiles, and then panics. So for that target the
//! crates name this one `std` in their `Cargo.toml`. It is the standard library, but that [`time::Instant`] reads the
//! browser's clock, and that what cannot work there is absent, so that a use of it does not compile.

#![cfg(target_family = "wasm")]

pub mod time;

pub use std::*;

/// There is one thread.
pub mod thread {
    pub use std::thread::{LocalKey, Result, available_parallelism, panicking};
}

/// There are no other processes.
pub mod process {
    pub use std::process::abort;
}
