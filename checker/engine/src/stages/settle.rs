//! One encoding, from its first difference to a counterexample or a proof.
//!
//! The first encoding is the cheapest that could give a proof. It guesses at the source's choices and knows no callee's
//! body, so it may show a difference that is not there. Each of the [`REMEDIES`] takes away one cause of that, and the
//! search is made again. Once the bodies are known, each difference is replayed first, and one that stands is reported.

use tv_parser::ir::{GlobalKind, Name};
use tv_semantics::{Entity, Setup, provenance};
use tv_solver::Solver;
use tv_term::{Bits, Evaluator, Model, Terms, work};

use super::threads;
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::compare::{align, bodies};
use crate::explain;
use crate::joint::Matching;
use crate::outcome::{Conclusion, Obstacle, Staged};
use crate::replay::{NOT_SHOWN, Unconfirmed, confirm, rests_on_undef_bytes};
use crate::search::Runs;

/// The work of looking for a run in which no float is rounded. One is found at once or not at all, and showing that there
/// is none would prove nothing.
const EXACT_ARITHMETIC: u64 = 15_000_000;

#[derive(Clone, Copy)]
enum Remedy {
    /// Leave out the shortcuts that are good for proofs only.
    NoShortcuts,
    /// Execute the callees whose bodies no linker can replace.
    TrustedBodies,
    /// Execute the other callees too. A pair that needs this is not proved, but it is not refuted either.
    AllBodies,
    /// Match the two sides' escaped locals as replay suggests.
    OtherMatching,
    /// Let the source choose otherwise than the target.
    FreeChoices,
    /// Search only the runs that are modelled exactly. That can refute, but not prove.
    ExactRuns,
}

/// In the order in which they are tried. One that does not apply is skipped.
const REMEDIES: [Remedy; 11] = [
    Remedy::NoShortcuts,
    Remedy::TrustedBodies,
    Remedy::AllBodies,
    Remedy::OtherMatching,
    Remedy::OtherMatching,
    Remedy::FreeChoices,
    Remedy::OtherMatching,
    Remedy::OtherMatching,
    Remedy::ExactRuns,
    Remedy::OtherMatching,
    Remedy::ExactRuns,
];

/// A difference that is not yet known to be real.
struct Suspect<'t> {
    encoding: Encoding<'t>,
    model: Model,
    /// Why replay did not confirm it, once that has been tried.
    unconfirmed: Option<Unconfirmed>,
}

struct Settling<'s, 'a, 't> {
    check: &'s mut Check<'a>,
    t: &'t Terms,
    solver: &'s mut Solver<'t>,
    /// A body that is executed although a linker may replace it.
    untrusted: Option<Name>,
    matching: Matching,
}

/// Shows that an encoding has no difference, or ends the check. Gives the encoding that was shown to hold.
pub(super) fn settle<'a: 't, 't>(
    check: &mut Check<'a>,
    t: &'t Terms,
    solver: &mut Solver<'t>,
    setup: Setup,
    matching: Matching,
) -> Staged<Encoding<'t>> {
    Settling { check, t, solver, untrusted: None, matching }.settle(setup)
}

impl<'a: 't, 't> Settling<'_, 'a, 't> {
    fn settle(&mut self, setup: Setup) -> Staged<Encoding<'t>> {
        let (encoding, model) = self.search(setup)?;
        let Some(model) = model else { return Ok(encoding) };
        let mut suspect = Suspect { encoding, model, unconfirmed: None };
        for remedy in REMEDIES {
            let Some(setup) = self.apply(remedy, &mut suspect)? else { continue };
            let (encoding, model) = self.search(setup)?;
            suspect = match (model, &self.untrusted) {
                (Some(model), _) => Suspect { encoding, model, unconfirmed: None },
                (None, None) => return Ok(encoding),
                (None, Some(name)) => return Err(Obstacle::ReplaceableBody(name.to_string()).into()),
            };
        }
        let has_threads = suspect.encoding.w.setup.threads;
        Err(match self.replay(&mut suspect)? {
            Some(Unconfirmed::Inexact(why)) if !has_threads => Obstacle::NotReplayed(why).into(),
            Some(Unconfirmed::Inexact(_)) | None => self.beyond_replay(&suspect),
            Some(_) => Obstacle::SourceChoices.into(),
        })
    }

    fn search(&mut self, setup: Setup) -> Staged<(Encoding<'t>, Option<Model>)> {
        let mut encoding = match self.matching.aligned {
            true => align::encode(self.t, self.check.pair, self.solver, setup, self.matching.clone())?,
            false => Encoding::matched(self.t, self.check.pair, setup, self.matching.clone())?,
        };
        let model = self.check.difference(&mut encoding, self.solver, Runs::All)?;
        Ok((encoding, model))
    }

    /// The setup to search next, if the remedy applies and needs a new encoding.
    fn apply(&mut self, remedy: Remedy, suspect: &mut Suspect<'t>) -> Staged<Option<Setup>> {
        let (pair, mut setup) = (self.check.pair, suspect.encoding.w.setup.clone());
        let applies = match remedy {
            Remedy::NoShortcuts => {
                let branched_on = std::mem::take(&mut self.matching.branched_on);
                let had_fewer =
                    suspect.encoding.w.has_rereads() && !std::mem::replace(&mut self.matching.all_rereads, true);
                std::mem::take(&mut self.matching.aligned) || !branched_on.is_empty() || had_fewer
            }
            Remedy::TrustedBodies => {
                let known = setup.inline.len();
                setup.inline.extend(bodies::trusted(pair));
                setup.inline.len() > known
            }
            Remedy::AllBodies => {
                let all = bodies::reachable(pair);
                self.untrusted = all.difference(&setup.inline).min().cloned();
                setup.inline = all;
                self.untrusted.is_some()
            }
            Remedy::OtherMatching => match self.replay(suspect)? {
                Some(Unconfirmed::Matching(slots)) => {
                    self.matching.slots = slots;
                    true
                }
                _ => false,
            },
            Remedy::FreeChoices => {
                self.replay(suspect)?;
                suspect.encoding.w.choices.source_chooses && !std::mem::replace(&mut setup.free_choices, true)
            }
            Remedy::ExactRuns => {
                if let Some(Unconfirmed::Inexact(what)) = self.replay(suspect)? {
                    let effort = if self.check.pair.env.focus.rewrites_floats { EXACT_ARITHMETIC } else { u64::MAX };
                    let (exact, gave_up) = work::within(effort, || {
                        (self.check.difference(&mut suspect.encoding, self.solver, Runs::Exact), work::is_spent())
                    });
                    let exact = if gave_up && exact.is_err() && !work::is_spent() { None } else { exact? };
                    let exact = exact.ok_or(Obstacle::Approximation(what))?;
                    if exact != suspect.model {
                        (suspect.model, suspect.unconfirmed) = (exact, None);
                    }
                }
                false
            }
        };
        Ok(applies.then_some(setup))
    }

    /// Ends the check if replay confirms the difference, and says why not otherwise. Gives `None` if the difference may
    /// need undef in memory or another thread, which replay has not.
    fn replay(&mut self, suspect: &mut Suspect<'t>) -> Staged<Option<Unconfirmed>> {
        let Suspect { encoding, model, unconfirmed } = suspect;
        let w = &encoding.w;
        if unconfirmed.is_none() && !(w.setup.undef_answers || w.setup.threads && w.has_atomics) {
            let sequential = Setup { threads: false, ..w.setup.clone() };
            let mut run = |model: &Model| {
                self.check.timed("replay", |check| confirm(check, &sequential, &w.matching.slots, w.pins_from(model)))
            };
            let simpler = explain::simpler(encoding, model).and_then(|simpler| run(&simpler).ok());
            *unconfirmed = match simpler.map_or_else(|| run(model), Ok) {
                Ok(example) => return Err(example.into()),
                Err(Unconfirmed::Stopped(reason)) => return Err(reason.into()),
                Err(Unconfirmed::NotShown) => {
                    Some(Unconfirmed::Inexact(self.why_not_shown(encoding, model).unwrap_or(NOT_SHOWN.into())))
                }
                Err(why) => Some(why),
            };
        }
        Ok(unconfirmed.clone())
    }

    /// What a difference of the encoding rests on that a replay does not have.
    fn why_not_shown(&mut self, encoding: &Encoding, model: &Model) -> Option<String> {
        let mut values = Evaluator::new(self.t, model);
        if let Some(doubt) = encoding.obligations.doubts.iter().find(|doubt| values.holds(doubt.holds)) {
            return Some(self.check.describe_doubt(doubt));
        }
        let (t, reads) = (self.t, encoding.src.touches.iter().chain(&encoding.tgt.touches).filter(|one| !one.writes));
        let blocks = reads.map(|read| (read.guard, provenance::block(t, read.provenance)));
        let mut unnamed = blocks.filter(|&(_, block)| !t.is_const(block));
        if unnamed.any(|(guard, block)| values.holds(guard) && is_constant(encoding, &values.value(block))) {
            return Some("what a pointer from outside finds in a constant".into());
        }
        let sequential = Setup { threads: false, ..encoding.w.setup.clone() };
        rests_on_undef_bytes(self.check, &sequential, encoding.w.pins_from(model))
            .then(|| "padding or dead bytes, which LLVM takes to be poison".into())
    }

    /// The conclusion for a difference that may need undef in memory, or other threads. Looks for one that needs neither.
    fn beyond_replay(&mut self, suspect: &Suspect<'t>) -> Conclusion {
        let setup = Setup { free_choices: false, ..suspect.encoding.w.setup.clone() };
        if setup.undef_answers {
            let in_arguments = setup.undef_input.then(|| self.plainer(Setup { undef_answers: false, ..setup }));
            return in_arguments.flatten().unwrap_or_else(|| Obstacle::Undef.into());
        }
        match self.plainer(Setup { threads: false, ..setup }) {
            Some(refuted @ Conclusion::Refuted(_)) => refuted,
            alone => match (threads::beside_others(self.check, &suspect.model), alone) {
                // One thread alone leaves a doubt already.
                (Conclusion::Unknown(_), Some(alone @ Conclusion::Unknown(_))) => alone,
                (conclusion, _) => conclusion,
            },
        }
    }

    /// What a setup with less in it comes to, unless it holds.
    fn plainer(&mut self, setup: Setup) -> Option<Conclusion> {
        settle(self.check, self.t, self.solver, setup, self.matching.clone()).err()
    }
}

/// Whether a block is that of a constant global.
fn is_constant(encoding: &Encoding, block: &Bits) -> bool {
    let entity = block.to_u64().and_then(|block| encoding.w.pair.env.with_block(block as u32));
    matches!(entity, Some((_, Entity::Variable(global))) if global.kind == GlobalKind::Constant)
}
