//! `noalias` on the parameters of a callee whose body is executed.
//!
//! While it runs, bytes that are written and are accessed through such a parameter may be accessed in no other way.
//! Each access is checked against the earlier ones at once. For the function being checked, see [`crate::conflict`].

use itertools::Itertools;

use crate::conflict::{may_meet, meet};
use crate::promise::Breach;
use crate::run::Run;
use crate::run::activation::Basis;
use crate::world::provenance;
use crate::world::touch::Touch;

/// The most accesses that one is checked against.
const MAX_EARLIER: usize = 256;

/// The accesses that have been made while some callee had a `noalias` parameter.
#[derive(Default)]
pub(crate) struct Exclusion {
    /// Each with its place among all of the run's accesses. Their provenances keep the tags of callees.
    touches: Vec<(usize, Touch)>,
}

impl Exclusion {
    pub fn check(&mut self, run: &mut Run, touch: Touch) {
        let is_exclusive =
            |level: &usize| run.activations[*level].params.iter().any(|param| param.attrs.has("noalias"));
        let levels = (1..run.activations.len()).filter(is_exclusive).collect_vec();
        for &level in &levels {
            let first = self.touches.partition_point(|earlier| earlier.0 < run.activations[level].touches);
            if self.touches.len() - first > MAX_EARLIER {
                run.breach(level, Breach::Aliasing, touch.guard, Some(touch.address));
                continue;
            }
            for (_, earlier) in self.touches[first..].iter().filter(|(_, earlier)| earlier.writes || touch.writes) {
                check_pair(run, level, earlier, &touch);
            }
        }
        if !levels.is_empty() {
            self.touches.push((run.out.touches.len(), touch));
        }
    }
}

fn check_pair(run: &mut Run, level: usize, a: &Touch, b: &Touch) {
    let t = run.t;
    let [first, second] = [a, b].map(|touch| Touch { provenance: run.rooted(touch.provenance), ..*touch });
    if !may_meet(run.w, &first, &second) {
        return;
    }
    let [ours, theirs] = [a, b].map(|touch| run.bases_at(level, touch.provenance));
    let based =
        |bases: &[Basis], index| t.any(bases.iter().filter(|basis| basis.index == index).map(|basis| basis.when));
    let exclusive = ours.iter().chain(&theirs).filter(|&&basis| run.parameter(basis).attrs.has("noalias"));
    let differ = t.any(exclusive.map(|basis| t.xor(based(&ours, basis.index), based(&theirs, basis.index))));
    let broken = t.and(differ, meet(t, &first, &second));
    let unsure = t.any([a, b].map(|touch| provenance::is_from_integer(t, touch.provenance)));
    run.undefined_if(t.and(broken, t.not(unsure)), "overlaps another access in spite of a callee's `noalias`");
    run.breach(level, Breach::Aliasing, t.and(broken, unsure), Some(b.address));
}
