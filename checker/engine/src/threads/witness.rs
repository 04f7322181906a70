//! Looks for a witness on each of some inputs, and turns it into a counterexample.
//!
//! A *witness* is a context of callers, callees and other threads in which the target has an outcome that the source
//! lacks. Each side runs with its inputs pinned, as a process of `tv-rc11`, which guesses contexts and enumerates their
//! executions. Small contexts on the likeliest inputs come first. Finding none shows nothing.

use std::cell::Cell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::Attributes;
use tv_rc11::{Comparison, Process, Transition, Value, Witness};
use tv_semantics::{Assumption, Notebook, ObjectId, Setup};
use tv_term::{Model, Terms, work};

use super::inputs;
use super::inputs::Surroundings;
use crate::check::Check;
use crate::joint::Joint;
use crate::outcome::{Counterexample, Failure, Note, Place, Replay, Run, Side, StoredWitness, Timeline};
use crate::pair::Pair;

/// Instructions that one run may spend in loops.
const FUEL: u64 = 5_000;
/// About how many ticks take as long as one step of the enumeration.
const TICKS_PER_STEP: u64 = 120;
/// The efforts up to which a search is quick, and at which it is complete.
const QUICK: usize = 4;
const FULL: usize = tv_rc11::Distinguisher::FULL_EFFORT + MAX_DELAY;
/// How much less effort the least likely inputs get.
const MAX_DELAY: usize = 4;

/// One side on one input.
struct PinnedSide<'a, 't> {
    t: &'t Terms,
    pair: &'t Pair<'t>,
    side: Side,
    setup: Setup,
    memory: &'a Surroundings<'a>,
    /// How many sites there were when the globals were last named.
    names_known: Cell<usize>,
}

impl Process for PinnedSide<'_, '_> {
    fn run(&self, answers: &[Value]) -> Vec<Transition> {
        let mut world = Joint::new(self.t, self.pair, self.setup.clone());
        let notebook = &mut self.memory.notebook.borrow_mut();
        let steps = world.step(self.side, answers, notebook);
        if self.names_known.replace(notebook.sites.len()) != notebook.sites.len() {
            notebook.name_globals(&mut world);
        }
        steps
    }
}

/// Calls `then` with a search for each model, and the memory that it runs in.
fn with_searches<R>(
    check: &Check,
    models: &[Model],
    then: impl FnOnce(&mut [tv_rc11::Distinguisher], &[Surroundings]) -> R,
) -> R {
    let [src, tgt] = [Side::Src, Side::Tgt].map(|side| check.pair.unit(side));
    let (t, pair) = (Terms::new(), Pair::new(src, tgt));
    let constants = inputs::constants([src.function, tgt.function]);
    let (layout, others_free, escaping) = (&check.pair.env.layout, others_may_free(check), escaping_locals(check));
    let memory = || {
        let mut notebook = Notebook::default();
        notebook.escaping.clone_from(&escaping);
        Surroundings { layout, constants: &constants, others_free, notebook: notebook.into() }
    };
    let memories = models.iter().map(|_| memory()).collect_vec();
    let searches = models.iter().zip(&memories).map(|(model, memory)| {
        let (pins, inline) = (Some(model.clone()), crate::compare::bodies::reachable(check.pair));
        let setup = Setup { pins, inline, threads: false, free_choices: true, fuel: FUEL, ..check.setup() };
        let thread = |side| {
            Rc::new(PinnedSide { t: &t, pair: &pair, side, setup: setup.clone(), memory, names_known: Cell::new(0) })
        };
        tv_rc11::Distinguisher::new(thread(Side::Src), thread(Side::Tgt), memory)
    });
    then(&mut searches.collect_vec(), &memories)
}

/// Whether the source makes no promise that would keep another thread from freeing what its arguments point to.
fn others_may_free(check: &Check) -> bool {
    let source = check.pair.unit(Side::Src).function;
    let promises = ["dereferenceable", "dereferenceable_or_null", "noalias", "nofree", "byval", "byref", "sret"];
    let is_promised = |attrs: &Attributes| promises.iter().any(|name| attrs.has(name));
    !check.config.assume.has(Assumption::NoConcurrentFree)
        && !is_promised(&source.attrs)
        && !source.params.iter().any(|param| is_promised(&param.attrs))
}

/// The locals of the source that escape on some path.
fn escaping_locals(check: &Check) -> FxHashSet<ObjectId> {
    let t = Terms::new();
    let run =
        Joint::new(&t, check.pair, Setup { threads: false, unroll: 1, fuel: 0, ..check.setup() }).execute(Side::Src);
    let objects = run.map(|run| run.objects).unwrap_or_default();
    objects.iter().filter(|object| object.is_local() && object.shared).map(|object| object.id).collect()
}

/// The block and the default address of the first globals that the source accesses.
fn globals(check: &Check) -> Vec<(u32, u64)> {
    let (t, pair) = (Terms::new(), Pair::new(check.pair.unit(Side::Src), check.pair.unit(Side::Tgt)));
    let mut world = Joint::new(&t, &pair, Setup { pins: Some(Model::default()), threads: false, ..check.setup() });
    let touches = world.execute(Side::Src).map(|run| run.touches).unwrap_or_default();
    let blocks =
        world.global_blocks().into_iter().filter(|block| touches.iter().any(|touch| touch.address == block.low));
    blocks.filter_map(|block| Some((block.id, t.as_u64(block.low)?))).take(2).collect()
}

/// Searches with growing effort. Once the quick efforts are spent, `interlude` may end the search with its own answer.
pub(crate) fn search<T>(
    check: &Check,
    hint: Option<&Model>,
    interlude: impl FnOnce() -> Option<T>,
) -> Option<Result<Counterexample, T>> {
    // A context could not do as it likes with such a variable, but only what the module does.
    if check.pair.names_hidden_variable() {
        return interlude().map(Err);
    }
    let [src, tgt] = [Side::Src, Side::Tgt].map(|side| check.pair.unit(side));
    let constants = inputs::constants([src.function, tgt.function]);
    let models = inputs::models(src, &check.pair.env.layout, &constants, hint, &globals(check));
    with_searches(check, &models, |searches, memories| {
        let mut interlude = Some(interlude);
        // The interlude keeps half of the work.
        let halfway = work::done() + check.work_left() / 2;
        for effort in 0..=FULL {
            let goes_on = |steps: u64| {
                work::spend(steps * TICKS_PER_STEP);
                check.exhausted().is_none() && (effort > QUICK || work::done() < halfway)
            };
            for (index, search) in searches.iter_mut().enumerate() {
                let Some(effort) = effort.checked_sub(index.div_ceil(2).min(MAX_DELAY)) else { break };
                let found = match check.config.single_threaded {
                    true => search.search_alone(effort, &goes_on),
                    false => search.search(effort, &goes_on),
                };
                if let Some(witness) = found {
                    return Some(Ok(counterexample(check, search, &memories[index], &models[index], &witness)));
                }
            }
            if let Some(answer) = interlude.take_if(|_| effort == QUICK).and_then(|interlude| interlude()) {
                return Some(Err(answer));
            }
        }
        None
    })
}

pub(crate) fn replay(check: &Check, stored: &StoredWitness) -> Result<Counterexample, String> {
    if !stored.context.is_well_formed() {
        return Err("the stored context is ill-formed".into());
    }
    with_searches(check, std::slice::from_ref(&stored.inputs), |searches, memories| {
        match searches[0].compare(&stored.context) {
            Comparison::Differs(witness) => {
                Ok(counterexample(check, &mut searches[0], &memories[0], &stored.inputs, &witness))
            }
            Comparison::Refines => Err("in the stored context the source has every outcome of the target".into()),
            Comparison::Unknown => Err("the executions in the stored context could not all be run".into()),
        }
    })
}

fn counterexample(
    check: &Check,
    search: &mut tv_rc11::Distinguisher,
    memory: &Surroundings,
    model: &Model,
    witness: &Witness,
) -> Counterexample {
    let explanation = search.explain(witness);
    let labels = explanation.marks.iter().map(|mark| {
        let side = if mark.side == tv_rc11::Side::Src { Side::Src } else { Side::Tgt };
        let span = memory.notebook.borrow().sites.get(mark.site as usize).copied();
        Note { message: mark.message.clone(), place: span.map(|span| Place::new(side, span)) }
    });
    let mut notes = explanation.notes.clone();
    let function = check.pair.unit(Side::Src).function;
    let litmus = match explanation.litmus {
        Ok([src, tgt]) => vec![("src.litmus".into(), src), ("tgt.litmus".into(), tgt)],
        Err(why) => {
            notes.push(format!("this witness has no litmus test: {why}"));
            Vec::new()
        }
    };
    let timelines = explanation.tables.into_iter().map(|table| Timeline {
        title: table.title,
        columns: table.columns,
        rows: table.rows,
    });
    Counterexample {
        kind: Failure::Threads,
        cause: explanation.cause,
        labels: labels.collect(),
        notes,
        inputs: inputs::describe(function, &check.pair.env.layout, model, memory),
        memory: Vec::new(),
        src: Run::default(),
        tgt: Run::default(),
        needs: Vec::new(),
        timelines: timelines.collect(),
        litmus,
        replay: Replay::of_witness(StoredWitness { inputs: model.clone(), context: witness.context.clone() }),
    }
}
