//! Statements that compute on floats.

use tv_parser::ir::FloatPredicate;

use super::Generator;
use super::values::{Ty, Val};

/// Each flag with its percentage. The first three say something of values, and the others permit rewrites.
const FAST_MATH: [(u32, &str); 7] =
    [(35, " nnan"), (25, " ninf"), (40, " nsz"), (40, " reassoc"), (30, " arcp"), (25, " contract"), (10, " afn")];

impl Generator {
    fn fast_math(&mut self) -> String {
        let allowed = if self.permits_rewrites { &FAST_MATH[..] } else { &FAST_MATH[..3] };
        match self.rng.u32(..10) {
            0..4 => String::new(),
            4 | 5 if self.permits_rewrites => " fast".into(),
            _ => allowed.iter().map(|&(percent, flag)| self.maybe(percent, flag)).collect(),
        }
    }

    pub(super) fn float_binary(&mut self) {
        let (mut lhs, mut rhs) = (self.variable(self.word), self.operand(self.word, 55));
        if self.chance(20) {
            std::mem::swap(&mut lhs, &mut rhs);
        }
        let (opcode, flags) = (self.pick(&["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv"]), self.fast_math());
        self.define(self.word, format!("{opcode}{flags} {lhs}, {}", rhs.text));
    }

    pub(super) fn negate(&mut self) {
        let (val, flags) = (self.variable(self.word), self.fast_math());
        self.define(self.word, format!("fneg{flags} {val}"));
    }

    /// A comparison, and a choice that is often between the values compared.
    pub(super) fn float_select(&mut self) {
        let (lhs, rhs) = (self.variable(self.word), self.operand(self.word, 55));
        let (predicate, flags) = (self.pick(FloatPredicate::ALL).keyword(), self.fast_math());
        let condition = self.temporary(Ty::Int(1), &format!("fcmp{flags} {predicate} {lhs}, {}", rhs.text));
        let mut arms = [lhs, rhs].map(|val| if self.chance(55) { val } else { self.operand(self.word, 30) });
        self.rng.shuffle(&mut arms);
        let flags = self.fast_math();
        self.define(self.word, format!("select{flags} {condition}, {}, {}", arms[0], arms[1]));
    }

    pub(super) fn float_intrinsic(&mut self) {
        let (arity, names): (_, &[&str]) = match self.rng.u32(..10) {
            0..5 => (1, &["fabs", "fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint"]),
            5..9 => (2, &["copysign", "copysign", "minnum", "maxnum", "minimum", "maximum"]),
            _ => (3, &["fma", "fmuladd"]),
        };
        let args: Vec<Val> = (0..arity).map(|index| self.operand(self.word, 45 * index.min(1))).collect();
        let name = format!("llvm.{}.{}", self.pick(names), self.word.suffix());
        let (call, flags) = (self.call(self.word, &name, &args, ""), self.fast_math());
        self.define(self.word, call.replacen("call", &format!("call{flags}"), 1));
    }

    /// To an integer or another float and back, with an operation in between or none.
    pub(super) fn round_trip(&mut self) {
        let (val, word) = (self.variable(self.word), self.word);
        let integer = Ty::Int(self.pick(&[8, 16, 32]));
        let (there, ty, back) = match (self.rng.u32(..4), word) {
            (0, _) => ("bitcast", Ty::Int(word.bits()), "bitcast"),
            (1, Ty::Double) => ("fptrunc", Ty::Float, "fpext"),
            (1, Ty::Float) => ("fpext", Ty::Double, "fptrunc"),
            (1, _) => ("fpext", Ty::Float, "fptrunc"),
            _ => (self.pick(&["fptosi", "fptoui"]), integer, self.pick(&["sitofp", "uitofp"])),
        };
        let mut val = self.temporary(ty, &format!("{there} {val} to {ty}"));
        if self.chance(60) {
            let opcode = self.pick(if ty.is_float() { &["fadd", "fmul", "fsub"] } else { &["and", "xor", "add"] });
            let constant = self.constant(ty);
            val = self.temporary(ty, &format!("{opcode} {val}, {}", constant.text));
        }
        self.define(word, format!("{back} {val} to {word}"));
    }
}
