//! Small functions on three shared variables, each printed twice: as LLVM IR, and as a thread of a litmus test.

use std::fmt::Write;

use fastrand::Rng;
use tv_rc11::litmus::Litmus;
use tv_rc11::{Context, Location, Op, Order, Other, Value};

const VARIABLES: [&str; 3] = ["x", "y", "z"];
/// The registers that are returned. A third takes values that are not used.
const RESULTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Number(i32),
    Register(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statement {
    Load {
        into: usize,
        variable: usize,
        order: Order,
    },
    Store {
        variable: usize,
        value: Operand,
        order: Order,
    },
    Update {
        into: usize,
        variable: usize,
        adds: bool,
        by: i32,
        order: Order,
    },
    Fence(Order),
    Copy {
        into: usize,
        value: Operand,
    },
    /// Returns unless the register holds 1.
    Guard(usize),
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn load_order(rng: &mut Rng) -> Order {
    pick(rng, &[Order::Plain, Order::Plain, Order::Monotonic, Order::Monotonic, Order::Acquire, Order::SeqCst])
}

fn store_order(rng: &mut Rng) -> Order {
    pick(rng, &[Order::Plain, Order::Plain, Order::Monotonic, Order::Monotonic, Order::Release, Order::SeqCst])
}

fn fence_order(rng: &mut Rng) -> Order {
    pick(rng, &[Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst])
}

fn update_order(rng: &mut Rng) -> Order {
    if rng.bool() { Order::Monotonic } else { fence_order(rng) }
}

fn operand(rng: &mut Rng) -> Operand {
    if rng.u8(..3) == 0 { Operand::Register(rng.usize(..RESULTS)) } else { Operand::Number(rng.i32(1..=2)) }
}

fn step(rng: &mut Rng) -> Statement {
    let (into, variable) = (rng.usize(..=RESULTS), pick(rng, &[0, 0, 0, 1, 1, 2]));
    match rng.u8(..12) {
        0..4 => Statement::Load { into, variable, order: load_order(rng) },
        4..8 => Statement::Store { variable, value: operand(rng), order: store_order(rng) },
        8 => Statement::Update { into, variable, adds: rng.bool(), by: rng.i32(0..=2), order: update_order(rng) },
        9 => Statement::Guard(rng.usize(..RESULTS)),
        _ => Statement::Fence(fence_order(rng)),
    }
}

/// A function, and what one or two edits make of it. Either may be the source.
pub fn pair(rng: &mut Rng) -> [Vec<Statement>; 2] {
    let first: Vec<Statement> = (0..rng.usize(2..=4)).map(|_| step(rng)).collect();
    let mut second = first.clone();
    for _ in 0..pick(rng, &[1, 1, 1, 2]) {
        edit(rng, &mut second);
    }
    if rng.u8(..4) == 0 { [second, first] } else { [first, second] }
}

fn edit(rng: &mut Rng, steps: &mut Vec<Statement>) {
    let at = rng.usize(..steps.len());
    match (rng.u8(..8), &mut steps[at]) {
        (0, _) => drop(steps.remove(at)),
        (1, Statement::Load { into, .. }) => steps[at] = Statement::Copy { into: *into, value: operand(rng) },
        (2, Statement::Load { order, .. }) => *order = load_order(rng),
        (2, Statement::Store { order, .. }) => *order = store_order(rng),
        (2, Statement::Update { order, .. }) => *order = update_order(rng),
        (2, Statement::Fence(order)) => *order = fence_order(rng),
        (3, &mut same) => steps.insert(rng.usize(at..=steps.len()), same),
        (4, _) => steps.insert(at, step(rng)),
        _ => {
            let moved = steps.remove(at);
            steps.insert(rng.usize(..=steps.len()), moved);
        }
    }
}

/// A module with `@src` and `@tgt`.
pub fn module(pair: &[Vec<Statement>; 2]) -> String {
    let globals = VARIABLES.map(|name| format!("@{name} = external global i32, align 4\n")).concat();
    globals + &function("src", &pair[0]) + &function("tgt", &pair[1])
}

fn function(name: &str, steps: &[Statement]) -> String {
    let mut registers = ["0", "0", "0"].map(String::from);
    let mut text = format!("define [2 x i32] @{name}() {{\n");
    let returns = |registers: &[String; 3], n: usize| {
        let [a, b, _] = registers;
        format!(
            "%a{n} = insertvalue [2 x i32] poison, i32 {a}, 0\n  %b{n} = insertvalue [2 x i32] %a{n}, i32 {b}, 1\n  ret [2 x i32] %b{n}"
        )
    };
    let atomic = |order| if order == Order::Plain { "" } else { "atomic " };
    for (n, step) in steps.iter().enumerate() {
        let show = |value| match value {
            Operand::Number(number) => number.to_string(),
            Operand::Register(register) => registers[register].clone(),
        };
        let line = match *step {
            Statement::Load { into, variable, order } => {
                registers[into] = format!("%v{n}");
                format!("%v{n} = load {}i32, ptr @{} {}, align 4", atomic(order), VARIABLES[variable], order.keyword())
            }
            Statement::Store { variable, value, order } => {
                format!(
                    "store {}i32 {}, ptr @{} {}, align 4",
                    atomic(order),
                    show(value),
                    VARIABLES[variable],
                    order.keyword()
                )
            }
            Statement::Update { into, variable, adds, by, order } => {
                registers[into] = format!("%v{n}");
                let op = if adds { "add" } else { "xchg" };
                format!("%v{n} = atomicrmw {op} ptr @{}, i32 {by} {}, align 4", VARIABLES[variable], order.keyword())
            }
            Statement::Fence(order) => format!("fence {}", order.keyword()),
            Statement::Copy { into, value } => {
                registers[into] = show(value);
                continue;
            }
            Statement::Guard(register) => format!(
                "%c{n} = icmp eq i32 {}, 1\n  br i1 %c{n}, label %on{n}, label %out{n}\nout{n}:\n  {}\non{n}:",
                registers[register],
                returns(&registers, n)
            ),
        };
        writeln!(text, "  {line}").unwrap();
    }
    format!("{text}  {}\n}}\n", returns(&registers, steps.len()))
}

/// A test whose thread 0 is the function.
pub fn litmus(steps: &[Statement]) -> Litmus {
    let order_name = |order: Order| format!("memory_order_{}", order.keyword().replace("monotonic", "relaxed"));
    let show = |value| match value {
        Operand::Number(number) => number.to_string(),
        Operand::Register(register) => format!("r{register}"),
    };
    let lines = steps.iter().map(|step| match *step {
        Statement::Load { into, variable, order: Order::Plain } => format!("r{into} = *{};", VARIABLES[variable]),
        Statement::Load { into, variable, order } => {
            format!("r{into} = atomic_load_explicit({}, {});", VARIABLES[variable], order_name(order))
        }
        Statement::Store { variable, value, order: Order::Plain } => {
            format!("*{} = {};", VARIABLES[variable], show(value))
        }
        Statement::Store { variable, value, order } => {
            format!("atomic_store_explicit({}, {}, {});", VARIABLES[variable], show(value), order_name(order))
        }
        Statement::Update { into, variable, adds, by, order } => {
            let op = if adds { "fetch_add" } else { "exchange" };
            format!("r{into} = atomic_{op}_explicit({}, {by}, {});", VARIABLES[variable], order_name(order))
        }
        Statement::Fence(order) => format!("atomic_thread_fence({});", order_name(order)),
        Statement::Copy { into, value } => format!("r{into} = {};", show(value)),
        Statement::Guard(register) => format!("if (r{register} == 1) {{"),
    });
    let body: String = lines.collect();
    let ends = "}".repeat(body.matches('{').count());
    format!("C f\n{{ x = 0; y = 0; z = 0; }} P0 () {{ r0 = 0; r1 = 0; r2 = 0; {body} {ends} r2 = 0; }} exists ()")
        .parse()
        .unwrap()
}

/// A caller and one or two other threads, on the function's variables and two more.
pub fn context(rng: &mut Rng) -> Context {
    let op = |rng: &mut Rng| {
        let location = Location::new(pick(rng, &[0, 0, 4, 4, 8, Context::OWN, Context::OWN + 4]), 4);
        let value = Value::int(rng.i64(1..=3), 4);
        match rng.u8(..8) {
            0 | 1 => Op::Load(location, load_order(rng)),
            2 => Op::Await(location, pick(rng, &[Order::Monotonic, Order::Acquire]), value),
            3..6 => Op::Store(location, store_order(rng), value),
            6 => Op::Swap { location, order: update_order(rng), value, expected: None },
            _ => Op::Fence(fence_order(rng)),
        }
    };
    let ops = |rng: &mut Rng, least, most| (0..rng.usize(least..=most)).map(|_| op(rng)).collect::<Vec<_>>();
    let others = (0..rng.usize(1..=2)).map(|_| Other { ops: ops(rng, 1, 3), ..Other::default() }).collect();
    Context { others, before: ops(rng, 0, 1), after: ops(rng, 0, 1), ..Context::default() }
}
