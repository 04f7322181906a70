//! Which functions are compared with which, and the check of one such pair.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_engine::{Config, ModuleChange, ReasonCode, Side, Unit, Verdict};
use tv_modules::Extent;
use tv_parser::Neighbourhood;
use tv_parser::ir::{Function, GlobalKind, Module, Type};

use crate::catalogue::{Catalogue, digest};
use crate::demangle::is_called;
use crate::error::{Error, Result};
use crate::modules;
use crate::report::{FunctionReport, global_name};
use crate::watchdog::{Stopped, guarded};

/// The engine is given a module with more symbols than this in part, since each of them costs it time.
const LARGEST_GIVEN_WHOLE: usize = 64;
/// No more symbols are listed for one reason. Inlining can leave hundreds without a counterpart.
const MAX_NAMED: usize = 10;

/// A function with the module that holds it. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub module: Arc<Module>,
    pub function: Arc<Function>,
    pub catalogue: Arc<Catalogue>,
}

/// A side that is only declared stands for a function that has no counterpart. Two such stand for a change to the
/// modules that belongs to no function.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub src: Subject,
    pub tgt: Subject,
}

/// The user's choice of functions. Names have no `@`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Only these; all if empty.
    pub functions: Vec<String>,
    /// They are spelled as in the IR, and none is a demangled name.
    pub is_exact: bool,
    /// The source's name, where it is not the usual one.
    pub src_fn: Option<String>,
    pub tgt_fn: Option<String>,
}

/// The pairs of some input, and in words what had no counterpart and needs none.
pub(crate) struct Pairing {
    pub pairs: Vec<Pair>,
    pub warnings: Vec<String>,
}

pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = &Arc<Function>> {
    module.functions.iter().filter(|function| !function.is_declaration())
}

/// Whether a function with this linkage may go once its own module has no use for it.
pub(crate) fn may_be_discarded(linkage: &str) -> bool {
    matches!(linkage, "internal" | "private" | "linkonce" | "linkonce_odr" | "available_externally")
}

impl Subject {
    /// The definition of `name`.
    pub fn find(module: &Arc<Module>, name: &str) -> Result<Subject> {
        Subject::look_up(&Catalogue::of(module.clone()), name)
    }

    /// The same, for one of many functions of a module.
    pub fn look_up(catalogue: &Arc<Catalogue>, name: &str) -> Result<Subject> {
        let exact = catalogue.index().function(name).filter(|function| !function.is_declaration());
        let called = || definitions(&catalogue.module).filter(|function| is_called(&function.name, &[name])).collect();
        match exact.map_or_else(called, |function| vec![function]).as_slice() {
            [function] => Ok(Subject::new(catalogue, function)),
            [] => Err(Error::new(format!("no function {}: {}", global_name(name), contents(&catalogue.module)))),
            [one, other, ..] => {
                Err(Error::new(format!("{name} may be {} or {}", global_name(&one.name), global_name(&other.name))))
            }
        }
    }

    /// The definition of `name` in `text`, which reports call `file`.
    pub fn parse(file: &str, text: &str, name: &str) -> Result<Subject> {
        Subject::find(&Arc::new(tv_parser::parse_module(file, text)?), name)
    }

    pub fn new(catalogue: &Arc<Catalogue>, function: &Arc<Function>) -> Subject {
        Subject { module: catalogue.module.clone(), function: function.clone(), catalogue: catalogue.clone() }
    }

    pub fn unit(&self) -> Unit<'_> {
        Unit { module: &self.module, function: &self.function }
    }

    pub fn name(&self) -> &str {
        &self.function.name
    }

    /// Machine IR is lowered as it is parsed, so printing does not give it back.
    pub fn is_machine_ir(&self) -> bool {
        self.module.machine.is_some()
    }

    /// The same function in a module with only what it refers to.
    pub fn extracted(&self) -> Subject {
        Subject::new(&Catalogue::of(self.catalogue.index().extract([self.name()])), &self.function)
    }

    /// The module with `function` in place of its namesake, which must be this one or a callee.
    pub fn with(&self, function: Function) -> Subject {
        let mut module = (*self.module).clone();
        module.set_function(function);
        let function = module.function(self.name()).unwrap_or(&self.function).clone();
        Subject::new(&Catalogue::of(module), &function)
    }

    /// The function and what it refers to, as a file of its own.
    pub fn standalone_text(&self) -> String {
        match self.is_machine_ir() {
            true => self.module.source.text.clone(),
            false => self.extracted().module.to_string(),
        }
    }

    /// The same function, parsed from its standalone text under the name `STEM.ll` or `STEM.mir`.
    pub fn reprinted(&self, stem: &str) -> Result<Subject> {
        let extension = if self.is_machine_ir() { "mir" } else { "ll" };
        Subject::parse(&format!("{stem}.{extension}"), &self.standalone_text(), self.name())
    }

    /// Whether the function is still what its module's text says, so that its spans mean something.
    fn matches_its_text(&self) -> bool {
        let source = &self.module.source;
        Subject::parse(&source.name, &source.text, self.name()).is_ok_and(|parsed| parsed.function == self.function)
    }
}

impl Pair {
    /// A function that `module` should define under `name`, and does not.
    pub fn lost(src: Subject, module: &Arc<Catalogue>, name: &str) -> Pair {
        let declaration = Function::new(name, src.function.ret.clone(), []);
        Pair { src, tgt: Subject::new(module, &Arc::new(declaration)) }
    }

    /// One for each change between two modules that belongs to no function.
    pub fn outside_functions(sides: [&Arc<Catalogue>; 2], changes: Vec<ModuleChange>) -> impl Iterator<Item = Pair> {
        changes.into_iter().take(MAX_NAMED).map(move |change| Pair::outside(sides, &change.name))
    }

    /// What two whole modules, each a file's name with its text, have under one name.
    pub fn of_modules([src, tgt]: [(&str, &str); 2], name: &str) -> Result<Pair> {
        let whole = |(file, text): (&str, &str)| {
            tv_parser::parse_module(file, text).map(|module| Catalogue::with_extent(module, Some(Extent::Whole)))
        };
        let sides = [&whole(src)?, &whole(tgt)?];
        Ok(match sides.map(|side| side.index().function(name).filter(|function| !function.is_declaration())) {
            [Some(ours), Some(theirs)] => {
                Pair { src: Subject::new(sides[0], ours), tgt: Subject::new(sides[1], theirs) }
            }
            _ => Pair::outside(sides, name),
        })
    }

    fn outside(sides: [&Arc<Catalogue>; 2], name: &str) -> Pair {
        let stand_in = Arc::new(Function::new(name, Type::Void, []));
        Pair { src: Subject::new(sides[0], &stand_in), tgt: Subject::new(sides[1], &stand_in) }
    }

    /// How much of two modules it is a part of, unless it stands alone.
    pub fn extent(&self) -> Option<Extent> {
        let is_one_sided = self.src.function.is_declaration() != self.tgt.function.is_declaration();
        self.src.catalogue.extent.filter(|_| self.src.catalogue.extent == self.tgt.catalogue.extent && !is_one_sided)
    }

    /// Whether a whole target lacks a function that it need not have, and has no use for it.
    fn is_mere_deletion(&self) -> bool {
        let (target, name) = (&self.tgt.catalogue, self.src.name());
        target.extent == Some(Extent::Whole)
            && self.tgt.function.is_declaration()
            && self.src.function.keywords.iter().any(|word| may_be_discarded(word))
            && !target.index().is_used(name)
    }

    /// The side that lacks the function, if one does.
    pub fn lacking(&self) -> Option<&Subject> {
        [&self.src, &self.tgt].into_iter().find(|side| side.function.is_declaration())
    }

    pub fn side(&self, side: Side) -> &Subject {
        match side {
            Side::Src => &self.src,
            Side::Tgt => &self.tgt,
        }
    }

    pub fn reversed(&self) -> Pair {
        Pair { src: self.tgt.clone(), tgt: self.src.clone() }
    }

    /// Each side as a file of its own, `src.ll` and `tgt.ll`.
    pub fn reprinted(&self) -> Result<Pair> {
        Ok(Pair { src: self.src.reprinted("src")?, tgt: self.tgt.reprinted("tgt")? })
    }

    /// Each side as a file of its own, with no debug information, and with the same numbers for the same metadata.
    pub fn bare_texts(&self) -> [String; 2] {
        if self.src.is_machine_ir() {
            return [&self.src, &self.tgt].map(Subject::standalone_text);
        }
        let bare =
            |side: &Subject| side.extracted().module.without_debug_information().extract(side.name()).to_string();
        tv_parser::renumbered([&bare(&self.src), &bare(&self.tgt)])
    }

    /// Whether a verdict may rest on what other functions of the module do with an internal variable.
    pub fn depends_on_module(&self) -> bool {
        let globals = self.src.extracted().module.globals.clone();
        globals.iter().any(|global| global.kind == GlobalKind::Variable && tv_engine::is_internal(&global.keywords))
    }

    /// A hash of a parsed pair's texts and names, the same in every run.
    pub fn digest(&self) -> String {
        let sides = [&self.src, &self.tgt].into_iter().flat_map(|side| [side.name(), side.catalogue.digest()]);
        digest(sides.chain(self.extent().map(|extent| format!("{extent:?}")).as_deref()))
    }

    /// Calls the engine on this pair, under the watchdog.
    pub fn ask<T: Send + 'static>(
        &self,
        config: &Config,
        question: impl FnOnce(Unit, Unit, &Config) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        let (pair, settings) = (self.in_release(self.release(config)), config.clone());
        guarded(config, move || question(pair.src.unit(), pair.tgt.unit(), &settings))
    }

    pub fn check(&self, config: &Config) -> FunctionReport {
        if self.extent().is_some() { modules::check(self, config) } else { self.check_alone(config) }
    }

    /// Checks the two functions, whatever else has changed. In a large module they are first checked within their
    /// [`Neighbourhood`], which can only make a proof harder.
    pub fn check_alone(&self, config: &Config) -> FunctionReport {
        if self.is_mere_deletion() {
            return FunctionReport::new(self.clone(), Verdict::Proved);
        }
        if let Some(side) = self.lacking() {
            let reason =
                format!("no counterpart: {} does not define {}", side.module.source.name, global_name(side.name()));
            return FunctionReport::unknown(self.clone(), ReasonCode::NoCounterpart, reason);
        }
        let sides = [&self.src, &self.tgt];
        let is_large = |side: &&Subject| side.module.functions.len() + side.module.globals.len() > LARGEST_GIVEN_WHOLE;
        if !sides.iter().any(is_large) || self.src.is_machine_ir() {
            return self.check_whole(config);
        }
        let near = Neighbourhood::of(sides.map(|side| side.catalogue.index()), sides.map(|side| &side.function.name));
        let [src, tgt] = near.modules.map(Catalogue::of);
        let part = Pair { src: Subject::new(&src, &self.src.function), tgt: Subject::new(&tgt, &self.tgt.function) };
        let report = FunctionReport { pair: self.clone(), ..part.check_whole(config) };
        let mut rest = config.clone();
        rest.timeout = config.timeout.saturating_sub(report.stats.total);
        let holds = matches!(report.verdict, Verdict::Proved | Verdict::Bounded(_));
        if holds || near.is_exact || rest.timeout == Duration::ZERO { report } else { self.check_whole(&rest) }
    }

    fn check_whole(&self, config: &Config) -> FunctionReport {
        let start = Instant::now();
        match self.ask(config, tv_engine::check) {
            Ok(outcome) => FunctionReport::of(self.clone(), outcome),
            Err(reason) => FunctionReport::gave_up(self.clone(), reason, start.elapsed()),
        }
    }

    /// Checks IR that may have been built or edited. A report that points into such IR is made from its printed text.
    pub fn check_edited(&self, config: &Config) -> FunctionReport {
        let report = self.check(config);
        if !report.points_into_text()
            || report.calls().is_some()
            || (self.src.matches_its_text() && self.tgt.matches_its_text())
        {
            return report;
        }
        let again = self.reprinted().ok().map(|pair| pair.check(config));
        again.filter(|again| again.verdict.name() == report.verdict.name()).unwrap_or(report)
    }
}

impl Selection {
    pub fn names_a_pair(&self) -> bool {
        self.src_fn.is_some() || self.tgt_fn.is_some()
    }

    pub fn includes(&self, name: &str) -> bool {
        match self.is_exact {
            true => self.functions.iter().any(|wanted| wanted == name),
            false => self.functions.is_empty() || is_called(name, &self.functions),
        }
    }
}

impl Pairing {
    /// Functions of the same name in two modules.
    pub fn across(src: &Module, tgt: &Module, selection: &Selection) -> Result<Pairing> {
        let is_whole = selection.functions.is_empty() && !selection.is_exact && !selection.names_a_pair();
        let extent = (is_whole && src.machine.is_none() && tgt.machine.is_none()).then_some(Extent::Whole);
        let [src_all, tgt_all] = [src, tgt].map(|module| Catalogue::with_extent(module.clone(), extent));
        let (src_fn, tgt_fn) = (selection.src_fn.as_deref(), selection.tgt_fn.as_deref());
        if let (Some(src_fn), Some(tgt_fn)) = (src_fn.or(tgt_fn), tgt_fn.or(src_fn)) {
            return Pairing::of_names(&src_all, src_fn, &tgt_all, tgt_fn);
        }
        for name in &selection.functions {
            for side in [&src_all, &tgt_all] {
                // A demangled name may stand for several overloads, and selects them all.
                if !definitions(&side.module).any(|function| is_called(&function.name, &[name])) {
                    Subject::look_up(side, name)?;
                }
            }
        }

        let selected = |function: &&Arc<Function>| selection.includes(&function.name);
        let mut targets: FxHashMap<_, _> = definitions(tgt).filter(selected).map(|f| (&*f.name, f)).collect();
        if definitions(src).all(|function| !targets.contains_key(&*function.name)) {
            let [src_all, tgt_all] = [src, tgt].map(|module| Catalogue::of(module.clone()));
            return Pairing::by_role([&src_all, &tgt_all], selection).map_err(|_| {
                Error::new(format!("no function is defined on both sides: {}; {}", contents(src), contents(tgt)))
            });
        }
        let (mut pairs, mut lone) = (Vec::new(), Vec::new());
        for function in definitions(src).filter(selected) {
            let subject = Subject::new(&src_all, function);
            match targets.remove(&*function.name) {
                Some(target) => pairs.push(Pair { src: subject, tgt: Subject::new(&tgt_all, target) }),
                None if function.keywords.iter().any(|word| may_be_discarded(word)) => lone.push(function),
                None => pairs.push(Pair::lost(subject, &tgt_all, &function.name)),
            }
        }
        let mut added = definitions(tgt).filter(|function| targets.contains_key(&*function.name)).collect_vec();
        if extent.is_some() {
            let sides = [&src_all, &tgt_all];
            pairs.extend(Pair::outside_functions(sides, modules::survey(sides, Vec::new()).0));
            // These count where they are called.
            lone.clear();
            added.retain(|function| !tv_engine::is_internal(&function.keywords));
        }
        Ok(Pairing { pairs, warnings: [only_in(src, lone), only_in(tgt, added)].concat() })
    }

    /// `@src` with `@tgt` in one module, and each `@srcSUFFIX` with its `@tgtSUFFIX`.
    pub fn within(module: &Module, selection: &Selection) -> Result<Pairing> {
        let all = Catalogue::of(module.clone());
        if selection.src_fn.is_some() || selection.tgt_fn.is_some() {
            let (src_fn, tgt_fn) = (selection.src_fn.as_deref(), selection.tgt_fn.as_deref());
            return Pairing::of_names(&all, src_fn.unwrap_or("src"), &all, tgt_fn.unwrap_or("tgt"));
        }
        Pairing::by_role([&all, &all], selection)
    }

    /// Each `@srcSUFFIX` of the first module with the `@tgtSUFFIX` of the second.
    fn by_role([src, tgt]: [&Arc<Catalogue>; 2], selection: &Selection) -> Result<Pairing> {
        let mut missing: Vec<_> = selection.functions.iter().collect();
        let mut pairs = Vec::new();
        for (role, own, other_role, other) in [("src", src, "tgt", tgt), ("tgt", tgt, "src", src)] {
            for function in definitions(&own.module) {
                let Some(suffix) = function.name.strip_prefix(role) else { continue };
                let counterpart = format!("{other_role}{suffix}");
                let spellings = [&*function.name, &counterpart, suffix.trim_start_matches('_')];
                if !spellings.iter().any(|name| selection.includes(name)) {
                    continue;
                }
                missing.retain(|name| !spellings.contains(&name.as_str()));
                let subject = Subject::new(own, function);
                match other.index().function(&counterpart).filter(|function| !function.is_declaration()) {
                    Some(target) if role == "src" => {
                        pairs.push(Pair { src: subject, tgt: Subject::new(other, target) })
                    }
                    // A function that another calls is a helper, whatever its name.
                    None if !own.index().is_used(&function.name) => {
                        pairs.push(Pair::lost(subject, other, &counterpart))
                    }
                    _ => {}
                }
            }
        }
        if let Some(name) = missing.first() {
            return Err(Error::new(format!("no pair is named {}: {}", global_name(name), contents(&src.module))));
        }
        if pairs.iter().all(|pair| pair.lacking().is_some()) {
            let advice = "one file must hold both, named @src and @tgt";
            return Err(Error::new(format!("no pair to compare: {}; {advice}", contents(&src.module))));
        }
        Ok(Pairing { pairs, warnings: Vec::new() })
    }

    fn of_names(src: &Arc<Catalogue>, src_fn: &str, tgt: &Arc<Catalogue>, tgt_fn: &str) -> Result<Pairing> {
        let pair = Pair { src: Subject::look_up(src, src_fn)?, tgt: Subject::look_up(tgt, tgt_fn)? };
        Ok(Pairing { pairs: vec![pair], warnings: Vec::new() })
    }
}

/// The warnings about the `functions` of `module` that have no counterpart.
fn only_in(module: &Module, functions: Vec<&Arc<Function>>) -> Vec<String> {
    let file = &module.source.name;
    let named = functions.iter().take(MAX_NAMED).map(|function| global_name(&function.name));
    let rest = functions.len().saturating_sub(MAX_NAMED);
    let more = (rest > 0).then(|| format!("{rest} more functions are defined only in {file}, and are not checked"));
    named.map(|name| format!("{name} is defined only in {file}, and is not checked")).chain(more).collect()
}

/// "FILE defines @f, @g".
pub(crate) fn contents(module: &Module) -> String {
    const SHOWN: usize = 5;
    let names = definitions(module).take(SHOWN).map(|function| global_name(&function.name)).join(", ");
    let file = &module.source.name;
    match definitions(module).count() {
        0 => format!("{file} defines no function"),
        1..=SHOWN => format!("{file} defines {names}"),
        count => format!("{file} defines {names} and {} more", count - SHOWN),
    }
}
