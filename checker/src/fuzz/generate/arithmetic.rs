//! Statements that compute on integers and vectors.

use itertools::Itertools;
use tv_parser::ir::IntPredicate;

use super::values::{Ty, Val};
use super::{Dialect, Generator};
use crate::fuzz::constants::edge_constant;

const OPCODES: [&str; 24] = [
    "add", "add", "add", "add", "sub", "sub", "mul", "mul", "and", "and", "and", "or", "or", "xor", "xor", "shl",
    "shl", "lshr", "lshr", "ashr", "udiv", "sdiv", "urem", "srem",
];

impl Generator {
    /// A value of an integer type or a vector of it; mostly of the usual type.
    fn integer(&mut self) -> Val {
        let any = self.chance(30).then(|| self.existing(|ty| matches!(ty, Ty::Int(_) | Ty::Vector(..))));
        any.flatten().unwrap_or_else(|| self.variable(self.word))
    }

    /// A flag that LLVM 16 lacks, now and then.
    fn recent_flag(&mut self, flag: &'static str) -> &'static str {
        let flag = self.maybe(15, flag);
        if self.dialect > Dialect::Llvm16 { flag } else { "" }
    }

    pub(super) fn binary(&mut self) {
        let mut lhs = self.integer();
        let (ty, bits) = (lhs.ty, lhs.ty.bits());
        let opcode = if bits == 1 { self.pick(&["and", "or", "xor"]) } else { self.pick(&OPCODES) };
        let mut rhs = match opcode {
            "shl" | "lshr" | "ashr" if self.chance(80) => self.constant_from(ty, |this| this.rng.u32(1..bits).into()),
            "udiv" | "sdiv" | "urem" | "srem" if self.chance(80) => {
                self.constant_from(ty, |this| Some(edge_constant(&mut this.rng, bits)).filter(|&n| n != 0).unwrap_or(3))
            }
            "shl" | "lshr" | "ashr" | "udiv" | "sdiv" | "urem" | "srem" => self.variable(ty),
            _ => self.operand(ty, 45),
        };
        if opcode == "sub" && self.chance(50) {
            std::mem::swap(&mut lhs, &mut rhs);
        }
        let flags = match opcode {
            "add" | "sub" | "mul" | "shl" => [self.maybe(15, " nuw"), self.maybe(20, " nsw")].concat(),
            "lshr" | "ashr" | "udiv" | "sdiv" => self.maybe(12, " exact").into(),
            "or" => self.recent_flag(" disjoint").into(),
            _ => String::new(),
        };
        self.define(ty, format!("{opcode}{flags} {lhs}, {}", rhs.text));
    }

    pub(super) fn comparison(&mut self, lhs: Val) -> Val {
        let rhs = Some(self.operand(lhs.ty, 60)).filter(|rhs| rhs.text != lhs.text);
        let rhs = rhs.unwrap_or_else(|| self.constant(lhs.ty));
        let (flag, predicate) = (self.recent_flag(" samesign"), self.pick(IntPredicate::ALL).keyword());
        self.define(lhs.ty.with_bits(1), format!("icmp{flag} {predicate} {lhs}, {}", rhs.text))
    }

    pub(super) fn compare(&mut self) {
        let lhs = self.integer();
        self.comparison(lhs);
    }

    pub(super) fn select(&mut self) {
        let shape = self.word;
        let condition = self.condition(shape.with_bits(1));
        let ty = if self.chance(15) { condition.ty } else { shape };
        let (then, otherwise) = (self.operand(ty, 25), self.operand(ty, 40));
        self.define(ty, format!("select {condition}, {then}, {otherwise}"));
    }

    pub(super) fn cast(&mut self) {
        let from = self.integer();
        let bits = from.ty.bits();
        let widths = [self.word.bits(), self.word.bits(), bits * 2, bits.div_ceil(2), 1];
        let widths = widths.into_iter().filter(|&width| width != bits && width <= 64).collect_vec();
        let to = from.ty.with_bits(self.pick(&widths));
        let opcode = match to.bits() < bits {
            true => ["trunc", self.recent_flag(" nuw"), self.recent_flag(" nsw")].concat(),
            false if self.chance(50) => "sext".into(),
            false => ["zext", self.recent_flag(" nneg")].concat(),
        };
        self.define(to, format!("{opcode} {from} to {to}"));
    }

    pub(super) fn freeze(&mut self) {
        let val = self.integer();
        self.define(val.ty, format!("freeze {val}"));
    }

    pub(super) fn intrinsic(&mut self) {
        let ty = self.word;
        let mut args = vec![self.variable(ty)];
        let name = match self.rng.u32(..10) {
            0..6 => {
                args.push(self.operand(ty, 50));
                self.pick(&["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"])
            }
            6 | 7 => {
                args.push(Val::int(1, self.chance(30).into()));
                self.pick(&["abs", "abs", "ctlz", "cttz"])
            }
            8 => self.pick(&["ctpop", "bitreverse"]),
            _ => {
                args.extend([self.operand(ty, 15), self.operand(ty, 75)]);
                self.pick(&["fshl", "fshr"])
            }
        };
        let call = self.call(ty, &format!("llvm.{name}.{}", ty.suffix()), &args, "");
        self.define(ty, call);
    }

    pub(super) fn shuffle(&mut self) {
        let (ty, elements) = (self.word, self.word.elements());
        let has_one_source = self.chance(45);
        let lhs = self.variable(ty);
        let rhs = if has_one_source { Val { ty, text: "poison".into() } } else { self.operand(ty, 30) };
        let sources = if has_one_source { 1 } else { 2 };
        let is_blend = !has_one_source && self.chance(40);
        let mut mask = (0..elements).map(|index| match is_blend {
            _ if self.chance(4) => "i32 poison".into(),
            true => format!("i32 {}", index + elements * self.rng.u32(..2)),
            false => format!("i32 {}", self.rng.u32(..sources * elements)),
        });
        let mask = mask.join(", ");
        self.define(ty, format!("shufflevector {lhs}, {rhs}, <{elements} x i32> <{mask}>"));
    }

    pub(super) fn insert(&mut self) {
        let (vector, element) = (self.operand(self.word, 20), self.operand(Ty::Int(self.word.bits()), 20));
        let index = self.rng.u32(..self.word.elements());
        self.define(self.word, format!("insertelement {vector}, {element}, i32 {index}"));
    }

    pub(super) fn extract(&mut self) {
        let (vector, index) = (self.variable(self.word), self.rng.u32(..self.word.elements()));
        self.define(Ty::Int(self.word.bits()), format!("extractelement {vector}, i32 {index}"));
    }

    pub(super) fn reduce(&mut self) {
        let (vector, ty) = (self.variable(self.word), Ty::Int(self.word.bits()));
        let operation = self.pick(&["add", "and", "or", "xor", "umax", "smin"]);
        let call = self.call(ty, &format!("llvm.vector.reduce.{operation}.{}", self.word.suffix()), &[vector], "");
        self.define(ty, call);
    }
}
