//! Vectors. Machine IR has no vector of one element: a scalar stands for it.

use super::{Generic, Lowering, Results, malformed};
use crate::ir::{CastOp, Op, Operand, Type, Value};
use crate::mir::MachineOperand;

fn length(ty: &Type) -> u32 {
    if let Type::Vector(vector) = ty { vector.len } else { 1 }
}

fn index(number: u32) -> Operand {
    Operand::int(Type::Int(32), number.into())
}

impl Lowering<'_> {
    pub(super) fn vector(&mut self, step: Generic) -> Results {
        let [ty] = step.types else { return Ok(None) };
        let result = match (step.opcode, step.args) {
            ("BUILD_VECTOR" | "BUILD_VECTOR_TRUNC", elements) => self.build_vector(ty, elements),
            ("SPLAT_VECTOR" | "DUP", [element]) => self.build_vector(ty, &vec![element.clone(); length(ty) as usize]),
            ("CONCAT_VECTORS", parts) => {
                let elements: Vec<_> = parts.iter().flat_map(|part| self.elements(part)).collect();
                self.build_vector(ty, &elements)
            }
            ("EXTRACT_VECTOR_ELT", [vector, index]) => {
                let element = self.b.push(Op::ExtractElement { vector: vector.clone(), index: index.clone() });
                if element.ty == *ty { element } else { self.any_extend(&element, ty) }
            }
            ("INSERT_VECTOR_ELT", [vector, element, index]) => {
                let element = self.b.cast(CastOp::Trunc, element.clone(), ty.scalar().clone());
                self.b.push(Op::InsertElement { vector: vector.clone(), element, index: index.clone() })
            }
            ("SHUFFLE_VECTOR", [lhs, rhs]) => {
                let Some(MachineOperand::ShuffleMask(mask)) = step.inst.operands.last() else {
                    return malformed(step.inst);
                };
                let inputs = [self.elements(lhs), self.elements(rhs)].concat();
                let mut elements = Vec::new();
                for selected in mask {
                    elements.push(match selected {
                        Some(selected) => {
                            inputs.get(*selected as usize).cloned().map_or_else(|| malformed(step.inst), Ok)?
                        }
                        None => self.unspecified(ty.scalar().clone()),
                    });
                }
                self.build_vector(ty, &elements)
            }
            ("EXTRACT_SUBVECTOR", [vector]) => {
                self.part(vector, step.immediate(1, 0..=length(&vector.ty))? * self.lane(ty), ty)?
            }
            ("INSERT_SUBVECTOR", [vector, part]) => {
                let first = step.immediate(2, 0..=length(&vector.ty).saturating_sub(length(&part.ty)))? as usize;
                let (mut elements, part) = (self.elements(vector), self.elements(part));
                elements.iter_mut().skip(first).zip(part).for_each(|(old, new)| *old = new);
                self.build_vector(ty, &elements)
            }
            (opcode, [vector]) if opcode.starts_with("VECREDUCE_") && !opcode.contains("_F") => {
                let name = opcode.to_lowercase().replace("vecreduce_", "vector.reduce.");
                let reduced = self.intrinsic(&name, vector.ty.scalar(), vec![vector.clone()]);
                self.any_extend(&reduced, ty)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    fn elements(&mut self, vector: &Operand) -> Vec<Operand> {
        if !matches!(vector.ty, Type::Vector(_)) {
            return vec![vector.clone()];
        }
        (0..length(&vector.ty)).map(|lane| self.lanes(vector, lane..lane + 1)).collect()
    }

    /// Elements that are too wide are truncated.
    fn build_vector(&mut self, ty: &Type, elements: &[Operand]) -> Operand {
        let narrowed = |element: &Operand| self.b.cast(CastOp::Trunc, element.clone(), ty.scalar().clone());
        let mut elements: Vec<Operand> = elements.iter().map(narrowed).collect();
        if elements.len() == 1 && !matches!(ty, Type::Vector(_)) {
            return elements.remove(0);
        }
        let ty = Type::vector(ty.scalar().clone(), elements.len() as u32);
        if elements.iter().all(|element| element.as_local().is_none()) {
            return Operand { ty, value: Value::Aggregate(elements.into()) };
        }
        elements.into_iter().zip(0..).fold(Operand::poison(ty), |vector, (element, lane)| {
            self.b.push(Op::InsertElement { vector, element, index: index(lane) })
        })
    }

    /// Some neighbouring elements; a scalar if there is one.
    pub(super) fn lanes(&mut self, vector: &Operand, lanes: std::ops::Range<u32>) -> Operand {
        let mut mask: Vec<Operand> = lanes.map(index).collect();
        if mask.len() == 1 {
            return self.b.push(Op::ExtractElement { vector: vector.clone(), index: mask.remove(0) });
        }
        let mask = Operand { ty: Type::vector(Type::Int(32), mask.len() as u32), value: Value::Aggregate(mask.into()) };
        self.b.push(Op::ShuffleVector { lhs: vector.clone(), rhs: Operand::poison(vector.ty.clone()), mask })
    }
}
