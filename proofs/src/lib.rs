//! Machine-checked laws, and checks of the model against independent oracles.

pub mod brute_force;
#[cfg(test)]
mod coverage;
pub mod cvc5;
pub mod interpreter;
pub mod lanes;
#[cfg(test)]
mod library;
pub mod normaliser;
mod tally;
#[cfg(test)]
mod threads;

pub use tally::Tally;
