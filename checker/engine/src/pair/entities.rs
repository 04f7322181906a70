//! The globals and functions of the two modules, and which of them are the same.
//!
//! A symbol is known by its name, but a constant whose address does not matter is known by its content: passes rename
//! and merge those.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::DataLayout;
use tv_parser::ir::{Global, GlobalKind, Module, Name};
use tv_semantics::annotations::linkage::is_interposable;
use tv_semantics::{Entity, Unit, is_internal, is_replaceable};

use super::symbols::{alignment, lost_by_merging};
use super::uses::each_global;

/// The globals and functions of both modules, numbered alike.
pub(crate) struct Globals<'t> {
    entities: Vec<[Option<Entity<'t>>; 2]>,
    /// The source's constants that the target may have merged in a way that the numbering does not follow.
    mergeable: FxHashSet<&'t str>,
}

/// One module's globals, each with its number.
type Names<'t> = FxHashMap<&'t str, (usize, Entity<'t>)>;

/// One module's globals, by name.
pub(super) type Symbols<'t> = FxHashMap<&'t str, Entity<'t>>;

/// What a global is known by on both sides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'t> {
    /// The function that is checked. `@src` calling itself is like `@tgt` calling itself.
    Own,
    /// A constant's content, and its name if it must be told from others with that content.
    Content(String, Option<&'t str>),
    Name(&'t str),
}

pub(super) fn entities(module: &Module) -> impl Iterator<Item = Entity<'_>> {
    let variables = module.globals.iter().map(|global| Entity::Variable(global));
    variables.chain(module.functions.iter().map(|function| Entity::Function(function)))
}

pub(super) fn symbols(module: &Module) -> Symbols<'_> {
    entities(module).map(|entity| (&**entity.name(), entity)).collect()
}

/// The symbols that a function names, and those that their initialisers lead to; also their bodies, if asked.
pub(super) fn named<'t>(
    unit: Unit<'t>,
    find: impl Fn(&str) -> Option<Entity<'t>>,
    with_bodies: bool,
) -> Vec<Entity<'t>> {
    let (mut found, mut seen, mut next) = (vec![Entity::Function(unit.function)], FxHashSet::default(), 0);
    while let Some(&entity) = found.get(next) {
        let mut visit = |name: &'t Name| found.extend(seen.insert(name).then(|| find(name)).flatten());
        match entity {
            Entity::Variable(global) => global.init.iter().for_each(|init| each_global(init, &mut visit)),
            Entity::Function(function) if next == 0 || with_bodies => {
                let operands = function.insts().flat_map(|inst| inst.op.operands()).chain(&function.personality);
                operands.for_each(|operand| each_global(operand, &mut visit));
            }
            Entity::Function(_) => {}
        }
        next += 1;
    }
    found.split_off(1)
}

/// Whether no one outside its module knows a global, and no one minds its address.
pub(super) fn is_anonymous(entity: Entity) -> bool {
    is_internal(entity.keywords()) && entity.has("unnamed_addr")
}

/// The content of a constant that may share its storage with another.
fn content(module: &Module, global: &Global) -> Option<String> {
    let is_plain = global.kind == GlobalKind::Constant
        && !is_replaceable(&global.keywords)
        && !is_interposable(module, &global.keywords)
        && !global.keywords.iter().any(|keyword| keyword.starts_with("thread_local"))
        && global.properties.is_empty();
    Some(format!("{} {}", global.address_space, global.init.as_ref().filter(|_| is_plain)?))
}

impl<'t> Globals<'t> {
    pub fn new(units: [Unit<'t>; 2], layout: &DataLayout) -> (Globals<'t>, [Names<'t>; 2]) {
        let mut globals = Globals { entities: Vec::new(), mergeable: FxHashSet::default() };
        let constants = globals.constant_keys(units, layout);
        let is_renamed = units[0].function.name != units[1].function.name;
        let all = (0..2).flat_map(|side| entities(units[side].module).map(move |entity| (side, entity))).map(
            |(side, entity)| {
                let key = match constants[side].get(&**entity.name()) {
                    Some(key) => key.clone(),
                    None if is_renamed && *entity.name() == units[side].function.name => Key::Own,
                    None => Key::Name(entity.name()),
                };
                (key, side, entity)
            },
        );
        let (all, mut names) =
            (all.sorted_by(|a, b| a.0.cmp(&b.0)).collect_vec(), [Names::default(), Names::default()]);
        for same in all.chunk_by(|a, b| a.0 == b.0) {
            let of = |wanted: usize| same.iter().filter(move |entry| entry.1 == wanted).map(|entry| entry.2);
            // Of merged constants, the one whose address matters stands for all.
            globals.entities.push([0, 1].map(|side| of(side).min_by_key(|&entity| is_anonymous(entity))));
            for &(_, side, entity) in same {
                names[side].insert(entity.name(), (globals.entities.len() - 1, entity));
            }
        }
        (globals, names)
    }

    /// The keys of the constants that the two functions may come to use.
    ///
    /// The source's constants with one content may all be merged, so they are taken to be the target's, if it has one
    /// that serves for all. Several of the target's need not be merged, so then each keeps its name.
    fn constant_keys(&mut self, units: [Unit<'t>; 2], layout: &DataLayout) -> [FxHashMap<&'t str, Key<'t>>; 2] {
        let by_name = units.map(|unit| symbols(unit.module));
        let used = (0..2).flat_map(|side| {
            let named = named(units[side], |name| by_name[side].get(name).copied(), true);
            named
                .into_iter()
                .filter_map(move |entity| Some((content(units[side].module, entity.as_variable()?)?, (side, entity))))
        });
        let mut keys = [FxHashMap::default(), FxHashMap::default()];
        for (text, members) in used.into_group_map() {
            let of = |side: usize| members.iter().filter(|one| one.0 == side).map(|one| one.1).collect_vec();
            let (mut ours, theirs) = (of(0), of(1));
            let is_known = |entity: &Entity| ours.iter().any(|other| other.name() == entity.name());
            let namesakes =
                theirs.iter().filter(|entity| !is_known(entity)).filter_map(|entity| by_name[0].get(&**entity.name()));
            let namesakes = namesakes.filter(|entity| {
                entity.as_variable().and_then(|global| content(units[0].module, global)).as_ref() == Some(&text)
            });
            let is_changed = !ours.is_empty() && (ours.len() != theirs.len() || !theirs.iter().all(is_known));
            ours.extend(namesakes.collect_vec());
            let align = |entity: &Entity| entity.as_variable().map(|global| alignment(layout, global));
            let serves = |one: &Entity| {
                let has_namesake = ours.iter().any(|other| other.name() == one.name());
                let stands_for = |other: &Entity| {
                    other.name() == one.name()
                        || is_anonymous(*other)
                            && align(other) <= align(one)
                            && lost_by_merging(units.map(|unit| unit.module), [*other, *one]).is_none()
                };
                (has_namesake || is_anonymous(*one)) && ours.iter().all(stands_for)
            };
            let is_merged = matches!(&theirs[..], [one] if serves(one));
            // The target may have used their sameness, and then dropped them all.
            let has_like = !theirs.is_empty() || ours.len() > 1;
            if !is_merged && is_changed && has_like && ours.iter().any(|one| one.has("unnamed_addr")) {
                self.mergeable.extend(ours.iter().map(|entity| &**entity.name()));
            }
            for (side, entity) in ours.iter().map(|one| (0, one)).chain(theirs.iter().map(|one| (1, one))) {
                let name = &**entity.name();
                let is_free = by_name.iter().filter_map(|all| all.get(name)).all(|&one| is_anonymous(one));
                if is_free || is_merged && ours.len() > 1 {
                    keys[side].insert(name, Key::Content(text.clone(), (!is_merged).then_some(name)));
                }
            }
        }
        keys
    }

    /// Each as the source has it, or else as the target does.
    pub fn entities(&self) -> Vec<Entity<'t>> {
        self.entities.iter().filter_map(|[ours, theirs]| ours.or(*theirs)).collect()
    }

    pub(super) fn both(&self, index: usize) -> [Option<Entity<'t>>; 2] {
        self.entities[index]
    }

    pub(super) fn may_have_been_merged(&self, entity: Entity) -> bool {
        self.mergeable.contains(&**entity.name())
    }
}
