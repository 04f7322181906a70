//! `getelementptr`.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use smallvec::SmallVec;
use tv_parser::DataLayout;
use tv_parser::ir::{Flags, Operand, Type};

use super::Env;
use super::integer::Int;
use crate::memory::Memory;
use crate::value::{Scalar, Tag, Value, mask, ones, signed};

#[derive(Clone, Debug)]
pub(crate) struct Gep {
    flags: Flags,
    /// Of the pointer's index type.
    width: u32,
    indices: Vec<Index>,
}

#[derive(Clone, Debug)]
enum Index {
    Field { offset: u64 },
    Element { stride: u64, width: u32 },
}

impl Gep {
    pub fn new(flags: Flags, source: &Type, base: &Operand, indices: &[Operand], layout: &DataLayout) -> Gep {
        let mut within: Option<&Type> = None;
        let index = |index: &Operand| {
            let element = match within {
                Some(Type::Struct(structure)) => {
                    let field = index.as_uniform_u64().unwrap_or(0) as usize;
                    within = structure.fields.get(field);
                    return Index::Field { offset: layout.field_offset(structure, field) };
                }
                Some(Type::Array(array)) => &array.element,
                Some(other) => other.scalar(),
                None => source,
            };
            // The elements of a vector are packed.
            let is_packed = matches!(within, Some(Type::Vector(_)));
            let stride = if is_packed { layout.store_size(element) } else { layout.alloc_size(element) };
            within = Some(element);
            Index::Element { stride, width: layout.bit_size(index.ty.scalar()) as u32 }
        };
        let space = if let Type::Ptr(space) = base.ty.scalar() { *space } else { 0 };
        Gep { flags, width: layout.index_bits(space).min(64), indices: indices.iter().map(index).collect() }
    }

    /// `args` are the base and the indices.
    pub fn apply(&self, args: &[&Value], memory: &Memory, env: &mut Env) -> Value {
        if let Some(Value::Many(lanes)) = args.iter().find(|arg| matches!(arg, Value::Many(_))) {
            let lane = |at| self.apply(&args.iter().map(|arg| arg.lane(at)).collect::<SmallVec<[_; 4]>>(), memory, env);
            return (0..lanes.len()).map(lane).collect();
        }
        if args.iter().all(|arg| arg.is_defined()) {
            return self.offset(args[0].scalar(), &args[1..], memory).map_or(Value::POISON, Value::from);
        }
        if let Some(&poison) = args.iter().find(|arg| arg.is_poison()) {
            return poison.clone();
        }
        if args[1..].iter().all(|index| index.as_u64() == Some(0)) {
            return args[0].clone();
        }
        env.rough_undef = true;
        let tag = Tag(args.iter().map(|arg| arg.scalar().origin().0).max().unwrap_or(0));
        Scalar { undef: mask(self.width), tag, ..Scalar::default() }.into()
    }

    /// `None` is poison.
    fn offset(&self, base: Scalar, indices: &[&Value], memory: &Memory) -> Option<Scalar> {
        let (nusw, nuw, low) = (self.flags.has(Flags::NUSW), self.flags.has(Flags::NUW), mask(self.width));
        let fits_signed = |number: i128| number == signed(number as u64, self.width).into();
        let bounds = if self.flags.has(Flags::INBOUNDS) { memory.bounds(base) } else { 0..=u64::MAX };
        let (mut address, mut total) = (base.bits & low, 0);
        let (mut in_bounds, mut moves) = (bounds.contains(&base.bits), false);
        for (index, value) in self.indices.iter().zip(indices) {
            let (count, stride) = match *index {
                Index::Field { offset } => (1, offset),
                Index::Element { stride, width } if width <= self.width => {
                    (signed(value.scalar().bits, width) as u64 & low, stride)
                }
                Index::Element { stride, width } => {
                    let wide = Int::<BigInt> { bits: value.masks().0, width };
                    if nusw && !wide.s().to_i128().is_some_and(fits_signed) || nuw && wide.bits > low.into() {
                        return None;
                    }
                    ((wide.bits & ones(self.width)).to_u64()?, stride)
                }
            };
            let step = i128::from(signed(count, self.width)) * i128::from(stride);
            total = step.saturating_add(total);
            if nusw
                && !(fits_signed(step)
                    && fits_signed(total)
                    && (0..=low.into()).contains(&(step + i128::from(address))))
                || nuw && u128::from(count) * u128::from(stride) + u128::from(address) > low.into()
            {
                return None;
            }
            address = address.wrapping_add(step as u64) & low;
            in_bounds &= bounds.contains(&(base.bits & !low | address));
            moves |= value.scalar().bits != 0;
        }
        (in_bounds || !moves).then_some(Scalar { bits: base.bits & !low | address, ..base })
    }
}
