//! Property tests for passes.
//!
//! A [`Profile`] is a `proptest` strategy for well-typed functions of one kind, and [`Mutants`] is one for variations of
//! your own tests. [`PassTest`] runs a pass on either, and checks each change that it makes.
//!
//! ```
//! use tv::fuzz::{Flaw, PassTest, Profile};
//! use tv::ir::{Module, Op};
//!
//! fn drop_stores(module: &mut Module) {
//!     module.function_mut("f").unwrap().retain_insts(|_, inst| !matches!(inst.op, Op::Store { .. }));
//! }
//!
//! let finding = PassTest::new(Profile::Memory).seed(1).run(drop_stores).unwrap_err();
//! assert_eq!(finding.flaw, Flaw::Miscompiled);
//! println!("{finding}");
//! ```

mod constants;
mod dialect;
mod generate;
pub(crate) mod learn;
mod mutate;
mod patterns;
mod profile;
mod promises;
mod runner;
mod sample;
mod shrink;
mod statistics;
#[cfg(test)]
mod tests;

pub(crate) use dialect::Dialect;
pub use mutate::Mutants;
pub use profile::Profile;
pub use runner::{Finding, Flaw, PassTest};
pub(crate) use sample::Input;
pub use sample::Sample;
pub(crate) use shrink::Shrinker;
pub use statistics::Statistics;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Reason, TestRunner};

/// The data layout of most generated modules. Only modules with one target can go through a pass together.
const USUAL_LAYOUT: &str = "e-i64:64-n8:16:32:64";

/// A seed from proptest's generator, so that the seeds that proptest saves give the same function again.
fn draw_seed(runner: &mut TestRunner) -> Result<u64, Reason> {
    Ok(proptest::num::u64::ANY.new_tree(runner)?.current())
}

/// One of `items`, which must not be empty.
fn pick<T: Clone>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.u32(..items.len() as u32) as usize].clone()
}

fn chance(rng: &mut fastrand::Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}
