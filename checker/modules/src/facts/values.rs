//! The values that each instruction of one function may give, and the blocks that may run: conditional constant
//! propagation (Wegman and Zadeck, 1991) over intervals, with the conditions that dominate each use.
//!
//! A fact holds unless the value is poison. Undef counts as all that it may be.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    Attribute, Attributes, BinaryOp, BlockId, Call, CastOp, Flags, Function, Inst, IntPredicate, Metadata, Op, Operand,
    Type, Value, ValueId,
};
use tv_parser::{Cfg, Dominators, Position};

use super::indexed::{Indexed, calls, each_leaf, has_word, may_be_null};
use super::ints::{Ints, negated, swapped};

const MOST_CONSTANTS: usize = 8;
/// A phi that has grown so often may be anything.
const MOST_GROWTH: u8 = 8;
/// So many conditions on one value are kept.
const MOST_GUARDS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fact {
    /// No value but poison.
    Nothing,
    /// Undef in every bit.
    Undef,
    /// That, or this constant.
    UndefOr(Operand),
    Ints(Ints),
    /// One of these pointers or floating-point numbers.
    Among(Vec<Operand>),
    NonNull,
    Fields(Vec<Fact>),
    Any,
}

impl Fact {
    pub fn of_constant(indexed: &Indexed, constant: &Operand) -> Fact {
        let mut is_fixed = true;
        each_leaf(constant, &mut |leaf| {
            is_fixed &= match leaf {
                Value::Global(name) => !has_word(indexed.keywords(name), "thread_local"),
                leaf => matches!(leaf, Value::Bits(_) | Value::WideBits(_) | Value::Null | Value::Zero),
            }
        });
        match (&constant.ty, &constant.value) {
            (_, Value::Poison) => Fact::Nothing,
            (_, Value::Undef) => Fact::Undef,
            (&Type::Int(width @ ..=64), _) => constant.as_u64().map_or(Fact::Any, |it| Fact::of(Ints::only(width, it))),
            (Type::Struct(_), Value::Aggregate(fields)) => {
                Fact::Fields(fields.iter().map(|field| Fact::of_constant(indexed, field)).collect())
            }
            (Type::Ptr(_) | Type::Float(_), _) if is_fixed => Fact::Among(vec![constant.clone()]),
            _ => Fact::Any,
        }
    }

    fn of(ints: Ints) -> Fact {
        if ints.is_empty() { Fact::Nothing } else { Fact::Ints(ints) }
    }

    pub fn ints(&self, ty: &Type) -> Option<Ints> {
        let &Type::Int(width @ ..=64) = ty else { return None };
        Some(match self {
            Fact::Ints(ints) => ints.clone(),
            Fact::Nothing => Ints::wrapped(width, []),
            _ => Ints::full(width),
        })
    }

    /// A constant that refines each of its values.
    pub fn constant(&self, ty: &Type) -> Option<Operand> {
        match (self, ty) {
            (Fact::Ints(ints), _) => Some(Operand { ty: ty.clone(), value: Value::Bits(ints.single()?) }),
            (Fact::Undef, _) => Some(Operand { ty: ty.clone(), value: Value::Undef }),
            (Fact::UndefOr(constant), _) => Some(constant.clone()),
            (Fact::Among(all), _) if all.len() == 1 => Some(all[0].clone()),
            (Fact::Fields(fields), Type::Struct(record)) => {
                let fields = fields.iter().zip(&record.fields).map(|(fact, ty)| fact.constant(ty));
                Some(Operand { ty: ty.clone(), value: Value::Aggregate(fields.collect::<Option<_>>()?) })
            }
            _ => None,
        }
    }

    pub fn field(&self, index: u32) -> Fact {
        match self {
            Fact::Fields(fields) => fields[index as usize].clone(),
            Fact::Nothing | Fact::Undef => self.clone(),
            _ => Fact::Any,
        }
    }

    pub fn is_nonnull(&self, indexed: &Indexed) -> bool {
        fn is_nonnull(indexed: &Indexed, constant: &Operand) -> bool {
            match &constant.value {
                Value::Global(name) => constant.ty == Type::Ptr(0) && indexed.is_placed(name),
                Value::Expr(op) => match &**op {
                    Op::GetElementPtr { flags, base, .. } => flags.has(Flags::INBOUNDS) && is_nonnull(indexed, base),
                    Op::Cast { op: CastOp::IntToPtr, value, .. } => value.as_u64().is_some_and(|it| it as u16 != 0),
                    _ => false,
                },
                _ => false,
            }
        }
        match self {
            Fact::Among(all) => all.iter().all(|constant| is_nonnull(indexed, constant)),
            fact => matches!(fact, Fact::Nothing | Fact::NonNull),
        }
    }

    /// Whether the attribute makes no poison of such a value.
    pub fn implies(&self, indexed: &Indexed, attribute: &Attribute) -> bool {
        match (self, &*attribute.name) {
            (Fact::Nothing, "range") => true,
            (Fact::Ints(ints), "range") => Ints::of_attribute(&attribute.arg).is_some_and(|all| ints.is_within(&all)),
            (_, "nonnull") => self.is_nonnull(indexed),
            _ => false,
        }
    }

    pub fn join(&self, indexed: &Indexed, other: &Fact) -> Fact {
        match (self, other) {
            (Fact::Nothing, fact) | (fact, Fact::Nothing) => fact.clone(),
            (Fact::Undef, fact @ (Fact::Undef | Fact::UndefOr(_))) | (fact @ Fact::UndefOr(_), Fact::Undef) => {
                fact.clone()
            }
            (Fact::Undef, Fact::Ints(ints)) | (Fact::Ints(ints), Fact::Undef) => {
                Fact::Ints(ints.clone()).constant(&Type::Int(ints.width)).map_or(Fact::Any, Fact::UndefOr)
            }
            (Fact::UndefOr(one), other) | (other, Fact::UndefOr(one))
                if other.constant(&one.ty).as_ref() == Some(one) =>
            {
                Fact::UndefOr(one.clone())
            }
            (Fact::Ints(a), Fact::Ints(b)) => Fact::Ints(a.union(b)),
            (Fact::Fields(a), Fact::Fields(b)) => {
                Fact::Fields(a.iter().zip(b).map(|(a, b)| a.join(indexed, b)).collect())
            }
            (Fact::Among(a), Fact::Among(b))
                if a.len() + b.iter().filter(|it| !a.contains(it)).count() <= MOST_CONSTANTS =>
            {
                Fact::Among(a.iter().chain(b.iter().filter(|one| !a.contains(one))).cloned().collect())
            }
            _ if self.is_nonnull(indexed) && other.is_nonnull(indexed) => Fact::NonNull,
            _ => Fact::Any,
        }
    }

    /// What is left of it under the attributes of a value.
    pub fn under(self, function: &Function, ty: &Type, attributes: &Attributes) -> Fact {
        let is_nonnull = attributes.has("nonnull") || attributes.has("dereferenceable") && !may_be_null(function, ty);
        match attributes.get("range").and_then(Ints::of_attribute) {
            Some(range) => self.within(ty, &range),
            None if is_nonnull && self == Fact::Any && matches!(ty, Type::Ptr(_)) => Fact::NonNull,
            None => self,
        }
    }

    fn within(self, ty: &Type, range: &Ints) -> Fact {
        self.ints(ty).map_or(self, |ints| Fact::of(ints.intersection(range)))
    }
}

/// What one function takes from the rest of its module.
pub(crate) trait Surroundings {
    fn param(&self, index: usize) -> Fact;
    fn result(&self, call: &Call) -> Fact;
    fn loaded(&self, at: Position) -> Fact;
    /// Nothing is kept of an integer that is no constant, and no condition is used.
    fn wants_only_constants(&self) -> bool;
}

/// A condition that some value is known to meet.
struct Guard {
    /// The edge that tests it.
    edge: Option<(BlockId, BlockId)>,
    /// It holds wherever this place dominates.
    from: Option<Position>,
    predicate: IntPredicate,
    /// It stands in that relation to one of these.
    others: Vec<Operand>,
}

/// The parts of the analysis of a function that do not depend on its surroundings.
pub(crate) struct Shape<'a> {
    pub indexed: &'a Indexed,
    pub function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    guards: FxHashMap<ValueId, Vec<Guard>>,
}

impl<'a> Shape<'a> {
    pub fn of(indexed: &'a Indexed, function: &'a Function) -> Shape<'a> {
        let cfg = Cfg::of(function);
        let mut shape =
            Shape { indexed, function, dominators: Dominators::of(&cfg), cfg, guards: FxHashMap::default() };
        let tests = function.insts().filter(|inst| inst.ty == Type::Int(1));
        let tests: FxHashMap<ValueId, &Op> = tests.filter_map(|inst| Some((inst.result?, &inst.op))).collect();
        for (at, inst) in function.positions() {
            let mut guard = |to: Option<BlockId>, value: &Operand, others: Vec<Operand>| {
                let is_only_way = |to: &BlockId| shape.cfg.predecessors(*to).iter().all(|&from| from == at.block);
                let from = to.map_or(Some(Position { index: at.index + 1, ..at }), |to| {
                    is_only_way(&to).then_some(Position { block: to, index: 0 })
                });
                let mut pending = vec![(value.clone(), IntPredicate::Eq, others)];
                for _ in 0..16 {
                    let Some((value, predicate, others)) = pending.pop() else { break };
                    let Some(value) = value.as_local() else { continue };
                    if let (Some(op), IntPredicate::Eq, [outcome]) = (tests.get(&value), predicate, &others[..]) {
                        pending.extend(outcome.as_u64().into_iter().flat_map(|outcome| implied(op, outcome == 1)));
                    }
                    let all = shape.guards.entry(value).or_default();
                    let guard = Guard { edge: to.map(|to| (at.block, to)), from, predicate, others };
                    all.extend((all.len() < MOST_GUARDS).then_some(guard));
                }
            };
            match &inst.op {
                Op::CondBr { condition, then, otherwise } if then != otherwise => {
                    guard(Some(*then), condition, vec![truth(true)]);
                    guard(Some(*otherwise), condition, vec![truth(false)]);
                }
                Op::Switch { value, default, cases } if cases.len() <= MOST_GUARDS => {
                    for &(_, to) in cases.iter().filter(|(_, to)| to != default) {
                        let alike = cases.iter().filter(|case| case.1 == to);
                        guard(Some(to), value, alike.map(|case| case.0.clone()).collect());
                    }
                }
                Op::Call(call) if calls(call, "assume") => guard(None, &call.args[0], vec![truth(true)]),
                _ => {}
            }
        }
        shape
    }
}

fn truth(holds: bool) -> Operand {
    Operand::int(Type::Int(1), holds.into())
}

/// What follows for the operands of a test that has this outcome.
fn implied(op: &Op, holds: bool) -> Vec<(Operand, IntPredicate, Vec<Operand>)> {
    let both = |a: &Operand, b: &Operand| [a, b].map(|one| (one.clone(), IntPredicate::Eq, vec![truth(holds)])).into();
    match op {
        Op::ICmp { predicate, lhs, rhs, .. } => {
            let predicate = if holds { *predicate } else { negated(*predicate) };
            vec![(lhs.clone(), predicate, vec![rhs.clone()]), (rhs.clone(), swapped(predicate), vec![lhs.clone()])]
        }
        Op::Binary { op: BinaryOp::And, lhs, rhs, .. } if holds => both(lhs, rhs),
        Op::Binary { op: BinaryOp::Or, lhs, rhs, .. } if !holds => both(lhs, rhs),
        Op::Select { condition, then, otherwise, .. } if holds && otherwise.as_u64() == Some(0) => {
            both(condition, then)
        }
        Op::Select { condition, then, otherwise, .. } if !holds && then.as_u64() == Some(1) => {
            both(condition, otherwise)
        }
        _ => Vec::new(),
    }
}

pub(crate) struct Values<'a> {
    shape: &'a Shape<'a>,
    surroundings: &'a dyn Surroundings,
    facts: Vec<Fact>,
    edges: FxHashSet<(BlockId, BlockId)>,
    is_live: Vec<bool>,
}

impl<'a> Values<'a> {
    pub fn of(shape: &'a Shape<'a>, surroundings: &'a dyn Surroundings) -> Values<'a> {
        let function = shape.function;
        let (facts, is_live) = (vec![Fact::Nothing; function.values.len()], vec![false; function.blocks.len()]);
        let mut this = Values { shape, surroundings, facts, edges: FxHashSet::default(), is_live };
        for (index, param) in function.params.iter().enumerate() {
            this.facts[index] = this.kept(surroundings.param(index).under(function, &param.ty, &param.attrs));
        }
        this.is_live[0] = true;
        let mut growth = vec![0u8; function.values.len()];
        while this.sweep(Some(&mut growth)) {}
        // What follows from true facts is true, and may be less than widening left.
        this.sweep(None);
        this
    }

    /// The instructions that may run.
    pub fn live(&self) -> impl Iterator<Item = (Position, &'a std::sync::Arc<Inst>)> {
        self.shape.function.positions().filter(|(at, _)| self.is_live[at.block.0 as usize])
    }

    pub fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        self.edges.contains(&(from, to))
    }

    /// What an operand of the instruction at `at` may be.
    pub fn at(&self, at: Position, operand: &Operand) -> Fact {
        self.guarded(at, None, operand)
    }

    /// What it may be anywhere.
    pub fn unguarded(&self, operand: &Operand) -> Fact {
        match operand.as_local() {
            Some(value) => self.facts[value.0 as usize].clone(),
            None => Fact::of_constant(self.shape.indexed, operand),
        }
    }

    fn guarded(&self, at: Position, edge: Option<(BlockId, BlockId)>, operand: &Operand) -> Fact {
        let guards = operand.as_local().and_then(|value| self.shape.guards.get(&value));
        let holds = |guard: &&Guard| {
            let next = Position { index: at.index + 1, ..at };
            edge.is_some() && guard.edge == edge
                || guard.from.is_some_and(|from| self.shape.dominators.precedes(from, next))
        };
        let guards = guards.filter(|_| !self.surroundings.wants_only_constants()).into_iter().flatten().filter(holds);
        guards.fold(self.unguarded(operand), |fact, guard| {
            let others = guard.others.iter().map(|other| self.unguarded(other));
            let others = others.fold(Fact::Nothing, |all, one| all.join(self.shape.indexed, &one));
            match (fact.ints(&operand.ty), others.ints(&operand.ty)) {
                (Some(ours), Some(theirs)) => Fact::of(ours.satisfying(guard.predicate, &theirs)),
                _ if fact == Fact::Any
                    && guard.predicate == IntPredicate::Ne
                    && guard.others[0].value == Value::Null =>
                {
                    Fact::NonNull
                }
                _ => fact,
            }
        })
    }

    fn kept(&self, fact: Fact) -> Fact {
        let is_vague = matches!(&fact, Fact::Ints(ints) if ints.single().is_none());
        if is_vague && self.surroundings.wants_only_constants() { Fact::Any } else { fact }
    }

    /// One pass over the function. With `growth`, facts only grow. Says whether anything has changed.
    fn sweep(&mut self, mut growth: Option<&mut [u8]>) -> bool {
        let (shape, mut has_changed) = (self.shape, false);
        for &block in shape.cfg.reverse_postorder() {
            if !self.is_live[block.0 as usize] {
                continue;
            }
            for (index, inst) in shape.function.block(block).insts.iter().enumerate() {
                let at = Position { block, index };
                if let Some(value) = inst.result.map(|value| value.0 as usize) {
                    let (old, mut new) = (&self.facts[value], self.evaluate(at, inst));
                    if let Some(growth) = &mut growth {
                        new = old.join(shape.indexed, &new);
                        growth[value] = growth[value].saturating_add((self.kept(new.clone()) != *old).into());
                        if growth[value] > if inst.op.is_phi() { MOST_GROWTH } else { 8 * MOST_GROWTH } {
                            new = Fact::Any;
                        }
                    }
                    let new = self.kept(new);
                    has_changed |= new != self.facts[value];
                    self.facts[value] = new;
                }
                for next in self.successors(at, &inst.op) {
                    has_changed |= self.edges.insert((block, next));
                    self.is_live[next.0 as usize] = true;
                }
            }
        }
        has_changed
    }

    fn successors(&self, at: Position, op: &Op) -> Vec<BlockId> {
        let ints = |operand: &Operand| self.at(at, operand).ints(&operand.ty);
        match op {
            Op::CondBr { condition, then, otherwise } => {
                let outcomes = ints(condition).unwrap_or(Ints::full(1));
                [(1, *then), (0, *otherwise)]
                    .into_iter()
                    .filter(|one| outcomes.contains(one.0))
                    .map(|one| one.1)
                    .collect()
            }
            Op::Switch { value, default, cases } => {
                let Some(mut left) = ints(value) else { return op.successors().to_vec() };
                let (all, mut taken) = (left.clone(), Vec::new());
                for (case, to) in cases {
                    taken.extend(case.as_u64().is_none_or(|case| all.contains(case)).then_some(*to));
                    left = ints(case).map_or(left.clone(), |case| left.satisfying(IntPredicate::Ne, &case));
                }
                taken.extend((!left.is_empty()).then_some(*default));
                taken
            }
            op => op.successors().to_vec(),
        }
    }

    fn evaluate(&self, at: Position, inst: &Inst) -> Fact {
        let (indexed, function) = (self.shape.indexed, self.shape.function);
        let ints = |operand: &Operand| self.at(at, operand).ints(&operand.ty);
        let or_any = |ints: Option<Ints>| ints.map_or(Fact::Any, Fact::of);
        match &inst.op {
            Op::Phi { incoming, .. } => {
                let taken = incoming.iter().filter(|(_, from)| self.may_take(*from, at.block));
                taken.fold(Fact::Nothing, |all, (value, from)| {
                    let end = function.before_terminator(*from);
                    all.join(indexed, &self.guarded(end, Some((*from, at.block)), value))
                })
            }
            Op::Binary { op, flags, lhs, rhs } => {
                or_any(ints(lhs).zip(ints(rhs)).map(|(a, b)| a.binary(*op, *flags, &b)))
            }
            Op::Cast { op, flags, value, to: Type::Int(to @ ..=64) } => {
                or_any(ints(value).map(|ints| ints.cast(*op, *flags, *to)))
            }
            Op::Cast { op: CastOp::IntToPtr, value, to: Type::Ptr(0), .. } => {
                let fits = |ints: &Ints| ints.width <= indexed.layout.pointer_bits(0) && !ints.contains(0);
                if ints(value).as_ref().is_some_and(fits) { Fact::NonNull } else { Fact::Any }
            }
            Op::ICmp { predicate, lhs, rhs, .. } if inst.ty == Type::Int(1) => self.compare(at, *predicate, lhs, rhs),
            Op::Select { condition, then, otherwise, .. } => {
                let outcomes = ints(condition).unwrap_or(Ints::full(1));
                let chosen = [(1, then), (0, otherwise)].into_iter().filter(|one| outcomes.contains(one.0));
                chosen.fold(Fact::Nothing, |all, (_, value)| all.join(indexed, &self.at(at, value)))
            }
            Op::Alloca { .. } if !may_be_null(function, &inst.ty) => Fact::NonNull,
            Op::GetElementPtr { flags, base, .. } if inst.ty == Type::Ptr(0) => {
                let stays = flags.has(Flags::NUW) || flags.has(Flags::INBOUNDS) && !may_be_null(function, &inst.ty);
                if stays && self.at(at, base).is_nonnull(indexed) { Fact::NonNull } else { Fact::Any }
            }
            Op::ExtractValue { aggregate, indices } => {
                indices.iter().fold(self.at(at, aggregate), |fact, &index| fact.field(index))
            }
            Op::InsertValue { aggregate, element, indices } => match (&inst.ty, &indices[..]) {
                (Type::Struct(record), &[place]) => {
                    let whole = self.at(at, aggregate);
                    let field = |index| if index == place { self.at(at, element) } else { whole.field(index) };
                    Fact::Fields((0..record.fields.len() as u32).map(field).collect())
                }
                _ => Fact::Any,
            },
            Op::Load { .. } => self.annotated(inst, self.surroundings.loaded(at)),
            Op::Call(call) | Op::Invoke { call, .. } => {
                let all = [&call.ret_attrs].into_iter().chain(indexed.callee(call).map(|callee| &callee.ret_attrs));
                let found = self.intrinsic(at, call).map_or_else(|| self.surroundings.result(call), Fact::of);
                self.annotated(inst, all.fold(found, |fact, attributes| fact.under(function, &inst.ty, attributes)))
            }
            _ => Fact::Any,
        }
    }

    fn compare(&self, at: Position, predicate: IntPredicate, lhs: &Operand, rhs: &Operand) -> Fact {
        let [ours, theirs] = [lhs, rhs].map(|operand| self.at(at, operand));
        if let Some((a, b)) = ours.ints(&lhs.ty).zip(theirs.ints(&lhs.ty)) {
            let outcomes = [(0, negated(predicate)), (1, predicate)].into_iter();
            let possible = outcomes.filter(|(_, predicate)| !a.satisfying(*predicate, &b).is_empty());
            return Fact::of(Ints::wrapped(1, possible.map(|(outcome, _)| (outcome, outcome))));
        }
        let is_null = |fact: &Fact| matches!(fact, Fact::Among(all) if all.iter().all(|one| one.value == Value::Null));
        let is_equal = match (&ours, &theirs) {
            (Fact::Nothing, _) | (_, Fact::Nothing) => return Fact::Nothing,
            _ if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) => return Fact::Any,
            (a, b) if is_null(a) && is_null(b) => true,
            (a, b) if is_null(b) && a.is_nonnull(self.shape.indexed) => false,
            _ => return Fact::Any,
        };
        Fact::Ints(Ints::only(1, (is_equal == (predicate == IntPredicate::Eq)).into()))
    }

    fn intrinsic(&self, at: Position, call: &Call) -> Option<Ints> {
        let (name, _) = call.callee_name()?.strip_prefix("llvm.")?.rsplit_once('.')?;
        let ints = |index: usize| call.args.get(index).and_then(|arg| self.at(at, arg).ints(&arg.ty));
        let first = ints(0).filter(|_| call.args[0].ty == call.ty.ret)?;
        let is_last_poison = || call.args.get(1).and_then(Operand::as_u64) == Some(1);
        match name {
            "expect" => Some(first),
            "ctlz" | "cttz" | "ctpop" => {
                Some(Ints::wrapped(first.width, [(0, i128::from(first.width) - i128::from(is_last_poison()))]))
            }
            "abs" => {
                let flags = if is_last_poison() { Flags::NSW } else { Flags::NONE };
                let zero = Ints::only(first.width, 0);
                let below = zero.binary(BinaryOp::Sub, flags, &first.satisfying(IntPredicate::Slt, &zero));
                Some(below.union(&first.satisfying(IntPredicate::Sge, &zero)))
            }
            _ => first.extreme(name, &ints(1).filter(|second| second.width == first.width)?),
        }
    }

    /// What is left of a fact under an instruction's metadata.
    fn annotated(&self, inst: &Inst, fact: Fact) -> Fact {
        inst.metadata.iter().fold(fact, |fact, attachment| match &*attachment.kind {
            "nonnull" if fact == Fact::Any => Fact::NonNull,
            "range" => match allowed_by(self.shape.indexed, &inst.ty, &attachment.node) {
                Some(range) => fact.within(&inst.ty, &range),
                None => fact,
            },
            _ => fact,
        })
    }
}

/// A superset of what `!range` allows.
fn allowed_by(indexed: &Indexed, ty: &Type, node: &Metadata) -> Option<Ints> {
    let &Type::Int(width @ ..=64) = ty else { return None };
    let number = |item: &Metadata| if let Metadata::Value(operand) = item { operand.as_u64() } else { None };
    let range = |ends: &[Metadata]| Some(Ints::between(width, number(&ends[0])?, number(ends.get(1)?)?));
    let ranges = indexed.module.tuple(node)?.chunks(2).map(range).collect::<Option<Vec<_>>>()?;
    ranges.into_iter().reduce(|a, b| a.union(&b)).filter(|all| !all.is_empty())
}
