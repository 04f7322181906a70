//! The meaning of LLVM IR as terms.
