//! Memory between lanes that can be listed.
//!
//! Each lane works on a memory of its own. At a barrier, and at the end, it takes over what the other members have
//! written since they last met. That is exact for runs without a race. A lane that reads what another is writing gets
//! the old value, which is one of those that it may get.

use itertools::Itertools;
use tv_parser::ir::Call;
use tv_term::Term;

use super::LaneCalls;
use crate::behaviour::ObjectKind;
use crate::calls::company::Company;
use crate::event::{EventKind, Operation};
use crate::memory::objects::Place;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::lanes::Lanes;
use crate::world::lanes::sets::LaneSet;
use crate::world::nodes::{Change, Content, Location, Node};
use crate::world::read::Want;
use crate::world::touch::Touch;

/// The longest write that lanes pass on to each other.
const MAX_BYTES: u64 = 256;

impl LaneCalls<'_, '_, '_> {
    pub(crate) fn barrier(&mut self, company: Company, call: &Call, args: &[Value]) -> Result<Value> {
        let mut operands = Vec::new();
        for (operand, value) in call.args.iter().zip(args) {
            operands.extend(self.run.value_operands("its argument", &operand.ty, value)?);
        }
        operands.extend(company.operand(self.run));
        let shape = format!("barrier `@{}`", call.callee_name().unwrap_or(""));
        self.run.emit(EventKind::Volatile, Operation::Named(shape.into()), operands, Vec::new(), Term::TRUE);
        self.take_over_writes(company.set, self.run.at.step)?;
        self.run.poison(&call.ty.ret)
    }

    /// The other lanes may hold the same pointers, so `noalias` does not hide their bytes from a barrier.
    pub(super) fn share_parameters(&mut self) -> Result<()> {
        for object in self.run.present() {
            if matches!(self.run.out.objects[object].kind, ObjectKind::Parameter { apart: true, .. }) {
                self.memory.escape(self.run, self.run.out.objects[object].pointer.provenance, Term::TRUE)?;
            }
        }
        Ok(())
    }

    /// The caller sees what all the lanes have written.
    pub(crate) fn join_lanes(&mut self) -> Result<()> {
        if !matches!(self.run.w.setup.lanes, Lanes::Few { .. }) {
            return Ok(());
        }
        let set = self.run.w.lane_set(self.run.subject.id, self.run.state.guard, Term::TRUE);
        self.take_over_writes(set, u32::MAX)
    }

    fn take_over_writes(&mut self, set: LaneSet, step: u32) -> Result<()> {
        if self.run.w.setup.lanes == Lanes::One {
            return Ok(());
        }
        let (t, regions) = (self.run.t, self.run.state.regions.clone());
        for touch in self.run.out.touches.iter().copied().filter(|touch| touch.writes).collect_vec() {
            for (here, place) in self.memory.places(self.run, touch.provenance)? {
                let Place::Region(object) = place else { continue };
                let Some(before) = regions.get(object).copied().flatten() else { continue };
                let written =
                    t.all([here, touch.guard, self.run.w.is_shared_by_lanes(touch.provenance, touch.address)]);
                if written == Term::FALSE || self.run.out.objects[object].is_local() {
                    continue;
                }
                for (index, lane) in self.run.w.listed_lanes().into_iter().enumerate() {
                    let known = self.run.w.barrier_between(self.run.subject.id, (touch.at.step, step), index);
                    let when =
                        t.all([self.run.w.is_member(set, lane), self.run.w.in_lane(written, lane), t.not(known)]);
                    if when == Term::FALSE {
                        continue;
                    }
                    for (at, value) in self.pieces(before.node, &touch)? {
                        let at = Location::at(self.run.w.in_lane(at.address, lane), at.align);
                        let size = t.int(self.run.env.address_bits(), u64::from(t.width(value.bits) / 8));
                        let content = Content::Value(self.run.w.scalar_in_lane(value, lane));
                        self.run.change(object, when, Change::Write { at, size, content });
                    }
                }
            }
        }
        Ok(())
    }

    /// What a node holds where an access went, in pieces that are poison as a whole or not at all.
    fn pieces(&mut self, node: Node, touch: &Touch) -> Result<Vec<(Location, Scalar)>> {
        let size = self.run.t.as_u64(touch.size).filter(|&size| size <= MAX_BYTES);
        let size = size.ok_or_else(|| Unsupported("a long write to memory that lanes share".into()))?;
        let start = Location { provenance: Some(touch.provenance), ..Location::at(touch.address, touch.align) };
        let places = (0..size).map(|offset| self.run.w.advanced(start, offset)).collect_vec();
        let bytes = places.into_iter().map(|at| (at, self.run.w.read(node, at, 1, Want::Provenance))).collect_vec();
        if matches!(size, 2 | 4 | 8) && bytes.iter().map(|byte| byte.1.poison).all_equal() {
            return Ok(vec![(start, self.run.w.read(node, start, size as u32, Want::Provenance))]);
        }
        Ok(bytes)
    }
}
