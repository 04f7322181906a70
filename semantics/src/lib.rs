//! The meaning of LLVM IR as terms.

pub mod ops;
pub mod step;
pub mod value;
