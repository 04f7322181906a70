//! Calls and returns.
//!
//! A callee is known only by its symbol and by the registers that go in and come out, so a call is to a new
//! declaration that is named for all three: `@"f($x0, $w1) -> $w0"`. A call through a pointer has the
//! registers for its calling convention.

use std::sync::Arc;

use itertools::Itertools;

use super::registers::{Physical, result_type};
use super::{Lowered, Lowering, Role, malformed};
use crate::ir::{Call, CastOp, Op, Operand, Type};
use crate::mir::target::Unit;
use crate::mir::{MachineInst, MachineOperand};

impl Lowering<'_> {
    /// The registers that `inst` implicitly writes, or else reads.
    fn passed(&self, inst: &MachineInst, written: bool) -> Lowered<Vec<Unit>> {
        let registers = inst.registers().filter(|register| register.physical && register.written == written);
        let registers = registers.filter(|register| !self.subject.target.is_bookkeeping(&register.name));
        registers.map(|register| self.units(register)).flatten_ok().collect()
    }

    pub(super) fn call(&mut self, inst: &MachineInst) -> Lowered<()> {
        let results = self.passed(inst, true)?;
        self.call_yielding(inst, &results)
    }

    pub(super) fn tail_call(&mut self, inst: &MachineInst) -> Lowered<()> {
        self.frame.passes_on_stack = false;
        self.call_yielding(inst, &self.interface.outputs)?;
        self.return_with(&self.interface.outputs)
    }

    /// A call's register mask and the immediates of a return or a tail call have no meaning here. So the target must
    /// keep those of the source's like instructions.
    fn check_protocol(&self, inst: &MachineInst) -> Lowered<()> {
        let Role::Target(source) = self.role else { return Ok(()) };
        let callee = |inst: &MachineInst| match inst.operands.first() {
            Some(MachineOperand::Global(name, _) | MachineOperand::Symbol(name)) => Some(name.clone()),
            _ => None,
        };
        let protocol = |inst: &MachineInst| {
            let words = inst.operands.iter().filter_map(|operand| match operand {
                MachineOperand::Immediate(number) => Some(number.to_string()),
                MachineOperand::Other(text) => Some(text.to_string()),
                _ => None,
            });
            words.collect_vec()
        };
        let alike = source.insts().filter(|other| other.opcode == inst.opcode && callee(other) == callee(inst));
        let known = alike.map(protocol).collect_vec();
        match known.is_empty() || known.contains(&protocol(inst)) {
            true => Ok(()),
            false => Err(format!("a `{}` with another register mask or stack adjustment", inst.opcode)),
        }
    }

    fn call_yielding(&mut self, inst: &MachineInst, results: &[Unit]) -> Lowered<()> {
        self.check_protocol(inst)?;
        let inputs = self.passed(inst, false)?;
        let mut args = inputs.iter().map(|unit| self.read_unit(unit)).collect::<Lowered<Vec<_>>>()?;
        self.physical = Physical::default();
        if let Some(MachineOperand::Symbol(name)) = inst.operands.first() {
            if !matches!(&**name, "memcpy" | "memmove" | "memset" | "bzero") {
                return Err(format!("the call of the runtime's `{name}`"));
            }
            self.block_operation(name, &args, &[])?;
            // These return their first argument, in the first result register.
            if let (Some(result), true) = (results.first(), &**name != "bzero") {
                self.write_unit(result, args.swap_remove(0));
            }
            return Ok(());
        }
        let outgoing = self.frame.outgoing.clone().filter(|_| self.frame.passes_on_stack);
        let on_stack = if outgoing.is_some() { ", stack" } else { "" };
        args.extend(outgoing);

        let spelled = |units: &[Unit]| units.iter().map(|unit| format!("${}", unit.spelling)).join(", ");
        let arrow = if results.is_empty() { "" } else { " -> " };
        let signature = format!("({}{on_stack}){arrow}{}", spelled(&inputs), spelled(results));
        let call = match inst.operands.first() {
            Some(MachineOperand::Global(name, 0)) => {
                Call::direct(&format!("{name}{signature}"), result_type(results), args)
            }
            Some(MachineOperand::Register(register)) => {
                let address = self.read(register)?;
                let address = self.flatten(&address);
                let callee = self.b.cast(CastOp::IntToPtr, address, Type::Ptr(0));
                Call { callee, convention: Some(signature.into()), ..Call::direct("", result_type(results), args) }
            }
            _ => return malformed(inst),
        };
        let returned = self.b.push(Op::Call(Arc::new(call)));
        for (unit, index) in results.iter().zip(0..) {
            let value = if results.len() == 1 { returned.clone() } else { self.member(&returned, index) };
            self.write_unit(unit, value);
        }
        Ok(())
    }

    pub(super) fn ret(&mut self, inst: &MachineInst) -> Lowered<()> {
        self.check_protocol(inst)?;
        let used = inst.registers().filter(|register| register.physical && !register.written && !register.partial);
        let used = used.filter_map(|register| self.subject.target.units(&register.name)).flatten().collect_vec();
        self.clobber(inst);
        self.return_with(&used)
    }

    /// Returns the registers of the interface. Bits that are not among the `used` are dead, and may be anything.
    fn return_with(&mut self, used: &[Unit]) -> Lowered<()> {
        let (outputs, mut values) = (&self.interface.outputs, Vec::new());
        for output in outputs {
            let ty = Type::Int(output.bits);
            values.push(match used.iter().filter(|unit| unit.name == output.name).max_by_key(|unit| unit.bits) {
                Some(unit) if unit.bits >= output.bits => self.read_unit(output)?,
                Some(unit) => self.read_unit(unit).map(|low| self.any_extend(&low, &ty))?,
                None => self.unspecified(ty),
            });
        }
        let value =
            match values.len() {
                0 | 1 => values.pop(),
                _ => Some(values.into_iter().zip(0..).fold(
                    Operand::poison(result_type(outputs)),
                    |aggregate, (element, index)| {
                        self.b.push(Op::InsertValue { aggregate, element, indices: vec![index] })
                    },
                )),
            };
        self.b.ret(value);
        Ok(())
    }
}
