//! Promises that accesses do not overlap: `noalias` parameters, `!tbaa`, and `!alias.scope` with `!noalias`.
//!
//! Two accesses that are promised to be apart, of which one writes, are undefined if they overlap. Reads rely on that
//! to skip writes; the checker asks for the condition of each pair that it needs.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Inst, Metadata, Module};
use tv_term::Term;

use super::Memory;
use crate::behaviour::{Claim, Condition};
use crate::run::Run;
use crate::step::Result;
use crate::world::tags::{AliasId, AliasTags, BY_SCOPES, Scope, Tags, TypeId, TypeTag};

/// How deep a type descriptor may nest.
const MAX_DEPTH: usize = 64;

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

impl Memory {
    pub(crate) fn alias_of(&mut self, run: &mut Run, inst: &Inst) -> Result<AliasId> {
        let mut found = Tags::default();
        for attachment in &inst.metadata {
            let (module, node) = (run.module, &attachment.node);
            match &*attachment.kind {
                "tbaa" => {
                    found.tbaa = self.alias.type_tag(&mut run.w.memory.tags, module, node);
                    if found.tbaa.is_none() {
                        run.claim(
                            Term::TRUE,
                            format!("`!tbaa {}`, in the format with sizes", run.describe(node, 4)),
                            &[],
                        );
                        continue;
                    }
                    let items = module.tuple(node).unwrap_or_default();
                    let flag = if matches!(items[0], Metadata::String(_)) { 2 } else { 3 };
                    if number(items.get(flag)).is_some_and(|immutable| immutable != 0) {
                        run.claim(Term::TRUE, "a `!tbaa` tag that calls memory immutable", &[]);
                    }
                }
                "alias.scope" => found.scopes = self.alias.scopes(module, node),
                "noalias" => found.noalias = self.alias.scopes(module, node),
                _ => {}
            }
        }
        let is_skipped = |scope: &&Scope| {
            let guard = self.alias.declared.get(&scope.scope).map_or(Term::TRUE, |latest| latest.1);
            guard != Term::TRUE && !run.paths.implies(run.state.path, guard)
        };
        let scopes = || found.scopes.iter().chain(&found.noalias);
        // A callee's scopes are new in each of its activations.
        let unclear = match (run.frame.depth > 0 && scopes().next().is_some(), scopes().find(is_skipped)) {
            (true, _) => Some(format!("alias scopes within `@{}`", run.frame.plan.function.name)),
            (_, skipped) => skipped.map(|_| {
                let [within, without] =
                    [&found.scopes, &found.noalias].map(|all| all.iter().map(|one| one.scope).join(", "));
                format!("the alias scopes ({within}) and ({without}), of which some path skips a declaration")
            }),
        };
        if let Some(what) = unclear {
            run.claim(Term::TRUE, what, &[]);
            found = Tags { tbaa: found.tbaa, ..Tags::default() };
        }
        if found == Tags::default() {
            return Ok(AliasId::NONE);
        }
        let tags = &mut run.w.memory.tags;
        Ok(*tags.interned.entry(found).or_insert_with_key(|found| {
            tags.tags.push(found.clone());
            AliasId(tags.tags.len() as u32)
        }))
    }

    /// Called at the end. That a call keeps off an access which scopes separate from it is a promise of the access's.
    pub(crate) fn promise_apart_from_calls(&mut self, run: &mut Run) {
        let (tags, calls) = (&run.w.memory.tags, self.alias.of_calls.iter().copied().unique().collect_vec());
        for (call, touch) in calls.into_iter().cartesian_product(&run.out.touches) {
            if tags.are_disjoint(call, touch.alias) == Some(BY_SCOPES) {
                let reason = format!("an access that is apart from a call with {}", tags.promises(call).join(", "));
                let made = Condition { holds: touch.guard, at: touch.at, reason: reason.into(), needs_undef: false };
                run.out.claims.push(Claim { made, about: vec![touch.address] });
            }
        }
    }
}
