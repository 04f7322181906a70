//! Random contexts for the generated modules. It shares nothing with the search of `tv-modules` but the interpreter.

use std::sync::Arc;

use fastrand::Rng;
use tv_interpreter::{
    Choices, Contents, Doubts, Ending, Host, Invocation, Limits, Machine, Program, Step, TypeTagId, Value,
};
use tv_parser::ir::{Function, Module, Type};

use super::generate::{EXPORTED, NUMBERS};

const WORD: Type = Type::Int(32);

pub enum Finding {
    /// The source is undefined in every context that was tried.
    Vacuous,
    Alike,
    /// The context of this seed tells them apart, in this way.
    Apart(u64, String),
}

pub fn search(modules: [&Arc<Module>; 2], contexts: u64) -> Option<Finding> {
    let [src, tgt] = modules.map(|module| Program::link(std::slice::from_ref(module), |_| false).ok());
    let (programs, mut finding) = ([src?, tgt?], Finding::Vacuous);
    // A context names only what the source exports.
    let is_exported =
        |function: &Function| !function.is_declaration() && function.keywords.iter().all(|word| &**word != "internal");
    let helpers =
        modules[0].functions.iter().filter(|function| is_exported(function) && !EXPORTED.contains(&&*function.name));
    // One with `linkonce_odr` may have gone.
    let helpers = helpers.map(|function| &*function.name).filter(|name| modules[1].function(name).is_some());
    let names = Names { helpers: helpers.collect(), has_shown: modules[0].global("shown").is_some() };
    for seed in 0..contexts {
        let (ours, ending, doubts) = run(&programs[0], modules[0], &names, seed);
        if doubts != Doubts::default() || !matches!(ending, Ending::Returns(_) | Ending::Endless(_)) {
            continue;
        }
        let (theirs, other, _) = run(&programs[1], modules[1], &names, seed);
        let is_alike = match (&ending, &other) {
            (_, Ending::Exhausted(_) | Ending::Unsupported(_)) => continue,
            (Ending::Returns(_), Ending::Returns(_)) | (Ending::Endless(_), Ending::Endless(_)) => {
                ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(ours, theirs)| theirs.refines(ours))
            }
            _ => false,
        };
        if !is_alike {
            let how = match other {
                Ending::Undefined(fault) => fault.what.message,
                _ => format!("it sees {theirs:?} for {ours:?}"),
            };
            return Some(Finding::Apart(seed, how));
        }
        finding = Finding::Alike;
    }
    Some(finding)
}

/// What a context may name besides the entry points.
struct Names<'a> {
    /// Each is `i32 (i32, i32, ptr)`.
    helpers: Vec<&'a str>,
    has_shown: bool,
}

/// All that the context sees, in order.
fn run(program: &Program, module: &Module, names: &Names, seed: u64) -> (Vec<Value>, Ending, Doubts) {
    let mut machine = Machine::new(program, Limits { steps: 5000, ..Limits::default() }, Choices::default());
    let (seen, cells, kept) = Default::default();
    let mut context = Context { program, names, rng: Rng::with_seed(seed), seen, cells, kept, depth: 0 };
    let ended = context.play(&mut machine, module);
    (context.seen, machine.ending(ended), machine.doubts())
}

struct Context<'a> {
    program: &'a Program,
    names: &'a Names<'a>,
    rng: Rng,
    seen: Vec<Value>,
    cells: Vec<Value>,
    kept: Option<Value>,
    depth: u32,
}

impl Context<'_> {
    fn play(&mut self, machine: &mut Machine, module: &Module) -> Step<Value> {
        for name in ["first", "second"] {
            let cell = machine.allocate(&name.into(), 4, 4, Contents::Zero)?;
            machine.preset(&cell, &WORD, &self.number())?;
            self.cells.push(cell);
        }
        self.cells.extend(self.program.symbol("shown").filter(|_| self.names.has_shown));
        if module.global("llvm.global_ctors").is_some_and(|list| list.to_string().contains("@init")) {
            self.program.symbol("init").map(|init| machine.call(&init, &[], self)).transpose()?;
        }
        for _ in 0..self.rng.usize(1..=4) {
            self.enter(machine)?;
            for cell in self.cells.clone() {
                self.seen.push(machine.load(&cell, &WORD, TypeTagId::NONE)?);
            }
        }
        Ok(Value::ZERO)
    }

    fn number(&mut self) -> Value {
        let small = NUMBERS[self.rng.usize(..NUMBERS.len())];
        Value::int(u64::from(if self.rng.u8(..5) == 0 { self.rng.u32(..) } else { small as u32 }))
    }

    fn enter(&mut self, machine: &mut Machine) -> Step<()> {
        let helper = self.rng.choice(&self.names.helpers).filter(|_| self.rng.u8(..4) == 0);
        let name = helper.unwrap_or(&EXPORTED[self.rng.usize(..EXPORTED.len())]);
        let function = self.program.symbol(name).unwrap_or(Value::ZERO);
        let second = if self.rng.u8(..12) == 0 { Value::POISON } else { self.number() };
        let [p, q] = [(); 2].map(|()| match self.rng.u8(..8) {
            0 => Value::ZERO,
            _ => self.cells[self.rng.usize(..3).min(self.cells.len() - 1)].clone(),
        });
        let args = [self.number(), second, p, q];
        let result = machine.call(&function, &args[..if helper.is_some() { 3 } else { 4 }], self)?;
        self.seen.push(result);
        Ok(())
    }
}

impl Host for Context<'_> {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        machine.write_own_state()?;
        let is_asking = &**call.name == "ask";
        self.seen.push(Value::int(is_asking.into()));
        match is_asking {
            true => self.seen.push(call.args[0].clone()),
            false => self.kept = Some(call.args[0].clone()),
        }
        match (self.rng.u8(..8), self.kept.clone()) {
            (0, _) if self.depth == 0 => {
                self.depth += 1;
                self.enter(machine)?;
                self.depth -= 1;
            }
            (1 | 2, Some(kept)) => machine.store(&kept, &WORD, &self.number(), TypeTagId::NONE)?,
            (3 | 4, Some(kept)) => self.seen.push(machine.load(&kept, &WORD, TypeTagId::NONE)?),
            _ => {}
        }
        Ok(self.number())
    }
}
