//! Control: runs a function's blocks in order over all of its paths at once, merging the paths where they meet.
//!
//! A block whose guard is false is skipped, so with constant inputs exactly one path is followed. The [`Executor`] owns
//! branches, loops, exceptions and the frames of callees, and hands every other instruction to the layers below.

pub(crate) mod blocks;
pub(crate) mod boundary;
pub(crate) mod call;
pub(crate) mod forget;
pub(crate) mod funclets;
pub(crate) mod indirect;
pub(crate) mod inline;
pub(crate) mod instruction;
pub(crate) mod loops;
pub(crate) mod summarise;
pub(crate) mod tapir;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_term::Term;

use crate::access::Accesses;
use crate::behaviour::Behaviour;
use crate::calls::lanes::LaneCalls;
use crate::calls::library::Library;
use crate::calls::{Calls, Made};
use crate::memory::{Memory, Watcher};
use crate::plan::Plan;
use crate::run::Run;
use crate::run::guide::Guide;
use crate::threads::stepping::{Coverage, Notebook, Stepper, Thread};
use crate::world::environment::Subject;
use crate::world::{Stop, World};

pub(crate) struct Executor<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
    made: Made,

    stepper: Option<Rc<RefCell<Stepper>>>,
    /// What the landing pads have given beside their exceptions.
    selectors: Vec<Term>,

    callee_plans: FxHashMap<&'t str, Rc<Plan<'t>>>,
    /// Instructions that may still be spent on trips that do not count towards the unrolling bound.
    fuel: i64,
}

/// Runs a function over all of its paths.
pub fn execute<'t>(
    w: &mut World<'t>,
    subject: &'t Subject<'t>,
    guide: &mut dyn Guide<'t>,
) -> std::result::Result<Behaviour, Stop> {
    run(w, subject, guide, None)
}

/// The steps of a function as one thread, given the answers to its questions. The setup must pin the inputs and have no
/// threads.
pub fn step<'t>(
    w: &mut World<'t>,
    subject: &'t Subject<'t>,
    guide: &mut dyn Guide<'t>,
    coverage: Coverage,
    answers: &[tv_rc11::Value],
    notebook: &mut Notebook,
) -> Vec<tv_rc11::Transition> {
    let stepper = Rc::new(RefCell::new(Stepper::new(answers, std::mem::take(notebook), coverage)));
    w.is_stepping = true;
    // Every run stops with an error. Steps that end in neither a question nor an end mean "unknown".
    let _ = run(w, subject, guide, Some(stepper.clone()));
    w.is_stepping = false;
    let steps;
    (steps, *notebook) = stepper.borrow_mut().finish();
    if w.finished().is_ok() { steps } else { Vec::new() }
}

fn run<'t>(
    w: &mut World<'t>,
    subject: &'t Subject<'t>,
    guide: &mut dyn Guide<'t>,
    stepper: Option<Rc<RefCell<Stepper>>>,
) -> std::result::Result<Behaviour, Stop> {
    let fuel = i64::try_from(w.setup.fuel).unwrap_or(i64::MAX);
    let (mut run, mut memory) = (Run::new(w, subject, guide), Memory::default());
    memory.watcher = stepper.clone().map(|stepper| stepper as Rc<RefCell<dyn Watcher>>);
    let mut executor = Executor {
        run: &mut run,
        memory: &mut memory,
        made: Made::default(),

        stepper,
        selectors: Vec::new(),

        callee_plans: FxHashMap::default(),
        fuel,
    };
    let result = executor.enter().and_then(|()| executor.run_body()).and_then(|()| executor.leave());
    let result = result.and_then(|()| executor.as_thread(|thread| thread.last_step()).unwrap_or(Ok(())));
    run.w.finished()?;
    match result {
        Ok(()) => Ok(Behaviour { steps: run.steps, ..run.out }),
        Err(unsupported) => Err(Stop::Unsupported { what: unsupported.0, subject: subject.id, span: run.at.span }),
    }
}

impl<'w, 't> Executor<'_, 'w, 't> {
    fn calls(&mut self) -> Calls<'_, 'w, 't> {
        Calls::new(self.run, self.memory, &mut self.made)
    }

    fn accesses(&mut self) -> Accesses<'_, 'w, 't> {
        Accesses::new(self.run, self.memory)
    }

    fn library(&mut self) -> Library<'_, 'w, 't> {
        Library::new(self.run, self.memory, &mut self.made)
    }

    fn lanes(&mut self) -> LaneCalls<'_, 'w, 't> {
        LaneCalls::new(self.run, self.memory, &mut self.made)
    }

    /// Takes a step, if the function runs as one thread of a witness.
    fn as_thread<T>(&mut self, step: impl FnOnce(&mut Thread) -> T) -> Option<T> {
        let stepper = &mut *self.stepper.as_ref()?.borrow_mut();
        Some(step(&mut Thread { run: self.run, memory: self.memory, stepper }))
    }
}
