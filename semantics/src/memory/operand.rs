//! Operands and constants.

use tv_parser::ir::{CastOp, Function, Inst, Op, Operand, Type, Value as Written};
use tv_parser::spelled;
use tv_term::{Bias, Bits, Term};

use super::Memory;
use super::bytes::as_bytes;
use crate::ops;
use crate::run::Run;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::{provenance, stable_hash};

impl Memory {
    /// The value of an operand. Where an instruction combines several, [`World::separate`](World) renews undef.
    pub(crate) fn operand(&mut self, run: &mut Run, operand: &Operand) -> Result<Value> {
        let t = run.t;
        let one = |scalar| Ok(Value::from_elem(scalar, 1));
        match &operand.value {
            Written::Local(id) => Ok(run.frame.values[id.0 as usize].clone()),
            Written::Global(name) => one(self.global_pointer(run, name)?),
            Written::Bits(_) | Written::WideBits(_) if matches!(operand.ty, Type::Byte(_)) => {
                let width = 8 * ops::scalar_count(run, &operand.ty)? as u32;
                let integer = self.operand(run, &Operand { ty: Type::Int(width), value: operand.value.clone() })?;
                as_bytes(run, &integer)
            }
            Written::Bits(bits) => one(Scalar::new(t.int(run.width_of(&operand.ty)?, *bits))),
            Written::WideBits(bits) => {
                one(Scalar::new(t.constant(Bits::from_big(run.width_of(&operand.ty)?, (**bits).clone()))))
            }
            Written::Null | Written::Zero | Written::None => run.build_value(&operand.ty, &mut Run::zero_of),
            Written::Poison => run.poison(&operand.ty),
            Written::Undef => {
                let value = run.build_value(&operand.ty, &mut |run, leaf| {
                    let bits = run.w.undef(run.width_of(leaf)?);
                    let provenance =
                        if matches!(leaf, Type::Ptr(_)) { provenance::none(t) } else { run.zero_of(leaf)?.provenance };
                    Ok(Scalar { bits, poison: Term::FALSE, provenance })
                })?;
                Ok(run.independent(value))
            }
            Written::Aggregate(elements) => {
                let mut value = Value::new();
                for element in elements.iter() {
                    value.extend(self.operand(run, element)?);
                }
                Ok(run.independent(value))
            }
            Written::Bytes(bytes) => {
                let value: Value = bytes.iter().map(|&byte| Scalar::new(t.int(8, byte.into()))).collect();
                if operand.ty.member(0) == Some(&Type::Byte(8)) { as_bytes(run, &value) } else { Ok(value) }
            }
            Written::Splat(element) => {
                let element = self.operand(run, element)?;
                let value = element.iter().copied().cycle().take(ops::scalar_count(run, &operand.ty)?).collect();
                Ok(run.independent(value))
            }
            Written::Expr(op) => self.operation(run, op, &operand.ty),
            Written::Metadata(_) => Ok(Value::new()),
            Written::Asm(_) => Err(Unsupported("inline assembly as a value".into())),
            Written::Other(text) if text.starts_with("blockaddress") => {
                one(self.written_label(run, text, &operand.ty)?)
            }
            Written::Other(text) => Err(Unsupported(format!("the constant `{text}`"))),
            _ => Err(Unsupported("this kind of constant".into())),
        }
    }

    /// What ties a promise to this execution of an instruction: its operands, and unless it is a plain load, the clock.
    pub(crate) fn subject(&mut self, run: &mut Run, inst: &Inst) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        let is_value = |operand: &&Operand| match &operand.value {
            Written::Global(name) => !name.starts_with("llvm."),
            other => !matches!(other, Written::Asm(_)) && !inst.op.is_phi(),
        };
        for operand in inst.op.operands().into_iter().filter(is_value) {
            for scalar in self.operand(run, operand)? {
                let bits = run.w.first_member(scalar).bits;
                terms.push(if let Type::Ptr(space) = operand.ty.scalar() { run.w.flat(*space, bits) } else { bits });
            }
        }
        terms.push(match &inst.op {
            Op::Load { access, .. } if access.atomic.is_none() && !access.volatile => run.size_term(&inst.ty),
            _ => run.state.clock,
        });
        Ok(terms)
    }

    /// <https://llvm.org/docs/LangRef.html#addresses-of-basic-blocks>
    fn written_label(&mut self, run: &mut Run, text: &str, ty: &Type) -> Result<Scalar> {
        let unsupported = || Unsupported(format!("the constant `{text}`"));
        let within = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        let (owner, label) = within.and_then(|within| within.split_once(',')).ok_or_else(unsupported)?;
        let function = run.module.functions.iter().find(|function| spelled('@', &function.name) == owner.trim());
        let function = function.ok_or_else(unsupported)?;
        if !function.is_declaration() && function.blocks.iter().all(|block| spelled('%', &block.name) != label.trim()) {
            return Err(unsupported());
        }
        let bits = self.label_address(run, function, label.trim(), run.width_of(ty)?);
        Ok(Scalar { bits, poison: Term::FALSE, provenance: provenance::none(run.t) })
    }

    pub(crate) fn label_address(&mut self, run: &mut Run, function: &Function, label: &str, width: u32) -> Term {
        let t = run.t;
        let is_checked = function.name == run.subject.unit.function.name;
        let name = format!("label.{}{label}:{width}", if is_checked { "" } else { &function.name });
        let number = stable_hash(&name);
        let address = t.xor(run.w.input(&name, &[], width, Bias::Zero), t.int(width, number));
        // No label is null, and no two are equal, since each can be told from its address.
        let named =
            t.xor(run.w.input(&format!("label:{width}"), &[address], 64, Bias::Zero), t.zext_or_trunc(address, 64));
        run.w.assume(t.and(t.not(t.is_zero(address)), t.eq(named, t.int(64, number))));
        run.approximate_if(Term::TRUE, "the address of a label");
        address
    }

    /// An operation without effects: an instruction or a constant expression.
    pub(crate) fn operation(&mut self, run: &mut Run, op: &Op, ty: &Type) -> Result<Value> {
        let mut operands =
            op.operands().into_iter().map(|operand| self.operand(run, operand)).collect::<Result<Vec<_>>>()?;
        if let (Op::Select { .. }, [condition, then, otherwise]) = (op, &mut operands[..]) {
            if let [only] = &mut condition[..] {
                let first = run.w.first_member(*only).bits;
                run.out.selects.push(first);
                if run.guide.is_strict_in(first) {
                    *only = run.defined(*only, Term::TRUE, "selects by");
                }
            }
            // Only one arm is used, so the two may share their undef.
            let mut uses = [condition.clone(), then.iter().chain(otherwise.iter()).copied().collect()];
            run.w.separate(&mut uses);
            let (first, second) = uses[1].split_at(then.len());
            (*condition, *then, *otherwise) = (uses[0].clone(), first.into(), second.into());
        } else {
            run.w.separate(&mut operands);
        }
        match op {
            Op::Freeze(_) => Ok(run.freeze(operands.swap_remove(0))),
            Op::Cast { value, to, .. } if [&value.ty, to].iter().any(|ty| matches!(ty.scalar(), Type::Byte(_))) => {
                self.cast_bytes(run, &operands[0], &value.ty, to)
            }
            Op::GetElementPtr { .. } => self.element_pointer(run, op, ty, &operands),
            Op::Cast {
                op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::AddrSpaceCast, ..
            } => self.pointer_cast(run, op, &operands[0]),
            Op::ICmp { predicate, lhs, .. } if matches!(lhs.ty.scalar(), Type::Ptr(_)) => {
                operands[0]
                    .iter()
                    .zip(&operands[1])
                    .try_for_each(|(&a, &b)| self.note_comparison(run, *predicate, a, b))?;
                let &Type::Ptr(space) = lhs.ty.scalar() else { unreachable!("the guard of this arm") };
                let whole = ops::apply(run, op, ty, &operands)?;
                let width = run.env.layout.index_bits(space);
                if width == run.env.layout.pointer_bits(space) {
                    return Ok(whole);
                }
                // Only the address bits are compared, but it is whole pointers that are kept apart and away from null.
                let t = run.t;
                operands.iter_mut().flatten().for_each(|pointer| pointer.bits = t.trunc(pointer.bits, width));
                let value = ops::apply(run, op, ty, &operands)?;
                let differ = t.any(value.iter().zip(&whole).map(|(ours, other)| t.ne(ours.bits, other.bits)));
                run.approximate_if(differ, "the bits of a pointer that are not its address");
                Ok(value)
            }
            _ => ops::apply(run, op, ty, &operands),
        }
    }
}
