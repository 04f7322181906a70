//! Picks a few conditions that together rule out every bad example and keep as many good ones as they can.

use itertools::Itertools;

use super::condition::Condition;

/// The most conditions in a precondition.
const MAX_LENGTH: usize = 3;
/// How many unfinished conjunctions are extended.
const BEAM: usize = 12;
/// What a further condition, and each unit of cost, leaves of a conjunction's worth.
const PER_CONDITION: f64 = 0.85;
const PER_COST: f64 = 0.96;

/// A bit for each example.
type Set = Vec<u128>;

/// The examples that each condition admits.
pub(super) struct Table<'a> {
    conditions: &'a [Condition],
    /// For each condition: the good examples, and the bad.
    admitted: Vec<[Set; 2]>,
    counts: [usize; 2],
}

#[derive(Clone)]
struct Conjunction {
    members: Vec<usize>,
    admitted: [Set; 2],
    /// The number of good examples, less something for length.
    worth: f64,
    bad: u32,
}

fn common(a: &Set, b: &Set) -> u32 {
    let mut count = 0;
    for word in 0..a.len() {
        count += (a[word] & b[word]).count_ones();
    }
    count
}

impl<'a> Table<'a> {
    pub fn new(conditions: &'a [Condition]) -> Table<'a> {
        Table { conditions, admitted: vec![Default::default(); conditions.len()], counts: [0; 2] }
    }

    pub fn count(&self, is_bad: bool) -> usize {
        self.counts[usize::from(is_bad)]
    }

    pub fn add(&mut self, values: &[Option<u64>], is_bad: bool) {
        let (kind, index) = (usize::from(is_bad), self.count(is_bad));
        for (condition, sets) in self.conditions.iter().zip(&mut self.admitted) {
            sets[kind].resize(index / 128 + 1, 0);
            sets[kind][index / 128] |= u128::from(condition.holds(values)) << (index % 128);
        }
        self.counts[kind] += 1;
    }

    /// The indices of the best conjunction that is not among `rejected`.
    pub fn best(&self, rejected: &[Vec<usize>]) -> Option<Vec<usize>> {
        let everything = self.counts.map(|count| vec![u128::MAX; count.div_ceil(128)]);
        let good = |index: usize| common(&self.admitted[index][0], &everything[0]);
        let by_cost = (0..self.conditions.len())
            .filter(|&index| good(index) > 0)
            .sorted_by_key(|&index| self.conditions[index].cost);
        let is_rejected = |index: &usize| rejected.iter().any(|members| *members == [*index]);
        let useful =
            by_cost.filter(|index| !is_rejected(index)).unique_by(|&index| &self.admitted[index]).collect_vec();

        let mut beam = vec![Conjunction {
            members: Vec::new(),
            admitted: everything.clone(),
            worth: 0.0,
            bad: self.counts[1] as u32,
        }];
        let mut best: Option<(f64, Vec<usize>)> = None;
        for length in 0..MAX_LENGTH {
            let mut unfinished = Vec::new();
            for (start, &index) in beam.iter().cartesian_product(&useful) {
                let [good, bad] = [0, 1].map(|kind| common(&start.admitted[kind], &self.admitted[index][kind]));
                let cost: u32 = start.members.iter().chain([&index]).map(|&member| self.conditions[member].cost).sum();
                let worth = f64::from(good) * PER_CONDITION.powi(length as i32) * PER_COST.powi(cost as i32);
                if bad == start.bad || worth <= best.as_ref().map_or(0.0, |best| best.0) {
                    continue;
                }
                let members = start.members.iter().copied().chain([index]).sorted().collect_vec();
                if bad > 0 {
                    unfinished.push((start, index, members, worth, bad));
                } else if !rejected.contains(&members) {
                    best = Some((worth, members));
                }
            }
            // Half of the beam keeps the most good examples, and half gains the most on the bad ones.
            let all_bad = self.counts[1] as f64;
            let ranks: [&dyn Fn(f64, u32) -> f64; 2] =
                [&|worth, bad| worth * (1.0 - f64::from(bad) / all_bad).powf(0.1), &|worth, bad| {
                    worth * (1.0 - f64::from(bad) / all_bad)
                }];
            let chosen = ranks.iter().flat_map(|rank| {
                unfinished.iter().k_largest_by(BEAM, |a, b| rank(a.3, a.4).total_cmp(&rank(b.3, b.4)))
            });
            let extended = chosen.unique_by(|one| &one.2).map(|(start, index, members, worth, bad)| {
                let both = |kind: usize| {
                    start.admitted[kind].iter().zip(&self.admitted[*index][kind]).map(|(a, b)| a & b).collect()
                };
                Conjunction { members: members.clone(), admitted: [both(0), both(1)], worth: *worth, bad: *bad }
            });
            beam =
                extended.filter(|one| one.worth * PER_CONDITION > best.as_ref().map_or(0.0, |best| best.0)).collect();
        }
        best.map(|(_, members)| members)
    }
}
