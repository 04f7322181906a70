//! Intrinsics that touch memory, need provenance, or affect control.

mod manifest;
pub(crate) mod masked;
pub(crate) mod object_size;
pub(crate) mod varargs;

use tv_parser::ir::{Bundle, Call, Inst, Type, Value as Written};
use tv_term::Term;

use crate::access::Accesses;
use crate::annotations::calls::{argument_attributes, is, is_tail};
use crate::annotations::effects::{Arg, Effects, May};
use crate::annotations::metadata::has_metadata;
use crate::behaviour::{ObjectKind, Stall};
use crate::event::{EventKind, Operation};
use crate::memory::Memory;
use crate::memory::access::Pointer;
use crate::memory::invariant::Invariants;
use crate::promise::Promise;
use crate::run::Run;
use crate::run::guide::Latitude;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::lanes::Lanes;
use crate::world::touch::Touch;
use crate::world::view::Extent;

/// Executes intrinsics.
pub(crate) struct Intrinsics<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
}

impl<'a, 'w, 't> Intrinsics<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory) -> Self {
        Intrinsics { run, memory }
    }
}

impl Intrinsics<'_, '_, '_> {
    /// The meaning of an intrinsic; `None` if it is to be taken for an unknown function with its declared attributes.
    pub(crate) fn intrinsic(&mut self, inst: &Inst, call: &Call, name: &str, args: &[Value]) -> Option<Result<Value>> {
        let t = self.run.t;
        let any = |bases: &[&str]| bases.iter().any(|base| is(name, base));
        let done = |result: Result<()>| Some(result.map(|()| Value::new()));
        if any(&["memcpy", "memmove", "memset"]) && args.len() == 4 {
            done(self.transfer(inst, call, name, args))
        } else if any(&["lifetime.start", "lifetime.end"]) && !args.is_empty() {
            done(self.lifetime(args[args.len() - 1][0], is(name, "lifetime.start")))
        } else if any(&["assume"]) {
            let holds = self.run.defined(args[0][0], Term::TRUE, "assumes a condition that is").bits;
            self.run.undefined_if(t.not(holds), "assumes a condition that is false");
            done(call.bundles.iter().try_for_each(|bundle| self.assume_bundle(bundle)))
        } else if any(&[
            "dbg",
            "donothing",
            "prefetch",
            "var.annotation",
            "codeview.annotation",
            "pseudoprobe",
            "fake.use",
        ]) {
            done(Ok(()))
        } else if any(&["va_start", "va_copy", "va_end"]) {
            done(self.manage_va_list(inst, call, name, args))
        } else if any(masked::MASKED) {
            Some(self.masked_access(inst, call, name, args))
        } else if any(&["stacksave"]) {
            Some(self.memory.save_stack(self.run, &inst.ty))
        } else if any(&["stackrestore"]) && args.len() == 1 {
            done(self.memory.restore_stack(self.run, &args[0]))
        } else if any(&["objectsize"]) {
            Some(self.object_size_bound(call, args))
        } else if any(&["is.constant"]) {
            Some(manifest::is_constant(self.run, call, args))
        } else if any(&["experimental.noalias.scope.decl"]) {
            if let (Written::Metadata(list), 0) = (&call.args[0].value, self.run.frame.depth) {
                self.memory.alias.declare(self.run.module, list, self.run.state.guard);
            }
            done(Ok(()))
        } else if any(&["sideeffect"]) && !Effects::of_call(call, None).allows(May::WRITE_HIDDEN) {
            done(Ok(()))
        } else if any(&["debugtrap"]) {
            // A debugger may read and write any memory.
            None
        } else if any(&["trap", "ubsantrap", "sideeffect"]) {
            done(self.signal(call, name, args))
        } else if any(&["syncregion.start", "sync.unwind"]) && matches!(inst.op, tv_parser::ir::Op::Call(_)) {
            Some(self.run.build_value(&inst.ty, &mut Run::zero_of))
        } else if any(&["taskframe", "detached.rethrow", "sync.unwind"]) {
            Some(Err(Unsupported(format!("the intrinsic `{name}`"))))
        } else if any(&["amdgcn.kill", "amdgcn.wqm.demote"]) && self.run.w.setup.lanes != Lanes::One {
            Some(Err(Unsupported(format!("`{name}` beside operations across lanes"))))
        } else if any(&["experimental.guard"]) {
            done(self.guard(call, args))
        } else if any(&["launder.invariant.group", "strip.invariant.group"]) {
            self.memory.invariants.laundered = true;
            Some(Ok(args[0].clone()))
        } else if any(&["threadlocal.address", "ptr.annotation", "annotation"]) {
            Some(Ok(args[0].clone()))
        } else if let (true, [.., size, pointer], Some(&Type::Ptr(space))) =
            (any(&["invariant.start", "invariant.end"]), args, call.args.last().map(|arg| &arg.ty))
        {
            let mark = if is(name, "invariant.start") { Invariants::start } else { Invariants::end };
            mark(&mut self.memory.invariants, self.run, size[0], pointer[0], space);
            Some(self.run.build_value(&inst.ty, &mut Run::zero_of))
        } else if any(&["ptrmask"]) {
            let mut args = args.to_vec();
            self.run.w.separate(&mut args);
            let masked = args[0].iter().zip(&args[1]).map(|(pointer, mask)| {
                // The mask covers the index bits; any above them stay.
                let mask_bits = t.not(t.zext_or_trunc(t.not(mask.bits), t.width(pointer.bits)));
                Scalar { bits: t.and(pointer.bits, mask_bits), ..*pointer }.poison_if(t, mask.poison)
            });
            let masked: Value = masked.collect();
            Some(
                masked.iter().try_for_each(|pointer| self.memory.expose(self.run, pointer.provenance)).map(|()| masked),
            )
        } else if !any(ON_HANDLES) && NOT_CALLS.iter().any(|family| name["llvm.".len()..].starts_with(family)) {
            Some(Err(Unsupported(format!("the intrinsic `{name}`"))))
        } else {
            self.run
                .approximate_if(Term::TRUE, format!("the intrinsic `{name}`, which is taken for an unknown function"));
            None
        }
    }

    /// The call accesses memory through `pointer` where `when` holds.
    fn check_tail_access(&mut self, call: &Call, pointer: Scalar, when: Term) -> Result<()> {
        if is_tail(call) {
            let on_stack = self.memory.is_on_own_stack(self.run, pointer.provenance)?;
            self.run.undefined_if(self.run.t.and(when, on_stack), "is a tail call that accesses the caller's stack");
        }
        Ok(())
    }

    /// A pointer argument, with the alignment and the aliasing that the call promises for it.
    pub(crate) fn pointer_argument(
        &mut self,
        inst: &Inst,
        call: &Call,
        args: &[Value],
        index: usize,
    ) -> Result<Pointer> {
        let Type::Ptr(space) = call.args[index].ty else {
            return Err(Unsupported("a pointer argument of another type".into()));
        };
        self.check_tail_access(call, args[index][0], Term::TRUE)?;
        let aligns = argument_attributes(call, None, index).into_iter().filter_map(|attrs| attrs.int("align"));
        Ok(Pointer {
            align: aligns.max().unwrap_or(1),
            alias: self.memory.alias_of(self.run, inst)?,
            ..Pointer::new(args[index][0], space)
        })
    }

    fn transfer(&mut self, inst: &Inst, call: &Call, name: &str, args: &[Value]) -> Result<()> {
        if name.contains(".pattern") {
            return Err(Unsupported(format!("the intrinsic `{name}`")));
        }
        let (t, size) = (self.run.t, self.run.length(args[2][0]));
        let last = t
            .as_u64(args[3][0].bits)
            .ok_or_else(|| Unsupported(format!("`{name}` with a last argument that is no constant")))?;
        let atomic = name.contains(".element.unordered.atomic");
        if atomic {
            self.run
                .undefined_if(self.run.misaligned(size, last), "has a length that is no multiple of its element size");
            // The length must be "positive", and LLVM reads it with a sign.
            let is_negative = t.bit(args[2][0].bits, t.width(args[2][0].bits) - 1);
            self.run.approximate_if(is_negative, "whether the length of an atomic copy or fill has a sign");
        }
        let mut pointer = |index| {
            Ok(Pointer {
                volatile: !atomic && last != 0,
                atomic,
                piece: if atomic { last } else { 0 },
                ..self.pointer_argument(inst, call, args, index)?
            })
        };
        let to = pointer(0)?;
        if is(name, "memset") {
            return Accesses::new(self.run, self.memory).fill(to, args[1][0], size);
        }
        let from = pointer(1)?;
        let first = self.run.out.touches.len();
        Accesses::new(self.run, self.memory).copy(to, from, size, is(name, "memmove"))?;
        let fields = self.memory.alias.fields_of(self.run, inst);
        for &(offset, bytes, alias) in &fields {
            let [offset, size] = [offset, bytes].map(|number| t.int(t.width(size), number));
            let field = |touch: &Touch| Touch { address: t.add(touch.address, offset), size, alias, ..*touch };
            self.run.out.fields.extend(self.run.out.touches[first..].iter().map(field));
        }
        if has_metadata(inst, "tbaa.struct") && self.run.guide.takes(Latitude::PoisonInexact) {
            let (mut end, ends) = (0, fields.iter().map(|&(offset, bytes, _)| (offset, offset.saturating_add(bytes))));
            let whole = t.as_u64(size).unwrap_or(0);
            self.run.omit_if(t.bool(!t.is_const(size)), "`!tbaa.struct`");
            for (start, next) in itertools::sorted(ends).chain([(whole, whole)]) {
                self.memory.poison_bytes(self.run, to, end as i64..start.min(whole) as i64)?;
                end = end.max(next);
            }
        }
        Ok(())
    }

    fn lifetime(&mut self, pointer: Scalar, starts: bool) -> Result<()> {
        let t = self.run.t;
        let pointer = self.run.w.first_member(pointer);
        let mut elsewhere = t.not(pointer.poison);
        for (when, local) in self.memory.referents(self.run, pointer.provenance)? {
            let object = &self.run.out.objects[local];
            if object.kind == ObjectKind::Stack {
                let here = t.all([
                    when,
                    t.not(pointer.poison),
                    t.eq(t.zext_or_trunc(pointer.bits, t.width(object.pointer.bits)), object.pointer.bits),
                ]);
                elsewhere = t.and(elsewhere, t.not(here));
                let is_older = self.run.module.release < tv_parser::ir::Release::LLVM_23;
                if starts && is_older && self.run.region(local).alive != Term::FALSE {
                    // Older LLVMs left a live object as it was.
                    self.run.exceed_if(
                        t.and(here, self.run.region(local).alive),
                        "`llvm.lifetime.start` on an object that is alive",
                    );
                }
                let popped = t.any(self.memory.popped.iter().filter(|one| starts && one.0 == local).map(|one| one.1));
                self.run.rely(t.and(here, popped), Promise::LiveStack, &[pointer.bits]);
                self.run.note_life(pointer.provenance, here);
                self.memory.set_lifetime(self.run, local, here, starts);
            }
        }
        self.run.exceed_if(elsewhere, Promise::LiveStack.to_string());
        self.run.rely(elsewhere, Promise::LiveStack, &[pointer.bits, t.bool(starts), self.run.state.clock]);
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#assume-operand-bundles>
    fn assume_bundle(&mut self, bundle: &Bundle) -> Result<()> {
        let t = self.run.t;
        let mut operands = Vec::new();
        if !matches!(&*bundle.tag, "ignore" | "cold") {
            for operand in &bundle.operands {
                for scalar in self.memory.operand(self.run, operand)? {
                    operands.push(self.run.defined(scalar, Term::TRUE, "assumes something of a value that is"));
                }
            }
        }
        let space =
            bundle.operands.first().and_then(|first| if let Type::Ptr(space) = first.ty { Some(space) } else { None });
        match (&*bundle.tag, &operands[..], space) {
            ("ignore" | "cold" | "noundef", _, _) => {}
            ("nonnull", [pointer], Some(_)) => {
                self.run.undefined_if(t.is_zero(pointer.bits), "assumes that a null pointer is not")
            }
            ("align", [pointer, align, offset @ ..], Some(_)) => {
                let width = t.width(pointer.bits);
                let offset = offset.first().map_or(t.zero(width), |offset| t.sext_or_trunc(offset.bits, width));
                let (address, align) = (t.sub(pointer.bits, offset), t.zext_or_trunc(align.bits, width));
                let mask = t.sub(align, t.one(width));
                let power = t.and(t.is_zero(t.and(align, mask)), t.not(t.is_zero(align)));
                self.run.undefined_if(
                    t.not(t.is_zero(t.ite(power, t.and(address, mask), address))),
                    "assumes an alignment that does not hold",
                );
                self.memory.expose(self.run, pointer.provenance)?;
            }
            (tag @ ("dereferenceable" | "dereferenceable_or_null"), [pointer, size], Some(space)) => {
                let when = if tag == "dereferenceable" { Term::TRUE } else { t.not(t.is_zero(pointer.bits)) };
                let size = self.run.length(*size);
                self.memory.require_dereferenceable(self.run, *pointer, space, size, when)?;
            }
            ("separate_storage", [a, b], Some(_)) => {
                let ((low, high), (other_low, other_high)) =
                    (self.memory.bounds(self.run, a.provenance)?, self.memory.bounds(self.run, b.provenance)?);
                self.run.undefined_if(
                    t.and(t.ult(low, other_high), t.ult(other_low, high)),
                    "assumes that one allocation is two",
                );
            }
            (tag, _, _) => return Err(Unsupported(format!("the assumption `\"{tag}\"`"))),
        }
        Ok(())
    }

    /// An event that sees no memory. The traps do not return.
    fn signal(&mut self, call: &Call, name: &str, args: &[Value]) -> Result<()> {
        let mut operands = Vec::new();
        for (operand, value) in call.args.iter().zip(args) {
            operands.extend(self.run.value_operands("its argument", &operand.ty, value)?);
        }
        self.run.emit(
            EventKind::Volatile,
            Operation::Named(format!("call of `{name}`").into()),
            operands,
            Vec::new(),
            Term::TRUE,
        );
        if is(name, "trap") || is(name, "ubsantrap") {
            self.run.stall(Term::TRUE, "traps", true);
            self.run.narrow(Term::FALSE);
        }
        Ok(())
    }

    /// Where its condition is false, the runtime takes over with the `deopt` state and all of memory.
    fn guard(&mut self, call: &Call, args: &[Value]) -> Result<()> {
        let t = self.run.t;
        let fails = t.not(self.run.defined(args[0][0], Term::TRUE, "guards on").bits);
        let mut operands = Vec::new();
        for operand in call.args.iter().skip(1).chain(call.bundles.iter().flat_map(|bundle| &bundle.operands)) {
            let value = self.memory.operand(self.run, operand)?;
            self.memory.publish(self.run, &value, fails)?;
            for pointer in value.iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                self.run.capture(pointer.provenance, Arg::ADDRESS | Arg::KEEP, fails);
            }
            operands.extend(self.run.value_operands("its state", &operand.ty, &value)?);
        }
        let seen = |object| self.run.view(object, self.run.region(object).escaped, Extent::All);
        let sees = self.run.present().into_iter().filter_map(seen).collect();
        let shape = Operation::Deoptimise(operands.iter().map(|operand| operand.ty.clone()).collect());
        // A guard may also fail when its condition is true, which is what lets LLVM widen one.
        self.run.approximate_if(fails, "a guard that fails");
        let going_on = self.run.narrowed(self.run.state.clone(), t.not(fails));
        self.run.narrow(fails);
        self.run.emit(EventKind::Volatile, shape, operands, sees, Term::TRUE);
        let clock = self.run.state.clock;
        self.run.out.stalls.extend(self.run.here(Term::TRUE, "deoptimises").map(|stalls| Stall {
            stalls,
            clock,
            in_event: true,
        }));
        self.run.state = going_on;
        Ok(())
    }
}

/// Whether an intrinsic gives operand bundles a meaning of its own.
pub(crate) fn reads_bundles(name: &str) -> bool {
    is(name, "assume")
        || is(name, "experimental.guard")
        || NOT_CALLS.iter().any(|family| name["llvm.".len()..].starts_with(family))
}

/// What others do with a coroutine's handle. These are ordinary calls.
const ON_HANDLES: &[&str] = &["coro.resume", "coro.destroy", "coro.done", "coro.subfn.addr", "coro.noop"];

/// Families whose meaning depends on more than their arguments and memory, so that they cannot pass for unknown calls.
const NOT_CALLS: &[&str] = &[
    "coro.",
    "experimental.gc.",
    "gcroot",
    "gcread",
    "gcwrite",
    "localescape",
    "localrecover",
    "eh.sjlj.",
    "eh.actions",
    "seh.",
    "call.preallocated.",
    "init.trampoline",
    "experimental.widenable.condition",
    "experimental.patchpoint",
    "experimental.deoptimize",
    "icall.branch.funnel",
    "set.rounding",
    "set.fpenv",
    "set.fpmode",
    "reset.fpenv",
    "reset.fpmode",
];
