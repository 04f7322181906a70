//! What the source is sure to do in a loop without events, and how it gets through one alone.
//!
//! The target checks for overlap, or calls `memset`, before the source has touched anything. So the source's last trip is
//! run ahead of time, once an induction has shown that it gets there. What that trip needs is a fact from the start.

use std::rc::Rc;

use itertools::Itertools;
use tv_integers::{Cond, Sum};
use tv_parser::ir::ValueId;

use super::recurrences::{Bound, Exit, MOST, Recurrences, any_trips};
use super::{MOST_LEAD, MOST_TRIPS, Path, Paths, Proof, Step};
use crate::trips::machine::{Arrival, Cursor, Known, Lanes, Reach, View};
use crate::trips::text::{Loop, Role};
use crate::{Result, Side};

/// The source makes the trips from zero to `last` and then leaves the loop, or is undefined.
///
/// So `last` is solid: if it differed between uses of undef, the earliest of those trips would branch on undef.
pub(super) struct Count<'c> {
    pub last: Sum,
    /// With the formulas that hold.
    pub recurrences: Recurrences<'c>,
}

impl<'m> Proof<'m, '_> {
    pub(super) fn foresee(&mut self, path: &mut Path<'m>) -> Result<()> {
        let Some(cycle) =
            self.cycle(path, Side::Src).filter(|_| path.count.is_none() && !path.sides[Side::Src].is_back)
        else {
            return Ok(());
        };
        path.count = Some(None);
        let mut ahead = path.known.clone();
        self.machine.leg(&mut ahead, Side::Src, &path.sides[Side::Src], None, Reach::Within(cycle))?;
        path.known.learn(ahead);
        if !cycle.is_innermost
            || self.machine.texts[Side::Src].has_events(cycle)
            || self.machine.may_branch_on_undef(&mut path.known)
        {
            return Ok(());
        }
        let recurrences = self.recurrences(path, Side::Src, cycle);
        for Exit { last, is_hit, compared } in recurrences.exits(&mut self.machine, &mut path.known) {
            if !self.machine.with(&mut path.known).glance(is_hit) {
                // A loop that steps over its end may go on until it is undefined.
                let (mut missed, far) = (path.known.clone(), self.machine.values.algebra.constant(1 << 64));
                self.machine.with(&mut missed).assume(!is_hit);
                let Some((_, mut ahead)) = self.count(&mut missed, recurrences.clone(), far)? else { continue };
                if !self.machine.with(&mut ahead).prove(Cond::FALSE) {
                    continue;
                }
                self.machine.with(&mut path.known).assume(is_hit);
            }
            let Some((count, ahead)) = self.count(&mut path.known, recurrences.clone(), last)? else { continue };
            path.known.learn(ahead);
            if let Some(compared) = compared
                && self.machine.values.combine(&mut path.known, &compared, 0).is_some()
            {
                for value in compared {
                    if self.machine.with(&mut path.known).glance_not_poison(value) {
                        self.machine.demand_defined(&mut path.known, Side::Src, Cond::TRUE, value);
                    }
                }
            }
            path.count = Some(Some(Rc::new(count)));
            break;
        }
        Ok(())
    }

    pub(super) fn recurrences(&mut self, path: &mut Path<'m>, side: Side, cycle: &'m Loop) -> Recurrences<'m> {
        Recurrences::guess(&mut self.machine, &mut path.known, side, cycle, &path.sides[side])
    }

    /// The source after so many trips, with anything for what has no formula.
    pub(super) fn after(&mut self, known: &mut Known, recurrences: &Recurrences, trips: Sum) -> Result<Cursor> {
        let (text, mut cursor) = (&self.machine.texts[Side::Src], recurrences.cursor.clone());
        for phi in text.phis(recurrences.cycle.header) {
            let sorts = self.machine.sorts(phi.ty)?.into_iter();
            cursor
                .registers
                .insert(phi.value, sorts.map(|sort| self.machine.values.symbol(sort, None, false, true)).collect());
        }
        cursor.registers.extend(recurrences.values(&mut self.machine, known, trips));
        if text.writes(recurrences.cycle, &known.hoisted) {
            cursor.memory = self.machine.any_memory();
        }
        known.forget_choices();
        Ok(cursor)
    }

    /// Guesses that counters do not wrap, and that accesses do not run out of their objects.
    fn bounds(&mut self, known: &mut Known, recurrences: &Recurrences) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for ((first, step), view) in
            recurrences.steps(&self.machine).into_iter().cartesian_product([View::Signed, View::Unsigned])
        {
            let mut c = self.machine.with(known);
            let (number, (low, high)) = (c.number(view, first), view.limits(c.values[first].sort.width()));
            let limit = c.algebra().constant(if step > 0 { high } else { -low });
            bounds.push(Bound { base: c.algebra().add_scaled(limit, -step.signum(), number), step: step.abs() });
        }
        for (_, inst, role) in self.machine.texts[Side::Src].body(recurrences.cycle) {
            let Role::Transfer(transfer) = role else { continue };
            let motion = recurrences.motion(&mut self.machine, known, inst.op.operands()[transfer.pointer]);
            let Some((first, step)) = motion.filter(|motion| motion.1 != 0) else { continue };
            let mut c = self.machine.with(known);
            let (address, [start, end]) = (c.number(View::Unsigned, first), c.values.extent(c.values[first].object));
            let room = if step > 0 { c.algebra().sub(end, address) } else { c.algebra().sub(address, start) };
            bounds.push(Bound { base: c.algebra().offset(room, step.abs()), step: step.abs() });
        }
        bounds.into_iter().unique_by(|bound| (bound.base, bound.step)).collect()
    }

    /// Shows that the source gets to the trip `last`, and gives what is known once it has made that.
    fn count(
        &mut self,
        known: &mut Known,
        mut recurrences: Recurrences<'m>,
        last: Sum,
    ) -> Result<Option<(Count<'m>, Known)>> {
        let mut bounds = self.bounds(known, &recurrences);
        let mut c = self.machine.with(known);
        let is_count = c.algebra().within(last, 0, MOST - 1);
        if !c.prove(is_count) {
            return Ok(None);
        }
        // One that the count implies says nothing.
        bounds.retain(|bound| {
            let [at_first, at_last] = [Sum::ZERO, last].map(|trips| bound.at(&mut c, trips));
            !c.glance(at_last) && c.glance(at_first)
        });
        loop {
            let (trips, mut ahead) = (any_trips(&mut self.machine), known.clone());
            let is_before = self.machine.values.algebra.less(trips, last);
            self.machine.with(&mut ahead).assume(is_before);
            let (rounds, exits) = self.trip(&mut ahead, &recurrences, &bounds, trips)?;
            if !exits.iter().all(|exit| self.machine.with(&mut ahead).prove(!exit.guard)) {
                return Ok(None);
            }
            let (later, before) = (self.machine.values.algebra.offset(trips, 1), bounds.len());
            let expected = recurrences.values(&mut self.machine, &mut ahead, later);
            let mut c = self.machine.with(&mut ahead);
            bounds.retain(|bound| {
                let holds = bound.at(&mut c, later);
                c.glance(holds)
            });
            let mut is_wrong = |(phi, expected): &(ValueId, Lanes)| {
                let lanes = rounds.iter().flat_map(|round| round.cursor.registers[phi].iter().zip(expected.iter()));
                !lanes.into_iter().all(|(&found, &expected)| c.refines(found, expected))
            };
            let wrong = expected.iter().filter(|one| is_wrong(one)).map(|one| one.0).collect_vec();
            if wrong.is_empty() && bounds.len() == before {
                break;
            }
            wrong.into_iter().for_each(|phi| recurrences.forget(phi));
        }
        let mut ahead = known.clone();
        let (rounds, _) = self.trip(&mut ahead, &recurrences, &bounds, last)?;
        let is_final = rounds.iter().all(|round| self.machine.with(&mut ahead).prove(!round.guard));
        Ok(is_final.then(|| (Count { last, recurrences }, ahead)))
    }

    /// Runs one trip, and gives the ways round the loop and those out of it.
    fn trip(
        &mut self,
        known: &mut Known,
        recurrences: &Recurrences,
        bounds: &[Bound],
        trips: Sum,
    ) -> Result<(Vec<Arrival>, Vec<Arrival>)> {
        let mut c = self.machine.with(known);
        for bound in bounds {
            let holds = bound.at(&mut c, trips);
            c.assume(holds);
        }
        let (cursor, cycle) = (self.after(known, recurrences, trips)?, recurrences.cycle);
        let arrivals = self.machine.leg(known, Side::Src, &cursor, None, Reach::Within(cycle))?;
        Ok(arrivals.into_iter().partition(|arrival| arrival.cursor.block == cycle.header))
    }

    /// Takes the source on in a loop while the target stands still.
    pub(super) fn source_alone(&mut self, path: &mut Path<'m>, cycle: &'m Loop) -> Step<Paths<'m>> {
        let text = &self.machine.texts[Side::Src];
        let is_idle = cycle.is_innermost && !text.writes(cycle, &path.known.hoisted);
        let recurrences = self.recurrences(path, Side::Src, cycle);
        let exits = recurrences.exits(&mut self.machine, &mut path.known);
        let mut c = self.machine.with(&mut path.known);
        let most = exits.iter().filter_map(|exit| c.values.algebra.as_constant(exit.last)).min();
        let is_short = most.is_some_and(|most| most < MOST_TRIPS.into())
            || exits.iter().any(|exit| {
                let is_long = c.algebra().at_least(exit.last, 2 * i128::from(MOST_LEAD));
                c.glance(!is_long)
            });
        let count = path.count.clone().flatten();
        let has_formulas = |count: &Rc<Count>| count.recurrences.count() == text.phis(cycle.header).count();
        match count.filter(|count| is_idle && (!is_short || has_formulas(count))) {
            Some(count) => self.leap(path.clone(), &count.recurrences, count.last),
            None if is_short => self.run_out(path.clone(), cycle),
            None if is_idle && cycle.must_progress && !path.sides[Side::Src].is_back => {
                self.leap(path.clone(), &recurrences.without_formulas(), Sum::ZERO)
            }
            None if path.lead < MOST_LEAD => self.run(Path { lead: path.lead + 1, ..path.clone() }, Side::Src, None),
            None => self.stuck(path, "only the source has a loop", String::new()),
        }
    }

    /// Takes the source through the trip in which it leaves a loop that changes no memory.
    pub(super) fn leap(&mut self, mut path: Path<'m>, recurrences: &Recurrences, last: Sum) -> Step<Paths<'m>> {
        if self.machine.texts[Side::Src].exposes(recurrences.cycle) {
            return self.stuck(&path, "a loop that exposes a pointer is left out", String::new());
        }
        // The target may have kept the first trip.
        let (mut first, mark) = (path.known.clone(), path.known.mark());
        self.machine.leg(&mut first, Side::Src, &path.sides[Side::Src], None, Reach::Within(recurrences.cycle))?;
        if first.is_repeatable(mark) {
            path.known = first;
        }
        path.sides[Side::Src] = self.after(&mut path.known, recurrences, last)?;
        // Those trips are no laps of a loop that is paired.
        for (laps, head) in path.laps.iter_mut().zip(&self.heads) {
            *laps = laps.filter(|_| head.cycles[Side::Src].header != recurrences.cycle.header);
        }
        let mut paths = self.run(path, Side::Src, None)?;
        paths.retain(|path| !recurrences.cycle.contains(path.sides[Side::Src].block));
        Ok(paths)
    }

    /// Runs the source's trips one by one, until it comes to another stop.
    fn run_out(&mut self, path: Path<'m>, cycle: &Loop) -> Step<Paths<'m>> {
        let (mut pending, mut paths) = (vec![(path, 0)], Vec::new());
        while let Some((path, trips)) = pending.pop() {
            if trips > MOST_TRIPS {
                return self.stuck(&path, "only the source has a loop", String::new());
            }
            for path in self.run(path, Side::Src, None)? {
                match self.cycle(&path, Side::Src) {
                    Some(own) if own.header == cycle.header => pending.push((path, trips + 1)),
                    _ => paths.push(path),
                }
            }
        }
        Ok(paths)
    }
}
