//! Calls to functions whose bodies are not used.
//!
//! The callee sees its arguments and the memory that it may read, and answers with a result, new contents for the
//! memory that it may write, and whether it returns. A call with effects is an event, and its answers are functions of
//! its place among the events. For the others see [`pure`].

use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::{AttributeArg, Attributes, Call, Flags, Inst, Metadata, Operand, Type, Value as Written};
use tv_term::{Bias, Term};

use super::company::Company;
use super::{Callee, Calls};
use crate::access::Accesses;
use crate::annotations::allocators::returns_noalias;
use crate::annotations::attributes::{Passing, united};
use crate::annotations::calls::{argument_attribute, argument_attributes, attribute, passes_otherwise};
use crate::annotations::effects::{Arg, Effects, May};
use crate::annotations::library::Prototype;
use crate::assumption::Assumption;
use crate::behaviour::ObjectKind;
use crate::event::{EventKind, EventOperand, OperandRole, Operation, Signature};
use crate::memory::access::{Pointer, Use};
use crate::run::guide::PureCall;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::nodes::{Change, Given, Node};
use crate::world::view::{Extent, View};
use crate::world::{STALLS, THROWS, provenance};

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
        let (effects, is_signal) = self.effects_of(call, callee, company);
        if let Some(value) = self.repeated_call(call, callee, &effects, args) {
            self.run.approximate_if(Term::TRUE, REPEATED);
            return Ok(value);
        }

        let is_replaced = call.callee_name().is_some_and(|name| self.run.env.trend(name).is_ne());
        self.run.approximate_if(
            t.bool(is_replaced && call.flags.0 & Flags::REWRITING.0 != 0),
            "a call that its fast-math flags may let a pass replace",
        );

        let mut operands = self.call_operands(call, callee, &effects, args)?;
        let mut passed = self.pass(call, callee, &effects, args)?;
        self.bound().doubt_accesses(&mut passed)?;
        // A call that only fills in its arguments' memory, and then returns, is a function too.
        let may_stall = callee.seen(self.run.env, call).unwrap_or(&effects).allows(May::STALL);
        let writes = effects.allows(May::WRITE_OTHER | May::WRITE_HIDDEN)
            || (effects.any_arg(Arg::WRITE) || effects.allows(May::WRITE_ERRNO)) && may_stall;
        if writes && !is_signal {
            self.bound().doubt_event(&effects, &passed, may_stall)?;
        }
        let is_event = is_signal || writes;
        let pointers = passed.iter().map(|one| (one.pointer, one.allowed));
        self.run.note_call(callee.function, &effects, &operands, pointers, is_event);
        let reach = self.reach(&effects, &passed)?;
        let reads = self.footprint(&effects, &passed, May::READ_OTHER, Arg::READ)?;
        let writes = self.footprint(&effects, &passed, May::WRITE_OTHER, Arg::WRITE)?;
        let mut sees: Vec<View> =
            reach.iter().filter_map(|one| self.run.view(one.object, one.read, Extent::All)).collect();
        if reads.as_ref().is_none_or(|ranges| !ranges.is_empty()) {
            sees.extend(self.run.view(0, Term::TRUE, reads.clone().map_or(Extent::All, Extent::Ranges)));
        }
        let operation = self.operation(call, callee, company.is_some());
        let is_marked = company.is_some_and(|company| company.meaning.is_none()) && call.attrs.has("convergent");
        self.run.exceed_if(
            t.bool(is_marked && self.run.env.focus.gains_convergence),
            "a call that has become `convergent`",
        );
        for bundle in
            call.bundles.iter().filter(|bundle| !matches!(&*bundle.tag, "deopt" | "funclet" | "convergencectrl"))
        {
            self.run.approximate_if(Term::TRUE, format!("the operand bundle `\"{}\"`", bundle.tag));
        }
        let key = if is_event {
            if !effects.allows(May::READ_HIDDEN | May::READ_OTHER)
                && self.run.out.events.last().is_some_and(|last| last.operation == operation)
            {
                self.run.approximate_if(Term::TRUE, REPEATED);
            }
            operands.extend(company.and_then(|company| company.operand(self.run)));
            let name = callee.function.map(|function| function.name.clone());
            let kind = EventKind::Call { callee: name, effects: effects.clone() };
            let key = self.run.emit(kind, operation, operands, sees, Term::TRUE);
            if effects.allows(May::WRITE_HIDDEN) {
                self.run.state.hidden = self.run.state.clock;
            }
            key
        } else {
            let lent = operands.iter().positions(|operand| operand.role == OperandRole::Lent).collect();
            let mut inputs: Value = operands.drain(..).map(|operand| operand.value).collect();
            inputs.extend(effects.allows(May::READ_HIDDEN).then_some(Scalar::new(self.run.state.hidden)));
            let is_deterministic = self.is_deterministic(call, callee, company);
            let name = callee.function.map(|function| function.name.clone());
            let key =
                self.pure_key(PureCall { number: 0, operation, callee: name, inputs, lent, sees, is_deterministic });
            if self.may_be_undefined(call, callee) {
                let undefined = self.run.w.flag("undefined", &[key]);
                self.run.undefined_if(undefined, "calls a function that may be undefined on these inputs");
            }
            company.map_or(Ok(key), |company| company.key(self.run, key))?
        };
        self.made.latest_key = Some(key);
        self.run.guide.calls(self.run.w, callee.function.map(|function| &function.name), key, args);
        self.make_promises(inst, call, callee, key)?;
        self.check_own_attributes(call, callee, &passed, key)?;
        self.check_callers_attributes(&effects, &passed, key)?;
        self.check_passing(call, callee, key);
        self.note_writes(call, callee, &effects, &passed, key)?;
        self.write_back(&effects, &reach, (&reads, writes), key);
        self.kill_pointees(call, callee, &passed, "dead_on_return", key)?;
        self.may_free(&effects, &passed, &reach, key);
        if effects.allows(May::WRITE_OTHER) || effects.any_arg(Arg::WRITE) {
            Accesses::new(self.run, self.memory).call_near_invariants(key)?;
        }
        if !is_event && attribute(call, callee.function, "mustprogress").is_some() && effects.allows(May::STALL) {
            self.run.approximate_if(
                self.run.w.flag("stalls", &[key]),
                "a `mustprogress` callee that neither writes nor returns",
            );
        }
        let thrown = self.run.thrown.len();
        self.end_call(call, callee, &effects, key);
        if let Some(mut edge) = (self.run.thrown.len() > thrown).then(|| self.run.thrown.pop()).flatten() {
            std::mem::swap(&mut self.run.state, &mut edge.state);
            let written = passed.iter().copied().filter(|one| one.allowed.contains(Arg::WRITE)).collect_vec();
            self.kill_pointees(call, callee, &written, "dead_on_unwind", key)?;
            std::mem::swap(&mut self.run.state, &mut edge.state);
            self.run.thrown.push(edge);
        }
        if returns_noalias(call, callee.function) && matches!(inst.ty, Type::Ptr(_)) && inst.result.is_some() {
            return self.fresh_result(inst, key);
        }
        let mut known = self.run.known_pointers().to_vec();
        for one in passed.iter().filter(|one| one.allowed.intersects(Arg::RETURN_PROVENANCE)) {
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

    /// All that the call may do, and whether it is an event whatever it writes.
    fn effects_of(&mut self, call: &Call, callee: Callee, company: Option<Company>) -> (Effects, bool) {
        let mut effects = Effects::of_call(call, callee.function);
        let name = callee.function.map(|function| function.name.clone());
        let is_loosened = self.run.env.focus.loosened.contains(&(name.clone(), effects.clone()));
        self.run.approximate_if(self.run.t.bool(is_loosened), "a call that has lost attributes which others lack too");
        let inherited = callee.seen(self.run.env, call).filter(|_| self.run.frame.depth == 0);
        inherited.into_iter().for_each(|known| effects.meet(known));
        self.bound().doubt_unseen(&mut effects);
        let synchronises = name.is_some_and(|name| self.run.w.setup.sync_fns.iter().any(|one| **one == *name));
        if synchronises {
            effects.synchronise();
        }
        let waits = company.is_some_and(|company| company.adjust(&mut effects));
        let side_effect =
            matches!(&call.callee.value, Written::Asm(asm) if asm.keywords.iter().any(|word| &**word == "sideeffect"));
        // LLVM goes by the attributes alone, and drops or merges such a call.
        let is_moot = side_effect && !effects.writes() && !effects.allows(May::STALL);
        self.run.approximate_if(self.run.t.bool(is_moot), "`sideeffect` assembly whose attributes deny any effect");
        (effects, side_effect || waits || synchronises)
    }

    /// Whether some call of the callee may be undefined. Only the environment's `speculatable` says that none is.
    fn may_be_undefined(&self, call: &Call, callee: Callee) -> bool {
        Effects::of_callee(call, callee.known).allows(May::UNDEFINED)
    }

    /// Whether the callee makes no choices. Code in LLVM IR may, with `freeze` or by reading undef.
    fn is_deterministic(&self, call: &Call, callee: Callee, company: Option<Company>) -> bool {
        let is_library = callee.function.is_some_and(|function| Prototype::of(call, function).is_some());
        callee.address.is_none()
            || company.is_some()
            || is_library
            || self.run.w.assumes(Assumption::DeterministicCalls)
    }

    /// ABI attributes must be on the call as well as on its callee, or else the call may be undefined.
    fn check_passing(&mut self, call: &Call, callee: Callee, key: Term) {
        if callee.address.is_some()
            && callee.function.is_some_and(|function| passes_otherwise(&self.run.env.layout, call, function))
        {
            let misread = self.run.w.flag("misreads", &[key]);
            self.run.undefined_if(misread, "disagrees with its callee on an ABI attribute");
        }
    }

    /// What the text fixes about a call, apart from its callee.
    pub(super) fn operation(&self, call: &Call, callee: Callee, is_convergent: bool) -> Operation {
        let passing = |sets: &[&Attributes]| Passing::of(&self.run.env.layout, &united(sets));
        let results = [&call.ret_attrs].into_iter().chain(callee.function.map(|function| &function.ret_attrs));
        let arguments = call.args.iter().enumerate();
        let arguments =
            arguments.map(|(index, arg)| (arg.ty.clone(), passing(&argument_attributes(call, callee.function, index))));
        let metadata = call.args.iter().filter_map(|arg| {
            let Written::Metadata(node) = &arg.value else { return None };
            // Only its number tells a distinct node from another like it.
            let is_distinct =
                |id| matches!(self.run.module.metadata.get(id), Some(Metadata::Tuple { distinct: true, .. }));
            let number = if let Metadata::Ref(id) = &**node
                && is_distinct(id)
            {
                format!(" !{id}")
            } else {
                String::new()
            };
            Some(self.run.describe(node) + &number)
        });
        let types = |operands: &[Operand]| operands.iter().map(|operand| operand.ty.clone()).collect();
        Operation::Call(Rc::new(Signature {
            convention: call.convention.clone(),
            values: [(call.ty.ret.clone(), passing(&results.collect_vec()))].into_iter().chain(arguments).collect(),
            metadata: metadata.collect(),
            bundles: call.bundles.iter().map(|bundle| (bundle.tag.clone(), types(&bundle.operands))).collect(),
            code: match (&call.callee.value, callee.address) {
                (Written::Asm(asm), _) => Some(format!("{asm:?}")),
                (Written::Global(name), None) => Some(name.to_string()),
                _ => None,
            },
            is_convergent,
        }))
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
                role: OperandRole::Callee,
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
                let align = argument_attributes(call, callee.function, index)
                    .into_iter()
                    .find_map(|attrs| attrs.int("align"))
                    .unwrap_or(1);
                let from = self.memory.access(
                    self.run,
                    Pointer { align, ..Pointer::new(value[0], space) },
                    size,
                    Use::Read,
                    Term::TRUE,
                )?;
                operands.push(self.memory.bytes_operand(self.run, format!("the memory behind {name}"), from, size)?);
                for (when, holder) in self.memory.referents(self.run, from.value.provenance)? {
                    self.memory.escape_contents(self.run, holder, when);
                }
                continue;
            }
            let is_result = argument_attribute(call, callee.function, index, "sret").is_some();
            let is_lent = index < args.len() && (is_result || !effects.lets(index, Arg::KEEP));
            for (ty, value) in self.run.leaf_types(&operand.ty)?.into_iter().zip(value) {
                let role =
                    if is_lent && value.provenance != Term::FALSE { OperandRole::Lent } else { OperandRole::Plain };
                let value = Scalar { provenance: self.run.rooted(value.provenance), ..value };
                operands.push(EventOperand { name: name.clone().into(), ty, value, role });
            }
        }
        Ok(operands)
    }

    /// The call returns, unwinds or does neither, as the environment says.
    fn end_call(&mut self, call: &Call, callee: Callee, effects: &Effects, key: Term) {
        let t = self.run.t;
        let is_event = self.run.out.events.last().is_some_and(|event| event.at.step == self.run.at.step);
        // A function that is `speculatable` and does not return makes the program undefined even if it is never called.
        let may_fail = self.may_be_undefined(call, callee);
        let [stalls, throws] = [STALLS, THROWS].map(|name| t.and(t.bool(may_fail), self.run.w.flag(name, &[key])));
        if !effects.allows(May::STALL) {
            self.run.undefined_if(stalls, "does not return in spite of `willreturn`");
        } else {
            self.run.stall(stalls, "does not return", is_event);
            self.run.narrow(t.not(stalls));
        }
        if !effects.allows(May::UNWIND) {
            self.run.undefined_if(throws, "unwinds in spite of `nounwind`");
        } else {
            self.run.throw_if(throws, key);
        }
        if !effects.allows(May::RETURN) {
            self.run.undefined_if(Term::TRUE, "returns in spite of `noreturn`");
            self.run.narrow(Term::FALSE);
        }
    }

    /// A `noalias` result: null, or a new allocation whose size and contents are the callee's to say.
    fn fresh_result(&mut self, inst: &Inst, key: Term) -> Result<Value> {
        let (t, width) = (self.run.t, self.run.env.address_bits());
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
        Ok(Value::from_elem(result.poison_if(t, self.run.w.poison_flag(&format!("result.0:{width}"), &[key])), 1))
    }
}
