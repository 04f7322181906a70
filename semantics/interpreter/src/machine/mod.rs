//! One run of a program: a stack of frames over a memory.

mod access;
mod calls;
mod cycle;
mod host;
mod intrinsics;
mod jumps;
mod observe;
mod report;
mod step;
mod watch;

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tv_parser::ir::Type;

use self::calls::Pledge;
use self::cycle::Cycle;
pub use self::host::{Allowed, Closed, Contents, Host, Invocation, Location, Volatile};
pub use self::observe::{Happened, Seen, Taped};
pub use self::report::Traced;
use crate::choices::Choices;
use crate::memory::Memory;
use crate::ops::Env;
use crate::outcome::{Doubts, Remark, Resource, Step, Stop};
use crate::program::Program;
use crate::program::code::Code;
use crate::program::contract::Contract;
use crate::value::{Scalar, Site, Value};

/// The clock and the size of memory are looked at after so many instructions.
const CHECK_INTERVAL: u64 = 1 << 12;
const DEEPEST_STACK: usize = 1 << 18;
const MOST_REGISTERS: usize = 1 << 24;
/// Calls by the host within one another use the real stack.
const DEEPEST_NESTING: u32 = 64;

/// What a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    pub deadline: Option<Instant>,
    /// How many bytes of its memory the program may touch. Each takes at least eight real ones.
    pub memory: u64,
    /// So many instructions are recorded, from the first.
    pub trace: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: u64::MAX, deadline: None, memory: 1 << 28, trace: 0 }
    }
}

/// The state of one run.
pub struct Machine<'p> {
    pub(crate) program: &'p Program,
    pub(crate) memory: Memory,
    pub(crate) env: Env,
    /// The instruction that is running.
    pub(crate) site: Site,
    frames: Vec<Frame<'p>>,
    registers: Vec<Value>,
    /// For each function, how many calls of it are under way.
    activations: Vec<Activations>,
    /// The calls under way that are `norecurse`. No cycle may pass through one.
    barriers: u32,
    /// Of the calls under way: those with `willreturn`, and how many are to the host with `nocallback`.
    must_return: Vec<Site>,
    without_callbacks: u32,
    nesting: u32,
    /// The exception on its way to a landing pad.
    exception: Value,
    indirect_contracts: FxHashMap<(Site, u32), Rc<Contract>>,
    cycle: Cycle,
    limits: Limits,
    steps: u64,
    next_check: u64,
    trace: Vec<Traced>,
    tape: Option<Vec<Taped>>,
    inexact: Option<(Site, &'static str)>,
}

struct Frame<'p> {
    code: &'p Code,
    /// The index of the running instruction, while it is a call.
    at: usize,
    /// The index of the first register.
    base: usize,
    /// The time on the memory's clock at which the body began, and the number of locals then.
    began: u64,
    locals: usize,
    /// The further arguments of a variadic function.
    varargs: Scalar,
    /// The position of the running call in the trace.
    traced_at: usize,
    pledge: Pledge,
    notes: Option<Box<Notes>>,
}

/// What few frames have.
#[derive(Default)]
struct Notes {
    marks: Vec<jumps::Mark>,
    members: Vec<watch::Member>,
}

/// The calls of one function that are under way.
#[derive(Clone, Copy, Default)]
struct Activations {
    count: u32,
    /// [`Machine::barriers`] before the first of them.
    barriers: u32,
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, limits: Limits, choices: Choices) -> Machine<'p> {
        let mut memory = program.memory.clone();
        memory.limit = limits.memory;
        Machine {
            program,
            memory,
            env: Env { choices, ..Env::default() },
            site: Site::NONE,
            frames: Vec::new(),
            registers: Vec::new(),
            activations: vec![Activations::default(); program.functions.len()],
            barriers: 0,
            must_return: Vec::new(),
            without_callbacks: 0,
            nesting: 0,
            exception: Value::ZERO,
            indirect_contracts: FxHashMap::default(),
            cycle: Cycle::default(),
            limits,
            steps: 0,
            next_check: 0,
            trace: Vec::new(),
            tape: None,
            inexact: None,
        }
    }

    /// Runs the function at this address. `args` must have the types of its parameters; surplus ones are dropped.
    ///
    /// After any stop but an exception, only [`Machine::ending`] and the other reports make sense.
    pub fn call(&mut self, function: &Value, args: &[Value], host: &mut dyn Host) -> Step<Value> {
        let index = self.function_at(function)?;
        let function = &self.program.functions[index as usize];
        let types: Vec<&Type> = function.source.params.iter().map(|param| &param.ty).collect();
        let args = args.get(..types.len()).ok_or_else(|| Stop::undefined("passes too few arguments to a callback"))?;
        let is_scalar = |ty: &Type| !matches!(ty, Type::Vector(_) | Type::Array(_) | Type::Struct(_));
        if args.iter().zip(&types).any(|(arg, ty)| is_scalar(ty) == matches!(arg, Value::Many(_))) {
            return Err(Stop::undefined("passes an argument of the wrong type to a callback"));
        }
        if self.without_callbacks > 0 {
            return Err(Stop::undefined("calls back into the module, against `nocallback`"));
        }
        if self.nesting == DEEPEST_NESTING {
            return Err(Stop::exhausted(Resource::Stack));
        }
        let (floor, caller) = (self.frames.len(), self.site);
        if caller == Site::NONE {
            self.site = function.header;
        }
        self.nesting += 1;
        let started = self.start_call(index, &function.contract, None, args.iter().cloned().collect(), host);
        let result = started.and_then(|result| result.map_or_else(|| self.run(floor, host), Ok));
        self.nesting -= 1;
        if result.as_ref().err().is_none_or(Stop::leaves_frames) {
            self.site = caller;
        }
        result
    }

    /// How many instructions have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn doubts(&self) -> Doubts {
        Doubts { rough_undef: self.env.rough_undef || self.memory.doubts.rough_undef, ..self.memory.doubts }
    }

    /// Whether the run may depend on what a compiler or a linker decides: where symbols lie, which are merged or absent,
    /// the answers of `llvm.is.constant` and `llvm.objectsize`, whether an allocation fails, and values that fast-math, a
    /// denormal mode, `vscale` or the C standard leave open.
    pub fn rests_on_build(&self) -> bool {
        self.memory.rests_on_build
    }

    /// The first step whose result may be wrong, and what it is.
    pub fn inexact(&self) -> Option<Remark> {
        self.inexact.map(|(site, what)| self.remark(site, what.into()))
    }

    pub fn trace(&self) -> &[Traced] {
        &self.trace
    }

    /// The path that this run took, from which [`Choices::advance`] leads to the next.
    pub fn into_choices(self) -> Choices {
        self.env.choices
    }

    #[cold]
    fn check_limits(&mut self, host: &dyn Host) -> Step<()> {
        if self.steps > self.limits.steps {
            return Err(Stop::exhausted(Resource::Steps));
        }
        if self.limits.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Stop::exhausted(Resource::Time));
        }
        self.next_check = (self.steps + CHECK_INTERVAL).min(self.limits.steps);
        if self.memory.wants_collection() {
            let kept = host.kept_pointers();
            self.memory.collect(kept.as_ref().map(|kept| kept.iter().chain(&self.registers).chain([&self.exception])));
        }
        Ok(())
    }
}
