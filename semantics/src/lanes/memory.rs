//! Memory between lanes that can be listed.
//!
//! Each lane works on a memory of its own. At a barrier, and at the end, it takes over what the other members have
//! written since they last met. That is exact for runs without a race. A lane that reads what another is writing gets
//! the old value, which is one of those that it may get.

use itertools::Itertools;
use tv_parser::ir::Call;
use tv_term::Term;

use super::Lanes;
use super::operations::Company;
use super::sets::LaneSet;
use crate::behaviour::{EventKind, ObjectKind, Touch};
use crate::exec::Executor;
use crate::memory::{Change, Content, Location, Node, Place, Want, provenance};
use crate::pair::Side;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::World;

/// The longest write that lanes pass on to each other.
const MAX_BYTES: u64 = 256;

impl World<'_> {
    /// Whether a barrier between two steps joins the running lane and the one with this index.
    pub(super) fn barrier_between(&self, side: Side, steps: (u32, u32), index: usize) -> Term {
        let barriers = self.wave.meetings.iter().filter(|meeting| meeting.is_barrier && meeting.side == side);
        let between = barriers.filter(|barrier| steps.0 < barrier.at.step && barrier.at.step < steps.1);
        self.t.any(between.map(|barrier| self.t.and(barrier.guard, barrier.members[index])))
    }

    /// Whether an access happens, in memory that all lanes share.
    pub(super) fn is_common(&self, touch: &Touch) -> Term {
        let t = self.t;
        t.all([touch.guard, t.not(provenance::is_local(t, touch.provenance)), t.not(self.is_private(touch.address))])
    }
}

impl Executor<'_, '_> {
    pub(super) fn barrier(&mut self, company: Company, call: &Call, args: &[Value]) -> Result<Value> {
        let mut operands = Vec::new();
        for (operand, value) in call.args.iter().zip(args) {
            operands.extend(self.value_operands("its argument", &operand.ty, value)?);
        }
        operands.extend(self.lanes_operand(company));
        let shape = format!("barrier `@{}`", call.callee_name().unwrap_or(""));
        self.emit(EventKind::Volatile, shape, operands, Vec::new(), Term::TRUE);
        self.take_over_writes(company.set, self.at.step)?;
        self.poison(&call.ty.ret)
    }

    /// The other lanes may hold the same pointers, so `noalias` does not hide their bytes from a barrier.
    pub(super) fn share_parameters(&mut self) -> Result<()> {
        for object in self.present() {
            if matches!(self.out.objects[object].kind, ObjectKind::Parameter { apart: true, .. }) {
                self.escape(self.out.objects[object].pointer.provenance, Term::TRUE)?;
            }
        }
        Ok(())
    }

    /// The caller sees what all the lanes have written.
    pub(crate) fn join_lanes(&mut self) -> Result<()> {
        if !matches!(self.w.setup.lanes, Lanes::Few { .. }) {
            return Ok(());
        }
        let set = self.w.lane_set(self.side, self.state.guard, Term::TRUE);
        self.take_over_writes(set, u32::MAX)
    }

    fn take_over_writes(&mut self, set: LaneSet, step: u32) -> Result<()> {
        if self.w.setup.lanes == Lanes::One {
            return Ok(());
        }
        let (t, regions) = (self.t, self.state.regions.clone());
        for touch in self.out.touches.iter().copied().filter(|touch| touch.writes).collect_vec() {
            for (here, place) in self.places(touch.provenance)? {
                let Place::Region(object) = place else { continue };
                let Some(before) = regions.get(object).copied().flatten() else { continue };
                let written = t.and(here, self.w.is_common(&touch));
                if written == Term::FALSE || self.out.objects[object].is_local() {
                    continue;
                }
                for (index, lane) in self.w.listed_lanes().into_iter().enumerate() {
                    let known = self.w.barrier_between(self.side, (touch.at.step, step), index);
                    let when = t.all([self.w.is_member(set, lane), self.w.in_lane(written, lane), t.not(known)]);
                    if when == Term::FALSE {
                        continue;
                    }
                    for (at, value) in self.pieces(before.node, &touch)? {
                        let at = Location::at(self.w.in_lane(at.address, lane), at.align);
                        let size = t.int(self.pair.address_bits(), u64::from(t.width(value.bits) / 8));
                        let content = Content::Value(self.w.scalar_in_lane(value, lane));
                        self.change(object, when, Change::Write { at, size, content });
                    }
                }
            }
        }
        Ok(())
    }

    /// What a node holds where an access went, in pieces that are poison as a whole or not at all.
    fn pieces(&mut self, node: Node, touch: &Touch) -> Result<Vec<(Location, Scalar)>> {
        let size = self.t.as_u64(touch.size).filter(|&size| size <= MAX_BYTES);
        let size = size.ok_or_else(|| Unsupported("a long write to memory that lanes share".into()))?;
        let start = Location { provenance: Some(touch.provenance), ..Location::at(touch.address, touch.align) };
        let places = (0..size).map(|offset| self.w.advanced(start, offset)).collect_vec();
        let bytes = places.into_iter().map(|at| (at, self.w.read(node, at, 1, Want::Provenance))).collect_vec();
        if matches!(size, 2 | 4 | 8) && bytes.iter().map(|byte| byte.1.poison).all_equal() {
            return Ok(vec![(start, self.w.read(node, start, size as u32, Want::Provenance))]);
        }
        Ok(bytes)
    }
}
