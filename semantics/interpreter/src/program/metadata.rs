//! Reads the metadata about aliasing. Type descriptors that are written alike are the same, even across modules.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_parser::ir::{Metadata, Module, Name};

use crate::memory::{Scope, TypeTag, TypeTagId};

/// Descriptors that nest deeper, or in a cycle, are taken to alias everything.
const DEEPEST_TYPE: u32 = 64;

/// A name, and the members with their offsets. The only member of a scalar is its parent.
type Descriptor = (Name, Vec<(u64, u32)>);

pub(super) struct Aliasing {
    pub tags: Rc<Vec<TypeTag>>,
    tag_ids: FxHashMap<(u32, u64), TypeTagId>,
    descriptors: Vec<Descriptor>,
    descriptor_ids: FxHashMap<Descriptor, u32>,
    /// By the address of a module of the program, and the number of a node.
    known: FxHashMap<(*const Module, u32), Option<u32>>,
}

impl Default for Aliasing {
    fn default() -> Aliasing {
        let (tag_ids, descriptors, descriptor_ids, known) = Default::default();
        Aliasing { tags: Rc::new(vec![TypeTag::default()]), tag_ids, descriptors, descriptor_ids, known }
    }
}

fn number(item: Option<&Metadata>) -> Option<u64> {
    if let Metadata::Value(operand) = item? { operand.as_u64() } else { None }
}

impl Aliasing {
    /// An access tag, and whether it says that the location is constant.
    pub fn type_tag(&mut self, module: &Module, node: &Metadata) -> (TypeTagId, bool) {
        self.try_type_tag(module, node).unwrap_or_default()
    }

    fn try_type_tag(&mut self, module: &Module, node: &Metadata) -> Option<(TypeTagId, bool)> {
        let items = module.tuple(node)?;
        let (base, access) = (self.descriptor(module, items.first()?, 0)?, self.descriptor(module, items.get(1)?, 0)?);
        let (offset, is_constant) = (number(items.get(2))?, number(items.get(3)) == Some(1));
        if let Some(&id) = self.tag_ids.get(&(base, offset)) {
            return Some((id, is_constant));
        }
        let parent = |&(ty, offset): &(u32, u64)| {
            let (start, member) = self.descriptors[ty as usize].1.iter().rfind(|(start, _)| *start <= offset)?;
            Some((*member, offset - start))
        };
        let [outer, inner] = [base, access].map(|ty| &self.descriptors[ty as usize].0);
        let name = if base == access { inner.clone() } else { format!("{inner} in {outer}").into() };
        let id = TypeTagId(self.tags.len() as u32);
        let path = std::iter::successors(Some((base, offset)), parent).collect();
        Rc::make_mut(&mut self.tags).push(TypeTag { name, path });
        self.tag_ids.insert((base, offset), id);
        Some((id, is_constant))
    }

    /// The fields of `!tbaa.struct`. There are none unless they are in order and apart.
    pub fn fields(&mut self, module: &Module, node: &Metadata) -> Vec<(u64, u64, TypeTagId)> {
        let small = |item| number(Some(item)).filter(|&number| number < 1 << 32);
        let items = module.tuple(node).unwrap_or_default().chunks_exact(3);
        let fields = items.filter_map(|field| {
            Some((small(&field[0])?, small(&field[1]).filter(|&size| size > 0)?, self.type_tag(module, &field[2]).0))
        });
        Some(fields.collect::<Vec<_>>()).filter(|all| all.is_sorted_by(|a, b| a.0 + a.1 <= b.0)).unwrap_or_default()
    }

    fn descriptor(&mut self, module: &Module, node: &Metadata, depth: u32) -> Option<u32> {
        let key = if let Metadata::Ref(id) = node { Some((std::ptr::from_ref(module), *id)) } else { None };
        if let Some(&known) = key.and_then(|key| self.known.get(&key)) {
            return known;
        }
        let id = self.read_descriptor(module, module.tuple(node).filter(|_| depth < DEEPEST_TYPE)?, depth);
        self.known.extend(key.map(|key| (key, id)));
        id
    }

    fn read_descriptor(&mut self, module: &Module, items: &[Metadata], depth: u32) -> Option<u32> {
        let (name, members) = match items {
            [] => (Name::default(), items),
            [Metadata::String(name), members @ ..] => (name.clone(), members),
            _ => return None,
        };
        let member =
            |pair: &[Metadata]| Some((number(pair.get(1)).unwrap_or(0), self.descriptor(module, &pair[0], depth + 1)?));
        let descriptor = (name, members.chunks(2).map(member).collect::<Option<_>>()?);
        Some(*self.descriptor_ids.entry(descriptor).or_insert_with_key(|descriptor| {
            self.descriptors.push(descriptor.clone());
            self.descriptors.len() as u32 - 1
        }))
    }
}

/// The scopes of a list. They are compared only within one function, so their numbers name them.
pub(super) fn scopes(module: &Module, list: &Metadata) -> Vec<Scope> {
    let scope = |node: &Metadata| match (node, module.tuple(node)?.get(1)?) {
        (Metadata::Ref(id), Metadata::Ref(domain)) => Some(Scope { id: *id, domain: *domain }),
        _ => None,
    };
    module.tuple(list).unwrap_or_default().iter().filter_map(scope).collect()
}

/// The intervals of a node in the form of `!range`.
pub(super) fn intervals(module: &Module, node: &Metadata) -> Vec<(u64, u64)> {
    let pairs = module.tuple(node).unwrap_or_default().chunks_exact(2);
    pairs.filter_map(|ends| number(ends.first()).zip(number(ends.get(1)))).collect()
}

/// Whether `!llvm.loop` has the property `llvm.loop.mustprogress`.
pub(super) fn must_progress(module: &Module, node: &Metadata) -> bool {
    let mut properties = module.tuple(node).unwrap_or_default().iter().filter_map(|item| module.tuple(item));
    properties.any(|items| matches!(items, [Metadata::String(name)] if &**name == "llvm.loop.mustprogress"))
}
