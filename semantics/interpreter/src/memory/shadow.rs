//! A sparse record for each byte, by its address or offset.

use rustc_hash::FxHashMap;

const PAGE: u64 = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Shadow<T>(FxHashMap<u64, [T; PAGE as usize]>);

impl<T: Copy + Default + PartialEq> Shadow<T> {
    pub fn get(&self, at: u64) -> T {
        self.0.get(&(at / PAGE)).map_or_else(T::default, |page| page[(at % PAGE) as usize])
    }

    pub fn at(&mut self, at: u64) -> &mut T {
        &mut self.0.entry(at / PAGE).or_insert([T::default(); PAGE as usize])[(at % PAGE) as usize]
    }

    /// The bytes whose record is not the default, in no order.
    pub fn marked(&self) -> impl Iterator<Item = u64> {
        let all = self.0.iter().flat_map(|(page, records)| (page * PAGE..).zip(records));
        all.filter(|(_, record)| **record != T::default()).map(|(at, _)| at)
    }
}
