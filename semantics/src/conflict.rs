//! When two accesses overlap although `noalias`, `!tbaa` or alias scopes promise that they do not.

use itertools::Itertools;
use tv_parser::ir::{Function, GlobalKind, Type};
use tv_term::{Term, Terms};

use crate::behaviour::CallWrite;
use crate::world::environment::Environment;
use crate::world::nodes::overlap;
use crate::world::provenance::Origin;
use crate::world::tags::{AliasId, Separation};
use crate::world::touch::Touch;
use crate::world::{World, provenance};

/// Two accesses overlap although they were promised not to.
pub struct Conflict {
    pub holds: Term,
    pub promise: Separation,
    /// The function made the promise itself. Otherwise only its callers did, and the model relies on that.
    pub own: bool,
}

/// The tags of the parameters whose bytes a function promises that no other pointer accesses.
fn exclusive_tags<'a>(env: &'a Environment, function: &'a Function) -> impl Iterator<Item = u32> + 'a {
    let constant = |ty: &Type| matches!(ty, Type::Ptr(space) if env.spaces.is_constant(*space));
    let params = (1..).zip(&function.params);
    params.filter(move |(_, param)| param.attrs.has("noalias") || constant(&param.ty)).map(|(tag, _)| tag)
}

/// Whether one of some accesses can be in a conflict.
pub fn may_conflict(env: &Environment, touches: &[Touch]) -> bool {
    touches.iter().any(|touch| touch.alias != AliasId::NONE)
        || env.focus.has_exclusive_parameters
        || exclusive_tags(env, env.declared.function).next().is_some()
}

/// When two accesses by `function` break a promise.
pub fn conflict(w: &mut World, function: &Function, a: &Touch, b: &Touch) -> Option<Conflict> {
    let (t, env) = (w.t, w.env);
    if !(a.writes || b.writes) || a.at.step == b.at.step && a.alias == b.alias && a.provenance == b.provenance {
        return None;
    }
    let same_instruction = a.at.step == b.at.step && a.at.span.start == b.at.span.start;
    let by_metadata = w.memory.tags.are_disjoint(a.alias, b.alias).filter(|_| !same_instruction);
    if !may_meet(w, a, b) {
        return None;
    }
    let (ours, theirs) = (w.origins(a.provenance), w.origins(b.provenance));
    let by_parameter = |function| {
        let tags = [a, b].map(|touch| provenance::tag(t, touch.provenance));
        let mentioned =
            |tag: &u32| ours.iter().chain(theirs.iter()).any(|origin| origin.tag == *tag || *origin == Origin::ANY);
        let differs = |tag: u32| {
            tags.map(|ours| t.eq(ours, t.int(t.width(ours), tag.into()))).into_iter().reduce(|x, y| t.xor(x, y))
        };
        let made = t.or(provenance::is_from_integer(t, a.provenance), provenance::is_from_integer(t, b.provenance));
        t.and(t.any(exclusive_tags(env, function).filter(mentioned).filter_map(differs)), t.not(made))
    };
    let (promised, promise, own) = match (by_metadata, by_parameter(function), by_parameter(env.declared.function)) {
        (Some(kind), _, _) => (Term::TRUE, kind, true),
        (None, own, relied) => (t.or(own, relied), Separation::Parameter, t.or(own, relied) == own),
    };
    if promised == Term::FALSE {
        return None;
    }
    let holds = t.and(promised, meet(t, a, b));
    (holds != Term::FALSE).then_some(Conflict { holds, promise, own })
}

/// When what an unknown callee may write makes a read by `function` break a `noalias`.
pub fn conflict_with_call(w: &mut World, function: &Function, read: &Touch, write: &CallWrite) -> Term {
    let (t, block) = (w.t, provenance::block(w.t, read.provenance));
    let is_based = |pointer: Term, tag: u32| {
        let own = provenance::tag(t, pointer);
        t.eq(own, t.int(t.width(own), tag.into()))
    };
    let exclusive = (1..).zip(&function.params).filter(|(_, param)| param.attrs.has("noalias"));
    let differs = t.any(exclusive.map(|(tag, _)| {
        t.xor(is_based(read.provenance, tag), write.through.map_or(Term::FALSE, |through| is_based(through, tag)))
    }));
    let together = write.through.map_or(Term::TRUE, |through| t.eq(block, provenance::block(t, through)));
    let is_safe = match t.as_u64(block).and_then(|id| w.env.with_block(id as u32)) {
        Some((_, global)) => t.bool(global.as_variable().is_none_or(|global| global.kind == GlobalKind::Constant)),
        None => t.or(provenance::is_local(t, read.provenance), w.is_read_only(block)),
    };
    t.all([read.guard, write.guard, differs, together, t.not(is_safe)])
}

/// Whether the provenances of two accesses allow them to touch one byte.
pub(crate) fn may_meet(w: &mut World, a: &Touch, b: &Touch) -> bool {
    let (ours, theirs) = (w.origins(a.provenance), w.origins(b.provenance));
    let local =
        |origin: &Origin| origin.block.is_some_and(|block| block >= provenance::LOCAL) && *origin != Origin::ANY;
    let may_meet =
        |(x, y): (&Origin, &Origin)| x == y || *x == Origin::ANY || *y == Origin::ANY || !(local(x) || local(y));
    ours.iter().cartesian_product(theirs.iter()).any(may_meet)
        && !w.other_blocks(Some(a.provenance), Some(b.provenance))
}

/// When two accesses both happen, and touch one byte.
pub(crate) fn meet(t: &Terms, a: &Touch, b: &Touch) -> Term {
    let blocks = [a, b].map(|touch| provenance::block(t, touch.provenance));
    // An address may be used again once its allocation has been freed.
    let by_address = t.all([a, b].map(|touch| t.not(provenance::is_local(t, touch.provenance))));
    let together = t.or(t.eq(blocks[0], blocks[1]), t.and(by_address, t.bool(a.frees == b.frees)));
    t.all([a.guard, b.guard, together, overlap(t, (a.address, a.size), (b.address, b.size))])
}
