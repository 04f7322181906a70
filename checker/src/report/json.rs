//! Reports as JSON. Fields may be added; [`SCHEMA`] changes only if one goes or changes its meaning.

use serde_json::{Value, json};
use tv_engine::{Note, Place, Run, Verdict};

use super::origin::Origin;
use super::{FunctionReport, Sources};
use crate::demangle::demangled;

pub(crate) const SCHEMA: u32 = 1;

pub(crate) fn document(functions: Vec<Value>, warnings: &[String]) -> Value {
    let mut document = json!({ "schema": SCHEMA, "warnings": warnings });
    document["functions"] = functions.into();
    document
}

/// The fields that say which function a result is about.
pub(crate) fn identity(report: &FunctionReport) -> Value {
    let fields = [
        ("name", Some(json!(report.name))),
        ("demangled", demangled(&report.name).map(Value::from)),
        ("source", Origin::of_function(&report.pair.src).map(|origin| origin.to_json())),
        ("pass", report.pass.clone().map(Value::from)),
        ("file", report.file.clone().map(Value::from)),
        ("reversed", report.reversed.then_some(true.into())),
    ];
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub(crate) fn function(report: &FunctionReport) -> Value {
    let sources = std::cell::LazyCell::new(|| Sources::of(&report.pair));
    let stages = report
        .stats
        .by_stage()
        .into_iter()
        .map(|(stage, time)| json!({ "stage": stage, "seconds": time.as_secs_f64() }));
    let mut object = json!({
        "target": report.pair.tgt.name(),
        "verdict": report.verdict.name(),
        "reason": report.reason(),
        "reason_code": report.reason_code,
        "assumes": report.assumes,
        "warnings": report.warnings.iter().map(|warning| note(&sources, warning)).collect::<Value>(),
        "seconds": report.stats.total.as_secs_f64(),
        "work": report.stats.work,
        "decided_by": report.stats.decided_by,
        "stages": stages.collect::<Value>(),
    });
    if let (Some(object), Value::Object(identity)) = (object.as_object_mut(), identity(report)) {
        object.extend(identity);
    }
    match &report.verdict {
        Verdict::Proved => {}
        Verdict::Unknown(_) => object["proved_assuming"] = json!(report.proved_assuming),
        Verdict::Bounded(bounds) => object["bounds"] = json!(bounds),
        Verdict::Unsupported(construct) => object["place"] = json!(construct.place.map(|at| place(&sources, at))),
        Verdict::Refuted(example) => {
            let mut fields = json!({
                "kind": example.kind,
                "cause": example.cause,
                "needs": example.needs,
                "labels": example.labels.iter().map(|label| note(&sources, label)).collect::<Value>(),
                "notes": example.notes,
                "inputs": example.inputs,
                "memory": example.memory,
                "timelines": example.timelines,
            });
            if let Some((origin, _)) = Origin::of_labels(report).first() {
                fields["source"] = origin.to_json();
            }
            fields["src"] = run(&sources, &example.src);
            fields["tgt"] = run(&sources, &example.tgt);
            object["counterexample"] = fields;
        }
    }
    object
}

pub(crate) fn run(sources: &Sources, run: &Run) -> Value {
    let steps = run.steps.iter().map(|step| {
        json!({
            "block": step.block,
            "line": sources.location(step.place).map(|(_, location)| location.line_number),
            "text": sources.instruction(step.place),
            "name": step.name,
            "value": step.value,
            "effect": step.effect,
        })
    });
    let mut object = json!({ "ending": run.ending, "returned": run.returned });
    object["steps"] = steps.collect();
    object
}

pub(crate) fn note(sources: &Sources, note: &Note) -> Value {
    json!({ "message": note.message, "place": note.place.map(|at| place(sources, at)) })
}

fn place(sources: &Sources, place: Place) -> Value {
    let Some((file, location)) = sources.location(place) else { return Value::Null };
    json!({
        "side": place.side,
        "file": file,
        "line": location.line_number,
        "column": location.column_number,
        "text": sources.instruction(place),
    })
}
