//! What `!tbaa`, `!alias.scope` and `!noalias` say of an access, numbered by content, and when two such tags keep accesses apart.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What an access's metadata says. The same in every run if the metadata says the same.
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

impl Tags {
    pub fn parts(&self) -> Vec<Tag> {
        let ty = self.tbaa.iter().map(|tag| Tag::Type(tag.path.clone()));
        let within = (!self.scopes.is_empty()).then(|| Tag::Within(self.scopes.clone()));
        ty.chain(within).chain(self.noalias.iter().copied().map(Tag::Outside)).collect()
    }
}

/// One thing that alias metadata says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Type(Vec<(TypeId, u64)>),
    Within(Vec<Scope>),
    Outside(Scope),
}

/// What promises that two accesses are apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separation {
    Types,
    Scopes,
    Parameter,
}

impl std::fmt::Display for Separation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Separation::Types => "`!tbaa`",
            Separation::Scopes => "`!noalias`",
            Separation::Parameter => "`noalias`",
        })
    }
}

/// A type descriptor, numbered by its content.
pub type TypeId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TypeTag {
    /// From the base type down to the root, with the offset of the access in each.
    pub path: Vec<(TypeId, u64)>,
    /// The access type and its ancestors.
    pub ancestors: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scope {
    pub domain: usize,
    pub scope: usize,
    /// How often the scope had been declared. Each declaration starts a new one.
    pub instance: u32,
}

#[derive(Default)]
pub struct AliasTags {
    tags: Vec<Tags>,
    interned: FxHashMap<Tags, AliasId>,
    pub types: FxHashMap<(String, Vec<(TypeId, u64)>), TypeId>,
    /// The fields of each type; a scalar's one field is its parent.
    pub fields: Vec<Vec<(TypeId, u64)>>,
    verdicts: RefCell<FxHashMap<(AliasId, AliasId), Option<Separation>>>,
}

impl AliasTags {
    /// The separate things that some tags say.
    pub fn parts(&self, id: AliasId) -> Vec<Tag> {
        self.get(id).map(Tags::parts).unwrap_or_default()
    }

    fn get(&self, id: AliasId) -> Option<&Tags> {
        self.tags.get(id.0.checked_sub(1)? as usize)
    }

    pub(crate) fn intern(&mut self, tags: Tags) -> AliasId {
        if tags == Tags::default() {
            return AliasId::NONE;
        }
        *self.interned.entry(tags).or_insert_with_key(|tags| {
            self.tags.push(tags.clone());
            AliasId(self.tags.len() as u32)
        })
    }

    /// Whether an access has a `!tbaa` type that can be told from some other.
    pub fn is_typed(&self, id: AliasId) -> bool {
        self.get(id).is_some_and(|tags| tags.tbaa.is_some())
    }

    /// Whether the type of `general` aliases all that the type of `specific` does.
    pub fn generalises(&self, general: AliasId, specific: AliasId) -> bool {
        let path = |id| Some(&self.get(id)?.tbaa.as_ref()?.path);
        path(general).is_none_or(|general| path(specific).is_some_and(|specific| specific.ends_with(general)))
    }

    /// The kind of metadata by which two accesses are apart, if there is one.
    pub fn are_disjoint(&self, a: AliasId, b: AliasId) -> Option<Separation> {
        let (x, y) = (self.get(a)?, self.get(b)?);
        *self.verdicts.borrow_mut().entry((a, b)).or_insert_with(|| {
            if x.tbaa.as_ref().zip(y.tbaa.as_ref()).is_some_and(|(x, y)| !types_may_alias(x, y)) {
                Some(Separation::Types)
            } else {
                (excludes(x, y) || excludes(y, x)).then_some(Separation::Scopes)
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
