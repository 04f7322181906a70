//! Attributes and metadata that say something of a value. A fold may rely on one wrongly, or keep one wrongly.

use fastrand::Rng;
use tv_parser::ir::{Attachment, Attribute, AttributeArg, Metadata, Operand, Type};

use super::constants::{edge_constant, sign_extended};
use super::{Dialect, chance, pick};

const FLOAT_CLASSES: [&str; 10] = ["nan", "nan", "inf", "ninf", "zero", "nzero", "pzero", "sub", "nnorm", "snan"];

/// An attribute for a parameter or a result of this type, other than `noundef`.
pub(super) fn attribute_of(ty: &Type, dialect: Dialect, rng: &mut Rng) -> Option<Attribute> {
    let (name, arg) = match (ty, ty.scalar()) {
        (Type::Ptr(_), _) => {
            match pick(rng, &["nonnull", "noalias", "dereferenceable", "dereferenceable_or_null", "align"]) {
                name @ ("nonnull" | "noalias") => (name, AttributeArg::None),
                name => (name, AttributeArg::Ints(vec![1 << rng.u32(..4)])),
            }
        }
        _ if dialect == Dialect::Llvm16 => return None,
        (_, &Type::Int(width @ 2..=64)) => {
            let [low, high] = bounds(width, rng).map(|bound| (bound as u64 & u64::MAX >> (64 - width)).into());
            ("range", AttributeArg::Range { width, low, high })
        }
        (_, Type::Float(_)) => ("nofpclass", AttributeArg::Words(vec![(None, pick(rng, &FLOAT_CLASSES).into())])),
        _ => return None,
    };
    Some(Attribute { name: name.into(), arg })
}

/// Metadata for a load of this type. Its node has no number, so that it means the same in any module.
pub(super) fn metadata_of(ty: &Type, rng: &mut Rng) -> Attachment {
    let (kind, numbers) = match ty {
        _ if chance(rng, 30) => ("noundef", Vec::new()),
        &Type::Int(width @ 2..=64) => ("range", bounds(width, rng).map(|it| Operand::int(ty.clone(), it)).into()),
        Type::Ptr(_) if rng.bool() => ("nonnull", Vec::new()),
        Type::Ptr(_) => (pick(rng, &["align", "dereferenceable"]), vec![Operand::int(Type::Int(64), 4)]),
        _ => ("noundef", Vec::new()),
    };
    let items = numbers.into_iter().map(Metadata::Value).collect();
    Attachment { kind: kind.into(), node: Metadata::Tuple { distinct: false, items } }
}

/// The ends of a range that is neither empty nor full.
fn bounds(width: u32, rng: &mut Rng) -> [i64; 2] {
    let low = if rng.bool() { rng.i64(0..=1) } else { edge_constant(rng, width) };
    let high = edge_constant(rng, width);
    [low, if high == low { sign_extended(low.wrapping_add(2), width) } else { high }]
}
