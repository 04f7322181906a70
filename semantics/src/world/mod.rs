//! What the runs of several functions share: the inputs, the environment's answers and the states of memory.
//!
//! Every unknown is a named symbol, so a model of one encoding pins the same unknowns in another.

pub(crate) mod bounds;
pub(crate) mod compare;
pub(crate) mod environment;
pub(crate) mod history;
pub(crate) mod lanes;
pub(crate) mod nodes;
pub(crate) mod pinning;
pub mod provenance;
pub(crate) mod read;
pub(crate) mod setup;
pub(crate) mod spaces;
pub(crate) mod symbols;
pub(crate) mod tags;
pub(crate) mod touch;
pub(crate) mod trips;
pub(crate) mod undef;
pub(crate) mod view;

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};
use tv_parser::ir::{Span, Type};
use tv_term::{Bias, Bits, Evaluator, Model, Term, Terms, work};

use self::lanes::{Lanes, Wave};
use self::nodes::Store;
use self::setup::Setup;
use self::undef::Undefs;
use crate::annotations::attributes::requires_definedness;
use crate::assumption::Assumption;
pub(crate) use crate::mark;
use crate::value::Scalar;
use crate::world::environment::Environment;
use crate::world::symbols::{Owner, Symbols};

/// The answer to whether a call never returns.
pub(crate) const STALLS: &str = "stalls";
/// The answer to whether it unwinds.
pub(crate) const THROWS: &str = "throws";

/// The most terms that one encoding may build.
const MAX_TERMS: usize = 20_000_000;

/// Why a run has no behaviour to give.
#[derive(Clone, Debug)]
pub enum Stop {
    Unsupported {
        what: String,
        /// The [`Subject::id`] of the function that has it.
        subject: usize,
        span: Span,
    },
    /// Time or room ran out.
    Exhausted(work::Exhausted),
}

pub struct World<'t> {
    pub t: &'t Terms,
    pub env: &'t Environment<'t>,
    pub setup: Setup,
    /// True of every environment.
    pub axioms: Vec<Term>,
    pub uses_vscale: bool,
    /// Some run has an atomic operation.
    pub has_atomics: bool,

    pub undefs: Undefs,
    pub symbols: Symbols,
    pub(crate) memory: Store,
    /// A function runs as one thread of a witness.
    pub(crate) is_stepping: bool,
    pub(crate) wave: Wave,
    /// Blocks that are assumed to lie in an address space.
    pub(crate) in_space: FxHashSet<(Term, u32)>,
    known_axioms: FxHashSet<Term>,
    exhausted: Option<work::Exhausted>,
    ticks: u32,
}

impl<'t> World<'t> {
    pub fn new(t: &'t Terms, env: &'t Environment<'t>, setup: Setup, has_atomics: bool) -> World<'t> {
        World {
            t,
            env,
            wave: Wave::new(env, setup.lanes),
            setup,
            axioms: Vec::new(),
            uses_vscale: false,
            has_atomics,

            undefs: Undefs::default(),
            symbols: Symbols::default(),
            memory: Store::default(),
            is_stepping: false,
            in_space: FxHashSet::default(),
            known_axioms: FxHashSet::default(),
            exhausted: None,
            ticks: 0,
        }
    }

    /// Fails if anything built so far was cut short for lack of time or room.
    pub fn finished(&self) -> std::result::Result<(), Stop> {
        self.exhausted.map_or(Ok(()), |what| Err(Stop::Exhausted(what)))
    }

    /// Counts a small step of work, and says whether to give up.
    pub fn tick(&mut self) -> bool {
        work::spend(40);
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(64) {
            if let Err(limit) = work::check(self.setup.deadline) {
                self.exhausted = Some(limit);
            } else if self.t.len() > MAX_TERMS {
                self.exhausted = Some(work::Exhausted::Memory);
            }
        }
        self.exhausted.is_some()
    }

    pub fn assume(&mut self, axiom: Term) {
        if axiom != Term::TRUE && self.known_axioms.insert(axiom) {
            self.axioms.push(axiom);
        }
    }

    /// An input or an answer: a function of `args` that all runs share.
    pub fn input(&self, name: &str, args: &[Term], width: u32, bias: Bias) -> Term {
        self.symbol(self.symbols.owner.get(), name, args, width, bias, 0)
    }

    /// A truth about the environment that is usually false.
    pub fn flag(&self, name: &str, args: &[Term]) -> Term {
        self.input(name, args, 1, Bias::Zero)
    }

    /// An input that is the same for all lanes.
    pub(crate) fn common(&self, name: &str, args: &[Term], width: u32, bias: Bias) -> Term {
        self.symbol(Owner::Group, name, args, width, bias, 0)
    }

    /// Whether the input or answer called `name` is poison.
    pub(crate) fn poison_flag(&self, name: &str, args: &[Term]) -> Term {
        if self.env.is_machine_code { Term::FALSE } else { self.flag(&format!("{name}.poison"), args) }
    }

    /// The bits in which the input or answer called `name` is undef.
    pub(crate) fn undef_mask(&self, name: &str, args: &[Term], width: u32) -> Term {
        let t = self.t;
        if self.env.is_machine_code || self.assumes(Assumption::NoUndef) {
            return t.zero(width);
        }
        let whole = t.sext(self.flag(&format!("{name}.undef"), args), width);
        if width == 1 || self.assumes(Assumption::WholeUndef) {
            return whole;
        }
        t.and(whole, t.not(self.input(&format!("{name}.defined"), args, width, Bias::Zero)))
    }

    pub fn assumes(&self, assumption: Assumption) -> bool {
        self.setup.assumed.has(assumption)
    }

    pub fn symbol(&self, owner: Owner, name: &str, args: &[Term], width: u32, bias: Bias, marks: u8) -> Term {
        let t = self.t;
        self.symbols.note(name);
        if self.setup.lanes != Lanes::One {
            return self.lane_unknown(owner, name, args, width, bias, marks);
        }
        let Some(pins) = &self.setup.pins else { return t.apply(t.symbol(name, width, bias, marks), args) };
        pins.apply(t, name, args, width, bias)
    }

    /// A variable that stays open unless the pins name it.
    pub fn open(&self, name: &str, width: u32, bias: Bias, marks: u8) -> Term {
        self.symbols.note(name);
        match self.setup.pins.as_ref().and_then(|pins| pins.get(name, &[])) {
            Some(value) if value.width() == width => self.t.constant(value.clone()),
            _ if self.setup.arguments.is_some() => self.t.zero(width),
            _ if self.setup.lanes != Lanes::One => self.lane_unknown(Owner::Lane, name, &[], width, bias, marks),
            _ => self.t.var(name, width, bias, marks),
        }
    }

    /// An arbitrary distance from a pointer. Events share the one without an owner.
    pub fn distance_probe(&mut self, owner: &str) -> Term {
        self.probe(&format!("distance{owner}"), self.env.address_bits(), Bias::Small)
    }

    /// An arbitrary place at which to compare two runs.
    pub fn probe(&self, name: &str, width: u32, bias: Bias) -> Term {
        let name = format!("probe.{name}");
        self.symbols.leave_open(&name);
        self.open(&name, width, bias, mark::PROBE)
    }

    /// A model of this encoding as pins for another. Probes and unstable choices are left open.
    pub fn pins_from(&self, model: &Model) -> Model {
        let mut pins = model.clone();
        let mut evaluator = Evaluator::new(self.t, model);
        for (name, term) in &self.symbols.aliases {
            pins.set(name, &[], evaluator.value(*term));
        }
        for index in self.memory.placed.keys() {
            pins.set(&format!("global.{index}.used"), &[], Bits::from_bool(true));
        }
        let has_role = |name: &str| {
            self.t.symbol_named(name).is_some_and(|symbol| {
                self.t.symbol_info(symbol).marks & (mark::UNDEF | mark::CHOSEN | mark::CHECKER) != 0
            })
        };
        for name in model.names().filter(|name| has_role(name) || self.symbols.is_left_open(name)) {
            pins.remove(name);
        }
        pins
    }
}

/// A hash that is the same in every run.
pub fn stable_hash(text: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = FxHasher::default();
    text.hash(&mut hasher);
    hasher.finish()
}

/// The width of the event counter, and of whatever else selects the environment's answers.
pub const CLOCK_BITS: u32 = 24;

impl World<'_> {
    /// One scalar of an argument as the caller passes it, and the bits in which it is undef.
    pub fn argument(&mut self, index: usize, element: usize, leaf: &Type, width: u32) -> (Scalar, Term) {
        let (name, outer) = (format!("arg.{index}.{element}"), self.symbols.owner.replace(Owner::Parameter(index)));
        let fixed = self.setup.argument_values.iter().find(|fixed| fixed.0 == index && self.setup.pins.is_none());
        let fixed = fixed.map(|(_, value)| self.t.constant(value.clone()));
        self.symbols.aliases.extend(fixed.map(|value| (name.clone(), value)));
        let (bits, provenance) = match leaf {
            Type::Ptr(space) => {
                let address = self.outside_address(&name, &[], width, index as u64 + 1);
                (address, self.argument_provenance(&format!("{name}.block"), *space))
            }
            Type::Int(_) if self.setup.pins.is_none() && self.setup.argument_bits.is_some_and(|bits| bits < width) => {
                let bits = self.setup.argument_bits.unwrap_or(width);
                let value = self.t.sext(self.input(&format!("{name}.narrow"), &[], bits, Bias::Edge), width);
                self.symbols.aliases.push((name.clone(), value));
                (value, Term::FALSE)
            }
            _ => (fixed.unwrap_or_else(|| self.input(&name, &[], width, Bias::Edge)), Term::FALSE),
        };
        // Callers keep the promise that they know of.
        let defined = requires_definedness(&self.env.declared.function.params[index].attrs);
        let poison = if self.setup.poison_input && !defined { self.poison_flag(&name, &[]) } else { Term::FALSE };
        let undef =
            if self.setup.undef_input && !defined { self.undef_mask(&name, &[], width) } else { self.t.zero(width) };
        self.symbols.owner.set(outer);
        (Scalar { bits, poison, provenance }, undef)
    }
}
