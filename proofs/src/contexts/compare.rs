//! Looks for a context in which the target does what the source cannot.
//!
//! It errs on one side only. A context counts if the source is defined under every choice and every reading of the
//! LangRef, and if neither run depends on where its locals lie.

use std::fmt;
use std::mem::discriminant;

use fastrand::Rng;
use itertools::Itertools;
use tv_interpreter::{Choices, Doubts, Ending};

use super::script::{Script, When};
use super::stage::{Run, Seen, Side};

/// Of the source's choices.
const MOST_PATHS: usize = 600;
const REHEARSALS: usize = 3;

/// A context that tells the two sides apart.
pub struct Witness {
    script: Script,
    src: Run,
    tgt: Run,
}

pub enum Finding {
    Apart(Box<Witness>),
    Alike,
    /// The source was undefined in each context.
    Vacuous,
}

/// Tries so many contexts, which are the same for the same `seed`.
pub fn search(src: &Side, tgt: &Side, seed: u64, contexts: usize) -> Finding {
    let (mut rng, mut finding) = (Rng::with_seed(seed), Finding::Vacuous);
    for _ in 0..contexts {
        let (mut script, choices) = (Script::new(&mut rng), Choices::random(rng.u64(..)));
        script.calls_helper &= src.helper.is_some() && tgt.helper.is_some();
        let Some(first) = rehearse(src, &mut script) else { continue };
        finding = Finding::Alike;
        if let Some(witness) = tell_apart(src, first, tgt.run(&script, choices.clone(), false), script) {
            return Finding::Apart(Box::new(simplified(witness, src, tgt, &choices)));
        }
    }
    finding
}

/// Strikes out what the source does not allow. Gives its first run, if that is sure.
fn rehearse(src: &Side, script: &mut Script) -> Option<Run> {
    for _ in 0..REHEARSALS {
        let run = src.run(script, Choices::default(), true);
        if run.refused.is_empty() {
            return is_sure(&run).then_some(run);
        }
        run.refused.iter().for_each(|&(body, index)| script.bodies[body][index].0 = When::Never);
    }
    None
}

fn is_sure(run: &Run) -> bool {
    run.doubts == Doubts::default() && matches!(run.ending, Ending::Returns(_) | Ending::Exits(_) | Ending::Endless(_))
}

fn tell_apart(src: &Side, mut run: Run, tgt: Run, script: Script) -> Option<Witness> {
    if tgt.doubts.placement
        || tgt.doubts.rough_undef
        || matches!(tgt.ending, Ending::Unsupported(_) | Ending::Exhausted(_))
    {
        return None;
    }
    for _ in 0..MOST_PATHS {
        if !is_sure(&run) || covers(&run, &tgt) {
            return None;
        }
        if !run.choices.advance() {
            return Some(Witness { script, src: run, tgt });
        }
        run = src.run(&script, run.choices, false);
    }
    None
}

fn covers(src: &Run, tgt: &Run) -> bool {
    let refines = |pair| match pair {
        (Seen::Value(src), Seen::Value(tgt)) => tgt.refines(&src),
        // Undef may be any address.
        (Seen::Value(src), Seen::Private) => !src.is_defined(),
        (src, tgt) => src == tgt,
    };
    discriminant(&src.ending) == discriminant(&tgt.ending)
        && src.seen.len() == tgt.seen.len()
        && src.seen.iter().cloned().zip(tgt.seen.iter().cloned()).all(refines)
}

/// Strikes out each action that the difference does not need.
fn simplified(mut witness: Witness, src: &Side, tgt: &Side, choices: &Choices) -> Witness {
    let actions =
        witness.script.bodies.iter().enumerate().flat_map(|(body, all)| (0..all.len()).map(move |index| (body, index)));
    for (body, index) in actions.collect_vec() {
        let mut script = witness.script.clone();
        if std::mem::replace(&mut script.bodies[body][index].0, When::Never) != When::Never {
            let (first, other) =
                (src.run(&script, Choices::default(), false), tgt.run(&script, choices.clone(), false));
            witness = tell_apart(src, first, other, script).unwrap_or(witness);
        }
    }
    witness
}

/// As comments.
impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "; The context:\n{}", self.script)?;
        for (side, run) in [("source", &self.src), ("target", &self.tgt)] {
            let word = |seen: &Seen| match seen {
                Seen::Word(word) => format!("{word}:"),
                Seen::Value(value) if value.is_poison() => "poison".into(),
                Seen::Value(value) => value.as_u64().map_or("undef".into(), |number| number.to_string()),
                Seen::Private => "a local".into(),
            };
            let ending = match &run.ending {
                Ending::Undefined(fault) => format!("is undefined: {}", fault.what.message),
                Ending::Endless(_) => "never ends".into(),
                Ending::Exits(_) => "exits".into(),
                _ => "ends".into(),
            };
            writeln!(f, "; With the {side} it prints [{}] and {ending}", run.seen.iter().map(word).join(" "))?;
        }
        Ok(())
    }
}
