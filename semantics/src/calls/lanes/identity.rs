//! What a lane can tell without the others: its own number, and how its group was launched.

use tv_parser::ir::{Call, Inst, Metadata, Type};
use tv_term::{Bias, Term};

use super::LaneCalls;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::lanes::Lanes;
use crate::world::lanes::targets::Meaning;

impl LaneCalls<'_, '_, '_> {
    pub(super) fn identity(&mut self, meaning: Meaning, inst: &Inst, call: &Call, args: &[Value]) -> Result<Value> {
        let t = self.run.t;
        let number = || t.zext(self.run.w.lane_number(self.run.w.own_lane()), 64);
        let own = || t.shl(t.one(64), number());
        let below = || t.sub(own(), t.one(64));
        let result = match meaning {
            Meaning::WorkItem { axis, below } => Scalar::new(self.work_item(axis, below)),
            Meaning::Launch(least, most) => return self.launch_value(inst, call, least, most),
            Meaning::LaneNumber => Scalar::new(number()),
            Meaning::WaveSize => {
                self.run.approximate_if(t.bool(self.run.w.wave.known_size.is_none()), "a wave size that is not stated");
                let unknown =
                    || t.ite(self.run.w.common("wave.narrow", &[], 1, Bias::Zero), t.int(32, 32), t.int(32, 64));
                Scalar::new(self.run.w.wave.known_size.map_or_else(unknown, |size| t.int(32, size.into())))
            }
            Meaning::LaneMask(wanted) => {
                let parts = [below(), own(), t.not(t.or(below(), own()))].into_iter().zip(wanted);
                Scalar::new(parts.filter(|part| part.1).fold(t.zero(64), |mask, part| t.or(mask, part.0)))
            }
            Meaning::CountBelow(first) => {
                let below = t.extract(below(), first, 32);
                let [mask, start] = self.integers(call, args, [32, 32])?;
                let count = t.add(t.ctpop(t.and(mask.bits, below)), start.bits);
                Scalar::new(count).poison_if(t, t.or(mask.poison, start.poison))
            }
            Meaning::OwnBit => {
                let number = number();
                let [mask] = self.integers(call, args, [32]).or_else(|_| self.integers(call, args, [64]))?;
                Scalar::new(self.run.w.has_lane(mask.bits, number)).poison_if(t, mask.poison)
            }
            _ => unreachable!("the others are convergent"),
        };
        self.lane_result(inst, call, result)
    }

    fn work_item(&mut self, axis: usize, below: u64) -> Term {
        let (t, width) = (self.run.t, below.ilog2());
        let id = match self.run.w.setup.lanes {
            // The lanes are taken from one row of their group.
            Lanes::Few { .. } if axis == 0 => {
                let wave = self.run.w.common("wave.row", &[], width - self.run.w.lane_bits(), Bias::Zero);
                t.concat(wave, self.run.w.lane_number(self.run.w.own_lane()))
            }
            Lanes::Few { .. } => self.run.w.common(&format!("wave.item.{axis}"), &[], width, Bias::Zero),
            _ => self.run.w.input(&format!("item.{axis}"), &[], width, Bias::Small),
        };
        if let Some(size) = self.group_size(axis).filter(|&size| 0 < size && size < below) {
            self.run.w.assume(t.ult(id, t.int(width, size)));
        }
        id
    }

    /// The most work-items that the function is declared to have in its group along an axis.
    pub(super) fn group_size(&self, axis: usize) -> Option<u64> {
        let unit = self.run.env.declared;
        let numbers = |name| {
            let numbers = unit.function.attrs.string(name)?.split(',').map(|number| number.trim().parse().ok());
            numbers.collect::<Option<Vec<u64>>>()
        };
        let required = unit.function.metadata.iter().find(|attachment| &*attachment.kind == "reqd_work_group_size");
        let required = required.and_then(|attachment| match unit.module.tuple(&attachment.node)?.get(axis)? {
            Metadata::Value(size) => size.as_u64(),
            _ => None,
        });
        let bounds = [
            required,
            numbers("amdgpu-flat-work-group-size").and_then(|range| range.last().copied()),
            numbers("nvvm.reqntid").map(|sizes| sizes.get(axis).copied().unwrap_or(1)),
            numbers("nvvm.maxntid").map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul)),
        ];
        bounds.into_iter().flatten().min()
    }

    fn launch_value(&mut self, inst: &Inst, call: &Call, least: u64, most: u64) -> Result<Value> {
        let (t, width) = (self.run.t, self.run.width_of(&inst.ty)?);
        let name = format!("wave.{}:{width}", call.callee_name().unwrap_or(""));
        if let Type::Ptr(space) = inst.ty {
            let provenance = self.run.w.outside_provenance(&format!("{name}.block"), &[]);
            self.run.w.assume_in_space(provenance, space);
            // Machine code has no parameters or attributes that those bytes would have to agree with.
            self.run.approximate_if(t.bool(!self.run.env.is_machine_code), "the memory that describes the launch");
            let bits = self.run.w.outside_address(&name, &[], width, 0x80);
            return Ok(Value::from_elem(Scalar { bits, poison: Term::FALSE, provenance }, 1));
        }
        let excess = self.run.w.input(&name, &[], width, Bias::Small);
        self.run.w.assume(t.ule(excess, t.int(width, most - least)));
        if least > 0 {
            let stated = self.group_size(0).is_some();
            self.run.approximate_if(t.bool(stated), "the size of a group that an attribute limits");
        }
        let value = t.add(excess, t.int(width, least));
        // An id is less than the size of what it counts through.
        let id = match call
            .callee_name()
            .and_then(|name| name.strip_prefix("llvm.nvvm.read.ptx.sreg.")?.split_once('.'))
        {
            Some(("ntid", axis)) => "xyz".find(axis).map(|axis| self.work_item(axis, most)),
            Some(("nctaid", _)) => Some(self.run.w.input(&name.replace("nctaid", "ctaid"), &[], width, Bias::Small)),
            _ => None,
        };
        id.into_iter().for_each(|id| self.run.w.assume(t.ult(t.zext_or_trunc(id, width), value)));
        self.lane_result(inst, call, Scalar::new(value))
    }
}
