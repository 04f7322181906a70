//! The globals and functions of the two modules: which are the same, and which a linker may replace.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Global, GlobalKind, Value as Written};
use tv_semantics::{Entity, Unit};

/// The globals and functions of both modules, numbered alike.
pub(crate) struct Globals<'t> {
    entities: Vec<[Option<Entity<'t>>; 2]>,
}

/// One module's globals, each with its number.
type Names<'t> = FxHashMap<&'t str, (usize, Entity<'t>)>;

impl<'t> Globals<'t> {
    pub fn new(units: [Unit<'t>; 2]) -> (Globals<'t>, [Names<'t>; 2]) {
        let all = (0..2).flat_map(|side| {
            let module = units[side].module;
            let variables = module.globals.iter().map(|global| Entity::Variable(global));
            let entities = variables.chain(module.functions.iter().map(|function| Entity::Function(function)));
            entities.map(move |entity| (key(entity, units[side], units[1 - side]), side, entity))
        });
        let (mut globals, mut names) = (Globals { entities: Vec::new() }, [Names::default(), Names::default()]);
        for (_, same) in &all.sorted_by(|a, b| a.0.cmp(&b.0)).chunk_by(|entry| entry.0.clone()) {
            let mut sides: [Option<Entity>; 2] = [None; 2];
            for (_, side, entity) in same {
                // Of equal strings, the one that promises least stands for all.
                if sides[side].is_none_or(|other| entity.written_align() < other.written_align()) {
                    sides[side] = Some(entity);
                }
                names[side].insert(entity.name(), (globals.entities.len(), entity));
            }
            globals.entities.push(sides);
        }
        (globals, names)
    }

    /// Each as the source has it, or else as the target does.
    pub fn entities(&self) -> Vec<Entity<'t>> {
        self.entities.iter().filter_map(|[ours, theirs]| ours.or(*theirs)).collect()
    }

    pub(super) fn both(&self, index: usize) -> [Option<Entity<'t>>; 2] {
        self.entities[index]
    }
}

/// What a global is known by on both sides. A string whose address does not matter is known by its content.
fn key<'t>(entity: Entity<'t>, unit: Unit, other: Unit) -> Cow<'t, str> {
    match entity {
        Entity::Variable(global @ Global { kind: GlobalKind::Constant, init: Some(init), keywords, .. })
            if ["private", "unnamed_addr"].iter().all(|word| keywords.iter().any(|keyword| &**keyword == *word)) =>
        {
            match &init.value {
                Written::Bytes(bytes) => format!("\0{}{bytes:?}", global.address_space).into(),
                _ => (&*global.name).into(),
            }
        }
        // `@src` calling itself is like `@tgt` calling itself.
        Entity::Function(function) if function.name == unit.function.name && function.name != other.function.name => {
            "\0".into()
        }
        _ => (&**entity.name()).into(),
    }
}
