//! Both sides in a group of lanes that can be listed.
//!
//! The executor runs one lane, and what another does is the same term with that lane in its place. The running lane is
//! the one that fails. The source must be defined in every lane, and a doubt about any lane is a doubt about the run.

use itertools::Itertools;
use tv_parser::Uses;
use tv_parser::ir::{Inst, Op};
use tv_semantics::{Assumption, Behaviour, Condition, Setup, Stop, Touch};
use tv_term::{Term, Terms};

use super::has_atomic_accesses;
use crate::compare::bodies;
use crate::compare::encoding::Encoding;
use crate::compare::obligations::{Goal, Why};
use crate::joint::Joint;
use crate::outcome::Side;
use crate::pair::Pair;
use tv_semantics::Cause;

/// The updates whose result in memory does not depend on their order.
const COMMUTING: &[&str] = &["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"];

/// What becomes of the runs in which the source's lanes race.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Races {
    Excluded,
    /// They are searched as if each lane read the old value, but refute nothing.
    Doubted,
}

pub(super) fn encode<'t>(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup, races: Races) -> Result<Encoding<'t>, Stop> {
    let mut encoding = Encoding::new(t, pair, setup)?;
    for side in Side::BOTH.into_iter().filter(|&side| !is_blind_to_order(pair, side)) {
        let touches = if side == Side::Src { encoding.src.touches.clone() } else { encoding.tgt.touches.clone() };
        for meeting in overlaps(&mut encoding.w, side, &touches, |a, b| a.atomic && b.atomic) {
            encoding.builder().doubt(meeting.holds, side, meeting.at, "the order of the lanes' atomic accesses");
        }
    }
    let source_races = overlaps(&mut encoding.w, Side::Src, &encoding.src.touches, |a, b| !(a.atomic && b.atomic));
    if races == Races::Doubted {
        for race in source_races {
            encoding.builder().doubt(race.holds, Side::Src, race.at, "a race between lanes");
        }
    } else {
        encoding.src.undefined.extend(source_races);
    }
    let Encoding { w, src, tgt, obligations, facts, .. } = &mut encoding;
    // Atomics may order what looks like a race.
    if races == Races::Excluded && !has_atomic_accesses(pair) {
        let is_plain_write = |touch: &Touch| touch.writes && !touch.volatile;
        for race in overlaps(w, Side::Tgt, &tgt.touches, |a, b| is_plain_write(a) && is_plain_write(b)) {
            obligations.goals.push(Goal { holds: race.holds, why: Why::Undefined(tgt.undefined.len()) });
            tgt.undefined.push(race);
        }
    }
    for condition in src.undefined.iter_mut().chain(&mut src.cuts) {
        condition.holds = in_some_lane(w, condition.holds);
    }
    facts.extend(src.undefined.iter().map(|undefined| t.not(undefined.holds)));
    for doubt in &mut obligations.doubts {
        doubt.holds = in_some_lane(w, doubt.holds);
    }
    // A lane of the target that is cut short is missing from later lane sets.
    for cut in &tgt.cuts {
        src.cuts.push(Condition { holds: in_some_lane(w, cut.holds), ..cut.clone() });
    }
    let each = w.listed_lanes().into_iter().cartesian_product(src.touches.clone());
    src.touches.extend(each.map(|(lane, touch)| Touch { at: Default::default(), ..touch_in_lane(w, &touch, lane) }));
    facts.extend(axioms(w, [src, tgt]));
    w.finished()?;
    Ok(encoding)
}

/// Makes the search easier in ways that lose no difference. A stored counterexample need not keep to them.
pub(super) fn prepare_for_search(Encoding { w, obligations, facts, .. }: &mut Encoding) {
    let (t, lanes) = (w.t, w.listed_lanes());
    if w.has_atomic_writes() {
        // Lanes update in the order of their indices, and LLVM's own scans go by their numbers.
        facts.extend(lanes.iter().map(|&lane| w.lane_number(lane)).tuple_windows().map(|(a, b)| t.ult(a, b)));
    }
    if w.is_whole_wave() && obligations.comparisons.is_empty() {
        // In a given lane, most shuffles fold away.
        for goal in &mut obligations.goals {
            let each = lanes.iter().map(|&lane| t.and(t.eq(w.own_lane(), lane), w.in_lane(goal.holds, lane)));
            goal.holds = t.any(each.collect_vec());
        }
    }
}

/// Whether the order of the lanes makes no difference to a side's atomics: all are one commuting update, whose result is
/// not used.
pub(crate) fn is_blind_to_order(pair: &Pair, side: Side) -> bool {
    let functions = bodies::of(pair, side).into_iter();
    let mut kinds = functions.flat_map(|function| {
        let uses = Uses::of(function);
        let is_atomic = |inst: &&std::sync::Arc<Inst>| inst.op.access().is_some_and(|access| access.atomic.is_some());
        function.insts().filter(is_atomic).map(move |inst| match &inst.op {
            Op::AtomicRmw { op, .. } if COMMUTING.contains(&&**op) => {
                inst.result.is_none_or(|result| uses.users(result).is_empty()).then_some((op, &inst.ty))
            }
            _ => None,
        })
    });
    kinds.next().is_none_or(|first| first.is_some() && kinds.all(|kind| kind == first))
}

fn in_some_lane(w: &mut Joint, condition: Term) -> Term {
    let each = w.listed_lanes().into_iter().map(|lane| w.in_lane(condition, lane)).collect_vec();
    w.t.any(each)
}

fn touch_in_lane(w: &mut Joint, touch: &Touch, lane: Term) -> Touch {
    let [guard, address, size, provenance] =
        [touch.guard, touch.address, touch.size, touch.provenance].map(|term| w.in_lane(term, lane));
    Touch { guard, address, size, provenance, ..*touch }
}

/// The world's axioms in every lane; that the lanes are distinct; and which of them may stall.
fn axioms(w: &mut Joint, sides: [&Behaviour; 2]) -> Vec<Term> {
    let (t, own, lanes) = (w.t, w.own_lane(), w.listed_lanes());
    let numbers = lanes.iter().map(|&lane| w.lane_number(lane));
    let mut axioms = numbers.tuple_combinations().map(|(a, b)| t.ne(a, b)).collect_vec();
    // Where nothing tells the lanes apart, any one will do as the running lane.
    let are_alike = !(w.setup.free_choices || w.is_whole_wave() || w.has_atomic_writes());
    let eligible = if are_alike { &lanes[..1] } else { &lanes[..] };
    axioms.push(t.any(eligible.iter().map(|&lane| t.eq(own, lane))));
    let stalls = sides.iter().flat_map(|side| &side.stalls).map(|stall| stall.stalls.holds).collect_vec();
    let mut ruled_out = t.reachable(&stalls, |term| w.varies(term));
    ruled_out.retain(|&term| w.is_stall(term) && w.setup.assumed.has(Assumption::NoLaneExits));
    for &lane in &lanes {
        axioms.extend(w.axioms.clone().into_iter().map(|axiom| w.in_lane(axiom, lane)));
        axioms.extend(ruled_out.iter().map(|&stalls| t.implies(w.in_lane(stalls, lane), t.eq(own, lane))));
    }
    axioms
}

/// When an access of the running lane overlaps another lane's with no barrier between them, and one of the two writes.
fn overlaps(w: &mut Joint, side: Side, touches: &[Touch], counts: impl Fn(&Touch, &Touch) -> bool) -> Vec<Condition> {
    let (t, own) = (w.t, w.own_lane());
    let common = |touch: &Touch| t.and(touch.guard, w.is_shared_by_lanes(touch.provenance, touch.address));
    let touches = touches.iter().map(|touch| Touch { guard: common(touch), ..*touch });
    let touches = touches.filter(|touch| touch.guard != Term::FALSE).collect_vec();
    let mut found = Vec::new();
    for (position, later) in touches.iter().enumerate() {
        let mut ways = Vec::new();
        let earlier =
            touches[..=position].iter().filter(|earlier| (earlier.writes || later.writes) && counts(earlier, later));
        for (earlier, (index, lane)) in earlier.cartesian_product(w.listed_lanes().into_iter().enumerate()) {
            let ordered = w.barrier_between(side as usize, (earlier.at.step, later.at.step), index);
            if ordered == Term::TRUE || w.tick() {
                continue;
            }
            let other = touch_in_lane(w, earlier, lane);
            let starts_in =
                |a: &Touch, b: &Touch| t.and(t.ult(t.sub(a.address, b.address), b.size), t.not(t.is_zero(a.size)));
            let overlap = t.or(starts_in(later, &other), starts_in(&other, later));
            ways.push(t.all([t.ne(own, lane), other.guard, overlap, t.not(ordered)]));
        }
        let (holds, reason) = (t.and(later.guard, t.any(ways)), "races with another lane".into());
        found.extend((holds != Term::FALSE).then_some(Condition { holds, at: later.at, reason, cause: Cause::Other }));
    }
    found
}
