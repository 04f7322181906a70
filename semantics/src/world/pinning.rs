//! Pins for inputs that were not found by a solver, and so come as plain values rather than as a model.
//!
//! Under such pins every callee is *sparing*: it writes only the bytes that are pinned for it.

use tv_term::{Bias, Bits, Model, Term};

use super::lanes::Lanes;
use super::{STALLS, World, provenance};
use crate::world::symbols::Owner;

const SPARES: &str = "after.spares";
const WRITTEN: &str = "after.written";

/// A scalar that the environment gives.
#[derive(Clone, Copy)]
pub struct Pinned {
    pub bits: u64,
    pub width: u32,
    pub is_pointer: bool,
    /// The number of the allocation that a pointer may access, from [`World::pin_block`].
    pub block: Option<u32>,
}

/// A pinned allocation's block is clear of 0, of the default one and of the globals'.
fn block_id(number: u32) -> u64 {
    ((1 << 20) | (number % (1 << 20))).into()
}

impl World<'_> {
    fn pin(&mut self, name: &str, key: &[Bits], value: Bits) {
        self.setup.pins.get_or_insert_default().set(name, key, value);
    }

    /// Where the global at this place of the environment is unless it is pinned, and if it is in this address space.
    pub fn default_global_address(&self, index: usize, space: u32) -> Option<u64> {
        self.t.as_u64(self.placed_address(|bits| self.t.zero(bits), space, 1, (1, index as u64 + 1)))
    }

    /// Makes a global that is only declared so many bytes larger than its type.
    pub fn pin_global_extra(&mut self, index: usize, bytes: u64) {
        self.pin(&format!("global.{index}.extra"), &[], Bits::new(self.env.address_bits() - 4, bytes));
    }

    pub fn pin_block(&mut self, number: u32, addresses: std::ops::Range<u64>) {
        let (key, width) = ([Bits::new(provenance::BLOCK_BITS, block_id(number))], self.env.address_bits());
        for ((name, default), bound) in self.default_bounds().into_iter().zip([addresses.start, addresses.end]) {
            self.pin(name, &key, Bits::new(width, bound ^ default));
        }
    }

    pub fn pin_argument(&mut self, index: usize, element: usize, value: Pinned) {
        self.pin_scalar(&format!("arg.{index}.{element}"), &[], value, index as u64 + 1);
    }

    /// `page` is the number that [`World::outside_address`] is given.
    fn pin_scalar(&mut self, name: &str, key: &[Bits], value: Pinned, page: u64) {
        let default = if value.is_pointer { page << provenance::page_bits(value.width) } else { 0 };
        self.pin(name, key, Bits::new(value.width, value.bits ^ default));
        self.pin_provenance(name, key, value);
    }

    fn pin_provenance(&mut self, name: &str, key: &[Bits], value: Pinned) {
        if value.is_pointer {
            let block = value.block.map_or(0, block_id) ^ u64::from(provenance::DEFAULT_BLOCK);
            self.pin(&format!("{name}.block"), key, Bits::new(provenance::BLOCK_BITS - 1, block));
        }
    }

    /// What `size` bytes at a flat address hold at first, or after the call with this key.
    pub fn pin_bytes(&mut self, call: Option<&Bits>, address: u64, size: u32, value: Pinned) {
        let (name, width) = (if call.is_some() { "after" } else { "memory" }, self.env.address_bits());
        let key = |offset: u32| -> Vec<Bits> {
            call.cloned().into_iter().chain([Bits::new(width, address.wrapping_add(offset.into()))]).collect()
        };
        for offset in 0..size {
            let rank = if self.env.layout.big_endian() { size - 1 - offset } else { offset };
            let byte = value.bits.checked_shr(8 * rank).unwrap_or(0) & 0xff;
            if byte != 0 {
                self.pin(name, &key(offset), Bits::new(8, byte));
            }
            if call.is_some() {
                self.pin(WRITTEN, &key(offset), Bits::from_bool(true));
            }
        }
        self.pin_provenance(name, &key(0), value);
    }

    /// The answer of the call with this key. `None` if it does not return.
    pub fn pin_call(&mut self, call: &Bits, result: Option<&[Pinned]>) {
        let key = std::slice::from_ref(call);
        if result.is_none() {
            self.pin(STALLS, key, Bits::from_bool(true));
        }
        for (index, &value) in result.into_iter().flatten().enumerate() {
            self.pin_scalar(&format!("result.{index}:{}", value.width), key, value, 0);
        }
    }

    /// The place at which a probe looks.
    pub fn pin_probe(&mut self, name: &str, address: u64) {
        self.pin(&format!("probe.{name}"), &[], Bits::new(self.env.address_bits(), address));
    }

    /// Makes every callee sparing.
    pub fn pin_sparing_callees(&mut self) {
        self.pin(SPARES, &[], Bits::from_bool(true));
    }

    /// The pins, if they make callees sparing.
    fn sparing(&self) -> Option<&Model> {
        self.setup.pins.as_ref().filter(|pins| self.setup.lanes == Lanes::One && pins.get(SPARES, &[]).is_some())
    }

    pub(crate) fn has_sparing_callees(&self) -> bool {
        self.sparing().is_some()
    }

    /// Whether the call that `key` selects is sparing, and writes nothing at all.
    pub(crate) fn spares_all(&self, key: Term) -> bool {
        let (Some(pins), Some(call)) = (self.sparing(), self.t.as_const(key)) else { return false };
        pins.entries(WRITTEN).all(|(key, _)| key.first() != Some(&call))
    }

    /// Whether any call may write between these flat addresses, if it can reach them.
    pub(crate) fn callees_may_write(&self, (low, high): (Term, Term)) -> Term {
        let (t, Some(pins)) = (self.t, self.sparing()) else { return Term::TRUE };
        let addresses = pins.entries(WRITTEN).filter_map(|(key, _)| key.last().cloned());
        t.any(addresses.map(|address| t.ult(t.sub(t.constant(address), low), t.sub(high, low))))
    }

    /// Whether the call that `key` selects leaves the byte at a flat address as it was, if it may write there.
    pub(crate) fn untouched(&self, key: Term, address: Term) -> Term {
        match self.has_sparing_callees() {
            true => self.t.not(self.flag(WRITTEN, &[key, address])),
            false => self.symbol(Owner::Callee, "after.untouched", &[key, address], 1, Bias::Zero, 0),
        }
    }
}
