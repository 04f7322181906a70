//! Runs the statements of one piece on terms.

use std::rc::Rc;

use itertools::Itertools;

use crate::Side;
use crate::program::{Action, Arg, MEMORY, Need, Piece, Program, Stop};
use crate::prove::{At, Fact, Prover};
use crate::term::{Args, Head, Kind, Term, Terms, digest};

/// The values of a piece's live variables.
pub(super) type State = Rc<[Term]>;

/// How far back the target looks for a choice of the source that is still open.
const OPEN_CHOICES: usize = 256;

/// A piece that has run up to its stop.
pub(super) struct Ran {
    /// What the target needs in order to be defined. For the source these are facts instead.
    pub needs: Vec<(Need, Term)>,
    /// The operands of the stop.
    pub args: Args,
    pub memory: Term,
    /// For each exit. What an event gives is [`Machine::result`] and [`Machine::after`] there.
    pub exits: Vec<State>,
    /// The values that it has picked from among others, as a branch would.
    pub selections: Vec<Term>,
    /// Tells apart branches whose conditions fold to the same constant.
    pub signature: u64,
}

pub(super) struct Machine<'m> {
    pub programs: &'m [Program; 2],
    frames: [Vec<Term>; 2],
    pub result: Term,
    pub after: Term,
}

impl<'m> Machine<'m> {
    pub fn new(programs: &'m [Program; 2], terms: &mut Terms) -> Self {
        let [result, after] = [0, 1].map(|number| terms.leaf(Kind::Hole(u32::MAX - number), Terms::MEMORY));
        Machine { programs, frames: programs.each_ref().map(|program| vec![result; program.variables]), result, after }
    }

    pub fn run(&mut self, prover: &mut Prover, side: Side, piece: &Piece, state: &[Term], at: &mut At) -> Ran {
        tv_term::work::spend(100 + 10 * (piece.statements.len() + state.len()) as u64);
        let frame = &mut self.frames[side];
        piece.live.iter().zip_eq(state).for_each(|(var, &value)| frame[var.0 as usize] = value);
        let get = |frame: &[Term], arg: Arg| match arg {
            Arg::Var(var) => frame[var.0 as usize],
            Arg::Term(term) => term,
        };
        let (mut needs, mut selections, mut signature) = (Vec::new(), Vec::new(), 0);
        for statement in &piece.statements {
            let args: Args = statement.args.iter().map(|&arg| get(frame, arg)).collect();
            let (dest, value) = match statement.action {
                Action::Copy(dest) => (dest, args[0]),
                Action::Apply(dest, head) => {
                    if let Kind::Compare(_) = head.kind {
                        signature = digest((head, &args));
                    }
                    let value = prover.terms.apply(head, args);
                    selections.extend((side == Side::Tgt && prover.terms.kind(value) == Kind::Select).then_some(value));
                    (dest, value)
                }
                Action::Choose(dest, head) => (dest, choose(prover, side, head, args, at)),
                Action::Load(dest, head, access) => {
                    let loaded = prover.load(args[0], args[1], head.ty, access.size, Some(access.tag));
                    (
                        dest,
                        if side == Side::Src { prover.available(*at, loaded) } else { prover.anticipated(*at, loaded) },
                    )
                }
                Action::Store(access) => (MEMORY, prover.store(args[0], args[1], args[2], access.size, access.tag)),
                Action::Demand(need) if side == Side::Tgt => {
                    needs.extend(((need, args[0]) != (Need::True, Terms::TRUE)).then_some((need, args[0])));
                    continue;
                }
                Action::Demand(need) => {
                    let fact = match need {
                        Need::Access(access) => Fact::Access(args[0], access),
                        Need::Defined => Fact::Defined(args[0]),
                        Need::True => Fact::True(args[0]),
                        Need::Made => Fact::Made(args[0]),
                    };
                    *at = prover.assume(*at, fact);
                    continue;
                }
            };
            frame[dest.0 as usize] = value;
        }
        let memory = frame[MEMORY.0 as usize];
        let args = match &piece.stop {
            Stop::Event(event) => {
                let args = event.args.iter().map(|&arg| get(frame, arg)).collect();
                frame[MEMORY.0 as usize] = self.after;
                event.dest.into_iter().for_each(|dest| frame[dest.0 as usize] = self.result);
                args
            }
            Stop::Branch { value, .. } => [get(frame, *value)][..].into(),
            Stop::Jump | Stop::Unreachable => Args::new(),
        };
        let exits = piece.exits.iter().map(|exit| {
            let mut moves = exit.moves.iter().peekable();
            let live = self.programs[side].pieces[exit.to].live.iter();
            live.map(|&var| {
                while moves.next_if(|(dest, _)| *dest < var).is_some() {}
                get(frame, moves.next_if(|(dest, _)| *dest == var).map_or(Arg::Var(var), |&(_, from)| from))
            })
            .collect()
        });
        Ran { needs, args, memory, exits: exits.collect(), selections, signature }
    }
}

/// The result of an operation that makes a choice.
///
/// The source may choose as the target has done, any number of times. The target's choice is always new, but the source
/// may be taken to have foreseen it, once for each choice of its own.
fn choose(prover: &mut Prover, side: Side, head: Head, args: Args, at: &mut At) -> Term {
    let (is_freeze, input) = (matches!(head.kind, Kind::Frozen(_)), args[0]);
    if is_freeze && prover.is_evidently_defined(*at, input) {
        return input;
    }
    let operation = if is_freeze {
        let kind = prover.terms.template(tv_parser::ir::Op::Unreachable);
        prover.terms.apply(Head { kind, ..head }, args)
    } else {
        prover.terms.apply(head, args)
    };
    let chosen = |point| match prover.facts.fact(point) {
        Fact::Chose { side, operation, result } => Some((point, side, operation, result)),
        _ => None,
    };
    let mut earlier = prover.facts.like(*at, prover.terms.key(operation)).filter_map(chosen).take(16).collect_vec();
    if earlier.iter().all(|one| one.1 == side) {
        let is_same_kind = |one: &(At, Side, Term, Term)| prover.terms.kind(one.2) == prover.terms.kind(operation);
        earlier = prover.facts.history(*at).take(32).filter_map(chosen).filter(is_same_kind).collect();
    }
    let is_taken = |result| earlier.iter().any(|one| one.1 == side && one.3 == result);
    let mut candidates = earlier.iter().rev().filter(|one| one.1 != side).collect_vec();
    // Members are refined one by one, but freezing them shows which come from one use of undef.
    if is_freeze && prover.terms.spelled(head.ty).member(0).is_some() {
        let ours = |other| if side == Side::Src { input } else { prover.terms.args(other)[0] };
        candidates.retain(|one| one.2 == operation || prover.is_solid(*at, ours(one.2), 4));
    }
    candidates.sort_by_key(|one| (is_taken(one.3), one.2 != operation));
    let found = candidates.into_iter().take(3).find(|&&(point, _, other, result)| match side {
        Side::Src => prover.has_choices_of(*at, operation, other),
        Side::Tgt => is_open(prover, point, *at, result) && prover.has_choices_of(*at, other, operation),
    });
    let result = match found {
        Some(&(.., result)) => result,
        None if is_freeze => prover.terms.freeze(input),
        None => prover.terms.symbol_like(head.ty, *prover.terms.sample(operation), false),
    };
    let is_new = side == Side::Tgt || found.is_none();
    prover.veiled.extend((side == Side::Src && is_new && !is_freeze).then_some(result));
    *at = prover.assume(*at, Fact::Chose { side, operation, result });
    if !is_new {
        *at = prover.assume(*at, Fact::Chose { side: Side::Tgt, operation: result, result });
    }
    result
}

/// Whether nothing has yet depended on the source's choice at `point`, and it has not been used for one of the target's.
fn is_open(prover: &Prover, point: At, at: At, result: Term) -> bool {
    let mut since = prover.facts.history(at).take(OPEN_CHOICES);
    let may_depend = |part| part == result || prover.veiled.contains(&part);
    let is_harmless = |&later: &At| match prover.facts.fact(later) {
        _ if later == point => false,
        Fact::Join(_) | Fact::Loop => false,
        Fact::Chose { side: Side::Tgt, result: other, .. } => other != result,
        Fact::True(condition) => !prover.terms.mentions_any(condition, prover.terms.level(result), may_depend),
        _ => true,
    };
    since.find(|later| !is_harmless(later)) == Some(point)
}
