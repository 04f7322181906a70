//! Enumerates the executions of small concurrent programs under RC11, and searches for a context that tells two
//! functions apart.
//!
//! The model is that of Lahav et al., "Repairing Sequential Consistency in C/C++11" (PLDI 2017), with LLVM's
//! changes; `axioms` lists them. A thread is a deterministic [`Process`], so this crate knows nothing of IR.

mod action;
mod axioms;
mod context;
mod enumerate;
mod graph;
pub mod litmus;
mod outcome;
mod program;
mod render;
mod scenario;
mod search;
mod templates;

pub use action::{Access, Action, Byte, Call, End, Location, Order, Process, Reach, Scope, Transition, Value};
pub use context::{CallSite, Context, Op, Other};
pub use render::{Explanation, Mark, Table};
pub use search::{Comparison, Distinguisher, Side, Witness, World};

#[cfg(test)]
mod tests;
