//! Loads from a constant array that only the target has, such as the table that a `switch` has become. Each is a choice among
//! the elements.

use tv_parser::ir::{CastOp, Global, Inst, IntPredicate, Op, Operand, Type, Value};

use super::lower::Lowering;
use super::operations::{Step, steps};
use super::{Access, Action, Arg, Need};
use crate::term::{Head, Kind, Terms};
use crate::{Gap, Result};

const LONGEST: u64 = 512;

/// A pointer to an element.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    table: &'a Global,
    index: &'a Operand,
    stride: u64,
}

impl<'a> Lookup<'a> {
    pub fn of(to: &Lowering<'_, 'a>, inst: &'a Inst) -> Option<Lookup<'a>> {
        let Op::GetElementPtr { base: Operand { value: Value::Global(name), .. }, .. } = &inst.op else { return None };
        let table = to.context.table(to.side, name)?;
        let [Step::Index(index, stride)] = steps(&to.context.layout, &inst.op)?[..] else { return None };
        // Its flags cannot fail on an index that is within the table.
        (inst.ty == Type::Ptr(0) && to.terms.has_plain_pointers).then_some(Lookup { table, index, stride })
    }

    pub fn load(self, to: &mut Lowering, ty: &Type, access: Access) -> Result<Arg> {
        let odd = || Gap::Construct("an odd access to a new table");
        let (Type::Array(array), Some(init)) = (&self.table.ty, &self.table.init) else { return Err(odd()) };
        let is_aligned = self.stride.is_multiple_of(access.align) && self.table.align.unwrap_or(1) >= access.align;
        if array.element != *ty
            || !(1..=LONGEST).contains(&array.len)
            || to.context.layout.alloc_size(ty) != self.stride
            || !is_aligned
            || to.context.tags.promises(access.tag)
        {
            return Err(odd());
        }
        let elements: Vec<Operand> = match &init.value {
            Value::Aggregate(elements) => elements.to_vec(),
            Value::Bytes(bytes) => {
                bytes.iter().map(|&byte| Operand { ty: ty.clone(), value: Value::Bits(byte.into()) }).collect()
            }
            _ => return Err(odd()),
        };
        let mut index = to.operand(self.index)?;
        if self.index.ty != Type::Int(64) {
            index = to.apply(Head::plain(Kind::Cast(CastOp::SExt), Terms::INDEX), &[index]);
        }
        let is_inside = is_below(to, index, elements.len());
        to.push(Action::Demand(Need::Defined), &[index]);
        to.push(Action::Demand(Need::True), &[is_inside]);
        choose(to, index, 0, &elements)
    }
}

fn is_below(to: &mut Lowering, index: Arg, limit: usize) -> Arg {
    let limit = Arg::Term(to.terms.int(Terms::INDEX, limit as u64));
    to.apply(Head::plain(Kind::Compare(IntPredicate::Ult), Terms::BOOL), &[index, limit])
}

/// The element at `index`, if it is among these, of which the first is at `start`.
fn choose(to: &mut Lowering, index: Arg, start: usize, elements: &[Operand]) -> Result<Arg> {
    if elements.iter().all(|one| *one == elements[0]) {
        return to.operand(&elements[0]);
    }
    let (low, high) = elements.split_at(elements.len() / 2);
    let args = [
        is_below(to, index, start + low.len()),
        choose(to, index, start, low)?,
        choose(to, index, start + low.len(), high)?,
    ];
    let ty = to.terms.ty(&elements[0].ty);
    Ok(to.apply(Head::plain(Kind::Select, ty), &args))
}
