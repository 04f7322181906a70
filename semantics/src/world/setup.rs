//! How functions are turned into terms.

use std::time::Instant;

use rustc_hash::FxHashSet;
use tv_parser::ir::{Name, Operand};
use tv_term::{Bits, Model};

use super::lanes::Lanes;
use crate::assumption::Assumptions;

/// Which runs are encoded.
#[derive(Clone, Debug)]
pub struct Setup {
    /// What the environment is taken not to do.
    pub assumed: Assumptions,
    pub undef_input: bool,
    pub poison_input: bool,
    /// Integer arguments take only the values of a signed number of this many bits.
    pub argument_bits: Option<u32>,
    /// The integer parameters at these positions have these values.
    pub argument_values: Vec<(usize, Bits)>,
    /// Memory and the environment's answers may hold undef.
    pub undef_answers: bool,
    /// Other threads and lanes exist.
    pub threads: bool,
    /// An allocator also does whatever else its attributes allow.
    pub allocator_effects: bool,
    pub lanes: Lanes,
    pub sync_fns: Vec<String>,
    /// How often a loop may go round while its exit is in doubt.
    pub unroll: u32,
    /// How many instructions may be spent on trips that are not in doubt.
    pub fuel: u64,
    pub vscale: u32,
    /// The functions whose bodies are executed at their calls.
    pub inline: FxHashSet<Name>,
    /// The checker quantifies over choices rather than guessing them, so the symbols that have marks must be variables.
    pub free_choices: bool,
    /// Values for the inputs and answers; what is absent has its default. Choices and probes that are absent stay open.
    pub pins: Option<Model>,
    /// Constants for the parameters, in place of inputs.
    pub arguments: Option<Vec<Operand>>,
    pub trace: bool,
    pub deadline: Instant,
}

impl Setup {
    pub fn new(deadline: Instant) -> Setup {
        Setup {
            assumed: Assumptions::NONE,
            undef_input: false,
            poison_input: true,
            argument_bits: None,
            argument_values: Vec::new(),
            undef_answers: false,
            threads: false,
            allocator_effects: false,
            lanes: Lanes::One,
            sync_fns: Vec::new(),
            unroll: 2,
            fuel: 2_000,
            vscale: 1,
            inline: FxHashSet::default(),
            free_choices: false,
            pins: None,
            arguments: None,
            trace: false,
            deadline,
        }
    }
}
