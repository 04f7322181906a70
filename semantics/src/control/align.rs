//! Puts the target's value in place of a source value that it is shown to refine.
//!
//! Passes keep most names. After a value that a pass changed has been aligned, the rest of the source has the same terms
//! as the target again, so the work of a proof follows the size of the change. The aligned source refines the real one,
//! so it serves for proofs, but not for counterexamples.

use rustc_hash::FxHashMap;
use tv_parser::ir::{Name, Type};
use tv_term::Term;

use super::Executor;
use crate::behaviour::Condition;
use crate::value::{Scalar, Value};
use crate::world::World;
use crate::world::pair::Side;

/// Says whether, wherever a guard holds and none of the conditions does, each target scalar refines its source scalar.
/// The conditions are the source's undefined behaviour *so far*: what comes later depends on the answer.
pub type Aligner<'a, 't> = dyn FnMut(&mut World<'t>, &[Condition], Term, &[(Scalar, Scalar)]) -> bool + 'a;

/// The target's values, by name and loop trips.
pub(crate) type Named = FxHashMap<(Name, Vec<u32>), (Type, Value)>;

impl Executor<'_, '_, '_> {
    pub(crate) fn align(&mut self, name: &Name, ty: &Type, value: &mut Value) {
        if self.run.frame.depth > 0 || name.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let key = (name.clone(), self.run.frame.trips.clone());
        if self.run.side == Side::Tgt {
            self.run.w.named.insert(key, (ty.clone(), value.clone()));
            return;
        }
        let found = self
            .run
            .w
            .named
            .get(&key)
            .filter(|(other, theirs)| other == ty && theirs.len() == value.len() && theirs != value);
        let (Some((_, theirs)), Some(aligner)) = (found.cloned(), &mut self.aligner) else { return };
        // The objects behind a pointer are each side's own.
        if value
            .iter()
            .zip(&theirs)
            .any(|(ours, theirs)| self.run.w.may_differ_in_objects(ours.provenance, theirs.provenance))
        {
            return;
        }
        let scalars: Vec<(Scalar, Scalar)> = value.iter().copied().zip(theirs.iter().copied()).collect();
        if aligner(self.run.w, &self.run.out.undefined, self.run.state.guard, &scalars) {
            *value = theirs;
        }
    }
}

impl World<'_> {
    fn may_differ_in_objects(&mut self, ours: Term, theirs: Term) -> bool {
        ours != theirs && self.origins(ours) != self.origins(theirs)
    }
}
