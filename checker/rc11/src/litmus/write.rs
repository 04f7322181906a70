//! Writes a witness as a litmus test for each side, with the target's outcome as the condition.
//!
//! A function becomes the tree of what it does for each value that its reads can get in this context, so no
//! arithmetic is left. A spin loop becomes one trip. Starting and joining a thread become flags.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{COMPARE_EXCHANGE, ORDERS, UPDATES};
use crate::action::{Access, Action, Byte, Call, End, Location, Order, Scope, Value};
use crate::context::{CallSite, Context};
use crate::enumerate::Mode;
use crate::graph::Kind;
use crate::outcome::{Execution, Observer};
use crate::program::{NodeId, Thread};
use crate::render::{location_name, number};
use crate::search::{Distinguisher, Side, Witness};

/// What a register holds until it is assigned.
const UNSET: i32 = -999;
/// Values that do not fit are numbered from here.
const LARGE: i32 = 1_000_000;
const MAX_LINES: usize = 400;

type Result<T> = std::result::Result<T, &'static str>;

pub(crate) fn write(pair: &mut Distinguisher, witness: &Witness, nearest: Option<&Execution>) -> Result<[String; 2]> {
    let context = &witness.context;
    let callees = context.callees.iter().map(|(_, ops)| pair.script(ops)).collect_vec();
    let sides = [Side::Src, Side::Tgt]
        .map(|side| (pair.threads(side, context), pair.behaviours(side, context, Mode::Strict).visited));
    let mut writer = Writer {
        pair,
        context,
        callees,
        visited: sides.iter().flat_map(|(_, visited)| visited).copied().collect(),
        variables: BTreeMap::new(),
        large: Vec::new(),
        thread: Body::default(),
    };
    let [src, tgt] = sides.map(|(threads, _)| writer.threads(&threads));
    let (src, tgt) = (src?, tgt?);
    let condition = writer.condition(&witness.execution, nearest);
    if writer.variables.keys().tuple_windows().any(|(a, b)| a.overlaps(*b)) {
        return Err("accesses of different sizes overlap");
    }
    let remark = if witness.execution.fault.is_some() || condition.is_racy {
        "Under RC11 the target has a data race or other undefined behaviour."
    } else {
        "RC11 allows the condition with the target, and forbids it with the source."
    };
    Ok([writer.test("src", &src, remark, &condition.terms), writer.test("tgt", &tgt, remark, &condition.terms)])
}

#[derive(Default)]
struct Body {
    lines: Vec<String>,
    registers: BTreeSet<String>,
    /// Each variable that it uses, and its initial value.
    uses: BTreeMap<String, i32>,
}

struct Condition {
    terms: Vec<String>,
    is_racy: bool,
}

/// Where a thread is in its tree.
#[derive(Clone)]
struct Position<'a> {
    thread: usize,
    part: usize,
    threads: &'a [Thread],
    /// Inside a callee: which, and where the function goes on.
    callee: Option<(usize, NodeId)>,
    calls: Vec<&'a str>,
    indent: usize,
}

struct Writer<'a> {
    pair: &'a Distinguisher<'a>,
    context: &'a Context,
    callees: Vec<NodeId>,
    visited: FxHashSet<NodeId>,
    variables: BTreeMap<Location, String>,
    large: Vec<Value>,
    thread: Body,
}

fn order_name(order: Order) -> &'static str {
    ORDERS.iter().find(|(known, _)| *known == order).map_or(ORDERS[0].1, |(_, name)| name)
}

fn result_register(observer: &Observer) -> Option<(usize, String)> {
    match observer {
        Observer::Part { thread, part } => Some((*thread, format!("r{part}"))),
        Observer::Callee(index) => Some((0, format!("r{}", 3 + index))),
        Observer::Call(_) => None,
    }
}

impl<'a> Writer<'a> {
    fn threads(&mut self, threads: &[Thread]) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        for (index, thread) in threads.iter().enumerate() {
            let mut at = Position { thread: index, part: 0, threads, callee: None, calls: Vec::new(), indent: 1 };
            if thread.start.is_some() {
                self.await_flag(&mut at, &format!("start{index}"));
            }
            let opened = at.indent;
            self.steps(thread.parts[0], at)?;
            self.close(opened, 1);
            bodies.push(std::mem::take(&mut self.thread));
        }
        Ok(bodies)
    }

    fn line(&mut self, indent: usize, text: &str) {
        self.thread.lines.push(format!("{}{text}", "  ".repeat(indent)));
    }

    fn close(&mut self, from: usize, to: usize) {
        (to..from).rev().for_each(|indent| self.line(indent, "}"));
    }

    fn register(&mut self, name: String) -> String {
        self.thread.registers.insert(name.clone());
        name
    }

    fn raise_flag(&mut self, at: &Position, flag: &str) {
        self.thread.uses.insert(flag.into(), 0);
        self.line(at.indent, &format!("atomic_store_explicit({flag}, 1, memory_order_release);"));
    }

    fn await_flag(&mut self, at: &mut Position, flag: &str) {
        self.thread.uses.insert(flag.into(), 0);
        let register = self.register(format!("r{}", 10 + at.indent));
        self.line(at.indent, &format!("{register} = atomic_load_explicit({flag}, memory_order_acquire);"));
        self.line(at.indent, &format!("if ({register} == 1) {{"));
        at.indent += 1;
    }

    fn number(&mut self, location: Location, value: &Value) -> i32 {
        if value.0.is_empty() {
            return 0;
        }
        let small = number(self.pair.world, location, value).and_then(|number| i32::try_from(number).ok());
        small.filter(|number| *number != UNSET && *number < LARGE).unwrap_or_else(|| {
            let plain: Value = value.0.iter().map(|byte| byte.bits().map_or(Byte::Undef, Byte::Data)).collect();
            if !self.large.contains(&plain) {
                self.large.push(plain.clone());
            }
            LARGE + self.large.iter().take_while(|known| **known != plain).count() as i32
        })
    }

    fn variable(&mut self, location: Location) -> String {
        let index = self.variables.len();
        let name = self.variables.entry(location).or_insert_with(|| {
            let name = location_name(self.pair.world, location);
            format!("x{index}_{}", name.chars().filter(char::is_ascii_alphanumeric).collect::<String>())
        });
        let name = name.clone();
        let initial = (location.start..location.end).map(self.pair.initial(self.context)).collect();
        let initial = self.number(location, &initial);
        self.thread.uses.insert(name.clone(), initial);
        name
    }

    /// The ordering in C, where an operation whose scope is too small only is atomic.
    fn order(&self, order: Order, scope: Scope) -> &'static str {
        order_name(if scope >= self.context.distance { order } else { Order::Monotonic })
    }

    fn steps<'t>(&mut self, mut node: NodeId, mut at: Position<'t>) -> Result<()>
    where
        'a: 't,
    {
        let (forest, indent) = (&self.pair.forest, at.indent);
        loop {
            if self.thread.lines.len() > MAX_LINES {
                return Err("it would be too long");
            }
            node = match &forest[node].step.action {
                Action::Read(access) | Action::Update(access) => break self.branch(node, *access, &at)?,
                Action::Write(access, value) => {
                    let (variable, value) = (self.variable(access.location), self.number(access.location, value));
                    let order = self.order(access.order, access.scope);
                    match access.order {
                        Order::Plain => self.line(at.indent, &format!("*{variable} = {value};")),
                        _ => self.line(at.indent, &format!("atomic_store_explicit({variable}, {value}, {order});")),
                    }
                    forest.next(node)
                }
                Action::Fence(order, scope) => {
                    if *scope >= self.context.distance {
                        self.line(at.indent, &format!("atomic_thread_fence({});", order_name(*order)));
                    }
                    forest.next(node)
                }
                Action::Choose => match forest[node].children.iter().find(|(answer, _)| !answer.is_set()) {
                    Some((_, next)) => *next,
                    None => break,
                },
                Action::Call(call) => self.call(call, forest.next(node), &mut at),
                Action::End(End::Return(value)) => match self.leave(value, &mut at) {
                    Some(next) => next,
                    None => break,
                },
                Action::End(_) => break,
                Action::Fork(_) | Action::Sync(_) => return Err("C has no `detach`"),
                Action::Abandon(_) | Action::Share(_) | Action::Free(_) => forest.next(node),
            };
        }
        self.close(at.indent, indent);
        Ok(())
    }

    fn call<'t>(&mut self, call: &'t Call, next: NodeId, at: &mut Position<'t>) -> NodeId {
        let nth = at.calls.iter().filter(|earlier| **earlier == call.callee).count() as u32;
        at.calls.push(&call.callee);
        let is_here = |site: &Option<CallSite>| site.as_ref().is_some_and(|site| site.is(call, nth));
        for (index, thread) in at.threads.iter().enumerate() {
            if is_here(&thread.join) {
                self.await_flag(at, &format!("done{index}"));
            }
            if is_here(&thread.start) {
                self.raise_flag(at, &format!("start{index}"));
            }
        }
        let body = self.context.callees.iter().position(|(site, _)| site.is(call, nth));
        at.callee = body.map(|index| (index, next));
        body.map_or(next, |index| self.callees[index])
    }

    /// Records what a part or a callee returns, and gives what runs next.
    fn leave(&mut self, value: &Value, at: &mut Position) -> Option<NodeId> {
        let (observer, next) = match at.callee.take() {
            Some((index, next)) => (Observer::Callee(index), Some(next)),
            None => {
                at.part += 1;
                (
                    Observer::Part { thread: at.thread, part: at.part - 1 },
                    at.threads[at.thread].parts.get(at.part).copied(),
                )
            }
        };
        if let Some((_, register)) = result_register(&observer).filter(|_| !value.0.is_empty() || next.is_none()) {
            let (register, value) = (self.register(register), self.number(Location::NOWHERE, value));
            self.line(at.indent, &format!("{register} = {value};"));
        }
        if next.is_none() && at.threads[at.thread].join.is_some() {
            self.raise_flag(at, &format!("done{}", at.thread));
        }
        next
    }

    /// A read, and a branch for each value that it can get.
    fn branch<'t>(&mut self, node: NodeId, access: Access, at: &Position<'t>) -> Result<()>
    where
        'a: 't,
    {
        let forest = &self.pair.forest;
        let (location, register) = (access.location, self.register(format!("r{}", 10 + at.indent)));
        let variable = self.variable(location);
        let children = forest[node].children.iter().filter(|(_, child)| self.visited.contains(child)).collect_vec();
        let mut cases =
            children.into_iter().map(|(answer, child)| (answer, self.number(location, answer), *child)).collect_vec();
        cases.sort_by_key(|(answer, number, _)| (!answer.is_defined(), *number));
        cases.dedup_by_key(|(_, number, _)| *number);
        let read = match (&forest[node].step.action, access.order) {
            (Action::Update(_), _) => {
                let read = self.update(&variable, access, &cases, at, &register)?;
                for (_, _, child) in &mut cases {
                    *child = forest[*child].children.first().map_or(*child, |(_, next)| *next);
                }
                read
            }
            (_, Order::Plain) => format!("*{variable}"),
            _ => format!("atomic_load_explicit({variable}, {})", self.order(access.order, access.scope)),
        };
        self.line(at.indent, &format!("{register} = {read};"));
        if let [(_, _, only)] = cases[..] {
            return self.steps(only, at.clone());
        }
        for (_, number, child) in cases.into_iter().filter(|(answer, ..)| answer.is_defined()) {
            self.line(at.indent, &format!("if ({register} == {number}) {{"));
            let opened = self.thread.lines.len();
            self.steps(child, Position { indent: at.indent + 1, ..at.clone() })?;
            if self.thread.lines.len() == opened {
                self.thread.lines.pop();
            } else {
                self.line(at.indent, "}");
            }
        }
        Ok(())
    }

    /// An expression that writes what the update writes in each case, and gives the old value.
    fn update(
        &mut self,
        variable: &str,
        access: Access,
        cases: &[(&Value, i32, NodeId)],
        at: &Position,
        register: &str,
    ) -> Result<String> {
        let (mut writes, mut failure) = (Vec::new(), None);
        for (_, old, child) in cases {
            match &self.pair.forest[*child].step.action {
                Action::Write(_, value) => writes.push((*old, self.number(access.location, value))),
                Action::Abandon(order) => failure = Some(self.order(*order, access.scope)),
                _ => {}
            }
        }
        let order = self.order(access.order, access.scope);
        match (failure, &writes[..]) {
            (Some(failure), []) => Ok(format!("atomic_load_explicit({variable}, {failure})")),
            (Some(failure), [(old, new)]) => {
                let expected = format!("expected{}", at.thread);
                self.thread.uses.insert(expected.clone(), 0);
                self.line(at.indent, &format!("*{expected} = {old};"));
                self.line(
                    at.indent,
                    &format!("{register} = {COMPARE_EXCHANGE}({variable}, {expected}, {new}, {order}, {failure});"),
                );
                Ok(format!("*{expected}"))
            }
            _ => {
                let operands = writes.iter().flat_map(|(old, new)| [*new, new.wrapping_sub(*old), old ^ new]);
                let mut options = UPDATES.iter().cartesian_product(operands).filter(|_| failure.is_none());
                let fit = options
                    .find(|((_, combine), operand)| writes.iter().all(|(old, new)| combine(*old, *operand) == *new));
                let ((name, _), operand) = fit.ok_or("C has no such read-modify-write")?;
                Ok(format!("{name}({variable}, {operand}, {order})"))
            }
        }
    }

    fn condition(&mut self, execution: &Execution, nearest: Option<&Execution>) -> Condition {
        let (graph, outcome) = (&execution.graph, &execution.outcome);
        let mut terms = Vec::new();
        for (observer, value) in outcome.observed.iter().filter(|(_, value)| value.is_defined()) {
            let is_last = |thread: usize| *observer == Observer::Part { thread, part: if thread == 0 { 2 } else { 0 } };
            if let Some((thread, register)) =
                result_register(observer).filter(|(thread, _)| !value.0.is_empty() || is_last(*thread))
            {
                terms.push(format!("{thread}:{register}={}", self.number(Location::NOWHERE, value)));
            }
        }
        for (location, name) in self.variables.clone() {
            let last: Option<Value> =
                (location.start..location.end).map(|at| outcome.memory.get(&at).copied()).collect();
            if let Some(last) = last.filter(Value::is_defined) {
                terms.push(format!("{name}={}", self.number(location, &last)));
            }
        }
        if terms.is_empty() {
            let returns = nearest.is_some_and(|src| !src.outcome.hangs) && outcome.hangs;
            terms.push(format!(
                "0:r2={}",
                if returns { UNSET } else { self.number(Location::NOWHERE, &Value::default()) }
            ));
        }
        let is_racy =
            graph.select(|event| event.kind == Kind::Read).iter().any(|read| !graph.racing_writes(read).is_empty());
        Condition { terms, is_racy }
    }

    fn test(&self, name: &str, bodies: &[Body], remark: &str, terms: &[String]) -> String {
        let uses: BTreeMap<&String, &i32> = bodies.iter().flat_map(|body| &body.uses).collect();
        let initial = uses.iter().map(|(variable, value)| format!(" {variable} = {value};")).join("");
        let mut text = format!(
            "C {name}\n\n(* {remark}\n   The first registers hold results. Values from {LARGE} up stand for larger ones. *)\n\n{{{initial} }}\n"
        );
        for (index, body) in bodies.iter().enumerate() {
            let is_atomic = |variable: &str| {
                bodies.iter().flat_map(|body| &body.lines).any(|line| line.contains(&format!("_explicit({variable},")))
            };
            let params = body
                .uses
                .keys()
                .map(|variable| format!("{}int* {variable}", if is_atomic(variable) { "atomic_" } else { "" }));
            text += &format!("\nP{index} ({}) {{\n", params.format(", "));
            let prefix = format!("{index}:");
            let tested = terms.iter().filter_map(|term| Some(term.strip_prefix(&prefix)?.split_once('=')?.0));
            for register in body
                .registers
                .iter()
                .map(String::as_str)
                .chain(tested)
                .sorted_by_key(|name| (name.len(), *name))
                .dedup()
            {
                text += &format!("  int {register} = {UNSET};\n");
            }
            text.extend(body.lines.iter().map(|line| format!("{line}\n")));
            text += "}\n";
        }
        text + &format!("\nexists ({})\n", terms.join(" /\\ "))
    }
}
