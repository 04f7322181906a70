//! Memory: allocations with provenance and lifetimes, and the checks that every access passes.
//!
//! A pointer may access only the allocation that its provenance names. One that was made from a number may access any
//! *exposed* allocation, and is not held to promises, since what it is based on is not known. Each allocation has the
//! least alignment that it may have.

mod access;
mod allocation;
mod collect;
mod effects;
mod loans;
mod pages;
mod scopes;
mod shadow;
mod trips;
mod types;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::allocation::Veil;
pub(crate) use self::allocation::{Allocation, Kind, Life, Manner};
pub(crate) use self::effects::Effects;
use self::effects::Promises;
use self::loans::Loans;
pub(crate) use self::loans::{Rights, Terms};
use self::scopes::Scopes;
pub(crate) use self::scopes::{Scope, ScopeLists};
pub(crate) use self::trips::ParallelLoop;
pub(crate) use self::types::TypeTag;
pub use self::types::TypeTagId;
use crate::outcome::{Doubts, Resource, Step, Stop};
use crate::shape::Byte;
use crate::value::{Scalar, Site, Tag, Value};

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    /// By their tags. The first two stand for no allocation.
    allocations: Vec<Allocation>,
    vacant: Vec<usize>,
    loans: Loans,
    pub promises: Promises,
    pub scopes: Scopes,
    pub type_tags: Rc<Vec<TypeTag>>,
    /// By their addresses.
    exposed: BTreeMap<u64, Tag>,
    /// The locals, each with the top of the stack before it.
    stack: Vec<(Tag, u64)>,
    /// The addresses that are still free for globals, locals and the heap.
    regions: [Range<u64>; 3],
    /// It orders allocations, calls and scoped instructions.
    clock: u64,
    /// How many allocations are older than the clock. Those are their times of birth.
    elders: u64,
    /// How many bytes have been touched, and how many may be.
    pub used: u64,
    pub limit: u64,
    made_since_collection: u64,
    /// The birth of the oldest allocation that has changed since this was last reset.
    pub oldest_change: u64,
    pub doubts: Doubts,
    /// See [`Machine::rests_on_build`](crate::Machine::rests_on_build).
    pub rests_on_build: bool,
    /// Why an instruction gave poison, where its text does not show that.
    pub poison_causes: FxHashMap<Site, &'static str>,
    /// Where the undef arose that an instruction made poison of.
    pub poison_sources: FxHashMap<Site, Site>,
    /// If it is kept, a log of the writes to globals and to the host's memory, each with its size.
    pub writes: Option<Vec<(Scalar, u64)>>,
    veil: Veil,
    scratch: Vec<Byte>,
}

impl Memory {
    pub fn new(pointer_bits: u32) -> Memory {
        // Addresses stay below 4 GiB for as long as they can, so that they fit the pointers of narrow address spaces.
        let quarter = 1 << (pointer_bits.clamp(4, 32) - 2);
        let nothing = Allocation { life: Life::Freed, ..Allocation::new(Kind::Foreign, "".into(), 0, 1, Site::NONE) };
        Memory {
            allocations: vec![nothing; 2],
            vacant: Vec::new(),
            loans: Loans::default(),
            promises: Promises::default(),
            scopes: Scopes::default(),
            type_tags: Rc::default(),
            exposed: BTreeMap::new(),
            stack: Vec::new(),
            regions: [(quarter >> 8) + 1..quarter, quarter..2 * quarter, 2 * quarter..(1 << pointer_bits.min(47)) - 1],
            clock: 1 << 32,
            elders: 0,
            used: 0,
            limit: 1 << 28,
            made_since_collection: 0,
            oldest_change: u64::MAX,
            doubts: Doubts::default(),
            rests_on_build: false,
            poison_causes: FxHashMap::default(),
            poison_sources: FxHashMap::default(),
            writes: None,
            veil: Veil::default(),
            scratch: Vec::new(),
        }
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Gives `allocation` an address, and returns a pointer to it.
    pub fn allocate(&mut self, allocation: Allocation) -> Step<Scalar> {
        let (region, resource) = match allocation.kind {
            Kind::Global | Kind::Constant | Kind::Function(_) => (&mut self.regions[0], Resource::Memory),
            Kind::Stack => (&mut self.regions[1], Resource::Stack),
            Kind::Heap(_) | Kind::Foreign => (&mut self.regions[2], Resource::Memory),
        };
        let (before, align) = (region.start, allocation.align.min(1 << 32));
        let base = before.next_multiple_of(align) | align;
        let end = base.checked_add(allocation.size).filter(|&end| end < region.end);
        region.start = end.ok_or_else(|| Stop::exhausted(resource))? + 1;
        self.allocate_at(allocation, base, before)
    }

    /// The same at an address of the caller's choice, for anything but a local.
    pub fn place_at(&mut self, allocation: Allocation, base: u64) -> Step<Scalar> {
        self.allocate_at(allocation, base, 0)
    }

    /// The same, for something that counts as having been there before any call began.
    pub fn place_before_run(&mut self, allocation: Allocation, base: u64) -> Step<Scalar> {
        let pointer = self.place_at(allocation, base)?;
        self.elders += 1;
        self.allocations[pointer.tag.0 as usize].born = self.elders;
        Ok(pointer)
    }

    /// `before` is the top of the stack before a local.
    fn allocate_at(&mut self, mut allocation: Allocation, base: u64, before: u64) -> Step<Scalar> {
        (allocation.base, allocation.born) = (base, self.tick());

        let index = self.vacant.pop().unwrap_or(self.allocations.len());
        let tag = Tag(index as u32);
        match allocation.kind {
            Kind::Stack => self.stack.push((tag, before)),
            Kind::Heap(_) => {}
            _ => allocation.is_exposed = self.exposed.insert(base, tag).is_none(),
        }
        self.used += size_of::<Allocation>() as u64 / 8;
        self.made_since_collection += 1;
        if index == self.allocations.len() {
            self.allocations.push(allocation)
        } else {
            self.allocations[index] = allocation
        }
        if self.used > self.limit { Err(Stop::exhausted(Resource::Memory)) } else { Ok(Scalar::pointer(base, tag)) }
    }

    /// Forgets what the global variables hold.
    pub fn open_variables(&mut self) {
        for variable in self.allocations.iter_mut().filter(|one| one.kind == Kind::Global) {
            self.used -= std::mem::take(&mut variable.bytes).len() as u64;
            (variable.life, variable.fill) = (Life::Alive, Byte::OPEN);
        }
        self.allocations.iter_mut().filter(|one| one.fill == Byte::OPEN).for_each(Allocation::make_sparse);
    }

    /// The tag of the allocation that `pointer` may access.
    #[inline]
    fn root(&self, pointer: Scalar) -> Tag {
        match pointer.provenance() {
            Tag::WILD => {
                let below = self.exposed.range(..=pointer.bits).next_back().map(|(_, &tag)| tag);
                below
                    .filter(|tag| self.allocations[tag.0 as usize].offset_of(pointer.bits, 0).is_some())
                    .unwrap_or(Tag::NONE)
            }
            tag => self.loans.allocation_of(tag),
        }
    }

    #[inline]
    pub fn allocation(&self, pointer: Scalar) -> Option<&Allocation> {
        let root = self.root(pointer);
        (root != Tag::NONE).then(|| &self.allocations[root.0 as usize])
    }

    pub fn allocation_mut(&mut self, pointer: Scalar) -> Option<&mut Allocation> {
        let root = self.root(pointer);
        (root != Tag::NONE).then(|| &mut self.allocations[root.0 as usize])
    }

    /// The number of the function that `pointer` points at.
    pub fn function_at(&self, pointer: Scalar) -> Option<u32> {
        match self.allocation(pointer)? {
            &Allocation { kind: Kind::Function(index), base, .. } if base == pointer.bits => Some(index),
            _ => None,
        }
    }

    /// The time at which the allocation of `pointer` was made, which tells it from all others.
    pub fn birth(&self, pointer: Scalar) -> Option<u64> {
        self.allocation(pointer).map(|allocation| allocation.born)
    }

    /// The addresses that are in bounds for `pointer`.
    #[inline]
    pub fn bounds(&self, pointer: Scalar) -> RangeInclusive<u64> {
        match self.loans.allocation_of(pointer.tag) {
            Tag::WILD => 1..=u64::MAX,
            root => {
                let Allocation { base, size, .. } = self.allocations[root.0 as usize];
                base..=base + size
            }
        }
    }

    /// Something is computed from the bits of a pointer's address.
    pub fn use_address(&mut self, tag: Tag) {
        let allocation = &self.allocations[self.loans.allocation_of(tag).0 as usize];
        self.doubts.placement |= allocation.is_placed_freely();
        self.rests_on_build |= allocation.is_symbol();
    }

    /// The address of a pointer has become a number.
    pub fn expose(&mut self, tag: Tag) {
        self.doubts.lenient |= self.loans.chain(tag).any(|loan| !loan.terms.may_learn_address);
        self.use_address(tag);
        let root = self.loans.allocation_of(tag);
        let allocation = &mut self.allocations[root.0 as usize];
        if !allocation.is_exposed && allocation.life != Life::Freed {
            allocation.is_exposed = true;
            self.exposed.insert(allocation.base, root);
        }
    }

    pub fn is_lent(&self, pointer: Scalar) -> bool {
        self.loans.chain(pointer.provenance()).next().is_some()
    }

    /// Notes what the result of comparing two pointers rests on.
    pub fn compare(&mut self, a: Scalar, b: Scalar, is_equality: bool) {
        let is_plain = |pointer: Scalar| pointer.bits == 0 && pointer.tag == Tag::NONE;
        let is_inside = |pointer: Scalar| {
            let inside = |one: &Allocation| one.life == Life::Alive && one.offset_of(pointer.bits, 1).is_some();
            self.allocation(pointer).map_or(pointer.bits == 0, inside)
        };
        if is_equality && is_plain(b) && is_inside(a) {
            self.doubts.lenient |= self.loans.chain(a.provenance()).any(|loan| !loan.terms.may_test_for_null);
            return;
        }
        let is_one = self.root(a) == self.root(b);
        let is_open = !(is_equality && is_one || (is_equality || is_one) && is_inside(a) && is_inside(b));
        let both = [a, b].map(|pointer| self.allocation(pointer));
        let is_any = |test: fn(&Allocation) -> bool| both.into_iter().flatten().any(test);
        let may_be_merged = !is_one && both.iter().all(|one| one.is_some_and(Allocation::is_symbol));
        let rests_on_placement = is_open && is_any(Allocation::is_placed_freely);
        self.rests_on_build |=
            is_open && is_any(Allocation::is_symbol) || may_be_merged && is_any(|one| one.is_mergeable);
        self.doubts.placement |= rests_on_placement;
        for (own, other) in [(a, b), (b, a)] {
            let is_null_test = is_equality && other.bits == 0;
            let allows = |terms: &Terms| if is_null_test { terms.may_test_for_null } else { terms.may_learn_address };
            self.doubts.lenient =
                self.doubts.lenient || self.loans.chain(own.provenance()).any(|one| !allows(&one.terms));
        }
    }

    pub fn is_aligned(&mut self, pointer: Scalar, align: u64) -> bool {
        let is_aligned = (pointer.bits | pointer.undef) & align.saturating_sub(1) == 0;
        if let Some(lucky) = self.allocation(pointer).filter(|allocation| is_aligned && allocation.align < align) {
            let (is_free, is_symbol) = (lucky.is_placed_freely(), lucky.is_symbol());
            self.doubts.lenient |= is_free;
            self.rests_on_build |= is_symbol;
        }
        is_aligned
    }

    pub fn is_dereferenceable(&mut self, pointer: Scalar, size: u64) -> bool {
        let is_wild = pointer.tag == Tag::WILD;
        let Some(allocation) = self.allocation_mut(pointer) else { return size == 0 };
        allocation.was_called_dereferenceable = true;
        let holds = allocation.life != Life::Freed && allocation.offset_of(pointer.bits, size).is_some();
        self.doubts.lenient |= allocation.life == Life::Dormant || is_wild;
        holds || size == 0
    }

    /// Ends the life of an allocation for good.
    fn release(&mut self, root: Tag, site: Site) {
        let allocation = &mut self.allocations[root.0 as usize];
        self.used -= allocation.bytes.len() as u64 + size_of::<Allocation>() as u64 / 8;
        self.oldest_change = self.oldest_change.min(allocation.born);
        (allocation.life, allocation.ended) = (Life::Freed, site);
        (allocation.bytes, allocation.types, allocation.invariant, allocation.pages) = (Vec::new(), None, None, None);
        if allocation.is_exposed {
            self.exposed.remove(&allocation.base);
        }
    }

    /// How many locals there are.
    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    pub fn cut_stack(&mut self, height: usize, site: Site) {
        while self.stack.len() > height
            && let Some((tag, top)) = self.stack.pop()
        {
            self.release(tag, site);
            self.regions[1].start = top;
        }
    }

    /// `llvm.lifetime.start` and `llvm.lifetime.end`.
    pub fn set_life(&mut self, pointer: Scalar, life: Life, site: Site) {
        let root = self.root(pointer);
        let allocation = &mut self.allocations[root.0 as usize];
        if allocation.kind == Kind::Stack && allocation.life != Life::Freed {
            self.used -= allocation.bytes.len() as u64;
            self.oldest_change = self.oldest_change.min(allocation.born);
            allocation.bytes.clear();
            (allocation.life, allocation.ended) = (life, site);
            (allocation.types, allocation.invariant, allocation.has_changed) = (None, None, false);
        }
    }

    /// The pointer that a parameter with these terms gets, in the call that began at `call`.
    pub fn lend(&mut self, pointer: Scalar, terms: &Rc<Terms>, call: u64) -> Scalar {
        if matches!(pointer.provenance(), Tag::NONE | Tag::WILD) {
            self.doubts.lenient |= !terms.initializes.is_empty();
            return pointer;
        }
        let allocation = &mut self.allocations[self.loans.allocation_of(pointer.tag).0 as usize];
        allocation.guards += u32::from(terms.is_guard());
        self.made_since_collection += 1;
        Scalar { tag: self.loans.lend(pointer.tag, pointer.bits.wrapping_sub(allocation.base), terms, call), ..pointer }
    }

    /// A copy of `pointer` that allows only what `terms` leave after a call.
    pub fn restrict(&mut self, pointer: Scalar, terms: &Rc<Terms>) -> Scalar {
        let call = self.tick();
        let lent = self.lend(pointer, terms, call);
        self.loans.end(call);
        lent
    }

    /// Ends the loans and promises of a call. `result` is `None` if it unwinds.
    pub fn end_call(&mut self, call: u64, site: Site, result: Option<&mut Value>) -> Step<()> {
        let rights = self.promises.end(call);
        let mut ended = smallvec::SmallVec::<[_; 2]>::new();
        let (mut had_loans, mut had_noalias) = (false, false);
        while let Some(loan) = self.loans.end(call) {
            self.allocations[loan.allocation.0 as usize].guards -= u32::from(loan.terms.is_guard());
            (had_loans, had_noalias) = (true, had_noalias || loan.terms.noalias);
            if loan.terms.dead_on_unwind || !loan.terms.initializes.is_empty() {
                ended.push(loan);
            }
        }
        for loan in ended {
            let Allocation { base, life: Life::Alive, .. } = self.allocations[loan.allocation.0 as usize] else {
                // To write there might be undefined.
                self.doubts.lenient |= !loan.terms.initializes.is_empty();
                continue;
            };
            // The LangRef does not say whether the write that `initializes` implies is held to the other attributes.
            self.doubts.lenient |= !loan.terms.initializes.is_empty() && !rights.and(loan.terms.during).write;
            let mut overwrite = |offset: u64, byte: Byte| {
                let pointer = Scalar::pointer(base.wrapping_add(offset), loan.parent);
                // Poison may have to stay, or else the attribute could not be dropped. And this write may break `noalias`,
                // or initialise a byte for a caller's parameter.
                let was_poison = self.raw(pointer, 1)?.is_some_and(|old| old[0].poison != 0);
                self.doubts.lenient |=
                    byte.poison == 0 && (was_poison || had_noalias || loans::index_of(loan.parent).is_some());
                self.write(pointer, &Manner { site, ..Manner::default() }, &[byte.arising_at(site)])
            };
            if result.is_some() {
                let mut missed = loan.to_initialize().flatten().filter(|&offset| !loan.written.get(offset));
                missed.try_for_each(|offset| overwrite(offset, Byte::UNDEF))?;
            }
            if loan.terms.dead_on_return || loan.terms.dead_on_unwind && result.is_none() {
                loan.written.marked().try_for_each(|offset| overwrite(offset, Byte::POISON))?;
            }
        }
        if let (Some(result), true) = (result, had_loans) {
            *result = result.map(&mut |one| match one {
                Value::Narrow(scalar) if scalar.is_defined() => {
                    Scalar { tag: self.loans.returned(scalar.tag, call), ..*scalar }.into()
                }
                other => other.clone(),
            });
        }
        Ok(())
    }
}
