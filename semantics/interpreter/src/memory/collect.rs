//! Reuses the tags of freed allocations and ended loans that no pointer has any more, so that a long run stays small.

use super::{Life, Memory, loans};
use crate::value::{Tag, Value};

impl Memory {
    /// Whether enough tags have been made to pay for a pass over all memory.
    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.made_since_collection > (1 << 14) + self.used / 16
    }

    /// `roots` are all the values outside memory; `None` if they are not known.
    pub fn collect<'a>(&mut self, roots: Option<impl Iterator<Item = &'a Value>>) {
        self.made_since_collection = 0;
        let Some(roots) = roots else { return };
        let mut allocations: Vec<bool> = self.allocations.iter().map(|one| one.life != Life::Freed).collect();
        allocations[..2].fill(true);
        let mut loans = vec![false; self.loans.all.len()];
        let mut keep = |mut tag: Tag| {
            while let Some(index) = loans::index_of(tag) {
                if std::mem::replace(&mut loans[index], true) {
                    return;
                }
                tag = self.loans.all[index].parent;
            }
            allocations[tag.0 as usize] = true;
        };
        roots.for_each(|value| value.each_scalar(&mut |scalar| keep(scalar.provenance())));
        self.allocations.iter().flat_map(|one| &one.bytes).for_each(|byte| keep(byte.provenance()));
        self.loans.running.iter().for_each(|&index| keep(self.loans.all[index].parent));
        self.loans.running.iter().for_each(|&index| loans[index] = true);
        let unused = |kept: Vec<bool>| (0..kept.len()).filter(|&index| !kept[index]).collect();
        (self.vacant, self.loans.vacant) = (unused(allocations), unused(loans));
    }
}
