//! The marks that symbols carry.

/// One use of undef. Renewed whenever the value is read.
pub const UNDEF: u8 = 1;
/// A choice that the checker finds values for, rather than the solver.
pub const CHOSEN: u8 = 1 << 1;
/// An arbitrary place at which two runs are compared, picked after the choices that are [`CHOSEN`].
pub const PROBE: u8 = 1 << 2;
/// The address of a local.
pub const ADDRESS: u8 = 1 << 3;
/// For the checker's own symbols.
pub const CHECKER: u8 = 1 << 4;
/// The lane that is being run.
pub const LANE: u8 = 1 << 7;
