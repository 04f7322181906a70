//! The state that the current path gives each object: its bytes, its life, and whether it has escaped.

use std::rc::Rc;

use itertools::Itertools;
use tv_term::Term;

use super::Run;
use super::paths::Region;
use crate::run::activation::Basis;
use crate::value::Scalar;
use crate::world::nodes::{Change, Content, Location, Node};
use crate::world::provenance::Known;
use crate::world::view::{Extent, View};

impl<'t> Run<'_, 't> {
    /// Notes that the environment gets to see a pointer to the object.
    pub(crate) fn share(&mut self, object: usize) {
        if !self.out.objects[object].shared {
            let before = self.out.objects.iter().filter(|object| object.shared).count();
            (self.out.objects[object].shared, self.out.objects[object].first_shared) = (true, before);
        }
    }

    /// The pointers that the environment holds.
    pub(crate) fn known_pointers(&self) -> Rc<[Known]> {
        let known = self.present().into_iter().skip(1).map(|index| self.known(index, self.region(index).escaped));
        known.filter(|known| known.when != Term::FALSE).sorted_by_key(|known| known.id).collect()
    }

    pub(crate) fn known(&self, object: usize, when: Term) -> Known {
        let object = &self.out.objects[object];
        Known { when, id: object.id.0, provenance: object.pointer.provenance }
    }

    pub(crate) fn view(&self, index: usize, when: Term, extent: Extent) -> Option<View> {
        let (object, region) = (&self.out.objects[index], self.region(index));
        let when = self.t.and(when, region.alive);
        let local = object.is_local().then_some((object.base, object.size));
        (when != Term::FALSE && object.has_bytes()).then_some(View {
            object: object.id,
            when,
            node: region.node,
            extent,
            local,
        })
    }

    pub(crate) fn region(&self, object: usize) -> Region {
        let absent = Region { node: Node::POISON, alive: Term::FALSE, escaped: Term::FALSE };
        self.state.regions.get(object).copied().flatten().unwrap_or(absent)
    }

    pub(crate) fn update(&mut self, object: usize, change: impl FnOnce(&mut Region)) {
        if let Some(Some(region)) = self.state.regions.get_mut(object) {
            change(region);
        }
    }

    pub(crate) fn change(&mut self, object: usize, when: Term, change: Change) {
        let node = self.w.changed(self.region(object).node, when, change);
        self.update(object, |region| region.node = node);
    }

    /// The objects that exist on this path.
    pub(crate) fn present(&self) -> Vec<usize> {
        self.state.regions.iter().positions(Option::is_some).collect()
    }

    /// The objects of the function's own parameters that a pointer may be based on, each with its condition.
    pub(crate) fn bases(&mut self, pointer: Term) -> Vec<(Term, usize)> {
        let bases = self.bases_at(0, pointer).into_iter();
        let object = |basis: Basis| self.out.objects.iter().position(|object| object.id.0 == self.parameter(basis).tag);
        bases.filter_map(|basis| Some((basis.when, object(basis)?))).collect()
    }

    /// The distance of an address from an allocation's start, as wide as a flat address.
    pub(crate) fn offset_from(&self, start: Scalar, start_space: u32, address: Term, space: u32) -> Term {
        let t = self.t;
        match space == start_space {
            true => t.zext_or_trunc(t.sub(address, start.bits), self.env.address_bits()),
            false => t.sub(self.w.flat(space, address), self.w.flat(start_space, start.bits)),
        }
    }

    pub(crate) fn blank_content(&self, blank: Node) -> Content {
        Content::Copy([(Term::TRUE, blank, Location::at(self.t.zero(self.env.address_bits()), 1))].into())
    }
}
