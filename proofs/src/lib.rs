//! Machine-checked laws, and checks of the model against independent oracles.

pub mod brute_force;
pub mod cvc5;
pub mod interpreter;
pub mod normaliser;
mod tally;
#[cfg(test)]
mod threads;

pub use tally::Tally;
