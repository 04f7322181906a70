//! Blocks, phis and terminators.

use std::mem::take;

use itertools::Itertools;
use tv_parser::ir::{BlockId, Clause, Flags, Inst, Op, Operand, Type, Value as Written};
use tv_term::{Bias, Term};

use super::Executor;
use crate::annotations::effects::May;
use crate::behaviour::{Entry, Traced};
use crate::ops;
use crate::plan::Item;
use crate::promise::{Breach, Promise};
use crate::run::guide::Computed;
use crate::run::paths::{Edge, State};
use crate::step::{At, Result, Unsupported};
use crate::value::{Scalar, Value};

/// How many computed values are kept as candidates for choices.
const MAX_COMPUTED: usize = 4096;

/// The opcode, with the flags that can make its result poison.
fn with_flags(op: &Op) -> String {
    let shown = |&&(name, flag): &&(&str, Flags)| {
        let is_implied = name == "nusw" && op.flags().has(Flags::INBOUNDS);
        let is_poisonous = flag.0 & Flags::FAST.0 == 0 || flag == Flags::NNAN || flag == Flags::NINF;
        op.flags().0 & flag.0 == flag.0 && is_poisonous && !is_implied
    };
    let set = Flags::KEYWORDS.iter().filter(shown).map(|&(name, _)| name);
    [op.opcode()].into_iter().chain(set).join(" ")
}

impl<'t> Executor<'_, '_, 't> {
    /// Runs the current frame from its entry, in the current state.
    pub(super) fn run_body(&mut self) -> Result<()> {
        let plan = self.run.frame.plan.clone();
        self.run.frame.parameter_poison = take(&mut self.run.poison_reasons);
        self.run.frame.incoming[0].push(Edge { state: self.run.state.clone(), values: Vec::new() });
        self.run_items(&plan.order)
    }

    pub(super) fn run_items(&mut self, items: &[Item]) -> Result<()> {
        items.iter().try_for_each(|&item| match item {
            Item::Block(block) => self.run_block(block),
            Item::Loop(index) => self.run_loop(index),
        })
    }

    fn run_block(&mut self, block: BlockId) -> Result<()> {
        let edges = take(&mut self.run.frame.incoming[block.0 as usize]);
        let forwarded = self.forward(block, &edges)?;
        let Some(Edge { state, values }) = self.run.merge(edges) else { return Ok(()) };
        self.run.state = state;
        self.run.enter_strand(block);
        if self.run.frame.depth == 0 {
            self.run.out.entries.push(Entry { block, guard: self.run.state.guard, step: self.run.steps });
        }
        let plan = self.run.frame.plan.clone();
        let mut carried = values.into_iter();
        for (index, &inst) in plan.blocks[block.0 as usize].iter().enumerate() {
            if self.run.state.guard == Term::FALSE {
                break;
            }
            self.begin(inst, block, index)?;
            let (guard, at) = (self.run.state.guard, self.run.at);
            let mut value = match &inst.op {
                Op::Phi { flags, .. } => ops::fast_math(
                    self.run,
                    flags.without(Flags::REWRITING),
                    &inst.ty,
                    carried.next().unwrap_or_default(),
                )?,
                Op::Br(_) if forwarded => return Ok(()),
                Op::Other(other) if &*other.opcode == "catchswitch" => {
                    self.record(inst, block, guard, carried.next().unwrap_or_default());
                    return self.catch_switch(inst, block);
                }
                op if op.is_terminator() => {
                    self.record(inst, block, guard, Value::new());
                    self.terminate(inst, block)?;
                    // The attributes of the result are applied only now.
                    let reasons = take(&mut self.run.poison_reasons);
                    self.run.out.trace.last_mut().into_iter().for_each(|last| last.poison.extend(&reasons));
                    return Ok(());
                }
                Op::LandingPad { cleanup, clauses } => self.landing_pad(&inst.ty, *cleanup, clauses, carried.next())?,
                Op::Other(pad) if pad.opcode.ends_with("pad") => self.funclet_pad(inst, carried.next())?,
                _ => self.instruction(inst)?,
            };
            self.run.at = at;
            self.review(inst, &mut value)?;
            self.record(inst, block, guard, value);
            let thrown = take(&mut self.run.thrown);
            self.run.frame.unwinds.extend(thrown.into_iter().map(|edge| (edge, at)));
        }
        Ok(())
    }

    fn begin(&mut self, inst: &Inst, block: BlockId, index: usize) -> Result<()> {
        if self.run.w.tick() {
            return Err(Unsupported(String::new()));
        }
        self.as_thread(|thread| thread.before_step(inst)).transpose()?;
        self.run.steps += 1;
        self.run.at = At { span: inst.span, step: self.run.steps };
        self.run.frame.position = (block.0, index);
        (self.run.names, self.run.pure_calls) = (0, 0);
        if self.run.env.focus.launders {
            self.accesses().note_unlaundered(inst)?;
        }
        self.accesses().note_metadata(inst)
    }

    /// Lets the guide see an instruction's value, and change it.
    fn review(&mut self, inst: &Inst, value: &mut Value) -> Result<()> {
        let inexact = std::mem::replace(&mut self.run.inexact, Term::FALSE);
        let Some(result) = inst.result.filter(|_| self.run.guide.reviews()) else { return Ok(()) };
        let is_arithmetic = matches!(inst.ty.scalar(), Type::Float(_)) && !inst.op.is_phi();
        let written = inst.op.call().map_or_else(|| inst.op.operands().into_vec(), |call| call.args.iter().collect());
        let operands = written.into_iter().take(if is_arithmetic { 3 } else { 0 });
        let operands = operands.map(|operand| self.memory.operand(self.run, operand)).collect::<Result<_>>()?;
        let (function, trips) = (self.run.frame.plan.function, self.run.frame.trips.clone());
        let name = (self.run.frame.depth == 0).then(|| &function.values[result.0 as usize]);
        self.run.ask(|guide, w, here| {
            guide.review(w, here, Computed { inst, name, trips: &trips, operands, inexact }, value)
        });
        Ok(())
    }

    /// Gives the instruction's register its value.
    pub(super) fn record(&mut self, inst: &Inst, block: BlockId, guard: Term, mut value: Value) {
        if self.run.w.has_undef(&value) {
            for scalar in &mut value {
                if let Some(opaque) = self.run.w.contain(*scalar) {
                    self.run.approximate_if(Term::TRUE, "a value that depends on many uses of undef");
                    *scalar = opaque;
                }
            }
        }
        if self.run.out.computed.len() < MAX_COMPUTED {
            self.run.out.computed.extend(value.iter().map(|scalar| scalar.bits));
        }
        if self.run.w.setup.trace {
            let function = self.run.frame.plan.function;
            let operands = inst.op.operands().into_iter().filter_map(Operand::as_local);
            let (t, frame) = (self.run.t, &self.run.frame);
            let used =
                operands.clone().map(|operand| operand.0 as usize).filter(|&index| index < function.params.len());
            let parameters = used.cartesian_product(&frame.parameter_poison).map(|(index, &(when, why))| {
                (t.and(when, t.any(frame.values[index].iter().map(|scalar| scalar.poison))), why, index)
            });
            let parameters = parameters.collect();
            let mut memory = Vec::new();
            if inst.op.access().is_some() || inst.op.call().is_some() {
                let regions =
                    self.run.out.objects.iter().zip(&self.run.state.regions).filter(|(one, _)| !one.is_local());
                memory.extend(regions.filter_map(|(object, region)| Some((object.id, region.as_ref()?.node))));
            }
            self.run.out.trace.push(Traced {
                guard,
                at: self.run.at,
                opcode: with_flags(&inst.op),
                block: function.block(block).name.clone(),
                name: inst.result.map(|result| function.values[result.0 as usize].clone()),
                ty: inst.ty.clone(),
                value: value.clone(),
                operands: operands.filter_map(|operand| self.run.frame.steps[operand.0 as usize]).collect(),
                poison: take(&mut self.run.poison_reasons),
                parameters,
                depth: self.run.frame.depth,
                function: function.name.clone(),
                memory,
            });
        }
        if let Some(result) = inst.result {
            self.run.frame.values[result.0 as usize] = value;
            self.run.frame.steps[result.0 as usize] = Some(self.run.at.step);
        }
    }

    fn terminate(&mut self, inst: &'t Inst, block: BlockId) -> Result<()> {
        let t = self.run.t;
        match &inst.op {
            Op::Br(to) => self.branch(block, *to, Term::TRUE),
            Op::CondBr { condition, then, otherwise } => {
                let condition = self.memory.operand(self.run, condition)?[0];
                let taken = self.run.defined(condition, Term::TRUE, "branches on").bits;
                self.run.out.branches.push(taken);
                self.memory.publish_branch(self.run, taken)?;
                if then == otherwise {
                    return self.branch(block, *then, Term::TRUE);
                }
                self.branch(block, *then, taken)?;
                self.branch(block, *otherwise, t.not(taken))
            }
            Op::Switch { value, default, cases } => {
                let value = self.memory.operand(self.run, value)?[0];
                let value = self.run.defined(value, Term::TRUE, "switches on").bits;
                self.memory.publish_branch(self.run, value)?;
                // A chain of tests, so that a switch has the same terms as the branches that it replaces.
                let mut by_target = cases.iter().into_group_map_by(|case| case.1);
                for to in cases.iter().map(|case| case.1).filter(|to| to != default) {
                    let Some(same) = by_target.remove(&to) else { continue };
                    let tests =
                        same.into_iter().map(|case| Ok(t.eq(value, self.memory.operand(self.run, &case.0)?[0].bits)));
                    let taken = t.any(tests.collect::<Result<Vec<_>>>()?);
                    self.branch(block, to, taken)?;
                    self.run.narrow(t.not(taken));
                }
                self.branch(block, *default, Term::TRUE)
            }
            Op::Ret(operand) => {
                let value = operand
                    .as_ref()
                    .map(|operand| self.memory.operand(self.run, operand))
                    .transpose()?
                    .unwrap_or_default();
                let value = self.returning(value)?;
                self.run.frame.returns.push((Edge { state: self.run.state.clone(), values: vec![value] }, self.run.at));
                Ok(())
            }
            Op::Invoke { call, normal, unwind } => {
                let (guard, at) = (self.run.state.guard, self.run.at);
                let value = self.call(inst, call)?;
                self.run.at = at;
                self.run.out.trace.retain(|traced| traced.at.step != at.step);
                self.record(inst, block, guard, value);
                for Edge { state, values } in take(&mut self.run.thrown) {
                    self.send(block, *unwind, state, values)?;
                }
                self.branch(block, *normal, Term::TRUE)
            }
            Op::CallBr { call, fallthrough, indirect } => {
                self.call_and_branch(inst, call, block, *fallthrough, indirect)
            }
            Op::Resume(operand) => {
                let fields = self.memory.operand(self.run, operand)?;
                for field in fields.iter().skip(1) {
                    let given = self.selectors.iter().filter(|&&selector| t.width(selector) == t.width(field.bits));
                    let is_given = t.and(t.any(given.map(|&selector| t.eq(selector, field.bits))), t.not(field.poison));
                    self.run.rely(t.not(is_given), Promise::Selector, &[fields[0].bits, field.bits, field.poison]);
                }
                let exception = match fields.first() {
                    Some(first) => {
                        Scalar::new(t.zext_or_trunc(first.bits, self.run.env.address_bits())).poison_if(t, first.poison)
                    }
                    None => return Err(Unsupported("`resume` of an empty value".into())),
                };
                let edge = Edge { state: self.run.state.clone(), values: vec![Value::from_elem(exception, 1)] };
                self.run.frame.unwinds.push((edge, self.run.at));
                Ok(())
            }
            Op::Detach { .. } | Op::Reattach { .. } | Op::Sync { .. } => {
                let next = self.tapir(&inst.op, block)?;
                self.branch(block, next, Term::TRUE)
            }
            Op::Unreachable => {
                self.run.undefined_if(Term::TRUE, "is reached");
                Ok(())
            }
            op => match op.opcode() {
                "indirectbr" => self.indirect_branch(op, block),
                "cleanupret" => self.cleanup_return(op, block),
                "catchret" => self.catch_return(inst, block),
                opcode => Err(Unsupported(format!("the `{opcode}` instruction"))),
            },
        }
    }

    /// Leaves `from` for `to` where `condition` holds.
    pub(crate) fn branch(&mut self, from: BlockId, to: BlockId, condition: Term) -> Result<()> {
        if condition == Term::FALSE {
            return Ok(());
        }
        let state = self.run.narrowed(self.run.state.clone(), condition);
        self.send(from, to, state, Vec::new())
    }

    /// Sends each edge on by itself if the block only forwards it, so that such blocks do not show in the terms.
    fn forward(&mut self, block: BlockId, edges: &[Edge]) -> Result<bool> {
        let plan = self.run.frame.plan.clone();
        let insts = &plan.blocks[block.0 as usize];
        let (Op::Br(to), phis) = (&plan.terminator(block).op, &insts[..insts.len() - 1]) else { return Ok(false) };
        let plain = phis.iter().all(|inst| inst.op.is_phi() && inst.op.flags() == Flags::NONE);
        if edges.len() < 2
            || !plain
            || self.run.w.setup.trace
            || insts.iter().any(|inst| inst.metadata.iter().any(|node| &*node.kind != "dbg"))
        {
            return Ok(false);
        }
        for edge in edges {
            for (phi, value) in phis.iter().filter_map(|phi| phi.result).zip(&edge.values) {
                self.run.frame.values[phi.0 as usize] = value.clone();
            }
            self.send(block, *to, edge.state.clone(), Vec::new())?;
        }
        Ok(true)
    }

    /// Puts a state on the edge from `from` to `to`, with the values of the phis there and then `extra`.
    pub(super) fn send(&mut self, from: BlockId, to: BlockId, state: State, extra: Vec<Value>) -> Result<()> {
        if state.guard == Term::FALSE {
            return Ok(());
        }
        let plan = self.run.frame.plan.clone();
        let mut values = Vec::new();
        for phi in plan.phis(to) {
            let Op::Phi { incoming, .. } = &phi.op else { continue };
            let (operand, _) = incoming.iter().find(|(_, block)| *block == from).expect("verified phis are complete");
            values.push(self.memory.operand(self.run, operand)?);
        }
        values.extend(extra);
        self.run.frame.incoming[to.0 as usize].push(Edge { state, values });
        Ok(())
    }

    /// The first field is the exception; the others are what the personality function makes of it and the clauses.
    fn landing_pad(&mut self, ty: &Type, cleanup: bool, clauses: &[Clause], exception: Option<Value>) -> Result<Value> {
        let t = self.run.t;
        let exception = exception.ok_or_else(|| Unsupported("a landing pad without an exception".into()))?[0];
        let function = self.run.frame.plan.function;
        let catches_all = |clause: &Clause| matches!(clause, Clause::Catch(operand) if operand.value == Written::Null);
        if self.run.activations[0].limits().contains(May::UNWIND)
            && self.run.frame.depth == 0
            && !clauses.iter().any(catches_all)
        {
            self.run.breach(0, Breach::Catching, Term::TRUE, None);
        }
        let cleanup = if cleanup && !clauses.iter().any(catches_all) { "cleanup " } else { "" };
        let clauses = clauses.iter().map(|clause| match clause {
            Clause::Catch(operand) => format!("catch {}", function.display_operand(operand)),
            Clause::Filter(operand) => format!("filter {}", function.display_operand(operand)),
        });
        let clauses = clauses.collect_vec().join(" ");
        if clauses.is_empty() {
            // A callee's pad is also entered for what its caller catches.
            self.run.rely(t.bool(self.run.frame.depth == 0), Promise::CleansUp, &[exception.bits]);
        } else {
            let promise = Promise::Clauses(format!("{cleanup}{clauses}"));
            self.run.exceed_if(Term::TRUE, promise.to_string());
            self.run.rely(Term::TRUE, promise, &[exception.bits]);
        }
        let mut field = 0;
        self.run.build_value(ty, &mut |x, leaf| {
            field += 1;
            let width = x.width_of(leaf)?;
            let bits = match field {
                1 => t.zext_or_trunc(exception.bits, width),
                _ => x.w.input(&format!("selector.{field}:{width} {clauses}"), &[exception.bits], width, Bias::Small),
            };
            self.selectors.extend((field > 1).then_some(bits));
            let provenance = match leaf {
                Type::Ptr(_) => x.w.outside_provenance("exception.block", &[exception.bits]),
                _ => Term::FALSE,
            };
            Ok(Scalar { bits, poison: exception.poison, provenance })
        })
    }
}
