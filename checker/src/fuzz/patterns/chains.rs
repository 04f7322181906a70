//! Every well-typed way to join one, two or three operations.

use std::sync::LazyLock;

use itertools::Itertools;

use super::operations::{OPERATIONS, Operation, Tree, class};

/// Operand `slot` of `outer` is the result of `inner`.
#[derive(Clone, Copy)]
struct Link {
    outer: &'static Operation,
    slot: usize,
    inner: &'static Operation,
}

/// The chains over one set of operations, numbered without being listed.
pub(super) struct Chains {
    links: Vec<Link>,
    /// The places of the links that join an operation to itself, or to another of its row.
    kindred: Vec<u64>,
    /// For each link, how many triples begin with it or with an earlier one.
    triples_up_to: Vec<u64>,
}

pub(super) static COMMON: LazyLock<Chains> = LazyLock::new(|| Chains::over(|operation| operation.is_common));
pub(super) static ALL: LazyLock<Chains> = LazyLock::new(|| Chains::over(|_| true));

impl Chains {
    fn over(wanted: fn(&Operation) -> bool) -> Chains {
        let operations = || OPERATIONS.iter().filter(move |operation| wanted(operation));
        let slots = operations().flat_map(|outer| (0..outer.operands.len()).map(move |slot| (outer, slot)));
        let links = slots.cartesian_product(operations()).map(|((outer, slot), inner)| Link { outer, slot, inner });
        let links = links.filter(|link| class(link.outer.operands[link.slot]) == class(link.inner.result));
        let links = links.collect_vec();
        let kindred = links.iter().positions(|link| link.outer.text == link.inner.text).map(|at| at as u64).collect();
        let mut chains = Chains { links, kindred, triples_up_to: Vec::new() };
        let counts = chains.links.iter().map(|link| chains.continuations(link).map(<[Link]>::len).iter().sum());
        let totals = counts.scan(0, |total, count: usize| {
            *total += count as u64;
            Some(*total)
        });
        chains.triples_up_to = totals.collect();
        chains
    }

    /// The links that add a third operation: below the inner one, and beside it.
    fn continuations(&self, link: &Link) -> [&[Link]; 2] {
        // The operations lie in one table, so the links are sorted by their addresses.
        let from = |outer: &Operation, slot: usize| {
            let place = (std::ptr::from_ref(outer), slot);
            self.links.partition_point(|other| (std::ptr::from_ref(other.outer), other.slot) < place)
        };
        [(link.inner, 0), (link.outer, link.slot + 1)]
            .map(|(outer, slot)| &self.links[from(outer, slot)..from(outer, usize::MAX)])
    }

    pub fn pairs(&self) -> u64 {
        self.links.len() as u64
    }

    pub fn pair(&self, number: u64) -> Tree {
        let link = self.links[number as usize];
        Tree::of(link.outer).with(link.slot, Tree::of(link.inner))
    }

    /// The numbers of the pairs whose operations are of one kind, which folds merge more often than any others.
    pub fn kindred(&self) -> &[u64] {
        &self.kindred
    }

    pub fn triples(&self) -> u64 {
        self.triples_up_to.last().copied().unwrap_or_default()
    }

    pub fn triple(&self, number: u64) -> Tree {
        let first = self.triples_up_to.partition_point(|&total| total <= number);
        let (link, rest) = (self.links[first], (self.triples_up_to[first] - 1 - number) as usize);
        let [below, beside] = self.continuations(&link);
        match below.get(rest) {
            Some(next) => {
                Tree::of(link.outer).with(link.slot, Tree::of(link.inner).with(next.slot, Tree::of(next.inner)))
            }
            None => {
                let next = beside[rest - below.len()];
                self.pair(first as u64).with(next.slot, Tree::of(next.inner))
            }
        }
    }
}
