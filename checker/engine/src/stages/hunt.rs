//! The directed search of `tv-finder`, in the shares that the other stages leave it.
//!
//! It can only refute, and most pairs that come here are right. So it first gets a glance, before any proof that may
//! be long, and more only once the likeliest proof has failed.

use tv_finder::{Effort, Finder, Subject};
use tv_semantics::{Setup, Unit};
use tv_term::work;

use crate::check::{Check, Hunt};
use crate::compare::blocks;
use crate::outcome::{Conclusion, Side, Staged};
use crate::replay::{confirm_finding, global_addresses};

/// A counterexample is easy to read if no more of its bytes of memory are other than zero.
const MOST_NOISE: usize = 12;
/// After so many different findings that replay does not confirm, the two differ in a way that the semantics allows.
const MOST_UNCONFIRMED: usize = 6;
/// The work for the replay of one finding, and for each of its instructions.
const REPLAY_WORK: u64 = work::millis(200);
const REPLAY_WORK_PER_STEP: u64 = 10_000;

#[derive(Clone, Copy)]
pub(super) enum Share {
    Glance,
    /// Before the proofs that seldom succeed.
    Earnest,
    /// Before the pair is left with a bounded answer or none.
    Last,
}

impl Share {
    /// For a pair of so many instructions, on which proofs have spent so much work in vain.
    fn effort(self, size: u64, spent: u64) -> Effort {
        let (micros_each, least, most, matched) = match self {
            Share::Glance => (10, 1, 80, 0),
            Share::Earnest => (200, 10, 800, spent / 3),
            Share::Last => (2_000, 50, 3_000, spent / 2),
        };
        let least = matched.max(work::millis(least) + work::millis(micros_each) * size / 1_000);
        Effort { least, most: matched.max(work::millis(most)) }
    }
}

/// Ends the check if it finds a counterexample.
pub(super) fn run(check: &mut Check, setup: &Setup, share: Share) -> Staged<()> {
    // The interpreter has no other `vscale`, and no machine's registers.
    if setup.vscale != 1 || check.pair.is_machine_code() {
        return Ok(());
    }
    let decided_by = check.stats.decided_by.clone();
    let (mut finder, mut unconfirmed) = match std::mem::replace(&mut check.hunt, Hunt::GivenUp) {
        Hunt::NotBegun => match begin(check) {
            Some(finder) => (Box::new(finder), Vec::new()),
            None => return Ok(()),
        },
        Hunt::Paused(finder, unconfirmed) => (finder, unconfirmed),
        Hunt::GivenUp => return Ok(()),
    };
    let effort = share.effort(size(check) as u64, check.work_done().saturating_sub(finder.spent()));
    while unconfirmed.len() < MOST_UNCONFIRMED {
        let Some(finding) = check.timed("search", |check| finder.search(effort, check.deadline)) else {
            check.hunt = Hunt::Paused(finder, unconfirmed);
            break;
        };
        if unconfirmed.contains(&finding) {
            continue;
        }
        let work = REPLAY_WORK + REPLAY_WORK_PER_STEP * finding.steps;
        let replay = |check: &mut Check| check.within(work, |check| confirm_finding(check, setup, &finding));
        match check.timed("replay", replay) {
            Ok(example) => return Err(example.into()),
            Err(_) => unconfirmed.push(finding),
        }
    }
    check.stats.decided_by = decided_by;
    Ok(())
}

/// A solver fills memory with whatever suits it. If it has, the search may find a counterexample that is easier to read.
pub(super) fn plainer(check: &mut Check, setup: &Setup, conclusion: Conclusion) -> Conclusion {
    let noise = |conclusion: &Conclusion| match conclusion {
        Conclusion::Refuted(example) => {
            let bytes = example.memory.iter().flat_map(|allocation| &allocation.bytes);
            bytes.filter(|byte| [&byte.before, &byte.after_src].iter().any(|text| is_noisy(text))).count()
        }
        _ => 0,
    };
    if check.is_lemma || noise(&conclusion) <= MOST_NOISE {
        return conclusion;
    }
    match check.aside(|check| run(check, setup, Share::Earnest)) {
        Err(found) if noise(&found) < noise(&conclusion) => found,
        _ => conclusion,
    }
}

/// Whether a byte of a counterexample is a number other than zero.
fn is_noisy(byte: &str) -> bool {
    u8::from_str_radix(byte, 16).is_ok_and(|byte| byte != 0)
}

fn begin(check: &Check) -> Option<Finder> {
    let subjects = [[Side::Src, Side::Tgt], [Side::Tgt, Side::Src]].map(|[side, other]| {
        let Unit { module, function } = check.pair.unit(side);
        let changed = blocks::differing(check.pair.unit(other).function, function);
        Subject { module, function, changed, suspect: check.suspects.map(|blocks| blocks[side as usize]) }
    });
    let addresses = global_addresses(check);
    Finder::new(subjects, &|name| addresses.get(name).copied())
}

/// The instructions of both functions.
pub(super) fn size(check: &Check) -> usize {
    Side::BOTH.into_iter().map(|side| check.pair.unit(side).function.insts().count()).sum()
}
