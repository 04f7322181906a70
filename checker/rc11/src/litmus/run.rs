//! Runs a litmus test.

use std::rc::Rc;

use super::Combine;
use crate::action::{Access, Action, Byte, End, Location, Order, Process, Scope, Transition, Value};
use crate::enumerate::{Mode, enumerate};
use crate::outcome::{Observer, Outcome};
use crate::program::{Forest, Program, Thread};

/// A litmus test. Get one with [`str::parse`].
#[derive(Default)]
pub struct Litmus {
    pub(super) variables: Vec<(String, i32)>,
    pub(super) registers: Vec<String>,
    pub(super) threads: Vec<Rc<[Statement]>>,
    pub(super) exists: Vec<(Subject, i32)>,
}

/// What the executions of a test show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    /// Whether the `exists` clause can hold. Undef can be any value, and undefined behaviour can do anything.
    pub allowed: bool,
    /// Whether some execution has a data race.
    pub racy: bool,
    pub outcomes: usize,
}

pub(super) enum Subject {
    Register(usize, usize),
    Variable(usize),
}

pub(super) type Operator = fn(i32, i32) -> i32;

pub(super) enum Statement {
    Assign(usize, Expr),
    Store(usize, Expr, Order),
    Fence(Order),
    If(Expr, Vec<Statement>, Vec<Statement>),
}

pub(super) enum Expr {
    Number(i32),
    Register(usize),
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Load(usize, Order),
    Update(usize, Combine, Box<Expr>, Order),
    CompareExchange { variable: usize, expected: usize, value: Box<Expr>, orders: [Order; 2] },
}

impl Litmus {
    /// Under RC11. `None` if the test is too large.
    pub fn run(&self) -> Option<Report> {
        self.report(Mode::Strict)
    }

    /// Under RC11 without its axiom against load buffering.
    pub fn run_with_load_buffering(&self) -> Option<Report> {
        self.report(Mode::LoadBuffering)
    }

    /// One thread, as a process that returns its registers. Variable `n` is at address `4 * n`.
    pub fn thread(&self, index: usize) -> Option<Rc<dyn Process>> {
        Some(Rc::new(Code { body: self.threads.get(index)?.clone(), registers: self.registers.len() }))
    }

    fn initial(&self, address: u64) -> Byte {
        bytes(Some(self.variables[address as usize / 4].1)).0[address as usize % 4]
    }

    fn report(&self, mode: Mode) -> Option<Report> {
        let mut forest = Forest::default();
        let threads = (0..).map_while(|index| self.thread(index));
        let program = Program {
            threads: threads.map(|code| Thread { parts: vec![forest.plant(code)], ..Thread::default() }).collect(),
            callees: Vec::new(),
            initial: &|address| self.initial(address),
            is_local: &|_| false,
            points_to: &|_, _| false,
            function: None,
            distance: Scope::SYSTEM,
        };
        let found = enumerate(&mut forest, &program, mode);
        let undefined = found.undefined.is_some();
        let allowed = undefined || found.executions.iter().any(|execution| self.holds(&execution.outcome));
        (!found.incomplete).then_some(Report {
            allowed,
            racy: found.racy || undefined,
            outcomes: found.executions.len(),
        })
    }

    fn holds(&self, outcome: &Outcome) -> bool {
        self.exists.iter().all(|(subject, wanted)| {
            let held: Value = match *subject {
                Subject::Register(thread, register) => {
                    let results = outcome.observed.iter().filter(|(who, _)| *who == Observer::Part { thread, part: 0 });
                    results.flat_map(|(_, registers)| registers.0[4 * register..][..4].iter().copied()).collect()
                }
                Subject::Variable(variable) => {
                    let Location { start, end } = location(variable);
                    (start..end)
                        .map(|at| outcome.memory.get(&at).copied().unwrap_or_else(|| self.initial(at)))
                        .collect()
                }
            };
            held.allows(&bytes(Some(*wanted)))
        })
    }
}

fn location(variable: usize) -> Location {
    Location::new(4 * variable as u64, 4)
}

/// `None` is undef.
fn bytes(number: Option<i32>) -> Value {
    number.map_or_else(|| vec![Byte::Undef; 4].into(), |number| Value::int(number.into(), 4))
}

struct Code {
    body: Rc<[Statement]>,
    registers: usize,
}

impl Process for Code {
    fn run(&self, answers: &[Value]) -> Vec<Transition> {
        let mut run = Run { answers: answers.iter(), registers: vec![Some(0); self.registers], steps: Vec::new() };
        if run.block(&self.body).is_ok() {
            let result = run.registers.iter().flat_map(|register| bytes(*register).0).collect();
            run.take(Action::End(End::Return(result)));
        }
        run.steps
    }
}

struct Stopped;

struct Run<'a> {
    answers: std::slice::Iter<'a, Value>,
    registers: Vec<Option<i32>>,
    steps: Vec<Transition>,
}

impl Run<'_> {
    fn take(&mut self, action: Action) {
        self.steps.push(Transition { action, site: self.steps.len() as u32 });
    }

    fn ask(&mut self, question: fn(Access) -> Action, variable: usize, order: Order) -> Result<Option<i32>, Stopped> {
        self.take(question(Access::new(location(variable), order)));
        Ok(self.answers.next().ok_or(Stopped)?.to_int().map(|number| number as i32))
    }

    fn store(&mut self, variable: usize, value: Option<i32>, order: Order) {
        self.take(Action::Write(Access::new(location(variable), order), bytes(value)));
    }

    fn defined(&mut self, value: Option<i32>) -> Result<i32, Stopped> {
        if value.is_none() {
            self.take(Action::End(End::Undefined("branches on undef".into())));
        }
        value.ok_or(Stopped)
    }

    fn block(&mut self, statements: &[Statement]) -> Result<(), Stopped> {
        for statement in statements {
            match statement {
                Statement::Assign(register, value) => self.registers[*register] = self.value(value)?,
                Statement::Store(variable, value, order) => {
                    let value = self.value(value)?;
                    self.store(*variable, value, *order);
                }
                Statement::Fence(order) => self.take(Action::Fence(*order, Scope::SYSTEM)),
                Statement::If(condition, then, otherwise) => {
                    let condition = self.value(condition)?;
                    let holds = self.defined(condition)? != 0;
                    self.block(if holds { then } else { otherwise })?;
                }
            }
        }
        Ok(())
    }

    fn value(&mut self, expression: &Expr) -> Result<Option<i32>, Stopped> {
        Ok(match expression {
            Expr::Number(number) => Some(*number),
            Expr::Register(register) => self.registers[*register],
            Expr::Chain(first, rest) => {
                let mut left = self.value(first)?;
                for (operator, right) in rest {
                    left = left.zip(self.value(right)?).map(|(left, right)| operator(left, right));
                }
                left
            }
            Expr::Load(variable, order) => self.ask(Action::Read, *variable, *order)?,
            Expr::Update(variable, combine, operand, order) => {
                let operand = self.value(operand)?;
                let old = self.ask(Action::Update, *variable, *order)?;
                self.store(*variable, old.zip(operand).map(|(old, operand)| combine(old, operand)), *order);
                old
            }
            Expr::CompareExchange { variable, expected, value, orders: [success, failure] } => {
                let (value, wanted) = (self.value(value)?, self.ask(Action::Read, *expected, Order::Plain)?);
                let old = self.ask(Action::Update, *variable, *success)?;
                let matches = self.defined(old)? == self.defined(wanted)?;
                if matches {
                    self.store(*variable, value, *success);
                } else {
                    self.take(Action::Abandon(*failure));
                    self.store(*expected, old, Order::Plain);
                }
                Some(matches.into())
            }
        })
    }
}
