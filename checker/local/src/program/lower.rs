//! From the parser's IR to programs: blocks, phis, loads and stores.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    Access as Manner, BlockId, CastOp, Function, GlobalKind, Inst, Module, Op, Operand, Type, Value, ValueId,
};

use super::attributes::{Conditions, Effects};
use super::locals::{self, Fate, Locals};
use super::tables::Lookup;
use super::transfers::{self, Spot, Transfer};
use super::{Access, Action, Arg, Event, Exit, Need, Piece, PieceId, Program, Role, Statement, Stop, Use, Var};
use super::{calls, graph, loops, must_progress, operations, origins};
use crate::context::{Context, Named};
use crate::metadata::{Meta, is_hint};
use crate::tag::{Object, Tags};
use crate::term::{Head, Kind, Known, Term, Terms, Ty};
use crate::{Gap, Options, Result, Side};

/// Both sides, and what their headers say.
pub(crate) struct Programs {
    pub sides: [Program; 2],
    /// The numbers of the locals that only the source has in memory.
    pub only_in_source: FxHashSet<u32>,
    /// Of those whose addresses never get out.
    pub private: FxHashSet<u32>,
    /// The bits of those whose addresses become numbers, or parts of other values.
    pub exposed: u64,
    /// The numbers of those that are alive throughout.
    pub unmarked: FxHashSet<u32>,
    /// Parameters that can be read at the start, with how many bytes.
    pub dereferenceable: Vec<(Term, u64)>,
    /// The parameter that is `returned`.
    pub returned: Option<Term>,
    /// The parameters with `captures`, if the target may let one of them get out.
    pub uncaptured: Vec<Term>,
    /// No attribute forbids a read that the source does not make.
    pub may_read_ahead: bool,
    /// Some local stays in memory.
    pub has_locals: bool,
    /// Some call is made by several lanes together, so each branch must take the same exit on both sides.
    pub is_convergent: bool,
    /// The source is so small that it is worth asking whether it is ever defined.
    pub is_small: bool,
}

pub(crate) fn lower(context: &mut Context, terms: &mut Terms, options: &Options) -> Result<Programs> {
    let function = context.units[Side::Src].function;
    // Control that forks, or comes back by other ways than edges, leaves a local with more than one value.
    let is_special =
        |inst: &Inst| matches!(inst.op, Op::Detach { .. } | Op::Reattach { .. } | Op::Sync { .. } | Op::Other(_));
    let is_plain = !context.units.iter().flat_map(|unit| unit.function.insts()).any(|inst| is_special(inst));
    if function.attrs.has("presplitcoroutine")
        || function.attrs.has("naked")
        || function.properties.iter().any(|one| one.starts_with("gc "))
    {
        return Err(Gap::Construct("a coroutine, a naked function or a collector"));
    }
    // The lanes that make a call together depend on the loops around it, down to which header an edge goes to.
    let is_convergent = options.has_lanes
        || Side::BOTH.into_iter().any(|side| {
            context.units[side]
                .function
                .insts()
                .filter_map(|inst| inst.op.call())
                .any(|call| calls::is_convergent(context, side, call))
        });
    let edges = |side: Side| {
        let lasts = context.units[side].function.blocks.iter().filter_map(|block| block.terminator());
        lasts.map(|last| (last.op.successors(), if let Op::Switch { cases, .. } = &last.op { &cases[..] } else { &[] }))
    };
    if is_convergent && !edges(Side::Src).eq(edges(Side::Tgt)) {
        return Err(Gap::Construct("a change of control around a convergent operation"));
    }
    let ty = terms.ty(&function.ret);
    let [before, after] = context.units.map(|unit| Conditions::of(terms, ty, &unit.function.ret_attrs));
    // What can be read just before the return may die with it.
    if before.1 != after.1 || after.0.dereferenceable > before.0.dereferenceable {
        return Err(Gap::Context);
    }
    calls::find_untracked_scopes(context)?;
    let locals = locals::plan(context, is_plain)?;
    let (params, dereferenceable) = parameters(terms, function);
    let mut lower = |side| Lowering::new(context, terms, options, side, &locals[side], &params).program();
    let mut sides = [lower(Side::Src)?, lower(Side::Tgt)?];
    let origins::Escapes { private, exposed, has_uncaptured } = origins::assign(&mut sides, context, terms, is_plain);
    let uncaptured = params.iter().zip(&function.params).filter(|one| has_uncaptured && one.1.attrs.has("captures"));
    for program in &mut sides {
        graph::drop_dead_values(program);
        graph::find_live(program);
    }
    let [ours, theirs] = locals.each_ref().map(|locals| {
        let number = |local: &locals::Local| if let Fate::Kept(number) = local.fate { Some(number) } else { None };
        locals.all.iter().filter_map(number).collect::<FxHashSet<u32>>()
    });
    let effects = Effects::of(&function.attrs);
    let forbids =
        |param: &tv_parser::ir::Param| ["noalias", "readnone", "initializes"].iter().any(|name| param.attrs.has(name));
    let may_read_ahead = effects.reads_arguments && effects.reads_other && !function.params.iter().any(forbids);
    let has_locals = !ours.is_empty() || sides[Side::Src].events().any(|event| event.role == Role::Allocates);
    let unmarked = locals[Side::Src].all.iter().filter(|local| !local.has_markers && !local.is_born_dead);
    let unmarked =
        unmarked.filter_map(|local| if let Fate::Kept(number) = local.fate { Some(number) } else { None }).collect();
    Ok(Programs {
        sides,
        exposed,
        is_convergent,
        is_small: context.is_small(),
        private,
        unmarked,
        only_in_source: &ours - &theirs,
        dereferenceable,
        uncaptured: uncaptured.map(|one| *one.0).collect(),
        returned: function.params.iter().position(|param| param.attrs.has("returned")).map(|index| params[index]),
        may_read_ahead,
        has_locals,
    })
}

fn parameters(terms: &mut Terms, function: &Function) -> (Vec<Term>, Vec<(Term, u64)>) {
    let (mut params, mut dereferenceable) = (Vec::new(), Vec::new());
    for (number, param) in (0..).zip(&function.params) {
        let ty = terms.ty(&param.ty);
        let (term, (conditions, _)) = (terms.leaf(Kind::Param(number), ty), Conditions::of(terms, ty, &param.attrs));
        let object = if param.attrs.has("noalias") { Object::NoAlias(number) } else { Object::Param(number) };
        let object = matches!(param.ty, Type::Ptr(_)).then_some(object);
        let mut known = Known { is_defined: conditions.is_defined, object, ..Known::default() };
        for filter in conditions.filters {
            match filter {
                Kind::Within(low, high) => known.range = Some((low, high)),
                Kind::Aligned(align) => known.align = Some(align),
                _ => {}
            }
        }
        if conditions.dereferenceable > 0 && !function.attrs.has("null_pointer_is_valid") {
            known.range = Some((1, 0));
        }
        dereferenceable.extend((conditions.dereferenceable > 0).then_some((term, conditions.dereferenceable)));
        terms.describe(term, known);
        params.push(term);
    }
    (params, dereferenceable)
}

/// The variables of a promoted local.
struct Promoted {
    /// By offset, each with its size and type.
    parts: BTreeMap<u64, (Var, u64, Ty)>,
    is_alive: Var,
}

/// Writes one side's pieces. Block `i` starts with piece `i`.
pub(super) struct Lowering<'l, 'a> {
    pub context: &'l mut Context<'a>,
    pub terms: &'l mut Terms,
    pub options: &'l Options,
    pub side: Side,
    pub function: &'a Function,
    /// A piece that catches an exception and throws it on, for calls that may have been invokes.
    pub bare_cleanup: Option<PieceId>,
    /// The target has locals and a `ptrtoaddr`. Then even an unused `ptrtoint` may be what lets others reach a local.
    pub takes_bare_addresses: bool,
    module: &'a Module,
    locals: &'l Locals,
    /// The values that are the same term wherever they are used.
    fixed: FxHashMap<ValueId, Term>,
    promoted: FxHashMap<usize, Promoted>,
    lookups: FxHashMap<ValueId, Lookup<'a>>,
    /// The phis' moves on the edge between two blocks.
    moves: FxHashMap<(BlockId, BlockId), Vec<(Var, Arg)>>,
    pieces: Vec<Piece>,
    current: PieceId,
    block: BlockId,
    variables: u32,
}

pub(super) fn variable(value: ValueId) -> Var {
    Var(value.0 + 1)
}

impl<'l, 'a> Lowering<'l, 'a> {
    fn new(
        context: &'l mut Context<'a>,
        terms: &'l mut Terms,
        options: &'l Options,
        side: Side,
        locals: &'l Locals,
        params: &[Term],
    ) -> Self {
        let crate::Unit { module, function } = context.units[side];
        let has = |test: fn(&Op) -> bool| context.units[Side::Tgt].function.insts().any(|inst| test(&inst.op));
        Lowering {
            takes_bare_addresses: has(|op| matches!(op, Op::Cast { op: CastOp::PtrToAddr, .. }))
                && has(|op| matches!(op, Op::Alloca { .. })),
            context,
            terms,
            options,
            side,
            function,
            bare_cleanup: None,
            module,
            locals,
            fixed: (0..).map(ValueId).zip(params.iter().copied()).collect(),
            promoted: FxHashMap::default(),
            lookups: FxHashMap::default(),
            moves: FxHashMap::default(),
            pieces: function.block_ids().map(|block| Piece { block: block.0, ..Piece::default() }).collect(),
            current: 0,
            block: BlockId(0),
            variables: function.values.len() as u32 + 1,
        }
    }

    fn program(mut self) -> Result<Program> {
        self.declare_locals();
        self.add_bare_cleanup()?;
        let is_reachable =
            self.function.block_ids().map(|block| self.context.is_reachable(self.side, block)).collect_vec();
        for (block, inst) in self.function.positions().map(|(at, inst)| (at.block, inst)) {
            if let (Op::Phi { incoming, .. }, Some(result)) = (&inst.op, inst.result) {
                for (value, from) in
                    incoming.iter().filter(|(_, from)| is_reachable[from.0 as usize]).unique_by(|(_, from)| from)
                {
                    let value = self.operand(value)?;
                    self.moves.entry((*from, block)).or_default().push((variable(result), value));
                }
            }
        }
        self.moves.values_mut().for_each(|moves| moves.sort_by_key(|one| one.0));
        for (number, block) in self.function.blocks.iter().enumerate().filter(|one| is_reachable[one.0]) {
            (self.current, self.block) = (number, BlockId(number as u32));
            let (phis, rest): (Vec<_>, Vec<_>) = block.insts.iter().partition(|inst| inst.op.is_phi());
            phis.into_iter().chain(rest).try_for_each(|inst| self.instruction(inst))?;
        }
        graph::concatenate(&mut self.pieces);
        let must_progress = must_progress(self.module, self.function, self.side)?;
        Ok(Program { pieces: loops::arrange(self.pieces, &must_progress)?, variables: self.variables as usize })
    }

    fn add_bare_cleanup(&mut self) -> Result<()> {
        let [before, after] = self
            .context
            .units
            .map(|unit| unit.function.insts().filter(|inst| matches!(inst.op, Op::Invoke { .. })).count());
        let pad = self.context.units[Side::Src].function.insts().find(|inst| matches!(inst.op, Op::LandingPad { .. }));
        let Some(pad) = pad.filter(|_| self.side == Side::Tgt && after < before) else { return Ok(()) };
        let value = ValueId(self.fresh().0 - 1);
        self.abandon();
        self.bare_cleanup = Some(self.current);
        let pad = Inst {
            result: Some(value),
            ty: pad.ty.clone(),
            ..Inst::void(Op::LandingPad { cleanup: true, clauses: Vec::new() })
        };
        calls::lower_event(self, &pad)?;
        calls::lower_event(self, &Inst::void(Op::Resume(Operand::local(pad.ty, value))))
    }

    fn declare_locals(&mut self) {
        for (index, local) in self.locals.all.iter().enumerate() {
            match &local.fate {
                Fate::Kept(number) => {
                    let ty = self.terms.ty(&Type::Ptr(self.context.layout.alloca_space()));
                    let term = self.terms.leaf(Kind::Local(*number), ty);
                    let range = (local.size > 0 && !self.context.null_is_valid()).then_some((1, 0));
                    let (align, size, object) = (Some(local.align), Some(local.size), Some(Object::Local(*number)));
                    self.terms.describe(term, Known { is_defined: true, range, align, size, object, content: None });
                    self.fixed.insert(local.value, term);
                }
                Fate::Promoted(parts) => {
                    let part = |part: &locals::Part| {
                        let ty = if let Some(ty) = &part.ty { self.terms.ty(ty) } else { self.terms.bytes(part.size) };
                        (part.start, (self.fresh(), part.size, ty))
                    };
                    let parts = parts.iter().map(part).collect();
                    let is_alive = self.fresh();
                    self.promoted.insert(index, Promoted { parts, is_alive });
                    self.set_life(index, !local.is_born_dead);
                }
            }
        }
    }

    /// Starts or ends the life of a promoted local.
    fn set_life(&mut self, local: usize, is_alive: bool) {
        let content = if is_alive || self.side == Side::Src { Kind::Undef } else { Kind::Poison };
        for (var, _, ty) in self.promoted[&local].parts.values().copied().collect_vec() {
            let content = self.terms.leaf(content, ty);
            self.push(Action::Copy(var), &[Arg::Term(content)]);
        }
        let flag = if is_alive { Terms::TRUE } else { Terms::FALSE };
        self.push(Action::Copy(self.promoted[&local].is_alive), &[Arg::Term(flag)]);
    }

    fn promoted_place(&self, pointer: &Operand) -> Option<(usize, u64)> {
        self.locals.place(pointer).filter(|(local, _)| self.promoted.contains_key(local))
    }

    /// Where an access goes. Demands that it is defined.
    pub fn spot(&mut self, pointer: &Operand, access: Access) -> Result<Spot> {
        if let Some((local, offset)) = self.promoted_place(pointer) {
            if self.side == Side::Tgt && access.how == Use::Write {
                self.push(Action::Demand(Need::True), &[Arg::Var(self.promoted[&local].is_alive)]);
            }
            return Ok(Spot::Promoted(local, offset));
        }
        let pointer = self.operand(pointer)?;
        self.push(Action::Demand(Need::Access(access)), &[pointer]);
        Ok(Spot::Memory(pointer, access))
    }

    pub fn part(&self, local: usize, offset: u64) -> Var {
        self.promoted[&local].parts[&offset].0
    }

    /// The parts of a promoted local in so many bytes: each one's distance from the spot, its size and its type.
    pub fn parts_at(&self, spot: Spot, size: u64) -> Option<Vec<(u64, u64, Ty)>> {
        let Spot::Promoted(local, start) = spot else { return None };
        let parts = self.promoted[&local].parts.range(start..start + size);
        Some(parts.map(|(offset, &(_, size, ty))| (offset - start, size, ty)).collect())
    }

    fn instruction(&mut self, inst: &'a Inst) -> Result<()> {
        if let Some((value, lookup)) = inst.result.zip(Lookup::of(self, inst)) {
            self.lookups.insert(value, lookup);
            return Ok(());
        }
        let local = inst.result.and_then(|value| self.locals.pointers.get(&value));
        match &inst.op {
            Op::Alloca { .. } if local.is_some() => {}
            Op::GetElementPtr { .. } | Op::Cast { .. }
                if local.is_some_and(|(local, _)| self.promoted.contains_key(local)) => {}
            Op::Call(call) if locals::is_lifetime_marker(call) && self.promoted_place(&call.args[0]).is_some() => {
                let starts = call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime.start"));
                self.promoted_place(&call.args[0]).into_iter().for_each(|(local, _)| self.set_life(local, starts));
            }
            Op::Call(call)
                if locals::is_bare_marker(call)
                    && call.args[0].value == Value::Poison
                    && call.arg_attrs[0].0.is_empty() => {}
            Op::Load { pointer, access } => self.load(inst, pointer, access)?,
            Op::Store { value, pointer, access } => self.store(inst, value, pointer, access)?,
            Op::Br(to) => self.stop(Stop::Jump, &[*to]),
            Op::CondBr { condition, then, otherwise } => {
                let value = self.operand(condition)?;
                self.stop(Stop::Branch { value, cases: vec![1] }, &[*then, *otherwise]);
            }
            Op::Switch { value, default, cases } if matches!(value.ty, Type::Int(..=64)) => {
                let case = |(case, to): &(Operand, BlockId)| case.as_u64().map(|case| (case, *to));
                let cases = cases
                    .iter()
                    .map(case)
                    .collect::<Option<Vec<_>>>()
                    .ok_or(Gap::Construct("a case that is no number"))?;
                let (cases, mut blocks): (Vec<_>, Vec<_>) = cases.into_iter().sorted().unzip();
                blocks.push(*default);
                let value = self.operand(value)?;
                self.stop(Stop::Branch { value, cases }, &blocks);
            }
            Op::Unreachable => {}
            _ if operations::lower(self, inst)? => {}
            _ => match Transfer::of(&self.context.layout, inst, self.context.null_is_valid()) {
                Some(transfer) => transfers::lower(self, inst, &transfer)?,
                None => calls::lower_event(self, inst)?,
            },
        }
        Ok(())
    }

    /// The access, if it is plain and all its metadata has a meaning here. Adds what that says of the value.
    fn plain_access(
        &mut self,
        inst: &Inst,
        how: Use,
        ty: &Type,
        manner: &Manner,
        conditions: &mut Conditions,
    ) -> Result<Option<Access>> {
        let value_ty = self.terms.ty(ty);
        // An access group means something only to a loop with parallel accesses, which the target may not have.
        let mut others = inst
            .metadata
            .iter()
            .filter(|one| !is_hint(one) && !Tags::KINDS.contains(&&*one.kind) && &*one.kind != "llvm.access.group");
        let is_understood =
            others.all(|one| how == Use::Read && conditions.add_attachment(self.terms, value_ty, self.module, one));
        let layout = &self.context.layout;
        if !is_understood
            || manner.volatile
            || manner.atomic.is_some()
            || !ty.has_fixed_size()
            || layout.store_size(ty) == 0
        {
            return Ok(None);
        }
        let (size, align) = (layout.store_size(ty), manner.align.unwrap_or_else(|| layout.abi_align(ty)));
        Ok(Some(Access {
            how,
            size,
            align,
            tag: self.context.tags.of(&mut self.context.nodes, self.side, &inst.metadata)?,
        }))
    }

    fn load(&mut self, inst: &'a Inst, pointer: &Operand, manner: &Manner) -> Result<()> {
        let mut conditions = Conditions::default();
        let Some(access) = self.plain_access(inst, Use::Read, &inst.ty, manner, &mut conditions)? else {
            return calls::lower_event(self, inst);
        };
        let ty = self.terms.ty(&inst.ty);
        let loaded = match pointer.as_local().and_then(|value| self.lookups.get(&value)) {
            Some(&lookup) => lookup.load(self, &inst.ty, access)?,
            None => {
                let spot = self.spot(pointer, access)?;
                transfers::load(self, spot, access.size, &inst.ty)
            }
        };
        let value = self.restrict(loaded, ty, &conditions, &Conditions::default());
        self.define(inst, value);
        Ok(())
    }

    fn store(&mut self, inst: &'a Inst, value: &Operand, pointer: &Operand, manner: &Manner) -> Result<()> {
        let Some(access) = self.plain_access(inst, Use::Write, &value.ty, manner, &mut Conditions::default())? else {
            return calls::lower_event(self, inst);
        };
        let (stored, spot) = (self.operand(value)?, self.spot(pointer, access)?);
        transfers::store(self, spot, access.size, &value.ty, stored);
        Ok(())
    }

    /// The value under its `own` conditions and those that a declaration `shared` by both sides adds. The target need not
    /// show that it meets the shared ones: they are part of an event that the source makes too.
    pub fn restrict(&mut self, value: Arg, ty: Ty, own: &Conditions, shared: &Conditions) -> Arg {
        let all = own.clone().and(shared);
        let filtered = all.filters.iter().fold(value, |value, &filter| self.apply(Head::plain(filter, ty), &[value]));
        if !all.is_defined {
            return filtered;
        }
        if self.side == Side::Src || all != Conditions::default().and(shared) {
            if all.dereferenceable > 0 && (self.side == Side::Src || own.dereferenceable > shared.dereferenceable) {
                let access = Access { how: Use::Dereferenceable, size: all.dereferenceable, align: 1, tag: Tags::NONE };
                self.push(Action::Demand(Need::Access(access)), &[value]);
            }
            self.push(Action::Demand(Need::Defined), &[filtered]);
        }
        value
    }

    pub fn operand(&mut self, operand: &Operand) -> Result<Arg> {
        match &operand.value {
            Value::Local(_) if self.promoted_place(operand).is_some() => {
                Err(Gap::Construct("an odd access to a local"))
            }
            Value::Local(value) => {
                Ok(self.fixed.get(value).map_or(Arg::Var(variable(*value)), |&term| Arg::Term(term)))
            }
            _ => self.constant(operand).map(Arg::Term),
        }
    }

    pub fn constant(&mut self, operand: &Operand) -> Result<Term> {
        if self.context.names_table(self.side, operand) {
            return Err(Gap::Construct("an odd access to a new table"));
        }
        match &operand.value {
            Value::Metadata(node) => {
                let (Meta(number), ty) = (self.context.nodes.of(self.side, node)?, self.terms.ty(&operand.ty));
                Ok(self.terms.leaf(Kind::Note(number), ty))
            }
            Value::Global(name) => {
                let term = self.terms.constant(operand);
                let known = self.global(name);
                self.terms.describe(term, known);
                Ok(term)
            }
            Value::Expr(op) => {
                Ok(operations::constant_address(self, op)?.unwrap_or_else(|| self.terms.constant(operand)))
            }
            _ => Ok(self.terms.constant(operand)),
        }
    }

    /// The target's global, where it has one, is the source's with perhaps more alignment.
    fn global(&self, name: &tv_parser::ir::Name) -> Known {
        let mut known = Known { is_defined: true, ..Known::default() };
        let is_there = |keywords: &[tv_parser::ir::Name]| !keywords.iter().any(|word| &**word == "extern_weak");
        let range = (!self.context.null_is_valid()).then_some((1, 0));
        let used = self.context.is_named_by_target(name).then(|| self.context.named(Side::Tgt, name)).flatten();
        match used.or_else(|| self.context.named(Side::Src, name)) {
            Some(Named::Global(global))
                if matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant)
                    && global.metadata.iter().all(is_hint) =>
            {
                let is_constant = global.kind == GlobalKind::Constant;
                known.object = Some(if is_constant { Object::Constant } else { Object::Variable(name.clone()) });
                if is_there(&global.keywords) && !global.keywords.iter().any(|word| word.starts_with("thread_local")) {
                    let size = global.ty.has_fixed_size().then(|| self.context.layout.alloc_size(&global.ty));
                    let is_final = |word: &tv_parser::ir::Name| ["private", "internal"].contains(&&**word);
                    let is_own = global.keywords.iter().any(is_final)
                        && !global.keywords.iter().any(|word| &**word == "externally_initialized");
                    known.content = global.init.clone().filter(|_| is_constant && is_own && size.is_some());
                    (known.range, known.align, known.size) = (range, global.align, size.filter(|&size| size < 1 << 31));
                }
            }
            Some(Named::Function(function)) if is_there(&function.keywords) => known.range = range,
            _ => {}
        }
        known
    }

    pub fn fresh(&mut self) -> Var {
        self.variables += 1;
        Var(self.variables - 1)
    }

    pub fn push(&mut self, action: Action, args: &[Arg]) {
        self.pieces[self.current].statements.push(Statement { action, args: args.into() });
    }

    pub fn apply(&mut self, head: Head, args: &[Arg]) -> Arg {
        let dest = self.fresh();
        self.push(Action::Apply(dest, head), args);
        Arg::Var(dest)
    }

    pub fn define(&mut self, inst: &Inst, value: Arg) {
        inst.result.into_iter().for_each(|result| self.push(Action::Copy(variable(result)), &[value]));
    }

    /// Ends the piece with an event that is no terminator, and goes on in a new one. `unwind` is a second exit.
    pub fn pause(&mut self, event: Event, unwind: Option<Exit>) {
        let next = self.pieces.len();
        self.pieces.push(Piece { block: self.block.0, ..Piece::default() });
        let exits = [Exit { to: next, moves: Vec::new() }].into_iter();
        let exits = exits.chain(unwind).collect();
        (self.pieces[self.current].stop, self.pieces[self.current].exits) = (Stop::Event(Rc::new(event)), exits);
        self.current = next;
    }

    /// What follows cannot be reached.
    pub fn abandon(&mut self) {
        self.current = self.pieces.len();
        self.pieces.push(Piece { block: self.block.0, ..Piece::default() });
    }

    /// Ends the block.
    pub fn stop(&mut self, stop: Stop, blocks: &[BlockId]) {
        let exits = blocks.iter().map(|&block| self.exit(block)).collect();
        (self.pieces[self.current].stop, self.pieces[self.current].exits) = (stop, exits);
    }

    pub fn exit(&self, to: BlockId) -> Exit {
        Exit { to: to.0 as usize, moves: self.moves.get(&(self.block, to)).cloned().unwrap_or_default() }
    }
}
