//! Whether some calls tell two modules apart.
//!
//! They do if the source is defined whatever it chooses, the interpreter has no doubt of that, nothing rests on how the
//! program is built, and one run of the target is none of the source's.

use std::sync::Arc;

use itertools::Itertools;
use tv_engine::{Calls, Counterexample, Failure, Given, Input, Note, Run, Side, TraceStep};
use tv_interpreter::{Choices, Ending, Place, Traced};
use tv_parser::ir::{Function, Global, Module};
use tv_parser::spelled;
use tv_semantics::annotations::known::{as_known, is_library_name};
use tv_semantics::is_internal;

use super::context::{Outcome, Seen, Sight, Stage, buffer_name};
use crate::facts::indexed::each_symbol;

/// The source may have so many ways to choose.
const MOST_PATHS: usize = 64;

pub(super) struct Stages {
    pub src: Stage,
    pub tgt: Stage,
}

pub(super) struct Difference {
    kind: Failure,
    cause: String,
    labels: Vec<Note>,
}

pub(crate) fn replay(modules: [&Module; 2], calls: &Calls) -> Result<Counterexample, String> {
    if calls.version != Calls::VERSION {
        return Err(format!("its calls have version {}, and this tv reads {}", calls.version, Calls::VERSION));
    }
    let stages = Stages::new(modules).ok_or("the modules cannot be interpreted")?;
    stages.confirm(calls, None).ok_or_else(|| "the calls do not tell the modules apart".into())
}

impl Stages {
    pub fn new([src, tgt]: [&Module; 2]) -> Option<Stages> {
        let triple = src.triple.as_ref().or(tgt.triple.as_ref()).map_or("", |triple| triple);
        let [src, tgt] = [src, tgt].map(|module| as_known(module, triple).into_owned());
        let tgt = Stage::new(with_lent_contents(&src, tgt)?)?;
        let src = Stage::new(src)?;
        (src.indexed.layout == tgt.indexed.layout).then_some(Stages { src, tgt })
    }

    pub fn run(&self, stage: &Stage, calls: &Calls, choices: Choices, is_traced: bool) -> Outcome {
        stage.run(&self.src.indexed, &mut calls.clone(), choices, is_traced, None)
    }

    /// The counterexample, if the calls are one. `function` must run on one side, if it is given.
    pub fn confirm(&self, calls: &Calls, function: Option<&str>) -> Option<Counterexample> {
        let [ours, theirs] = [&self.src, &self.tgt].map(|stage| self.run(stage, calls, Choices::default(), true));
        let Difference { kind, cause, labels } = difference(&ours, &theirs)?;
        let runs = |name: &str| ours.trace.iter().chain(&theirs.trace).any(|step| &*step.place.function.name == name);
        let is_blamed = |name: &str| matches!(&theirs.ending, Ending::Undefined(fault) if fault.what.place.iter().any(|it| &*it.function.name == name));
        if !function.is_none_or(|name| runs(name) || is_blamed(name)) {
            return None;
        }
        // A compiler may put what it knows of the library in the place of such a body.
        let is_builtin =
            |it: &Function| is_library_name(&it.name) && !is_internal(&it.keywords) && !it.attrs.has("nobuiltin");
        if ours.trace.iter().chain(&theirs.trace).any(|step| is_builtin(&step.place.function)) {
            return None;
        }
        let (mut choices, mut paths) = (ours.choices.clone(), 1);
        while choices.advance() {
            let other = self.run(&self.src, calls, choices, false);
            paths += 1;
            if paths > MOST_PATHS || difference(&other, &theirs).is_none() {
                return None;
            }
            choices = other.choices;
        }
        let mut example =
            calls.clone().refute(kind, cause, labels, [shown(Side::Src, &ours), shown(Side::Tgt, &theirs)]);
        example.inputs = inputs(calls);
        Some(example)
    }
}

/// The target, with the source's contents for each variable that it leaves to another module to define. `None` if those
/// name something that it lacks.
fn with_lent_contents(src: &Module, mut tgt: Module) -> Option<Module> {
    let is_lent = |ours: &&Arc<Global>| {
        !is_internal(&ours.keywords) && tgt.global(&ours.name).is_some_and(|theirs| theirs.init.is_none())
    };
    for ours in src.globals.iter().filter(|global| global.init.is_some()).filter(is_lent).collect_vec() {
        let mut is_whole = true;
        each_symbol(ours.init.as_ref()?, |name| is_whole &= tgt.global(name).is_some() || tgt.function(name).is_some());
        let theirs = tgt.globals.iter_mut().find(|theirs| theirs.name == ours.name).filter(|_| is_whole)?;
        *theirs = ours.clone();
    }
    Some(tgt)
}

fn placed(side: Side, place: &Place) -> tv_engine::Place {
    let span = place.inst.as_ref().map_or(place.function.span, |(inst, _)| inst.span);
    tv_engine::Place { side, start: span.start, end: span.end }
}

fn note(side: Side, place: Option<&Place>, message: String) -> Note {
    Note { message, place: place.map(|place| placed(side, place)) }
}

/// How a run of the target is not this run of the source, if the source's is one to go by.
pub(super) fn difference(ours: &Outcome, theirs: &Outcome) -> Option<Difference> {
    if !ours.is_sure
        || !theirs.is_exact
        || !matches!(ours.ending, Ending::Returns(_) | Ending::Endless(_) | Ending::Exits(_))
    {
        return None;
    }
    if let Some(found) = ours.sights.iter().zip(&theirs.sights).find_map(|(ours, theirs)| differing(ours, theirs)) {
        return Some(found);
    }
    let goes_on = |one: &Outcome, other: &Outcome| one.sights.len() > other.sights.len();
    // The call that has not returned to the source does not return to the target, whatever that says of it.
    if ours.is_abandoned && !goes_on(ours, theirs) {
        return None;
    }
    let (kind, cause, labels) = match (&ours.ending, &theirs.ending) {
        (_, Ending::Undefined(fault)) => {
            let remarks = [&fault.what].into_iter().chain(&fault.related);
            let labels = remarks.map(|remark| note(Side::Tgt, remark.place.as_ref(), remark.message.clone())).collect();
            let name = fault.what.place.as_ref().map(|place| format!(" in `{}`", spelled('@', &place.function.name)));
            (
                Failure::UndefinedBehaviour,
                format!("the target has undefined behaviour{}: {}", name.unwrap_or_default(), fault.what.message),
                labels,
            )
        }
        (_, Ending::Endless(remark)) if goes_on(ours, theirs) => {
            let label = note(Side::Tgt, remark.place.as_ref(), remark.message.clone());
            (Failure::Termination, "the target loops for ever where the source goes on".into(), vec![label])
        }
        (Ending::Endless(remark), _) if goes_on(theirs, ours) => {
            let label = note(Side::Src, remark.place.as_ref(), remark.message.clone());
            (Failure::Termination, "the target goes on where the source loops for ever".into(), vec![label])
        }
        _ => return None,
    };
    Some(Difference { kind, cause, labels })
}

fn differing(ours: &Sight, theirs: &Sight) -> Option<Difference> {
    let text = |seen: &Seen| seen.text().unwrap_or("no defined value".into());
    let (kind, cause) = if ours.what != theirs.what {
        let shown = |sight: &Sight| sight.what.trim_end_matches(" with").to_owned();
        (Failure::Event, format!("in the target {}, where in the source {}", shown(theirs), shown(ours)))
    } else {
        let differs = |(a, b): &(&Seen, &Seen)| a != b && *b != &Seen::Hidden && a.text().is_some();
        let (a, b) = ours.values.iter().zip(&theirs.values).find(differs)?;
        let kind = if *b == Seen::Undefined { Failure::Poison } else { ours.kind };
        (kind, format!("{} {} in the target, and {} in the source", ours.what, text(b), text(a)))
    };
    let labels = [(Side::Tgt, theirs, "the target, here"), (Side::Src, ours, "the source, here")].into_iter();
    let labels =
        labels.filter_map(|(side, sight, message)| Some(note(side, Some(sight.place.as_ref()?), message.into())));
    Some(Difference { kind, cause, labels: labels.collect() })
}

/// Each step is in a block that is named with its function.
fn shown(side: Side, outcome: &Outcome) -> Run {
    let step = |Traced { place, value, effects, .. }: &Traced| {
        let (inst, block) = place.inst.as_ref()?;
        Some(TraceStep {
            callee: None,
            block: format!("{} in {}", block, spelled('@', &place.function.name)),
            place: placed(side, place),
            name: inst.result.map(|result| spelled('%', &place.function.values[result.0 as usize])),
            value: value.clone(),
            effect: (!effects.is_empty()).then(|| effects.join(", ")),
        })
    };
    let ending = match &outcome.ending {
        Ending::Undefined(fault) => format!("has undefined behaviour: {}", fault.what.message),
        Ending::Endless(_) => "loops for ever".into(),
        Ending::Returns(_) => "returns from every call".into(),
        _ => "goes no further".into(),
    };
    Run { steps: outcome.trace.iter().filter_map(step).collect(), ending, returned: None }
}

/// The calls and the rest of the context, in words.
fn inputs(calls: &Calls) -> Vec<Input> {
    let given = |given: &Given| match given {
        Given::Constant(text) => text.clone(),
        Given::Buffer(index) => format!("&{}", buffer_name(*index)),
    };
    let written = |call: &tv_engine::ContextCall| {
        format!("{}({})", spelled('@', &call.function), call.args.iter().map(given).join(", "))
    };
    let contents = calls
        .contents
        .iter()
        .map(|it| (format!("{} + {}", buffer_name(it.buffer), it.offset), format!("{} {}", it.ty, given(&it.value))));
    let made = (1..).zip(&calls.calls).map(|(number, call)| (format!("call {number}"), written(call)));
    let habits = [
        (calls.answer != 0).then(|| ("each unknown callee".into(), format!("returns {}", calls.answer))),
        calls.stored.map(|byte| ("each unknown callee".into(), format!("stores the byte {byte} through its pointers"))),
        calls
            .callback
            .as_ref()
            .map(|(number, call)| (format!("unknown callee {number}"), format!("calls {}", written(call)))),
    ];
    let all = made.chain(contents).chain(habits.into_iter().flatten());
    all.map(|(name, value)| Input { name, ty: String::new(), value, constant: None, points_to: None }).collect()
}
