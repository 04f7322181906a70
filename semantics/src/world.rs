//! What the two sides share: inputs, the environment's answers, memory states, and the link between their choices.
//!
//! Every unknown is a named symbol, so a model of one encoding pins the same unknowns in another.

use std::hash::{Hash, Hasher};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use tv_parser::ir::{Name, Operand, Span};
use tv_term::{Bias, Bits, Evaluator, Model, Term, Terms};

use crate::assumption::Assumptions;
use crate::behaviour::Behaviour;
use crate::calls::pure::PureCall;
use crate::exec::Executor;
use crate::exec::align::{Aligner, Named};
use crate::exec::reassociate::Offers;
use crate::lanes::{Lanes, Wave};
use crate::memory::Memory;
use crate::pair::{Pair, Side};
use crate::step::Choice;
use crate::summary::{Outline, Progress};
use crate::undef::Undefs;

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

/// How a pair is encoded.
#[derive(Clone, Debug)]
pub struct Setup {
    /// What the environment is taken not to do.
    pub assumed: Assumptions,
    pub undef_input: bool,
    pub poison_input: bool,
    /// Integer arguments take only the values of a signed number of this many bits.
    pub argument_bits: Option<u32>,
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

/// Why a side has no behaviour to give.
#[derive(Clone, Debug)]
pub enum Stop {
    Unsupported {
        what: String,
        side: Side,
        span: Span,
    },
    /// Time or room ran out.
    Exhausted(&'static str),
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
    pub(crate) memory: Memory,
    pub(crate) progress: Progress,
    pub(crate) undefs: Undefs,
    pub(crate) named: Named,
    pub(crate) offers: Offers,
    /// Present while a side runs as one thread of a witness.
    pub(crate) stepper: Option<Box<crate::threads::Stepper>>,
    pub(crate) wave: Wave,
    pub(crate) pure_calls: Vec<PureCall>,
    /// Symbols that stand for another term, and so are in no model.
    pub(crate) aliases: Vec<(String, Term)>,
    /// Blocks that are assumed to lie in an address space.
    pub(crate) in_space: FxHashSet<(Term, u32)>,
    known_axioms: FxHashSet<Term>,
    choices: FxHashMap<(Choice, u32, Option<Term>), Made>,
    exhausted: Option<&'static str>,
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
            memory: Memory::default(),
            progress: Progress::default(),
            undefs: Undefs::default(),
            named: Named::default(),
            offers: Offers::default(),
            stepper: None,
            pure_calls: Vec::new(),
            aliases: Vec::new(),
            in_space: FxHashSet::default(),
            known_axioms: FxHashSet::default(),
            choices: FxHashMap::default(),
            exhausted: None,
            ticks: 0,
        }
    }

    /// Runs one side. Run the target first: the source's choices are guessed from it.
    pub fn execute(&mut self, side: Side) -> Result<Behaviour, Stop> {
        let behaviour = Executor::run(self, side, None)?;
        self.finished().map(|()| behaviour)
    }

    /// Runs the source, taking the target's values where `aligner` allows. Needs [`Setup::aligned`].
    pub fn execute_aligned(&mut self, aligner: &mut Aligner<'_, 't>) -> Result<Behaviour, Stop> {
        let behaviour = Executor::run(self, Side::Src, Some(aligner))?;
        self.finished().map(|()| behaviour)
    }

    /// Fails if anything built so far was cut short for lack of time or room.
    pub fn finished(&self) -> Result<(), Stop> {
        self.exhausted.map_or(Ok(()), |what| Err(Stop::Exhausted(what)))
    }

    /// Counts a small step of work, and says whether to give up.
    pub(crate) fn tick(&mut self) -> bool {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(64) {
            if Instant::now() > self.setup.deadline {
                self.exhausted = Some("time");
            } else if self.t.len() > MAX_TERMS {
                self.exhausted = Some("memory");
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
        if side == Side::Tgt && self.stepper.is_some() {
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
