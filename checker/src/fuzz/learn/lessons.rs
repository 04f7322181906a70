//! The inputs that showed a new kind of change, and the variations of them to try next.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::Position;
use tv_parser::ir::Name;

use super::generalise::with_other_constants;
use super::{Change, Kind, smaller};
use crate::fuzz::mutate::{mutant, neighbours, with_each_flag, with_other_signatures};
use crate::fuzz::{Dialect, Input, Sample, USUAL_LAYOUT, chance, pick};
use crate::pair::Subject;

/// The inputs that one exercise makes, about.
const EXERCISE: usize = 16;
/// The most candidates of one step of cutting down.
const CUTS: usize = 32;
/// A larger function is too slow to cut down, and its variations mostly miss what the pass matched.
const LARGEST: usize = 80;
/// A variation may have this many instructions more than its lesson, and still be varied in turn.
const SLACK: usize = 3;
const VARIANTS: usize = 24;
/// The most instructions of one lesson whose neighbours are all tried.
const SURVEYED: usize = 4;
/// The most outcomes of one lesson that are followed up.
const OUTCOMES: usize = 8;

struct Lesson {
    kind: Kind,
    smallest: Arc<Example>,
    /// What is still to be tried on `smallest`, the last first.
    pending: Vec<Task>,
    /// The latest other small inputs with this kind of change.
    variants: VecDeque<Arc<Example>>,
    outcomes: FxHashSet<String>,
    /// The first input with each outcome, until its constants have been varied.
    fresh: VecDeque<Arc<Example>>,
    /// Its change is that of a smaller lesson, in some setting or beside another.
    is_composite: bool,
    /// What its exercises have cost.
    spent: Duration,
}

struct Example {
    input: Input,
    size: usize,
    change: Change,
    /// Its data layout and triple, unless they are the usual ones.
    target: Option<[Option<Name>; 2]>,
}

impl Example {
    fn weight(&self) -> (bool, usize) {
        (self.target.is_some(), self.size)
    }

    /// Once it is as simple as it gets, it is tried with each flag and at other types, and its instructions are surveyed.
    fn tasks(&self) -> Vec<Task> {
        let surveys = self.change.touched.iter().rev().take(SURVEYED).map(|&at| Task::Survey(at));
        let can_move = self.target.is_some() && !self.input.text.contains("addrspace(");
        let simplifications = [(self.size > 2).then_some(Task::Cut), can_move.then_some(Task::Move)];
        surveys.chain([Task::Retype, Task::Flag]).chain(simplifications.into_iter().flatten()).collect()
    }
}

impl Lesson {
    fn note_outcome(&mut self, example: &Arc<Example>) {
        if self.outcomes.len() < OUTCOMES && self.outcomes.insert(example.change.outcome.clone()) {
            self.fresh.push_front(example.clone());
        }
    }

    fn next_task(&mut self, rng: &mut Rng) -> (Task, Arc<Example>) {
        let is_urgent = matches!(self.pending.last(), Some(Task::Move | Task::Cut | Task::Flag));
        // New outcomes take turns with what is pending.
        if !is_urgent
            && (self.pending.is_empty() || rng.bool())
            && let Some(example) = self.fresh.pop_front()
        {
            return (Task::VaryConstants, example);
        }
        if let Some(task) = self.pending.pop() {
            return (task, self.smallest.clone());
        }
        let task = if chance(rng, 20) { Task::VaryConstants } else { Task::Vary };
        match self.variants.is_empty() || chance(rng, 35) {
            true => (task, self.smallest.clone()),
            false => (task, pick(rng, self.variants.make_contiguous())),
        }
    }
}

#[derive(Default)]
pub(crate) struct Lessons {
    lessons: Vec<Lesson>,
    by_kind: FxHashMap<Kind, usize>,
    /// The lessons of each operation.
    topics: FxHashMap<String, Vec<usize>>,
}

/// What to make of one example. Making it is left to the thread that runs the pass.
pub(crate) struct Exercise {
    pub lesson: usize,
    example: Arc<Example>,
    task: Task,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    /// Try the usual target, whose modules can go through the pass together.
    Move,
    Cut,
    /// Try each flag, on all instructions at once.
    Flag,
    /// Try other widths, and other promises about the parameters.
    Retype,
    /// Try each small change to this instruction.
    Survey(Position),
    Vary,
    /// Change nothing but constants, so that the target's can be explained by the source's.
    VaryConstants,
}

impl Lessons {
    pub fn len(&self) -> usize {
        self.lessons.len()
    }

    /// Takes note of a change to `input`, which the pass read as `src`.
    pub fn learn(&mut self, input: Input, src: &Subject, change: &Change) {
        let size = src.function.insts().count();
        if size > LARGEST {
            return;
        }
        let target = [src.module.data_layout.clone(), src.module.triple.clone()];
        let target = Some(target).filter(|target| *target != [Some(USUAL_LAYOUT.into()), None]);
        let example = Arc::new(Example { input, size, change: change.clone(), target });
        for kind in &change.kinds {
            let Some(&known) = self.by_kind.get(kind) else {
                self.by_kind.insert(kind.clone(), self.lessons.len());
                self.topics.entry(kind.operation.clone()).or_default().push(self.lessons.len());
                let (kind, smallest, pending) = (kind.clone(), example.clone(), example.tasks());
                self.lessons.push(Lesson {
                    kind,
                    smallest,
                    pending,
                    variants: VecDeque::new(),
                    outcomes: FxHashSet::default(),
                    fresh: VecDeque::new(),
                    is_composite: false,
                    spent: Duration::ZERO,
                });
                self.compare(self.lessons.len() - 1);
                continue;
            };
            let lesson = &mut self.lessons[known];
            if example.weight() < lesson.smallest.weight() {
                (lesson.smallest, lesson.pending) = (example.clone(), example.tasks());
                lesson.variants.retain(|variant| variant.size <= size + SLACK && variant.target == example.target);
                lesson.outcomes.clear();
                lesson.fresh.clear();
                lesson.note_outcome(&example);
                self.compare(known);
            } else if size <= lesson.smallest.size + SLACK && example.target == lesson.smallest.target {
                lesson.variants.truncate(VARIANTS - 1);
                lesson.variants.push_front(example.clone());
                if size <= lesson.smallest.size + 1 {
                    lesson.note_outcome(&example);
                }
            }
        }
    }

    /// Finds what is composite, now that this lesson has a new smallest example.
    fn compare(&mut self, index: usize) {
        let holds =
            |larger: &Example, smaller: &Example| larger.size > smaller.size && larger.change.includes(&smaller.change);
        let (example, mut is_composite) = (self.lessons[index].smallest.clone(), false);
        for &other in &self.topics[&self.lessons[index].kind.operation] {
            let other = &mut self.lessons[other];
            is_composite |= holds(&example, &other.smallest);
            other.is_composite |= holds(&other.smallest, &example);
        }
        self.lessons[index].is_composite = is_composite;
    }

    pub fn charge(&mut self, lesson: usize, cost: Duration) {
        self.lessons[lesson].spent += cost;
    }

    /// Exercises for about `inputs` inputs, all for one target, from the lessons that have cost least.
    ///
    /// One fold makes many kinds, with its predicates and when it meets the results of others. So each operation gets an
    /// equal share, and of that its composite lessons get a fifth.
    pub fn exercises(&mut self, inputs: usize, rng: &mut Rng) -> Vec<Exercise> {
        const NOMINAL: Duration = Duration::from_millis(10);
        let peers = self.lessons.iter().counts_by(|lesson| (&lesson.kind.operation, lesson.is_composite));
        let weight =
            |it: &Lesson| peers[&(&it.kind.operation, it.is_composite)] as u32 * if it.is_composite { 4 } else { 1 };
        let weights = self.lessons.iter().map(weight).collect_vec();
        let owed =
            self.lessons.iter().enumerate().map(|(index, it)| Reverse(((it.spent + NOMINAL) * weights[index], index)));
        let mut queue: BinaryHeap<_> = owed.collect();
        let (mut exercises, mut chosen) = (Vec::new(), None);
        while exercises.len() * EXERCISE < inputs
            && let Some(Reverse((spent, index))) = queue.pop()
        {
            let lesson = &mut self.lessons[index];
            let target = lesson.smallest.target.clone().filter(|_| lesson.pending.last() != Some(&Task::Move));
            if *chosen.get_or_insert_with(|| target.clone()) != target {
                continue;
            }
            let (task, example) = lesson.next_task(rng);
            // What is left to do waits for the simpler example that this may give.
            if !matches!(task, Task::Move | Task::Cut) {
                queue.push(Reverse((spent + NOMINAL * weights[index], index)));
            }
            exercises.push(Exercise { lesson: index, example, task, seed: rng.u64(..) });
        }
        exercises
    }
}

impl Exercise {
    pub fn varies_constants(&self) -> bool {
        self.task == Task::VaryConstants
    }

    pub fn inputs(&self, dialect: Dialect) -> Vec<Input> {
        let (Ok(mut sample), rng) = (self.example.input.sample(), &mut Rng::with_seed(self.seed)) else {
            return Vec::new();
        };
        let inputs = match self.task {
            Task::Move => {
                sample.data_layout = Some(USUAL_LAYOUT.into());
                sample.triple = None;
                vec![sample.input()]
            }
            Task::Cut => {
                smaller(&sample, &self.example.change.touched, dialect).take(CUTS).map(|it| it.input()).collect_vec()
            }
            Task::Flag => with_each_flag(&sample, dialect).iter().map(Sample::input).collect(),
            Task::Retype => with_other_signatures(&sample, dialect, rng).iter().map(Sample::input).collect(),
            Task::Survey(at) if sample.subject().positions().any(|(other, _)| other == at) => {
                neighbours(&sample, at, dialect, rng).iter().map(Sample::input).collect()
            }
            // The pass may have read the input otherwise than it is written.
            Task::Vary | Task::Survey(_) => (0..EXERCISE).map(|_| mutant(&sample, dialect, rng).input()).collect(),
            Task::VaryConstants => with_other_constants(&sample, rng).take(EXERCISE).map(|it| it.input()).collect(),
        };
        inputs.into_iter().unique_by(|input| input.text.clone()).collect()
    }
}
