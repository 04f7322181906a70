//! Guesses which local of the source each one of the target is. Any guess is sound, if it is one to one.

use std::collections::VecDeque;
use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Fate, Local};

/// How many locals of one size are compared with a local that is left over.
const COMPARED: usize = 64;

struct Pairing<'l> {
    sides: [&'l [Local]; 2],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// For each local of the target, its index in the source.
pub(super) fn guess(src: &[Local], tgt: &[Local]) -> Vec<Option<usize>> {
    let mut pairing = Pairing { sides: [src, tgt], partners: vec![None; tgt.len()], is_taken: vec![false; src.len()] };
    let is_kept = |local: &Local| matches!(local.fate, Fate::Kept(_));
    pairing.by(|_, local| Some((local.name.clone()?, &local.uses)));
    let is_same_list = src.iter().map(|one| one.size).eq(tgt.iter().map(|one| one.size));
    pairing.by(|index, local| is_same_list.then_some((index, &local.uses)));
    pairing.by(|_, local| (!local.uses.is_empty()).then_some(&local.uses));
    pairing.by(|_, local| local.name.clone());
    pairing.by(|index, _| is_same_list.then_some(index));
    let free = (0..src.len()).filter(|&index| !pairing.is_taken[index]);
    let mut free = free.into_group_map_by(|&index| (src[index].size, src[index].has_markers));
    let mut previous = None;
    for (local, partner) in tgt.iter().zip(&mut pairing.partners) {
        previous = partner.or(previous);
        if partner.is_some() || !is_kept(local) {
            continue;
        }
        let Some(all) = free.get_mut(&(local.size, local.has_markers)) else { continue };
        let shared = |own: &Local| own.uses.iter().filter(|one| local.uses.binary_search(one).is_ok()).count();
        let likeness =
            |&index: &usize| std::cmp::Reverse((is_kept(&src[index]), shared(&src[index]), Some(index) > previous));
        *partner = all.iter().take(COMPARED).position_min_by_key(|index| likeness(index)).map(|best| all.remove(best));
        previous = partner.or(previous);
    }
    pairing.partners
}

impl<'l> Pairing<'l> {
    /// Pairs in order those that are left, and that have the same size and key.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(usize, &'l Local) -> Option<K>) {
        let key =
            |(index, local): (usize, &'l Local)| Some((index, (local.size, local.has_markers, key(index, local)?)));
        let mut free: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for (index, key) in self.sides[0].iter().enumerate().filter(|one| !self.is_taken[one.0]).filter_map(key) {
            free.entry(key).or_default().push_back(index);
        }
        for (index, key) in self.sides[1].iter().enumerate().filter_map(key) {
            if self.partners[index].is_none() {
                self.partners[index] = free.get_mut(&key).and_then(VecDeque::pop_front);
                self.partners[index].into_iter().for_each(|taken| self.is_taken[taken] = true);
            }
        }
    }
}
