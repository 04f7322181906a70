//! C litmus tests, in the dialect that herd7 reads.

mod read;
mod run;
mod write;

pub use run::{Litmus, Report};
pub(crate) use write::write;

use crate::action::Order;

const ORDERS: [(Order, &str); 5] = [
    (Order::Monotonic, "memory_order_relaxed"),
    (Order::Acquire, "memory_order_acquire"),
    (Order::Release, "memory_order_release"),
    (Order::AcqRel, "memory_order_acq_rel"),
    (Order::SeqCst, "memory_order_seq_cst"),
];

type Combine = fn(i32, i32) -> i32;

/// The read-modify-writes, each with what it makes of the old value and its operand.
const UPDATES: [(&str, Combine); 6] = [
    ("atomic_exchange_explicit", |_, operand| operand),
    ("atomic_fetch_add_explicit", i32::wrapping_add),
    ("atomic_fetch_sub_explicit", i32::wrapping_sub),
    ("atomic_fetch_or_explicit", |old, operand| old | operand),
    ("atomic_fetch_and_explicit", |old, operand| old & operand),
    ("atomic_fetch_xor_explicit", |old, operand| old ^ operand),
];

const COMPARE_EXCHANGE: &str = "atomic_compare_exchange_strong_explicit";
