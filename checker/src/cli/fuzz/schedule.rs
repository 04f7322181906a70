//! Which functions are tried next.
//!
//! Work is dealt out in *rounds*, each from one source and of about the same cost, so that a source of slow checks gets
//! fewer functions and no more time. Costs are counted, not timed, so the plan does not depend on the machine.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

use crate::cli::shard::Shard;
use crate::fuzz::learn::{Exercise, Lessons};
use crate::fuzz::{Input, Mutants, Profile};

/// What one round should cost.
pub(super) const ROUND: Duration = Duration::from_millis(300);
/// Shards and `--cases` take this many functions from each origin in turn.
const BLOCK: u64 = 32;
/// The functions in a round.
const SMALLEST_ROUND: u64 = 128;
const FIRST_ROUND: u64 = 256;
const LARGEST_ROUND: u64 = 8192;

/// Where functions come from, apart from what is learned.
pub(super) enum Origin {
    Generated(Profile),
    Mutated(Mutants),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// By its place among the origins.
    Origin(usize),
    Lessons,
}

pub(super) enum Work {
    /// These of an origin's functions in this shard.
    Functions(usize, Range<u64>),
    /// The inputs that the solver has proposed, each with its lesson, and then the exercises.
    Exercises(Vec<(usize, Input)>, Vec<Exercise>),
}

/// How an origin's functions are numbered among those of all origins and shards.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    pub origins: usize,
    pub shard: Shard,
    /// The number that `--cases` ends at.
    pub end: Option<u64>,
}

struct Account {
    weight: u32,
    /// The seconds that it may still spend. A round that costs more than was planned leaves a debt.
    credit: f64,
    /// The functions in its next round.
    size: u64,
    /// The functions that rounds left undone, and last all that have not been dealt out.
    undone: Vec<Range<u64>>,
}

pub(super) struct Schedule {
    /// One for each origin, and last that of the lessons.
    accounts: Vec<Account>,
    pub lessons: Lessons,
    pub proposed: Vec<(usize, Input)>,
    /// With `--cases`, how many more functions the lessons may have: as many in all as the origins have had.
    allowance: Option<u64>,
    rng: Rng,
}

impl Origin {
    pub fn name(&self) -> String {
        match self {
            Origin::Generated(profile) => profile.to_string(),
            Origin::Mutated(_) => "mutants".into(),
        }
    }

    fn weight(&self) -> u32 {
        match self {
            Origin::Generated(Profile::Patterns) | Origin::Mutated(_) => 16,
            Origin::Generated(_) => 1,
        }
    }
}

impl Numbering {
    /// The place of this shard's Nth function among those of its origin, and its number in the whole run.
    pub fn of(&self, origin: usize, nth: u64) -> (u64, u64) {
        let turn = nth / BLOCK * self.shard.count as u64 + self.shard.index as u64 - 1;
        (turn * BLOCK + nth % BLOCK, (turn * self.origins as u64 + origin as u64) * BLOCK + nth % BLOCK)
    }

    /// The functions that all shards take at a time.
    pub fn turn(&self) -> u64 {
        BLOCK * self.origins as u64
    }

    /// How many functions an origin has in this shard.
    pub fn count(&self, origin: usize) -> u64 {
        let Some(left) = self.end.map(|end| end.saturating_sub(self.of(origin, 0).1)) else { return u64::MAX };
        let stride = self.turn().saturating_mul(self.shard.count as u64);
        left / stride * BLOCK + (left % stride).min(BLOCK)
    }
}

impl Schedule {
    pub fn new(origins: &[Origin], numbering: Numbering, learns: bool, seed: u64) -> Schedule {
        let account = |weight, count| {
            let undone = (count > 0).then_some(0..count).into_iter().collect();
            Account { weight, credit: 0.0, size: FIRST_ROUND, undone }
        };
        let mut accounts: Vec<_> =
            origins.iter().enumerate().map(|(nth, it)| account(it.weight(), numbering.count(nth))).collect();
        // The lessons get two fifths of the time.
        let weight = if learns { (2 * accounts.iter().map(|it| it.weight).sum::<u32>()).div_ceil(3) } else { 0 };
        accounts.push(account(weight, 0));
        let rng = Rng::with_seed(seed ^ numbering.shard.index as u64);
        Schedule {
            accounts,
            lessons: Lessons::default(),
            proposed: Vec::new(),
            allowance: numbering.end.map(|_| 0),
            rng,
        }
    }

    /// At least this many `rounds`, unless the work runs out. They can be done at once.
    pub fn plan(&mut self, rounds: usize) -> Vec<Work> {
        let (mut plan, last) = (Vec::new(), self.accounts.len() - 1);
        loop {
            let can_learn = self.lessons.len() > 0 && self.allowance != Some(0);
            let has_work =
                |nth: usize, it: &Account| if nth == last { can_learn && it.weight > 0 } else { !it.undone.is_empty() };
            let busy: Vec<usize> = (0..=last).filter(|&nth| has_work(nth, &self.accounts[nth])).collect();
            if plan.len() >= rounds || busy.is_empty() {
                return plan;
            }
            let total: u32 = busy.iter().map(|&nth| self.accounts[nth].weight).sum();
            for nth in busy {
                let account = &mut self.accounts[nth];
                account.credit += ROUND.as_secs_f64() * f64::from(account.weight) / f64::from(total);
                if account.credit > 0.0 {
                    account.credit -= ROUND.as_secs_f64();
                    plan.push(if nth == last { self.exercises() } else { self.functions(nth) });
                }
            }
        }
    }

    fn functions(&mut self, origin: usize) -> Work {
        let Account { undone, size, .. } = &mut self.accounts[origin];
        let range = undone.remove(0);
        let end = range.end.min(range.start + *size);
        undone.splice(0..0, (end < range.end).then_some(end..range.end));
        Work::Functions(origin, range.start..end)
    }

    fn exercises(&mut self) -> Work {
        let size = self.accounts[self.accounts.len() - 1].size.min(self.allowance.unwrap_or(u64::MAX));
        self.allowance = self.allowance.map(|allowance| allowance - size);
        Work::Exercises(std::mem::take(&mut self.proposed), self.lessons.exercises(size as usize, &mut self.rng))
    }

    /// Takes note that a round has tried `done` functions, and left `undone`. Of its `cost`, `overhead` went into
    /// starting programs.
    pub fn settle(&mut self, source: Source, done: u64, undone: Range<u64>, cost: Duration, overhead: Duration) {
        let nth = match source {
            Source::Origin(nth) => {
                self.allowance = self.allowance.map(|allowance| allowance + done);
                nth
            }
            Source::Lessons => self.accounts.len() - 1,
        };
        let account = &mut self.accounts[nth];
        account.credit += ROUND.as_secs_f64() - cost.as_secs_f64();
        // A round that is left undone has run the pass in vain, so the aim is a little low.
        let time = if undone.is_empty() { cost - overhead } else { cost };
        let affordable = 0.75 * done as f64 * ROUND.as_secs_f64() / time.as_secs_f64().max(1e-6);
        account.size =
            (affordable as u64).clamp(account.size / 2, account.size * 8).clamp(SMALLEST_ROUND, LARGEST_ROUND);
        match account.undone.iter_mut().find(|later| later.start == undone.end) {
            Some(later) => later.start = undone.start,
            None => account.undone.splice(0..0, (!undone.is_empty()).then_some(undone)).for_each(drop),
        }
    }
}
