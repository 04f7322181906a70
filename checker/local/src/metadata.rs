//! Metadata of both modules under one numbering, so that the numbers in the text play no part.
//!
//! Uniqued nodes are equal if their contents are. The *n*-th distinct node with some content on one side is taken for
//! the *n*-th on the other. That is a guess, but any one-to-one map that keeps contents will do, since the identity of a
//! distinct node means nothing beyond which places share it.

use rustc_hash::FxHashMap;
use tv_parser::ir::{Attachment, Metadata, Module, Name};

use crate::table::Table;
use crate::{Gap, Result, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Meta(pub u32);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Content {
    Null,
    /// The node that holds this.
    Itself,
    String(Name),
    Int(tv_parser::ir::Type, u64),
    /// With its number among the distinct nodes that have these items.
    Tuple(Vec<Meta>, Option<u32>),
}

const DEEPEST: usize = 100;

/// Whether the attachment has no bearing on what the program does.
pub(crate) fn is_hint(attachment: &Attachment) -> bool {
    const HINTS: [&str; 9] =
        ["dbg", "DIAssignID", "prof", "unpredictable", "annotation", "irr_loop", "srcloc", "nontemporal", "nosanitize"];
    HINTS.contains(&&*attachment.kind)
}

pub(crate) struct Nodes<'a> {
    modules: [&'a Module; 2],
    contents: Table<Content>,
    known: FxHashMap<(Side, u32), Meta>,
    distinct: FxHashMap<(Side, Vec<Meta>), u32>,
}

impl<'a> Nodes<'a> {
    pub fn new(modules: [&'a Module; 2]) -> Self {
        Nodes { modules, contents: Table::default(), known: FxHashMap::default(), distinct: FxHashMap::default() }
    }

    pub fn of(&mut self, side: Side, node: &Metadata) -> Result<Meta> {
        self.within(side, node, None, 0).ok_or(Gap::Construct("metadata that cannot be compared"))
    }

    /// The attachments that are no hints, in a fixed order.
    pub fn attachments<'m>(
        &mut self,
        side: Side,
        all: impl IntoIterator<Item = &'m Attachment>,
    ) -> Result<Vec<(Name, Meta)>> {
        let meant = all.into_iter().filter(|one| !is_hint(one));
        let mut all = meant.map(|one| Ok((one.kind.clone(), self.of(side, &one.node)?))).collect::<Result<Vec<_>>>()?;
        all.sort();
        Ok(all)
    }

    /// The items of a tuple; none for anything else.
    pub fn items(&self, node: Meta) -> &[Meta] {
        if let Content::Tuple(items, _) = &self.contents[node.0] { items } else { &[] }
    }

    pub fn int(&self, node: Meta) -> Option<u64> {
        if let Content::Int(_, value) = self.contents[node.0] { Some(value) } else { None }
    }

    pub fn is_distinct(&self, node: Meta) -> bool {
        matches!(self.contents[node.0], Content::Tuple(_, Some(_)))
    }

    pub fn is_string(&self, node: Meta) -> bool {
        matches!(self.contents[node.0], Content::String(_))
    }

    fn within(&mut self, side: Side, node: &Metadata, own: Option<u32>, depth: usize) -> Option<Meta> {
        let content = match node {
            _ if depth > DEEPEST => return None,
            Metadata::Null => Content::Null,
            Metadata::String(text) => Content::String(text.clone()),
            Metadata::Value(operand) => Content::Int(operand.ty.clone(), operand.as_u64()?),
            Metadata::Ref(id) => {
                if let Some(&known) = self.known.get(&(side, *id)) {
                    return Some(known);
                }
                let found = self.within(side, self.modules[side].metadata.get(id)?, Some(*id), depth + 1)?;
                self.known.insert((side, *id), found);
                return Some(found);
            }
            Metadata::Tuple { distinct, items } => {
                let is_own = |item: &Metadata| matches!(item, Metadata::Ref(id) if Some(*id) == own);
                let is_distinct = *distinct || items.iter().any(is_own);
                let item = |item| match is_own(item) {
                    true => Some(Meta(self.contents.number(Content::Itself))),
                    false => self.within(side, item, None, depth + 1),
                };
                let items: Vec<Meta> = items.iter().map(item).collect::<Option<_>>()?;
                let number = is_distinct
                    .then(|| *self.distinct.entry((side, items.clone())).and_modify(|count| *count += 1).or_default());
                Content::Tuple(items, number)
            }
            _ => return None,
        };
        Some(Meta(self.contents.number(content)))
    }
}
