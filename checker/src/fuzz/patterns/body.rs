//! The text of a small function, while it is written.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{Operand, Type};

use crate::fuzz::promises::attribute_of;
use crate::fuzz::{Dialect, USUAL_LAYOUT, chance};

pub(super) struct Body {
    /// The declarations and globals.
    pub needs: BTreeSet<String>,
    /// The label of the block that is being written.
    pub block: String,
    params: Vec<(Type, String)>,
    lines: String,
    names: u32,
}

impl Body {
    pub fn new() -> Body {
        Body { needs: BTreeSet::new(), block: "entry".into(), params: Vec::new(), lines: String::new(), names: 0 }
    }

    pub fn parameters_of(&self, ty: &Type) -> usize {
        self.params.iter().filter(|(other, _)| other == ty).count()
    }

    /// The Nth parameter of this type, which is added if need be.
    pub fn parameter(&mut self, ty: &Type, nth: usize) -> String {
        loop {
            if let Some((_, name)) = self.params.iter().filter(|(other, _)| other == ty).nth(nth) {
                return name.clone();
            }
            let count = self.params.len();
            let name = "xyzabcde".get(count..=count).map_or_else(|| format!("%x{count}"), |name| format!("%{name}"));
            self.params.push((ty.clone(), name));
        }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn emit(&mut self, instruction: &str) {
        self.lines.extend(["  ", instruction, "\n"]);
    }

    pub fn define(&mut self, expression: &str) -> String {
        let name = self.fresh("%v");
        self.lines.extend(["  ", &name, " = ", expression, "\n"]);
        name
    }

    pub fn start_block(&mut self, label: &str) {
        self.lines.extend([label, ":\n"]);
        self.block = label.into();
    }

    /// Shows a value to the environment.
    pub fn observe(&mut self, ty: &Type, value: &str) {
        let callee = format!("void @use.{}", suffix(ty));
        self.emit(&format!("call {callee}({ty} {value})"));
        self.needs.insert(format!("declare {callee}({ty})"));
    }

    /// The module, whose function ends by returning `result`.
    pub fn finish(self, name: &str, ty: &Type, result: &str, dialect: Dialect, rng: &mut Rng) -> String {
        let mut text = format!("target datalayout = \"{USUAL_LAYOUT}\"\n");
        self.needs.iter().for_each(|line| text.extend([line, "\n"]));
        let noundef = if rng.bool() { 100 } else { 30 };
        let param = |(ty, name): &(Type, String)| {
            let percent = match ty.scalar() {
                Type::Ptr(_) => 35,
                Type::Float(_) => 8,
                _ => 2,
            };
            let promise = chance(rng, percent).then(|| attribute_of(ty, dialect, rng)).flatten();
            let promise = promise.map(|attribute| format!(" {attribute}")).unwrap_or_default();
            format!("{ty}{promise}{} {name}", if chance(rng, noundef) { " noundef" } else { "" })
        };
        let params = self.params.iter().map(param).join(", ");
        let _ = write!(text, "define {ty} @{name}({params}) {{\nentry:\n{}  ret {ty} {result}\n}}\n", self.lines);
        text
    }
}

/// As the name of an overloaded intrinsic spells a type.
pub(in crate::fuzz) fn suffix(ty: &Type) -> String {
    match ty {
        Type::Vector(vector) => format!("v{}{}", vector.len, suffix(&vector.element)),
        Type::Struct(_) => "struct".into(),
        Type::Float(format) => format!("f{}", format.bits()),
        Type::Ptr(space) => format!("p{space}"),
        _ => ty.to_string(),
    }
}

/// The text of a constant, without its type.
pub(in crate::fuzz) fn untyped(constant: &Operand) -> String {
    constant.to_string().split_off(constant.ty.to_string().len() + 1)
}
