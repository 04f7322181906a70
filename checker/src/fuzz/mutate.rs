//! Variations of the user's own tests. A mutation need not keep the meaning: its result is a new source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;
use tv_parser::ir::{BinaryOp, Flags, FloatPredicate, Function, Inst, IntPredicate, Module, Op, Operand, Type};
use tv_parser::{Cfg, Dominators, Position};

use super::{Sample, Shrinker, draw_seed, edge_constant, pick};
use crate::error::{Error, Result};
use crate::pair::definitions;

/// Mutations that do not fit, or that give ill-formed IR, are drawn again up to this many times in all.
const ATTEMPTS: usize = 40;

/// Changes the instruction at a place; `None` if it does not fit there.
type Mutation = fn(&mut Function, Position, &mut Rng) -> Option<()>;

const MUTATIONS: [Mutation; 9] = [
    change_constant,
    change_operand,
    swap_operands,
    change_operator,
    toggle_flag,
    toggle_volatile,
    repeat,
    sink,
    delete,
];

/// A `proptest` strategy for functions that are one to three small edits away from a function of your own.
#[derive(Clone, Debug)]
pub struct Mutants {
    originals: Arc<[Sample]>,
    skipped: Vec<String>,
}

impl Mutants {
    /// Mutants of each function that `modules` define. It is an error if they define none.
    pub fn of<'a>(modules: impl IntoIterator<Item = &'a Module>) -> Result<Mutants> {
        let functions = |module| definitions(module).map(move |function| Sample::extract(module, &function.name));
        let originals: Arc<[Sample]> = modules.into_iter().flat_map(functions).collect();
        if originals.is_empty() {
            return Err(Error::new("there is no function to mutate"));
        }
        Ok(Mutants { originals, skipped: Vec::new() })
    }

    /// Mutants of the functions in a file, or in all `.ll` and `.ir` files under a folder.
    ///
    /// A file in a folder that does not parse is [skipped](Self::skipped), as test suites hold such files on purpose.
    pub fn load(path: impl AsRef<Path>) -> Result<Mutants> {
        let path = path.as_ref();
        let (mut modules, mut skipped) = (Vec::new(), Vec::new());
        if path.is_dir() {
            for file in files_under(path)?.into_iter().sorted() {
                match crate::load(&file) {
                    Ok(module) => modules.push(module),
                    Err(error) => skipped.push(format!("{}: {}", file.display(), error.message())),
                }
            }
        } else {
            modules.push(crate::load(path)?);
        }
        let Ok(mutants) = Mutants::of(modules.iter().filter(|module| module.machine.is_none())) else {
            let cause = skipped.first().map(|first| format!(" ({first})")).unwrap_or_default();
            return Err(Error::new(format!("{} has no function of LLVM IR to mutate{cause}", path.display())));
        };
        Ok(Mutants { skipped, ..mutants })
    }

    /// The files that could not be read, each with the reason.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The mutant for this seed.
    pub(crate) fn sample(&self, seed: u64) -> Sample {
        let rng = &mut Rng::with_seed(seed);
        let mut sample = pick(rng, &self.originals);
        let mut wanted = rng.u32(1..=3);
        for _ in 0..ATTEMPTS {
            let mut function = (**sample.subject()).clone();
            let at = pick(rng, &function.positions().map(|(at, _)| at).collect_vec());
            if pick(rng, &MUTATIONS)(&mut function, at, rng).is_some()
                && function != **sample.subject()
                && let Ok(mutant) = Sample::parse(&sample.text_with(function), &sample.subject().name)
            {
                (sample, wanted) = (mutant, wanted - 1);
            }
            if wanted == 0 {
                break;
            }
        }
        sample
    }
}

impl Strategy for Mutants {
    type Tree = Shrinker;
    type Value = Sample;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinker::new(self.sample(draw_seed(runner)?)))
    }
}

/// Links to folders are not followed, so there is no cycle.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(Error::cannot("read", folder))? {
        let entry = entry.map_err(Error::cannot("read", folder))?;
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path())?);
        } else if entry.path().extension().is_some_and(|extension| extension == "ll" || extension == "ir") {
            files.push(entry.path());
        }
    }
    Ok(files)
}

/// An operand that may be any value. An intrinsic's constants may have to stay as they are, and so does a callee.
fn free_operand<'a>(inst: &'a mut Inst, rng: &mut Rng) -> Option<&'a mut Operand> {
    let is_call = inst.op.call().is_some();
    let is_free = |operand: &&mut Operand| {
        !matches!(operand.ty, Type::Token | Type::Metadata) && (!is_call || operand.as_local().is_some())
    };
    let mut operands = inst.op.operands_mut().into_iter().filter(is_free).collect_vec();
    (!operands.is_empty()).then(|| operands.swap_remove(rng.u32(..operands.len() as u32) as usize))
}

fn change_constant(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let operand = free_operand(function.inst_mut(at), rng)?;
    let &Type::Int(bits) = operand.ty.scalar() else { return None };
    *operand = Operand::int(operand.ty.clone(), edge_constant(rng, bits));
    Some(())
}

fn change_operand(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let dominators = Dominators::of(&Cfg::of(function));
    let earlier = function.positions().filter(|(other, _)| dominators.precedes(*other, at));
    let params = (0..function.params.len()).map(|index| function.param(index));
    let mut available = params.chain(earlier.filter_map(|(_, inst)| inst.as_operand())).collect_vec();
    let operand = free_operand(function.inst_mut(at), rng)?;
    available.retain(|value| value.ty == operand.ty);
    (!available.is_empty()).then(|| *operand = pick(rng, &available))
}

fn swap_operands(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    match &mut function.inst_mut(at).op {
        Op::Binary { lhs, rhs, .. } | Op::ICmp { lhs, rhs, .. } | Op::FCmp { lhs, rhs, .. } => std::mem::swap(lhs, rhs),
        Op::Select { then, otherwise, .. } => std::mem::swap(then, otherwise),
        Op::CondBr { then, otherwise, .. } => std::mem::swap(then, otherwise),
        _ => return None,
    }
    Some(())
}

fn change_operator(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    match &mut function.inst_mut(at).op {
        Op::Binary { op, flags, .. } => {
            *op = *pick(rng, &BinaryOp::ALL.iter().filter(|other| other.is_float() == op.is_float()).collect_vec());
            flags.0 &= op.allowed_flags().0;
        }
        Op::ICmp { predicate, .. } => *predicate = pick(rng, IntPredicate::ALL),
        Op::FCmp { predicate, .. } => *predicate = pick(rng, FloatPredicate::ALL),
        _ => return None,
    }
    Some(())
}

fn toggle_flag(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let (flags, allowed) = match &mut function.inst_mut(at).op {
        Op::Binary { op, flags, .. } => (flags, op.allowed_flags()),
        Op::Cast { op, flags, .. } => (flags, op.allowed_flags()),
        Op::GetElementPtr { flags, .. } => (flags, Flags::INBOUNDS | Flags::NUSW),
        _ => return None,
    };
    let choices = Flags::KEYWORDS.iter().map(|(_, flag)| *flag).filter(|flag| allowed.has(*flag)).collect_vec();
    (!choices.is_empty()).then(|| flags.0 ^= pick(rng, &choices).0)
}

fn toggle_volatile(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    let (Op::Load { access, .. } | Op::Store { access, .. }) = &mut function.inst_mut(at).op else { return None };
    access.volatile ^= true;
    Some(())
}

/// Does an instruction again later in its block, for the uses from there on.
fn repeat(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let (original, to) = (function.inst(at).clone(), later_in_block(function, at, rng)?);
    let result = original.result.map(|_| function.add_value("again"));
    let copy = Inst { result, ..(*original).clone() };
    if let Some(new) = copy.as_operand() {
        for index in to.index..function.block(at.block).insts.len() {
            let operands = function.inst_mut(Position { index, ..at }).op.operands_mut();
            operands.into_iter().filter(|it| it.as_local() == original.result).for_each(|it| *it = new.clone());
        }
    }
    function.insert(to, copy);
    Some(())
}

fn sink(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let to = later_in_block(function, at, rng)?;
    function.insert(to, function.inst(at).clone());
    function.remove(at);
    Some(())
}

fn delete(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    let inst = function.inst(at);
    (inst.result.is_none() && !inst.op.is_terminator()).then(|| drop(function.remove(at)))
}

fn later_in_block(function: &Function, at: Position, rng: &mut Rng) -> Option<Position> {
    let last = function.before_terminator(at.block).index as u32;
    let first = at.index as u32 + 1;
    (first <= last).then(|| Position { index: rng.u32(first..=last) as usize, ..at })
}
