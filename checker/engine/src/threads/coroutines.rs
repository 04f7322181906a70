//! Coroutines before they are split, as ordinary functions.
//!
//! A suspension is an unknown call. It answers whether the coroutine is left, resumed or destroyed, and afterwards another
//! thread may go on, which has its own thread-local globals. One call cannot show that the path which leaves runs *before*
//! the one that resumes. That makes no difference as long as the frame is not touched in between, which is required.
//!
//! There are two [`Reading`]s: one has every real run and serves for proofs, the other has only real runs.

use std::sync::Arc;

use itertools::Itertools;
use tv_parser::ir::{
    Access, AttributeArg, Attributes, Call, Function, Global, Inst, IntPredicate, Module, Name, Op, Operand, Span,
    Type, Value,
};
use tv_parser::{Builder, Cfg, DataLayout, Position};
use tv_semantics::Unit;
use tv_semantics::annotations::calls::is;

use super::paths::{after, between};
use super::thread_locals;
use crate::outcome::{Note, Place, Side};

const MARK: &str = "presplitcoroutine";
/// The intrinsics of the switched-resume lowering, which C++ uses.
const KNOWN: [&str; 15] = [
    "alloc",
    "begin",
    "end",
    "free",
    "save",
    "suspend",
    "frame",
    "id",
    "is_in_ramp",
    "promise",
    "await.suspend.bool",
    "await.suspend.handle",
    "await.suspend.void",
    "size.",
    "align.",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Each intrinsic is an unknown function, and each thread's instance of a global is anywhere.
    EveryRun,
    /// The frame is allocated, and there are two threads.
    RealRuns,
}

pub(crate) fn are_both(src: Unit, tgt: Unit) -> bool {
    [src, tgt].iter().all(|unit| unit.function.attrs.has(MARK))
}

/// Whether the two call the same intrinsics, so that a difference does not come from the lowering of one.
pub(crate) fn are_alike(src: Unit, tgt: Unit) -> bool {
    [src, tgt].iter().map(|unit| unit.function.insts().filter_map(|inst| intrinsic(inst)).counts()).all_equal()
}

/// Asks `question` of the two as ordinary functions.
pub(crate) fn lowered<T>(
    src: Unit,
    tgt: Unit,
    reading: Reading,
    question: impl FnOnce(Unit, Unit) -> T,
) -> Result<T, Note> {
    // The caller runs during a suspension, and may then access what a `noalias` parameter points to.
    let shared = src
        .function
        .params
        .iter()
        .positions(|param| param.attrs.has("noalias") && reading == Reading::EveryRun)
        .collect_vec();
    let [src, tgt] = [(Side::Src, src), (Side::Tgt, tgt)].map(|(side, unit)| {
        lower(unit, reading, &shared).map_err(|(span, message)| Note { message, place: Some(Place::new(side, span)) })
    });
    let (src, tgt) = (src?, tgt?);
    Ok(question(Unit { module: &src.0, function: &src.1 }, Unit { module: &tgt.0, function: &tgt.1 }))
}

/// What has no meaning, and where.
type Lowered<T> = Result<T, (Span, String)>;

fn intrinsic(inst: &Inst) -> Option<&str> {
    inst.op.call()?.callee_name()?.strip_prefix("llvm.coro.")
}

fn lower(unit: Unit, reading: Reading, shared: &[usize]) -> Lowered<(Module, Function)> {
    check_frame(unit.function)?;
    let (mut module, mut function) = (unit.module.clone(), unit.function.clone());
    function.attrs = function.attrs.without(MARK);
    for (_, param) in function.params.iter_mut().enumerate().filter(|(index, _)| shared.contains(index)) {
        param.attrs = param.attrs.without("noalias");
    }
    change_threads(&mut module, &mut function, reading)?;
    let places = function.positions().filter(|(_, inst)| intrinsic(inst).is_some()).map(|(at, _)| at).collect_vec();
    for at in places.into_iter().rev() {
        let inst = function.inst(at).clone();
        let (name, call) = intrinsic(&inst).zip(inst.op.call()).expect("it was picked for that");
        if !KNOWN.iter().any(|known| name == *known || known.ends_with('.') && name.starts_with(known)) {
            return Err((inst.span, format!("the intrinsic `llvm.coro.{name}`")));
        }
        match (reading, name, &inst.op, &call.args[..]) {
            (Reading::RealRuns, "alloc", Op::Call(_), _) => function.replace(at, &Operand::int(Type::Int(1), 1)),
            (Reading::RealRuns, "begin" | "free", Op::Call(_), [_, frame]) => function.replace(at, frame),
            _ => {
                let declaration = stand_in(&module, name, call, reading);
                if let Op::Call(call) | Op::Invoke { call, .. } = &mut function.inst_mut(at).op {
                    Arc::make_mut(call).callee.value = Value::Global(declaration.name.clone());
                }
                module.set_function(declaration);
            }
        }
    }
    module.set_function(function.clone());
    module.declare_callees();
    Ok((module, function))
}

fn accessing(location: Option<&str>, access: &str) -> Attributes {
    let memory = AttributeArg::Words([(location.map(Into::into), access.into())].into_iter().collect());
    let plain = ["nounwind", "willreturn", "nofree", "nosync", "nocallback"].iter();
    plain.fold(Attributes::default().with("memory", memory), |attrs, name| attrs.with(name, AttributeArg::None))
}

/// The unknown function that an intrinsic is taken for.
fn stand_in(module: &Module, name: &str, call: &Call, reading: Reading) -> Function {
    let declared = call.callee_name().and_then(|name| module.function(name)).map(|own| Function::clone(own));
    let mut function = declared.or_else(|| Function::declaration_for(call)).expect("the callee has a name");
    function.name = format!("coro.{name}").into();
    if name == "suspend" {
        let range = AttributeArg::Range { width: 8, low: u8::MAX.into(), high: 2u8.into() };
        function.ret_attrs = function.ret_attrs.with("range", range);
    }
    if !matches!(function.ret, Type::Void | Type::Token) {
        function.ret_attrs = function.ret_attrs.with("noundef", AttributeArg::None);
    }
    if reading == Reading::RealRuns && matches!(name, "id" | "save") {
        function.attrs = accessing(Some("inaccessiblemem"), "readwrite");
    }
    function
}

/// Makes the addresses of thread-local globals depend on the thread, which each suspension may change.
fn change_threads(module: &mut Module, function: &mut Function, reading: Reading) -> Lowered<()> {
    if !thread_locals::are_used(module, function) {
        return Ok(());
    }
    let (number, entry) = (Type::Int(64), function.after_phis(function.block_ids().next().expect("it has a body")));
    let mut b = Builder::at(function, entry);
    let thread = b.named("thread").alloca(number.clone(), None);
    b.store(Operand::int(number.clone(), 0), thread.clone(), Access::default());
    for (at, inst) in function.positions().map(|(at, inst)| (at, inst.clone())).collect_vec().into_iter().rev() {
        let mut b = Builder::at(function, at);
        b.span = inst.span;
        if intrinsic(&inst) == Some("suspend") {
            let mut call = Call::direct("the thread that resumes", number.clone(), Vec::new());
            call.attrs = accessing(Some("inaccessiblemem"), "readwrite");
            call.ret_attrs = call.ret_attrs.with("noundef", AttributeArg::None);
            let next = b.named("thread").push(Op::Call(Arc::new(call)));
            b.store(next, thread.clone(), Access::default());
        } else if thread_locals::uses(module, &inst) {
            let call =
                inst.op.call().filter(|call| call.callee_name().is_some_and(|name| is(name, "threadlocal.address")));
            let own = call.and_then(|call| call.args.first());
            let Some((own, Value::Global(name))) =
                own.map(|own| (own, &own.value)).filter(|_| matches!(inst.op, Op::Call(_)))
            else {
                return Err((
                    inst.span,
                    "a thread-local global without `llvm.threadlocal.address`, in a coroutine".into(),
                ));
            };
            let current = b.load(number.clone(), thread.clone(), Access::default());
            let address = instance(module, &mut b, (own, name), current, reading);
            // The call stays, with its attributes.
            let at = b.position;
            if let Op::Call(call) = &mut function.inst_mut(at).op {
                Arc::make_mut(call).args[0] = address;
            }
        }
    }
    Ok(())
}

fn instance(
    module: &mut Module,
    b: &mut Builder,
    (own, name): (&Operand, &Name),
    thread: Operand,
    reading: Reading,
) -> Operand {
    let mut global = Global::clone(module.global(name).expect("it is thread-local"));
    let other: Name = format!("{name} of another thread").into();
    let is_first = b.icmp(IntPredicate::Eq, thread.clone(), Operand::int(thread.ty.clone(), 0));
    let address = match reading {
        Reading::RealRuns => {
            if module.global(&other).is_none() {
                (global.name, global.properties) = (other.clone(), Vec::new());
                module.globals.push_back(Arc::new(global));
            }
            Operand { ty: own.ty.clone(), value: Value::Global(other) }
        }
        Reading::EveryRun => {
            let layout = DataLayout::of(module);
            let align = global.align.unwrap_or_else(|| layout.abi_align(&global.ty));
            let mut call = Call::direct(&other, own.ty.clone(), vec![thread]);
            call.attrs = accessing(None, "none").with("speculatable", AttributeArg::None);
            let mut declaration = Function::declaration_for(&call).expect("the callee has a name");
            declaration.attrs = call.attrs.clone();
            declaration.ret_attrs = Attributes::default()
                .with("align", AttributeArg::Ints(vec![align]))
                .with("noundef", AttributeArg::None);
            module.set_function(declaration);
            b.push(Op::Call(Arc::new(call)))
        }
    };
    b.select(is_first, own.clone(), address)
}

/// Requires that the frame is left alone while the coroutine counts as suspended, when another thread may have it.
fn check_frame(function: &Function) -> Lowered<()> {
    let cfg = Cfg::of(function);

    let is_live = |at: &Position| cfg.is_reachable(at.block);
    let touches = |at: Position| match &function.inst(at).op {
        Op::Load { pointer, .. } | Op::Store { pointer, .. } => may_be_local(function, pointer),
        _ => false,
    };
    let (mut suspended, mut ended) = (Vec::new(), Vec::new());
    for (at, inst) in function.positions().filter(|(at, _)| is_live(at)) {
        match intrinsic(inst) {
            Some("suspend") => {
                let save = inst.op.call().and_then(|call| function.definition(call.args.first()?.as_local()?));
                suspended.extend(save.iter().flat_map(|&save| between(function, &cfg, save, at)));
                let is_end = |inst: &Inst| intrinsic(inst) == Some("end");
                suspended.extend(after(function, &cfg, leaves_to(function, at, inst), is_end));
            }
            Some("end") => ended.extend(after(function, &cfg, at, |_| false)),
            _ => {}
        }
    }
    // After its end the first call may read what it is to return.
    ended.retain(|&at| matches!(function.inst(at).op, Op::Store { .. }));
    match suspended.into_iter().chain(ended).find(|&at| touches(at)) {
        Some(at) => Err((function.inst(at).span, "an access to a local while a coroutine is suspended".into())),
        None => Ok(()),
    }
}

fn may_be_local(function: &Function, pointer: &Operand) -> bool {
    match pointer.as_local().and_then(|value| function.definition(value)).map(|at| &function.inst(at).op) {
        Some(Op::GetElementPtr { base, .. }) => may_be_local(function, base),
        other => matches!(other, Some(Op::Alloca { .. } | Op::Phi { .. } | Op::Select { .. })),
    }
}

/// Where a suspension goes on to leave the coroutine; just after it, unless a `switch` says.
fn leaves_to(function: &Function, at: Position, suspend: &Inst) -> Position {
    let leaves = Operand::int(Type::Int(8), -1);
    match &function.inst(function.before_terminator(at.block)).op {
        Op::Switch { value, cases, default } if suspend.as_operand().as_ref() == Some(value) => {
            let block = cases.iter().find(|(case, _)| *case == leaves).map_or(*default, |case| case.1);
            Position { block, index: 0 }
        }
        Op::CondBr { condition, then, otherwise } => {
            let test =
                condition.as_local().and_then(|value| function.definition(value)).map(|at| &function.inst(at).op);
            let block = match test {
                Some(Op::ICmp { predicate, lhs, rhs, .. })
                    if suspend.as_operand().as_ref() == Some(lhs) && rhs.as_u64().is_some() =>
                {
                    match (predicate, *rhs == leaves) {
                        (IntPredicate::Eq, true) | (IntPredicate::Ne, false) => Some(*then),
                        (IntPredicate::Eq, false) | (IntPredicate::Ne, true) => Some(*otherwise),
                        _ => None,
                    }
                }
                _ => None,
            };
            block.map_or(at, |block| Position { block, index: 0 })
        }
        _ => at,
    }
}
