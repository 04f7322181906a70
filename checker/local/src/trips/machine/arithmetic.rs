//! The operations on one lane, as arithmetic over the integers.

use std::rc::Rc;

use itertools::Itertools;
use tv_integers::{Algebra, Cond, Range, Sum};
use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::Known;
use super::values::{Args, Descent, Name, Sort, Val, Value, Values};
use crate::trips::text::{Math, Operation};

/// A mask with at most so many runs of ones is arithmetic.
const MOST_RUNS: u32 = 3;

/// How many of the latest leaves are tried in place of a new one.
const MOST_TWINS: usize = 6;

/// How bits are read as a number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    Unsigned,
    Signed,
}

impl View {
    /// The least and the greatest number.
    pub fn limits(self, width: u32) -> (i128, i128) {
        let low = if self == View::Signed { -(1 << (width - 1)) } else { 0 };
        (low, low + (1 << width) - 1)
    }
}

/// Values, with what is known on one path.
pub(crate) struct Calculator<'c> {
    pub values: &'c mut Values,
    pub known: &'c mut Known,
}

fn commutes(operation: Operation) -> bool {
    use BinaryOp::{Add, And, Mul, Or, Xor};
    matches!(
        operation,
        Operation::Binary(Add | Mul | And | Or | Xor, _)
            | Operation::Compare(IntPredicate::Eq | IntPredicate::Ne, _)
            | Operation::Math(Math::UMin | Math::UMax | Math::SMin | Math::SMax)
    )
}

impl Calculator<'_> {
    pub fn algebra(&mut self) -> &mut Algebra {
        &mut self.values.algebra
    }

    pub fn assume(&mut self, condition: Cond) {
        self.known.facts.assume(&mut self.values.algebra, condition);
    }

    pub fn prove(&mut self, condition: Cond) -> bool {
        self.known.facts.prove(&mut self.values.algebra, condition)
    }

    pub fn glance(&mut self, condition: Cond) -> bool {
        self.known.facts.glance(&mut self.values.algebra, condition)
    }

    pub fn simplify(&mut self, condition: Cond) -> Cond {
        self.known.facts.simplify(&mut self.values.algebra, condition)
    }

    /// Whether the condition follows wherever the guard holds.
    pub fn prove_if(&mut self, guard: Cond, condition: Cond) -> bool {
        let implication = self.algebra().or(!guard, condition);
        self.prove(implication)
    }

    pub fn refines(&mut self, src: Val, tgt: Val) -> bool {
        self.values.refines(self.known, src, tgt)
    }

    pub fn congruent(&mut self, a: Sum, b: Sum, width: u32) -> Cond {
        self.values.congruent(self.known, a, b, width)
    }

    pub fn glance_not_poison(&mut self, value: Val) -> bool {
        self.simplify(self.values[value].poison) == Cond::FALSE
    }

    /// Whether the value is solid and not poison, by a glance.
    pub fn is_defined(&mut self, value: Val) -> bool {
        self.values.is_solid(self.known, Cond::TRUE, value) && self.glance_not_poison(value)
    }

    /// The number that bits of this width stand for.
    pub fn read(&mut self, view: View, bits: Sum, width: u32) -> Sum {
        if width == 1 {
            let is_set = self.algebra().is_odd(bits);
            let bit = self.algebra().bit(is_set);
            return self.algebra().scale(bit, if view == View::Signed { -1 } else { 1 });
        }
        let residue = self.algebra().residue(bits, view.limits(width).0, 1 << width);
        self.known.facts.settle(&mut self.values.algebra, residue)
    }

    /// An address as an anchor and a distance, for each of the latest anchors in its object.
    pub fn near_anchors(&mut self, address: Sum, object: Sum) -> Vec<(Sum, Sum)> {
        let (anchors, algebra) =
            (self.known.anchors.iter().rev().filter(|one| one.0 == object), &mut self.values.algebra);
        let near = anchors.take(4).map(|&(_, anchor)| {
            let distance = algebra.sub(address, anchor);
            let distance = algebra.reduce(distance, 64);
            (algebra.add(anchor, distance), distance)
        });
        near.collect()
    }

    /// The number that an address is. If an anchor has wrapped, this has probably wrapped as often.
    pub fn address(&mut self, address: Sum, object: Sum) -> Sum {
        let near = self.near_anchors(address, object).into_iter().map(|one| one.0).filter(|&near| near != address);
        for near in near.unique().take(2).collect_vec() {
            let is_plain = self.algebra().within(near, 0, u64::MAX.into());
            if self.glance(is_plain) {
                return near;
            }
        }
        self.read(View::Unsigned, address, 64)
    }

    pub fn number(&mut self, view: View, value: Val) -> Sum {
        if let (Value { sort: Sort::Pointer, bits, object, .. }, View::Unsigned) = (&self.values[value], view) {
            return self.address(*bits, *object);
        }
        self.read(view, self.values[value].bits, self.values[value].sort.width())
    }

    pub fn truth(&mut self, value: Val) -> Cond {
        let bits = self.values[value].bits;
        self.algebra().is_odd(bits)
    }

    pub fn apply(&mut self, operation: Operation, sort: Sort, args: &[Val]) -> Val {
        let mut args: Args = args.into();
        if commutes(operation) {
            args.sort_by_key(|&arg| self.values[arg].bits);
        }
        // Both sides get the same value for the same operation, whatever has become known between them.
        let key = (operation, sort, args);
        if let Some(&known) = self.known.results.get(&key) {
            return known;
        }
        let value = self.evaluate(operation, sort, &key.2);
        if self.values[value].descent == Descent::Leaf && self.values[value].parents == key.2 {
            if let Some(twin) = self.twin(operation, value) {
                return twin;
            }
            self.known.tangles.push((operation, value));
        }
        self.known.results.insert(key, value);
        // Bits that the source has needed to be the same in all uses are so here too.
        let Value { bits, poison, .. } = self.values[value];
        if let Some(&guard) = self.known.steady.get(&(bits, sort)).filter(|_| !self.known.solid.contains_key(&value)) {
            let is_sound = self.algebra().or(!guard, !poison);
            if self.glance(is_sound) {
                self.known.solid.insert(value, guard);
            }
        }
        value
    }

    /// For a new leaf of the target, one that the same operation has made of values that its operands refine.
    fn twin(&mut self, operation: Operation, leaf: Val) -> Option<Val> {
        let alike = self
            .known
            .tangles
            .iter()
            .rev()
            .filter(|one| one.0 == operation && self.values[one.1].sort == self.values[leaf].sort);
        let alike = alike.map(|one| one.1).take(if self.known.runs_target { MOST_TWINS } else { 0 }).collect_vec();
        alike.into_iter().find(|&twin| {
            let [ours, theirs] = [twin, leaf].map(|value| self.values[value].parents.clone());
            let is_alike =
                ours.iter().zip(&theirs).filter(|(a, b)| self.values[**a].bits != self.values[**b].bits).count() <= 1;
            is_alike
                && ours.len() == theirs.len()
                && ours.into_iter().zip(theirs).all(|(src, tgt)| {
                    let refinement = self.values.refinement(self.known, src, tgt);
                    refinement != Cond::FALSE && self.glance(refinement)
                })
        })
    }

    fn evaluate(&mut self, operation: Operation, sort: Sort, args: &[Val]) -> Val {
        let is_extreme = matches!(operation, Operation::Math(Math::UMin | Math::UMax | Math::SMin | Math::SMax));
        if is_extreme && args[0] == args[1] {
            return args[0];
        }
        let exclusive = if operation == Operation::Select { 2 } else { 0 };
        let Some(leaves) = self.values.combine(self.known, args, exclusive) else {
            return self.values.leaf(Name::Tangled(operation), sort, &[], args);
        };
        if operation == Operation::Select {
            let condition = self.truth(args[0]);
            let condition = if self.values.has_leaves(args[0]) { condition } else { self.simplify(condition) };
            return self.select(condition, args, leaves);
        }
        let (bits, breaks) = self.compute(operation, sort.width(), args);
        let breaks = if matches!(operation, Operation::Offset(..)) { breaks } else { self.simplify(breaks) };
        let poisons = args.iter().map(|&arg| self.values[arg].poison).chain([breaks]).collect_vec();
        let is_injective = match operation {
            Operation::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, _) | Operation::Within(..) => true,
            Operation::Binary(BinaryOp::Shl, flags) => {
                (flags.has(Flags::NUW) || flags.has(Flags::NSW)) && !self.values.has_leaves(args[1])
            }
            Operation::Cast(op, _) => matches!(op, CastOp::ZExt | CastOp::SExt),
            Operation::Offset(stride, flags) => stride == 1 || stride > 0 && flags.has(Flags::NUSW),
            _ => false,
        };
        let (poison, descent) =
            (self.algebra().any(poisons), if is_injective { Descent::Injective } else { Descent::Plain });
        let object = if sort == Sort::Pointer { self.values[args[0]].object } else { Sum::ZERO };
        self.values.add(Value { sort, bits, object, poison, descent, parents: args.into(), leaves })
    }

    /// `then` if the condition, which is solid, holds; else `otherwise`.
    pub fn choose(&mut self, condition: Cond, then: Val, otherwise: Val) -> Val {
        let leaves =
            [then, otherwise].iter().flat_map(|&arm| self.values.leaves(arm).to_vec()).sorted().dedup().collect();
        if then == otherwise { then } else { self.select(condition, &[then, otherwise], leaves) }
    }

    /// The last two parents are the arms. One before them is the value that gives the condition.
    fn select(&mut self, condition: Cond, parents: &[Val], leaves: Rc<[Val]>) -> Val {
        let (chooser, arms) = parents.split_at(parents.len() - 2);
        let own = chooser.first().map_or(Cond::FALSE, |&one| self.values[one].poison);
        let own = self.known.facts.evident(&self.values.algebra, own).map_or(own, Cond::from);
        let is_fixed = own == Cond::FALSE && chooser.iter().all(|&one| !self.values.has_leaves(one));
        if is_fixed && [Cond::TRUE, Cond::FALSE].contains(&condition) {
            return arms[usize::from(condition == Cond::FALSE)];
        }
        let [then, otherwise] = [0, 1].map(|arm| self.values[arms[arm]].clone());
        let bits = if then.sort == Sort::BOOL {
            let [then, otherwise] = [0, 1].map(|arm| self.truth(arms[arm]));
            let truth = self.algebra().either(condition, then, otherwise);
            self.algebra().bit(truth)
        } else {
            self.values.choose_bits(condition, then.bits, otherwise.bits, then.sort)
        };
        let object = self.algebra().choose(condition, then.object, otherwise.object);
        let chosen = self.algebra().either(condition, then.poison, otherwise.poison);
        let (poison, descent) = (self.algebra().or(own, chosen), Descent::Choice(condition));
        self.values.add(Value { sort: then.sort, bits, object, poison, descent, parents: parents.into(), leaves })
    }

    /// The bits, and when they are poison although no operand is.
    fn compute(&mut self, operation: Operation, width: u32, args: &[Val]) -> (Sum, Cond) {
        let (first, last) = (args[0], args[args.len() - 1]);
        let bits = self.values[first].bits;
        let truth = match operation {
            Operation::Binary(op, flags) => return self.binary(op, flags, first, last),
            Operation::Offset(stride, flags) => return self.offset(stride, flags, first, last),
            Operation::Math(math) => return self.math(math, args),
            Operation::Cast(op, flags) => return self.cast(op, flags, first, width),
            Operation::Within(low, high) => {
                let above = self.algebra().offset(bits, -i128::from(low));
                let above = self.read(View::Unsigned, above, width);
                return (
                    bits,
                    self.algebra().at_least(above, (i128::from(high) - i128::from(low)).rem_euclid(1 << width)),
                );
            }
            Operation::Slice(low) => {
                let whole = self.number(View::Unsigned, first);
                return (self.algebra().quotient(whole, 1 << low), Cond::FALSE);
            }
            Operation::Concat => {
                let step = self.values[first].sort.width();
                let whole = (0..).zip(args).fold(Sum::ZERO, |whole, (index, &part)| {
                    let part = self.number(View::Unsigned, part);
                    self.algebra().add_scaled(whole, 1 << (index * step), part)
                });
                return (whole, Cond::FALSE);
            }
            Operation::Select => unreachable!("a select has a poison of its own"),
            Operation::Overflows(op, flags) => self.binary(op, flags, first, last).1,
            Operation::Compare(predicate, _) => self.compare(predicate, first, last),
            Operation::IsActive(lane) => {
                let [base, count] = [first, last].map(|arg| self.number(View::Unsigned, arg));
                let index = self.algebra().offset(base, lane.into());
                self.algebra().less(index, count)
            }
        };
        let mut breaks = Cond::FALSE;
        if matches!(operation, Operation::Compare(_, flags) if flags.has(Flags::SAMESIGN)) {
            let [a, b] = [first, last].map(|arg| self.is_negative(arg));
            breaks = self.algebra().either(a, !b, b);
        }
        let truth = self.simplify(truth);
        (self.algebra().bit(truth), breaks)
    }

    fn is_negative(&mut self, value: Val) -> Cond {
        let number = self.number(View::Signed, value);
        !self.algebra().at_least(number, 0)
    }

    fn compare(&mut self, predicate: IntPredicate, a: Val, b: Val) -> Cond {
        use IntPredicate::*;
        let view = if matches!(predicate, Sgt | Sge | Slt | Sle) { View::Signed } else { View::Unsigned };
        let holds = match predicate {
            Eq | Ne => self.congruent(self.values[a].bits, self.values[b].bits, self.values[a].sort.width()),
            Ult | Slt | Uge | Sge => {
                let [a, b] = [a, b].map(|arg| self.number(view, arg));
                self.algebra().less(a, b)
            }
            Ugt | Sgt | Ule | Sle => {
                let [a, b] = [a, b].map(|arg| self.number(view, arg));
                self.algebra().less(b, a)
            }
        };
        if matches!(predicate, Ne | Uge | Sge | Ule | Sle) { !holds } else { holds }
    }

    fn leaves_range(&mut self, view: View, exact: Sum, width: u32) -> Cond {
        let (low, high) = view.limits(width);
        !self.algebra().within(exact, low, high)
    }

    /// Whether some flag against wrapping is broken, given the exact result in each view.
    fn wraps(&mut self, flags: Flags, width: u32, mut exact: impl FnMut(&mut Self, View) -> Result<Sum, Cond>) -> Cond {
        let views =
            [(Flags::NUW, View::Unsigned), (Flags::NSW, View::Signed)].into_iter().filter(|one| flags.has(one.0));
        let broken = views.map(|(_, view)| {
            let broken =
                exact(self, view).map_or_else(|unknown| unknown, |exact| self.leaves_range(view, exact, width));
            self.simplify(broken)
        });
        let broken = broken.collect_vec();
        self.algebra().any(broken)
    }

    fn cast(&mut self, op: CastOp, flags: Flags, value: Val, width: u32) -> (Sum, Cond) {
        match op {
            CastOp::Trunc => {
                (self.values[value].bits, self.wraps(flags, width, |this, view| Ok(this.number(view, value))))
            }
            CastOp::SExt => (self.number(View::Signed, value), Cond::FALSE),
            // Where it is not poison, it is also the extension by the sign.
            _ if flags.has(Flags::NNEG) => (self.number(View::Signed, value), self.is_negative(value)),
            _ => (self.number(View::Unsigned, value), Cond::FALSE),
        }
    }

    fn offset(&mut self, stride: u64, flags: Flags, base: Val, index: Val) -> (Sum, Cond) {
        let Value { bits, object, .. } = self.values[base];
        let is_full = self.values[index].sort.width() == 64;
        let count =
            if is_full && flags == Flags::NONE { self.values[index].bits } else { self.number(View::Signed, index) };
        let bytes = self.algebra().scale(count, stride.into());
        let address = self.algebra().add(bits, bytes);
        if flags == Flags::NONE {
            return (address, Cond::FALSE);
        }
        let from = self.number(View::Unsigned, base);
        let (to, mut breaks) = (self.algebra().add(from, bytes), Vec::new());
        if flags.has(Flags::INBOUNDS) {
            // No object is larger than half the address space, or wraps around it.
            let [start, end] = self.values.extent(object);
            let inside =
                [(start, from), (from, end), (start, to), (to, end)].map(|(a, b)| self.algebra().at_most(a, b));
            let (inside, is_zero) = (self.algebra().all(inside), self.algebra().equal(count, Sum::ZERO));
            breaks.push(self.algebra().and(!inside, !is_zero));
        } else if flags.has(Flags::NUSW) {
            breaks.extend([self.leaves_range(View::Signed, bytes, 64), self.leaves_range(View::Unsigned, to, 64)]);
        }
        if flags.has(Flags::NUW) && flags.has(Flags::NUSW) {
            breaks.push(!self.algebra().at_least(bytes, 0));
        } else if flags.has(Flags::NUW) {
            let count = self.read(View::Unsigned, count, 64);
            let to = self.algebra().add_scaled(from, stride.into(), count);
            breaks.push(self.leaves_range(View::Unsigned, to, 64));
        }
        (address, self.algebra().any(breaks))
    }

    /// An unknown function of the operands' numbers.
    fn function(&mut self, operation: Operation, args: &[Val]) -> Sum {
        let (width, numbers) = (self.values[args[0]].sort.width(), self.numbers(args));
        self.values.named(Name::Result(operation, width), &numbers, Range::new(0, (1 << width) - 1))
    }

    fn numbers(&mut self, args: &[Val]) -> Vec<Sum> {
        args.iter().map(|&arg| self.number(View::Unsigned, arg)).collect()
    }

    /// An unknown predicate of the operands, for each of the flags.
    fn breaks_any(&mut self, op: BinaryOp, flags: Flags, args: [Val; 2]) -> Cond {
        let (width, numbers) = (self.values[args[0]].sort.width(), self.numbers(&args));
        let own = [Flags::NUW, Flags::NSW, Flags::EXACT].into_iter().filter(|&flag| flags.has(flag));
        let broken = own.map(|flag| self.values.named_flag(Name::Breaks(Operation::Binary(op, flag), width), &numbers));
        let broken = broken.collect_vec();
        self.algebra().any(broken)
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags, a: Val, b: Val) -> (Sum, Cond) {
        use BinaryOp::*;
        let (width, [x, y]) = (self.values[a].sort.width(), [a, b].map(|arg| self.values[arg].bits));
        let constant = self.algebra().as_constant(y).map(|constant| constant.rem_euclid(1 << width));
        match (op, constant) {
            (Add | Sub, _) => {
                let sign = if op == Add { 1 } else { -1 };
                let breaks = self.wraps(flags, width, |this, view| {
                    let [a, b] = [a, b].map(|arg| this.number(view, arg));
                    Ok(this.algebra().add_scaled(a, sign, b))
                });
                (self.algebra().add_scaled(x, sign, y), breaks)
            }
            (Mul, _) => {
                let [x, y] = [x, y].map(|bits| self.known.facts.pin(&mut self.values.algebra, bits));
                let breaks = self.wraps(flags, width, |this, view| {
                    let [x, y] = [x, y].map(|bits| this.read(view, bits, width));
                    let flag = if view == View::Signed { Flags::NSW } else { Flags::NUW };
                    this.algebra().mul(x, y).ok_or_else(|| this.breaks_any(op, flag, [a, b]))
                });
                (self.algebra().mul_modulo(x, y, width), breaks)
            }
            (And | Or | Xor, _) => self.bitwise(op, flags, a, b),
            (Shl | LShr | AShr, Some(by)) if by >= width.into() => (Sum::ZERO, Cond::TRUE),
            (Shl, Some(by)) => {
                let factor = self.algebra().constant(1 << by);
                let breaks = self.wraps(flags, width, |this, view| {
                    let (number, (low, high)) = (this.number(view, a), view.limits(width));
                    Err(!this.algebra().within(number, low >> by, high >> by))
                });
                (self.algebra().mul_modulo(x, factor, width), breaks)
            }
            (LShr, Some(by)) => self.divide(View::Unsigned, flags, a, 1 << by),
            (AShr, Some(by)) => self.divide(View::Signed, flags, a, 1 << by),
            (UDiv, Some(divisor @ 1..)) => self.divide(View::Unsigned, flags, a, divisor),
            (URem, Some(divisor @ 1..)) => {
                let number = self.number(View::Unsigned, a);
                (self.algebra().residue(number, 0, divisor), Cond::FALSE)
            }
            (SDiv | SRem, Some(divisor @ 1..)) if divisor < 1 << (width - 1) => {
                let (down, breaks) = self.divide(View::Signed, flags, a, divisor);
                let (number, is_negative) = (self.number(View::Signed, a), self.is_negative(a));
                let (raised, is_negative) = (self.algebra().offset(number, divisor - 1), self.simplify(is_negative));
                let up = self.algebra().quotient(raised, divisor);
                let quotient = self.algebra().choose(is_negative, up, down);
                (if op == SDiv { quotient } else { self.algebra().add_scaled(number, -divisor, quotient) }, breaks)
            }
            _ => {
                let (by, broken) = (self.number(View::Unsigned, b), self.breaks_any(op, flags, [a, b]));
                let is_too_far = if matches!(op, Shl | LShr | AShr) {
                    self.algebra().at_least(by, width.into())
                } else {
                    Cond::FALSE
                };
                (self.function(Operation::Binary(op, Flags::NONE), &[a, b]), self.algebra().or(is_too_far, broken))
            }
        }
    }

    /// Rounded down.
    fn divide(&mut self, view: View, flags: Flags, value: Val, divisor: i128) -> (Sum, Cond) {
        let number = self.number(view, value);
        let remainder = self.algebra().residue(number, 0, divisor);
        let breaks = if flags.has(Flags::EXACT) { self.algebra().at_least(remainder, 1) } else { Cond::FALSE };
        (self.algebra().quotient(number, divisor), breaks)
    }

    fn bitwise(&mut self, op: BinaryOp, flags: Flags, a: Val, b: Val) -> (Sum, Cond) {
        let (width, is_disjoint) = (self.values[a].sort.width(), flags.has(Flags::DISJOINT));
        if width == 1 {
            let [a, b] = [a, b].map(|arg| self.truth(arg));
            let both = self.algebra().and(a, b);
            let truth = match op {
                BinaryOp::And => both,
                BinaryOp::Or => self.algebra().or(a, b),
                _ => self.algebra().either(a, !b, b),
            };
            return (self.algebra().bit(truth), if is_disjoint { both } else { Cond::FALSE });
        }
        let sum = self.values.algebra.add(self.values[a].bits, self.values[b].bits);
        let both = self.masked(a, b).or_else(|| self.masked(b, a));
        match (op, both) {
            _ if is_disjoint => {
                let both = both.unwrap_or_else(|| self.flatten(Operation::Binary(BinaryOp::And, Flags::NONE), a, b));
                (sum, self.algebra().at_least(both, 1))
            }
            (BinaryOp::And, Some(both)) => (both, Cond::FALSE),
            (_, Some(both)) => {
                (self.algebra().add_scaled(sum, if op == BinaryOp::Or { -1 } else { -2 }, both), Cond::FALSE)
            }
            (_, None) => (self.flatten(Operation::Binary(op, Flags::NONE), a, b), Cond::FALSE),
        }
    }

    /// The number that is `value & mask`, if the mask is a simple constant.
    fn masked(&mut self, value: Val, mask: Val) -> Option<Sum> {
        let (width, bits) = (self.values[value].sort.width(), self.values[value].bits);
        let mut mask = self.values.algebra.as_constant(self.values[mask].bits)?.rem_euclid(1 << width);
        if (mask & !(mask << 1)).count_ones() > MOST_RUNS {
            return None;
        }
        let mut total = Sum::ZERO;
        while mask != 0 {
            let low = mask.trailing_zeros();
            let high = low + (mask >> low).trailing_ones();
            let upper = self.read(View::Unsigned, bits, high);
            let above = self.algebra().quotient(upper, 1 << low);
            total = self.algebra().add_scaled(total, 1 << low, above);
            mask = mask >> high << high;
        }
        Some(total)
    }

    /// An associative and commutative operation, as an unknown function of the set of all its operands.
    fn flatten(&mut self, operation: Operation, a: Val, b: Val) -> Sum {
        let is_signed = matches!(operation, Operation::Math(Math::SMin | Math::SMax));
        let view = if is_signed { View::Signed } else { View::Unsigned };
        let (width, numbers) = (self.values[a].sort.width(), [a, b].map(|arg| self.number(view, arg)));
        let (name, (low, high)) = (self.values.name(Name::Result(operation, 0)), view.limits(width));
        let algebra = self.algebra();
        let parts =
            |number| algebra.as_named(number).filter(|own| own.0 == name).map_or(vec![number], |own| own.1.to_vec());
        let (is_xor, is_least) = match operation {
            Operation::Binary(op, _) => (op == BinaryOp::Xor, op == BinaryOp::And),
            _ => (false, matches!(operation, Operation::Math(Math::UMin | Math::SMin))),
        };
        let counted =
            numbers.into_iter().filter(|&one| algebra.as_constant(one) != Some(if is_least { high } else { low }));
        let counted = counted.flat_map(parts).sorted().dedup_with_count();
        let operands = counted.filter(|one| !is_xor || one.0 % 2 == 1).map(|one| one.1).collect_vec();
        match operands[..] {
            [] => return algebra.constant(if is_least { high } else { low }),
            [only] => return only,
            _ => {}
        }
        // The range depends only on the operands where it can, so that narrower arithmetic gives the same unknown.
        let fits = |bits: &u32| {
            operands.iter().all(|&one| algebra.range(one).is_within(view.limits(*bits).0, view.limits(*bits).1))
        };
        let (low, high) = view.limits((1..width).find(fits).unwrap_or(width));
        let result = algebra.named(name, &operands, Range::new(low, high));
        algebra.legislate(result, |algebra| {
            let below = operands.iter().map(|&one| algebra.at_most(result, one)).collect_vec();
            let above = operands.iter().map(|&one| algebra.at_most(one, result)).collect_vec();
            let total = operands.iter().fold(Sum::ZERO, |total, &one| algebra.add(total, one));
            let is_bounded = algebra.at_most(result, total);
            let (every, some) = match operation {
                Operation::Binary(BinaryOp::And, _) => (below, vec![Cond::TRUE]),
                Operation::Binary(BinaryOp::Or, _) => (above, vec![is_bounded]),
                Operation::Binary(..) => (Vec::new(), vec![is_bounded]),
                _ if is_least => (below, above),
                _ => (above, below),
            };
            // The operands are in this range on the path that asks, but a law must hold on all.
            let fit = operands.iter().map(|&one| algebra.within(one, low, high)).collect_vec();
            let (some, fit) = (algebra.any(some), algebra.all(fit));
            let law = algebra.all(every.into_iter().chain([some]));
            algebra.or(!fit, law)
        });
        result
    }

    fn math(&mut self, math: Math, args: &[Val]) -> (Sum, Cond) {
        let (a, b, width) = (args[0], args[args.len() - 1], self.values[args[0]].sort.width());
        let is_signed = matches!(math, Math::SMin | Math::SMax | Math::SAddSat | Math::SSubSat | Math::Abs);
        let view = if is_signed { View::Signed } else { View::Unsigned };
        let ([x, y], (low, high)) = ([a, b].map(|arg| self.number(view, arg)), view.limits(width));
        let bits = match math {
            Math::UMin | Math::UMax | Math::SMin | Math::SMax => {
                let [least, greatest] = if matches!(math, Math::UMin | Math::SMin) { [x, y] } else { [y, x] };
                let orders = [self.algebra().at_most(x, y), self.algebra().at_most(y, x)];
                match orders.map(|order| self.simplify(order)) {
                    [Cond::TRUE, _] => least,
                    [_, Cond::TRUE] => greatest,
                    _ => self.flatten(Operation::Math(math), a, b),
                }
            }
            Math::Abs => {
                let (is_negative, negated) = (self.is_negative(a), self.algebra().scale(x, -1));
                let (is_strict, is_least) = (self.truth(b), !self.algebra().at_least(x, low + 1));
                return (self.algebra().choose(is_negative, negated, x), self.algebra().and(is_strict, is_least));
            }
            Math::UAddSat | Math::USubSat | Math::SAddSat | Math::SSubSat => {
                let algebra = self.algebra();
                let exact =
                    algebra.add_scaled(x, if matches!(math, Math::UAddSat | Math::SAddSat) { 1 } else { -1 }, y);
                let (is_low, is_high) = (!algebra.at_least(exact, low), algebra.at_least(exact, high + 1));
                let [low, high] = [low, high].map(|limit| algebra.constant(limit));
                let capped = algebra.choose(is_high, high, exact);
                algebra.choose(is_low, low, capped)
            }
            Math::Ctpop | Math::Ctlz | Math::Cttz => {
                let (count, is_zero) = (self.count_bits(math, x, width), !self.algebra().at_least(x, 1));
                if math == Math::Ctpop {
                    return (count, Cond::FALSE);
                }
                let (all, is_strict) = (self.algebra().constant(width.into()), self.truth(b));
                return (self.algebra().sub(all, count), self.algebra().and(is_strict, is_zero));
            }
            Math::Fshl | Math::Fshr | Math::Bswap | Math::BitReverse => self.function(Operation::Math(math), args),
        };
        (bits, Cond::FALSE)
    }

    /// How many bits of a number are ones, or are left without the zeros that `ctlz` or `cttz` counts.
    pub fn count_bits(&mut self, math: Math, number: Sum, width: u32) -> Sum {
        let count =
            self.values.named(Name::Result(Operation::Math(math), width), &[number], Range::new(0, width.into()));
        self.algebra().legislate(count, |algebra| {
            let [a, b] = [number, count].map(|one| algebra.at_least(one, 1));
            algebra.either(a, b, !b)
        });
        count
    }
}
