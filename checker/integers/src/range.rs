//! Intervals. A bound that is missing, or too large to hold, says nothing.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Option<i128>,
    pub high: Option<i128>,
}

impl Range {
    /// Both ends are included.
    pub fn new(low: i128, high: i128) -> Range {
        Range { low: Some(low), high: Some(high) }
    }

    pub fn is_within(self, low: i128, high: i128) -> bool {
        self.low.is_some_and(|own| own >= low) && self.high.is_some_and(|own| own <= high)
    }

    pub(crate) fn plus(self, other: Range) -> Range {
        let add = |a: Option<i128>, b: Option<i128>| a?.checked_add(b?);
        Range { low: add(self.low, other.low), high: add(self.high, other.high) }
    }

    pub(crate) fn scaled(self, factor: i128) -> Range {
        let [low, high] = [self.low, self.high].map(|bound| bound?.checked_mul(factor));
        if factor < 0 { Range { low: high, high: low } } else { Range { low, high } }
    }

    pub(crate) fn times(self, other: Range) -> Range {
        let mut product = match (other.low, other.high) {
            (Some(low), Some(high)) => self.scaled(low).hull(self.scaled(high)),
            _ => Range::default(),
        };
        if self.low >= Some(0) && other.low >= Some(0) {
            product.low = product.low.max(Some(0));
        }
        product
    }

    pub(crate) fn over(self, divisor: i128) -> Range {
        let [low, high] = [self.low, self.high].map(|bound| Some(bound?.div_euclid(divisor)));
        Range { low, high }
    }

    pub(crate) fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.zip(other.high).map(|(a, b)| a.max(b)) }
    }

    pub(crate) fn and(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.into_iter().chain(other.high).min() }
    }

    pub(crate) fn single(self) -> Option<i128> {
        self.low.filter(|_| self.low == self.high)
    }

    /// Whether its members are at least `bound`, if they all agree.
    pub(crate) fn reaches(self, bound: i128) -> Option<bool> {
        if self.low >= Some(bound) { Some(true) } else { self.high.filter(|&high| high < bound).map(|_| false) }
    }

    /// The member that is nearest to `value`.
    pub(crate) fn nearest(self, value: i128) -> i128 {
        value.min(self.high.unwrap_or(i128::MAX)).max(self.low.unwrap_or(i128::MIN))
    }
}
