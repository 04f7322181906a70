//! What an access says of the others that it may overlap: its type, its alias scopes, and where its pointer comes from.
//!
//! Two accesses with *disjoint* tags, one of them a write, do not overlap in a run that is defined. Only the source's
//! tags are ever relied on. Those of the target are promises, each of which must follow from one of the source's.

use rustc_hash::FxHashSet;
use tv_parser::ir::{Attachment, Name};

use crate::metadata::{Meta, Nodes};
use crate::table::Table;
use crate::{Gap, Result, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tag(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Local(u32),
    NoAlias(u32),
    Param(u32),
    Variable(Name),
    /// What a `noalias` call has returned, by the number of its symbol.
    Fresh(u32),
    /// What any `noalias` call of this function has returned.
    Heap,
    /// Any global constant.
    Constant,
}

/// What a pointer is based on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// Anything but a private object.
    #[default]
    Unknown,
    Shared(Object),
    /// A local or `noalias` parameter whose pointer is never captured.
    Private(Object),
    /// The same as `Unknown`, but of the locals only those whose [bits](Object::bit) these are.
    Leaked(u64),
    /// Anything, even a private local.
    Mixed,
}

impl Object {
    /// The bit for any other part of the stack.
    pub const FRAME: u64 = 1 << 63;

    /// The bit of the local with this number in a set of locals. Several may share one.
    pub fn bit(local: u32) -> u64 {
        1 << (local % 63)
    }
}

impl Origin {
    /// Whether a write through a pointer of one origin cannot touch what is accessed through one of the other.
    pub fn is_apart_from(&self, other: &Origin) -> bool {
        match (self, other) {
            (Origin::Shared(Object::Constant), _) | (_, Origin::Shared(Object::Constant)) => true,
            (Origin::Mixed, _) | (_, Origin::Mixed) => false,
            (Origin::Private(_), _) | (_, Origin::Private(_)) => self != other,
            (Origin::Leaked(bits), Origin::Shared(Object::Local(local)))
            | (Origin::Shared(Object::Local(local)), Origin::Leaked(bits)) => bits & Object::bit(*local) == 0,
            (Origin::Shared(Object::Param(_)), Origin::Shared(Object::Param(_) | Object::Variable(_)))
            | (Origin::Shared(Object::Variable(_)), Origin::Shared(Object::Param(_))) => false,
            (Origin::Shared(a), Origin::Shared(b)) => a != b,
            _ => false,
        }
    }
}

/// A `!tbaa` tag: its base type and offset, then each immediate parent, up to the root.
type Path = Vec<(Meta, u64)>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Content {
    path: Path,
    /// Each scope with its domain first.
    scopes: Vec<(Meta, Meta)>,
    noalias: Vec<(Meta, Meta)>,
    origin: Origin,
}

pub(crate) struct Tags {
    table: Table<Content>,
    /// The scopes whose declarations are left out. Nothing tells one instance of such a scope from the next.
    pub untracked: FxHashSet<Meta>,
}

impl Tags {
    /// The tag that says nothing. Its origin is unknown, so it is apart from private objects.
    pub const NONE: Tag = Tag(0);
    pub const KINDS: [&str; 3] = ["tbaa", "alias.scope", "noalias"];

    pub fn new() -> Tags {
        let mut table = Table::default();
        table.number(Content::default());
        Tags { table, untracked: FxHashSet::default() }
    }

    pub fn of(&mut self, nodes: &mut Nodes, side: Side, metadata: &[Attachment]) -> Result<Tag> {
        let mut content = Content::default();
        for attachment in metadata.iter().filter(|one| Tags::KINDS.contains(&&*one.kind)) {
            let node = nodes.of(side, &attachment.node)?;
            let odd = || Gap::Construct("alias metadata of an unknown form");
            let scoped = |&scope: &Meta| {
                let domain = *nodes.items(scope).get(1)?;
                nodes.items(domain).iter().all(|&item| nodes.int(item).is_none()).then_some((domain, scope))
            };
            let scopes = || nodes.items(node).iter().map(scoped).collect::<Option<Vec<_>>>().ok_or_else(odd);
            match &*attachment.kind {
                "tbaa" => content.path = path(nodes, node).ok_or_else(odd)?,
                "alias.scope" => content.scopes = scopes()?,
                _ => content.noalias = scopes()?,
            }
        }
        // Such a tag would be disjoint from itself, so a copy of the access would make a new promise.
        if excludes(&content.scopes, &content.noalias, |_| true) {
            return Err(Gap::Construct("an access that does not alias its own scope"));
        }
        Ok(Tag(self.table.number(content)))
    }

    pub fn origin(&self, tag: Tag) -> &Origin {
        &self.table[tag.0].origin
    }

    /// Whether the tag has metadata.
    pub fn promises(&self, tag: Tag) -> bool {
        !self.table[tag.0].path.is_empty() || self.has_scopes(tag)
    }

    pub fn has_scopes(&self, tag: Tag) -> bool {
        let content = &self.table[tag.0];
        !content.scopes.is_empty() || !content.noalias.is_empty()
    }

    pub fn with_origin(&mut self, tag: Tag, origin: Origin) -> Tag {
        let content = Content { origin, ..self.table[tag.0].clone() };
        Tag(self.table.number(content))
    }

    /// The scopes that the access is in, and those that it does not alias.
    pub fn scopes(&self, tag: Tag) -> [Vec<Meta>; 2] {
        let content = &self.table[tag.0];
        [&content.scopes, &content.noalias].map(|list| list.iter().map(|&(_, scope)| scope).collect())
    }

    /// The tag with nothing said of the scopes that are `gone`.
    pub fn without_scopes(&mut self, tag: Tag, gone: impl Fn(Meta) -> bool) -> Tag {
        if !self.has_scopes(tag) {
            return tag;
        }
        let mut content = self.table[tag.0].clone();
        // To be in fewer scopes of a domain says more, so the whole domain goes.
        let domains: Vec<Meta> = content.scopes.iter().filter(|scope| gone(scope.1)).map(|scope| scope.0).collect();
        content.scopes.retain(|scope| !domains.contains(&scope.0));
        content.noalias.retain(|scope| !gone(scope.1));
        Tag(self.table.number(content))
    }

    /// Whether the tags are disjoint, for accesses with no declaration of a scope between them.
    pub fn are_disjoint(&self, a: Tag, b: Tag) -> bool {
        self.origin(a).is_apart_from(self.origin(b)) || self.separated(a, b, |scope| !self.untracked.contains(&scope))
    }

    /// Whether metadata alone says that they do not overlap, if it may use the scopes that `counts`.
    pub fn separated(&self, a: Tag, b: Tag, counts: impl Fn(Meta) -> bool + Copy) -> bool {
        let (a, b) = (&self.table[a.0], &self.table[b.0]);
        let by_type = match (&a.path[..], &b.path[..]) {
            ([x, .., root], [y, .., other]) => root == other && !a.path.contains(y) && !b.path.contains(x),
            _ => false,
        };
        by_type || excludes(&a.scopes, &b.noalias, counts) || excludes(&b.scopes, &a.noalias, counts)
    }

    /// Whether all that the metadata of `tgt` separates it from, that of `src` separates it from too.
    pub fn implies(&self, src: Tag, tgt: Tag) -> bool {
        let (src, tgt) = (&self.table[src.0], &self.table[tgt.0]);
        let keeps_domain = |&(domain, _): &(Meta, Meta)| {
            let mut own = src.scopes.iter().filter(|scope| scope.0 == domain).peekable();
            own.peek().is_some() && own.all(|scope| tgt.scopes.contains(scope))
        };
        src.path.ends_with(&tgt.path)
            && tgt.noalias.iter().all(|scope| src.noalias.contains(scope))
            && tgt.scopes.iter().all(keeps_domain)
    }
}

/// Whether, in some domain, all of `scopes` are in `noalias`.
fn excludes(scopes: &[(Meta, Meta)], noalias: &[(Meta, Meta)], counts: impl Fn(Meta) -> bool) -> bool {
    let is_listed = |scope: &(Meta, Meta)| counts(scope.1) && noalias.contains(scope);
    scopes.iter().any(|(domain, _)| scopes.iter().filter(|scope| scope.0 == *domain).all(is_listed))
}

/// `None` unless the tag has the LangRef's form, and does not say that the memory is constant.
fn path(nodes: &Nodes, tag: Meta) -> Option<Path> {
    let (&[base, access, offset], rest) = nodes.items(tag).split_first_chunk()?;
    if rest.len() > 1 || rest.iter().any(|&constant| nodes.int(constant) != Some(0)) {
        return None;
    }
    let mut path = vec![(base, nodes.int(offset)?)];
    loop {
        let (ty, offset) = path[path.len() - 1];
        path.push(match nodes.items(ty) {
            _ if nodes.is_distinct(ty) => return None,
            [] | [_] => return (path.len() > 1 && path.contains(&(access, 0))).then_some(path),
            [name, ..] if !nodes.is_string(*name) => return None,
            &[_, parent] => (parent, offset),
            [_, fields @ ..] => {
                let placed = fields.chunks(2).map(|field| Some((field[0], nodes.int(*field.get(1)?)?)));
                let placed: Path = placed.collect::<Option<_>>()?;
                let (field, start) = placed.into_iter().rfind(|&(_, start)| start <= offset)?;
                (field, offset - start)
            }
        });
    }
}
