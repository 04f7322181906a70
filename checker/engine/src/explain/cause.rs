//! The first point at which the target goes wrong, and why.
//!
//! Of the goals that hold in the replayed run, the earliest in the target is the cause. Poison is then traced back
//! through the operands of each step to the instruction that made it.

use itertools::Itertools;
use tv_parser::ir::Type;
use tv_semantics::value::Scalar;
use tv_semantics::{At, Event, EventKind, SeenByte, Traced, provenance};

use super::show::{Show, event_name};
use crate::compare::obligations::{Ending, Goal, Why, is_as_strong};
use crate::outcome::Failure;
use crate::outcome::{Note, Place, Side};

pub(super) struct Cause {
    pub kind: Failure,
    pub sentence: String,
    pub labels: Vec<Note>,
}

fn label(side: Side, at: At, message: impl Into<String>) -> Note {
    Note { message: message.into(), place: Some(Place::new(side, at.span)) }
}

impl Cause {
    fn new(kind: Failure, sentence: impl Into<String>, labels: impl IntoIterator<Item = Note>) -> Cause {
        Cause { kind, sentence: sentence.into(), labels: labels.into_iter().collect() }
    }
}

/// Explains the earliest of the goals that hold.
pub(super) fn first(show: &mut Show, failed: &[&Goal]) -> Cause {
    let tgt = show.side(Side::Tgt);
    let step = |goal: &&&Goal| match goal.why {
        Why::Undefined(index) => tgt.undefined[index].at.step,
        Why::Event(index) => tgt.events[index].at.step,
        Why::Conflict { .. } => u32::MAX - 1,
        _ => u32::MAX,
    };
    match failed.iter().min_by_key(step).map(|goal| &goal.why) {
        Some(&Why::Undefined(index)) => undefined(show, index),
        Some(&Why::Conflict { touch, .. }) => conflict(show, touch),
        Some(&Why::Event(index)) => event(show, &tgt.events[index]),
        Some(&Why::Stalls(index)) => {
            let stalls = &tgt.stalls[index].stalls;
            let sentence = show.sentence(Side::Tgt, stalls.at, &stalls.reason);
            let source = show.ending(Side::Src);
            Cause::new(
                Failure::Termination,
                format!("the target never ends, while the source {source}"),
                [label(Side::Tgt, stalls.at, sentence)],
            )
        }
        Some(&Why::Ends(ending)) => ends(show, ending),
        Some(&Why::Result(ending, index)) => result(show, ending, index),
        Some(&Why::Memory(ending, byte)) => {
            let at = exit_place(show, Side::Tgt, ending);
            memory(show, byte, at, [u32::MAX; 2], "the caller")
        }
        Some(&Why::Freed(ending)) => {
            let at = exit_place(show, Side::Tgt, ending);
            Cause::new(
                Failure::Memory,
                "the target frees an allocation that the source does not",
                [label(Side::Tgt, at, "an allocation is dead here")],
            )
        }
        Some(Why::Unconfirmable) | None => Cause::new(Failure::Value, "the target does what the source cannot", []),
    }
}

fn exit_place(show: &mut Show, side: Side, ending: Ending) -> At {
    let mut places = ending.of(show.side(side)).into_iter().flat_map(|exit| &exit.places);
    places.find(|place| show.holds(place.0)).map(|place| place.1).unwrap_or_default()
}

/// Follows the operands of a step of the target, and the results of executed callees, back to where their poison starts.
fn poison_origin(show: &mut Show, step: u32) -> Option<Note> {
    let mut traced = show.traced(Side::Tgt, step)?;
    loop {
        let operands = traced.operands.iter().filter_map(|&operand| show.traced(Side::Tgt, operand)).collect_vec();
        let operand = operands.into_iter().find(|operand| {
            operand.at.step < traced.at.step && operand.value.iter().any(|scalar| show.holds(scalar.poison))
        });
        match operand.or_else(|| poisoned_return(show, traced)) {
            Some(earlier) => traced = earlier,
            None => break,
        }
    }
    let reason = show.own_poison(traced);
    if let Some(note) = poisoned_parameter(show, traced).filter(|_| reason.is_none()) {
        return Some(note);
    }
    let Some(name) = traced.name.as_ref().filter(|_| traced.value.iter().any(|scalar| show.holds(scalar.poison)))
    else {
        let sentence = show.sentence(Side::Tgt, traced.at, reason?);
        let which = if traced.opcode == "ret" { "the result" } else { "that" };
        return Some(label(Side::Tgt, traced.at, format!("{sentence}, so {which} is poison")));
    };
    let reason = reason.unwrap_or(match traced.opcode.as_str() {
        "load" => "reads a byte that is poison",
        "call" | "invoke" => "returns poison",
        _ => "has an operand that is poison",
    });
    Some(label(Side::Tgt, traced.at, format!("{}, so %{name} is poison", show.sentence(Side::Tgt, traced.at, reason))))
}

/// A parameter that a step of the target uses, and that its own attributes make poison.
fn poisoned_parameter(show: &mut Show, traced: &Traced) -> Option<Note> {
    let &(_, reason, index) = traced.parameters.iter().find(|parameter| show.holds(parameter.0))?;
    let unit = show.w.pair.unit(Side::Tgt);
    let function = if traced.depth == 0 { unit.function } else { unit.module.function(&traced.function)? };
    Some(Note {
        message: format!("the parameter %{} {reason}, so it is poison", function.values[index]),
        place: Some(Place::new(Side::Tgt, function.params.get(index)?.span)),
    })
}

/// The `ret` by which the callee of an executed call hands back poison.
fn poisoned_return<'s>(show: &mut Show<'s, '_>, call: &Traced) -> Option<&'s Traced> {
    let trace = &show.side(Side::Tgt).trace;
    let before = &trace[..trace.iter().rposition(|traced| traced.at.step == call.at.step)?];
    let mut inside =
        before.iter().rev().take_while(|traced| traced.depth > call.depth && traced.at.step > call.at.step);
    let last = inside.find(|traced| show.holds(traced.guard)).filter(|traced| traced.opcode == "ret")?;
    let returned = last.operands.first().and_then(|&step| show.traced(Side::Tgt, step));
    let is_poison = returned.is_some_and(|value| value.value.iter().any(|scalar| show.holds(scalar.poison)));
    (is_poison || show.own_poison(last).is_some()).then_some(last)
}

fn undefined(show: &mut Show, index: usize) -> Cause {
    let undefined = &show.side(Side::Tgt).undefined[index];
    let sentence = show.why_undefined(Side::Tgt, undefined);
    let origin = poison_origin(show, undefined.at.step).filter(|_| undefined.cause == tv_semantics::Cause::Poison);
    let origin = origin.filter(|origin| origin.place != Some(Place::new(Side::Tgt, undefined.at.span)));
    let labels = [label(Side::Tgt, undefined.at, sentence.clone())].into_iter().chain(origin);
    Cause::new(Failure::UndefinedBehaviour, format!("only the target has undefined behaviour: {sentence}"), labels)
}

fn conflict(show: &mut Show, touch: usize) -> Cause {
    let touches = &show.side(Side::Tgt).touches;
    let (mut labels, mut promise) = (Vec::new(), String::from("attributes"));
    for other in touches {
        if let Some(conflict) =
            show.w.conflict(Side::Tgt, &touches[touch], other).filter(|conflict| show.holds(conflict.holds))
        {
            promise = conflict.promise.to_string();
            labels = [&touches[touch], other]
                .map(|touch| {
                    label(Side::Tgt, touch.at, format!("this {}", show.touch(Side::Tgt, touch).unwrap_or_default()))
                })
                .into();
            break;
        }
    }
    Cause::new(
        Failure::UndefinedBehaviour,
        format!("two accesses of the target overlap, which its {promise} rules out"),
        labels,
    )
}

fn event(show: &mut Show, ours: &Event) -> Cause {
    let position = show.number(ours.clock) as usize;
    let (name, described) = (event_name(ours), show.event(Side::Tgt, ours));
    let Some(&theirs) = show.events(Side::Src).get(position) else {
        let sentence = format!("the target's {name} has no counterpart in the source");
        return Cause::new(
            Failure::Event,
            sentence,
            [label(Side::Tgt, ours.at, format!("this {name} has no counterpart"))],
        );
    };
    let both = |mine: String, other: String| [label(Side::Tgt, ours.at, mine), label(Side::Src, theirs.at, other)];
    let other_kind = match (&ours.kind, &theirs.kind) {
        (EventKind::Atomic(a), EventKind::Atomic(b)) => !is_as_strong(a, b),
        _ => name != event_name(theirs),
    };
    if ours.operation != theirs.operation || other_kind {
        let other = show.event(Side::Src, theirs);
        let sentence = format!("the target's {name} stands where the source has its {}", event_name(theirs));
        return Cause::new(
            Failure::Event,
            sentence,
            both(format!("the target's next event is this {described}"), format!("the source's is this {other}")),
        );
    }
    for (mine, other) in ours.operands.iter().zip(&theirs.operands) {
        if differs(show, other.value, mine.value) {
            let (got, wanted) =
                (show.scalar(Side::Tgt, &mine.ty, mine.value), show.scalar(Side::Src, &other.ty, other.value));
            let sentence = format!("the {name} differs in {}: {}", mine.name, contrast(&got, &wanted));
            let is_poison = show.holds(mine.value.poison);
            let origin = poison_origin(show, ours.at.step).filter(|_| is_poison);
            let labels = both(format!("{} is {got} here", mine.name), format!("{} is {wanted} here", other.name));
            return Cause::new(Failure::Event, sentence, labels.into_iter().chain(origin));
        }
    }
    for byte in tv_semantics::compare_views(show.w, &theirs.sees, &ours.sees, "byte") {
        if show.holds(byte.seen) && (show.holds(byte.missing) || differs(show, byte.bytes[0], byte.bytes[1])) {
            let mut cause = memory(show, byte, ours.at, [theirs.at.step, ours.at.step], &format!("the {name}"));
            cause.labels.push(label(Side::Src, theirs.at, "its counterpart in the source"));
            return cause;
        }
    }
    let sentence = format!("the target's {name} has attributes that promise more than the source's");
    Cause::new(
        Failure::UndefinedBehaviour,
        sentence,
        both("the callee need not keep these promises".into(), "the call in the source".into()),
    )
}

fn contrast(got: &str, wanted: &str) -> String {
    match got == wanted {
        true => {
            format!("{got} on both sides, but in the target it gives access to other memory or may be other values")
        }
        false => format!("{got} in the target, {wanted} in the source"),
    }
}

fn differs(show: &mut Show, src: Scalar, tgt: Scalar) -> bool {
    show.holds(provenance::difference(show.w.t, src, tgt, false).any)
}

fn ends(show: &mut Show, ending: Ending) -> Cause {
    let at = exit_place(show, Side::Tgt, ending);
    let made = show.events(Side::Tgt).len();
    if let Some(&missing) = show.events(Side::Src).get(made) {
        let name = event_name(missing);
        let labels = [
            label(Side::Tgt, at, "the target ends here without it"),
            label(Side::Src, missing.at, format!("this {name} has no counterpart")),
        ];
        return Cause::new(Failure::Event, format!("the source's {name} has no counterpart in the target"), labels);
    }
    let (ours, theirs) = (show.ending(Side::Tgt), show.ending(Side::Src));
    Cause::new(
        Failure::Termination,
        format!("the target {ours}, while the source {theirs}"),
        [label(Side::Tgt, at, format!("the target {ours}"))],
    )
}

fn result(show: &mut Show, ending: Ending, index: usize) -> Cause {
    let places = [Side::Tgt, Side::Src].map(|side| exit_place(show, side, ending));
    let [ours, theirs] =
        [Side::Tgt, Side::Src].map(|side| ending.of(show.side(side)).expect("both sides have a result"));
    let (verb, ty) = match ending {
        Ending::Returns => ("returns", show.w.pair.unit(Side::Src).function.ret.clone()),
        Ending::Unwinds => ("throws", Type::Int(show.w.pair.env.address_bits())),
    };
    let (got, wanted) = (show.value(Side::Tgt, &ty, &ours.value), show.value(Side::Src, &ty, &theirs.value));
    let mut labels = vec![
        label(Side::Tgt, places[0], format!("{verb} {got}")),
        label(Side::Src, places[1], format!("{verb} {wanted}")),
    ];
    let mut sentence = match got == wanted {
        true => format!("the result is {}", contrast(&got, &wanted)),
        false => format!("the target {verb} {got} where the source {verb} {wanted}"),
    };
    if !show.holds(ours.value[index].poison) {
        return Cause::new(Failure::Value, sentence, labels);
    }
    if let Some(origin) = poison_origin(show, places[0].step) {
        sentence = format!("{sentence}: {}", origin.message);
        labels.insert(0, origin);
    }
    Cause::new(Failure::Poison, sentence, labels)
}

/// A byte that `reader` can see differs at `at`, which the source and the target reach after these steps.
fn memory(show: &mut Show, byte: SeenByte, at: At, steps: [u32; 2], reader: &str) -> Cause {
    let object = show.side(Side::Src).objects.iter().find(|object| object.id == byte.object && object.is_local());
    let address = show.number(object.map_or(byte.at, |object| show.w.t.add(object.base, byte.at)));
    let place = show.address(Side::Src, object.map(|object| object.pointer.provenance), address);
    if show.holds(byte.missing) {
        let sentence = format!("{reader} can read the byte at {place} only in the source");
        return Cause::new(Failure::Memory, sentence, [label(Side::Tgt, at, "it is not there to be read here")]);
    }
    let is_poison = show.holds(byte.bytes[1].poison);
    let [wanted, got] = byte
        .bytes
        .map(|byte| show.byte_text(byte))
        .map(|text| if text.len() == 2 { format!("0x{text}") } else { text });
    let mut labels = Vec::new();
    for (side, value, before) in [(Side::Tgt, &got, steps[1]), (Side::Src, &wanted, steps[0])] {
        let mut writes = show
            .side(side)
            .touches
            .iter()
            .rev()
            // The accesses of other lanes have no place.
            .filter(|touch| touch.writes && touch.at.step < before && !touch.at.span.range().is_empty());
        let last = writes.find(|touch| {
            show.holds(touch.guard) && address.wrapping_sub(show.number(touch.address)) < show.number(touch.size)
        });
        match last {
            Some(touch) => {
                labels.push(label(
                    side,
                    touch.at,
                    format!("the last write to {place}, which is {value} when {reader} looks"),
                ));
                labels.extend(poison_origin(show, touch.at.step).filter(|_| side == Side::Tgt && is_poison));
            }
            None if side == Side::Tgt => {
                labels.push(label(side, at, format!("nothing has written {place}, so it is {value} here")))
            }
            None => {}
        }
    }
    let how = match show.holds(provenance::difference(show.w.t, byte.bytes[0], byte.bytes[1], true).stripped) {
        true => {
            format!("{got} on both sides, but only in the source is it part of a pointer that gives access to memory")
        }
        false => contrast(&got, &wanted),
    };
    Cause::new(Failure::Memory, format!("{reader} sees another byte at {place}: {how}"), labels)
}
