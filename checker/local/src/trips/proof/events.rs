//! The start of the two functions, and the events that they pass together.
//!
//! An event is a black box. If the same instruction gets operands and a memory that refine, then whatever it does in the
//! target it may do in the source.

use itertools::Itertools;
use tv_integers::Cond;
use tv_parser::ir::{Attributes, BlockId, Inst, Op, Type, Value, ValueId};

use super::{Path, Paths, Proof, Step};
use crate::tag::Tags;
use crate::trips::machine::{Cursor, Known, Lanes, Object};
use crate::trips::text::Conditions;
use crate::{Result, Side};

/// The instruction without its operands and blocks.
fn shape(op: &Op) -> Op {
    let mut op = op.clone();
    op.operands_mut().into_iter().for_each(|operand| operand.value = Value::Poison);
    op.map_blocks(|_| BlockId(0));
    op
}

impl<'m, 'a> Proof<'m, 'a> {
    pub(super) fn start(&mut self) -> Result<Path<'m>> {
        let (memory, mut known) = (self.machine.any_memory(), Known::default());
        let mut cursor = Cursor {
            block: BlockId(0),
            event: None,
            from: None,
            is_back: false,
            registers: Default::default(),
            memory,
        };
        for (number, param) in (0..).zip(&self.machine.texts[Side::Src].function.params) {
            let lanes = self.given(&mut known, &param.ty, &[&param.attrs])?;
            if param.ty == Type::Ptr(0) {
                let object = if param.attrs.has("noalias") { Object::NoAlias } else { Object::Param };
                self.machine.objects.insert(self.machine.values[lanes[0]].object, object);
            }
            cursor.registers.insert(ValueId(number), lanes);
        }
        Ok(Path { sides: [cursor.clone(), cursor], known, laps: Vec::new(), count: None, lead: 0, unpaired: 0 })
    }

    /// A value from outside, with what these attributes say of it.
    fn given(&mut self, known: &mut Known, ty: &Type, attributes: &[&Attributes]) -> Result<Lanes> {
        let all = attributes.iter().map(|own| Conditions::of(ty, own).0).collect_vec();
        let is_defined =
            all.iter().any(|one| one.is_defined) || attributes.iter().any(|own| own.int("dereferenceable") > Some(0));
        let sorts = self.machine.sorts(ty)?;
        let lanes: Lanes =
            sorts.into_iter().map(|sort| self.machine.values.symbol(sort, None, is_defined, !is_defined)).collect();
        for conditions in all {
            let restricted = self.machine.restrict(known, lanes.clone(), conditions);
            for (&plain, &narrow) in lanes.iter().zip(restricted.iter()) {
                let mut c = self.machine.with(known);
                let [plain, narrow] = [plain, narrow].map(|value| c.values[value].poison);
                let is_within = c.algebra().or(plain, !narrow);
                c.assume(is_within);
            }
        }
        Ok(lanes)
    }

    /// The instruction that the side is at.
    pub(super) fn instruction(&self, path: &Path<'m>, side: Side) -> &'a Inst {
        let cursor = &path.sides[side];
        self.machine.texts[side].at((cursor.block, cursor.event.unwrap_or(0))).0
    }

    fn is_same_event(&mut self, insts: [&Inst; 2]) -> Result<bool> {
        let context = &mut *self.machine.context;
        let [ours, theirs] = Side::BOTH.map(|side| {
            let others = insts[side]
                .metadata
                .iter()
                .filter(|one| !Tags::KINDS.contains(&&*one.kind) && &*one.kind != "llvm.loop");
            let notes = context.nodes.attachments(side, others)?;
            Ok((notes, context.tags.of(&mut context.nodes, side, &insts[side].metadata)?))
        });
        let ((ours, src), (theirs, tgt)) = (ours?, theirs?);
        if matches!(insts[0].op, Op::Alloca { .. }) {
            let [before, after] = Side::BOTH.map(|side| self.machine.texts[side].is_born_dead(insts[side]));
            if after != Some(false) && before != Some(true) {
                return Ok(false);
            }
        }
        let is_alike = insts[0].ty == insts[1].ty && shape(&insts[0].op) == shape(&insts[1].op);
        // What a callee's declaration says counts only in a call that names it.
        let [before, after] = insts.map(|inst| inst.op.call().and_then(|call| call.callee_name()));
        Ok(is_alike && before == after && ours == theirs && context.tags.implies(src, tgt))
    }

    pub(super) fn event(&mut self, path: &mut Path<'m>) -> Step<Paths<'m>> {
        let insts = Side::BOTH.map(|side| self.instruction(path, side));
        if !self.is_same_event(insts)? {
            return self.stuck(path, "the events differ", insts[Side::Tgt].op.opcode().to_owned());
        }
        let call = insts[Side::Src].op.call();
        let callee = call.and_then(|call| self.machine.context.callee(Side::Src, call));
        for (index, (src, tgt)) in insts[0].op.operands().into_iter().zip(insts[1].op.operands()).enumerate() {
            let ours = self.machine.operand(Side::Src, &path.sides[Side::Src], src)?;
            let theirs = self.machine.operand(Side::Tgt, &path.sides[Side::Tgt], tgt)?;
            let is_result =
                matches!(insts[0].op, Op::Ret(_)) && self.machine.texts[Side::Src].function.ret_attrs.has("noundef");
            let is_defined = call.and_then(|call| call.arg_attrs.get(index)).is_some_and(|own| own.has("noundef"));
            let is_marked = call.is_some_and(|call| self.machine.context.marks(Side::Src, call, index));
            // What leaves the function refines lane by lane.
            let is_own = call.map_or(!insts[0].op.is_terminator(), |call| {
                call.callee_name().is_some_and(|name| name.starts_with("llvm."))
            });
            self.machine.correlation.is_seen |= is_own && ours.len() > 1;
            // One use of an operand may decide several lanes of the result.
            let lanes = self.machine.sorts(&insts[0].ty)?.len();
            let is_lanewise = ours.len() == lanes
                && matches!(
                    insts[0].op,
                    Op::Binary { .. } | Op::Select { .. } | Op::GetElementPtr { .. } | Op::Cast { .. }
                );
            let spreads = is_own && lanes > 1 && !is_lanewise;
            for (&src, &tgt) in ours.iter().zip(theirs.iter()) {
                if spreads && !self.machine.values.is_solid(&mut path.known, Cond::TRUE, src) {
                    self.machine.correlation.is_made = true;
                }
                if is_result || is_defined {
                    self.machine.demand_defined(&mut path.known, Side::Src, Cond::TRUE, src);
                }
                let mut c = self.machine.with(&mut path.known);
                if is_marked && src != tgt && !c.is_defined(src) {
                    return self.stuck(path, "an operand may be poison in the source alone", String::new());
                }
                if !c.refines(src, tgt) {
                    let goal = [src, tgt].map(|value| self.machine.values.show(value)).join(" => ");
                    return self.stuck(path, "an operand differs", goal);
                }
            }
        }
        self.settle(path)?;
        let may_stay = |call| {
            let is_intrinsic = callee.is_none() && self.machine.context.declaration(Side::Src, call).is_some();
            let has = |name| self.machine.context.call_has(Side::Src, call, name);
            has("noreturn") || !is_intrinsic && !has("willreturn")
        };
        if matches!(insts[Side::Src].op, Op::Ret(_) | Op::Resume(_)) || call.is_some_and(may_stay) {
            self.is_meaningful = self.is_meaningful || !self.is_unreachable(path);
            if call.is_none() {
                return Ok(Vec::new());
            }
        }
        let mut path = path.clone();
        self.pass(&mut path);
        let attributes =
            call.iter().map(|call| &call.ret_attrs).chain(callee.map(|callee| &callee.ret_attrs)).collect_vec();
        let result = match insts[Side::Src].op {
            Op::Alloca { .. } => {
                let local = self.machine.values.symbol(self.machine.sorts(&insts[Side::Src].ty)?[0], None, true, false);
                self.machine.objects.insert(self.machine.values[local].object, Object::Local);
                [local].into()
            }
            _ => self.given(&mut path.known, &insts[Side::Src].ty, &attributes)?,
        };
        for side in Side::BOTH {
            path.sides[side].registers.extend(insts[side].result.map(|value| (value, result.clone())));
        }
        let [ours, theirs] = insts.map(|inst| inst.op.successors());
        let edges = ours.into_iter().zip(theirs).map(|(src, tgt)| [Some(src), Some(tgt)]);
        let edges = edges.pad_using(1, |_| [None; 2]);
        edges.map(|edges| self.advance(path.clone(), edges)).flatten_ok().collect()
    }

    /// Forgets what an event may have changed.
    pub(super) fn pass(&mut self, path: &mut Path<'m>) {
        let memory = self.machine.any_memory();
        path.sides.iter_mut().for_each(|cursor| cursor.memory = memory);
        path.known.accesses.clear();
        path.known.forget_choices();
    }
}
