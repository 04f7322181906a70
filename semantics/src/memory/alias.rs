//! Promises that accesses do not overlap: `noalias` parameters, `!tbaa`, and `!alias.scope` with `!noalias`.
//!
//! Two accesses that are promised to be apart, of which one writes, are undefined if they overlap. Reads rely on that
//! to skip writes; the checker asks for the condition of each pair that it needs.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Attachment, Inst, Metadata, Module, Op};
use tv_term::Term;

use crate::annotations::metadata::attached;
use crate::promise::{Promise, Promised, Standing};
use crate::run::Run;
use crate::world::tags::{AliasId, AliasTags, Scope, Separation, Tags, TypeId, TypeTag};

/// How deep a type descriptor may nest.
const MAX_DEPTH: usize = 64;

/// One run's view of its own metadata.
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

/// Whether a `!tbaa` tag says that no one ever writes the memory.
pub(crate) fn is_immutable(module: &Module, tag: &Metadata) -> bool {
    let items = module.tuple(tag).unwrap_or_default();
    let flag = match items.first().and_then(|base| module.tuple(base)) {
        None => 2,
        // The format with sizes has the size of the access first.
        Some([Metadata::Ref(_), Metadata::Value(_), _, ..]) => 4,
        Some(_) => 3,
    };
    items.len() == flag + 1 && number(items.get(flag)).is_some_and(|immutable| immutable != 0)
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
            // A scalar in the format with sizes. Its structures are not read.
            [Metadata::Ref(_), Metadata::Value(_), Metadata::String(name)] => (format!("\0{name}"), &items[..1]),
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

    /// An instruction's tags, and what its metadata says beyond them.
    pub fn tags_of(&mut self, run: &mut Run, inst: &Inst) -> (AliasId, Vec<Promise>) {
        let (mut found, mut unclear, module) = (Tags::default(), Vec::new(), run.module);
        for Attachment { kind, node } in &inst.metadata {
            match &**kind {
                "tbaa" => {
                    found.tbaa = self.type_tag(&mut run.w.memory.tags, module, node);
                    // Only a load gives immutability a meaning.
                    if found.tbaa.is_none() || is_immutable(module, node) && !matches!(inst.op, Op::Load { .. }) {
                        let text = format!("!tbaa {}", run.describe(node));
                        unclear.push(Promise::Annotation { opcode: inst.op.opcode().into(), text });
                    }
                }
                "alias.scope" => found.scopes = self.scopes(module, node),
                "noalias" => found.noalias = self.scopes(module, node),
                _ => {}
            }
        }
        let is_skipped = |scope: &Scope| {
            let guard = self.declared.get(&scope.scope).map_or(Term::TRUE, |latest| latest.1);
            guard != Term::TRUE && !run.paths.implies(run.state.path, guard)
        };
        let is_newer = attached(inst, "alias.scope").is_some_and(|list| has_flagged_domain(module, list));
        // A callee's scopes are new in each of its activations.
        if is_newer || found.scopes.iter().chain(&found.noalias).any(|scope| run.frame.depth > 0 || is_skipped(scope)) {
            let tbaa = found.tbaa.take();
            unclear.push(Promise::UnclearScopes(found.parts()));
            found = Tags { tbaa, ..Tags::default() };
        }
        (run.w.memory.tags.intern(found), unclear)
    }

    /// The fields of a copy's `!tbaa.struct`: each offset and size, with its tag.
    pub fn fields_of(&mut self, run: &mut Run, inst: &Inst) -> Vec<(u64, u64, AliasId)> {
        let items = attached(inst, "tbaa.struct").and_then(|node| run.module.tuple(node)).unwrap_or_default();
        let fields = items.chunks_exact(3).filter_map(|field| {
            let tbaa = self.type_tag(&mut run.w.memory.tags, run.module, &field[2]);
            Some((
                number(field.first())?,
                number(field.get(1))?,
                run.w.memory.tags.intern(Tags { tbaa, ..Tags::default() }),
            ))
        });
        fields.collect()
    }

    /// Called at the end. That a call keeps off an access which scopes separate from it is a promise of the access's.
    pub fn promise_apart_from_calls(&self, run: &mut Run) {
        let calls = self.of_calls.iter().copied().unique().collect_vec();
        for (tags, touch) in calls.into_iter().cartesian_product(&run.out.touches) {
            if run.w.memory.tags.are_disjoint(tags, touch.alias) == Some(Separation::Scopes) {
                let (promise, subject) =
                    (Promise::ApartFromCalls { tags, writes: touch.writes }, vec![touch.address, touch.size]);
                run.out.promises.push(Promised {
                    promise,
                    subject,
                    when: touch.guard,
                    at: touch.at,
                    standing: Standing::Relied,
                });
            }
        }
    }

    /// `llvm.experimental.noalias.scope.decl`.
    pub fn declare(&mut self, module: &Module, list: &Metadata, guard: Term) {
        for scope in self.scopes(module, list) {
            self.declared.insert(scope.scope, (scope.instance + 1, guard));
        }
    }
}

/// Whether one of the scopes has a domain with a flag set, by which a later LLVM may keep its scopes apart.
fn has_flagged_domain(module: &Module, list: &Metadata) -> bool {
    let scopes = module.tuple(list).unwrap_or_default().iter();
    let mut items = scopes.filter_map(|scope| module.tuple(module.tuple(scope)?.get(1)?)).flatten();
    items.any(|item| number(Some(item)) == Some(1))
}
