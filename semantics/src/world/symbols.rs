//! What is known of symbols.
//!
//! A model or a saved counterexample holds only names, so the [`Role`] of an input is spelt in its name, and is read back
//! here alone. It steers which counterexample is shown, and never whether there is one.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::Term;

bitflags::bitflags! {
    /// What an input stands for. The provenance of an argument has two roles.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Role: u8 {
        const ARGUMENT = 1;
        /// Which lanes there are, and their numbers.
        const LANES = 1 << 1;
        /// The bytes that the caller left.
        const MEMORY = 1 << 2;
        /// The bounds and the state of an allocation.
        const ALLOCATION = 1 << 3;
        /// Where a global or a local is.
        const PLACEMENT = 1 << 4;
        /// Whether a callee stalls or throws.
        const ENDING = 1 << 5;
        const PROVENANCE = 1 << 6;
        const POISON = 1 << 7;
    }
}

impl Role {
    pub fn of(name: &str) -> Role {
        let whole = match name.split(['.', ':']).next() {
            Some("arg") => Role::ARGUMENT,
            Some("wave") => Role::LANES,
            Some("memory") => Role::MEMORY,
            Some("block") => Role::ALLOCATION,
            Some("global" | "local") => Role::PLACEMENT,
            Some(super::STALLS | super::THROWS) => Role::ENDING,
            _ => Role::empty(),
        };
        match name.rsplit_once('.') {
            Some((_, "block" | "pick")) => whole | Role::PROVENANCE,
            Some((_, "poison")) => whole | Role::POISON,
            _ => whole,
        }
    }
}

/// Which lanes have one value for a symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Owner {
    /// Each has its own.
    #[default]
    Lane,
    Group,
    /// All of them, if this parameter is uniform.
    Parameter(usize),
    /// Those that share the memory at the symbol's last argument, as the caller left it.
    Memory,
    /// The same, after a call.
    Callee,
}

/// How long a symbol stands for one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lifespan {
    /// For the whole run.
    #[default]
    Run,
    /// For one execution of an instruction in a loop.
    Trip,
    /// For one step of the summarised loops of a class.
    Step(usize),
}

#[derive(Default)]
pub struct Symbols {
    /// Symbols that stand for another term, and so are in no model.
    pub aliases: Vec<(String, Term)>,
    open: RefCell<FxHashSet<String>>,
    lifespans: RefCell<FxHashMap<String, Lifespan>>,
    current: Cell<Lifespan>,
    /// Of the inputs that are being made.
    pub(super) owner: Cell<Owner>,
}

impl Symbols {
    /// Keeps a symbol out of the pins that are made of a model, since another encoding may mean something else by it.
    pub fn leave_open(&self, name: &str) {
        if !self.is_left_open(name) {
            self.open.borrow_mut().insert(name.into());
        }
    }

    pub(super) fn is_left_open(&self, name: &str) -> bool {
        self.open.borrow().contains(name)
    }

    pub fn lifespan(&self, name: &str) -> Lifespan {
        self.lifespans.borrow().get(name).copied().unwrap_or_default()
    }

    /// Gives the symbols that are made from now on a lifespan, and returns the one to go back to.
    pub(crate) fn begin(&self, lifespan: Lifespan) -> Lifespan {
        self.current.replace(lifespan)
    }

    /// Called for each symbol that is made.
    pub(super) fn note(&self, name: &str) {
        self.limit(name, self.current.get());
    }

    pub fn limit(&self, name: &str, lifespan: Lifespan) {
        if lifespan != Lifespan::Run {
            self.lifespans.borrow_mut().insert(name.into(), lifespan);
        }
    }
}
