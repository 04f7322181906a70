//! Which loops of the two sides are summarised together, and what is unknown at their cuts.
//!
//! The loops of one class, one of the source and any number of the target, share their unknowns. A shared unknown stands
//! for the source's state, and the target is run on that in place of its own. That is sound where the target's state
//! refines the source's, because more poison or undef in a state only adds behaviours.
//!
//! An [`Outline`] starts with too little, and [`Outline::grow`] adds what an encoding turns out to change. Only an
//! encoding that needs nothing added means anything.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::summary::{Carrier, Class, LoopOutline, Schedule, Summary};
use tv_semantics::{Behaviour, Cell, Lifespan, ObjectId, World, mark};
use tv_term::Term;

use crate::joint::Joint;
use crate::outcome::Side;
use tv_semantics::Written;

/// Which loops are summarised, and how.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// For each side, by the loop's index among the side's shapes. Other loops are unrolled.
    pub loops: [BTreeMap<usize, Schedule>; 2],
    classes: Vec<Class>,
}

impl Outline {
    /// Summarises a loop, in the given class or else in a new one.
    pub fn add(&mut self, side: Side, index: usize, class: Option<usize>) -> &mut Schedule {
        let class = class.unwrap_or_else(|| {
            self.classes.push(Class { source: (side == Side::Src).then_some(index), ..Class::default() });
            self.classes.len() - 1
        });
        self.loops[side as usize].entry(index).or_insert(Schedule {
            class,
            rotate: 0,
            peel: 0,
            step: 1,
            ghost: false,
            slack: 0,
            twins: BTreeMap::new(),
            mirrors: BTreeMap::new(),
            levels: BTreeMap::new(),
            held: BTreeSet::new(),
            exposed: BTreeSet::new(),
        })
    }

    pub fn schedule(&self, side: Side, index: usize) -> &Schedule {
        &self.loops[side as usize][&index]
    }

    /// The source's loop in a class.
    pub fn source(&self, class: usize) -> Option<usize> {
        self.classes[class].source
    }

    /// What one side's run needs in order to summarise a loop, if it is to.
    pub(super) fn of_loop(
        &self,
        side: Side,
        index: usize,
        arrivals: &FxHashMap<usize, [Term; 2]>,
    ) -> Option<LoopOutline> {
        let schedule = self.loops[side as usize].get(&index)?.clone();
        let leader = |source| (format!("{:?}{source}", Side::Src), self.schedule(Side::Src, source).levels.clone());
        Some(LoopOutline {
            class: self.classes[schedule.class].clone(),
            run: format!("{side:?}"),
            leader: self.source(schedule.class).map(leader),
            carries_cells: side == Side::Src,
            arrivals: arrivals.get(&schedule.class).copied().unwrap_or([Term::FALSE; 2]),
            schedule,
        })
    }

    /// Whether a class takes a carrier that is no value of the program to change.
    pub fn changes(&self, class: usize, carrier: Carrier) -> bool {
        self.classes[class].changing.contains(&carrier)
    }

    /// Whether a class changes the permissions, and the set of live allocations.
    pub fn changes_histories(&self, class: usize) -> (bool, bool) {
        (self.classes[class].synchronises, self.classes[class].frees)
    }

    /// The objects whose unknown contents a class shares, each with the addresses and sizes that are left out.
    pub fn shared_objects(&self, class: usize) -> impl Iterator<Item = (ObjectId, Vec<&Cell>)> {
        let class = &self.classes[class];
        let shared = class.writes.keys().filter(|object| !class.private.contains(object));
        shared.map(|&object| (object, class.cells.iter().filter(|cell| cell.object == object).collect()))
    }

    /// Gives each side unknown contents of its own for an object.
    pub fn unshare(&mut self, class: usize, object: ObjectId) {
        self.classes[class].private.insert(object);
    }
}

/// Tells the terms that are the same in every step of a class.
pub struct Invariance {
    /// The class, and those within it.
    classes: BTreeSet<usize>,
    known: FxHashMap<Term, bool>,
}

impl Invariance {
    pub fn new(w: &Joint, outline: &Outline, class: usize) -> Invariance {
        let mut classes = BTreeSet::new();
        for side in [Side::Src, Side::Tgt] {
            let schedules = &outline.loops[side as usize];
            for (&outer, _) in schedules.iter().filter(|(_, schedule)| schedule.class == class) {
                let within = |inner: usize| w.pair.subject(side).encloses(outer, inner);
                classes.extend(schedules.iter().filter(|(inner, _)| within(**inner)).map(|(_, inner)| inner.class));
            }
        }
        Invariance { classes, known: FxHashMap::default() }
    }

    pub fn holds(&mut self, w: &World, term: Term) -> bool {
        let t = w.t;
        for part in t.reachable(&[term], |part| !self.known.contains_key(&part)) {
            let varies = t.as_apply(part).is_some_and(|(symbol, _)| {
                let info = t.symbol_info(symbol);
                info.marks & mark::UNDEF != 0
                    || match w.symbols.lifespan(&info.name) {
                        Lifespan::Run => false,
                        Lifespan::Trip => true,
                        Lifespan::Step(class) => self.classes.contains(&class),
                    }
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
    pub fn grow(&mut self, w: &mut Joint, sides: [&Behaviour; 2], exact: bool) -> Option<bool> {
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

    fn grow_values(&mut self, w: &mut Joint, side: Side, summary: &Summary, src: &Behaviour) -> Option<bool> {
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
    fn grow_writes(&mut self, w: &mut Joint, class: usize, sides: [&Behaviour; 2], exact: bool) -> bool {
        let mut invariance = Invariance::new(w, self, class);
        let summaries = sides.map(|side| side.summaries.iter().filter(|summary| summary.class == class).collect_vec());
        let mut found: BTreeMap<ObjectId, [Vec<Written>; 2]> = BTreeMap::new();
        for (side, summary) in (0..2).flat_map(|side| summaries[side].iter().map(move |summary| (side, summary))) {
            for (object, &end) in summary.end.iter().flat_map(|end| &end.nodes) {
                let writes = w.writes_between(summary.start.nodes[object], end).into_iter();
                let writes = writes.map(|write| write.keeping(|term| exact && invariance.holds(w, term)));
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
