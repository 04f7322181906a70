//! A control-flow graph as SVG, with one run's path marked.
//!
//! Blocks lie in rows by their longest distance from the entry. An edge that skips rows or goes back passes through a
//! slot of its own in each row between, so that it crosses no block.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_engine::{Note, Place, Run, Side};
use tv_parser::ir::Function;

use super::listing::labels_in;
use crate::report::markup::escape;
use crate::report::text::shortened;

const MOST_BLOCKS: usize = 200;
const ROW: f32 = 58.0;
const HEIGHT: f32 = 26.0;
const GAP: f32 = 20.0;
const CHARACTER: f32 = 7.4;

type Edge = (usize, usize);

/// A block, or the passage of an edge through a row.
struct Slot {
    row: usize,
    width: f32,
    /// The slots in the row above that lead here.
    above: Vec<usize>,
    x: f32,
}

pub(super) fn svg(function: &Function, run: &Run, labels: &[Note], side: Side) -> String {
    let blocks = &function.blocks;
    if blocks.len() > MOST_BLOCKS {
        return format!("<p class=\"note\">{} blocks are too many to draw.</p>", blocks.len());
    }
    let targets =
        |block: &tv_parser::ir::Block| block.insts.last().map(|inst| inst.op.successors()).unwrap_or_default();
    let successors =
        blocks.iter().map(|block| targets(block).iter().map(|to| to.0 as usize).unique().collect_vec()).collect_vec();
    let names = blocks.iter().map(|block| shortened(&block.name, 24)).collect_vec();
    let slot = |(row, name): (usize, &String)| Slot {
        row,
        width: name.chars().count() as f32 * CHARACTER + 20.0,
        above: Vec::new(),
        x: 0.0,
    };
    let mut slots = rows(&successors).into_iter().zip(&names).map(slot).collect_vec();
    let edges = successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
    let routes = edges.map(|edge| (edge, route(&mut slots, edge))).collect_vec();
    let width = arrange(&mut slots);

    let (visited, taken) = path(function, run);
    let mut body = String::new();
    for (edge, route) in routes.iter().sorted_by_key(|(edge, _)| taken.contains(edge)) {
        body += &arrow(&slots, *edge, route, if taken.contains(edge) { "edge taken" } else { "edge" });
    }
    for (index, block) in blocks.iter().enumerate() {
        let places = block.insts.iter().map(|inst| Place { side, start: inst.span.start, end: inst.span.end });
        let class = match places.flat_map(|place| labels_in(labels, place)).map(|(index, _)| index).min() {
            Some(0) => "node primary",
            _ if visited.contains(&index) => "node taken",
            _ => "node",
        };
        let (Slot { x, width, .. }, y) = (&slots[index], top(&slots[index]));
        body += &format!(
            "<g class=\"{class}\"><title>{}</title><rect x=\"{:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{HEIGHT}\" rx=\"5\"/>\
             <text x=\"{x:.1}\" y=\"{}\">{}</text></g>\n",
            escape(&block.name),
            x - width / 2.0,
            y + 17.0,
            escape(&names[index]),
        );
    }
    let height = slots.iter().map(top).fold(0.0, f32::max) + HEIGHT + 4.0;
    format!(
        "<svg role=\"img\" aria-label=\"control-flow graph\" width=\"{width:.0}\" height=\"{height:.0}\">\n{body}</svg>"
    )
}

fn top(slot: &Slot) -> f32 {
    slot.row as f32 * ROW + 4.0
}

/// The blocks that the run enters, and the edges that it takes.
fn path(function: &Function, run: &Run) -> (FxHashSet<usize>, FxHashSet<Edge>) {
    let mut block_at = FxHashMap::default();
    for (index, block) in function.blocks.iter().enumerate() {
        block_at.extend(block.insts.iter().map(|inst| (inst.span.start, (index, inst.op.is_terminator()))));
    }
    let steps = || run.steps.iter().filter_map(|step| block_at.get(&step.place.start).copied());
    let jumps = steps().tuple_windows().filter(|((from, leaves), (to, _))| *leaves || from != to);
    (steps().map(|(block, _)| block).collect(), jumps.map(|((from, _), (to, _))| (from, to)).collect())
}

/// Each block's longest distance from a root, leaving out the edges that close a cycle.
fn rows(successors: &[Vec<usize>]) -> Vec<usize> {
    fn visit(block: usize, successors: &[Vec<usize>], seen: &mut [bool], postorder: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[block], true) {
            successors[block].iter().for_each(|&next| visit(next, successors, seen, postorder));
            postorder.push(block);
        }
    }
    let count = successors.len();
    let (mut seen, mut postorder) = (vec![false; count], Vec::new());
    (0..count).for_each(|root| visit(root, successors, &mut seen, &mut postorder));

    let (mut rows, mut placed) = (vec![0; count], vec![false; count]);
    for &block in postorder.iter().rev() {
        placed[block] = true;
        for &next in successors[block].iter().filter(|&&next| !placed[next]) {
            rows[next] = rows[next].max(rows[block] + 1);
        }
    }
    rows
}

/// The slots of an edge from top to bottom, whichever way it points. Those between its ends are added.
fn route(slots: &mut Vec<Slot>, (from, to): Edge) -> Vec<usize> {
    let (upper, lower) = if slots[from].row <= slots[to].row { (from, to) } else { (to, from) };
    let mut route = vec![upper];
    for row in slots[upper].row + 1..slots[lower].row {
        slots.push(Slot { row, width: 0.0, above: vec![route[route.len() - 1]], x: 0.0 });
        route.push(slots.len() - 1);
    }
    if upper != lower {
        slots[lower].above.push(route[route.len() - 1]);
    }
    route.push(lower);
    route
}

/// Orders each row by the mean position of what leads into it, and centres it. Returns the width.
fn arrange(slots: &mut [Slot]) -> f32 {
    let rows = (0..slots.len()).into_group_map_by(|&slot| slots[slot].row);
    let row_width = |slots: &[Slot], row: &[usize]| row.iter().map(|&slot| slots[slot].width + GAP).sum::<f32>();
    let width = rows.values().map(|row| row_width(slots, row)).fold(0.0, f32::max) + 3.0 * GAP;
    for (_, mut row) in rows.into_iter().sorted() {
        let pull =
            |slot: &Slot| slot.above.iter().map(|&above| slots[above].x).sum::<f32>() / slot.above.len().max(1) as f32;
        row.sort_by(|&a, &b| pull(&slots[a]).total_cmp(&pull(&slots[b])));
        let mut x = (width - row_width(slots, &row)) / 2.0;
        for slot in row {
            slots[slot].x = x + (slots[slot].width + GAP) / 2.0;
            x += slots[slot].width + GAP;
        }
    }
    width
}

fn arrow(slots: &[Slot], (from, to): Edge, route: &[usize], class: &str) -> String {
    let (curve, head) = if from == to {
        let (x, y) = (slots[from].x + slots[from].width / 2.0, top(&slots[from]));
        (format!("M{x:.1} {} c24 10 24 -22 6 -12", y + 19.0), format!("M{x:.1} {} l8 -5 v8 z", y + 8.0))
    } else {
        let goes_back = route[0] == to;
        // Beside the edge that it answers, not on top of it.
        let x = |slot: usize| slots[slot].x + if goes_back && (slot == from || slot == to) { 10.0 } else { 0.0 };
        let (first, last) = (route[0], route[route.len() - 1]);
        let mut curve = format!("M{:.1} {}", x(first), top(&slots[first]) + HEIGHT);
        for (&upper, &lower) in route.iter().tuple_windows() {
            let y = top(&slots[lower]);
            let bend = y - (ROW - HEIGHT) / 2.0 - if goes_back { 0.0 } else { 4.0 };
            curve += &format!(" C{:.1} {bend} {1:.1} {bend} {1:.1} {2}", x(upper), x(lower), y - 5.0);
            curve += &format!(" V{}", if lower == last { y } else { y + HEIGHT });
        }
        let head = match goes_back {
            true => format!("M{:.1} {} l4 8 h-8 z", x(first), top(&slots[first]) + HEIGHT),
            false => format!("M{:.1} {} l4 -8 h-8 z", x(last), top(&slots[last])),
        };
        (curve, head)
    };
    format!("<g class=\"{class}\"><path class=\"curve\" d=\"{curve}\"/><path class=\"head\" d=\"{head}\"/></g>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_lies_below_all_that_lead_to_it_but_for_loops() {
        // 0 -> 1 -> 2 -> 3, with a short cut from 0 to 3 and a loop from 2 to 1.
        assert_eq!(rows(&[vec![3, 1], vec![2], vec![1, 3], vec![]]), [0, 1, 2, 3]);
    }
}
