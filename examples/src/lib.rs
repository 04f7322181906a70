//! Five small passes on `tv`'s IR. Each can make the mistake that a real compiler once made, and has a property test
//! that finds it from generated functions alone.

pub mod cse;
pub mod load_coercion;
pub mod load_elimination;
pub mod load_folding;
pub mod load_splitting;
#[cfg(test)]
mod tests;
/// The code of `docs/tutorial.md`.
#[cfg(test)]
mod tutorial {
    include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));
}

use tv::fuzz::Profile;
use tv::ir::{Function, Module, Op};

/// Whether a pass makes its mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Right,
    Mistaken,
}

/// A pass, with the profile that tests it.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub name: &'static str,
    pub profile: Profile,
    pub pass: fn(&mut Module, Version),
}

pub const LOAD_ELIMINATION: Example =
    Example { name: "load elimination", profile: Profile::ForkJoin, pass: load_elimination::run };
pub const CSE: Example = Example { name: "CSE", profile: Profile::Lanes, pass: cse::run };
pub const LOAD_FOLDING: Example = Example { name: "load folding", profile: Profile::Volatile, pass: load_folding::run };
pub const LOAD_SPLITTING: Example =
    Example { name: "load splitting", profile: Profile::AddressSpaces, pass: load_splitting::run };
pub const LOAD_COERCION: Example =
    Example { name: "load coercion", profile: Profile::Memory, pass: load_coercion::run };

pub const EXAMPLES: [Example; 5] = [LOAD_ELIMINATION, CSE, LOAD_FOLDING, LOAD_SPLITTING, LOAD_COERCION];

/// Applies `step` to each definition until it finds nothing more to do.
fn rewrite(module: &mut Module, step: impl Fn(&mut Function) -> Option<()>) {
    for function in module.functions.iter_mut().filter(|function| !function.is_declaration()) {
        while step(std::sync::Arc::make_mut(function)).is_some() {}
    }
}

/// Whether `op` is a load or store that is neither volatile nor atomic.
fn is_plain(op: &Op) -> bool {
    op.access().is_some_and(|access| !access.volatile && access.atomic.is_none())
}

/// Whether no load may move across `op`: it may write memory, synchronise, be observed or fail to return.
fn is_barrier(op: &Op) -> bool {
    match op {
        Op::Load { .. } => !is_plain(op),
        Op::Fence(_) | Op::VaArg { .. } | Op::Other(_) => true,
        _ => op.access().is_some() || op.call().is_some(),
    }
}
