//! Calls that are not events: those that write nothing, or only their arguments' memory before they return.
//!
//! Such a call is a function of its arguments and of the memory that it may read. Each gets a *token* that selects its
//! answers, and two calls whose inputs agree have the same token. Whether two memories agree is asked at a probe of
//! their own: if they differ anywhere, the probe can be there.

use tv_parser::ir::Name;
use tv_term::{Bias, Term};

use super::{Callee, Calls};
use crate::annotations::effects::{Effects, may};
use crate::behaviour::EventOperand;
use crate::value::{Scalar, Value};
use crate::world::pair::Side;
use crate::world::view::View;
use crate::world::{CLOCK_BITS, World, mark, provenance, stable_hash};

#[derive(Clone)]
pub(crate) struct PureCall {
    side: Side,
    name: String,
    callee: Option<Name>,
    shape: String,
    inputs: Value,
    sees: Vec<View>,
    token: Term,
}

impl World<'_> {
    /// Whether the inputs of `second` refine those of `first`.
    fn inputs_refine(&mut self, first: &PureCall, second: &PureCall) -> Term {
        let t = self.t;
        let differs = |a: Scalar, b: Scalar, is_byte| provenance::difference(t, a, b, is_byte).any;
        let mut refine = t.not(t.any(first.inputs.iter().zip(&second.inputs).map(|(&a, &b)| differs(a, b, false))));
        let probe = format!("{}/{}", first.name, second.name);
        if t.marks(refine) & mark::PROBE != 0 {
            // The copies that `byval` makes are compared at a byte of this pair's own too.
            let [shared, own] = ["", &probe].map(|owner| self.distance_probe(owner));
            t.substitute(std::slice::from_mut(&mut refine), &[(shared, own)].into_iter().collect());
        }
        if refine != Term::FALSE {
            for seen in self.compare_views(&first.sees, &second.sees, &probe) {
                let [a, b] = seen.bytes.map(|byte| self.first_member(byte));
                // Undef in the first is refined by any byte that is not poison.
                let open = t.and(t.bool(a != seen.bytes[0] && t.is_const(a.bits)), t.not(b.poison));
                refine = t.and(refine, t.not(seen.shows(t, t.and(t.not(open), differs(a, b, true)))));
            }
        }
        refine
    }
}

impl Calls<'_, '_, '_> {
    /// A callee that cannot keep a pointer may do just as well with a copy of the local behind it.
    pub(super) fn doubt_other_memory(&mut self, shape: &str, operands: &[EventOperand]) {
        if self.run.side == Side::Tgt {
            return;
        }
        let t = self.run.t;
        let is_lent = |operand: &EventOperand| operand.uncaptured && operand.value.provenance != Term::FALSE;
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| is_lent(operand)) {
            let ours = self.run.w.first_member(operand.value).provenance;
            let theirs = self.run.w.pure_calls.iter().filter(|other| other.side == Side::Tgt && other.shape == shape);
            let moved: Vec<Term> =
                theirs.filter_map(|other| Some(t.ne(ours, other.inputs.get(index)?.provenance))).collect();
            let doubtful = t.all([t.bool(!moved.is_empty()), provenance::is_local(t, ours), t.all(moved)]);
            self.run.approximate_if(doubtful, "a call that is given other memory in place of a local");
        }
    }

    /// No event fixes the call's place among releases, so what it reads may race.
    pub(super) fn note_reads(&mut self, sees: &[View]) {
        let (t, Some(probe)) = (self.run.t, self.memory.race_probe(self.run)) else { return };
        let mut reads = Vec::new();
        for view in sees {
            let object = self.memory.objects.get(&view.object).map(|&object| self.run.region(object).escaped);
            let inside = view.local.map_or(Term::TRUE, |(base, size)| t.ult(t.sub(probe, base), size));
            reads.push(t.all([
                view.when,
                object.unwrap_or(Term::TRUE),
                inside,
                self.run.w.covers(&view.extent, probe),
            ]));
        }
        self.memory.may_race(self.run, self.run.state.sync, probe, t.any(reads));
    }

    /// Gives the key to the answers of a call that is no event.
    pub(super) fn pure_call(
        &mut self,
        shape: String,
        callee: Callee,
        effects: &Effects,
        inputs: Value,
        sees: Vec<View>,
    ) -> Term {
        let callee = callee.function.map(|function| function.name.clone());
        let token = self.token(&self.run.site(), shape, callee.clone(), inputs, sees);
        let undefined = self.run.w.flag("undefined", &[token]);
        if effects.allows(may::UNDEFINED) {
            self.run.undefined_if(undefined, "calls a function that may be undefined on these inputs");
        }
        let source = self
            .run
            .pair
            .source_effects
            .get(&callee)
            .filter(|_| self.run.side == Side::Tgt && self.run.frame.depth == 0);
        if source.is_some_and(|source| effects.promises_more_than(source)) {
            self.run
                .undefined_if(self.run.w.flag("misbehaves", &[token]), "has attributes that its callee need not keep");
        }
        token
    }

    /// A token that equals that of any other computation with the same shape, inputs and memory. `site` is unique.
    pub(crate) fn token(
        &mut self,
        site: &str,
        shape: String,
        callee: Option<Name>,
        mut inputs: Value,
        sees: Vec<View>,
    ) -> Term {
        let t = self.run.t;
        inputs = self.run.independent(inputs);
        self.run.fix_undef(&mut inputs);
        let name = format!("token.{:?}.{site}", self.run.side);
        let alike = |other: &&PureCall| {
            other.shape == shape
                && other.inputs.len() == inputs.len()
                && (other.callee == callee || other.callee.is_none() || callee.is_none())
        };
        let earlier: Vec<PureCall> = self.run.w.pure_calls.iter().filter(alike).cloned().collect();
        let identical = earlier.iter().find(|other| other.inputs == inputs && other.sees == sees);
        let default = t.int(CLOCK_BITS - 1, stable_hash(&name) >> 32);
        let number = match identical {
            Some(other) => t.trunc(other.token, CLOCK_BITS - 1),
            None if self.replays_choice(&inputs) => self.replayed_number(&shape, &inputs, &sees, &earlier),
            // The source's token follows from its choices, so like a probe it is chosen after them.
            None => {
                let marks = if self.run.side == Side::Src { mark::PROBE } else { 0 };
                t.xor(self.run.w.marked_input(&name, &[], CLOCK_BITS - 1, Bias::Zero, marks), default)
            }
        };
        let token = t.concat(Term::TRUE, number);
        let this = PureCall { side: self.run.side, name: name.clone(), callee, shape, inputs, sees, token };
        if identical.is_some() {
            self.run.w.aliases.push((name, t.xor(number, default)));
        } else {
            if self.run.side == Side::Tgt {
                self.run.w.progress.note_target_choice(token);
            }
            self.relate(&this, &earlier);
            self.run.w.pure_calls.push(this);
        }
        token
    }

    /// Whether a replay is trying other choices of the source, and these inputs follow from them.
    fn replays_choice(&self, inputs: &Value) -> bool {
        let is_chosen = |term: Term| self.run.t.marks(term) & (mark::SOURCE | mark::ADDRESS) == mark::SOURCE;
        self.run.side == Side::Src
            && self.run.w.setup.pins.is_some()
            && inputs.iter().flat_map(|input| input.terms()).any(is_chosen)
    }

    /// The pinned token fits one choice only. For all of them, the callee is taken to answer as it did for the same
    /// inputs, and in one way for all other inputs.
    fn replayed_number(&self, shape: &str, inputs: &Value, sees: &[View], earlier: &[PureCall]) -> Term {
        let t = self.run.t;
        let otherwise =
            self.run.w.open(&format!("choice.token.{:x}", stable_hash(shape)), CLOCK_BITS - 1, Bias::Zero, 0);
        earlier.iter().filter(|other| other.sees == sees).rfold(otherwise, |rest, other| {
            let [ours, theirs] = [inputs, &other.inputs].map(|value| value.iter().flat_map(|input| input.terms()));
            let same = ours.zip(theirs).map(|(a, b)| if t.width(a) == t.width(b) { t.eq(a, b) } else { Term::FALSE });
            t.ite(t.all(same), t.trunc(other.token, CLOCK_BITS - 1), rest)
        })
    }

    fn relate(&mut self, this: &PureCall, earlier: &[PureCall]) {
        let t = self.run.t;
        let related = earlier.iter().map(|other| {
            // One answer before a loop cannot follow the target's in each trip.
            let is_free = this.side == Side::Tgt || self.run.w.progress.may_copy(other.token);
            let converse = if is_free { Term::TRUE } else { self.run.w.inputs_refine(other, this) };
            (other, t.and(self.run.w.inputs_refine(this, other), converse))
        });
        let (own, theirs): (Vec<_>, Vec<_>) =
            related.filter(|(_, refined)| *refined != Term::FALSE).partition(|(other, _)| other.side == this.side);
        let has_choice = theirs.len() > 1;
        let mut unmatched = Term::TRUE;
        for &(other, refined) in own.iter().chain(theirs.iter().filter(|_| has_choice)) {
            let agree = t.and(refined, self.run.w.inputs_refine(other, this));
            self.run.w.assume(t.implies(agree, t.eq(this.token, other.token)));
            if other.side != this.side {
                unmatched = t.and(unmatched, t.not(agree));
            }
        }
        // Unless one of the target's calls has the same inputs, the source's may answer as any that refines it. It is
        // taken to answer as the first.
        let is_free = unmatched;
        for (other, refined) in theirs {
            let same = t.eq(this.token, other.token);
            self.run.w.assume(t.implies(t.and(unmatched, refined), same));
            unmatched = t.and(unmatched, t.not(refined));
            if has_choice {
                let could_differ = t.all([is_free, refined, t.not(same)]);
                self.run.approximate_if(could_differ, "which of the target's calls this call answers as");
            }
        }
    }
}
