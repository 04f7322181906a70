//! Pointer parameters as a function is entered and left: tags, `byval` copies, and what becomes of the memory behind them.

use std::rc::Rc;

use tv_parser::ir::{AttributeArg, Attributes, Param, Type, ValueId};
use tv_term::{Bias, Term};

use crate::annotations::effects::{Arg, Effects, May};
use crate::behaviour::ObjectKind;
use crate::memory::Memory;
use crate::memory::access::{Pointer, Use};
use crate::promise::{Breach, Promise};
use crate::run::Run;
use crate::run::activation::{Parameter, Write};
use crate::run::derived::MAX_INITIALISED;
use crate::run::guide::Latitude;
use crate::run::paths::Region;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::nodes::{Change, Content, Given, Location, Node};
use crate::world::view::ObjectId;
use crate::world::{CLOCK_BITS, provenance};

/// The most writes through a parameter that are followed when it dies.
const MAX_WRITES: usize = 64;

/// The hidden copy of a `byval` parameter.
#[derive(Clone)]
pub(crate) struct HiddenCopy {
    pub level: usize,
    pub allowed: Arg,
    /// The offsets that its function `initializes`.
    awaited: Rc<[(i64, i64)]>,
}

impl Memory {
    /// Where `when` holds, a local may get a write that is not plain, which must not be the first to a byte that its
    /// function `initializes`.
    pub(crate) fn may_write_specially(&mut self, run: &mut Run, local: usize, when: Term) {
        let Some(copy) = self.copies.get(&local).filter(|copy| !copy.awaited.is_empty()) else { return };
        let (t, width, object) = (run.t, run.env.address_bits(), run.out.objects[local].clone());
        let offset = run.w.probe("initialised", width, Bias::Address);
        let within = |start, size| t.ult(t.sub(offset, start), size);
        let listed = copy
            .awaited
            .iter()
            .map(|&(low, high)| within(t.signed(width, low), t.signed(width, high.wrapping_sub(low))));
        let writes =
            run.out.touches.iter().filter(|touch| touch.writes && touch.provenance == object.pointer.provenance);
        let written = writes.map(|touch| t.and(touch.guard, within(t.sub(touch.address, object.base), touch.size)));
        let is_early = t.all([when, t.any(listed), t.not(t.any(written))]);
        run.rely(is_early, Promise::FirstWrite, &[object.base, offset, run.state.clock]);
    }

    /// Called as a callee returns. Makes undef of the bytes that it was to initialise and has not.
    pub(crate) fn fill_uninitialised(&mut self, run: &mut Run) -> Result<()> {
        let (t, level, width) = (run.t, run.level(), run.env.address_bits());
        for position in (0..run.activations[level].params.len()).filter(|_| level > 0) {
            let param = &run.activations[level].params[position];
            let Some(AttributeArg::Intervals(intervals)) = param.attrs.get("initializes").cloned() else { continue };
            if intervals.iter().any(|&(low, high)| high.abs_diff(low) > MAX_INITIALISED) {
                return Err(Unsupported(format!("a callee that `initializes` more than {MAX_INITIALISED} bytes")));
            }
            if !run.activations[level].effects.lets(param.index, Arg::WRITE) {
                return Err(Unsupported("`initializes` on a parameter that may not be written".into()));
            }
            let start = Pointer::new(param.pointer, param.space);
            for offset in intervals.iter().flat_map(|&(low, high)| low..high) {
                let pointer = start.past(t, t.signed(width, offset));
                let address = run.w.flat(pointer.space, pointer.value.bits);
                let when = run.awaits_write(&run.activations[level].params[position], address);
                if when != Term::FALSE {
                    let undef = Content::Copy([(Term::TRUE, Node::UNDEF, Location::at(t.zero(width), 1))].into());
                    let pointer = self.access(run, pointer, t.one(width), Use::Write, when)?;
                    self.write_bytes(run, pointer, t.one(width), &undef, when)?;
                }
            }
        }
        Ok(())
    }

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
        let noalias = run.env.declared.function.params[index].attrs.has("noalias");
        let apart = (noalias || run.env.spaces.is_constant(space)) && run.w.setup.arguments.is_none();
        let pointer = Scalar { provenance: run.w.tagged(pointer.provenance, tag), ..pointer };
        let name = run.frame.plan.function.values[index].clone();
        let first = run.w.first_member(pointer);
        let [attrs, known] = [run.subject.unit, run.env.declared].map(|unit| unit.function.params[index].attrs.clone());
        run.activations[0].params.push(Parameter::new(index, tag, first, space, attrs, known));
        let object = self.object(run, ObjectId(tag), ObjectKind::Parameter { index, apart }, name, first, space);
        let alive = run.w.alive(run.state.frees, provenance::block(run.t, pointer.provenance));
        self.add_object(run, object, Region { node: Node::INITIAL, alive, escaped: Term::FALSE });
        Ok(pointer)
    }

    /// Makes the hidden copy of a `byval` parameter, from `original` or else from what the caller had.
    pub(crate) fn receive_copy(
        &mut self,
        run: &mut Run,
        site: ValueId,
        (param, attrs): (&Param, &Attributes),
        ty: &Type,
        original: Option<Scalar>,
    ) -> Result<Scalar> {
        let (t, width) = (run.t, run.env.address_bits());
        let Type::Ptr(space) = param.ty else {
            return Err(Unsupported("`byval` on a value that is no pointer".into()));
        };
        let size = t.int(width, run.alloc_size(ty));
        let align = param.attrs.int("align").unwrap_or_else(|| run.env.layout.abi_align(ty));
        let sources = match original {
            Some(original) => {
                let from = self.access(
                    run,
                    Pointer { align: param.attrs.int("align").unwrap_or(1), ..Pointer::new(original, space) },
                    size,
                    Use::Read,
                    Term::TRUE,
                )?;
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
        let mut node = run.w.changed(Node::UNDEF, Term::TRUE, copy);
        let awaited =
            if let Some(AttributeArg::Intervals(intervals)) = attrs.get("initializes") { &intervals[..] } else { &[] };
        for &(low, high) in awaited {
            // Every access to the copy is through the parameter, so these bytes are poison until they are written.
            let [at, size] = [low, high.wrapping_sub(low)].map(|number| t.signed(width, number));
            let content = Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE));
            node = run.w.changed(node, Term::TRUE, Change::Write { at: Location::at(at, 1), size, content });
        }
        let local = self.new_local(run, site, ObjectKind::Stack, space, (size, align), node)?;
        run.frame.stack.push(local);
        let allowed = Effects::of_function(run.frame.plan.function).arg(site.0 as usize);
        self.copies.insert(local, HiddenCopy { level: run.frame.depth as usize, allowed, awaited: awaited.into() });
        Ok(run.out.objects[local].pointer)
    }

    /// Applies the current function's attributes to a pointer that it returns.
    pub(crate) fn return_pointer(&mut self, run: &mut Run, mut pointer: Scalar) -> Result<Scalar> {
        let (t, level) = (run.t, run.level());
        let (is_null, provenance) = (t.is_zero(pointer.bits), pointer.provenance);
        for basis in run.bases_at(level, provenance) {
            let activation = &run.activations[level];
            let (allowed, limits) =
                (activation.effects.arg(basis.index) & Arg::RETURN, activation.limits_on(basis.index));
            let returned = t.and(basis.when, t.not(pointer.poison));
            let mut unsure = limits & Arg::RETURN;
            run.omit_if(
                t.and(returned, t.bool(allowed.is_empty())),
                "a pointer that must not be captured, and is returned",
            );
            let result = &run.activations[level].function.ret_attrs;
            if !allowed.intersects(Arg::RETURN_PROVENANCE)
                && (result.has("dereferenceable") || result.has("dereferenceable_or_null"))
            {
                // The LangRef does not say whether a pointer that may no longer be used is still `dereferenceable`.
                unsure |= Arg::RETURN_PROVENANCE;
            } else if !allowed.intersects(Arg::RETURN_PROVENANCE) {
                pointer.provenance = t.ite(basis.when, provenance::none(t), pointer.provenance);
                unsure -= Arg::RETURN_PROVENANCE;
            }
            run.breach(level, Breach::Captured(basis.index), t.and(returned, t.bool(!unsure.is_empty())), None);
        }
        if run.activations[level].limits().contains(May::ALIAS) {
            if level == 0 {
                self.escape_given(run);
            }
            let mut fresh = t.or(pointer.poison, is_null);
            for (when, object) in self.referents(run, provenance)? {
                let is_new = run.out.objects[object].is_local() && object >= run.activations[level].objects;
                let is_held = level > 0 && self.held.iter().any(|held| held.1 == object);
                fresh = t.or(fresh, t.all([when, t.not(run.region(object).escaped), t.bool(is_new && !is_held)]));
            }
            run.breach(level, Breach::StaleResult, t.not(fresh), Some(pointer.bits));
        }
        Ok(pointer)
    }

    /// Makes poison of what the current function has written through its parameters with one of the `dead` attributes.
    pub(crate) fn kill_pointees(&mut self, run: &mut Run, dead: &[&str]) -> Result<()> {
        let (t, level) = (run.t, run.level());
        for position in 0..run.activations[level].params.len() {
            let param = &run.activations[level].params[position];
            let Some(name) = dead.iter().find(|name| param.attrs.has(name)) else { continue };
            let (index, is_new) = (param.index, param.has_new(name) && !param.known.has("dead_on_return"));
            let (provenance, address) = (param.pointer.provenance, run.w.flat(param.space, param.pointer.bits));
            let whole = |bytes| Write {
                when: Term::TRUE,
                provenance,
                address,
                size: t.int(t.width(address), bytes),
                by_call: None,
            };
            let is_sized = param.attrs.int(name).is_some();
            let writes = param
                .attrs
                .int(name)
                .map_or_else(|| [&param.stored_back[..], &param.writes].concat(), |bytes| vec![whole(bytes)]);
            if writes.len() > MAX_WRITES || level == 0 && !run.out.summaries.is_empty() {
                run.omit_if(Term::TRUE, format!("`{name}`"));
                run.breach(level, Breach::DeadPointee(index), t.bool(is_new), None);
                continue;
            }
            writes.into_iter().try_for_each(|write| self.spoil(run, write))?;
            if !is_sized && run.guide.takes(Latitude::MorePoison) {
                let (_, end) = self.bounds(run, provenance)?;
                self.spoil(run, Write { size: t.sub(end, address), ..whole(0) })?;
            }
        }
        Ok(())
    }
}
