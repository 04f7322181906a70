//! Small modules that give interprocedural passes something to do: helpers with constant, unused and pointer arguments,
//! internal variables with few values, a constructor, twins, and recursion.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

/// The exported functions. Each is `i32 (i32, i32, ptr, ptr)`.
pub const EXPORTED: [&str; 2] = ["f", "g"];
pub const NUMBERS: [i32; 10] = [0, 0, 1, 1, 2, 3, 7, 11, 100, -1];
const VARIABLES: [&str; 6] = ["@a", "@a", "@b", "@pair", "getelementptr inbounds (i8, ptr @pair, i64 4)", "@shown"];

pub fn module(rng: &mut Rng) -> String {
    let mut text = format!(
        "@a = internal global i32 {}, align 4\n@b = internal global i32 {}, align 4\n\
         @pair = internal global [2 x i32] [i32 {}, i32 {}], align 4\n@shown = global i32 0, align 4\n\
         declare i32 @ask(i32)\ndeclare void @keep(ptr)\n",
        number(rng),
        number(rng),
        number(rng),
        number(rng)
    );
    let mut helpers: Vec<String> = Vec::new();
    for index in 0..rng.usize(1..=3) {
        let linkage = ["internal", "internal", "internal", "internal", "", "linkonce_odr"][rng.usize(..6)];
        let passing = ["", "", "", "noundef ", "noalias ", "byval(i32) align 4 ", "nonnull "][rng.usize(..7)];
        let attributes = ["", "", "noinline ", "noinline ", "mustprogress ", "cold "][rng.usize(..6)];
        let (name, defined) = (format!("h{index}"), if rng.bool() { "noundef " } else { "" });
        let call = format!("@{name}(i32 {defined}X, i32 Y, ptr {passing}P)");
        let body = Body::new(rng, &helpers, &["%p"]).finish(Some(&call));
        let header =
            |name: &str| format!("define {linkage} i32 @{name}(i32 {defined}%x, i32 %y, ptr {passing}%p) {attributes}");
        let _ = write!(text, "{}{body}", header(&name));
        if rng.u8(..6) == 0 {
            let _ = write!(text, "{}{body}", header(&format!("twin{index}")));
            helpers.push(call.replace(&name, &format!("twin{index}")));
        }
        helpers.push(call);
    }
    if rng.u8(..4) == 0 {
        let [first, second] = [(); 2].map(|()| VARIABLES[rng.usize(..VARIABLES.len())]);
        let _ = write!(
            text,
            "@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 65535, ptr @init, ptr null }}]\n\
             define internal void @init() {{\n  store i32 {}, ptr {first}, align 4\n  %v = load i32, ptr @a, align 4\n  \
             %w = add i32 %v, 2\n  store i32 %w, ptr {second}, align 4\n  ret void\n}}\n",
            number(rng)
        );
    }
    for name in EXPORTED {
        let attributes = if rng.u8(..4) == 0 { "norecurse " } else { "" };
        let body = Body::new(rng, &helpers, &["%p", "%q"]).finish(None);
        let _ = write!(
            text,
            "define i32 @{name}(i32 noundef %x, i32 %y, ptr noundef %p, ptr noundef %q) {attributes}{body}"
        );
    }
    text
}

fn number(rng: &mut Rng) -> i32 {
    NUMBERS[rng.usize(..NUMBERS.len())]
}

struct Body<'a> {
    rng: &'a mut Rng,
    /// The calls that can be made, with `X`, `Y` and `P` for their arguments.
    helpers: &'a [String],
    text: String,
    block: String,
    ints: Vec<String>,
    pointers: Vec<String>,
    names: usize,
}

impl<'a> Body<'a> {
    fn new(rng: &'a mut Rng, helpers: &'a [String], pointers: &[&str]) -> Body<'a> {
        let (ints, pointers) = (vec!["%x".into(), "%y".into()], pointers.iter().map(|&name| name.into()).collect());
        Body { rng, helpers, text: "{\nentry:\n".into(), block: "entry".into(), ints, pointers, names: 0 }
    }

    /// `own` is the call of this function, if it may be recursive.
    fn finish(mut self, own: Option<&str>) -> String {
        if self.rng.u8(..3) == 0 {
            self.line("%local = alloca i32, align 4\n  store i32 %x, ptr %local, align 4");
            self.pointers.push("%local".into());
        }
        for _ in 0..self.rng.usize(1..=5) {
            match self.rng.u8(..12) {
                0 | 1 => self.diamond(None),
                2 if self.rng.bool() => self.diamond(own),
                3 if self.rng.bool() => self.repeat(),
                _ => self.statement(),
            }
        }
        if own.is_none() {
            self.call();
        }
        let result = if self.rng.bool() { self.ints[self.ints.len() - 1].clone() } else { self.int() };
        self.text + &format!("  ret i32 {result}\n}}\n")
    }

    fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = self.fresh("%v");
        self.line(&format!("{name} = {instruction}"));
        name
    }

    fn define(&mut self, instruction: &str) {
        let name = self.value(instruction);
        self.ints.push(name);
    }

    fn enter(&mut self, block: &str) -> String {
        let _ = writeln!(self.text, "{block}:");
        std::mem::replace(&mut self.block, block.into())
    }

    fn int(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => number(self.rng).to_string(),
            _ => self.ints[self.rng.usize(..self.ints.len()).max(self.rng.usize(..self.ints.len()))].clone(),
        }
    }

    fn pointer(&mut self) -> String {
        match self.rng.u8(..5) {
            0 | 1 => VARIABLES[self.rng.usize(..VARIABLES.len())].into(),
            _ => self.pointers[self.rng.usize(..self.pointers.len())].clone(),
        }
    }

    fn call(&mut self) {
        let Some(call) = self.rng.choice(self.helpers) else { return };
        let pointer = self.pointers[self.rng.usize(..self.pointers.len())].clone();
        let (x, y, p) = (self.int(), self.int(), if self.rng.u8(..5) == 0 { self.pointer() } else { pointer });
        self.define(&format!("call i32 {}", call.replace('X', &x).replace('Y', &y).replace('P', &p)));
    }

    fn statement(&mut self) {
        let (a, b, pointer) = (self.int(), self.int(), self.pointer());
        match self.rng.u8(..20) {
            0..4 => {
                let op = ["add", "add nsw", "sub", "mul", "and", "or", "xor"][self.rng.usize(..7)];
                self.define(&format!("{op} i32 {a}, {b}"));
            }
            4..6 => {
                let (op, by) =
                    (["and", "lshr", "ashr", "sdiv", "urem", "srem", "shl"][self.rng.usize(..7)], self.rng.u8(1..8));
                self.define(&format!("{op} i32 {a}, {by}"));
            }
            6..10 => self.define(&format!("load i32, ptr {pointer}, align 4")),
            10..14 => self.line(&format!("store i32 {a}, ptr {pointer}, align 4")),
            14 | 15 => self.define(&format!("call i32 @ask(i32 {a})")),
            16 if self.rng.bool() => self.line(&format!("call void @keep(ptr {pointer})")),
            _ => self.call(),
        }
    }

    /// With a call of the function itself on one way, whose first argument comes to 0.
    fn diamond(&mut self, own: Option<&str>) {
        let (predicate, a, b) = (["eq", "ne", "ult", "sgt", "slt"][self.rng.usize(..5)], self.int(), number(self.rng));
        let test = self.value(&if own.is_some() {
            "icmp ne i32 %x, 0".into()
        } else {
            format!("icmp {predicate} i32 {a}, {b}")
        });
        let [then, join] = ["then", "join"].map(|stem| self.fresh(stem));
        let (otherwise, known) = (self.int(), self.ints.len());
        self.line(&format!("br i1 {test}, label %{then}, label %{join}"));
        let before = self.enter(&then);
        (0..self.rng.usize(1..=2)).for_each(|_| self.statement());
        if let Some(call) = own {
            let (less, y) = (self.value("lshr i32 %x, 8"), self.int());
            self.define(&format!("call i32 {}", call.replace('X', &less).replace('Y', &y).replace('P', "%p")));
        }
        let taken = self.int();
        self.line(&format!("br label %{join}"));
        let last = self.enter(&join);
        self.ints.truncate(known);
        self.define(&format!("phi i32 [ {taken}, %{last} ], [ {otherwise}, %{before} ]"));
    }

    /// A loop that may never end.
    fn repeat(&mut self) {
        let ([head, exit, next], limit) = (["loop", "exit", "%next"].map(|stem| self.fresh(stem)), self.int());
        let (limit, step) = (self.value(&format!("and i32 {limit}, 3")), [1, 1, 2][self.rng.usize(..3)]);
        self.line(&format!("br label %{head}"));
        let before = self.enter(&head);
        let counter = self.value(&format!("phi i32 [ 0, %{before} ], [ {next}, %{head} ]"));
        self.ints.push(counter.clone());
        self.statement();
        let sum = self.value(&format!("add i32 {counter}, {step}"));
        self.line(&format!("{next} = and i32 {sum}, 3"));
        let test = self.value(&format!("icmp eq i32 {next}, {limit}"));
        self.line(&format!("br i1 {test}, label %{exit}, label %{head}"));
        self.enter(&exit);
    }
}

/// What becomes of one word.
type Edit = Box<dyn Fn(&str) -> String>;

/// The module with one of its lines changed, which may well be harmless or ill-formed.
pub fn plant(text: &str, rng: &mut Rng) -> Option<String> {
    const OF_FUNCTIONS: [&str; 9] = [
        "willreturn",
        "norecurse",
        "nounwind",
        "nofree",
        "nosync",
        "memory(none)",
        "memory(read)",
        "memory(argmem: readwrite)",
        "mustprogress",
    ];
    const OF_POINTERS: [&str; 9] = [
        "readonly",
        "writeonly",
        "readnone",
        "noalias",
        "captures(none)",
        "initializes((0, 4))",
        "align 16",
        "dereferenceable(16)",
        "noundef",
    ];
    const OF_NUMBERS: [&str; 5] = ["noundef", "range(i32 0, 4)", "range(i32 0, 101)", "range(i32 1, 0)", "returned"];
    let mut lines = text.lines().map(String::from).collect_vec();
    let is_code = |line: &String| line.starts_with(['@', ' ']) || line.starts_with("define");
    let chosen = rng.choice(lines.iter().positions(is_code).collect_vec())?;
    let mut words = lines[chosen].split(' ').map(String::from).collect_vec();
    let pick = |test: &dyn Fn(&str) -> bool, rng: &mut Rng| {
        rng.choice(words.iter().positions(|word| test(word)).collect_vec())
    };
    let bare = |word: &str| word.trim_end_matches([',', ')', ']']).to_owned();
    let is_typed = |ty: &'static str| move |word: &str| word == ty || word.ends_with(&format!("({ty}"));
    let (at, new): (usize, Edit) = match (lines[chosen].starts_with("define"), rng.u8(..9)) {
        (true, 0..3) => (pick(&|word| word == "{", rng)?, after_or_before(rng.choice(OF_FUNCTIONS)?, false)),
        (true, 3..6) | (false, 0) => (pick(&is_typed("ptr"), rng)?, after_or_before(rng.choice(OF_POINTERS)?, true)),
        (true, 6) => (pick(&|word| word == "i32", rng)?, after_or_before(rng.choice(&OF_NUMBERS[..4])?, false)),
        (true, _) | (false, 1) => (pick(&is_typed("i32"), rng)?, after_or_before(rng.choice(OF_NUMBERS)?, true)),
        (_, 2 | 3) => {
            let other = number(rng).to_string();
            (
                pick(&|word| bare(word).parse::<i32>().is_ok(), rng)?,
                Box::new(move |word| word.replacen(&bare(word), &other, 1)),
            )
        }
        (_, 4) => {
            let other = rng.choice(["%x", "%y", "%p", "%q", "poison", "@a", "@b"])?;
            (
                pick(&|word| word.starts_with(['%', '@']), rng)?,
                Box::new(move |word| word.replacen(&bare(word), other, 1)),
            )
        }
        (_, 5) => (
            pick(&|word| ["add", "sub", "mul", "shl"].contains(&word), rng)?,
            after_or_before(rng.choice(["nuw", "nsw"])?, true),
        ),
        (_, 6) => (pick(&|word| word == "call", rng)?, after_or_before("tail", false)),
        _ => {
            lines.remove(chosen);
            return Some(lines.join("\n"));
        }
    };
    words[at] = new(&words[at]);
    lines[chosen] = words.join(" ");
    Some(lines.join("\n"))
}

fn after_or_before(more: &'static str, is_after: bool) -> Edit {
    Box::new(move |word| if is_after { format!("{word} {more}") } else { format!("{more} {word}") })
}
