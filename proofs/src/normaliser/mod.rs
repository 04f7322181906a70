//! Z3 proves the rewrites that the term builder really makes.
//!
//! Each rule has instances that make it fire. The builder logs every firing as a pair of terms, and Z3, given them
//! unsimplified, must show that no values of the variables tell the two apart. Constants in an instance are sampled,
//! so a proof covers all operands but only those constants.

mod instances;

use std::time::{Duration, Instant};

use itertools::Itertools;
use tv_solver::{Answer, Options, Solver};
use tv_term::sample::Generator;
use tv_term::{Firing, Op, Rule, Terms};

use crate::Tally;

pub const WIDTHS: [u32; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64];
/// Some rules cannot apply to very narrow words. From this width on, every rule must.
const ALWAYS_APPLIES: u32 = 8;
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Proves the instances of every rule at every width, with this many samples of their constants.
pub fn prove_rules(samples: u64) -> Tally {
    let mut tally = Tally::default();
    tally.outcomes.insert("rules".into(), Rule::ALL.len() as u64);
    for (&rule, width) in Rule::ALL.iter().cartesian_product(WIDTHS) {
        let terms = Terms::recording();
        for seed in 0..samples {
            instances::build(rule, &terms, width, seed);
        }
        let firings = terms.take_firings().into_iter().filter(|firing| firing.rule == rule).collect_vec();
        if firings.is_empty() && width >= ALWAYS_APPLIES {
            tally.disagreements.push(format!("no instance makes {rule:?} fire at width {width}"));
        }
        prove(&terms, &firings, &mut tally);
    }
    tally
}

/// Proves every firing on the way to some random terms, which combine rules as no instance does.
pub fn prove_random(count: u64) -> Tally {
    let mut tally = Tally::default();
    for seed in 0..count {
        let (terms, width) = (Terms::recording(), 1 + (seed % 8) as u32);
        let mut generator = Generator::new(&terms, width, seed);
        generator.term(width, 3);
        generator.term(1, 4);
        prove(&terms, &terms.take_firings(), &mut tally);
    }
    tally
}

fn prove(terms: &Terms, firings: &[Firing], tally: &mut Tally) {
    let differs = |firing: &Firing| terms.raw(Op::Not, 1, &[terms.raw(Op::Eq, 1, &[firing.before, firing.after])]);
    let mut z3 = Solver::new(terms, Options { shortcuts: false, ..Options::default() });
    // Starting a query costs Z3 more than most of these proofs, so a batch goes together and is split if it is slow.
    for batch in firings.chunks(32) {
        let goals = batch.iter().map(differs).collect_vec();
        let proved_together = matches!(z3.check(&[], &goals, Instant::now() + Duration::from_secs(1)), Answer::Unsat);
        for (firing, goal) in batch.iter().zip(goals) {
            match if proved_together { Answer::Unsat } else { z3.check(&[], &[goal], Instant::now() + TIME_LIMIT) } {
                Answer::Unsat => tally.note("rewrites proved"),
                answer => {
                    let (before, after) = (terms.display(firing.before), terms.display(firing.after));
                    tally.disagreements.push(format!("{:?} turns {before} into {after}: {answer:?}", firing.rule));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_proved_at_every_width() {
        let tally = prove_rules(1);
        assert!(tally.disagreements.is_empty() && tally.count("rewrites proved") > tally.count("rules"), "{tally}");
    }

    #[test]
    fn firings_on_random_terms_are_proved() {
        let tally = prove_random(100);
        assert!(tally.disagreements.is_empty() && tally.count("rewrites proved") > 100, "{tally}");
    }

    #[test]
    fn a_wrong_rewrite_is_caught() {
        let (terms, mut tally) = (Terms::new(), Tally::default());
        let x = terms.var("x", 8, tv_term::Bias::Edge, 0);
        let (before, after) = (terms.sdiv(x, terms.int(8, 2)), terms.ashr(x, terms.one(8)));
        prove(&terms, &[Firing { rule: Rule::DivideByConstant, before, after }], &mut tally);
        assert_eq!(tally.disagreements.len(), 1);
    }
}
