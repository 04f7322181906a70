//! A *leg*: all ways of one side from where it stands to its next stops, which are events and the headers of loops.
//!
//! The blocks between run once each, under the *guard* that control reaches them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tv_integers::Cond;
use tv_parser::ir::{BlockId, CastOp, Inst, Op, Operand, ValueId};

use super::lanes::division_needs;
use super::memory::Memory;
use super::needs::Need;
use super::values::{Lanes, Val};
use super::{Known, Machine};
use crate::trips::text::{Conditions, Loop, Operation, Recipe, Role, Site, Transfer};
use crate::{Gap, Result, Side};

/// How deep a value is looked into.
const DEEPEST: u32 = 200;

const UNMADE: Gap = Gap::Construct("a value that is used before it is made");

type Registers = im::HashMap<ValueId, Lanes, FxBuildHasher>;

/// Where one side stands. At a header, the phis have their new values.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub block: BlockId,
    /// The event that it is at or the access that it has paused at, or nothing at the start of the block.
    pub event: Option<usize>,
    /// The block that it came from, if there is only one.
    pub from: Option<BlockId>,
    /// It is at a header, and has come round the loop.
    pub is_back: bool,
    pub registers: Registers,
    pub memory: Memory,
}

pub(crate) struct Arrival {
    pub guard: Cond,
    pub cursor: Cursor,
}

/// How far a leg goes.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'r> {
    Stops,
    /// Any block outside this loop is a stop too.
    Within(&'r Loop),
    /// The target also pauses at an access that the source has yet to make in this loop.
    Beside(&'r Loop),
}

/// Values within one trip of a loop, worked out from some of its phis without running it.
pub(crate) struct Peek<'p> {
    pub side: Side,
    pub cycle: &'p Loop,
    pub cursor: &'p Cursor,
    pub values: FxHashMap<ValueId, Option<Lanes>>,
}

/// The ways into each block that is yet to run, by its rank.
type Pending = BTreeMap<usize, (BlockId, Vec<(BlockId, Cond)>)>;

impl Machine<'_, '_> {
    pub fn operand(&mut self, side: Side, cursor: &Cursor, operand: &Operand) -> Result<Lanes> {
        match operand.as_local() {
            Some(value) => cursor.registers.get(&value).cloned().ok_or(UNMADE),
            None => self.constant(side, operand),
        }
    }

    /// The operands of an instruction that is no event: a call's are its arguments.
    fn arguments(inst: &Inst) -> Vec<&Operand> {
        inst.op.call().map_or_else(|| inst.op.operands().to_vec(), |call| call.args.iter().collect())
    }

    /// Runs a side on from its stop. `edge` is the way out of a terminator that was an event.
    pub fn leg(
        &mut self,
        known: &mut Known,
        side: Side,
        start: &Cursor,
        edge: Option<BlockId>,
        reach: Reach,
    ) -> Result<Vec<Arrival>> {
        let (text, mut cursor) = (&self.texts[side], start.clone());
        known.runs_target = side == Side::Tgt;
        let (mut pending, mut stops, mut arrivals) = (Pending::new(), Pending::new(), Vec::new());
        let (mut guard, mut first) = (
            Cond::TRUE,
            start.event.map_or(0, |event| event + usize::from(side == Side::Src || !self.is_paused(start))),
        );
        let mut edges = edge.map(|to| vec![(to, guard)]);
        loop {
            if edges.is_none() {
                match self.run_block(known, side, guard, &mut cursor, (first, reach))? {
                    Ok(ways) => edges = Some(ways),
                    Err(event) => {
                        arrivals.push(Arrival { guard, cursor: Cursor { event: Some(event), ..cursor.clone() } })
                    }
                }
            }
            for (to, guard) in edges.take().into_iter().flatten().filter(|edge| edge.1 != Cond::FALSE) {
                let is_stop =
                    text.flow.loop_at(to).is_some() || matches!(reach, Reach::Within(cycle) if !cycle.contains(to));
                let waiting = if is_stop { &mut stops } else { &mut pending };
                waiting.entry(text.flow.rank(to)).or_insert((to, Vec::new())).1.push((cursor.block, guard));
            }
            let Some((block, ways)) = pending.pop_first().map(|one| one.1) else { break };
            (guard, first) = (self.enter(known, side, &mut cursor, block, &ways)?, 0);
        }
        for (block, ways) in stops.into_values() {
            let mut cursor = cursor.clone();
            arrivals.push(Arrival { guard: self.enter(known, side, &mut cursor, block, &ways)?, cursor });
        }
        if std::mem::take(&mut known.runs_target) {
            self.note_promises(known);
        }
        Ok(arrivals)
    }

    /// Whether the target stands before an access, and not at an event or a header.
    pub fn is_paused(&self, cursor: &Cursor) -> bool {
        cursor.event.is_some_and(|index| matches!(self.texts[Side::Tgt].at((cursor.block, index)).1, Role::Transfer(_)))
    }

    /// Whether an access of the target looks like one of the source's loop, which the source has not made yet.
    fn is_early(&mut self, known: &mut Known, cursor: &Cursor, inst: &Inst, transfer: &Transfer, cycle: &Loop) -> bool {
        let (is_write, tag) = (transfer.value.is_some(), self.old_part(transfer.tag));
        let is_alike = |own: &Transfer| {
            (own.value.is_some(), own.size) == (is_write, transfer.size) && self.context.tags.implies(own.tag, tag)
        };
        if transfer.mask.is_some()
            || !self.texts[Side::Src].body(cycle).any(|(.., role)| matches!(role, Role::Transfer(own) if is_alike(own)))
        {
            return false;
        }
        let (Ok(pointer), Ok(lanes)) =
            (self.operand(Side::Tgt, cursor, inst.op.operands()[transfer.pointer]), self.sorts(&transfer.ty))
        else {
            return false;
        };
        let start = self.spelling(known, Side::Tgt, pointer[0]);
        [0, lanes.len() as u64 - 1].into_iter().any(|lane| {
            let address = self.values.algebra.offset(start, (lane * transfer.size).into());
            let address = self.values.algebra.reduce(address, 64);
            !known.accesses.iter().any(|made| made.is_write == is_write && made.place.address == address)
        })
    }

    /// Moves to the start of a block, and gives its guard.
    fn enter(
        &mut self,
        known: &mut Known,
        side: Side,
        cursor: &mut Cursor,
        block: BlockId,
        ways: &[(BlockId, Cond)],
    ) -> Result<Cond> {
        let (text, mut phis) = (&self.texts[side], Vec::new());
        for phi in text.phis(block) {
            let mut merged: Option<Lanes> = None;
            for &(from, guard) in ways.iter().rev() {
                let own = self.operand(side, cursor, phi.from(from).ok_or(UNMADE)?)?;
                let mut c = self.with(known);
                let choose =
                    |others: Lanes| own.iter().zip(others.iter()).map(|(&a, &b)| c.choose(guard, a, b)).collect();
                merged = Some(merged.map(choose).unwrap_or(own));
            }
            phis.extend(merged.map(|lanes| (phi.value, lanes)));
        }
        cursor.registers.extend(phis);
        (cursor.block, cursor.event, cursor.from) = (block, None, ways.iter().map(|way| way.0).all_equal_value().ok());
        cursor.is_back = ways.iter().any(|way| text.flow.rank(way.0) >= text.flow.rank(block));
        Ok(self.values.algebra.join(&ways.iter().map(|way| way.1).collect_vec()))
    }

    /// Gives the ways out of the block, or the event at which it stops.
    fn run_block(
        &mut self,
        known: &mut Known,
        side: Side,
        guard: Cond,
        cursor: &mut Cursor,
        (first, reach): (usize, Reach),
    ) -> Result<std::result::Result<Vec<(BlockId, Cond)>, usize>> {
        for (index, (inst, role)) in self.texts[side].block(cursor.block).iter().enumerate().skip(first) {
            self.poll()?;
            match role {
                Role::Nothing | Role::Phi => {}
                Role::Event => return Ok(Err(index)),
                Role::Transfer(transfer) if matches!(reach, Reach::Beside(cycle) if self.is_early(known, cursor, inst, transfer, cycle)) =>
                {
                    return Ok(Err(index));
                }
                Role::Control => return self.branch(known, side, guard, cursor, &inst.op).map(Ok),
                _ => self.run(known, side, guard, cursor, (cursor.block, index))?,
            }
        }
        Err(Gap::Construct("a block without a terminator"))
    }

    fn run(&mut self, known: &mut Known, side: Side, guard: Cond, cursor: &mut Cursor, site: Site) -> Result<()> {
        let (inst, role) = self.texts[side].at(site);
        let args: Vec<Lanes> =
            Self::arguments(inst).into_iter().map(|one| self.operand(side, cursor, one)).try_collect()?;
        let mut must_hold = Vec::new();
        known.choices.place = (site, 0);
        let (lanes, conditions) = match role {
            Role::Pure(recipe, conditions) => {
                match *recipe {
                    Recipe::Lanewise(Operation::Binary(op, _)) => {
                        let mut c = self.with(known);
                        must_hold.extend(
                            args[0].iter().zip(args[1].iter()).flat_map(|(&a, &b)| division_needs(&mut c, op, a, b)),
                        );
                    }
                    Recipe::Lanewise(Operation::Cast(CastOp::PtrToInt, _)) => {
                        for object in args[0].iter().map(|&pointer| self.values[pointer].object) {
                            match side {
                                Side::Src => known.needs.push(Need::Exposed(guard, object)),
                                Side::Tgt => known.exposed.push((guard, object)),
                            }
                        }
                    }
                    _ => {}
                }
                let lanes = self.compute(known, side, *recipe, (&inst.op, &inst.ty), &args)?;
                if side == Side::Src {
                    self.note_correlation(known, *recipe, &inst.op, &args, &lanes);
                }
                (lanes, *conditions)
            }
            Role::Transfer(transfer) => {
                (self.transfer(known, (side, site), guard, &mut cursor.memory, transfer, &args)?, transfer.result)
            }
            _ => {
                must_hold.push(args[0][0]);
                (Lanes::from([]), Conditions::default())
            }
        };
        for value in must_hold {
            let truth = self.with(known).truth(value);
            let holds = self.values.algebra.and(truth, !self.values[value].poison);
            self.demand(known, side, guard, holds);
        }
        let lanes = self.restrict(known, lanes, conditions);
        if conditions.is_defined {
            lanes.iter().for_each(|&lane| self.demand_defined(known, side, guard, lane));
        }
        cursor.registers.extend(inst.result.map(|result| (result, lanes)));
        Ok(())
    }

    fn note_correlation(&mut self, known: &mut Known, recipe: Recipe, op: &Op, args: &[Lanes], lanes: &[Val]) {
        let values = &mut self.values;
        let mut has_loose = |length: Ordering| {
            let mut all = args.iter().filter(|arg| arg.len().cmp(&lanes.len()) == length).flat_map(|arg| arg.iter());
            all.any(|&lane| !values.is_solid(known, Cond::TRUE, lane))
        };
        match (recipe, op) {
            (Recipe::Reduce(_) | Recipe::FloatFold(..), _) => self.correlation.is_seen |= has_loose(Ordering::Greater),
            (Recipe::Freeze, _) => self.correlation.is_seen |= lanes.len() > 1 && has_loose(Ordering::Equal),
            (Recipe::LaneMask | Recipe::WithOverflow(..), _) => self.correlation.is_made |= has_loose(Ordering::Less),
            (_, Op::Select { .. } | Op::GetElementPtr { .. } | Op::Cast { .. }) => {
                self.correlation.is_made |= has_loose(Ordering::Less);
                self.correlation.is_seen |= has_loose(Ordering::Greater);
            }
            (_, Op::ShuffleVector { .. }) => self.correlation.is_made |= values.combine(known, lanes, 0).is_none(),
            _ => {}
        }
    }

    fn branch(
        &mut self,
        known: &mut Known,
        side: Side,
        guard: Cond,
        cursor: &Cursor,
        op: &Op,
    ) -> Result<Vec<(BlockId, Cond)>> {
        let (tested, cases, default) = match op {
            Op::Br(to) => return Ok(vec![(*to, guard)]),
            Op::CondBr { condition, then, otherwise } => (condition, vec![(None, *then)], *otherwise),
            Op::Switch { value, default, cases } => {
                (value, cases.iter().map(|(case, to)| (Some(case), *to)).collect(), *default)
            }
            _ => {
                match side {
                    Side::Src => self.with(known).assume(!guard),
                    Side::Tgt => known.needs.push(Need::Trap(guard)),
                }
                return Ok(Vec::new());
            }
        };
        let (value, mut ways, mut rest) = (self.operand(side, cursor, tested)?[0], Vec::new(), guard);
        self.demand_defined(known, side, guard, value);
        for (case, to) in cases {
            let case = case.map(|case| self.constant(side, case)).transpose()?;
            let mut c = self.with(known);
            let is_taken = match case {
                Some(case) => c.congruent(c.values[value].bits, c.values[case[0]].bits, c.values[value].sort.width()),
                None => c.truth(value),
            };
            let is_taken = c.simplify(is_taken);
            ways.push((to, c.algebra().and(guard, is_taken)));
            rest = c.algebra().and(rest, !is_taken);
        }
        ways.push((default, rest));
        Ok(ways)
    }

    /// The value of an instruction from those of its operands, if nothing else goes into it.
    pub fn recompute(
        &mut self,
        known: &mut Known,
        side: Side,
        site: Site,
        mut operand: impl FnMut(&mut Self, &mut Known, &Operand) -> Option<Lanes>,
    ) -> Option<Lanes> {
        match self.texts[side].at(site) {
            (Inst { op: Op::Phi { incoming, .. }, .. }, _) if incoming.len() == 1 => {
                operand(self, known, &incoming[0].0)
            }
            (_, Role::Pure(Recipe::Float(..) | Recipe::FloatFold(..) | Recipe::Freeze, _)) => None,
            (inst, Role::Pure(recipe, conditions)) => {
                let args: Vec<Lanes> =
                    Self::arguments(inst).into_iter().map(|one| operand(self, known, one)).collect::<Option<_>>()?;
                let lanes = self.compute(known, side, *recipe, (&inst.op, &inst.ty), &args).ok()?;
                Some(self.restrict(known, lanes, *conditions))
            }
            _ => None,
        }
    }

    pub fn peek(&mut self, known: &mut Known, peek: &mut Peek, operand: &Operand) -> Option<Lanes> {
        self.peek_within(known, peek, operand, DEEPEST)
    }

    fn peek_within(&mut self, known: &mut Known, peek: &mut Peek, operand: &Operand, depth: u32) -> Option<Lanes> {
        let made = operand.as_local().and_then(|value| Some((value, self.texts[peek.side].site(value)?)));
        let Some((value, site)) = made.filter(|made| peek.cycle.contains(made.1.0)) else {
            return self.operand(peek.side, peek.cursor, operand).ok();
        };
        if let Some(found) = peek.values.get(&value) {
            return found.clone();
        }
        let depth = depth.checked_sub(1)?;
        let found =
            self.recompute(known, peek.side, site, |this, known, one| this.peek_within(known, peek, one, depth));
        peek.values.insert(value, found.clone());
        found
    }
}
