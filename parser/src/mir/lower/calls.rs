//! Calls and returns.
//!
//! A callee is known only by its symbol and by the registers that go in and come out, so a call is to a new
//! declaration that is named for all three: `@"f($x0, $w1) -> $w0"`.

use std::sync::Arc;

use itertools::Itertools;

use super::registers::{Physical, result_type};
use super::{Lowered, Lowering, malformed};
use crate::ir::{Call, CastOp, Op, Operand};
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
        self.ret()
    }

    fn call_yielding(&mut self, inst: &MachineInst, results: &[Unit]) -> Lowered<()> {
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
                let callee = self.b.cast(CastOp::IntToPtr, address, crate::ir::Type::Ptr(0));
                Call { callee, ..Call::direct("", result_type(results), args) }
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

    /// Returns the registers of the interface.
    pub(super) fn ret(&mut self) -> Lowered<()> {
        let outputs = &self.interface.outputs;
        let mut values = outputs.iter().map(|unit| self.read_unit(unit)).collect::<Lowered<Vec<_>>>()?;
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
