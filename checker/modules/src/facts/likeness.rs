//! Whether two functions are the same but for the names of their values, the numbers of their metadata, and hints.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tv_parser::ir::{Attachment, Function, Inst, Metadata, Module, Op, Operand, Value, ValueId};

use super::indexed::is_hint;

const DEEPEST: u32 = 200;

/// The bodies alone.
pub(crate) fn have_one_body(modules: [&Module; 2], [ours, theirs]: [&Function; 2]) -> bool {
    let mut likeness = Likeness { modules, values: Default::default(), nodes: Default::default() };
    ours.params.len() == theirs.params.len()
        && ours.personality == theirs.personality
        && ours.blocks.iter().map(|block| block.insts.len()).eq(theirs.blocks.iter().map(|block| block.insts.len()))
        && (0..ours.params.len() as u32).all(|index| likeness.values.pair(ValueId(index), ValueId(index)).is_some())
        && ours.insts().zip(theirs.insts()).all(|(ours, theirs)| likeness.insts(ours, theirs))
}

/// The headers, but for their names and metadata.
pub(crate) fn have_one_header(ours: &Function, theirs: &Function) -> bool {
    let bare = |function: &Function| {
        let mut bare = function.clone();
        (bare.name, bare.metadata, bare.values, bare.blocks) = Default::default();
        bare
    };
    bare(ours) == bare(theirs)
}

/// A map that is one to one.
struct Pairs<T>([FxHashMap<T, T>; 2]);

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Pairs(Default::default())
    }
}

impl<T: Copy + Eq + std::hash::Hash> Pairs<T> {
    /// Whether the pair is new. `None` if it conflicts with another.
    fn pair(&mut self, ours: T, theirs: T) -> Option<bool> {
        match (self.0[0].insert(ours, theirs), self.0[1].insert(theirs, ours)) {
            (None, None) => Some(true),
            known => (known == (Some(theirs), Some(ours))).then_some(false),
        }
    }
}

struct Likeness<'a> {
    modules: [&'a Module; 2],
    values: Pairs<ValueId>,
    nodes: Pairs<u32>,
}

impl Likeness<'_> {
    fn insts(&mut self, ours: &Inst, theirs: &Inst) -> bool {
        let blank = |op: &Op| {
            let mut blank = op.clone();
            blank.operands_mut().into_iter().for_each(|operand| operand.value = Value::None);
            blank
        };
        let [a, b] = [ours, theirs].map(|inst| inst.metadata.iter().filter(|one| !is_hint(one)).collect::<Vec<_>>());
        ours.ty == theirs.ty
            && (ours.op == theirs.op || blank(&ours.op) == blank(&theirs.op))
            && ours.result.zip(theirs.result).is_none_or(|(a, b)| self.values.pair(a, b).is_some())
            && ours.op.operands().into_iter().zip(theirs.op.operands()).all(|(a, b)| self.operands(a, b))
            && a.len() == b.len()
            && a.iter().zip(b).all(|(a, b)| a.kind == b.kind && self.attachments(a, b))
    }

    /// A type relates an access to those of other functions too, so within one module no other will do.
    fn attachments(&mut self, ours: &Attachment, theirs: &Attachment) -> bool {
        match ours.kind.starts_with("tbaa") && std::ptr::eq(self.modules[0], self.modules[1]) {
            true => ours.node == theirs.node,
            false => self.nodes(&ours.node, &theirs.node, 0),
        }
    }

    fn operands(&mut self, ours: &Operand, theirs: &Operand) -> bool {
        match (&ours.value, &theirs.value) {
            (Value::Local(a), Value::Local(b)) => self.values.pair(*a, *b).is_some(),
            (Value::Metadata(a), Value::Metadata(b)) => self.nodes(Arc::as_ref(a), Arc::as_ref(b), 0),
            _ => ours == theirs,
        }
    }

    fn nodes(&mut self, ours: &Metadata, theirs: &Metadata, depth: u32) -> bool {
        let [src, tgt] = self.modules;
        match (ours, theirs) {
            _ if depth > DEEPEST => false,
            (Metadata::Ref(a), Metadata::Ref(b)) => self.nodes.pair(*a, *b).is_some_and(|is_new| {
                !is_new
                    || src.metadata.get(a).zip(tgt.metadata.get(b)).is_some_and(|(a, b)| self.nodes(a, b, depth + 1))
            }),
            (Metadata::Tuple { distinct, items: a }, Metadata::Tuple { distinct: other, items: b }) => {
                (distinct, a.len()) == (other, b.len())
                    && a.iter().zip(b.iter()).all(|(a, b)| self.nodes(a, b, depth + 1))
            }
            (Metadata::Value(a), Metadata::Value(b)) => self.operands(a, b),
            // Debug information.
            (Metadata::Specialised(_), Metadata::Specialised(_)) => true,
            _ => ours == theirs,
        }
    }
}
