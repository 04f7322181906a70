//! Reading metadata: its content apart from its numbering, and the properties of loops.

use itertools::Itertools;
use tv_parser::ir::{Inst, Metadata, Module, Operand, Value as Written};

use crate::annotations::unit::Unit;

/// How many nodes are spelled out before the rest go by their numbers.
const MAX_NODES: u32 = 256;

/// A node's content, without the numbers that differ between modules. Nodes with one description mean the same.
pub fn describe(unit: Unit, node: &Metadata) -> String {
    Describer { unit, open: Vec::new(), left: MAX_NODES }.node(node)
}

struct Describer<'a> {
    unit: Unit<'a>,
    /// The numbered nodes that are being described.
    open: Vec<u32>,
    left: u32,
}

impl Describer<'_> {
    fn node(&mut self, node: &Metadata) -> String {
        match node {
            Metadata::Ref(id) => {
                match (self.open.iter().position(|open| open == id), self.unit.module.metadata.get(id)) {
                    (Some(depth), _) => format!("^{depth}"),
                    (None, Some(inner)) if self.left > 0 => {
                        self.left -= 1;
                        self.open.push(*id);
                        let text = self.node(inner);
                        self.open.pop();
                        text
                    }
                    _ => format!("!{id}"),
                }
            }
            Metadata::Tuple { items, .. } => format!("!{{{}}}", items.iter().map(|item| self.node(item)).join(", ")),
            Metadata::String(text) => format!("!{text:?}"),
            Metadata::Value(operand) => self.unit.function.display_operand(operand),
            Metadata::Specialised(text) => text.to_string(),
            _ => "null".into(),
        }
    }
}

pub(crate) fn attached<'a>(inst: &'a Inst, kind: &str) -> Option<&'a Metadata> {
    inst.metadata.iter().find(|attachment| &*attachment.kind == kind).map(|attachment| &attachment.node)
}

pub fn has_metadata(inst: &Inst, kind: &str) -> bool {
    attached(inst, kind).is_some()
}

/// The entries of a branch's `!llvm.loop`: each node, with its name and its arguments.
pub(crate) fn loop_properties<'a>(
    module: &'a Module,
    inst: &'a Inst,
) -> impl Iterator<Item = (&'a Metadata, &'a str, &'a [Metadata])> {
    let entries = attached(inst, "llvm.loop").and_then(|node| module.tuple(node)).unwrap_or_default();
    entries.iter().filter_map(|entry| match module.tuple(entry)? {
        [Metadata::String(name), arguments @ ..] => Some((entry, &**name, arguments)),
        _ => None,
    })
}

/// The bits of the error that an instruction's `!fpmath` allows. Positive floats are ordered as their bits are.
pub fn accuracy(module: &Module, inst: &Inst) -> Option<u64> {
    match module.tuple(attached(inst, "fpmath")?)? {
        [Metadata::Value(Operand { value: Written::Bits(bits), .. })] => Some(*bits),
        _ => None,
    }
}
