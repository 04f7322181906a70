//! Rewrites of one function that keep its meaning, or change it only in a stated direction.

pub(crate) mod edit;
pub(crate) mod expand;
mod inherit;
pub(crate) mod scopes;
mod strict;
