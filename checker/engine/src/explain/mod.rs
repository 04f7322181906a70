//! Turns a replayed run into a [`Counterexample`]: values in the user's names, and the first point of difference.

mod cause;
mod show;

use itertools::Itertools;
use tv_semantics::{Behaviour, Node, ObjectId, Role};
use tv_term::{Bits, Evaluator, Model, Term};

use crate::compare::encoding::Encoding;
use crate::compare::obligations::Ending;
use crate::joint::Joint;
use crate::outcome::{Allocation, ByteHistory, Counterexample, Execution, Input, Note, Place, Run, Side, TraceStep};

pub(crate) use self::show::Show;

/// The most bytes of one access that a counterexample lists.
const MAX_BYTES: u64 = 32;
/// Inputs are simplified only in encodings with fewer terms than this.
const SMALL_ENCODING: usize = 20_000;

/// `model` has values for what the encoding's pins leave open.
pub(crate) fn counterexample(encoding: &mut Encoding, model: &Model) -> Counterexample {
    let goals = encoding.goals();
    let Encoding { w, src, tgt, obligations, .. } = encoding;
    let mut show = Show::new(w, [src, tgt], model);
    let failed =
        obligations.goals.iter().zip(goals).filter(|(_, holds)| show.holds(*holds)).map(|(goal, _)| goal).collect_vec();
    let cause = cause::first(&mut show, &failed);
    Counterexample {
        kind: cause.kind,
        cause: cause.sentence,
        labels: cause.labels,
        notes: Vec::new(),
        inputs: inputs(&mut show),
        memory: memory(&mut show),
        src: run(&mut show, Side::Src),
        tgt: run(&mut show, Side::Tgt),
        needs: Vec::new(),
        timelines: Vec::new(),
        litmus: Vec::new(),
        replay: Default::default(),
    }
}

pub(crate) fn execution(w: &mut Joint, behaviour: &Behaviour) -> Execution {
    let model = Model::default();
    let mut show = Show::new(w, [behaviour, behaviour], &model);
    let undefined = show.undefined(Side::Src);
    let end = undefined.map_or(u32::MAX, |undefined| undefined.at.step);
    let events = show.events(Side::Src).into_iter().filter(|event| event.at.step < end);
    // Those that are only omissions come last, and leave this run exact.
    let inexact = &behaviour.approximations[..behaviour.approximations.len() - behaviour.omissions.len()];
    let inexact = inexact.iter().find(|one| one.holds == Term::TRUE && one.at.step < end);
    Execution {
        inexact: inexact.map(|one| Note {
            message: format!("from here on the run depends on {}, which is not modelled exactly", one.reason),
            place: Some(Place::new(Side::Src, one.at.span)),
        }),
        output: events.map(|event| show.event(Side::Src, event)).collect(),
        undefined: undefined.map(|one| Note {
            message: show.sentence(Side::Src, one.at, &one.reason),
            place: Some(Place::new(Side::Src, one.at.span)),
        }),
        run: run(&mut show, Side::Src),
    }
}

/// A model with smaller arguments that still shows a difference, if there is one.
pub(crate) fn simpler(encoding: &Encoding, model: &Model) -> Option<Model> {
    let t = encoding.w.t;
    if t.len() > SMALL_ENCODING {
        return None;
    }
    let facts = encoding.assumptions().into_iter().chain(encoding.within_bounds()).collect_vec();
    let goals = encoding.goals();
    let differing = |mut model: Model| {
        encoding.w.complete_globals(&mut model);
        let mut values = Evaluator::new(t, &model);
        let differs = goals.iter().any(|&goal| values.holds(goal)) && facts.iter().all(|&fact| values.holds(fact));
        differs.then_some(model)
    };
    // Best is the default: large allocations, calls that return, and nothing else of note.
    let is_detail =
        |name: &str| Role::of(name).intersects(Role::ALLOCATION | Role::PLACEMENT | Role::ENDING | Role::PROVENANCE);
    let mut tame = model.clone();
    model.names().filter(|name| is_detail(name)).for_each(|name| tame.remove(name));
    let mut apart = tame.clone();
    for (index, ..) in
        encoding.src.arguments.iter().filter(|argument| matches!(argument.2[..], [tv_parser::ir::Type::Ptr(_)]))
    {
        apart.remove(&format!("arg.{index}.0"));
    }
    let mut best = [Model::default(), apart, tame].into_iter().find_map(differing).unwrap_or_else(|| model.clone());
    let names =
        model.names().filter(|name| Role::of(name).intersects(Role::ARGUMENT | Role::POISON | Role::ALLOCATION));
    for name in names.sorted_by_key(|name| !Role::of(name).contains(Role::POISON)).take(16) {
        let mut without = best.clone();
        without.remove(name);
        let width = model.get(name, &[]).map_or(1, Bits::width);
        let small = [1, -1, 2].map(|value| Bits::from_i64(width, value));
        let others = small
            .into_iter()
            .take_while(|value| width > 1 && best.get(name, &[]).is_some_and(|old| old != value))
            .map(|value| {
                let mut other = best.clone();
                other.set(name, &[], value);
                other
            });
        if let Some(simpler) = [without].into_iter().chain(others).find_map(differing) {
            best = simpler;
        }
    }
    (best != *model).then_some(best)
}

fn inputs(show: &mut Show) -> Vec<Input> {
    let function = show.w.pair.unit(Side::Src).function;
    let arguments = show.side(Side::Src).arguments.iter().map(|(index, value, _)| {
        let ty = &function.params[*index].ty;
        let pointer = value.first().filter(|_| matches!(ty, tv_parser::ir::Type::Ptr(_)));
        Input {
            name: format!("%{}", function.values[*index]),
            ty: ty.to_string(),
            value: show.value(Side::Src, ty, value),
            constant: show.constant(ty, value),
            points_to: pointer.and_then(|&pointer| show.points_to(Side::Src, ty, pointer)),
        }
    });
    arguments.collect()
}

/// The states of memory in which a run ends, is undefined, or makes its last event.
fn last_regions(show: &mut Show, side: Side) -> Vec<(ObjectId, Node)> {
    let behaviour = show.side(side);
    if let Some(undefined) = show.undefined(side) {
        let before = behaviour.trace.iter().take_while(|traced| traced.at.step < undefined.at.step);
        let last = before.filter(|traced| !traced.memory.is_empty() && show.holds(traced.guard)).last();
        return last.map(|traced| traced.memory.clone()).unwrap_or_default();
    }
    let mut exits = [Ending::Returns, Ending::Unwinds].into_iter().filter_map(|ending| ending.of(behaviour));
    let exit = exits.find(|exit| show.holds(exit.guard));
    let views = exit.map(|exit| &exit.sees).or_else(|| show.events(side).pop().map(|event| &event.sees));
    views.into_iter().flatten().map(|view| (view.object, view.node)).collect()
}

fn memory(show: &mut Show) -> Vec<Allocation> {
    let (t, width) = (show.w.t, show.w.pair.env.address_bits());
    let mut allocations = Vec::new();
    let regions = Side::BOTH.map(|side| last_regions(show, side));
    for area in show.areas.clone() {
        let addresses = area
            .touched
            .iter()
            .flat_map(|&(start, size)| (0..size.min(MAX_BYTES)).map(move |byte| start.wrapping_add(byte)));
        let mut bytes = Vec::new();
        for address in addresses.sorted().dedup().take(8 * MAX_BYTES as usize) {
            let offset = address.wrapping_sub(area.start);
            let at = t.int(width, if area.local || area.image.is_some() { offset } else { address });
            let before =
                if area.local { "undef".to_owned() } else { show.byte(area.image.unwrap_or(Node::INITIAL), at) };
            let [after_src, after_tgt] = [Side::Src, Side::Tgt].map(|side| {
                let in_object = |object: ObjectId| regions[side as usize].iter().find(|region| region.0 == object);
                let region = area
                    .objects
                    .iter()
                    .find_map(|&object| in_object(object))
                    .or_else(|| in_object(ObjectId::EXTERNAL).filter(|_| !area.local));
                match region.filter(|_| area.image.is_none()) {
                    Some(&(_, node)) => show.byte(node, at),
                    None if area.local => "dead".to_owned(),
                    None => before.clone(),
                }
            });
            bytes.push(ByteHistory { offset: offset as i64, before, after_src, after_tgt });
        }
        if area.passed || bytes.iter().any(|byte| byte.after_src != "dead" || byte.after_tgt != "dead") {
            allocations.push(Allocation { name: area.name, size: area.size, address: area.start, bytes });
        }
    }
    allocations
}

fn run(show: &mut Show, side: Side) -> Run {
    let behaviour = show.side(side);
    let undefined = show.undefined(side);
    let end = undefined.map_or(u32::MAX, |undefined| undefined.at.step);
    let mut touches = behaviour.touches.iter().into_group_map_by(|touch| touch.at.step);
    let mut steps = Vec::new();
    for traced in behaviour.trace.iter().filter(|traced| traced.at.step <= end).sorted_by_key(|traced| traced.at.step) {
        if !show.holds(traced.guard) {
            continue;
        }
        let made = touches.remove(&traced.at.step).unwrap_or_default();
        let effects = made.into_iter().filter_map(|touch| show.touch(side, touch)).join(", ");
        let computed = traced.name.is_some() && traced.at.step < end && !traced.value.is_empty();
        steps.push(TraceStep {
            block: traced.block.to_string(),
            place: Place::new(side, traced.at.span),
            name: traced.name.as_ref().map(|name| format!("%{name}")),
            value: computed.then(|| show.value(side, &traced.ty, &traced.value)),
            effect: (!effects.is_empty()).then_some(effects),
            callee: (traced.depth > 0).then(|| (tv_parser::spelled('@', &traced.function), traced.depth)),
        });
    }
    let ty = &show.w.pair.unit(Side::Src).function.ret;
    let returns = behaviour.returns.as_ref().filter(|exit| undefined.is_none() && show.holds(exit.guard));
    Run { steps, ending: show.ending(side), returned: returns.and_then(|exit| show.constant(ty, &exit.value)) }
}
