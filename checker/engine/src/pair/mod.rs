//! A source and a target, and all that can be told of the two without running them.
//!
//! The semantics runs one function at a time. A [`Pair`] makes the one [`Environment`] that both run in: the callers of
//! the source, the globals of both modules numbered alike, and a guess at which allocations correspond.

mod definitions;
mod entities;
mod focus;
pub(crate) mod interface;
pub(crate) mod internals;
pub(crate) mod modules;
mod moves;
mod slots;
mod symbols;
pub(crate) mod uses;

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::DataLayout;
use tv_parser::ir::{Flags, Function, Inst, Name, Op, Type};
use tv_semantics::annotations::known;
use tv_semantics::{Environment, Focus, Subject, Unit};

use self::entities::Globals;
use self::internals::Internals;
use crate::outcome::Side;

/// A source and a target with the same signature and data layout.
pub(crate) struct Pair<'t> {
    pub env: Environment<'t>,
    subjects: [Subject<'t>; 2],
    globals: Globals<'t>,
    /// Of the source's module.
    pub internals: Internals,
    /// Either function has an atomic operation of its own.
    has_atomics: bool,
    /// The source has an operation with `reassoc`.
    pub reassociates: bool,
    /// The source loads something other than pointers.
    pub source_loads_integers: bool,
}

/// Asks `question` of two functions, with the declarations in their modules as LLVM takes them.
pub(crate) fn as_known<T>(src: Unit, tgt: Unit, question: impl FnOnce(Unit, Unit) -> T) -> T {
    let triple = src.module.triple.as_ref().or(tgt.module.triple.as_ref()).map_or("", |triple| triple);
    let ours = known::as_known(src.module, triple);
    let theirs = (!std::ptr::eq(src.module, tgt.module)).then(|| known::as_known(tgt.module, triple));
    question(Unit { module: &ours, ..src }, Unit { module: theirs.as_ref().unwrap_or(&ours), ..tgt })
}

impl<'t> Pair<'t> {
    pub fn new(src: Unit<'t>, tgt: Unit<'t>) -> Pair<'t> {
        let units = [src, tgt];
        // `opt` writes the triple's layout into a module that has none.
        let layout = DataLayout::of(if src.module.data_layout.is_some() { src.module } else { tgt.module });
        let (globals, [ours, theirs]) = Globals::new(units, &layout);
        let mut subjects = [Subject::new(Side::Src as usize, src, ours), Subject::new(Side::Tgt as usize, tgt, theirs)];
        let sites = subjects.each_ref().map(|subject| slots::sites(subject, &layout));
        [subjects[0].slots, subjects[1].slots] = slots::match_sites(&sites);

        let mut env = Environment::new(src, layout, globals.entities());
        env.is_machine_code = units.iter().all(|unit| unit.module.machine.is_some());
        env.callees = focus::callees(&subjects);
        env.convergent = focus::convergent(&subjects);
        env.focus = Focus {
            locals_differ: slots::are_reshaped(&sites),
            loosened: focus::loosened(&subjects, &env.callees),
            ..focus::focus(&subjects, &env.layout)
        };
        let fewer = env.focus.trends.iter().filter(|(_, trend)| **trend == Ordering::Less);
        subjects[0].merged_calls = fewer.map(|(name, _)| name.clone()).collect();
        let loads_integer = |inst: &Inst| matches!(inst.op, Op::Load { .. }) && !matches!(inst.ty, Type::Ptr(_));
        Pair {
            env,
            subjects,
            globals,
            internals: Internals::default(),
            has_atomics: units.iter().any(|unit| focus::has_atomics(unit.function)),
            reassociates: src.function.insts().any(|inst| inst.op.flags().has(Flags::REASSOC)),
            source_loads_integers: src.function.insts().any(|inst| loads_integer(inst)),
        }
    }

    pub fn subject(&self, side: Side) -> &Subject<'t> {
        &self.subjects[side as usize]
    }

    pub fn unit(&self, side: Side) -> Unit<'t> {
        self.subject(side).unit
    }

    /// The function of this name in one side's module.
    pub fn function(&self, side: Side, name: &str) -> Option<&'t Function> {
        self.subject(side).function(name)
    }

    pub fn is_machine_code(&self) -> bool {
        self.env.is_machine_code
    }

    /// Whether either side has an atomic operation, given the callees whose bodies are executed.
    pub fn has_atomics(&self, callees: &FxHashSet<Name>) -> bool {
        let mut bodies = callees.iter().cartesian_product(Side::BOTH);
        self.has_atomics || bodies.any(|(name, side)| self.function(side, name).is_some_and(focus::has_atomics))
    }

    /// Whether a side has a loop of its own.
    pub fn has_loops(&self, side: Side) -> bool {
        self.subject(side).has_loops()
    }
}
