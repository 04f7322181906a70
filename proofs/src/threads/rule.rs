//! The proof rule against the enumerator: no context tells the two sides of a `proved` pair apart.
//!
//! The enumerator runs each function as a litmus thread, so it shares nothing with the semantics of IR. The contexts
//! are all that the search for a witness tries, and random ones.

use std::ops::Range;
use std::time::Instant;

use fastrand::Rng;
use tv_engine::Verdict;
use tv_rc11::{Byte, Comparison, Distinguisher, Location, Value, World};

use super::generate;
use crate::{Tally, patient, verdict};

const RANDOM_CONTEXTS: usize = 60;

struct Ints;

impl World for Ints {
    fn initial(&self, _: u64) -> Byte {
        Byte::Data(0)
    }

    fn values(&self, location: Location) -> Vec<Value> {
        [0, 1, 2, 3, 7, 8, 9].map(|number| Value::int(number, location.size())).into()
    }

    fn name(&self, location: Location) -> String {
        ["x", "y", "z"][location.start as usize / 4].into()
    }
}

/// Checks the pair of each seed.
pub fn run(seeds: Range<u64>) -> Tally {
    let (mut tally, config) = (Tally::default(), patient());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let mut pairs = std::iter::repeat_with(|| generate::pair(&mut rng));
        let steps = pairs.find(|[src, tgt]| src != tgt).expect("the attempts are endless");
        let text = generate::module(&steps);
        let module = tv_parser::parse_module("pair.ll", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let verdict = verdict(&module, "", &config);
        tally.note(verdict.name());
        if !matches!(verdict, Verdict::Proved) {
            continue;
        }
        let [src, tgt] = steps.map(|steps| generate::litmus(&steps).thread(0).expect("the function is thread 0"));
        let mut pair = Distinguisher::new(src, tgt, &Ints);
        let deadline = Instant::now() + config.timeout;
        let witness = pair.search(Distinguisher::FULL_EFFORT, &|_| Instant::now() < deadline).or_else(|| {
            (0..RANDOM_CONTEXTS).find_map(|_| match pair.compare(&generate::context(&mut rng)) {
                Comparison::Differs(witness) => Some(*witness),
                _ => None,
            })
        });
        let tables = witness.map(|witness| pair.explain(&witness).tables);
        tally
            .disagreements
            .extend(tables.map(|tables| format!("; seed {seed} is wrongly proved\n{text}\n{tables:#?}")));
    }
    tally
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_context_tells_a_proved_pair_apart() {
        let tally = super::run(0..200);
        let [proved, refuted, unknown] = ["proved", "refuted", "unknown"].map(|outcome| tally.count(outcome));
        assert!(tally.disagreements.is_empty() && proved > 25 && refuted > 25 && unknown < 60, "{tally}");
    }
}
