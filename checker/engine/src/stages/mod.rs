//! The order in which the methods are tried.

mod trips;
mod weaker;
