//! What a pointer parameter's attributes say of the memory behind it and of the pointers based on it.

use tv_parser::ir::{AttributeArg, Param, Type, ValueId};
use tv_term::{Bias, Term};

use super::Memory;
use super::access::{Pointer, Use};
use crate::annotations::attributes::type_of;
use crate::annotations::effects::{Effects, arg, may};
use crate::behaviour::ObjectKind;
use crate::run::Run;
use crate::run::paths::Region;
use crate::step::{Result, Step, Unsupported};
use crate::value::Scalar;
use crate::world::nodes::{Change, Content, Given, Location, Node};
use crate::world::pair::Side;
use crate::world::read::Want;
use crate::world::view::{ObjectId, Range};
use crate::world::{CLOCK_BITS, provenance};

/// The longest range of `initializes` that is looked at as a whole.
const MAX_INITIALISED: u64 = 512;

impl Memory {
    /// Tags a parameter, so that the pointers based on it can be told from others.
    pub(crate) fn track_parameter(
        &mut self,
        run: &mut Run,
        index: usize,
        space: u32,
        pointer: Scalar,
    ) -> Result<Scalar> {
        let tag = index as u32 + 1;
        if tag >= provenance::TAGS {
            return Err(Unsupported(format!("pointer attributes after the first {} parameters", provenance::TAGS - 1)));
        }
        let noalias = run.pair.unit(Side::Src).function.params[index].attrs.has("noalias");
        let apart = (noalias || run.pair.spaces.is_constant(space)) && run.w.setup.arguments.is_none();
        let pointer = Scalar { provenance: run.w.tagged(pointer.provenance, tag), ..pointer };
        let name = run.frame.plan.function.values[index].clone();
        let first = run.w.first_member(pointer);
        let object = self.object(run, ObjectId(tag), ObjectKind::Parameter { index, apart }, name, first, space);
        let alive = run.w.alive(run.state.frees, provenance::block(run.t, pointer.provenance));
        self.add_object(run, object, Region { node: Node::INITIAL, shadow: Node::ZERO, alive, escaped: Term::FALSE });
        Ok(pointer)
    }

    /// Makes the hidden copy of a `byval` parameter, from `original` or else from what the caller had.
    pub(crate) fn receive_copy(
        &mut self,
        run: &mut Run,
        site: ValueId,
        param: &Param,
        ty: &Type,
        original: Option<Scalar>,
    ) -> Result<Scalar> {
        let (t, width) = (run.t, run.pair.address_bits());
        let Type::Ptr(space) = param.ty else {
            return Err(Unsupported("`byval` on a value that is no pointer".into()));
        };
        let size = t.int(width, run.alloc_size(ty));
        let align = param.attrs.int("align").unwrap_or_else(|| run.pair.layout.abi_align(ty));
        let sources = match original {
            Some(original) => {
                let from = self.access(run, Pointer::new(original, space), size, Use::Read, Term::TRUE)?;
                self.sources(run, from)?
            }
            None => {
                // Answers that no call gives, so that the copy is unrelated to all other memory.
                let key = t.int(CLOCK_BITS, (1 << (CLOCK_BITS - 1)) - 1 - u64::from(site.0));
                let given = Given { key: Some(key), base: None, known: [].into() };
                let node =
                    run.w.changed(Node::POISON, Term::TRUE, Change::Havoc { given, within: None, partly: false });
                [(Term::TRUE, node, Location::at(t.zero(width), align))].into()
            }
        };
        let copy = Change::Write { at: Location::at(t.zero(width), align), size, content: Content::Copy(sources) };
        let node = run.w.changed(Node::UNDEF, Term::TRUE, copy);
        let local = self.new_local(run, site, ObjectKind::Stack, space, (size, align), node)?;
        run.frame.stack.push(local);
        let effects = Effects::of_function(run.frame.plan.function);
        if effects.arg(site.0 as usize) & arg::WRITE == 0 {
            self.read_only_copies.push(local);
        }
        Ok(run.out.objects[local].pointer)
    }

    /// Applies `writable`, `sret` and `initializes` at entry.
    pub(crate) fn prepare_pointee(&mut self, run: &mut Run, param: &Param, space: u32, pointer: Scalar) -> Result<()> {
        let (t, width) = (run.t, run.pair.address_bits());
        let attrs = &param.attrs;
        let returned = type_of(attrs, "sret").map(|ty| run.alloc_size(ty));
        let surely = attrs.int("dereferenceable").max(returned);
        if let Some(bytes) = surely.or(attrs.int("dereferenceable_or_null")) {
            let when = if surely.is_some() { Term::TRUE } else { t.not(t.is_zero(pointer.bits)) };
            let (size, block) = (t.int(width, bytes), provenance::block(t, pointer.provenance));
            if (attrs.has("writable") || returned.is_some()) && !attrs.has("byval") {
                run.undefined_if(t.and(when, run.w.is_read_only(block)), "is not writable");
            }
            if attrs.has("writable") {
                self.require_permission(run, run.state.sync, run.w.flat(space, pointer.bits), size, when);
            }
            self.dereferenceable.push(block);
        }
        if let Some(AttributeArg::Intervals(intervals)) = attrs.get("initializes") {
            for (_, object) in run.bases(pointer.provenance) {
                let poison = Scalar::new(t.zero(8)).poison_if(t, Term::TRUE);
                for &(low, high) in intervals {
                    let start = t.add(run.out.objects[object].base, t.signed(width, low));
                    self.write_shadow(run, object, start, t.signed(width, high.wrapping_sub(low)), poison, Term::TRUE);
                }
            }
        }
        Ok(())
    }

    fn write_shadow(&mut self, run: &mut Run, object: usize, address: Term, size: Term, byte: Scalar, when: Term) {
        let write = Change::Write { at: Location::at(address, 1), size, content: Content::Repeat(byte) };
        let shadow = run.w.changed(run.region(object).shadow, when, write);
        run.update(object, |region| region.shadow = shadow);
    }

    /// Marks the bytes that a write through `pointer` initialises.
    pub(crate) fn initialise(&mut self, run: &mut Run, pointer: Term, address: Term, size: Term, when: Term) {
        for (based, object) in run.bases(pointer) {
            if run.region(object).shadow != Node::ZERO {
                self.write_shadow(run, object, address, size, Scalar::new(run.t.zero(8)), run.t.and(when, based));
            }
        }
    }

    /// Whether a read through `pointer` takes bytes that it was to initialise first.
    pub(super) fn uninitialised(&mut self, run: &mut Run, pointer: Term, address: Term, size: u32) -> Term {
        let t = run.t;
        let mut any = Term::FALSE;
        for (based, object) in run.bases(pointer) {
            let shadow = run.region(object).shadow;
            if shadow != Node::ZERO {
                any = t.or(any, t.and(based, run.w.read(shadow, Location::at(address, 1), size, Want::Bits).poison));
            }
        }
        any
    }

    /// Whether some byte that a parameter `initializes` has not been written through it.
    fn is_left_uninitialised(&mut self, run: &mut Run, object: usize) -> Term {
        let (t, width) = (run.t, run.pair.address_bits());
        let Some(AttributeArg::Intervals(intervals)) = run.parameter_attrs(run.side, object).get("initializes") else {
            return Term::FALSE;
        };
        let (pointer, base) = (run.out.objects[object].pointer.provenance, run.out.objects[object].base);
        let left = intervals.iter().map(|&(low, high)| match high.abs_diff(low) {
            size @ 1..=MAX_INITIALISED => {
                self.uninitialised(run, pointer, t.add(base, t.signed(width, low)), size as u32)
            }
            _ => Term::TRUE,
        });
        t.any(left.collect::<Vec<_>>())
    }

    fn initialising_parameters(&self, run: &Run) -> Vec<usize> {
        run.present().into_iter().filter(|&object| run.region(object).shadow != Node::ZERO).collect()
    }

    /// Bytes that are to be initialised and are not become undef on return. The target may leave only the source's.
    pub(crate) fn check_initialised(&mut self, run: &mut Run) {
        const LEFT: &str = "`initializes` on bytes that are not written";
        for object in self.initialising_parameters(run) {
            let probe = run.w.probe("initialised", run.pair.address_bits(), Bias::Address);
            let left = self.uninitialised(run, run.out.objects[object].pointer.provenance, probe, 1);
            run.promise(left, LEFT, &[]);
            let any = self.is_left_uninitialised(run, object);
            run.approximate_if(any, LEFT);
        }
    }

    /// What is done with a parameter through memory is not followed, so the target may promise nothing new of it.
    pub(crate) fn check_stored_parameter(&mut self, run: &mut Run, object: usize, when: Term) {
        if run.side == Side::Src || !matches!(run.out.objects[object].kind, ObjectKind::Parameter { .. }) {
            return;
        }
        let [source, own] = [Side::Src, Side::Tgt].map(|side| run.parameter_attrs(side, object));
        let is_new = |name: &&str| own.get(name).is_some_and(|arg| source.get(name) != Some(arg));
        for name in
            ["captures", "readonly", "readnone", "writeonly", "nofree", "initializes"].into_iter().filter(is_new)
        {
            let matters = if name == "initializes" { self.is_left_uninitialised(run, object) } else { Term::TRUE };
            run.promise(run.t.and(when, matters), format!("a new `{name}` on a parameter that is stored or kept"), &[]);
        }
    }

    /// Checks an access against the attributes of the function and of the parameter that the pointer is based on.
    pub(crate) fn check_allowed(&mut self, run: &mut Run, pointer: Term, outside: Term, usage: Use, when: Term) {
        let t = run.t;
        let own = run.own_effects.clone();
        let (needs, other, opposite) = match usage {
            Use::Read => (arg::READ, (may::READ_OTHER, may::WRITE_OTHER), arg::WRITE),
            Use::Write => (arg::WRITE, (may::WRITE_OTHER, 0), 0),
        };
        let bases = run.bases(pointer);
        let unbased = t.not(t.any(bases.iter().map(|base| base.0)));
        let mut cases = vec![(t.and(outside, unbased), own.allows(other.0), own.allows(other.1))];
        for (based, object) in bases {
            let ObjectKind::Parameter { index, .. } = run.out.objects[object].kind else { continue };
            cases.push((t.and(based, outside), own.arg(index) & needs != 0, own.arg(index) & opposite != 0));
        }
        for (case, _, write_only) in cases.into_iter().filter(|case| !case.1) {
            let case = t.and(when, case);
            // Which parameter a pointer made from an integer is based on cannot be told.
            let unsure = t.or(t.bool(write_only), provenance::is_from_integer(t, pointer));
            run.claim(t.and(case, unsure), "an access that the function's attributes may forbid", &[]);
            run.undefined_if(
                t.and(case, t.not(unsure)),
                "accesses memory in a way that the function's attributes forbid",
            );
        }
    }

    /// Notes that a pointer is kept in a way that `captures` may forbid.
    pub(super) fn capture(&mut self, run: &mut Run, pointer: Term, component: u8, when: Term) {
        if component & arg::KEEP != 0 {
            run.check_kept_for_writing(pointer, when);
        }
        for (based, object) in run.bases(pointer) {
            let ObjectKind::Parameter { index, .. } = run.out.objects[object].kind else { continue };
            if component & arg::KEEP != 0 {
                self.check_stored_parameter(run, object, run.t.and(when, based));
            }
            // That comparing a pointer captures it matters only to a target that adds the promise.
            let kept_by_source =
                component & arg::KEEP == 0 && run.pair.source_bound.arg(index) & component != component;
            if run.own_effects.arg(index) & component != component && !kept_by_source {
                run.claim(
                    run.t.and(when, based),
                    format!("`captures` on parameter {index}, which may be captured here"),
                    &[],
                );
            }
        }
    }

    pub(crate) fn return_pointer(&mut self, run: &mut Run, pointer: Scalar, noalias: bool) -> Result<()> {
        let t = run.t;
        for (based, object) in run.bases(pointer.provenance) {
            let ObjectKind::Parameter { index, .. } = run.out.objects[object].kind else { continue };
            let (returned, allowed) = (t.and(based, t.not(pointer.poison)), run.own_effects.arg(index));
            if allowed & (arg::RETURN | arg::ADDRESS) == 0 {
                run.undefined_if(
                    t.and(returned, t.not(t.is_zero(pointer.bits))),
                    "returns a pointer that must not be captured",
                );
            }
            if allowed & arg::RETURN == 0 {
                let unsure = t.or(t.bool(allowed & arg::ADDRESS != 0), t.is_zero(pointer.bits));
                run.claim(t.and(returned, unsure), "`captures` on a parameter that is returned", &[]);
            }
        }
        if noalias && run.side == Side::Tgt && !run.pair.unit(Side::Src).function.ret_attrs.has("noalias") {
            self.escape_given(run);
            let mut fresh = t.or(pointer.poison, t.is_zero(pointer.bits));
            for (when, object) in self.referents(run, pointer.provenance)? {
                let private = t.not(run.region(object).escaped);
                fresh = t.or(fresh, t.all([when, private, t.bool(run.out.objects[object].is_local())]));
            }
            run.claim(t.not(fresh), "`noalias` on a result that is not a new allocation", &[]);
        }
        Ok(())
    }

    /// Makes what a parameter points to dead: `bytes` of it, all that follows it, or all that was `written` through it.
    pub(crate) fn kill_pointee(&mut self, run: &mut Run, object: usize, bytes: Option<u64>, written: bool) {
        let t = run.t;
        let (pointer, start) = (run.out.objects[object].pointer, run.out.objects[object].base);
        let (low, high) = run.w.outside_bounds(provenance::block(t, pointer.provenance));
        let apart = run.out.objects[object].has_bytes();
        if written {
            if !apart {
                return run.claim(Term::TRUE, "`dead_on_unwind` without `noalias`", &[start]);
            }
            if run.side == Side::Tgt && run.parameter_attrs(Side::Src, object).get("dead_on_unwind").is_none() {
                return run.claim(Term::TRUE, "`dead_on_unwind`", &[start]);
            }
        }
        let high = bytes.map_or(high, |bytes| t.add(start, t.int(t.width(start), bytes)));
        let range = Range { when: Term::TRUE, low: if written { low } else { start }, high, provenance: None };
        run.change(if apart { object } else { 0 }, Term::TRUE, Change::Free(range));
    }

    /// Poison where a read through `pointer` breaks `initializes`.
    pub(super) fn poison_if_uninitialised(
        &mut self,
        run: &mut Run,
        value: Scalar,
        pointer: Term,
        address: Term,
        size: u32,
    ) -> Scalar {
        let early = self.uninitialised(run, pointer, address, size);
        value.poison_if(run.t, run.poison_when(early, "reads bytes that the function is to initialise first"))
    }
}
