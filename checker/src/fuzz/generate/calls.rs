//! Calls to unknown functions with attributes, and to the C library.

use super::values::{Ty, Val};
use super::{Dialect, Generator};

/// A callee's name stands for its attributes, so that the name means the same in every function.
const CALLEES: [(&str, &str); 12] = [
    ("any", ""),
    ("total", "nounwind willreturn"),
    ("pure", "nounwind willreturn memory(none)"),
    ("cheap", "nounwind willreturn speculatable memory(none)"),
    ("may_loop", "nounwind memory(none)"),
    ("may_throw", "willreturn memory(none)"),
    ("reader", "nounwind willreturn memory(read)"),
    ("slow_reader", "memory(read)"),
    ("local_reader", "nounwind willreturn memory(argmem: read)"),
    ("local_writer", "nounwind willreturn memory(argmem: write)"),
    ("local", "nounwind nofree nosync memory(argmem: readwrite)"),
    ("hidden", "nounwind willreturn memory(inaccessiblemem: readwrite)"),
];

impl Generator {
    pub(super) fn attributed_call(&mut self) {
        let ((name, attributes), word) = (self.pick(&CALLEES), self.word);
        let (val, pointer) = (self.operand(word, 20), self.pointer(1));
        let callee = format!("{word} @{name}.{}", word.suffix());
        self.needs.insert(format!("declare {callee}({word}, ptr) {attributes}"));

        let on_value = [self.maybe(20, " noundef"), self.maybe(6, " returned")].concat();
        let uncaptured = if self.dialect == Dialect::Current { self.maybe(25, " captures(none)") } else { "" };
        let access = self.pick(&["", "", "", "", "", " readonly", " writeonly", " readnone"]);
        let on_pointer =
            [self.maybe(15, " nonnull"), self.maybe(10, " dereferenceable(1)"), uncaptured, access].concat();
        let range = if self.dialect > Dialect::Llvm16 && self.chance(15) {
            format!(" range({word} 0, 8)")
        } else {
            String::new()
        };
        let (on_result, on_call) = (self.maybe(20, " noundef"), self.maybe(10, " nounwind"));
        let args = format!("{word}{on_value} {}, ptr{on_pointer} {}", val.text, pointer.val.text);
        self.define(word, format!("call{on_result}{range} {callee}({args}){on_call}"));
        self.sometimes_ignore();
    }

    /// A result that is dropped makes its call look dead.
    fn sometimes_ignore(&mut self) {
        if self.chance(20) {
            self.values.pop();
        }
    }

    pub(super) fn assume(&mut self) {
        let condition = self.condition(Ty::Int(1));
        let call = self.call("void", "llvm.assume", &[condition], "");
        self.emit(call);
    }

    pub(super) fn library_call(&mut self) {
        let (first, second) = (self.pointer(1), self.pointer(1));
        let length = Val::int(64, self.pick(&[0, 1, 2, 4]).min(first.room).min(second.room).into());
        let (ty, name, args) = match self.rng.u32(..5) {
            0 => (Ty::Int(32), self.pick(&["abs", "ffs", "isdigit", "toascii"]), vec![self.variable(Ty::Int(32))]),
            1 => (Ty::Int(32), self.pick(&["memcmp", "bcmp", "strncmp"]), vec![first.val, second.val, length]),
            2 => (Ty::Int(64), "strlen", vec![first.val]),
            _ => {
                let (name, arity) = self.pick(&[("malloc", 1), ("calloc", 2)]);
                let call = self.call("ptr", name, &[Val::int(64, 8), Val::int(64, 1)][..arity], "");
                let (block, val) = (self.temporary(Ty::Ptr(0), &call), self.operand(self.word, 30));
                if name == "malloc" || self.chance(50) {
                    self.emit(format!("store {val}, {block}, align 1"));
                }
                self.statements(0..=1);
                let loaded = self.temporary(self.word, &format!("load {}, {block}, align 1", self.word));
                let call = self.call("void", "free", &[block], "");
                self.emit(call);
                self.define(self.word, format!("freeze {loaded}"));
                return;
            }
        };
        let call = self.call(ty, name, &args, "");
        self.define(ty, call);
        self.sometimes_ignore();
    }
}
