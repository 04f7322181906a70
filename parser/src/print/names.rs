//! The names under which values and blocks are printed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use crate::escape::{as_number, push_name};
use crate::ir::{BlockId, Function, Name, ValueId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Local {
    Value(ValueId),
    Block(BlockId),
}

#[derive(Default)]
pub(super) struct Names<'a> {
    function: Option<&'a Function>,
    changed: FxHashMap<Local, Name>,
}

impl<'a> Names<'a> {
    pub fn unchanged(function: &'a Function) -> Names<'a> {
        Names { function: Some(function), changed: FxHashMap::default() }
    }

    /// Names that LLVM accepts: all different, and the numbers ascending. Names that are so already stay.
    pub fn valid(function: &'a Function) -> Names<'a> {
        let mut names = Names::unchanged(function);
        let mut locals: Vec<Local> = (0..function.params.len() as u32).map(|id| Local::Value(ValueId(id))).collect();
        for (id, block) in function.block_ids().zip(&function.blocks) {
            locals.push(Local::Block(id));
            locals.extend(block.insts.iter().filter_map(|inst| inst.result).map(Local::Value));
        }
        let written = locals.into_iter().map(|local| (local, names.written(local).unwrap_or("")));
        let (numbered, named): (Vec<_>, Vec<_>) =
            written.partition(|(_, name)| name.is_empty() || as_number(name).is_some());

        let ascending = numbered.iter().map(|(_, name)| as_number(name)).is_sorted_by(|a, b| a < b);
        if !ascending || numbered.first().is_some_and(|(_, name)| name.is_empty()) {
            names.changed.extend(numbered.iter().zip(0u32..).map(|((local, _), n)| (*local, n.to_string().into())));
        }
        let mut taken = FxHashSet::default();
        let repeated: Vec<_> = named.into_iter().filter(|(_, name)| !taken.insert(*name)).collect();
        let mut suffixes = FxHashMap::default();
        for (local, name) in repeated {
            let suffixes = suffixes.entry(name).or_insert(1u32..);
            let fresh = suffixes.map(|suffix| format!("{name}.{suffix}")).find(|fresh| !taken.contains(fresh.as_str()));
            names.changed.extend(fresh.map(|fresh| (local, fresh.into())));
        }
        names
    }

    fn written(&self, local: Local) -> Option<&'a str> {
        Some(match local {
            Local::Value(id) => self.function?.values.get(id.0 as usize)?,
            Local::Block(id) => &self.function?.blocks.get(id.0 as usize)?.name,
        })
    }

    fn get(&self, local: Local) -> &str {
        self.changed.get(&local).map(|name| &**name).or(self.written(local)).unwrap_or("?")
    }

    pub fn value(&self, id: ValueId) -> &str {
        self.get(Local::Value(id))
    }

    pub fn block(&self, id: BlockId) -> &str {
        self.get(Local::Block(id))
    }
}

impl<'a> Printer<'a> {
    pub(super) fn with_names(&mut self, names: Names<'a>) -> &mut Self {
        self.names = names;
        self
    }

    pub(super) fn local(&mut self, id: ValueId) -> &mut Self {
        self.out.push('%');
        push_name(&mut self.out, self.names.value(id));
        self
    }

    /// A block's name, without a sigil.
    pub(super) fn block_name(&mut self, id: BlockId) -> &mut Self {
        push_name(&mut self.out, self.names.block(id));
        self
    }

    pub(super) fn global_name(&mut self, name: &str) -> &mut Self {
        let quote = self.quote_numbered_globals && as_number(name).is_some();
        push_name(&mut self.text("@").text_if(quote, "\"").out, name);
        self.text_if(quote, "\"")
    }
}
