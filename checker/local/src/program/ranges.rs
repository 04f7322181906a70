//! Guesses the [`Bounds`] of a program's variables at the start of each piece, by abstract interpretation. Nothing rests on
//! them: the walk checks those that it uses.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_parser::ir::BinaryOp;
use tv_term::work;

use super::{Action, Arg, Need, Piece, Program, Statement, Stop, Var};
use crate::term::{Bounds, Kind, Terms};

/// After so many changes at a loop's header, a bound that moves goes to the next limit.
const PATIENCE: u32 = 3;
/// How often the bounds are sharpened after they have settled.
const SHARPENINGS: usize = 2;

/// For each live variable. `None` says nothing.
type State = Vec<Option<Bounds>>;

type Frame = FxHashMap<Var, Bounds>;

/// For each piece that seems reachable.
pub(crate) type Ranges = Vec<Option<State>>;

pub(crate) fn guess(program: &Program, terms: &Terms) -> Ranges {
    let mut states: Vec<Option<State>> = vec![None; program.pieces.len()];
    states[0] = Some(vec![None; program.pieces[0].live.len()]);
    let (mut pending, mut changes) = (BTreeSet::from([0]), vec![0; states.len()]);
    let limits = limits(program, terms);
    while let Some(number) = pending.pop_first() {
        if work::is_spent() {
            return vec![None; states.len()];
        }
        for (to, state) in exits(program, terms, number, states[number].as_ref()) {
            let mut joined = joined(states[to].as_ref(), state);
            if let Some(old) = states[to].as_ref().filter(|_| to <= number && changes[to] >= PATIENCE) {
                let limits = if changes[to] < 6 * PATIENCE { &limits[..] } else { &[] };
                joined
                    .iter_mut()
                    .zip(old)
                    .for_each(|(new, old)| *new = new.zip(*old).map(|(new, old)| widened(old, new, limits)));
            }
            if states[to].as_ref() != Some(&joined) {
                states[to] = Some(joined);
                changes[to] += u32::from(to <= number);
                pending.insert(to);
            }
        }
    }
    for _ in 0..SHARPENINGS {
        let mut sharper = vec![None; states.len()];
        sharper[0].clone_from(&states[0]);
        for number in 0..states.len() {
            let state = if program.pieces[number].nesting.is_header { &states[number] } else { &sharper[number] };
            for (to, state) in exits(program, terms, number, state.as_ref()) {
                sharper[to] = Some(joined(sharper[to].as_ref(), state));
            }
        }
        states = sharper;
    }
    states
}

/// The constants that the program compares with, and their neighbours, in order.
fn limits(program: &Program, terms: &Terms) -> Vec<i128> {
    let compares =
        |one: &&Statement| matches!(one.action, Action::Apply(_, head) if matches!(head.kind, Kind::Compare(_)));
    let args = program.pieces.iter().flat_map(|piece| &piece.statements).filter(compares).flat_map(|one| &one.args);
    let constants = args.filter_map(|&arg| get(terms, &Frame::default(), arg).filter(|one| one.constant().is_some()));
    let all: BTreeSet<i128> = constants.flat_map(|one| [-1, 0].map(|step| i128::from(one.signed.0) + step)).collect();
    all.into_iter().collect()
}

fn joined(old: Option<&State>, mut new: State) -> State {
    for (new, old) in new.iter_mut().zip(old.into_iter().flatten()) {
        *new = new.zip(*old).map(|(new, old)| new.or(old));
    }
    new
}

fn widened(old: Bounds, new: Bounds, limits: &[i128]) -> Bounds {
    let any = Bounds::any(new.width);
    let half = i128::from(any.signed.1);
    let step = |old: (i128, i128), new: (i128, i128), (least, most): (i128, i128)| {
        let all = || limits.iter().copied().chain([0, half, least, most]).filter(|one| (least..=most).contains(one));
        let low = all().filter(|&one| one <= new.0).max().filter(|_| new.0 < old.0);
        (low.unwrap_or(new.0), all().filter(|&one| one >= new.1).min().filter(|_| new.1 > old.1).unwrap_or(new.1))
    };
    let [unsigned, signed] = [0, 1].map(|view| step(old.spans()[view], new.spans()[view], any.spans()[view]));
    // High bits come back from the ranges.
    let low = if old == new { u64::MAX } else { (new.zeros | new.ones) & !(new.zeros | new.ones).wrapping_add(1) };
    let (unsigned, signed) = ((unsigned.0 as u64, unsigned.1 as u64), (signed.0 as i64, signed.1 as i64));
    Bounds { zeros: new.zeros & low, ones: new.ones & low, unsigned, signed, ..new }.and(any).or(new)
}

fn get(terms: &Terms, frame: &Frame, arg: Arg) -> Option<Bounds> {
    match arg {
        Arg::Var(var) => frame.get(&var).copied(),
        Arg::Term(term) => {
            let width = terms.int_width(terms.ty_of(term))?;
            let range =
                terms.known(term).and_then(|known| known.range).map(|(low, high)| Bounds::within(width, low, high));
            Some(terms.as_int(term).map(|bits| Bounds::exactly(width, bits)).or(range).unwrap_or(Bounds::any(width)))
        }
    }
}

/// The pieces that this one may go on to, each with its state.
fn exits(program: &Program, terms: &Terms, number: usize, state: Option<&State>) -> Vec<(usize, State)> {
    let (piece, Some(state)) = (&program.pieces[number], state) else { return Vec::new() };
    work::spend(20 * (piece.statements.len() + piece.exits.len() * state.len()) as u64);
    let mut frame: Frame = piece.live.iter().zip(state).filter_map(|(&var, &bounds)| Some((var, bounds?))).collect();
    for (index, statement) in piece.statements.iter().enumerate() {
        match (statement.action, statement.args.first()) {
            (Action::Demand(Need::True), Some(&arg)) => {
                narrow(terms, &mut frame, &piece.statements[..index], arg, Bounds::exactly(1, 1));
            }
            (Action::Demand(Need::Defined), Some(&arg)) => {
                let own = get(terms, &frame, arg);
                own.and_then(|own| narrow(terms, &mut frame, &piece.statements[..index], arg, own));
            }
            _ => run(terms, &mut frame, statement),
        }
    }
    if let Stop::Event(event) = &piece.stop {
        event.dest.into_iter().for_each(|dest| set(&mut frame, dest, terms.int_width(event.ty).map(Bounds::any)));
    }
    let exit = |index: usize| {
        let narrowed = taken(terms, &frame, piece, index)?;
        let (frame, exit) = (narrowed.as_ref().unwrap_or(&frame), &piece.exits[index]);
        let from =
            |var| exit.moves.binary_search_by_key(&var, |one| one.0).map_or(Arg::Var(var), |at| exit.moves[at].1);
        Some((exit.to, program.pieces[exit.to].live.iter().map(|&var| get(terms, frame, from(var))).collect()))
    };
    (0..piece.exits.len()).filter_map(exit).collect()
}

/// `None` if the exit cannot be taken; else the frame there, if more is known in it.
fn taken(terms: &Terms, frame: &Frame, piece: &Piece, exit: usize) -> Option<Option<Frame>> {
    let Stop::Branch { value, cases } = &piece.stop else { return Some(None) };
    let Some(own) = get(terms, frame, *value).filter(|_| cases.len() <= 16) else { return Some(None) };
    let bits = match cases.get(exit) {
        Some(&case) => case,
        None if own.width == 1 && cases.len() == 1 => 1 - cases[0],
        None => return Some(None),
    };
    let mut frame = frame.clone();
    narrow(terms, &mut frame, &piece.statements, *value, Bounds::exactly(own.width, bits))?;
    Some(Some(frame))
}

fn set(frame: &mut Frame, var: Var, bounds: Option<Bounds>) {
    match bounds {
        Some(bounds) => frame.insert(var, bounds),
        None => frame.remove(&var),
    };
}

fn operands(terms: &Terms, frame: &Frame, statement: &Statement) -> Option<SmallVec<[Bounds; 3]>> {
    statement.args.iter().map(|&arg| get(terms, frame, arg)).collect()
}

fn run(terms: &Terms, frame: &mut Frame, statement: &Statement) {
    match statement.action {
        Action::Copy(dest) => set(frame, dest, get(terms, frame, statement.args[0])),
        Action::Apply(dest, head) => {
            let args = operands(terms, frame, statement).unwrap_or_default();
            set(frame, dest, terms.int_width(head.ty).map(|width| Bounds::forward(head, width, &args).0));
        }
        Action::Choose(dest, head) | Action::Load(dest, head, _) => {
            set(frame, dest, terms.int_width(head.ty).map(Bounds::any))
        }
        Action::Store(_) | Action::Demand(_) => {}
    }
}

/// Takes in that `arg` has these bounds after the statements. `None` if it cannot.
fn narrow(terms: &Terms, frame: &mut Frame, statements: &[Statement], arg: Arg, bounds: Bounds) -> Option<()> {
    const FARTHEST: usize = 96;
    let (mut open, statements) =
        (SmallVec::<[Var; 8]>::new(), &statements[statements.len().saturating_sub(FARTHEST)..]);
    let meet = |frame: &mut Frame, open: &mut SmallVec<[Var; 8]>, arg, bounds: Bounds| {
        let met = get(terms, frame, arg).map_or(Some(bounds), |own| own.meet(bounds))?;
        if let Arg::Var(var) = arg
            && (frame.insert(var, met) != Some(met) || open.is_empty())
            && !open.contains(&var)
        {
            open.push(var);
        }
        Some(())
    };
    meet(frame, &mut open, arg, bounds)?;
    for statement in statements.iter().rev() {
        let Some(index) = statement.dest().and_then(|dest| open.iter().position(|&own| own == dest)) else { continue };
        let result = frame[&open.swap_remove(index)];
        match (statement.action, operands(terms, frame, statement)) {
            (Action::Copy(_), _) => meet(frame, &mut open, statement.args[0], result)?,
            (Action::Apply(_, mut head), Some(mut args)) => {
                let mut places: SmallVec<[Arg; 3]> = statement.args.clone();
                if let (Kind::Select, &[_, then, otherwise], 1) = (head.kind, &args[..], result.width) {
                    let (op, constant) = match (then.constant(), otherwise.constant()) {
                        (_, Some(0)) => (BinaryOp::And, 2),
                        (Some(1), _) => (BinaryOp::Or, 1),
                        _ => continue,
                    };
                    head.kind = Kind::Binary(op);
                    args.remove(constant);
                    places.remove(constant);
                }
                for (index, &arg) in places.iter().enumerate().filter(|_| args.len() < 3) {
                    meet(frame, &mut open, arg, Bounds::backward(head, result, &args, index)?)?;
                }
            }
            _ => {}
        }
    }
    // What was made of those operands is now known better too.
    for statement in statements.iter().filter(|one| matches!(one.action, Action::Apply(..) | Action::Copy(_))) {
        let Some((dest, old)) = statement.dest().and_then(|dest| Some((dest, *frame.get(&dest)?))) else { continue };
        run(terms, frame, statement);
        frame.entry(dest).and_modify(|new| *new = old.and(*new)).or_insert(old);
    }
    Some(())
}
