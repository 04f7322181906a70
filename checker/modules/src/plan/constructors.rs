//! Constructors that the target no longer lists. If they come first and need nothing from outside, the source may begin
//! as they leave it. The interpreter runs them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_interpreter::{Choices, Doubts, Host, Invocation, Limits, Machine, Program, Step, Stop, TypeTagId, Volatile};
use tv_parser::ir::{Flags, GlobalKind, Name, Op, Operand, Type, Value};
use tv_semantics::annotations::linkage::is_interposable;
use tv_semantics::{has_copies, is_replaceable};

use super::initialisers::{members, part};
use super::{Plan, SRC};
use crate::facts::indexed::{Indexed, each_symbol, named_by};

const LIST: &str = "llvm.global_ctors";
const MOST_STEPS: u64 = 1 << 20;

/// The entries of a module's list, each with its priority and its function. `None` if one is odd.
pub(crate) fn listed(indexed: &Indexed) -> Option<Vec<(u64, Name, Operand)>> {
    let entries = match indexed.global(LIST).and_then(|list| list.init.as_ref()) {
        Some(Operand { value: Value::Aggregate(entries), .. }) => &entries[..],
        Some(Operand { ty: Type::Array(array), .. }) if array.len > 0 => return None,
        _ => &[],
    };
    let read = |entry: &Operand| match &entry.value {
        Value::Aggregate(fields) => match &fields.get(1)?.value {
            Value::Global(name) => Some((fields[0].as_u64()?, name.clone(), entry.clone())),
            _ => None,
        },
        _ => None,
    };
    entries.iter().map(read).collect()
}

pub(super) fn evaluate(plan: &mut Plan) -> Option<()> {
    let [source, target] = &plan.sides;
    let (mut gone, kept) = (listed(source)?, listed(target)?);
    for entry in &kept {
        gone.remove(gone.iter().position(|own| own == entry)?);
    }
    let is_empty = |name: &Name| {
        source
            .definition(name)
            .is_some_and(|it| source.is_binding(it) && it.insts().all(|inst| inst.op == Op::Ret(None)))
    };
    let run = gone.iter().filter(|entry| !is_empty(&entry.1)).sorted_by_key(|entry| entry.0).collect_vec();
    // Constructors of one priority run in any order. One with a key runs only if the linker keeps that.
    let has_key = |entry: &&(u64, Name, Operand)| matches!(&entry.2.value, Value::Aggregate(fields) if fields.get(2).is_some_and(|key| key.value != Value::Null));
    if gone.is_empty()
        || run.iter().any(has_key)
        || run.iter().cartesian_product(&kept).any(|(early, late)| early.0 > late.0)
    {
        return None;
    }
    let contents = leave(source, &run.iter().map(|entry| &entry.1).collect_vec())?;
    let spelled = |(name, content): (Name, Operand)| {
        let theirs = target.global(&name).and_then(|global| global.init.as_ref());
        let content = theirs.filter(|theirs| is_same(source, &content, theirs)).cloned().unwrap_or(content);
        (name, content)
    };
    let (contents, list) = (contents.into_iter().map(spelled).collect_vec(), target.global(LIST).cloned());
    let source = &mut plan.sides[SRC];
    contents.into_iter().for_each(|(name, content)| source.global_mut(&name).init = Some(content));
    match list {
        Some(list) => (source.global_mut(LIST).ty, source.global_mut(LIST).init) = (list.ty.clone(), list.init.clone()),
        None => source.retain(|name| &**name != LIST),
    }
    plan.reshaped(SRC);
    Some(())
}

/// A host that allows nothing.
struct Nothing;

impl Host for Nothing {
    fn call(&mut self, _: &mut Machine, _: &Invocation) -> Step<tv_interpreter::Value> {
        Err(Stop::unsupported("a call"))
    }

    fn volatile(&mut self, _: &mut Machine, _: &Volatile) -> Step<()> {
        Err(Stop::unsupported("a volatile access"))
    }

    fn first_read(&mut self, _: &mut Machine, _: &tv_interpreter::Value, _: &Type) -> Step<tv_interpreter::Value> {
        Err(Stop::unsupported("memory of another module"))
    }
}

/// The variables that these functions change, with their new contents.
fn leave(source: &Indexed, functions: &[&Name]) -> Option<Vec<(Name, Operand)>> {
    let (mut reached, mut pending) = (FxHashSet::default(), functions.to_vec());
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            pending.extend(source.definition(name).into_iter().flat_map(|function| named_by(function)));
            let init = source.global(name).and_then(|global| global.init.as_ref());
            init.into_iter().for_each(|init| each_symbol(init, |name| pending.push(name)));
        }
    }
    let is_foreign = |name: &&Name| match (source.definition(name), source.global(name)) {
        (Some(function), _) => !source.is_binding(function),
        (_, Some(global)) => {
            is_replaceable(&global.keywords)
                || is_interposable(&source.module, &global.keywords)
                || global.is_thread_local()
        }
        _ => false,
    };
    if reached.iter().any(is_foreign) {
        return None;
    }
    let mut part = source.clone();
    part.retain(|name| reached.contains(name));
    // Only the bytes of a variable's type are compared, so one of unknown size must be given no others.
    for global in source.module.globals.iter().filter(|it| it.init.is_none() && source.size(&it.ty) == Some(0)) {
        if part.has(&global.name) {
            part.global_mut(&global.name).ty = Type::Int(8);
        }
    }
    let program = Program::link(&[Arc::new(part.module.clone())], |_| false).ok()?;
    let start = || Machine::new(&program, Limits { steps: MOST_STEPS, ..Limits::default() }, Choices::default());
    let run = || {
        let mut machine = start();
        for name in functions {
            machine.call(&program.symbol(name)?, &[], &mut Nothing).ok()?;
        }
        Some(machine)
    };
    // To compare bytes is to use the address in every pointer, so that has a run of its own.
    let (mut before, mut bytes, mut after, mut changed) = (start(), run()?, run()?, Vec::new());
    for global in part.module.globals.iter().filter(|global| global.kind == GlobalKind::Variable) {
        let at = program.symbol(&global.name)?;
        let size = source.size(&global.ty).filter(|&size| size <= MOST_STEPS)?;
        let differs = (0..size).filter(|&offset| {
            let byte =
                |machine: &mut Machine| machine.load(&at.offset(offset as i64), &Type::Int(8), TypeTagId::NONE).ok();
            byte(&mut before) != byte(&mut bytes)
        });
        let mut unexplained: FxHashSet<u64> = differs.collect();
        if !unexplained.is_empty() {
            let mut reader =
                Reader { indexed: &part, program: &program, machine: &mut after, at, unexplained: &mut unexplained };
            let content = reader.read(0, &global.ty)?;
            let is_own = global.init.is_some() && !has_copies(&global.keywords) && unexplained.is_empty();
            changed.push(is_own.then(|| (global.name.clone(), content))?);
        }
    }
    (after.doubts() == Doubts::default() && after.inexact().is_none() && !after.rests_on_build()).then_some(changed)
}

struct Reader<'a, 'p> {
    indexed: &'a Indexed,
    program: &'a Program,
    machine: &'a mut Machine<'p>,
    at: tv_interpreter::Value,
    /// The bytes that have changed and are in no scalar that has been read.
    unexplained: &'a mut FxHashSet<u64>,
}

impl Reader<'_, '_> {
    fn read(&mut self, offset: u64, ty: &Type) -> Option<Operand> {
        if let Some(members) = members(self.indexed, ty) {
            let elements = members.into_iter().map(|(start, member)| self.read(offset + start, member));
            return Some(Operand { ty: ty.clone(), value: Value::Aggregate(elements.collect::<Option<_>>()?) });
        }
        let value = self.machine.load(&self.at.offset(offset as i64), ty, TypeTagId::NONE).ok()?;
        for byte in offset..offset + self.indexed.stored_size(ty)? {
            self.unexplained.remove(&byte);
        }
        let is_symbol = |name: &&Name| self.program.symbol(name).as_ref() == Some(&value);
        let symbol = |name: &Name| Operand { ty: ty.clone(), value: Value::Global(name.clone()) };
        let constant = match ty {
            Type::Ptr(0) if value.is_defined() && value.as_u64() != Some(0) => {
                match self.indexed.names().find(is_symbol) {
                    Some(name) => symbol(name).value,
                    None => {
                        let place = self.machine.locate(&value).filter(|place| !place.is_placed_freely)?;
                        let base =
                            symbol(self.indexed.names().find(|name| *tv_parser::spelled('@', name) == *place.name)?);
                        let indices = vec![Operand::int(Type::Int(64), place.offset)];
                        Value::Expr(Arc::new(Op::GetElementPtr {
                            flags: Flags::NONE,
                            source: Type::Int(8),
                            base,
                            indices,
                            inrange: None,
                        }))
                    }
                }
            }
            _ => tv_parser::parse_constant(&self.machine.constant(&value, ty)?, ty, &self.indexed.module).ok()?.value,
        };
        // A load that gives poison may only have the wrong type.
        (!value.members().iter().any(tv_interpreter::Value::is_poison))
            .then(|| Operand { ty: ty.clone(), value: constant })
    }
}

/// Whether two constants differ at most in their spelling.
fn is_same(indexed: &Indexed, ours: &Operand, theirs: &Operand) -> bool {
    let address = |constant: &Operand| match &constant.value {
        Value::Expr(op) => match (&**op, indexed.offset(op)) {
            (
                Op::GetElementPtr { base: Operand { value: Value::Global(name), .. }, inrange: None, .. },
                Some(offset),
            ) => {
                let size = indexed.size(&indexed.global(name)?.ty)?;
                (0..=size as i64).contains(&offset).then(|| (name.clone(), offset))
            }
            _ => None,
        },
        _ => None,
    };
    let within = |(offset, ty): (u64, &Type)| {
        let [a, b] = [ours, theirs].map(|whole| part(indexed, whole, offset, ty));
        a.zip(b).is_some_and(|(a, b)| is_same(indexed, &a, &b))
    };
    ours.ty == theirs.ty
        && match members(indexed, &ours.ty) {
            Some(members) => members.into_iter().all(within),
            None => {
                let [a, b] = [ours, theirs].map(|whole| part(indexed, whole, 0, &whole.ty));
                a.is_some() && a == b || address(ours).is_some() && address(ours) == address(theirs)
            }
        }
}
