//! Concrete runs that go round loops far more often than unrolling can.
//!
//! They can only refute. Each pins every input, so the executor follows one path on each side.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{Op, Type};
use tv_semantics::Setup;
use tv_term::{Bits, Model, Term};

use super::confirm;
use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::joint::Joint;
use crate::outcome::{Counterexample, Side};
use crate::search::Runs;

/// The counts that are tried: past 2^5, 2^8 and 2^10.
const COUNTS: [u64; 3] = [45, 300, 1100];
/// The largest of the functions' own constants that is tried as a count.
const MAX_COUNT: u64 = 5_000;
/// The instructions that one side may execute in one run, and that all runs may execute together.
const FUEL: u64 = 60_000;
const TOTAL_FUEL: u64 = 150_000;
/// How many bytes of each write are compared.
const MAX_COMPARED: u64 = 16;
/// The address of the first pointer argument, and the distance between those that are apart.
const PAGE: u64 = 1 << 16;

/// How the arguments of a run relate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// Each integer is the count, and each pointer has a buffer of its own.
    Apart,
    /// Only one integer is the count, and the others are small.
    Only(usize),
    /// Each pointer is this far after the one before it.
    Overlapping(u64),
    /// Each pointer is the end of the buffer that the one before it starts.
    Ends,
}

/// Looks for a difference in runs with many trips.
pub(crate) fn run_deep(check: &mut Check, setup: &Setup) -> Option<Counterexample> {
    let params = &check.pair.unit(Side::Src).function.params;
    let integers = params.iter().positions(|param| matches!(param.ty, Type::Int(2..))).collect_vec();
    let pointers = params.iter().filter(|param| matches!(param.ty, Type::Ptr(_))).count();
    let mut layouts = vec![Layout::Apart];
    layouts.extend(integers.iter().filter(|_| integers.len() > 1).take(4).map(|&index| Layout::Only(index)));
    if pointers > 1 {
        layouts.extend([Layout::Overlapping(0), Layout::Overlapping(160), Layout::Ends]);
    }
    let inline = crate::compare::bodies::reachable(check.pair);
    let setup = Setup { threads: false, fuel: FUEL, inline, ..setup.clone() };
    // How many instructions the last run with each layout took; `None` once a larger count would add nothing.
    let mut lengths = vec![Some(0); layouts.len()];
    let mut spent = 0;
    for count in counts(check) {
        for (&layout, length) in layouts.iter().zip(&mut lengths).filter(|(_, length)| length.is_some()) {
            if spent > TOTAL_FUEL || check.exhausted().is_some() {
                return None;
            }
            let t = check.terms();
            let pinned = Setup { pins: Some(inputs(check, count, layout)), ..setup.clone() };
            let mut encoding = encode(Joint::new(&t, check.pair, pinned))?;
            let pins = encoding.w.setup.pins.clone()?;
            let steps = u64::from(encoding.src.steps);
            spent += steps + u64::from(encoding.tgt.steps);
            *length = (*length != Some(steps) && encoding.src.cuts.is_empty()).then_some(steps);
            let solver = &mut check.solver(&t);
            if let Ok(Some(_)) = check.difference(&mut encoding, solver, Runs::Exact)
                && let Ok(counterexample) = confirm(check, &setup, &FxHashMap::default(), pins)
            {
                return Some(counterexample);
            }
        }
    }
    None
}

/// The usual counts, and one just past each larger constant that only one side has.
fn counts(check: &Check) -> Vec<u64> {
    let [ours, theirs] = [Side::Src, Side::Tgt].map(|side| {
        let insts = check.pair.unit(side).function.insts().filter(|inst| !matches!(inst.op, Op::Phi { .. }));
        insts.flat_map(|inst| inst.op.operands()).filter_map(|operand| operand.as_u64()).collect_vec()
    });
    let changed = ours.iter().chain(&theirs).filter(|value| !(ours.contains(value) && theirs.contains(value)));
    let larger = changed.filter(|&&value| value <= MAX_COUNT).map(|value| value + 3).filter(|&count| count > COUNTS[2]);
    COUNTS.into_iter().chain(larger.sorted().dedup().take(2)).collect()
}

fn inputs(check: &Check, count: u64, layout: Layout) -> Model {
    let (mut pins, width) = (Model::default(), check.pair.env.address_bits());
    let mut buffers = Vec::new();
    for (index, param) in check.pair.unit(Side::Src).function.params.iter().enumerate() {
        let name = format!("arg.{index}.0");
        match param.ty {
            Type::Int(bits) => {
                let small = matches!(layout, Layout::Only(chosen) if chosen != index);
                pins.set(&name, &[], Bits::new(bits, if small { index as u64 + 2 } else { count }));
            }
            Type::Ptr(0) if width >= 32 => {
                // An address is given as its difference from the argument's own page.
                let (own, rank) = (PAGE * (index as u64 + 1), buffers.len() as u64);
                let address = match layout {
                    Layout::Overlapping(distance) => PAGE + rank * distance,
                    Layout::Ends => PAGE + rank * 8 * count,
                    Layout::Apart | Layout::Only(_) => own,
                };
                pins.set(&name, &[], Bits::new(check.pair.env.layout.pointer_bits(0), address ^ own));
                buffers.push(address);
            }
            _ => {}
        }
    }
    // Words are varied, but small enough for their sums not to overflow.
    for address in buffers.into_iter().flat_map(|start| start..start + 8 * count) {
        let byte = if address % 4 == 3 && layout != Layout::Ends {
            0
        } else {
            1 + (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61)
        };
        pins.set("memory", &[Bits::new(width, address)], Bits::new(8, byte));
    }
    pins
}

/// Runs both sides, and pins the place at which their memories are compared: a byte in which they end up differing.
fn encode(mut w: Joint) -> Option<Encoding> {
    let (t, width) = (w.t, w.pair.env.address_bits());
    let (tgt, src) = (w.execute(Side::Tgt).ok()?, w.execute(Side::Src).ok()?);
    let views = |exit: &Option<tv_semantics::Exit>| exit.iter().flat_map(|exit| exit.sees.clone()).collect_vec();
    let regions = views(&src.returns).into_iter().cartesian_product(views(&tgt.returns));
    let regions = regions.filter(|(a, b)| a.object == b.object && a.local.is_none() && a.node != b.node).collect_vec();
    let writes = src.touches.iter().chain(&tgt.touches).filter(|touch| touch.writes);
    let ranges = writes.filter_map(|touch| t.as_u64(touch.address).zip(t.as_u64(touch.size))).unique();
    let mut bytes = ranges.flat_map(|(start, size)| start..start.saturating_add(size.min(MAX_COMPARED)));
    let differing = bytes.find(|&address| {
        regions.iter().any(|(a, b)| {
            let [ours, theirs] = [a.node, b.node].map(|node| w.byte_at(node, t.int(width, address)));
            ours.poison != Term::TRUE && (ours.bits, ours.poison) != (theirs.bits, theirs.poison)
        })
    });
    if let Some(address) = differing {
        w.setup.pins.as_mut()?.set("probe.byte", &[], Bits::new(width, address));
    }
    Encoding::of(w, src, tgt).ok()
}
