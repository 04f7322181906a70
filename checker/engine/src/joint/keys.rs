//! The keys of pure calls: which calls get the same answers.
//!
//! Each call has a *token*, which selects its answers. A deterministic callee gives calls whose inputs agree the same
//! token. Any other may answer each of the target's calls differently, and the source may then pick, for each of its own
//! calls, any answer that the target got for the same inputs. Whether two memories agree is asked at a probe of their
//! own: if they differ anywhere, the probe can be there.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_semantics::value::{Scalar, Value};
use tv_semantics::{CLOCK_BITS, Here, Key, Owner, PureCall, World, mark, provenance, stable_hash};
use tv_term::{Bias, Term, Terms};

use super::choices::Choices;
use crate::outcome::Side;

/// The width of a token without its top bit, which tells it from a clock.
const NUMBER_BITS: u32 = CLOCK_BITS - 1;
const WHICH: &str = "which of the target's calls this call answers as";
const UNSETTLED: &str = "the provenance of a pointer that reaches a call through an integer";
pub(crate) const MADE_UP: &str = "a call that is given a pointer in place of poison or undef";

#[derive(Default)]
pub(super) struct Keys {
    calls: Vec<Rc<Keyed>>,
    /// The target's calls that a call of the source has been guessed to be.
    taken: FxHashSet<usize>,
}

struct Keyed {
    index: usize,
    side: Side,
    name: String,
    guard: Term,
    call: PureCall,
    number: Term,
}

impl Keys {
    pub fn key(&mut self, w: &mut World, choices: &mut Choices, side: Side, here: &Here, call: PureCall) -> Key {
        let (t, suffix) = (w.t, if call.number == 0 { String::new() } else { format!(".{}", call.number) });
        let name = format!("token.{side:?}.{}{suffix}", here.site);
        let earlier = self.calls.iter().filter(|other| are_alike(&other.call, &call)).cloned().collect_vec();
        let default = t.int(NUMBER_BITS, stable_hash(name.as_str()) >> 32);
        let mut this = Keyed { index: self.calls.len(), side, name, guard: here.guard, call, number: default };
        let mut doubts = if side == Side::Src { other_memory(t, &this.call, &earlier) } else { Vec::new() };
        if let Some(number) = self.shared_number(w, choices, here, &this, &earlier) {
            this.number = number;
            w.symbols.aliases.push((this.name.clone(), t.xor(number, default)));
        } else {
            w.symbols.limit(&this.name, here.lifespan);
            // The source's token follows from its choices, so like a probe it is picked after them.
            let marks = if side == Side::Src { mark::PROBE } else { 0 };
            this.number = match side == Side::Src && follows_choice(w, &this.call.inputs) {
                true => replayed_number(w, &this.call, &earlier),
                false => t.xor(w.symbol(Owner::Lane, &this.name, &[], NUMBER_BITS, Bias::Zero, marks), default),
            };
            if side == Side::Tgt {
                choices.note_in_step(this.number, here);
            }
            doubts.extend(relate(w, choices, here, &this, &earlier));
        }
        let (term, is_known) =
            (t.concat(Term::TRUE, this.number), earlier.iter().any(|other| other.number == this.number));
        if !(is_known && this.call.is_deterministic) {
            self.calls.push(Rc::new(this));
        }
        Key { term, doubts }
    }

    /// The number of an earlier call with the very same inputs, if this call may have it.
    fn shared_number(
        &mut self,
        w: &mut World,
        choices: &mut Choices,
        here: &Here,
        this: &Keyed,
        earlier: &[Rc<Keyed>],
    ) -> Option<Term> {
        let t = w.t;
        let identical =
            earlier.iter().filter(|other| other.call.inputs == this.call.inputs && other.call.sees == this.call.sees);
        let identical = identical.collect_vec();
        let first = identical.first()?.number;
        if this.call.is_deterministic {
            return Some(first);
        }
        if this.side == Side::Tgt {
            // Calls of which no run makes two are as good as one.
            let is_exclusive = identical.iter().all(|other| t.and(other.guard, this.guard) == Term::FALSE);
            return (is_exclusive && here.open.is_none()).then_some(first);
        }
        let theirs =
            identical.into_iter().filter(|other| other.side == Side::Tgt && choices.may_copy(other.number, here));
        let theirs =
            theirs.sorted_by_key(|other| (self.taken.contains(&other.index), other.guard != this.guard)).collect_vec();
        let Some(best) = theirs.first() else {
            let is_alone = earlier.iter().all(|other| other.side == Side::Src);
            return is_alone.then_some(first);
        };
        self.taken.insert(best.index);
        let numbers = theirs.iter().map(|other| other.number).unique().collect_vec();
        if numbers.len() == 1 {
            return Some(best.number);
        }
        let by_guard = || theirs.iter().rfold(best.number, |rest, other| t.ite(other.guard, other.number, rest));
        let guess = if best.guard == this.guard { best.number } else { by_guard() };
        let width = numbers.len().ilog2() + 1;
        let which = choices.own(w, &format!("which.{}", this.name), width);
        Some(
            (1..).zip(numbers).fold(guess, |rest, (pick, number)| t.ite(t.eq(which, t.int(width, pick)), number, rest)),
        )
    }
}

fn are_alike(a: &PureCall, b: &PureCall) -> bool {
    a.operation == b.operation
        && a.inputs.len() == b.inputs.len()
        && (a.callee == b.callee || a.callee.is_none() || b.callee.is_none())
}

/// A callee that cannot keep a pointer may do just as well with a copy of the local behind it.
fn other_memory(t: &Terms, call: &PureCall, earlier: &[Rc<Keyed>]) -> Vec<(Term, &'static str)> {
    let theirs = earlier.iter().filter(|other| other.side == Side::Tgt).collect_vec();
    let doubts = call.lent.iter().filter(|_| !theirs.is_empty()).map(|&index| {
        let ours = call.inputs[index].provenance;
        let moved = t.all(theirs.iter().map(|other| t.ne(ours, other.call.inputs[index].provenance)));
        (t.and(provenance::is_local(t, ours), moved), "a call that is given other memory in place of a local")
    });
    doubts.collect()
}

/// Whether a replay is trying other choices of the source, and these inputs follow from them.
fn follows_choice(w: &World, inputs: &Value) -> bool {
    let is_chosen = |term: Term| w.t.marks(term) & (mark::CHOSEN | mark::ADDRESS) == mark::CHOSEN;
    w.setup.pins.is_some() && inputs.iter().flat_map(|input| input.terms()).any(is_chosen)
}

/// The pinned token fits one choice only. For all of them, the callee is taken to answer as it did for the same inputs,
/// and in one way for all other inputs.
fn replayed_number(w: &World, call: &PureCall, earlier: &[Rc<Keyed>]) -> Term {
    let (t, name) = (w.t, format!("choice.token.{:x}", stable_hash(&call.operation)));
    w.symbols.leave_open(&name);
    let otherwise = w.open(&name, NUMBER_BITS, Bias::Zero, 0);
    earlier.iter().filter(|other| other.call.sees == call.sees).rfold(otherwise, |rest, other| {
        let [ours, theirs] =
            [&call.inputs, &other.call.inputs].map(|value| value.iter().flat_map(|input| input.terms()));
        let same = ours.zip(theirs).map(|(a, b)| if t.width(a) == t.width(b) { t.eq(a, b) } else { Term::FALSE });
        t.ite(t.all(same), other.number, rest)
    })
}

/// States which earlier calls a call answers as. Gives the runs in which that is only a guess.
fn relate(
    w: &mut World,
    choices: &Choices,
    here: &Here,
    this: &Keyed,
    earlier: &[Rc<Keyed>],
) -> Vec<(Term, &'static str)> {
    let (t, is_deterministic) = (w.t, this.call.is_deterministic);
    if this.side == Side::Tgt && !is_deterministic {
        return Vec::new();
    }
    let (mut own, mut theirs) = (Vec::new(), Vec::new());
    for other in earlier {
        // One answer before a loop cannot follow the target's in each trip.
        let refined = match this.side == Side::Tgt || choices.may_copy(other.number, here) {
            true => inputs_refine(w, this, other),
            false if is_deterministic => t.and(inputs_refine(w, other, this), inputs_refine(w, this, other)),
            false => Term::FALSE,
        };
        if other.side == this.side { &mut own } else { &mut theirs }.push((other, refined));
    }
    if !is_deterministic && own.len() < theirs.len() {
        // The calls are likely to be in the same order.
        theirs.rotate_left(own.len());
    }
    let mut doubts = Vec::new();
    for &(other, refined) in &theirs {
        if this.side == Side::Src && refined != Term::TRUE && choices.may_copy(other.number, here) {
            let nearly = t.and(inputs_nearly_refine(w, this, other), t.not(refined));
            doubts.push((t.all([nearly, other.guard, t.ne(this.number, other.number)]), UNSETTLED));
        }
        let inputs = this.call.inputs.iter().zip(&other.call.inputs);
        for (&ours, &theirs) in inputs.filter(|(a, b)| this.side == Side::Src && a != b && b.provenance != Term::FALSE)
        {
            doubts.push((t.all([refined, other.guard, is_made_up(w, ours, theirs)]), MADE_UP));
        }
    }
    doubts.retain(|(holds, _)| *holds != Term::FALSE);
    theirs.retain(|(_, refined)| *refined != Term::FALSE);
    own.retain(|(_, refined)| *refined != Term::FALSE);
    let (has_choice, same) = (theirs.len() > 1, |other: &Keyed| t.eq(this.number, other.number));

    // It answers as the first that it can: one of the target's with the same inputs, or else one that refines it.
    let mut unmatched = Term::TRUE;
    for &(other, refined) in theirs.iter().filter(|_| has_choice) {
        let agree = t.and(refined, inputs_refine(w, other, this));
        let picked = if is_deterministic { agree } else { t.all([unmatched, agree, other.guard]) };
        w.assume(t.implies(picked, same(other)));
        unmatched = t.and(unmatched, t.not(picked));
    }
    let is_guess = if is_deterministic { unmatched } else { Term::TRUE };
    for &(other, refined) in &theirs {
        w.assume(t.implies(t.and(unmatched, refined), same(other)));
        unmatched = t.and(unmatched, t.not(refined));
        doubts.extend(has_choice.then(|| (t.all([is_guess, refined, t.not(same(other))]), WHICH)));
    }
    for &(other, refined) in &own {
        let agree = t.and(refined, inputs_refine(w, other, this));
        let picked = if is_deterministic { agree } else { t.and(unmatched, agree) };
        w.assume(t.implies(picked, same(other)));
        unmatched = t.and(unmatched, t.not(picked));
    }
    doubts
}

/// Whether the target passes a pointer for the source's poison or undef. A callee that uses it is undefined in the source.
pub(crate) fn is_made_up(w: &mut World, ours: Scalar, theirs: Scalar) -> Term {
    let (t, [a, b]) = (w.t, [ours, theirs].map(|value| w.first_member(value)));
    let is_undef = a.provenance == provenance::none(t) && t.marks(ours.bits) & mark::UNDEF != 0;
    t.all([t.or(a.poison, t.bool(is_undef)), t.not(b.poison), t.bool(b.provenance != provenance::none(t))])
}

/// Whether the inputs of `second` refine those of `first`.
fn inputs_refine(w: &mut World, first: &Keyed, second: &Keyed) -> Term {
    inputs_pass(w, first, second, |w, a, b, is_byte| w.differs(a, b, is_byte))
}

/// The same, but for provenance that an integer gave or took, for which LLVM has no settled rule.
fn inputs_nearly_refine(w: &mut World, first: &Keyed, second: &Keyed) -> Term {
    inputs_pass(w, first, second, |w, a, b, is_byte| {
        let provenance::Difference { any, doubtful, stripped, .. } = provenance::difference(w.t, a, b, is_byte);
        w.t.and(any, w.t.not(w.t.or(doubtful, stripped)))
    })
}

/// Whether no argument or byte that `second` is given `differs` from that of `first`.
fn inputs_pass(
    w: &mut World,
    first: &Keyed,
    second: &Keyed,
    differs: fn(&World, Scalar, Scalar, bool) -> Term,
) -> Term {
    let t = w.t;
    let mut refine =
        t.not(t.any(first.call.inputs.iter().zip(&second.call.inputs).map(|(&a, &b)| differs(w, a, b, false))));
    let probe = format!("{}/{}", first.name, second.name);
    if t.marks(refine) & mark::PROBE != 0 {
        // The copies that `byval` makes are compared at a byte of this pair's own too.
        let [shared, own] = ["", &probe].map(|owner| w.distance_probe(owner));
        t.substitute(std::slice::from_mut(&mut refine), &[(shared, own)].into_iter().collect());
    }
    if refine != Term::FALSE {
        for seen in tv_semantics::compare_views(w, &first.call.sees, &second.call.sees, &probe) {
            let [a, b] = seen.bytes.map(|byte| w.first_member(byte));
            // Undef in the first is refined by any byte that is not poison.
            let open = t.and(t.bool(a != seen.bytes[0] && t.is_const(a.bits)), t.not(b.poison));
            refine = t.and(refine, t.not(seen.shows(t, t.and(t.not(open), differs(w, a, b, true)))));
        }
    }
    refine
}
