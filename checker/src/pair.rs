//! Which functions are compared with which, and the check of one such pair.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_engine::{Config, Side, Unit, Verdict};
use tv_parser::ir::{Function, Module};

use crate::error::{Error, Result};
use crate::report::{FunctionReport, global_name};
use crate::watchdog::guarded;

/// A function with the module that holds it. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub module: Arc<Module>,
    pub function: Arc<Function>,
}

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
    /// The source's name, where it is not the usual one.
    pub src_fn: Option<String>,
    pub tgt_fn: Option<String>,
}

/// The pairs of some input, and in words what had no counterpart.
pub(crate) struct Pairing {
    pub pairs: Vec<Pair>,
    pub warnings: Vec<String>,
}

pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = &Arc<Function>> {
    module.functions.iter().filter(|function| !function.is_declaration())
}

impl Subject {
    /// The definition of `name`.
    pub fn find(module: &Arc<Module>, name: &str) -> Result<Subject> {
        match definitions(module).find(|function| &*function.name == name) {
            Some(function) => Ok(Subject::new(module, function)),
            None => Err(Error::new(format!("no function {}: {}", global_name(name), contents(module)))),
        }
    }

    /// The definition of `name` in `text`, which reports call `file`.
    pub fn parse(file: &str, text: &str, name: &str) -> Result<Subject> {
        Subject::find(&Arc::new(tv_parser::parse_bytes(file, text.as_bytes())?), name)
    }

    pub fn new(module: &Arc<Module>, function: &Arc<Function>) -> Subject {
        Subject { module: module.clone(), function: function.clone() }
    }

    pub fn unit(&self) -> Unit<'_> {
        Unit { module: &self.module, function: &self.function }
    }

    pub fn name(&self) -> &str {
        &self.function.name
    }

    /// Machine IR is lowered as it is parsed, so printing does not give it back.
    pub fn is_machine_ir(&self) -> bool {
        self.module.source.name.ends_with(".mir")
    }

    /// The same function in a module with only what it refers to.
    pub fn extracted(&self) -> Subject {
        Subject { module: Arc::new(self.module.extract(self.name())), function: self.function.clone() }
    }

    /// The module with `function` in place of its namesake, which must be this one or a callee.
    pub fn with(&self, function: Function) -> Subject {
        let mut module = (*self.module).clone();
        module.set_function(function);
        let function = module.function(self.name()).unwrap_or(&self.function).clone();
        Subject { module: Arc::new(module), function }
    }

    /// The function and what it refers to, as a file of its own.
    pub fn standalone_text(&self) -> String {
        match self.is_machine_ir() {
            true => self.module.source.text.clone(),
            false => self.module.extract(self.name()).to_string(),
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

    /// A hash of a parsed pair's texts and names, the same in every run.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        [&self.src, &self.tgt].map(|subject| (subject.name(), &subject.module.source.text)).hash(&mut hasher);
        hasher.finish()
    }

    /// Calls the engine on this pair, under the watchdog.
    pub fn ask<T: Send + 'static>(
        &self,
        config: &Config,
        question: impl FnOnce(Unit, Unit, &Config) -> T + Send + 'static,
    ) -> Result<T, String> {
        let (pair, settings) = (self.clone(), config.clone());
        guarded(config, move || question(pair.src.unit(), pair.tgt.unit(), &settings))
    }

    pub fn check(&self, config: &Config) -> FunctionReport {
        let start = std::time::Instant::now();
        match self.ask(config, tv_engine::check) {
            Ok(outcome) => FunctionReport {
                warnings: outcome.warnings,
                stats: outcome.stats,
                ..FunctionReport::new(self.clone(), outcome.verdict)
            },
            Err(reason) => FunctionReport::gave_up(self.clone(), reason, start.elapsed()),
        }
    }

    /// Checks IR that may have been built or edited. A report that points into such IR is made from its printed text.
    pub fn check_edited(&self, config: &Config) -> FunctionReport {
        let report = self.check(config);
        let points_into_text = matches!(report.verdict, Verdict::Refuted(_) | Verdict::Unsupported(_));
        if !points_into_text || (self.src.matches_its_text() && self.tgt.matches_its_text()) {
            return report;
        }
        let again = self.reprinted().ok().map(|pair| pair.check(config));
        again.filter(|again| again.verdict.name() == report.verdict.name()).unwrap_or(report)
    }
}

impl Selection {
    pub fn includes(&self, name: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|wanted| wanted == name)
    }
}

impl Pairing {
    /// Functions of the same name in two modules.
    pub fn across(src: &Module, tgt: &Module, selection: &Selection) -> Result<Pairing> {
        let (src, tgt) = (Arc::new(src.clone()), Arc::new(tgt.clone()));
        let (src_fn, tgt_fn) = (selection.src_fn.as_deref(), selection.tgt_fn.as_deref());
        if let (Some(src_fn), Some(tgt_fn)) = (src_fn.or(tgt_fn), tgt_fn.or(src_fn)) {
            return Pairing::of_names(&src, src_fn, &tgt, tgt_fn);
        }
        for name in &selection.functions {
            Subject::find(&src, name).and(Subject::find(&tgt, name))?;
        }

        let selected = |function: &&Arc<Function>| selection.includes(&function.name);
        let mut targets: FxHashMap<_, _> = definitions(&tgt).filter(selected).map(|f| (&*f.name, f)).collect();
        let mut lone = Vec::new();
        let mut pairing = Pairing { pairs: Vec::new(), warnings: Vec::new() };
        for function in definitions(&src).filter(selected) {
            match targets.remove(&*function.name) {
                Some(target) => pairing.add(&src, function, &tgt, target),
                None => lone.push(function),
            }
        }
        let unpaired = definitions(&tgt).filter(|function| targets.contains_key(&*function.name));
        pairing.warnings.extend(only_in(&src, lone).into_iter().chain(only_in(&tgt, unpaired.collect())));
        if !pairing.pairs.is_empty() {
            return Ok(pairing);
        }
        Pairing::of_names(&src, "src", &tgt, "tgt").map_err(|_| {
            let (src, tgt) = (contents(&src), contents(&tgt));
            Error::new(format!("no function is defined on both sides: {src}; {tgt}"))
        })
    }

    /// `@src` with `@tgt` in one module, and each `@srcSUFFIX` with its `@tgtSUFFIX`.
    pub fn within(module: &Module, selection: &Selection) -> Result<Pairing> {
        let module = Arc::new(module.clone());
        if selection.src_fn.is_some() || selection.tgt_fn.is_some() {
            let (src_fn, tgt_fn) = (selection.src_fn.as_deref(), selection.tgt_fn.as_deref());
            return Pairing::of_names(&module, src_fn.unwrap_or("src"), &module, tgt_fn.unwrap_or("tgt"));
        }

        let by_name: FxHashMap<_, _> = definitions(&module).map(|function| (&*function.name, function)).collect();
        let mut missing: Vec<_> = selection.functions.iter().collect();
        let mut pairing = Pairing { pairs: Vec::new(), warnings: Vec::new() };
        for function in definitions(&module) {
            let Some((role @ ("src" | "tgt"), suffix)) = function.name.split_at_checked(3) else { continue };
            let counterpart = format!("{}{suffix}", if role == "src" { "tgt" } else { "src" });
            let spellings = [&*function.name, &counterpart, suffix.trim_start_matches('_')];
            if !spellings.iter().any(|name| selection.includes(name)) {
                continue;
            }
            missing.retain(|name| !spellings.contains(&name.as_str()));
            match by_name.get(&*counterpart) {
                Some(target) if role == "src" => pairing.add(&module, function, &module, target),
                Some(_) => {}
                None => {
                    let (name, counterpart) = (global_name(&function.name), global_name(&counterpart));
                    pairing.warnings.push(format!("{name} has no {counterpart}, and is not checked"));
                }
            }
        }
        if let Some(name) = missing.first() {
            return Err(Error::new(format!("no pair is named {}: {}", global_name(name), contents(&module))));
        }
        if pairing.pairs.is_empty() {
            let advice = "one file must hold both, named @src and @tgt";
            return Err(Error::new(format!("no pair to compare: {}; {advice}", contents(&module))));
        }
        Ok(pairing)
    }

    fn of_names(src: &Arc<Module>, src_fn: &str, tgt: &Arc<Module>, tgt_fn: &str) -> Result<Pairing> {
        let pair = Pair { src: Subject::find(src, src_fn)?, tgt: Subject::find(tgt, tgt_fn)? };
        Ok(Pairing { pairs: vec![pair], warnings: Vec::new() })
    }

    fn add(&mut self, src: &Arc<Module>, src_fn: &Arc<Function>, tgt: &Arc<Module>, tgt_fn: &Arc<Function>) {
        self.pairs.push(Pair { src: Subject::new(src, src_fn), tgt: Subject::new(tgt, tgt_fn) });
    }
}

/// The warnings about the `functions` of `module` that have no counterpart.
fn only_in(module: &Module, functions: Vec<&Arc<Function>>) -> Vec<String> {
    /// Inlining can leave hundreds of them.
    const MAX_NAMED: usize = 10;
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
