//! The intrinsics that do more than compute a value.

use tv_parser::ir::Type;

use super::step::type_id;
use super::{Host, Machine, Volatile};
use crate::memory::{Life, Manner, TypeTagId};
use crate::outcome::{Cause, Step, Stop, defined};
use crate::program::code::{Access, Code, Intrinsic};
use crate::program::rules::Rules;
use crate::shape::{Byte, Shape};
use crate::value::{Site, Value, signed};

impl<'p> Machine<'p> {
    /// `frame` is the caller's code and first register.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: &Intrinsic,
        (code, base): (&'p Code, usize),
        args: &[Value],
        host: &mut dyn Host,
    ) -> Step<Value> {
        let site = self.site;
        match intrinsic {
            Intrinsic::Pure(operation) => {
                return operation.apply(&args.iter().collect::<Vec<_>>(), &mut self.memory, &mut self.env);
            }
            Intrinsic::Copy { manner, may_overlap } => self.copy(args, manner, *may_overlap, host)?,
            Intrinsic::CopyFields(manner, fields) => self.copy_parts(args, (manner, fields), false, host)?,
            Intrinsic::Set(manner) => self.set(args, manner, host)?,
            Intrinsic::Masked { access, is_store } => return self.masked(access, *is_store, args, host),
            Intrinsic::LoadRelative => {
                let entry = args[0].offset(defined(&args[1], "has an offset that is")?.bits as i64);
                let offset = defined(&self.load(&entry, &Type::Int(32), TypeTagId::NONE)?, "reads")?.bits;
                return Ok(Value::address(args[0].scalar().bits.wrapping_add(signed(offset, 32) as u64)));
            }
            Intrinsic::LifetimeStart => self.memory.set_life(args[args.len() - 1].scalar(), Life::Alive, site),
            Intrinsic::LifetimeEnd => self.memory.set_life(args[args.len() - 1].scalar(), Life::Dormant, site),
            Intrinsic::InvariantStart => self.memory.set_invariant(args[1].scalar(), args[0].scalar().bits, site),
            Intrinsic::InvariantEnd => self.memory.set_invariant(args[2].scalar(), args[1].scalar().bits, Site::NONE),
            Intrinsic::Assume(bundles) => {
                if defined(&args[0], "assumes")?.bits == 0 {
                    return Err(Stop::undefined("assumes what is false"));
                }
                for (tag, slots) in bundles {
                    let operands: Vec<_> =
                        slots.iter().map(|&slot| code.value(slot, &self.registers[base..]).clone()).collect();
                    self.assume(tag, &operands)?;
                }
            }
            Intrinsic::DeclareScopes(scopes) => {
                let time = self.memory.tick();
                scopes.iter().for_each(|&scope| self.memory.scopes.declare(scope, time));
            }
            Intrinsic::StackSave => return Ok(Value::int(self.memory.stack_height() as u64 + 1)),
            Intrinsic::StackRestore => {
                let floor = self.frames.last().map_or(0, |frame| frame.locals);
                match (defined(&args[0], "restores")?.bits as usize).checked_sub(1).filter(|&height| height >= floor) {
                    Some(height) => self.memory.cut_stack(height, site),
                    None => return Err(Stop::undefined("restores a stack that this function did not save")),
                }
            }
            Intrinsic::VaStart => {
                let ((size, next, fields), area) = (self.va_list(), self.frames.last().map(|frame| frame.varargs));
                self.memory.fill(defined(&args[0], "writes through")?, size, &self.plain(), Byte::of(0))?;
                for &(offset, value) in fields {
                    self.store(&args[0].offset(offset), &Type::Int(32), &Value::int(value), TypeTagId::NONE)?;
                }
                self.store(&args[0].offset(next), &Type::Ptr(0), &area.unwrap_or_default().into(), TypeTagId::NONE)?;
            }
            Intrinsic::VaCopy => {
                self.copy(
                    &[args[0].clone(), args[1].clone(), Value::int(self.va_list().0)],
                    &self.plain(),
                    true,
                    host,
                )?;
            }
            Intrinsic::TypeId => return Ok(Value::int(type_id(&args[0]))),
            Intrinsic::SideEffect => self.cycle.note_atomic(),
            Intrinsic::Trap => return Err(Cause::Abort("traps".into()).into()),
        }
        Ok(Value::ZERO)
    }

    /// `args` begin with the destination, the source and the size.
    pub(crate) fn copy(&mut self, args: &[Value], manner: &Manner, may_overlap: bool, host: &mut dyn Host) -> Step<()> {
        self.copy_parts(args, (manner, &[]), may_overlap, host)
    }

    fn copy_parts(
        &mut self,
        args: &[Value],
        (manner, fields): (&Manner, &[(u64, u64, TypeTagId)]),
        may_overlap: bool,
        host: &mut dyn Host,
    ) -> Step<()> {
        let size @ 1.. = defined(&args[2], "has a size that is")?.bits else { return Ok(()) };
        let (to, from) = (defined(&args[0], "writes through")?, defined(&args[1], "reads through")?);
        if manner.is_volatile_or_atomic {
            self.note_volatile(&Volatile { pointer: &args[1], ty: None, size, stored: None }, host)?;
            self.note_volatile(&Volatile { pointer: &args[0], ty: None, size, stored: Some(&Value::ZERO) }, host)?;
        }
        if size <= self.memory.limit {
            self.settle(from, size, &Type::Int(8), host)?;
        }
        let bytes = self.memory.read(from, size, manner)?.to_vec();
        // Clang also gives the types of a union's member, so they count only in variables that have no union.
        let [is_from_fixed, is_to_fixed] =
            [from, to].map(|at| !fields.is_empty() && self.memory.allocation(at).is_some_and(|one| one.has_fixed_type));
        let mut done = 0;
        for &(start, length, type_tag) in fields.iter().filter(|(start, length, _)| start + length <= size) {
            let (typed, end) = (Manner { type_tag, ..*manner }, start + length);
            if is_from_fixed {
                self.memory.read(from.plus(start), length, &typed)?;
            }
            if is_to_fixed {
                if done < start {
                    self.memory.write(to.plus(done), manner, &bytes[done as usize..start as usize])?;
                }
                self.memory.write(to.plus(start), &typed, &bytes[start as usize..end as usize])?;
                done = end;
            }
        }
        if done < size {
            self.memory.write(to.plus(done), manner, &bytes[done as usize..])?;
        }
        if !may_overlap && (1..size).contains(&to.bits.abs_diff(from.bits)) {
            return Err(Stop::undefined("copies between ranges that overlap"));
        }
        self.trace_access("reads", from, size);
        self.trace_access("writes", to, size);
        Ok(())
    }

    /// `args` begin with the destination, the byte and the size.
    pub(crate) fn set(&mut self, args: &[Value], manner: &Manner, host: &mut dyn Host) -> Step<()> {
        let size @ 1.. = defined(&args[2], "has a size that is")?.bits else { return Ok(()) };
        let (to, mut byte) = (defined(&args[0], "writes through")?, [Byte::UNDEF]);
        if manner.is_volatile_or_atomic {
            self.note_volatile(&Volatile { pointer: &args[0], ty: None, size, stored: Some(&args[1]) }, host)?;
        }
        Shape::number(8, &self.program.layout).encode(&args[1], &mut byte);
        self.memory.fill(to, size, manner, byte[0])?;
        self.trace_access("writes", to, size);
        Ok(())
    }

    fn masked(&mut self, access: &Access, is_store: bool, args: &[Value], host: &mut dyn Host) -> Step<Value> {
        let last = args.len() - 1;
        let [pointers, mask, data] =
            if is_store { [1, last, 0] } else { [0, last - 1, last] }.map(|index| &args[index]);
        defined(mask, "has a mask that is")?;
        let align = access.manner.align;
        let element = Access { manner: Manner { align: 1, ..access.manner }, ..access.clone() };
        let mut lanes = data.members().to_vec();
        for (index, lane) in lanes.iter_mut().enumerate().filter(|(index, _)| mask.lane(*index).scalar().bits == 1) {
            let mut pointer = defined(pointers.lane(index), "accesses")?;
            if !self.memory.is_aligned(pointer, align) {
                return Err(Stop::undefined(format!("has a pointer that is misaligned for `align {align}`")));
            }
            if !matches!(pointers, Value::Many(_)) {
                pointer = pointer.plus(index as u64 * access.shape.size);
            }
            if is_store {
                self.store_as(&element, pointer, lane, host)?
            } else {
                *lane = self.load_as(&element, pointer, host)?
            }
        }
        Ok(lanes.into_iter().collect())
    }

    /// One operand bundle of `llvm.assume`.
    fn assume(&mut self, tag: &str, operands: &[Value]) -> Step<()> {
        let number = |index: usize| {
            operands.get(index).map_or(Ok(0), |one| defined(one, "assumes a number that is").map(|n| n.bits))
        };
        let holds = match (tag, operands) {
            ("ignore" | "cold", _) => true,
            ("align", [pointer, ..]) => {
                let pointer = defined(pointer, "assumes the alignment of")?.plus(number(2)?.wrapping_neg());
                if number(1)?.is_power_of_two() {
                    self.memory.is_aligned(pointer, number(1)?)
                } else {
                    pointer.bits == 0
                }
            }
            ("separate_storage", [a, b]) => {
                let [a, b] = [a, b].map(|pointer| self.memory.birth(pointer.scalar()));
                a.is_none() || a != b
            }
            ("nonnull" | "noundef" | "dereferenceable" | "dereferenceable_or_null", [value, ..]) => {
                let mut rules = Rules::default();
                rules.add(tag, number(1)?);
                rules.add("noundef", 0);
                rules.enforce(&mut value.clone(), "", self.site, &mut self.memory).is_ok()
            }
            _ => {
                self.memory.doubts.lenient = true;
                true
            }
        };
        if holds { Ok(()) } else { Err(Stop::undefined(format!("assumes a \"{tag}\" that does not hold"))) }
    }
}
