//! The kinds of function that can be generated.

use std::fmt;

use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;

use super::{Dialect, Sample, Shrinker, draw_seed, generate};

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
}

impl Profile {
    /// Every profile.
    pub fn all() -> &'static [Profile] {
        clap::ValueEnum::value_variants()
    }

    /// The function for this seed. It is the same on every machine, but may change between releases.
    pub fn sample(self, seed: u64) -> Sample {
        generate(self, Dialect::Current, "f", seed)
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
