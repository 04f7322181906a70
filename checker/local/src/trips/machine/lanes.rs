//! Constants and instructions without effects, lane by lane.

use itertools::Itertools;
use tv_integers::Cond;
use tv_parser::ir::{BinaryOp, CastOp, Flags, GlobalKind, IntPredicate, Op, Operand, Type, Value as Constant};

use super::arithmetic::{Calculator, View};
use super::choices::{float, freeze};
use super::values::{Lanes, Name, Sort, Val, Value};
use super::{Known, Machine, Object};
use crate::context::Named;
use crate::trips::text::{self, Conditions, Operation, Recipe};
use crate::{Gap, Result, Side};

const MOST_LANES: usize = 4096;
/// No stride is larger, so that multiples of it can be held.
const LONGEST_STRIDE: u64 = 1 << 32;

const ODD_TYPE: Gap = Gap::Construct("a type that has no lanes, or too many");

/// The lane of an operand that may be a scalar beside vectors.
fn lane(lanes: &[Val], index: usize) -> Val {
    lanes[index.min(lanes.len() - 1)]
}

impl Machine<'_, '_> {
    /// The sort of each lane.
    pub fn sorts(&self, ty: &Type) -> Result<Vec<Sort>> {
        let repeat = |ty, count: u64| {
            let sorts = self.sorts(ty)?;
            let fits = count.saturating_mul(sorts.len().max(1) as u64) <= MOST_LANES as u64;
            if fits { Ok(sorts.repeat(count as usize)) } else { Err(ODD_TYPE) }
        };
        match ty {
            Type::Void => Ok(Vec::new()),
            Type::Int(width) => Ok(vec![Sort::of_width(*width)]),
            Type::Float(float) => Ok(vec![Sort::of_width(float.bits())]),
            Type::Ptr(0) => Ok(vec![Sort::Pointer]),
            Type::Metadata => Ok(vec![Sort::Wide(0)]),
            Type::Vector(vector) => {
                repeat(&vector.element, u64::from(vector.len) * if vector.scalable { self.scale()? } else { 1 })
            }
            Type::Array(array) => repeat(&array.element, array.len),
            Type::Struct(record) => record.fields.iter().try_fold(Vec::new(), |mut all, field| {
                all.extend(self.sorts(field)?);
                if all.len() <= MOST_LANES && !all.is_empty() { Ok(all) } else { Err(ODD_TYPE) }
            }),
            _ => Err(ODD_TYPE),
        }
    }

    fn scale(&self) -> Result<u64> {
        self.vscale.ok_or(Gap::Construct("a scalable vector without a bound on `vscale`"))
    }

    pub fn constant(&mut self, side: Side, operand: &Operand) -> Result<Lanes> {
        let sorts = self.sorts(&operand.ty)?;
        let values = &mut self.values;
        Ok(match (&operand.value, &sorts[..]) {
            (Constant::Poison, _) => sorts.iter().map(|&sort| values.poison(sort)).collect(),
            (Constant::Undef, _) => sorts.iter().map(|&sort| values.leaf(Name::Undef, sort, &[], &[])).collect(),
            (Constant::Zero | Constant::Null, _) => sorts.iter().map(|&sort| values.int(sort, 0)).collect(),
            (Constant::Bits(bits), &[sort]) => [values.int(sort, (*bits).into())].into(),
            (Constant::WideBits(bits), &[sort @ Sort::Bits(_)]) => {
                [values.int(sort, (&**bits).try_into().or(Err(ODD_TYPE))?)].into()
            }
            (Constant::Bytes(bytes), _) => bytes.iter().map(|&byte| values.int(Sort::Bits(8), byte.into())).collect(),
            (Constant::Splat(element), _) => self.constant(side, element)?.repeat(sorts.len()).into(),
            (Constant::Aggregate(members), _) => {
                members.iter().map(|member| self.constant(side, member)).collect::<Result<Vec<_>>>()?.concat().into()
            }
            (Constant::Metadata(node), &[sort]) => {
                let number = self.context.nodes.of(side, node)?.0;
                [self.values.int(sort, number.into())].into()
            }
            (Constant::Expr(op), _)
                if op.opcode() == "getelementptr" && text::recipe(&self.context.layout, op, &operand.ty).is_some() =>
            {
                let args: Vec<Lanes> = op.operands().into_iter().map(|one| self.constant(side, one)).try_collect()?;
                self.address(&mut Known::default(), op, sorts.len(), &args)?
            }
            (Constant::Global(_) | Constant::WideBits(_) | Constant::Expr(_), &[sort]) => {
                [self.opaque(side, operand, sort)].into()
            }
            _ => return Err(Gap::Construct("an odd constant")),
        })
    }

    /// A constant of which only the spelling is known.
    fn opaque(&mut self, side: Side, operand: &Operand, sort: Sort) -> Val {
        let number = self.constants.iter().position(|one| one == operand).unwrap_or_else(|| {
            self.constants.push(operand.clone());
            self.constants.len() - 1
        });
        let leaf = self.values.leaf(Name::Constant(number), sort, &[], &[]);
        let Value { bits, object, .. } = self.values[leaf];
        match &operand.value {
            Constant::Expr(_) => return leaf,
            Constant::Global(name) => {
                let named = self.context.named(side, name);
                if matches!(named, Some(Named::Global(own)) if matches!(own.kind, GlobalKind::Variable | GlobalKind::Constant))
                {
                    self.objects.insert(object, Object::Global);
                }
            }
            _ => {}
        }
        self.values.solid(sort, bits, object, Cond::FALSE)
    }

    /// The lanes of an instruction. It does not look at when the instruction is undefined.
    pub fn compute(
        &mut self,
        known: &mut Known,
        side: Side,
        recipe: Recipe,
        (op, ty): (&Op, &Type),
        args: &[Lanes],
    ) -> Result<Lanes> {
        let sorts = self.sorts(ty)?;
        let (count, scale) = (sorts.len(), if recipe == Recipe::Scale { self.scale()? } else { 1 });
        if count == 0 || args.iter().any(|arg| arg.is_empty()) {
            return Err(ODD_TYPE);
        }
        let across = |index: usize| args.iter().map(|arg| lane(arg, index)).collect_vec();
        let mut c = self.with(known);
        Ok(match recipe {
            Recipe::Plain => return self.plain(known, op, &sorts, args),
            Recipe::Lanewise(operation) => {
                (0..count).map(|index| c.apply(operation, sorts[index], &across(index))).collect()
            }
            Recipe::Float(name, flags) => {
                let types = self.float_types(&op.operands()[0].ty, ty);
                let mut c = self.with(known);
                (0..count)
                    .map(|index| float(&mut c, side, (name, types), flags, sorts[index], &across(index)))
                    .collect()
            }
            Recipe::FloatFold(name, flags) => {
                let types = self.float_types(ty, ty);
                let mut c = self.with(known);
                [args[1]
                    .iter()
                    .fold(args[0][0], |all, &one| float(&mut c, side, (name, types), flags, sorts[0], &[all, one]))]
                .into()
            }
            Recipe::Freeze => args[0].iter().map(|&value| freeze(&mut c, side, value)).collect(),
            Recipe::Reduce(operation) => [fold(&mut c, operation, &args[0])].into(),
            Recipe::WithOverflow(op, flags) => {
                let halves = [Operation::Binary(op, Flags::NONE), Operation::Overflows(op, flags)];
                (0..count)
                    .map(|index| c.apply(halves[2 * index / count], sorts[index], &across(index % (count / 2))))
                    .collect()
            }
            Recipe::Reverse => args[0].iter().rev().copied().collect(),
            Recipe::Splice => {
                let back = op.operands()[2].as_u64().filter(|&back| back <= count as u64).ok_or(ODD_TYPE)?;
                args[0].iter().chain(args[1].iter()).skip(count - back as usize).take(count).copied().collect()
            }
            Recipe::Interleave => (0..args[0].len()).flat_map(across).collect(),
            Recipe::Deinterleave => {
                let Type::Struct(record) = ty else { return Err(ODD_TYPE) };
                let ways = record.fields.len();
                (0..ways).flat_map(|way| args[0].iter().skip(way).step_by(ways).copied()).collect()
            }
            Recipe::Steps | Recipe::Scale => {
                let (first, Sort::Bits(width)) = (if recipe == Recipe::Scale { scale as usize } else { 0 }, sorts[0])
                else {
                    return Err(ODD_TYPE);
                };
                if (first + count) as i128 > 1 << width {
                    return Err(ODD_TYPE);
                }
                (first..first + count).map(|number| c.values.int(sorts[0], number as i128)).collect()
            }
            Recipe::LaneMask => {
                (0..count).map(|index| c.apply(Operation::IsActive(index as u32), Sort::BOOL, &across(0))).collect()
            }
        })
    }

    /// A number for the scalar types of an operation, since floats of one width may differ.
    fn float_types(&mut self, from: &Type, to: &Type) -> u32 {
        self.signatures.number([from.scalar().clone(), to.scalar().clone()])
    }

    fn plain(&mut self, known: &mut Known, op: &Op, sorts: &[Sort], args: &[Lanes]) -> Result<Lanes> {
        let (count, first) = (sorts.len(), &args[0]);
        let mut c = self.with(known);
        Ok(match op {
            Op::GetElementPtr { .. } => return self.address(known, op, count, args),
            Op::Cast { op: CastOp::BitCast, .. } if first.len() == count => first.clone(),
            Op::Cast { .. } if first.len() > count => {
                first.chunks(first.len() / count).map(|parts| c.apply(Operation::Concat, sorts[0], parts)).collect()
            }
            Op::Cast { .. } => {
                let each = count / first.len();
                let slice = |index: usize| Operation::Slice((index % each) as u32 * sorts[0].width());
                (0..count).map(|index| c.apply(slice(index), sorts[0], &[first[index / each]])).collect()
            }
            Op::ExtractElement { .. } | Op::InsertElement { .. } => {
                let index = args[args.len() - 1][0];
                let number = c.number(View::Unsigned, index);
                let is_fixed = c.values[index].poison == Cond::FALSE && !c.values.has_leaves(index);
                let number = c.algebra().as_constant(number).filter(|_| is_fixed);
                match number.ok_or(Gap::Construct("a lane that is no constant"))? {
                    index if index >= first.len() as i128 => vec![c.values.poison(sorts[0]); count].into(),
                    index if args.len() == 2 => [first[index as usize]].into(),
                    index => {
                        (0..count).map(|own| if own == index as usize { args[1][0] } else { first[own] }).collect()
                    }
                }
            }
            Op::ShuffleVector { .. } => {
                let both = [&first[..], &args[1]].concat();
                let mut pick = |index: Val| {
                    let Value { bits, poison, .. } = c.values[index];
                    let number = c.algebra().as_constant(bits).filter(|_| poison == Cond::FALSE);
                    number
                        .and_then(|number| both.get(usize::try_from(number).ok()?).copied())
                        .unwrap_or_else(|| c.values.poison(sorts[0]))
                };
                args[2].iter().map(|&index| pick(index)).collect()
            }
            Op::ExtractValue { aggregate, indices } | Op::InsertValue { aggregate, indices, .. } => {
                let (mut ty, mut start) = (&aggregate.ty, 0);
                for &index in indices {
                    for earlier in 0..index {
                        start += self.sorts(ty.member(earlier.into()).ok_or(ODD_TYPE)?)?.len();
                    }
                    ty = ty.member(index.into()).ok_or(ODD_TYPE)?;
                }
                match args.get(1) {
                    Some(part) => [&first[..start], part, &first[start + part.len()..]].concat().into(),
                    None => first[start..start + count].into(),
                }
            }
            _ => unreachable!("only these have a plain recipe"),
        })
    }

    /// A `getelementptr`, as one step for each index.
    fn address(&mut self, known: &mut Known, op: &Op, count: usize, args: &[Lanes]) -> Result<Lanes> {
        let Op::GetElementPtr { flags, source, indices, .. } = op else { return Err(ODD_TYPE) };
        let (mut ty, mut pointers) = (source, (0..count).map(|index| lane(&args[0], index)).collect_vec());
        for (position, index) in indices.iter().enumerate() {
            let (stride, lanes) = match ty {
                Type::Struct(record) if position > 0 && ty.has_fixed_size() => {
                    let field = if let Constant::Splat(field) = &index.value { field.as_u64() } else { index.as_u64() };
                    let field = field.filter(|&field| field < record.fields.len() as u64).ok_or(ODD_TYPE)? as usize;
                    ty = &record.fields[field];
                    let bytes =
                        Some(self.context.layout.field_offset(record, field)).filter(|&bytes| bytes < LONGEST_STRIDE);
                    // `inbounds` binds whenever an index is not zero, even if the offset is.
                    let bytes = bytes.filter(|&bytes| bytes > 0 || field == 0);
                    (1, Lanes::from([self.values.int(Sort::Bits(64), bytes.ok_or(ODD_TYPE)?.into())]))
                }
                Type::Array(array) if position > 0 => {
                    ty = &array.element;
                    (self.stride(ty)?, args[position + 1].clone())
                }
                _ if position == 0 => (self.stride(ty)?, args[1].clone()),
                _ => return Err(ODD_TYPE),
            };
            let mut c = self.with(known);
            for (index, pointer) in pointers.iter_mut().enumerate() {
                *pointer = c.apply(Operation::Offset(stride, *flags), Sort::Pointer, &[*pointer, lane(&lanes, index)]);
            }
        }
        Ok(pointers.into())
    }

    fn stride(&self, ty: &Type) -> Result<u64> {
        let stride = match ty {
            Type::Vector(vector) if vector.scalable => {
                self.context.layout.alloc_size(&Type::vector(vector.element.clone(), vector.len)) * self.scale()?
            }
            _ if ty.has_fixed_size() => self.context.layout.alloc_size(ty),
            _ => 0,
        };
        if (1..LONGEST_STRIDE).contains(&stride) { Ok(stride) } else { Err(ODD_TYPE) }
    }

    /// Each lane, or poison if it is out of the range.
    pub fn restrict(&mut self, known: &mut Known, lanes: Lanes, conditions: Conditions) -> Lanes {
        let Some((low, high)) = conditions.range else { return lanes };
        let mut c = self.with(known);
        lanes.iter().map(|&value| c.apply(Operation::Within(low, high), c.values[value].sort, &[value])).collect()
    }
}

/// What a division needs of one lane, as values that must be true.
pub(super) fn division_needs(c: &mut Calculator, op: BinaryOp, dividend: Val, divisor: Val) -> Vec<Val> {
    let sort = c.values[divisor].sort;
    let mut differs = |value, constant| {
        let constant = c.values.int(sort, constant);
        c.apply(Operation::Compare(IntPredicate::Ne, Flags::NONE), Sort::BOOL, &[value, constant])
    };
    match op {
        BinaryOp::UDiv | BinaryOp::URem => vec![differs(divisor, 0)],
        BinaryOp::SDiv | BinaryOp::SRem => {
            let tests = [differs(divisor, 0), differs(divisor, -1), differs(dividend, 1 << (sort.width() - 1))];
            let yes = c.values.int(Sort::BOOL, 1);
            vec![tests[0], c.apply(Operation::Select, Sort::BOOL, &[tests[1], yes, tests[2]])]
        }
        _ => Vec::new(),
    }
}

pub(crate) fn fold(c: &mut Calculator, operation: Operation, lanes: &[Val]) -> Val {
    lanes[1..].iter().fold(lanes[0], |all, &one| c.apply(operation, c.values[all].sort, &[all, one]))
}
