//! When two accesses overlap although `noalias`, `!tbaa` or alias scopes promise that they do not.

use itertools::Itertools;
use tv_parser::ir::Type;
use tv_term::Term;

use crate::behaviour::{At, Touch};
use crate::world::nodes::overlap;
use crate::world::pair::Side;
use crate::world::provenance::Origin;
use crate::world::tags::AliasId;
use crate::world::{World, provenance};

/// Two accesses overlap although they were promised not to.
pub struct Conflict {
    pub holds: Term,
    pub promise: &'static str,
    /// This side made the promise itself. Otherwise only the source did, and `tv` relied on it.
    pub own: bool,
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
        let near = overlap(t, (a.address, a.size), (b.address, b.size));
        let holds = t.all([a.guard, b.guard, promised, together, near]);
        (holds != Term::FALSE).then_some(Conflict { holds, promise, own })
    }
}
