//! How functions are turned into terms.

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Name, Operand};
use tv_term::{Bits, Model, Term};

use super::lanes::Lanes;
use crate::assumption::Assumptions;
use crate::summary::Outline;

/// How a pair is encoded.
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
    /// The pair is known to refine when no input is undef, so what follows from that need not be shown again.
    pub holds_without_undef: bool,
    /// The target is required to have no poison or undef in these conditions of its selects, as the source is where it
    /// branches on them. A select then gives the same terms as the phi that it replaces. Good for proofs only.
    pub branched_on: FxHashSet<Term>,
    /// The target's values are kept by name, for [`World::execute_aligned`].
    pub aligned: bool,
    /// Other threads and lanes exist.
    pub threads: bool,
    pub lanes: Lanes,
    pub sync_fns: Vec<String>,
    /// How often a loop may go round while its exit is in doubt.
    pub unroll: u32,
    /// How many instructions may be spent on trips that are not in doubt.
    pub fuel: u64,
    /// The loops that are summarised rather than unrolled.
    pub outline: Option<std::rc::Rc<Outline>>,
    pub vscale: u32,
    /// The functions whose bodies are executed at their calls.
    pub inline: FxHashSet<Name>,
    /// The source's choices are variables of their own, rather than guessed to be the target's.
    pub free_choices: bool,
    /// The addresses of these locals of the source are its choices.
    pub free_addresses: FxHashSet<String>,
    /// Matches locals of the source with other slots than their own.
    pub slots: FxHashMap<String, String>,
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
            holds_without_undef: false,
            branched_on: FxHashSet::default(),
            aligned: false,
            threads: false,
            lanes: Lanes::One,
            sync_fns: Vec::new(),
            unroll: 2,
            fuel: 2_000,
            outline: None,
            vscale: 1,
            inline: FxHashSet::default(),
            free_choices: false,
            free_addresses: FxHashSet::default(),
            slots: FxHashMap::default(),
            pins: None,
            arguments: None,
            trace: false,
            deadline,
        }
    }
}
