//! Proves loops whose trips the target has regrouped: vectorised, unrolled, or replaced by a call or a formula.
//!
//! Vectors are taken apart into lanes, and integers and addresses are sums over the integers, so that one trip of the
//! target can be compared with many of the source. The folders use each other in this order:
//!
//! - [`text`] reads the loops of one function, and the role of each instruction;
//! - [`machine`] runs one side up to its next event or loop;
//! - [`proof`] keeps the two in step, and guesses and checks what holds at the head of each loop.

mod machine;
mod proof;
mod text;

use tv_parser::ir::{AttributeArg, Type};

use self::machine::Machine;
use self::proof::{Merging, Proof};
use self::text::Text;
use crate::context::Context;
use crate::{Gap, Options, Result, Side, Unit};

/// No `vscale` beyond this is tried.
const LARGEST_SCALE: u64 = 64;

/// Succeeds only if `tgt` refines `src`, given that each callee is the same unknown function on both sides.
pub fn prove(src: Unit, tgt: Unit, options: &Options) -> Result<()> {
    let mut context = Context::new([src, tgt])?;
    if context.has_tables() || options.has_lanes {
        return Err(Gap::Context);
    }
    let layout = &context.layout;
    let has_plain_pointers = layout.pointer_bits(0) == 64 && layout.index_bits(0) == 64 && !layout.non_integral(0);
    // Poison may be returned in place of a `returned` parameter, but not whatever refines poison.
    let may_break_returned =
        src.function.params.iter().any(|param| param.attrs.has("returned")) && !src.function.ret_attrs.has("noundef");
    if !has_plain_pointers || may_break_returned || src.function.ret_attrs != tgt.function.ret_attrs {
        return Err(Gap::Context);
    }
    let texts = [Text::of(&mut context, Side::Src)?, Text::of(&mut context, Side::Tgt)?];
    let mut answer = Err(Gap::Vacuous);
    for vscale in scales(src, tgt) {
        let mut attempt = |merging| {
            let mut proof = Proof::new(Machine::new(&mut context, &texts, vscale, options)?, merging);
            let answer = proof.finish();
            Ok((answer, proof.has_merged))
        };
        let own = match attempt(Merging::Everywhere)? {
            (Err(Gap::Unproved { .. }), true) => attempt(Merging::InCrowds)?.0,
            (own, _) => own,
        };
        if own != Err(Gap::Vacuous) {
            answer = Ok(own?);
        }
    }
    answer
}

/// Whether the pair looks like one for this proof rather than for a walk in step.
pub fn suits(src: Unit, tgt: Unit) -> bool {
    let [before, after] = [src, tgt].map(|unit| {
        let insts = || unit.function.insts();
        let calls = insts().filter_map(|inst| inst.op.call()?.callee_name());
        let idioms = calls
            .filter(|name| ["llvm.mem", "llvm.ct", "strlen", "wcslen"].iter().any(|start| name.starts_with(start)));
        let loops = text::Flow::of(unit.module, unit.function, Side::Src).map_or(0, |flow| flow.loops.len());
        (loops, idioms.count(), insts().filter(|inst| matches!(inst.ty, Type::Vector(_))).count())
    });
    before.0 > 0 && (after.0 > before.0 || after.1 > before.1 || after.2 > before.2)
}

/// The values of `vscale` that make a difference. It is a power of two in the function's `vscale_range`.
fn scales(src: Unit, tgt: Unit) -> Vec<Option<u64>> {
    let mut insts = src.function.insts().chain(tgt.function.insts());
    let is_scalable = |ty: &Type| matches!(ty, Type::Vector(vector) if vector.scalable);
    let is_used = insts.any(|inst| {
        inst.op.operands().iter().any(|one| is_scalable(&one.ty))
            || inst.op.call().and_then(|call| call.callee_name()).is_some_and(|name| name.starts_with("llvm.vscale"))
    });
    let range = match src.function.attrs.get("vscale_range") {
        Some(AttributeArg::Ints(ends)) if is_used => ends.first().zip(ends.last()),
        _ => None,
    };
    match range {
        Some((&low, &high)) if low <= high && high <= LARGEST_SCALE && low.is_power_of_two() => {
            std::iter::successors(Some(low), |scale| Some(2 * scale))
                .take_while(|&scale| scale <= high)
                .map(Some)
                .collect()
        }
        _ => vec![None],
    }
}
