//! What a failure owes to the exotic parts of the LangRef, which assumptions rule out.
//!
//! A counterexample is *plain* if it stands with every assumption granted. If the one that was found does not, a plain
//! one is looked for. Failing that, it *needs* a minimal set of assumptions under which the pair is right. An unknown
//! result names such a set too. None of this runs for a pair that holds.

use itertools::Itertools;
use tv_semantics::{Assumption, Assumptions};
use tv_term::work;

use super::{first_attempt, stored};
use crate::check::Check;
use crate::config::Config;
use crate::outcome::{Bound, Conclusion, Counterexample, Obstacle, Reason};

/// Each further check gets this many times the work of the one that failed, and this much more.
const WORK_FACTOR: u64 = 2;
const EXTRA_WORK: u64 = work::millis(500);

/// The same pair, asked about under more assumptions than the user has granted.
struct Inquiry<'c, 'a> {
    check: &'c Check<'a>,
    /// The assumptions that are not granted, the weaker first.
    open: Vec<Assumption>,
    share: u64,
}

pub(super) fn qualify(check: &mut Check, conclusion: Conclusion) -> Conclusion {
    let timed = |check: &mut Check, question: &dyn Fn(Inquiry) -> Conclusion| {
        check.aside(|check| check.timed("assumptions", |check| question(Inquiry::new(check))))
    };
    match &conclusion {
        _ if check.config.assume == Assumptions::all() => conclusion,
        Conclusion::Refuted(example) => timed(check, &|inquiry| inquiry.plainest(example).into()),
        Conclusion::Unknown(reason)
            if !matches!(reason.obstacle, Obstacle::Exhausted(_) | Obstacle::Fault(_) | Obstacle::Gap(..)) =>
        {
            timed(check, &|inquiry| inquiry.unless_assumed(reason))
        }
        _ => conclusion,
    }
}

/// Notes what one counterexample needs, and looks for no other.
pub(crate) fn with_needs(check: &Check, mut example: Counterexample) -> Counterexample {
    let inquiry = Inquiry::new(check);
    if inquiry.replayed(&example, &inquiry.open).is_none() {
        example.needs = inquiry.minimal(|granted| inquiry.falls(&example, granted));
    }
    example
}

impl<'c, 'a> Inquiry<'c, 'a> {
    fn new(check: &'c Check<'a>) -> Inquiry<'c, 'a> {
        let open = Assumption::ALL.iter().copied().filter(|&one| !check.config.assume.has(one)).collect();
        Inquiry { check, open, share: WORK_FACTOR * check.work_done() + EXTRA_WORK }
    }

    fn plainest(&self, example: &Counterexample) -> Counterexample {
        if self.replayed(example, &self.open).is_some() {
            return example.clone();
        }
        let falls = |granted: &[Assumption]| self.falls(example, granted);
        let needs = match self.decide(&self.open, Wanted::Counterexample) {
            Conclusion::Refuted(plain) => return self.replayed(&plain, &[]).unwrap_or_else(|| example.clone()),
            Conclusion::Proved | Conclusion::Bounded(_) => {
                self.minimal(|granted| falls(granted) && self.bounds(granted).is_some())
            }
            // The pair may be wrong in other ways, but this much is known of the counterexample at hand.
            _ => self.minimal(falls),
        };
        let mut example = example.clone();
        example.needs = needs;
        example
    }

    fn unless_assumed(&self, reason: &Reason) -> Conclusion {
        let conclusion = self.decide(&self.open, Wanted::Proof);
        if let Conclusion::Refuted(plain) = &conclusion {
            return self.replayed(plain, &[]).map_or_else(|| reason.clone().into(), Conclusion::from);
        }
        let Some(bounds) = conclusion.bounds() else { return reason.clone().into() };
        let enough = self.minimal(|granted| self.bounds(granted).is_some_and(|found| found == bounds));
        reason.clone().though_holding(enough.into_iter().collect(), bounds).into()
    }

    /// One assumption that is enough, or else a set from which none can be dropped. All of them together must be enough.
    fn minimal(&self, is_enough: impl Fn(&[Assumption]) -> bool) -> Vec<Assumption> {
        if let Some(&one) = self.open.iter().find(|&&one| is_enough(&[one])) {
            return vec![one];
        }
        self.open.iter().rev().fold(self.open.clone(), |kept, dropped| {
            let fewer = kept.iter().copied().filter(|one| one != dropped).collect_vec();
            if fewer.len() > 1 && is_enough(&fewer) { fewer } else { kept }
        })
    }

    fn config(&self, granted: &[Assumption]) -> Config {
        let assume: Assumptions = self.check.config.assume.iter().chain(granted.iter().copied()).collect();
        Config { assume, emit_smt: None, ..self.check.config.clone() }
    }

    fn decide(&self, granted: &[Assumption], wanted: Wanted) -> Conclusion {
        let config = self.config(granted);
        let mut check = self.check.nested(self.check.pair, &config);
        check.is_lemma = wanted == Wanted::Proof;
        check.within(self.share, first_attempt)
    }

    fn bounds(&self, granted: &[Assumption]) -> Option<Vec<Bound>> {
        self.decide(granted, Wanted::Proof).bounds()
    }

    fn falls(&self, example: &Counterexample, granted: &[Assumption]) -> bool {
        self.replayed(example, granted).is_none() && self.check.exhausted().is_none()
    }

    fn replayed(&self, example: &Counterexample, granted: &[Assumption]) -> Option<Counterexample> {
        let config = self.config(granted);
        stored::replay(&mut self.check.nested(self.check.pair, &config), &example.replay).ok()
    }
}

#[derive(PartialEq, Eq)]
enum Wanted {
    Proof,
    Counterexample,
}
