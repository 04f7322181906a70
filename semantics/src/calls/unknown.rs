//! Calls to functions whose bodies are not used.
//!
//! The callee sees its arguments and the memory that it may read, and answers with a result, new contents for the
//! memory that it may write, and whether it returns. A call with effects is an event, and its answers are functions of
//! its place among the events. For the others see [`pure`].

use std::fmt::Write;

use itertools::Itertools;
use tv_parser::ir::{AttributeArg, Call, Inst, Metadata, Type, Value as Written};
use tv_term::{Bias, Term};

use super::company::Company;
use super::{Callee, Calls};
use crate::annotations::allocators::returns_noalias;
use crate::annotations::attributes::{CONVENTION, type_of};
use crate::annotations::calls::{argument_attribute, argument_attributes, attribute};
use crate::annotations::effects::{Effects, arg, may};
use crate::behaviour::{EventKind, EventOperand, ObjectKind};
use crate::memory::access::{Pointer, Use};
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::nodes::{Change, Given, Node};
use crate::world::pair::Side;
use crate::world::provenance;
use crate::world::view::{Extent, View};

const REPEATED: &str = "a repeated call that cannot read what it writes";

impl<'t> Calls<'_, '_, 't> {
    pub(crate) fn unknown_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Result<Value> {
        self.unknown_call_with(None, inst, call, callee, args)
    }

    /// A convergent call has the `company` of other lanes.
    pub(super) fn unknown_call_with(
        &mut self,
        company: Option<Company>,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Result<Value> {
        let t = self.run.t;
        let (effects, is_event) = self.effects_of(call, callee, company);
        if let Some(value) = self.repeated_call(call, callee, &effects, args) {
            self.run.approximate_if(Term::TRUE, REPEATED);
            return Ok(value);
        }
        self.make_promises(inst, call, callee, args)?;
        let mut operands = self.call_operands(call, callee, &effects, args)?;
        let passed = self.pass(call, callee, &effects, args)?;
        let pointers = passed.iter().map(|one| (one.pointer, one.allowed));
        self.run.note_call(callee.function, &effects, &operands, pointers, is_event);
        let reach = self.reach(&effects, &passed)?;
        let reads = self.footprint(&effects, &passed, may::READ_OTHER, arg::READ)?;
        let writes = self.footprint(&effects, &passed, may::WRITE_OTHER, arg::WRITE)?;
        let mut sees: Vec<View> =
            reach.iter().filter_map(|one| self.run.view(one.object, one.read, Extent::All)).collect();
        if reads.as_ref().is_none_or(|ranges| !ranges.is_empty()) {
            sees.extend(self.run.view(0, Term::TRUE, reads.clone().map_or(Extent::All, Extent::Ranges)));
        }
        let shape = self.call_shape(call, callee) + company.map_or("", |_| " convergent");
        for bundle in
            call.bundles.iter().filter(|bundle| !matches!(&*bundle.tag, "deopt" | "funclet" | "convergencectrl"))
        {
            self.run.approximate_if(Term::TRUE, format!("the operand bundle `\"{}\"`", bundle.tag));
        }
        let key = if is_event {
            if !effects.allows(may::READ_HIDDEN | may::READ_OTHER)
                && self.run.out.events.last().is_some_and(|last| last.shape == shape)
            {
                self.run.approximate_if(Term::TRUE, REPEATED);
            }
            operands.extend(company.and_then(|company| company.operand(self.run)));
            let name = callee.function.map(|function| function.name.clone());
            let kind = EventKind::Call { callee: name, effects: effects.clone(), site: Effects::of_call(call, None) };
            let key = self.run.emit(kind, shape, operands, sees, Term::TRUE);
            if effects.allows(may::WRITE_HIDDEN) {
                self.run.state.hidden = self.run.state.clock;
            }
            key
        } else {
            self.doubt_other_memory(&shape, &operands);
            self.note_reads(&sees);
            let mut inputs: Value = operands.drain(..).map(|operand| operand.value).collect();
            inputs.extend(effects.allows(may::READ_HIDDEN).then_some(Scalar::new(self.run.state.hidden)));
            let key = self.pure_call(shape, callee, &effects, inputs, sees);
            company.map_or(Ok(key), |company| company.key(self.run, key))?
        };
        self.check_own_promises(&effects, &passed, &writes, key, is_event)?;
        self.write_back(&effects, &reach, (&reads, writes), key);
        self.may_free(&effects, &passed, &reach, key);
        if effects.allows(may::WRITE_OTHER) || effects.any_arg(arg::WRITE) {
            self.memory.call_near_invariants(self.run, key)?;
        }
        if !is_event && attribute(call, callee.function, "mustprogress").is_some() && effects.allows(may::STALL) {
            self.run.approximate_if(
                self.run.w.flag("stalls", &[key]),
                "a `mustprogress` callee that neither writes nor returns",
            );
        }
        self.end_call(&effects, callee, key);
        if returns_noalias(call, callee.function) && matches!(inst.ty, Type::Ptr(_)) && inst.result.is_some() {
            return self.fresh_result(inst, key);
        }
        let mut known = self.run.known_pointers().to_vec();
        for one in passed.iter().filter(|one| one.allowed & arg::RETURN != 0) {
            for (when, object) in self.memory.referents(self.run, one.pointer.provenance)? {
                known.push(self.run.known(object, t.and(when, t.not(self.run.region(object).escaped))));
            }
        }
        known.retain(|known| known.when != Term::FALSE);
        let value = self.run.answer("result", key, &inst.ty, &known)?;
        if is_event && company.is_none() {
            self.note_idempotent(call, callee, effects, args, &value);
        }
        Ok(value)
    }

    /// All that the call may do, and whether it is an event.
    fn effects_of(&mut self, call: &Call, callee: Callee, company: Option<Company>) -> (Effects, bool) {
        let mut effects = Effects::of_call(call, callee.function);
        let name = callee.function.map(|function| function.name.clone());
        let inherited =
            self.run.pair.source_effects.get(&name).filter(|_| self.run.side == Side::Tgt && self.run.frame.depth == 0);
        inherited.into_iter().for_each(|source| effects.meet(source));
        let synchronises = name.is_some_and(|name| self.run.w.setup.sync_fns.iter().any(|one| **one == *name));
        if synchronises {
            effects.synchronise();
        }
        let waits = company.is_some_and(|company| company.adjust(&mut effects));
        let side_effect =
            matches!(&call.callee.value, Written::Asm(asm) if asm.keywords.iter().any(|word| &**word == "sideeffect"));
        // A call that only fills in its arguments' memory, and then returns, is a function too.
        let is_event = effects.allows(may::WRITE_OTHER | may::WRITE_HIDDEN)
            || (effects.any_arg(arg::WRITE) || effects.allows(may::WRITE_ERRNO))
                && !self.surely_returns(&effects, callee)
            || side_effect
            || waits;
        (effects, is_event)
    }

    fn surely_returns(&self, effects: &Effects, callee: Callee) -> bool {
        !self.as_in_source(effects, callee).allows(may::STALL)
    }

    /// What the source's calls let the callee do; `effects` if it has none.
    fn as_in_source<'e>(&'e self, effects: &'e Effects, callee: Callee) -> &'e Effects {
        self.run.pair.source_effects.get(&callee.function.map(|function| function.name.clone())).unwrap_or(effects)
    }

    /// What the text fixes about a call, apart from its callee.
    pub(super) fn call_shape(&self, call: &Call, callee: Callee) -> String {
        let mut shape = format!("call {} {}", call.convention.as_deref().unwrap_or(""), call.ty.ret);
        let results = [Some(&call.ret_attrs), callee.function.map(|function| &function.ret_attrs)];
        for name in CONVENTION.iter().filter(|name| results.iter().flatten().any(|attrs| attrs.has(name))) {
            let _ = write!(shape, " {name}");
        }
        for (index, operand) in call.args.iter().enumerate() {
            let _ = write!(shape, ", {}", operand.ty);
            let sets = argument_attributes(call, callee.function, index);
            for name in CONVENTION.iter().filter(|name| sets.iter().any(|attrs| attrs.has(name))) {
                let _ = write!(shape, " {name}");
            }
            if let Some(ty) = sets.iter().find_map(|attrs| type_of(attrs, "byval")) {
                let align = sets.iter().find_map(|attrs| attrs.int("align"));
                let _ = write!(shape, " align {}", align.unwrap_or_else(|| self.run.pair.layout.abi_align(ty)));
            }
            if let Some(ty) = sets.iter().find_map(|attrs| type_of(attrs, "elementtype")) {
                let _ = write!(shape, " of {} bytes", self.run.pair.layout.store_size(ty));
            }
            if let Written::Metadata(node) = &operand.value {
                let _ = write!(shape, " {}", self.run.describe(node, 3));
                // Only its number tells a distinct node from another like it.
                if let Metadata::Ref(id) = **node
                    && matches!(self.run.module.metadata.get(&id), Some(Metadata::Tuple { distinct: true, .. }))
                {
                    let _ = write!(shape, " !{id}");
                }
            }
        }
        for bundle in &call.bundles {
            let _ =
                write!(shape, " [{:?} {}]", bundle.tag, bundle.operands.iter().map(|operand| &operand.ty).join(", "));
        }
        match (&call.callee.value, callee.address) {
            (Written::Asm(asm), _) => drop(write!(shape, " {asm:?}")),
            (Written::Global(name), None) => drop(write!(shape, " {name}")),
            _ => {}
        }
        shape
    }

    fn call_operands(
        &mut self,
        call: &Call,
        callee: Callee,
        effects: &Effects,
        args: &[Value],
    ) -> Result<Vec<EventOperand>> {
        let mut operands = Vec::new();
        if let Some(address) = callee.address {
            let value = Scalar { provenance: provenance::none(self.run.t), ..address };
            operands.push(EventOperand {
                name: "its callee".into(),
                ty: call.callee.ty.clone(),
                value,
                uncaptured: false,
            });
        }
        let bundled = call.bundles.iter().flat_map(|bundle| &bundle.operands);
        for (index, operand) in call.args.iter().chain(bundled).enumerate() {
            let value = match args.get(index) {
                Some(value) => value.clone(),
                None => self.memory.operand(self.run, operand)?,
            };
            let name = format!("argument {}", index + 1);
            if let (Some(AttributeArg::Type(ty)), &Type::Ptr(space)) =
                (argument_attribute(call, callee.function, index, "byval"), &operand.ty)
            {
                let size = self.run.size_term(ty);
                let from = self.memory.access(self.run, Pointer::new(value[0], space), size, Use::Read, Term::TRUE)?;
                operands.push(self.memory.bytes_operand(self.run, format!("the memory behind {name}"), from, size)?);
                for (when, holder) in self.memory.referents(self.run, from.value.provenance)? {
                    self.memory.escape_contents(self.run, holder, when);
                }
                continue;
            }
            let is_result = argument_attribute(call, callee.function, index, "sret").is_some();
            let uncaptured = index < args.len() && (is_result || effects.arg(index) & arg::KEEP == 0);
            for (ty, value) in self.run.leaf_types(&operand.ty)?.into_iter().zip(value) {
                operands.push(EventOperand { name: name.clone().into(), ty, value, uncaptured });
            }
        }
        Ok(operands)
    }

    /// The call returns, unwinds or does neither, as the environment says.
    fn end_call(&mut self, effects: &Effects, callee: Callee, key: Term) {
        let t = self.run.t;
        let is_event = self.run.out.events.last().is_some_and(|event| event.at.step == self.run.at.step);
        // A function that is `speculatable` and does not return makes the program undefined even if it is never called.
        let may_fail = self.as_in_source(effects, callee).allows(may::UNDEFINED);
        let [stalls, throws] = ["stalls", "throws"].map(|name| t.and(t.bool(may_fail), self.run.w.flag(name, &[key])));
        if !effects.allows(may::STALL) {
            self.run.undefined_if(stalls, "does not return in spite of `willreturn`");
        } else {
            self.run.stall(stalls, "does not return", is_event);
            self.run.narrow(t.not(stalls));
        }
        if !effects.allows(may::UNWIND) {
            self.run.undefined_if(throws, "unwinds in spite of `nounwind`");
        } else {
            self.run.throw_if(throws, key);
        }
        if !effects.allows(may::RETURN) {
            self.run.undefined_if(Term::TRUE, "returns in spite of `noreturn`");
            self.run.narrow(Term::FALSE);
        }
    }

    /// A `noalias` result: null, or a new allocation whose size and contents are the callee's to say.
    fn fresh_result(&mut self, inst: &Inst, key: Term) -> Result<Value> {
        let (t, width) = (self.run.t, self.run.pair.address_bits());
        let (Some(site), &Type::Ptr(space)) = (inst.result, &inst.ty) else { unreachable!("checked by the caller") };
        let size =
            t.xor(self.run.w.input("result.size", &[key], width - 1, Bias::Zero), t.int(width - 1, 1 << (width / 4)));
        let local =
            self.memory.new_local(self.run, site, ObjectKind::Heap, space, (t.zext(size, width), 1), Node::POISON)?;
        let (pointer, base) = (self.run.out.objects[local].pointer, self.run.out.objects[local].base);
        let given = Given { key: Some(key), base: Some(base), known: self.run.known_pointers() };
        self.run.change(local, Term::TRUE, Change::Havoc { given, within: None, partly: false });
        self.run.out.objects[local].placed_by_callee = true;
        let null = self.run.w.flag("result.null", &[key]);
        self.run.update(local, |region| region.alive = t.not(null));
        let result = Scalar::select(t, null, self.run.zero_of(&inst.ty)?, pointer);
        Ok(Value::from_elem(result.poison_if(t, self.run.w.flag(&format!("result.0:{width}.poison"), &[key])), 1))
    }
}
