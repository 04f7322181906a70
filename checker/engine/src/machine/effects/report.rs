//! Puts a difference between the effects of two paths into words.

use super::effect::{Effect, Graph};
use super::order::Difference;
use crate::outcome::{Counterexample, Failure, Note, Place, Replay, Run, Side, TraceStep};

fn label(side: Side, effect: &Effect, message: impl Into<String>) -> Note {
    Note { message: message.into(), place: Some(Place::new(side, effect.span)) }
}

pub(super) fn counterexample(graphs: &[Graph; 2], paths: &[Vec<usize>; 2], difference: &Difference) -> Counterexample {
    let effects = |side: usize| paths[side].iter().flat_map(move |&block| &graphs[side].blocks[block].effects);
    // An event of `side` that occurs there more often than on the other side, and an earlier one like it.
    let surplus = |side: usize, event: &Effect| {
        let alike =
            |side| effects(side).filter(|other| other.is_event() && other.stands_for(event) && event.stands_for(other));
        let earlier = alike(side).next().filter(|first| !std::ptr::eq(*first, event));
        (alike(side).count() > alike(1 - side).count()).then_some(earlier)
    };
    let (cause, labels) = match *difference {
        Difference::Crossing { src, tgt, barrier, downwards } => {
            let (now, before, verb) =
                if downwards { ("after", "before", "releases") } else { ("before", "after", "acquires") };
            let labels = vec![
                label(Side::Tgt, tgt, format!("this access comes {now} it")),
                label(Side::Tgt, barrier, format!("this {verb}")),
                label(Side::Src, src, format!("in the source it comes {before}")),
            ];
            (format!("a {tgt} moves {} the {barrier}", if downwards { "below" } else { "above" }), labels)
        }
        Difference::Event { src, tgt } => match (src, tgt, tgt.and_then(|tgt| surplus(1, tgt))) {
            (_, Some(tgt), Some(Some(first))) => {
                let labels = vec![
                    label(Side::Tgt, tgt, "this access has no counterpart"),
                    label(Side::Tgt, first, "it is already made here"),
                ];
                (format!("the target repeats a {tgt}"), labels)
            }
            (Some(src), Some(tgt), _) => {
                let labels = vec![
                    label(Side::Tgt, tgt, format!("this is a {tgt}")),
                    label(Side::Src, src, format!("the source has a {src} next")),
                ];
                (format!("the target has a {tgt} where the source has a {src}"), labels)
            }
            (None, Some(tgt), _) => {
                (format!("the target adds a {tgt}"), vec![label(Side::Tgt, tgt, "this has no counterpart")])
            }
            (src, None, _) => {
                let cause = src.map_or_else(String::new, |src| format!("the target leaves out a {src}"));
                (cause, src.map(|src| label(Side::Src, src, "this has no counterpart")).into_iter().collect())
            }
        },
    };
    Counterexample {
        kind: Failure::Event,
        cause,
        labels,
        notes: vec!["only memory operands were compared, along these blocks; no value was".into()],
        inputs: Vec::new(),
        memory: Vec::new(),
        src: run(Side::Src, &graphs[0], &paths[0]),
        tgt: run(Side::Tgt, &graphs[1], &paths[1]),
        needs: Vec::new(),
        timelines: Vec::new(),
        litmus: Vec::new(),
        replay: Replay::default(),
    }
}

/// Each effect along `path`, and the last instruction of each block.
fn run(side: Side, graph: &Graph, path: &[usize]) -> Run {
    let mut steps = Vec::new();
    for block in path.iter().map(|&block| &graph.blocks[block]) {
        let step = |span, effect| TraceStep {
            callee: None,
            block: block.name.clone(),
            place: Place::new(side, span),
            name: None,
            value: None,
            effect,
        };
        steps.extend(block.effects.iter().map(|effect| step(effect.span, Some(effect.to_string()))));
        if block.effects.last().is_none_or(|last| last.span.start != block.end.start) {
            steps.push(step(block.end, None));
        }
    }
    let ends = path.last().is_some_and(|&last| graph.blocks[last].successors.is_empty());
    Run { steps, ending: if ends { "ends" } else { "goes on" }.into(), returned: None }
}
