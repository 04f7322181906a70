//! Executes a loop as a [`Summary`]: its peeled trips, and then one step from an arbitrary state.

use std::mem::{replace, take};

use itertools::Itertools;
use tv_parser::ir::{BlockId, Op, ValueId};
use tv_term::{Bias, Term};

use super::Executor;
use crate::behaviour::Cause;
use crate::plan::{Item, Loop, Plan};
use crate::run::paths::{Edge, select};
use crate::step::{Result, Unsupported};
use crate::summary::{Carrier, LoopOutline, Schedule, Summary};
use crate::value::Value;
use crate::world::symbols::Lifespan;

/// A loop on its way through the executor.
struct Tour<'a> {
    this: &'a Loop,
    /// The blocks before the cut, and all that follows it.
    parts: (&'a [Item], &'a [Item]),
    cut: BlockId,
    /// For each stretch of the run: the loop's live-out values after it, and the condition for going on to the next.
    stretches: Vec<(Vec<Value>, Term)>,
}

impl Executor<'_, '_, '_> {
    pub(super) fn summarise_loop(&mut self, outline: &LoopOutline, index: usize) -> Result<()> {
        let plan = self.run.frame.plan.clone();
        let (this, schedule) = (&plan.loops[index], &outline.schedule);
        let parts = this.body.split_at(schedule.rotate);
        let mut tour = Tour { this, parts, cut: plan.first_block(parts.1[0]), stretches: Vec::new() };
        let entering = take(&mut self.run.frame.incoming[this.header.0 as usize]);
        let Some(entering) = self.run.merge(entering) else { return Ok(()) };
        self.run.frame.trips.push(0);
        let edge = self.run_to_cut(&mut tour, entering)?;
        let edge = self.run_plain_trips(&mut tour, edge, schedule.peel)?;
        if let Some(edge) = edge.clone().filter(|_| schedule.ghost) {
            self.run_ghost(&tour, edge)?;
        }
        if let Some(edge) = self.take_up_slack(&mut tour, schedule, edge, outline.arrivals[0])? {
            self.run_step(&mut tour, outline, index, edge)?;
        }
        self.run.frame.trips.pop();
        for (position, value) in this.live_out.iter().enumerate() {
            self.run.frame.values[value.0 as usize] = (tour.stretches.iter().rev())
                .fold(Value::new(), |later, (values, again)| select(self.run.t, *again, &later, &values[position]));
        }
        Ok(())
    }

    fn run_step(&mut self, tour: &mut Tour, outline: &LoopOutline, index: usize, mut edge: Edge) -> Result<()> {
        let plan = self.run.frame.plan.clone();
        let schedule = &outline.schedule;
        let (class, step, objects) = (schedule.class, self.run.steps, self.run.out.objects.len());
        let phis = plan.phis(tour.cut).filter_map(|phi| phi.result).collect_vec();
        if phis.len() != edge.values.len() {
            return Err(Unsupported("a loop that begins with a landing pad".into()));
        }
        let mut carried = defined_before_cut(&plan, tour);
        carried.retain(|value| !self.run.frame.values[value.0 as usize].is_empty());
        let registers = |x: &Self, edge: &Edge| {
            let others = carried.iter().map(|&value| (value, x.run.frame.values[value.0 as usize].clone()));
            phis.iter().copied().zip(edge.values.iter().cloned()).chain(others).collect_vec()
        };
        self.run.state = edge.state.clone();
        let entry = self.snapshot(outline, index, registers(self, &edge));
        let name = format!("loop.{class}.proceeds");
        self.run.w.symbols.limit(&name, Lifespan::Step(class));
        let proceeds = self.run.w.input(&name, &[], 1, Bias::Ones);
        self.run.narrow(proceeds);
        let start = self.start_step(outline, index, &entry);
        let value = |register: &ValueId| start.values[&Carrier::Register(*register)].clone();
        edge = Edge { state: self.run.state.clone(), values: phis.iter().map(value).collect() };
        carried.iter().for_each(|register| self.run.frame.values[register.0 as usize] = value(register));
        // What earlier trips have written through a parameter is not listed, so it must not matter.
        let initialising = |x: &Self| {
            let params = x.run.activations[0].params.iter().filter(|param| param.attrs.has("initializes"));
            params.map(|param| param.writes.len()).collect_vec()
        };
        let awaited =
            (0..self.run.activations[0].params.len()).any(|at| self.run.is_left_uninitialised(0, at) != Term::FALSE);
        let (before, (held, exposed)) = (initialising(self), self.leaks());

        self.run.progress.entered.insert(class);
        self.run.progress.open.push(class);
        let back = (0..schedule.step).try_fold(Some(edge), |edge, _| self.run_trip(tour, edge))?;
        let compared = self.compared_in(&plan, tour.this);
        let back = self.take_up_slack(tour, schedule, back, outline.arrivals[1])?;
        self.run.progress.open.pop();

        if self.run.out.objects.len() != objects || awaited && initialising(self) != before {
            return Err(Unsupported("a loop that allocates or initialises memory".into()));
        }
        let end = back.map(|back| {
            self.run.state = back.state.clone();
            self.snapshot(outline, index, registers(self, &back))
        });

        let after = self.leaks();
        let held =
            after.0.into_iter().filter(|(link, when)| !held.contains(&(*link, *when))).map(|one| one.0).collect();
        let exposed = after.1.difference(&exposed).copied().collect();
        self.run.out.summaries.push(Summary {
            index,
            class,
            step,
            proceeds,
            entry,
            start,
            end,
            compared,
            held,
            exposed,
        });
        Ok(())
    }

    /// Runs some items from an edge into the first, and gives the edge that then waits at `until`.
    fn run_stretch(&mut self, tour: &mut Tour, items: &[Item], edge: Edge, until: BlockId) -> Result<Option<Edge>> {
        let from = edge.state.path;
        self.run.frame.incoming[self.run.frame.plan.first_block(items[0]).0 as usize].push(edge);
        self.run_items(items)?;
        let waiting = take(&mut self.run.frame.incoming[until.0 as usize]);
        let next = self.run.merge(waiting);
        let again = next.as_ref().map_or(Term::FALSE, |next| self.run.paths.since(self.run.t, from, next.state.path));
        let values = tour.this.live_out.iter().map(|value| self.run.frame.values[value.0 as usize].clone());
        tour.stretches.push((values.collect(), again));
        Ok(next)
    }

    fn run_to_cut(&mut self, tour: &mut Tour, edge: Edge) -> Result<Option<Edge>> {
        match tour.parts.0 {
            [] => Ok(Some(edge)),
            items => self.run_stretch(tour, items, edge, tour.cut),
        }
    }

    /// Goes once round, from the cut to the cut.
    fn run_trip(&mut self, tour: &mut Tour, edge: Option<Edge>) -> Result<Option<Edge>> {
        let Some(edge) = edge else { return Ok(None) };
        let back = self.run_stretch(tour, tour.parts.1, edge, tour.this.header)?;
        *self.run.frame.trips.last_mut().expect("a loop is running") += 1;
        back.map_or(Ok(None), |back| self.run_to_cut(tour, back))
    }

    /// Trips in which inner loops are unrolled.
    fn run_plain_trips(&mut self, tour: &mut Tour, edge: Option<Edge>, count: u32) -> Result<Option<Edge>> {
        let suspended = replace(&mut self.run.progress.suspended, true);
        let edge = (0..count).try_fold(edge, |edge, _| self.run_trip(tour, edge));
        self.run.progress.suspended = suspended;
        edge
    }

    /// Runs the next trip, with the first of each inner loop, and keeps only its undefined behaviour and its promises.
    fn run_ghost(&mut self, tour: &Tour, edge: Edge) -> Result<()> {
        let mut ghost = Tour { stretches: Vec::new(), ..*tour };
        let (values, incoming) = (self.run.frame.values.clone(), self.run.frame.incoming.clone());
        let (events, stalls, cuts) = (self.run.out.events.len(), self.run.out.stalls.len(), self.run.out.cuts.len());
        let (unwinds, objects) = (self.run.frame.unwinds.len(), self.run.out.objects.len());
        let limits = (replace(&mut self.run.w.setup.unroll, 0), replace(&mut self.fuel, -1));
        self.run_plain_trips(&mut ghost, Some(edge), 1)?;
        (self.run.w.setup.unroll, self.fuel) = limits;
        (self.run.frame.values, self.run.frame.incoming) = (values, incoming);
        self.run.out.events.truncate(events);
        self.run.out.stalls.truncate(stalls);
        self.run.out.cuts.truncate(cuts);
        self.run.frame.unwinds.truncate(unwinds);
        if self.run.out.objects.len() != objects {
            return Err(Unsupported("a loop that allocates memory".into()));
        }
        Ok(())
    }

    /// Finishes the loop by unrolling, unless the loops that it has slack for come to their cut `together` with it.
    /// Gives the other runs.
    fn take_up_slack(
        &mut self,
        tour: &mut Tour,
        schedule: &Schedule,
        edge: Option<Edge>,
        together: Term,
    ) -> Result<Option<Edge>> {
        let Some(edge) = edge else { return Ok(None) };
        if schedule.slack == 0 {
            return Ok(Some(edge));
        }
        let t = self.run.t;

        let [with, without] = [together, t.not(together)].map(|condition| {
            let state = self.run.narrowed(edge.state.clone(), condition);
            (state.guard != Term::FALSE).then(|| Edge { state, values: edge.values.clone() })
        });
        let (mut alone, values) = (Tour { stretches: Vec::new(), ..*tour }, self.run.frame.values.clone());
        if let Some(left) = self.run_plain_trips(&mut alone, without, schedule.slack)? {
            self.run.state = left.state;
            self.run.cut(Cause::Trips, "loop");
        }
        self.run.frame.values = values;
        let live_out = (0..tour.this.live_out.len()).map(|position| {
            (alone.stretches.iter().rev())
                .fold(Value::new(), |later, (values, again)| select(t, *again, &later, &values[position]))
        });
        tour.stretches.push((live_out.collect(), together));
        Ok(with)
    }

    fn compared_in(&mut self, plan: &Plan, this: &Loop) -> Vec<Term> {
        let insts = this.blocks.iter().sorted().flat_map(|block| &plan.blocks[block.0 as usize]);
        let mut terms = Vec::new();
        for operand in insts.filter(|inst| matches!(inst.op, Op::ICmp { .. })).flat_map(|inst| inst.op.operands()) {
            let value = match operand.as_local() {
                Some(register) => self.run.frame.values[register.0 as usize].clone(),
                None if operand.as_u64().is_some() => self.memory.operand(self.run, operand).unwrap_or_default(),
                None => continue,
            };
            terms.extend(value.first().map(|&scalar| self.run.w.first_member(scalar).bits));
        }
        terms
    }
}

/// The registers that the blocks before the cut define and other blocks use.
fn defined_before_cut(plan: &Plan, tour: &Tour) -> Vec<ValueId> {
    let before = tour.parts.0.iter().map(|&item| plan.first_block(item)).collect_vec();
    if before.is_empty() {
        return Vec::new();
    }
    let mut used = Vec::new();
    for (block, insts) in (0..).map(BlockId).zip(&plan.blocks) {
        for inst in insts {
            let uses = match &inst.op {
                Op::Phi { incoming, .. } => incoming.iter().map(|(operand, from)| (operand, *from)).collect_vec(),
                op => op.operands().into_iter().map(|operand| (operand, block)).collect(),
            };
            used.extend(uses.into_iter().filter(|(_, user)| !before.contains(user)).filter_map(|one| one.0.as_local()));
        }
    }
    used.retain(|value| plan.definitions[value.0 as usize].is_some_and(|(home, _)| before.contains(&home)));
    used.into_iter().sorted().dedup().collect()
}
