//! What `!tbaa`, `!alias.scope` and `!noalias` say of an access, numbered by content, and when two such tags keep accesses apart.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) const BY_SCOPES: &str = "`!noalias`";

/// What an access's metadata says. The same on both sides if the metadata says the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AliasId(pub(crate) u32);

impl AliasId {
    pub const NONE: AliasId = AliasId(0);
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tags {
    pub tbaa: Option<TypeTag>,
    pub scopes: Vec<Scope>,
    pub noalias: Vec<Scope>,
}

/// A type descriptor, numbered by its content.
pub(crate) type TypeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TypeTag {
    /// From the base type down to the root, with the offset of the access in each.
    pub path: Vec<(TypeId, u64)>,
    /// The access type and its ancestors.
    pub ancestors: Vec<TypeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Scope {
    pub domain: usize,
    pub scope: usize,
    /// How often the scope had been declared. Each declaration starts a new one.
    pub instance: u32,
}

#[derive(Default)]
pub(crate) struct AliasTags {
    pub tags: Vec<Tags>,
    pub interned: FxHashMap<Tags, AliasId>,
    pub types: FxHashMap<(String, Vec<(TypeId, u64)>), TypeId>,
    /// The fields of each type; a scalar's one field is its parent.
    pub fields: Vec<Vec<(TypeId, u64)>>,
    verdicts: RefCell<FxHashMap<(AliasId, AliasId), Option<&'static str>>>,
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

pub(crate) fn excludes(promiser: &Tags, other: &Tags) -> bool {
    let domains = other.scopes.iter().chunk_by(|scope| scope.domain);
    domains.into_iter().any(|(_, mut scopes)| scopes.all(|scope| promiser.noalias.contains(scope)))
}

/// <https://llvm.org/docs/LangRef.html#tbaa-metadata>
pub(crate) fn types_may_alias(a: &TypeTag, b: &TypeTag) -> bool {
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
