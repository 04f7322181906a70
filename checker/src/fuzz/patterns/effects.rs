//! Every sequence of two or three accesses, fences and calls, mostly on one address.

use fastrand::Rng;
use tv_parser::ir::{FloatType, Type};

use super::body::{Body, suffix, untyped};
use crate::fuzz::constants::{Constants, Role};
use crate::fuzz::promises::metadata_of;
use crate::fuzz::{Dialect, chance, pick};

#[derive(Clone, Copy)]
enum Effect {
    Load(Manner),
    Store(Manner),
    Modify,
    Exchange,
    Fence,
    /// A call with a result, to the function of this name and these attributes.
    Call(&'static str, &'static str),
    Fill,
    Copy,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Plain,
    Volatile,
    Atomic,
}

/// Plain accesses are listed several times, since most rewrites begin and end with one.
const EFFECTS: [Effect; 21] = [
    Effect::Load(Manner::Plain),
    Effect::Load(Manner::Plain),
    Effect::Load(Manner::Plain),
    Effect::Store(Manner::Plain),
    Effect::Store(Manner::Plain),
    Effect::Store(Manner::Plain),
    Effect::Load(Manner::Volatile),
    Effect::Store(Manner::Volatile),
    Effect::Load(Manner::Atomic),
    Effect::Store(Manner::Atomic),
    Effect::Modify,
    Effect::Exchange,
    Effect::Fence,
    Effect::Call("any", ""),
    Effect::Call("returns", "nounwind willreturn"),
    Effect::Call("reads", "nounwind willreturn memory(read)"),
    Effect::Call("may_stop", "memory(none)"),
    Effect::Call("writes_argument", "nounwind willreturn memory(argmem: write)"),
    Effect::Call("reads_argument", "memory(argmem: read)"),
    Effect::Fill,
    Effect::Copy,
];

const KINDS: u64 = EFFECTS.len() as u64;
pub(super) const SEQUENCES: u64 = KINDS * KINDS * (KINDS + 1);
const POINTER: Type = Type::Ptr(0);
/// Only the first is sure to hold what it begins with.
const INITIALISED: [(&str, &str); 3] =
    [("fixed", "constant"), ("variable", "global"), ("replaceable", "weak constant")];

struct Writer<'a> {
    rng: &'a mut Rng,
    body: Body,
    word: u32,
    /// The first is the usual one.
    addresses: Vec<String>,
    results: Vec<(Type, String)>,
}

pub(super) fn write(number: u64, dialect: Dialect, name: &str, rng: &mut Rng) -> String {
    let word = pick(rng, &[8, 16, 32, 32, 64]);
    let mut writer = Writer { rng, body: Body::new(), word, addresses: Vec::new(), results: Vec::new() };
    writer.choose_addresses();
    let digits = [number % KINDS, number / KINDS % KINDS, number / KINDS / KINDS];
    for &effect in digits.iter().filter_map(|&digit| EFFECTS.get(digit as usize)) {
        if chance(writer.rng, 8) { writer.conditional(effect) } else { writer.effect(effect) }
    }
    // What is left in a local shows only if it is read.
    if writer.addresses[0].starts_with("%v") && writer.rng.bool() {
        writer.effect(Effect::Load(Manner::Plain));
    }

    let Writer { mut body, mut results, rng, .. } = writer;
    results.retain(|_| chance(rng, 90));
    let (ty, mut total) = results.pop().unwrap_or((Type::Void, String::new()));
    for (other, result) in results {
        match other {
            Type::Int(_) if other == ty => total = body.define(&format!("add {ty} {total}, {result}")),
            _ => body.observe(&other, &result),
        }
    }
    body.finish(name, &ty, &total, dialect, rng)
}

impl Writer<'_> {
    fn choose_addresses(&mut self) {
        for nth in 0..2 {
            let address = match self.rng.u32(..11) {
                0..4 if nth == 1 => {
                    let offset = match chance(self.rng, 15) {
                        true => self.body.parameter(&Type::Int(64), 0),
                        false => pick(self.rng, &[1, self.word / 16, self.word / 8, self.word / 8 - 1]).to_string(),
                    };
                    self.body.define(&format!("getelementptr i8, ptr {}, i64 {offset}", self.addresses[0]))
                }
                0..7 => self.body.parameter(&POINTER, nth),
                7 | 8 => self.body.define("alloca [16 x i8], align 8"),
                9 => {
                    let (name, kind) = pick(self.rng, &INITIALISED);
                    self.body.needs.insert(format!("@{name} = {kind} [16 x i8] c\"0123456789abcde\\00\", align 8"));
                    format!("@{name}")
                }
                _ => {
                    self.body.needs.insert(format!("@table{nth} = external global [16 x i8], align 8"));
                    format!("@table{nth}")
                }
            };
            self.addresses.push(address);
        }
        if chance(self.rng, 25) {
            self.addresses.reverse();
        }
    }

    fn address(&mut self) -> String {
        self.addresses[usize::from(chance(self.rng, 25))].clone()
    }

    /// A constant, a parameter, or what was read before.
    fn value(&mut self, ty: &Type) -> String {
        match (self.rng.u32(..10), self.results.iter().rfind(|(other, _)| other == ty)) {
            (0..5, Some((_, result))) => result.clone(),
            (7.., _) => untyped(&Constants::default().draw(self.rng, ty, Role::Any)),
            _ => self.body.parameter(ty, self.rng.u32(..2) as usize),
        }
    }

    fn conditional(&mut self, effect: Effect) {
        let [then, join] = ["then", "join"].map(|stem| self.body.fresh(stem));
        let (test, from, before) = (self.body.parameter(&Type::Int(1), 0), self.body.block.clone(), self.results.len());
        self.body.emit(&format!("br i1 {test}, label %{then}, label %{join}"));
        self.body.start_block(&then);
        self.effect(effect);
        self.body.emit(&format!("br label %{join}"));
        self.body.start_block(&join);
        for (ty, result) in &mut self.results[before..] {
            *result = self.body.define(&format!("phi {ty} [ {result}, %{then} ], [ zeroinitializer, %{from} ]"));
        }
    }

    fn effect(&mut self, effect: Effect) {
        let others =
            [Type::Int(8), Type::Int(16), Type::Int(32), Type::Int(64), Type::Float(FloatType::Float), POINTER];
        let (word, at) = (Type::Int(self.word), self.address());
        let is_atomic = matches!(effect, Effect::Load(Manner::Atomic) | Effect::Store(Manner::Atomic));
        let ty = match self.rng.u32(..100) {
            0..3 if !is_atomic => pick(self.rng, &[Type::Int(1), Type::vector(Type::Int(8), self.word / 8)]),
            0..18 => pick(self.rng, &others),
            _ => word.clone(),
        };
        let mut manner = |manner, ordering| match manner {
            Manner::Plain => ("", "", pick(self.rng, &[1, 1, 1, 4])),
            Manner::Volatile => (" volatile", "", 1),
            Manner::Atomic => (" atomic", pick(self.rng, &[" unordered", " monotonic", ordering, " seq_cst"]), 8),
        };
        let (ty, expression) = match effect {
            Effect::Load(how) => {
                let (how, ordering, align) = manner(how, " acquire");
                let promise = chance(self.rng, 10).then(|| metadata_of(&ty, self.rng));
                let promise = promise.map(|it| format!(", !{} {}", it.kind, it.node)).unwrap_or_default();
                (ty.clone(), format!("load{how} {ty}, ptr {at}{ordering}, align {align}{promise}"))
            }
            Effect::Store(how) => {
                let (how, ordering, align) = manner(how, " release");
                (Type::Void, format!("store{how} {ty} {}, ptr {at}{ordering}, align {align}", self.value(&ty)))
            }
            Effect::Modify => {
                let op = pick(self.rng, &["xchg", "add", "sub", "and", "or", "xor", "nand", "umax", "min"]);
                let ordering = pick(self.rng, &["monotonic", "acquire", "release", "seq_cst"]);
                (word.clone(), format!("atomicrmw {op} ptr {at}, {word} {} {ordering}, align 8", self.value(&word)))
            }
            Effect::Exchange => {
                let orderings = pick(self.rng, &["monotonic monotonic", "acquire acquire", "seq_cst monotonic"]);
                let (old, new) = (self.value(&word), self.value(&word));
                let both =
                    self.body.define(&format!("cmpxchg ptr {at}, {word} {old}, {word} {new} {orderings}, align 8"));
                let (field, ty) = pick(self.rng, &[(0, word.clone()), (1, Type::Int(1))]);
                (ty, format!("extractvalue {{ {word}, i1 }} {both}, {field}"))
            }
            Effect::Fence => (Type::Void, format!("fence {}", pick(self.rng, &["acquire", "release", "seq_cst"]))),
            Effect::Call(name, attributes) => {
                let callee = format!("{word} @{name}.{}", suffix(&word));
                let (name, types, args) = match name.ends_with("argument") || self.rng.bool() {
                    true => (format!("{callee}.p0"), "ptr", format!("ptr {at}")),
                    false => (callee, "", String::new()),
                };
                self.body.needs.insert(format!("declare {name}({types}) {attributes}"));
                (word, format!("call {name}({args})"))
            }
            Effect::Fill | Effect::Copy => {
                let (name, of, from) = match effect {
                    Effect::Fill => ("memset.p0", "i8", self.value(&Type::Int(8))),
                    _ => {
                        let other = self.addresses.iter().find(|other| **other != at).unwrap_or(&at).clone();
                        (pick(self.rng, &["memcpy.p0.p0", "memmove.p0.p0"]), "ptr", other)
                    }
                };
                let length = match chance(self.rng, 10) {
                    true => self.body.parameter(&Type::Int(64), 0),
                    false => pick(self.rng, &[0, 1, 3, 8, self.word / 8, self.word / 8, self.word / 8]).to_string(),
                };
                let is_volatile = chance(self.rng, 10);
                self.body.needs.insert(format!("declare void @llvm.{name}.i64(ptr, {of}, i64, i1)"));
                (
                    Type::Void,
                    format!("call void @llvm.{name}.i64(ptr {at}, {of} {from}, i64 {length}, i1 {is_volatile})"),
                )
            }
        };
        match ty {
            Type::Void => self.body.emit(&expression),
            _ => self.results.push((ty, self.body.define(&expression))),
        }
    }
}
