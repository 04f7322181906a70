//! A sparse map from addresses to bytes.

use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(crate) struct Bytes {
    /// By an eighth of the address: eight bytes from the lowest, and a mask of those that are known.
    words: FxHashMap<u64, (u64, u64)>,
    big_endian: bool,
}

impl Bytes {
    pub fn new(big_endian: bool) -> Bytes {
        Bytes { words: FxHashMap::default(), big_endian }
    }

    pub fn byte(&self, address: u64) -> Option<u8> {
        let (&(bits, known), shift) = (self.words.get(&(address / 8))?, address % 8 * 8);
        (known >> shift & 1 == 1).then_some((bits >> shift) as u8)
    }

    pub fn set(&mut self, address: u64, size: u32, bits: u64) {
        self.merge(address, size, bits, true);
    }

    /// The number in these bytes. Those that are not known yet are taken from `bits`.
    pub fn settle(&mut self, address: u64, size: u32, bits: u64) -> u64 {
        self.merge(address, size, bits, false)
    }

    /// Turns a number into its bytes from the lowest address, and back.
    fn in_order(&self, bits: u64, size: u32) -> u64 {
        if self.big_endian { bits.swap_bytes() >> (64 - 8 * size) } else { bits }
    }

    fn merge(&mut self, address: u64, size: u32, bits: u64, overwrites: bool) -> u64 {
        let shift = address % 8 * 8;
        let [new, span] = [self.in_order(bits, size), super::mask(8 * size)].map(|part| u128::from(part) << shift);
        let mut found = 0;
        for half in 0..1 + u64::from(span >> 64 != 0) {
            let (new, span) = ((new >> (64 * half)) as u64, (span >> (64 * half)) as u64);
            let (word, known) = self.words.entry(address / 8 + half).or_default();
            let taken = if overwrites { span } else { span & !*known };
            (*word, *known) = (*word & !taken | new & taken, *known | span);
            found |= u128::from(*word & span) << (64 * half);
        }
        self.in_order((found >> shift) as u64, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_bytes_stay_whatever_reads_them() {
        for (big_endian, first, wider) in [(false, 0x22, 0xff11_22ff), (true, 0x11, 0xff11_22ff)] {
            let mut bytes = Bytes::new(big_endian);
            bytes.set(7, 2, 0x1122);
            assert_eq!((bytes.byte(6), bytes.byte(7)), (None, Some(first)));
            assert_eq!(bytes.settle(6, 4, u32::MAX.into()), wider);
            assert_eq!(bytes.settle(7, 2, 0), 0x1122);
        }
    }
}
