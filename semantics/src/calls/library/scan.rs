//! Walking along memory to the first byte that passes a test.
//!
//! The first bytes are read one by one. Where a walk goes further, its length is an unknown function of the pointers and
//! the memory behind them, which all runs share. So a walk puts no bound on a proof, but only a short or a fully
//! known one can be part of a counterexample.

use itertools::Itertools;
use tv_term::{Bias, Term};

use super::Library;
use crate::event::Operation;
use crate::memory::access::{Pointer, Use};
use crate::memory::objects::Place;
use crate::run::guide::PureCall;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::read::Want;
use crate::world::view::{Extent, Range};

/// How many bytes of unknown content are read, unless the unrolling bound asks for more.
const FEW: u64 = 4;
/// A walk that a count or the size of an object keeps within this many bytes is followed to its end.
const SHORT: u64 = 128;
/// How many bytes of known content are read.
const MANY: u64 = 1 << 16;

/// A walk behind one pointer, or behind two in step.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    /// With `parameters`, identifies the test.
    pub test: &'static str,
    pub parameters: &'a [Term],
    pub pointers: &'a [Pointer],
    /// The walk ends after this many bytes at the latest.
    pub limit: Option<Term>,
}

/// Where a walk ends.
pub(super) struct End {
    pub index: Term,
    /// The test was passed before the limit.
    pub found: Term,
    /// If so, the byte there behind each pointer.
    pub bytes: Vec<Term>,
}

impl Library<'_, '_, '_> {
    /// Walks until `stops` holds of the bytes. Each byte up to there must be readable and not poison. Undef must decide
    /// neither where the walk stops nor what it finds there.
    pub(super) fn scan(&mut self, walk: Walk, stops: impl Fn(&[Term]) -> Term) -> Result<End> {
        let t = self.run.t;
        let within = |index| walk.limit.map_or(Term::TRUE, |limit| t.ult(index, limit));
        let starts = within(self.size(0));
        let pointers = &self.fixed(walk.pointers, starts);
        let walk = Walk { pointers, ..walk };
        let (most, mut budget) = self.reach_of(walk)?;
        let (mut steps, mut going) = (Vec::new(), starts);
        while going != Term::FALSE && (steps.len() as u64) < most.min(MANY) && budget > 0 && !self.run.w.tick() {
            let index = self.size(steps.len() as u64);
            let mut read = Value::new();
            for &pointer in pointers {
                read.push(self.memory.read_byte(self.run, pointer, index, Want::Bits)?);
            }
            let read = self.run.independent(read);
            let any_stop = stops(&read.iter().map(|byte| byte.bits).collect_vec());
            let bytes = read.iter().map(|&byte| self.run.w.first_member(byte).bits).collect_vec();
            let stop = stops(&bytes);
            for (&byte, &first) in read.iter().zip(&bytes) {
                let bits = t.ite(t.or(stop, any_stop), byte.bits, first);
                let decisive = if self.run.w.has_undef(&[byte]) { Scalar { bits, ..byte } } else { byte };
                self.run.defined(decisive, going, "reads a byte that is");
            }
            budget -= u64::from(!bytes.iter().all(|&byte| t.is_const(byte)));
            steps.push((stop, index, bytes));
            going = t.all([going, t.not(stop), within(self.size(steps.len() as u64))]);
        }

        let (mut index, mut bytes) = (self.size(steps.len() as u64), vec![t.zero(8); pointers.len()]);
        if going != Term::FALSE && (steps.len() as u64) < most {
            let token = self.rest_of(walk, going)?;
            self.run
                .undefined_if(t.and(going, self.run.w.flag("undefined", &[token])), "may read a byte that is poison");
            let far = self.run.w.input("walk.length", &[token], t.width(index), Bias::Small);
            // No object fills half of memory.
            self.run.undefined_if(t.and(going, t.is_negative(far)), "is outside the bounds of its allocation");
            index = t.ite(t.ult(far, index), index, far);
            for (byte, &pointer) in bytes.iter_mut().zip(pointers) {
                let read = self.memory.read_byte(self.run, pointer, index, Want::Bits)?;
                *byte = self.run.w.first_member(read).bits;
            }
        }
        for (stop, here, read) in steps.into_iter().rev() {
            index = t.ite(stop, here, index);
            bytes.iter_mut().zip(read).for_each(|(later, byte)| *later = t.ite(stop, byte, *later));
        }
        let found = within(index);
        let index = t.ite(found, index, walk.limit.unwrap_or(index));
        for &pointer in pointers {
            self.memory.access(self.run, pointer, t.add(index, t.zext(found, t.width(index))), Use::Read, starts)?;
        }
        Ok(End { index, found, bytes })
    }

    /// The difference of the first two bytes that differ, or zero. All `size` bytes must be readable.
    pub(super) fn compare_bytes(&mut self, pointers: [Pointer; 2], size: Term) -> Result<Scalar> {
        let t = self.run.t;
        let any = t.not(t.is_zero(size));
        let pointers = [
            self.memory.access(self.run, pointers[0], size, Use::Read, any)?,
            self.memory.access(self.run, pointers[1], size, Use::Read, any)?,
        ];
        let walk = Walk { test: "bytes differ", parameters: &[], pointers: &pointers, limit: Some(size) };
        let (most, mut budget) = self.reach_of(walk)?;
        let (mut bytes, mut count) = (Value::new(), 0);
        while count < most.min(MANY) && budget > 0 && !self.run.w.tick() {
            let pair = [
                self.memory.read_byte(self.run, pointers[0], self.size(count), Want::Bits)?,
                self.memory.read_byte(self.run, pointers[1], self.size(count), Want::Bits)?,
            ];
            budget -= u64::from(!pair.iter().all(|byte| t.is_const(byte.bits)));
            bytes.extend(pair);
            count += 1;
        }
        let mut result = Scalar::new(t.zero(32));
        if count < most {
            let longer = t.ugt(size, self.size(count));
            let token = self.rest_of(walk, longer)?;
            let rest = self.run.answer("comparison", token, &tv_parser::ir::Type::Int(32), &[])?[0];
            let same = t.bool(pointers[0].value == pointers[1].value);
            result = Scalar::select(t, longer, Scalar { bits: t.ite(same, result.bits, rest.bits), ..rest }, result);
        }
        let mut any_poison = result.poison;
        for (index, pair) in self.run.independent(bytes).chunks(2).enumerate().rev() {
            let (inside, (a, b)) = (t.ult(self.size(index as u64), size), (pair[0], pair[1]));
            let difference = Scalar::new(t.sub(t.zext(a.bits, 32), t.zext(b.bits, 32)));
            let poison = t.and(inside, t.or(a.poison, b.poison));
            result = Scalar::select(t, t.and(inside, t.ne(a.bits, b.bits)), difference, result).poison_if(t, poison);
            any_poison = t.or(any_poison, poison);
        }
        // LLVM reads this both ways: it makes `memcmp` of `strcmp`, and one wide load of `memcmp`.
        self.run.approximate_if(
            t.and(any_poison, t.not(result.poison)),
            "poison beyond the first difference that `memcmp` finds",
        );
        Ok(result)
    }

    /// The length of a string; with a limit, at most that.
    pub(super) fn string_length(&mut self, string: Pointer, limit: Option<Term>) -> Result<Term> {
        Ok(self.find_any(string, &[self.run.t.zero(8)], limit)?.index)
    }

    /// Walks to the first byte that is one of `wanted`.
    pub(super) fn find_any(&mut self, start: Pointer, wanted: &[Term], limit: Option<Term>) -> Result<End> {
        let t = self.run.t;
        let mut wanted = wanted.to_vec();
        wanted.dedup();
        let walk = Walk { test: "is one of", parameters: &wanted, pointers: &[start], limit };
        let end = self.scan(walk, |bytes| t.any(wanted.iter().map(|&one| t.eq(bytes[0], one))))?;
        Ok(if wanted.len() == 1 { End { bytes: wanted, ..end } } else { end })
    }

    /// The text of a string that lies in a constant global, which this reads.
    pub(super) fn literal(&mut self, string: Pointer) -> Result<Option<Vec<u8>>> {
        let t = self.run.t;
        let [(Term::TRUE, Place::Constant(_))] = self.memory.places(self.run, string.value.provenance)?[..] else {
            return Ok(None);
        };
        let (mut text, size) = (Vec::new(), self.object_size(string)?.unwrap_or(0));
        while (text.len() as u64) < size.min(MANY) {
            let byte = self.memory.read_byte(self.run, string, self.size(text.len() as u64), Want::Bits)?;
            match t.as_u64(byte.bits).filter(|_| byte.poison == Term::FALSE) {
                Some(0) => {
                    self.memory.access(self.run, string, self.size(text.len() as u64 + 1), Use::Read, Term::TRUE)?;
                    return Ok(Some(text));
                }
                Some(byte) => text.push(byte as u8),
                None => break,
            }
        }
        Ok(None)
    }

    fn fixed(&mut self, pointers: &[Pointer], when: Term) -> Vec<Pointer> {
        let fix = |&pointer: &Pointer| Pointer {
            value: self.run.defined(pointer.value, when, "has an address that is"),
            ..pointer
        };
        pointers.iter().map(fix).collect()
    }

    /// The most bytes that the allocation behind a pointer can have, if that is known.
    pub(super) fn object_size(&mut self, pointer: Pointer) -> Result<Option<u64>> {
        let mut most = Some(0);
        for (_, allocation) in self.memory.allocations(self.run, pointer.value.provenance)? {
            let size = self.memory.allocation_size(self.run, allocation)?.and_then(|size| self.run.t.as_u64(size));
            most = most.zip(size).map(|(a, b)| a.max(b));
        }
        Ok(most)
    }

    /// The most bytes that a defined walk can read, and how many of unknown content are to be read.
    fn reach_of(&mut self, walk: Walk) -> Result<(u64, u64)> {
        let mut most = walk.limit.and_then(|limit| self.run.t.unsigned_range(limit).1.to_u64()).unwrap_or(u64::MAX);
        for &pointer in walk.pointers {
            most = most.min(self.object_size(pointer)?.unwrap_or(u64::MAX));
        }
        Ok((most, if most <= SHORT { most } else { FEW.max(u64::from(self.run.w.setup.unroll) + 1) }))
    }

    /// The key to what a walk finds beyond the bytes that were read, which it gets to where `when` holds.
    fn rest_of(&mut self, walk: Walk, when: Term) -> Result<Term> {
        self.run.approximate_if(when, "a long string or block of memory");
        let (mut sees, mut ranges) = (Vec::new(), Vec::new());
        for pointer in walk.pointers {
            let provenance = pointer.value.provenance;
            for (here, place) in self.memory.places(self.run, provenance)? {
                match place {
                    Place::EXTERNAL => {
                        let (low, high) = (
                            self.run.w.flat(pointer.space, pointer.value.bits),
                            self.memory.bounds(self.run, provenance)?.1,
                        );
                        ranges.push(Range { when: here, low, high, provenance: Some(provenance) });
                    }
                    Place::Region(object) => {
                        self.run.out.objects[object].shared = true;
                        sees.extend(self.run.view(object, here, Extent::All));
                    }
                    Place::Constant(_) => {}
                }
            }
        }
        if !ranges.is_empty() {
            sees.extend(self.run.view(0, Term::TRUE, Extent::Ranges(ranges)));
        }
        let numbers = walk.parameters.iter().copied().chain(walk.limit).map(Scalar::new);
        let inputs = walk.pointers.iter().map(|pointer| pointer.value).chain(numbers).collect();
        let spaces: Vec<u32> = walk.pointers.iter().map(|pointer| pointer.space).collect();
        let operation =
            Operation::Named(format!("walk until {} {spaces:?} {}", walk.test, walk.limit.is_some()).into());
        let call =
            PureCall { number: 0, operation, callee: None, inputs, lent: Vec::new(), sees, is_deterministic: true };
        Ok(self.calls().pure_key(call))
    }
}
