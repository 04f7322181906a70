//! Machine-checked laws, and checks of the model against independent oracles.

#[cfg(test)]
mod threads;
