//! Promises that accesses do not overlap: `noalias` parameters, `!tbaa`, and `!alias.scope` with `!noalias`.
//!
//! Two accesses that are promised to be apart, of which one writes, are undefined if they overlap. Reads rely on that
//! to skip writes; the checker asks for the condition of each pair that it needs.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Inst, Metadata, Module, Type};
use tv_term::Term;

use super::provenance::{self, Origin};
use crate::behaviour::{At, Claim, Condition, Touch};
use crate::exec::Executor;
use crate::pair::Side;
use crate::step::Result;
use crate::world::World;

/// How deep a type descriptor may nest.
const MAX_DEPTH: usize = 64;
const BY_SCOPES: &str = "`!noalias`";

/// What an access's metadata says. The same on both sides if the metadata says the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AliasId(u32);

impl AliasId {
    pub const NONE: AliasId = AliasId(0);
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Tags {
    tbaa: Option<TypeTag>,
    scopes: Vec<Scope>,
    noalias: Vec<Scope>,
}

/// A type descriptor, numbered by its content.
type TypeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
struct TypeTag {
    /// From the base type down to the root, with the offset of the access in each.
    path: Vec<(TypeId, u64)>,
    /// The access type and its ancestors.
    ancestors: Vec<TypeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Scope {
    domain: usize,
    scope: usize,
    /// How often the scope had been declared. Each declaration starts a new one.
    instance: u32,
}

#[derive(Default)]
pub(crate) struct AliasTags {
    tags: Vec<Tags>,
    interned: FxHashMap<Tags, AliasId>,
    types: FxHashMap<(String, Vec<(TypeId, u64)>), TypeId>,
    /// The fields of each type; a scalar's one field is its parent.
    fields: Vec<Vec<(TypeId, u64)>>,
    verdicts: RefCell<FxHashMap<(AliasId, AliasId), Option<&'static str>>>,
}

/// One side's view of its own metadata.
#[derive(Default)]
pub(crate) struct AliasReader {
    types: FxHashMap<u32, TypeId>,
    tags: FxHashMap<u32, TypeTag>,
    /// Scopes and domains, numbered in the order in which they are met.
    numbers: FxHashMap<String, usize>,
    /// How often each scope has been declared, and the guard of its latest declaration.
    declared: FxHashMap<usize, (u32, Term)>,
    /// The tags of calls, whose accesses are not known.
    pub of_calls: Vec<AliasId>,
}

/// Two accesses overlap although they were promised not to.
pub struct Conflict {
    pub holds: Term,
    pub promise: &'static str,
    /// This side made the promise itself. Otherwise only the source did, and `tv` relied on it.
    pub own: bool,
}

impl AliasTags {
    /// The promises that some tags make, each in words that are the same on both sides.
    pub fn promises(&self, id: AliasId) -> Vec<String> {
        let Some(tags) = id.0.checked_sub(1).map(|index| &self.tags[index as usize]) else { return Vec::new() };
        let name = |scope: &Scope| format!("{}.{}", scope.scope, scope.instance);
        let types = tags
            .tbaa
            .iter()
            .map(|tag| format!("`!tbaa` type {}", tag.path.iter().map(|(ty, at)| format!("{ty}+{at}")).join(" in ")));
        let within =
            (!tags.scopes.is_empty()).then(|| format!("`!alias.scope` {}", tags.scopes.iter().map(name).join(", ")));
        types
            .chain(within)
            .chain(tags.noalias.iter().map(|scope| format!("`!noalias` scope {}", name(scope))))
            .collect()
    }

    /// The kind of metadata by which two accesses are apart, if there is one.
    pub fn are_disjoint(&self, a: AliasId, b: AliasId) -> Option<&'static str> {
        let get = |id: AliasId| self.tags.get(id.0.checked_sub(1)? as usize);
        let (x, y) = (get(a)?, get(b)?);
        *self.verdicts.borrow_mut().entry((a, b)).or_insert_with(|| {
            if x.tbaa.as_ref().zip(y.tbaa.as_ref()).is_some_and(|(x, y)| !types_may_alias(x, y)) {
                Some("`!tbaa`")
            } else {
                (excludes(x, y) || excludes(y, x)).then_some(BY_SCOPES)
            }
        })
    }
}

fn excludes(promiser: &Tags, other: &Tags) -> bool {
    let domains = other.scopes.iter().chunk_by(|scope| scope.domain);
    domains.into_iter().any(|(_, mut scopes)| scopes.all(|scope| promiser.noalias.contains(scope)))
}

/// <https://llvm.org/docs/LangRef.html#tbaa-metadata>
fn types_may_alias(a: &TypeTag, b: &TypeTag) -> bool {
    let Some(&common) = a.ancestors.iter().find(|ty| b.ancestors.contains(ty)) else { return true };
    let contains = |outer: &TypeTag, inner: &TypeTag| {
        if outer.path[0].0 == outer.ancestors[0] && outer.ancestors[0] == common {
            return Some(true);
        }
        let (base, offset) = inner.path[0];
        let &(_, at) = outer.path.iter().find(|step| step.0 == base)?;
        Some(at == offset || base == outer.ancestors[0] || base == inner.ancestors[0])
    };
    contains(a, b).or_else(|| contains(b, a)).unwrap_or(false)
}

fn number(node: Option<&Metadata>) -> Option<u64> {
    if let Metadata::Value(operand) = node? { operand.as_u64() } else { None }
}

impl AliasReader {
    fn type_id(&mut self, tags: &mut AliasTags, module: &Module, node: &Metadata, depth: usize) -> Option<TypeId> {
        let reference = if let Metadata::Ref(reference) = node { Some(*reference) } else { None };
        if let Some(&known) = reference.and_then(|reference| self.types.get(&reference)) {
            return Some(known);
        }
        let items = module.tuple(node).filter(|_| depth < MAX_DEPTH)?;
        let (name, members) = match items {
            [Metadata::String(name), members @ ..] => (name.to_string(), members),
            [] => (String::new(), items),
            // An anonymous root refers to itself.
            [first, ..] if first == node => (format!("\0{reference:?}"), &items[..0]),
            _ => return None,
        };
        let mut fields = Vec::new();
        for field in members.chunks(2).filter(|field| field[0] != Metadata::Null) {
            let offset = if members.len() == 2 { 0 } else { number(field.get(1)).unwrap_or(0) };
            fields.push((self.type_id(tags, module, &field[0], depth + 1)?, offset));
        }
        let id = *tags.types.entry((name, fields)).or_insert_with_key(|(_, fields)| {
            tags.fields.push(fields.clone());
            tags.fields.len() - 1
        });
        self.types.extend(reference.map(|reference| (reference, id)));
        Some(id)
    }

    fn type_tag(&mut self, tags: &mut AliasTags, module: &Module, node: &Metadata) -> Option<TypeTag> {
        let reference = if let Metadata::Ref(reference) = node { Some(*reference) } else { None };
        if let Some(known) = reference.and_then(|reference| self.tags.get(&reference)) {
            return Some(known.clone());
        }
        let (base, access, offset) = match module.tuple(node)? {
            [Metadata::String(_), ..] => (node, node, 0),
            [base, access, offset, ..] => (base, access, number(Some(offset))?),
            _ => return None,
        };
        let (base, access) = (self.type_id(tags, module, base, 0)?, self.type_id(tags, module, access, 0)?);
        let field_at = |&(ty, offset): &(TypeId, u64)| {
            tags.fields[ty].iter().rfind(|field| field.1 <= offset).map(|&(field, start)| (field, offset - start))
        };
        let path = std::iter::successors(Some((base, offset)), field_at).collect();
        let ancestors = std::iter::successors(Some((access, 0)), field_at).map(|step| step.0).collect();
        let tag = TypeTag { path, ancestors };
        self.tags.extend(reference.map(|reference| (reference, tag.clone())));
        Some(tag)
    }

    fn number(&mut self, module: &Module, node: &Metadata) -> usize {
        let key = match module.tuple(node) {
            Some([Metadata::String(name), ..]) => format!("{name:?}"),
            _ => format!("{node:?}"),
        };
        let next = self.numbers.len();
        *self.numbers.entry(key).or_insert(next)
    }

    fn scopes(&mut self, module: &Module, list: &Metadata) -> Vec<Scope> {
        let nodes = module.tuple(list).unwrap_or_default().iter();
        let scopes = nodes.filter_map(|node| {
            let (domain, scope) = (self.number(module, module.tuple(node)?.get(1)?), self.number(module, node));
            Some(Scope { domain, scope, instance: self.declared.get(&scope).map_or(0, |latest| latest.0) })
        });
        scopes.sorted().collect()
    }

    /// `llvm.experimental.noalias.scope.decl`.
    pub fn declare(&mut self, module: &Module, list: &Metadata, guard: Term) {
        for scope in self.scopes(module, list) {
            self.declared.insert(scope.scope, (scope.instance + 1, guard));
        }
    }
}

impl Executor<'_, '_> {
    pub(crate) fn alias_of(&mut self, inst: &Inst) -> Result<AliasId> {
        let mut found = Tags::default();
        for attachment in &inst.metadata {
            let (module, node) = (self.module, &attachment.node);
            match &*attachment.kind {
                "tbaa" => {
                    found.tbaa = self.alias.type_tag(&mut self.w.memory.tags, module, node);
                    if found.tbaa.is_none() {
                        self.claim(
                            Term::TRUE,
                            format!("`!tbaa {}`, in the format with sizes", self.describe(node, 4)),
                            &[],
                        );
                        continue;
                    }
                    let items = module.tuple(node).unwrap_or_default();
                    let flag = if matches!(items[0], Metadata::String(_)) { 2 } else { 3 };
                    if number(items.get(flag)).is_some_and(|immutable| immutable != 0) {
                        self.claim(Term::TRUE, "a `!tbaa` tag that calls memory immutable", &[]);
                    }
                }
                "alias.scope" => found.scopes = self.alias.scopes(module, node),
                "noalias" => found.noalias = self.alias.scopes(module, node),
                _ => {}
            }
        }
        let is_skipped = |scope: &&Scope| {
            let guard = self.alias.declared.get(&scope.scope).map_or(Term::TRUE, |latest| latest.1);
            guard != Term::TRUE && !self.paths.implies(self.state.path, guard)
        };
        let scopes = || found.scopes.iter().chain(&found.noalias);
        // A callee's scopes are new in each of its activations.
        let unclear = match (self.frame.depth > 0 && scopes().next().is_some(), scopes().find(is_skipped)) {
            (true, _) => Some(format!("alias scopes within `@{}`", self.frame.plan.function.name)),
            (_, skipped) => skipped.map(|_| {
                let [within, without] =
                    [&found.scopes, &found.noalias].map(|all| all.iter().map(|one| one.scope).join(", "));
                format!("the alias scopes ({within}) and ({without}), of which some path skips a declaration")
            }),
        };
        if let Some(what) = unclear {
            self.claim(Term::TRUE, what, &[]);
            found = Tags { tbaa: found.tbaa, ..Tags::default() };
        }
        if found == Tags::default() {
            return Ok(AliasId::NONE);
        }
        let tags = &mut self.w.memory.tags;
        Ok(*tags.interned.entry(found).or_insert_with_key(|found| {
            tags.tags.push(found.clone());
            AliasId(tags.tags.len() as u32)
        }))
    }
}

impl Executor<'_, '_> {
    /// Called at the end. That a call keeps off an access which scopes separate from it is a promise of the access's.
    pub(crate) fn promise_apart_from_calls(&mut self) {
        let (tags, calls) = (&self.w.memory.tags, self.alias.of_calls.iter().copied().unique().collect_vec());
        for (call, touch) in calls.into_iter().cartesian_product(&self.out.touches) {
            if tags.are_disjoint(call, touch.alias) == Some(BY_SCOPES) {
                let reason = format!("an access that is apart from a call with {}", tags.promises(call).join(", "));
                let made = Condition { holds: touch.guard, at: touch.at, reason: reason.into(), needs_undef: false };
                self.out.claims.push(Claim { made, about: vec![touch.address] });
            }
        }
    }
}

impl World<'_> {
    /// The tags of the parameters whose bytes `side` promises that no other pointer accesses.
    fn exclusive_tags(&self, side: Side) -> impl Iterator<Item = u32> {
        let constant = |ty: &Type| matches!(ty, Type::Ptr(space) if self.pair.spaces.is_constant(*space));
        let params = self.pair.unit(side).function.params.iter();
        (1..)
            .zip(params)
            .filter(move |(_, param)| param.attrs.has("noalias") || constant(&param.ty))
            .map(|(tag, _)| tag)
    }

    /// The target's accesses to its caller's memory, each with when its `!tbaa` is more specific than that of any of the
    /// source's. The caller's own accesses could be in conflict with them. With `by_run`, a store needs its like in
    /// the same run.
    pub fn with_new_types(&self, src: &[Touch], tgt: &[Touch], by_run: bool) -> Vec<(Term, At)> {
        let t = self.t;
        let tag = |alias: AliasId| self.memory.tags.tags.get(alias.0.checked_sub(1)? as usize)?.tbaa.as_ref();
        let known = src.iter().map(|touch| (touch.alias, touch.guard)).unique().into_group_map();
        let known = known
            .iter()
            .sorted_by_key(|(alias, _)| alias.0)
            .filter_map(|(&alias, guards)| Some((tag(alias)?, guards)))
            .collect_vec();
        let is_new = |touch: &Touch| {
            let new = tag(touch.alias).filter(|_| provenance::is_local(t, touch.provenance) != Term::TRUE)?;
            let guards =
                known.iter().filter(|old| old.0.path.ends_with(&new.path)).flat_map(|old| old.1.iter().copied());
            let suffices = |guard| !(by_run && touch.writes) || guard == touch.guard;
            (!guards.clone().any(suffices)).then(|| (t.and(touch.guard, t.not(t.any(guards))), touch.at))
        };
        tgt.iter().filter_map(is_new).collect()
    }

    /// Whether an access of either side can be in a conflict.
    pub fn makes_promises(&self, touches: &[Touch]) -> bool {
        touches.iter().any(|touch| touch.alias != AliasId::NONE)
            || [Side::Src, Side::Tgt].into_iter().any(|side| self.exclusive_tags(side).next().is_some())
    }

    /// When two accesses by `side` break a promise.
    pub fn conflict(&mut self, side: Side, a: &Touch, b: &Touch) -> Option<Conflict> {
        let t = self.t;
        if !(a.writes || b.writes) || a.at.step == b.at.step && a.alias == b.alias && a.provenance == b.provenance {
            return None;
        }
        let same_instruction = a.at.step == b.at.step && a.at.span.start == b.at.span.start;
        let by_metadata = self.memory.tags.are_disjoint(a.alias, b.alias).filter(|_| !same_instruction);
        let (ours, theirs) = (self.origins(a.provenance), self.origins(b.provenance));
        let local =
            |origin: &Origin| origin.block.is_some_and(|block| block >= provenance::LOCAL) && *origin != Origin::ANY;
        let may_meet =
            |(x, y): (&Origin, &Origin)| x == y || *x == Origin::ANY || *y == Origin::ANY || !(local(x) || local(y));
        if !ours.iter().cartesian_product(theirs.iter()).any(may_meet)
            || self.other_blocks(Some(a.provenance), Some(b.provenance))
        {
            return None;
        }
        let by_parameter = |side| {
            let tags = [a, b].map(|touch| provenance::tag(t, touch.provenance));
            let mentioned =
                |tag: &u32| ours.iter().chain(theirs.iter()).any(|origin| origin.tag == *tag || *origin == Origin::ANY);
            let differs = |tag: u32| {
                tags.map(|ours| t.eq(ours, t.int(t.width(ours), tag.into()))).into_iter().reduce(|x, y| t.xor(x, y))
            };
            let made = t.or(provenance::is_from_integer(t, a.provenance), provenance::is_from_integer(t, b.provenance));
            t.and(t.any(self.exclusive_tags(side).filter(mentioned).filter_map(differs)), t.not(made))
        };
        let (promised, promise, own) = match (by_metadata, by_parameter(side), by_parameter(Side::Src)) {
            (Some(kind), _, _) => (Term::TRUE, kind, true),
            (None, own, relied) => (t.or(own, relied), "`noalias`", t.or(own, relied) == own),
        };
        if promised == Term::FALSE {
            return None;
        }
        let blocks = [a, b].map(|touch| provenance::block(t, touch.provenance));
        // An address may be used again once its allocation has been freed.
        let by_address = t.all([a, b].map(|touch| t.not(provenance::is_local(t, touch.provenance))));
        let together = t.or(t.eq(blocks[0], blocks[1]), t.and(by_address, t.bool(a.frees == b.frees)));
        let near = crate::memory::overlap(t, (a.address, a.size), (b.address, b.size));
        let holds = t.all([a.guard, b.guard, promised, together, near]);
        (holds != Term::FALSE).then_some(Conflict { holds, promise, own })
    }
}
