//! The internal functions and globals of a module, and calls to those functions.

use itertools::Itertools;

use super::Generator;
use super::memory::Pointer;
use super::values::{Ty, Val};

/// What the functions of one module share.
#[derive(Default)]
pub(super) struct Internals {
    pub globals: Vec<Pointer>,
    /// Each takes two values of the usual type, and a pointer to one.
    functions: Vec<String>,
    pub definitions: String,
}

impl Generator {
    /// Writes the internal globals, and functions each of which may call those before it.
    pub(super) fn internals(&mut self) {
        let word = self.word;
        for index in 0..self.rng.u32(1..=2) {
            let (text, initial) = (format!("@state{index}"), self.constant(word));
            self.needs.insert(format!("{text} = internal global {initial}, align {}", word.bytes()));
            let val = Val { ty: Ty::Ptr(0), text };
            self.internals.globals.push(Pointer { val, room: word.bytes(), align: word.bytes() });
        }
        for index in 0..self.rng.u32(1..=3) {
            self.start_function();
            ["%x", "%y"].into_iter().for_each(|name| self.parameter(name, word));
            let passing = self.pick(&["", "", "", " noundef", " noalias"]);
            let passing = if self.chance(10) { format!(" byval({word})") } else { passing.into() };
            self.params.push(format!("ptr{passing} %p"));
            self.pointers.push(Pointer {
                val: Val { ty: Ty::Ptr(0), text: "%p".into() },
                room: word.bytes(),
                align: 1,
            });
            self.statements(1..=3);
            let (name, attributes) = (format!("helper{index}"), self.maybe(25, " noinline"));
            let definition = self.finish_function("internal ", &name, attributes);
            self.internals.definitions += &definition;
            self.internals.functions.push(name);
        }
    }

    pub(super) fn internal_call(&mut self) {
        if self.internals.functions.is_empty() {
            return self.binary();
        }
        let name = self.pick(&self.internals.functions.clone());
        let args = [self.operand(self.word, 25), self.operand(self.word, 55), self.pointer(self.word.bytes()).val];
        let by_value = format!("ptr byval({}) %p", self.word);
        let header = self.internals.definitions.lines().find(|line| line.contains(&format!("@{name}(")));
        let mut args = args.iter().join(", ");
        if header.is_some_and(|header| header.contains(&by_value)) {
            args = args.replace("ptr ", by_value.trim_end_matches("%p"));
        }
        self.define(self.word, format!("call {} @{name}({args})", self.word));
    }
}
