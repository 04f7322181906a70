//! LLVM IR and Machine IR: syntax, persistent IR, verifier and printer.

pub mod ir;
