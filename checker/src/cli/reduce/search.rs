//! The search for a smaller pair that fails in the same way.
//!
//! With a [`Producer`], only the source is edited and the target is made afresh, so the result is a real miscompilation.
//!
//! Without one, free edits would end at `ret 0` against `ret 1`. So an edit is made to both sides alike, and the inputs
//! of the first counterexample must still fail; or it is made to one side, and proved to add no fault of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::{Config, Counterexample, Failure, Side, Verdict};
use tv_parser::Position;
use tv_parser::ir::{AttributeArg, Attributes, Function, Name, Op, Type, Value};

use super::align::align;
use crate::cli::bundle::Producer;
use crate::cli::{console, interrupt};
use crate::edit::{Draft, Edit, Filler};
use crate::pair::{Pair, Subject, definitions};
use crate::report::FunctionReport;

/// The successors of a `switch` that are tried.
const JUMPS: usize = 16;

/// An edit's sites in the source and in the target.
type Sites = (Option<Position>, Option<Position>);

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The source, whose target is then produced.
    Produced,
    Both,
    Only(Side),
}

pub(super) struct Search<'a> {
    producer: Option<&'a dyn Producer>,
    config: Config,
    deadline: Instant,
    kind: Failure,
    /// The value of each of the source's names in the first counterexample.
    witness: FxHashMap<String, String>,
    /// The best pair as edited. Its numbered values keep their first numbers, by which `witness` knows them.
    current: Pair,
    /// The same as printed, with its verdict.
    best: FunctionReport,
    tried: FxHashSet<u64>,
    /// Whether each edit is followed by tidying. It is not while the failure depends on what tidying removes.
    tidies: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        found: &FunctionReport,
        example: &Counterexample,
        producer: Option<&'a dyn Producer>,
        config: &Config,
        budget: Duration,
    ) -> Search<'a> {
        let inputs = example.inputs.iter().filter_map(|input| Some((input.name.clone(), input.constant.clone()?)));
        let results = example.src.steps.iter().filter_map(|step| step.name.clone().zip(step.value.clone()));
        let once = results
            .into_group_map()
            .into_iter()
            .filter_map(|(name, values)| Some((name, values.into_iter().all_equal_value().ok()?)));
        let mut config = config.clone();
        // A candidate that is much harder than the original is not worth waiting for.
        config.timeout = config.timeout.min(found.stats.total * 4 + Duration::from_millis(500));
        config.emit_smt = None;
        Search {
            producer,
            config,
            deadline: Instant::now() + budget,
            kind: example.kind,
            witness: inputs.chain(once).collect(),
            current: Pair { src: found.pair.src.extracted(), tgt: found.pair.tgt.extracted() },
            best: found.clone(),
            tried: FxHashSet::default(),
            tidies: true,
        }
    }

    pub fn run(mut self) -> FunctionReport {
        let scope = if self.producer.is_some() { Scope::Produced } else { Scope::Both };
        self.attempt(self.current.clone(), Scope::Produced);
        loop {
            let before = self.weight(&self.current);
            self.tidies = true;
            let tidied = self.edited(Edit::Delete, &[], |_| {});
            self.tidies = tidied.is_some_and(|pair| self.weight(&pair) >= before || self.improve(pair, scope));
            self.simplify_header(scope);
            for edit in edits(scope) {
                self.sweep(edit, scope);
            }
            if scope == Scope::Both {
                for scope in [Side::Src, Side::Tgt].map(Scope::Only) {
                    edits(scope).into_iter().for_each(|edit| self.sweep(edit, scope));
                }
            }
            if self.weight(&self.current) == before || self.is_over() {
                return self.best;
            }
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || interrupt::requested()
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
            while failed < all.len() && !self.is_over() {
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
            Scope::Both => {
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
        let draft = |subject: &Subject, sites: Vec<Position>| {
            let mut draft = Draft::new(&subject.function, edit, &sites);
            adjust(&mut draft);
            if self.tidies {
                draft.tidy();
            }
            draft
        };
        let Pair { src, tgt } = &self.current;
        let src_draft = draft(src, sites.iter().filter_map(|(site, _)| *site).collect());
        let mut keep = src_draft.used_params();
        if self.producer.is_some() {
            return Some(Pair { src: src.with(src_draft.finish(&keep)?), tgt: tgt.clone() });
        }
        let tgt_draft = draft(tgt, sites.iter().filter_map(|(_, site)| *site).collect());
        keep.iter_mut().zip(tgt_draft.used_params()).for_each(|(keep, used)| *keep |= used);
        if sites.iter().any(|(src, tgt)| src.is_none() || tgt.is_none()) {
            // The edited side is about to be compared with its former self.
            keep.fill(true);
        }
        Some(Pair { src: src.with(src_draft.finish(&keep)?), tgt: tgt.with(tgt_draft.finish(&keep)?) })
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
        !self.is_over() && self.weight(&candidate) < self.weight(&self.current) && self.attempt(candidate, scope)
    }

    /// Makes `candidate` the current pair, if it fails in the same way.
    fn attempt(&mut self, candidate: Pair, scope: Scope) -> bool {
        let Some(report) = self.failure_of(&candidate).filter(|_| self.keeps_the_fault(&candidate, scope)) else {
            return false;
        };
        console::status(&format!("reducing {}: {} instructions", self.best.title(), super::size(&report.pair)));
        self.current = candidate;
        self.best = FunctionReport { pass: self.best.pass.take(), file: self.best.file.take(), ..report };
        true
    }

    fn failure_of(&mut self, candidate: &Pair) -> Option<FunctionReport> {
        let src = candidate.src.reprinted("src").ok()?;
        let tgt = if self.producer.is_some() { src.clone() } else { candidate.tgt.reprinted("tgt").ok()? };
        let mut pair = Pair { src, tgt };
        if !self.tried.insert(pair.digest()) {
            return None;
        }
        if let Some(producer) = self.producer {
            pair.tgt = producer.apply(&pair.src).ok()?;
        }
        Some(pair.check(&self.config)).filter(|report| self.fails_alike(report))
    }

    fn fails_alike(&self, report: &FunctionReport) -> bool {
        report.counterexample().is_some_and(|example| example.kind == self.kind)
    }

    fn keeps_the_fault(&self, candidate: &Pair, scope: Scope) -> bool {
        let verdict_of =
            |src: Subject, tgt: Subject| Pair { src, tgt }.reprinted().map(|pair| pair.check(&self.config));
        let refines = |src: &Subject, tgt: &Subject| {
            verdict_of(src.clone(), tgt.clone())
                .is_ok_and(|report| matches!(report.verdict, Verdict::Proved | Verdict::Bounded(_)))
        };
        match scope {
            Scope::Produced => true,
            // A source that can do more, or a target that can do less, only makes refinement easier.
            Scope::Only(Side::Src) => refines(&candidate.src, &self.current.src),
            Scope::Only(Side::Tgt) => refines(&self.current.tgt, &candidate.tgt),
            Scope::Both => {
                let constants = self.witness_arguments(&candidate.src);
                let [src, tgt] = [&candidate.src, &candidate.tgt].map(|subject| pinned(subject, &constants));
                constants.iter().all(Option::is_none)
                    || verdict_of(src, tgt).is_ok_and(|report| self.fails_alike(&report))
            }
        }
    }

    /// For each parameter, the plain number that it was in the first counterexample.
    fn witness_arguments(&self, src: &Subject) -> Vec<Option<Value>> {
        // One constant for all lanes or threads is another experiment.
        let is_sequential = !matches!(self.kind, Failure::Lanes | Failure::Threads);
        let constant = |(param, name): (&tv_parser::ir::Param, &Name)| {
            let text = self.witness.get(&format!("%{name}")).filter(|_| is_sequential)?;
            let value = tv_parser::parse_constant(text, &param.ty, &src.module).ok()?.value;
            matches!(value, Value::Bits(_) | Value::WideBits(_)).then_some(value)
        };
        src.function.params.iter().zip(&src.function.values).map(constant).collect()
    }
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
        Scope::Both => jumps.chain(removals).chain(operands).collect(),
        Scope::Only(_) => jumps.chain([Edit::Delete]).chain(operands).chain(constants).collect(),
    }
}

/// The module with only a declaration of `callee`.
fn without_body(subject: &Subject, callee: &str) -> Subject {
    let Some(callee) = subject.module.function(callee).filter(|callee| callee.name != subject.function.name) else {
        return subject.clone();
    };
    let mut declaration = (**callee).clone();
    declaration.blocks.clear();
    declaration.values.truncate(declaration.params.len());
    (declaration.keywords, declaration.metadata, declaration.properties, declaration.personality) = Default::default();
    subject.with(declaration)
}

/// The function with constants in place of the uses of some parameters.
fn pinned(subject: &Subject, constants: &[Option<Value>]) -> Subject {
    let mut function = (*subject.function).clone();
    for inst in function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut()) {
        let op: &mut Op = &mut Arc::make_mut(inst).op;
        for operand in op.operands_mut() {
            if let Value::Local(id) = operand.value
                && let Some(Some(constant)) = constants.get(id.0 as usize)
            {
                operand.value = constant.clone();
            }
        }
    }
    subject.with(function)
}
