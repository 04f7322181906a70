//! Keeps the two sides in step, and so builds a simulation of the target by the source.
//!
//! A *path* has each side at a stop. Events are passed together. At the header of a loop of the target, one trip is
//! paired with a fixed number of the source's; the source may then stay in its loop when the target leaves, and go on
//! with the target's next loop. The source always runs first, so that what it needs is known when the target runs.

mod events;
mod foresight;
mod heads;
mod idioms;
mod merge;
mod recurrences;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use tv_integers::Cond;
use tv_parser::ir::BlockId;

use self::foresight::Count;
use self::heads::{Head, Lesson};
use super::machine::{Arrival, Cursor, Known, Machine, Reach};
use super::text::{Loop, Role};
use crate::{Gap, Result, Side};

/// How often one side may pass a header while the other stands still, unless its trips are counted by a constant.
const MOST_LEAD: u32 = 9;
/// The most trips of the source for one of the target, or for none.
const MOST_TRIPS: u32 = 1024;

/// Where paths that have come to the same stops become one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merging {
    Everywhere,
    InCrowds,
}

#[derive(Clone)]
struct Path<'p> {
    sides: [Cursor; 2],
    known: Known,
    /// For each open head, how often the source has come back to its header; nothing once it has left that loop.
    laps: Vec<Option<u32>>,
    /// What has been foreseen of the loop that the source is about to enter, once that has been tried.
    count: Option<Option<Rc<Count<'p>>>>,
    /// How often one side has moved since the other did.
    lead: u32,
    /// How often two loops could not be paired after the target had come round its own.
    unpaired: u32,
}

enum Setback {
    /// Less is to be assumed at the head of this depth.
    Learnt(usize),
    /// Another guess might help.
    Stuck(Gap),
    Final(Gap),
}

impl From<Gap> for Setback {
    fn from(gap: Gap) -> Setback {
        Setback::Final(gap)
    }
}

type Paths<'p> = Vec<Path<'p>>;
type Step<T> = std::result::Result<T, Setback>;

pub(super) struct Proof<'m, 'a> {
    machine: Machine<'m, 'a>,
    merging: Merging,
    /// The loops that are being proved, outermost first.
    heads: Vec<Head<'m>>,
    lessons: FxHashSet<Lesson>,
    /// Some run of the source gets to an end, or round a loop.
    is_meaningful: bool,
    /// Where the likeliest guess stopped, if another was tried after it.
    first_gap: Option<Gap>,
    pub has_merged: bool,
}

impl<'m, 'a> Proof<'m, 'a> {
    pub fn new(machine: Machine<'m, 'a>, merging: Merging) -> Self {
        let (heads, lessons) = Default::default();
        Proof { machine, merging, heads, lessons, is_meaningful: false, first_gap: None, has_merged: false }
    }

    pub fn finish(&mut self) -> Result<()> {
        let start = self.start()?;
        let blocks = start.sides.each_ref().map(|cursor| cursor.block);
        match self.advance(start, [None; 2]).and_then(|paths| self.region(paths, None)) {
            Err(Setback::Stuck(gap)) => Err(self.first_gap.take().unwrap_or(gap)),
            Err(Setback::Final(gap)) => Err(gap),
            Err(Setback::Learnt(_)) => unreachable!("only an open head learns"),
            Ok(_) if self.machine.correlation.matters() => Err(Gap::Construct("lanes that share one use of undef")),
            Ok(_) if !self.machine.keeps_promises()? => {
                Err(Gap::Unproved { what: "accesses in new alias scopes may overlap", blocks, goal: String::new() })
            }
            Ok(_) => self.machine.poll().and(if self.is_meaningful { Ok(()) } else { Err(Gap::Vacuous) }),
        }
    }

    /// The loop whose header the side is at.
    fn cycle(&self, path: &Path<'m>, side: Side) -> Option<&'m Loop> {
        self.machine.texts[side].flow.loop_at(path.sides[side].block).filter(|_| path.sides[side].event.is_none())
    }

    /// Where the path stands, for the log.
    fn show(&self, path: &Path<'m>) -> String {
        let [src, tgt] = Side::BOTH.map(|side| {
            let Cursor { block, event, .. } = path.sides[side];
            format!("%{} {event:?}", self.machine.texts[side].function.block(block).name)
        });
        format!("{src}, {tgt}, laps {:?}, work {}", path.laps, self.machine.values.algebra.work)
    }

    fn stuck<T>(&self, path: &Path<'m>, what: &'static str, goal: String) -> Step<T> {
        log::debug!("stuck {}: {what}: {goal}", self.show(path));
        Err(Setback::Stuck(Gap::Unproved { what, blocks: path.sides.each_ref().map(|cursor| cursor.block), goal }))
    }

    /// Follows the paths until they end, and gives those on which the target leaves the loop.
    fn region(&mut self, mut new: Paths<'m>, within: Option<&Loop>) -> Step<Paths<'m>> {
        let (mut waiting, mut exits) = (BTreeMap::<_, Paths<'m>>::new(), Vec::new());
        loop {
            while let Some(mut path) = new.pop() {
                let target = &path.sides[Side::Tgt];
                match within {
                    Some(cycle) if !cycle.contains(target.block) => exits.push(path),
                    Some(cycle) if target.block == cycle.header && target.event.is_none() => {
                        new.extend(self.unless_unreachable(&mut path, Self::come_round)?);
                    }
                    _ => waiting.entry(self.key(&path)).or_default().push(path),
                }
            }
            let Some((_, paths)) = waiting.pop_first() else { return Ok(exits) };
            for mut path in self.merge(paths)? {
                new.extend(self.unless_unreachable(&mut path, Self::step)?);
            }
        }
    }

    /// Paths with the same key may be merged, and those with the least go on first.
    fn key(&self, path: &Path<'m>) -> impl Ord + use<> {
        let place = |side: Side| (self.machine.texts[side].flow.rank(path.sides[side].block), path.sides[side].event);
        let is_resumed = path.sides[Side::Src].is_back && path.sides[Side::Src].event.is_none();
        (place(Side::Tgt), place(Side::Src), is_resumed, path.laps.clone(), path.known.hoisted.clone())
    }

    /// Forgives a step that got stuck, if no run gets there. A step changes its path only by learning facts.
    fn unless_unreachable(
        &mut self,
        path: &mut Path<'m>,
        step: impl FnOnce(&mut Self, &mut Path<'m>) -> Step<Paths<'m>>,
    ) -> Step<Paths<'m>> {
        match step(self, path) {
            Err(Setback::Stuck(_)) if self.is_unreachable(path) => Ok(Vec::new()),
            other => other,
        }
    }

    /// Whether no run gets here in which the source is defined.
    fn is_unreachable(&mut self, path: &mut Path<'m>) -> bool {
        self.machine.with(&mut path.known).prove(Cond::FALSE)
    }

    fn step(&mut self, path: &mut Path<'m>) -> Step<Paths<'m>> {
        log::debug!("step {}", self.show(path));
        // A step copies what is known.
        self.machine.values.algebra.work += path.known.size();
        self.foresee(path)?;
        match Side::BOTH.map(|side| self.cycle(path, side)) {
            _ if self.machine.is_paused(&path.sides[Side::Tgt]) => self.catch_up(path),
            [None, None] => self.event(path),
            [Some(cycle), None] => match self.idiom(path, cycle)? {
                Some(paths) => Ok(paths),
                None => self.source_alone(path, cycle),
            },
            [None, Some(_)] if path.lead < MOST_LEAD => {
                self.run(Path { lead: path.lead + 1, ..path.clone() }, Side::Tgt, None)
            }
            [None, Some(_)] => self.stuck(path, "only the target has a loop", String::new()),
            [Some(src), Some(tgt)] => self.meet_loops(path, [src, tgt]),
        }
    }

    /// Gives the source a trip in which to make the access that the target has paused at, and has the target go on.
    fn catch_up(&mut self, path: &Path<'m>) -> Step<Paths<'m>> {
        let place = |path: &Path| (path.sides[Side::Tgt].block, path.sides[Side::Tgt].event);
        let Role::Transfer(transfer) = &self.machine.texts[Side::Tgt].at((place(path).0, place(path).1.unwrap_or(0))).1
        else {
            unreachable!("the target pauses only at an access")
        };
        let (lanes, lead) = (self.machine.sorts(&transfer.ty)?.len() as u32, path.lead + 1);
        if self.cycle(path, Side::Src).is_none() || lead > lanes + MOST_LEAD {
            let paths = self.run(Path { lead: MOST_TRIPS, ..path.clone() }, Side::Tgt, None)?;
            return Ok(paths.into_iter().map(|path| Path { lead: 0, ..path }).collect());
        }
        let mut paths = Vec::new();
        for mut ahead in self.run(path.clone(), Side::Src, None)? {
            self.foresee(&mut ahead)?;
            let moved = self.run(ahead, Side::Tgt, None)?.into_iter();
            paths.extend(moved.map(|own| Path { lead: if place(&own) == place(path) { lead } else { 0 }, ..own }));
        }
        Ok(paths)
    }

    /// Moves both sides on from their stops. The source makes as many trips as one of the target stands for.
    fn advance(&mut self, path: Path<'m>, edges: [Option<BlockId>; 2]) -> Step<Paths<'m>> {
        let (mut pending, mut paths) = (self.run(Path { lead: 0, ..path }, Side::Src, edges[Side::Src])?, Vec::new());
        while let Some(mut path) = pending.pop() {
            let is_behind = self.heads.last().is_some_and(|head| {
                let is_there =
                    self.cycle(&path, Side::Src).is_some_and(|cycle| cycle.header == head.cycles[Side::Src].header);
                is_there && path.laps.last().copied().flatten().is_some_and(|laps| laps < head.trips)
            });
            if is_behind {
                pending.extend(self.run(path, Side::Src, None)?);
            } else {
                self.foresee(&mut path)?;
                paths.extend(self.run(path, Side::Tgt, edges[Side::Tgt])?);
            }
        }
        Ok(paths)
    }

    /// Runs one leg of a side, and gives a path for each stop that it may come to.
    fn run(&mut self, mut path: Path<'m>, side: Side, edge: Option<BlockId>) -> Step<Paths<'m>> {
        // The target may have unrolled trips of the loop that the source waits at. Each is run after the source's.
        let awaited = self.cycle(&path, Side::Src).filter(|cycle| side == Side::Tgt && cycle.is_innermost);
        let awaited = awaited.filter(|_| path.lead < MOST_TRIPS);
        let mark = path.known.mark();
        let arrivals = self.leg(&mut path, side, edge, awaited.map_or(Reach::Stops, Reach::Beside))?;
        if side == Side::Tgt || arrivals.len() == 1 || !path.known.is_repeatable(mark) {
            return self.arrive(path, side, arrivals);
        }
        // The target will run knowing which stop it is. So the source does again, and both leave out the same blocks.
        path.known.rewind(mark);
        let mut paths = Vec::new();
        for Arrival { guard, .. } in arrivals {
            let mut path = path.clone();
            self.machine.with(&mut path.known).follow(guard);
            let arrivals = self.leg(&mut path, side, edge, Reach::Stops)?;
            paths.extend(self.arrive(path, side, arrivals)?);
        }
        Ok(paths)
    }

    /// The arrivals that are not plainly impossible.
    fn leg(&mut self, path: &mut Path<'m>, side: Side, edge: Option<BlockId>, reach: Reach) -> Step<Vec<Arrival>> {
        let mut arrivals = self.machine.leg(&mut path.known, side, &path.sides[side], edge, reach)?;
        if arrivals.len() > 1 {
            arrivals.retain(|arrival| !self.machine.with(&mut path.known).glance(!arrival.guard));
        }
        Ok(arrivals)
    }

    fn arrive(&mut self, mut path: Path<'m>, side: Side, arrivals: Vec<Arrival>) -> Step<Paths<'m>> {
        // Where the target does not arrive, it is undefined. So that must be ruled out before any arrival is assumed.
        if !self.machine.avoids_traps(&mut path.known) {
            return self.stuck(&path, "the target may be undefined", "unreachable".to_owned());
        }
        let copies = itertools::repeat_n(path, arrivals.len());
        let arrive = |(mut path, Arrival { guard, cursor }): (Path<'m>, Arrival)| {
            self.machine.with(&mut path.known).follow(guard);
            if side == Side::Src {
                for (laps, head) in path.laps.iter_mut().zip(&self.heads) {
                    let cycle = head.cycles[Side::Src];
                    let is_round = cursor.block == cycle.header && cursor.event.is_none();
                    *laps = laps.filter(|_| cycle.contains(cursor.block)).map(|laps| laps + u32::from(is_round));
                }
                if !(cursor.is_back && cursor.event.is_none() && cursor.block == path.sides[side].block) {
                    path.known.hoisted.clear();
                }
                path.count = None;
            } else if cursor.event.is_none() {
                path.known.forget_steering();
            }
            path.sides[side] = cursor;
            path
        };
        Ok(copies.zip(arrivals).map(arrive).collect())
    }

    /// Shows that the target has been defined so far, and that its memory refines the source's.
    fn settle(&mut self, path: &mut Path<'m>) -> Step<()> {
        if let Some(goal) = self.machine.settle(&mut path.known)? {
            return self.stuck(path, "the target may be undefined", goal);
        }
        let [src, tgt] = path.sides.each_ref().map(|cursor| cursor.memory);
        if src != tgt && !self.machine.memory_refines(&mut path.known, src, tgt)? {
            return self.stuck(path, "memory differs", String::new());
        }
        Ok(())
    }
}
