//! LLVM IR and Machine IR: syntax, persistent IR, verifier and printer.

mod error;
pub mod ir;
mod layout;

pub use error::Error;
pub use layout::DataLayout;
