//! Works on several items at once, and hands the results over in the items' order.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use crate::error::Result;

/// Applies `work` to each item on `jobs` threads, and `deliver` to each result on this one.
///
/// Items are drawn only as threads fall free. An error from `deliver` stops the drawing. One job needs no thread.
pub(super) fn map_in_order<T, R: Send>(
    items: impl Iterator<Item = T> + Send,
    jobs: usize,
    work: impl Fn(T) -> R + Sync,
    mut deliver: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let jobs = items.size_hint().1.map_or(jobs, |count| count.min(jobs));
    if jobs <= 1 {
        return items.map(work).try_for_each(deliver);
    }
    let items = Mutex::new(items.enumerate().fuse());
    let draw = || items.lock().ok()?.next();
    std::thread::scope(|scope| {
        let (sender, results) = channel();
        for _ in 0..jobs {
            let (sender, draw, work) = (sender.clone(), &draw, &work);
            scope.spawn(move || {
                std::iter::from_fn(draw).try_for_each(|(index, item)| sender.send((index, work(item))).ok())
            });
        }
        drop(sender);

        let mut early = BTreeMap::new();
        let mut next = 0;
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                deliver(result)?;
                next += 1;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_late_result_keeps_its_place() {
        // Item 0 cannot end before item 9 has begun.
        let barrier = Barrier::new(2);
        let work = |item: usize| {
            if item == 0 || item == 9 {
                barrier.wait();
            }
            item
        };
        let mut delivered = Vec::new();
        let deliver = |item| {
            delivered.push(item);
            Ok(())
        };
        map_in_order(0..10, 2, work, deliver).unwrap();
        assert_eq!(delivered, Vec::from_iter(0..10));
    }
}
