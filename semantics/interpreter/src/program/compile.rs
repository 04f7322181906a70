//! Translates a function into [`Code`].

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tv_parser::ir::{
    self, AttributeArg, BlockId, Call, Clause, Function, Inst, Metadata, Module, Op, Operand, Type, ValueId,
};
use tv_parser::spelled;

use super::analysis::{self, Loop, attached};
use super::code::{Access, CallSite, Callee, Code, Edge, Instr, InstrKind, Intrinsic, Slot};
use super::contract::{Contract, limit_captures};
use super::latitude::{self, is_scalable};
use super::rules::Rules;
use super::{Program, metadata, symbols};
use crate::memory::{Allocation, Kind, Life, Manner, ParallelLoop, ScopeLists, Terms};
use crate::ops::{Operation, intrinsics};
use crate::outcome::{Cause, Place, Step, Stop};
use crate::shape::Shape;
use crate::value::{Site, Value};

/// Metadata of which some breaches go unnoticed here.
const PARTLY_CHECKED: [&str; 5] =
    ["tbaa.struct", "invariant.group", "llvm.access.group", "captures", "noalias.addrspace"];

/// Attributes that no run holds a body to.
const UNCHECKED: [&str; 3] = ["speculatable", "allockind", "allocsize"];

struct Compiler<'a> {
    program: &'a mut Program,
    unit: usize,
    module: &'a Module,
    function: &'a Function,
    code: Code,
    /// The index of each block's first instruction.
    starts: Vec<u32>,
    /// The locals that have a `llvm.lifetime.start`.
    marked: FxHashSet<ValueId>,
    loops: Vec<Loop>,
    /// Made when first needed.
    same_pointers: Option<FxHashMap<ValueId, ValueId>>,
    has_other_spaces: bool,
    block: BlockId,
    site: Site,
}

pub(super) fn function(program: &mut Program, unit: usize, function: &Arc<Function>) -> Code {
    let module = program.modules[unit].clone();
    let starts =
        function.blocks.iter().scan(0, |next, block| Some(std::mem::replace(next, *next + block.insts.len() as u32)));
    let started = |inst: &Arc<Inst>| {
        let call = inst
            .op
            .call()
            .filter(|call| call.callee_name().and_then(intrinsics::base_name) == Some("lifetime.start"))?;
        call.args.last()?.as_local()
    };
    let (starts, loops): (Vec<u32>, _) = (starts.collect(), analysis::parallel_loops(&module, function));
    let last = |block: &BlockId| starts[block.0 as usize] + function.block(*block).insts.len() as u32 - 1;
    let by_indices = |one: &Loop| ParallelLoop {
        header: starts[one.header.0 as usize],
        latches: one.latches.iter().map(last).collect(),
    };
    let code = Code {
        instrs: Vec::new(),
        constants: Vec::new(),
        registers: function.values.len() + 1,
        is_watched: false,
        parallel_loops: loops.iter().map(by_indices).collect(),
        promotable: analysis::promotable(function),
        has_unchecked_promise: UNCHECKED.iter().any(|name| function.attrs.has(name)),
        has_loop_that_must_progress: false,
        rests_on_build: latitude::rests_on_build(function),
    };
    let marked = function.insts().filter_map(started).collect();
    let mut compiler = Compiler {
        program,
        unit,
        module: &module,
        function,
        code,
        starts,
        marked,
        loops,
        same_pointers: None,
        has_other_spaces: analysis::other_spaces(function).next().is_some(),
        block: BlockId(0),
        site: Site::NONE,
    };
    for (id, block) in function.block_ids().zip(&function.blocks) {
        for inst in &block.insts {
            let places = &mut compiler.program.places;
            places.push(Place {
                module: module.clone(),
                function: function.clone(),
                inst: Some((inst.clone(), block.name.clone())),
            });
            (compiler.block, compiler.site) = (id, Site(places.len() as u32));
            let instr = compiler.instr(inst);
            compiler.code.instrs.push(instr);
        }
    }
    compiler.code
}

impl Compiler<'_> {
    fn instr(&mut self, inst: &Inst) -> Instr {
        let mut rules = Rules::default();
        for attachment in &inst.metadata {
            rules.add_metadata(attachment, &inst.ty, self.module);
            let is_typed_call = &*attachment.kind == "tbaa" && inst.op.call().is_some();
            self.code.has_unchecked_promise |= is_typed_call || PARTLY_CHECKED.contains(&&*attachment.kind);
        }
        if matches!(inst.op, Op::Select { .. } | Op::Phi { .. } | Op::Call(_)) {
            rules.add_flags(inst.op.flags(), &inst.ty);
        }
        let [within, apart] = ["alias.scope", "noalias"]
            .map(|kind| attached(inst, kind).map(|list| metadata::scopes(self.module, list)).unwrap_or_default());
        let loops: Vec<usize> =
            (0..self.loops.len()).filter(|&at| self.loops[at].covers(self.module, self.block, inst)).collect();
        let is_listed = !within.is_empty() || !apart.is_empty() || !loops.is_empty();
        let scopes = is_listed.then(|| Rc::new(ScopeLists { within, apart, loops }));
        self.code.is_watched |= scopes.is_some();

        let compiled = self.kind(inst, &mut rules).and_then(|(kind, operands)| Ok((kind, self.slots(operands)?)));
        let (kind, args) = compiled.unwrap_or_else(|stop| {
            let what = if let Cause::Unsupported(what) = *stop.0 { what } else { "this constant expression".into() };
            (InstrKind::Unsupported(what), SmallVec::new())
        });
        let result = inst.result.map_or(self.code.registers as u32 - 1, |id| id.0);
        Instr { kind, args, result, rules: (!rules.is_empty()).then(|| Box::new(rules)), scopes, site: self.site }
    }

    fn kind<'i>(&mut self, inst: &'i Inst, rules: &mut Rules) -> Step<(InstrKind, Vec<&'i Operand>)> {
        if self.needs_longer_vectors(inst) {
            return Err(Stop::unsupported("a `vscale` above 1"));
        }
        if let Some(operation) = Operation::of(&inst.op, &self.program.layout)? {
            return Ok((InstrKind::Compute(operation), inst.op.operands().to_vec()));
        }
        Ok(match &inst.op {
            Op::Phi { .. } => (InstrKind::Phi, vec![]),
            Op::Alloca { ty, count, align, .. } => {
                (InstrKind::Alloca(self.local(inst, ty, *align)), count.iter().collect())
            }
            Op::Load { pointer, access } => {
                let access = self.access(inst, &inst.ty, pointer, access)?;
                match self.group(inst, pointer) {
                    Some(root) => (InstrKind::InGroup(access, root), vec![pointer]),
                    None => (InstrKind::Load(access), vec![pointer]),
                }
            }
            Op::Store { value, pointer, access } => {
                let access = self.access(inst, &value.ty, pointer, access)?;
                let kind = match (self.group(inst, pointer), attached(inst, "captures")) {
                    (Some(root), _) => InstrKind::InGroup(access, root),
                    (None, Some(node)) if matches!(value.ty, Type::Ptr(_)) => {
                        InstrKind::StoreLent(access, self.stored(node))
                    }
                    _ => InstrKind::Store(access),
                };
                (kind, vec![pointer, value])
            }
            Op::AtomicRmw { op, pointer, value, access } => {
                let update = Operation::of_update(op, &value.ty, &self.program.layout)?;
                (InstrKind::Update(self.access(inst, &value.ty, pointer, access)?, update), vec![pointer, value])
            }
            Op::CmpXchg { pointer, expected, new, weak, access, .. } => {
                let access = self.access(inst, &new.ty, pointer, access)?;
                (InstrKind::CompareExchange { access, is_weak: *weak }, vec![pointer, expected, new])
            }
            Op::Fence(_) => (InstrKind::Fence, vec![]),
            Op::VaArg { list } => (InstrKind::VaArg(inst.ty.clone()), vec![list]),
            Op::Call(call) => (self.call(inst, call, None, rules)?, call.args.iter().collect()),
            Op::Invoke { call, normal, unwind } => {
                let edges = [self.edge(inst, *normal)?, self.edge(inst, *unwind)?];
                (self.call(inst, call, Some(edges), rules)?, call.args.iter().collect())
            }
            Op::LandingPad { cleanup, clauses } => {
                let blank = Shape::of(&inst.ty, &self.program.layout)?.zero();
                let types = clauses.iter().map(|(Clause::Catch(types) | Clause::Filter(types))| types);
                (InstrKind::LandingPad { is_cleanup: *cleanup, blank }, types.collect())
            }
            Op::Ret(value) => (InstrKind::Return, value.iter().collect()),
            Op::Resume(value) => (InstrKind::Resume, vec![value]),
            // Tapir's tasks run in their serial order.
            Op::Br(next)
            | Op::Detach { child: next, .. }
            | Op::Reattach { continuation: next, .. }
            | Op::Sync { continuation: next, .. } => (InstrKind::Jump(self.edge(inst, *next)?), vec![]),
            Op::CondBr { condition, then, otherwise } => {
                (InstrKind::Branch(Box::new([self.edge(inst, *then)?, self.edge(inst, *otherwise)?])), vec![condition])
            }
            Op::Switch { value, default, cases } => {
                let case = |(label, block): &(Operand, BlockId)| {
                    Ok((self.program.constant(self.unit, label)?, self.edge(inst, *block)?))
                };
                let mut cases = cases.iter().map(case).collect::<Step<Vec<_>>>()?;
                cases.sort_by_key(|(label, _)| label.scalar().bits);
                (InstrKind::Switch(Box::new(self.edge(inst, *default)?), cases), vec![value])
            }
            Op::Unreachable => (InstrKind::Unreachable, vec![]),
            other => return Err(Stop::unsupported(format!("`{}`", other.opcode()))),
        })
    }

    /// Whether `inst` depends on `vscale`, which is 1 in a run, where `vscale_range` rules that out.
    fn needs_longer_vectors(&self, inst: &Inst) -> bool {
        matches!(self.function.attrs.get("vscale_range"), Some(AttributeArg::Ints(range)) if range[0] > 1)
            && (is_scalable(&inst.ty)
                || inst.op.operands().iter().any(|operand| is_scalable(&operand.ty))
                || matches!(&inst.op, Op::Alloca { ty, .. } | Op::GetElementPtr { source: ty, .. } if is_scalable(ty))
                || inst.op.call().and_then(|call| intrinsics::base_name(call.callee_name()?)) == Some("vscale"))
    }

    /// For an access with `!invariant.group`, the register that its pointer is the same as, if it is no constant.
    fn group(&mut self, inst: &Inst, pointer: &Operand) -> Option<Option<u32>> {
        attached(inst, "invariant.group")?;
        self.code.is_watched = true;
        let same = self.same_pointers.get_or_insert_with(|| analysis::same_pointers(self.function));
        // Dead code may have a cycle.
        let chain = std::iter::successors(pointer.as_local(), |id| same.get(id).copied()).take(same.len() + 1);
        Some(chain.last().map(|id| id.0))
    }

    /// What `!captures` allows the stored pointer.
    fn stored(&self, node: &Metadata) -> Rc<Terms> {
        let word = |item: &Metadata| if let Metadata::String(word) = item { Some((None, word.clone())) } else { None };
        let mut terms = Terms::of_store(self.site);
        limit_captures(
            &mut terms,
            &self.module.tuple(node).unwrap_or_default().iter().filter_map(word).collect::<Vec<_>>(),
        );
        Rc::new(terms)
    }

    /// The functions of `!callees`, if all are known.
    fn callees(&self, inst: &Inst) -> Option<Vec<u32>> {
        let function = |item: &Metadata| match item {
            Metadata::Value(Operand { value: ir::Value::Global(name), .. }) => self.function_named(name),
            _ => None,
        };
        self.module.tuple(attached(inst, "callees")?)?.iter().map(function).collect()
    }

    fn slot(&mut self, operand: &Operand) -> Step<Slot> {
        if let Some(id) = operand.as_local() {
            return Ok(Slot::Register(id.0));
        }
        self.code.constants.push(self.program.constant(self.unit, operand)?.arising_at(self.site));
        Ok(Slot::Constant(self.code.constants.len() as u32 - 1))
    }

    fn slots<'o, C: FromIterator<Slot>>(&mut self, operands: impl IntoIterator<Item = &'o Operand>) -> Step<C> {
        operands.into_iter().map(|operand| self.slot(operand)).collect()
    }

    fn edge(&mut self, inst: &Inst, to: BlockId) -> Step<Edge> {
        let mut moves = Vec::new();
        for phi in &self.function.block(to).insts {
            let (Op::Phi { incoming, .. }, Some(result)) = (&phi.op, phi.result) else { break };
            if let Some((value, _)) = incoming.iter().find(|(_, from)| *from == self.block) {
                moves.push((result.0, self.slot(value)?));
            }
        }
        let must_progress = attached(inst, "llvm.loop").is_some_and(|node| metadata::must_progress(self.module, node));
        self.code.has_loop_that_must_progress |= must_progress;
        // A latch may also close a loop further out, which the metadata is not about.
        let is_innermost = inst.op.successors().iter().all(|&other| other <= to || other > self.block);
        Ok(Edge {
            target: self.starts[to.0 as usize],
            moves: moves.into(),
            must_progress: must_progress && is_innermost,
        })
    }

    fn local(&self, inst: &Inst, ty: &Type, align: Option<u64>) -> Box<Allocation> {
        let layout = &self.program.layout;
        let name = inst.result.map_or_else(String::new, |id| spelled('%', &self.function.values[id.0 as usize]));
        let align = align.unwrap_or_else(|| layout.preferred_align(ty));
        let mut local = Allocation::new(Kind::Stack, name.into(), layout.alloc_size(ty), align, self.site);
        local.address_space = if let Type::Ptr(space) = inst.ty { Some(space) } else { None };
        local.has_fixed_type = symbols::is_fixed_type(ty);
        if inst.result.is_some_and(|id| self.marked.contains(&id)) {
            local.life = Life::Dormant;
        }
        Box::new(local)
    }

    fn manner(&mut self, inst: &Inst) -> Manner {
        let tag = attached(inst, "tbaa").map(|tag| self.program.aliasing.type_tag(self.module, tag));
        let (type_tag, is_constant) = tag.unwrap_or_default();
        let is_invariant = is_constant || attached(inst, "invariant.load").is_some();
        let may_be_constant = is_constant || self.has_other_spaces;
        Manner { site: self.site, type_tag, is_invariant, may_be_constant, ..Manner::default() }
    }

    fn access(&mut self, inst: &Inst, ty: &Type, pointer: &Operand, access: &ir::Access) -> Step<Box<Access>> {
        let ordering = access.atomic.as_ref().map(|atomic| atomic.ordering);
        let (manner, layout) = (self.manner(inst), &self.program.layout);
        let natural = if ordering.is_some() { layout.store_size(ty).next_power_of_two() } else { layout.abi_align(ty) };
        let is_volatile_or_atomic = access.volatile || ordering.is_some();
        let allows_null = *pointer.ty.scalar() != Type::Ptr(0) || self.function.attrs.has("null_pointer_is_valid");
        let excluded_spaces =
            attached(inst, "noalias.addrspace").map_or_else(Vec::new, |node| metadata::intervals(self.module, node));
        Ok(Box::new(Access {
            ty: ty.clone(),
            shape: Shape::of(ty, layout)?,
            manner: Manner { align: access.align.unwrap_or(natural), is_volatile_or_atomic, ..manner },
            is_volatile: access.volatile,
            ordering,
            is_special: is_volatile_or_atomic || allows_null || !excluded_spaces.is_empty(),
            allows_null,
            excluded_spaces,
        }))
    }

    fn call(&mut self, inst: &Inst, call: &Arc<Call>, edges: Option<[Edge; 2]>, rules: &mut Rules) -> Step<InstrKind> {
        let intrinsic = match (call.callee_name().and_then(intrinsics::base_name), &call.callee.value) {
            (Some(name), _) => Some(self.intrinsic(inst, call, name)?),
            (None, ir::Value::Asm(asm)) if asm.text.is_empty() && inst.ty == Type::Void => Some(Intrinsic::SideEffect),
            _ => None,
        };
        self.code.has_unchecked_promise |=
            intrinsic.is_some() && (call.attrs.has("noreturn") || call.ret_attrs.has("noalias"));
        let own = Some((&**call, self.site));
        let callee = match intrinsic {
            Some(Intrinsic::Pure(operation))
                if edges.is_none() && call.arg_attrs.iter().all(|attrs| attrs.0.is_empty()) =>
            {
                call.ret_attrs
                    .iter()
                    .for_each(|attribute| rules.add_attribute(attribute, &inst.ty, &self.program.layout));
                return Ok(InstrKind::Compute(operation));
            }
            Some(intrinsic) => Callee::Intrinsic(intrinsic, Rc::new(Contract::new(own, &[], &self.program.layout))),
            None => match call.callee_name().and_then(|name| self.function_named(name)) {
                Some(index) => {
                    let callee = &self.program.functions[index as usize];
                    let mut headers = vec![(&*callee.source, callee.header)];
                    let is_elsewhere =
                        self.program.place(callee.header).is_some_and(|at| !std::ptr::eq(&*at.module, self.module));
                    let declared =
                        call.callee_name().filter(|_| is_elsewhere).and_then(|name| self.module.function(name));
                    headers.extend(declared.map(|declared| (&**declared, self.site)));
                    Callee::Direct(index, Rc::new(Contract::new(own, &headers, &self.program.layout)))
                }
                None => Callee::Indirect(self.slot(&call.callee)?, self.callees(inst)),
            },
        };
        Ok(InstrKind::Call(Box::new(CallSite { source: call.clone(), callee, edges })))
    }

    fn function_named(&self, name: &str) -> Option<u32> {
        self.program.memory.function_at(self.program.symbols.address(self.unit, name)?.scalar())
    }

    fn intrinsic(&mut self, inst: &Inst, call: &Call, name: &str) -> Step<Intrinsic> {
        if let Some(operation) = intrinsics::operation(name, call, &self.program.layout) {
            return Ok(Intrinsic::Pure(operation));
        }
        let is_volatile = call.args.get(3).and_then(Operand::as_u64) == Some(1);
        let manner = Manner { is_volatile_or_atomic: is_volatile, ..self.manner(inst) };
        Ok(match (name, &*call.args) {
            ("memcpy" | "memcpy.inline", [_, _, _, _]) => match attached(inst, "tbaa.struct") {
                Some(node) => Intrinsic::CopyFields(manner, self.program.aliasing.fields(self.module, node)),
                None => Intrinsic::Copy { manner, may_overlap: false },
            },
            ("memmove", [_, _, _, _]) => Intrinsic::Copy { manner, may_overlap: true },
            ("memset" | "memset.inline", [_, _, _, _]) => Intrinsic::Set(manner),
            ("masked.load" | "masked.gather", [pointer, align @ .., _, data])
            | ("masked.store" | "masked.scatter", [data, pointer, align @ .., _]) => {
                let mut access = self.access(inst, data.ty.scalar(), pointer, &ir::Access::default())?;
                if !self.program.layout.bit_size(&access.ty).is_multiple_of(8) {
                    return Err(Stop::unsupported(format!("`llvm.{name}` of elements that are not whole bytes")));
                }
                access.manner.align = align.first().and_then(Operand::as_u64).unwrap_or(1);
                Intrinsic::Masked { access, is_store: inst.ty == Type::Void }
            }
            ("load.relative", [_, _]) => Intrinsic::LoadRelative,
            ("lifetime.start", [.., _]) => Intrinsic::LifetimeStart,
            ("lifetime.end", [.., _]) => Intrinsic::LifetimeEnd,
            ("invariant.start", [_, _]) => Intrinsic::InvariantStart,
            ("invariant.end", [_, _, _]) => Intrinsic::InvariantEnd,
            ("assume", [_]) => {
                let bundles = call.bundles.iter().map(|bundle| Ok((bundle.tag.clone(), self.slots(&bundle.operands)?)));
                Intrinsic::Assume(bundles.collect::<Step<_>>()?)
            }
            ("experimental.noalias.scope.decl", [Operand { value: ir::Value::Metadata(list), .. }]) => {
                self.code.is_watched = true;
                Intrinsic::DeclareScopes(metadata::scopes(self.module, list))
            }
            ("stacksave", []) => Intrinsic::StackSave,
            ("stackrestore", [_]) => Intrinsic::StackRestore,
            ("va_start", [_]) => Intrinsic::VaStart,
            ("va_copy", [_, _]) => Intrinsic::VaCopy,
            ("eh.typeid.for", [_]) => Intrinsic::TypeId,
            ("sideeffect" | "amdgcn.s.barrier" | "nvvm.barrier0", []) => Intrinsic::SideEffect,
            ("trap" | "debugtrap" | "ubsantrap", _) => Intrinsic::Trap,
            _ if gives_zero(name) => Intrinsic::Pure(Operation::Constant(Value::ZERO)),
            _ => return Err(Stop::unsupported(format!("`llvm.{name}`"))),
        })
    }
}

/// Those that do nothing, and those that give the position of a GPU's thread: the run is that of the first.
fn gives_zero(name: &str) -> bool {
    const FAMILIES: [&str; 7] = [
        "dbg.",
        "va_end",
        "pseudoprobe",
        "amdgcn.workitem.id.",
        "amdgcn.workgroup.id.",
        "nvvm.read.ptx.sreg.tid.",
        "nvvm.read.ptx.sreg.ctaid.",
    ];
    FAMILIES.iter().any(|family| name.starts_with(family))
}
