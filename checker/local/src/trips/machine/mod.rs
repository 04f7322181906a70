//! Runs one side from one stop to the next, on symbolic values.
//!
//! What the source needs in order to be defined becomes a fact. What the target needs becomes a [`Need`], which must be
//! shown before the two sides pass their next event.

mod arithmetic;
mod choices;
mod lanes;
mod leg;
mod memory;
mod needs;
mod values;

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_integers::{Cond, Facts, Sum};
use tv_parser::ir::{Operand, Type};
use tv_term::work;

pub(super) use self::arithmetic::{Calculator, View};
use self::choices::Choices;
pub(super) use self::lanes::fold;
pub(super) use self::leg::{Arrival, Cursor, Peek, Reach};
pub(super) use self::memory::Access;
use self::memory::Memories;
use self::needs::Need;
pub(super) use self::needs::Promises;
use self::values::{Args, Values};
pub(super) use self::values::{Descent, Lanes, Sort, Val, Value};
use super::text::{Operation, Site, Text};
use crate::context::Context;
use crate::metadata::Meta;
use crate::table::Table;
use crate::{Gap, Options, Result, Side};

/// The ticks for one step of arithmetic.
const TICKS: u64 = 3;

/// What is known on one path of both sides.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub facts: Facts,
    /// The values that are solid under a condition, and the same by their bits.
    solid: FxHashMap<Val, Cond>,
    steady: FxHashMap<(Sum, Sort), Cond>,
    results: FxHashMap<(Operation, Sort, Args), Val>,
    /// The leaves that operations have made, because their operands share one.
    tangles: Vec<(Operation, Val)>,
    /// A leg of the target is running, so a value may be replaced by one that it refines.
    runs_target: bool,
    choices: Choices,
    /// Those of the source since the last event.
    pub accesses: Vec<Access>,
    /// Objects, each with a number that is an address in its bounds.
    anchors: Vec<(Sum, Sum)>,
    needs: Vec<Need>,
    /// The objects whose addresses the target has turned into integers, each under a condition.
    exposed: Vec<(Cond, Sum)>,
    /// The stores of the source's loop that the target has made before it, all at once.
    pub hoisted: Vec<Site>,
}

/// A point on a path.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    accesses: usize,
    needs: usize,
    choices: usize,
}

impl Known {
    pub fn size(&self) -> u64 {
        (self.results.len() + self.accesses.len()) as u64
    }

    pub fn mark(&self) -> Mark {
        Mark { accesses: self.accesses.len(), needs: self.needs.len(), choices: self.choices.made }
    }

    /// Whether the source would do again what it has done since the mark.
    pub fn is_repeatable(&self, mark: Mark) -> bool {
        self.choices.made == mark.choices
    }

    /// Takes back what the source has done since the mark, and keeps what that has taught.
    pub fn rewind(&mut self, mark: Mark) {
        self.accesses.truncate(mark.accesses);
        self.needs.truncate(mark.needs);
    }

    /// Takes over what a copy of this has learnt from what the source is sure to do.
    pub fn learn(&mut self, ahead: Known) {
        (self.anchors, self.tangles) = (ahead.anchors, ahead.tangles);
        (self.facts, self.solid, self.steady, self.results) = (ahead.facts, ahead.solid, ahead.steady, ahead.results);
    }

    /// Keeps what `other` knows too. Neither may have needs.
    pub fn meet(&mut self, other: &Known) {
        self.facts.meet(&other.facts);
        self.solid.retain(|value, guard| other.solid.get(value) == Some(guard));
        self.steady.retain(|bits, guard| other.steady.get(bits) == Some(guard));
        self.results.retain(|key, value| other.results.get(key) == Some(value));
        self.accesses.retain(|one| other.accesses.contains(one));
        self.anchors.retain(|one| other.anchors.contains(one));
        self.exposed.retain(|one| other.exposed.contains(one));
        self.tangles.retain(|one| other.tangles.contains(one));
        self.forget_choices();
    }
}

/// What a pointer is known to be based on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Object {
    Local,
    NoAlias,
    Param,
    Global,
}

/// Each lane is a set of its own here. But lanes that come from one use of a value take the same member of it, and the
/// source then has fewer results than it seems to, wherever it makes one value of several lanes.
#[derive(Default)]
pub(super) struct Correlation {
    /// The source has put a value that may not be solid in several lanes.
    pub is_made: bool,
    /// It has made one value of several such lanes, or frozen them.
    pub is_seen: bool,
}

impl Correlation {
    pub fn matters(&self) -> bool {
        self.is_made && self.is_seen
    }
}

pub(super) struct Machine<'m, 'a> {
    pub context: &'m mut Context<'a>,
    pub texts: &'m [Text<'a>; 2],
    pub values: Values,
    pub objects: FxHashMap<Sum, Object>,
    /// What the target has said with alias scopes of its own.
    pub promises: Vec<Promises>,
    /// The age at which the outermost loop that is being proved began.
    pub loop_age: Option<u32>,
    pub correlation: Correlation,
    memories: Memories,
    constants: Vec<Operand>,
    signatures: Table<[Type; 2]>,
    /// The scopes that the source has, and those of them that it declares.
    scopes: FxHashSet<Meta>,
    declared: FxHashSet<Meta>,
    vscale: Option<u64>,
    has_racing_writes: bool,
    deadline: Instant,
    /// How much of the algebra's work has been counted.
    spent: u64,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(
        context: &'m mut Context<'a>,
        texts: &'m [Text<'a>; 2],
        vscale: Option<u64>,
        options: &Options,
    ) -> Result<Self> {
        let (mut scopes, mut declared) = (FxHashSet::<Meta>::default(), FxHashSet::<Meta>::default());
        for inst in texts[Side::Src].function.insts() {
            let tag = context.tags.of(&mut context.nodes, Side::Src, &inst.metadata)?;
            scopes.extend(context.tags.scopes(tag).into_iter().flatten());
            if let Some(tv_parser::ir::Value::Metadata(node)) =
                inst.op.call().and_then(|call| Some(&call.args.first()?.value))
            {
                let list = context.nodes.of(Side::Src, node);
                declared.extend(list.iter().flat_map(|&list| context.nodes.items(list)));
            }
        }
        scopes.extend(&declared);
        let has_racing_writes = options.has_racing_writes && !options.is_single_threaded;
        let (objects, promises, loop_age, memories, constants, signatures) = Default::default();
        let (mut values, deadline, max_memory) = (Values::default(), options.deadline, options.solver.max_memory);
        if options.solver.confirm {
            values.algebra.referee = Some(Box::new(move |script| tv_solver::confirms(script, deadline, max_memory)));
        }
        Ok(Machine {
            context,
            texts,
            values,
            objects,
            promises,
            loop_age,
            correlation: Correlation::default(),
            memories,
            constants,
            signatures,
            scopes,
            declared,
            vscale,
            has_racing_writes,
            deadline,
            spent: 0,
        })
    }

    pub fn with<'c>(&'c mut self, known: &'c mut Known) -> Calculator<'c> {
        Calculator { values: &mut self.values, known }
    }

    /// Fails once the time or the work is spent.
    pub fn poll(&mut self) -> Result<()> {
        let done = self.values.algebra.work + 20;
        work::spend(TICKS * (done - self.spent));
        self.spent = self.values.algebra.work;
        work::check(self.deadline).ok().filter(|()| !self.values.algebra.has_overflowed).ok_or(Gap::Exhausted)
    }
}
