//! Proves refinement at a cost that follows the change, not the function. It answers "proved" or "don't know".
//!
//! Both functions become [programs](program) over [terms](term). They are [walked](walk) side by side, and what the
//! pass left alone is the same term on both sides. What it changed is a goal for the [prover](prove), which cuts it down
//! to a small lemma.
//!
//! This crate is in the trusted base, so it is closed by default: whatever it gives no meaning must be the same on both
//! sides. It recurses on the depth of terms: call it on a thread with a large stack.

mod context;
mod metadata;
mod program;
mod prove;
mod table;
mod tag;
mod term;
pub mod trips;
mod walk;

use std::ops::{Index, IndexMut};
use std::time::Instant;

use tv_parser::ir::{BlockId, CastOp, Flags, Function, Inst, Module, Op, Type};

use crate::context::Context;
use crate::prove::{Oracle, Prover, Setting};
use crate::term::Terms;
use crate::walk::{Strategy, Walk};

/// A function with the module that holds it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

#[derive(Clone)]
pub struct Options {
    /// Identical sides are proved even after it.
    pub deadline: Instant,
    /// No other thread exists.
    pub is_single_threaded: bool,
    /// Some call is made by several lanes together, whatever its attributes say.
    pub has_lanes: bool,
    /// A plain write may race with another thread's.
    pub has_racing_writes: bool,
    /// Another thread may free memory.
    pub has_concurrent_free: bool,
    /// Functions that synchronise, whatever their attributes say.
    pub sync_fns: Vec<String>,
    pub solver: tv_solver::Options,
}

impl Options {
    /// With nothing assumed.
    pub fn until(deadline: Instant) -> Options {
        Options {
            deadline,
            is_single_threaded: false,
            has_lanes: false,
            has_racing_writes: true,
            has_concurrent_free: true,
            sync_fns: Vec::new(),
            solver: tv_solver::Options::default(),
        }
    }
}

/// Why there is no proof to speak of. It never says that the pair is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The headers, the target machines or the globals differ.
    Context,
    /// This has no meaning here.
    Construct(&'static str),
    /// The walk stopped at these blocks of the source and the target, because of this goal.
    Unproved { what: &'static str, blocks: [BlockId; 2], goal: String },
    /// The target refines the source, but only because that is undefined for every input.
    Vacuous,
    /// The time or the steps ran out.
    Exhausted,
}

type Result<T> = std::result::Result<T, Gap>;

/// Succeeds only if `tgt` refines `src`, given that each callee is the same unknown function on both sides.
pub fn prove(src: Unit, tgt: Unit, options: &Options) -> Result<()> {
    let mut context = Context::new([src, tgt])?;
    match context.is_unchanged() {
        true if context.is_small() && walk(&mut context, options) == Err(Gap::Vacuous) => Err(Gap::Vacuous),
        true => Ok(()),
        false => walk(&mut context, options),
    }
}

fn walk(context: &mut Context, options: &Options) -> Result<()> {
    // Tasks run beside each other even where there is no other thread.
    let has_tasks = context.units[Side::Src].function.insts().any(|inst| matches!(inst.op, Op::Detach { .. }));
    let options = &Options { is_single_threaded: options.is_single_threaded && !has_tasks, ..options.clone() };
    let layout = &context.layout;
    let mut terms = Terms::new(layout.pointer_bits(0) == 64 && layout.index_bits(0) == 64 && !layout.non_integral(0));
    let programs = program::lower(context, &mut terms, options)?;
    let is_unbounded = |inst: &Inst| matches!(inst.op, Op::GetElementPtr { flags, .. } if !flags.has(Flags::INBOUNDS));
    let source = context.units[Side::Src].function;
    let exposes = source.insts().any(|inst| matches!(inst.op, Op::Cast { op: CastOp::PtrToInt, .. }));
    let stores_data = source.insts().any(|inst| match &inst.op {
        Op::Store { value, .. } => !matches!(value.ty, Type::Ptr(_)) && value.as_u64() != Some(0),
        _ => false,
    });
    let setting = Setting {
        may_store_addresses: exposes && stores_data,
        layout: context.layout.clone(),
        null_is_valid: context.null_is_valid(),
        may_leave_null: context.units[Side::Src].function.insts().any(|inst| is_unbounded(inst)),
        has_racing_writes: options.has_racing_writes && !options.is_single_threaded,
        has_locals: programs.has_locals,
        exposed: programs.exposed,
        may_read_ahead: programs.may_read_ahead,
        must_write: program::counts_writes(context.units[Side::Tgt].function),
        only_in_source: &programs.only_in_source & &programs.private,
        private: programs.private.clone(),
        unmarked: programs.unmarked.clone(),
        deadline: options.deadline,
    };
    let mut oracle = Oracle::new(options.solver.clone());
    let [before, after] = programs.sides.each_ref().map(|program| program.branches());
    let [unrotated, left] = programs.sides.each_ref().map(|program| program.loops_that_end_in_a_jump());
    let plain = Strategy { is_rotated: left < unrotated, ..Strategy::default() };
    let mut pending = vec![plain];
    pending.extend((after > before).then_some(Strategy { target_leads: true, is_rotated: false }));
    let mut gap = Gap::Exhausted;
    while !pending.is_empty() {
        let strategy = pending.remove(0);
        let mut walk =
            Walk::new(Prover::new(&mut terms, &mut context.tags, &mut oracle, &setting), &programs, strategy);
        match walk.finish(options.deadline) {
            Ok(()) if walk.is_meaningful => return Ok(()),
            Ok(()) => return Err(Gap::Vacuous),
            Err(found @ Gap::Construct(_)) => return Err(found),
            Err(found) if strategy.is_rotated == plain.is_rotated && !strategy.target_leads => gap = found,
            Err(_) => {}
        }
        if walk.may_be_rotated && strategy == plain {
            pending.push(Strategy { is_rotated: !plain.is_rotated, ..plain });
        }
    }
    Err(gap)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    Src,
    Tgt,
}

impl Side {
    const BOTH: [Side; 2] = [Side::Src, Side::Tgt];
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
