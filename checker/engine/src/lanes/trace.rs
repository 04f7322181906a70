//! A counterexample with a column for each lane, the two lane sets that differ, and the branch that parted them.

use itertools::Itertools;
use tv_semantics::{At, Meeting, Traced};
use tv_term::{Model, Term};

use crate::compare::encoding::Encoding;
use crate::explain::{self, Show};
use crate::outcome::{Counterexample, Failure, Timeline};
use crate::outcome::{Note, Place, Side};

/// The most rows of one side's table.
const MAX_ROWS: usize = 60;

struct Lanes<'s, 't> {
    show: Show<'s, 't>,
    /// Each lane's index and number, in the order of the numbers.
    lanes: Vec<(usize, u64)>,
    terms: Vec<Term>,
}

/// A convergent operation that the failing lane executes, and the numbers of the lanes that are with it.
struct Met {
    meeting: Meeting,
    members: Vec<u64>,
}

pub(super) fn counterexample(encoding: &mut Encoding, model: &Model) -> Counterexample {
    let mut example = explain::counterexample(encoding, model);
    let Encoding { w, src, tgt, .. } = encoding;
    let (terms, mut show) = (w.listed_lanes(), Show::new(w, [src, tgt], model));
    let lanes = terms.iter().map(|&lane| show.number(show.w.lane_number(lane))).enumerate();
    let lanes = lanes.sorted_by_key(|lane| lane.1).collect_vec();
    let own = show.number(show.w.lane_number(show.w.own_lane()));
    let mut lanes = Lanes { show, lanes, terms };
    example.timelines = vec![lanes.table(Side::Src), lanes.table(Side::Tgt)];
    example.kind = Failure::Lanes;
    example.cause = format!("in lane {own}, {}", example.cause);
    example.notes.push(format!("the inputs and the paths above are those of lane {own}"));
    if let Some([ours, theirs]) = lanes.differing_sets() {
        let (name, got, wanted) = (&theirs.meeting.callee, set(&theirs.members), set(&ours.members));
        example.cause = format!("{name} runs on {got} in the target, but on {wanted} in the source; {}", example.cause);
        let mut labels = vec![
            label(Side::Tgt, theirs.meeting.at, format!("this runs on {got}")),
            label(Side::Src, ours.meeting.at, format!("this runs on {wanted}")),
        ];
        labels.extend(lanes.parting(Side::Tgt, &theirs, &ours, own));
        labels.extend(lanes.parting(Side::Src, &ours, &theirs, own));
        example.labels.retain(|old| labels.iter().all(|new| new.place != old.place));
        example.labels.splice(0..0, labels);
    }
    example
}

fn label(side: Side, at: At, message: String) -> Note {
    Note { message, place: Some(Place::new(side, at.span)) }
}

fn set(numbers: &[u64]) -> String {
    match numbers {
        [only] => format!("lane {only} alone"),
        _ => format!("lanes {{{}}}", numbers.iter().join(", ")),
    }
}

impl<'s> Lanes<'s, '_> {
    fn holds_in(&mut self, condition: Term, index: usize) -> bool {
        let condition = self.show.w.in_lane(condition, self.terms[index]);
        self.show.holds(condition)
    }

    fn steps(&self, side: Side) -> Vec<&'s Traced> {
        self.show.side(side).trace.iter().sorted_by_key(|traced| traced.at.step).collect()
    }

    fn value_in(
        &mut self,
        side: Side,
        ty: &tv_parser::ir::Type,
        value: &[tv_semantics::value::Scalar],
        index: usize,
    ) -> String {
        let value = value.iter().map(|&scalar| self.show.w.scalar_in_lane(scalar, self.terms[index])).collect_vec();
        self.show.value(side, ty, &value)
    }

    /// A row for each argument, value and convergent operation. A lane's cell is empty where it does not go.
    fn table(&mut self, side: Side) -> Timeline {
        let (lanes, behaviour) = (self.lanes.clone(), self.show.side(side));
        let function = self.show.w.pair.unit(Side::Src).function;
        let mut rows = Vec::new();
        let mut row = |name: String, cell: &mut dyn FnMut(usize) -> String| {
            let cells = lanes.iter().map(|lane| cell(lane.0)).collect_vec();
            if cells.iter().any(|cell| !cell.is_empty()) {
                rows.push([name].into_iter().chain(cells).collect_vec());
            }
        };
        for (index, value, _) in &behaviour.arguments {
            let ty = &function.params[*index].ty;
            row(format!("%{}", function.values[*index]), &mut |lane| self.value_in(side, ty, value, lane));
        }
        let meetings =
            self.show.w.meetings().iter().filter(|one| Side::BOTH[one.subject] == side).cloned().collect_vec();
        for traced in self.steps(side).into_iter().filter(|traced| traced.ty != tv_parser::ir::Type::Token) {
            let meeting = meetings.iter().find(|meeting| meeting.at.step == traced.at.step);
            let name = match (&traced.name, meeting) {
                (Some(name), Some(meeting)) => format!("%{name} = {}", meeting.callee.trim_matches('`')),
                (Some(name), None) => format!("%{name}"),
                (None, Some(meeting)) => meeting.callee.trim_matches('`').to_owned(),
                (None, None) => continue,
            };
            row(format!("{}: {name}", traced.block), &mut |lane| match self.holds_in(traced.guard, lane) {
                false => String::new(),
                true if traced.value.is_empty() => "runs".into(),
                true => self.value_in(side, &traced.ty, &traced.value, lane),
            });
        }
        if let Some(exit) = behaviour.returns.as_ref().filter(|exit| !exit.value.is_empty()) {
            row("returns".into(), &mut |lane| match self.holds_in(exit.guard, lane) {
                true => self.value_in(side, &function.ret, &exit.value, lane),
                false => String::new(),
            });
        }
        if rows.len() > MAX_ROWS {
            let gap = MAX_ROWS / 2..rows.len() - MAX_ROWS / 2;
            let mut skipped = vec![String::new(); lanes.len() + 1];
            skipped[0] = format!("... {} more ...", gap.len());
            rows.splice(gap, [skipped]);
        }
        let columns = [String::new()].into_iter().chain(lanes.iter().map(|lane| format!("lane {}", lane.1)));
        let title = format!("lanes of the {}", if side == Side::Src { "source" } else { "target" });
        Timeline { title, columns: columns.collect(), rows }
    }

    fn met(&mut self, side: Side) -> Vec<Met> {
        let mut met = Vec::new();
        for meeting in self.show.w.meetings().to_vec() {
            if Side::BOTH[meeting.subject] == side && self.show.holds(meeting.guard) {
                let members = self.lanes.iter().filter(|lane| self.show.holds(meeting.members[lane.0]));
                met.push(Met { members: members.map(|lane| lane.1).collect(), meeting });
            }
        }
        met
    }

    /// The first operation whose counterpart has other lanes: the source's, then the target's.
    fn differing_sets(&mut self) -> Option<[Met; 2]> {
        let mut sides = [Side::Src, Side::Tgt].map(|side| self.met(side));
        let callees = sides[0].iter().map(|met| met.meeting.callee.clone()).unique().collect_vec();
        let [ours, theirs] = callees.iter().find_map(|callee| {
            let [ours, theirs] =
                sides.each_ref().map(|side| side.iter().positions(|met| met.meeting.callee == *callee));
            let (ours, theirs) = (ours.collect_vec(), theirs.collect_vec());
            // Where one side has fewer, its last stands for the rest.
            let nth = |list: &[usize], index: usize| list.get(index).or(list.last()).copied();
            let pairs = (0..ours.len().max(theirs.len())).filter_map(|n| Some([nth(&ours, n)?, nth(&theirs, n)?]));
            pairs.into_iter().find(|&[a, b]| sides[0][a].members != sides[1][b].members)
        })?;
        Some([sides[0].swap_remove(ours), sides[1].swap_remove(theirs)])
    }

    /// The last branch before `here` at which a lane that is present `there` leaves the lane numbered `own`.
    fn parting(&mut self, side: Side, here: &Met, there: &Met, own: u64) -> Option<Note> {
        let missing = |lane: &&(usize, u64)| there.members.contains(&lane.1) && !here.members.contains(&lane.1);
        let &(index, number) = self.lanes.iter().find(missing)?;
        let own_index = self.lanes.iter().find(|lane| lane.1 == own)?.0;
        let mut steps = Vec::new();
        for traced in self.steps(side).into_iter().filter(|traced| traced.at.step <= here.meeting.at.step) {
            let lanes = [own_index, index].map(|lane| self.holds_in(traced.guard, lane));
            steps.extend(lanes.contains(&true).then_some((traced, lanes == [true, true])));
        }
        let (branch, _) = steps.iter().tuple_windows().filter(|(before, after)| before.1 && !after.1).last()?;
        Some(label(side, branch.0.at, format!("lanes {} and {} part here", own.min(number), own.max(number))))
    }
}
