//! Ends a run of steps at a loop that only waits.
//!
//! A trip that leaves the thread as it found it, and memory too, can be deleted from any execution: what remains is
//! consistent, has the same outcome, and has no fewer races. So executions without such a trip stand for all. A trip
//! with plain writes or calls can be deleted only if an identical one follows.
//!
//! If only values that steer nothing have changed, a run that may overstate forgets them and goes round once more.

use itertools::Itertools;
use tv_parser::ir::BlockId;
use tv_rc11::{Action, End, Order, Transition};
use tv_term::{Bias, Term};

use super::stepping::{MAX_BYTES, Thread};
use crate::plan::Loop;
use crate::run::paths::Edge;
use crate::step::Result;
use crate::threads::stepping::Coverage;
use crate::value::{Scalar, Value};
use crate::world::mark;
use crate::world::nodes::Node;

/// How often a state may recur, with trips that cannot be deleted, before the run is given up.
const MAX_RECURRENCES: usize = 3;

/// The thread's state at the start of a trip.
pub(crate) struct Trip {
    header: BlockId,
    /// How many steps had been taken.
    steps: usize,
    phis: Vec<Value>,
    locals: Vec<Contents>,
    /// How many trips in a row have led to this state.
    recurrences: usize,
}

#[derive(PartialEq)]
enum Contents {
    Bytes(tv_rc11::Value),
    Node(Node),
    Public,
}

impl Thread<'_, '_, '_> {
    /// Called at the start of each trip, whose phis it may widen.
    pub(crate) fn step_trip(&mut self, this: &Loop, start: &mut Edge) -> Result<()> {
        self.run.state = start.state.clone();
        self.complete_step()?;
        let is_first = self.run.frame.trips.last() == Some(&0);
        let trips = &mut self.stepper.trips;
        let last = trips.iter().position(|trip| trip.header == this.header).map(|index| trips.swap_remove(index));
        let (steps, locals) = (self.stepper.steps.len(), self.private_contents());
        let mut recurrences = 0;
        if let Some(last) = last.filter(|last| !is_first && last.locals == locals && this.reducible) {
            let plan = self.run.frame.plan.clone();
            let changed = (0..last.phis.len())
                .filter(|&index| !self.covers(&last.phis[index], &start.values[index]))
                .collect_vec();
            let phis = plan.phis(this.header).collect_vec();
            let steers = |&index: &usize| {
                phis.get(index).and_then(|phi| phi.result).is_none_or(|phi| this.steering.contains(&phi))
            };
            let trip = &self.stepper.steps[last.steps..];
            let writes = trip.iter().any(|step| matches!(step.action, Action::Write(..)));
            if changed.is_empty()
                || (self.stepper.coverage == Coverage::Certain && !writes && !changed.iter().any(steers))
            {
                recurrences = last.recurrences + 1;
                self.repeat(this, last.steps, recurrences)?;
            } else if !changed.iter().any(steers) && self.is_idle(last.steps) {
                changed
                    .into_iter()
                    .try_for_each(|index| self.forget(index, &last.phis[index], &mut start.values[index]))?;
            }
        }
        self.stepper.trips.push(Trip { header: this.header, steps, phis: start.values.clone(), locals, recurrences });
        Ok(())
    }

    /// Whether the current trip has taken steps, so that other threads may steer the next.
    pub(crate) fn has_stepped(&self, this: &Loop) -> bool {
        self.stepper.trips.iter().any(|trip| trip.header == this.header && trip.steps < self.stepper.steps.len())
    }

    fn private_contents(&mut self) -> Vec<Contents> {
        let locals =
            self.run.present().into_iter().filter(|&object| self.run.out.objects[object].is_local()).collect_vec();
        let contents = locals.into_iter().map(|object| {
            let (node, size) = (self.run.region(object).node, self.run.t.as_u64(self.run.out.objects[object].size));
            let bytes = size.filter(|size| *size <= MAX_BYTES / 16).map(|size| self.local_bytes(node, size));
            match bytes {
                _ if self.stepper.public.contains(&object) => Contents::Public,
                Some(bytes) if bytes.is_defined() => Contents::Bytes(bytes),
                _ => Contents::Node(node),
            }
        });
        contents.collect()
    }

    fn forgotten(&mut self, index: usize, part: &str, width: u32) -> Term {
        let any = self.run.t.var(&format!("forgotten.{index}.{part}:{width}"), width, Bias::Edge, mark::CHOSEN);
        self.stepper.forgotten.insert(any);
        any
    }

    /// Whether every value of `new` is one of `old`.
    fn covers(&self, old: &Value, new: &Value) -> bool {
        let t = self.run.t;
        let is_forgotten = |term| self.stepper.forgotten.contains(&term);
        let covers = |old: Term, new: Term| old == new || (is_forgotten(old) && t.marks(new) & mark::UNDEF == 0);
        old.iter()
            .zip(new)
            .all(|(old, new)| old.terms().into_iter().zip(new.terms()).all(|(old, new)| covers(old, new)))
    }

    fn forget(&mut self, index: usize, old: &Value, new: &mut Value) -> Result<()> {
        for (element, (old, new)) in old.iter().zip(new).enumerate() {
            if old.provenance != new.provenance || self.run.w.has_undef(&[*new]) {
                return self.end_steps(End::Unknown);
            }
            let site = self.run.site();
            let name = |part: &str| format!("{site}.{element}.{part}");
            let poison = if old.poison == new.poison { new.poison } else { self.forgotten(index, &name("poison"), 1) };
            *new = Scalar { bits: self.forgotten(index, &name("bits"), self.run.t.width(new.bits)), poison, ..*new };
        }
        Ok(())
    }

    /// Whether the steps from `first` on only read, or write back what an update has read.
    fn is_idle(&mut self, first: usize) -> bool {
        let stepper = &mut *self.stepper;
        (first..stepper.steps.len()).all(|index| match &stepper.steps[index].action {
            Action::Read(_) | Action::Update(_) | Action::Abandon(_) | Action::Fence(..) | Action::Choose => true,
            Action::Write(_, value) => {
                index > first
                    && matches!(stepper.steps[index - 1].action, Action::Update(_))
                    && stepper.answered[index - 1] == *value
            }
            _ => false,
        })
    }

    /// Ends the run if the trip from step `first` on, which has changed nothing, can be deleted.
    fn repeat(&mut self, this: &Loop, first: usize, recurrences: usize) -> Result<()> {
        let (plan, is_idle) = (self.run.frame.plan.clone(), self.is_idle(first));
        let (before, trip) = self.stepper.steps.split_at(first);
        let access = |step: &Transition| match step.action {
            Action::Read(access) | Action::Update(access) | Action::Write(access, _) => Some(access.order),
            _ => None,
        };
        let is_quiet = |step: &Transition| match &step.action {
            Action::Write(access, _) => access.order == Order::Plain,
            Action::Fence(order, _) => !order.releases(),
            action => matches!(
                action,
                Action::Read(_) | Action::Update(_) | Action::Abandon(_) | Action::Choose | Action::Call(_)
            ),
        };
        let is_twin = recurrences > 1 && before.ends_with(trip) && trip.iter().all(is_quiet);
        let makes_progress = trip.iter().any(|step| access(step).is_none_or(Order::is_coherent));
        let length = trip.len() as u32;
        if !is_idle && !is_twin {
            if recurrences < MAX_RECURRENCES { Ok(()) } else { self.end_steps(End::Unknown) }
        } else if !makes_progress && this.must_progress(&plan, self.run.module) {
            self.end_steps(End::Undefined("loops for ever without effects, but must make progress".into()))
        } else if plan.function.attrs.has("willreturn") {
            self.end_steps(End::Unknown)
        } else {
            self.end_steps(End::Repeats(length))
        }
    }
}
