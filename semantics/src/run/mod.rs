//! One run of one function, over all of its paths at once: where it is, and what it has recorded so far.
//!
//! A [`Run`] knows the condition for being on the current path, and turns "this is undefined here" or "this event
//! happens here" into entries of its [`Behaviour`]. Memory, calls and control are built on it, and it knows none of them.

pub(crate) mod activation;
pub(crate) mod derived;
pub(crate) mod guide;
pub(crate) mod paths;
pub(crate) mod regions;
pub(crate) mod strands;
pub(crate) mod values;

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_parser::DataLayout;
use tv_parser::ir::{Attributes, Call, Inst, Module, Op, Type};
use tv_term::{Bias, Term, Terms};

use self::paths::{Edge, PathId, Paths, State};
use crate::annotations::effects::{Effects, May};
use crate::annotations::table::{Class, Position, Row};
use crate::behaviour::{Behaviour, Cause, Condition, Sighting, Stall, Way};
use crate::event::{Event, EventKind, EventOperand, Operation};
use crate::plan::Plan;
use crate::promise::{Breach, Promise, Promised, Standing};
use crate::run::activation::Activation;
use crate::run::guide::{Guide, Here, Latitude, Wish};
use crate::step::{At, Choice, ROUNDING_MODES, Result, Step};
use crate::summary::Progress;
use crate::value::{Scalar, Value};
use crate::world::environment::{Environment, Subject};
use crate::world::history::History;
use crate::world::symbols::Lifespan;
use crate::world::view::View;
use crate::world::{CLOCK_BITS, STALLS, World, mark, provenance};

pub(crate) struct Run<'w, 't> {
    pub w: &'w mut World<'t>,
    pub t: &'t Terms,
    pub env: &'t Environment<'t>,
    pub subject: &'t Subject<'t>,
    pub guide: &'w mut dyn Guide<'t>,
    pub module: &'t Module,
    pub out: Behaviour,
    pub state: State,
    pub paths: Paths,
    pub frame: Frame<'t>,
    pub at: At,
    pub activations: Vec<Activation<'t>>,
    /// The provenance that each tag of a callee stands in front of.
    tagged: Vec<Term>,
    pub progress: Progress,
    /// The paths on which the current call unwinds, each with its exception.
    pub thrown: Vec<Edge>,
    /// How many instructions have been executed.
    pub steps: u32,
    /// How many choices have been made.
    pub choices: u32,
    /// How many names the current instruction has drawn.
    pub names: u32,
    /// How many pure calls it has made.
    pub pure_calls: u32,
    pub poison_reasons: Vec<(Term, &'static str)>,
    /// When the current instruction's value is not known exactly.
    pub inexact: Term,
}

impl<'w, 't> Run<'w, 't> {
    pub fn new(w: &'w mut World<'t>, subject: &'t Subject<'t>, guide: &'w mut dyn Guide<'t>) -> Self {
        let (t, env) = (w.t, w.env);
        let (unit, start) = (subject.unit, t.zero(CLOCK_BITS));
        Run {
            w,
            t,
            env,
            subject,
            guide,
            module: unit.module,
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
            frame: Frame::new(subject.plan.clone(), String::new(), 0),
            at: At { span: unit.function.span, step: 0 },
            activations: vec![Activation::new(unit.function, Effects::of_function(unit.function), env.bound.clone())],
            tagged: Vec::new(),
            progress: Progress::default(),
            thrown: Vec::new(),
            steps: 0,
            choices: 0,
            names: 0,
            pure_calls: 0,
            poison_reasons: Vec::new(),
            inexact: Term::FALSE,
        }
    }
}

/// One activation of a function.
pub(crate) struct Frame<'t> {
    pub plan: Rc<Plan<'t>>,
    /// The latest value of each register; empty until it is computed.
    pub values: Vec<Value>,
    /// The step that computed it.
    pub steps: Vec<Option<u32>>,
    /// Why the attributes of its parameters create poison, where they do.
    pub parameter_poison: Vec<(Term, &'static str)>,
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
    /// It was called from within a loop.
    pub is_in_trip: bool,
}

impl<'t> Frame<'t> {
    pub fn new(plan: Rc<Plan<'t>>, context: String, depth: u32) -> Frame<'t> {
        Frame {
            values: vec![Value::new(); plan.function.values.len()],
            steps: vec![None; plan.function.values.len()],
            parameter_poison: Vec::new(),
            incoming: vec![Vec::new(); plan.blocks.len()],
            plan,
            stack: Vec::new(),
            returns: Vec::new(),
            unwinds: Vec::new(),
            context,
            depth,
            position: (0, 0),
            trips: Vec::new(),
            is_in_trip: false,
        }
    }
}

impl<'t> Run<'_, 't> {
    /// Puts a question to the guide.
    pub fn ask<T>(&mut self, question: impl FnOnce(&mut dyn Guide<'t>, &mut World<'t>, &Here) -> T) -> T {
        let here = Here {
            site: self.site(),
            guard: self.state.guard,
            lifespan: if self.frame.trips.is_empty() && !self.frame.is_in_trip {
                Lifespan::Run
            } else {
                Lifespan::Trip
            },
            open: self.progress.open.last().copied(),
            entered: &self.progress.entered,
            undefined: &self.out.undefined,
        };
        question(self.guide, self.w, &here)
    }

    /// The current instruction, unless the function is still being entered.
    pub fn inst(&self) -> Option<&'t Inst> {
        let (block, index) = self.frame.position;
        self.frame.plan.blocks.get(block as usize)?.get(index).copied()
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
        (holds != Term::FALSE).then(|| Condition { holds, at: self.at, reason: reason.into(), cause: Cause::Other })
    }

    pub fn undefined_if(&mut self, condition: Term, reason: impl Into<Cow<'static, str>>) {
        self.out.undefined.extend(self.here(condition, reason));
    }

    /// The run goes past a bound here.
    pub(crate) fn cut(&mut self, cause: Cause, what: &'static str) {
        self.out.cuts.extend(self.here(Term::TRUE, what).map(|cut| Condition { cause, ..cut }));
    }

    pub fn approximate_if(&mut self, condition: Term, what: impl Into<Cow<'static, str>>) {
        self.out.approximations.extend(self.here(condition, what));
    }

    /// Where `condition` holds, the function may do more than the run shows.
    pub fn omit_if(&mut self, condition: Term, what: impl Into<Cow<'static, str>>) {
        self.out.omissions.extend(self.here(condition, what));
    }

    /// Where `condition` holds, it may do less.
    pub fn exceed_if(&mut self, condition: Term, what: impl Into<Cow<'static, str>>) {
        self.out.excesses.extend(self.here(condition, what));
    }

    /// Notes in a trace how the run comes by a pointer, unless that is null or has no provenance.
    pub(crate) fn sight(&mut self, way: Way, pointer: Scalar) {
        if !self.w.setup.trace {
            return;
        }
        let (address, block) = (pointer.bits, provenance::block(self.t, pointer.provenance));
        if self.t.as_u64(address) != Some(0) && self.t.as_u64(block) != Some(0) {
            self.out.sightings.push(Sighting { way, at: self.at, address, block });
        }
    }

    /// Where `condition` holds, the run relies on a promise of a subject.
    pub fn rely(&mut self, condition: Term, promise: Promise, subject: &[Term]) {
        self.promise(Standing::Relied, condition, promise, subject);
    }

    pub fn promise(&mut self, standing: Standing, condition: Term, promise: Promise, subject: &[Term]) {
        let when = self.t.and(self.state.guard, condition);
        if when == Term::FALSE {
            return;
        }
        if standing != Standing::Granted && promise.is_exploited() {
            self.omit_if(condition, promise.to_string());
        }
        self.out.promises.push(Promised { promise, subject: subject.to_vec(), when, at: self.at, standing });
    }

    /// Adds an event that happens where `when` holds, and gives the key to the environment's answers to it.
    pub fn emit(
        &mut self,
        kind: EventKind,
        operation: Operation,
        operands: Vec<EventOperand>,
        sees: Vec<View>,
        when: Term,
    ) -> Term {
        let (t, clock) = (self.t, self.state.clock);
        let guard = t.and(self.state.guard, when);
        if matches!(operation, Operation::Named(_) | Operation::Deoptimise(_)) {
            self.breach_limits(May::WRITE_INACCESSIBLE, Breach::Signal, when, None);
        }
        if guard != Term::FALSE {
            self.out.events.push(Event { guard, clock, at: self.at, kind, operation, operands, sees });
            self.state.clock = t.ite(when, t.add(clock, t.one(CLOCK_BITS)), clock);
        }
        clock
    }

    /// Requires a scalar to be neither poison nor undef, and gives its one value.
    pub fn defined(&mut self, scalar: Scalar, when: Term, what: &str) -> Scalar {
        let t = self.t;
        if scalar.poison != Term::FALSE {
            let hazard = self.here(t.and(when, scalar.poison), format!("{what} poison"));
            self.out.undefined.extend(hazard.map(|hazard| Condition { cause: Cause::Poison, ..hazard }));
        }
        let first = self.w.first_member(scalar);
        if first != scalar {
            let varies = t.or(t.ne(scalar.bits, first.bits), t.ne(scalar.provenance, first.provenance));
            let hazard = self.here(t.and(when, varies), format!("{what} undef"));
            self.out.undefined.extend(hazard.map(|hazard| Condition { cause: Cause::Undef, ..hazard }));
        }
        Scalar { poison: Term::FALSE, ..first }
    }

    /// Fixes each undef in a value to one arbitrary member.
    pub fn fix_undef(&mut self, value: &mut [Scalar]) {
        let mut picks = FxHashMap::default();
        for variable in self.w.undef_variables(value.iter().flat_map(|scalar| scalar.terms())) {
            self.names += 1;
            self.choices += 1;
            let number = self.names;
            picks.insert(variable, self.ask(|guide, w, here| guide.fix(w, here, number, variable)));
        }
        self.w.substitute_value(value, &picks);
    }

    fn wish(&mut self, wish: Wish) -> Term {
        self.choices += 1;
        self.ask(|guide, w, here| guide.choose(w, here, wish))
    }

    /// Notes that the run never ends where `condition` holds.
    pub(crate) fn stall(&mut self, condition: Term, reason: &'static str, in_event: bool) {
        if !self.all_allow(May::STALL) {
            self.undefined_if(condition, "does not return, but the function is `willreturn`");
        }
        let clock = self.state.clock;
        self.out.stalls.extend(self.here(condition, reason).map(|stalls| Stall { stalls, clock, in_event }));
    }

    /// A volatile store need not return.
    pub(crate) fn may_halt(&mut self, key: Term, when: Term) {
        let halts = self.t.and(when, self.w.flag(STALLS, &[key]));
        self.stall(halts, "is a volatile access, after which execution need not go on", true);
        self.narrow(self.t.not(halts));
    }

    /// The current call unwinds where `throws` holds, with the exception that `key` selects.
    pub(crate) fn throw_if(&mut self, throws: Term, key: Term) {
        let exception = Scalar::new(self.w.outside_address("exception", &[key], self.env.address_bits(), 0x100));
        let state = self.narrowed(self.state.clone(), throws);
        if state.guard != Term::FALSE {
            self.thrown.push(Edge { state, values: vec![Value::from_elem(exception, 1)] });
        }
        self.narrow(self.t.not(throws));
    }

    pub(crate) fn is_stepping(&self) -> bool {
        self.w.is_stepping
    }
}

impl<'t> Step<'t> for Run<'_, 't> {
    fn terms(&self) -> &'t Terms {
        self.t
    }

    fn layout(&self) -> &'t DataLayout {
        &self.env.layout
    }

    fn triple(&self) -> &'t str {
        self.module.triple.as_deref().unwrap_or("")
    }

    fn release(&self) -> tv_parser::ir::Release {
        self.module.release
    }

    fn may_be_rewritten(&self) -> bool {
        self.env.focus.rewrites_floats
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
        // Each use of the result picks its operands anew, and so makes this choice anew.
        let is_renewed = first != key;
        let choice = self.wish(Wish { kind, number: self.names, width, key: first, is_renewed });
        if is_renewed { self.w.undef_in(choice, self.t.ones(width)) } else { choice }
    }

    fn approximate(&mut self, condition: Term, what: &'static str) {
        // A condition on the result is checked before the guide can change that.
        let only_gives_value = |inst: &Inst| match &inst.op {
            Op::Call(call) => {
                let callee = call.callee_name().and_then(|name| self.module.function(name));
                let is_condition = |kind| Row::of(Position::Instruction, kind).class == Class::Value;
                call.ret_attrs.0.is_empty()
                    && callee.is_none_or(|callee| callee.ret_attrs.0.is_empty())
                    && !inst.metadata.iter().any(|attachment| is_condition(&attachment.kind))
                    && call.args.iter().all(|arg| matches!(arg.ty.scalar(), Type::Float(_) | Type::Int(2..)))
            }
            op => matches!(op, Op::Binary { .. } | Op::FNeg { .. } | Op::FCmp { .. } | Op::Cast { .. }),
        };
        match self.guide.takes(Latitude::LeaveInexact) && self.inst().is_some_and(only_gives_value) {
            true => self.inexact = self.t.or(self.inexact, condition),
            false => self.approximate_if(condition, what),
        }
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
        self.emit(EventKind::Volatile, Operation::Named(what.into()), operands, Vec::new(), when);
        self.state.hidden = t.ite(when, self.state.clock, self.state.hidden);
        Ok(())
    }

    fn poison(&mut self, ty: &Type) -> Result<Value> {
        self.build_value(ty, &mut |x, leaf| Ok(x.zero_of(leaf)?.poison_if(x.t, Term::TRUE)))
    }
}
