//! What holds of values across a module: a precondition of each helper, a postcondition of each function, and an
//! invariant of each private variable that is only loaded and stored whole.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::Position;
use tv_parser::ir::{Call, Function, GlobalKind, Name, Op, Ordering, Type};

use super::indexed::{Indexed, Threads, each_symbol, is_copied, is_plain, named_by};
use super::usage::{Access, Usages};
use super::values::{Fact, Shape, Surroundings, Values};

/// A summary that has grown so often may be anything.
const MOST_GROWTH: u32 = 24;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Param(Name, usize),
    Result(Name),
    Variable(Name),
}

#[derive(Default)]
pub(crate) struct Summaries {
    /// Only of what is followed. Anything else may have any value.
    facts: FxHashMap<Key, Fact>,
    /// The variable that each access of a followed one goes to.
    accesses: FxHashMap<(Name, Position), Name>,
    /// The followed variables of which a load may race with a store, and then gives undef.
    racy: FxHashSet<Name>,
    /// The functions that may run.
    reached: FxHashSet<Name>,
}

/// One function among the summaries.
pub(crate) struct Within<'a> {
    summaries: &'a Summaries,
    indexed: &'a Indexed,
    function: &'a Function,
}

impl Summaries {
    pub fn of(indexed: &Indexed, usages: &Usages) -> Summaries {
        let mut this = Summaries::start(indexed, usages);
        let initial = this.facts.clone();
        let shapes: FxHashMap<&Name, Shape> =
            indexed.definitions().map(|it| (&it.name, Shape::of(indexed, it))).collect();
        let mut pending: VecDeque<Name> = indexed.definitions().map(|function| function.name.clone()).collect();
        pending.retain(|name| this.reached.contains(name));
        let mut is_pending: FxHashSet<Name> = pending.iter().cloned().collect();
        let (mut growth, mut latest) = (FxHashMap::<Key, u32>::default(), FxHashMap::default());
        while let Some(name) = pending.pop_front() {
            is_pending.remove(&name);
            let (given, called) = this.given_by(&shapes[&name]);
            let mut affected: Vec<Name> = called.into_iter().filter(|one| this.reached.insert(one.clone())).collect();
            for (key, fact) in &given {
                let Some(old) = this.facts.get_mut(key) else { continue };
                let new = old.join(indexed, fact);
                if new != *old {
                    let count = growth.entry(key.clone()).and_modify(|count| *count += 1).or_default();
                    *old = if *count > MOST_GROWTH { Fact::Any } else { new };
                    match key {
                        Key::Param(function, _) => affected.push(function.clone()),
                        Key::Result(symbol) | Key::Variable(symbol) => {
                            affected.extend(itertools::sorted(usages.get(symbol).users.iter().cloned()))
                        }
                    }
                }
            }
            latest.insert(name, given);
            pending.extend(
                affected.into_iter().filter(|one| this.reached.contains(one) && is_pending.insert(one.clone())),
            );
        }
        // What the functions give under true summaries is true as well, and may be less than widening left.
        this.facts = initial;
        for (key, fact) in indexed.definitions().filter_map(|function| latest.get(&function.name)).flatten() {
            this.facts.get_mut(key).into_iter().for_each(|old| *old = old.join(indexed, fact));
        }
        this
    }

    fn start(indexed: &Indexed, usages: &Usages) -> Summaries {
        let mut this = Summaries::default();
        for function in indexed.definitions() {
            let name = &function.name;
            if indexed.is_exact(function) && function.ret != Type::Void {
                this.facts.insert(Key::Result(name.clone()), Fact::Nothing);
            }
            if usages.is_helper(indexed, name) {
                let plain = (0..function.params.len()).filter(|&index| !is_copied(&function.params[index].attrs));
                this.facts.extend(plain.map(|index| (Key::Param(name.clone(), index), Fact::Nothing)));
            } else {
                this.reached.insert(name.clone());
            }
        }
        for global in indexed.module.globals.iter().filter(|global| usages.is_private(indexed, &global.name)) {
            let accesses = &usages.get(&global.name).accesses;
            let is_whole = |access: &Access| {
                let inst = indexed.function(&access.site.function).map(|function| function.inst(access.site.at));
                // An ordering says more than the value does.
                let is_weak = |op: &Op| {
                    op.access().is_some_and(|it| it.atomic.iter().all(|it| it.ordering == Ordering::Unordered))
                };
                access.offset == Some(0)
                    && inst.filter(|inst| is_weak(&inst.op)).is_some_and(|inst| match &inst.op {
                        Op::Store { value, .. } => value.ty == global.ty,
                        op => matches!(op, Op::Load { .. }) && inst.ty == global.ty,
                    })
            };
            if let Some(init) = global.init.as_ref().filter(|_| accesses.iter().all(is_whole)) {
                this.facts.insert(Key::Variable(global.name.clone()), Fact::of_constant(indexed, init));
                let is_plain = |access: &Access| {
                    indexed
                        .function(&access.site.function)
                        .is_some_and(|function| is_plain(&function.inst(access.site.at).op))
                };
                let is_shared = indexed.threads == Threads::Racing && !global.is_thread_local();
                if is_shared && accesses.iter().any(|access| access.writes) && accesses.iter().any(is_plain) {
                    this.racy.insert(global.name.clone());
                }
                let sites = accesses.iter().map(|access| (access.site.function.clone(), access.site.at));
                this.accesses.extend(sites.map(|site| (site, global.name.clone())));
            }
        }
        this
    }

    /// What one function passes, returns and stores, and the definitions that it may call.
    fn given_by(&self, shape: &Shape) -> (Vec<(Key, Fact)>, Vec<Name>) {
        let (indexed, function) = (shape.indexed, shape.function);
        let within = self.within(indexed, function);
        let (values, mut given, mut called) = (Values::of(shape, &within), Vec::new(), Vec::new());
        for (at, inst) in values.live() {
            match (&inst.op, inst.op.call().and_then(|call| Some((call, indexed.callee(call)?)))) {
                (Op::Ret(Some(value)), _) => given.push((Key::Result(function.name.clone()), values.at(at, value))),
                (Op::Store { value, .. }, _) => {
                    let variable = self.variable_at(&function.name, at);
                    given.extend(variable.map(|name| (Key::Variable(name.clone()), values.at(at, value))));
                }
                (_, Some((call, callee))) if !callee.is_declaration() => {
                    called.push(callee.name.clone());
                    for (index, (arg, attributes)) in call.args.iter().zip(&call.arg_attrs).enumerate() {
                        let mut fact = values.at(at, arg).under(function, &arg.ty, attributes);
                        if is_told_apart(indexed, call, index, &fact) {
                            fact = if fact.is_nonnull(indexed) { Fact::NonNull } else { Fact::Any };
                        }
                        given.push((Key::Param(callee.name.clone(), index), fact));
                    }
                }
                _ => {}
            }
        }
        (given, called)
    }

    pub fn within<'a>(&'a self, indexed: &'a Indexed, function: &'a Function) -> Within<'a> {
        Within { summaries: self, indexed, function }
    }

    pub fn param(&self, function: &Name, index: usize) -> Option<&Fact> {
        self.facts.get(&Key::Param(function.clone(), index))
    }

    pub fn result(&self, function: &Name) -> Option<&Fact> {
        self.facts.get(&Key::Result(function.clone()))
    }

    /// What a variable holds.
    pub fn variable(&self, name: &Name) -> Option<&Fact> {
        self.facts.get(&Key::Variable(name.clone()))
    }

    pub fn is_racy(&self, name: &Name) -> bool {
        self.racy.contains(name)
    }

    pub fn has_racy_variable(&self) -> bool {
        !self.racy.is_empty()
    }

    /// What a load of a whole variable gives.
    pub fn loaded(&self, name: &Name, ty: &Type) -> Fact {
        match self.variable(name) {
            Some(Fact::Nothing | Fact::Undef) if self.is_racy(name) => Fact::Undef,
            Some(fact) if self.is_racy(name) => fact.constant(ty).map_or(Fact::Any, Fact::UndefOr),
            fact => fact.cloned().unwrap_or(Fact::Any),
        }
    }

    pub fn variable_at(&self, function: &Name, at: Position) -> Option<&Name> {
        self.accesses.get(&(function.clone(), at))
    }

    pub fn may_run(&self, function: &Name) -> bool {
        self.reached.contains(function)
    }

    /// Whether it could say anything that bears on a function.
    pub fn concern(indexed: &Indexed, usages: &Usages, function: &Function) -> bool {
        let gives = |name: &Name| indexed.definition(name).is_some_and(|callee| callee.ret != Type::Void);
        usages.is_helper(indexed, &function.name)
            || named_by(function).into_iter().any(|name| gives(name) || usages.is_private(indexed, name))
    }
}

/// Whether it matters that a variable is reached through this argument, and not by its name.
fn is_told_apart(indexed: &Indexed, call: &Call, index: usize, fact: &Fact) -> bool {
    let Fact::Among(constants) = fact else { return false };
    let mut is_mutable = false;
    for constant in constants {
        each_symbol(constant, |name| {
            is_mutable |= indexed.global(name).is_some_and(|it| it.kind != GlobalKind::Constant)
        });
        is_mutable |= matches!(&constant.value, tv_parser::ir::Value::Expr(op) if matches!(**op, Op::Cast { .. }));
    }
    let binds = ["noalias", "initializes", "dead_on_return", "dead_on_unwind"];
    is_mutable && (indexed.call_has(call, "memory") || binds.iter().any(|name| indexed.argument_has(call, index, name)))
}

impl Surroundings for Within<'_> {
    fn param(&self, index: usize) -> Fact {
        self.summaries.param(&self.function.name, index).cloned().unwrap_or(Fact::Any)
    }

    fn result(&self, call: &Call) -> Fact {
        self.indexed.callee(call).and_then(|callee| self.summaries.result(&callee.name)).cloned().unwrap_or(Fact::Any)
    }

    fn loaded(&self, at: Position) -> Fact {
        let variable = self.summaries.variable_at(&self.function.name, at);
        variable.map_or(Fact::Any, |name| self.summaries.loaded(name, &self.function.inst(at).ty))
    }

    fn wants_only_constants(&self) -> bool {
        false
    }
}
