//! Reduces two modules that a sequence of calls tells apart. The calls are as few as they can be already, so what is left
//! is to take out the symbols that they do not need, and the blocks that they do not enter.

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_engine::{Calls, Run, Verdict};
use tv_parser::ir::{Inst, Module, Op};

use crate::cli::bundle::Producer;
use crate::cli::flags::CheckFlags;
use crate::cli::interrupt;
use crate::modules;
use crate::pair::Pair;
use crate::report::{FunctionReport, Reduced};

/// With a producer, the target is always its output for the source.
pub(super) fn reduce(
    found: &FunctionReport,
    calls: &Calls,
    producer: Option<&dyn Producer>,
    flags: &CheckFlags,
    deadline: Instant,
) -> (FunctionReport, Reduced) {
    let attempt = |best: &FunctionReport, edit: &dyn Fn(&Module, &Run) -> Module| {
        let example = best.counterexample()?;
        let src = edit(&best.pair.src.module, &example.src).to_string();
        let tgt = match producer {
            Some(producer) => producer.print(&src).ok()?,
            None => edit(&best.pair.tgt.module, &example.tgt).to_string(),
        };
        let (pair, calls) = (Pair::of_modules([("src.ll", &src), ("tgt.ll", &tgt)], &best.name).ok()?, calls.clone());
        let sides = [&pair.src.catalogue, &pair.tgt.catalogue];
        let again = modules::ask(sides, &flags.config(), move |modules, _| modules.replay(&calls)).ok()?.ok()?;
        (again.kind == example.kind).then(|| FunctionReport {
            pair,
            verdict: Verdict::Refuted(Box::new(again)),
            ..best.clone()
        })
    };
    let called =
        calls.calls.iter().chain(calls.callback.iter().map(|callback| &callback.1)).map(|call| &*call.function);
    let roots = called.chain([&*found.name, "llvm.global_ctors"]).collect_vec();
    let needed = |module: &Module, _: &Run| module.without_debug_information().extract_all(roots.iter().copied());
    let mut best = attempt(found, &needed).unwrap_or_else(|| found.clone());
    for name in best.pair.src.module.functions.iter().map(|function| function.name.clone()).collect_vec() {
        if Instant::now() > deadline || interrupt::requested() {
            return (best, Reduced::OutOfTime);
        }
        best = attempt(&best, &|module, run| needed(&only_entered(module, &name, run), run)).unwrap_or(best);
    }
    (best, Reduced::Fully)
}

/// The module in which the blocks of one function that a run leaves out are unreachable.
fn only_entered(module: &Module, name: &str, run: &Run) -> Module {
    let (mut module, entered): (_, FxHashSet<u32>) =
        (module.clone(), run.steps.iter().map(|step| step.place.start).collect());
    let Some(function) = module.function_mut(name) else { return module };
    for block in function.block_ids().collect_vec() {
        let insts = &function.block(block).insts;
        if !insts.iter().any(|inst| entered.contains(&inst.span.start) || matches!(inst.op, Op::LandingPad { .. })) {
            function.set_terminator(block, Op::Unreachable);
            function.block_mut(block).insts = [Inst::void(Op::Unreachable).into()].into_iter().collect();
        }
    }
    if !function.is_declaration() {
        function.remove_unreachable_blocks();
    }
    module
}
