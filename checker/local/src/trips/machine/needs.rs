//! That what the target does is defined, because of what the source does.
//!
//! Each lane that the target accesses, the source must access too between the same events: in the same way, through the
//! same object, and with a tag that says no less. Alias scopes that only the target has are promises about every two of
//! its accesses in a run, and are shown from the facts of both.

use std::rc::Rc;

use itertools::Itertools;
use tv_integers::{Cond, Facts, Sum};

use super::memory::Access;
use super::values::Val;
use super::{Known, Machine};
use crate::tag::Tag;
use crate::{Result, Side};

#[derive(Clone, Copy)]
pub(super) enum Need {
    True(Cond),
    /// The target comes to `unreachable` if this holds.
    Trap(Cond),
    /// Where the guard holds, the value is solid: by the second condition, or by what is learnt later.
    Solid(Cond, Val, Cond),
    /// With whether its scopes have been noted.
    Access(Access, bool),
    /// The source has exposed this object under this guard.
    Exposed(Cond, Sum),
}

/// The accesses with new scopes of one leg of the target.
#[derive(Clone)]
pub(crate) struct Promises {
    facts: Rc<Facts>,
    /// Unknowns from this age on may have other values each time that the leg runs.
    since: u32,
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    start: Sum,
    size: u64,
    tag: Tag,
    is_write: bool,
}

impl Machine<'_, '_> {
    /// The side is undefined unless the condition holds where the guard does.
    pub fn demand(&mut self, known: &mut Known, side: Side, guard: Cond, condition: Cond) {
        let demand = self.values.algebra.or(!guard, condition);
        match side {
            _ if demand == Cond::TRUE => {}
            Side::Src => self.with(known).assume(demand),
            Side::Tgt => known.needs.push(Need::True(demand)),
        }
    }

    pub fn demand_defined(&mut self, known: &mut Known, side: Side, guard: Cond, value: Val) {
        if side == Side::Src {
            return self.values.define(known, guard, value);
        }
        self.demand(known, side, guard, !self.values[value].poison);
        if self.values.has_leaves(value) {
            let (bits, sort) = (self.values[value].bits, self.values[value].sort);
            let is_constant = self.values.algebra.as_constant(bits).is_some();
            let steady = known.steady.get(&(bits, sort)).copied().unwrap_or(Cond::FALSE);
            known.needs.push(Need::Solid(guard, value, if is_constant { Cond::TRUE } else { steady }));
        }
    }

    /// Shows what it can of the needs, and says of the first that is left what it is.
    pub fn settle(&mut self, known: &mut Known) -> Result<Option<String>> {
        let needs = std::mem::take(&mut known.needs);
        for (index, &need) in needs.iter().enumerate() {
            self.poll()?;
            if !self.is_met(known, need) {
                known.needs = needs[index..].to_vec();
                let algebra = &self.values.algebra;
                return Ok(Some(match need {
                    Need::True(condition) | Need::Trap(condition) => algebra.show_condition(condition, 4),
                    Need::Solid(_, value, _) => format!("solid {}", self.values.show(value)),
                    Need::Access(access, _) => format!("access at {}", algebra.show(access.place.address, 3)),
                    Need::Exposed(_, object) => format!("exposed {}", algebra.show(object, 1)),
                }));
            }
        }
        Ok(None)
    }

    /// Whether the target's latest leg surely comes to some stop.
    pub fn avoids_traps(&mut self, known: &mut Known) -> bool {
        let traps = known.needs.extract_if(.., |need| matches!(need, Need::Trap(_))).collect_vec();
        traps.into_iter().all(|trap| self.is_met(known, trap))
    }

    /// Whether some facts may hold only for some uses of undef, because the target has branched on what may not be solid.
    pub fn may_branch_on_undef(&mut self, known: &mut Known) -> bool {
        let open = known.needs.iter().copied().filter(|need| matches!(need, Need::Solid(..))).collect_vec();
        !open.into_iter().all(|need| self.is_met(known, need))
    }

    fn is_met(&mut self, known: &mut Known, need: Need) -> bool {
        let (guard, ways) = match need {
            Need::True(condition) => (Cond::TRUE, vec![condition]),
            Need::Trap(condition) => (condition, Vec::new()),
            Need::Solid(guard, value, steady) => (guard, vec![steady, self.values.solidity(known, value)]),
            Need::Access(access, _) => return self.is_allowed(known, access),
            Need::Exposed(guard, object) => {
                (guard, known.exposed.iter().filter(|one| one.1 == object).map(|one| one.0).collect())
            }
        };
        let is_met = self.values.algebra.any(ways);
        self.with(known).prove_if(guard, is_met)
    }

    fn is_allowed(&mut self, known: &mut Known, wanted: Access) -> bool {
        let (place, tag) = (wanted.place, self.old_part(wanted.place.tag));
        let fits = |made: &&Access| {
            made.is_write == wanted.is_write
                && made.place.size >= place.size
                && self.context.tags.implies(made.place.tag, tag)
        };
        let fitting = known.accesses.iter().filter(fits).copied().collect_vec();
        let is_there = |made: &&Access| (made.place.address, made.place.object) == (place.address, place.object);
        let mut c = self.with(known);
        let mut covers = |made: Vec<Cond>| {
            let made = c.algebra().any(made);
            made != Cond::FALSE && c.prove_if(wanted.guard, made)
        };
        if covers(
            fitting.iter().filter(is_there).filter(|made| made.align >= wanted.align).map(|made| made.guard).collect(),
        ) {
            return true;
        }
        let is_covered =
            place.size == 0 || covers(fitting.iter().filter(is_there).map(|made| made.guard).collect()) || {
                let ways = fitting.iter().rev().take(16).map(|made| {
                    let is_same = [
                        c.congruent(made.place.address, place.address, 64),
                        c.algebra().equal(made.place.object, place.object),
                    ];
                    c.algebra().all(is_same.into_iter().chain([made.guard]))
                });
                let ways = ways.collect_vec();
                let made = c.algebra().any(ways);
                c.prove_if(wanted.guard, made)
            };
        let made = c
            .known
            .accesses
            .iter()
            .rev()
            .filter(|made| made.place.object == place.object)
            .take(16)
            .copied()
            .collect_vec();
        let mut aligned = |access: &Access| {
            let rest = c.algebra().residue(access.place.address, 0, access.align.into());
            let is_off = c.algebra().at_least(rest, 1);
            !c.algebra().and(access.guard, is_off)
        };
        let (given, goal) = (made.iter().map(&mut aligned).collect_vec(), aligned(&wanted));
        let given = c.algebra().all(given);
        is_covered && c.prove_if(given, goal)
    }

    /// The tag without the scopes that only the target has.
    pub fn old_part(&mut self, tag: Tag) -> Tag {
        self.context.tags.without_scopes(tag, |scope| !self.scopes.contains(&scope))
    }

    /// Notes what the accesses of the target's latest leg promise.
    pub(super) fn note_promises(&mut self, known: &mut Known) {
        let mut hulls: Vec<((Sum, Tag, bool), i128, i128)> = Vec::new();
        for need in &mut known.needs {
            let Need::Access(Access { place, is_write, .. }, is_noted @ false) = need else { continue };
            *is_noted = true;
            if place.size > 0 && self.old_part(place.tag) != place.tag {
                let (part, start) = self.values.algebra.split(place.address);
                let (key, end) = ((part, place.tag, *is_write), start + i128::from(place.size));
                match hulls.iter_mut().find(|hull| hull.0 == key && (hull.1 - start).abs() < 1 << 20) {
                    Some(hull) => *hull = (key, hull.1.min(start), hull.2.max(end)),
                    None => hulls.push((key, start, end)),
                }
            }
        }
        let algebra = &mut self.values.algebra;
        let since = self.loop_age.unwrap_or(algebra.now());
        let span = |((part, tag, is_write), start, end)| Span {
            start: algebra.offset(part, start),
            size: (end - start) as u64,
            tag,
            is_write,
        };
        let spans = hulls.into_iter().map(span).collect_vec();
        if !spans.is_empty() {
            self.promises.push(Promises { facts: Rc::new(known.facts.clone()), since, spans });
        }
    }

    /// Whether no two accesses of the target overlap that only its new scopes keep apart.
    pub fn keeps_promises(&mut self) -> Result<bool> {
        let all = std::mem::take(&mut self.promises);
        for (first, second) in
            all.iter().enumerate().flat_map(|(index, one)| all[index..].iter().map(move |other| (one, other)))
        {
            let mut pairs = first.spans.iter().cartesian_product(&second.spans).collect_vec();
            pairs.retain(|(a, b)| {
                let [x, y] = [a.tag, b.tag].map(|tag| self.old_part(tag));
                let tags = &self.context.tags;
                // A declaration may have come between the two, and made its scope another.
                let is_old = tags.separated(x, y, |scope| !self.declared.contains(&scope));
                let is_new = tags.separated(a.tag, b.tag, |scope| !self.declared.contains(&scope))
                    || tags.separated(a.tag, b.tag, |_| true) && !tags.separated(x, y, |_| true);
                (a.is_write || b.is_write) && is_new && !is_old
            });
            if pairs.is_empty() {
                continue;
            }
            let (mut facts, starts) = (Facts::clone(&first.facts), pairs.iter().map(|pair| pair.1.start).collect_vec());
            let copies =
                facts.assume_copy(&mut self.values.algebra, &second.facts, first.since.min(second.since), &starts);
            for ((a, b), copy) in pairs.into_iter().zip(copies) {
                self.poll()?;
                let misses = self.miss((a.start, a.size), (copy, b.size));
                if !facts.prove(&mut self.values.algebra, misses) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
