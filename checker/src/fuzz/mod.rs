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

mod generate;
mod mutate;
mod profile;
mod runner;
mod sample;
mod shrink;
mod statistics;
#[cfg(test)]
mod tests;

pub(crate) use generate::{Dialect, generate};
pub use mutate::Mutants;
pub use profile::Profile;
pub use runner::{Finding, Flaw, PassTest};
pub use sample::Sample;
pub(crate) use shrink::Shrinker;
pub use statistics::Statistics;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Reason, TestRunner};

/// A seed from proptest's generator, so that the seeds that proptest saves give the same function again.
fn draw_seed(runner: &mut TestRunner) -> Result<u64, Reason> {
    Ok(proptest::num::u64::ANY.new_tree(runner)?.current())
}

/// One of `items`, which must not be empty.
fn pick<T: Clone>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.u32(..items.len() as u32) as usize].clone()
}

/// An integer of `bits` bits, sign-extended, of a kind that rewrites treat specially.
fn edge_constant(rng: &mut fastrand::Rng, bits: u32) -> i64 {
    let bits = bits.min(64);
    let power = 1i64 << rng.u32(..bits);
    let signed_min = -1i64 << (bits - 1);
    let (small, any) = (rng.i64(-8..=8), rng.i64(..));
    let masks = [power, power.wrapping_sub(1), power.wrapping_neg()];
    let value = match rng.u32(..10) {
        0..3 => pick(rng, &[0, 1, 1, 2, -1, -1]),
        3..6 => pick(rng, &masks),
        6 => pick(rng, &[signed_min, !signed_min, i64::from(bits) - 1]),
        7 | 8 => small,
        _ => any,
    };
    value << (64 - bits) >> (64 - bits)
}
