//! What the runs have done so far, and for each such *feature* an input that does it.
//!
//! The features are the outcomes of each branch and switch, how often a branch goes each way, and how the operands of
//! each comparison lie: apart, next to each other, or equal. A wrong predicate or bound shows only in the last two.

use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use tv_interpreter::Happened;
use tv_parser::ir::IntPredicate;
use tv_term::work;

use super::code::{Code, Inst, Meaning};
use super::{any_of, one_in};
use crate::input::{Input, Space, signed};
use crate::trial::{Run, Trial};

/// A branch has a feature for going one way at least so many times.
const TIMES: [u32; 5] = [2, 3, 5, 12, 40];

/// What an instruction is to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    /// The operand of a branch or switch has this value.
    Value(u64),
    /// A switch takes its default.
    Default,
    /// The first operand less the second, held within -2 and 2.
    Distance(i8),
    /// A branch goes one way several times.
    Often(bool),
}

/// An input that is kept.
pub(crate) struct Kept {
    pub input: Input,
    pub steps: u64,
}

pub(crate) struct Feature {
    pub side: usize,
    pub place: u32,
    pub outcome: Outcome,
    /// The features of the same instruction.
    siblings: Range<usize>,
    weight: f32,
    pub holder: Option<Rc<Kept>>,
    /// The source is defined in the holder's run, as far as it matters.
    pub is_reached: bool,
    /// How many runs have had it, and how often it has been worked on since it last came nearer.
    hits: u32,
    pub tries: u32,
    /// How often the run that is being noted has had it.
    count: u32,
}

pub(crate) struct Coverage {
    pub features: Vec<Feature>,
    /// For each side and place, the first feature.
    firsts: [Vec<u32>; 2],
}

pub(crate) fn is_signed(predicate: IntPredicate) -> bool {
    !matches!(predicate, IntPredicate::Ult | IntPredicate::Ule | IntPredicate::Ugt | IntPredicate::Uge)
}

pub(crate) fn distance(operands: [u64; 2], width: u32, predicate: IntPredicate) -> i8 {
    let number = |bits| if is_signed(predicate) { i128::from(signed(bits, width)) } else { i128::from(bits) };
    (number(operands[0]) - number(operands[1])).clamp(-2, 2) as i8
}

impl Coverage {
    pub fn new(codes: &[Code; 2]) -> Coverage {
        let mut features = Vec::new();
        let firsts = [0, 1].map(|side| {
            let first = |(place, inst): (u32, &Inst)| {
                let outcomes: Vec<(Outcome, f32)> = match &inst.meaning {
                    Meaning::Branch => {
                        let often = [false, true].map(|way| TIMES.map(|_| (Outcome::Often(way), 0.3)));
                        [0, 1].map(|bits| (Outcome::Value(bits), 4.0)).into_iter().chain(often.concat()).collect()
                    }
                    Meaning::Switch(cases) => {
                        cases.iter().map(|&bits| (Outcome::Value(bits), 3.0)).chain([(Outcome::Default, 3.0)]).collect()
                    }
                    Meaning::Compare(_) | Meaning::Pick(_) => {
                        (-2..=2).map(|by| (Outcome::Distance(by), if by == 0 { 2.0 } else { 0.7 })).collect()
                    }
                    _ => Vec::new(),
                };
                let siblings = features.len()..features.len() + outcomes.len();
                features.extend(outcomes.into_iter().map(|(outcome, weight)| Feature {
                    side,
                    place,
                    outcome,
                    siblings: siblings.clone(),
                    weight: weight * inst.nearness,
                    holder: None,
                    is_reached: false,
                    hits: 0,
                    tries: 0,
                    count: 0,
                }));
                siblings.start as u32
            };
            (0..).zip(&codes[side].insts).map(first).collect()
        });
        Coverage { features, firsts }
    }

    /// Takes in a trial, and says whether it did anything new.
    pub fn note(&mut self, codes: &[Code; 2], input: &Input, trial: &Trial, rng: &mut Rng) -> bool {
        let (mut kept, mut is_new, steps) = (None, false, trial.steps());
        let drifts = one_in(rng, 12);
        for (side, run) in trial.runs().enumerate() {
            let defined = if side == 0 { trial.defined_steps } else { usize::MAX };
            for (index, position) in self.features_of(side, &codes[side], run) {
                let (feature, is_reached) = (&mut self.features[index], position < defined);
                (feature.count, feature.hits) = (0, feature.hits + u32::from(is_reached));
                let is_nearer = feature.holder.is_none() || is_reached && !feature.is_reached;
                // A holder gives way to a shorter run, and now and then to another, so that the search does not stand still.
                let is_better = |old: &Rc<Kept>| steps < old.steps || drifts && steps <= 2 * old.steps + 200;
                if is_nearer || is_reached == feature.is_reached && feature.holder.as_ref().is_some_and(is_better) {
                    let kept = kept.get_or_insert_with(|| Rc::new(Kept { input: input.clone(), steps }));
                    (feature.holder, feature.is_reached) = (Some(kept.clone()), is_reached);
                }
                if is_nearer {
                    (feature.tries, is_new) = (0, true);
                }
            }
        }
        is_new
    }

    /// The features of a run, each with where on the tape it is first had. Leaves their counts set.
    fn features_of(&mut self, side: usize, code: &Code, run: &Run) -> Vec<(usize, usize)> {
        let (mut slots, mut found) = (vec![0; code.slots], Vec::new());
        let arguments = run.reads.iter().take_while(|read| Space::is_argument(read.cell.address));
        for read in arguments {
            slots[code.params as usize + Space::argument_index(read.cell.address)] = read.bits;
        }
        for (position, step) in run.tape.iter().enumerate() {
            let (inst, first) = (&code.insts[step.place as usize], self.firsts[side][step.place as usize] as usize);
            let operand = |index: usize| inst.operands[index].value(&slots);
            let outcome = match (&inst.meaning, step.what) {
                (Meaning::Branch, _) => Some(operand(0) as usize & 1),
                (Meaning::Switch(cases), _) => {
                    Some(cases.iter().position(|&it| it == operand(0)).unwrap_or(cases.len()))
                }
                (Meaning::Compare(predicate) | Meaning::Pick(predicate), Happened::Gave) => {
                    Some((distance([operand(0), operand(1)], inst.operand_width, *predicate) + 2) as usize)
                }
                (_, Happened::Entered) => {
                    let params =
                        run.tape.get(position + 1).map_or(0..0, |next| code.insts[next.place as usize].params.clone());
                    params.zip(&inst.operands).for_each(|(param, arg)| slots[param as usize] = arg.value(&slots));
                    None
                }
                (_, Happened::Jumped) => continue,
                _ => None,
            };
            slots[step.place as usize] = step.bits;
            let Some(outcome) = outcome else { continue };
            let count = &mut self.features[first + outcome].count;
            *count += 1;
            if *count == 1 {
                found.push((first + outcome, position));
            } else if let (Meaning::Branch, Some(level)) =
                (&inst.meaning, TIMES.iter().position(|times| times == count))
            {
                found.push((first + 2 + outcome * TIMES.len() + level, position));
            }
        }
        found
    }

    /// The features of one instruction.
    pub fn at(&self, side: usize, place: u32) -> Range<usize> {
        let first = self.firsts[side][place as usize] as usize;
        self.features
            .get(first)
            .filter(|it| (it.side, it.place) == (side, place))
            .map_or(0..0, |it| it.siblings.clone())
    }

    /// How much it is worth to bring about a feature that no defined run has had.
    pub fn promise(&self, index: usize) -> f32 {
        let feature = &self.features[index];
        let is_next = |index: usize| self.features[index].holder.is_some();
        let is_within_reach = match feature.outcome {
            _ if feature.is_reached => false,
            Outcome::Often(way) if (index - feature.siblings.start - 2).is_multiple_of(TIMES.len()) => {
                is_next(feature.siblings.start + usize::from(way))
            }
            Outcome::Often(_) => is_next(index - 1),
            _ => feature.siblings.clone().take(8).any(is_next),
        };
        if is_within_reach { feature.weight / ((1 + feature.tries) as f32).powi(2) } else { 0.0 }
    }

    /// A feature that is still to be reached.
    pub fn pick_open(&self, rng: &mut Rng) -> Option<usize> {
        work::spend(self.features.len() as u64 / 3);
        weighted(rng, (0..self.features.len()).map(|index| self.promise(index)))
    }

    /// A feature that has been reached, but seldom, and by a short run.
    pub fn pick_reached(&self, rng: &mut Rng) -> Option<usize> {
        work::spend(self.features.len() as u64 / 3);
        let weight = |feature: &Feature| match &feature.holder {
            Some(kept) if feature.is_reached => {
                feature.weight / ((feature.hits + 8 * feature.tries + 8) as f32 * (1.0 + kept.steps as f32 / 2000.0))
            }
            _ => 0.0,
        };
        weighted(rng, self.features.iter().map(weight))
    }

    /// An input to start from for a feature: its own holder, or one that comes to the same instruction.
    pub fn parent(&self, index: usize, rng: &mut Rng) -> Option<Rc<Kept>> {
        let feature = &self.features[index];
        if feature.holder.is_some() && (feature.is_reached || !one_in(rng, 3)) {
            return feature.holder.clone();
        }
        let siblings = &self.features[feature.siblings.clone()];
        let is_any_reached = siblings.iter().any(|sibling| sibling.is_reached);
        let fit = siblings.iter().filter(|sibling| sibling.is_reached == is_any_reached);
        let holders: Vec<_> = fit.filter_map(|sibling| sibling.holder.as_ref()).collect();
        any_of(rng, &holders).map(|&holder| holder.clone())
    }
}

/// An index, with a chance in proportion to its weight.
pub(crate) fn weighted(rng: &mut Rng, weights: impl Iterator<Item = f32>) -> Option<usize> {
    let mut total = 0.0;
    let sums: Vec<f64> = weights
        .map(|weight| {
            total += f64::from(weight);
            total
        })
        .collect();
    let mark = rng.f64() * total;
    Some(sums.partition_point(|&sum| sum <= mark)).filter(|&index| index < sums.len())
}
