//! Where the bytes of a *sparse* allocation are kept, so that a huge one costs only what is touched of it.

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(super) const PAGE: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Pages {
    /// For each page, the index of its first byte.
    pub starts: FxHashMap<u64, usize>,
    /// From the lowest offset that was touched to the highest.
    pub touched: Option<Range<u64>>,
}

pub(super) fn covering(offsets: &Range<u64>) -> Range<u64> {
    offsets.start / PAGE as u64..offsets.end.div_ceil(PAGE as u64)
}

impl Pages {
    /// The indices of these bytes, if their pages exist and lie in a row.
    #[inline]
    pub fn find(&mut self, offsets: &Range<u64>) -> Option<Range<usize>> {
        let touched = self.touched.get_or_insert(offsets.clone());
        *touched = touched.start.min(offsets.start)..touched.end.max(offsets.end);
        let pages = covering(offsets);
        let first = *self.starts.get(&pages.start)?;
        let in_a_row = pages.enumerate().skip(1).all(|(n, page)| self.starts.get(&page) == Some(&(first + n * PAGE)));
        let start = first + (offsets.start % PAGE as u64) as usize;
        in_a_row.then(|| start..start + (offsets.end - offsets.start) as usize)
    }
}
