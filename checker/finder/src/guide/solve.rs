//! Solves for one path: the cells with which a run goes as it did up to some decision, and then otherwise.
//!
//! The query stays small because only a few cells are variables: those that the decision depends on, and perhaps those
//! that share an earlier branch with them. All else, and each operation that has no term here, keeps its value.

use std::time::Instant;

use rustc_hash::FxHashSet;
use tv_parser::ir::{BinaryOp, IntPredicate};
use tv_solver::{Answer, Options, Solver};
use tv_term::{Bias, Evaluator, Term, Terms, work};

use super::code::{Code, Meaning};
use super::coverage::{Outcome, is_signed};
use super::graph::{Graph, Node, Op, Use};
use crate::input::{Cell, Kind};

const MOST_CELLS: usize = 24;
const MOST_TERMS: usize = 1_500;
const WORK: u64 = work::millis(3);
/// The first query keeps each cell below this, or below what it was.
const SMALL: u64 = 64;

pub(crate) struct Path<'a> {
    pub graph: &'a Graph,
    pub code: &'a Code,
    /// The index of the decision that is to go otherwise.
    pub decision: usize,
    /// Cells that share an earlier branch are variables too, and accesses may move.
    pub is_loose: bool,
}

struct Query<'t> {
    t: &'t Terms,
    /// By node. `None` for one that keeps its value.
    terms: Vec<Option<Term>>,
    facts: Vec<Term>,
}

impl Path<'_> {
    pub fn solve(&self, wanted: Outcome, deadline: Instant) -> Option<Vec<(Cell, u64)>> {
        let (graph, t) = (self.graph, Terms::new());
        let decision = graph.decisions[self.decision];
        let mut free = FxHashSet::default();
        self.add_cells(&decision.operands, &mut free);
        if self.is_loose {
            let depends = self.dependents(&free);
            for (value, _) in
                self.branches().rev().filter(|(value, _)| value.node.is_some_and(|it| depends[it as usize]))
            {
                self.add_cells(&[value], &mut free);
            }
        }
        let (mut query, mut cells) = (Query { t: &t, terms: Vec::new(), facts: Vec::new() }, Vec::new());
        let end = self.branches().map(|(value, _)| value).chain(decision.operands).filter_map(|it| it.node).max()?;
        work::spend(u64::from(end));
        for (index, node) in (0..=end).zip(&graph.nodes) {
            let term = match node.op {
                Op::Cell(cell) if free.contains(&index) => {
                    let variable = t.var(&format!("cell.{index}"), node.width, Bias::Small, 0);
                    cells.push((cell, variable, node.bits));
                    Some(variable)
                }
                _ => query.term(node, self.is_loose),
            };
            query.terms.push(term);
            if t.len() > MOST_TERMS {
                return None;
            }
        }
        for (value, width) in self.branches() {
            query.facts.push(t.eq(query.operand(value, width), t.int(width, value.bits)));
        }
        let goal = self.goal(&query, wanted);
        let is_small = |&(_, cell, bits): &(Cell, Term, u64)| match t.width(cell) {
            width @ 8.. => t.ule(cell, t.int(width, bits.max(SMALL))),
            _ => Term::TRUE,
        };
        let mut solver = Solver::new(&t, Options::default());
        let goals = [t.and(goal, t.all(cells.iter().map(is_small))), goal];
        let model = work::within(WORK, || {
            goals.into_iter().filter(|&goal| goal != Term::FALSE).find_map(|goal| {
                let Answer::Sat(model) = solver.check(&query.facts, &[goal], deadline) else { return None };
                Some(model)
            })
        })?;
        let mut values = Evaluator::new(&t, &model);
        cells.into_iter().map(|(cell, variable, _)| Some((cell, values.value(variable).to_u64()?))).collect()
    }

    /// What the earlier branches went by, with its width.
    fn branches(&self) -> impl DoubleEndedIterator<Item = (Use, u32)> {
        self.graph.decisions[..self.decision].iter().filter_map(|decision| {
            let inst = &self.code.insts[decision.place as usize];
            matches!(inst.meaning, Meaning::Branch | Meaning::Switch(_))
                .then_some((decision.operands[0], inst.operand_width))
        })
    }

    /// Adds the nearest of the integer cells that some values depend on.
    fn add_cells(&self, values: &[Use], cells: &mut FxHashSet<u32>) {
        let mut open: std::collections::VecDeque<u32> = values.iter().filter_map(|value| value.node).collect();
        let mut seen = FxHashSet::default();
        while let Some(index) = open.pop_front().filter(|_| cells.len() < MOST_CELLS && seen.len() < MOST_TERMS) {
            let node = &self.graph.nodes[index as usize];
            if let Op::Cell(Cell { kind: Kind::Int(_), .. }) = node.op {
                cells.insert(index);
            }
            open.extend(inputs(node).iter().filter_map(|arg| arg.node).filter(|&arg| seen.insert(arg)));
        }
        work::spend(seen.len() as u64);
    }

    /// For each node, whether it depends on one of these.
    fn dependents(&self, cells: &FxHashSet<u32>) -> Vec<bool> {
        let mut depends = Vec::new();
        for (index, node) in (0..).zip(&self.graph.nodes) {
            let inherits = inputs(node).iter().filter_map(|arg| arg.node).any(|arg| depends[arg as usize]);
            depends.push(inherits || matches!(node.op, Op::Cell(_)) && cells.contains(&index));
        }
        depends
    }

    fn goal(&self, query: &Query, wanted: Outcome) -> Term {
        let decision = self.graph.decisions[self.decision];
        let (t, inst) = (query.t, &self.code.insts[decision.place as usize]);
        let width = inst.operand_width;
        let [a, b] = decision.operands.map(|operand| query.operand(operand, width));
        match (wanted, &inst.meaning) {
            (Outcome::Value(bits), _) => t.eq(a, t.int(width, bits)),
            (Outcome::Often(way), _) => t.eq(a, t.bool(way)),
            (Outcome::Default, Meaning::Switch(cases)) => t.all(cases.iter().map(|&bits| t.ne(a, t.int(width, bits)))),
            (Outcome::Distance(by), &(Meaning::Compare(predicate) | Meaning::Pick(predicate))) => {
                let [low, high] = if by < 0 { [a, b] } else { [b, a] };
                let is_less = if is_signed(predicate) { t.slt(low, high) } else { t.ult(low, high) };
                let is_next = t.eq(t.add(low, t.one(width)), high);
                match by.abs() {
                    0 => t.eq(a, b),
                    1 => t.and(is_less, is_next),
                    _ => t.and(is_less, t.not(is_next)),
                }
            }
            _ => Term::FALSE,
        }
    }
}

/// The operands that a node's term is made of. A load of a constant gives what a callee could write there instead.
fn inputs(node: &Node) -> &[Use] {
    match node.op {
        Op::Load if node.args[0].node.is_none() => &node.args[2..],
        Op::Load => &node.args[..1],
        Op::Other => &[],
        _ => &node.args,
    }
}

impl Query<'_> {
    fn open(&self, value: Use) -> Option<Term> {
        self.terms[value.node? as usize]
    }

    fn operand(&self, value: Use, width: u32) -> Term {
        self.open(value).map_or_else(|| self.t.int(width, value.bits), |term| self.t.zext_or_trunc(term, width))
    }

    fn term(&mut self, node: &Node, may_move: bool) -> Option<Term> {
        let (t, [first, second, third], width) = (self.t, node.args, node.width);
        if let (Op::Load, false, Some(address)) = (node.op, may_move, self.open(second)) {
            self.facts.push(t.eq(address, t.int(t.width(address), second.bits)));
        }
        let open = inputs(node).iter().find_map(|&arg| self.open(arg))?;
        Some(match node.op {
            Op::Binary(op) => self.binary(op, self.operand(first, width), self.operand(second, width))?,
            Op::Compare(predicate, width) => {
                compare(t, predicate, self.operand(first, width), self.operand(second, width))
            }
            Op::Resize { from, is_signed: true } => t.sext_or_trunc(self.operand(first, from), width),
            Op::Select => t.ite(self.operand(first, 1), self.operand(second, width), self.operand(third, width)),
            _ => t.zext_or_trunc(open, width),
        })
    }

    fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        use BinaryOp::*;
        let (t, width) = (self.t, self.t.width(a));
        match op {
            Shl | LShr | AShr => self.facts.push(t.ule(b, t.int(width, u64::from(width) - 1))),
            UDiv | SDiv | URem | SRem => self.facts.push(t.not(t.is_zero(b))),
            _ => {}
        }
        let build = match op {
            Add => Terms::add,
            Sub => Terms::sub,
            Mul => Terms::mul,
            UDiv => Terms::udiv,
            SDiv => Terms::sdiv,
            URem => Terms::urem,
            SRem => Terms::srem,
            Shl => Terms::shl,
            LShr => Terms::lshr,
            AShr => Terms::ashr,
            And => Terms::and,
            Or => Terms::or,
            Xor => Terms::xor,
            _ => return None,
        };
        Some(build(t, a, b))
    }
}

fn compare(t: &Terms, predicate: IntPredicate, a: Term, b: Term) -> Term {
    use IntPredicate::*;
    let build = match predicate {
        Eq => Terms::eq,
        Ne => Terms::ne,
        Ugt => Terms::ugt,
        Uge => Terms::uge,
        Ult => Terms::ult,
        Ule => Terms::ule,
        Sgt => Terms::sgt,
        Sge => Terms::sge,
        Slt => Terms::slt,
        Sle => Terms::sle,
    };
    build(t, a, b)
}
