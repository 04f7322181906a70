//! Which instruction of the target stands for which of the source, so that both can be edited alike.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::Position;
use tv_parser::ir::{Function, Inst, Value};

/// The table of the longest common subsequence has at most this many cells.
const LARGEST_TABLE: usize = 1 << 24;

/// What an instruction can be recognised by.
struct Features<'a> {
    site: Position,
    /// The name of its result, or of a terminator's block; absent if that is a number, which any edit shifts.
    name: Option<(&'a str, bool)>,
    /// Its opcode, types and constants.
    shape: String,
    inst: &'a Inst,
}

/// Pairs of sites in the order of the source: namesakes, wherever they are, and between them the longest sequence of
/// instructions with the same shapes.
pub(super) fn align(src: &Function, tgt: &Function) -> Vec<(Position, Position)> {
    let (src, tgt) = (features(src), features(tgt));
    let by_name: FxHashMap<_, _> = tgt.iter().enumerate().filter_map(|(index, it)| Some((it.name?, index))).collect();
    let namesake = |it: &Features| by_name.get(&it.name?).copied().filter(|&index| tgt[index].inst.ty == it.inst.ty);
    let namesakes = src.iter().map(namesake).collect_vec();
    let mut is_taken = vec![false; tgt.len()];
    namesakes.iter().flatten().for_each(|&index| is_taken[index] = true);

    let matches =
        |s: usize, t: usize| namesakes[s].map_or(!is_taken[t] && src[s].shape == tgt[t].shape, |twin| twin == t);
    let mut partners = namesakes.clone();
    if src.len() * tgt.len() <= LARGEST_TABLE {
        common_subsequence(src.len(), tgt.len(), matches).into_iter().for_each(|(s, t)| partners[s] = Some(t));
    }
    src.iter().zip(partners).filter_map(|(it, partner)| Some((it.site, tgt[partner?].site))).collect()
}

fn features<'a>(function: &'a Function) -> Vec<Features<'a>> {
    let of = |(site, inst): (Position, &'a std::sync::Arc<Inst>)| {
        let is_terminator = inst.op.is_terminator();
        let name = match inst.result {
            _ if is_terminator => Some(&*function.block(site.block).name),
            result => result.map(|id| &*function.values[id.0 as usize]),
        };
        let name =
            name.filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit())).map(|name| (name, is_terminator));
        let mut operands = inst.op.operands().into_iter().map(|operand| match operand.value {
            Value::Local(_) => operand.ty.to_string(),
            _ => function.display_operand(operand).to_string(),
        });
        Features { site, name, shape: format!("{} {} {}", inst.op.opcode(), inst.ty, operands.join(", ")), inst }
    };
    function.positions().map(of).collect()
}

fn common_subsequence(left: usize, right: usize, matches: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let mut length = vec![vec![0u16; right + 1]; left + 1];
    for (l, r) in (0..left).rev().cartesian_product((0..right).rev()) {
        length[l][r] = if matches(l, r) { length[l + 1][r + 1] + 1 } else { length[l + 1][r].max(length[l][r + 1]) };
    }
    let (mut pairs, mut l, mut r) = (Vec::new(), 0, 0);
    while l < left && r < right {
        if matches(l, r) {
            pairs.push((l, r));
            (l, r) = (l + 1, r + 1);
        } else if length[l + 1][r] >= length[l][r + 1] {
            l += 1;
        } else {
            r += 1;
        }
    }
    pairs
}
