//! A short condition under which a wrong fold is right.
//!
//! As in Alive-Infer (Menendez and Nagarakatte, PLDI 2017), it is learned from examples: a guess is checked, and each
//! counterexample becomes a bad example for the next. That is done for arguments that are neither undef nor poison.
//! Those that must be so are found last.

mod condition;
mod examples;
mod learn;

use itertools::Itertools;
use tv_engine::{Config, Verdict};
use tv_parser::ir::Op;

use super::Prover;
use crate::pair::{Pair, Subject};
use examples::{Example, Examples};
use learn::Table;

/// Arguments are drawn in batches, until there are enough examples of each kind or too many batches.
const BATCH: usize = 64;
const ENOUGH: usize = 96;
const MAX_BATCHES: usize = 24;
/// Arguments that are drawn around each counterexample.
const NEIGHBOURS: usize = 12;
const MAX_GUESSES: usize = 60;

/// A condition that has been proved to be enough, and to leave the source some input.
#[derive(Clone, Default)]
pub(crate) struct Precondition {
    /// Its parts, in words.
    pub words: Vec<String>,
    /// Instructions for the end of the source's entry block.
    pub lines: Vec<String>,
}

/// `pair` is refuted. The error says why nothing was found.
pub(crate) fn infer(pair: &Pair, prover: &Prover) -> Result<Precondition, &'static str> {
    let pair = &pair.reprinted().map_err(|_| "the pair cannot be edited")?;
    let of_values = match prover.verdict_with(pair, only_values) {
        Verdict::Proved => Precondition::default(),
        _ => learn(pair, prover)?,
    };
    let source = &pair.src.function;
    let with_defined = |parameters: &[usize]| {
        let mut all = of_values.clone();
        for value in parameters.iter().map(|&index| source.param(index)) {
            let name = source.display_operand(&value);
            all.lines.push(format!("call void @llvm.assume(i1 true) [ \"noundef\"({} {name}) ]", value.ty));
            all.words.push(format!("{name} is neither poison nor undef"));
        }
        all
    };
    let suffices =
        |parameters: &[usize]| assuming(pair, &with_defined(parameters)).is_some_and(|pair| prover.proves(&pair));
    let mut needed = if suffices(&[]) { Vec::new() } else { (0..source.params.len()).collect_vec() };
    if !needed.is_empty() && !suffices(&needed) {
        return Err("no condition was proved for arguments that may be undef or poison");
    }
    for index in needed.clone() {
        needed = Some(needed.iter().copied().filter(|&other| other != index).collect_vec())
            .filter(|rest| suffices(rest))
            .unwrap_or(needed);
    }
    let found = with_defined(&needed);
    let is_satisfiable = assuming(pair, &found).is_some_and(|pair| prover.is_satisfiable(&pair));
    is_satisfiable.then_some(found).ok_or("the only condition that was found leaves the source no input")
}

fn only_values(config: &mut Config) {
    (config.undef_input, config.poison_input) = (false, false);
}

/// `pair` must be as its text says.
fn assuming(pair: &Pair, precondition: &Precondition) -> Option<Pair> {
    let source = &pair.src.module.source;
    let (before, after) = source.text.split_at(pair.src.function.blocks[0].terminator()?.span.start as usize);
    let text = format!("{before}{}\n  {after}", precondition.lines.join("\n  "));
    Some(Pair { src: Subject::parse(&source.name, &text, pair.src.name()).ok()?, tgt: pair.tgt.clone() })
}

fn learn(pair: &Pair, prover: &Prover) -> Result<Precondition, &'static str> {
    let mut examples =
        Examples::new(pair).ok_or("conditions are found only on integers and floats of up to 64 bits")?;
    let insts = pair.src.function.insts().chain(pair.tgt.function.insts());
    let operations =
        insts.filter_map(|inst| if let Op::Binary { op, .. } = inst.op { Some(op) } else { None }).collect_vec();
    let conditions = condition::all(&examples.known, &examples.constants, &operations);
    let mut table = Table::new(&conditions);
    gather(&mut examples, &mut table, prover);

    let is_taken = |prefix: &String| pair.src.module.source.text.contains(prefix);
    let prefix =
        (0..).map(|dots| format!("%pre{}", ".".repeat(dots))).find(|prefix| !is_taken(prefix)).unwrap_or_default();
    let (mut guess, mut rejected) = (Some(Vec::new()), Vec::new());
    while let Some(members) = guess.filter(|_| prover.has_time() && rejected.len() < MAX_GUESSES) {
        let mut precondition = Precondition::default();
        for condition in members.iter().map(|&index: &usize| &conditions[index]) {
            precondition.words.push(condition.words.clone());
            condition.write(&examples.known, &prefix, &mut precondition.lines);
        }
        match assuming(pair, &precondition).map(|pair| prover.verdict_with(&pair, only_values)) {
            Some(Verdict::Proved) => return Ok(precondition),
            Some(Verdict::Refuted(counterexample)) => {
                for arguments in examples.arguments_of(&counterexample).into_iter() {
                    examples.forget(&arguments);
                    let batch = (0..NEIGHBOURS).map(|_| examples.near(&arguments)).chain([arguments.clone()]).collect();
                    // One run does not show what a target that may choose can do wrong.
                    let found = examples.run(batch, &prover.config);
                    found.iter().for_each(|one| table.add(&one.values, one.is_bad || one.arguments == arguments));
                }
            }
            _ => {}
        }
        rejected.push(members);
        guess = table.best(&rejected);
    }
    Err(if table.count(false) == 0 {
        "the fold is wrong for every argument that was tried"
    } else {
        "no short condition was found"
    })
}

/// Fills the table. Where one kind of example is rare, more are looked for next to those that are known.
fn gather(examples: &mut Examples, table: &mut Table, prover: &Prover) {
    let mut kept: [Vec<Example>; 2] = Default::default();
    for batch in 0..MAX_BATCHES {
        let rare = kept.iter().min_by_key(|kind| kind.len()).expect("there are two kinds");
        // Counterexamples will supply the bad ones.
        if rare.len() >= ENOUGH || kept[0].len() >= 2 * ENOUGH || !prover.has_time() {
            break;
        }
        let seeds = rare.iter().rev().cycle().take(if batch < 2 { 0 } else { BATCH / 4 });
        let mut arguments = seeds.map(|seed| examples.near(&seed.arguments)).collect_vec();
        arguments.resize_with(BATCH, || examples.random());
        for example in examples.run(arguments, &prover.config) {
            if table.count(example.is_bad) < 2 * ENOUGH {
                table.add(&example.values, example.is_bad);
                kept[usize::from(example.is_bad)].push(example);
            }
        }
    }
}
