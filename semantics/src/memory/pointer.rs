//! Operations on pointers that do not access memory.

use tv_parser::ir::{CastOp, Flags, IntPredicate, Op, Operand, Type, Value as Written};
use tv_term::{Bias, Term};

use super::Memory;
use super::objects::Allocation;
use crate::annotations::effects::Arg;
use crate::assumption::Assumption;
use crate::behaviour::{Exposure, Way};
use crate::promise::{Promise, Standing};
use crate::run::Run;
use crate::step::{Choice, Result, Step};
use crate::value::{Scalar, Value};
use crate::world::{mark, provenance};

fn is_space_cast(run: &Run, operand: &Operand) -> bool {
    let op = match &operand.value {
        Written::Expr(op) => Some(&**op),
        _ => operand.as_local().and_then(|id| run.frame.plan.definitions[id.0 as usize]).map(|(_, inst)| &inst.op),
    };
    matches!(op, Some(Op::Cast { op: CastOp::AddrSpaceCast, .. }))
}

/// A cast that no table describes. It may be unsupported, and then gives poison. Otherwise it gives for each allocation
/// either `kept`, which names the same bytes, or any address that allows no access.
fn unlisted_cast(run: &mut Run, pointer: Scalar, kept: Scalar, (from, to): (u32, u32), is_recast: bool) -> Scalar {
    let (t, first, name) = (run.t, run.w.first_member(pointer), format!("cast.{from}.{to}"));
    let is_unsupported = run.w.common(&format!("{name}.unsupported"), &[], 1, Bias::Zero);
    let fails = run.w.common(&format!("{name}.fails"), &[provenance::block(t, first.provenance)], 1, Bias::Zero);
    let stray = run.w.common(&name, &[first.bits], t.width(kept.bits), Bias::Zero);
    // A target that the module names defines its casts, and LLVM folds any two casts into one.
    let has_target = run.env.declared.module.triple.as_deref().is_some_and(|triple| !triple.is_empty());
    let is_doubtful = t.or(t.bool(has_target || is_recast), t.not(t.or(is_unsupported, fails)));
    run.approximate_if(is_doubtful, "a cast between address spaces that `tv` has no table for");
    let is_poison = run.poison_when(is_unsupported, "is a cast that the target need not support");
    let failed = Scalar { bits: stray, provenance: provenance::none(t), ..kept };
    Scalar::select(t, fails, failed, kept).poison_if(t, is_poison)
}

/// How far the number that a pointer is cast to or from lies from its address.
///
/// A space without a table need not number its bytes as another does. The bits of an unstable pointer depend on the
/// moment of the cast, which is a choice. `bits` are zero for null, and stay so.
fn skew(run: &mut Run, bits: Term, space: u32) -> Term {
    const PAGE_BITS: u32 = 12;
    let (t, spaces, width) = (run.t, &run.env.spaces, run.t.width(bits));
    let is_foreign = run.env.focus.casts_spaces && (!spaces.is_known(space) || spaces.is_cluster(space));
    let moment = match run.env.layout.is_unstable(space) {
        true => {
            let key = run.w.first_member(Scalar::new(bits)).bits;
            run.choice(Choice::Other, 8, key)
        }
        false if is_foreign => t.zero(8),
        false => return t.zero(width),
    };
    let skew = run.w.common(&format!("skew.{space}"), &[moment], width, Bias::Zero);
    let skew = t.ite(t.is_zero(run.w.first_member(Scalar::new(bits)).bits), t.zero(width), skew);
    let spoils_alignment = t.not(t.is_zero(t.trunc(skew, PAGE_BITS.min(width))));
    run.approximate_if(spoils_alignment, "the low bits of a pointer that is not a plain address");
    skew
}

impl Memory {
    /// Whether `size` bytes at an address lie within the pointer's allocation; with no size, whether the address does
    /// or is its end.
    pub(crate) fn in_bounds(&mut self, run: &mut Run, pointer: Scalar, space: u32, size: Option<Term>) -> Result<Term> {
        let (t, width) = (run.t, run.env.address_bits());
        let length = size.unwrap_or(t.zero(width));
        let fits = |offset, room| t.and(t.ule(length, room), t.ule(offset, t.sub(room, length)));
        let mut inside = Term::FALSE;
        for (when, allocation) in self.allocations(run, pointer.provenance)? {
            let here = match allocation {
                Allocation::None => t.and(t.is_zero(length), t.is_zero(pointer.bits)),
                Allocation::Local(local) => {
                    let local = &run.out.objects[local];
                    fits(run.offset_from(local.pointer, local.space, pointer.bits, space), local.size)
                }
                Allocation::Global(index) => {
                    let global = self.place_global(run, index)?;
                    let offset = run.offset_from(global.pointer, global.space, pointer.bits, space);
                    t.or(fits(offset, t.int(width, global.least)), fits(offset, global.size))
                }
                Allocation::Outside => {
                    // No allocation crosses the end of a narrow space.
                    let own = t.width(pointer.bits);
                    let leaves_space =
                        if own < width { t.uadd_overflows(pointer.bits, t.trunc(length, own)) } else { Term::FALSE };
                    let block = run.w.first_member(Scalar::new(provenance::block(t, pointer.provenance))).bits;
                    let ((low, high), start) = (run.w.outside_bounds(block), run.w.flat(space, pointer.bits));
                    t.all([
                        t.ule(low, start),
                        t.ule(t.add(start, length), high),
                        t.not(t.uadd_overflows(start, length)),
                        t.not(leaves_space),
                    ])
                }
            };
            inside = t.or(inside, t.and(when, here));
        }
        Ok(inside)
    }

    /// The flat addresses of the start and the end of a pointer's allocation.
    pub(crate) fn bounds(&mut self, run: &mut Run, pointer: Term) -> Result<(Term, Term)> {
        let t = run.t;
        let mut bounds = None;
        for (when, allocation) in self.allocations(run, pointer)?.into_iter().rev() {
            let known = |id: usize| t.int(provenance::BLOCK_BITS, id as u64);
            let (low, high) = match allocation {
                Allocation::Local(local) => {
                    let local = &run.out.objects[local];
                    (local.base, t.add(local.base, local.size))
                }
                Allocation::None => run.w.outside_bounds(known(0)),
                Allocation::Global(index) => run.w.outside_bounds(known(provenance::GLOBAL as usize + index)),
                Allocation::Outside => run.w.outside_bounds(provenance::block(t, pointer)),
            };
            bounds = Some(bounds.map_or((low, high), |(l, h)| (t.ite(when, low, l), t.ite(when, high, h))));
        }
        Ok(bounds.expect("a provenance has an allocation"))
    }

    /// <https://llvm.org/docs/LangRef.html#getelementptr-instruction>
    pub(super) fn element_pointer(&mut self, run: &mut Run, op: &Op, ty: &Type, operands: &[Value]) -> Result<Value> {
        let (Op::GetElementPtr { flags, source, indices, inrange, .. }, &Type::Ptr(space)) = (op, ty.scalar()) else {
            unreachable!("a verified getelementptr gives pointers")
        };
        run.check_space(space)?;
        if let Some((low, high)) = inrange {
            run.rely(Term::TRUE, Promise::Inrange(*low, *high), &[operands[0][0].bits]);
        }
        let (t, width) = (run.t, run.env.layout.index_bits(space));
        let element = |value: &Value, lane: usize| value[lane % value.len()];
        (0..crate::ops::scalar_count(run, ty)?)
            .map(|lane| {
                let base = element(&operands[0], lane);
                let (mut current, mut steps) = (source, Vec::new());
                let (mut poison, mut wraps) = (base.poison, Term::FALSE);
                for position in 0..indices.len() {
                    let index = element(&operands[1 + position], lane);
                    poison = t.or(poison, index.poison);
                    if let (Type::Struct(record), true) = (current, position > 0) {
                        let field = t.as_u64(index.bits).unwrap_or(0) as usize;
                        let offset = run.env.layout.field_offset(record, field) * run.scale_of(current);
                        steps.push((t.int(width, offset), t.bool(field != 0)));
                        current = &record.fields[field];
                        continue;
                    }
                    let in_vector = position > 0 && matches!(current, Type::Vector(_));
                    current = match current {
                        Type::Array(array) if position > 0 => &array.element,
                        _ if position > 0 => current.scalar(),
                        _ => current,
                    };
                    let stride =
                        t.int(width, if in_vector { run.store_size(current) } else { run.alloc_size(current) });
                    let (offset, wrapped) = self.scaled(run, index.bits, stride, *flags);
                    wraps = t.or(wraps, wrapped);
                    steps.push((offset, t.not(t.is_zero(index.bits))));
                }
                let forward = flags.has(Flags::INBOUNDS) && wraps == Term::FALSE && poison == base.poison;
                if forward && steps.iter().all(|step| self.is_short(run, step.0)) && !run.w.setup.trace {
                    return self.ahead(
                        run,
                        base,
                        space,
                        steps.iter().fold(t.zero(width), |sum, step| t.add(sum, step.0)),
                        &steps,
                    );
                }
                let pointer = self.stepped(run, base, space, &steps, *flags, wraps)?;
                Ok(pointer.poison_if(t, poison))
            })
            .collect()
    }

    /// Whether an offset is a constant so small that a few such cannot wrap.
    fn is_short(&self, run: &Run, offset: Term) -> bool {
        run.t.as_u64(offset).is_some_and(|bytes| bytes < 1 << (run.t.width(offset) / 2).min(40))
    }

    /// Goes forward in bounds by a constant. Several such steps stay in bounds just if their sum does, so a chain of
    /// them gives the very terms of a single one.
    fn ahead(
        &mut self,
        run: &mut Run,
        base: Scalar,
        space: u32,
        distance: Term,
        steps: &[(Term, Term)],
    ) -> Result<Scalar> {
        let t = run.t;
        let (root, distance) = match run.w.memory.ahead.get(&base) {
            Some(&(root, before)) => (root, t.add(before, distance)),
            None => (base, distance),
        };
        let moves = t.or(t.any(steps.iter().map(|step| step.1)), t.bool(root != base));
        let pointer = self
            .stepped(run, root, space, &[(distance, moves)], Flags::INBOUNDS | Flags::NUSW, Term::FALSE)?
            .poison_if(t, root.poison);
        if self.is_short(run, distance)
            && pointer != root
            && self.allocations(run, root.provenance)?.iter().all(|case| !matches!(case.1, Allocation::Local(_)))
        {
            run.w.memory.ahead.insert(pointer, (root, distance));
        }
        Ok(pointer)
    }

    /// An index times its stride, and whether that breaks the flags.
    fn scaled(&self, run: &Run, index: Term, stride: Term, flags: Flags) -> (Term, Term) {
        let t = run.t;
        let (width, written) = (t.width(stride), t.width(index));
        let narrowed = t.sext_or_trunc(index, width);
        let mut wraps = Term::FALSE;
        if flags.has(Flags::NUSW) {
            let lost = if written > width { t.ne(t.sext(narrowed, written), index) } else { Term::FALSE };
            wraps = t.any([wraps, lost, t.smul_overflows(narrowed, stride)]);
        }
        if flags.has(Flags::NUW) {
            let lost = if written > width { t.ne(t.zext(narrowed, written), index) } else { Term::FALSE };
            wraps = t.any([wraps, lost, t.umul_overflows(narrowed, stride)]);
        }
        (t.mul(narrowed, stride), wraps)
    }

    /// Adds offsets to a pointer, each given with whether its index is not zero.
    fn stepped(
        &mut self,
        run: &mut Run,
        base: Scalar,
        space: u32,
        steps: &[(Term, Term)],
        flags: Flags,
        mut wraps: Term,
    ) -> Result<Scalar> {
        let t = run.t;
        // Steps forward by constants stay in bounds if their sum does.
        let mut offsets: Vec<Term> = Vec::new();
        let small = |offset| t.as_u64(offset).is_some_and(|bytes| bytes < 1 << (t.width(offset) - 2));
        for &(offset, _) in steps.iter().filter(|step| t.as_u64(step.0) != Some(0)) {
            match offsets.last_mut() {
                Some(last) if small(*last) && small(offset) => *last = t.add(*last, offset),
                _ => offsets.push(offset),
            }
        }
        let mut pointer = base;
        let mut outside = Term::FALSE;
        let inbounds = flags.has(Flags::INBOUNDS);
        let moves = t.any(steps.iter().map(|step| step.1));
        if inbounds && moves != Term::FALSE {
            outside = t.not(self.in_bounds(run, base, space, None)?);
        }
        for (position, &offset) in offsets.iter().enumerate() {
            // Only the index bits of an address take part.
            let (width, whole) = (t.width(offset), t.width(pointer.bits));
            let low = t.trunc(pointer.bits, width);
            let (mut bits, carries) = (t.add(low, offset), t.uadd_overflows(low, offset));
            if whole > width {
                bits = t.concat(t.extract(pointer.bits, width, whole - width), bits);
            }
            let (next, sum) = (Scalar { bits, ..pointer }, t.sub(low, t.trunc(base.bits, width)));
            // Within one allocation an address cannot wrap, and for a named one the offsets alone show that.
            let named = self.allocations(run, base.provenance)?.iter().all(|case| case.1 != Allocation::Outside);
            if flags.has(Flags::NUSW) && !(inbounds && named && whole == width) {
                wraps = t.or(wraps, t.xor(carries, t.is_negative(offset)));
                if position > 0 {
                    wraps = t.or(wraps, t.sadd_overflows(sum, offset));
                }
            }
            if flags.has(Flags::NUW) {
                wraps = t.or(wraps, if flags.has(Flags::NUSW) { t.is_negative(offset) } else { carries });
            }
            if inbounds {
                outside = t.or(outside, t.not(self.in_bounds(run, next, space, None)?));
            }
            pointer = next;
        }
        let outside = run.poison_when(t.and(moves, outside), "leaves the bounds of its allocation");
        let unsure = t.and(outside, provenance::is_from_integer(t, base.provenance));
        run.approximate_if(unsure, "the bounds of a pointer that is made from an integer");
        let wraps = run.poison_when(wraps, "wraps");
        Ok(Scalar { poison: t.or(outside, wraps), ..pointer })
    }

    pub(super) fn pointer_cast(&mut self, run: &mut Run, op: &Op, value: &Value) -> Result<Value> {
        let Op::Cast { op, flags, value: operand, to } = op else { unreachable!("only casts come here") };
        let t = run.t;
        let width = run.width_of(to.scalar())?;
        let mut results = Value::new();
        for mut scalar in value.iter().copied() {
            if flags.has(Flags::NONNULL) {
                scalar = scalar.poison_if(t, run.poison_when(t.is_zero(scalar.bits), "is given null"));
            }
            results.push(match (operand.ty.scalar(), to.scalar()) {
                (&Type::Ptr(from), &Type::Ptr(to)) => {
                    self.cast_space(run, scalar, (from, to), is_space_cast(run, operand))?
                }
                (&Type::Ptr(space), _) => {
                    let kept = if *op == CastOp::PtrToInt { Arg::ADDRESS | Arg::KEEP } else { Arg::ADDRESS };
                    run.capture(scalar.provenance, kept, Term::TRUE);
                    self.expose(run, scalar.provenance)?;
                    let with_provenance = *op == CastOp::PtrToInt;
                    if with_provenance {
                        run.out.casts_pointers = true;
                        run.keep(scalar.provenance, Term::TRUE);
                        self.expose_provenance(run, scalar.provenance)?;
                    }
                    // A replay also asks when each object that may be hidden from callees was exposed.
                    if run.env.focus.takes_addresses
                        || run.w.setup.pins.is_some() && !self.referents(run, scalar.provenance)?.is_empty()
                    {
                        let provenance = run.w.first_member(scalar).provenance;
                        run.out.exposures.push(Exposure {
                            guard: run.state.guard,
                            at: run.at,
                            provenance,
                            with_provenance,
                        });
                    }
                    let bits = t.add(scalar.bits, skew(run, scalar.bits, space));
                    let address = if with_provenance { bits } else { t.trunc(bits, run.env.layout.index_bits(space)) };
                    Scalar::new(t.zext_or_trunc(address, width)).poison_if(t, scalar.poison)
                }
                (_, &Type::Ptr(space)) => {
                    let bits = t.zext_or_trunc(scalar.bits, width);
                    let bits = t.sub(bits, skew(run, bits, space));
                    let mut provenance = self.provenance_at(run, bits, space);
                    if run.env.layout.has_external_state(space) {
                        let is_lost = run.w.common(&format!("stateless.{space}"), &[], 1, Bias::Zero);
                        provenance = t.ite(is_lost, provenance::none(t), provenance);
                    }
                    Scalar { bits, poison: scalar.poison, provenance }
                }
                _ => unreachable!("a verified pointer cast has a pointer"),
            });
        }
        // A round trip through an integer may keep the provenance, as the LangRef's "based on" suggests.
        if let Some(original) = self.round_trip(run, *op, operand, to)? {
            for (result, original) in results.iter_mut().zip(original) {
                let lost = match run.w.assumes(Assumption::IntegerProvenance) {
                    true => Term::FALSE,
                    false => run.choice(Choice::Other, 1, original.bits),
                };
                result.provenance = t.ite(lost, result.provenance, run.w.first_member(original).provenance);
            }
        }
        Ok(results)
    }

    /// The pointer that an `inttoptr` gets straight from a `ptrtoint`.
    fn round_trip(&mut self, run: &mut Run, op: CastOp, operand: &Operand, to: &Type) -> Result<Option<Value>> {
        let definition = operand.as_local().and_then(|id| run.frame.plan.definitions[id.0 as usize]);
        // LLVM also makes an `addrspacecast` of a round trip between spaces that have the same addresses.
        let is_assumed = run.w.assumes(Assumption::IntegerProvenance);
        match definition.map(|(_, inst)| &inst.op) {
            Some(Op::Cast { op: CastOp::PtrToInt, value, .. })
                if op == CastOp::IntToPtr && (value.ty == *to || is_assumed) =>
            {
                self.operand(run, value).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Notes that a pointer's address is taken as a number.
    pub(crate) fn expose(&mut self, run: &mut Run, pointer: Term) -> Result<()> {
        for (_, object) in self.referents(run, pointer)? {
            run.out.objects[object].exposed = true;
        }
        Ok(())
    }

    /// The provenance of a pointer that is made from an integer: that of the exposed allocation at its address.
    pub(super) fn provenance_at(&mut self, run: &mut Run, address: Term, space: u32) -> Term {
        let t = run.t;
        let address = run.w.first_member(Scalar::new(address)).bits;
        let flat = run.w.flat(space, address);
        let mut found = run.w.owner(flat);
        for index in run.present() {
            let object = run.out.objects[index].clone();
            // A pointer that has been in memory may have been read back as an integer.
            let stored = object.shared || self.held.iter().any(|held| held.1 == index);
            if (object.exposed || stored) && object.has_bytes() {
                let (low, high) = match object.is_local() {
                    true => (object.base, t.add(object.base, object.size)),
                    false => run.w.outside_bounds(provenance::block(t, object.pointer.provenance)),
                };
                found = t.ite(t.ule(t.sub(flat, low), t.sub(high, low)), object.pointer.provenance, found);
                if object.is_local() {
                    // Another allocation may begin there.
                    run.approximate_if(t.eq(flat, high), "a pointer that is made from the address just past a local");
                }
            }
        }
        run.sight(Way::Made, Scalar { provenance: found, ..Scalar::new(address) });
        if space == 0 && !run.w.null_is_valid() { t.ite(t.is_zero(address), provenance::none(t), found) } else { found }
    }

    /// <https://llvm.org/docs/LangRef.html#addrspacecast-to-instruction>
    fn cast_space(
        &mut self,
        run: &mut Run,
        pointer: Scalar,
        (from, to): (u32, u32),
        is_recast: bool,
    ) -> Result<Scalar> {
        let (t, spaces) = (run.t, &run.env.spaces);
        run.check_space(from).and(run.check_space(to))?;
        let mut cast = Scalar { bits: run.w.cast_address(pointer.bits, from, to), ..pointer };
        if !spaces.is_known(from) || !spaces.is_known(to) {
            return Ok(unlisted_cast(run, pointer, cast, (from, to), is_recast));
        }
        let address = run.w.first_member(pointer).bits;
        let flat = run.w.flat(from, address);
        self.leaves_cluster |= spaces.is_cluster(from);
        if spaces.is_in_cluster(to) {
            let standing = if self.leaves_cluster { Standing::Relied } else { Standing::Granted };
            run.promise(standing, Term::TRUE, Promise::OwnSharedMemory, &[flat]);
        }
        // No target says what becomes of an address outside the new space. A narrower one loses bits in any case.
        if spaces.is_window(to) && t.width(cast.bits) == t.width(address) {
            let is_null = run.w.null_of(from).map_or(Term::FALSE, |null| t.eq(address, null));
            let is_foreign = t.not(t.or(is_null, run.w.lies_in(to, flat)));
            if is_foreign != Term::FALSE {
                let strays = t.and(is_foreign, run.choice(Choice::Other, 1, address));
                let stray = run.w.common(&format!("cast.{from}.{to}"), &[address], t.width(address), Bias::Zero);
                cast.bits = t.ite(strays, stray, cast.bits);
            }
        }
        // Widening does not revive a pointer to another space's allocation.
        if run.w.is_specific(from) {
            let (low, high) = self.bounds(run, pointer.provenance)?;
            let named =
                self.allocations(run, pointer.provenance)?.into_iter().all(|(_, allocation)| match allocation {
                    Allocation::Local(local) => run.out.objects[local].space == from,
                    Allocation::Global(index) => run.w.memory.placed[&index].space == from,
                    other => other == Allocation::None,
                });
            if !named && !run.w.in_space.contains(&(provenance::block(t, pointer.provenance), from)) {
                let belongs = run.w.spans_in(from, low, high);
                let lost = t.and(t.not(belongs), t.not(t.is_zero(provenance::block(t, pointer.provenance))));
                run.approximate_if(lost, "a pointer to an allocation in another address space");
                cast.provenance = t.ite(belongs, pointer.provenance, provenance::none(t));
            }
            cast.bits = self.widened(run, pointer, cast, from, to)?;
        }
        Ok(cast)
    }

    /// Notes what a comparison of two pointers reveals.
    pub(super) fn note_comparison(
        &mut self,
        run: &mut Run,
        predicate: IntPredicate,
        a: Scalar,
        b: Scalar,
    ) -> Result<()> {
        let t = run.t;
        if a.provenance == b.provenance {
            run.capture(a.provenance, Arg::ADDRESS, Term::TRUE);
            return Ok(());
        }
        for (ours, theirs) in [(a, b), (b, a)] {
            let against_null = t.as_u64(theirs.bits) == Some(0);
            run.capture(ours.provenance, if against_null { Arg::IS_NULL } else { Arg::ADDRESS }, Term::TRUE);
            for (when, local) in self.referents(run, ours.provenance)? {
                run.out.objects[local].compared |= !against_null;
                let unrelated =
                    t.marks(theirs.bits) & (mark::ADDRESS | mark::UNDEF) == 0 && t.marks(ours.bits) & mark::UNDEF == 0;
                if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) && when == Term::TRUE && unrelated {
                    let object = &run.out.objects[local];
                    if object.is_local() && t.is_const(t.sub(ours.bits, object.pointer.bits)) {
                        run.out.unequal.push((object.id, t.ne(ours.bits, theirs.bits)));
                    }
                }
            }
        }
        Ok(())
    }

    /// `None` for an allocation of the environment's.
    pub(crate) fn allocation_size(&mut self, run: &mut Run, allocation: Allocation) -> Result<Option<Term>> {
        Ok(match allocation {
            Allocation::None => Some(run.t.zero(run.env.address_bits())),
            Allocation::Local(local) => Some(run.out.objects[local].size),
            Allocation::Global(index) => Some(self.place_global(run, index)?.size),
            Allocation::Outside => None,
        })
    }
}
