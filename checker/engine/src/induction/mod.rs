//! Proofs for every trip count, by induction over paired loops.
//!
//! Loops are executed as summaries (see [`tv_semantics::summary`]). Beside the usual goals, the paired loops must come
//! to their cuts together, and come back to them together, each time with the target's state refining the source's.
//! A target that loops for ever then has a source that does too. A loop without a partner must end.
//!
//! The pairing, the twins of registers and the facts about a loop's state are all guesses. Those that a model breaks
//! are dropped until the rest hold (Flanagan and Leino, "Houdini, an Annotation Assistant for ESC/Java", 2001). A model
//! may start from a state that no run reaches, so it never refutes.

mod facts;
mod goals;
pub(crate) mod local;
mod pairing;
mod twins;

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::Inst;
use tv_semantics::summary::Shape;
use tv_semantics::{Setup, Stop};
use tv_solver::{Answer, GaveUp, Solver};
use tv_term::work::Exhausted;
use tv_term::{Evaluator, Term, Terms, work};

use self::goals::{Guess, InductiveStep};
use self::pairing::Tactic;
use self::twins::Matcher;
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::compare::obligations::Goal;
use crate::compare::selects::only_branched_on;
use crate::extent::Held;
use crate::joint::outline::Outline;
use crate::joint::{Joint, Matching};
use crate::outcome::Side;
use crate::pair::Pair;
use crate::search::{Decision, Runs, Search};

/// After this many encodings of a growing outline, writes are no longer told apart by address.
const EXACT_ROUNDS: usize = 12;
const MAX_ROUNDS: usize = 24;
/// How many twins and shared objects one tactic may give up.
const MAX_RETREATS: usize = 12;

/// The tactics that are still to be tried on a pair.
pub(crate) struct Induction<'a> {
    shapes: [Vec<Shape<'a>>; 2],
    tactics: VecDeque<Tactic>,
    /// The work that was not enough for the first of them.
    too_little: u64,
}

enum Failure {
    Unproved,
    OutOfTime,
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        if matches!(stop, Stop::Exhausted(Exhausted::Time | Exhausted::Work)) {
            Failure::OutOfTime
        } else {
            Failure::Unproved
        }
    }
}

impl<'a> Induction<'a> {
    pub fn new(pair: &Pair<'a>, setup: &Setup) -> Induction<'a> {
        let shapes = [Side::Src, Side::Tgt].map(|side| pair.subject(side).shapes());
        let possible = shapes.iter().any(|side| !side.is_empty()) && !relates_trips(pair, &shapes, setup);
        let tactics = if possible { pairing::tactics(pair, &shapes) } else { VecDeque::new() };
        Induction { shapes, tactics, too_little: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.tactics.is_empty()
    }

    /// Tries up to `count` tactics. One that runs out of work is kept for when there is more.
    pub fn attempt(&mut self, check: &mut Check<'a>, setup: &Setup, count: usize, ticks: u64) -> Option<Held> {
        let end = work::done() + ticks;
        let setup = check.with_undef(setup.clone());
        if ticks <= std::mem::take(&mut self.too_little) {
            self.tactics.pop_front();
        }
        for _ in 0..count {
            let (tactic, left) = (self.tactics.front()?, end.saturating_sub(work::done()));
            match check.timed("induction", |check| check.within(left, |check| self.prove(check, &setup, tactic))) {
                Ok(held) => return Some(held),
                Err(Failure::OutOfTime) => {
                    self.too_little = left;
                    return None;
                }
                Err(Failure::Unproved) => self.tactics.pop_front(),
            };
        }
        None
    }

    fn prove(&self, check: &mut Check<'a>, setup: &Setup, tactic: &Tactic) -> Result<Held, Failure> {
        let (t, pair) = (check.terms(), check.pair);
        let mut solver = check.solver(&t);
        let mut outline = pairing::outline(pair, &self.shapes, tactic);
        let mut matcher = Matcher::new(pair, &self.shapes, &mut outline, tactic.thorough);
        let setup = Setup { unroll: tactic.unroll(), ..setup.clone() };
        let mut earlier = None;
        for _ in 0..MAX_RETREATS {
            let mut encoding = encode(&t, pair, &setup, &mut outline, &mut matcher, tactic, earlier.take())?;
            let mut step =
                InductiveStep::new(&mut encoding, &outline, &self.shapes, tactic.thorough).ok_or(Failure::Unproved)?;
            encoding.w.finished()?;
            let required = std::mem::take(&mut encoding.obligations.goals);
            let failed = step.keep_what_holds(&mut encoding, &mut solver)?;
            let weakest = failed.into_iter().min_by_key(|guess| matcher.confidence(guess));
            match weakest {
                Some(_) if !tactic.thorough => break,
                Some(Guess::Twin { index, carrier, .. }) => matcher.ban(&mut outline, index, carrier),
                Some(Guess::Object { class, object }) => outline.unshare(class, object),
                None if step.ends() && failing(&mut encoding, &mut solver, required)?.is_empty() => {
                    warn_if_undefined(check, &encoding, &mut solver, &step);
                    return Ok(Held::always(encoding.w.uses_vscale));
                }
                None => break,
            }
            earlier = Some(encoding.w);
        }
        Err(Failure::Unproved)
    }
}

/// Whether the pair has something whose meaning ties one trip to another in a way that a summary would lose.
fn relates_trips(pair: &Pair, shapes: &[Vec<Shape>; 2], setup: &Setup) -> bool {
    let declares_scope = |inst: &&Inst| {
        inst.op.call().and_then(|call| call.callee_name()).is_some_and(|name| {
            ["noalias.scope.decl", "invariant.start", "invariant.end"].iter().any(|part| name.contains(part))
        })
    };
    let parallel = |side: Side| {
        pair.unit(side).function.insts().any(|inst| {
            let convergent = inst.op.call().is_some_and(|call| {
                let callee = call.callee_name().and_then(|name| pair.function(side, name));
                call.attrs.has("convergent") || callee.is_some_and(|callee| callee.attrs.has("convergent"))
            });
            inst.op.opcode() == "detach" || convergent && setup.threads
        })
    };
    shapes.iter().flatten().flat_map(|shape| &shape.insts).any(declares_scope)
        || parallel(Side::Src)
        || parallel(Side::Tgt)
}

/// Encodes the pair again and again, until the outline covers all that the loops change.
fn encode<'t>(
    t: &'t Terms,
    pair: &'t Pair<'t>,
    setup: &Setup,
    outline: &mut Outline,
    matcher: &mut Matcher,
    tactic: &Tactic,
    mut earlier: Option<Joint<'t>>,
) -> Result<Encoding<'t>, Failure> {
    let mut matching = Matching::default();
    for round in 0..MAX_ROUNDS {
        matching.outline = Some(Rc::new(outline.clone()));
        let mut w = Joint::matched(t, pair, setup.clone(), matching.clone());
        earlier.iter_mut().for_each(|earlier| w.inherit_alias_tags(earlier));
        let tgt = w.execute(Side::Tgt)?;
        let src = w.execute(Side::Src)?;
        let grown = outline.grow(&mut w, [&src, &tgt], round < EXACT_ROUNDS).ok_or(Failure::Unproved)?;
        let mut changed = matcher.improve(&mut w, outline, [&src, &tgt], !grown) || grown;
        if tactic.selects && round < EXACT_ROUNDS {
            let branched_on = only_branched_on(t, &src);
            changed |= branched_on != std::mem::replace(&mut matching.branched_on, branched_on.clone());
        }
        if !changed {
            return Ok(Encoding::of(w, src, tgt)?);
        }
        earlier = Some(w);
    }
    Err(Failure::Unproved)
}

/// The positions of the goals that hold in some one model; none if no goal can hold.
fn failing<'t>(encoding: &mut Encoding<'t>, solver: &mut Solver<'t>, goals: Vec<Goal>) -> Result<Vec<usize>, Failure> {
    encoding.obligations.goals = goals;
    let deadline = encoding.w.setup.deadline;
    match (Search { encoding, solver, deadline, runs: Runs::All }).decide() {
        Decision::Holds => Ok(Vec::new()),
        Decision::Unknown(GaveUp::Exhausted(Exhausted::Time | Exhausted::Work)) => Err(Failure::OutOfTime),
        Decision::Unknown(_) => Err(Failure::Unproved),
        Decision::Fails(model) => {
            let mut values = Evaluator::new(encoding.w.t, &model);
            let holding = encoding.goals().into_iter().positions(|goal| values.holds(goal)).collect_vec();
            if holding.is_empty() { Err(Failure::Unproved) } else { Ok(holding) }
        }
    }
}

fn warn_if_undefined<'t>(check: &mut Check, encoding: &Encoding<'t>, solver: &mut Solver<'t>, step: &InductiveStep) {
    if !encoding.src.undefined.is_empty() {
        let mut assumptions = encoding.assumptions();
        assumptions.extend(&step.proceeding);
        let answer = work::within(work::millis(1), || solver.check(&assumptions, &[Term::TRUE], check.deadline));
        if matches!(answer, Answer::Unsat) {
            check.warn_always_undefined();
        }
    }
}
