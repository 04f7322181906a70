//! The conditions that a precondition is made of: those that `ValueTracking` can establish.
//!
//! Each is a small expression that can be evaluated on an example, written as IR, and said in words.

use std::rc::Rc;

use itertools::{Itertools, iproduct};
use tv_parser::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, SRem, Shl, Sub, URem, Xor};
use tv_parser::ir::IntPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use tv_parser::ir::{FloatType, Type};

#[rustfmt::skip]
const RELATIONS: [(IntPredicate, &str); 10] = [
    (Ne, "!="), (Sge, ">=s"), (Sgt, ">s"), (Slt, "<s"), (Sle, "<=s"), (Ult, "<u"), (Ule, "<=u"), (Ugt, ">u"), (Uge, ">=u"), (Eq, "=="),
];
/// The masks of `llvm.is.fpclass`.
#[rustfmt::skip]
const CLASSES: [(u32, &str); 9] = [
    (0x3fc, "is not NaN"), (0x1fb, "is not infinite"), (0x1f8, "is finite"), (0x3df, "is not -0"), (0x3bf, "is not +0"),
    (0x39f, "is not zero"), (0x3c0, "is at least +0"), (0x3c3, "is not negative"), (0x108, "is normal"),
];

/// A value of the source that conditions may speak of: an integer or a float of at most 64 bits.
pub(super) struct Known {
    /// With its `%`.
    pub name: String,
    pub ty: Type,
    pub is_parameter: bool,
}

pub(super) struct Condition {
    pub words: String,
    /// How much it takes to read and to establish.
    pub cost: u32,
    ty: Type,
    test: Rc<Expr>,
}

/// Every operand has the type of the condition.
enum Expr {
    /// An index into the known values.
    Known(usize),
    Constant(u64),
    Binary(BinaryOp, Rc<Expr>, Rc<Expr>),
    Population(Rc<Expr>),
    Compare(IntPredicate, Rc<Expr>, Rc<Expr>),
    /// The operation, signed or not, does not overflow.
    Fits(BinaryOp, bool, Rc<Expr>, Rc<Expr>),
    Class(Rc<Expr>, u32),
}

pub(super) fn width(ty: &Type) -> Option<u32> {
    match ty {
        Type::Int(width @ ..=64) => Some(*width),
        Type::Float(float) if float.bits() <= 64 => Some(float.bits()),
        _ => None,
    }
}

pub(super) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

pub(super) fn fraction_bits(float: FloatType) -> u32 {
    match float {
        FloatType::Half => 10,
        FloatType::BFloat => 7,
        FloatType::Float => 23,
        _ => 52,
    }
}

/// An expression with its words and its cost.
#[derive(Clone)]
struct Term(Rc<Expr>, String, u32);

/// Makes the conditions on the integers of one width.
struct Maker<'a> {
    width: u32,
    operations: &'a [BinaryOp],
    all: &'a mut Vec<Condition>,
}

/// Every condition on these values. `constants` and `operations` are those of the fold.
pub(super) fn all(known: &[Known], constants: &[u64], operations: &[BinaryOp]) -> Vec<Condition> {
    let mut all = Vec::new();
    for ty in known.iter().map(|value| &value.ty).unique() {
        let values = known.iter().enumerate().filter(|(_, value)| value.ty == *ty);
        let values = values
            .map(|(index, value)| {
                Term(Expr::Known(index).into(), value.name.clone(), if value.is_parameter { 0 } else { 2 })
            })
            .collect_vec();
        let &Type::Int(width) = ty else {
            all.extend(iproduct!(&values, CLASSES).map(|(x, (classes, words))| Condition {
                words: format!("{} {words}", x.1),
                cost: x.2,
                ty: ty.clone(),
                test: Expr::Class(x.0.clone(), classes).into(),
            }));
            continue;
        };
        let mut maker = Maker { width, operations, all: &mut all };
        let constants = constants.iter().map(|constant| constant & mask(width)).unique().collect_vec();
        for x in &values {
            maker.of_one(x, &constants);
            for constant in constants.iter().map(|&constant| maker.constant(constant)).collect_vec() {
                maker.of_operands(x, &constant);
                maker.of_operands(&constant, x);
            }
        }
        for (a, b) in values.iter().tuple_combinations() {
            maker.of_two(a, b);
            maker.of_operands(a, b);
            maker.of_operands(b, a);
        }
    }
    all
}

impl Maker<'_> {
    fn constant(&self, bits: u64) -> Term {
        let bits = bits & mask(self.width);
        Term(Expr::Constant(bits).into(), signed(bits, self.width).to_string(), u32::from(bits != 0))
    }

    fn binary(&self, op: BinaryOp, a: &Term, b: &Term) -> Term {
        let signs = [(Add, "+"), (Sub, "-"), (And, "&"), (Or, "|"), (Xor, "^")];
        let sign = signs.iter().find(|(known, _)| *known == op).map_or(op.keyword(), |(_, sign)| sign);
        Term(Expr::Binary(op, a.0.clone(), b.0.clone()).into(), format!("({} {sign} {})", a.1, b.1), a.2 + b.2 + 1)
    }

    /// Without `words`, the comparison speaks for itself.
    fn compare(&mut self, predicate: IntPredicate, a: &Term, b: &Term, words: Option<String>) {
        let sign = RELATIONS.iter().find(|(known, _)| *known == predicate).map_or("", |(_, sign)| sign);
        let cost = if words.is_some() { (a.2 + b.2).div_ceil(2) } else { a.2 + b.2 };
        let words = words.unwrap_or_else(|| format!("{} {sign} {}", a.1, b.1));
        self.all.push(Condition {
            words,
            cost,
            ty: Type::Int(self.width),
            test: Expr::Compare(predicate, a.0.clone(), b.0.clone()).into(),
        });
    }

    fn of_one(&mut self, x: &Term, constants: &[u64]) {
        let (width, top) = (self.width, 1 << (self.width - 1));
        let [zero, one] = [0, 1].map(|bits| self.constant(bits));
        let is = |words: &str| Some(format!("{} {words}", x.1));
        for bits in
            [0, 1, u64::MAX, top, top - 1, width.into()].iter().chain(constants).map(|bits| bits & mask(width)).unique()
        {
            RELATIONS.iter().for_each(|(predicate, _)| self.compare(*predicate, x, &self.constant(bits), None));
        }
        if width == 1 {
            return;
        }
        let population = Term(Expr::Population(x.0.clone()).into(), String::new(), x.2);
        self.compare(Eq, &population, &one, is("is a power of two"));
        self.compare(Ule, &population, &one, is("is a power of two or zero"));
        self.compare(Eq, &self.binary(And, x, &self.binary(Add, x, &one)), &zero, is("is a mask of low bits"));
        self.compare(Ne, &self.binary(And, x, &one), &zero, is("is odd"));
        let of_constants = constants.iter().flat_map(|&bits| [bits, !bits]);
        for bits in (1..width).map(mask).chain(of_constants).map(|bits| self.constant(bits)).collect_vec() {
            self.compare(Eq, &self.binary(And, x, &bits), &zero, None);
            self.compare(Eq, &self.binary(And, x, &bits), &bits, None);
        }
        for bits in 1..width - 1 {
            self.compare(Ult, x, &self.constant(1 << bits), None);
            let shifted = self.binary(Add, x, &self.constant(1 << bits));
            self.compare(Ult, &shifted, &self.constant(2 << bits), is(&format!("has {} sign bits", width - bits)));
        }
    }

    /// Conditions that are the same either way round.
    fn of_two(&mut self, a: &Term, b: &Term) {
        let [zero, ones, width] = [0, u64::MAX, self.width.into()].map(|bits| self.constant(bits));
        RELATIONS.iter().for_each(|(predicate, _)| self.compare(*predicate, a, b, None));
        let [both, either, one_of, sum] = [And, Or, Xor, Add].map(|op| self.binary(op, a, b));
        self.compare(Eq, &both, &zero, Some(format!("{} and {} have no bit in common", a.1, b.1)));
        self.compare(Sge, &one_of, &zero, Some(format!("{} and {} have the same sign", a.1, b.1)));
        let others = [
            (Eq, &both, a),
            (Eq, &both, b),
            (Ne, &both, &zero),
            (Eq, &either, &ones),
            (Eq, &one_of, &ones),
            (Slt, &one_of, &zero),
            (Eq, &sum, &zero),
            (Eq, &sum, &width),
            (Ult, &sum, &width),
        ];
        others.into_iter().for_each(|(predicate, left, right)| self.compare(predicate, left, right, None));
    }

    /// What the flags of an instruction on `a` and `b` would promise.
    fn of_operands(&mut self, a: &Term, b: &Term) {
        let could = |op: &str| Some(format!("`{op} {}, {}` is not poison", a.1, b.1));
        // A condition on an operation that the fold lacks would fit only by accident.
        let has = |kin: &[BinaryOp]| kin.iter().any(|op| self.operations.contains(op));
        let (shifts, divides) = (has(&[Shl, LShr, AShr]), has(&[BinaryOp::UDiv, BinaryOp::SDiv, URem, SRem]));
        let arithmetic = [Add, Sub].into_iter().chain(has(&[Mul, BinaryOp::UDiv, BinaryOp::SDiv]).then_some(Mul));
        for (op, is_signed) in iproduct!(arithmetic, [false, true]).filter(|_| self.width > 1) {
            let words =
                could(&format!("{} {}", op.keyword(), if is_signed { "nsw" } else { "nuw" })).unwrap_or_default();
            let test = Expr::Fits(op, is_signed, a.0.clone(), b.0.clone()).into();
            self.all.push(Condition { words, cost: a.2 + b.2 + 1, ty: Type::Int(self.width), test });
        }
        for (there, back, op) in
            [(Shl, LShr, "shl nuw"), (Shl, AShr, "shl nsw"), (LShr, Shl, "lshr exact")].into_iter().filter(|_| shifts)
        {
            self.compare(Eq, &self.binary(back, &self.binary(there, a, b), b), a, could(op));
        }
        [URem, SRem]
            .into_iter()
            .filter(|_| divides)
            .for_each(|op| self.compare(Eq, &self.binary(op, a, b), &self.constant(0), None));
    }
}

impl Condition {
    /// Whether assuming it is defined behaviour, given the bits of each known value that is not poison.
    pub fn holds(&self, values: &[Option<u64>]) -> bool {
        self.evaluate(&self.test, values, width(&self.ty).unwrap_or(64)) == Some(1)
    }

    fn evaluate(&self, expr: &Expr, values: &[Option<u64>], width: u32) -> Option<u64> {
        let operand = |expr| self.evaluate(expr, values, width);
        let bits = match expr {
            Expr::Known(index) => values[*index]?,
            Expr::Constant(bits) => *bits,
            Expr::Population(x) => operand(x)?.count_ones().into(),
            Expr::Binary(op, a, b) => match (op, operand(a)?, operand(b)?) {
                (Shl | LShr | AShr, _, b) if b >= width.into() => return None,
                (SRem, a, b) if a == 1 << (width - 1) && b == mask(width) => return None,
                (Add, a, b) => a.wrapping_add(b),
                (And, a, b) => a & b,
                (Or, a, b) => a | b,
                (Xor, a, b) => a ^ b,
                (Shl, a, b) => a << b,
                (LShr, a, b) => a >> b,
                (AShr, a, b) => (signed(a, width) >> b) as u64,
                (URem, a, b) => a.checked_rem(b)?,
                (_, a, b) => signed(a, width).checked_rem(signed(b, width))? as u64,
            },
            Expr::Compare(predicate, a, b) => {
                let (a, b) = (operand(a)?, operand(b)?);
                let order = if matches!(predicate, Sge | Sgt | Sle | Slt) {
                    signed(a, width).cmp(&signed(b, width))
                } else {
                    a.cmp(&b)
                };
                u64::from(match predicate {
                    Eq => order.is_eq(),
                    Ne => order.is_ne(),
                    Sgt | Ugt => order.is_gt(),
                    Sge | Uge => order.is_ge(),
                    Slt | Ult => order.is_lt(),
                    Sle | Ule => order.is_le(),
                })
            }
            Expr::Fits(op, is_signed, a, b) => {
                let number = |bits| if *is_signed { i128::from(signed(bits, width)) } else { i128::from(bits) };
                let (a, b) = (number(operand(a)?), number(operand(b)?));
                let exact = match op {
                    Add => a + b,
                    Sub => a - b,
                    _ => a.saturating_mul(b),
                };
                u64::from(number(exact as u64 & mask(width)) == exact)
            }
            Expr::Class(x, classes) => u64::from(classes >> self.class(operand(x)?, width) & 1),
        };
        Some(bits & mask(width))
    }

    /// The bit of a float's class in the masks of `llvm.is.fpclass`. NaNs are not told apart.
    fn class(&self, bits: u64, width: u32) -> u32 {
        let fraction = if let Type::Float(float) = self.ty { fraction_bits(float) } else { 0 };
        let (magnitude, infinity) = (bits & mask(width - 1), mask(width - 1) >> fraction << fraction);
        let rank = [1, 1 << fraction, infinity].into_iter().filter(|&least| magnitude >= least).count() as u32;
        match bits >> (width - 1) {
            _ if magnitude > infinity => 0,
            0 => 6 + rank,
            _ => 5 - rank,
        }
    }

    /// Appends the instructions that assume it. Their results are named `prefix` and the index of the line.
    pub fn write(&self, known: &[Known], prefix: &str, lines: &mut Vec<String>) {
        let test = self.written(&self.test, known, prefix, lines);
        lines.push(format!("call void @llvm.assume(i1 {test})"));
    }

    fn written(&self, expr: &Expr, known: &[Known], prefix: &str, lines: &mut Vec<String>) -> String {
        let (ty, width) = (&self.ty, width(&self.ty).unwrap_or(64));
        let mut operand = |expr| self.written(expr, known, prefix, lines);
        let steps = match expr {
            Expr::Known(index) => return known[*index].name.clone(),
            Expr::Constant(bits) if width == 1 => return (*bits == 1).to_string(),
            Expr::Constant(bits) => return signed(*bits, width).to_string(),
            Expr::Binary(op, a, b) => vec![format!("{} {ty} {}, {}", op.keyword(), operand(a), operand(b))],
            Expr::Compare(predicate, a, b) => {
                vec![format!("icmp {} {ty} {}, {}", predicate.keyword(), operand(a), operand(b))]
            }
            Expr::Population(x) => vec![format!("call {ty} @llvm.ctpop.{ty}({ty} {})", operand(x))],
            Expr::Class(x, classes) => {
                let suffix = if *ty == Type::Float(FloatType::BFloat) { "bf" } else { "f" };
                vec![format!("call i1 @llvm.is.fpclass.{suffix}{width}({ty} {}, i32 {classes})", operand(x))]
            }
            Expr::Fits(op, is_signed, a, b) => {
                let (name, a, b) =
                    (format!("{}{}", if *is_signed { 's' } else { 'u' }, op.keyword()), operand(a), operand(b));
                vec![
                    format!("call {{ {ty}, i1 }} @llvm.{name}.with.overflow.{ty}({ty} {a}, {ty} {b})"),
                    format!("extractvalue {{ {ty}, i1 }} {prefix}{}, 1", lines.len()),
                    format!("xor i1 {prefix}{}, true", lines.len() + 1),
                ]
            }
        };
        steps.into_iter().for_each(|step| lines.push(format!("{prefix}{} = {step}", lines.len())));
        format!("{prefix}{}", lines.len() - 1)
    }
}
