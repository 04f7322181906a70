//! A function in its module.

use tv_parser::ir::{Function, Module};

/// A function with the module that holds it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}
