//! Types, constants, and the choice of operands.

use std::fmt;

use itertools::Itertools;
use tv_parser::ir::{FloatType, Type};

use super::{Generator, Scope};
use crate::fuzz::constants::{Constants, Role, edge_constant};
use crate::fuzz::patterns::untyped;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ty {
    Int(u32),
    /// The number of elements, and the bits of each.
    Vector(u32, u32),
    Half,
    Float,
    Double,
    /// A pointer into this address space.
    Ptr(u32),
}

/// An operand. It displays with its type.
#[derive(Clone)]
pub(super) struct Val {
    pub ty: Ty,
    pub text: String,
}

impl Ty {
    /// The width of a scalar, or of an element.
    pub fn bits(self) -> u32 {
        match self {
            Ty::Int(bits) | Ty::Vector(_, bits) => bits,
            Ty::Half => 16,
            Ty::Float => 32,
            Ty::Double | Ty::Ptr(_) => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Half | Ty::Float | Ty::Double)
    }

    pub fn elements(self) -> u32 {
        if let Ty::Vector(elements, _) = self { elements } else { 1 }
    }

    pub fn bytes(self) -> u32 {
        self.elements() * self.bits() / 8
    }

    /// The integer type of the same shape with this width.
    pub fn with_bits(self, bits: u32) -> Ty {
        if let Ty::Vector(elements, _) = self { Ty::Vector(elements, bits) } else { Ty::Int(bits) }
    }

    /// As the name of an overloaded intrinsic spells it.
    pub fn suffix(self) -> String {
        match self {
            Ty::Vector(elements, bits) => format!("v{elements}i{bits}"),
            _ if self.is_float() => format!("f{}", self.bits()),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Vector(elements, bits) => write!(f, "<{elements} x i{bits}>"),
            Ty::Half => f.write_str("half"),
            Ty::Float => f.write_str("float"),
            Ty::Double => f.write_str("double"),
            Ty::Ptr(0) => f.write_str("ptr"),
            Ty::Ptr(space) => write!(f, "ptr addrspace({space})"),
        }
    }
}

impl Val {
    pub fn int(bits: u32, value: i64) -> Val {
        let text = if bits == 1 { (value != 0).to_string() } else { value.to_string() };
        Val { ty: Ty::Int(bits), text }
    }
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

impl Generator {
    /// An integer constant, or a vector whose elements are mostly the same.
    pub fn constant_from(&mut self, ty: Ty, draw: impl Fn(&mut Self) -> i64) -> Val {
        let first = Val::int(ty.bits(), draw(self));
        let Ty::Vector(elements, bits) = ty else { return first };
        let is_splat = self.chance(65);
        let mut elements = (0..elements).map(|_| if is_splat { first.clone() } else { Val::int(bits, draw(self)) });
        Val { ty, text: format!("<{}>", elements.join(", ")) }
    }

    pub fn constant(&mut self, ty: Ty) -> Val {
        let format = match ty {
            Ty::Half => FloatType::Half,
            Ty::Float => FloatType::Float,
            Ty::Double => FloatType::Double,
            _ => return self.constant_from(ty, |this| edge_constant(&mut this.rng, ty.bits())),
        };
        Val { ty, text: untyped(&Constants::default().draw(&mut self.rng, &Type::Float(format), Role::Any)) }
    }

    /// A value in scope whose type is wanted; by preference the latest that nothing uses.
    pub fn existing(&mut self, wanted: impl Fn(Ty) -> bool) -> Option<Val> {
        let fitting = self.values.iter().positions(|local| wanted(local.val.ty)).collect_vec();
        let unused = fitting.iter().copied().rfind(|&index| !self.values[index].is_used);
        let index = match unused {
            Some(index) if self.chance(65) => index,
            _ if fitting.is_empty() => return None,
            _ => self.pick(&fitting),
        };
        self.values[index].is_used = true;
        Some(self.values[index].val.clone())
    }

    /// A value that is no constant; converted from another type if need be.
    pub fn variable(&mut self, ty: Ty) -> Val {
        let found = self.existing(|other| other == ty).or_else(|| self.existing(|_| true));
        self.convert(found.expect("a function has parameters"), ty)
    }

    /// A constant with this probability, and else a variable.
    pub fn operand(&mut self, ty: Ty, constant: u32) -> Val {
        if self.chance(constant) { self.constant(ty) } else { self.variable(ty) }
    }

    /// A value of type `i1`, or a vector of it, which is mostly a new comparison.
    pub fn condition(&mut self, ty: Ty) -> Val {
        if self.chance(60) || !self.values.iter().any(|local| local.val.ty == ty) {
            let compared = self.variable(ty.with_bits(self.word.bits()));
            let condition = self.comparison(compared);
            self.values.last_mut().into_iter().for_each(|local| local.is_used = true);
            return condition;
        }
        self.variable(ty)
    }

    /// A value of type `to` that depends on `from`. Neither is a pointer.
    pub fn convert(&mut self, from: Val, to: Ty) -> Val {
        let mut cast = |opcode: &str, to: Ty| self.temporary(to, &format!("{opcode} {from} to {to}"));
        let closer = match (from.ty, to) {
            _ if from.ty == to => return from,
            _ if from.ty.is_float() => cast("bitcast", Ty::Int(from.ty.bits())),
            (Ty::Vector(elements, bits), _) if elements != to.elements() => {
                let index = self.rng.u32(..elements);
                self.temporary(Ty::Int(bits), &format!("extractelement {from}, i32 {index}"))
            }
            _ if from.ty.bits() < to.bits() => cast("zext", from.ty.with_bits(to.bits())),
            _ if from.ty.bits() > to.bits() => cast("trunc", from.ty.with_bits(to.bits())),
            (_, Ty::Vector(elements, _)) => {
                let index = self.rng.u32(..elements);
                self.temporary(to, &format!("insertelement {to} zeroinitializer, {from}, i32 {index}"))
            }
            _ => cast("bitcast", to),
        };
        self.convert(closer, to)
    }

    /// One value of the usual type that depends on each unused value made since `scope` began.
    pub fn gather(&mut self, scope: Scope) -> Val {
        let unused = self.values[scope.values..].iter_mut().filter(|local| !local.is_used);
        let unused = unused.update(|local| local.is_used = true).map(|local| local.val.clone()).collect_vec();
        let mut total: Option<Val> = None;
        for val in unused {
            let val = self.convert(val, self.word);
            // Equal values would cancel under `xor` or `sub` every time.
            let opcode = self.pick(&["add", "add", "add", "xor", "sub"]);
            total = Some(match total {
                // A sum of floats would hide differences, and be hard to check.
                Some(total) if self.word.is_float() => {
                    let call = self.call("void", &format!("use.{}", total.ty.suffix()), &[total], "");
                    self.emit(call);
                    val
                }
                Some(total) => self.temporary(self.word, &format!("{opcode} {total}, {}", val.text)),
                None => val,
            });
        }
        total.unwrap_or_else(|| self.operand(self.word, 35))
    }
}
