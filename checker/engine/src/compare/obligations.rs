//! The ways in which a target can fail to refine a source, as terms.
//!
//! The target refines the source if no *goal* can hold together with the *assumptions*: that the environment is a
//! possible one, and that the source is defined and stays within the bounds. Events are matched by their place in the
//! sequence of events, which also selects the environment's answers; so answers are shared just as long as events match.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Atomic, Ordering};
use tv_semantics::value::Scalar;
use tv_semantics::{At, Behaviour, Event, EventKind, Exit, Object, OperandRole, SeenByte, View, Way, mark, provenance};
use tv_term::{Bias, Term};

use super::{conflicts, overlaps, promises, publication};
use crate::compare::undef::Comparison;
use crate::joint::Joint;
use crate::joint::keys;
use crate::outcome::Side;
use tv_semantics::Cause;

const EXPOSED_PARAMETER: &str = "which calls can reach a parameter whose address is taken";

/// One way to fail.
#[derive(Clone)]
pub(crate) struct Goal {
    pub holds: Term,
    pub why: Why,
}

/// Indices are into the target's behaviour.
#[derive(Clone)]
pub(crate) enum Why {
    Undefined(usize),
    /// This access has no twin in the source. It is a failure only once it is `expanded` to say what it overlaps.
    Conflict {
        touch: usize,
        expanded: bool,
    },
    Event(usize),
    Stalls(usize),
    Ends(Ending),
    Result(Ending, usize),
    Memory(Ending, SeenByte),
    Freed(Ending),
    /// Part of an inductive step, or something else that no run shows.
    Unconfirmable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Returns,
    Unwinds,
}

impl Ending {
    pub fn of(self, behaviour: &Behaviour) -> Option<&Exit> {
        match self {
            Ending::Returns => behaviour.returns.as_ref(),
            Ending::Unwinds => behaviour.unwinds.as_ref(),
        }
    }
}

/// Where this holds, a difference between the sides may be the model's rather than theirs.
#[derive(Clone)]
pub(crate) struct Doubt {
    pub holds: Term,
    pub side: Side,
    pub at: At,
    pub what: String,
    /// It is about one goal that no run can show, and so casts no doubt on the others.
    pub is_own_goal: bool,
}

#[derive(Default)]
pub(crate) struct Obligations {
    pub goals: Vec<Goal>,
    pub doubts: Vec<Doubt>,
    /// Comparisons with a source value that holds undef. Each stands in the goals as its placeholder.
    pub comparisons: Vec<Comparison>,
}

impl Obligations {
    /// Leaves the goals that a run can show, each at its index.
    pub fn drop_unconfirmable(&mut self) {
        let unconfirmable = self.goals.iter_mut().filter(|goal| matches!(goal.why, Why::Unconfirmable));
        unconfirmable.for_each(|goal| goal.holds = Term::FALSE);
    }
}

pub(crate) struct Builder<'b, 't> {
    pub w: &'b mut Joint<'t>,
    pub src: &'b Behaviour,
    pub tgt: &'b Behaviour,
    pub out: &'b mut Obligations,
}

impl Builder<'_, '_> {
    pub fn build(&mut self) {
        for (side, behaviour) in [(Side::Src, self.src), (Side::Tgt, self.tgt)] {
            for one in &behaviour.approximations {
                self.doubt(one.holds, side, one.at, &one.reason);
            }
        }
        self.remade_pointers();
        overlaps::doubt(self);
        self.undefined();
        promises::compare(self);
        publication::compare(self);
        conflicts::compare(self);

        self.events();
        self.stalls();
        for ending in [Ending::Returns, Ending::Unwinds] {
            self.exit(ending);
        }
    }

    pub(super) fn goal(&mut self, holds: Term, why: Why) {
        if holds != Term::FALSE {
            self.out.goals.push(Goal { holds, why });
        }
    }

    pub fn doubt(&mut self, holds: Term, side: Side, at: At, what: &str) {
        if holds != Term::FALSE {
            self.out.doubts.push(Doubt { holds, side, at, what: what.into(), is_own_goal: false });
        }
    }

    /// By the LangRef, a pointer that is made from an integer is based on the pointers that the integer comes from. So
    /// where the source loads a pointer as an integer and the target loads it as it is, the source need not get the better
    /// provenance that the model gives it.
    fn remade_pointers(&mut self) {
        let by = |side: &'_ Behaviour, way| side.sightings.iter().filter(|one| one.way == way).copied().collect_vec();
        let kept: FxHashSet<_> = by(self.tgt, Way::Loaded).iter().map(|one| (one.address, one.block)).collect();
        let lost =
            by(self.src, Way::LoadedAsInteger).into_iter().filter(|one| kept.contains(&(one.address, one.block)));
        let made = by(self.src, Way::Made);
        for lost in lost.unique_by(|one| one.block) {
            if let Some(made) = made.iter().find(|made| made.at.step > lost.at.step && made.block != lost.block) {
                self.doubt(Term::TRUE, Side::Src, made.at, "the provenance of a pointer that is made from an integer");
            }
        }
    }

    /// Whether the proof for inputs that are not undef covers these terms of the target: the source can pick, at each
    /// of its uses of an input, what the target picks at its one use. A lasting choice could not follow that.
    fn is_known(&mut self, terms: &[Term]) -> bool {
        let w = &mut *self.w;
        w.matching.holds_without_undef
            && w.choices.lasting == 0
            && !w.has_atomics
            && w.uses_inputs_once(terms.iter().copied())
    }

    fn undefined(&mut self) {
        let mut excused: FxHashSet<Term> = self.src.undefined.iter().map(|one| one.holds).collect();
        for (index, one) in self.tgt.undefined.iter().enumerate() {
            if excused.insert(one.holds) && (one.cause == Cause::Undef || !self.is_known(&[one.holds])) {
                self.goal(one.holds, Why::Undefined(index));
            }
        }
    }

    /// A way to fail that no run of the function alone can show.
    pub(super) fn unconfirmable(&mut self, holds: Term, (side, at): (Side, At), what: &str) {
        if holds != Term::FALSE {
            self.goal(holds, Why::Unconfirmable);
            self.out.doubts.push(Doubt { holds, side, at, what: what.into(), is_own_goal: true });
        }
    }

    /// Whether a scalar of the target fails to refine one of the source, in the runs where `when` holds.
    pub fn differs(&mut self, src: Scalar, tgt: Scalar, is_byte: bool, (when, at): (Term, At)) -> Term {
        let t = self.w.t;
        if src == tgt || self.is_known(&tgt.terms()) {
            return Term::FALSE;
        }
        if src.provenance != tgt.provenance {
            let (ours, theirs) = (self.w.first_member(src), self.w.first_member(tgt));
            let provenance::Difference { doubtful, stripped, nulled, .. } =
                provenance::difference(t, ours, theirs, is_byte);
            if self.w.pair.source_loads_integers || self.tgt.casts_pointers {
                self.doubt(
                    t.and(when, stripped),
                    Side::Tgt,
                    at,
                    "a pointer in memory that is also taken as an integer",
                );
            }
            self.doubt(
                t.and(when, doubtful),
                Side::Tgt,
                at,
                "the provenance of a pointer that is made from an integer",
            );
            self.doubt(t.and(when, nulled), Side::Tgt, at, "the provenance of a null pointer that may be valid");
            // A `ptrtoint` may move across a call, so a callee may have had such a parameter on one side only.
            let exposed = self.src.objects.iter().filter(|it| !it.is_local()).map(|it| it.reachable_by_address);
            let moved =
                t.all([when, t.any(exposed), t.eq(ours.bits, theirs.bits), t.ne(ours.provenance, theirs.provenance)]);
            self.doubt(moved, Side::Tgt, at, EXPOSED_PARAMETER);
        }
        if src.terms().iter().all(|&term| t.marks(term) & mark::UNDEF == 0) {
            return self.w.differs(src, tgt, is_byte);
        }
        let comparison = Comparison::new(self.w, src, tgt, is_byte);
        if comparison.instances == Term::FALSE {
            return Term::FALSE;
        }
        let placeholder = comparison.placeholder;
        self.out.comparisons.push(comparison);
        placeholder
    }

    /// When the environment can tell each region of the target's memory from the source's.
    pub fn memory_differs(&mut self, src: &[View], tgt: &[View], (when, at): (Term, At)) -> Vec<(Term, SeenByte)> {
        let t = self.w.t;
        let seen = tv_semantics::compare_views(self.w, src, tgt, "byte");
        let mut differences = Vec::new();
        for byte in seen {
            let differs = self.differs(byte.bytes[0], byte.bytes[1], true, (t.and(when, byte.seen), at));
            differences.push((byte.shows(t, differs), byte));
        }
        differences
    }

    fn events(&mut self) {
        let t = self.w.t;
        let by_shape = self.src.events.iter().into_group_map_by(|event| &event.operation);
        let by_place: FxHashMap<(Term, Term), &Event> =
            self.src.events.iter().map(|event| ((event.guard, event.clock), event)).collect();
        for (index, event) in self.tgt.events.iter().enumerate() {
            // No two events of one side happen at the same clock, so a twin with the same guard is the only candidate.
            let candidates = match by_place.get(&(event.guard, event.clock)) {
                Some(&twin) => vec![twin],
                None => by_shape.get(&event.operation).cloned().unwrap_or_default(),
            };
            let mut matched = Vec::new();
            for other in candidates.into_iter().filter(|other| other.operation == event.operation) {
                let same_place = t.and(
                    if other.guard == event.guard { Term::TRUE } else { other.guard },
                    t.eq(other.clock, event.clock),
                );
                let when = t.and(event.guard, same_place);
                if when != Term::FALSE && self.same_kind(other, event, when) {
                    matched.push(t.and(same_place, t.not(self.event_differs(other, event, when))));
                }
            }
            self.goal(t.and(event.guard, t.not(t.any(matched))), Why::Event(index));
        }
    }

    fn same_kind(&mut self, src: &Event, tgt: &Event, when: Term) -> bool {
        match (&src.kind, &tgt.kind) {
            (EventKind::Volatile, EventKind::Volatile) => true,
            (EventKind::Atomic(ours), EventKind::Atomic(theirs)) => is_as_strong(theirs, ours),
            (EventKind::Call { callee, effects, .. }, EventKind::Call { callee: theirs, effects: allowed }) => {
                let named = callee.is_some() && theirs.is_some();
                if named && callee != theirs && src.operands[0].value.bits != tgt.operands[0].value.bits {
                    return false;
                }
                const OTHER: &str = "a call whose callee has other attributes than in the source";
                if effects.promises_more_than(allowed) || !effects.reaches_stack() && allowed.reaches_stack() {
                    self.doubt(when, Side::Tgt, tgt.at, OTHER);
                }
                // The target's callee sees and changes less. Mostly its attributes are then found broken.
                let is_narrower = named && allowed.promises_more_than(effects);
                self.unconfirmable(self.w.t.and(when, self.w.t.bool(is_narrower)), (Side::Tgt, tgt.at), OTHER);
                true
            }
            _ => false,
        }
    }

    fn event_differs(&mut self, src: &Event, tgt: &Event, when: Term) -> Term {
        let t = self.w.t;
        let mut differences = Vec::new();
        for (ours, theirs) in src.operands.iter().zip(&tgt.operands) {
            let is_byte = ours.value.provenance != Term::FALSE && !matches!(ours.ty, tv_parser::ir::Type::Ptr(_));
            differences.push(self.differs(ours.value, theirs.value, is_byte, (when, tgt.at)));
            if matches!(ours.ty, tv_parser::ir::Type::Ptr(_)) && ours.value != theirs.value {
                let is_made_up = t.and(when, keys::is_made_up(self.w, ours.value, theirs.value));
                self.doubt(is_made_up, Side::Tgt, tgt.at, keys::MADE_UP);
            }
            if ours.value.provenance != Term::FALSE
                && ours.value != theirs.value
                && (ours.role == OperandRole::Lent || self.is_reborn(theirs.value.provenance))
            {
                let [a, b] = [ours, theirs].map(|operand| self.w.first_member(operand.value));
                let moved = t.all([
                    when,
                    provenance::is_local(t, a.provenance),
                    t.or(t.ne(a.provenance, b.provenance), t.and(t.ne(a.bits, b.bits), self.is_resized(a.provenance))),
                    t.not(b.poison),
                    t.not(t.is_zero(b.bits)),
                ]);
                self.doubt(moved, Side::Tgt, tgt.at, "a call that is given other memory in place of a local");
            }
        }
        let operands_differ = t.any(differences);
        let memory = self.memory_differs(&src.sees, &tgt.sees, (when, tgt.at));
        for (_, byte) in &memory {
            let parameter = self.src.objects.iter().filter(|it| it.id == byte.object && !it.is_local());
            let exposed = t.any(parameter.map(|it| it.reachable_by_address));
            self.doubt(t.all([when, exposed, byte.seen, byte.missing]), Side::Tgt, tgt.at, EXPOSED_PARAMETER);
        }
        // A pointer that only one side has stored lets only that side's callee reach the object.
        let is_exposed = |view: &View| {
            self.tgt.objects.iter().any(|object| object.id == view.object && object.address_known != Term::FALSE)
        };
        let one_sided = |a: &[View], b: &[View]| {
            a.iter()
                .filter(|view| {
                    (view.local.is_some() || is_exposed(view)) && b.iter().all(|other| other.object != view.object)
                })
                .map(|view| view.when)
                .collect_vec()
        };
        let uneven = t.any(one_sided(&src.sees, &tgt.sees).into_iter().chain(one_sided(&tgt.sees, &src.sees)));
        let tail = matches!(&tgt.kind, EventKind::Call { effects, .. } if !effects.reaches_stack());
        if uneven != Term::FALSE && !tail {
            let operands = src.operands.iter().zip(&tgt.operands);
            let same_operands = t.all(operands.map(|(a, b)| t.or(a.value.poison, t.eq(a.value.bits, b.value.bits))));
            self.doubt(
                t.all([when, uneven, same_operands]),
                Side::Tgt,
                tgt.at,
                "a local that escapes on one side only",
            );
        }
        if self.w.env.focus.all_expose && matches!(tgt.kind, EventKind::Call { .. }) && self.w.setup.pins.is_some() {
            let is_early = t.and(when, self.exposes_sooner(src, tgt));
            self.doubt(is_early, Side::Tgt, tgt.at, "a pointer that only the target has exposed before a call");
        }
        t.or(operands_differ, t.any(memory.into_iter().map(|difference| difference.0)))
    }

    /// Whether the target has exposed a pointer before its event that the source has not before its own.
    fn exposes_sooner(&self, src: &Event, tgt: &Event) -> Term {
        let t = self.w.t;
        let before = |side: &Behaviour, event: &Event, pointer: Term| {
            side.exposes(t, |one| t.and(t.bool(one.at.step < event.at.step), t.eq(one.provenance, pointer)))
        };
        let pointers = self.tgt.exposures.iter().map(|one| one.provenance).unique();
        t.any(pointers.map(|one| t.and(before(self.tgt, tgt, one), t.not(before(self.src, src, one)))))
    }

    /// Whether a pointer of the target leads to a local with several lives, each of which may be another of the source's.
    fn is_reborn(&self, pointer: Term) -> bool {
        let lives = self.tgt.births.iter().filter(|birth| self.tgt.objects[birth.object].pointer.provenance == pointer);
        lives.count() > 1
    }

    /// Whether a pointer leads to a local that is matched with one of another size, of which it may have become a part.
    fn is_resized(&self, pointer: Term) -> Term {
        let differs =
            |ours: &&Object| self.tgt.objects.iter().any(|theirs| theirs.id == ours.id && theirs.size != ours.size);
        let resized = self.src.objects.iter().filter(differs);
        self.w.t.any(resized.map(|object| self.w.t.eq(object.pointer.provenance, pointer)))
    }

    fn stalls(&mut self) {
        let t = self.w.t;
        for (index, stall) in self.tgt.stalls.iter().enumerate().filter(|(_, stall)| !stall.in_event) {
            let theirs = self.src.stalls.iter().filter(|other| !other.in_event);
            let too = t.any(theirs.map(|other| t.and(other.stalls.holds, t.eq(other.clock, stall.clock))));
            self.goal(t.and(stall.stalls.holds, t.not(too)), Why::Stalls(index));
        }
    }

    fn exit(&mut self, ending: Ending) {
        let t = self.w.t;
        let Some(tgt) = ending.of(self.tgt) else { return };
        let Some(src) = ending.of(self.src) else { return self.goal(tgt.guard, Why::Ends(ending)) };
        let too = t.and(if src.guard == tgt.guard { Term::TRUE } else { src.guard }, t.eq(src.clock, tgt.clock));
        self.goal(t.and(tgt.guard, t.not(too)), Why::Ends(ending));
        let both = (t.and(src.guard, tgt.guard), tgt.places[0].1);
        for (index, (&ours, &theirs)) in src.value.iter().zip(&tgt.value).enumerate() {
            let differs = self.differs(ours, theirs, false, both);
            self.goal(t.and(both.0, differs), Why::Result(ending, index));
            if ending == Ending::Unwinds {
                self.doubt(t.and(both.0, t.ne(ours.bits, theirs.bits)), Side::Tgt, both.1, "which exception is thrown");
            }
        }
        for (differs, byte) in self.memory_differs(&src.sees, &tgt.sees, both) {
            self.goal(t.and(both.0, differs), Why::Memory(ending, byte));
            let leaked =
                self.src.objects.iter().filter(|object| object.id == byte.object).map(|object| object.address_known);
            let one_sided = t.all([both.0, byte.seen, byte.missing, t.any(leaked)]);
            self.doubt(one_sided, Side::Tgt, both.1, "a local whose address only the source gives away");
            promises::kept_parameter(self, &byte, both);
        }
        if src.frees != tgt.frees {
            let block = self.w.probe("block", provenance::BLOCK_BITS, Bias::Small);
            let freed = t.and(self.w.alive(src.frees, block), t.not(self.w.alive(tgt.frees, block)));
            self.goal(t.and(both.0, freed), Why::Freed(ending));
            let leaked = t.and(self.w.alive(tgt.frees, block), t.not(self.w.alive(src.frees, block)));
            self.unconfirmable(t.and(both.0, leaked), (Side::Tgt, both.1), promises::LEAKED);
        }
    }
}

/// Whether `ours` orders at least as much as `theirs`, for at least as many threads.
pub(crate) fn is_as_strong(ours: &Atomic, theirs: &Atomic) -> bool {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
    let ordered = ours.ordering == theirs.ordering
        || matches!(
            (ours.ordering, theirs.ordering),
            (SeqCst, _) | (_, Unordered) | (Acquire | Release | AcqRel, Monotonic) | (AcqRel, Acquire | Release)
        );
    ordered && (ours.scope.is_none() || ours.scope == theirs.scope || theirs.scope.as_deref() == Some("singlethread"))
}
