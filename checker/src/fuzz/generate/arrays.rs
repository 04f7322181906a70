//! A loop over arrays, of the kind that vectorises.

use super::values::{Ty, Val};
use super::{Generator, Local};

/// Loop metadata that asks for two lanes, four lanes, and two vectors of two.
const HINTS: [&str; 7] = [
    "!0 = distinct !{!0, !3, !5}",
    "!1 = distinct !{!1, !4, !5}",
    "!2 = distinct !{!2, !3, !6}",
    "!3 = !{!\"llvm.loop.vectorize.width\", i32 2}",
    "!4 = !{!\"llvm.loop.vectorize.width\", i32 4}",
    "!5 = !{!\"llvm.loop.interleave.count\", i32 1}",
    "!6 = !{!\"llvm.loop.interleave.count\", i32 2}",
];

impl Generator {
    /// Each trip reads elements, computes, and then stores an element, adds to a reduction, or both.
    pub(super) fn array_loop(&mut self) {
        let ty = self.word;
        for name in ["%a", "%b"] {
            let unaliased = self.maybe(50, " noalias");
            self.params.push(format!("ptr{unaliased} noundef {name}"));
        }
        let count = self.pick(&["%n", "%n", "%n", "4", "7", "8", "9"]);
        let (start, before) = (self.operand(ty, 60), self.block.clone());
        if count == "%n" {
            self.params.push("i64 noundef %n".into());
        }
        let runs = self.temporary(Ty::Int(1), &format!("icmp sgt i64 {count}, 0"));
        self.emit(format!("br {runs}, label %loop, label %done"));

        self.start_block("loop");
        let (phis, scope) = (self.lines.len(), self.enter());
        for _ in 0..self.rng.u32(1..=2) {
            let element = self.element();
            self.define(ty, format!("load {ty}, {element}, align {}", ty.bytes()));
        }
        if self.chance(20) {
            self.define(ty, format!("trunc i64 %i to {ty}"));
        }
        self.statements(0..=2);
        let (val, reduces) = (self.gather(scope), self.chance(50));
        if !reduces || self.chance(30) {
            self.store_element(&val);
        }
        let total = if reduces { self.reduction(&val) } else { start.clone() };
        let flags = [self.maybe(60, " nuw"), self.maybe(60, " nsw")].concat();
        self.emit(format!("%next = add{flags} i64 %i, 1"));
        let predicate = self.pick(&["slt", "ult", "ne"]);
        let more = self.temporary(Ty::Int(1), &format!("icmp {predicate} i64 %next, {count}"));
        let hint = self.pick(&["", ", !llvm.loop !0", ", !llvm.loop !0", ", !llvm.loop !1", ", !llvm.loop !2"]);
        self.needs.extend(HINTS.map(String::from));
        self.emit(format!("br {more}, label %loop, label %done{hint}"));
        self.leave(scope);

        let (latch, first) = (self.block.clone(), format!("[ {}, %{before} ]", start.text));
        let both = format!("phi {ty} {first}, [ {}, %{latch} ]", total.text);
        self.lines.splice(phis..phis, reduces.then(|| format!("  %total = {both}")));
        self.lines.insert(phis, format!("  %i = phi i64 [ 0, %{before} ], [ %next, %{latch} ]"));
        self.start_block("done");
        let val = self.temporary(ty, &both);
        self.values.push(Local { val, is_used: false, expression: None });
    }

    /// The address of this trip's element of an array, or of one nearby.
    fn element(&mut self) -> Val {
        let index = match self.pick(&["", "", "", "", "add nsw i64 %i, 1", "add nsw i64 %i, 2", "shl nsw i64 %i, 1"]) {
            "" => "%i".into(),
            expression => self.temporary(Ty::Int(64), expression).text,
        };
        let array = self.pick(&["%a", "%b"]);
        self.temporary(Ty::Ptr(0), &format!("getelementptr inbounds {}, ptr {array}, i64 {index}", self.word))
    }

    fn store_element(&mut self, val: &Val) {
        let is_guarded = self.chance(25);
        if is_guarded {
            let condition = self.condition(Ty::Int(1));
            self.emit(format!("br {condition}, label %write, label %latch"));
            self.start_block("write");
        }
        let element = self.element();
        self.emit(format!("store {val}, {element}, align {}", val.ty.bytes()));
        if is_guarded {
            self.emit("br label %latch".into());
            self.start_block("latch");
        }
    }

    fn reduction(&mut self, val: &Val) -> Val {
        let total = Val { ty: val.ty, text: "%total".into() };
        let expression = match self.pick(&["add", "add", "add nsw", "sub", "xor", "or", "and", "umax", "smin", "any"]) {
            name @ ("umax" | "smin") => {
                self.call(val.ty, &format!("llvm.{name}.{}", val.ty.suffix()), &[total, val.clone()], "")
            }
            "any" => {
                let (condition, found) = (self.comparison(val.clone()), self.constant(val.ty));
                format!("select {condition}, {found}, {total}")
            }
            opcode => format!("{opcode} {total}, {}", val.text),
        };
        self.temporary(val.ty, &expression)
    }
}
