//! Globals that a linker may lay over each other. All other allocations that are alive together are apart.

use itertools::Itertools;
use tv_parser::ir::{GlobalKind, Operand, Type, Value};
use tv_parser::{DataLayout, spelled};
use tv_semantics::annotations::linkage::may_be_displaced;
use tv_semantics::{At, Entity, Environment, is_internal};
use tv_term::{Term, Terms};

use crate::compare::obligations::Builder;
use crate::outcome::Side;
use crate::pair::uses::each_global;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    /// One does not mind its address, and their contents may be the same.
    Merged,
    /// The same for constants whose initialisers differ: the same bytes under two types, or a string that ends another.
    Tail,
    /// One may be replaced, and so by another name of the other.
    Displaced,
}

impl Overlap {
    /// How the globals with these blocks may overlap.
    pub fn of(env: &Environment, blocks: [u32; 2]) -> Option<Overlap> {
        let both @ [a, b] = [env.with_block(blocks[0])?.1, env.with_block(blocks[1])?.1];
        let is_unnamed = both.iter().any(|one| one.has("unnamed_addr"));
        match (a, b) {
            (Entity::Function(_), Entity::Function(_)) if is_unnamed => return Some(Overlap::Merged),
            (Entity::Variable(a), Entity::Variable(b))
                if is_unnamed && [a.kind, b.kind] == [GlobalKind::Constant; 2] =>
            {
                match a.init.as_ref().zip(b.init.as_ref()).filter(|(ours, theirs)| ours != theirs) {
                    None => return Some(Overlap::Merged),
                    Some((ours, theirs)) if may_end_alike(&env.layout, [ours, theirs]) => return Some(Overlap::Tail),
                    Some(_) => {}
                }
            }
            _ => {}
        }
        let is_displaced = a.as_function().is_some() == b.as_function().is_some()
            && both.iter().all(|one| !is_internal(one.keywords()))
            && both.iter().any(|one| may_be_displaced(env.declared.module, one.keywords()));
        is_displaced.then_some(Overlap::Displaced)
    }

    /// Whether two allocations, each with its start and its end, overlap in this way.
    pub fn holds(self, t: &Terms, a: (Term, Term), b: (Term, Term)) -> Term {
        if self == Overlap::Tail { t.eq(a.1, b.1) } else { t.eq(a.0, b.0) }
    }
}

fn may_end_alike(layout: &DataLayout, both @ [a, b]: [&Operand; 2]) -> bool {
    let is_string = |ty: &Type| matches!(ty, Type::Array(array) if matches!(array.element, Type::Int(_)));
    // What holds an address is in no section that a linker merges.
    let has_address = |init: &&Operand| {
        let mut is_found = false;
        each_global(init, &mut |_| is_found = true);
        is_found
    };
    match (&a.value, &b.value) {
        _ if a.ty == b.ty => false,
        (Value::Bytes(ours), Value::Bytes(theirs)) => ours.ends_with(theirs) || theirs.ends_with(ours),
        _ => {
            (layout.alloc_size(&a.ty) == layout.alloc_size(&b.ty) || is_string(&a.ty) && is_string(&b.ty))
                && !both.iter().any(has_address)
        }
    }
}

/// Only a merge is known to be possible, and leaves the bytes as a run has them. Any other overlap refutes nothing.
pub(super) fn doubt(builder: &mut Builder) {
    let (t, env) = (builder.w.t, builder.w.env);
    let at = At { span: builder.w.pair.unit(Side::Tgt).function.span, step: 0 };
    for (a, b) in builder.w.global_blocks().iter().tuple_combinations() {
        if let Some(overlap) = Overlap::of(env, [a.id, b.id]).filter(|&overlap| overlap != Overlap::Merged) {
            let [ours, theirs] = [a, b].map(|global| spelled('@', &global.name));
            let what = format!("the addresses of `{ours}` and `{theirs}`, which a linker may overlap");
            builder.doubt(overlap.holds(t, (a.low, a.high), (b.low, b.high)), Side::Tgt, at, &what);
        }
    }
}
