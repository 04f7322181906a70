//! The search for a smaller pair that fails in the same way.
//!
//! With a [`Producer`], only the source is edited and the target is made afresh, so the result is a real miscompilation.
//!
//! Without one, free edits would end at `ret 0` against `ret 1`. So the [`Fault`] must still show, and an edit is of one
//! of three kinds. It sends both sides the way that they go in the counterexample. Or it is made to both alike, and the
//! inputs of the first counterexample still fail. Or it is made to one, and proved to add no fault of its own.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::{Config, Counterexample, Failure, Side, Verdict};
use tv_parser::ir::{AttributeArg, Attributes, Function, Inst, Module, Name, Type, Value};
use tv_parser::{Position, Uses};

use super::align::align;
use super::fault::{Edits, Fault, Stretch, Trace};
use super::header::{lopsided, number, pinned, without_body, without_flags, without_metadata, without_target};
use crate::cli::bundle::Producer;
use crate::cli::flags::CheckFlags;
use crate::cli::{console, interrupt, worker};
use crate::edit::{Draft, Edit, Filler};
use crate::pair::{Pair, Subject, definitions};
use crate::report::{FunctionReport, Reduced};

/// The successors of a `switch` that are tried.
const JUMPS: usize = 16;

/// An edit's sites in the source and in the target.
type Sites = (Option<Position>, Option<Position>);

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The source, whose target is then produced.
    Produced,
    /// Both sides, in ways that leave the runs of the counterexample as they are.
    Run,
    Both,
    Only(Side),
}

/// How hard a candidate is tried. The effort grows when nothing else helps: most candidates that take long are right.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Only on the counterexample at hand, which knows the parameters by their numbers.
    Replay,
    Brief,
    Full,
}

pub(super) struct Reducer<'a> {
    producer: Option<&'a dyn Producer>,
    flags: CheckFlags,
    deadline: Instant,
    /// When [`Effort::Replay`] gives way. It gets nowhere with edits that change which answer a call is given.
    replay_deadline: Instant,
    kind: Failure,
    /// The value of each of the source's names in the first counterexample.
    witness: FxHashMap<String, String>,
    /// The best pair as edited. Its numbered values keep their first numbers, by which `witness` knows them.
    current: Pair,
    /// The same as printed, with its verdict.
    best: FunctionReport,
    /// The counterexample of `best`, as it runs through `current`.
    trace: Trace,
    fault: Fault,
    tried: FxHashSet<String>,
    /// Whether each edit is followed by tidying. It is not while the failure depends on what tidying removes.
    tidies: bool,
    effort: Effort,
    /// The candidates that more effort may yet show to fail.
    postponed: Vec<String>,
}

impl<'a> Reducer<'a> {
    pub fn new(
        found: &FunctionReport,
        example: &Counterexample,
        producer: Option<&'a dyn Producer>,
        flags: &CheckFlags,
        budget: Duration,
    ) -> Reducer<'a> {
        let inputs = example.inputs.iter().filter_map(|input| Some((input.name.clone(), input.constant.clone()?)));
        let results = example.src.steps.iter().filter_map(|step| step.name.clone().zip(step.value.clone()));
        let once = results
            .into_group_map()
            .into_iter()
            .filter_map(|(name, values)| Some((name, values.into_iter().all_equal_value().ok()?)));
        // A candidate that is much harder than the original is never worth waiting for.
        let flags = CheckFlags { emit_smt: None, ..flags.within(found.stats.total * 4 + Duration::from_millis(500)) };
        let current = Pair { src: found.pair.src.extracted(), tgt: found.pair.tgt.extracted() };
        let trace = Trace::new(&current, &found.pair, example);
        Reducer {
            fault: Fault::of(&current, &trace),
            trace,
            producer,
            flags,
            deadline: Instant::now() + budget,
            replay_deadline: Instant::now() + budget / 6,
            kind: example.kind,
            witness: inputs.chain(once).collect(),
            current,
            best: found.clone(),
            tried: FxHashSet::default(),
            tidies: true,
            effort: if producer.is_none() && can_replay(found) { Effort::Replay } else { Effort::Brief },
            postponed: Vec::new(),
        }
    }

    pub fn run(mut self) -> (FunctionReport, Reduced) {
        let scope = if self.producer.is_some() { Scope::Produced } else { Scope::Both };
        self.attempt(self.current.clone(), Scope::Produced);
        self.strip_module();
        loop {
            let before = self.weight(&self.current);
            self.tidies = true;
            let tidied = self.edited(Edit::Delete, &[], |_| {});
            self.tidies = tidied.is_some_and(|pair| self.weight(&pair) >= before || self.improve(pair, scope));
            self.simplify_header(scope);
            self.strip_module();
            if scope == Scope::Both {
                self.follow_the_run();
            }
            for edit in edits(scope) {
                self.sweep(edit, scope);
            }
            if scope == Scope::Both && self.effort != Effort::Replay {
                for scope in [Side::Src, Side::Tgt].map(Scope::Only) {
                    edits(scope).into_iter().for_each(|edit| self.sweep(edit, scope));
                }
            }
            if self.weight(&self.current) == before || self.is_over() {
                self.effort = match self.effort {
                    Effort::Replay if !self.is_over() => Effort::Brief,
                    Effort::Brief if !self.is_over() && !self.postponed.is_empty() => Effort::Full,
                    _ if self.is_over() => return (self.best, Reduced::OutOfTime),
                    _ => return (self.best, Reduced::Fully),
                };
                for digest in self.postponed.drain(..) {
                    self.tried.remove(&digest);
                }
            }
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || interrupt::requested()
    }

    /// Whether the present effort has time left.
    fn has_time(&self) -> bool {
        !self.is_over() && (self.effort != Effort::Replay || Instant::now() < self.replay_deadline)
    }

    /// Drops what the counterexample does not need, from both sides at once.
    fn follow_the_run(&mut self) {
        self.try_on_run(self.trace.cutting_the_tail(&self.current));
        for edits in [Trace::straightening, Trace::silencing] {
            for stretch in [Stretch::Whole, Stretch::BeforeTheFault, Stretch::AfterTheFault] {
                self.try_on_run(edits(&self.trace, &self.current, stretch));
            }
        }
        // No proof lets the source lose a load, since that may be undefined.
        let (source, uses) = (&self.current.src.function, Uses::of(&self.current.src.function));
        let is_idle = |inst: &Inst| {
            let is_plain = inst.op.access().is_some_and(|access| !access.volatile && access.atomic.is_none());
            is_plain && inst.result.is_some_and(|id| uses.users(id).is_empty())
        };
        let shared: FxHashSet<_> = align(source, &self.current.tgt.function).into_iter().map(|(at, _)| at).collect();
        let idle = source.positions().filter(|(at, inst)| is_idle(inst) && !shared.contains(at));
        self.try_on_run([idle.map(|(at, _)| (at, Edit::Replace(Filler::Zero))).collect(), Vec::new()]);

        // A parameter that only one side still uses would be a second way to tell them apart.
        let inputs = self.best.counterexample().map_or(&[][..], |example| &example.inputs);
        let values = inputs.iter().zip(&self.current.src.function.params).zip(lopsided(&self.current));
        let constants = values.map(|((input, param), is_lopsided)| {
            number(input.constant.as_ref().filter(|_| is_lopsided)?, &param.ty, &self.current.src)
        });
        let constants = constants.collect_vec();
        let [src, tgt] = [&self.current.src, &self.current.tgt].map(|subject| pinned(subject, &constants));
        self.drafted(&Pair { src, tgt }, Edits::default(), false, |_| {}).map(|pair| self.improve(pair, Scope::Run));
    }

    fn try_on_run(&mut self, edits: Edits) {
        self.drafted(&self.current, edits, false, |_| {}).map(|pair| self.improve(pair, Scope::Run));
    }

    /// Tries `edit` everywhere: on all sites at once, then on halves, and so on.
    fn sweep(&mut self, edit: Edit, scope: Scope) {
        let mut all = self.sites_for(edit, scope);
        let in_bulk = matches!(edit, Edit::Delete | Edit::Replace(Filler::Parameter | Filler::Zero) | Edit::Plain);
        let mut size = if in_bulk && !matches!(scope, Scope::Only(_)) { all.len() } else { 1 };
        while size > 0 {
            // Uses come after definitions, so removals start at the end. Branches cut off the most from the start.
            let from_the_start = matches!(edit, Edit::Jump(_) | Edit::Return | Edit::ReturnResult);
            let mut failed = 0;
            while failed < all.len() && self.has_time() {
                let end = all.len().min(failed + size);
                let range = if from_the_start { failed..end } else { all.len() - end..all.len() - failed };
                if self.edited(edit, &all[range], |_| {}).is_some_and(|pair| self.improve(pair, scope)) {
                    all = self.sites_for(edit, scope);
                } else {
                    failed = end;
                }
            }
            size = (size / 2).min(all.len());
        }
    }

    fn sites_for(&self, edit: Edit, scope: Scope) -> Vec<Sites> {
        let (src, tgt) = (&self.current.src.function, &self.current.tgt.function);
        let fitting =
            |function| Function::positions(function).filter(|(_, inst)| edit.fits(inst)).map(|(at, _)| Some(at));
        match scope {
            Scope::Produced | Scope::Only(Side::Src) => fitting(src).map(|site| (site, None)).collect(),
            Scope::Only(Side::Tgt) => fitting(tgt).map(|site| (None, site)).collect(),
            Scope::Both | Scope::Run => {
                let alike = |&(s, t): &(Position, Position)| {
                    let (s, t) = (src.inst(s), tgt.inst(t));
                    let same_operation = s.op.opcode() == t.op.opcode() && s.op.flags() == t.op.flags();
                    edit.fits(s) && edit.fits(t) && (same_operation || edit == Edit::Replace(Filler::Parameter))
                };
                align(src, tgt).into_iter().filter(alike).map(|(s, t)| (Some(s), Some(t))).collect()
            }
        }
    }

    /// The current pair after `edit` and `adjust`, without the parameters that it no longer uses.
    fn edited(&self, edit: Edit, sites: &[Sites], adjust: impl Fn(&mut Draft)) -> Option<Pair> {
        let src = sites.iter().filter_map(|(site, _)| Some(((*site)?, edit))).collect();
        let tgt = sites.iter().filter_map(|(_, site)| Some(((*site)?, edit))).collect();
        // A side that is edited alone is about to be compared with its former self.
        let keeps_params = sites.iter().any(|(src, tgt)| src.is_none() || tgt.is_none());
        let pair = self.drafted(&self.current, [src, tgt], keeps_params, adjust)?;
        // A new parameter that only one side uses is a value that the other still works out for itself.
        let count = |pair| lopsided(pair).filter(|is_lopsided| *is_lopsided).count();
        let is_paired = edit == Edit::Replace(Filler::Parameter) && self.producer.is_none();
        (!is_paired || count(&pair) <= count(&self.current)).then_some(pair)
    }

    fn drafted(
        &self,
        Pair { src, tgt }: &Pair,
        edits: Edits,
        keeps_params: bool,
        adjust: impl Fn(&mut Draft),
    ) -> Option<Pair> {
        let draft = |subject: &Subject, edits: &[(Position, Edit)]| {
            let mut draft = Draft::with_each(&subject.function, edits);
            adjust(&mut draft);
            if self.tidies {
                draft.tidy();
            }
            draft
        };
        let src_draft = draft(src, &edits[0]);
        let mut keep = src_draft.used_params();
        if self.producer.is_some() {
            return Some(Pair { src: src.with(src_draft.finish(&keep)?), tgt: tgt.clone() });
        }
        let tgt_draft = draft(tgt, &edits[1]);
        keep.iter_mut()
            .zip(tgt_draft.used_params())
            .for_each(|(keep, used)| *keep |= used || keeps_params || self.effort == Effort::Replay);
        Some(Pair { src: src.with(src_draft.finish(&keep)?), tgt: tgt.with(tgt_draft.finish(&keep)?) })
    }

    /// Drops debug information, then the module's flags, each kind of metadata, and the target.
    fn strip_module(&mut self) {
        self.change_modules(|module| module.without_debug_information());
        self.change_modules(without_flags);
        // Metadata and the data layout may be what makes the rest of a rewrite right, so only a producer can tell.
        if self.producer.is_some() {
            let attached = self.current.src.function.insts().flat_map(|inst| inst.metadata.iter());
            for kind in attached.map(|attachment| attachment.kind.clone()).unique().collect_vec() {
                self.change_modules(|module| without_metadata(module, &kind));
            }
            self.change_modules(without_target);
        }
    }

    fn change_modules(&mut self, change: impl Fn(&Module) -> Module) {
        let changed = |side: &Subject| Subject::find(&change(&side.module).into(), side.name()).ok();
        if let Some((src, tgt)) = changed(&self.current.src).zip(changed(&self.current.tgt)) {
            self.improve(Pair { src, tgt }, Scope::Run);
        }
    }

    fn simplify_header(&mut self, scope: Scope) {
        let drafts: [fn(&mut Draft); 2] = [|_| {}, |draft| draft.set_return_type(&Type::Void)];
        for adjust in drafts {
            self.edited(Edit::Delete, &[], adjust).map(|pair| self.improve(pair, scope));
        }
        let callees =
            definitions(&self.current.src.module).filter(|callee| callee.name != self.current.src.function.name);
        for name in callees.map(|callee| callee.name.clone()).collect_vec() {
            let [src, tgt] = [&self.current.src, &self.current.tgt].map(|subject| without_body(subject, &name));
            self.improve(Pair { src, tgt }, scope);
        }
        let decorations: fn(&mut Function) = |function| {
            let meaningful =
                function.attrs.iter().filter(|attribute| !matches!(attribute.arg, AttributeArg::String(_)));
            function.attrs = Attributes(meaningful.cloned().collect());
            function.keywords.clear();
            function.metadata.clear();
        };
        // Attributes may be what makes the rest of a rewrite right, so only a producer can tell if they may go.
        let promises: [fn(&mut Function); 2] = [
            |function| (function.attrs, function.ret_attrs) = Default::default(),
            |function| function.params.iter_mut().for_each(|param| param.attrs = Attributes::default()),
        ];
        for change in [decorations].into_iter().chain(promises.into_iter().filter(|_| scope == Scope::Produced)) {
            let changed = |subject: &Subject| {
                let mut function = (*subject.function).clone();
                change(&mut function);
                subject.with(function)
            };
            self.improve(Pair { src: changed(&self.current.src), tgt: changed(&self.current.tgt) }, scope);
        }
    }

    /// What every step lowers, so that the search ends: instructions and edges first, then the length of the text.
    fn weight(&self, pair: &Pair) -> (usize, usize) {
        let sides = [&pair.src, &pair.tgt].into_iter().take(if self.producer.is_some() { 1 } else { 2 });
        let parts =
            |subject: &Subject| subject.function.insts().map(|inst| 1 + inst.op.successors().len()).sum::<usize>();
        (sides.clone().map(parts).sum(), sides.map(|subject| subject.standalone_text().len()).sum())
    }

    fn improve(&mut self, candidate: Pair, scope: Scope) -> bool {
        self.has_time() && self.weight(&candidate) < self.weight(&self.current) && self.attempt(candidate, scope)
    }

    /// Makes `candidate` the current pair, if it fails in the same way.
    fn attempt(&mut self, candidate: Pair, scope: Scope) -> bool {
        let Some(report) = self.failure_of(&candidate) else { return false };
        if let (Some(example), None) = (report.counterexample(), self.producer) {
            let trace = Trace::new(&candidate, &report.pair, example);
            let keeps_the_fault = || self.effort == Effort::Replay || self.keeps_the_fault(&candidate, scope);
            if !self.fault.shows_in(&candidate, &trace) || !keeps_the_fault() {
                return false;
            }
            self.trace = trace;
        }
        console::status(&format!("reducing {}: {} instructions", self.best.title(), super::size(&report.pair)));
        self.current = candidate;
        self.best = FunctionReport { pass: self.best.pass.take(), file: self.best.file.take(), ..report };
        true
    }

    fn failure_of(&mut self, candidate: &Pair) -> Option<FunctionReport> {
        let src = candidate.src.reprinted("src").ok()?;
        let tgt = if self.producer.is_some() { src.clone() } else { candidate.tgt.reprinted("tgt").ok()? };
        let mut pair = Pair { src, tgt };
        let digest = pair.digest();
        if !self.tried.insert(digest.clone()) {
            return None;
        }
        if let Some(producer) = self.producer {
            pair.tgt = producer.apply(&pair.src).ok()?;
        }
        let stats = &self.best.stats;
        let usual = match self.effort {
            Effort::Replay => stats.stages.iter().rfind(|(stage, _)| stage == "replay").map_or(stats.total, |it| it.1),
            Effort::Brief => stats.total,
            Effort::Full => self.flags.timeout(),
        };
        let flags = self.flags.within(usual * 3 + Duration::from_millis(50));
        let report = match self.effort {
            Effort::Replay => self.replayed(pair, &flags.config()),
            _ => worker::check(&pair, &flags)?,
        };
        let is_late = matches!(report.verdict, Verdict::Unknown(_)) && report.stats.total >= flags.timeout() / 2;
        self.postponed.extend((is_late || self.effort == Effort::Replay).then_some(digest));
        Some(report).filter(|report| self.fails_alike(report))
    }

    /// What the inputs and answers of the best counterexample make of `pair`.
    fn replayed(&self, pair: Pair, config: &Config) -> FunctionReport {
        let replay = self.best.counterexample().map(|example| example.replay.clone()).unwrap_or_default();
        let outcome = pair.ask(config, move |src, tgt, config| tv_engine::replay(src, tgt, config, &replay));
        let verdict = outcome
            .unwrap_or_else(|stopped| Err(stopped.message))
            .map_or_else(Verdict::Unknown, |it| Verdict::Refuted(Box::new(it)));
        FunctionReport { stats: self.best.stats.clone(), ..FunctionReport::new(pair, verdict) }
    }

    fn fails_alike(&self, report: &FunctionReport) -> bool {
        // A plain miscompilation must stay one.
        report.is_exotic() <= self.best.is_exotic()
            && report.counterexample().is_some_and(|example| example.kind == self.kind)
    }

    fn keeps_the_fault(&self, candidate: &Pair, scope: Scope) -> bool {
        let verdict_of = |src: Subject, tgt: Subject| {
            Pair { src, tgt }.reprinted().ok().and_then(|pair| worker::check(&pair, &self.flags))
        };
        let refines = |src: &Subject, tgt: &Subject| {
            verdict_of(src.clone(), tgt.clone())
                .is_some_and(|report| matches!(report.verdict, Verdict::Proved | Verdict::Bounded(_)))
        };
        match scope {
            Scope::Produced | Scope::Run => true,
            // A source that can do more, or a target that can do less, only makes refinement easier.
            Scope::Only(Side::Src) => refines(&candidate.src, &self.current.src),
            Scope::Only(Side::Tgt) => refines(&self.current.tgt, &candidate.tgt),
            Scope::Both => {
                let constants = self.witness_arguments(&candidate.src);
                let [src, tgt] = [&candidate.src, &candidate.tgt].map(|subject| pinned(subject, &constants));
                constants.iter().all(Option::is_none)
                    || verdict_of(src, tgt).is_some_and(|report| self.fails_alike(&report))
            }
        }
    }

    /// For each parameter, the plain number that it was in the first counterexample.
    fn witness_arguments(&self, src: &Subject) -> Vec<Option<Value>> {
        // One constant for all lanes or threads is another experiment.
        let is_sequential = !matches!(self.kind, Failure::Lanes | Failure::Threads);
        let constant = |(param, name): (&tv_parser::ir::Param, &Name)| {
            let text = self.witness.get(&format!("%{name}")).filter(|_| is_sequential)?;
            number(text, &param.ty, src)
        };
        src.function.params.iter().zip(&src.function.values).map(constant).collect()
    }
}

/// Whether one run by one thread shows that an edited form of this pair is wrong.
fn can_replay(found: &FunctionReport) -> bool {
    let forks = |subject: &Subject| subject.function.insts().any(|inst| inst.op.opcode() == "detach");
    let is_sequential = |example: &Counterexample| !matches!(example.kind, Failure::Lanes | Failure::Threads);
    found.counterexample().is_some_and(is_sequential) && !forks(&found.pair.src) && !forks(&found.pair.tgt)
}

/// The edits to try, the most drastic first.
fn edits(scope: Scope) -> Vec<Edit> {
    let jumps = (0..JUMPS).map(Edit::Jump).chain([Edit::Bypass]);
    let operands = (0..3).map(|n| Edit::Replace(Filler::Operand(n)));
    let constants = [Filler::Zero, Filler::One].map(Edit::Replace);
    let removals = [Edit::Return, Edit::Delete, Edit::Replace(Filler::Parameter)];
    match scope {
        Scope::Produced => jumps
            .chain(removals)
            .chain([Edit::ReturnResult])
            .chain(operands)
            .chain(constants)
            .chain([Edit::Plain])
            .collect(),
        Scope::Both | Scope::Run => jumps.chain(removals).chain(operands).collect(),
        Scope::Only(_) => jumps.chain([Edit::Delete]).chain(operands).chain(constants).collect(),
    }
}
