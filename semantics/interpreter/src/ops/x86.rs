//! The integer intrinsics of SSE, AVX and BMI, after Intel's manual. They are exact on well-defined operands only.

use tv_parser::DataLayout;
use tv_parser::ir::Type;

use super::Env;
use crate::value::{Value, mask, signed};

#[derive(Clone, Debug)]
pub(crate) struct X86 {
    element: fn(&Operands, usize) -> i64,
    /// The widths of the elements of the first operand, and of the result.
    input: u32,
    output: u32,
    len: Option<usize>,
}

struct Operands {
    lanes: Vec<Vec<u64>>,
    width: u32,
    output: u32,
}

impl Operands {
    fn u(&self, operand: usize, at: usize) -> i64 {
        self.lanes.get(operand).and_then(|lanes| lanes.get(at)).map_or(0, |&bits| bits as i64)
    }

    fn s(&self, operand: usize, at: usize) -> i64 {
        signed(self.u(operand, at) as u64, self.width)
    }

    /// How many elements lie in 128 bits.
    fn group(&self) -> usize {
        (128 / self.width as usize).min(self.lanes[0].len()).max(1)
    }

    fn saturate(&self, number: i64) -> i64 {
        number.clamp(!(mask(self.output - 1) as i64), mask(self.output - 1) as i64)
    }

    /// The low 64 bits of the second operand.
    fn count(&self) -> i64 {
        (0..64 / self.width).fold(0, |count, at| count | self.u(1, at as usize) << (at * self.width))
    }

    fn left(&self, at: usize, count: i64) -> i64 {
        if (0..self.width.into()).contains(&count) { self.u(0, at) << count } else { 0 }
    }

    fn right(&self, at: usize, count: i64) -> i64 {
        if (0..self.width.into()).contains(&count) { (self.u(0, at) as u64 >> count) as i64 } else { 0 }
    }

    fn arithmetic(&self, at: usize, count: i64) -> i64 {
        self.s(0, at) >> (count as u64).min(63)
    }

    /// Within each 128 bits come the first operand's elements, and then the second's. Gives those from `step * at`.
    fn joined(&self, at: usize, step: usize, next: usize) -> i64 {
        let (group, at) = (self.group(), at * step + next);
        self.s(at / group % 2, at / (2 * group) * group + at % group)
    }

    fn within_group(&self, at: usize, index: i64) -> i64 {
        self.u(0, at / self.group() * self.group() + index as usize % self.group())
    }

    fn set_bits(&self, operand: usize) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip((0..self.width).filter(move |bit| self.u(operand, 0) >> bit & 1 == 1))
    }
}

impl X86 {
    /// `name` follows `llvm.x86.`.
    pub fn named(name: &str, inputs: &[&Type], result: &Type, layout: &DataLayout) -> Option<X86> {
        let name = name.split_once('.').map_or(name, |(set, rest)| if set == "pclmulqdq" { set } else { rest });
        let stem = name.split('.').next()?;
        let saturates = name.contains(".sw");
        let element: fn(&Operands, usize) -> i64 = match stem {
            "psll" => |x, at| x.left(at, x.count()),
            "psrl" => |x, at| x.right(at, x.count()),
            "psra" => |x, at| x.arithmetic(at, x.count()),
            "pslli" => |x, at| x.left(at, x.u(1, 0)),
            "psrli" => |x, at| x.right(at, x.u(1, 0)),
            "psrai" => |x, at| x.arithmetic(at, x.u(1, 0)),
            "psllv" => |x, at| x.left(at, x.u(1, at)),
            "psrlv" => |x, at| x.right(at, x.u(1, at)),
            "psrav" => |x, at| x.arithmetic(at, x.u(1, at)),
            "pavg" => |x, at| (x.u(0, at).wrapping_add(x.u(1, at)).wrapping_add(1)) >> 1,
            "psign" => |x, at| x.s(0, at).wrapping_mul(x.s(1, at).signum()),
            "pshuf" if name.starts_with("pshuf.b") => {
                |x, at| if x.s(1, at) < 0 { 0 } else { x.within_group(at, x.u(1, at)) }
            }
            "vpermilvar" => |x, at| x.within_group(at, x.u(1, at) >> u32::from(x.width == 64)),
            "permd" | "permps" | "permvar" => |x, at| x.u(0, x.u(1, at) as usize % x.lanes[0].len()),
            "vpermi2var" => |x, at| {
                let (index, len) = (x.u(1, at) as usize, x.lanes[0].len());
                x.u(index / len % 2 * 2, index % len)
            },
            "pblendvb" | "blendvps" | "blendvpd" | "blendv" => |x, at| x.u(usize::from(x.s(2, at) < 0), at),
            "pmovmskb" | "movmsk" => {
                |x, _| (0..x.lanes[0].len().min(64)).fold(0, |all, at| all | i64::from(x.s(0, at) < 0) << at)
            }
            "pternlog" => |x, at| {
                let row = |bit: u32| (0..3).fold(0, |row, operand| row << 1 | x.u(operand, at) >> bit & 1);
                (0..x.width).fold(0, |all, bit| all | (x.u(3, 0) >> row(bit) & 1) << bit)
            },
            "pmulh" => |x, at| x.s(0, at).wrapping_mul(x.s(1, at)) >> 16,
            "pmulhu" => |x, at| x.u(0, at).wrapping_mul(x.u(1, at)) >> 16,
            "pmul" if name.starts_with("pmul.hr") => |x, at| ((x.s(0, at).wrapping_mul(x.s(1, at)) >> 14) + 1) >> 1,
            "pmadd" | "pmaddubs" if name.contains("ub") => |x, at| {
                x.saturate(
                    [2 * at, 2 * at + 1]
                        .map(|at| x.u(0, at).wrapping_mul(x.s(1, at)))
                        .into_iter()
                        .fold(0, i64::wrapping_add),
                )
            },
            "pmadd" | "pmaddw" => |x, at| {
                [2 * at, 2 * at + 1]
                    .map(|at| x.s(0, at).wrapping_mul(x.s(1, at)))
                    .into_iter()
                    .fold(0, i64::wrapping_add)
            },
            "psad" => {
                |x, at| (8 * at..8 * at + 8).map(|at| x.u(0, at).abs_diff(x.u(1, at)) as i64).fold(0, i64::wrapping_add)
            }
            "phadd" if saturates => |x, at| x.saturate(x.joined(at, 2, 0).wrapping_add(x.joined(at, 2, 1))),
            "phsub" if saturates => |x, at| x.saturate(x.joined(at, 2, 0).wrapping_sub(x.joined(at, 2, 1))),
            "phadd" => |x, at| x.joined(at, 2, 0).wrapping_add(x.joined(at, 2, 1)),
            "phsub" => |x, at| x.joined(at, 2, 0).wrapping_sub(x.joined(at, 2, 1)),
            "packsswb" | "packssdw" => |x, at| x.saturate(x.joined(at, 1, 0)),
            "packuswb" | "packusdw" => |x, at| x.joined(at, 1, 0).clamp(0, mask(x.output.min(63)) as i64),
            "pclmulqdq" => |x, at| {
                let [a, b] =
                    [0, 1].map(|operand| x.u(operand, at & !1 | (x.u(2, 0) as usize >> (4 * operand) & 1)) as u64);
                let product =
                    (0..64).filter(|bit| b >> bit & 1 == 1).fold(0u128, |sum, bit| sum ^ u128::from(a) << bit);
                (product >> (at % 2 * 64)) as i64
            },
            "bextr" | "bextri" => |x, _| x.right(0, x.u(1, 0) & 255) & low_bits(x.u(1, 0) >> 8 & 255),
            "bzhi" => |x, _| x.u(0, 0) & low_bits(x.u(1, 0) & 255),
            "pdep" => |x, _| x.set_bits(1).fold(0, |all, (from, to)| all | (x.u(0, 0) >> from & 1) << to),
            "pext" => |x, _| x.set_bits(1).fold(0, |all, (to, from)| all | (x.u(0, 0) >> from & 1) << to),
            _ => return None,
        };
        let width = |ty: &Type| match ty.scalar() {
            scalar @ (Type::Int(_) | Type::Float(_)) => {
                Some(layout.bit_size(scalar) as u32).filter(|width| (8..=64).contains(width))
            }
            _ => None,
        };
        let len = if let Type::Vector(vector) = result { Some(vector.len as usize) } else { None };
        let is_mmx = len == Some(1);
        Some(X86 { element, input: width(inputs.first()?)?, output: width(result)?, len }).filter(|_| !is_mmx)
    }

    pub fn apply(&self, args: &[&Value], env: &mut Env) -> Value {
        if !args.iter().all(|arg| arg.is_defined()) {
            env.inexact.get_or_insert("an x86 intrinsic on undef or poison");
        }
        let lanes = args.iter().map(|arg| arg.members().iter().map(|lane| lane.scalar().bits).collect()).collect();
        let operands = Operands { lanes, width: self.input, output: self.output };
        let element = |at| Value::int((self.element)(&operands, at) as u64 & mask(self.output));
        self.len.map_or_else(|| element(0), |len| (0..len).map(element).collect())
    }
}

fn low_bits(count: i64) -> i64 {
    if count >= 64 { -1 } else { !(-1 << count) }
}
