//! The kinds of function that can be generated.

use std::fmt;

use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;

use super::generate::generate;
use super::patterns::pattern;
use super::{Dialect, Sample, Shrinker, draw_seed};

/// A kind of function, and a `proptest` strategy for modules that define one such function, `@f`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
#[non_exhaustive]
pub enum Profile {
    /// Integer operations, flags, comparisons, casts and intrinsics in one block
    Arithmetic,
    /// Branches, switches, phis and early returns
    ControlFlow,
    /// Counted loops with accumulators, invariant code and some memory
    Loops,
    /// Overlapping loads and stores of mixed types, in either byte order
    Memory,
    /// Vector arithmetic, shuffles, elements and reductions
    Vectors,
    /// Volatile accesses among plain ones
    Volatile,
    /// Atomic accesses and fences among plain accesses
    Atomics,
    /// Tapir's detach, reattach and sync around shared memory
    ForkJoin,
    /// Convergent AMDGPU operations under divergent branches
    Lanes,
    /// Global, local, private and generic AMDGPU pointers, with casts and phis
    AddressSpaces,
    /// Every chain of up to three operations or accesses, and well-known idioms
    Patterns,
    /// Floating-point arithmetic, comparisons, conversions and intrinsics, with fast-math flags
    Float,
    /// Calls with attributes, and calls to the C library, among accesses and branches
    Calls,
    /// An exported function with the internal functions and globals that it uses
    Modules,
    /// Loops over arrays that vectorise, with reductions and guarded stores
    VectorLoops,
}

impl Profile {
    /// Every profile.
    pub fn all() -> &'static [Profile] {
        clap::ValueEnum::value_variants()
    }

    /// The function for this seed. It is the same on every machine, but may change between releases.
    pub fn sample(self, seed: u64) -> Sample {
        let text = self.text(Dialect::Current, "f", seed, seed);
        Sample::parse(&text, "f").unwrap_or_else(|error| panic!("the generator wrote ill-formed IR\n{error}\n{text}"))
    }

    /// The module whose function is called `name`. Where a profile goes through a list, `number` is the place in it.
    pub(crate) fn text(self, dialect: Dialect, name: &str, number: u64, seed: u64) -> String {
        match self {
            Profile::Patterns => pattern(number, dialect, name, seed),
            _ => generate(self, dialect, name, seed),
        }
    }
}

/// The name that `tv fuzz --profile` takes.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

impl Strategy for Profile {
    type Tree = Shrinker;
    type Value = Sample;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinker::new(self.sample(draw_seed(runner)?)))
    }
}
