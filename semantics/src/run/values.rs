//! The scalars that make up a value of some type, and the sizes of types.

use tv_parser::ir::{Inst, Metadata, Operand, Type};
use tv_term::{Bias, Term};

use super::Run;
use crate::annotations::metadata::describe;
use crate::annotations::unit::Unit;
use crate::event::{EventOperand, OperandRole};
use crate::ops;
use crate::run::guide::Wish;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::provenance;

/// The width of a token.
pub(crate) const TOKEN_BITS: u32 = 32;

impl Run<'_, '_> {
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
            _ if matches!(ty.scalar(), Type::Byte(_)) => {
                for _ in 0..count {
                    value.push(scalar(self, &Type::Byte(8))?);
                }
            }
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
            Type::Byte(8) => Ok(8),
            Type::Float(float) => Ok(float.bits()),
            Type::Ptr(space) if self.env.layout.null_is_all_ones(*space) => {
                Err(Unsupported(format!("a pointer into address space {space}, whose null is not zero")))
            }
            Type::Ptr(space) => Ok(self.env.layout.pointer_bits(*space)),
            Type::Token => Ok(TOKEN_BITS),
            other => Err(Unsupported(format!("a value of type `{other}`"))),
        }
    }

    pub(crate) fn zero_of(&mut self, leaf: &Type) -> Result<Scalar> {
        let zero = Scalar::new(self.t.zero(self.width_of(leaf)?));
        Ok(match leaf {
            Type::Ptr(space) => Scalar { provenance: self.null_provenance(*space), ..zero },
            Type::Byte(_) => Scalar { provenance: provenance::data(self.t), ..zero },
            _ => zero,
        })
    }

    /// A value that the environment gives as a function of `key`. A pointer in it may be one of `known`.
    pub(crate) fn answer(&mut self, name: &str, key: Term, ty: &Type, known: &[provenance::Known]) -> Result<Value> {
        let mut index = 0;
        self.build_value(ty, &mut |x, leaf| {
            let width = x.width_of(leaf)?;
            let name = format!("{name}.{index}:{width}");
            index += 1;
            let (mut bits, provenance) = match leaf {
                Type::Ptr(_) => {
                    (x.w.outside_address(&name, &[key], width, 0), x.w.given_provenance(&name, &[key], known))
                }
                Type::Byte(_) => (x.w.input(&name, &[key], width, Bias::Edge), x.given_byte(&name, &[key], known)),
                _ => (x.w.input(&name, &[key], width, Bias::Edge), Term::FALSE),
            };
            if x.w.setup.undef_answers {
                bits = x.w.undef_in(bits, x.w.undef_mask(&name, &[key], width));
            }
            Ok(Scalar { bits, poison: x.w.poison_flag(&name, &[key]), provenance })
        })
    }

    /// The provenance of a byte from the environment, which may begin a pointer.
    pub(crate) fn given_byte(&mut self, name: &str, key: &[Term], known: &[provenance::Known]) -> Term {
        let pointer = self.w.given_provenance(name, key, known);
        self.t.ite(self.w.flag(&format!("{name}.points"), key), pointer, provenance::data(self.t))
    }

    pub(crate) fn describe(&self, node: &Metadata) -> String {
        describe(Unit { module: self.module, function: self.frame.plan.function }, node)
    }

    /// The constants in an instruction's node of this kind.
    pub(crate) fn metadata_operands(&self, inst: &Inst, kind: &str) -> Option<Vec<Operand>> {
        let attachment = inst.metadata.iter().find(|attachment| &*attachment.kind == kind)?;
        let items = self.module.tuple(&attachment.node).unwrap_or_default().iter();
        Some(
            items
                .filter_map(|item| if let Metadata::Value(operand) = item { Some(operand.clone()) } else { None })
                .collect(),
        )
    }

    /// A count of bytes, as wide as a flat address.
    pub(crate) fn length(&mut self, length: Scalar) -> Term {
        let (t, width) = (self.t, self.env.address_bits());
        let length = self.defined(length, Term::TRUE, "has a length that is").bits;
        let narrowed = t.zext_or_trunc(length, width);
        if t.width(length) > width {
            self.undefined_if(t.ne(t.zext(narrowed, t.width(length)), length), "is longer than any allocation");
        }
        narrowed
    }

    /// <https://llvm.org/docs/LangRef.html#freeze-instruction>
    pub(crate) fn freeze(&mut self, mut value: Value) -> Value {
        let t = self.t;
        self.fix_undef(&mut value);
        for (index, scalar) in (0..).zip(&mut value) {
            if scalar.poison != Term::FALSE {
                let (width, key) = (t.width(scalar.bits), scalar.poison);
                let any = self.wish(Wish { kind: Choice::Freeze, number: index, width, key, is_renewed: false });
                let provenance = if scalar.provenance == Term::FALSE { Term::FALSE } else { provenance::none(t) };
                let chosen = Scalar { bits: any, poison: Term::FALSE, provenance };
                *scalar = Scalar::select(t, scalar.poison, chosen, Scalar { poison: Term::FALSE, ..*scalar });
            }
        }
        value
    }

    pub(crate) fn misaligned(&self, address: Term, align: u64) -> Term {
        let t = self.t;
        match align.trailing_zeros().min(t.width(address)) {
            0 => Term::FALSE,
            zeros => t.not(t.is_zero(t.trunc(address, zeros))),
        }
    }

    pub(crate) fn size_term(&mut self, ty: &Type) -> Term {
        self.t.int(self.env.address_bits(), self.store_size(ty))
    }

    pub(crate) fn value_operands(
        &mut self,
        name: &'static str,
        ty: &Type,
        value: &[Scalar],
    ) -> Result<Vec<EventOperand>> {
        let leaves = self.leaf_types(ty)?.into_iter().zip(value);
        Ok(leaves.map(|(ty, &value)| EventOperand { name: name.into(), ty, value, role: OperandRole::Plain }).collect())
    }

    pub(crate) fn alloc_size(&mut self, ty: &Type) -> u64 {
        self.env.layout.alloc_size(ty).saturating_mul(self.scale_of(ty))
    }

    /// `vscale` if the type's size is a multiple of it, else 1.
    pub(crate) fn scale_of(&mut self, ty: &Type) -> u64 {
        match ty {
            Type::Vector(vector) if vector.scalable => self.vscale().into(),
            Type::Array(array) => self.scale_of(&array.element),
            Type::Struct(record) => record.fields.first().map_or(1, |field| self.scale_of(field)),
            _ => 1,
        }
    }

    pub(crate) fn check_space(&self, space: u32) -> Result<()> {
        let layout = &self.env.layout;
        let bits = layout.pointer_bits(space);
        if bits > self.env.address_bits() || bits < 8 {
            return Err(Unsupported(format!(
                "memory in address space {space}, whose pointers are not plain addresses"
            )));
        }
        Ok(())
    }

    pub(crate) fn null_provenance(&mut self, space: u32) -> Term {
        if space == 0 && !self.w.null_is_valid() {
            return provenance::none(self.t);
        }
        self.w.owner(self.w.flat(space, self.t.zero(self.env.layout.pointer_bits(space))))
    }

    pub(crate) fn store_size(&mut self, ty: &Type) -> u64 {
        self.env.layout.store_size(ty).saturating_mul(self.scale_of(ty))
    }
}
