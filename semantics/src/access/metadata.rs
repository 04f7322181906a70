//! Metadata on instructions, as [the table](crate::annotations::table) classes it.

use crate::step::Step;
use itertools::Itertools;
use tv_parser::ir::{Attachment, Attribute, AttributeArg, Attributes, BlockId, Inst, Metadata, Op, Operand};
use tv_term::Term;

use crate::access::Accesses;
use crate::annotations::metadata::{accuracy, attached, has_metadata, loop_properties};
use crate::annotations::table::{Check, Class, Position, Row};
use crate::ops;
use crate::promise::{Promise, Standing};
use crate::run::guide::Latitude;
use crate::step::{Choice, Result};
use crate::value::Value;

impl Accesses<'_, '_, '_> {
    /// Makes the promises of the metadata that has no meaning in a run.
    pub(crate) fn note_metadata(&mut self, inst: &Inst) -> Result<()> {
        for Attachment { kind, node } in &inst.metadata {
            let row = Row::of(Position::Instruction, kind);
            if row.check == Check::Site {
                let text = format!("!{kind} {}", self.run.describe(node));
                // The fields and the padding of a copy have a meaning of their own in a replay.
                let is_copy = inst
                    .op
                    .call()
                    .and_then(|call| call.callee_name())
                    .is_some_and(|name| name.starts_with("llvm.memcpy.p") || name.starts_with("llvm.memmove.p"));
                let is_left = &**kind == "tbaa.struct" && is_copy && self.run.guide.takes(Latitude::LeaveInexact);
                self.run.omit_if(self.run.t.bool(!is_left), format!("`{text}`"));
                self.note_annotation(inst, row, text)?;
            }
        }
        for (node, name, _) in loop_properties(self.run.module, inst) {
            let row = Row::of(Position::Loop, name);
            if row.check == Check::Site {
                self.note_annotation(inst, row, self.run.describe(node))?;
            }
        }
        attached(inst, "llvm.access.group").map_or(Ok(()), |groups| self.note_parallel(inst, groups))
    }

    /// An annotation that is compared as it is written. Only a condition may be dropped.
    pub(crate) fn note_annotation(&mut self, inst: &Inst, row: &Row, text: String) -> Result<()> {
        let subject = self.memory.subject(self.run, inst)?;
        let standing = if row.class == Class::Effect { Standing::Relied } else { Standing::Kept };
        let opcode = inst.op.call().map_or(inst.op.opcode(), |call| {
            call.callee_name().filter(|name| name.starts_with("llvm.")).unwrap_or("call")
        });
        self.run.promise(standing, Term::TRUE, Promise::Annotation { opcode: opcode.into(), text }, &subject);
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-loop-parallel-accesses-metadata>
    fn note_parallel(&mut self, inst: &Inst, groups: &Metadata) -> Result<()> {
        let (plan, module, block) = (self.run.frame.plan.clone(), self.run.module, BlockId(self.run.frame.position.0));
        let is_member =
            |group: &Metadata| group == groups || module.tuple(groups).is_some_and(|list| list.contains(group));
        let lists_it = |&latch: &BlockId| {
            let mut properties = loop_properties(module, plan.terminator(latch));
            properties.any(|(_, name, listed)| name == "llvm.loop.parallel_accesses" && listed.iter().any(is_member))
        };
        for (depth, around) in plan.loops.iter().filter(|around| around.blocks.contains(&block)).enumerate() {
            if around.latches.iter().any(lists_it) {
                let (subject, writes) = (self.memory.subject(self.run, inst)?, !matches!(inst.op, Op::Load { .. }));
                self.run.rely(Term::TRUE, Promise::Parallel { depth, writes }, &subject);
            }
        }
        Ok(())
    }

    /// Applies what the metadata says of the instruction's result.
    pub(crate) fn apply_metadata(&mut self, inst: &Inst, mut value: Value) -> Result<Value> {
        let t = self.run.t;
        if inst.metadata.is_empty() {
            return Ok(value);
        }
        if let Some(bounds) = self.run.metadata_operands(inst, "range") {
            let bounds = bounds
                .iter()
                .map(|bound| Ok(self.memory.operand(self.run, bound)?[0].bits))
                .collect::<Result<Vec<_>>>()?;
            for scalar in &mut value {
                let ranges = bounds.iter().tuples();
                let inside = t.any(ranges.map(|(&low, &high)| t.ult(t.sub(scalar.bits, low), t.sub(high, low))));
                *scalar =
                    scalar.poison_if(t, self.run.poison_when(t.not(inside), "gives a value outside its `!range`"));
            }
        }
        if has_metadata(inst, "fpmath") {
            self.run.approximate(Term::TRUE, "`!fpmath`");
        }
        let nearest = |own: u64| self.run.env.focus.accuracies.iter().copied().filter(|&other| other <= own).max();
        if let Some(accuracy) = accuracy(self.run.module, inst).and_then(nearest) {
            // As with `afn`, the results that are close enough are those that an unknown predicate accepts.
            for scalar in &mut value {
                let wish = self.run.choice(Choice::Other, t.width(scalar.bits), scalar.bits);
                let is_close = ops::uninterpreted(t, &format!("fpmath.{accuracy}"), 1, &[scalar.bits, wish]);
                scalar.bits = t.ite(t.and(is_close, t.not(t.is_zero(wish))), wish, scalar.bits);
            }
        }
        // The other kinds mean what the attributes of the same names do.
        let kinds = ["nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass"];
        let attributes = kinds.into_iter().filter_map(|kind| {
            let numbers = self.run.metadata_operands(inst, kind)?.iter().filter_map(Operand::as_u64).collect_vec();
            let arg = if numbers.is_empty() { AttributeArg::None } else { AttributeArg::Ints(numbers) };
            Some(Attribute { name: kind.into(), arg })
        });
        let attributes = Attributes(attributes.collect());
        self.memory.apply_attributes(self.run, value, &inst.ty, &[&attributes])
    }
}
