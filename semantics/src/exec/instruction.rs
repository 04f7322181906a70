//! Dispatches each instruction that is neither a phi nor a terminator to its meaning.

use tv_parser::ir::{CastOp, Inst, Op, Type};
use tv_term::Term;

use super::Executor;
use crate::memory::provenance;
use crate::ops;
use crate::pair::Side;
use crate::step::{Choice, Result, Unsupported};
use crate::value::{Scalar, Value};

impl<'t> Executor<'_, 't> {
    pub(super) fn instruction(&mut self, inst: &'t Inst) -> Result<Value> {
        let value = match &inst.op {
            Op::Alloca { ty, count, align, keywords } => self.alloca(inst, ty, count.as_ref(), *align, keywords)?,
            Op::Load { pointer, access } => self.load(inst, pointer, access)?,
            Op::Store { value, pointer, access } => self.store(inst, value, pointer, access)?,
            Op::AtomicRmw { op, pointer, value, access } => self.atomic_rmw(inst, op, pointer, value, access)?,
            Op::CmpXchg { .. } => self.compare_exchange(inst)?,
            Op::Fence(atomic) => self.fence(atomic),
            Op::Call(call) => return self.call(inst, call),
            Op::VaArg { list } => self.next_argument(inst, list)?,
            Op::Other(_) => {
                return Err(Unsupported(format!("the `{}` instruction", inst.op.opcode())));
            }
            op => self.operation(op, &inst.ty)?,
        };
        self.apply_metadata(inst, value)
    }

    /// An operation without effects: an instruction or a constant expression.
    pub(super) fn operation(&mut self, op: &Op, ty: &Type) -> Result<Value> {
        let mut operands =
            op.operands().into_iter().map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
        if let (Op::Select { .. }, [condition, then, otherwise]) = (op, &mut operands[..]) {
            if let [only] = &mut condition[..] {
                let first = self.w.first_member(*only).bits;
                self.out.selects.push(first);
                if self.side == Side::Tgt && self.w.setup.branched_on.contains(&first) {
                    *only = self.defined(*only, Term::TRUE, "selects by");
                }
            }
            // Only one arm is used, so the two may share their undef.
            let mut uses = [condition.clone(), then.iter().chain(otherwise.iter()).copied().collect()];
            self.w.separate(&mut uses);
            let (first, second) = uses[1].split_at(then.len());
            (*condition, *then, *otherwise) = (uses[0].clone(), first.into(), second.into());
        } else {
            self.w.separate(&mut operands);
        }
        match op {
            Op::Freeze(_) => Ok(self.freeze(operands.swap_remove(0))),
            Op::GetElementPtr { .. } => self.element_pointer(op, ty, &operands),
            Op::Cast {
                op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::AddrSpaceCast, ..
            } => self.pointer_cast(op, &operands[0]),
            Op::ICmp { predicate, lhs, .. } if matches!(lhs.ty.scalar(), Type::Ptr(_)) => {
                operands[0].iter().zip(&operands[1]).try_for_each(|(&a, &b)| self.note_comparison(*predicate, a, b))?;
                let &Type::Ptr(space) = lhs.ty.scalar() else { unreachable!("the guard of this arm") };
                let whole = ops::apply(self, op, ty, &operands)?;
                let width = self.pair.layout.index_bits(space);
                if width == self.pair.layout.pointer_bits(space) {
                    return Ok(whole);
                }
                // Only the address bits are compared, but it is whole pointers that are kept apart and away from null.
                let t = self.t;
                operands.iter_mut().flatten().for_each(|pointer| pointer.bits = t.trunc(pointer.bits, width));
                let value = ops::apply(self, op, ty, &operands)?;
                let differ = t.any(value.iter().zip(&whole).map(|(ours, other)| t.ne(ours.bits, other.bits)));
                self.approximate_if(differ, "the bits of a pointer that are not its address");
                Ok(value)
            }
            _ => ops::apply(self, op, ty, &operands),
        }
    }

    /// <https://llvm.org/docs/LangRef.html#freeze-instruction>
    pub(crate) fn freeze(&mut self, mut value: Value) -> Value {
        let t = self.t;
        self.fix_undef(&mut value);
        for (index, scalar) in (0..).zip(&mut value) {
            if scalar.poison != Term::FALSE {
                let any = self.named_choice(Choice::Freeze, index, t.width(scalar.bits), scalar.poison);
                let provenance = if scalar.provenance == Term::FALSE { Term::FALSE } else { provenance::none(t) };
                let chosen = Scalar { bits: any, poison: Term::FALSE, provenance };
                *scalar = Scalar::select(t, scalar.poison, chosen, Scalar { poison: Term::FALSE, ..*scalar });
            }
        }
        value
    }
}
