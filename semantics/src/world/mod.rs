//! What the two sides share: inputs, the environment's answers, memory states, and the link between their choices.
//!
//! Every unknown is a named symbol, so a model of one encoding pins the same unknowns in another.

pub(crate) mod bounds;
pub(crate) mod compare;
pub(crate) mod definitions;
pub(crate) mod entities;
pub(crate) mod history;
pub(crate) mod lanes;
pub(crate) mod nodes;
pub(crate) mod pair;
pub mod provenance;
pub(crate) mod read;
pub(crate) mod setup;
pub(crate) mod spaces;
pub(crate) mod tags;
pub(crate) mod trips;
pub(crate) mod undef;
pub(crate) mod uses;
pub(crate) mod view;

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use tv_parser::ir::{Span, Type};
use tv_term::{Bias, Bits, Evaluator, Model, Term, Terms, work};

use self::lanes::{Lanes, Wave};
use self::nodes::Store;
use self::pair::{Pair, Side};
use self::setup::Setup;
use self::undef::Undefs;
use crate::annotations::attributes::requires_definedness;
use crate::calls::pure::PureCall;
use crate::control::align::Named;
use crate::control::reassociate::Offers;
use crate::step::Choice;
use crate::summary::Progress;
use crate::value::Scalar;

/// The marks that symbols carry.
pub mod mark {
    /// One use of undef. Renewed whenever the value is read.
    pub const UNDEF: u8 = 1;
    /// A choice of the source.
    pub const SOURCE: u8 = 1 << 1;
    /// An arbitrary place at which the two sides are compared, chosen after the source has made its choices.
    pub const PROBE: u8 = 1 << 2;
    /// The address of a local.
    pub const ADDRESS: u8 = 1 << 3;
    /// For the checker's own symbols.
    pub const CHECKER: u8 = 1 << 4;
    /// The lane that is being run.
    pub const LANE: u8 = 1 << 7;
}

/// The most terms that one encoding may build.
const MAX_TERMS: usize = 20_000_000;

/// Why a side has no behaviour to give.
#[derive(Clone, Debug)]
pub enum Stop {
    Unsupported {
        what: String,
        side: Side,
        span: Span,
    },
    /// Time or room ran out.
    Exhausted(work::Exhausted),
}

pub struct World<'t> {
    pub t: &'t Terms,
    pub pair: &'t Pair<'t>,
    pub setup: Setup,
    /// True of every environment.
    pub axioms: Vec<Term>,
    /// What the source's free addresses must satisfy.
    pub placements: Vec<Term>,
    /// Each free choice of the source, with the term that is the first guess for it.
    pub source_choices: Vec<(Term, Term)>,
    /// The source makes a choice, free or guessed.
    pub source_chooses: bool,
    /// How many of the source's choices are made once, rather than anew at each use of their result.
    pub lasting_choices: u32,
    /// The target's choices.
    pub target_choices: Vec<Term>,
    pub uses_vscale: bool,
    /// Either side has an atomic operation.
    pub has_atomics: bool,
    pub(crate) memory: Store,
    pub(crate) progress: Progress,
    pub(crate) undefs: Undefs,
    pub(crate) named: Named,
    pub(crate) offers: Offers,
    /// A side runs as one thread of a witness.
    pub(crate) is_stepping: bool,
    pub(crate) wave: Wave,
    pub(crate) pure_calls: Vec<PureCall>,
    /// Symbols that stand for another term, and so are in no model.
    pub(crate) aliases: Vec<(String, Term)>,
    /// Blocks that are assumed to lie in an address space.
    pub(crate) in_space: FxHashSet<(Term, u32)>,
    known_axioms: FxHashSet<Term>,
    choices: FxHashMap<(Choice, u32, Option<Term>), Made>,
    exhausted: Option<work::Exhausted>,
    ticks: u32,
}

/// The target's choices of one kind, and how many of them the source has been given.
#[derive(Default)]
struct Made {
    terms: Vec<Term>,
    taken: usize,
}

impl Made {
    fn take(&mut self) -> Option<Term> {
        self.taken += 1;
        self.terms.get(self.taken - 1).or(self.terms.last()).copied()
    }
}

impl<'t> World<'t> {
    pub fn new(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup) -> World<'t> {
        World {
            has_atomics: pair.has_atomics(&setup.inline),
            t,
            pair,
            wave: Wave::new(pair, setup.lanes),
            setup,
            axioms: Vec::new(),
            placements: Vec::new(),
            source_choices: Vec::new(),
            source_chooses: false,
            lasting_choices: 0,
            target_choices: Vec::new(),
            uses_vscale: false,
            memory: Store::default(),
            progress: Progress::default(),
            undefs: Undefs::default(),
            named: Named::default(),
            offers: Offers::default(),
            is_stepping: false,
            pure_calls: Vec::new(),
            aliases: Vec::new(),
            in_space: FxHashSet::default(),
            known_axioms: FxHashSet::default(),
            choices: FxHashMap::default(),
            exhausted: None,
            ticks: 0,
        }
    }

    /// Fails if anything built so far was cut short for lack of time or room.
    pub fn finished(&self) -> std::result::Result<(), Stop> {
        self.exhausted.map_or(Ok(()), |what| Err(Stop::Exhausted(what)))
    }

    /// Counts a small step of work, and says whether to give up.
    pub(crate) fn tick(&mut self) -> bool {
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

    pub(crate) fn assume(&mut self, axiom: Term) {
        if axiom != Term::TRUE && self.known_axioms.insert(axiom) {
            self.axioms.push(axiom);
        }
    }

    /// An input or an answer: a function of `args` that both sides share.
    pub fn input(&self, name: &str, args: &[Term], width: u32, bias: Bias) -> Term {
        self.marked_input(name, args, width, bias, 0)
    }

    /// A truth about the environment that is usually false.
    pub fn flag(&self, name: &str, args: &[Term]) -> Term {
        if self.pair.is_machine_code() && (name.ends_with(".poison") || name.ends_with(".undef")) {
            return Term::FALSE;
        }
        self.input(name, args, 1, Bias::Zero)
    }

    pub(crate) fn marked_input(&self, name: &str, args: &[Term], width: u32, bias: Bias, marks: u8) -> Term {
        let t = self.t;
        if self.setup.lanes != Lanes::One {
            return self.lane_unknown(name, args, width, bias, marks);
        }
        let Some(pins) = &self.setup.pins else { return t.apply(t.symbol(name, width, bias, marks), args) };
        pins.apply(t, name, args, width, bias)
    }

    /// A variable that stays open unless the pins name it.
    pub(crate) fn open(&self, name: &str, width: u32, bias: Bias, marks: u8) -> Term {
        match self.setup.pins.as_ref().and_then(|pins| pins.get(name, &[])) {
            Some(value) if value.width() == width => self.t.constant(value.clone()),
            _ if self.setup.arguments.is_some() => self.t.zero(width),
            _ if self.setup.lanes != Lanes::One => self.lane_unknown(name, &[], width, bias, marks),
            _ => self.t.var(name, width, bias, marks),
        }
    }

    /// An arbitrary place at which to compare the two sides.
    pub fn probe(&self, name: &str, width: u32, bias: Bias) -> Term {
        self.open(&format!("probe.{name}"), width, bias, mark::PROBE)
    }

    /// A choice of `side`, made at the execution that `site` names.
    pub(crate) fn choose(&mut self, side: Side, site: &str, kind: Choice, width: u32, key: Term) -> Term {
        let t = self.t;
        // Which other choices an instruction makes depends on what is known of its operands, so they are not stable.
        let family = if kind == Choice::Freeze { "freeze" } else { "choice" };
        let name = format!("{family}.{side:?}.{site}:{width}");
        if side == Side::Tgt && self.is_stepping {
            return if width == 1 { Term::FALSE } else { t.ones(width) };
        }
        if side == Side::Tgt {
            let choice = self.open(&name, width, Bias::Edge, 0);
            for key in [Some(key), None] {
                self.choices.entry((kind, width, key)).or_default().terms.push(choice);
            }
            self.target_choices.push(choice);
            self.progress.note_target_choice(choice);
            return choice;
        }
        self.source_chooses = true;
        self.lasting_choices += 1;
        let same_key = self.target_choice(kind, width, key);
        let same_kind = self.choices.get_mut(&(kind, width, None)).and_then(Made::take);
        let guess = same_key.or(same_kind.filter(|&choice| self.progress.may_copy(choice))).unwrap_or(t.zero(width));
        if !self.setup.free_choices {
            return guess;
        }
        if self.setup.lanes != Lanes::One {
            return self.lane_choice(&name, guess);
        }
        let choice = t.var(&name, width, Bias::Edge, mark::SOURCE);
        self.source_choices.push((choice, guess));
        choice
    }

    /// The next of the target's choices with this key; the last, once each has been taken.
    pub(crate) fn target_choice(&mut self, kind: Choice, width: u32, key: Term) -> Option<Term> {
        self.choices.get_mut(&(kind, width, Some(key)))?.take().filter(|&choice| self.progress.may_copy(choice))
    }

    /// A model of this encoding as pins for another. Probes and unstable choices are left open.
    pub fn pins_from(&self, model: &Model) -> Model {
        let mut pins = model.clone();
        let mut evaluator = Evaluator::new(self.t, model);
        for (name, term) in &self.aliases {
            pins.set(name, &[], evaluator.value(*term));
        }
        for index in self.memory.placed.keys() {
            pins.set(&format!("global.{index}.used"), &[], Bits::from_bool(true));
        }
        let open = ["probe.", "choice.", "undef.", "checker.", "freeze.Src."];
        for name in model.names().filter(|name| open.iter().any(|prefix| name.starts_with(prefix))) {
            pins.remove(name);
        }
        pins
    }
}

/// A hash that is the same in every run.
pub(crate) fn stable_hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    text.hash(&mut hasher);
    hasher.finish()
}

/// The width of the event counter, and of whatever else selects the environment's answers.
pub(crate) const CLOCK_BITS: u32 = 24;

impl World<'_> {
    /// One scalar of an argument as the caller passes it, and whether it is undef.
    pub fn argument(&mut self, index: usize, element: usize, leaf: &Type, width: u32) -> (Scalar, Term) {
        let name = format!("arg.{index}.{element}");
        let fixed = self.setup.argument_values.iter().find(|fixed| fixed.0 == index && self.setup.pins.is_none());
        let fixed = fixed.map(|(_, value)| self.t.constant(value.clone()));
        self.aliases.extend(fixed.map(|value| (name.clone(), value)));
        let (bits, provenance) = match leaf {
            Type::Ptr(space) => {
                let address = self.outside_address(&name, &[], width, index as u64 + 1);
                (address, self.argument_provenance(&format!("{name}.block"), *space))
            }
            Type::Int(_) if self.setup.pins.is_none() && self.setup.argument_bits.is_some_and(|bits| bits < width) => {
                let bits = self.setup.argument_bits.unwrap_or(width);
                let value = self.t.sext(self.input(&format!("{name}.narrow"), &[], bits, Bias::Edge), width);
                self.aliases.push((name.clone(), value));
                (value, Term::FALSE)
            }
            _ => (fixed.unwrap_or_else(|| self.input(&name, &[], width, Bias::Edge)), Term::FALSE),
        };
        // Where the source would be undefined at once there is nothing to check.
        let defined = requires_definedness(&self.pair.unit(Side::Src).function.params[index].attrs);
        let flag = |wanted: bool, what: &str| match wanted && !defined {
            true => self.flag(&format!("{name}.{what}"), &[]),
            false => Term::FALSE,
        };
        let poison = flag(self.setup.poison_input, "poison");
        (Scalar { bits, poison, provenance }, flag(self.setup.undef_input, "undef"))
    }
}
