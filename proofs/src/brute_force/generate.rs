//! Random pairs of tiny functions: one program, and the same after a few edits that may or may not be right.

use fastrand::Rng;
use itertools::Itertools;

const ARITHMETIC: &[&str] = &[
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "and",
    "and",
    "or",
    "or disjoint",
    "xor",
    "xor",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "ashr exact",
    "udiv",
    "udiv exact",
    "urem",
    "srem",
    "sdiv",
    "sdiv exact",
];
const LOGIC: &[&str] = &["and", "or", "xor"];
const COMPARISONS: &[&str] =
    &["eq", "ne", "ugt", "uge", "samesign ult", "ult", "ule", "sgt", "samesign sge", "sge", "slt", "sle"];
const INTRINSICS: &[&str] = &["smin", "smax", "umin", "umax", "uadd.sat", "ssub.sat"];
const EXTENSIONS: &[&str] = &["zext", "zext nneg", "sext"];
const TRUNCATIONS: &[&str] = &["trunc", "trunc nuw", "trunc nsw"];
const NO_TAGS: &[&str] = &[""];
const TAGS: &[&str] = &["", ", !tbaa !1", ", !tbaa !2"];
const TYPES: &str = "!0 = !{!\"root\"}\n!1 = !{!3, !3, i64 0}\n!2 = !{!4, !4, i64 0}\n\
                     !3 = !{!\"one\", !0, i64 0}\n!4 = !{!\"other\", !0, i64 0}\n";

/// Expressions that equal `$` if nothing is undef or poison. `#` is another integer, `?` a condition and `^` the
/// step before.
const NEAR_IDENTITIES: &[&[&str]] = &[
    &["freeze T $"],
    &["freeze T $"],
    &["and T $, $"],
    &["select i1 ?, T $, T $"],
    &["add T $, #", "sub T ^, #"],
    &["and T $, #", "or T ^, $"],
    &["add T $, $", "sub T ^, $"],
    &["mul T $, 2", "sub T ^, $"],
    &["icmp eq T $, #", "select i1 ^, T #, T $"],
];

/// The text of a module with `@src` and `@tgt`, which may be ill-formed, and the width of its integers. `None` if the
/// edits changed nothing.
pub fn pair(mut rng: Rng) -> Option<(String, u32)> {
    let (locals, pointers) = (rng.u8(..3) == 0, if rng.u8(..3) == 0 { rng.usize(1..3) } else { 0 });
    let width = if pointers == 0 && rng.u8(..4) == 0 { 3 } else { 2 };
    let tags = if pointers > 0 && rng.u8(..3) == 0 { TAGS } else { NO_TAGS };
    let mut program =
        Program { rng, width, tags, lines: Vec::new(), scope: Vec::new(), names: 0, block: "entry".into() };
    let params = program.prologue(locals, pointers);
    for _ in 0..program.rng.u8(1..5) {
        program.statement(0);
    }
    let result = program.latest(Kind::Int);
    program.emit(None, vec![text("ret T "), result]);

    let mut sides = [program.print(), String::new()];
    let edits = program.rng.usize(1..3);
    (0..20).filter(|_| !program.lines.is_empty() && program.edit()).take(edits).for_each(drop);
    sides[1] = program.print();
    program.rng.shuffle(&mut sides);
    let [src, tgt] = sides;
    // Narrow addresses are cheaper to check.
    let layout = if program.rng.u8(..8) == 0 { "" } else { "target datalayout = \"p:16:16\"\n" };
    let module = format!(
        "{layout}declare void @use(T) nounwind memory(inaccessiblemem: readwrite)\n\
         define T @src({params}) {{\nentry:\n{src}}}\n\
         define T @tgt({params}) {{\nentry:\n{tgt}}}\n{}",
        if tags == TAGS { TYPES } else { "" }
    );
    (src != tgt).then(|| (module.replace('T', &format!("i{width}")), width))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Bool,
    /// A pointer into the `alloca`, which holds integers.
    Local,
    /// A pointer argument, which points at a byte.
    Argument,
    /// Never an operand of anything but the next line.
    Private,
}

#[derive(Clone)]
enum Part {
    Text(String),
    Word(&'static [&'static str], usize),
    Operand(Kind, String),
}

fn text(text: impl Into<String>) -> Part {
    Part::Text(text.into())
}

#[derive(Clone)]
struct Line {
    result: Option<(Kind, String)>,
    parts: Vec<Part>,
    /// The values that dominate it.
    scope: Vec<(Kind, String)>,
}

struct Program {
    rng: Rng,
    width: u32,
    /// What may follow an access to the caller's memory.
    tags: &'static [&'static str],
    lines: Vec<Line>,
    scope: Vec<(Kind, String)>,
    names: u32,
    block: String,
}

impl Program {
    /// Returns the parameter list.
    fn prologue(&mut self, locals: bool, pointers: usize) -> String {
        let mut params = Vec::new();
        for (kind, ty, name) in [(Kind::Int, "T", "%x"), (Kind::Int, "T", "%y"), (Kind::Bool, "i1", "%c")] {
            if name == "%x" || self.rng.usize(..3 + 2 * pointers * pointers) < 2 {
                params.push(format!("{ty} {}{name}", if self.rng.u8(..3) == 0 { "noundef " } else { "" }));
                self.scope.push((kind, name.into()));
            }
        }
        for name in &["%p", "%q"][..pointers] {
            let exclusive = if self.rng.u8(..8) == 0 { "noalias " } else { "" };
            params.push(format!("ptr {exclusive}noundef writable dereferenceable(1) {name}"));
            self.scope.push((Kind::Argument, (*name).into()));
        }
        if locals {
            let array = self.emit(Some(Kind::Local), vec![text("alloca [2 x T]")]);
            self.emit(Some(Kind::Local), vec![text(format!("getelementptr T, ptr {array}, i8 1"))]);
        }
        params.join(", ")
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn emit(&mut self, kind: Option<Kind>, parts: Vec<Part>) -> String {
        let name = self.fresh("%v");
        let result = kind.map(|kind| (kind, name.clone()));
        self.lines.push(Line { result: result.clone(), parts, scope: self.scope.clone() });
        self.scope.extend(result);
        name
    }

    fn label(&mut self, label: &str) {
        self.emit(None, vec![text(format!("{label}:"))]);
        self.block = label.into();
    }

    fn word(&mut self, words: &'static [&'static str]) -> Part {
        Part::Word(words, self.rng.usize(..words.len()))
    }

    fn in_scope(&self, kind: Kind) -> Vec<String> {
        self.scope.iter().filter(|(other, _)| *other == kind).map(|(_, name)| name.clone()).collect()
    }

    fn latest(&self, kind: Kind) -> Part {
        Part::Operand(kind, self.in_scope(kind).pop().unwrap_or_else(|| "0".into()))
    }

    fn pick(&mut self, kind: Kind) -> String {
        let values = self.in_scope(kind);
        if matches!(kind, Kind::Int | Kind::Bool) && (values.is_empty() || self.rng.u8(..4) == 0) {
            return match self.rng.u8(..10) {
                0 | 1 => "undef".into(),
                2 => "poison".into(),
                _ => self.rng.u32(..if kind == Kind::Int { 1 << self.width } else { 2 }).to_string(),
            };
        }
        // Recent values are likelier, so that little code is dead.
        values[self.rng.usize(..values.len()).max(self.rng.usize(..values.len()))].clone()
    }

    fn operand(&mut self, kind: Kind) -> Part {
        Part::Operand(kind, self.pick(kind))
    }

    /// Emits a line from a template, in which `~` is one of `words` and `#`, `?`, `&`, `*` are operands.
    fn line(&mut self, kind: Option<Kind>, template: &str, words: &'static [&'static str]) -> String {
        let part = |character| match character {
            '~' => self.word(words),
            '#' => self.operand(Kind::Int),
            '?' => self.operand(Kind::Bool),
            '&' => self.operand(Kind::Local),
            '*' => self.operand(Kind::Argument),
            other => text(other),
        };
        let parts = template.chars().map(part).collect();
        self.emit(kind, parts)
    }

    fn statement(&mut self, depth: u32) -> String {
        let (int, boolean) = (Some(Kind::Int), Some(Kind::Bool));
        let [locals, arguments] = [Kind::Local, Kind::Argument].map(|kind| !self.in_scope(kind).is_empty());
        match self.rng.u8(..36) {
            0..5 => self.line(int, "~ T #, #", ARITHMETIC),
            5 | 6 => self.line(boolean, "icmp ~ T #, #", COMPARISONS),
            7 | 8 => self.line(int, "select i1 ?, T #, T #", &[]),
            9 | 10 => self.line(int, "freeze T #", &[]),
            11 => self.line(boolean, "~ i1 ?, ?", LOGIC),
            12 => self.line(int, "~ i1 ? to T", EXTENSIONS),
            13 => self.line(boolean, "~ T # to i1", TRUNCATIONS),
            14 => self.line(int, "call T @llvm.~.T(T #, T #)", INTRINSICS),
            15 => self.line(None, "call void @use(T #)", &[]),
            16 if self.rng.bool() => self.line(None, "call void @llvm.assume(i1 ?)", &[]),
            17 | 18 if depth < 2 => self.branch(depth),
            // Longer and nested loops cost a hundred times what a pair without one does, so they are rare.
            19 if depth == 0 && self.width == 2 || depth < 2 && self.rng.u8(..8) == 0 => self.counted_loop(depth),
            20..23 if locals => self.load(Kind::Local),
            23..27 if locals => self.store(Kind::Local),
            27 if locals => {
                let frozen = self.line(Some(Kind::Private), "freeze T #", &[]);
                let index = self.line(Some(Kind::Private), &format!("zext T {frozen} to i8"), &[]);
                let array = self.in_scope(Kind::Local).remove(0);
                self.line(Some(Kind::Local), &format!("getelementptr T, ptr {array}, i8 {index}"), &[])
            }
            28..32 if arguments => self.load(Kind::Argument),
            32.. if arguments => self.store(Kind::Argument),
            _ => self.statement(depth),
        }
    }

    fn load(&mut self, pointer: Kind) -> String {
        if pointer == Kind::Local {
            return self.line(Some(Kind::Int), "load T, ptr &", &[]);
        }
        let byte = self.line(Some(Kind::Private), "load i8, ptr *~", self.tags);
        self.line(Some(Kind::Int), &format!("trunc i8 {byte} to T"), &[])
    }

    fn store(&mut self, pointer: Kind) -> String {
        // Such a value is a set that no mask of undef bits describes.
        let value = if self.rng.u8(..5) == 0 {
            self.line(Some(Kind::Private), "select i1 undef, T #, T #", &[])
        } else {
            "#".into()
        };
        if pointer == Kind::Local {
            return self.line(None, &format!("store T {value}, ptr &"), &[]);
        }
        let byte = self.line(Some(Kind::Private), &format!("zext T {value} to i8"), &[]);
        self.line(None, &format!("store i8 {byte}, ptr *~"), self.tags)
    }

    fn body(&mut self, depth: u32) -> Part {
        for _ in 0..self.rng.u8(..3) {
            self.statement(depth + 1);
        }
        if self.rng.bool() { self.latest(Kind::Int) } else { self.operand(Kind::Int) }
    }

    fn branch(&mut self, depth: u32) -> String {
        let [then, otherwise, join] = ["then", "else", "join"].map(|prefix| self.fresh(prefix));
        if self.in_scope(Kind::Bool).is_empty() {
            self.line(Some(Kind::Bool), "icmp ~ T #, #", COMPARISONS);
        }
        self.line(None, &format!("br i1 ?, label %{then}, label %{otherwise}"), &[]);
        let outer = self.scope.len();
        let mut phi = vec![text("phi T ")];
        for (label, separator) in [(then, ", "), (otherwise, "")] {
            self.label(&label);
            let value = self.body(depth);
            phi.extend([text("[ "), value, text(format!(", %{} ]{separator}", self.block))]);
            self.line(None, &format!("br label %{join}"), &[]);
            self.scope.truncate(outer);
        }
        self.label(&join);
        self.emit(Some(Kind::Int), phi)
    }

    /// A loop that ends once its counter, which visits every integer, meets a limit.
    fn counted_loop(&mut self, depth: u32) -> String {
        let [head, latch, exit, next] = ["head", "latch", "exit", "%next"].map(|prefix| self.fresh(prefix));
        let (before, start, limit) = (self.block.clone(), self.operand(Kind::Int), self.operand(Kind::Int));
        self.line(None, &format!("br label %{head}"), &[]);
        self.label(&head);
        let counter = self.line(Some(Kind::Int), &format!("phi T [ 0, %{before} ], [ {next}, %{latch} ]"), &[]);
        let accumulator = self.lines.len();
        self.emit(Some(Kind::Int), vec![text("phi T [ "), start, text(format!(", %{before} ], [ "))]);
        // Half of the loops that can do so also carry a value round in memory.
        let pointers = [Kind::Local, Kind::Argument].into_iter().filter(|&kind| !self.in_scope(kind).is_empty());
        let pointers = pointers.collect_vec();
        let pointer = self.rng.choice(pointers).filter(|_| self.rng.bool());
        pointer.map(|pointer| self.load(pointer));
        let carried = self.body(depth);
        pointer.map(|pointer| self.store(pointer));
        self.lines[accumulator].parts.extend([carried, text(format!(", %{latch} ]"))]);
        self.line(None, &format!("br label %{latch}"), &[]);
        self.label(&latch);
        self.line(None, &format!("{next} = ~ T {counter}, 1"), &["add", "add nuw", "add nsw", "sub"]);
        let done = self.emit(Some(Kind::Bool), vec![text(format!("icmp eq T {counter}, ")), limit]);
        self.line(None, &format!("br i1 {done}, label %{exit}, label %{head}"), &[]);
        self.label(&exit);
        counter
    }

    /// Returns whether it found something to edit.
    fn edit(&mut self) -> bool {
        let index = self.rng.usize(..self.lines.len());
        let line = self.lines[index].clone();
        self.scope.clone_from(&line.scope);
        let editable = line.parts.iter().positions(|part| !matches!(part, Part::Text(_))).collect_vec();
        let Some(position) = self.rng.choice(editable) else { return false };
        match (self.rng.u8(..11), &line.parts[position], &line.result) {
            (0 | 1, _, _) => {
                let moved = self.lines.remove(index);
                self.lines.insert((index + self.rng.usize(..6)).saturating_sub(3).min(self.lines.len()), moved);
            }
            // Sinks a store or a call out of every branch and loop, or adds a copy there.
            (10, _, None) => {
                self.lines.insert(self.lines.len() - 1, line);
                if self.rng.bool() {
                    self.lines.remove(index);
                }
            }
            (2, _, None) => drop(self.lines.remove(index)),
            (3, _, None) => self.lines.insert(index, line),
            (2 | 3, _, Some((kind @ (Kind::Int | Kind::Bool), name))) => {
                let replacement = self.pick(*kind);
                for part in self.lines.iter_mut().flat_map(|line| &mut line.parts) {
                    if matches!(part, Part::Operand(_, used) if used == name) {
                        *part = Part::Operand(*kind, replacement.clone());
                    }
                }
            }
            (4..8, Part::Operand(Kind::Int, value), _) => {
                let rest = self.lines.split_off(index + 1);
                self.lines.pop();
                let mut user = line.clone();
                user.parts[position] = Part::Operand(Kind::Int, self.disguise(value));
                self.lines.extend([user].into_iter().chain(rest));
            }
            (_, Part::Word(words, current), _) => {
                // Neighbours in a list differ least.
                let step = if self.rng.bool() { 1 } else { words.len() - 1 };
                self.lines[index].parts[position] = Part::Word(words, (current + step) % words.len());
            }
            (_, Part::Operand(kind, _), _) => self.lines[index].parts[position] = self.operand(*kind),
            (_, Part::Text(_), _) => unreachable!("text is not editable"),
        }
        true
    }

    /// Emits one of the near identities on `value`, and returns its result.
    fn disguise(&mut self, value: &str) -> String {
        let (steps, other) = (NEAR_IDENTITIES[self.rng.usize(..NEAR_IDENTITIES.len())], self.pick(Kind::Int));
        steps.iter().fold(String::new(), |previous, step| {
            let step = step.replace('$', value).replace('#', &other).replace('^', &previous);
            self.line(Some(Kind::Private), &step, &[])
        })
    }

    fn print(&self) -> String {
        let mut printed = String::new();
        for line in &self.lines {
            printed.extend(line.result.iter().map(|(_, name)| format!("{name} = ")));
            printed.extend(line.parts.iter().map(|part| match part {
                Part::Text(text) | Part::Operand(_, text) => text,
                Part::Word(words, current) => words[*current],
            }));
            printed.push('\n');
        }
        printed
    }
}
