//! Tries short sequences of calls, with numbers from the text of both modules, and makes the first that works as small as
//! it can. The same modules always get the same tries.

use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_engine::{Calls, Config, ContextCall, Counterexample, Given};
use tv_interpreter::{Choices, Ending};
use tv_parser::ir::{AttributeArg, FloatType, Function, Module, Name, Type};
use tv_semantics::is_internal;

use super::confirm::{Stages, difference};
use crate::facts::indexed::{has_word, named_by};
use crate::facts::usage::Usages;

const MOST_TRIES: u64 = 600;
/// The instructions that all tries may run together: so many, and more for each one of the source, up to a limit.
const LEAST_STEPS: u64 = 50_000;
const STEPS_PER_INSTRUCTION: u64 = 10_000;
const MOST_STEPS: u64 = 600_000;
/// So many differences may fail to be confirmed.
const MOST_DOUBTS: usize = 8;
const MOST_BUFFERS: usize = 12;

pub(crate) fn search(modules: [&Module; 2], function: &str, config: &Config) -> Option<Counterexample> {
    let (start, stages) = (Instant::now(), Stages::new(modules)?);
    let blamed = Some(function).filter(|name| stages.src.indexed.definition(name).is_some());
    let mut maker = Maker::new(&stages, blamed)?;
    let (mut steps, mut doubts) = (0, 0);
    let size = stages.src.indexed.definitions().map(|function| function.insts().count() as u64).sum::<u64>();
    let allowed = MOST_STEPS.min(LEAST_STEPS + STEPS_PER_INSTRUCTION * size);
    for attempt in 0..MOST_TRIES {
        if steps > allowed || doubts > MOST_DOUBTS || start.elapsed() > config.timeout {
            break;
        }
        let mut calls = maker.calls(attempt);
        let mut fill = |calls: &mut Calls, ty: &Type| maker.given(calls, ty);
        let probe = stages.src.run(&stages.src.indexed, &mut calls, Choices::default(), false, Some(&mut fill));
        steps += probe.steps + 200;
        if !matches!(probe.ending, Ending::Returns(_) | Ending::Endless(_) | Ending::Exits(_)) {
            continue;
        }
        steps += 2 * probe.steps + 300 * (calls.buffers * calls.calls.len()) as u64 / 4;
        if differs(&stages, &calls) {
            // The function is to blame only if it runs in the calls that the difference needs.
            let found = stages.confirm(&calls, blamed).and_then(|_| stages.confirm(&shrunk(&stages, calls), blamed));
            match found {
                Some(example) => return Some(example),
                None => doubts += 1,
            }
        }
    }
    None
}

fn differs(stages: &Stages, calls: &Calls) -> bool {
    let [ours, theirs] = [&stages.src, &stages.tgt].map(|stage| stages.run(stage, calls, Choices::default(), false));
    difference(&ours, &theirs).is_some()
}

fn shrunk(stages: &Stages, mut calls: Calls) -> Calls {
    let works = |other: &Calls| differs(stages, other) && stages.confirm(other, None).is_some();
    while let Some(smaller) = smaller(&calls).into_iter().find(works) {
        calls = smaller;
    }
    calls
}

/// Each way of leaving one thing out.
fn smaller(calls: &Calls) -> Vec<Calls> {
    let edited = |edit: &dyn Fn(&mut Calls)| {
        let mut other = calls.clone();
        edit(&mut other);
        other
    };
    let mut all = vec![edited(&|it| it.callback = None), edited(&|it| it.stored = None), edited(&|it| it.answer = 0)];
    all.push(edited(&|it| it.callback.take().into_iter().for_each(|(_, call)| it.calls = vec![call])));
    all.extend((0..calls.calls.len()).map(|index| edited(&|it| drop(it.calls.remove(index)))));
    all.push(edited(&|it| it.contents.clear()));
    all.extend((0..calls.contents.len().min(32)).map(|index| edited(&|it| drop(it.contents.remove(index)))));
    all.push(edited(&|it| it.buffers = it.buffers.saturating_sub(1)));
    for (number, call) in calls.calls.iter().enumerate() {
        for (index, arg) in call.args.iter().enumerate() {
            let Given::Constant(text) = arg else { continue };
            let simpler =
                [0, 1].into_iter().filter(|small| text.parse::<i64>().is_ok_and(|own| own.unsigned_abs() > *small));
            all.extend(
                simpler.map(|small| edited(&|it| it.calls[number].args[index] = Given::Constant(small.to_string()))),
            );
        }
    }
    all.retain(|other| other != calls);
    all
}

struct Maker<'a> {
    random: Rng,
    exported: Vec<&'a Function>,
    /// Those of them that lead to the function in question.
    aimed: Vec<&'a Function>,
    /// The exported functions, and those whose addresses may get out.
    callable: Vec<&'a Function>,
    numbers: Vec<i64>,
    /// Numbers are small in this try.
    is_modest: bool,
}

impl<'a> Maker<'a> {
    fn new(stages: &'a Stages, blamed: Option<&str>) -> Option<Maker<'a>> {
        let (source, target) = (&stages.src.indexed, &stages.tgt.indexed);
        let usages = Usages::of(source, true);
        let is_plain = |function: &&Function| {
            !function.varargs
                && !has_word(&function.keywords, "available_externally")
                && target.definition(&function.name).is_some()
                && function.convention.as_deref().is_none_or(|convention| !convention.contains("kernel"))
        };
        let all = source.definitions().map(|function| &**function).filter(is_plain);
        let callable = all.filter(|it| !is_internal(&it.keywords) || usages.get(&it.name).escapes).collect_vec();
        let exported = callable.iter().copied().filter(|function| !is_internal(&function.keywords)).collect_vec();
        let (mut leading, mut pending) = (FxHashSet::<Name>::default(), Vec::from_iter(blamed.map(Name::from)));
        while let Some(name) = pending.pop() {
            pending.extend(usages.get(&name).users.iter().filter(|user| !leading.contains(*user)).cloned());
            leading.insert(name);
        }
        let aimed = exported.iter().copied().filter(|function| leading.contains(&function.name)).collect_vec();

        let near: FxHashSet<&Name> = aimed.iter().flat_map(|function| named_by(function)).collect();
        let is_near = |function: &&std::sync::Arc<Function>| {
            blamed.is_none() || leading.contains(&function.name) || near.contains(&function.name)
        };
        let mut numbers = Vec::new();
        for function in source.definitions().chain(target.definitions()).filter(is_near) {
            for operand in function.insts().flat_map(|inst| inst.op.operands()) {
                if let (&Type::Int(width @ 2..=64), Some(bits)) = (&operand.ty, operand.as_u64()) {
                    numbers.push((bits << (64 - width)) as i64 >> (64 - width));
                }
            }
            for attribute in
                function.params.iter().flat_map(|param| param.attrs.iter()).chain(function.ret_attrs.iter())
            {
                if let AttributeArg::Range { low, high, .. } = &attribute.arg {
                    numbers.extend(
                        [low, high].into_iter().filter_map(|end| u64::try_from(end).ok()).map(|end| end as i64),
                    );
                }
            }
        }
        let numbers = numbers.into_iter().chain([0]).sorted().dedup().collect();
        let aimed = if aimed.is_empty() { exported.clone() } else { aimed };
        (!exported.is_empty()).then(|| Maker {
            random: Rng::with_seed(1),
            exported,
            aimed,
            callable,
            numbers,
            is_modest: true,
        })
    }

    fn calls(&mut self, attempt: u64) -> Calls {
        let mut calls = Calls { version: Calls::VERSION, buffers: 1, ..Calls::default() };
        self.is_modest = attempt % 3 != 2;
        let count = 1 + self.random.u64(..=(attempt / 8).min(5));
        let aimed_at = self.random.u64(..count);
        for number in 0..count {
            let among = if number == aimed_at || self.random.u8(..4) == 0 { &self.aimed } else { &self.exported };
            let function = pick(&mut self.random, among);
            let call = self.call(&mut calls, function);
            calls.calls.push(call);
        }
        calls.answer = if self.random.bool() { self.number() } else { 0 };
        calls.stored = (self.random.u8(..3) == 0).then(|| self.random.u8(1..8));
        if self.random.u8(..3) == 0 {
            let function = pick(&mut self.random, &self.callable);
            calls.callback = Some((self.random.u64(1..=4) as usize, self.call(&mut calls, function)));
        }
        calls
    }

    fn call(&mut self, calls: &mut Calls, function: &Function) -> ContextCall {
        let zero = || Given::Constant("zeroinitializer".into());
        let args = function.params.iter().map(|param| self.given(calls, &param.ty).unwrap_or_else(zero)).collect();
        ContextCall { function: function.name.to_string(), args }
    }

    fn number(&mut self) -> i64 {
        let known = pick(&mut self.random, &self.numbers);
        match self.random.u8(..if self.is_modest { 4 } else { 8 }) {
            0 | 1 => self.random.i64(0..6),
            2 | 4 => known.wrapping_add(self.random.i64(-1..=1)),
            3 => self.random.i64(0..100),
            5 => self.random.i64(-100..0),
            6 => self.random.i64(0..100_000),
            _ => self.random.i64(..),
        }
    }

    fn given(&mut self, calls: &mut Calls, ty: &Type) -> Option<Given> {
        if *ty != Type::Ptr(0) {
            return self.constant(ty).map(Given::Constant);
        }
        Some(match self.random.u8(..16) {
            0 => Given::Constant("null".into()),
            1..5 => Given::Buffer(self.random.u64(..calls.buffers as u64) as usize),
            _ => {
                calls.buffers = MOST_BUFFERS.min(calls.buffers + 1);
                Given::Buffer(calls.buffers - 1)
            }
        })
    }

    fn constant(&mut self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Int(1) => self.random.bool().to_string(),
            Type::Int(width @ ..=64) => (self.number() << (64 - width) >> (64 - width)).to_string(),
            Type::Float(FloatType::Float | FloatType::Double) => {
                format!("{:.2}", self.random.i32(-20..40) as f64 / 4.0)
            }
            Type::Vector(vector) if !vector.scalable && vector.len <= 64 => {
                let each =
                    (0..vector.len).map(|_| Some(format!("{} {}", vector.element, self.constant(&vector.element)?)));
                format!("<{}>", each.collect::<Option<Vec<_>>>()?.join(", "))
            }
            _ => return None,
        })
    }
}

/// Unlike `Rng::choice` this is the same where pointers have 32 bits, so the page makes the command's tries.
fn pick<T: Copy>(random: &mut Rng, among: &[T]) -> T {
    among[random.u64(..among.len() as u64) as usize]
}
