//! Merging terms that evaluation suggests are equal, from the leaves up.
//!
//! Each proved pair lets the normaliser merge all that is built alike on top of it. The work of proving a rewrite
//! thus follows the size of the change, and not of the function around it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tv_term::{Args, Op, Term, Terms};

use crate::budget::{Budget, Exhausted};
use crate::cases::Case;
use crate::polynomial;
use crate::program::{Program, Slot};
use crate::propagate::conjuncts;
use crate::sat::Outcome;
use crate::search::Blaster;
use crate::testing::{Sampler, Style};

const TAME_RUNS: usize = 6;
const OTHER_RUNS: usize = 26;
const MIN_EACH_WAY: usize = 3;

/// A hash of each term's values over some runs.
#[derive(Clone)]
struct Signatures {
    hashes: Vec<u64>,
    /// The same hash for a term that is always zero, and for one that is always one.
    constant_bits: [u64; 2],
    /// The first slot with each hash.
    first: FxHashMap<u64, Slot>,
}

impl Signatures {
    fn new(count: usize) -> Signatures {
        Signatures { hashes: vec![0; count], constant_bits: [0; 2], first: FxHashMap::default() }
    }

    fn record(&mut self, program: &Program) {
        for (hash, value) in self.hashes.iter_mut().zip(&program.values) {
            *hash = FxBuildHasher.hash_one((*hash, value));
        }
        for (hash, bit) in self.constant_bits.iter_mut().zip([false, true]) {
            *hash = FxBuildHasher.hash_one((*hash, tv_term::Bits::from_bool(bit)));
        }
        self.first.clear();
    }

    fn earlier_match(&mut self, slot: Slot) -> Option<Slot> {
        if self.first.is_empty() {
            self.first.extend(self.hashes.iter().copied().zip(0..self.hashes.len()).rev());
        }
        let hash = self.hashes[slot];
        Some(self.first[&hash]).filter(|&first| first < slot && !self.constant_bits.contains(&hash))
    }
}

/// An equivalent case with fewer distinct terms. One pair gets at most a part of the effort.
pub fn sweep(t: &Terms, case: &Case, effort: u64, budget: &Budget) -> Result<Case, Exhausted> {
    let literals = conjuncts(t, &[case.goal]);
    let mut program = Program::new(t, &[&case.facts[..], &literals].concat());
    let count = program.len();

    // Values that are equal only while nothing overflows differ on wild inputs, so tame ones are recorded apart.
    let (mut always, mut when_tame) = (Signatures::new(count), Signatures::new(count));
    let mut sampler = Sampler::new(&program, effort);
    let mut times_held = vec![0; count];
    for run in (0..TAME_RUNS + OTHER_RUNS).rev() {
        budget.check()?;
        let style = if run < TAME_RUNS {
            Style::Tame
        } else if run % 4 == 0 {
            Style::Uniform
        } else {
            Style::Wild
        };
        sampler.run(&mut program, style);
        always.record(&program);
        if style == Style::Tame {
            when_tame.record(&program);
        }
        (0..count).for_each(|slot| times_held[slot] += usize::from(program.holds(slot)));
    }
    // The literals that say where to look are assumed; the terms to merge are under those that say what is wrong.
    let newest = literals.iter().max();
    let (context, claims): (Vec<Term>, Vec<Term>) =
        literals.iter().partition(|&literal| times_held[program.slot(*literal)] > 0 && Some(literal) != newest);
    let wanted: FxHashSet<Term> = t.reachable(&claims, |_| true).into_iter().collect();

    let (mut search, facts) = (Blaster::new(&mut program, budget), [&case.facts[..], &context].concat());
    let limit = effort.saturating_add(400 * count as u64);
    let mut images: Vec<Term> = Vec::with_capacity(count);
    let mut proved = Vec::new();
    for (slot, held) in times_held.iter().enumerate() {
        if slot % 1024 == 0 {
            budget.check()?;
        }
        let (term, op, width) = {
            let step = &search.program.steps[slot];
            (step.term, step.op, step.width)
        };
        let args: Args = search.program.operands(slot).iter().map(|&operand| images[operand]).collect();
        let mut image = if args == t.children(term) { term } else { t.build(op, width, &args) };
        // A condition that is nearly always the same matches others by chance.
        let is_lopsided = width == 1 && !(MIN_EACH_WAY..=TAME_RUNS + OTHER_RUNS - MIN_EACH_WAY).contains(held);
        let is_skipped =
            is_lopsided || matches!(op, Op::Const | Op::Not) || (matches!(op, Op::Apply(_)) && args.is_empty());
        // A term that rebuilding has made one with an older term needs no proof.
        while !is_skipped && image >= term && wanted.contains(&term) && search.ticks() < limit {
            let tame_match = |signatures: &mut Signatures| signatures.earlier_match(slot).filter(|_| width > 1);
            let Some(other) = always.earlier_match(slot).or_else(|| tame_match(&mut when_tame)) else { break };
            let older = images[other];
            if older == image || t.width(older) != width {
                break;
            }
            if polynomial::identical(t, image, older) {
                image = older;
                break;
            }
            match search.solve(&facts, t.ne(image, older), effort / 4)? {
                Outcome::Unsat => {
                    proved.push(t.eq(image, older));
                    image = older;
                    break;
                }
                Outcome::Sat if search.program.values[slot] != search.program.values[other] => {
                    always.record(search.program);
                    when_tame.record(search.program);
                }
                _ => break,
            }
        }
        images.push(image);
    }
    // The equations may rest on facts that merging has weakened, so they become facts themselves.
    let image = |&term: &Term| images[search.program.slot(term)];
    Ok(Case { facts: case.facts.iter().map(image).chain(proved).collect(), goal: t.all(literals.iter().map(image)) })
}
