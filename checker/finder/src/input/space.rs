//! Where things lie.
//!
//! The outside's allocations lie in *zones*, which are far apart. A pointer has the provenance of the zone that its
//! address is in, so pointers are made equal or overlapping just as numbers are. Arguments and answers, which are not in
//! memory, have addresses with the top bit set.

use std::ops::Range;

use tv_parser::DataLayout;

use super::{CallId, mix};

pub(crate) type Zone = u32;

const OUTSIDE_MEMORY: u64 = 1 << 63;
const ANSWERS: u64 = OUTSIDE_MEMORY | 1 << 62;
/// The bytes between two zones.
const GAP: u64 = 64;

#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub layout: DataLayout,
    pub big_endian: bool,
    start: u64,
    stride: u64,
    count: u64,
}

impl Space {
    /// With narrow pointers there is no room for zones, and every pointer is null.
    pub fn new(layout: DataLayout) -> Space {
        let (start, stride, count) = match layout.pointer_bits(0) {
            64 => (1 << 48, 1 << 36, 1 << 12),
            32..64 => (1 << 29, 1 << 20, 1 << 9),
            _ => (0, 1, 0),
        };
        Space { big_endian: layout.big_endian(), layout, start, stride, count }
    }

    pub fn zone_of(&self, address: u64) -> Option<Zone> {
        let zone = address.checked_sub(self.start)? / self.stride;
        (zone < self.count).then_some(zone as Zone)
    }

    /// The addresses of the largest allocation that a zone can hold.
    pub fn extent(&self, zone: Zone) -> Range<u64> {
        let start = self.start + u64::from(zone) * self.stride;
        start + GAP..start + self.stride - GAP
    }

    /// What the pointer at this address points to if it is apart from all others: the middle of a zone of its own.
    pub fn apart(&self, address: u64) -> u64 {
        let zone = mix(address, 0).checked_rem(self.count);
        zone.map_or(0, |zone| self.start + zone * self.stride + self.stride / 2)
    }

    pub fn is_memory(address: u64) -> bool {
        address < OUTSIDE_MEMORY
    }

    pub fn is_argument(address: u64) -> bool {
        address & ANSWERS == OUTSIDE_MEMORY
    }

    pub fn argument(index: usize) -> u64 {
        OUTSIDE_MEMORY | (index as u64) << 32
    }

    pub fn argument_index(address: u64) -> usize {
        (address << 2 >> 34) as usize
    }

    pub fn result(call: CallId) -> u64 {
        ANSWERS | call.0 << 32 >> 2
    }

    /// What a call leaves behind an argument that points into a local.
    pub fn output(call: CallId, argument: usize) -> u64 {
        Space::result(call) + ((argument as u64 % 63 + 1) << 24) + (1 << 23)
    }
}
