//! The differences between two modules that belong to no function: what they export, run at start-up, and tell the linker.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{CastOp, Function, Global, GlobalKind, Metadata, Module, Name, Op, Operand, Type, Value};
use tv_parser::{DataLayout, spelled};
use tv_semantics::annotations::known::as_known;
use tv_semantics::annotations::linkage::is_discardable;
use tv_semantics::annotations::metadata::describe;
use tv_semantics::{Entity, Unit, is_internal};

use super::entities::{Symbols, entities, is_anonymous, symbols};
use super::symbols::{gives_up_address, header_change, lost_by_merging, new_claim, storage_change};
use super::uses::each_global;

/// The named metadata and module flags that only describe the program to people and tools.
const HINTS: &[&str] = &[
    "llvm.ident",
    "llvm.commandline",
    "llvm.dbg.cu",
    "llvm.debugify",
    "llvm.mir.debugify",
    "llvm.pseudo_probe_desc",
    "llvm.stats",
    "Debug Info Version",
    "Dwarf Version",
    "CodeView",
    "debug-info-assignment-tracking",
    "ProfileSummary",
    "CSProfileSummary",
    "CG Profile",
];

/// The name of a change that is to no symbol.
const WHOLE: &str = "module";

/// One difference that no comparison of functions covers.
pub struct ModuleChange {
    /// The symbol's, or `module`.
    pub name: Name,
    pub message: String,
}

/// What differs between two modules outside their functions, with at most one change for each name.
pub fn module_changes(src: &Module, tgt: &Module) -> Vec<ModuleChange> {
    let triple = src.triple.as_ref().or(tgt.triple.as_ref()).map_or("", |triple| triple);
    let [src, tgt] = [src, tgt].map(|module| as_known(module, triple));
    let modules = [&*src, &*tgt];
    let layout = DataLayout::of(if src.data_layout.is_some() { &src } else { &tgt });
    let mut walk = Walk { modules, symbols: modules.map(symbols), layout, seen: FxHashSet::default() };
    let is_root = |entity: &Entity| entity.is_defined() && (!is_internal(entity.keywords()) || is_gathered(*entity));
    let roots = modules.into_iter().flat_map(entities).filter(is_root);
    let changes = roots
        .map(Entity::name)
        .unique()
        .filter_map(|name| Some(ModuleChange { name: name.clone(), message: walk.root(name)? }));
    settings_change(modules)
        .map(|message| ModuleChange { name: WHOLE.into(), message })
        .into_iter()
        .chain(changes)
        .collect()
}

fn settings_change(modules: [&Module; 2]) -> Option<String> {
    let [before, after] = modules.map(|module| {
        let parts = module.triple.iter().flat_map(|triple| triple.split('-'));
        parts.filter(|part| !matches!(*part, "" | "unknown" | "pc")).collect_vec()
    });
    if !before.is_empty() && !after.is_empty() && before != after {
        return Some("a change of target triple".into());
    }
    if !modules
        .map(|module| module.directives.iter().filter(|line| line.starts_with("module")).collect_vec())
        .iter()
        .all_equal()
    {
        return Some("a change to `module asm`".into());
    }
    let [before, after] = modules.map(settings);
    let changed = before.iter().chain(&after).find(|setting| !before.contains(setting) || !after.contains(setting))?;
    Some(format!("a change to {}", changed.0))
}

/// Each module flag and each other list of named metadata, with its content.
fn settings(module: &Module) -> Vec<(String, String)> {
    let blank = Function::new("", Type::Void, []);
    let text =
        |nodes: &[Metadata]| nodes.iter().map(|node| describe(Unit { module, function: &blank }, node)).join(", ");
    let mut all = Vec::new();
    for (name, nodes) in
        module.named_metadata.iter().filter(|(name, nodes)| !HINTS.contains(&&***name) && !nodes.is_empty())
    {
        if &**name != "llvm.module.flags" {
            all.push((format!("`!{name}`"), text(nodes)));
            continue;
        }
        for flag in nodes {
            // LLVM upgrades how a flag is merged as it reads it.
            if let Some([_, Metadata::String(key), value @ ..]) = module.tuple(flag) {
                all.extend((!HINTS.contains(&&**key)).then(|| (format!("the module flag \"{key}\""), text(value))));
            }
        }
    }
    all
}

/// Compares exported symbols, and all that their initialisers lead to.
struct Walk<'t> {
    modules: [&'t Module; 2],
    symbols: [Symbols<'t>; 2],
    layout: DataLayout,
    seen: FxHashSet<[Name; 2]>,
}

impl<'t> Walk<'t> {
    fn root(&mut self, name: &Name) -> Option<String> {
        let both = self.symbols.each_ref().map(|symbols| symbols.get(&**name).copied());
        let shown = spelled('@', name);
        let defined = both.map(|entity| entity.filter(|entity| entity.is_defined()));
        match defined {
            _ if matches!(&**name, "llvm.used" | "llvm.compiler.used") => self.lost_use(name),
            [Some(ours), None] if is_needed_by_comdat(self.modules, ours) => {
                Some(format!("the loss of `{shown}` from a comdat that stays"))
            }
            // Functions are paired with each other, and a list without entries says nothing.
            _ if defined.into_iter().flatten().all(|one| one.as_function().is_some() || is_empty_list(one)) => None,
            [Some(ours), None] => (!is_discardable(ours.keywords())).then(|| format!("the loss of `{shown}`")),
            [None, Some(theirs)] if both[0].is_none() && is_inert(theirs) => None,
            [None, _] => Some(format!("the new definition of `{shown}`")),
            [Some(_), Some(_)] => self.compare([name.clone(), name.clone()]),
        }
    }

    /// These lists are sets. They may grow, and `llvm.used` says all that the other does.
    fn lost_use(&mut self, list: &str) -> Option<String> {
        let members = |side: usize, list: &str| {
            let mut names = Vec::new();
            let init: Option<&'t Operand> =
                self.symbols[side].get(list).and_then(|list| list.as_variable()?.init.as_ref());
            init.into_iter().for_each(|init| each_global(init, &mut |name| names.push(name)));
            names
        };
        let (before, after) = (members(0, list), [members(1, list), members(1, "llvm.used")].concat());
        before.into_iter().find_map(|name| match after.contains(&name) {
            true => self.compare([name.clone(), name.clone()]),
            false => Some(format!("the loss of `{}` from `@{list}`", spelled('@', name))),
        })
    }

    fn compare(&mut self, first: [Name; 2]) -> Option<String> {
        let mut work = vec![(first, false)];
        while let Some((names, is_held)) = work.pop() {
            let [Some(ours), Some(theirs)] = [0, 1].map(|side| self.symbols[side].get(&*names[side]).copied()) else {
                continue;
            };
            let of = |what: &str| Some(format!("{what} of `{}`", spelled('@', ours.name())));
            if gives_up_address([ours, theirs], || is_held) {
                return of("the new `unnamed_addr`");
            }
            if !self.seen.insert(names) {
                continue;
            }
            let symbols = &self.symbols;
            let mut matches = |ours: &Name, theirs: &Name| {
                work.push(([ours.clone(), theirs.clone()], true));
                let is_mergeable = |one: &Entity| {
                    is_anonymous(*one) && one.as_variable().is_some_and(|one| one.kind == GlobalKind::Constant)
                };
                ours == theirs || symbols[0].get(&**ours).is_some_and(is_mergeable)
            };
            let change = match (ours, theirs) {
                (Entity::Variable(a), Entity::Variable(b)) => {
                    let mut a = a.clone();
                    if let (Some(ours), Some(theirs)) = (&mut a.init, &b.init) {
                        *ours = without_dead_labels(self.modules[1], ours, theirs);
                    }
                    storage_change((self.modules[0], &self.layout), [&a, b], &mut matches)
                        .map(|what| format!("a change to the {what}"))
                }
                (Entity::Function(a), Entity::Function(b)) => new_claim([a, b]),
                _ => Some("a change to the kind".into()),
            };
            let header = || match ours.name() == theirs.name() {
                true => header_change(self.modules, [ours, theirs]),
                false => lost_by_merging(self.modules, [ours, theirs]),
            };
            if let Some(what) = change.or_else(header) {
                return of(&what);
            }
        }
        None
    }
}

fn is_empty_list(entity: Entity) -> bool {
    let is_empty = |init: &Operand| matches!(&init.ty, Type::Array(array) if array.len == 0);
    entity.has("appending") && entity.as_variable().is_some_and(|list| list.init.iter().all(is_empty))
}

/// Whether a program may come upon a variable without naming it, as it does upon those in `.init_array`.
fn is_gathered(entity: Entity) -> bool {
    let is_section = |property: &Name| property.starts_with("section") && !property.ends_with("\"llvm.metadata\"");
    entity.as_variable().is_some_and(|global| global.properties.iter().any(is_section))
}

/// Whether a variable does nothing for a program that does not name it.
fn is_inert(entity: Entity) -> bool {
    let is_plain = |global: &Global| {
        matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant)
            && global.attrs.0.is_empty()
            && global.properties.is_empty()
            && !global.name.starts_with("llvm.")
    };
    is_discardable(entity.keywords()) && !is_gathered(entity) || entity.as_variable().is_some_and(is_plain)
}

/// Whether the target keeps the comdat of an exported definition of the source. The linker may then choose that group,
/// and other modules expect all of its members.
pub fn is_needed_by_comdat([src, tgt]: [&Module; 2], ours: Entity) -> bool {
    let group = |module: &Module, entity: Entity| {
        let comdat = module.comdat(entity.name(), entity.properties()).map(|(name, _)| name);
        comdat.filter(|_| entity.is_defined() && !is_internal(entity.keywords()))
    };
    group(src, ours).is_some_and(|own| entities(tgt).any(|theirs| group(tgt, theirs).as_ref() == Some(&own)))
}

/// The source's constant, with the target's entry for each label that no longer matters. LLVM writes the address 1 for a
/// deleted block. That shows nowhere if its function neither jumps through a pointer nor names a label.
fn without_dead_labels(tgt: &Module, ours: &Operand, theirs: &Operand) -> Operand {
    let uses_labels = |op: &Op| {
        matches!(op, Op::Other(_) | Op::CallBr { .. })
            || op
                .operands()
                .iter()
                .any(|one| matches!(one.value, Value::Other(_) | Value::Expr(_) | Value::Aggregate(_)))
    };
    let is_dead = |label: &str| {
        let owns = |name: &Name| label.starts_with(&format!("blockaddress({},", spelled('@', name)));
        tgt.functions.iter().any(|function| owns(&function.name) && !function.insts().any(|inst| uses_labels(&inst.op)))
    };
    let is_one = |op: &Op| matches!(op, Op::Cast { op: CastOp::IntToPtr, value, .. } if value.as_u64() == Some(1));
    match (&ours.value, &theirs.value) {
        (Value::Other(label), Value::Expr(op)) if is_one(op) && is_dead(label) => theirs.clone(),
        (Value::Aggregate(before), Value::Aggregate(after)) if ours.ty == theirs.ty => {
            let entries = before.iter().zip(after.iter()).map(|(ours, theirs)| without_dead_labels(tgt, ours, theirs));
            Operand { value: Value::Aggregate(entries.collect()), ..ours.clone() }
        }
        _ => ours.clone(),
    }
}
