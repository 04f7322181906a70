//! The proof rule against the enumerator: no context tells the two sides of a `proved` pair apart.
//!
//! The enumerator runs each function as a litmus thread, so it shares nothing with the semantics of IR. The contexts
//! are all that the search for a witness tries, and random ones. `TV_THREAD_PAIRS` sets how many pairs a seed makes.

use std::time::{Duration, Instant};

use fastrand::Rng;
use rstest::rstest;
use tv::{Config, Verdict};
use tv_rc11::{Byte, Comparison, Location, Pair, Value, World};

use super::generate;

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

#[rstest]
fn no_context_tells_a_proved_pair_apart(#[values(1, 2)] seed: u64) {
    let count = std::env::var("TV_THREAD_PAIRS").map_or(150, |count| count.parse().unwrap());
    let mut config = Config::default();
    config.timeout = Duration::from_secs(60);
    let (mut proved, mut refuted, mut others) = (0, 0, 0);
    for number in 0..count {
        let mut rng = Rng::with_seed(seed << 32 | number);
        let steps = generate::pair(&mut rng);
        if steps[0] == steps[1] {
            continue;
        }
        let text = generate::module(&steps);
        let report = tv::check_within(&tv::parse(&text).unwrap(), &config).unwrap();
        match report.verdict() {
            Verdict::Proved => proved += 1,
            Verdict::Refuted(_) => {
                refuted += 1;
                continue;
            }
            _ => {
                others += 1;
                continue;
            }
        }
        let [src, tgt] = steps.map(|steps| generate::litmus(&steps).thread(0).unwrap());
        let mut pair = Pair::new(src, tgt, &Ints);
        let witness = pair.search(Pair::FULL_EFFORT, Instant::now() + config.timeout).or_else(|| {
            (0..RANDOM_CONTEXTS).find_map(|_| match pair.compare(&generate::context(&mut rng)) {
                Comparison::Differs(witness) => Some(*witness),
                _ => None,
            })
        });
        if let Some(witness) = witness {
            panic!("proved, but wrong:\n{text}\n{:#?}", pair.explain(&witness).tables);
        }
    }
    println!("{proved} proved, {refuted} refuted, {others} undecided");
    assert!(proved > count / 8 && refuted > count / 8 && others < count / 4, "{proved}, {refuted}, {others}");
}
