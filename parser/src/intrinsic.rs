//! The signatures of the target-independent intrinsics that have a meaning, and the names that they are overloaded by.

use std::fmt::Write;

use crate::ir::{FloatType, FunctionType, Type};

/// The result or a parameter.
#[derive(Clone, Copy)]
enum Slot {
    Void,
    Token,
    Double,
    /// `ptr`.
    Pointer,
    Int(u32),
    /// An integer that must be a constant.
    Immediate(u32),
    /// An overloaded type, which is part of the name.
    Any(Class),
    /// The same, with as many elements as the first overloaded type.
    Like(Class),
    /// The first overloaded type.
    Same,
    /// Its element.
    Element,
    /// An `i1` for each of its elements.
    Mask,
    /// The second overloaded type.
    Second,
    Pair(&'static [Slot; 2]),
}

#[derive(Clone, Copy)]
enum Class {
    Ints,
    Floats,
    Pointers,
    OneInt,
    OneFloat,
    OnePointer,
    Vector,
    IntVector,
    FloatVector,
    Value,
}

/// The result, then the parameters.
#[derive(Clone, Copy)]
pub(crate) struct Signature(&'static [Slot]);

#[rustfmt::skip]
fn signature(base: &str) -> Option<Signature> {
    use Class::*;
    use Slot::*;
    Some(Signature(match base {
        "bswap" | "bitreverse" | "ctpop" => &[Any(Ints), Same],
        "abs" | "ctlz" | "cttz" => &[Any(Ints), Same, Immediate(1)],
        "smax" | "smin" | "umax" | "umin" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat"
        | "ushl.sat" | "expect" | "clmul" | "pext" | "pdep" | "umulh" | "smulh" => &[Any(Ints), Same, Same],
        "masked.udiv" | "masked.sdiv" | "masked.urem" | "masked.srem" => &[Any(IntVector), Same, Same, Mask],
        "fshl" | "fshr" => &[Any(Ints), Same, Same, Same],
        "scmp" | "ucmp" => &[Any(Ints), Like(Ints), Second],
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => &[Pair(&[Any(Ints), Mask]), Same, Same],
        "smul.fix" | "umul.fix" | "smul.fix.sat" | "umul.fix.sat" | "sdiv.fix" | "udiv.fix" | "sdiv.fix.sat"
        | "udiv.fix.sat" => &[Any(Ints), Same, Same, Immediate(32)],
        "expect.with.probability" => &[Any(Ints), Same, Same, Double],

        "sqrt" | "fabs" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" | "canonicalize"
        | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "exp10"
        | "log" | "log2" | "log10" | "arithmetic.fence" => &[Any(Floats), Same],
        "pow" | "atan2" | "copysign" | "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
            &[Any(Floats), Same, Same]
        }
        "fma" | "fmuladd" => &[Any(Floats), Same, Same, Same],
        "powi" => &[Any(Floats), Same, Any(OneInt)],
        "ldexp" => &[Any(Floats), Same, Like(Ints)],
        "frexp" => &[Pair(&[Any(Floats), Like(Ints)]), Same],
        "modf" | "sincos" | "sincospi" => &[Pair(&[Any(Floats), Same]), Same],
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => &[Any(Ints), Like(Floats)],
        "is.fpclass" => &[Mask, Any(Floats), Immediate(32)],
        "convert.to.fp16" => &[Int(16), Any(OneFloat)],
        "convert.from.fp16" => &[Any(OneFloat), Int(16)],

        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smax" | "vector.reduce.smin" | "vector.reduce.umax" | "vector.reduce.umin" => {
            &[Element, Any(IntVector)]
        }
        "vector.reduce.fmax" | "vector.reduce.fmin" | "vector.reduce.fmaximum" | "vector.reduce.fminimum"
        | "vector.reduce.fmaximumnum" | "vector.reduce.fminimumnum" => &[Element, Any(FloatVector)],
        "vector.reduce.fadd" | "vector.reduce.fmul" => &[Element, Element, Any(FloatVector)],
        "vector.reverse" => &[Any(Vector), Same],
        "vector.extract" => &[Any(Vector), Any(Vector), Immediate(64)],
        "vector.insert" => &[Any(Vector), Same, Any(Vector), Immediate(64)],
        "stepvector" => &[Any(IntVector)],
        "vscale" => &[Any(OneInt)],
        "masked.load" => &[Any(Vector), Any(OnePointer), Mask, Same],
        "masked.store" => &[Void, Any(Vector), Any(OnePointer), Mask],
        "masked.gather" => &[Any(Vector), Like(Pointers), Mask, Same],
        "masked.scatter" => &[Void, Any(Vector), Like(Pointers), Mask],

        "memcpy" | "memcpy.inline" | "memmove" => &[Void, Any(OnePointer), Any(OnePointer), Any(OneInt), Immediate(1)],
        "memset" | "memset.inline" => &[Void, Any(OnePointer), Int(8), Any(OneInt), Immediate(1)],
        "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" => {
            &[Void, Any(OnePointer), Any(OnePointer), Any(OneInt), Immediate(32)]
        }
        "memset.element.unordered.atomic" => &[Void, Any(OnePointer), Int(8), Any(OneInt), Immediate(32)],
        "lifetime.start" | "lifetime.end" | "stackrestore" | "va_start" | "va_end" => &[Void, Any(OnePointer)],
        "va_copy" => &[Void, Any(OnePointer), Same],
        "stacksave" => &[Any(OnePointer)],
        "invariant.start" => &[Pointer, Immediate(64), Any(OnePointer)],
        "invariant.end" => &[Void, Pointer, Immediate(64), Any(OnePointer)],
        "launder.invariant.group" | "strip.invariant.group" | "threadlocal.address" => &[Any(OnePointer), Same],
        "ptrmask" => &[Any(Pointers), Same, Like(Ints)],
        "objectsize" => &[Any(OneInt), Any(OnePointer), Immediate(1), Immediate(1), Immediate(1)],
        "prefetch" => &[Void, Any(OnePointer), Immediate(32), Immediate(32), Immediate(32)],

        "assume" => &[Void, Int(1)],
        "trap" | "debugtrap" | "donothing" | "sideeffect" => &[Void],
        "ubsantrap" => &[Void, Immediate(8)],
        "is.constant" => &[Int(1), Any(Value)],
        "ssa.copy" => &[Any(Value), Same],
        "syncregion.start" | "experimental.convergence.entry" | "experimental.convergence.anchor"
        | "experimental.convergence.loop" => &[Token],
        _ => return None,
    }))
}

const SIZED_LIFETIME: &[Slot] = &[Slot::Void, Slot::Int(64), Slot::Any(Class::OnePointer)];

/// The name without `llvm.` and the overloaded types that end it.
pub(crate) fn base_name(name: &str) -> &str {
    let name = name.strip_prefix("llvm.").unwrap_or(name);
    let is_type = |part: &str| {
        let sized = |prefix: &&str| part.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
        ["i", "b", "f", "p", "v", "a", "nxv", "bf", "ppcf"].iter().any(sized)
            || part.starts_with("s_")
            || part.starts_with("sl_")
    };
    // In `reduce.v2.fadd`, the `v2` is a version.
    let end = name.match_indices('.').find(|(dot, _)| is_type(&name[dot + 1..]) && !name[*dot..].starts_with(".v2."));
    end.map_or(name, |(dot, _)| &name[..dot])
}

/// Whether LLVM 22 lacks the intrinsic `name`, and a later release is known to have it.
#[rustfmt::skip]
pub(crate) fn is_newer(name: &str) -> bool {
    matches!(
        base_name(name),
        "pext" | "pdep" | "umulh" | "smulh" | "masked.udiv" | "masked.sdiv" | "masked.urem" | "masked.srem"
            | "vector.reduce.fmaximumnum" | "vector.reduce.fminimumnum" | "speculative.load"
    )
}

impl Signature {
    /// The signature of the intrinsic `base`, if it is known. `llvm.lifetime.*` has two, told apart by `arity`.
    pub fn of(base: &str, arity: usize) -> Option<Signature> {
        match (base, arity) {
            ("lifetime.start" | "lifetime.end", 2) => Some(Signature(SIZED_LIFETIME)),
            _ => signature(base),
        }
    }

    /// The overloaded types, if `ty` fits.
    pub fn overloads(self, ty: &FunctionType) -> Option<Vec<&Type>> {
        if ty.varargs || ty.params.len() + 1 != self.0.len() {
            return None;
        }
        let mut slots = Vec::new();
        for (slot, ty) in self.0.iter().zip([&ty.ret].into_iter().chain(&ty.params)) {
            match (slot, ty) {
                (Slot::Pair(pair), Type::Struct(fields)) if fields.fields.len() == 2 && !fields.packed => {
                    slots.extend(pair.iter().zip(&fields.fields));
                }
                _ => slots.push((slot, ty)),
            }
        }
        let overloaded = slots.iter().filter(|(slot, _)| matches!(slot, Slot::Any(_) | Slot::Like(_)));
        let overloads: Vec<&Type> = overloaded.map(|(_, ty)| *ty).collect();
        slots.iter().all(|(slot, ty)| slot.admits(ty, &overloads)).then_some(overloads)
    }

    /// The parameters that take only constants.
    pub fn immediates(self) -> impl Iterator<Item = usize> {
        (1..self.0.len()).filter(move |&slot| matches!(self.0[slot], Slot::Immediate(_))).map(|slot| slot - 1)
    }
}

impl Slot {
    fn admits(self, ty: &Type, overloads: &[&Type]) -> bool {
        let first = overloads.first().copied().unwrap_or(&Type::Void);
        match self {
            Slot::Void => *ty == Type::Void,
            Slot::Token => *ty == Type::Token,
            Slot::Double => *ty == Type::Float(FloatType::Double),
            Slot::Pointer => *ty == Type::Ptr(0),
            Slot::Int(width) | Slot::Immediate(width) => *ty == Type::Int(width),
            Slot::Any(class) => class.admits(ty),
            Slot::Like(class) => class.admits(ty) && *ty == first.with_scalar(ty.scalar().clone()),
            Slot::Same => ty == first,
            Slot::Second => overloads.get(1) == Some(&ty),
            Slot::Element => ty == first.scalar(),
            Slot::Mask => *ty == first.with_scalar(Type::Int(1)),
            Slot::Pair(_) => false,
        }
    }
}

impl Class {
    fn admits(self, ty: &Type) -> bool {
        let vector = matches!(ty, Type::Vector(_));
        match (self, ty.scalar()) {
            (Class::Ints, Type::Int(_)) | (Class::Floats, Type::Float(_)) | (Class::Pointers, Type::Ptr(_)) => true,
            (Class::OneInt, Type::Int(_)) | (Class::OneFloat, Type::Float(_)) | (Class::OnePointer, Type::Ptr(_)) => {
                !vector
            }
            (Class::IntVector, Type::Int(_)) | (Class::FloatVector, Type::Float(_)) | (Class::Vector, _) => vector,
            (Class::Value, _) => ty.is_sized(),
            _ => false,
        }
    }
}

/// The full name of the intrinsic `base` at type `ty`, if it is known and `ty` fits.
pub(crate) fn mangled(base: &str, ty: &FunctionType) -> Option<String> {
    let mut name = format!("llvm.{base}");
    for overload in Signature::of(base, ty.params.len())?.overloads(ty)? {
        name.push('.');
        mangle(&mut name, overload).ok()?;
    }
    Some(name)
}

fn mangle(out: &mut String, ty: &Type) -> std::fmt::Result {
    match ty {
        Type::Int(width) => write!(out, "i{width}"),
        Type::Byte(width) => write!(out, "b{width}"),
        Type::Float(FloatType::BFloat) => write!(out, "bf16"),
        Type::Float(FloatType::PpcFp128) => write!(out, "ppcf128"),
        Type::Float(float) => write!(out, "f{}", float.bits()),
        Type::Ptr(space) => write!(out, "p{space}"),
        Type::Vector(vector) => {
            write!(out, "{}v{}", if vector.scalable { "nx" } else { "" }, vector.len)?;
            mangle(out, &vector.element)
        }
        Type::Array(array) => write!(out, "a{}", array.len).and_then(|()| mangle(out, &array.element)),
        Type::Struct(structure) => match &structure.name {
            Some(name) => write!(out, "s_{name}s"),
            None => {
                write!(out, "sl_")?;
                structure.fields.iter().try_for_each(|field| mangle(out, field))?;
                write!(out, "s")
            }
        },
        _ => Err(std::fmt::Error),
    }
}
