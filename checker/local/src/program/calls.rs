//! Lowers events, and reads from a call's attributes what it may do.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{AttributeArg, Attributes, Call, Flags, Function, Inst, Metadata, Op, Tail, Type, Value};

use super::attributes::{Conditions, Effects, keep_noundef, may_capture, only_lends, own_attributes};
use super::event::Reach;
use super::library::{self, Touch};
use super::locals::is_lifetime_marker;
use super::lower::{Lowering, variable};
use super::operations::{blank, is_intrinsic};
use super::{Action, Arg, Event, Exit, Need, Role, Stop};
use crate::context::{Context, Named};
use crate::metadata::Meta;
use crate::tag::Tags;
use crate::term::{Head, Kind, Terms};
use crate::{Gap, Result, Side};

/// The starts of the names of intrinsics that work on their own thread alone. Any other might involve further lanes.
const SOLITARY: [&str; 22] = [
    "mem",
    "lifetime.",
    "invariant.",
    "masked.",
    "va_",
    "stack",
    "trap",
    "ubsantrap",
    "assume",
    "objectsize",
    "is.",
    "eh.",
    "experimental.noalias.",
    "prefetch",
    "threadlocal.",
    "vector.",
    "x86.",
    "aarch64.",
    "pow",
    "exp.",
    "log",
    "ptrmask",
];

pub(super) fn lower_event(to: &mut Lowering, inst: &Inst) -> Result<()> {
    let others = inst.metadata.iter().filter(|one| !Tags::KINDS.contains(&&*one.kind) && &*one.kind != "llvm.loop");
    let tag = to.context.tags.of(&mut to.context.nodes, to.side, &inst.metadata)?;
    let operands = inst.op.operands();
    let mut event = Event {
        shape: blank(&inst.op),
        attributes: Vec::new(),
        ty: to.terms.ty(&inst.ty),
        flags: inst.op.flags(),
        args: operands.iter().map(|operand| to.operand(operand)).try_collect()?,
        dest: inst.result.map(variable),
        spelled: Vec::new(),
        labels: Vec::new(),
        tail: None,
        may_be_tail: false,
        tag,
        notes: to.context.nodes.attachments(to.side, others)?,
        role: Role::Other,
        reaches: vec![
            Reach { writes: true, size: None, tag: Tags::NONE, captures: true, lends: false };
            operands.len()
        ],
        writes_shared: true,
        shared: Tags::NONE,
        seen: Tags::NONE,
        sees_shared: true,
        frees: true,
        is_idle: false,
        returns: false,
        touches: Vec::new(),
        marked: Vec::new(),
        allocates: false,
        zeroes: false,
        ends_life: false,
        may_unwind_unseen: false,
        is_transfer: false,
        is_rigid: inst.ty == Type::Token || operands.iter().any(|operand| operand.ty == Type::Token),
    };
    match &inst.op {
        Op::Call(call) | Op::Invoke { call, .. } => return lower_call(to, inst, call, event),
        Op::Ret(value) => {
            event.role = Role::Return;
            if let Some(value) = value {
                let ty = to.terms.ty(&value.ty);
                let [before, after] =
                    to.context.units.map(|unit| Conditions::of(to.terms, ty, &unit.function.ret_attrs).0);
                let none = Conditions::default();
                event.args[0] = match to.side {
                    _ if before == after => to.restrict(event.args[0], ty, &none, &before),
                    Side::Src => to.restrict(event.args[0], ty, &before, &none),
                    Side::Tgt => to.restrict(event.args[0], ty, &after, &none),
                };
            }
        }
        Op::Resume(_) => event.role = Role::Return,
        Op::Alloca { .. } => event.role = Role::Allocates,
        Op::Other(other) => {
            let blocks = if &*other.opcode == "indirectbr" { inst.op.successors().to_vec() } else { Vec::new() };
            event.labels = blocks.into_iter().map(|block| to.function.block(block).name.clone()).collect();
            event.is_rigid = true;
        }
        Op::Load { access, .. } if !access.volatile && access.atomic.is_none() => change_nothing(&mut event),
        Op::LandingPad { .. } | Op::Binary { .. } | Op::Cast { .. } => change_nothing(&mut event),
        _ => {}
    }
    if inst.op.is_terminator() {
        to.stop(Stop::Event(Rc::new(event)), &inst.op.successors());
    } else {
        to.pause(event, None);
    }
    Ok(())
}

fn change_nothing(event: &mut Event) {
    (event.writes_shared, event.frees) = (false, false);
    event.reaches.iter_mut().for_each(|reach| reach.writes = false);
}

/// A GPU's intrinsic counts unless it is declared with LLVM's attributes, and they do not say so.
pub(super) fn is_convergent(context: &Context, side: Side, call: &Call) -> bool {
    let (name, named) =
        (call.callee_name().unwrap_or_default(), call.callee_name().and_then(|name| context.named(side, name)));
    let has = |word| matches!(named, Some(Named::Function(callee)) if callee.attrs.has(word));
    call.attrs.has("convergent") || has("convergent") || is_of_gpu(name) && !has("nounwind")
}

fn is_of_gpu(name: &str) -> bool {
    ["llvm.nvvm.", "llvm.amdgcn.", "llvm.spv.", "llvm.dx."].iter().any(|start| name.starts_with(start))
}

fn lower_call(to: &mut Lowering, inst: &Inst, call: &Call, mut event: Event) -> Result<()> {
    let (side, name) = (to.side, call.callee_name().unwrap_or_default());
    let callee = to.context.callee(side, call);
    let [is_returning_twice, never_returns, never_unwinds] =
        ["returns_twice", "noreturn", "nounwind"].map(|name| to.context.call_has(side, call, name));
    if is_returning_twice || name.contains("setjmp") || name.starts_with("llvm.coro.") || name.starts_with("llvm.local")
    {
        return Err(Gap::Construct("a call that shares its caller's frame"));
    }
    let scope = declared_scope(to.context, side, call)?;
    if scope.is_some_and(|scope| to.context.tags.untracked.contains(&scope)) && matches!(inst.op, Op::Call(_)) {
        return Ok(());
    }
    read_effects(to, call, &mut event);
    for (index, reach) in event.reaches.iter_mut().enumerate() {
        if to.context.spoils(side, call, index) {
            (reach.writes, reach.size) = (true, None);
        }
    }
    event.marked = (0..call.args.len()).filter(|&index| to.context.marks(side, call, index)).collect();
    if name.starts_with("llvm.va_") || name.starts_with("llvm.stacksave") || name.starts_with("llvm.frameaddress") {
        event.role = Role::Allocates;
    }
    let is_named = |operand: &tv_parser::ir::Operand| matches!(&operand.value, Value::Metadata(node) if !matches!(**node, Metadata::String(_)));
    if scope.is_none() && call.args.iter().any(is_named) {
        return Err(Gap::Construct("a metadata node as an operand"));
    }
    if let Some(scope) = scope {
        change_nothing(&mut event);
        (event.role, event.is_idle, event.sees_shared, event.returns) =
            (Role::DeclaresScope(scope), false, false, true);
    }

    let none = Attributes::default();
    let (mut own, left) = Conditions::of(to.terms, event.ty, &call.ret_attrs);
    let (mut declared, _) = Conditions::of(to.terms, event.ty, callee.map_or(&none, |callee| &callee.ret_attrs));
    if let Some(align) = allocated_align(call, callee).filter(|_| to.terms.is_pointer(event.ty)) {
        declared.filter(Kind::Aligned(align));
    }
    // An operand bundle overrides the callee's effects, but not the call's.
    let binding = callee.filter(|_| call.bundles.is_empty());
    let mut attributes = own_attributes(&call.attrs, binding.map(|callee| &callee.attrs));
    // To unwind from a call is then undefined anyway.
    if to.function.attrs.has("nounwind") && matches!(inst.op, Op::Call(_)) {
        attributes = attributes.without("nounwind");
    }
    let is_implied = left
        .int("dereferenceable_or_null")
        .zip(allocated_size(call, callee))
        .is_some_and(|(bytes, size)| bytes <= size);
    // What an allocator gives is defined, unless an attribute makes it poison.
    let is_kept = |filter: &Kind| allocated_align(call, callee).map(Kind::Aligned) == Some(*filter);
    if is_implied && to.terms.is_pointer(event.ty) && own.filters.iter().chain(&declared.filters).all(is_kept) {
        own = Conditions::of(to.terms, event.ty, &call.ret_attrs.without("dereferenceable_or_null")).0;
    }
    event.attributes = vec![attributes, if is_implied { left.without("dereferenceable_or_null") } else { left }];
    let mut readable = Vec::new();
    for (index, (arg, attributes)) in call.args.iter().zip(&call.arg_attrs).enumerate() {
        let (ty, param) =
            (to.terms.ty(&arg.ty), callee.and_then(|callee| callee.params.get(index)).map(|param| &param.attrs));
        let [(own, left), (declared, unread)] =
            [attributes, param.unwrap_or(&none)].map(|all| Conditions::of(to.terms, ty, all));
        let left = if declared.is_defined { left } else { keep_noundef(&left, attributes, &unread) };
        event.args[index] = to.restrict(event.args[index], ty, &own, &declared);
        event.attributes.push(own_attributes(&left, binding.and(param)));
        readable.extend((declared.dereferenceable > 0).then_some((event.args[index], ty, declared)));
        // The alignment of an argument that is passed in memory is part of the convention.
        if param.is_some_and(|param| param.has("byval")) && !attributes.has("byval") {
            return Err(Gap::Construct("a call that leaves out `byval`"));
        }
    }
    event.touches = match transfer(call) {
        Some((pointers, _)) => {
            (0..pointers).map(|pointer| Touch { pointer, length: Some(2), is_whole: true }).collect()
        }
        None => library::name(to.function, call, callee).map(|name| library::touches(name, call)).unwrap_or_default(),
    };
    if matches!(call.callee.value, Value::Asm(_)) {
        event.spelled =
            event.args.iter().map(|arg| if let Arg::Term(term) = arg { Some(*term) } else { None }).collect();
    }

    let is_bare = event
        .attributes
        .iter()
        .all(|all| all.0.iter().all(|one| ["nounwind", "willreturn", "memory"].contains(&&*one.name)));
    if event.is_idle
        && event.may_be_tail
        && (Effects::are_none(&call.attrs) || callee.is_some_and(|callee| Effects::are_none(&callee.attrs)))
        && !event.allocates
        && !event.reaches.iter().any(|reach| reach.writes)
        && is_bare
        && !callee.is_some_and(|callee| needs_live_memory(to.terms, callee))
        && event.notes.is_empty()
        && !never_returns
        && inst.result.is_some()
        && matches!(inst.op, Op::Call(_))
        && matches!(call.tail, None | Some(Tail::Tail))
    {
        // It touches no memory, so its place does not matter, as long as the source makes it too. But what can be read
        // where the source makes it may be gone here.
        for (pointer, ty, declared) in readable {
            to.restrict(pointer, ty, &declared, &Conditions::default());
        }
        let (head, result) = (Head::plain(to.terms.template(event.shape), event.ty), to.fresh());
        let made = to.apply(head, &event.args);
        to.push(Action::Demand(Need::Made), &[made]);
        to.push(Action::Choose(result, head), &event.args);
        let value = to.restrict(Arg::Var(result), event.ty, &own.and(&declared), &Conditions::default());
        to.define(inst, value);
        return Ok(());
    }
    let (ty, result) = (event.ty, inst.result.map(|_| to.fresh()));
    (event.dest, event.tail) = (result, call.tail);
    let unwind = if let Op::Invoke { unwind, .. } = inst.op { Some(unwind).filter(|_| !never_unwinds) } else { None };
    let unwind = match inst.op {
        Op::Call(_) if !never_unwinds && !to.function.attrs.has("nounwind") => to
            .bare_cleanup
            .map(|piece| Exit { to: piece, moves: Vec::new() })
            .inspect(|_| event.may_unwind_unseen = true),
        _ => unwind.map(|block| to.exit(block)),
    };
    to.pause(event, unwind);
    if never_returns {
        to.abandon();
    }
    if let Some(result) = result {
        let value = to.restrict(Arg::Var(result), ty, &own, &declared);
        to.define(inst, value);
    }
    if let Op::Invoke { normal, .. } = inst.op {
        to.stop(Stop::Jump, &[normal]);
    }
    Ok(())
}

/// Whether the declaration says that some pointer is to a live object, in a way that is no [condition](Conditions).
fn needs_live_memory(terms: &mut Terms, callee: &Function) -> bool {
    const NAMES: [&str; 4] = ["dereferenceable", "dereferenceable_or_null", "sret", "byref"];
    let mut all = callee.params.iter().map(|param| (&param.ty, &param.attrs)).chain([(&callee.ret, &callee.ret_attrs)]);
    all.any(|(ty, attributes)| {
        let ty = terms.ty(ty);
        Conditions::of(terms, ty, attributes).1.iter().any(|one| NAMES.contains(&&*one.name))
    })
}

/// The bytes that `allocsize` says the call returns unless it returns null, if that is constant.
fn allocated_size(call: &Call, callee: Option<&Function>) -> Option<u64> {
    let AttributeArg::Ints(factors) = callee?.attrs.get("allocsize")? else { return None };
    factors.iter().try_fold(1u64, |size, &index| {
        size.checked_mul(call.args.get(index as usize)?.as_u64().filter(|&factor| factor < 1 << 31)?)
    })
}

/// The alignment that `allocalign` gives the result, if that is constant.
fn allocated_align(call: &Call, callee: Option<&Function>) -> Option<u64> {
    let index = callee?.params.iter().position(|param| param.attrs.has("allocalign") && param.attrs.has("noundef"))?;
    call.args.get(index)?.as_u64().filter(|align| align.is_power_of_two() && *align < 1 << 31)
}

/// How many pointers a `memcpy`, `memmove` or `memset` that is not volatile has, and its length if that is constant.
pub(super) fn transfer(call: &Call) -> Option<(usize, Option<u64>)> {
    let name = call.callee_name()?;
    let (_, pointers) =
        [("memcpy", 2), ("memmove", 2), ("memset", 1)].into_iter().find(|(own, _)| is_intrinsic(name, own))?;
    (call.bundles.is_empty() && call.args.get(3)?.as_u64() == Some(0)).then(|| (pointers, call.args[2].as_u64()))
}

fn read_effects(to: &Lowering, call: &Call, event: &mut Event) {
    let (name, callee) = (call.callee_name().unwrap_or_default(), to.context.callee(to.side, call));
    let has = |name| to.context.call_has(to.side, call, name);
    let intrinsic = name.strip_prefix("llvm.");
    event.allocates = call.ret_attrs.has("noalias") || callee.is_some_and(|callee| callee.ret_attrs.has("noalias"));
    event.is_rigid |= is_convergent(to.context, to.side, call)
        || has("noduplicate")
        || has("nomerge")
        || matches!(call.callee.value, Value::Asm(_))
        || intrinsic
            .is_some_and(|name| name.matches('.').count() > 1 && !SOLITARY.iter().any(|start| name.starts_with(start)))
        || is_of_gpu(name);
    for (index, (reach, attributes)) in event.reaches.iter_mut().zip(&call.arg_attrs).enumerate() {
        let param = callee.and_then(|callee| callee.params.get(index)).map(|param| &param.attrs);
        let any = |test: &dyn Fn(&Attributes) -> bool| test(attributes) || param.is_some_and(test);
        reach.captures = !any(&|all| !may_capture(all) || all.has("byval")) || any(&|all| all.has("returned"));
        reach.lends = any(&only_lends) && !any(&|all| all.has("returned")) && intrinsic.is_none();
        reach.captures |= intrinsic.is_some_and(|name| name.starts_with("va_"));
        reach.writes = !any(&|all| all.has("readonly") || all.has("readnone") || all.has("byval"));
        reach.writes &= !matches!(call.args[index].ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Metadata);
    }
    event.reaches.last_mut().into_iter().for_each(|callee| callee.writes = false);
    if event.is_rigid || !call.bundles.is_empty() || to.options.sync_fns.iter().any(|own| own == name) {
        return;
    }
    if let Some((pointers, size)) = transfer(call) {
        change_nothing(event);
        // Whatever its length, it leaves alone the bytes before its pointers.
        let size = size.or(Some(1 << 40));
        event.reaches[0] = Reach { writes: true, size, tag: event.tag, captures: false, lends: false };
        event.reaches[pointers - 1] = Reach { tag: event.tag, size, captures: false, ..event.reaches[pointers - 1] };
        (event.is_transfer, event.sees_shared, event.returns) = (true, false, true);
        event.role =
            if pointers == 1 { Role::Fills } else { Role::Copies { may_overlap: !is_intrinsic(name, "memcpy") } };
    } else if is_lifetime_marker(call) {
        change_nothing(event);
        (event.role, event.reaches[0].writes, event.reaches[0].captures) = (Role::Lifetime, true, false);
        (event.is_transfer, event.sees_shared, event.returns) = (true, false, true);
        event.ends_life = name.starts_with("llvm.lifetime.end");
    } else {
        let effects =
            callee.map_or(Effects::of(&call.attrs), |callee| Effects::of(&call.attrs).and(Effects::of(&callee.attrs)));
        let only_reads = !effects.writes_arguments && !effects.writes_hidden;
        // To synchronise takes a write, of any memory.
        let synchronises = !only_reads && !has("nosync") && !to.options.is_single_threaded;
        // An allocator orders nothing but the uses of the memory that it hands out.
        let is_allocator = callee.is_some_and(|callee| callee.attrs.get("allockind").is_some());
        event.reaches.iter_mut().for_each(|reach| reach.writes &= effects.writes_arguments || effects.writes_other);
        event.writes_shared = effects.writes_other || synchronises && !is_allocator;
        event.frees = !only_reads && !has("nofree") || synchronises && to.options.has_concurrent_free;
        event.is_idle =
            only_reads && has("willreturn") && has("nounwind") && call.flags == Flags::NONE && intrinsic.is_none();
        event.may_be_tail = !effects.reads_arguments && !effects.reads_other && !effects.reads_errno && only_reads;
        event.returns = has("willreturn") && has("nounwind") && !has("noreturn");
        event.sees_shared = effects.reads_other || effects.reads_errno || event.writes_shared || !event.returns;
        if let Some(AttributeArg::Words(kind)) = callee.and_then(|callee| callee.attrs.get("allockind")) {
            event.zeroes =
                event.allocates && ["alloc", "zeroed"].iter().all(|word| kind.iter().any(|own| &*own.1 == *word));
        }
    }
}

fn declared_scope(context: &mut Context, side: Side, call: &Call) -> Result<Option<Meta>> {
    if call.callee_name() != Some("llvm.experimental.noalias.scope.decl") {
        return Ok(None);
    }
    let list = match call.args.first().map(|arg| &arg.value) {
        Some(Value::Metadata(node)) if call.bundles.is_empty() => Some(context.nodes.of(side, node)?),
        _ => None,
    };
    match list.map(|list| context.nodes.items(list)) {
        Some(&[scope]) => Ok(Some(scope)),
        _ => Err(Gap::Construct("a declaration of several scopes")),
    }
}

/// Leaves out the declarations of a scope by which the target promises nothing, unless both sides have as many.
pub(super) fn find_untracked_scopes(context: &mut Context) -> Result<()> {
    let mut counts: FxHashMap<Meta, [usize; 2]> = FxHashMap::default();
    for side in Side::BOTH {
        for call in context.insts(side).into_iter().filter_map(|inst| inst.op.call()) {
            declared_scope(context, side, call)?
                .into_iter()
                .for_each(|scope| counts.entry(scope).or_default()[side] += 1);
        }
    }
    // Scopes are numbered as they are first met, so both sides meet them in the same order.
    for (side, inst) in
        Side::BOTH.map(|side| context.insts(side).into_iter().map(move |inst| (side, inst))).into_iter().flatten()
    {
        if inst.metadata.iter().any(|one| ["alias.scope", "noalias"].contains(&&*one.kind)) {
            context.tags.of(&mut context.nodes, side, &inst.metadata)?;
        }
    }
    let mut listed: [FxHashSet<Meta>; 2] = Default::default();
    for inst in if counts.is_empty() { Vec::new() } else { context.insts(Side::Tgt) } {
        let tag = context.tags.of(&mut context.nodes, Side::Tgt, &inst.metadata)?;
        listed.iter_mut().zip(context.tags.scopes(tag)).for_each(|(all, own)| all.extend(own));
    }
    let is_idle =
        |scope: &Meta, counts: &[usize; 2]| counts[0] != counts[1] && !listed.iter().all(|all| all.contains(scope));
    context.tags.untracked =
        counts.iter().filter(|(scope, counts)| is_idle(scope, counts)).map(|(&scope, _)| scope).collect();
    Ok(())
}
