//! Physical registers: which carry the arguments and results, and what each holds within a block.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::intrinsics::asks_of_launch;
use super::{Held, Lowered, Lowering, Subject, malformed};
use crate::DataLayout;
use crate::ir::{CastOp, Function, Name, Operand, Type};
use crate::mir::target::{Unit, is_return};
use crate::mir::{MachineInst, MachineOperand, Register};

/// The signature that the functions of a comparison share.
#[derive(Default)]
pub(super) struct Interface {
    /// Every register that is live into either, at the greatest width.
    pub inputs: Vec<Unit>,
    /// The width of a last parameter, the stack pointer, if arguments lie in the caller's frame.
    stack_bits: Option<u32>,
    /// The registers that the first function returns.
    pub outputs: Vec<Unit>,
    /// Either asks about the launch of a kernel, so the registers that tell of it are no arbitrary inputs.
    pub tells_of_launch: bool,
}

/// What the physical registers hold, by unit.
#[derive(Clone, Default)]
pub(super) struct Physical(BTreeMap<Name, Operand>);

/// `units`, each once at its greatest width, in the order of their numbers.
fn widest(units: impl Iterator<Item = Unit>) -> Vec<Unit> {
    let key =
        |unit: &Unit| (unit.name.trim_end_matches(char::is_numeric).to_owned(), unit.name.len(), unit.name.clone());
    units.sorted_by_key(|unit| (key(unit), u32::MAX - unit.bits)).dedup_by(|a, b| a.name == b.name).collect()
}

impl Interface {
    pub fn of(subjects: &[Subject]) -> Interface {
        let inputs = subjects.iter().flat_map(|subject| {
            let entry = &subject.function.blocks[0];
            // Hand-written files often list no live-ins, and begin with the copies.
            let copies = entry
                .insts
                .iter()
                .take_while(|inst| inst.defs.iter().all(|def| !def.physical) && !inst.defs.is_empty());
            let copied =
                copies.flat_map(MachineInst::registers).filter(|register| register.physical && !register.implicit);
            let names = entry.live_ins.iter().chain(copied.map(|register| &register.name));
            let names = names.filter(|name| !subject.target.is_zero(name) && !subject.target.is_bookkeeping(name));
            names.filter_map(|name| subject.target.units(name)).flatten()
        });
        let Some(first) = subjects.first() else { return Interface::default() };
        let returned = first.function.insts().filter(|inst| is_return(&inst.opcode)).flat_map(MachineInst::registers);
        let returned = returned.filter(|register| !register.written && !first.target.is_bookkeeping(&register.name));
        let layout = DataLayout::of(&first.machine.ir);
        let on_stack = subjects.iter().any(|subject| !subject.function.fixed_stack.is_empty());
        Interface {
            inputs: widest(inputs),
            tells_of_launch: subjects.iter().any(|subject| asks_of_launch(subject.function)),
            stack_bits: on_stack.then(|| layout.pointer_bits(layout.alloca_space())),
            outputs: widest(returned.filter_map(|register| first.target.units(&register.name)).flatten()),
        }
    }

    /// A declaration with this signature.
    pub fn function(&self, name: &str) -> Function {
        let registers = self.inputs.iter().map(|unit| (format!("${}", unit.spelling), unit.bits));
        let params: Vec<_> = registers.chain(self.stack_bits.map(|bits| ("$sp".into(), bits))).collect();
        Function::new(name, result_type(&self.outputs), params.iter().map(|(name, bits)| (&**name, Type::Int(*bits))))
    }
}

/// The type that holds these registers.
pub(super) fn result_type(units: &[Unit]) -> Type {
    match units {
        [] => Type::Void,
        [unit] => Type::Int(unit.bits),
        _ => Type::structure(units.iter().map(|unit| Type::Int(unit.bits)).collect()),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn receive_arguments(&mut self) {
        let arguments = self.interface.inputs.iter().enumerate();
        self.physical.0 = arguments.map(|(index, unit)| (unit.name.clone(), self.b.function.param(index))).collect();
    }

    pub(super) fn units(&self, register: &Register) -> Lowered<Vec<Unit>> {
        let units = self.subject.target.units(&register.name).filter(|_| register.physical && !register.partial);
        units.ok_or_else(|| format!("the register `${}`", register.name))
    }

    pub(super) fn read_unit(&mut self, unit: &Unit) -> Lowered<Operand> {
        match self.physical.0.get(&unit.name) {
            Some(held) if self.size(&held.ty) >= unit.bits => {
                Ok(self.b.cast(CastOp::Trunc, held.clone(), Type::Int(unit.bits)))
            }
            _ => Err(format!("`${}`, which nothing here has set,", unit.spelling)),
        }
    }

    pub(super) fn write_unit(&mut self, unit: &Unit, value: Operand) {
        self.physical.0.insert(unit.name.clone(), value);
    }

    /// Forgets what is in the registers that `inst` implicitly writes, apart from its results.
    pub(super) fn clobber(&mut self, inst: &MachineInst) {
        let target = self.subject.target;
        let units = |register: &Register| target.units(&register.name).filter(|_| register.physical);
        let results = inst.defs.iter().filter_map(units).flatten().map(|unit| unit.name).collect_vec();
        for unit in inst.registers().filter(|register| register.written).filter_map(units).flatten() {
            if !results.contains(&unit.name) {
                self.physical.0.remove(&unit.name);
            }
        }
    }

    /// The low bits of a physical register, as `ty`.
    fn read_physical(&mut self, register: &Register, ty: &Type) -> Lowered<Operand> {
        let target = self.subject.target;
        if target.is_zero(&register.name) {
            return self.reinterpret(Operand::int(Type::Int(self.size(ty)), 0), ty);
        }
        if let Some(outgoing) = self.frame.outgoing.clone().filter(|_| *register.name == *target.stack_pointer()) {
            return self.reinterpret(outgoing, ty);
        }
        let parts = self.units(register)?.iter().map(|unit| self.read_unit(unit)).collect::<Lowered<Vec<_>>>()?;
        let whole = self.merge(&parts, &Type::Int(parts.iter().map(|part| self.size(&part.ty)).sum()))?;
        self.part(&whole, 0, ty)
    }

    pub(super) fn copy(&mut self, inst: &'a MachineInst, def: &'a Register) -> Lowered<()> {
        let Some(MachineOperand::Register(from)) = inst.operands.first() else { return malformed(inst) };
        if def.physical {
            let units = self.units(def)?;
            let ty = Type::Int(units.iter().map(|unit| unit.bits).sum());
            let value = if from.physical { self.read_physical(from, &ty)? } else { self.read(from)? };
            let bits = self.flatten(&value);
            let (whole, mut offset) = (self.any_extend(&bits, &ty), 0);
            for unit in &units {
                let part = self.part(&whole, offset, &Type::Int(unit.bits))?;
                self.write_unit(unit, part);
                offset += unit.bits;
            }
            return Ok(());
        }
        let held = self.virtuals.get(&*from.name).filter(|_| !from.physical && !from.partial).cloned();
        self.widening.pass_through(inst);
        let value = match held {
            Some(Held::Symbolic(symbol)) => return self.hold(def, Held::Symbolic(symbol)),
            Some(Held::Unspecified(_)) => return self.hold(def, Held::Unspecified(self.type_of(def)?)),
            // A register that has only a class holds what it is given.
            Some(Held::Value(value)) if def.ty.is_none() && !def.partial => value,
            _ if from.physical && def.ty.is_none() && !def.partial => {
                let bits = self.units(from)?.iter().map(|unit| unit.bits).sum();
                self.read_physical(from, &Type::Int(bits))?
            }
            _ if from.physical => self.read_physical(from, &self.type_of(def)?)?,
            _ => {
                let (value, ty) = (self.read(from)?, self.type_of(def)?);
                self.reinterpret(value, &ty)?
            }
        };
        self.define(def, value)
    }
}
