//! Checks of the model of threads: the enumerator against known results, and the proof rule against the enumerator.

mod generate;
mod rule;
mod shapes;

pub use rule::run;
pub use shapes::run as run_litmus;
