//! What the author of a fold asks beyond its verdict: at which widths it holds, with which flags, under which condition.
//!
//! Each answer is found by editing the pair and checking it again, so whatever is reported has been proved.

pub(crate) mod flags;
pub(crate) mod precondition;
pub(crate) mod widths;

use std::cell::Cell;
use std::time::Instant;

use tv_engine::{Config, Verdict};
use tv_parser::ir::{Inst, Op, Operand, Type};

use crate::pair::Pair;

/// Checks many variants of one pair within the time for one.
pub(crate) struct Prover {
    config: Config,
    started: Instant,
    undecided: Cell<bool>,
}

impl Prover {
    pub fn new(config: &Config) -> Prover {
        Prover { config: config.clone(), started: Instant::now(), undecided: Cell::new(false) }
    }

    /// Whether some variant was neither proved nor refuted, so that a better answer may have been missed.
    pub fn missed_some(&self) -> bool {
        self.undecided.get()
    }

    fn has_time(&self) -> bool {
        self.started.elapsed() < self.config.timeout
    }

    /// One variant may take half of the time that is left.
    fn verdict_with(&self, pair: &Pair, adjust: impl FnOnce(&mut Config)) -> Verdict {
        let mut config = self.config.clone();
        config.timeout = config.timeout.saturating_sub(self.started.elapsed()) / 2;
        adjust(&mut config);
        let verdict = pair.check(&config).verdict;
        self.undecided.set(self.undecided.get() || !matches!(verdict, Verdict::Proved | Verdict::Refuted(_)));
        verdict
    }

    fn proves(&self, pair: &Pair) -> bool {
        matches!(self.verdict_with(pair, |_| ()), Verdict::Proved)
    }

    /// Whether the source gives a result for some input. If it never does, every target is right.
    fn is_satisfiable(&self, pair: &Pair) -> bool {
        let mut nothing = (*pair.src.function).clone();
        let end = if nothing.ret == Type::Void {
            Op::Unreachable
        } else {
            Op::Ret(Some(Operand::poison(nothing.ret.clone())))
        };
        nothing.ret_attrs = Default::default();
        nothing.blocks.truncate(1);
        nothing.blocks[0].insts = [Inst::void(end).into()].into_iter().collect::<Vec<std::sync::Arc<Inst>>>().into();
        let pair = Pair { src: pair.src.clone(), tgt: pair.src.with(nothing) };
        matches!(self.verdict_with(&pair, |_| ()), Verdict::Refuted(_))
    }
}
