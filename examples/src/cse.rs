//! Common subexpression elimination: an instruction gives way to an equal one that dominates it.
//!
//! **The mistake** treats a convergent call like any other that touches no memory. Its result depends on the lanes that
//! reach it together, and in another block those may be fewer.

use tv::ir::{AttributeArg, Attributes, Call, Module, Op};
use tv::{Cfg, Dominators};

use crate::{Version, rewrite};

/// Where an equal instruction may stand for one.
#[derive(Clone, Copy, PartialEq)]
enum Reuse {
    Never,
    WithinBlock,
    Anywhere,
}

pub fn run(module: &mut Module, version: Version) {
    let declarations = module.clone();
    rewrite(module, |function| {
        let dominators = Dominators::of(&Cfg::of(function));
        let (at, earlier) = function.positions().find_map(|(at, inst)| {
            let reuse = Some(reuse(&inst.op, &declarations, version)).filter(|&reuse| reuse != Reuse::Never)?;
            let (_, earlier) = function.positions().find(|&(other, earlier)| {
                let is_in_reach = reuse == Reuse::Anywhere || other.block == at.block;
                is_in_reach
                    && dominators.precedes(other, at)
                    && (&earlier.op, &earlier.metadata) == (&inst.op, &inst.metadata)
            })?;
            Some((at, earlier.as_operand()?))
        })?;
        function.replace(at, &earlier);
        Some(())
    });
}

fn reuse(op: &Op, module: &Module, version: Version) -> Reuse {
    match op {
        Op::Binary { .. } | Op::ICmp { .. } | Op::Cast { .. } | Op::Select { .. } | Op::Freeze(_) => Reuse::Anywhere,
        Op::Call(call) if !has(call, module, touches_no_memory) => Reuse::Never,
        Op::Call(call) if version == Version::Right && has(call, module, |attrs| attrs.has("convergent")) => {
            Reuse::WithinBlock
        }
        Op::Call(_) => Reuse::Anywhere,
        _ => Reuse::Never,
    }
}

/// Whether the attributes of the call or of its callee have a property.
fn has(call: &Call, module: &Module, property: impl Fn(&Attributes) -> bool) -> bool {
    let callee = call.callee_name().and_then(|name| module.function(name));
    property(&call.attrs) || callee.is_some_and(|callee| property(&callee.attrs))
}

fn touches_no_memory(attrs: &Attributes) -> bool {
    matches!(attrs.get("memory"), Some(AttributeArg::Words(effects)) if effects.iter().all(|(_, it)| &**it == "none"))
}
