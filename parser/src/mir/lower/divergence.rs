//! AMDGPU's marks of divergent control flow, as intrinsics and as `SI_IF`, `SI_ELSE` and `SI_LOOP`.
//!
//! They save and restore masks of lanes. Seen from one lane, a mask is the lane's own bit, kept here in bit 0, and that
//! decides the branches. The other bits come from the mark that made the mask. Each mark is an event that shows its
//! operand, so both sides must make the same marks with the same masks.

use std::sync::Arc;

use super::intrinsics::returning;
use super::{Generic, Lowered, Lowering, Results, malformed};
use crate::ir::{AttributeArg, BinaryOp, BlockId, Call, CastOp, Flags, Op, Operand, Type};
use crate::mir::{MachineInst, MachineOperand};

impl<'a> Lowering<'a> {
    pub(super) fn divergence(&mut self, step: Generic) -> Results {
        let name = step.inst.intrinsic().and_then(|name| name.strip_prefix("llvm.amdgcn."));
        Ok(Some(match (name, step.types, step.args) {
            (Some(name @ ("if" | "else")), [_, ty], [operand]) => self.part_lanes(name, operand, ty).into(),
            (Some("if.break"), [ty], [leaves, mask]) => {
                let leaves = self.b.cast(CastOp::ZExt, leaves.clone(), ty.clone());
                vec![self.b.binary(BinaryOp::Or, Flags::NONE, mask.clone(), leaves)]
            }
            (Some("loop"), [_], [mask]) => vec![self.has_left(mask)],
            (Some("end.cf"), [], [mask]) => {
                self.mark("end.cf", mask, Type::Void);
                Vec::new()
            }
            _ => return Ok(None),
        }))
    }

    /// The branch of a pseudo-instruction, whose block is where the lanes go that do not go on to `next`.
    pub(super) fn divergent_branch(&mut self, inst: &'a MachineInst, next: Option<BlockId>) -> Lowered<Op> {
        let ([MachineOperand::Register(operand), MachineOperand::Block(block), ..], Some(then)) =
            (&inst.operands[..], next)
        else {
            return malformed(inst);
        };
        let operand = self.read(operand)?;
        let condition = match (&*inst.opcode, &inst.defs[..]) {
            ("SI_LOOP", []) => self.has_left(&operand),
            (opcode @ ("SI_IF" | "SI_ELSE"), [def]) => {
                let name = opcode["SI_".len()..].to_lowercase();
                let [goes_on, mask] = self.part_lanes(&name, &operand, &self.type_of(def)?);
                self.define(def, mask)?;
                goes_on
            }
            _ => return malformed(inst),
        };
        Ok(Op::CondBr { condition, then, otherwise: self.successor(*block)? })
    }

    /// Whether the lane goes on, and the mask of those that wait.
    fn part_lanes(&mut self, name: &str, operand: &Operand, ty: &Type) -> [Operand; 2] {
        let (made, one) = (self.mark(name, operand, ty.clone()), Operand::int(ty.clone(), 1));
        let goes_on = self.b.cast(CastOp::Trunc, operand.clone(), Type::Int(1));
        let own = self.b.cast(CastOp::ZExt, goes_on.clone(), ty.clone());
        let others = self.b.binary(BinaryOp::Or, Flags::NONE, made, one);
        [goes_on, self.b.binary(BinaryOp::Xor, Flags::NONE, others, own)]
    }

    fn has_left(&mut self, mask: &Operand) -> Operand {
        self.mark("loop", mask, Type::Void);
        self.b.cast(CastOp::Trunc, mask.clone(), Type::Int(1))
    }

    fn mark(&mut self, name: &str, operand: &Operand, ty: Type) -> Operand {
        let mut call = Call::direct(&format!("amdgcn.{name}.{}.{ty}", operand.ty), ty, vec![operand.clone()]);
        call.attrs = returning(Some("inaccessiblemem"), "readwrite");
        if call.ty.ret != Type::Void {
            call.ret_attrs = call.ret_attrs.with("noundef", AttributeArg::None);
        }
        self.b.push(Op::Call(Arc::new(call)))
    }
}
