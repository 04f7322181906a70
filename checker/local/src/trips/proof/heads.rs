//! Pairs one trip of a loop of the target with a fixed number of the source's, by induction.
//!
//! At the *head* both sides are at their headers, and the target has made some number of trips. Each phi is a formula of
//! that number, or else the target's are unknowns and the source's are made of those. What fails when the loop comes
//! round is never assumed again, and the proof goes back to the head.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_integers::{Cond, Sum};
use tv_parser::ir::{BinaryOp, BlockId, Flags, Op, Operand, Type, ValueId};

use super::recurrences::{Bound, MOST, Recurrences, any_trips};
use super::{MOST_LEAD, MOST_TRIPS, Path, Paths, Proof, Setback, Step};
use crate::Side;
use crate::trips::machine::{Calculator, Known, Lanes, Sort, Val, Value, View, fold};
use crate::trips::text::{Loop, Math, Operation, Phi, Recipe, Role};

/// How many trips the source may make alone before two loops are paired.
const MOST_PEELED: u32 = 2;

/// Something that is assumed of a phi at the head.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Claim {
    Formula,
    /// It is a mask of the lanes that stand for trips still to be made.
    Masks,
    /// It is solid and not poison.
    Defined,
    /// It stays in its object.
    KeepsObject,
    /// This count of its bits falls by one with each trip.
    Sheds(Math),
    /// It is the target's phi of this number.
    Same(usize),
    LastLane(usize),
    /// It is all lanes of these phis of the target, folded.
    Fold(Operation, Range<usize>),
    /// It is the first value if any of those lanes is true, and else the second.
    AnyOf(Range<usize>, [Val; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Guess {
    Phi(Side, ValueId, Claim),
    Bound(usize),
}

/// A guess that has failed for these headers and trips.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lesson([BlockId; 2], u32, Guess);

#[derive(Clone)]
pub(super) struct Head<'h> {
    pub cycles: [&'h Loop; 2],
    /// Of the source, for one of the target.
    pub trips: u32,
    /// How many the target has made.
    made: Sum,
    recurrences: [Recurrences<'h>; 2],
    /// Those of the target come first.
    claims: Vec<(Side, ValueId, Claim)>,
    bounds: Vec<(usize, Bound)>,
}

/// The values of the phis of both sides.
type Phis = [FxHashMap<ValueId, Lanes>; 2];

impl Head<'_> {
    fn lesson(&self, guess: Guess) -> Lesson {
        Lesson(self.cycles.map(|cycle| cycle.header), self.trips, guess)
    }
}

impl<'m, 'a> Proof<'m, 'a> {
    /// Both sides are at headers.
    pub(super) fn meet_loops(&mut self, path: &mut Path<'m>, cycles: [&'m Loop; 2]) -> Step<Paths<'m>> {
        let mut first = None;
        match self.settle(path) {
            Ok(()) => {
                let recurrences = Side::BOTH.map(|side| self.recurrences(path, side, cycles[side]));
                for trips in self.ratios(&recurrences) {
                    match self.pair(path, &recurrences, trips) {
                        Err(Setback::Stuck(gap)) => _ = first.get_or_insert(gap),
                        answer => return answer,
                    }
                }
            }
            Err(Setback::Stuck(gap)) => first = Some(gap),
            Err(other) => return Err(other),
        }
        // The target may have peeled the source's loop, unrolled it whole or left it out.
        let [before, after] = self.machine.texts.each_ref().map(|text| text.flow.loops.len());
        match first {
            Some(gap) if path.lead >= MOST_PEELED || !cycles[Side::Src].is_innermost && before <= after => {
                Err(Setback::Stuck(gap))
            }
            Some(gap) if path.unpaired >= MOST_LEAD => Err(Setback::Stuck(gap)),
            gap => {
                path.unpaired += u32::from(path.sides[Side::Tgt].is_back);
                self.first_gap = self.first_gap.take().or(gap);
                self.source_alone(path, cycles[Side::Src])
            }
        }
    }

    /// Guesses how many trips of the source one of the target stands for, likeliest first.
    fn ratios(&self, recurrences: &[Recurrences; 2]) -> Vec<u32> {
        let [ours, theirs] = Side::BOTH.map(|side| {
            let mut lanes = [0; 2];
            for (.., role) in self.machine.texts[side].body(recurrences[side].cycle) {
                let Role::Transfer(transfer) = role else { continue };
                lanes[usize::from(transfer.value.is_some())] +=
                    self.machine.sorts(&transfer.ty).map_or(0, |all| all.len() as i128);
            }
            (lanes, recurrences[side].steps(&self.machine).into_iter().map(|one| one.1.abs()).collect_vec())
        });
        let is_nest = recurrences.iter().any(|one| !one.cycle.is_innermost);
        let by_accesses = ours.0.into_iter().zip(theirs.0).rev().filter(|_| !is_nest);
        let by_steps = ours.1.iter().copied().chain([1]).cartesian_product(theirs.1.iter().copied()).unique();
        let ratios = by_accesses
            .chain(by_steps)
            .filter(|&(src, tgt)| src > 0 && tgt > 0 && tgt % src == 0)
            .map(|(src, tgt)| tgt / src);
        let ratios = is_nest.then_some(1).into_iter().chain(ratios).chain([1]);
        ratios
            .filter(|&ratio| ratio <= MOST_TRIPS.into())
            .map(|ratio| ratio as u32)
            .unique()
            .take(if is_nest { 2 } else { 3 })
            .collect()
    }

    fn pair(&mut self, entry: &Path<'m>, recurrences: &[Recurrences<'m>; 2], trips: u32) -> Step<Paths<'m>> {
        let (depth, promises, age) = (self.heads.len(), self.machine.promises.len(), self.machine.loop_age);
        loop {
            let mut path = entry.clone();
            self.machine.loop_age = age.or(Some(self.machine.values.algebra.now()));
            let head = self.open(&mut path, recurrences, trips)?;
            self.heads.push(head.clone());
            let answer =
                self.advance(path, [None; 2]).and_then(|paths| self.region(paths, Some(head.cycles[Side::Tgt])));
            self.heads.truncate(depth);
            self.machine.loop_age = age;
            match answer {
                Ok(exits) => return Ok(exits.into_iter().map(|path| self.leave(path, &head)).collect()),
                Err(setback) => {
                    self.machine.promises.truncate(promises);
                    if !matches!(setback, Setback::Learnt(own) if own == depth) {
                        return Err(setback);
                    }
                }
            }
        }
    }

    fn phis(&self, side: Side, head: &Head) -> Vec<Phi<'a>> {
        self.machine.texts[side].phis(head.cycles[side].header).collect()
    }

    fn current(&self, path: &Path<'m>, head: &Head) -> Phis {
        Side::BOTH.map(|side| {
            self.phis(side, head)
                .iter()
                .map(|phi| (phi.value, path.sides[side].registers[&phi.value].clone()))
                .collect()
        })
    }

    /// Makes the guesses that hold on the way in, and puts the path in the state that they describe.
    fn open(&mut self, path: &mut Path<'m>, recurrences: &[Recurrences<'m>; 2], trips: u32) -> Step<Head<'m>> {
        let (cycles, made) = (recurrences.each_ref().map(|one| one.cycle), any_trips(&mut self.machine));
        let mut head =
            Head { cycles, trips, made, recurrences: recurrences.clone(), claims: Vec::new(), bounds: Vec::new() };
        let mut bounds = Vec::new();
        for (side, step) in [(Side::Tgt, 1), (Side::Src, trips.into())] {
            bounds.extend(
                recurrences[side]
                    .exits(&mut self.machine, &mut path.known)
                    .iter()
                    .map(|exit| Bound { base: exit.last, step }),
            );
            for phi in self.phis(side, &head) {
                if self.lessons.contains(&head.lesson(Guess::Phi(side, phi.value, Claim::Formula))) {
                    head.recurrences[side].forget(phi.value);
                }
            }
        }
        for (number, bound) in bounds.into_iter().enumerate() {
            let mut c = self.machine.with(&mut path.known);
            let holds = bound.at(&mut c, Sum::ZERO);
            if c.glance(holds) && !self.lessons.contains(&head.lesson(Guess::Bound(number))) {
                head.bounds.push((number, bound));
            }
        }
        let mut first = self.current(path, &head);
        for side in [Side::Tgt, Side::Src] {
            for phi in self.phis(side, &head) {
                for group in self.candidates(&mut path.known, &head, side, phi) {
                    let claims = group.into_iter().map(|claim| (side, phi.value, claim));
                    let mut claims = claims
                        .filter(|(side, phi, claim)| {
                            !self.lessons.contains(&head.lesson(Guess::Phi(*side, *phi, claim.clone())))
                        })
                        .collect_vec()
                        .into_iter();
                    let Some(claim) =
                        claims.find(|claim| self.holds(&mut path.known, &head, claim, Sum::ZERO, &mut first))
                    else {
                        continue;
                    };
                    let is_whole = !matches!(claim.2, Claim::Defined | Claim::KeepsObject | Claim::Sheds(_));
                    head.claims.push(claim);
                    if is_whole {
                        break;
                    }
                }
            }
        }
        self.assume(path, &head)?;
        Ok(head)
    }

    /// What to try for a phi. Of each group the first that holds is taken, and one that gives its whole value ends the search.
    fn candidates(&mut self, known: &mut Known, head: &Head, side: Side, phi: Phi) -> Vec<Vec<Claim>> {
        let (text, theirs) = (&self.machine.texts[side], self.phis(Side::Tgt, head));
        let arms = if side == Side::Src { self.arms(known, head, phi.value) } else { Vec::new() };
        let mut groups = vec![vec![Claim::Formula]];
        if side == Side::Tgt {
            groups.push(if *phi.ty.scalar() == Type::Int(1) { vec![Claim::Masks] } else { Vec::new() });
            if phi.ty.scalar() == phi.ty || *phi.ty.scalar() == Type::Int(1) {
                let counts =
                    text.function.insts().filter_map(|inst| inst.op.call()?.callee_name()?.strip_prefix("llvm.ct"));
                let sheds = counts.filter_map(|name| {
                    [("pop", Math::Ctpop), ("lz", Math::Ctlz), ("tz", Math::Cttz)]
                        .into_iter()
                        .find(|one| name.starts_with(one.0))
                });
                groups.extend([
                    vec![Claim::Defined],
                    vec![Claim::KeepsObject],
                    sheds.map(|one| Claim::Sheds(one.1)).unique().collect(),
                ]);
            }
            return groups;
        }
        let has = |number: usize, wanted: &Claim| {
            head.claims.iter().any(|one| (one.0, one.1, &one.2) == (Side::Tgt, theirs[number].value, wanted))
        };
        let is_taken = |number: usize| {
            has(number, &Claim::Formula)
                || head.claims.iter().any(|one| match &one.2 {
                    Claim::Same(own) | Claim::LastLane(own) => *own == number,
                    Claim::Fold(_, range) | Claim::AnyOf(range, _) => range.contains(&number),
                    _ => false,
                })
        };
        // A name that is a number says nothing, but passes keep the order of phis.
        let name = |side: Side, phi: &Phi| {
            Some(&self.machine.texts[side].function.values[phi.value.0 as usize])
                .filter(|name| name.parse::<u32>().is_err())
        };
        let alike = (0..theirs.len()).filter(|&number| theirs[number].ty.scalar() == phi.ty.scalar());
        let is_namesake = |number: usize| name(Side::Tgt, &theirs[number]) == name(side, &phi);
        let alike = alike.sorted_by_key(|&number| (is_taken(number), !is_namesake(number))).collect_vec();
        let irregular = |side: Side| self.phis(side, head).len() - head.recurrences[side].count();
        let has_copies = irregular(Side::Tgt) > irregular(Side::Src);
        let mut claims = Vec::new();
        let operations = self.updates(head.cycles[side], phi.value);
        for &number in &alike {
            let lanes = self.machine.sorts(theirs[number].ty).map_or(1, |all| all.len().max(1));
            let copies = number..number + head.trips as usize / lanes;
            let is_group = has_copies
                && theirs
                    .get(copies.clone())
                    .is_some_and(|all| all.len() > 1 && all.iter().all(|one| one.ty == theirs[number].ty));
            let is_scalar = phi.ty.scalar() == phi.ty;
            let groups = is_group
                .then_some(copies)
                .into_iter()
                .chain((lanes > 1).then_some(number..number + 1))
                .filter(|_| is_scalar);
            claims
                .extend(groups.cartesian_product(&operations).map(|(range, &operation)| Claim::Fold(operation, range)));
            claims.extend((theirs[number].ty == phi.ty).then_some(Claim::Same(number)));
            claims.extend((is_scalar && lanes > 1).then_some(Claim::LastLane(number)));
        }
        let flags =
            (0..theirs.len()).filter(|&number| *theirs[number].ty.scalar() == Type::Int(1) && !is_taken(number));
        for (number, arms) in flags.cartesian_product(arms) {
            let copies = head.trips as usize / self.machine.sorts(theirs[number].ty).map_or(1, |all| all.len().max(1));
            let is_group = theirs
                .get(number..number + copies)
                .is_some_and(|all| all.iter().all(|one| one.ty == theirs[number].ty));
            claims.extend((is_group && copies > 0).then_some(Claim::AnyOf(number..number + copies, arms)));
        }
        // Where the target's phi has lost its formula by poison, the source's must keep its poison too.
        let ours = head.recurrences[side]
            .values(&mut self.machine, known, Sum::ONE)
            .into_iter()
            .find(|one| one.0 == phi.value);
        let is_lost = |number: usize| {
            self.lessons.contains(&head.lesson(Guess::Phi(Side::Tgt, theirs[number].value, Claim::Formula)))
        };
        if ours.is_some() {
            groups.insert(
                0,
                claims
                    .iter()
                    .filter(|claim| matches!(claim, Claim::Same(number) if is_lost(*number)))
                    .cloned()
                    .collect(),
            );
        }
        groups.push(claims);
        groups
    }

    /// Guesses the two values of such a phi. If an earlier loop has chosen between them, this one's lanes start from that.
    fn arms(&mut self, known: &mut Known, head: &Head, phi: ValueId) -> Vec<[Val; 2]> {
        let cursor = &head.recurrences[Side::Src].cursor;
        let taken = self.latched(head, phi).and_then(|taken| self.machine.operand(Side::Src, cursor, taken).ok());
        let (Some(&[taken]), &[first]) = (taken.as_deref(), &cursor.registers[&phi][..]) else { return Vec::new() };
        let c = self.machine.with(known);
        let Value { sort, bits, .. } = c.values[first];
        let earlier = c
            .values
            .besides(bits, c.values[taken].bits, sort)
            .filter(|one| c.values.algebra.as_constant(one.1).is_some());
        let earlier = earlier.map(|(_, bits)| c.values.solid(sort, bits, Sum::ZERO, Cond::FALSE));
        earlier.into_iter().chain([first]).map(|kept| [taken, kept]).collect()
    }

    /// The value from outside the source's loop that a trip may put in a phi, if it otherwise leaves that as it is.
    fn latched(&self, head: &Head, value: ValueId) -> Option<&'a Operand> {
        let text = &self.machine.texts[Side::Src];
        let phi = self.phis(Side::Src, head).into_iter().find(|phi| phi.value == value && phi.ty.scalar() == phi.ty)?;
        let Op::Select { then, otherwise, .. } =
            &text.at(text.site(head.recurrences[Side::Src].next(phi)?.as_local()?)?).0.op
        else {
            return None;
        };
        let (other, _) =
            [(then, otherwise), (otherwise, then)].into_iter().find(|arms| arms.1.as_local() == Some(value))?;
        other
            .as_local()
            .and_then(|own| text.site(own))
            .is_none_or(|site| !head.cycles[Side::Src].contains(site.0))
            .then_some(other)
    }

    /// The associative operations by which the source's loop may gather values in a phi.
    fn updates(&self, cycle: &Loop, phi: ValueId) -> Vec<Operation> {
        let users = self.machine.texts[Side::Src]
            .body(cycle)
            .filter(|(_, inst, _)| inst.op.operands().iter().any(|one| one.as_local() == Some(phi)));
        let update = |(_, inst, role): (_, &tv_parser::ir::Inst, &Role)| match (role, &inst.op) {
            (
                Role::Pure(
                    Recipe::Lanewise(operation @ Operation::Math(Math::UMin | Math::UMax | Math::SMin | Math::SMax)),
                    _,
                ),
                _,
            ) => Some(*operation),
            (Role::Pure(Recipe::Lanewise(_), _), Op::Binary { op, .. }) => match op {
                BinaryOp::Add | BinaryOp::Sub => Some(Operation::Binary(BinaryOp::Add, Flags::NONE)),
                BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                    Some(Operation::Binary(*op, Flags::NONE))
                }
                _ => None,
            },
            _ => None,
        };
        users.filter_map(update).unique().collect()
    }

    /// The value that a claim gives a phi after so many trips of the target, if it gives one.
    fn claimed(
        &mut self,
        known: &mut Known,
        head: &Head,
        (side, phi, claim): &(Side, ValueId, Claim),
        made: Sum,
        phis: &Phis,
    ) -> Option<Lanes> {
        let (recurrences, theirs) = (&head.recurrences[*side], self.phis(Side::Tgt, head));
        let lanes = |number: usize| &phis[Side::Tgt][&theirs[number].value];
        match claim {
            Claim::Formula => {
                let trips =
                    self.machine.values.algebra.scale(made, if *side == Side::Src { head.trips.into() } else { 1 });
                recurrences
                    .values(&mut self.machine, known, trips)
                    .into_iter()
                    .find(|one| one.0 == *phi)
                    .map(|one| one.1)
            }
            Claim::Masks => {
                let (text, cursor) = (&self.machine.texts[Side::Tgt], &recurrences.cursor);
                let first = theirs.iter().find(|one| one.value == *phi)?.from(cursor.from?)?;
                let (inst, Role::Pure(Recipe::LaneMask, _)) = text.at(text.site(first.as_local()?)?) else {
                    return None;
                };
                let [base, count] =
                    [0, 1].map(|index| self.machine.operand(Side::Tgt, cursor, inst.op.operands()[index]).ok());
                let (base, mut c) = (base?[0], self.machine.with(known));
                let Value { sort: Sort::Bits(..=64), bits, .. } = c.values[base] else { return None };
                let bits = c.algebra().add_scaled(bits, head.trips.into(), made);
                let args = [[c.values.respell(base, bits)].into(), count?];
                self.machine.compute(known, Side::Tgt, Recipe::LaneMask, (&inst.op, &inst.ty), &args).ok()
            }
            Claim::AnyOf(range, [taken, kept]) => {
                let mut c = self.machine.with(known);
                let all = range.clone().flat_map(|number| lanes(number).to_vec()).collect_vec();
                let any = fold(&mut c, Operation::Binary(BinaryOp::Or, Flags::NONE), &all);
                Some([c.apply(Operation::Select, c.values[*kept].sort, &[any, *taken, *kept])].into())
            }
            Claim::Same(number) => Some(lanes(*number).clone()),
            Claim::LastLane(number) => Some([*lanes(*number).last()?].into()),
            Claim::Fold(operation, range) => {
                let all = range.clone().flat_map(|number| lanes(number).to_vec()).collect_vec();
                Some([fold(&mut self.machine.with(known), *operation, &all)].into())
            }
            Claim::Defined | Claim::KeepsObject | Claim::Sheds(_) => None,
        }
    }

    /// Whether a claim is true of these values. One that gives the target's phi a value puts that in its place.
    fn holds(
        &mut self,
        known: &mut Known,
        head: &Head,
        claim: &(Side, ValueId, Claim),
        made: Sum,
        phis: &mut Phis,
    ) -> bool {
        let (side, phi) = (claim.0, claim.1);
        let (real, first) = (phis[side][&phi].clone(), head.recurrences[side].cursor.registers[&phi].clone());
        let claimed = self.claimed(known, head, claim, made, phis);
        let mut c = self.machine.with(known);
        match (&claim.2, &real[..], claimed) {
            (Claim::Defined, real, _) => real.iter().all(|&lane| c.is_defined(lane)),
            (Claim::KeepsObject, &[real], _) => {
                c.values[real].sort == Sort::Pointer && c.values[real].object == c.values[first[0]].object
            }
            (Claim::Sheds(math), &[real], _)
                if matches!(c.values[real].sort, Sort::Bits(2..=64)) && c.is_defined(real) =>
            {
                let sheds = sheds(&mut c, *math, [first[0], real], made);
                c.prove(sheds)
            }
            (.., Some(claimed)) if claimed.len() == real.len() => {
                let pairs = real.iter().zip(claimed.iter());
                let holds = pairs
                    .into_iter()
                    .all(|(&real, &own)| if side == Side::Src { c.refines(real, own) } else { c.refines(own, real) });
                phis[side].extend((holds && side == Side::Tgt).then_some((phi, claimed)));
                holds
            }
            _ => false,
        }
    }

    fn assume(&mut self, path: &mut Path<'m>, head: &Head) -> Step<()> {
        let (known, texts) = (&mut path.known, self.machine.texts);
        for (_, bound) in &head.bounds {
            let mut c = self.machine.with(known);
            let holds = bound.at(&mut c, head.made);
            c.assume(holds);
        }
        let mut phis = Phis::default();
        for side in [Side::Tgt, Side::Src] {
            for phi in self.phis(side, head) {
                let claims = head.claims.iter().filter(|one| (one.0, one.1) == (side, phi.value)).collect_vec();
                let first = path.sides[side].registers[&phi.value].clone();
                let lanes = claims.iter().find_map(|claim| self.claimed(known, head, claim, head.made, &phis));
                let is_whole = |claim: &&&(Side, ValueId, Claim)| {
                    !matches!(claim.2, Claim::Defined | Claim::KeepsObject | Claim::Sheds(_))
                };
                if lanes.is_none() && claims.iter().any(|claim| is_whole(&claim)) {
                    return Err(Setback::Final(crate::Gap::Exhausted));
                }
                let has = |wanted: Claim| claims.iter().any(|claim| claim.2 == wanted);
                let mut c = self.machine.with(known);
                let lanes = lanes.unwrap_or_else(|| {
                    let symbol = |&first: &_| {
                        let Value { sort, object, .. } = c.values[first];
                        c.values.symbol(
                            sort,
                            has(Claim::KeepsObject).then_some(object),
                            has(Claim::Defined),
                            !has(Claim::Defined),
                        )
                    };
                    first.iter().map(symbol).collect()
                });
                for claim in &claims {
                    if let Claim::Sheds(math) = claim.2 {
                        let sheds = sheds(&mut c, math, [first[0], lanes[0]], head.made);
                        c.assume(sheds);
                        [first[0], lanes[0]].into_iter().for_each(|value| shed_one(&mut c, math, value));
                    }
                }
                phis[side].insert(phi.value, lanes);
            }
        }
        let memory = self.machine.any_memory();
        let writes = texts[Side::Src].writes(head.cycles[Side::Src], &known.hoisted)
            || texts[Side::Tgt].writes(head.cycles[Side::Tgt], &[]);
        if Side::BOTH.iter().any(|&side| texts[side].has_events(head.cycles[side])) {
            known.accesses.clear();
        }
        known.forget_choices();
        for (cursor, phis) in path.sides.iter_mut().zip(phis) {
            cursor.registers.extend(phis);
            cursor.from = None;
            cursor.memory = if writes { memory } else { cursor.memory };
        }
        path.laps.push(Some(0));
        Ok(())
    }

    /// Shows that a path on which the target is back at its header is an instance of the head, or learns what it is not.
    ///
    /// If the source is behind, it goes on instead, and this gives the paths on which it has.
    pub(super) fn come_round(&mut self, path: &mut Path<'m>) -> Step<Paths<'m>> {
        let depth = self.heads.len() - 1;
        let head = self.heads[depth].clone();
        let is_there = self.cycle(path, Side::Src).is_some_and(|cycle| cycle.header == head.cycles[Side::Src].header);
        if !is_there || path.laps[depth] != Some(head.trips) {
            let is_behind = path.laps[depth].is_some_and(|laps| laps < head.trips)
                && !self.machine.with(&mut path.known).glance(Cond::FALSE);
            if let Some(cycle) = self.cycle(path, Side::Src).filter(|_| is_behind) {
                self.foresee(path)?;
                return self.source_alone(path, cycle);
            }
            return self.stuck(path, "the loops do not keep in step", String::new());
        }
        self.settle(path)?;
        let (made, mut phis) = (self.machine.values.algebra.offset(head.made, 1), self.current(path, &head));
        let mut failed = Vec::new();
        for claim in &head.claims {
            self.machine.poll()?;
            // A claim about the source may fail only because one about the target has.
            let is_judged = claim.0 == Side::Tgt
                || !failed.iter().any(|one| matches!(one, Guess::Phi(Side::Tgt, _, Claim::Formula)));
            if is_judged && !self.holds(&mut path.known, &head, claim, made, &mut phis) {
                failed.push(Guess::Phi(claim.0, claim.1, claim.2.clone()));
            }
        }
        let mut c = self.machine.with(&mut path.known);
        for &(number, bound) in &head.bounds {
            let holds = [bound.at(&mut c, made), !c.algebra().at_least(made, MOST)];
            failed.extend((!holds.into_iter().all(|holds| c.prove(holds))).then_some(Guess::Bound(number)));
        }
        if !failed.is_empty() && !self.is_unreachable(path) {
            log::debug!("learnt at {}: {failed:?}", self.show(path));
            self.lessons.extend(failed.into_iter().map(|guess| head.lesson(guess)));
            return Err(Setback::Learnt(depth));
        }
        // An endless run of the target is one of the source, and must be defined if that is.
        if head.cycles[Side::Tgt].must_progress && !head.cycles[Side::Src].must_progress && head.bounds.is_empty() {
            return self.stuck(path, "the source's loop may run for ever, and the target's may not", String::new());
        }
        self.is_meaningful = self.is_meaningful || !self.is_unreachable(path);
        Ok(Vec::new())
    }

    /// Closes the head on a path that has left the target's loop. Values get the count of trips, where that is known.
    fn leave(&mut self, mut path: Path<'m>, head: &Head) -> Path<'m> {
        path.laps.pop();
        let mut c = self.machine.with(&mut path.known);
        let mut lasts = head.bounds.iter().filter(|one| one.1.step == 1).map(|one| one.1.base);
        let last = lasts.find(|&last| {
            let is_last = c.algebra().at_most(last, head.made);
            c.glance(is_last)
        });
        let Some(last) = last else { return path };
        let age = c.values.algebra.age(head.made);
        for cursor in &mut path.sides {
            let is_new = |lanes: &Lanes| {
                lanes.len() <= 16 && lanes.iter().any(|&lane| c.values.algebra.age(c.values[lane].bits) == age)
            };
            let new = cursor.registers.iter().filter(|one| is_new(one.1)).map(|(&value, lanes)| (value, lanes.clone()));
            for (value, lanes) in new.sorted_by_key(|one| one.0).collect_vec() {
                let respell = |&lane: &_| {
                    let bits = c.values.algebra.substitute(c.values[lane].bits, head.made, last);
                    c.values.respell(lane, bits)
                };
                cursor.registers.insert(value, lanes.iter().map(respell).collect());
            }
        }
        path
    }
}

/// That a count of bits has fallen by `made` from the first value to the second.
fn sheds(c: &mut Calculator, math: Math, values: [Val; 2], made: Sum) -> Cond {
    let [before, now] = values.map(|value| count(c, math, value));
    let expected = c.algebra().sub(before, made);
    c.algebra().equal(now, expected)
}

fn count(c: &mut Calculator, math: Math, value: Val) -> Sum {
    let number = c.number(View::Unsigned, value);
    c.count_bits(math, number, c.values[value].sort.width())
}

/// Assumes the law that `x & (x - 1)`, `x >> 1` or `x << 1` has one bit less to count than a defined `x`, unless that is zero.
fn shed_one(c: &mut Calculator, math: Math, value: Val) {
    let sort = c.values[value].sort;
    let mut apply = |op, a, constant: Result<i128, Val>| {
        let b = constant.map_or_else(|value| value, |constant| c.values.int(sort, constant));
        c.apply(Operation::Binary(op, Flags::NONE), sort, &[a, b])
    };
    let less = match math {
        Math::Ctpop => {
            let before = apply(BinaryOp::Add, value, Ok(-1));
            apply(BinaryOp::And, value, Err(before))
        }
        Math::Ctlz => apply(BinaryOp::LShr, value, Ok(1)),
        _ => apply(BinaryOp::Shl, value, Ok(1)),
    };
    let (falls, own) = (sheds(c, math, [value, less], Sum::ONE), count(c, math, value));
    let has_bits = c.algebra().at_least(own, 1);
    let law = c.algebra().or(!has_bits, falls);
    c.assume(law);
}
