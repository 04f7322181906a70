//! Writes a random function, as text, one statement at a time.
//!
//! Control flow is structured, so the values in scope are a stack. Three habits make the functions worth checking:
//! operands favour values that nothing has used yet, and what is left over is folded into the result, so that a wrong
//! value shows; expressions and addresses recur, so that passes fire; and accesses stay within their objects, shifts
//! within their width and divisors off zero nearly always, so that most inputs are free of undefined behaviour.

mod arithmetic;
mod arrays;
mod calls;
mod control;
mod float;
mod internals;
mod memory;
mod parallel;
mod recipe;
mod values;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;

use super::{Dialect, Profile, USUAL_LAYOUT};
use internals::Internals;
use memory::Pointer;
use recipe::Recipe;
use values::{Ty, Val};

const AMDGPU: &str = "target datalayout = \"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-\
                      n32:64-S32-A5-G1\"\ntarget triple = \"amdgcn-amd-amdpal\"";
const X86: &str = "target datalayout = \"e-i64:64-n8:16:32:64-S128\"\ntarget triple = \"x86_64-unknown-linux-gnu\"";
const WAVE: &str = r#" convergent nounwind "target-cpu"="gfx1030" "target-features"="+wavefrontsize32""#;

struct Generator {
    rng: Rng,
    profile: Profile,
    dialect: Dialect,
    recipe: Recipe,
    /// The type of most values, and of the result.
    word: Ty,
    /// Whether flags such as `reassoc` occur. They leave few differences that can be refuted.
    permits_rewrites: bool,
    /// The globals, declarations and metadata that the body needs.
    needs: BTreeSet<String>,
    internals: Internals,
    params: Vec<String>,
    lines: Vec<String>,
    /// The label of the block that is being written.
    block: String,
    names: u32,
    /// The values that dominate the next instruction, and those of them that are pointers.
    values: Vec<Local>,
    pointers: Vec<Pointer>,
    /// The address of the latest access.
    last_access: Option<String>,
    /// How many branches, loops and tasks lie around the next instruction.
    depth: u32,
}

struct Local {
    val: Val,
    is_used: bool,
    /// The instruction that made it, if that can be done again.
    expression: Option<String>,
}

/// The heights of the stacks of values and pointers.
#[derive(Clone, Copy)]
struct Scope {
    values: usize,
    pointers: usize,
}

/// The module of `profile` for `seed`, whose function is called `name`.
pub(super) fn generate(profile: Profile, dialect: Dialect, name: &str, seed: u64) -> String {
    let (mut rng, recipe) = (Rng::with_seed(seed), Recipe::of(profile));
    let generator = Generator {
        word: super::pick(&mut rng, recipe.words),
        permits_rewrites: profile == Profile::Float && super::chance(&mut rng, 20),
        rng,
        profile,
        dialect,
        recipe,
        needs: BTreeSet::new(),
        internals: Internals::default(),
        params: Vec::new(),
        lines: Vec::new(),
        block: String::new(),
        names: 0,
        values: Vec::new(),
        pointers: Vec::new(),
        last_access: None,
        depth: 0,
    };
    generator.module(name)
}

impl Generator {
    fn module(mut self, name: &str) -> String {
        let is_big_endian = self.chance(30);
        let target = match self.profile {
            Profile::Lanes | Profile::AddressSpaces => AMDGPU,
            Profile::VectorLoops => X86,
            Profile::Memory if is_big_endian => "target datalayout = \"E-i64:64-n8:16:32:64\"",
            _ => &format!("target datalayout = \"{USUAL_LAYOUT}\""),
        };
        if self.profile == Profile::Modules {
            self.internals();
        }
        self.start_function();
        for name in &["%x", "%y", "%z"][..self.rng.u32(2..=3) as usize] {
            self.parameter(name, self.word);
        }
        if self.chance(40) {
            self.parameter("%c", self.word.with_bits(1));
        }
        self.objects();
        self.statements(self.recipe.length.clone());
        if let Some(centrepiece) = self.recipe.centrepiece {
            centrepiece(&mut self);
            self.statements(0..=2);
        }
        let function = self.finish_function("", name, if self.profile == Profile::Lanes { WAVE } else { "" });
        format!("{target}\n\n{}\n\n{}{function}", self.needs.iter().join("\n"), self.internals.definitions)
    }

    fn start_function(&mut self) {
        (self.params, self.lines, self.values, self.last_access) = Default::default();
        self.pointers.clone_from(&self.internals.globals);
        self.start_block("entry");
    }

    fn finish_function(&mut self, linkage: &str, name: &str, attributes: &str) -> String {
        self.ret();
        let (params, body) = (self.params.join(", "), self.lines.join("\n"));
        format!("define {linkage}{} @{name}({params}){attributes} {{\n{body}\n}}\n", self.word)
    }

    fn parameter(&mut self, name: &str, ty: Ty) {
        let is_defined = self.chance(self.recipe.noundef);
        self.params.push(format!("{ty}{} {name}", if is_defined { " noundef" } else { "" }));
        // A parameter that nothing uses need not be folded into the result.
        self.values.push(Local { val: Val { ty, text: name.into() }, is_used: true, expression: None });
    }

    fn statements(&mut self, count: RangeInclusive<u32>) {
        for _ in 0..self.rng.u32(count) {
            let nested = if self.depth == 0 || self.depth == 1 && self.chance(30) { self.recipe.nested } else { &[] };
            let choices = || self.recipe.simple.iter().chain(nested);
            let ticket = self.rng.u32(..choices().map(|(weight, _)| weight).sum::<u32>());
            let mut tickets = choices().flat_map(|&(weight, statement)| (0..weight).map(move |_| statement));
            let statement = tickets.nth(ticket as usize).expect("the ticket is below the sum of the weights");
            statement(self);
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        super::chance(&mut self.rng, percent)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        super::pick(&mut self.rng, items)
    }

    /// `text` with this probability, and else nothing.
    fn maybe(&mut self, percent: u32, text: &'static str) -> &'static str {
        if self.chance(percent) { text } else { "" }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn emit(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    fn start_block(&mut self, label: &str) {
        self.lines.push(format!("{label}:"));
        self.block = label.into();
    }

    /// Writes an instruction whose result later statements do not see.
    fn temporary(&mut self, ty: Ty, expression: &str) -> Val {
        let text = self.fresh("%v");
        self.emit(format!("{text} = {expression}"));
        Val { ty, text }
    }

    /// Writes an instruction, and puts its result in scope.
    fn define(&mut self, ty: Ty, expression: String) -> Val {
        let val = self.temporary(ty, &expression);
        let expression = (!expression.starts_with("phi")).then_some(expression);
        self.values.push(Local { val: val.clone(), is_used: false, expression });
        val
    }

    /// Declares a function, and gives the text of a call to it.
    fn call(&mut self, ret: impl std::fmt::Display, name: &str, args: &[Val], attributes: &str) -> String {
        let types = args.iter().map(|arg| arg.ty).join(", ");
        self.needs.insert(format!("declare {ret} @{name}({types}) {attributes}"));
        format!("call {ret} @{name}({})", args.iter().join(", "))
    }

    fn enter(&mut self) -> Scope {
        self.depth += 1;
        Scope { values: self.values.len(), pointers: self.pointers.len() }
    }

    fn leave(&mut self, scope: Scope) {
        self.depth -= 1;
        self.values.truncate(scope.values);
        self.pointers.truncate(scope.pointers);
    }

    /// Computes again what a value in scope already holds.
    fn repeat(&mut self) {
        let known = self.values.iter().filter_map(|local| Some((local.val.ty, local.expression.clone()?)));
        let known = known.collect_vec();
        if known.is_empty() {
            return self.binary();
        }
        let (ty, expression) = self.pick(&known);
        self.define(ty, expression);
    }
}
