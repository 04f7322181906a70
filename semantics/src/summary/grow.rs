//! Making an outline cover what an encoding of it changes.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_term::{Term, Terms};

use super::{Carrier, Class, Level, Outline, Summary};
use crate::behaviour::Behaviour;
use crate::value::Scalar;
use crate::world::pair::Side;
use crate::world::provenance::Origin;
use crate::world::trips::{Cell, Written};
use crate::world::view::ObjectId;
use crate::world::{World, mark};

/// Tells the terms that are the same in every step of a class.
pub struct Invariance<'t> {
    t: &'t Terms,
    /// How the names of the unknowns of the class, and of those within it, begin.
    prefixes: Vec<String>,
    known: FxHashMap<Term, bool>,
}

impl<'t> Invariance<'t> {
    pub fn new(w: &World<'t>, outline: &Outline, class: usize) -> Invariance<'t> {
        let mut classes = BTreeSet::new();
        for side in [Side::Src, Side::Tgt] {
            let (plan, schedules) = (w.pair.plan(side), &outline.loops[side as usize]);
            for (&outer, _) in schedules.iter().filter(|(_, schedule)| schedule.class == class) {
                let within = |inner: usize| plan.loops[outer].blocks.contains(&plan.loops[inner].header);
                classes.extend(schedules.iter().filter(|(inner, _)| within(**inner)).map(|(_, inner)| inner.class));
            }
        }
        let prefixes = classes.into_iter().map(|class| format!("loop.{class}.")).collect();
        Invariance { t: w.t, prefixes, known: FxHashMap::default() }
    }

    pub fn holds(&mut self, term: Term) -> bool {
        let t = self.t;
        for part in t.reachable(&[term], |part| !self.known.contains_key(&part)) {
            // What is chosen at an instruction in a loop has the trip in its name.
            let varies = t.as_apply(part).is_some_and(|(symbol, _)| {
                let info = t.symbol_info(symbol);
                info.marks & mark::UNDEF != 0
                    || info.name.contains('@')
                    || self.prefixes.iter().any(|prefix| info.name.starts_with(prefix))
            });
            let invariant = !varies && t.children(part).iter().all(|child| self.known[child]);
            self.known.insert(part, invariant);
        }
        self.known[&term]
    }
}

impl Outline {
    /// Adds what the summaries of an encoding change but the outline takes to be fixed. Says whether there was any, or
    /// gives `None` if no outline will do. Unless `exact`, writes are not told apart by address.
    pub fn grow(&mut self, w: &mut World, sides: [&Behaviour; 2], exact: bool) -> Option<bool> {
        let mut grown = false;
        for (side, behaviour) in [Side::Src, Side::Tgt].into_iter().zip(sides) {
            if !behaviour.summaries.iter().map(|summary| summary.index).all_unique() {
                return None;
            }
            for summary in &behaviour.summaries {
                grown |= self.grow_values(w, side, summary, sides[0])?;
                grown |= self.grow_state(side, summary);
            }
        }
        for class in 0..self.classes.len() {
            grown |= self.grow_writes(w, class, sides, exact);
        }
        Some(grown)
    }

    fn grow_values(&mut self, w: &mut World, side: Side, summary: &Summary, src: &Behaviour) -> Option<bool> {
        let mut grown = false;
        let source = src.summaries.iter().find(|source| source.class == summary.class);
        for (&carrier, start) in summary.start.values.iter().filter(|(carrier, _)| carrier.is_value()) {
            if summary.start.mirrored.contains_key(&carrier) {
                continue;
            }
            let moves = summary.end.as_ref().is_some_and(|end| {
                start.iter().zip(&end.values[&carrier]).any(|(start, end)| start.provenance != end.provenance)
            });
            let (side, owner, carrier) = match (self.schedule(side, summary.index).twins.get(&carrier), source) {
                (Some(twin), Some(source)) => (Side::Src, source, twin.carrier),
                _ => (side, summary, carrier),
            };
            let arriving = [&owner.entry].into_iter().chain(&owner.end).filter_map(|at| at.values.get(&carrier));
            let level = self.loops[side as usize].get_mut(&owner.index)?.levels.entry(carrier).or_default();
            let before = level.clone();
            level.cover(w, &arriving.flatten().copied().collect_vec(), moves)?;
            grown |= *level != before;
        }
        Some(grown)
    }

    fn grow_state(&mut self, side: Side, summary: &Summary) -> bool {
        let Some(end) = &summary.end else { return false };
        let (start, class) = (&summary.start, &mut self.classes[summary.class]);
        let schedule = self.loops[side as usize].get_mut(&summary.index).expect("a summary has a schedule");
        let extent = |class: &Class| (class.changing.len(), class.synchronises, class.frees);
        let before = (extent(class), schedule.held.len(), schedule.exposed.len());
        let state = start.values.iter().filter(|(carrier, _)| !carrier.is_value());
        class.changing.extend(state.filter(|(carrier, value)| end.values[carrier] != **value).map(|one| *one.0));
        class.synchronises |= start.sync != end.sync;
        class.frees |= start.frees != end.frees;
        schedule.held.extend(&summary.held);
        schedule.exposed.extend(&summary.exposed);
        before != (extent(class), schedule.held.len(), schedule.exposed.len())
    }

    /// Addresses are terms, which change as the outline grows. So the writes are found anew rather than added to.
    fn grow_writes(&mut self, w: &mut World, class: usize, sides: [&Behaviour; 2], exact: bool) -> bool {
        let mut invariance = Invariance::new(w, self, class);
        let summaries = sides.map(|side| side.summaries.iter().filter(|summary| summary.class == class).collect_vec());
        let mut found: BTreeMap<ObjectId, [Vec<Written>; 2]> = BTreeMap::new();
        for (side, summary) in (0..2).flat_map(|side| summaries[side].iter().map(move |summary| (side, summary))) {
            for (object, &end) in summary.end.iter().flat_map(|end| &end.nodes) {
                let writes = w.writes_between(summary.start.nodes[object], end).into_iter();
                let writes = writes.map(|write| write.keeping(|term| exact && invariance.holds(term)));
                found.entry(*object).or_default()[side].extend(writes.unique());
            }
        }
        let paired = summaries.iter().all(|side| !side.is_empty());
        let (mut writes, mut cells) = (BTreeMap::new(), Vec::new());
        for (object, [mut ours, theirs]) in found {
            let opaque = ours.iter().chain(&theirs).contains(&Written::ANYWHERE);
            if paired && !opaque && theirs.len() < ours.len() {
                ours.retain(|write| {
                    let kept = theirs.iter().any(|other| other.place() == write.place());
                    let cell = Cell::of(object, write).filter(|_| !kept);
                    cells.extend(cell);
                    cell.is_none()
                });
            }
            let all: Rc<[Written]> = match opaque {
                true => [Written::ANYWHERE].into(),
                false => ours.into_iter().chain(theirs).unique().collect(),
            };
            writes.extend((!all.is_empty()).then_some((object, all)));
        }
        let class = &mut self.classes[class];
        let same = |(object, all): (&ObjectId, &Rc<[Written]>)| {
            class
                .writes
                .get(object)
                .is_some_and(|old| old.len() == all.len() && all.iter().all(|one| old.contains(one)))
        };
        let same_cells = cells.len() == class.cells.len() && cells.iter().all(|cell| class.cells.contains(cell));
        if same_cells && writes.len() == class.writes.len() && writes.iter().all(same) {
            return false;
        }
        class.writes = writes;
        if !same_cells {
            class.cells = cells;
        }
        true
    }
}

impl Level {
    /// Makes room for some values. `moves` says that the provenance changes from step to step.
    fn cover(&mut self, w: &mut World, values: &[Scalar], moves: bool) -> Option<()> {
        self.undef |= w.has_undef(values);
        self.undef_provenance |= values.iter().any(|value| w.t.marks(value.provenance) & mark::UNDEF != 0);
        if moves || self.undef_provenance || !self.origins.is_empty() {
            for value in values.iter().filter(|value| value.provenance != Term::FALSE) {
                self.origins.extend(w.origins(value.provenance).iter());
            }
        }
        (!self.origins.contains(&Origin::ANY)).then_some(())
    }
}

impl Carrier {
    pub(crate) fn name(self) -> String {
        match self {
            Carrier::Register(value) => format!("register{}", value.0),
            Carrier::Cell(index) => format!("cell{index}"),
            Carrier::Clock => "clock".into(),
            Carrier::Hidden => "hidden".into(),
            Carrier::Alive(object) => format!("alive{}", object.0),
            Carrier::Escaped(object) => format!("escaped{}", object.0),
        }
    }
}
