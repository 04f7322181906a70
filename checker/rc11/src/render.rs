//! Puts a witness into words: the context, the target's execution as an interleaving, and the source's nearest.

use itertools::Itertools;

use crate::action::{Action, Byte, End, Location, Order, Scope, Value};
use crate::context::{CallSite, Context, Op};
use crate::graph::{Event, EventId, Graph, INIT, Kind, Set};
use crate::outcome::{Difference, Execution, Fault, Observer, Outcome};
use crate::search::{Distinguisher, Side, Witness, World};
use crate::{litmus, templates};

#[derive(Clone, Debug)]
pub struct Explanation {
    /// One sentence.
    pub cause: String,
    pub marks: Vec<Mark>,
    pub notes: Vec<String>,
    pub tables: Vec<Table>,
    /// C litmus tests of the source and the target, or why C cannot say what they do.
    pub litmus: Result<[String; 2], &'static str>,
}

/// A sentence about a step of one of the functions.
#[derive(Clone, Debug)]
pub struct Mark {
    pub side: Side,
    pub site: u32,
    pub message: String,
}

/// A table with a column for each thread.
#[derive(Clone, Debug)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub(crate) fn explain(pair: &mut Distinguisher, witness: &Witness) -> Explanation {
    let Witness { context, execution, source } = witness;
    let initial = pair.initial(context);
    let distance = |src: &&Execution| {
        let differences = src.outcome.differences(&execution.outcome, &initial).count();
        (src.outcome.hangs != execution.outcome.hangs, differences, !races(&src.graph).is_empty())
    };
    let nearest = source.iter().min_by_key(distance);
    let litmus = litmus::write(pair, witness, nearest);

    let words = Words { world: pair.world, context };
    let tgt = View::new(pair, &words, Side::Tgt, execution);
    let src = nearest.map(|nearest| View::new(pair, &words, Side::Src, nearest));
    let (mut marks, mut notes) = (Vec::new(), Vec::new());
    tgt.blame(&mut marks, &mut notes);
    let cause = match (execution.fault, nearest) {
        (Some(Fault::Race(first, _)), _) if execution.graph[first].kind == Kind::Free => {
            "the target can access memory that is freed, and the source cannot".into()
        }
        (Some(Fault::Race(..)), _) => "two writes race in the target, and none in the source".into(),
        (Some(Fault::Step(_)), _) => "the target can have undefined behaviour, and the source cannot".into(),
        (None, nearest) => {
            let shown = words.outcome(&execution.outcome, nearest.map(|src| &src.outcome), &initial);
            format!("the target has an outcome that the source lacks: {shown}")
        }
    };
    let is_too_narrow = |event: &&Event| (Scope::THREAD..context.distance).contains(&event.access.scope);
    let narrow = execution.graph.events.iter().filter(|_| !context.others.is_empty()).filter(is_too_narrow);
    if let Some(scope) = narrow.map(|event| event.access.scope).max().filter(|&scope| scope != Scope::THREAD) {
        let name = words.world.scope_name(scope);
        notes.push(format!(
            "the other threads are outside thread 0's {name}, so its `{name}` operations order nothing for them"
        ));
    }
    let mut tables = Vec::from_iter(words.context_table());
    tables.push(tgt.table("An execution of the target"));
    if let Some(src) = &src {
        src.credit(&mut marks, &mut notes);
        tables.push(src.table("The nearest execution of the source"));
    }
    Explanation { cause, marks, notes, tables, litmus }
}

/// The reads that race, each with a write.
fn races(graph: &Graph) -> Vec<(EventId, EventId)> {
    let reads = graph.select(|event| event.kind == Kind::Read).iter();
    reads.filter_map(|read| Some((read, graph.racing_writes(read).iter().next()?))).collect()
}

pub(crate) fn location_name(world: &dyn World, location: Location) -> String {
    match location {
        templates::DATA => "data".into(),
        templates::MORE => "more".into(),
        templates::INBOX => "inbox".into(),
        templates::OUTBOX => "outbox".into(),
        _ if location.start >= Context::OWN => format!("own{}", location.start - Context::OWN),
        _ => world.name(location),
    }
}

/// The number that some bytes hold. The context's own variables are little-endian everywhere.
pub(crate) fn number(world: &dyn World, location: Location, value: &Value) -> Option<i64> {
    if world.is_big_endian() && location.start < Context::OWN { value.reversed().to_int() } else { value.to_int() }
}

struct Words<'a> {
    world: &'a dyn World,
    context: &'a Context,
}

impl Words<'_> {
    fn name(&self, location: Location) -> String {
        location_name(self.world, location)
    }

    fn value(&self, location: Location, value: &Value) -> String {
        let byte = |byte: &Byte| match byte {
            Byte::Undef => "undef".into(),
            Byte::Poison => "poison".into(),
            Byte::Data(bits) | Byte::Pointer(bits, _) | Byte::Local(bits, _) => format!("{bits:02x}"),
        };
        match (self.world.describe(value), number(self.world, location, value)) {
            (Some(words), _) => words,
            (_, Some(number)) => number.to_string(),
            _ if value.0.iter().all(|byte| byte.bits().is_none()) => value.0.iter().max().map(byte).unwrap_or_default(),
            _ => format!("bytes {}", value.0.iter().map(byte).join(" ")),
        }
    }

    fn thread(&self, index: usize) -> String {
        match index {
            0 => "thread 0".into(),
            _ if index > self.context.others.len() => format!("task {}", index - self.context.others.len()),
            _ if self.context.distance == Scope::THREAD => format!("signal handler {index}"),
            _ => format!("thread {index}"),
        }
    }

    fn op(&self, op: &Op) -> String {
        match op {
            Op::Load(at, order) => format!("{} {}", verb("load", *order), self.name(*at)),
            Op::Await(at, order, value) => {
                format!("{} {} until it is {}", verb("load", *order), self.name(*at), self.value(*at, value))
            }
            Op::Store(at, order, value) => {
                format!("{} {} = {}", verb("store", *order), self.name(*at), self.value(*at, value))
            }
            Op::Swap { location: at, order, value, expected } => {
                let check = expected.as_ref().map(|old| format!(", and stop unless it was {}", self.value(*at, old)));
                let (verb, check) = (verb("exchange", *order), check.unwrap_or_default());
                format!("{verb} {} = {}{check}", self.name(*at), self.value(*at, value))
            }
            Op::Fence(order) => verb("fence", *order),
            Op::Free(location) => format!("free {}", self.name(*location)),
        }
    }

    /// The context as a program, unless it does nothing.
    fn context_table(&self) -> Option<Table> {
        let context = self.context;
        let ops = |ops: &[Op]| ops.iter().map(|op| self.op(op)).collect_vec();
        let initial = context
            .initial
            .iter()
            .map(|(at, value)| format!("({} starts as {})", self.name(*at), self.value(*at, value)));
        let mut caller = initial.chain(ops(&context.before)).collect_vec();
        caller.push("call the function".into());
        for (site, body) in &context.callees {
            caller.extend(ops(body).into_iter().map(|op| format!("  in {}: {op}", call_name(site))));
        }
        caller.extend(ops(&context.after));
        let others = context.others.iter().map(|other| {
            let start = other.start.iter().map(|site| format!("(started by {})", call_name(site)));
            start
                .chain(ops(&other.ops))
                .chain(other.join.iter().map(|site| format!("(joined by {})", call_name(site))))
                .collect_vec()
        });
        let columns = std::iter::once(caller).chain(others).collect_vec();
        let row = |row| columns.iter().map(|column| column.get(row).cloned().unwrap_or_default()).collect();
        (context.size() + context.initial.len() > 0).then(|| Table {
            title: "The context".into(),
            columns: (0..columns.len()).map(|index| self.thread(index)).collect(),
            rows: (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect(),
        })
    }

    /// What an outcome shows: what is read and returned, and whatever else differs from the source's nearest.
    fn outcome(&self, outcome: &Outcome, nearest: Option<&Outcome>, initial: &dyn Fn(u64) -> Byte) -> String {
        let mut facts = Vec::new();
        for (observer, value) in outcome.observed.iter().filter(|(_, value)| !value.0.is_empty()) {
            let (who, ops) = match observer {
                Observer::Part { thread: 0, part: 1 } => {
                    facts.push(format!("the function returns {}", self.value(Location::NOWHERE, value)));
                    continue;
                }
                Observer::Part { thread: 0, part: 0 } => ("the caller".into(), &self.context.before),
                Observer::Part { thread: 0, .. } => ("the caller".into(), &self.context.after),
                Observer::Part { thread, .. } => match self.context.others.get(thread - 1) {
                    Some(other) => (self.thread(*thread), &other.ops),
                    None => continue,
                },
                Observer::Callee(index) => {
                    (call_name(&self.context.callees[*index].0), &self.context.callees[*index].1)
                }
                Observer::Call(_) => continue,
            };
            let reads =
                split_reads(ops, value).map(|(at, read)| format!("{} from {}", self.value(at, &read), self.name(at)));
            facts.push(format!("{who} reads {}", reads.format(" and then ")));
        }
        let mut last = None;
        for difference in nearest.iter().flat_map(|nearest| nearest.differences(outcome, initial)) {
            match difference {
                Difference::Termination if outcome.hangs => facts.push("a thread never ends".into()),
                Difference::Termination => facts.push("every thread ends".into()),
                Difference::Observed(Observer::Call(callee)) => facts.push(format!("the calls to {callee} differ")),
                Difference::Byte(address) if last.replace(address).is_none() => {
                    let at = Location::new(address, 1);
                    let byte = outcome.memory.get(&address).copied().unwrap_or_else(|| initial(address));
                    facts.push(format!("the byte at {} ends as {}", self.name(at), self.value(at, &vec![byte].into())));
                }
                _ => {}
            }
        }
        facts.into_iter().unique().join(" and ")
    }
}

/// Cuts what a script returns into what each of its steps read.
fn split_reads<'a>(ops: &'a [Op], seen: &'a Value) -> impl Iterator<Item = (Location, Value)> {
    let mut rest = &seen.0[..];
    ops.iter().filter_map(move |op| {
        let (Op::Load(location, _) | Op::Await(location, ..) | Op::Swap { location, .. }) = op else { return None };
        Some((*location, rest.split_off(..location.size())?.iter().copied().collect()))
    })
}

fn verb(verb: &str, order: Order) -> String {
    format!("{verb} {}", order.keyword()).trim_end().into()
}

fn call_name(site: &CallSite) -> String {
    match site.nth {
        None | Some(0) => site.callee.clone(),
        Some(nth) => format!("call {} of {}", nth + 1, site.callee),
    }
}

/// One execution, with its events in the order in which they are shown.
struct View<'a> {
    pair: &'a Distinguisher<'a>,
    words: &'a Words<'a>,
    side: Side,
    execution: &'a Execution,
    graph: &'a Graph,
    order: Vec<EventId>,
}

impl<'a> View<'a> {
    fn new(pair: &'a Distinguisher<'a>, words: &'a Words<'a>, side: Side, execution: &'a Execution) -> View<'a> {
        let graph = &execution.graph;
        let mut view = View { pair, words, side, execution, graph, order: Vec::new() };
        let mut rest = graph.select(|event| event.node.is_some());
        // Where it can be done, each read is put before the writes that it misses.
        let stale = |write: EventId| {
            graph.select(Event::reads).iter().filter(|read| graph.missed_by(*read).has(write)).collect::<Set>()
        };
        while let Some(next) = rest.iter().min_by_key(|id| {
            let waits = |earlier: Set| !(earlier & rest).is_empty();
            let is_same_strand = view.order.last().is_some_and(|last| graph[*last].strand == graph[*id].strand);
            (waits(graph[*id].hb), waits(graph[*id].rf()), waits(graph[*id].mo | stale(*id)), !is_same_strand)
        }) {
            rest = rest.without(Set::of(next));
            view.order.extend(view.what(next).map(|_| next));
        }
        view
    }

    fn action(&self, id: EventId) -> Option<&Action> {
        self.graph[id].node.map(|node| &self.pair.forest[node].step.action)
    }

    fn is_function(&self, id: EventId) -> bool {
        self.graph[id].node.is_some_and(|node| self.pair.forest[node].root == self.pair.roots[self.side as usize])
    }

    fn number(&self, id: EventId) -> usize {
        self.order.iter().position(|shown| *shown == id).map_or(0, |index| index + 1)
    }

    /// What an event does, unless it is not worth a row.
    fn what(&self, id: EventId) -> Option<String> {
        let Event { kind, access, read, written, .. } = &self.graph[id];
        let (words, at) = (self.words, access.location);
        let verb = |name| match access.scope {
            Scope::NONE => format!("{name} volatile"),
            Scope::SYSTEM => verb(name, access.order),
            Scope::THREAD => format!("{} (singlethread)", verb(name, access.order)),
            scope => format!("{} ({})", verb(name, access.order), words.world.scope_name(scope)),
        };
        Some(match (kind, self.action(id)?) {
            (Kind::Read, _) => format!("{} {} -> {}", verb("load"), words.name(at), words.value(at, read)),
            (Kind::Write, _) => format!("{} {} = {}", verb("store"), words.name(at), words.value(at, written)),
            (Kind::Update, _) => {
                format!(
                    "{} {} -> {}, = {}",
                    verb("update"),
                    words.name(at),
                    words.value(at, read),
                    words.value(at, written)
                )
            }
            (Kind::Fence, _) => verb("fence"),
            (Kind::Free, _) if matches!(self.execution.fault, Some(Fault::Race(free, _)) if free == id) => {
                format!("free {}", words.name(at))
            }
            (_, Action::Call(call)) => format!("call {}", call.callee),
            (_, Action::Fork(_)) => "detach".into(),
            (_, Action::Sync(_)) => "sync".into(),
            (_, Action::End(End::Exit)) => "reattach".into(),
            (_, Action::End(End::Return(value))) if self.is_function(id) => {
                format!("return {}", words.value(Location::NOWHERE, value)).trim_end().into()
            }
            (_, Action::End(End::Undefined(reason))) => format!("undefined behaviour: {reason}"),
            (_, Action::End(End::Repeats(_))) => "never gets further".into(),
            _ => return None,
        })
    }

    /// Where a read gets its value.
    fn origin(&self, id: EventId) -> String {
        let event = &self.graph[id];
        let numbers = |events: Set| events.iter().map(|other| self.number(other)).sorted().join(", ");
        let (rivals, releases) = (self.graph.racing_writes(id), self.synchronises(id));
        let mut facts = Vec::new();
        if event.rf() == Set::of(INIT) {
            facts.push("initial value".into());
        } else if !event.rf().is_empty() {
            facts.push(format!("from {}", numbers(event.rf().without(Set::of(INIT)))));
        }
        if !releases.is_empty() {
            facts.push(format!("acquires {}", numbers(releases)));
        }
        if !rivals.is_empty() && (event.reads() || event.writes()) {
            facts.push(format!("races with {}", numbers(rivals)));
        }
        if facts.is_empty() { String::new() } else { format!(" ({})", facts.join("; ")) }
    }

    /// The releases by other strands that an event acquires.
    fn synchronises(&self, id: EventId) -> Set {
        self.graph.synchronises_with(&self.graph[id], self.words.context.distance).without(self.graph[id].po)
    }

    fn table(&self, title: &str) -> Table {
        let strands = self.order.iter().map(|id| self.graph[*id].strand).sorted().dedup().collect_vec();
        let rows = self.order.iter().map(|id| {
            let text = format!("{}. {}{}", self.number(*id), self.what(*id).unwrap_or_default(), self.origin(*id));
            strands
                .iter()
                .map(|strand| if *strand == self.graph[*id].strand { text.clone() } else { String::new() })
                .collect()
        });
        Table {
            title: title.into(),
            columns: strands.iter().map(|strand| self.words.thread(*strand)).collect(),
            rows: rows.collect(),
        }
    }

    fn refer(&self, id: EventId) -> String {
        let what = self.what(id).unwrap_or_default();
        let what = what.split(" -> ").next().unwrap_or_default();
        format!("step {} ({what}, in {})", self.number(id), self.words.thread(self.graph[id].strand))
    }

    fn mark(&self, id: EventId, message: String) -> Option<Mark> {
        let node = self.graph[id].node.filter(|_| self.is_function(id))?;
        Some(Mark { side: self.side, site: self.pair.forest[node].step.site, message })
    }

    /// Names the edges of happens-before that the execution lacks.
    fn blame(&self, marks: &mut Vec<Mark>, notes: &mut Vec<String>) {
        let graph = self.graph;
        let mut racing = races(graph);
        racing.sort_by_key(|(read, _)| graph[*read].read.is_defined());
        match self.execution.fault {
            Some(Fault::Race(a, b)) => racing = vec![(a, b)],
            Some(Fault::Step(id)) => marks.extend(self.mark(id, self.what(id).unwrap_or_default())),
            None => {}
        }
        if let Some(&(access, write)) = racing.first() {
            let (first, second) = (self.refer(write), self.refer(access));
            notes.push(format!("missing happens-before edge: nothing orders {first} and {second}"));
            marks.extend(self.mark(access, format!("races with {first}")));
            marks.extend(self.mark(write, format!("races with {second}")));
            return;
        }
        for read in self.order.iter().rev().filter(|read| graph[**read].kind == Kind::Read) {
            let Some(write) = graph.missed_by(*read).iter().find(|write| self.number(*write) < self.number(*read))
            else {
                continue;
            };
            let (first, second) = (self.refer(write), self.refer(*read));
            notes
                .push(format!("missing happens-before edge: {first} does not happen before {second}, which misses it"));
            marks.extend(self.mark(*read, format!("misses {first}")));
            marks.extend(self.mark(write, format!("is missed by {second}")));
        }
        let accesses = self.order.iter().rev().filter(|id| graph[**id].kind != Kind::Mark);
        if let Some(mark) =
            accesses.chain(&self.order).find_map(|id| self.mark(*id, format!("step {}", self.number(*id))))
        {
            marks.extend(marks.is_empty().then_some(mark));
        }
    }

    /// Names the synchronisation in which the function takes part.
    fn credit(&self, marks: &mut Vec<Mark>, notes: &mut Vec<String>) {
        let edges = self
            .order
            .iter()
            .flat_map(|acquire| self.synchronises(*acquire).iter().map(move |release| (release, *acquire)));
        for (release, acquire) in edges.filter(|(a, b)| self.is_function(*a) || self.is_function(*b)).take(2) {
            notes.push(format!("in the source, {} synchronises with {}", self.refer(release), self.refer(acquire)));
            marks.extend(self.mark(release, "the source releases here".into()));
            marks.extend(self.mark(acquire, "the source acquires here".into()));
        }
        let waits =
            self.order.iter().filter(|id| self.graph[**id].kind == Kind::Mark && !self.graph[**id].joined.is_empty());
        let waits = waits.filter(|id| matches!(self.action(**id), Some(Action::Sync(_) | Action::Call(_))));
        marks.extend(waits.take(2).filter_map(|id| self.mark(*id, "the source waits here".into())));
    }
}
