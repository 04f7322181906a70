//! The globals and functions of the two modules: which are the same, and which a linker may replace.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Function, Global, GlobalKind, Name, Value as Written};

use super::pair::{Side, Unit};
use super::provenance;

#[derive(Clone, Copy)]
pub(crate) enum Entity<'t> {
    Variable(&'t Global),
    Function(&'t Function),
}

/// The globals and functions of both modules, numbered alike.
pub(crate) struct Globals<'t> {
    pub(crate) entities: Vec<[Option<Entity<'t>>; 2]>,
    pub(crate) by_name: [FxHashMap<&'t str, (usize, Entity<'t>)>; 2],
}

impl<'t> Entity<'t> {
    pub(crate) fn keywords(self) -> &'t [Name] {
        match self {
            Entity::Variable(global) => &global.keywords,
            Entity::Function(function) => &function.keywords,
        }
    }

    pub(crate) fn name(self) -> &'t Name {
        match self {
            Entity::Variable(global) => &global.name,
            Entity::Function(function) => &function.name,
        }
    }

    pub(crate) fn written_align(self) -> Option<u64> {
        if let Entity::Variable(global) = self { global.align } else { None }
    }

    /// What it is known by on both sides. A string whose address does not matter is known by its content.
    fn key(self, unit: Unit, other: Unit) -> Cow<'t, str> {
        match self {
            Entity::Variable(global @ Global { kind: GlobalKind::Constant, init: Some(init), keywords, .. })
                if ["private", "unnamed_addr"]
                    .iter()
                    .all(|word| keywords.iter().any(|keyword| &**keyword == *word)) =>
            {
                match &init.value {
                    Written::Bytes(bytes) => format!("\0{}{bytes:?}", global.address_space).into(),
                    _ => (&*global.name).into(),
                }
            }
            // `@src` calling itself is like `@tgt` calling itself.
            Entity::Function(function)
                if function.name == unit.function.name && function.name != other.function.name =>
            {
                "\0".into()
            }
            _ => (&**self.name()).into(),
        }
    }
}

impl<'t> Globals<'t> {
    pub fn new(units: [Unit<'t>; 2]) -> Globals<'t> {
        let all = (0..2).flat_map(|side| {
            let module = units[side].module;
            let variables = module.globals.iter().map(|global| Entity::Variable(global));
            let entities = variables.chain(module.functions.iter().map(|function| Entity::Function(function)));
            entities.map(move |entity| (entity.key(units[side], units[1 - side]), side, entity))
        });
        let mut globals = Globals { entities: Vec::new(), by_name: Default::default() };
        for (_, same) in &all.sorted_by(|a, b| a.0.cmp(&b.0)).chunk_by(|entry| entry.0.clone()) {
            let mut sides: [Option<Entity>; 2] = [None; 2];
            for (_, side, entity) in same {
                // Of equal strings, the one that promises least stands for all.
                if sides[side].is_none_or(|other| entity.written_align() < other.written_align()) {
                    sides[side] = Some(entity);
                }
                globals.by_name[side].insert(entity.name(), (globals.entities.len(), entity));
            }
            globals.entities.push(sides);
        }
        globals
    }

    pub fn function(&self, side: Side, name: &str) -> Option<&'t Function> {
        match self.by_name[side as usize].get(name)? {
            (_, Entity::Function(function)) => Some(function),
            _ => None,
        }
    }

    pub(super) fn both(&self, index: usize) -> [Option<Entity<'t>>; 2] {
        self.entities[index]
    }

    pub(super) fn index_in_source(&self, name: &str) -> Option<usize> {
        Some(self.by_name[Side::Src as usize].get(name)?.0)
    }

    /// The global with this block, as `side` has it, or else as the other side does.
    pub fn with_block(&self, side: Side, block: u32) -> Option<(usize, Entity<'t>)> {
        let index = block.checked_sub(provenance::GLOBAL)? as usize;
        let sides = self.entities.get(index)?;
        Some((index, sides[side as usize].or(sides[1 - side as usize])?))
    }
}
