//! Reads, writes and frees. Each is first placed in its allocation, and then held to every promise that covers it.

use std::ops::Range;

use super::allocation::{Action, Allocation, Kind, Life, Manner, Touch};
use super::{Memory, TypeTagId, loans, types};
use crate::outcome::{Resource, Step, Stop};
use crate::shape::{Byte, Shape};
use crate::value::{Scalar, Site, Tag, Value};

impl Memory {
    #[inline]
    pub fn read(&mut self, pointer: Scalar, size: u64, manner: &Manner) -> Step<&[Byte]> {
        let (index, range) = self.admit(pointer, size, Action::Read, manner)?;
        if manner.is_invariant {
            self.doubts.lenient |= self.allocations[index].has_changed;
            self.set_invariant(pointer, size, manner.site);
        }
        let (bytes, start) = (&self.allocations[index].bytes[range], pointer.bits - self.allocations[index].base);
        if self.veil.offsets.is_empty() {
            return Ok(bytes);
        }
        bytes.clone_into(&mut self.scratch);
        for offset in self.veil.offsets.drain(..) {
            self.scratch[(offset - start) as usize] = Byte::POISON.arising_at(manner.site);
        }
        self.poison_causes.insert(manner.site, self.veil.cause);
        Ok(&self.scratch)
    }

    /// A pointer that is loaded as a number is exposed.
    #[inline]
    pub fn load(&mut self, pointer: Scalar, shape: &Shape, manner: &Manner) -> Step<Value> {
        let bytes = self.read(pointer, shape.size, manner)?;
        let value = shape.decode(bytes);
        let is_foreign = shape.has_foreign_padding(bytes);
        let kept = value.scalar().provenance();
        let is_lost = |byte: &&Byte| byte.provenance() != Tag::NONE && byte.tag != kept;
        if bytes.iter().any(|byte| is_lost(&byte)) {
            let mut lost: Vec<Tag> = bytes.iter().filter(is_lost).map(|byte| byte.tag).collect();
            lost.dedup();
            value.each_scalar(&mut |scalar| lost.retain(|&tag| tag != scalar.provenance()));
            lost.into_iter().for_each(|tag| self.expose(tag));
        }
        self.doubts.lenient |= is_foreign;
        Ok(value)
    }

    #[inline]
    pub fn write(&mut self, pointer: Scalar, manner: &Manner, bytes: &[Byte]) -> Step<()> {
        let (index, range) = self.admit(pointer, bytes.len() as u64, Action::Write, manner)?;
        let allocation = &mut self.allocations[index];
        if let Some(invariant) = &allocation.invariant {
            for ((offset, new), old) in
                (pointer.bits - allocation.base..).zip(bytes).zip(&allocation.bytes[range.clone()])
            {
                let promise = invariant.get(offset);
                self.doubts.lenient |= promise != Site::NONE;
                if promise != Site::NONE && old != new {
                    let clause = format!("changes {}, which is invariant", allocation.describe(pointer.bits));
                    return Err(Stop::undefined(clause).beside(promise, "the promise is made here"));
                }
            }
        }
        if let (Some(writes), Kind::Global | Kind::Foreign) = (&mut self.writes, allocation.kind) {
            writes.push((Scalar::pointer(pointer.bits, Tag(index as u32)), bytes.len() as u64));
        }
        let old = &mut allocation.bytes[range];
        if old != bytes {
            old.copy_from_slice(bytes);
            allocation.has_changed = true;
            self.oldest_change = self.oldest_change.min(allocation.born);
        }
        Ok(())
    }

    /// Padding becomes undef.
    #[inline]
    pub fn store(&mut self, pointer: Scalar, shape: &Shape, manner: &Manner, value: &Value) -> Step<()> {
        let mut small = [Byte::UNDEF; 8];
        let bytes = match small.get_mut(..shape.size as usize) {
            Some(bytes) => bytes,
            None => &mut vec![Byte::UNDEF; shape.size as usize],
        };
        shape.encode(value, bytes);
        self.write(pointer, manner, bytes)
    }

    pub fn fill(&mut self, pointer: Scalar, size: u64, manner: &Manner, byte: Byte) -> Step<()> {
        self.place(pointer, size, Action::Write, manner)?;
        if size > self.limit {
            return Err(Stop::exhausted(Resource::Memory));
        }
        self.write(pointer, manner, &vec![byte; size as usize])
    }

    /// The bytes as they are, unchecked and unobserved. `None` if they do not lie in a living allocation.
    pub fn raw(&mut self, pointer: Scalar, size: u64) -> Step<Option<&mut [Byte]>> {
        let index = self.root(pointer).0 as usize;
        let allocation = &self.allocations[index];
        let Some(offset) = allocation.offset_of(pointer.bits, size).filter(|_| allocation.life == Life::Alive) else {
            return Ok(None);
        };
        let range = self.materialize(index, offset..offset + size)?;
        Ok(Some(&mut self.allocations[index].bytes[range]))
    }

    /// Promises at `site` that the bytes will not change. [`Site::NONE`] withdraws that.
    pub fn set_invariant(&mut self, pointer: Scalar, size: u64, site: Site) {
        let limit = self.limit;
        if let Some(allocation) = self.allocation_mut(pointer)
            && let Some(start) = allocation.offset_of(pointer.bits, 0)
        {
            let (end, marks) =
                (start + size.min(allocation.size - start).min(limit), allocation.invariant.get_or_insert_default());
            (start..end).for_each(|offset| *marks.at(offset) = site);
        }
    }

    /// `family` is the function that must have allocated the block.
    pub fn free(&mut self, pointer: Scalar, family: &str, site: Site) -> Step<()> {
        let (root, manner) = (self.root(pointer), Manner { site, ..Manner::default() });
        self.place(pointer, 0, Action::Free, &manner)?;
        let allocation = &self.allocations[root.0 as usize];
        let fault = match allocation.kind {
            Kind::Heap(own) if own != family => Some(format!("which came from `{own}`, not from `{family}`")),
            Kind::Heap(_) | Kind::Foreign if allocation.base == pointer.bits => None,
            _ => Some("which is not the start of a block of the heap".into()),
        };
        if let Some(fault) = fault {
            let clause = format!("frees {}, {fault}", allocation.describe(pointer.bits));
            return Err(Stop::undefined(clause).beside(allocation.site, "it is allocated here"));
        }
        if allocation.kept_by != Site::NONE {
            let clause = format!("frees {}, against `!nofree`", allocation.describe(pointer.bits));
            return Err(Stop::undefined(clause).beside(allocation.kept_by, "the promise is made here"));
        }
        self.doubts.lenient |= allocation.was_called_dereferenceable;
        let offsets = 0..allocation.bytes.len() as u64;
        self.hold_to_promises(
            pointer.tag,
            root.0 as usize,
            &Touch { action: Action::Free, manner: &manner, offsets, indices: 0..0 },
        )?;
        self.release(root, site);
        Ok(())
    }

    /// Checks that a write could be made, though none is.
    pub fn check_writable(&mut self, pointer: Scalar, size: u64, site: Site) -> Step<()> {
        let manner = Manner { site, ..Manner::default() };
        let (index, offset) = self.place(pointer, size, Action::Write, &manner)?;
        // The bytes that are stored back may count as written, through this parameter and through those of its callers.
        let may_die = self.loans.chain(pointer.tag).any(|loan| loan.is_running() && loan.terms.dead_on_unwind);
        self.doubts.lenient |= may_die || self.allocations[index].guards > 0;
        let touch = Touch { action: Action::Write, manner: &manner, offsets: offset..offset, indices: 0..0 };
        self.hold_to_promises(pointer.tag, index, &touch)
    }

    #[inline]
    fn admit(&mut self, pointer: Scalar, size: u64, action: Action, manner: &Manner) -> Step<(usize, Range<usize>)> {
        self.veil.offsets.clear();
        let (index, offset) = self.place(pointer, size, action, manner)?;
        let range = self.materialize(index, offset..offset + size)?;
        self.hold_to_promises(
            pointer.tag,
            index,
            &Touch { action, manner, offsets: offset..offset + size, indices: range.clone() },
        )?;
        Ok((index, range))
    }

    /// The allocation and the offset, if the access is in bounds, aligned, and to memory that allows it.
    #[inline]
    fn place(&mut self, pointer: Scalar, size: u64, action: Action, manner: &Manner) -> Step<(usize, u64)> {
        let index = self.root(pointer).0 as usize;
        let allocation = &self.allocations[index];
        let is_allowed = match (allocation.life, allocation.kind) {
            (_, Kind::Function(_)) => false,
            (Life::Alive, Kind::Constant) | (Life::Dormant, _) => action == Action::Read,
            (life, _) => life == Life::Alive,
        };
        match allocation.offset_of(pointer.bits, size) {
            Some(offset) if is_allowed && pointer.bits & manner.align.saturating_sub(1) == 0 => {
                self.doubts.lenient |= allocation.align < manner.align && allocation.is_placed_freely();
                self.rests_on_build |= allocation.align < manner.align && allocation.is_symbol();
                Ok((index, offset))
            }
            _ => Err(refusal(self.allocation(pointer), pointer, size, action, manner)),
        }
    }

    #[inline]
    fn materialize(&mut self, index: usize, offsets: Range<u64>) -> Step<Range<usize>> {
        let allocation = &mut self.allocations[index];
        let have = allocation.bytes.len() as u64;
        if let Some(pages) = &mut allocation.pages {
            if self.used.saturating_add(offsets.end - offsets.start) > self.limit {
                return Err(Stop::exhausted(Resource::Memory));
            }
            let indices = pages.find(&offsets).unwrap_or_else(|| allocation.gather(&offsets));
            self.used += allocation.bytes.len() as u64 - have;
            return Ok(indices);
        }
        if have < offsets.end {
            let want = offsets.end.max(allocation.size.min(64));
            if self.used + (want - have) > self.limit {
                return Err(Stop::exhausted(Resource::Memory));
            }
            self.used += want - have;
            allocation.bytes.resize(want as usize, allocation.fill);
        }
        Ok(offsets.start as usize..offsets.end as usize)
    }

    #[inline]
    fn hold_to_promises(&mut self, tag: Tag, index: usize, touch: &Touch) -> Step<()> {
        let (allocation, lenient) = (&mut self.allocations[index], &mut self.doubts.lenient);
        let is_dormant = allocation.life == Life::Dormant;
        if tag == Tag::WILD {
            *lenient |= !is_dormant;
        } else {
            if loans::index_of(tag).is_some() {
                // `memory` says that a constant may always be read, and `readnone` makes no such exception.
                *lenient |=
                    allocation.kind == Kind::Constant && self.loans.chain(tag).any(|loan| !loan.terms.during.read);
                self.loans.admit(tag, allocation, touch, &mut self.veil)?;
            }
            if touch.manner.may_be_constant && !touch.changes() {
                *lenient |= !self.promises.is_empty();
            } else if !self.promises.is_empty() {
                self.promises.check((tag, &self.loans), allocation, touch, &mut self.veil, lenient)?;
            }
            if allocation.guards > 0 && !is_dormant {
                self.loans.guard(tag, allocation, touch)?;
            }
        }
        if is_dormant {
            self.veil.cover(touch.offsets.clone(), "it reads a local outside its lifetime");
            return Ok(());
        }
        if !self.scopes.is_empty() {
            self.scopes.check(allocation, touch)?;
        }
        if touch.manner.type_tag != TypeTagId::NONE || allocation.types.is_some() {
            types::check(&self.type_tags, allocation, touch, lenient)?;
        }
        Ok(())
    }
}

#[cold]
fn refusal(allocation: Option<&Allocation>, pointer: Scalar, size: u64, action: Action, manner: &Manner) -> Stop {
    let verb = action.verb();
    let Some(allocation) = allocation else {
        return Stop::undefined(match pointer.bits {
            0 => format!("{verb} through a null pointer"),
            address => format!("{verb} address {address:#x}, through a pointer to no allocation"),
        });
    };
    let what = format!("{verb} {}", allocation.describe(pointer.bits));
    let stop = match (allocation.life, allocation.kind) {
        (Life::Unreadable, _) => return Stop::unsupported(format!("the initialiser of {}", allocation.name)),
        (Life::Freed, Kind::Heap(_) | Kind::Foreign) => {
            Stop::undefined(format!("{what} after it was freed")).beside(allocation.ended, "it is freed here")
        }
        (_, Kind::Function(_)) => return Stop::undefined(format!("{what}, which is a function")),
        (Life::Alive | Life::Dormant, _) if allocation.offset_of(pointer.bits, size).is_none() => {
            Stop::undefined(format!("{what} out of bounds: {size} bytes, in an object of {}", allocation.size))
        }
        (Life::Freed | Life::Dormant, _) => {
            Stop::undefined(format!("{what} outside its lifetime")).beside(allocation.ended, "its lifetime ends here")
        }
        (_, Kind::Constant) if action != Action::Read => Stop::undefined(format!("{what}, which is constant")),
        _ => Stop::undefined(format!("{what}, which is misaligned for `align {}`", manner.align)),
    };
    stop.beside(allocation.site, "it is allocated here")
}
