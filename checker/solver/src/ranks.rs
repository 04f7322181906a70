//! The order of the input bits in a decision diagram.
//!
//! Bits that meet in a sum, a comparison or a choice should be neighbours. Words that never meet should be kept
//! apart, so that the sizes of their diagrams add and do not multiply. Bits that steer stand above all data.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_term::Op;

use crate::program::{Program, Slot};

/// The ranks of one group of words.
const BAND: i64 = 1 << 32;
const STEERING: i64 = i64::MAX / 2;

/// Groups of words, each word with the position of its lowest bit relative to the others'.
#[derive(Default)]
struct Groups {
    /// A word's parent, and how far above the parent's lowest bit its own is.
    parents: FxHashMap<Slot, (Slot, i64)>,
}

impl Groups {
    fn find(&mut self, word: Slot) -> (Slot, i64) {
        let (mut root, mut offset) = (word, 0);
        while let Some(&(parent, step)) = self.parents.get(&root) {
            (root, offset) = (parent, offset + step);
        }
        if root != word {
            self.parents.insert(word, (root, offset));
        }
        (root, offset)
    }

    /// Puts `a` this far above `b`, unless they are placed already.
    fn align(&mut self, a: Slot, b: Slot, distance: i64) {
        let ((root_a, offset_a), (root_b, offset_b)) = (self.find(a), self.find(b));
        let between = offset_b + distance - offset_a;
        if root_a < root_b {
            self.parents.insert(root_a, (root_b, between));
        } else if root_b < root_a {
            self.parents.insert(root_b, (root_a, -between));
        }
    }
}

/// The rank of the lowest bit of each term that is not open, under the roots.
pub fn ranks(program: &Program, roots: &[Slot], is_open: impl Fn(Slot) -> bool) -> Vec<(Slot, i64)> {
    let (mut groups, mut leaves, mut amounts) = (Groups::default(), Vec::new(), Vec::new());
    let (mut stack, mut seen) = (roots.to_vec(), vec![false; program.len()]);
    while let Some(slot) = stack.pop() {
        let (step, operands) = (&program.steps[slot], program.operands(slot));
        if step.op == Op::Const || std::mem::replace(&mut seen[slot], true) {
            continue;
        }
        if !is_open(slot) {
            leaves.push(slot);
            continue;
        }
        stack.extend(operands);
        let mut position = i64::from(step.width);
        let mut words = SmallVec::<[(Slot, i64); 4]>::new();
        for (index, &operand) in operands.iter().enumerate() {
            position -= i64::from(program.steps[operand].width);
            match step.op {
                _ if program.steps[operand].op == Op::Const || program.steps[operand].width == 1 => {}
                Op::Shl | Op::LShr | Op::AShr if index == 1 => amounts.push(operand),
                Op::Concat => words.push((operand, position)),
                Op::Extract(low) => words.push((operand, -i64::from(low))),
                Op::Mul if program.steps[operands[0]].op == Op::Const => {
                    words.push((operand, program.values[operands[0]].trailing_zeros().into()));
                }
                _ => words.push((operand, 0)),
            }
        }
        if let Some(anchor) = if step.width > 1 { Some(slot) } else { words.first().map(|word| word.0) } {
            words.iter().for_each(|&(word, distance)| groups.align(word, anchor, distance));
        }
    }
    let steering: Vec<Slot> = amounts.into_iter().map(|amount| groups.find(amount).0).collect();
    let rank = |leaf: Slot| match groups.find(leaf) {
        _ if program.steps[leaf].width == 1 => (leaf, STEERING + BAND + leaf as i64),
        (root, offset) if steering.contains(&root) => (leaf, STEERING + offset),
        (root, offset) => (leaf, offset - root as i64 * BAND),
    };
    leaves.into_iter().map(rank).collect()
}
