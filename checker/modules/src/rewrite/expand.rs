//! Puts the bodies of callees in the place of calls. The result has the form that LLVM's inliner gives, so that little
//! is left to prove.
//!
//! A call promises more than its body says, by its attributes. In a source those promises may be dropped, since the
//! result refines it. In a target none may be: see [`strict`](super::strict).

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::Side;
use tv_parser::ir::{
    Attachment, AttributeArg, Attributes, BlockId, Call, Flags, Function, Inst, Name, Op, Operand, Tail, Type, Value,
    ValueId,
};
use tv_parser::{Cfg, Position, Uses};
use tv_semantics::annotations::attributes::{is_set, type_of};
use tv_semantics::annotations::table::{self, Class, Row};
use tv_semantics::{Arg, May};

use super::edit::{drop_branches, intrinsic, is_fixed_alloca, new_inst, reorder, result_of, substitute};
use super::strict::{self, Checks};
use super::{inherit, scopes};
use crate::facts::conditions::FILTERS;
use crate::facts::indexed::{Indexed, calls, is_copied, is_hint, may_use_labels, with_flag};
use crate::facts::pointers::{Origins, Pointers};
use crate::facts::usage::Usages;
use crate::facts::values::{Fact, Shape, Surroundings, Values};

/// Intrinsics whose meaning depends on the function that they are in.
const BOUND_TO_A_FRAME: [&str; 13] = [
    "va_start",
    "localescape",
    "frameaddress",
    "returnaddress",
    "addressofreturnaddress",
    "sponentry",
    "coro",
    "eh.sjlj",
    "eh.return",
    "experimental.deoptimize",
    "experimental.guard",
    "experimental.convergence",
    "icall.branch.funnel",
];

/// Attributes that say how a function's instructions are to be read.
const MODES: [&str; 3] = ["strictfp", "denormal-fp-math", "denormal-fp-math-f32"];

/// A function in which calls are being expanded.
pub(crate) struct Expansion<'a> {
    /// With the metadata and the declarations that the function has come to need.
    pub indexed: Indexed,
    pub function: Function,
    /// The callee of each call that has been expanded.
    pub callees: Vec<Name>,
    /// Conditions on arguments and results are spelled out. In a target they always are.
    pub spells_out: bool,
    side: Side,
    usages: &'a Usages,
    order: Vec<BlockId>,
    results: FxHashMap<ValueId, Operand>,
}

/// A callee's body on its way into the caller.
#[derive(Default)]
struct Graft {
    /// Its blocks, the entry first.
    blocks: Vec<BlockId>,
    allocas: Vec<Inst>,
    /// The locals that values pass through to be checked.
    slots: Vec<Inst>,
    /// What comes before it, and after it on each way back.
    before: Vec<Inst>,
    after: Vec<Inst>,
}

impl<'a> Expansion<'a> {
    pub fn new(side: Side, indexed: &Indexed, usages: &'a Usages, function: &Function) -> Expansion<'a> {
        let (indexed, function, spells_out) = (indexed.clone(), function.clone(), side == Side::Tgt);
        let (callees, order, results) = Default::default();
        Expansion { indexed, function, callees, spells_out, side, usages, order, results }
    }

    /// The callee of a call, if the call can be expanded.
    fn callee_at(&self, at: Position) -> Option<&Arc<Function>> {
        let site = self.function.inst(at);
        let (Op::Call(call) | Op::Invoke { call, .. }) = &site.op else { return None };
        let (caller, callee) = (&self.function, self.indexed.callee(call)?);
        let is_bound = |inst: &Inst| {
            let is_odd = |inner: &Call| {
                inner.tail == Some(Tail::MustTail)
                    || self.indexed.call_has(inner, "returns_twice")
                    || BOUND_TO_A_FRAME.iter().any(|name| calls(inner, name))
            };
            matches!(inst.op, Op::Detach { .. }) || inst.op.call().is_some_and(is_odd) || may_use_labels(inst)
        };
        let is_funclet =
            |pad: BlockId| !caller.block(pad).insts.iter().any(|it| matches!(it.op, Op::LandingPad { .. }));
        let collector = |function: &Function| function.properties.iter().find(|one| one.starts_with("gc ")).cloned();
        let features = |function: &'_ Function| {
            let all = function.attrs.string("target-features").unwrap_or_default().split(',');
            all.filter(|feature| feature.starts_with('+')).map(String::from).collect::<FxHashSet<_>>()
        };
        let builtins = |function: &Function| {
            let names = function.attrs.iter().map(|one| one.name.clone());
            names.filter(|name| name.starts_with("no-builtin")).collect::<FxHashSet<_>>()
        };
        let is_odd = |set: &Attributes| ["inalloca", "preallocated", "swifterror", "nest"].iter().any(|it| set.has(it));
        let is_possible = self.indexed.is_binding(callee)
            && self.indexed.agrees(call, callee)
            && call.bundles.is_empty()
            && !matches!(site.op, Op::Invoke { unwind, .. } if is_funclet(unwind))
            && call.tail != Some(Tail::MustTail)
            && !call.arg_attrs.iter().any(is_odd)
            && !callee.attrs.has("returns_twice")
            && !callee.insts().any(|inst| is_bound(inst))
            && MODES.iter().all(|mode| caller.attrs.get(mode) == callee.attrs.get(mode))
            && collector(caller) == collector(callee)
            && features(callee).is_subset(&features(caller))
            && builtins(callee).is_subset(&builtins(caller))
            && caller.personality.iter().zip(&callee.personality).all(|(ours, theirs)| ours == theirs);
        let is_lossless = || {
            // What `tail` promises is checked on the values that earlier calls have turned out to give.
            let mut caller = Cow::Borrowed(caller);
            if call.tail == Some(Tail::Tail) && !self.results.is_empty() {
                substitute(caller.to_mut(), &self.results);
            }
            let (caller, site) = (&*caller, caller.inst(at));
            builtins(caller) == builtins(callee)
                && caller.attrs.has("null_pointer_is_valid") == callee.attrs.has("null_pointer_is_valid")
                && strict::loses_nothing(&self.indexed, self.usages, [caller, callee], site)
        };
        (is_possible && (self.side == Side::Src || is_lossless())).then_some(callee)
    }

    /// Expands those of these calls that can be, and says how many that were.
    pub fn expand(&mut self, sites: &[Arc<Inst>]) -> usize {
        let (mut wanted, known): (FxHashSet<_>, _) = (sites.iter().map(Arc::as_ptr).collect(), self.callees.len());
        if self.may_hoist_locals(&self.function) {
            let entry = self.function.block_mut(BlockId(0));
            entry.insts = entry.insts.iter().cloned().sorted_by_key(|inst| !is_fixed_alloca(inst)).collect();
        }
        self.order = self.function.block_ids().collect();
        let mut next = 0;
        while let Some(&block) = self.order.get(next) {
            match self.function.block(block).insts.iter().position(|inst| wanted.remove(&Arc::as_ptr(inst))) {
                Some(index) => drop(self.replace(Position { block, index })),
                None => next += 1,
            }
        }
        if self.callees.len() > known {
            reorder(&mut self.function, &self.order);
            self.function.remove_unreachable_blocks();
            substitute(&mut self.function, &std::mem::take(&mut self.results));
        }
        self.callees.len() - known
    }

    fn replace(&mut self, at: Position) -> Option<()> {
        let site = self.function.inst(at).clone();
        let (callee, call) = (self.callee_at(at)?.clone(), site.op.call()?);
        // In a loop, what is new in each call would be the same in each trip.
        let shows_locals = || {
            let is_shown = |all: Pointers| {
                let copies = (0..callee.params.len()).filter(|&index| is_copied(&callee.params[index].attrs));
                all.captured(copies.fold(Origins::LOCAL, |all, index| all | Origins::param(index)))
                    .intersects(Arg::ADDRESS - Arg::IS_NULL)
            };
            self.side == Side::Tgt && Pointers::of(&self.indexed, &callee).is_none_or(is_shown)
        };
        let module = &self.indexed.module;
        if scopes::is_apart_from_itself(module, &site)
            || (scopes::has_undeclared(module, &callee) || shows_locals()) && self.is_in_cycle(at.block)
        {
            return None;
        }
        let resolved = |arg: &Operand| arg.as_local().and_then(|value| self.results.get(&value)).unwrap_or(arg).clone();
        let args = call.args.iter().map(resolved).collect_vec();
        let mut body = if self.side == Side::Src { self.pruned(&callee, &args) } else { Function::clone(&callee) };
        // New scopes would say less of code that has been outlined with its caller's.
        if self.side == Side::Src || !scopes::are_shared(&self.indexed.module, [&self.function, &body]) {
            scopes::renew(&mut self.indexed.module, &mut body)?;
        }

        let mut graft = Graft::default();
        let args =
            (0..body.params.len()).map(|index| self.pass(&mut graft, &body, call, index, &args[index])).collect_vec();
        if self.side == Side::Src {
            let uses = Uses::of(&callee);
            let is_apart = |&index: &usize| {
                self.indexed.argument_has(call, index, "noalias") && !uses.users(ValueId(index as u32)).is_empty()
            };
            let apart = (0..body.params.len()).filter(is_apart).collect_vec();
            for list in scopes::from_params(&mut self.indexed, &mut body, &apart) {
                let list = Operand { ty: Type::Metadata, value: Value::Metadata(Arc::new(list)) };
                graft.before.push(self.call(&format!("llvm.{}", scopes::DECLARATION), Type::Void, vec![list]));
            }
            inherit::result(&self.indexed, &mut body, call);
            inherit::arguments(&self.indexed, &mut body, call);
        }
        scopes::inherit(&self.indexed, &mut body, &site);
        inherit::marks(&self.indexed, &mut body, call);
        self.take_modes(&callee);
        self.copy(&mut graft, &body, &args);
        self.bound_locals(&mut graft);
        self.connect(graft, at, &callee);
        self.callees.push(callee.name.clone());
        Some(())
    }

    /// Whether the locals of an entry block may be made first. That may save one from a `stackrestore`.
    fn may_hoist_locals(&self, function: &Function) -> bool {
        let saves = |inst: &Arc<Inst>| inst.op.call().is_some_and(|call| calls(call, "stacksave"));
        let entry = function.block(BlockId(0)).insts.iter();
        self.side == Side::Src || !entry.skip_while(|inst| !saves(inst)).any(|inst| is_fixed_alloca(inst))
    }

    fn is_in_cycle(&self, block: BlockId) -> bool {
        let (cfg, mut seen, mut pending) = (Cfg::of(&self.function), FxHashSet::default(), vec![block]);
        while let Some(next) = pending.pop() {
            pending.extend(cfg.successors(next).iter().filter(|&&one| seen.insert(one)));
        }
        seen.contains(&block)
    }

    /// The callee without the blocks that its constant arguments rule out.
    fn pruned(&self, callee: &Function, args: &[Operand]) -> Function {
        let fact = |(arg, param): (&Operand, &tv_parser::ir::Param)| match arg.as_local() {
            None if !is_copied(&param.attrs) => Fact::of_constant(&self.indexed, arg),
            _ => Fact::Any,
        };
        let (shape, given) =
            (Shape::of(&self.indexed, callee), Arguments(args.iter().zip(&callee.params).map(fact).collect()));
        let (values, mut body) = (Values::of(&shape, &given), callee.clone());
        drop_branches(&values, &mut body);
        body
    }

    fn call(&mut self, name: &str, ret: Type, args: Vec<Operand>) -> Inst {
        let call = intrinsic(&mut self.indexed, name, ret.clone(), args);
        new_inst(&mut self.function, Op::Call(Arc::new(call)), ret)
    }

    /// What the body gets for one parameter.
    fn pass(&mut self, graft: &mut Graft, body: &Function, call: &Call, index: usize, arg: &Operand) -> Operand {
        let sets = self.indexed.argument_attributes(call, index).cloned().collect_vec();
        let arg = self.checked(graft, false, arg.clone(), &sets);
        let Some(ty) = type_of(&call.arg_attrs[index], "byval") else { return arg };
        // A callee that changes nothing and ignores the address cannot tell the original from a copy.
        let effects = self.indexed.effects(call);
        let cannot_tell = call.arg_attrs[index].has("align")
            && !effects.allows(May::WRITES)
            && !tv_semantics::Effects::of_function(body).any_arg(Arg::WRITE)
            && Pointers::of(&self.indexed, body).is_some_and(|all| only_reads_bytes(&all, Origins::param(index)));
        if cannot_tell && self.side == Side::Src && !self.spells_out {
            return arg;
        }
        let (layout, promised) = (&self.indexed.layout, call.arg_attrs[index].int("align"));
        let least = if self.side == Side::Src { layout.preferred_align(ty) } else { layout.abi_align(ty) };
        let (align, size) = (
            promised.filter(|_| self.side == Side::Tgt).unwrap_or(promised.unwrap_or(1).max(least)),
            layout.alloc_size(ty),
        );
        let alloca = Op::Alloca { ty: ty.clone(), count: None, align: Some(align), keywords: Vec::new() };
        let alloca = new_inst(&mut self.function, alloca, arg.ty.clone());
        let copy = result_of(&alloca);
        let args = vec![copy.clone(), arg, Operand::int(Type::Int(64), size as i64), Operand::int(Type::Int(1), 0)];
        let mut transfer = intrinsic(&mut self.indexed, "llvm.memcpy", Type::Void, args);
        for (attributes, align) in transfer.arg_attrs.iter_mut().zip([Some(align), promised]) {
            align.into_iter().for_each(|align| *attributes = attributes.with("align", AttributeArg::Ints(vec![align])));
        }
        graft.allocas.push(alloca);
        graft.before.push(Inst::void(Op::Call(Arc::new(transfer))));
        copy
    }

    fn checked(&mut self, graft: &mut Graft, is_result: bool, value: Operand, sets: &[Attributes]) -> Operand {
        if !self.spells_out {
            return value;
        }
        let mut checks = Checks::default();
        let value = checks.add(&mut self.indexed, &mut self.function, value, sets);
        graft.slots.extend(checks.allocas);
        if is_result { &mut graft.after } else { &mut graft.before }.extend(checks.insts);
        value
    }

    /// The caller's attributes come to speak of the callee's instructions.
    fn take_modes(&mut self, callee: &Function) {
        let function = &mut self.function;
        function.personality = function.personality.take().or(callee.personality.clone());
        if self.side == Side::Tgt {
            return;
        }
        let may_spin = !["mustprogress", "willreturn"].iter().any(|name| callee.attrs.has(name))
            && Pointers::of(&self.indexed, callee).is_none_or(|pointers| pointers.has_cycle());
        let is_unshared = |one: &&tv_parser::ir::Attribute| match &one.arg {
            AttributeArg::String(_) => {
                Row::of_attribute(table::Position::Function, one).class == Class::Effect
                    && one.name.ends_with("-math")
                    && is_set(one)
                    && !callee.attrs.iter().contains(one)
            }
            _ => &*one.name == "mustprogress" && may_spin,
        };
        function.attrs = Attributes(function.attrs.iter().filter(|one| !is_unshared(one)).cloned().collect());
        if callee.attrs.has("null_pointer_is_valid") {
            function.attrs = with_flag(&function.attrs, "null_pointer_is_valid");
        }
    }

    /// Adds the body's blocks to the function, with values of their own.
    fn copy(&mut self, graft: &mut Graft, body: &Function, args: &[Operand]) {
        let (first_value, first_block) = (self.function.values.len() as u32, self.function.blocks.len() as u32);
        let may_hoist = self.may_hoist_locals(body);
        self.function.values.extend(body.values.iter().map(|_| Name::from("")));
        for (number, block) in body.blocks.iter().enumerate() {
            let own = self.function.add_block(&format!("{}.i", block.name));
            graft.blocks.push(own);
            for inst in &block.insts {
                let mut inst = Inst::clone(inst);
                inst.result = inst.result.map(|value| ValueId(value.0 + first_value));
                inst.op.map_blocks(|block| BlockId(block.0 + first_block));
                let is_local = |operand: &&mut Operand| operand.unwrapped().as_local().is_some();
                for operand in inst.op.operands_mut().into_iter().filter(is_local).map(Operand::unwrapped_mut) {
                    let Some(ValueId(value)) = operand.as_local() else { continue };
                    let moved = || Operand::local(operand.ty.clone(), ValueId(value + first_value));
                    *operand = args.get(value as usize).cloned().unwrap_or_else(moved);
                }
                match may_hoist && number == 0 && is_fixed_alloca(&inst) {
                    true => graft.allocas.push(inst),
                    false => self.function.block_mut(own).insts.push_back(Arc::new(inst)),
                }
            }
        }
    }

    /// The body's locals live from its start to its return.
    fn bound_locals(&mut self, graft: &mut Graft) {
        let insts = || graft.blocks.iter().flat_map(|&block| &self.function.block(block).insts);
        let markers = insts().filter_map(|inst| inst.op.call()).filter(|call| calls(call, "lifetime.start"));
        let marked: FxHashSet<ValueId> = markers.filter_map(|call| call.args.last()?.as_local()).collect();
        let grows = insts().any(|inst| matches!(inst.op, Op::Alloca { .. }));
        let operands = insts().map(|inst| &**inst).chain(&graft.before).flat_map(|inst| inst.op.operands());
        let used: FxHashSet<ValueId> = operands.filter_map(|operand| operand.unwrapped().as_local()).collect();
        graft.allocas.retain(|alloca| alloca.result.is_some_and(|value| used.contains(&value)));
        for alloca in &graft.allocas {
            let is_marked = alloca.result.is_some_and(|value| marked.contains(&value));
            let is_empty = matches!(&alloca.op, Op::Alloca { ty, .. } if self.indexed.size(ty) == Some(0));
            if !is_marked && !is_empty {
                graft.before.insert(0, self.call("llvm.lifetime.start", Type::Void, vec![result_of(alloca)]));
            }
            if !is_marked && !is_empty || self.side == Side::Tgt {
                graft.after.push(self.call("llvm.lifetime.end", Type::Void, vec![result_of(alloca)]));
            }
        }
        if grows {
            let saved = self.call("llvm.stacksave", Type::Ptr(self.indexed.layout.alloca_space()), Vec::new());
            graft.after.push(self.call("llvm.stackrestore", Type::Void, vec![result_of(&saved)]));
            graft.before.insert(0, saved);
        }
    }

    /// Leads control through the body instead of the call.
    fn connect(&mut self, mut graft: Graft, at: Position, callee: &Function) {
        let site = self.function.inst(at).clone();
        // The call gets a block of its own, since the one that it was in may be its own landing pad.
        let from = self.function.split_block(at, "");
        self.place(at.block, [from]);
        let rest = match site.op {
            Op::Invoke { normal, unwind, .. } => {
                self.catch_within(&mut graft, from, unwind);
                self.function.split_edge(from, normal, "")
            }
            _ => {
                let rest = self.function.split_block(Position { block: from, index: 1 }, "");
                self.function.remove(Position { block: from, index: 0 });
                rest
            }
        };
        self.function.set_terminator(from, Op::Br(graft.blocks[0]));
        let mut returned = Vec::new();
        for &block in &graft.blocks {
            let end = self.function.before_terminator(block);
            if let Op::Ret(value) = self.function.inst(end).op.clone() {
                returned.extend(value.map(|value| (value, block)));
                *self.function.inst_mut(end) = Inst::void(Op::Br(rest));
            }
        }
        if let Some((result, call)) = site.result.zip(site.op.call()) {
            let value = match &returned[..] {
                [] => Operand::poison(site.ty.clone()),
                [(value, _)] => value.clone(),
                _ => {
                    let phi = new_inst(
                        &mut self.function,
                        Op::Phi { flags: Flags::NONE, incoming: returned },
                        site.ty.clone(),
                    );
                    graft.after.insert(0, phi);
                    result_of(&graft.after[0])
                }
            };
            let value = self.checked(&mut graft, true, value, &[call.ret_attrs.clone(), callee.ret_attrs.clone()]);
            self.results.insert(result, value);
        }
        for (block, insts) in [
            (graft.blocks[0], graft.before),
            (rest, graft.after),
            (BlockId(0), graft.allocas),
            (BlockId(0), graft.slots),
        ] {
            insts.into_iter().rev().for_each(|inst| self.function.block_mut(block).insts.push_front(Arc::new(inst)));
        }
        self.place(from, graft.blocks.into_iter().chain([rest]));
    }

    fn place(&mut self, after: BlockId, blocks: impl IntoIterator<Item = BlockId>) {
        let next = self.order.iter().position(|&block| block == after).map_or(self.order.len(), |index| index + 1);
        self.order.splice(next..next, blocks);
    }

    /// Sends what the body throws to the landing pad `pad`, as the invoke at the end of `from` did.
    fn catch_within(&mut self, graft: &mut Graft, from: BlockId, pad: BlockId) {
        let start = self.function.after_phis(pad);
        let head = self.function.block(pad).insts.iter().take(start.index).cloned().collect_vec();
        let Some(Op::LandingPad { cleanup, clauses }) = head.last().map(|inst| &inst.op) else { return };
        let (mut throwing, mut resuming, mut next) = (Vec::new(), Vec::new(), 0);
        while let Some(&block) = graft.blocks.get(next) {
            let may_throw = |inst: &Arc<Inst>| {
                matches!(&inst.op, Op::Call(call) if !self.indexed.call_has(call, "nounwind")
                    && !matches!(&call.callee.value, Value::Asm(asm) if !asm.keywords.iter().any(|it| &**it == "unwind")))
            };
            let throws = self.function.block(block).insts.iter().position(may_throw);
            for inst in
                self.function.block_mut(block).insts.iter_mut().filter(|it| matches!(it.op, Op::LandingPad { .. }))
            {
                if let Op::LandingPad { cleanup: own, clauses: listed } = &mut Arc::make_mut(inst).op {
                    *own |= cleanup;
                    listed.extend(clauses.iter().cloned());
                }
            }
            if let Some(at) = throws.map(|index| Position { block, index }) {
                let mut inst = Arc::unwrap_or_clone(self.function.remove(at));
                let normal = self.function.split_block(at, "");
                if let Op::Call(mut call) = inst.op {
                    Arc::make_mut(&mut call).tail = None;
                    inst.op = Op::Invoke { call, normal, unwind: pad };
                }
                *self.function.inst_mut(at) = inst;
                graft.blocks.insert(next + 1, normal);
                throwing.push(block);
            } else if let Some(Op::Resume(value)) = self.function.block(block).terminator().map(|last| &last.op) {
                resuming.push((value.clone(), block));
            }
            next += 1;
        }

        let given = |inst: &Inst| match &inst.op {
            Op::Phi { incoming, .. } => incoming.iter().find(|entry| entry.1 == from).map(|entry| entry.0.clone()),
            _ => None,
        };
        for (index, inst) in head.iter().enumerate() {
            if let (Some(value), Op::Phi { incoming, .. }) =
                (given(inst), &mut self.function.inst_mut(Position { block: pad, index }).op)
            {
                incoming.extend(throwing.iter().map(|&block| (value.clone(), block)));
            }
        }
        if resuming.is_empty() {
            return;
        }
        // What follows the landing pad is now reached in two ways, and takes over the names of its values.
        let joined = self.function.split_block(start, "");
        self.place(pad, [joined]);
        for (index, inst) in head.iter().enumerate() {
            let renamed = self.function.add_value("");
            self.function.inst_mut(Position { block: pad, index }).result = Some(renamed);
            let resumed = resuming.iter().map(|(value, block)| (given(inst).unwrap_or(value.clone()), *block));
            let incoming = [(Operand::local(inst.ty.clone(), renamed), pad)].into_iter().chain(resumed).collect();
            let phi = Inst {
                result: inst.result,
                ty: inst.ty.clone(),
                ..Inst::void(Op::Phi { flags: Flags::NONE, incoming })
            };
            self.function.insert(Position { block: joined, index }, phi);
        }
        for (_, block) in resuming {
            let end = self.function.before_terminator(block);
            *self.function.inst_mut(end) = Inst::void(Op::Br(joined));
        }
    }
}

/// Whether a body neither captures some pointers, nor says anything of the memory behind them, such as its type or that it
/// never changes. Its callees might.
fn only_reads_bytes(pointers: &Pointers, origins: Origins) -> bool {
    let is_about_value = |one: &Attachment| {
        is_hint(one) || FILTERS.contains(&&*one.kind) || &*one.kind == "noundef" || scopes::KINDS.contains(&&*one.kind)
    };
    let is_mute = |inst: &Inst| {
        let is_known = |name: &str| name.starts_with("llvm.") && !name.contains("invariant");
        inst.metadata.iter().all(is_about_value)
            && inst.op.call().is_none_or(|call| call.callee_name().is_some_and(is_known))
    };
    let uses = |inst: &Inst| inst.op.operands().iter().any(|one| pointers.origins(one).meets(origins));
    pointers.captured(origins).is_empty() && pointers.insts.iter().all(|(_, inst)| !uses(inst) || is_mute(inst))
}

/// The arguments of one call, and nothing else of the module.
struct Arguments(Vec<Fact>);

impl Surroundings for Arguments {
    fn param(&self, index: usize) -> Fact {
        self.0[index].clone()
    }

    fn result(&self, _: &Call) -> Fact {
        Fact::Any
    }

    fn loaded(&self, _: Position) -> Fact {
        Fact::Any
    }

    fn wants_only_constants(&self) -> bool {
        true
    }
}
