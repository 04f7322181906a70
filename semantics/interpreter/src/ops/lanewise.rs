//! Operations that work on each element by itself, with the rules for poison and undef that they share.
//!
//! Poison in gives poison out. On undef bits, the result is the set of results over all values of those bits. It is
//! found by a rule or by trying them all, and is *rough* if a mask of undef bits cannot express it, or if there were too
//! many values to try. If any of the values gives poison or undefined behaviour, so does the set.

use itertools::Itertools;
use num_bigint::BigInt;
use smallvec::SmallVec;
use tv_parser::DataLayout;
use tv_parser::ir::{BinaryOp, Flags, FloatType, Type};

use super::Env;
use super::float::{self, FloatOp};
use super::integer::{self, Int, IntOp, Number, all_ones};
use crate::outcome::{Cause, Step, defined};
use crate::value::{Tag, Value};

/// All values of at most so many undef bits are tried.
const ENUMERATED_BITS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) enum LaneOp {
    Int(IntOp),
    Float(FloatOp),
}

#[derive(Clone, Debug)]
pub(crate) struct Lanewise {
    op: LaneOp,
    flags: Flags,
    format: FloatType,
    inputs: [u32; 3],
    output: u32,
    is_wide: bool,
}

type Operands<N> = SmallVec<[Int<N>; 3]>;

impl Lanewise {
    pub fn new(op: LaneOp, flags: Flags, inputs: &[&Type], output: &Type, layout: &DataLayout) -> Lanewise {
        let width = |ty: &Type| (layout.bit_size(ty.scalar()) as u32).max(1);
        let format = inputs.iter().chain([&output]).find_map(|ty| match ty.scalar() {
            Type::Float(format) => Some(*format),
            _ => None,
        });
        let inputs = [0, 1, 2].map(|index| inputs.get(index).map_or(1, |ty| width(ty)));
        let output = width(output);
        let is_wide = output > 64 || inputs.iter().any(|&one| one > 64) || matches!(op, LaneOp::Int(IntOp::Fixed(..)));
        Lanewise { op, flags, format: format.unwrap_or(FloatType::Double), inputs, output, is_wide }
    }

    /// A scalar among vectors counts for every lane.
    #[inline]
    pub fn apply(&self, args: &[&Value], env: &mut Env) -> Step<Value> {
        if let (LaneOp::Int(op), false, [Value::Narrow(a), .., Value::Narrow(b)] | [Value::Narrow(a @ b)]) =
            (self.op, self.is_wide || args.len() > 2, args)
            && a.is_defined()
            && b.is_defined()
        {
            let operands = [
                Int { bits: i128::from(a.bits), width: self.inputs[0] },
                Int { bits: b.bits.into(), width: self.inputs[1] },
            ];
            let result = integer::apply(op, self.flags, &operands[..args.len()], self.output, &mut env.choices)?;
            return Ok(result.map_or(Value::POISON, |bits| Value::int(bits as u64)));
        }
        self.apply_to_any(args, env)
    }

    fn apply_to_any(&self, args: &[&Value], env: &mut Env) -> Step<Value> {
        if let (LaneOp::Float(op), Flags::NONE, [a, b, rest @ ..]) = (self.op, self.flags, args)
            && let (Some(a), Some(b), Some(c)) = (a.as_u64(), b.as_u64(), rest.first().map_or(Some(0), |c| c.as_u64()))
            && let Some(bits) = float::native(op, self.format, [a, b, c], env)
        {
            return Ok(Value::int(bits));
        }
        if let Value::Many(lanes) = args[0] {
            let lane = |index| self.apply(&args.iter().map(|arg| arg.lane(index)).collect::<SmallVec<[_; 3]>>(), env);
            return (0..lanes.len()).map(lane).collect();
        }
        if let Some(&poison) = args.iter().find(|arg| arg.is_poison()) {
            self.check_division(args, env)?;
            return Ok(poison.clone());
        }
        let mut result = if self.is_wide { self.on::<BigInt>(args, env)? } else { self.on::<i128>(args, env)? };
        if let Value::Narrow(scalar) = &mut result
            && scalar.undef != 0
        {
            scalar.tag = Tag(args.iter().map(|arg| arg.scalar().origin().0).max().unwrap_or(0));
        }
        Ok(result)
    }

    /// Poison may be any number, such as a divisor of zero or the dividend that overflows.
    fn check_division(&self, args: &[&Value], env: &mut Env) -> Step<()> {
        use BinaryOp::*;
        if let LaneOp::Int(IntOp::Binary(UDiv | SDiv | URem | SRem) | IntOp::Fixed(SDiv, ..)) = self.op {
            if args[1].is_poison() {
                defined(args[1], "divides by")?;
            }
            let least = Value::from_masks(BigInt::from(1) << (self.output - 1), BigInt::ZERO);
            self.on::<BigInt>(&[&[&least], &args[1..]].concat(), env)?;
        }
        Ok(())
    }

    fn exact<N: Number>(&self, operands: &[Int<N>], env: &mut Env) -> Step<Option<N>> {
        match self.op {
            LaneOp::Int(op) => integer::apply(op, self.flags, operands, self.output, &mut env.choices),
            LaneOp::Float(op) => float::apply(op, self.flags, self.format, operands, self.output, env),
        }
    }

    fn on<N: Number>(&self, args: &[&Value], env: &mut Env) -> Step<Value> {
        let (mut known, mut undef) = (Operands::<N>::new(), Operands::<N>::new());
        for (arg, width) in args.iter().zip(self.inputs) {
            let masks = N::masks(arg);
            known.push(Int { bits: masks.0, width });
            undef.push(Int { bits: masks.1, width });
        }
        if undef.iter().all(|mask| mask.bits.is_zero()) {
            return Ok(self.exact(&known, env)?.map_or(Value::POISON, |bits| bits.value(N::zero())));
        }
        match self.undef_by_rule(&known, &undef, env)? {
            Some(mask) => Ok(self.exact(&known, env)?.map_or(Value::POISON, |bits| bits.value(mask))),
            None => self.undef_by_trial(&known, &undef, env).map_err(|stop| match *stop.0 {
                Cause::Undefined { clause, related, .. } => {
                    let culprit = args.iter().map(|arg| arg.scalar()).rfind(|arg| !arg.is_defined());
                    Cause::Undefined { clause: format!("{clause} for some value of undef"), related, culprit }.into()
                }
                other => other.into(),
            }),
        }
    }

    /// The undef bits of the result, where they are independent of each other and follow simply.
    fn undef_by_rule<N: Number>(&self, known: &[Int<N>], undef: &[Int<N>], env: &mut Env) -> Step<Option<N>> {
        let (LaneOp::Int(op), Flags::NONE) = (self.op, self.flags) else { return Ok(None) };
        let all = all_ones::<N>(self.output);
        let may_be_set = |index: usize| known[index].u() | undef[index].u();
        Ok(match op {
            IntOp::Binary(BinaryOp::And) => Some((undef[0].u() | undef[1].u()) & may_be_set(0) & may_be_set(1)),
            IntOp::Binary(BinaryOp::Or) => Some((undef[0].u() | undef[1].u()) & (all ^ (known[0].u() | known[1].u()))),
            IntOp::Binary(BinaryOp::Xor) => Some(undef[0].u() | undef[1].u()),
            IntOp::Binary(BinaryOp::Add | BinaryOp::Sub) if undef.iter().any(|mask| mask.bits == all) => Some(all),
            IntOp::Binary(BinaryOp::Shl | BinaryOp::LShr) if undef[1].bits.is_zero() => {
                self.exact(&[undef[0].clone(), known[1].clone()], env)?
            }
            IntOp::Resize | IntOp::Reverse(_) => self.exact(undef, env)?,
            _ => None,
        })
    }

    fn undef_by_trial<N: Number>(&self, known: &[Int<N>], undef: &[Int<N>], env: &mut Env) -> Step<Value> {
        let free_in =
            |arg: usize| (0..undef[arg].width).filter(move |&bit| undef[arg].bit(bit)).map(move |bit| (arg, bit));
        let free = (0..known.len()).flat_map(free_in).collect_vec();
        let is_whole = free.len() <= ENUMERATED_BITS;
        // Else the trials have one bit set, or none, or all but one, or all.
        let is_set = |trial: usize, index: usize| match is_whole {
            true => trial >> index & 1 == 1,
            false => (trial / 2 == index) != (trial % 2 == 1),
        };
        let trials = if is_whole { 1 << free.len() } else { 2 * free.len().min(256) + 2 };
        let (mut results, mut scratch) = (Vec::with_capacity(trials), Env::default());
        for trial in 0..trials {
            let mut operands: Operands<N> = known.iter().cloned().collect();
            for (_, &(arg, bit)) in free.iter().enumerate().filter(|(index, _)| is_set(trial, *index)) {
                operands[arg].bits = operands[arg].u() | N::one() << bit;
            }
            let Some(result) = self.exact(&operands, &mut scratch)? else { return Ok(Value::POISON) };
            results.push(result);
        }
        results.sort_unstable();
        results.dedup();
        let first = results[0].clone();
        let bits = results.iter().fold(N::zero(), |mask, result| mask | result.clone() ^ first.clone());
        let varying = Int { bits, width: self.output };
        let count = (0..self.output).filter(|&bit| varying.bit(bit)).count() as u32;
        let is_exact = results.len().ilog2() == count && (is_whole || count == self.output);
        env.rough_undef |= !is_exact || scratch.choices.were_made();
        Ok(first.value(varying.bits))
    }
}
