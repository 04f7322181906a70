//! The executor: runs a function over all of its paths at once, merging them where they meet.
//!
//! A block whose guard is false is skipped, so with constant inputs exactly one path is followed.

pub(crate) mod align;
mod boundary;
mod constant;
mod control;
mod forget;
mod funclets;
mod indirect;
mod instruction;
mod loops;
mod metadata;
pub(crate) mod plan;
pub(crate) mod promises;
pub(crate) mod reassociate;
pub(crate) mod state;
mod summarise;

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_parser::DataLayout;
use tv_parser::ir::{Attributes, Call, Module, Type};
use tv_term::{Bias, Term, Terms};

use self::align::Aligner;
use self::plan::Plan;
use self::reassociate::Expressions;
use self::state::{Edge, PathId, Paths, State};
use crate::behaviour::{At, Behaviour, Claim, Condition, Event, EventKind, EventOperand, ObjectId, View};
use crate::calls::Idempotent;
use crate::calls::effects::Effects;
use crate::memory::{AliasReader, History, Invariants};
use crate::pair::{Pair, Side};
use crate::step::{Choice, ROUNDING_MODES, Result, Step};
use crate::value::{Scalar, Value};
use crate::world::{Stop, World, mark};

pub(crate) struct Executor<'w, 't> {
    pub w: &'w mut World<'t>,
    pub t: &'t Terms,
    pub pair: &'t Pair<'t>,
    pub side: Side,
    pub module: &'t Module,
    aligner: Option<&'w mut Aligner<'w, 't>>,
    pub out: Behaviour,
    pub state: State,
    pub paths: Paths,
    pub frame: Frame<'t>,
    pub at: At,
    /// The index in `out.objects` of each object.
    pub objects: FxHashMap<ObjectId, usize>,
    /// Pointers stored in objects that have not escaped: the holder, the object pointed to, and when.
    pub held: Vec<(usize, usize, Term)>,
    /// What the attributes of the function being checked let it do.
    pub own_effects: Rc<Effects>,
    /// The `byval` copies that those attributes say are not written.
    pub read_only_copies: Vec<usize>,
    /// The blocks of the parameters that are `dereferenceable`.
    pub dereferenceable: Vec<Term>,
    /// For each volatile load: when it gave other bytes than memory held, its flat address and its size.
    pub volatile_reads: Vec<(Term, Term, Term)>,
    pub alias: AliasReader,
    pub invariants: Invariants,
    /// How many objects were on the stack at each `llvm.stacksave`, by its result.
    pub saved_stacks: FxHashMap<Scalar, usize>,
    /// The objects that `llvm.stackrestore` has freed, each with when.
    pub popped: Vec<(usize, Term)>,
    /// A `va_list` has been set up outside the function's own stack.
    pub shows_varargs: bool,
    /// What the landing pads have given beside their exceptions.
    selectors: Vec<Term>,
    /// The latest call, if making it again would change nothing.
    pub idempotent: Option<Idempotent>,
    expressions: Expressions,
    /// The functions whose bodies are being executed for a call.
    pub active: Vec<&'t str>,
    pub callee_plans: FxHashMap<&'t str, Rc<Plan<'t>>>,
    /// The aliases that are being resolved.
    pub initialising: Vec<usize>,
    /// The paths on which the current call unwinds, each with its exception.
    pub thrown: Vec<Edge>,
    /// Instructions that may still be spent on trips that do not count towards the unrolling bound.
    pub fuel: i64,
    /// How many instructions the side has executed.
    pub steps: u32,
    /// How many choices the side has made.
    pub choices: u32,
    /// How many names the current instruction has drawn.
    names: u32,
    poison_reasons: Vec<(Term, &'static str)>,
}

/// One activation of a function.
pub(crate) struct Frame<'t> {
    pub plan: Rc<Plan<'t>>,
    /// The latest value of each register; empty until it is computed.
    pub values: Vec<Value>,
    /// The step that computed it.
    pub steps: Vec<Option<u32>>,
    /// The edges that wait at each block, with the values of its phis.
    pub incoming: Vec<Vec<Edge>>,
    /// The objects on its stack.
    pub stack: Vec<usize>,
    pub returns: Vec<(Edge, At)>,
    pub unwinds: Vec<(Edge, At)>,
    /// Names the call that made this frame; empty for the function being checked.
    pub context: String,
    pub depth: u32,
    /// The block and the position in it of the current instruction.
    pub position: (u32, usize),
    /// The trip of each loop around it.
    pub trips: Vec<u32>,
}

impl<'t> Frame<'t> {
    pub fn new(plan: Rc<Plan<'t>>, context: String, depth: u32) -> Frame<'t> {
        Frame {
            values: vec![Value::new(); plan.function.values.len()],
            steps: vec![None; plan.function.values.len()],
            incoming: vec![Vec::new(); plan.blocks.len()],
            plan,
            stack: Vec::new(),
            returns: Vec::new(),
            unwinds: Vec::new(),
            context,
            depth,
            position: (0, 0),
            trips: Vec::new(),
        }
    }
}

/// The width of the event counter, and of whatever else selects the environment's answers.
pub(crate) const CLOCK_BITS: u32 = 24;

impl<'w, 't> Executor<'w, 't> {
    pub fn run(
        w: &'w mut World<'t>,
        side: Side,
        aligner: Option<&'w mut Aligner<'w, 't>>,
    ) -> std::result::Result<Behaviour, Stop> {
        let (t, pair) = (w.t, w.pair);
        let unit = pair.unit(side);
        let start = t.zero(CLOCK_BITS);
        let mut executor = Executor {
            fuel: i64::try_from(w.setup.fuel).unwrap_or(i64::MAX),
            w,
            t,
            pair,
            side,
            module: unit.module,
            aligner,
            out: Behaviour::default(),
            state: State {
                path: PathId::default(),
                guard: Term::TRUE,
                clock: start,
                hidden: start,
                regions: Vec::new(),
                sync: History::START,
                frees: History::START,
            },
            paths: Paths::new(),
            frame: Frame::new(pair.plan(side), String::new(), 0),
            at: At { span: unit.function.span, step: 0 },
            objects: FxHashMap::default(),
            held: Vec::new(),
            own_effects: Rc::new(Effects::of_function(unit.function)),
            read_only_copies: Vec::new(),
            dereferenceable: Vec::new(),
            volatile_reads: Vec::new(),
            alias: AliasReader::default(),
            invariants: Invariants::default(),
            saved_stacks: FxHashMap::default(),
            popped: Vec::new(),
            shows_varargs: false,
            selectors: Vec::new(),
            idempotent: None,
            expressions: Expressions::default(),
            active: Vec::new(),
            callee_plans: FxHashMap::default(),
            initialising: Vec::new(),
            thrown: Vec::new(),
            steps: 0,
            choices: 0,
            names: 0,
            poison_reasons: Vec::new(),
        };
        let result = executor.enter().and_then(|()| executor.run_body()).and_then(|()| executor.leave());
        let result = result.and_then(|()| if executor.is_stepping() { executor.last_step() } else { Ok(()) });
        executor.w.finished()?;
        match result {
            Ok(()) => Ok(Behaviour { steps: executor.steps, ..executor.out }),
            Err(unsupported) => Err(Stop::Unsupported { what: unsupported.0, side, span: executor.at.span }),
        }
    }

    /// Names this execution of the current instruction, the same in every encoding.
    pub fn site(&self) -> String {
        let (block, index) = self.frame.position;
        format!("{}{block}.{index}{}", self.frame.context, self.trip_suffix())
    }

    pub fn trip_suffix(&self) -> String {
        self.frame.trips.iter().fold(String::new(), |mut text, trip| {
            let _ = write!(text, "@{trip}");
            text
        })
    }

    /// `condition`, here. `None` if it cannot hold.
    pub fn here(&self, condition: Term, reason: impl Into<Cow<'static, str>>) -> Option<Condition> {
        let holds = self.t.and(self.state.guard, condition);
        (holds != Term::FALSE).then(|| Condition { holds, at: self.at, reason: reason.into(), needs_undef: false })
    }

    pub fn undefined_if(&mut self, condition: Term, reason: impl Into<Cow<'static, str>>) {
        self.out.undefined.extend(self.here(condition, reason));
    }

    pub fn approximate_if(&mut self, condition: Term, what: impl Into<Cow<'static, str>>) {
        self.out.approximations.extend(self.here(condition, what));
    }

    /// Where `condition` holds the instruction makes a promise that `tv` cannot check.
    pub fn claim(&mut self, condition: Term, what: impl Into<Cow<'static, str>>, about: &[Term]) {
        let what = what.into();
        self.approximate_if(condition, what.clone());
        self.promise(condition, what, about);
    }

    /// The same, for a promise that no rewrite within the function relies on, so that the run may still refute.
    pub fn promise(&mut self, condition: Term, what: impl Into<Cow<'static, str>>, about: &[Term]) {
        self.out.claims.extend(self.here(condition, what).map(|made| Claim { made, about: about.to_vec() }));
    }

    /// Adds an event that happens where `when` holds, and gives the key to the environment's answers to it.
    pub fn emit(
        &mut self,
        kind: EventKind,
        shape: String,
        operands: Vec<EventOperand>,
        sees: Vec<View>,
        when: Term,
    ) -> Term {
        let (t, clock) = (self.t, self.state.clock);
        let guard = t.and(self.state.guard, when);
        if guard != Term::FALSE {
            self.out.events.push(Event { guard, clock, at: self.at, kind, shape, operands, sees });
            self.state.clock = t.ite(when, t.add(clock, t.one(CLOCK_BITS)), clock);
        }
        clock
    }

    /// Requires a scalar to be neither poison nor undef, and gives its one value.
    pub fn defined(&mut self, scalar: Scalar, when: Term, what: &str) -> Scalar {
        let t = self.t;
        if scalar.poison != Term::FALSE {
            self.undefined_if(t.and(when, scalar.poison), format!("{what} poison"));
        }
        let first = self.w.first_member(scalar);
        if first != scalar {
            let varies = t.or(t.ne(scalar.bits, first.bits), t.ne(scalar.provenance, first.provenance));
            let hazard = self.here(t.and(when, varies), format!("{what} undef"));
            self.out.undefined.extend(hazard.map(|hazard| Condition { needs_undef: true, ..hazard }));
        }
        Scalar { poison: Term::FALSE, ..first }
    }

    /// Fixes each undef in a value to one arbitrary member.
    pub fn fix_undef(&mut self, value: &mut [Scalar]) {
        let t = self.t;
        let mut picks = FxHashMap::default();
        for variable in self.w.undef_variables(value.iter().flat_map(|scalar| scalar.terms())) {
            self.names += 1;
            let width = t.width(variable);
            let pick = match self.w.undef_origin(variable).1 {
                Some(base) => t.xor(base, self.named_choice(Choice::Other, self.names, width, variable)),
                None if self.side == Side::Tgt => self.named_choice(Choice::Other, self.names, width, variable),
                // Of an opaque set the source knows only the members that the target has picked.
                None => self.w.target_choice(Choice::Other, width, variable).unwrap_or(t.zero(width)),
            };
            picks.insert(variable, pick);
            self.w.undefs.fixed.extend((self.side == Side::Tgt).then_some(variable));
        }
        self.w.substitute_value(value, &picks);
    }

    fn named_choice(&mut self, kind: Choice, number: u32, width: u32, key: Term) -> Term {
        self.choices += 1;
        let site = format!("{}#{number}", self.site());
        self.w.choose(self.side, &site, kind, width, key)
    }
}

impl<'t> Step<'t> for Executor<'_, 't> {
    fn terms(&self) -> &'t Terms {
        self.t
    }

    fn layout(&self) -> &'t DataLayout {
        &self.pair.layout
    }

    fn triple(&self) -> &'t str {
        self.module.triple.as_deref().unwrap_or("")
    }

    fn function_attrs(&self) -> &'t Attributes {
        &self.frame.plan.function.attrs
    }

    fn vscale(&mut self) -> u32 {
        self.w.uses_vscale = true;
        self.w.setup.vscale
    }

    fn ub_if(&mut self, condition: Term, reason: &'static str) {
        self.undefined_if(condition, reason);
    }

    fn poison_when(&mut self, condition: Term, reason: &'static str) -> Term {
        if self.w.setup.trace && condition != Term::FALSE {
            self.poison_reasons.push((condition, reason));
        }
        condition
    }

    fn choice(&mut self, kind: Choice, width: u32, key: Term) -> Term {
        self.names += 1;
        let first = self.w.first_member(Scalar::new(key)).bits;
        let choice = self.named_choice(kind, self.names, width, first);
        if first == key {
            return choice;
        }
        // Each use of the result picks its operands anew, and so makes this choice anew.
        match self.side {
            Side::Src => self.w.lasting_choices -= 1,
            Side::Tgt => drop(self.w.undefs.choices.insert(choice)),
        }
        self.w.undef_in(choice, self.t.ones(width))
    }

    fn approximate(&mut self, condition: Term, what: &'static str) {
        self.approximate_if(condition, what);
    }

    fn rounding_mode(&mut self) -> Term {
        let t = self.t;
        let mode = self.w.input("rounding", &[self.state.hidden], 3, Bias::Small);
        t.ite(t.ult(mode, t.int(3, ROUNDING_MODES.len() as u64)), mode, t.zero(3))
    }

    fn may_raise(&mut self, condition: Term, what: String, call: &Call, args: &[Value]) -> Result<()> {
        let t = self.t;
        let when = if t.marks(condition) & mark::UNDEF == 0 { condition } else { Term::TRUE };
        let mut operands = Vec::new();
        for (operand, value) in call.args.iter().zip(args) {
            operands.extend(self.value_operands("its operand", &operand.ty, value)?);
        }
        // Neither the number nor the order of exceptions need be kept, but both are kept here.
        self.approximate_if(when, "a floating-point exception");
        self.emit(EventKind::Volatile, what, operands, Vec::new(), when);
        self.state.hidden = t.ite(when, self.state.clock, self.state.hidden);
        Ok(())
    }

    fn poison(&mut self, ty: &Type) -> Result<Value> {
        self.build_value(ty, &mut |x, leaf| Ok(x.zero_of(leaf)?.poison_if(x.t, Term::TRUE)))
    }
}
