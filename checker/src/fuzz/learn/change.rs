//! Which instructions a pass touched, and of what kinds they are.
//!
//! Instructions are matched by the names of their results and operands, which passes keep. Where a pass renames or
//! renumbers, more seems touched than was. That costs time, and bears on no verdict.

use std::fmt;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Flags, Function, Inst, Op, Operand};
use tv_parser::{Position, Uses};

use crate::report::global_name;

/// An instruction that was touched, without its types, flags and the values of its constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Kind {
    /// The opcode or the callee.
    pub operation: String,
    /// Its [`manner`], and for each operand whether it is a constant or which touched instruction made it.
    detail: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// The source's instructions that the target does not have, or has elsewhere or with other operands.
    pub touched: Vec<Position>,
    /// Of those that no other touched one uses. Sorted, without repeats, and never empty.
    pub kinds: Vec<Kind>,
    /// What decides how hard it is to check: the types that the touched instructions work on, and the roots' flags.
    pub setting: String,
    /// What the pass put in, with flags and predicates. A new outcome of one kind of change is a new path through a fold.
    pub outcome: String,
    /// The target's instructions that the source does not have.
    added: Vec<Position>,
    /// The operations of those.
    new_operations: Vec<String>,
    /// One for each touched instruction.
    shapes: Vec<Shape>,
}

/// An instruction as a pattern would match it.
#[derive(Clone, Debug)]
struct Shape {
    /// The operation with its manner, and then the operation that made each operand; `None` for a parameter.
    words: Vec<Option<String>>,
    /// No other touched instruction uses it.
    is_root: bool,
}

impl Change {
    pub fn of(src: &Function, tgt: &Function) -> Change {
        let (touched, added) = unmatched(src, tgt);
        let makers: FxHashMap<_, _> =
            touched.iter().filter_map(|&at| Some((src.inst(at).result?, operation(src.inst(at))))).collect();
        let kind = |&at: &Position| {
            let inst = src.inst(at);
            let operands = inst.op.operands().into_iter().map(|operand| match operand.as_local() {
                Some(id) => makers.get(&id).map_or("_", |maker| maker),
                None => "c",
            });
            Kind { operation: operation(inst), detail: format!("{}({})", manner(src, at), operands.format(",")) }
        };
        let uses = Uses::of(src);
        let is_root = |at: &&Position| {
            let users = src.inst(**at).result.map_or(&[][..], |id| uses.users(id));
            !users.iter().any(|user| touched.contains(user) && !src.inst(*user).op.is_phi())
        };
        let mut kinds = touched.iter().filter(is_root).map(kind).sorted().dedup().collect_vec();
        if kinds.is_empty() {
            // Something was added or put in another order, or the change is outside the body.
            let detail = added.first().map(|&at| operation(tgt.inst(at))).unwrap_or_default();
            kinds.push(Kind { operation: "nothing".into(), detail });
        }
        let types = touched.iter().filter_map(|&at| Some(&src.inst(at).op.operands().first()?.ty)).unique().join(",");
        let flags = touched.iter().filter(is_root).map(|&at| src.inst(at).op.flags().without(Flags::REWRITING).0);
        let setting = format!("{types} {}", flags.fold(0, |all, flags| all | flags));
        let outcome = added.iter().map(|&at| operation_in_detail(tgt.inst(at))).join(",");
        let new_operations = added.iter().map(|&at| operation(tgt.inst(at))).collect();

        let shape = |&at: &Position| {
            let makers = src.inst(at).op.operands().into_iter().map(|operand| match operand.as_local() {
                Some(id) => uses.definition(id).map(|maker| operation(src.inst(maker))),
                None => Some("constant".into()),
            });

            Shape {
                words: [Some(operation(src.inst(at)) + &manner(src, at))].into_iter().chain(makers).collect(),
                is_root: is_root(&&at),
            }
        };
        Change { shapes: touched.iter().map(shape).collect(), touched, kinds, setting, outcome, added, new_operations }
    }

    /// Whether the pass seems to have made the `smaller` change here too. A parameter of that stands for any value.
    pub fn includes(&self, smaller: &Change) -> bool {
        let matches = |pattern: &Shape, shape: &Shape| {
            pattern.words.len() == shape.words.len()
                && pattern.words.iter().zip(&shape.words).all(|(wanted, word)| wanted.is_none() || wanted == word)
        };
        let mut roots = smaller.shapes.iter().filter(|shape| shape.is_root);
        roots.all(|pattern| self.shapes.iter().any(|shape| matches(pattern, shape)))
            && smaller.new_operations.iter().all(|operation| self.new_operations.contains(operation))
            && (!smaller.touched.is_empty() || self.kinds == smaller.kinds)
    }

    /// `[what the pass took out] => [what it put in]`, in as little detail as tells the two apart.
    pub fn summary(&self, src: &Function, tgt: &Function) -> impl fmt::Display + use<> {
        let lists = |describe: fn(&Inst) -> String| {
            [(src, &self.touched), (tgt, &self.added)].map(|(function, places)| {
                // Control flow is mostly the setting.
                let insts = places.iter().map(|&at| function.inst(at));
                let insts = insts.filter(|inst| !inst.op.is_terminator() && !inst.op.is_phi());
                insts.map(|inst| describe(inst)).sorted().dedup().join(", ")
            })
        };
        let ways = [lists(operation), lists(operation_in_detail)];
        let [removed, added] = ways.iter().find(|[removed, added]| removed != added).unwrap_or(&ways[0]);
        match removed.is_empty() && added.is_empty() {
            true => "the same operations, arranged differently".to_string(),
            false => format!("[{removed}] => [{added}]"),
        }
    }
}

/// The places on each side that have no twin on the other.
fn unmatched(src: &Function, tgt: &Function) -> (Vec<Position>, Vec<Position>) {
    fn name<'a>(function: &'a Function, operand: &Operand) -> Option<&'a str> {
        Some(&function.values[operand.as_local()?.0 as usize])
    }
    fn place(function: &Function, at: Position) -> (&str, Option<&str>) {
        (&function.block(at.block).name, function.inst(at).result.map(|id| &*function.values[id.0 as usize]))
    }
    let [used_before, used_after] = [src, tgt].map(|function| {
        let operands = function.insts().flat_map(|inst| inst.op.operands());
        operands.filter_map(|operand| name(function, operand)).collect::<FxHashSet<_>>()
    });
    let mut left = tgt.positions().map(|(at, _)| at).into_group_map_by(|&at| place(tgt, at));
    let (mut touched, mut replaced) = (Vec::new(), FxHashSet::default());
    for (at, inst) in src.positions() {
        // The user of a value that was replaced is not itself touched.
        let agree = |(old, new): (&Operand, &Operand)| match name(src, old) {
            Some(old) => name(tgt, new) == Some(old) || replaced.contains(old),
            None => old == new,
        };
        let is_twin = |other: &Position| {
            let other = tgt.inst(*other);
            let (old, new) = (inst.op.operands(), other.op.operands());
            outline(inst) == outline(other) && old.len() == new.len() && old.into_iter().zip(new).all(agree)
        };
        let key = place(src, at);
        let twin = left.get_mut(&key).and_then(|others| Some(others.remove(others.iter().position(is_twin)?)));
        let is_abandoned = key.1.is_some_and(|name| used_before.contains(name) && !used_after.contains(name));
        if twin.is_none() || is_abandoned {
            touched.push(at);
            replaced.extend(key.1);
        }
    }
    (touched, left.into_values().flatten().sorted().collect())
}

/// All of an instruction that is compared, but for its operands.
fn outline(inst: &Inst) -> impl PartialEq {
    let call = inst.op.call().map(|call| (&call.attrs, &call.ret_attrs, &call.arg_attrs));
    (inst.op.opcode(), inst.op.flags(), predicate(inst), inst.op.access(), &inst.ty, call)
}

/// The predicate, and whether an earlier instruction does the same: merging two is another fold than rewriting one.
fn manner(function: &Function, at: Position) -> String {
    let inst = function.inst(at);
    let is_same = |other: &Inst| {
        (other.op.opcode(), predicate(other)) == (inst.op.opcode(), predicate(inst))
            && other.op.operands() == inst.op.operands()
    };
    let mut earlier = function.positions().take_while(|(other, _)| *other != at);
    let is_repeat = inst.result.is_some() && earlier.any(|(_, other)| is_same(other));
    format!("{}{}", predicate(inst), if is_repeat { " again" } else { "" })
}

fn predicate(inst: &Inst) -> &'static str {
    match inst.op {
        Op::ICmp { predicate, .. } => predicate.keyword(),
        Op::FCmp { predicate, .. } => predicate.keyword(),
        _ => "",
    }
}

/// The opcode; or an intrinsic without the types in its name.
fn operation(inst: &Inst) -> String {
    let is_type =
        |part: &&str| part.starts_with(['i', 'v', 'p', 'f']) && part[1..].starts_with(|c: char| c.is_ascii_digit());
    match inst.op.call().and_then(|call| call.callee_name()).filter(|name| name.starts_with("llvm.")) {
        Some(name) => global_name(&name.split('.').take_while(|part| !is_type(part)).join(".")),
        None => inst.op.opcode().into(),
    }
}

/// The operation with its flags, predicate and ordering.
fn operation_in_detail(inst: &Inst) -> String {
    let flags = Flags::KEYWORDS.iter().filter(|(_, flag)| inst.op.flags().has(*flag)).map(|(word, _)| *word);
    let access = inst.op.access().into_iter().flat_map(|access| {
        [access.volatile.then_some("volatile"), access.atomic.as_ref().map(|atomic| atomic.ordering.keyword())]
    });
    let words = flags.chain([predicate(inst)]).chain(access.flatten()).filter(|word| !word.is_empty());
    words.fold(operation(inst), |text, word| format!("{text} {word}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_fold_matched_is_touched() {
        let module = crate::parse(
            "define i8 @src(i8 %x) { %k = xor i8 %x, 9  %a = add i8 %k, 1  %b = add i8 %a, 2  %r = mul i8 %b, %k  ret i8 %r }
             define i8 @tgt(i8 %x) { %k = xor i8 %x, 9  %a = add i8 %k, 1  %n = add i8 %k, 3  %r = mul i8 %n, %k  ret i8 %r }",
        )
        .unwrap();
        let change = Change::of(&module.functions[0], &module.functions[1]);
        assert_eq!(change.touched.iter().map(|at| at.index).collect_vec(), [1, 2]);
        assert_eq!(change.kinds.iter().map(|kind| &*kind.detail).collect_vec(), ["(add,c)"]);
    }

    #[test]
    fn merging_two_loads_is_not_taken_for_forwarding_a_store() {
        let module = crate::parse(
            "define i8 @a(ptr %p) { %x = load i8, ptr %p  %y = load i8, ptr %p  %r = add i8 %x, %y  ret i8 %r }
             define i8 @b(ptr %p) { %x = load i8, ptr %p  %r = add i8 %x, %x  ret i8 %r }
             define i8 @c(ptr %p) { store i8 1, ptr %p  %y = load i8, ptr %p  ret i8 %y }
             define i8 @d(ptr %p) { store i8 1, ptr %p  ret i8 1 }",
        )
        .unwrap();
        let [merged, forwarded] = [0, 2].map(|at| Change::of(&module.functions[at], &module.functions[at + 1]));
        assert!(merged.kinds != forwarded.kinds && !merged.includes(&forwarded) && !forwarded.includes(&merged));
    }
}
