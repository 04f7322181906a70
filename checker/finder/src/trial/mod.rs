//! Runs both sides on one input.
//!
//! The source runs first, and the target finds the same bytes wherever the source has read. A run of the source that is
//! undefined or too long is still of use up to its last event, since the callee there need not return.

mod compare;
mod outside;
mod record;

use std::sync::Arc;

use tv_interpreter::{Choices, Limits, Machine, Program, Value};
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Type};
use tv_term::work;

pub(crate) use self::compare::{Difference, Sign};
use self::outside::Outside;
pub(crate) use self::record::{End, Read, Run};
use crate::Subject;
use crate::input::{Bytes, Dictionary, Input, Space};

/// The function that stands for those which the outside has pointers to.
const STAND_IN: &str = "tv.callee";
/// The target may take so many times the source's instructions, and so many more.
const TARGET_FACTOR: u64 = 4;
const TARGET_EXTRA: u64 = 1_500;
/// The bytes that a run may touch, beside one for each instruction that it may take.
const MEMORY: u64 = 1 << 15;

/// The work of starting a run, of an instruction, and of a cell that is read.
const RUN_TICKS: u64 = 150;
const STEP_TICKS: u64 = 3;
const READ_TICKS: u64 = 12;

/// A function, ready to run.
pub(crate) struct Side {
    pub program: Program,
    pub function: Arc<Function>,
    address: Value,
    stand_in: Option<Value>,
}

/// Both sides, with what their inputs are made from.
pub(crate) struct Bench {
    pub sides: [Side; 2],
    pub space: Space,
    pub dictionary: Dictionary,
    /// Whether a loop without end counts as a difference. Replay cannot show every such loop to be one.
    pub heeds_endless: bool,
}

pub(crate) struct Trial {
    pub src: Run,
    /// `None` if nothing that the source did can be compared.
    pub tgt: Option<Run>,
    /// All that was read.
    pub bytes: Bytes,
    /// So many steps of the source's tape belong to a run that is defined.
    pub defined_steps: usize,
    pub difference: Option<Difference>,
}

impl Side {
    fn new(subject: &Subject, layout_of: &Subject, address_of: &dyn Fn(&str) -> Option<u64>) -> Option<Side> {
        let (mut module, function) = (subject.module.clone(), Arc::new(subject.function.clone()));
        let own = module.functions.iter().position(|other| other.name == function.name)?;
        module.functions[own] = function.clone();
        let mut module = module.extract(&function.name);
        module.data_layout.clone_from(&layout_of.module.data_layout);
        module.functions.push_back(Arc::new(Function::new(STAND_IN, Type::Void, [])));
        let mut program = Program::link_at(&[Arc::new(module)], |_| false, address_of).ok()?;
        program.open_variables();
        work::spend(100 * program.places().len() as u64);
        Some(Side { address: program.symbol(&function.name)?, stand_in: program.symbol(STAND_IN), program, function })
    }
}

impl Bench {
    pub fn new(subjects: &[Subject; 2], address_of: &dyn Fn(&str) -> Option<u64>) -> Option<Bench> {
        let layout_of = &subjects[usize::from(subjects[0].module.data_layout.is_none())];
        let [src, tgt] = subjects.each_ref().map(|subject| Side::new(subject, layout_of, address_of));
        Some(Bench {
            heeds_endless: true,
            sides: [src?, tgt?],
            space: Space::new(DataLayout::of(layout_of.module)),
            dictionary: Dictionary::of(subjects.each_ref().map(|subject| subject.function)),
        })
    }

    pub fn trial(&self, input: &Input) -> Trial {
        let mut bytes = input.given.clone();
        let src = self.run(0, input, &mut bytes, (input.patience, input.halt));
        let last = src.events.iter().rposition(|event| event.may_stall);
        let (halt, defined_steps) = match (src.is_whole(), last) {
            (true, _) => (last.filter(|_| matches!(src.end, End::Halted)), src.tape.len()),
            (false, Some(last)) => (Some(last), src.calls[src.events[last].call].position),
            (false, None) => return Trial { src, tgt: None, bytes, defined_steps: 0, difference: None },
        };
        let patience = TARGET_FACTOR * src.steps + TARGET_EXTRA;
        let tgt = self.run(1, input, &mut bytes, (patience, halt));
        let difference = compare::difference([&src, &tgt], halt, &bytes, &self.space)
            .filter(|difference| self.heeds_endless || difference.sign != Sign::Endless);
        Trial { src, tgt: Some(tgt), bytes, defined_steps, difference }
    }

    fn run(&self, side: usize, input: &Input, bytes: &mut Bytes, (steps, halt): (u64, Option<usize>)) -> Run {
        let side = &self.sides[side];
        let limits = Limits { steps, memory: side.program.memory_used() + MEMORY + steps, ..Limits::default() };
        let mut machine = Machine::new(&side.program, limits, Choices::default());
        machine.record(Vec::with_capacity(512));
        let mut outside = Outside::new(self, side, input, bytes, (steps, halt));
        let ended = outside.arguments(&mut machine).and_then(|args| machine.call(&side.address, &args, &mut outside));
        let run = outside.finish(&mut machine, ended);
        let bytes = (machine.memory_used() + 4 * run.written.len() as u64) / 8;
        work::spend(RUN_TICKS + STEP_TICKS * run.steps + READ_TICKS * run.reads.len() as u64 + bytes);
        run
    }
}

impl Trial {
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        [&self.src].into_iter().chain(&self.tgt)
    }

    pub fn steps(&self) -> u64 {
        self.runs().map(|run| run.steps + run.reads.len() as u64).sum()
    }

    /// If the target strays where the source does not, the input in which those allocations end where the source stops.
    pub fn tightened(&self, input: &Input) -> Option<Input> {
        let mut bounds = Vec::new();
        for theirs in self.tgt.iter().flat_map(|tgt| &tgt.zones) {
            let Some(touched) = &theirs.touched else { continue };
            let ours = self.src.zones.iter().find(|ours| ours.zone == theirs.zone);
            let needed = ours.and_then(|ours| ours.touched.clone()).unwrap_or(theirs.first..theirs.first);
            let needed = needed.start.min(theirs.first)..needed.end.max(theirs.first);
            if touched.start < needed.start || touched.end > needed.end {
                bounds.push((theirs.zone, needed));
            }
        }
        (input.bounds.is_empty() && !bounds.is_empty()).then(|| Input { bounds, ..input.clone() })
    }
}
