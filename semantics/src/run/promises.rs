//! What a function's own attributes promise to its callers, where a run cannot show the breach as undefined behaviour.
//!
//! Each check here applies only to a target that promises more than its source, and makes the verdict `unknown`.

use tv_parser::ir::{Attributes, Call, Function, Inst, Metadata, Operand, Tail, Type, Value};
use tv_term::Term;

use super::Run;
use crate::annotations::calls::{attribute, is, is_tail, keeps_for_reading};
use crate::annotations::effects::may;
use crate::world::pair::Side;
use crate::world::provenance;

/// Function attributes that nothing checks.
const UNCHECKED: &[&str] = &["speculatable", "nocreateundeforpoison", "allocsize", "allockind", "vscale_range"];

/// String attributes that let a back end change floating-point results when they are `"true"`.
const RELAXING: &[&str] =
    &["no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math", "unsafe-fp-math", "approx-func-fp-math"];

/// String attributes that say how a kernel is launched and what it needs.
const GPU_PREFIXES: &[&str] = &["amdgpu-", "nvvm.", "uniform-work-group-size"];

fn calls(function: &Function) -> impl Iterator<Item = &Call> {
    function.insts().filter_map(|inst| inst.op.call())
}

/// Whether a function asks for nothing that a kernel is launched with, which is what `amdgpu-no-*` promises.
///
/// A cast between address spaces, a trap or a use of a global may need it without naming it, and so may any callee. Only
/// functions on numbers and global memory pass, whose calls are arithmetic or go across lanes.
fn needs_no_launch_state(function: &Function) -> bool {
    const GLOBAL_SPACE: u32 = 1;
    const HARMLESS: &[&str] = &[
        "amdgcn.ballot",
        "amdgcn.mbcnt",
        "amdgcn.readlane",
        "amdgcn.readfirstlane",
        "ctpop",
        "ctlz",
        "cttz",
        "abs",
        "smin",
        "smax",
        "umin",
        "umax",
        "fshl",
        "fshr",
        "assume",
    ];
    let is_plain = |operand: &&Operand| {
        !matches!(operand.value, Value::Global(_) | Value::Expr(_) | Value::Aggregate(_) | Value::Splat(_))
            && !matches!(operand.ty.scalar(), Type::Ptr(space) if *space != GLOBAL_SPACE)
    };
    function.insts().all(|inst| match inst.op.call() {
        // The one operand that is not plain is the callee.
        Some(call) => {
            call.callee_name().is_some_and(|name| HARMLESS.iter().any(|harmless| is(name, harmless)))
                && inst.op.operands().iter().filter(|operand| !is_plain(operand)).count() == 1
        }
        None => inst.op.operands().iter().all(is_plain),
    })
}

impl<'t> Run<'_, 't> {
    fn source_function(&self) -> &'t Function {
        self.pair.unit(Side::Src).function
    }

    fn own_attrs(&self) -> &'t Attributes {
        &self.pair.unit(self.side).function.attrs
    }

    /// Whether this side rules out one of some effects that the source allows.
    pub(crate) fn newly_forbids(&self, effects: &[u16]) -> bool {
        effects.iter().any(|&effect| self.pair.source_bound.allows(effect) && !self.own_effects.allows(effect))
    }

    pub(crate) fn check_new_attributes(&mut self) {
        let (own, source) = (self.own_attrs(), &self.source_function().attrs);
        let unchecked = UNCHECKED.iter().filter(|name| own.get(name).is_some_and(|arg| source.get(name) != Some(arg)));
        let relaxing =
            RELAXING.iter().filter(|name| own.string(name) == Some("true") && source.string(name) != Some("true"));
        let function = self.pair.unit(self.side).function;
        let computes = || function.insts().any(|inst| matches!(inst.ty.scalar(), Type::Float(_)));
        if let Some(name) = RELAXING.iter().find(|name| source.string(name) == Some("true")).filter(|_| computes()) {
            self.approximate_if(Term::TRUE, format!("what the function attribute `{name}` allows"));
        }
        let of_gpu = own.iter().filter(|attribute| {
            GPU_PREFIXES.iter().any(|prefix| attribute.name.starts_with(prefix))
                && source.get(&attribute.name) != Some(&attribute.arg)
                && (&*attribute.name, own.string(&attribute.name)) != ("uniform-work-group-size", Some("false"))
                && !(attribute.name.starts_with("amdgpu-no-") && needs_no_launch_state(function))
        });
        for name in unchecked.chain(relaxing).copied().chain(of_gpu.map(|attribute| &*attribute.name)) {
            self.claim(Term::TRUE, format!("the new function attribute `{name}`"), &[]);
        }
        for attachment in function.metadata.iter().filter(|attachment| &*attachment.kind == "reqd_work_group_size") {
            self.promise(Term::TRUE, format!("`!reqd_work_group_size {}`", self.describe(&attachment.node, 1)), &[]);
        }
        let has_fence =
            |function| calls(function).filter_map(Call::callee_name).any(|name| is(name, "arithmetic.fence"));
        if self.pair.reassociates && has_fence(self.source_function()) && !has_fence(function) {
            self.claim(Term::TRUE, "the loss of `llvm.arithmetic.fence`", &[]);
        }
    }

    /// A volatile access may synchronise, and may access state that the module cannot.
    pub(crate) fn check_volatile_allowed(&mut self, when: Term) {
        let adds_nosync = self.own_attrs().has("nosync") && !self.source_function().attrs.has("nosync");
        if adds_nosync || self.newly_forbids(&[may::READ_HIDDEN, may::WRITE_HIDDEN]) {
            self.claim(when, "a volatile access that the function's new attributes rule out", &[]);
        }
    }

    /// A fence counts as an access to all memory, and an ordered load as a write of its own location.
    pub(crate) fn check_ordering_allowed(&mut self, pointer: Option<Term>) {
        let t = self.t;
        let mut broken = t.bool(self.newly_forbids(&[may::WRITE_OTHER]));
        if let Some(pointer) = pointer {
            broken = t.and(broken, t.not(provenance::is_local(t, pointer)));
            for (based, _) in self.bases(pointer) {
                let lost =
                    self.pair.source_bound.writes_argument_memory() && !self.own_effects.writes_argument_memory();
                broken = t.ite(based, t.bool(lost), broken);
            }
        }
        self.claim(broken, "an atomic operation that the function's new attributes rule out", &[]);
    }

    /// A pointer is kept in a way that allows writes through it.
    pub(crate) fn check_kept_for_writing(&mut self, pointer: Term, when: Term) {
        for (based, object) in self.bases(pointer) {
            let [source, own] = [Side::Src, self.side].map(|side| self.parameter_attrs(side, object).get("captures"));
            if keeps_for_reading(own) && own != source {
                self.claim(self.t.and(when, based), "a pointer that is newly said to be kept for reading only", &[]);
            }
        }
    }

    /// What a call of the target owes to the function's attributes, and to the source's calls of the same callee.
    pub(crate) fn check_call_allowed(&mut self, call: &Call, callee: Option<&Function>) {
        if self.side == Side::Src {
            return;
        }
        let source = self.source_function();
        let is_convergent = callee.map_or(&call.attrs, |callee| &callee.attrs).has("convergent");
        if is_convergent && source.attrs.has("convergent") && !self.own_attrs().has("convergent") {
            self.claim(Term::TRUE, "a convergent call in a function that is no longer `convergent`", &[]);
        }
        if attribute(call, callee, "noduplicate").is_some() {
            let count = |function| calls(function).filter(|other| other.callee == call.callee).count();
            let is_duplicated = (1..count(self.frame.plan.function)).contains(&count(source));
            self.claim(self.t.bool(is_duplicated), "a copy of a `noduplicate` call", &[]);
        }
        let is_guaranteed = |other: &Call| other.tail == Some(Tail::MustTail);
        let mut alike = calls(source).filter(|other| other.callee_name() == call.callee_name());
        if self.pair.has_guarantees && !is_guaranteed(call) && self.frame.depth == 0 && alike.any(is_guaranteed) {
            self.claim(Term::TRUE, "a call that is no longer `musttail`", &[]);
        }
        let mut alike = calls(source).filter(|other| other.callee_name() == call.callee_name()).peekable();
        if self.pair.has_guarantees
            && is_tail(call)
            && alike.peek().is_some()
            && alike.all(|other| other.tail == Some(Tail::NoTail))
        {
            self.claim(Term::TRUE, "a call that is no longer `notail`", &[]);
        }
        for family in ["memcpy", "memset"].into_iter().filter(|_| self.pair.has_guarantees) {
            let is_inline =
                |call: &Call| call.callee_name().filter(|name| is(name, family)).map(|name| name.contains(".inline"));
            let mut ours = calls(source).filter_map(is_inline).peekable();
            if is_inline(call) == Some(false) && ours.peek().is_some() && ours.all(|inline| inline) {
                self.claim(Term::TRUE, format!("a `{family}` that is no longer inline"), &[]);
            }
        }
    }

    /// `llvm.loop.parallel_accesses` says that trips do not depend on each other.
    pub(crate) fn check_loop_properties(&mut self, inst: &Inst) {
        let is_parallel = |side: Side, inst: &Inst| {
            let module = self.pair.unit(side).module;
            let says_so = |property| matches!(module.tuple(property), Some([Metadata::String(name), ..]) if &**name == "llvm.loop.parallel_accesses");
            let mut nodes = inst.metadata.iter().filter(|node| &*node.kind == "llvm.loop");
            nodes.any(|node| module.tuple(&node.node).unwrap_or_default().iter().any(says_so))
        };
        if self.side == Side::Tgt
            && self.frame.depth == 0
            && is_parallel(Side::Tgt, inst)
            && !self.source_function().insts().any(|inst| is_parallel(Side::Src, inst))
        {
            self.claim(Term::TRUE, "a loop that is newly said to be parallel", &[]);
        }
    }
}
