//! What every floating-point math operation shares: fast-math flags, denormal modes and the choice of a NaN.
//!
//! An operation reads its operands through [`Math::operand`], computes the IEEE result, and hands that to
//! [`Math::result`]. All the freedom that the LangRef then leaves is one *wish*: a chosen value that becomes the
//! result if it is allowed.
//!
//! `reassoc`, `arcp`, `contract` and `afn` are defined by the rewrites that they permit, not by values. Here each
//! allows the values that an uninterpreted predicate accepts. So a flag may be kept or dropped but not added. The
//! engine knows the rewrites themselves.
//!
//! A run through such a flag refutes only if all arithmetic on both sides is exact, on simple numbers. Then each side
//! computes what its expression means in algebra, and no permitted rewrite changes that.

use std::cell::Cell;

use smallvec::SmallVec;
use tv_parser::ir::{Flags, FloatType, Release};
use tv_term::{FloatOp, Op, Rounding, Term, Terms};

use super::Format;
use crate::ops::uninterpreted;
use crate::step::{Choice, Step};
use crate::value::Scalar;

const REWRITE_FLAGS: [(Flags, &str); 4] =
    [(Flags::REASSOC, "reassoc"), (Flags::ARCP, "arcp"), (Flags::CONTRACT, "contract"), (Flags::AFN, "afn")];

/// What a run depends on if it cannot rule these out.
pub const REWRITES: &str = "the rewrites that `reassoc`, `arcp`, `contract` or `afn` permits";

/// One operation on one element.
pub struct Math<'a, 't> {
    pub cx: &'a mut dyn Step<'t>,
    pub t: &'t Terms,
    pub flags: Flags,
    pub rounding: Rounding,
    /// Gathers the conditions under which the operation may raise an exception, if someone asks.
    pub raises: Option<&'a Cell<Term>>,
    /// Whether a signaling NaN may pass through unchanged.
    pub may_stay_signaling: bool,
    /// Where `nsz` frees the sign of a zero result since LLVM 23, if that is not simply where an operand is zero.
    pub frees_zero: Option<Term>,
    /// The operation is a sum, product, quotient or fused one, which the rewrites of algebra apply to.
    pub arithmetic: Option<FloatOp>,
    /// The operands, whose payloads a NaN result may copy.
    inputs: SmallVec<[(Format<'t>, Term); 3]>,
    poison: Term,
}

impl<'a, 't> Math<'a, 't> {
    pub fn new(cx: &'a mut dyn Step<'t>, flags: Flags) -> Self {
        let (t, rounding) = (cx.terms(), Rounding::NearestEven);
        Math {
            cx,
            t,
            flags,
            rounding,
            raises: None,
            may_stay_signaling: true,
            frees_zero: None,
            arithmetic: None,
            inputs: SmallVec::new(),
            poison: Term::FALSE,
        }
    }

    pub fn rounded(self, rounding: Rounding) -> Self {
        Math { rounding, ..self }
    }

    /// The number that the operation sees. If it is a NaN, its sign and payload mean nothing.
    pub fn operand(&mut self, format: Format<'t>, x: Scalar) -> Term {
        let t = self.t;
        self.inputs.push((format, x.bits));
        let number = without_nan_choice(format, x.bits);
        self.poison = t.any([self.poison, x.poison, excluded(self.cx, self.flags, format, number)]);
        self.note_exception(|| t.any([x.poison, format.is_nan(number), format.is_subnormal(number)]));
        let Some((flushes, zero)) = self.flushing(format, Denormals::Input, number) else { return number };
        // The LangRef demands this, but LLVM drops operations such as `fmul x, 1.0` in every mode.
        self.cx.approximate(flushes, "a denormal operand that is read as zero");
        t.ite(flushes, zero, number)
    }

    /// The same, for an operation in which the sign of a zero decides more than the sign of a zero result.
    pub fn signed_operand(&mut self, format: Format<'t>, x: Scalar) -> Term {
        let number = self.operand(format, x);
        any_zero_sign(self.cx, self.flags, format, number)
    }

    /// An intermediate result may be flushed to zero, which is not modelled.
    pub fn doubt_flushing(&mut self, format: Format<'t>, x: Term) {
        for which in [Denormals::Output, Denormals::Input] {
            let flushes = self.flushing(format, which, x).map_or(Term::FALSE, |flushing| flushing.0);
            self.cx.approximate(flushes, "a denormal intermediate result");
        }
    }

    pub fn integer_operand(&mut self, x: Scalar) -> Term {
        self.poison = self.t.or(self.poison, x.poison);
        x.bits
    }

    /// The correctly rounded result of `op`.
    pub fn compute(&mut self, op: FloatOp, format: Format<'t>, args: &[Term]) -> Term {
        let t = self.t;
        if let Some(ieee) = format.ieee() {
            self.note_exception(|| {
                let [up, down] = [Rounding::Up, Rounding::Down].map(|way| t.float(op, ieee, way, args));
                let inexact = t.ne(format.magnitude(up), format.magnitude(down));
                t.any([inexact, format.is_nan(up), format.is_infinite(up), format.is_subnormal(up)])
            });
            return t.float(op, ieee, self.rounding, args);
        }
        let name = format!("{op:?}.{:?}", self.rounding);
        if let (FloatOp::Add | FloatOp::Mul, &[a, b]) = (op, args) {
            let ordered = t.ult(a, b);
            return self.opaque(&name, format, format.width(), &[t.ite(ordered, a, b), t.ite(ordered, b, a)]);
        }
        self.opaque(&name, format, format.width(), args)
    }

    /// The result of an operation on `format` that is not modelled.
    pub fn opaque(&mut self, name: &str, format: Format<'t>, width: u32, args: &[Term]) -> Term {
        let what = match format.ty {
            FloatType::X86Fp80 => "arithmetic on `x86_fp80`",
            FloatType::PpcFp128 => "arithmetic on `ppc_fp128`",
            _ => "a function of the math library",
        };
        self.cx.approximate(Term::TRUE, what);
        self.note_exception(|| Term::TRUE);
        uninterpreted(self.t, &format!("{name}.{:?}", format.ty), width, args)
    }

    fn note_exception(&self, condition: impl FnOnce() -> Term) {
        if let Some(raises) = self.raises {
            raises.set(self.t.or(raises.get(), condition()));
        }
    }

    /// A result that is no float.
    pub fn integer_result(&self, bits: Term) -> Scalar {
        Scalar::new(bits).poison_if(self.t, self.poison)
    }

    /// A result that is never a NaN or denormal.
    pub fn certain_result(&mut self, format: Format<'t>, exact: Term) -> Scalar {
        let value = any_zero_sign(self.cx, self.flags, format, exact);
        self.integer_result(value).poison_if(self.t, excluded(self.cx, self.flags, format, exact))
    }

    /// The result, given the IEEE one. Rewrite flags carry over only between operations of one `family`.
    pub fn result(&mut self, family: &str, format: Format<'t>, exact: Term) -> Scalar {
        self.either_result(family, format, exact, exact)
    }

    /// The same, where `other` is as good a result as `exact`.
    pub fn either_result(&mut self, family: &str, format: Format<'t>, exact: Term, other: Term) -> Scalar {
        let t = self.t;
        let is_modelled = format.ieee().is_some() && self.inputs.iter().all(|(input, _)| input.ieee().is_some());
        let mut wish = Wish { key: exact, chosen: None };
        let mut value = exact;
        if other != exact {
            let wish = wish.get(self.cx);
            value = t.ite(t.or(t.eq(wish, other), t.and(format.is_nan(wish), format.is_nan(other))), other, exact);
        }
        let poison = t.or(self.poison, excluded(self.cx, self.flags, format, value));

        if let Some((flushes, zero)) = self.flushing(format, Denormals::Output, value) {
            value = t.ite(t.and(flushes, format.is_zero(wish.get(self.cx))), zero, value);
        }
        if self.flags.has(Flags::NSZ) && format.is_zero(value) != Term::FALSE {
            let is_free = t.and(format.is_zero(value), self.has_free_zero());
            value = t.ite(is_free, format.zero(format.sign(wish.get(self.cx))), value);
        }
        let mut licences: SmallVec<[&str; 5]> = rewrite_flags(self.flags).collect();
        let (is_flagged, unflagged) = (!licences.is_empty(), value);
        if !is_modelled {
            licences.push("nan");
        }
        if !licences.is_empty() {
            let wish = wish.get(self.cx);
            let accepts = |licence| uninterpreted(t, &format!("{licence}.{family}.{:?}", format.ty), 1, &[exact, wish]);
            // Wishing for zero, which is what an unmatched choice does, leaves the value as it is.
            value = t.ite(t.and(t.not(t.is_zero(wish)), t.any(licences.into_iter().map(accepts))), wish, value);
        }
        if is_flagged || self.arithmetic.is_some() && self.cx.may_be_rewritten() {
            let is_certain = t.and(self.is_exact(format, exact), t.eq(value, unflagged));
            self.cx.approximate(t.not(is_certain), REWRITES);
        }
        if is_modelled && !self.flags.has(Flags::NNAN) && format.is_nan(value) != Term::FALSE {
            let wish = wish.get(self.cx);
            value = with_nan_choice(format, value, wish, self.allows_payload(format, format.fraction(wish)));
        }
        Scalar::new(value).poison_if(t, poison)
    }

    /// Where the operation is arithmetic on simple numbers that does not round. A rewrite may change the sign of a zero.
    fn is_exact(&self, format: Format<'t>, result: Term) -> Term {
        let Some(op) = self.arithmetic else { return Term::FALSE };
        let operands = self.inputs.iter().map(|&(_, x)| without_nan_choice(format, x));
        let simple = operands.chain((op == FloatOp::Div).then_some(result)).map(|x| format.is_simple(x));
        self.t.all(simple.chain([self.t.not(format.is_zero(result))]))
    }

    /// Where `nsz` lets a zero result have either sign. Since LLVM 23 it flips only the signs of zero operands.
    fn has_free_zero(&self) -> Term {
        if self.cx.release() < Release::LLVM_23 {
            return Term::TRUE;
        }
        let zeros = self.inputs.iter().map(|&(format, x)| format.is_zero(without_nan_choice(format, x)));
        self.frees_zero.unwrap_or_else(|| self.t.any(zeros))
    }

    /// <https://llvm.org/docs/LangRef.html#behavior-of-floating-point-nan-values>
    fn allows_payload(&self, format: Format<'t>, fraction: Term) -> Term {
        let t = self.t;
        let width = format.fraction_bits();
        let quiet = format.fraction(format.preferred_nan());
        let mut allowed = t.eq(fraction, quiet);
        let mut has_unusual_input = Term::FALSE;
        for &(input, x) in &self.inputs {
            let is_nan = input.is_nan(without_nan_choice(input, x));
            let copied = match input.fraction_bits().checked_sub(width) {
                Some(dropped) => t.extract(x, dropped, width),
                None => t.concat(input.fraction(x), t.zero(width - input.fraction_bits())),
            };
            let unchanged = t.and(t.bool(self.may_stay_signaling), t.eq(fraction, copied));
            allowed = t.or(allowed, t.and(is_nan, t.or(unchanged, t.eq(fraction, t.or(copied, quiet)))));
            if self.cx.triple().starts_with("wasm") {
                let unusual = t.ne(input.fraction(x), input.fraction(input.preferred_nan()));
                has_unusual_input = t.or(has_unusual_input, t.and(is_nan, unusual));
            }
        }
        let extra = match self.cx.triple() {
            triple if triple.starts_with("sparc") => t.eq(fraction, t.ones(width)),
            triple if triple.starts_with("nvptx") => t.is_negative(fraction),
            _ => t.and(has_unusual_input, t.is_negative(fraction)),
        };
        t.or(allowed, extra)
    }

    /// Where the function's denormal mode applies to `x`, and the zero that it gives.
    fn flushing(&self, format: Format<'t>, which: Denormals, x: Term) -> Option<(Term, Term)> {
        let (t, attrs) = (self.t, self.cx.function_attrs());
        let special = if format.ty == FloatType::Float { attrs.string("denormal-fp-math-f32") } else { None };
        let modes = special.or_else(|| attrs.string("denormal-fp-math"))?;
        let (output, input) = modes.split_once(',').unwrap_or((modes, modes));
        let dynamic = |part: &str| uninterpreted(t, &format!("denormal.{which:?}.{part}.{:?}", format.ty), 1, &[]);
        let (enabled, keeps_sign) = match if which == Denormals::Input { input } else { output } {
            "preserve-sign" => (Term::TRUE, Term::TRUE),
            "positive-zero" => (Term::TRUE, Term::FALSE),
            "dynamic" => (dynamic("flush"), dynamic("sign")),
            _ => return None,
        };
        let flushes = t.and(enabled, format.is_subnormal(x));
        (flushes != Term::FALSE).then(|| (flushes, format.zero(t.and(keeps_sign, format.sign(x)))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Denormals {
    Input,
    Output,
}

/// A choice that is made only if it is needed.
struct Wish {
    key: Term,
    chosen: Option<Term>,
}

impl Wish {
    fn get(&mut self, cx: &mut dyn Step<'_>) -> Term {
        *self.chosen.get_or_insert_with(|| cx.choice(Choice::Nan, cx.terms().width(self.key), self.key))
    }
}

/// Where `nnan` or `ninf` makes `x` poison.
pub fn excluded(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Term) -> Term {
    let mut poison = Term::FALSE;
    if flags.has(Flags::NNAN) {
        poison = cx.poison_when(format.is_nan(without_nan_choice(format, x)), "meets a NaN despite `nnan`");
    }
    if flags.has(Flags::NINF) {
        let infinite = format.is_infinite(without_nan_choice(format, x));
        poison = format.t.or(poison, cx.poison_when(infinite, "meets an infinity despite `ninf`"));
    }
    poison
}

/// `x`, with either sign if it is zero and `flags` has `nsz`.
pub fn any_zero_sign(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Term) -> Term {
    if !flags.has(Flags::NSZ) || format.is_zero(x) == Term::FALSE {
        return x;
    }
    let wish = cx.choice(Choice::ZeroSign, format.width(), x);
    format.t.ite(format.is_zero(x), format.zero(format.sign(wish)), x)
}

/// The names of the rewrite flags among `flags`.
pub fn rewrite_flags(flags: Flags) -> impl Iterator<Item = &'static str> {
    REWRITE_FLAGS.into_iter().filter(move |&(flag, _)| flags.has(flag)).map(|(_, name)| name)
}

/// `number`, unless it is a NaN: then `wish` if that is an allowed NaN, or else the preferred one.
fn with_nan_choice(format: Format, number: Term, wish: Term, allowed: Term) -> Term {
    let t = format.t;
    let granted = t.ite(t.and(format.is_nan(wish), allowed), wish, format.preferred_nan());
    t.ite(format.is_nan(number), granted, number)
}

/// Undoes [`with_nan_choice`]: the result equals `x`, or both are NaNs. This keeps choices out of everything that does
/// not look at the bits of a NaN.
pub fn without_nan_choice(format: Format, x: Term) -> Term {
    let t = format.t;
    // Reads `x` as `ite(condition, _, otherwise)`, whichever way round the term has its arms.
    let arms = |x| t.as_ite(x).into_iter().flat_map(|(c, a, b)| [(c, a, b), (t.not(c), b, a)]);
    let is_always_nan = |granted| {
        arms(granted).any(|(condition, wish, otherwise)| {
            otherwise == format.preferred_nan()
                && t.op(condition) == Op::And
                && t.children(condition).contains(&format.is_nan(wish))
        })
    };
    (arms(x).find(|&(condition, granted, number)| is_always_nan(granted) && condition == format.is_nan(number)))
        .map_or(x, |(_, _, number)| number)
}
