//! Proofs for functions with `detach`, given that their serial runs refine.
//!
//! There are two ways, and each is sound alone:
//!
//! - *By commuting.* The serial run is one of the source's schedules. If nothing that is parallel in the target
//!   races, and its parallel events are parallel in the source too, then its serial run stands for all of its schedules.
//! - *Strand by strand.* Each `detach`, `reattach` and `sync` becomes a call that synchronises, and each strand is
//!   checked as a thread among others. This allows races and locks, but not moves across a `sync`.

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{
    AttributeArg, Attributes, BlockId, Call, CastOp, Function, Inst, Module, Op, Operand, Span, Type, Value,
};
use tv_parser::{Position, Uses};
use tv_semantics::{Assumption, Behaviour, Race, Setup, Tasks, Unit};
use tv_solver::{Answer, Options, Solver};
use tv_term::{Evaluator, Model, Term, Terms};

use super::thread_locals;
use crate::config::Config;
use crate::joint::Joint;
use crate::outcome::Side;
use crate::pair::Pair;

/// How many times racing loads are made undef before giving up.
const ROUNDS: usize = 4;

pub(crate) fn forks(function: &Function) -> bool {
    function.insts().any(|inst| matches!(inst.op, Op::Detach { .. }))
}

/// What the search for races finds.
pub(crate) enum Schedules {
    /// It is enough that the serial runs of these refine, within this many trips if there is a bound.
    Serial { functions: Box<[Function; 2]>, trips: Option<u32> },
    /// Something parallel in the target may matter, perhaps on these inputs.
    Differ(Option<Model>),
}

/// Looks for races. A load that surely races in the source, or may race in the target, is replaced by undef.
pub(crate) fn schedules(units: [Unit; 2], config: &Config, deadline: Instant) -> Schedules {
    let mut functions = units.map(|unit| unit.function.clone());
    let mut undone: [FxHashSet<u32>; 2] = Default::default();
    let mut first_model = None;
    for _ in 0..ROUNDS {
        let [src, tgt] = [0, 1].map(|side| Unit { module: units[side].module, function: &functions[side] });
        let racy = match find_races(src, tgt, &undone, config, deadline) {
            Found::None { trips } => return Schedules::Serial { functions: Box::new(functions), trips },
            Found::Loads(racy, model) => {
                first_model = first_model.or(model);
                racy
            }
            Found::Other(model) => return Schedules::Differ(first_model.or(model)),
        };
        for (side, span) in racy {
            let (function, side) = (&mut functions[side as usize], side as usize);
            let loads = function.insts().filter(|inst| inst.span.start == span.start).cloned().collect_vec();
            for (result, load) in loads.iter().filter_map(|load| Some((load.result?, load))) {
                function.replace_all_uses(result, &Operand { ty: load.ty.clone(), value: Value::Undef });
            }
            undone[side].insert(span.start);
        }
    }
    Schedules::Differ(first_model)
}

enum Found {
    None { trips: Option<u32> },
    Loads(Vec<(Side, Span)>, Option<Model>),
    Other(Option<Model>),
}

/// The plain load in a race, if its result is all that the race can change.
fn racing_load(function: &Function, race: &Race) -> Option<Span> {
    let span = race.parties.iter().find(|party| !party.writes)?.at.span;
    let inst = function.insts().filter(|inst| inst.span.start == span.start).exactly_one().ok()?;
    let is_plain = matches!(&inst.op, Op::Load { access, .. } if !access.volatile && access.atomic.is_none());
    (is_plain && inst.metadata.iter().all(|node| matches!(&*node.kind, "tbaa" | "dbg"))).then_some(span)
}

fn setup(config: &Config, deadline: Instant) -> Setup {
    Setup {
        threads: true,
        assumed: config.assume,
        undef_input: config.undef_input && !config.assume.has(Assumption::NoUndef),
        poison_input: config.poison_input,
        sync_fns: config.sync_fns.clone(),
        unroll: config.unroll.max(2),
        ..Setup::new(deadline)
    }
}

fn solver<'t>(t: &'t Terms, config: &Config) -> Solver<'t> {
    let emit_smt = config.emit_smt.clone().map(|folder| (folder, "schedules".into()));
    Solver::new(
        t,
        Options { shortcuts: config.shortcuts, confirm: config.confirm, emit_smt, max_memory: config.max_memory },
    )
}

/// Whether every schedule of a function does what its serial run does.
pub(crate) fn is_determinate(unit: Unit, config: &Config, deadline: Instant) -> bool {
    if !forks(unit.function) {
        return true;
    }
    let (terms, pair) = (Terms::new(), Pair::new(unit, unit));
    let mut world = Joint::new(&terms, &pair, setup(config, deadline));
    let Ok(run) = world.execute(Side::Src) else { return false };
    let races = world.races(Side::Src, &run, &run).into_iter().map(|race| race.holds);
    let stalls =
        run.stalls.iter().filter(|stall| run.strands.is_detached(stall.stalls.at.step)).map(|stall| stall.stalls.holds);
    let others =
        [reordered_events(&terms, &Behaviour::default(), &run)].into_iter().chain(run.cuts.iter().map(|cut| cut.holds));
    let goals = races.chain(stalls).chain(others).collect_vec();
    let mut defined = world.axioms.clone();
    defined.extend(run.undefined.iter().map(|condition| terms.not(condition.holds)));
    world.finished().is_ok() && matches!(solver(&terms, config).check(&defined, &goals, deadline), Answer::Unsat)
}

fn find_races(src: Unit, tgt: Unit, undone: &[FxHashSet<u32>; 2], config: &Config, deadline: Instant) -> Found {
    let (terms, pair) = (Terms::new(), Pair::new(src, tgt));
    let (t, mut world) = (&terms, Joint::new(&terms, &pair, setup(config, deadline)));
    let trips = world.setup.unroll;
    let (Ok(target), Ok(source)) = (world.execute(Side::Tgt), world.execute(Side::Src)) else {
        return Found::Other(None);
    };
    let (src_races, tgt_races) = (world.races(Side::Src, &source, &target), world.races(Side::Tgt, &target, &source));
    let hazards = hazards(t, &source, &target);
    if world.finished().is_err() {
        return Found::Other(None);
    }
    let mut solver = solver(t, config);
    let mut defined = world.axioms.clone();
    let unordered = solver.check(&defined, &hazards, deadline);
    defined.extend(source.undefined.iter().map(|condition| t.not(condition.holds)));
    match unordered {
        Answer::Unsat => {}
        Answer::Sat(model) => return Found::Other(Some(model)),
        Answer::Unknown(_) => return Found::Other(None),
    }

    // A lock might order what looks like a race in the source, and a call need not write what it may.
    let mut racy = Vec::new();
    let certain = src_races
        .iter()
        .filter(|race| source.events.is_empty() && race.parties.iter().all(|party| party.touch.is_some()));
    let loads = certain
        .filter_map(|race| Some((racing_load(src.function, race)?, race)))
        .into_group_map_by(|(span, _)| span.start);
    for (start, races) in
        loads.into_iter().filter(|(start, _)| !undone[0].contains(start)).sorted_by_key(|(start, _)| *start)
    {
        let spared = source.touches.iter().filter(|touch| touch.at.span.start == start).map(|read| {
            let own = races.iter().filter(|(_, race)| race.parties.iter().any(|party| party.at.step == read.at.step));
            let covered = own.map(|(_, race)| {
                let mut touches = race.parties.iter().filter_map(|party| party.touch);
                t.and(
                    race.holds,
                    t.all(
                        touches
                            .by_ref()
                            .map(|other| t.and(t.eq(other.address, read.address), t.uge(other.size, read.size))),
                    ),
                )
            });
            t.and(read.guard, t.not(t.any(covered)))
        });
        if matches!(solver.check(&defined, &spared.collect_vec(), deadline), Answer::Unsat) {
            racy.push((Side::Src, races[0].0));
        }
    }

    let open = tgt_races
        .iter()
        .filter(|race| racing_load(tgt.function, race).is_none_or(|span| !undone[1].contains(&span.start)));
    let open = open.collect_vec();
    let reordered = reordered_events(t, &source, &target);
    let goals = open.iter().map(|race| race.holds).chain([reordered]).collect_vec();
    match solver.check(&defined, &goals, deadline) {
        Answer::Unsat if !racy.is_empty() => Found::Loads(racy, None),
        Answer::Unsat => {
            let cuts = source.cuts.iter().chain(&target.cuts).map(|cut| cut.holds).collect_vec();
            Found::None { trips: (!matches!(solver.check(&defined, &cuts, deadline), Answer::Unsat)).then_some(trips) }
        }
        Answer::Sat(model) => {
            let mut evaluator = Evaluator::new(t, &model);
            let loads: Option<Vec<Span>> = open
                .iter()
                .filter(|race| evaluator.holds(race.holds))
                .map(|race| racing_load(tgt.function, race))
                .collect();
            let Some(loads) = loads.filter(|_| !evaluator.holds(reordered)) else { return Found::Other(Some(model)) };
            racy.extend(loads.into_iter().map(|span| (Side::Tgt, span)));
            Found::Loads(racy, Some(model))
        }
        Answer::Unknown(_) => Found::Other(None),
    }
}

/// Two events are parallel in the target, but not in the source.
fn reordered_events(t: &Terms, src: &Behaviour, tgt: &Behaviour) -> Term {
    let parallel = |run: &Behaviour| {
        let pairs = run.events.iter().tuple_combinations();
        let pairs = pairs
            .map(|(a, b)| (t.all([a.guard, b.guard, run.strands.parallel(t, a.at.step, b.at.step)]), a.clock, b.clock));
        pairs.filter(|(holds, ..)| *holds != Term::FALSE).collect_vec()
    };
    let allowed = parallel(src);
    t.any(parallel(tgt).into_iter().map(|(holds, a, b)| {
        t.and(holds, t.not(t.any(allowed.iter().map(|&(holds, x, y)| t.all([holds, t.eq(a, x), t.eq(b, y)])))))
    }))
}

/// A serial run never gets past a child that does not end, but the continuation does run. So its undefined behaviour
/// needs an excuse in the source that does not depend on that child ending.
fn hazards(t: &Terms, src: &Behaviour, tgt: &Behaviour) -> Vec<Term> {
    let stalls = tgt.stalls.iter().filter(|stall| tgt.strands.is_detached(stall.stalls.at.step));
    let hazards = stalls.map(|stall| {
        let step = stall.stalls.at.step;
        let Some(event) = tgt.events.iter().find(|event| event.at.step == step) else { return stall.stalls.holds };
        let beside = tgt.undefined.iter().filter(|condition| condition.at.step > step);
        let beside =
            t.any(beside.map(|condition| t.and(condition.holds, tgt.strands.parallel(t, step, condition.at.step))));
        let excuses = src.events.iter().cartesian_product(&src.undefined).map(|(same, condition)| {
            let is_early = t.or(
                t.bool(condition.at.step <= same.at.step),
                src.strands.parallel(t, same.at.step, condition.at.step),
            );
            t.all([same.guard, t.eq(same.clock, event.clock), condition.holds, is_early])
        });
        let early = src
            .undefined
            .iter()
            .filter(|condition| src.events.first().is_none_or(|first| condition.at.step < first.at.step));
        t.all([event.guard, beside, t.not(t.any(excuses.chain(early.map(|condition| condition.holds))))])
    });
    hazards.collect()
}

/// Both sides with calls in place of Tapir's instructions, each in a module of its own.
pub(crate) fn lowered(units: [Unit; 2]) -> Option<[(Module, Function); 2]> {
    let [src, tgt] = units.map(|unit| unit.function);
    let same_promises = src.attrs == tgt.attrs && src.params.iter().zip(&tgt.params).all(|(a, b)| a.attrs == b.attrs);
    let [src, tgt] = units.map(|unit| lower(unit).filter(|_| same_promises));
    Some([src?, tgt?])
}

fn lower(unit: Unit) -> Option<(Module, Function)> {
    let original = unit.function;
    let (tasks, uses) = (Tasks::of(original).ok()?, Uses::of(original));
    let is_exposing = |inst: &Arc<Inst>| matches!(inst.op, Op::Cast { op: CastOp::PtrToInt, .. });
    if original.insts().any(is_exposing) {
        return None;
    }
    let mut function = original.clone();
    // These would bind the calls too. The serial check has shown that the target keeps them where the source does.
    function.attrs = ["memory", "nosync", "nofree", "willreturn"]
        .iter()
        .fold(function.attrs.clone(), |attrs, name| attrs.without(name));
    for param in &mut function.params {
        param.attrs = ["captures", "readonly", "readnone", "writeonly"]
            .iter()
            .fold(param.attrs.clone(), |attrs, name| attrs.without(name));
    }
    thread_locals::ask_runtime(unit.module, &mut function)?;
    let mut regions = Vec::new();
    for (&block, _) in tasks.within.iter().sorted_by_key(|(block, _)| **block) {
        let last = original.block(block).terminator()?;
        let (Op::Detach { region, .. } | Op::Reattach { region, .. } | Op::Sync { region, .. }) = &last.op else {
            continue;
        };
        if !regions.contains(&region) {
            regions.push(region);
        }
        let number = Operand::int(Type::Int(32), regions.iter().position(|known| *known == region)? as i64);
        let mut call = |name: &str, ty: Type, args: Vec<Operand>, ending: &str| {
            let mut call = Call::direct(name, ty.clone(), args);
            call.attrs = Attributes::default()
                .with("nounwind", AttributeArg::None)
                .with("nofree", AttributeArg::None)
                .with(ending, AttributeArg::None);
            let result = (ty != Type::Void).then(|| function.add_value("child"));
            if result.is_some() {
                call.ret_attrs = Attributes::default().with("noundef", AttributeArg::None);
            }
            let inst = Inst { result, ty, op: Op::Call(Arc::new(call)), metadata: Vec::new(), span: last.span };
            function.insert(function.before_terminator(block), inst.clone());
            inst.as_operand()
        };
        let op = match &last.op {
            Op::Detach { child, continuation, .. } => {
                let pointers = captured(original, &tasks, &uses, block)?;
                let name = format!("tapir detach {}", pointers.iter().map(|pointer| &pointer.ty).join(" "));
                let condition =
                    call(&name, Type::Int(1), [number].into_iter().chain(pointers).collect(), "willreturn")?;
                Op::CondBr { condition, then: *child, otherwise: *continuation }
            }
            Op::Sync { continuation, .. } => {
                call("tapir sync", Type::Void, vec![number], "nocallback");
                Op::Br(*continuation)
            }
            _ => {
                call("tapir reattach", Type::Void, Vec::new(), "noreturn");
                Op::Unreachable
            }
        };
        function.set_terminator(block, op);
    }
    let mut module = unit.module.clone();
    module.set_function(function.clone());
    module.declare_callees();
    Some((module, function))
}

/// The pointers through which a task can reach its parent's memory: every pointer parameter, and the base of each
/// other pointer that it uses. `None` if it uses one that is inside a larger value.
fn captured(function: &Function, tasks: &Tasks, uses: &Uses, detach: BlockId) -> Option<Vec<Operand>> {
    let is_inside = |at: Position| {
        std::iter::successors(Some(at.block), |block| *tasks.within.get(block)?).skip(1).any(|task| task == detach)
    };
    let mut pointers = (0..function.params.len())
        .map(|index| function.param(index))
        .filter(|param| matches!(param.ty, Type::Ptr(_)))
        .collect_vec();
    let mut bases = Vec::new();
    for (_, inst) in function.positions().filter(|(at, _)| is_inside(*at)) {
        for mut operand in inst.op.operands() {
            let definition = |operand: &Operand| uses.definition(operand.as_local()?);
            if definition(operand).is_none_or(is_inside)
                || matches!(operand.ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Token)
            {
                continue;
            }
            while let Some(Op::GetElementPtr { base, .. }) = definition(operand).map(|at| &function.inst(at).op) {
                operand = base;
            }
            bases.extend(definition(operand).map(|at| (at, operand.clone())));
        }
    }
    pointers.extend(bases.into_iter().sorted_by_key(|(at, _)| *at).map(|(_, base)| base).dedup());
    pointers.iter().all(|pointer| matches!(pointer.ty, Type::Ptr(_))).then_some(pointers)
}
