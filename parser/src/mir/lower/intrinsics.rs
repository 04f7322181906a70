//! `G_INTRINSIC` and its kin, which mean what the same intrinsic means in the IR.
//!
//! AMDGPU's legalizer replaces those that tell of the launch by reads of registers. So each such register starts as the
//! result of its intrinsic.

use std::sync::Arc;

use super::{Generic, Lowered, Lowering, Results, malformed};
use crate::ir::{AttributeArg, Attributes, BinaryOp, Call, CastOp, Flags, Op, Operand, Type};
use crate::mir::{MachineFunction, MachineOperand};

const CONSTANT_POINTER: Type = Type::Ptr(4);
const KERNEL_ARGUMENTS: &str = "llvm.amdgcn.kernarg.segment.ptr";
const IMPLICIT_ARGUMENTS: &str = "llvm.amdgcn.implicitarg.ptr";
const WORK_ITEM: &str = "llvm.amdgcn.workitem.id.";

/// Each intrinsic that tells of the launch, its key under `argumentInfo`, and its type.
const LAUNCH: [(&str, &str, Type); 11] = [
    (KERNEL_ARGUMENTS, "kernargSegmentPtr", CONSTANT_POINTER),
    (IMPLICIT_ARGUMENTS, "implicitArgPtr", CONSTANT_POINTER),
    ("llvm.amdgcn.dispatch.ptr", "dispatchPtr", CONSTANT_POINTER),
    ("llvm.amdgcn.queue.ptr", "queuePtr", CONSTANT_POINTER),
    ("llvm.amdgcn.dispatch.id", "dispatchID", Type::Int(64)),
    ("llvm.amdgcn.workgroup.id.x", "workGroupIDX", Type::Int(32)),
    ("llvm.amdgcn.workgroup.id.y", "workGroupIDY", Type::Int(32)),
    ("llvm.amdgcn.workgroup.id.z", "workGroupIDZ", Type::Int(32)),
    ("llvm.amdgcn.workitem.id.x", "workItemIDX", Type::Int(32)),
    ("llvm.amdgcn.workitem.id.y", "workItemIDY", Type::Int(32)),
    ("llvm.amdgcn.workitem.id.z", "workItemIDZ", Type::Int(32)),
];

/// Whether a function asks about its launch.
pub(super) fn asks_of_launch(function: &MachineFunction) -> bool {
    function.insts().filter_map(|inst| inst.intrinsic()).any(|name| LAUNCH.iter().any(|row| row.0 == name))
}

/// The attributes of a call that returns, and accesses only this memory.
pub(super) fn returning(location: Option<&str>, access: &str) -> Attributes {
    let memory = AttributeArg::Words([(location.map(Into::into), access.into())].into_iter().collect());
    let plain = ["nounwind", "willreturn", "nofree", "nosync", "nocallback"].iter();
    plain.fold(Attributes::default().with("memory", memory), |attrs, name| attrs.with(name, AttributeArg::None))
}

impl Lowering<'_> {
    pub(super) fn receive_launch(&mut self) -> Lowered<()> {
        for (name, key, ty) in LAUNCH.iter().filter(|_| self.interface.tells_of_launch) {
            let Some((register, mask)) = self.subject.function.launch.registers.get(*key) else { continue };
            for (unit, index) in self.subject.target.units(register).iter().flatten().zip(0..) {
                let Ok(old) = self.read_unit(unit) else { continue };
                let whole = self.launch_bits(name, ty);
                let mut value = self.part(&whole, index * unit.bits, &old.ty)?;
                if let Some(mask) = *mask {
                    let number = |number: u32| Operand::int(Type::Int(unit.bits), number.into());
                    let shifted = self.b.binary(BinaryOp::Shl, Flags::NONE, value, number(mask.trailing_zeros()));
                    let rest = self.b.binary(BinaryOp::And, Flags::NONE, old, number(!mask));
                    value = self.b.binary(BinaryOp::Or, Flags::NONE, rest, shifted);
                }
                self.write_unit(unit, value);
            }
        }
        Ok(())
    }

    /// What an intrinsic tells of the launch, as an integer.
    fn launch_bits(&mut self, name: &str, ty: &Type) -> Operand {
        let mut call = Call::direct(name, ty.clone(), Vec::new());
        call.attrs = returning(None, "none").with("speculatable", AttributeArg::None);
        let value = self.b.push(Op::Call(Arc::new(call)));
        match self.group_size(name) {
            // The remainder is the number itself in every real launch.
            Some(size) => self.b.binary(BinaryOp::URem, Flags::NONE, value, Operand::int(ty.clone(), size.into())),
            None => self.flatten(&value),
        }
    }

    fn group_size(&self, intrinsic: &str) -> Option<u32> {
        let axis = "xyz".find(intrinsic.strip_prefix(WORK_ITEM)?)?;
        Some(self.subject.function.launch.group_size[axis])
    }

    fn launch(&mut self, (name, key, ty): &(&str, &str, Type)) -> Lowered<Operand> {
        let launch = &self.subject.function.launch;
        let is_hsa = self.subject.machine.ir.triple.as_ref().is_some_and(|triple| triple.contains("amdhsa"));
        let bits = if launch.registers.contains_key(*key) || self.group_size(name) == Some(1) {
            self.launch_bits(name, ty)
        } else if *name == IMPLICIT_ARGUMENTS && is_hsa && launch.registers.contains_key(LAUNCH[0].1) {
            let bits = self.launch_bits(KERNEL_ARGUMENTS, ty);
            let (start, offset) = (self.reinterpret(bits, ty)?, launch.argument_bytes.next_multiple_of(8));
            let flags = Flags::INBOUNDS | Flags::NUSW | Flags::NUW;
            return Ok(self.b.getelementptr(
                flags,
                Type::Int(8),
                start,
                vec![Operand::int(Type::Int(64), offset as i64)],
            ));
        } else {
            return Err(format!("`@{name}`, for which `argumentInfo` names no register,"));
        };
        self.reinterpret(bits, ty)
    }

    pub(super) fn intrinsic_call(&mut self, step: Generic) -> Results {
        let Some(name) = step.inst.intrinsic() else { return Ok(None) };
        if let Some(row) = LAUNCH.iter().find(|row| row.0 == name) {
            return Ok(Some(vec![self.launch(row)?]));
        }
        let is_plain = step.inst.memory.iter().all(|memory| !memory.volatile && memory.ordering.is_none());
        if !is_plain || step.inst.flags != Flags::NONE {
            return Err(format!("`@{name}` with flags, or with a volatile or atomic access,"));
        }
        let (mut registers, mut args) = (step.args.iter(), Vec::new());
        for operand in &step.inst.operands[1..] {
            match operand {
                MachineOperand::Register(register) if register.implicit => {}
                MachineOperand::Register(_) => args.extend(registers.next().cloned()),
                &MachineOperand::Immediate(number) => {
                    args.push(Operand::int(Type::Int(if i32::try_from(number).is_ok() { 32 } else { 64 }), number));
                }
                _ => return malformed(step.inst),
            }
        }
        let ty = match step.types {
            [] => Type::Void,
            [only] => only.clone(),
            several => Type::structure(several.to_vec()),
        };
        // Machine IR leaves the types of an overloaded intrinsic out of its name.
        let types = [&ty].into_iter().chain(args.iter().map(|arg| &arg.ty)).cloned().collect::<Vec<_>>();
        let mut call = Call::direct(&overloaded(name, &types), ty, args);
        if !step.opcode.ends_with("_W_SIDE_EFFECTS") {
            call.attrs = returning(None, "none");
        }
        if step.opcode.contains("_CONVERGENT") {
            call.attrs = call.attrs.with("convergent", AttributeArg::None);
        }
        let result = self.b.push(Op::Call(Arc::new(call)));
        let results = match step.types.len() {
            1 => vec![result],
            count => (0..count as u32).map(|index| self.member(&result, index)).collect(),
        };
        let mut addresses = Vec::new();
        for result in results {
            let bits = if matches!(result.ty, Type::Ptr(_)) {
                self.b.cast(CastOp::PtrToInt, result.clone(), self.integer_type(&result.ty))
            } else {
                result.clone()
            };
            addresses.push(self.reinterpret(bits, &result.ty)?);
        }
        Ok(Some(addresses))
    }
}

/// A name that differs for each list of types, unless all are `i32` or `void`.
fn overloaded(name: &str, types: &[Type]) -> String {
    if types.iter().all(|ty| matches!(ty, Type::Int(32) | Type::Void)) {
        return name.into();
    }
    types.iter().fold(name.into(), |name, ty| format!("{name}.{ty}"))
}
