//! What is true of one module in every run, found by dataflow and with no solver. Nothing here knows of a second
//! module but [`likeness`].

pub(crate) mod claims;
pub(crate) mod conditions;
pub(crate) mod footprint;
pub(crate) mod indexed;
mod initialised;
pub(crate) mod ints;
pub(crate) mod likeness;
mod passed;
pub(crate) mod pointers;
pub(crate) mod summaries;
pub(crate) mod usage;
pub(crate) mod values;
