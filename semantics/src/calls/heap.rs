//! Heap allocation: the C and C++ library's functions, and those that `allockind` describes.
//!
//! Whether an allocation fails is the environment's to say, the same in every run, unless its
//! [`Slot`] says that it succeeds.

use itertools::Itertools;
use tv_parser::ir::{Call, Function, Inst, Type};
use tv_term::{Bias, Term};

use crate::Slot;
use crate::annotations::allocators::{Allocator, fundamental_alignment};
use crate::annotations::effects::{Arg, Effects, May};
use crate::behaviour::ObjectKind;
use crate::calls::modelled;
use crate::memory::Memory;
use crate::memory::access::{Pointer, Use};
use crate::memory::limits::Limits;
use crate::memory::objects::{Allocation, Place};
use crate::promise::{Breach, Promise, Request};
use crate::run::Run;
use crate::run::activation::Activation;
use crate::run::guide::Latitude;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::history::Happening;
use crate::world::nodes::{Change, Content, Given, Location, Node};
use crate::world::view::Range;
use crate::world::{CLOCK_BITS, provenance, stable_hash};

/// Executes calls that allocate or free.
pub(crate) struct Heap<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
}

impl<'a, 'w, 't> Heap<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory) -> Self {
        Heap { run, memory }
    }
}

impl Heap<'_, '_, '_> {
    pub(crate) fn allocator_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        callee: &Function,
        allocator: &Allocator,
        args: &[Value],
    ) -> Result<Value> {
        let (t, width) = (self.run.t, self.run.env.address_bits());
        let effects = Effects::of_call(call, Some(callee));
        self.check_allocator_promises(call, &effects, allocator, args);
        modelled::check_arguments(self.run, call, callee, args);
        let old = allocator.frees.map(|index| {
            let Type::Ptr(space) = call.args[index].ty else { unreachable!("checked by `Allocator::of`") };
            Pointer::new(self.run.defined(args[index][0], Term::TRUE, "frees a pointer that is"), space)
        });
        if let Some(old) = old {
            let frees = t.and(t.bool(self.run.env.focus.mixes_families), t.not(t.is_zero(old.value.bits)));
            self.run.rely(frees, Promise::Family(allocator.family.clone()), &[old.value.bits]);
        }
        let (Some(site), &Type::Ptr(space)) = (inst.result, &inst.ty) else {
            return old.map_or(Ok(()), |old| self.free(old, Term::TRUE)).map(|()| Value::new());
        };
        let (mut size, mut fails) = (t.one(width), Term::FALSE);
        for &index in &allocator.size {
            let factor = self.run.length(args[index][0]);
            fails = t.or(fails, t.umul_overflows(size, factor));
            size = t.mul(size, factor);
        }
        if allocator.size.is_empty() {
            size = t.zext(self.run.w.input(&format!("size.{}", self.run.site()), &[], width - 2, Bias::Edge), width);
            self.run.approximate_if(Term::TRUE, "an allocation of unknown size");
        }
        fails = t.or(fails, t.is_negative(size));
        let asked = allocator.align.map(|index| self.run.length(args[index][0]));
        let align = match asked.and_then(|asked| t.as_u64(asked)).filter(|align| align.is_power_of_two()) {
            Some(align) => align,
            None if allocator.standard => {
                fundamental_alignment(self.run.env.declared.module.triple.as_deref().unwrap_or(""), width)
            }
            None => 1,
        };
        let mut node = if allocator.zeroed { Node::ZERO } else { Node::UNDEF };
        let slot = self.slot(inst);
        if allocator.fills {
            self.run.approximate_if(Term::TRUE, "what an allocator puts into a new block");
            // Answers that no event gives.
            let name =
                slot.map_or_else(|| self.run.site(), |slot| format!("{}{}", slot.number, self.run.trip_suffix()));
            let key = t.int(CLOCK_BITS, (1 << (CLOCK_BITS - 2)) + stable_hash(&name) % (1 << 20));
            let given = Given { key: Some(key), base: None, known: [].into() };
            node = self.run.w.changed(node, Term::TRUE, Change::Havoc { given, within: None, partly: false });
        }
        if let Some(old) = old {
            let (low, high) = self.memory.bounds(self.run, old.value.provenance)?;
            let had = t.ite(t.is_zero(old.value.bits), t.zero(width), t.sub(high, low));
            let content = Content::Copy(self.memory.sources(self.run, old)?);
            let kept = t.ite(t.ult(had, size), had, size);
            node = self.run.w.changed(
                node,
                Term::TRUE,
                Change::Write { at: Location::at(t.zero(width), 1), size: kept, content },
            );
            let empties = t.and(t.is_zero(size), t.not(t.is_zero(old.value.bits)));
            self.run.rely(empties, Promise::Allocation(Request::NoBytes), &[old.value.bits]);
        }
        let local = self.memory.new_local(
            self.run,
            site,
            ObjectKind::Heap,
            space,
            (t.ite(fails, t.zero(width), size), align),
            node,
        )?;
        let pointer = self.run.out.objects[local].pointer;
        let family = Promise::Family(allocator.family.clone());
        self.run.rely(t.bool(self.run.env.focus.mixes_families), family, &[pointer.provenance, pointer.bits]);
        if let Some(asked) = asked.filter(|&asked| t.as_u64(asked) != Some(align)) {
            self.run.approximate_if(Term::TRUE, Promise::Allocation(Request::OddAlignment).to_string());
            self.run.rely(Term::TRUE, Promise::Allocation(Request::OddAlignment), &[asked, pointer.provenance]);
        }
        let is_kept = self.is_kept(inst);
        self.run.out.objects[local].is_elided = !is_kept;
        let refused = self.run.w.flag(&format!("refused.{}", self.run.out.objects[local].id.0), &[]);
        if allocator.throws {
            self.run.exceed_if(fails, Promise::Allocation(Request::TooLarge).to_string());
            self.run.rely(fails, Promise::Allocation(Request::TooLarge), &[size, self.run.state.clock]);
            fails = Term::FALSE;
            if is_kept && effects.allows(May::UNWIND) {
                self.run.approximate_if(refused, "an allocation that throws");
                self.run.throw_if(refused, t.int(CLOCK_BITS, 1 << (CLOCK_BITS - 2)));
            }
        } else {
            if !is_kept && !t.is_const(size) {
                self.run.approximate_if(fails, "an allocation that is too large, and that the target has removed");
            }
            fails = t.or(fails, self.is_refused(t.and(refused, t.bool(is_kept))));
        }
        self.run.update(local, |region| region.alive = t.not(fails));
        self.run.out.objects[local].created = t.and(self.run.state.guard, t.not(fails));
        if let Some(old) = old {
            for (when, holder) in self.memory.referents(self.run, old.value.provenance)? {
                for (_, object, stored) in self.memory.held.clone().into_iter().filter(|held| held.0 == holder) {
                    self.memory.hold(self.run, local, object, t.and(when, stored));
                }
            }
            self.free(old, t.not(fails))?;
        }
        Ok(Value::from_elem(Scalar::select(t, fails, self.run.zero_of(&inst.ty)?, pointer), 1))
    }

    fn slot(&self, inst: &Inst) -> Option<Slot> {
        self.run.subject.slots.get(&inst.result?).copied().filter(|_| self.run.frame.depth == 0)
    }

    /// Whether the block that `inst` allocates is not elided.
    fn is_kept(&self, inst: &Inst) -> bool {
        self.slot(inst).is_none_or(|slot| !slot.succeeds)
    }

    /// When a call reaches its allocator. It does not to free null, nor for a block that is elided.
    pub(crate) fn reaches_allocator(&mut self, inst: &Inst, allocator: &Allocator, args: &[Value]) -> Result<Term> {
        let (t, is_kept) = (self.run.t, self.is_kept(inst));
        let Some(index) = allocator.frees else { return Ok(t.bool(is_kept)) };
        let old = self.run.w.first_member(args[index][0]);
        let mut is_idle = t.is_zero(old.bits);
        for (when, allocation) in self.memory.allocations(self.run, old.provenance)? {
            if matches!(allocation, Allocation::Local(local) if self.run.out.objects[local].is_elided) {
                is_idle = t.or(is_idle, when);
            }
        }
        Ok(t.or(t.bool(inst.ty != Type::Void && is_kept), t.not(is_idle)))
    }

    /// The environment's answer is to a slot, and a difference may come of nothing but how the slots were matched.
    fn is_refused(&mut self, answer: Term) -> Term {
        if self.run.guide.takes(Latitude::LeaveInexact) {
            return self.run.ask(|guide, w, here| guide.refuses(w, here, answer));
        }
        self.run.approximate_if(answer, "which of the allocations fails");
        answer
    }

    /// An allocator has no answers by which to break its attributes, nor a meaning for its other arguments.
    fn check_allocator_promises(&mut self, call: &Call, effects: &Effects, allocator: &Allocator, args: &[Value]) {
        let t = self.run.t;
        self.run.undefined_if(t.bool(!effects.allows(May::RETURN)), "returns in spite of `noreturn`");
        // A new block gets the bytes of the old.
        let copied = if call.ty.ret == Type::Void { Arg::empty() } else { Arg::READ };
        let cannot_free = |index: usize| !effects.arg(index).contains(Arg::FREE | Arg::WRITE | copied);
        let is_too_strict = !effects.allows(May::WRITE_HIDDEN) || allocator.frees.is_some_and(cannot_free);
        let given = args.iter().flatten().map(|&scalar| self.run.w.first_member(scalar).bits).collect_vec();
        let (name, hidden) = (call.callee_name().unwrap_or_default(), May::READ_INACCESSIBLE | May::WRITE_INACCESSIBLE);
        self.run.rely(t.bool(is_too_strict), Promise::Callee(name.into(), effects.clone()), &given);
        self.run.breach_limits(hidden, Breach::Heap, Term::TRUE, None);
        let is_known = |index: &usize| {
            allocator.size.iter().chain(&allocator.align).chain(&allocator.frees).any(|known| known == index)
        };
        let others = (0..args.len()).filter(|index| !is_known(index)).flat_map(|index| &args[index]);
        let mut others: Vec<Term> = others.flat_map(|scalar| [scalar.bits, scalar.poison]).collect();

        let has_others = t.bool(!others.is_empty());
        others.extend(allocator.frees.map(|index| self.run.w.first_member(args[index][0]).bits));
        others.extend(allocator.size.iter().map(|&index| self.run.w.first_member(args[index][0]).bits));
        self.run.rely(has_others, Promise::Allocation(Request::OtherArguments(name.into())), &others);
    }

    fn free(&mut self, pointer: Pointer, when: Term) -> Result<()> {
        let t = self.run.t;
        let Scalar { bits, provenance, .. } = pointer.value;
        let when = t.and(when, t.not(t.is_zero(bits)));
        if when == Term::FALSE {
            return Ok(());
        }
        self.run.check_space(pointer.space).map_err(|_| Unsupported("`free` in this address space".into()))?;
        let ((low, high), block) = (self.memory.bounds(self.run, provenance)?, provenance::block(t, provenance));
        let (mut heap, mut outside) = (Term::FALSE, Term::FALSE);
        for (here, allocation) in self.memory.allocations(self.run, provenance)? {
            match allocation {
                Allocation::Local(local) if self.run.out.objects[local].kind == ObjectKind::Heap => {
                    heap = t.or(heap, here)
                }
                Allocation::Outside => {
                    let fixed = t.any([
                        provenance::is_global(t, block),
                        self.run.w.is_read_only(block),
                        self.run.w.common("block.stack", &[block], 1, Bias::Zero),
                    ]);
                    (heap, outside) = (t.or(heap, t.and(here, t.not(fixed))), here);
                }
                _ => {}
            }
        }
        self.run.note_life(provenance, when);
        let start = t.eq(self.run.w.flat(pointer.space, bits), low);
        self.run
            .undefined_if(t.and(when, t.not(t.and(heap, start))), "frees what is not the start of a heap allocation");
        let alive = self.memory.is_alive(self.run, provenance, None)?;
        self.run.undefined_if(t.and(when, t.not(alive)), "frees an allocation that is dead");
        Limits { memory: self.memory }.check_allowed(
            self.run,
            provenance,
            (low, t.sub(high, low)),
            outside,
            Use::Write,
            when,
        )?;
        let mut forbidden = t.and(outside, t.bool(!self.run.all_allow(May::FREE)));
        for (here, allocation) in self.memory.allocations(self.run, provenance)? {
            let is_older =
                |activation: &Activation| matches!(allocation, Allocation::Local(local) if local < activation.objects);
            let is_forbidden = self.run.activations.iter().any(|one| is_older(one) && !one.effects.allows(May::FREE));
            forbidden = t.or(forbidden, t.and(here, t.bool(is_forbidden)));
        }
        for basis in self.run.all_bases(provenance) {
            forbidden = t.or(forbidden, t.and(basis.when, t.bool(self.run.parameter(basis).attrs.has("nofree"))));
        }
        self.run.undefined_if(t.and(when, forbidden), "frees memory in spite of `nofree`");
        self.memory.note_free(self.run, provenance, (low, t.sub(high, low)), (when, outside));
        self.end(provenance, when, outside)
    }

    /// `fclose` ends its stream, although LLVM calls it `nofree`. The environment says whether the storage goes with it.
    pub(crate) fn close(&mut self, provenance: Term) -> Result<()> {
        let (t, block) = (self.run.t, provenance::block(self.run.t, provenance));
        let (mut own, mut outside) = (Term::FALSE, Term::FALSE);
        for (here, allocation) in self.memory.allocations(self.run, provenance)? {
            match allocation {
                Allocation::Local(local) if self.run.out.objects[local].kind == ObjectKind::Heap => {
                    own = t.or(own, here)
                }
                Allocation::Outside => outside = t.and(here, t.not(provenance::is_global(t, block))),
                _ => {}
            }
        }
        let goes =
            t.and(t.bool(self.run.env.bound.allows(May::FREE)), self.run.w.flag("closes", &[self.run.state.clock]));
        let is_assumed_to_stay = t.any(self.memory.dereferenceable.iter().map(|&other| t.eq(other, block)));
        self.run.approximate_if(t.and(goes, is_assumed_to_stay), "a call that frees memory which LLVM assumes to stay");
        self.end(provenance, t.and(goes, t.or(own, outside)), outside)
    }

    /// Ends the life of an allocation, which is the environment's where `outside` holds.
    fn end(&mut self, provenance: Term, when: Term, outside: Term) -> Result<()> {
        let t = self.run.t;
        let ((low, high), block) = (self.memory.bounds(self.run, provenance)?, provenance::block(t, provenance));
        self.run.state.frees = self.run.w.happened(self.run.state.frees, t.and(when, outside), Happening::Free(block));
        for (here, place) in self.memory.places(self.run, provenance)? {
            let freed = t.and(when, here);
            match place {
                Place::EXTERNAL => {
                    self.run.change(0, freed, Change::Free(Range { when: Term::TRUE, low, high, provenance: None }))
                }
                Place::Region(object) => {
                    self.run.update(object, |region| region.alive = t.and(region.alive, t.not(freed)));
                    let (guard, object) = (self.run.state.guard, &mut self.run.out.objects[object]);
                    object.freed = t.or(object.freed, t.and(guard, freed));
                }
                Place::Constant(_) => {}
            }
        }
        Ok(())
    }
}
