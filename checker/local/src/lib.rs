//! Proves refinement at a cost that follows the change, not the function. It answers "proved" or "don't know".

mod context;
mod metadata;
mod table;

use std::ops::{Index, IndexMut};

use tv_parser::ir::{Function, Module};

use crate::context::Context;

/// A function with the module that holds it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// Why there is no proof. It says nothing of whether the pair is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The headers, the target machines or the globals differ.
    Context,
    /// This has no meaning here.
    Construct(&'static str),
    /// The bodies differ.
    Bodies,
}

type Result<T> = std::result::Result<T, Gap>;

/// Succeeds only if `tgt` refines `src`, given that each callee is the same unknown function on both sides.
pub fn prove(src: Unit, tgt: Unit) -> Result<()> {
    if Context::new([src, tgt])?.is_unchanged() { Ok(()) } else { Err(Gap::Bodies) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    Src,
    Tgt,
}

impl Side {
    const BOTH: [Side; 2] = [Side::Src, Side::Tgt];
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
