//! Building terms. Each rewrite here gives the very same set of values, so it serves both sides.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate, Operand, Type, Value};

use super::{Args, Head, Kind, Math, Term, Terms, Ty, concrete};

/// Constant offsets below this are added without a thought for wrapping.
const SMALL: u64 = 1 << 30;

impl Terms {
    pub fn make(&mut self, kind: Kind, ty: Ty, args: &[Term]) -> Term {
        self.apply(Head::plain(kind, ty), args.into())
    }

    pub fn apply(&mut self, mut head: Head, mut args: Args) -> Term {
        use IntPredicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        if let Kind::Compare(predicate) = &mut head.kind
            && let Some(&(_, mirrored)) =
                [(Ugt, Ult), (Uge, Ule), (Sgt, Slt), (Sge, Sle)].iter().find(|(one, _)| one == predicate)
        {
            *predicate = mirrored;
            args.swap(0, 1);
        }
        if head.commutes() {
            args.sort_by_key(|&arg| (self.is_literal(arg), arg));
        }
        if let Some(value) = self.folded(head, &args) {
            return value;
        }
        match (head.kind, &args[..]) {
            (Kind::Binary(BinaryOp::Xor), &[value, Terms::TRUE]) => match self.head(value) {
                inner @ Head { kind: Kind::Compare(predicate), .. } => {
                    let head = Head { kind: Kind::Compare(concrete::inverse(predicate)), ..inner };
                    self.apply(head, self.args(value).clone())
                }
                Head { kind: Kind::Binary(BinaryOp::Xor), .. } if self.args(value)[1] == Terms::TRUE => {
                    self.args(value)[0]
                }
                _ => self.node(head, args),
            },
            (Kind::Select, &[condition, then, otherwise]) if head.ty != Terms::BOOL && self.is_negated(condition) => {
                let condition = self.not(condition);
                self.node(head, [condition, otherwise, then][..].into())
            }
            (Kind::Cast(CastOp::BitCast), &[value]) if self.ty_of(value) == head.ty => value,
            (Kind::Cast(CastOp::BitCast), &[value]) if self.is_cast_back(value, head.ty) => self.args(value)[0],
            (Kind::Offset(stride), &[base, index]) => self.offset(head.flags, base, index, stride),
            (Kind::Within(..) | Kind::Aligned(_), &[value])
                if self.head(value) == head || self.passes(value, head.kind) =>
            {
                value
            }
            (Kind::Extract(wanted), &[whole]) => match self.kind(whole) {
                kind @ Kind::Math(Math::Overflows(op, _)) => {
                    let kind = if wanted == 0 { Kind::Binary(op) } else { kind };
                    self.apply(Head::plain(kind, head.ty), self.args(whole).clone())
                }
                Kind::Insert(index) if index == wanted => self.args(whole)[1],
                Kind::Insert(_) => self.apply(head, self.args(whole)[..1].into()),
                kind @ (Kind::Poison | Kind::Undef) => self.leaf(kind, head.ty),
                Kind::Constant(number) => self.member(number, wanted, head.ty).unwrap_or_else(|| self.node(head, args)),
                _ => self.node(head, args),
            },
            _ => self.node(head, args),
        }
    }

    pub fn not(&mut self, condition: Term) -> Term {
        self.make(Kind::Binary(BinaryOp::Xor), Terms::BOOL, &[condition, Terms::TRUE])
    }

    /// Whether what is known of a leaf keeps this filter from making it poison.
    fn passes(&self, leaf: Term, filter: Kind) -> bool {
        self.known(leaf).is_some_and(|known| match filter {
            Kind::Within(low, high) => known.range == Some((low, high)),
            Kind::Aligned(align) => known.align.is_some_and(|own| own.is_multiple_of(align)),
            _ => false,
        })
    }

    /// Whether a `select` on this condition is written with the contrary one.
    fn is_negated(&self, condition: Term) -> bool {
        match self.kind(condition) {
            Kind::Compare(predicate) => matches!(predicate, IntPredicate::Ne | IntPredicate::Ule | IntPredicate::Sle),
            kind => kind == Kind::Binary(BinaryOp::Xor) && self.args(condition)[1] == Terms::TRUE,
        }
    }

    /// Whether the value is a scalar that has been cast from a scalar of this type.
    fn is_cast_back(&self, value: Term, ty: Ty) -> bool {
        let is_scalar = |ty| matches!(self.spelled(ty), Type::Int(_) | Type::Float(_));
        self.kind(value) == Kind::Cast(CastOp::BitCast)
            && self.ty_of(self.args(value)[0]) == ty
            && is_scalar(ty)
            && is_scalar(self.ty_of(value))
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Term, b: Term) -> Term {
        self.make(Kind::Compare(predicate), Terms::BOOL, &[a, b])
    }

    /// Whether the integer `value` is `case`.
    pub fn is(&mut self, value: Term, case: u64) -> Term {
        match (self.ty_of(value), case) {
            (Terms::BOOL, 0) => self.not(value),
            (Terms::BOOL, _) => value,
            (ty, _) => {
                let case = self.int(ty, case);
                self.compare(IntPredicate::Eq, value, case)
            }
        }
    }

    /// An arbitrary lane of a vector, with up to `depth` operations on integers done on that lane alone.
    pub fn lane(&mut self, vector: Term, depth: u32) -> Term {
        let head = self.head(vector);
        let ty = self.ty(&self.spelled(head.ty).scalar().clone());
        let is_lanewise = match head.kind {
            Kind::Binary(op) => !op.is_float(),
            kind => matches!(kind, Kind::Compare(_) | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)),
        };
        if is_lanewise && depth > 0 {
            let args = self.args(vector).clone().into_iter().map(|arg| self.lane(arg, depth - 1)).collect();
            return self.apply(Head { ty, ..head }, args);
        }
        let uniform = match head.kind {
            Kind::Constant(number) if matches!(self.operand(number).value, Value::Splat(_) | Value::Zero) => {
                self.member(number, 0, ty)
            }
            _ => None,
        };
        uniform.unwrap_or_else(|| self.make(Kind::Lane, ty, &[vector]))
    }

    /// Replaces the keys of `map`, none of which has a level below `least`, and adds what it works out to `map`.
    pub fn substitute(&mut self, term: Term, map: &mut FxHashMap<Term, Term>, least: u32) -> Term {
        if let Some(&known) = map.get(&term) {
            return known;
        }
        if self.level(term) < least || self.args(term).is_empty() {
            return term;
        }
        let args: Args = self.args(term).clone().into_iter().map(|arg| self.substitute(arg, map, least)).collect();
        let result = if args == *self.args(term) { term } else { self.apply(self.head(term), args) };
        map.insert(term, result);
        result
    }

    /// A member of a constant, if it is a plain number.
    fn member(&mut self, constant: u32, index: u32, ty: Ty) -> Option<Term> {
        let member = match &self.operand(constant).value {
            Value::Aggregate(members) => members.get(index as usize)?.clone(),
            Value::Splat(member) => Operand::clone(member),
            Value::Zero => Operand {
                ty: self.spelled(ty).clone(),
                value: if matches!(self.spelled(ty), Type::Float(float) if float.bits() <= 64) {
                    Value::Bits(0)
                } else {
                    Value::Zero
                },
            },
            _ => return None,
        };
        matches!(member.value, Value::Bits(_) | Value::Zero | Value::Null | Value::Undef | Value::Poison)
            .then(|| self.constant(&member))
    }

    fn offset(&mut self, mut flags: Flags, mut base: Term, index: Term, stride: u64) -> Term {
        let head = |stride, flags| Head { kind: Kind::Offset(stride), flags, ty: Terms::POINTER };
        let bytes = self.as_int(index).and_then(|index| (index as i64).checked_mul(stride as i64));
        let Some(mut bytes) = bytes.filter(|bytes| bytes.unsigned_abs() < SMALL) else {
            return self.node(head(stride, flags), [base, index][..].into());
        };
        if bytes == 0 {
            return base;
        }
        if bytes < 0 && flags.has(Flags::NUW) {
            return self.node(head(stride, flags), [base, index][..].into());
        }
        if bytes > 0 && flags.has(Flags::NUSW) {
            flags = flags | Flags::NUW;
        }
        if bytes > 0
            && self.head(base) == head(1, flags)
            && let Some(earlier @ ..SMALL) = self.as_int(self.args(base)[1])
        {
            (base, bytes) = (self.args(base)[0], bytes + earlier as i64);
        }
        let bytes = self.int(Terms::INDEX, bytes as u64);
        self.node(head(1, flags), [base, bytes][..].into())
    }

    fn folded(&mut self, head: Head, args: &[Term]) -> Option<Term> {
        match head.kind {
            Kind::Select => {
                self.as_int(args[0]).filter(|_| head.flags == Flags::NONE).map(|bit| args[2 - bit as usize])
            }
            Kind::Binary(_) | Kind::Compare(_) | Kind::Cast(_) | Kind::Within(..) | Kind::Math(_) => {
                let values: SmallVec<[u64; 3]> = args.iter().map(|&arg| self.as_int(arg)).collect::<Option<_>>()?;
                let widths = (self.width(self.ty_of(args[0]))?, self.int_width(head.ty)?);
                let result = concrete::evaluate(head, widths, &values).filter(|result| !result.is_poison)?;
                Some(self.int(head.ty, result.bits))
            }
            _ => None,
        }
    }
}
