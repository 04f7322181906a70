//! The two-lane argument and the search among lanes, against lockstep simulation of up to eight lanes.
//!
//! Each pair is a random program and one edit of the kind that passes make. A proof must survive every simulated wave,
//! a bounded verdict those within its bound, and the wave of a counterexample must show a difference in simulation too.

mod program;

use std::ops::Range;

use fastrand::Rng;
use tv_engine::{Config, Counterexample, Verdict};

use self::program::{Expression, Lane, REGISTERS, Statement, Test, simulate};
use crate::{Tally, verdict};

const MAX_LANES: usize = 8;
const WAVES: usize = 400;

/// Checks the pair of each seed.
pub fn run(seeds: Range<u64>) -> Tally {
    let (mut tally, config) = (Tally::default(), Config::default());
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut src = block(rng, 2, 2..5);
        let tgt = edited(rng, &mut src);
        let text = program::module(&src, &tgt);
        let module = tv_parser::parse_module("pair.ll", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let verdict = verdict(&module, "", &config);
        let differs = |wave: &Vec<Lane>| simulate(&src, wave) != simulate(&tgt, wave);
        let mut waves = (0..WAVES).map(|_| wave(rng));
        let wrong = match &verdict {
            Verdict::Proved => waves.find(differs),
            Verdict::Bounded(_) => waves.filter(|wave| wave.len() <= config.lanes as usize).find(differs),
            Verdict::Refuted(example) => wave_of(example).filter(|wave| !differs(wave)),
            _ => None,
        };
        tally.note(verdict.name());
        tally
            .disagreements
            .extend(wrong.map(|wave| format!("; seed {seed} is wrongly {}: {wave:?}\n{text}", verdict.name())));
    }
    tally
}

fn test(rng: &mut Rng) -> Test {
    Test { register: rng.usize(..REGISTERS), bits: [1, 2, 3, u32::MAX][rng.usize(..4)], negated: rng.bool() }
}

fn expression(rng: &mut Rng) -> Expression {
    let (a, b) = (rng.usize(..REGISTERS), rng.usize(..REGISTERS));
    match rng.u8(..12) {
        0 => Expression::Constant(rng.u32(..4)),
        1 => Expression::Add(a, b),
        2 => Expression::Xor(a, b),
        3 => Expression::Below(a),
        4 | 5 => Expression::Exec,
        6..9 => Expression::Ballot(test(rng)),
        _ => Expression::ReadFirst(a),
    }
}

fn block(rng: &mut Rng, depth: u32, length: Range<usize>) -> Vec<Statement> {
    let statement = |rng: &mut Rng| match rng.u8(..8) {
        0..3 if depth > 0 => Statement::If(test(rng), block(rng, depth - 1, 1..3), block(rng, depth - 1, 0..2)),
        3 if depth > 1 => Statement::Repeat(test(rng), block(rng, 0, 1..3)),
        _ => Statement::Set(rng.usize(..REGISTERS), expression(rng)),
    };
    (0..rng.usize(length)).map(|_| statement(rng)).collect()
}

/// The target for a source, which may get what the edit needs.
fn edited(rng: &mut Rng, src: &mut Vec<Statement>) -> Vec<Statement> {
    if rng.u8(..10) == 0 {
        // Right for a few lanes only.
        src.extend([Statement::Set(0, Expression::Ballot(test(rng))), Statement::Set(0, Expression::Count(0))]);
        return [&src[..], &[Statement::Set(0, Expression::AtMost(0, rng.u32(2..7)))]].concat();
    }
    let mut tgt = src.clone();
    for _ in 0..100 {
        if tgt == *src {
            edit(rng, &mut tgt);
        }
    }
    if rng.bool() {
        std::mem::swap(src, &mut tgt);
    }
    tgt
}

fn edit(rng: &mut Rng, program: &mut Vec<Statement>) {
    let Some(index) = rng.choice(0..program.len()) else { return };
    let next = program.get(index + 1).cloned();
    match (&mut program[index], next, rng.u8(..6)) {
        (Statement::If(_, body, _) | Statement::Repeat(_, body), _, 0) => edit(rng, body),
        (Statement::If(test, then, otherwise), _, 1) => {
            test.negated ^= true;
            std::mem::swap(then, otherwise);
        }
        // Threads the jump to the next statement.
        (Statement::If(_, then, otherwise), Some(next), 2..5) => {
            then.push(next.clone());
            otherwise.push(next);
            program.remove(index + 1);
        }
        // Unrolls.
        (Statement::Repeat(test, body), _, _) => {
            let twice = [&body[..], &body[..]].concat();
            program[index] = Statement::If(*test, twice, body.clone());
        }
        // Sinks into both arms.
        (first @ Statement::Set(..), Some(Statement::If(test, mut then, mut otherwise)), 0..4) => {
            then.insert(0, first.clone());
            otherwise.insert(0, first.clone());
            program.splice(index..index + 2, [Statement::If(test, then, otherwise)]);
        }
        (Statement::Set(_, expression), _, 4) => match *expression {
            Expression::ReadFirst(register) => *expression = Expression::Copy(register),
            Expression::Ballot(_) => *expression = Expression::Exec,
            _ => {}
        },
        (_, Some(_), 5) => program.swap(index, index + 1),
        _ => {}
    }
}

fn wave(rng: &mut Rng) -> Vec<Lane> {
    let value = |rng: &mut Rng| if rng.u8(..4) == 0 { rng.u32(..) } else { rng.u32(..4) };
    let (span, count, uniform) = (if rng.bool() { 8 } else { 32 }, rng.usize(1..=MAX_LANES), value(rng));
    let numbers = rng.choose_multiple(0..span, count);
    numbers.into_iter().map(|number| Lane { number, registers: [value(rng), value(rng), uniform] }).collect()
}

/// The lanes in a counterexample's table. One with a single lane has no table.
fn wave_of(example: &Counterexample) -> Option<Vec<Lane>> {
    let table = example.timelines.first()?;
    let number = |text: &str| text.split(' ').find_map(|word| word.parse::<i64>().ok()).expect("a number") as u32;
    let lane = |column: usize| Lane {
        number: number(&table.columns[column]),
        registers: std::array::from_fn(|register| number(&table.rows[register][column])),
    };
    Some((1..table.columns.len()).map(lane).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn verdicts_agree_with_simulation() {
        let tally = super::run(0..60);
        assert!(tally.disagreements.is_empty() && tally.count("proved") > 10 && tally.count("refuted") > 10, "{tally}");
    }
}
