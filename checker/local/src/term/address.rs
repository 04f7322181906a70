//! A pointer as a root, a sum of scaled indices and a constant. If the pointer is well defined, that is its value.

use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp, Flags};

use super::{Kind, Term, Terms, concrete};

/// How many steps of a pointer are taken apart.
const LONGEST: usize = 32;

/// An index, and how it is extended to 64 bits if it is narrower.
type Index = (Term, Option<CastOp>);

#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub root: Term,
    /// Each with its stride, in order.
    pub indices: SmallVec<[(Index, u64); 2]>,
    pub offset: u64,
}

impl Address {
    pub fn of(terms: &Terms, pointer: Term) -> Address {
        let mut address = Address { root: pointer, indices: SmallVec::new(), offset: 0 };
        for _ in 0..LONGEST {
            match terms.kind(address.root) {
                Kind::Within(..) | Kind::Aligned(_) | Kind::Reload => {}
                Kind::Offset(stride) => address.add(terms, (terms.args(address.root)[1], None), stride),
                _ => break,
            }
            address.root = terms.args(address.root)[0];
        }
        address.indices.sort_by_key(|&((index, _), stride)| (index, stride));
        address
    }

    /// How many bytes `other` lies beyond this, if that is constant.
    pub fn distance_to(&self, other: &Address) -> Option<i64> {
        (self.root == other.root && self.indices == other.indices)
            .then(|| other.offset.wrapping_sub(self.offset) as i64)
    }

    fn add(&mut self, terms: &Terms, (mut index, mut extension): Index, stride: u64) {
        for _ in 0..LONGEST {
            let (head, args) = (terms.head(index), terms.args(index));
            let constant = |term| {
                let (value, width) = (terms.as_int(term)?, terms.int_width(head.ty)?);
                Some(if extension == Some(CastOp::SExt) { concrete::signed(value, width) as u64 } else { value })
            };
            let is_exact = match extension {
                None => true,
                Some(CastOp::SExt) => head.flags.has(Flags::NSW),
                Some(_) => head.flags.has(Flags::NUW),
            };
            let step = match head.kind {
                Kind::Int(_) => constant(index),
                Kind::Reload | Kind::Within(..) => Some(0),
                Kind::Binary(BinaryOp::Add) if is_exact => constant(args[1]),
                Kind::Binary(BinaryOp::Or) if head.flags.has(Flags::DISJOINT) => constant(args[1]),
                Kind::Cast(cast @ (CastOp::SExt | CastOp::ZExt))
                    if extension.is_none() && terms.is_arithmetic(index) =>
                {
                    extension = Some(if head.flags.has(Flags::NNEG) { CastOp::SExt } else { cast });
                    Some(0)
                }
                _ => None,
            };
            let Some(step) = step else { break };
            self.offset = self.offset.wrapping_add(step.wrapping_mul(stride));
            let Some(&inner) = args.first() else { return };
            index = inner;
        }
        self.indices.push(((index, extension), stride));
    }
}

impl Terms {
    /// The pointer with `other` in place of its `root`.
    pub fn rerooted(&mut self, pointer: Term, root: Term, other: Term) -> Term {
        if pointer == root {
            return other;
        }
        let mut args = self.args(pointer).clone();
        args[0] = self.rerooted(args[0], root, other);
        self.apply(self.head(pointer), args)
    }
}
