//! Floating point, on bit patterns.
//!
//! `half`, `bfloat`, `float`, `double` and `fp128` are exact. Arithmetic on `x86_fp80` and `ppc_fp128`, and the
//! elementary functions on every type, are uninterpreted functions that both sides share: they may prove, and never
//! refute. [`Math`] holds what all operations have in common.

mod arithmetic;
mod constrained;
mod convert;
mod elementary;
mod format;
mod intrinsics;
mod math;
mod sign;

pub use arithmetic::{binary, compare, extremum};
pub use convert::{convert, from_integer, to_integer};
pub use elementary::is_elementary;
pub use format::{Format, in_float_classes};
pub use intrinsics::{REMAINDER, lookup};
pub use math::{Math, rewrite_flags};
pub use sign::{fast_math, negate};
