//! Which blocks of the target differ from the source's.
//!
//! Names mean nothing, so a block is known by its *outline*: its instructions, with each operand replaced by what kind
//! of instruction made it, and the like of its successors. A block differs if more of the target's blocks have its
//! outline than of the source's. So the neighbours of a changed block may count as changed too.

use std::hash::BuildHasher;

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tv_parser::Cfg;
use tv_parser::ir::{BlockId, Function, Inst, Value, ValueId};

/// The reachable blocks of `tgt` that `src` has no match for.
pub(crate) fn differing(src: &Function, tgt: &Function) -> Vec<BlockId> {
    let (ours, theirs) = (outlines(src), outlines(tgt));
    let (known, found) = (ours.iter().counts(), theirs.iter().counts());
    let is_new = |block: &BlockId| {
        let outline = &theirs[block.0 as usize];
        found.get(outline) > known.get(outline)
    };
    Cfg::of(tgt).reverse_postorder().iter().copied().filter(is_new).collect()
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// An instruction without the names of its operands and successors.
fn kind(inst: &Inst) -> u64 {
    let mut op = inst.op.clone();
    for operand in op.operands_mut().into_iter().filter(|operand| matches!(operand.value, Value::Local(_))) {
        operand.value = Value::Local(ValueId(0));
    }
    op.map_blocks(|_| BlockId(0));
    hash((format!("{:?} {op:?}", inst.ty), inst.metadata.iter().map(|attachment| &attachment.kind).collect_vec()))
}

fn outlines(function: &Function) -> Vec<u64> {
    let made_by: FxHashMap<ValueId, u64> =
        function.insts().filter_map(|inst| Some((inst.result?, kind(inst)))).collect();
    let outline = |inst: &Inst| {
        let operands = inst.op.operands().into_iter().filter_map(|operand| match operand.value {
            Value::Local(value) => Some(made_by.get(&value).copied().unwrap_or(value.0.into())),
            _ => None,
        });
        hash((kind(inst), operands.collect_vec()))
    };
    let own = function.blocks.iter().map(|block| hash(block.insts.iter().map(|inst| outline(inst)).collect_vec()));
    let (own, cfg) = (own.collect_vec(), Cfg::of(function));
    let with_successors = |block: BlockId| {
        hash((own[block.0 as usize], cfg.successors(block).iter().map(|next| own[next.0 as usize]).collect_vec()))
    };
    function.block_ids().map(with_successors).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differing_blocks(edit: (&str, &str)) -> Vec<String> {
        let text = "define i8 @f(i1 %c, i8 %x, i8 %y) {
            entry:\n br label %head
            head:\n br i1 %c, label %left, label %right
            left:\n %a = add nsw i8 %x, 1\n ret i8 %a
            right:\n %b = mul i8 %x, 3\n ret i8 %b\n}";
        let [src, tgt] =
            [text, &text.replace(edit.0, edit.1)].map(|text| tv_parser::parse_module("f.ll", text).unwrap());
        let (src, tgt) = (src.function("f").unwrap(), tgt.function("f").unwrap());
        differing(src, tgt).into_iter().map(|block| tgt.block(block).name.to_string()).collect()
    }

    #[test]
    fn names_do_not_count() {
        assert_eq!(differing_blocks(("%a", "%sum")), [""; 0]);
        assert_eq!(differing_blocks(("right", "other")), [""; 0]);
    }

    #[test]
    fn flags_operands_and_successors_do() {
        assert_eq!(differing_blocks(("nsw", "nuw")), ["head", "left"]);
        assert_eq!(differing_blocks(("mul i8 %x", "mul i8 %y")), ["head", "right"]);
        assert_eq!(differing_blocks(("%left, label %right", "%right, label %left")), ["head"]);
    }
}
