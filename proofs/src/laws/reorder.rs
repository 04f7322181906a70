//! May two neighbouring memory operations change places? The answers here come from the memory model, not from `tv`.

use std::fmt::Write;

use itertools::Itertools;

use super::Claim;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    Update,
    Fence,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Volatile,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, PartialEq)]
struct Operation(Kind, Mode);

#[derive(Clone, Copy, PartialEq)]
pub enum Addresses {
    Different,
    Same,
}

use Kind::*;
use Mode::*;

const MODES: [(Kind, &[Mode]); 4] = [
    (Load, &[Plain, Volatile, Unordered, Monotonic, Acquire, SeqCst]),
    (Store, &[Plain, Volatile, Unordered, Monotonic, Release, SeqCst]),
    (Update, &[Monotonic, Acquire, Release, AcqRel, SeqCst]),
    (Fence, &[Acquire, Release, AcqRel, SeqCst]),
];

/// Whether `first; second` may become `second; first`.
fn may_swap(first: Operation, second: Operation, addresses: Addresses) -> bool {
    let (Operation(a, a_mode), Operation(b, b_mode)) = (first, second);
    match (a, b) {
        // An acquire and then a release pass on what was acquired. Any other two are as strong either way round.
        (Fence, Fence) => (a_mode, b_mode) != (Acquire, Release),
        // An acquire fence makes the monotonic reads before it acquire.
        (_, Fence) => !(second.releases() || first.reads() && first.is_coherent() && !first.acquires()),
        // A release fence makes the monotonic writes after it release.
        (Fence, _) => !(first.acquires() || second.writes() && second.is_coherent() && !second.releases()),
        _ if first.acquires() || second.releases() => false,
        _ if a_mode == b_mode && matches!(a_mode, Volatile | SeqCst) => false,
        _ if addresses == Addresses::Different => true,
        _ => !(first.writes() || second.writes() || first.is_coherent() && second.is_coherent()),
    }
}

/// The swaps that `tv` neither proves nor refutes.
fn is_undecided(first: Operation, second: Operation, addresses: Addresses) -> bool {
    let unordered = Operation(Load, Unordered);
    if !may_swap(first, second, addresses) {
        // Its search finds no context in which the load sees a write that comes after the fence.
        return second.0 == Fence && first == unordered
            || [first, second] == [Operation(Load, Monotonic), Operation(Fence, Release)];
    }
    let buffers_load = first.reads() && first.is_coherent() && second.writes() && second.is_coherent();
    let redundant_fence = match (first.0, second.0) {
        (Fence, Fence) => false,
        (_, Fence) => first.acquires() || first == Operation(Store, Volatile),
        (Fence, _) => second.releases(),
        _ => false,
    };
    buffers_load || redundant_fence
}

impl Operation {
    fn reads(self) -> bool {
        matches!(self.0, Load | Update)
    }

    fn writes(self) -> bool {
        matches!(self.0, Store | Update)
    }

    /// At least monotonic.
    fn is_coherent(self) -> bool {
        !matches!(self.1, Plain | Volatile | Unordered)
    }

    fn acquires(self) -> bool {
        self.0 != Store && matches!(self.1, Acquire | AcqRel | SeqCst)
    }

    fn releases(self) -> bool {
        self.0 != Load && matches!(self.1, Release | AcqRel | SeqCst)
    }

    fn keyword(self) -> &'static str {
        ["", "volatile", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"][self.1 as usize]
    }

    fn name(self) -> String {
        format!("{} {}", ["load", "store", "atomicrmw", "fence"][self.0 as usize], self.keyword()).trim_end().into()
    }

    /// The instruction. It writes `value`, and reads into `%vVALUE`.
    fn text(self, global: &str, value: u32) -> String {
        let (before, after) = match self.1 {
            Plain | Volatile => (self.keyword(), ""),
            _ => ("atomic", self.keyword()),
        };
        match self.0 {
            Load => format!("%v{value} = load {before} i32, ptr {global} {after}, align 4"),
            Store => format!("store {before} i32 {value}, ptr {global} {after}, align 4"),
            Update => format!("%v{value} = atomicrmw add ptr {global}, i32 {value} {after}, align 4"),
            Fence => format!("fence {after}"),
        }
    }
}

impl Addresses {
    /// A fence has no address, so it is in the first table only.
    fn operations(self) -> Vec<Operation> {
        let kinds = MODES.into_iter().filter(|&(kind, _)| kind != Fence || self == Addresses::Different);
        kinds.flat_map(|(kind, modes)| modes.iter().map(move |&mode| Operation(kind, mode))).collect()
    }

    /// The functions are `willreturn`, so that a volatile store returns.
    fn module(self, first: Operation, second: Operation) -> String {
        let lines = [first.text("@x", 1), second.text(if self == Addresses::Same { "@x" } else { "@y" }, 2)];
        let [a, b] = [(first, "%v1"), (second, "%v2")].map(|(one, result)| if one.reads() { result } else { "0" });
        let define = |name, [first, second]: [&String; 2]| {
            format!(
                "define [2 x i32] @{name}() willreturn {{\n  {first}\n  {second}\n  \
                 %a = insertvalue [2 x i32] poison, i32 {a}, 0\n  %b = insertvalue [2 x i32] %a, i32 {b}, 1\n  \
                 ret [2 x i32] %b\n}}\n"
            )
        };
        let globals = "@x = external global i32, align 4\n@y = external global i32, align 4\n";
        [globals, &define("src", [&lines[0], &lines[1]]), &define("tgt", [&lines[1], &lines[0]])].concat()
    }

    /// A claim for each cell of the table.
    pub fn claims(self) -> impl Iterator<Item = Claim> {
        self.operations().into_iter().cartesian_product(self.operations()).map(move |(first, second)| Claim {
            name: format!("{}; {}{}", first.name(), second.name(), [" apart", " at one address"][self as usize]),
            text: self.module(first, second).into(),
            suffix: String::new(),
            is_right: may_swap(first, second, self),
            is_undecided: is_undecided(first, second, self),
        })
    }

    /// In Markdown, with a table for each kind of second operation.
    pub fn tables(self) -> String {
        let (rows, mut text) = (self.operations(), String::new());
        for columns in rows.chunk_by(|a, b| a.0 == b.0) {
            let heads = columns.iter().map(|second| format!("`{}`", second.name())).join(" | ");
            let _ = writeln!(text, "\n| First \\ second | {heads} |\n|---|{}", "---|".repeat(columns.len()));
            for &first in &rows {
                let cell = |&second: &Operation| {
                    let answer = if may_swap(first, second, self) { "**yes**" } else { "no" };
                    format!("{answer}{}", if is_undecided(first, second, self) { " †" } else { "" })
                };
                let _ = writeln!(text, "| `{}` | {} |", first.name(), columns.iter().map(cell).join(" | "));
            }
        }
        text
    }
}
