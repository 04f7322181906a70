//! Operands and constants.

use tv_parser::ir::{Operand, Type, Value as Written};
use tv_term::{Bias, Bits, Term};

use super::Executor;
use crate::memory::provenance;
use crate::ops;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

/// The width of a token.
const TOKEN_BITS: u32 = 32;

impl Executor<'_, '_> {
    /// The value of an operand. Where an instruction combines several, [`World::separate`](crate::World) renews undef.
    pub(crate) fn operand(&mut self, operand: &Operand) -> Result<Value> {
        let t = self.t;
        let one = |scalar| Ok(Value::from_elem(scalar, 1));
        match &operand.value {
            Written::Local(id) => Ok(self.frame.values[id.0 as usize].clone()),
            Written::Global(name) => one(self.global_pointer(name)?),
            Written::Bits(bits) => one(Scalar::new(t.int(self.width_of(&operand.ty)?, *bits))),
            Written::WideBits(bits) => {
                one(Scalar::new(t.constant(Bits::from_big(self.width_of(&operand.ty)?, (**bits).clone()))))
            }
            Written::Null | Written::Zero | Written::None => self.build_value(&operand.ty, &mut Self::zero_of),
            Written::Poison => self.poison(&operand.ty),
            Written::Undef => {
                let value = self.build_value(&operand.ty, &mut |x, leaf| {
                    let bits = x.w.undef(x.width_of(leaf)?);
                    let provenance = if matches!(leaf, Type::Ptr(_)) { provenance::none(t) } else { Term::FALSE };
                    Ok(Scalar { bits, poison: Term::FALSE, provenance })
                })?;
                Ok(self.independent(value))
            }
            Written::Aggregate(elements) => {
                let mut value = Value::new();
                for element in elements.iter() {
                    value.extend(self.operand(element)?);
                }
                Ok(self.independent(value))
            }
            Written::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Scalar::new(t.int(8, byte.into()))).collect()),
            Written::Splat(element) => {
                let element = self.operand(element)?[0];
                let value = Value::from_elem(element, ops::scalar_count(self, &operand.ty)?);
                Ok(self.independent(value))
            }
            Written::Expr(op) => self.operation(op, &operand.ty),
            Written::Metadata(_) => Ok(Value::new()),
            Written::Asm(_) => Err(Unsupported("inline assembly as a value".into())),
            Written::Other(text) if text.starts_with("blockaddress") => one(self.written_label(text, &operand.ty)?),
            Written::Other(text) => Err(Unsupported(format!("the constant `{text}`"))),
            _ => Err(Unsupported("this kind of constant".into())),
        }
    }

    /// Makes each scalar a use of undef of its own.
    pub(crate) fn independent(&mut self, value: Value) -> Value {
        if value.len() < 2 || !self.w.has_undef(&value) {
            return value;
        }
        let mut parts: Vec<Value> = value.iter().map(|&scalar| Value::from_elem(scalar, 1)).collect();
        self.w.separate(&mut parts);
        parts.into_iter().flatten().collect()
    }

    /// A value of type `ty`, given one for each of its scalars.
    pub(crate) fn build_value(
        &mut self,
        ty: &Type,
        scalar: &mut dyn FnMut(&mut Self, &Type) -> Result<Scalar>,
    ) -> Result<Value> {
        let count = ops::scalar_count(self, ty)?;
        let mut value = Value::new();
        match ty {
            _ if count == 0 => {}
            Type::Vector(vector) => {
                for _ in 0..count {
                    value.push(scalar(self, &vector.element)?);
                }
            }
            Type::Array(array) => {
                for _ in 0..array.len {
                    value.extend(self.build_value(&array.element, scalar)?);
                }
            }
            Type::Struct(record) => {
                for field in &record.fields {
                    value.extend(self.build_value(field, scalar)?);
                }
            }
            leaf => value.push(scalar(self, leaf)?),
        }
        Ok(value)
    }

    /// The type of each scalar of a value.
    pub(crate) fn leaf_types(&mut self, ty: &Type) -> Result<Vec<Type>> {
        let mut leaves = Vec::new();
        self.build_value(ty, &mut |_, leaf| {
            leaves.push(leaf.clone());
            Ok(Scalar::new(Term::FALSE))
        })?;
        Ok(leaves)
    }

    pub(crate) fn width_of(&self, leaf: &Type) -> Result<u32> {
        match leaf {
            Type::Int(width) => Ok(*width),
            Type::Float(float) => Ok(float.bits()),
            Type::Ptr(space) => Ok(self.pair.layout.pointer_bits(*space)),
            Type::Token => Ok(TOKEN_BITS),
            other => Err(Unsupported(format!("a value of type `{other}`"))),
        }
    }

    pub(crate) fn zero_of(&mut self, leaf: &Type) -> Result<Scalar> {
        let zero = Scalar::new(self.t.zero(self.width_of(leaf)?));
        Ok(match leaf {
            Type::Ptr(space) => Scalar { provenance: self.null_provenance(*space), ..zero },
            _ => zero,
        })
    }

    /// A value that the environment gives as a function of `key`. A pointer in it may be one of `known`.
    pub(crate) fn answer(&mut self, name: &str, key: Term, ty: &Type, known: &[provenance::Known]) -> Result<Value> {
        let t = self.t;
        let mut index = 0;
        self.build_value(ty, &mut |x, leaf| {
            let width = x.width_of(leaf)?;
            let name = format!("{name}.{index}:{width}");
            index += 1;
            let (mut bits, provenance) = match leaf {
                Type::Ptr(_) => {
                    (x.w.outside_address(&name, &[key], width, 0), x.w.given_provenance(&name, &[key], known))
                }
                _ => (x.w.input(&name, &[key], width, Bias::Edge), Term::FALSE),
            };
            if x.w.setup.undef_answers {
                let undef = x.w.flag(&format!("{name}.undef"), &[key]);
                bits = x.w.undef_in(bits, t.sext(undef, width));
            }
            Ok(Scalar { bits, poison: x.w.flag(&format!("{name}.poison"), &[key]), provenance })
        })
    }
}
