//! Branches, loops and returns.

use itertools::Itertools;

use super::memory::Pointer;
use super::values::{Ty, Val};
use super::{Generator, Local, Scope};
use crate::fuzz::Profile;
use crate::fuzz::constants::edge_constant;

/// What one edge brings to a join.
struct Edge {
    from: String,
    val: Val,
    pointer: Option<Pointer>,
}

impl Generator {
    pub(super) fn ret(&mut self) {
        let result = self.gather(Scope { values: 0, pointers: 0 });
        self.emit(format!("ret {result}"));
    }

    /// A call that shows a value to the environment.
    pub(super) fn observe(&mut self) {
        let val = self.operand(self.word, 20);
        let call = self.call("void", &format!("use.{}", val.ty.suffix()), &[val], "");
        self.emit(call);
    }

    /// A diamond or a triangle.
    pub(super) fn branch(&mut self) {
        let condition = self.condition(Ty::Int(1));
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.fresh(stem));
        let (mut edges, mut arms) = (Vec::new(), vec![then]);
        if self.chance(55) {
            arms.push(otherwise);
        } else {
            let val = self.operand(self.word, 35);
            edges.push(self.edge(val));
        }
        self.emit(format!("br {condition}, label %{}, label %{}", arms[0], arms.get(1).unwrap_or(&join)));
        self.arms(&arms, edges, &join);
    }

    pub(super) fn switch(&mut self) {
        let val = self.variable(self.word);
        let bits = val.ty.bits();
        let first = edge_constant(&mut self.rng, bits - 1);
        let cases = [first, first + 1, edge_constant(&mut self.rng, bits), 0].into_iter().unique().collect_vec();
        let arms = (0..self.rng.u32(2..=3)).map(|_| self.fresh("case")).collect_vec();
        let targets = arms[1..].iter().cycle();
        let table = cases.iter().zip(targets).map(|(case, arm)| format!("{} {case}, label %{arm}", val.ty)).join(" ");
        self.emit(format!("switch {val}, label %{} [ {table} ]", arms[0]));
        let join = self.fresh("join");
        self.arms(&arms, Vec::new(), &join);
    }

    /// An early return.
    pub(super) fn guard(&mut self) {
        let condition = self.condition(Ty::Int(1));
        let [exit, rest] = ["exit", "rest"].map(|stem| self.fresh(stem));
        self.emit(format!("br {condition}, label %{exit}, label %{rest}"));
        self.start_block(&exit);
        let scope = self.enter();
        self.statements(0..=1);
        let result = self.gather(scope);
        self.emit(format!("ret {result}"));
        self.leave(scope);
        self.start_block(&rest);
    }

    fn edge(&mut self, val: Val) -> Edge {
        Edge { pointer: self.generic_pointer(), from: self.block.clone(), val }
    }

    /// Writes the blocks `labels`, and their join with its phis.
    fn arms(&mut self, labels: &[String], mut edges: Vec<Edge>, join: &str) {
        // Arms that begin alike are what hoisting and sinking look for.
        let mut opening: Option<(Ty, String)> = None;
        for label in labels {
            self.start_block(label);
            let (scope, first_line) = (self.enter(), self.lines.len());
            if let Some((ty, expression)) = opening.take().filter(|_| self.chance(35)) {
                self.define(ty, expression);
            }
            self.statements(0..=2);
            let opens = |local: &&Local| self.lines[first_line].starts_with(&format!("  {} =", local.val.text));
            let first = self.values.get(scope.values).filter(opens);
            opening = first.and_then(|local| Some((local.val.ty, local.expression.clone()?)));
            let val = self.gather(scope);
            edges.push(self.edge(val));
            self.emit(format!("br label %{join}"));
            self.leave(scope);
        }
        self.start_block(join);
        let incoming = edges.iter().map(|edge| format!("[ {}, %{} ]", edge.val.text, edge.from)).join(", ");
        self.define(self.word, format!("phi {} {incoming}", self.word));

        let pointers: Option<Vec<_>> = edges.into_iter().map(|edge| Some((edge.pointer?, edge.from))).collect();
        let odds = if self.profile == Profile::AddressSpaces { 80 } else { 25 };
        if let Some(pointers) = pointers.filter(|_| self.chance(odds)) {
            let incoming = pointers.iter().map(|(pointer, from)| format!("[ {}, %{from} ]", pointer.val.text));
            let phi = format!("phi ptr {}", incoming.format(", "));
            self.merge_pointers(&phi, pointers.iter().map(|(pointer, _)| pointer));
        }
    }

    /// A loop with a counter and an accumulator, tested at its top or at its bottom. Most run only a few trips.
    pub(super) fn counted_loop(&mut self) {
        let ty = self.word;
        let limit = match self.rng.u32(..10) {
            0..4 => Val::int(ty.bits(), self.rng.i64(1..=4)),
            4..8 => {
                let count = self.variable(ty);
                self.temporary(ty, &format!("and {count}, 3"))
            }
            _ => self.variable(ty),
        };
        let start = self.operand(ty, 50);
        let [header, body, exit] = ["loop", "body", "done"].map(|stem| self.fresh(stem));
        let (preheader, is_rotated) = (self.block.clone(), self.chance(55));
        let (predicate, flags) =
            (self.pick(&["ult", "slt"]), [self.maybe(40, " nuw"), self.maybe(40, " nsw")].concat());
        self.emit(format!("br label %{header}"));

        self.start_block(&header);
        let phis = self.lines.len();
        let [counter, total] = ["%i", "%total"].map(|stem| Val { ty, text: self.fresh(stem) });
        self.values.push(Local { val: counter.clone(), is_used: true, expression: None });
        let test = |this: &mut Self, count: &Val, again: &str| {
            let more = this.temporary(Ty::Int(1), &format!("icmp {predicate} {count}, {}", limit.text));
            this.emit(format!("br {more}, label %{again}, label %{exit}"));
        };
        if !is_rotated {
            test(self, &counter, &body);
            self.start_block(&body);
        }
        let scope = self.enter();
        self.values.push(Local { val: total.clone(), is_used: false, expression: None });
        self.statements(1..=3);
        let next_total = self.gather(scope);
        let next = self.temporary(ty, &format!("add{flags} {counter}, 1"));
        if is_rotated {
            test(self, &next, &header)
        } else {
            self.emit(format!("br label %{header}"))
        }
        self.leave(scope);

        for (phi, first, later) in [(&total, start.text.as_str(), &next_total), (&counter, "0", &next)] {
            let incoming = format!("[ {first}, %{preheader} ], [ {}, %{} ]", later.text, self.block);
            self.lines.insert(phis, format!("  {} = phi {ty} {incoming}", phi.text));
        }
        self.start_block(&exit);
        self.values.push(Local { val: if is_rotated { next_total } else { total }, is_used: false, expression: None });
    }
}
