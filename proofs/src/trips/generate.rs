//! Loops over two arrays, each with a pass that may regroup its trips.

use std::fmt::Write;

use fastrand::Rng;

pub(super) struct Kernel {
    /// It defines `@kernel(ptr %d, ptr %s, i64 %n, i64 %k)`, which returns an element.
    pub text: String,
    pub element: &'static str,
    /// The greatest stride of an access, in elements.
    pub reach: u64,
    /// For `opt`.
    pub arguments: Vec<String>,
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// The body of a loop in the making.
struct Body<'b> {
    rng: &'b mut Rng,
    element: &'static str,
    text: String,
    values: Vec<String>,
    names: u32,
    reach: u64,
}

impl Body<'_> {
    fn emit(&mut self, operation: String) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {operation}", self.names).expect("a string takes any text");
        format!("%v{}", self.names)
    }

    fn value(&mut self) -> String {
        let latest = self.values.len() - 1;
        self.values[if self.rng.bool() { latest } else { self.rng.usize(..=latest) }].clone()
    }

    fn address(&mut self, array: &str, may_stride: bool) -> String {
        let index = match self.rng.u32(..10) {
            0 => self.emit("add i64 %i, 1".to_owned()),
            1 => self.emit("sub i64 %last, %i".to_owned()),
            2 if may_stride => {
                self.reach = 2;
                self.emit("shl nuw nsw i64 %i, 1".to_owned())
            }
            _ => "%i".to_owned(),
        };
        let flags = pick(self.rng, &["inbounds", "inbounds", "inbounds nuw", ""]);
        self.emit(format!("getelementptr {flags} {}, ptr {array}, i64 {index}", self.element))
    }

    fn load(&mut self, array: &str, may_stride: bool) -> String {
        let address = self.address(array, may_stride);
        self.emit(format!("load {}, ptr {address}", self.element))
    }

    fn compute(&mut self) {
        let (ty, a, b, small) = (self.element, self.value(), self.value(), self.rng.u32(1..7));
        let operation = match self.rng.u32(..8) {
            0 => format!(
                "{} {ty} {a}, {small}",
                pick(self.rng, &["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "and", "or"])
            ),
            1 => format!("call {ty} @llvm.{}.{ty}({ty} {a}, {ty} {b})", pick(self.rng, &["smax", "umin", "usub.sat"])),
            2 => {
                let test = format!("icmp {} {ty} {a}, {small}", pick(self.rng, &["sgt", "ult", "eq"]));
                format!("select i1 {}, {ty} {b}, {ty} {small}", self.emit(test))
            }
            3 => format!("trunc i64 %i to {ty}"),
            _ => format!("{} {ty} {a}, {b}", pick(self.rng, &["add", "add nsw", "sub", "mul", "xor", "and"])),
        };
        let value = self.emit(operation);
        self.values.push(value);
    }

    fn store(&mut self, value: &str, may_stride: bool) {
        let address = self.address("%d", may_stride);
        writeln!(self.text, "  store {} {value}, ptr {address}", self.element).expect("a string takes any text");
    }

    /// Loads, arithmetic, and perhaps a store under a condition.
    fn work(&mut self) {
        for array in &["%s", "%d"][..self.rng.usize(1..=2)] {
            let value = self.load(array, true);
            self.values.push(value);
        }
        (0..self.rng.u32(..4)).for_each(|_| self.compute());
        let (value, tested) = (self.value(), self.value());
        match self.rng.u32(..5) {
            0 => {}
            1 => {
                let test = self.emit(format!("icmp sgt {} {tested}, 0", self.element));
                self.text += &format!("  br i1 {test}, label %then, label %latch\nthen:\n");
                self.store(&value, false);
            }
            _ => self.store(&value, true),
        }
    }

    /// What `memset`, `memcpy` or `memmove` might do.
    fn idiom(&mut self) {
        let value = match self.rng.u32(..4) {
            0 => pick(self.rng, &["0", "-1"]).to_owned(),
            1 => self.load("%d", false),
            _ => self.load("%s", false),
        };
        self.store(&value, false);
    }
}

fn arguments(rng: &mut Rng, is_idiom: bool) -> Vec<String> {
    let all = match rng.u32(..4) {
        _ if is_idiom => "-passes=loop(loop-idiom)".to_owned(),
        0 => format!(
            "-passes=loop-unroll -unroll-runtime -unroll-count={} -unroll-runtime-epilog={}",
            pick(rng, &[2, 3, 4]),
            rng.bool()
        ),
        _ => {
            let (width, copies) = (pick(rng, &[2, 4]), pick(rng, &[1, 2]));
            let more = pick(
                rng,
                &[
                    "",
                    "",
                    "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue",
                    "-epilogue-vectorization-force-VF=2",
                ],
            );
            let cleaning = pick(rng, &["", "", ",instcombine<no-verify-fixpoint>"]);
            format!(
                "-passes=loop-vectorize{cleaning} -force-vector-width={width} -force-vector-interleave={copies} {more}"
            )
        }
    };
    all.split_whitespace().map(str::to_owned).collect()
}

impl Kernel {
    pub fn generate(rng: &mut Rng) -> Kernel {
        let (ty, is_idiom) = (pick(rng, &["i8", "i16", "i32", "i32"]), rng.u32(..6) == 0);
        let (arguments, alias) = (arguments(rng, is_idiom), pick(rng, &["", "", "noalias"]));
        let mut values = vec!["%extra".to_owned()];
        values.extend((rng.u32(..4) == 0).then(|| "%before".to_owned()));
        let mut body = Body { rng, element: ty, text: String::new(), values, names: 0, reach: 1 };
        if is_idiom {
            body.idiom()
        } else {
            body.work()
        }
        let (last, first) = (body.value(), body.values.iter().find(|value| value.starts_with("%v")).cloned());
        let Body { text, reach, values, .. } = body;
        let gather = match rng.u32(..7) {
            0 => format!("call {ty} @llvm.{}.{ty}({ty} %total, {ty} {last})", pick(rng, &["smax", "umin"])),
            1..4 => format!("{} {ty} %total, {last}", pick(rng, &["add", "add nsw", "xor", "mul", "sub"])),
            _ => format!("add {ty} %total, {}", pick(rng, &["1", "%extra"])),
        };
        let before = match first.filter(|_| values.iter().any(|value| value == "%before")) {
            Some(first) => format!("phi {ty} [ 5, %start ], [ {first}, %latch ]"),
            None => format!("add {ty} %extra, 1"),
        };
        let (step, test) = (pick(rng, &["nuw nsw", "nuw", ""]), pick(rng, &["ne", "ult", "slt"]));
        let text = format!(
            r#"target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define {ty} @kernel(ptr {alias} noundef %d, ptr noundef %s, i64 noundef %n, i64 noundef %k) "target-cpu"="x86-64-v3" {{
entry:
  %extra = trunc i64 %k to {ty}
  %last = add i64 %n, -1
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %latch ]
  %total = phi {ty} [ 3, %start ], [ %more, %latch ]
  %before = {before}
{text}  br label %latch
latch:
  %more = {gather}
  %next = add {step} i64 %i, 1
  %again = icmp {test} i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  %result = phi {ty} [ 0, %entry ], [ %more, %latch ]
  ret {ty} %result
}}

declare {ty} @llvm.smax.{ty}({ty}, {ty})
declare {ty} @llvm.umin.{ty}({ty}, {ty})
declare {ty} @llvm.usub.sat.{ty}({ty}, {ty})
"#
        );
        Kernel { text, element: ty, reach, arguments }
    }
}
