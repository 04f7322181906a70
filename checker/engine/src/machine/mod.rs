//! Pairs of machine functions: compared by their effects alone, or lowered together and then checked as any other pair.
//!
//! Lowering gives each generic instruction the meaning of some LLVM IR. Where a flag of a widened operation can be read in
//! two ways, the pair is checked in both, and a verdict stands only if they agree.

mod effects;

use std::collections::HashMap;
use std::time::Instant;

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{Module, Span};
use tv_parser::mir::{self, MachineFunction, MachineModule, MachineOperand, ReadSide, Reading};
use tv_semantics::Unit;

use crate::config::Config;
use crate::outcome::{Conclusion, Counterexample, Failure, Findings, Note, Obstacle, Place, Side, Stats, TraceStep};

type Machine<'a> = (&'a MachineModule, &'a MachineFunction);
type CheckIr = fn(Unit, Unit, &Config) -> Findings;

fn machine(unit: Unit<'_>) -> Option<Machine<'_>> {
    let module = unit.module.machine.as_deref()?;
    Some((module, module.functions.get(&unit.function.name)?))
}

pub(crate) fn is_machine_ir(src: Unit, tgt: Unit) -> bool {
    machine(src).or(machine(tgt)).is_some()
}

fn note(side: usize, span: Span, message: String) -> Note {
    Note { message, place: Some(Place::new([Side::Src, Side::Tgt][side], span)) }
}

fn read(src: Unit, tgt: Unit, reading: Reading) -> Result<[ReadSide; 2], Note> {
    mir::read_pair([src, tgt].map(|unit| (unit.module, &*unit.function.name)), reading).map_err(|(side, why)| {
        let hint = if why.selected { "; --effects-only compares the memory operands of such code" } else { "" };
        note(side, why.span, format!("{}{hint}", why.what.trim_end_matches(',')))
    })
}

/// Asks `question` of the pair. Machine IR is lowered first, in the reading that its counterexamples are given in.
pub(crate) fn lowered<T>(src: Unit, tgt: Unit, question: impl FnOnce(Unit, Unit) -> T) -> Result<T, Note> {
    if !is_machine_ir(src, tgt) {
        return Ok(question(src, tgt));
    }
    let [(src_module, _), (tgt_module, _)] = read(src, tgt, Reading::Lenient)?;
    Ok(question(relowered(&src_module, src), relowered(&tgt_module, tgt)))
}

/// The verdict that both readings of the flags agree on.
///
/// Leaving out a flag only removes poison. So a lenient proof carries over unless the target lost a flag, and a lenient
/// counterexample unless the source did.
fn by_values(src: Unit, tgt: Unit, config: &Config, check_ir: CheckIr) -> Result<Findings, Note> {
    let start = Instant::now();
    let check = |[(src_module, _), (tgt_module, _)]: &[ReadSide; 2]| {
        let config = Config { timeout: config.timeout.saturating_sub(start.elapsed()), ..config.clone() };
        check_ir(relowered(src_module, src), relowered(tgt_module, tgt), &config)
    };
    let sides = read(src, tgt, Reading::Lenient)?;
    let mut outcome = check(&sides);
    let side = match outcome.conclusion {
        Conclusion::Refuted(_) => 0,
        Conclusion::Proved | Conclusion::Bounded(_) => 1,
        _ => return Ok(outcome),
    };
    let (module, Some(flag)) = &sides[side] else { return Ok(outcome) };
    let line = module.source.text[..flag.span.start as usize].matches('\n').count() + 1;
    let disputed = |what: &str, role: &str| {
        let keyword = flag.keyword;
        Conclusion::unknown(Obstacle::MachineIr(format!(
            "the step is {what} only if the flags of widened operations are ignored, such as `{keyword}` (line {line} of the {role})"
        )))
    };
    outcome.conclusion = match (outcome.conclusion, check(&read(src, tgt, Reading::Literal)?).conclusion) {
        (_, undecided @ (Conclusion::Unknown(_) | Conclusion::Unsupported(_))) => undecided,
        (refuted @ Conclusion::Refuted(_), Conclusion::Refuted(_)) => refuted,
        (Conclusion::Refuted(_), _) => disputed("wrong", "source"),
        (_, Conclusion::Refuted(_)) => disputed("right", "target"),
        (Conclusion::Bounded(some), Conclusion::Bounded(more)) => {
            Conclusion::Bounded(some.into_iter().chain(more).unique().collect())
        }
        (Conclusion::Proved, weaker) | (weaker, Conclusion::Proved) => weaker,
        (undecided, _) => undecided,
    };
    outcome.stats.total = start.elapsed();
    Ok(outcome)
}

fn relowered<'a>(module: &'a Module, unit: Unit<'a>) -> Unit<'a> {
    Unit { module, function: module.function(&unit.function.name).map_or(unit.function, |function| function) }
}

/// For each opcode, how many instructions compute with a `G_IMPLICIT_DEF`.
fn uses_of_undefined(function: &MachineFunction) -> HashMap<&str, usize> {
    let undefined = function.insts().filter(|inst| &*inst.opcode == "G_IMPLICIT_DEF").flat_map(|inst| &inst.defs);
    let undefined = undefined.map(|register| &register.name).collect_vec();
    let is_undefined =
        |operand: &MachineOperand| matches!(operand, MachineOperand::Register(read) if undefined.contains(&&read.name));
    let computing = function
        .insts()
        .filter(|inst| inst.opcode.starts_with("G_") && &*inst.opcode != "G_FREEZE" && !inst.defs.is_empty());
    computing.filter(|inst| inst.operands.iter().any(is_undefined)).counts_by(|inst| &*inst.opcode)
}

/// Whether the source computes with a `G_IMPLICIT_DEF` in a way that the target does not. Such a result is one value
/// here, while LLVM may fold it to another `G_IMPLICIT_DEF`, of which each use chooses anew.
fn may_fold_undefined(sides: [Machine; 2]) -> bool {
    let [before, after] = sides.map(|(_, function)| uses_of_undefined(function));
    before.iter().any(|(opcode, count)| after.get(opcode).is_none_or(|kept| kept < count))
}

/// Whether the target fills up more vectors with a `G_IMPLICIT_DEF`. Poison in such a lane spoils a whole register here.
fn pads_vectors(sides: [Machine; 2]) -> bool {
    let [before, after] = sides.map(|(_, function)| uses_of_undefined(function).get("G_BUILD_VECTOR").copied());
    after > before
}

fn changes_marks(sides: [Machine; 2]) -> bool {
    !sides.iter().map(|(_, function)| function.insts().filter(|inst| inst.marks_divergence()).count()).all_equal()
}

/// Checks a pair of which at least one side is Machine IR. `check_ir` checks the lowered pair.
pub(crate) fn check(src: Unit, tgt: Unit, config: &Config, check_ir: CheckIr) -> Findings {
    let start = Instant::now();
    let outcome = |conclusion, stage: &str| {
        let stats = Stats { decided_by: stage.into(), total: start.elapsed(), ..Stats::default() };
        Findings { conclusion, warnings: Vec::new(), stats }
    };
    let sides = machine(src).zip(machine(tgt)).map(<[Machine; 2]>::from);
    let mut outcome = match sides.filter(|_| config.effects_only) {
        Some(sides) => match sides.iter().position(|(_, function)| function.failed || function.blocks.is_empty()) {
            Some(side) => {
                let what = "a function that GlobalISel gave up on, or that has no body".into();
                outcome(Conclusion::Unsupported(note(side, sides[side].1.span, what)), "lowering")
            }
            None => outcome(effects::check(sides, config.timeout), "effects"),
        },
        None => by_values(src, tgt, config, check_ir)
            .unwrap_or_else(|why| outcome(Conclusion::Unsupported(why), "lowering")),
    };
    if matches!(outcome.conclusion, Conclusion::Refuted(_))
        && !config.effects_only
        && sides.is_some_and(may_fold_undefined)
    {
        let reason = "the step changes what is computed from a `G_IMPLICIT_DEF`, which LLVM takes to be undefined too";
        outcome.conclusion = Conclusion::unknown(Obstacle::MachineIr(reason.into()));
    }
    if matches!(outcome.conclusion, Conclusion::Refuted(_)) && !config.effects_only && sides.is_some_and(changes_marks)
    {
        let reason = "the step adds or removes a mark of divergent control flow, whose mask is not modelled exactly";
        outcome.conclusion = Conclusion::unknown(Obstacle::MachineIr(reason.into()));
    }
    if matches!(&outcome.conclusion, Conclusion::Refuted(example) if matches!(example.kind, Failure::Poison | Failure::Event))
        && sides.is_some_and(pads_vectors)
    {
        let reason = "the two differ, but perhaps only by poison in a lane by which the target has widened a vector";
        outcome.conclusion = Conclusion::unknown(Obstacle::MachineIr(reason.into()));
    }
    if matches!(outcome.conclusion, Conclusion::Refuted(_)) && sides.is_some_and(may_split_volatile) {
        let reason = "the target makes a volatile access in other pieces, which is allowed where the machine has no access of that width and alignment";
        outcome.conclusion = Conclusion::unknown(Obstacle::MachineIr(reason.into()));
    }
    if let Conclusion::Refuted(example) = &mut outcome.conclusion {
        in_machine_terms(example);
    }
    outcome
}

/// Replays a counterexample of Machine IR. `replay_ir` does so for the lowered pair.
pub(crate) fn replay(
    src: Unit,
    tgt: Unit,
    config: &Config,
    replay_ir: impl FnOnce(Unit, Unit) -> Result<Counterexample, String>,
) -> Result<Counterexample, String> {
    let mut example = match machine(src).zip(machine(tgt)).filter(|_| config.effects_only) {
        Some(sides) => match effects::check(sides.into(), config.timeout) {
            Conclusion::Refuted(example) => *example,
            _ => return Err("the memory effects do not differ".into()),
        },
        None => lowered(src, tgt, replay_ir).map_err(|why| why.message)??,
    };
    in_machine_terms(&mut example);
    Ok(example)
}

/// Hides the lowering: one step for each Machine IR line, and registers under their own names.
fn in_machine_terms(example: &mut Counterexample) {
    for input in &mut example.inputs {
        input.name = input.name.replace("%$", "$");
    }
    for label in &mut example.labels {
        label.message = label.message.replace("so % is", "so its result is");
    }
    for run in [&mut example.src, &mut example.tgt] {
        let mut lines: Vec<TraceStep> = Vec::new();
        for mut step in std::mem::take(&mut run.steps) {
            if step.name.as_deref() == Some("%") {
                (step.name, step.value) = (None, None);
            }
            match lines.last_mut().filter(|line| line.place == step.place) {
                Some(line) => {
                    let joined = |a: Option<String>, b: Option<String>| {
                        a.into_iter().chain(b).reduce(|a, b| format!("{a}, {b}"))
                    };
                    line.name = joined(line.name.take(), step.name);
                    line.value = joined(line.value.take(), step.value);
                    line.effect = joined(line.effect.take(), step.effect);
                }
                None => lines.push(step),
            }
        }
        run.steps = lines;
    }
}

/// Whether a volatile access that no one instruction need be able to make is gone from the target, and narrower ones
/// have appeared. The LangRef leaves the pieces of such an access, and of a volatile `memcpy`, unspecified.
fn may_split_volatile(sides: [Machine; 2]) -> bool {
    let layout = DataLayout::of(&sides[0].0.ir);
    let [before, after] = sides.map(|(_, function)| {
        let volatile = function.insts().flat_map(|inst| inst.memory.iter().map(move |memory| (inst, memory)));
        let width = |(inst, memory): (&mir::MachineInst, &mir::MemoryOperand)| match inst.opcode.starts_with("G_MEM") {
            true => u64::MAX,
            false => memory.ty.as_ref().map_or(u64::MAX, |ty| layout.store_size(ty)),
        };
        volatile.filter(|(_, memory)| memory.volatile).map(width).counts()
    });
    let native = u64::from(layout.pointer_bits(0) / 8);
    let count = |counts: &std::collections::HashMap<u64, usize>, width| counts.get(&width).copied().unwrap_or(0);
    let accesses = || sides[0].1.insts().flat_map(|inst| &inst.memory).filter(|memory| memory.volatile);
    let is_misaligned = |width: u64| {
        let mut alike = accesses().filter(|memory| memory.ty.as_ref().is_some_and(|ty| layout.store_size(ty) == width));
        alike.any(|memory| memory.align.is_some_and(|align| align < width))
    };
    let is_awkward = |width: u64| width > native || !width.is_power_of_two() || is_misaligned(width);
    before.keys().any(|&width| {
        let pieces = after.keys().any(|&piece| piece < width && count(&after, piece) > count(&before, piece));
        is_awkward(width) && count(&after, width) < count(&before, width) && (pieces || width == u64::MAX)
    })
}
