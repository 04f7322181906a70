//! Guesses which loops correspond, and how their trips line up.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{BinaryOp, BlockId, Inst, Op};
use tv_semantics::summary::Shape;

use crate::joint::outline::Outline;
use crate::outcome::Side;
use crate::pair::Pair;

/// The most trips that are peeled, or taken as one step.
const MAX_TRIPS: usize = 32;

/// One way to set up a proof.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Tactic {
    /// Look for facts about the loops' states, and for other twins when one fails.
    pub thorough: bool,
    /// Take the target's selects to be made from the source's branches.
    pub selects: bool,
    /// Take a larger target to have peeled trips, and a larger body to hold several.
    peel: u32,
    step: bool,
    /// The source may run trips that the target has no loop for.
    slack: bool,
    /// Cut where it does not look as if a loop was rotated, and the other way round.
    contrary: bool,
    /// The source's loops that have no partner are unrolled, rather than shown to end.
    unroll_rest: bool,
}

impl Tactic {
    /// The bound for loops that are not summarised.
    pub fn unroll(&self) -> u32 {
        if self.unroll_rest || self.step && self.slack { 8 } else { 1 }
    }
}

/// A loop of the source with the target's that came from it; or, without a source, one that came from nowhere.
struct Group {
    source: Option<usize>,
    targets: Vec<usize>,
}

struct Pairing<'p, 't> {
    pair: &'p Pair<'t>,
    shapes: &'p [Vec<Shape<'t>>; 2],
}

/// The tactics worth trying, the likeliest first.
pub(super) fn tactics<'t>(pair: &Pair<'t>, shapes: &[Vec<Shape<'t>>; 2]) -> VecDeque<Tactic> {
    let pairing = Pairing { pair, shapes };
    let groups = pairing.groups();
    if groups.is_empty() {
        return VecDeque::new();
    }
    let pairs = groups.iter().filter_map(|group| Some((group.source?, *group.targets.first()?))).collect_vec();
    let step = pairs.iter().any(|&(src, tgt)| pairing.factor(src, tgt) > 1);
    let peel = if step { 0 } else { pairing.peeled(&pairs) };
    let has_remainder = step && groups.iter().any(|group| group.targets.len() > 1);
    let likely =
        Tactic { step, peel, slack: has_remainder || !step && pairing.hoists_exit(&pairs), ..Tactic::default() };
    let plain = Tactic { thorough: true, ..Tactic::default() };
    let mut tactics = vec![
        Tactic { selects: crate::compare::selects::makes_selects(pair), ..likely },
        Tactic { thorough: true, ..likely },
        plain,
    ];
    if !pairs.is_empty() {
        tactics.push(Tactic { slack: true, step, ..plain });
        if pairs.iter().any(|&(src, tgt)| pairing.rotation(src, tgt, true) != pairing.rotation(src, tgt, false)) {
            tactics.push(Tactic { contrary: true, ..plain });
        }
        if peel > 0 {
            tactics.extend([peel + 1, peel - 1].map(|peel| Tactic { peel, ..plain }));
        }
        if groups.iter().any(|group| group.targets.is_empty()) {
            tactics.push(Tactic { unroll_rest: true, ..plain });
        }
    }
    tactics.into_iter().unique().collect()
}

pub(super) fn outline<'t>(pair: &Pair<'t>, shapes: &[Vec<Shape<'t>>; 2], tactic: &Tactic) -> Outline {
    let pairing = Pairing { pair, shapes };
    let mut outline = Outline::default();
    for Group { source, mut targets } in pairing.groups() {
        let Some(src) = source else {
            outline.add(Side::Tgt, targets[0], None);
            continue;
        };
        let Some(&tgt) = targets.first() else {
            if !tactic.unroll_rest {
                outline.add(Side::Src, src, None);
            }
            continue;
        };
        let step = if tactic.step { targets.iter().map(|&tgt| pairing.factor(src, tgt)).max().unwrap_or(1) } else { 1 };
        // The loop for the trips that are left over is unrolled.
        targets.retain(|&tgt| step == 1 || pairing.factor(src, tgt) == step);
        let [ours, theirs] = pairing.rotation(src, tgt, tactic.contrary);
        let hoists = may_trap(&shapes[0][src]) > may_trap(&shapes[1][tgt]);
        let innermost = shapes[0].iter().all(|other| other.parent != Some(src));
        let schedule = outline.add(Side::Src, src, None);
        (schedule.rotate, schedule.step, schedule.ghost) = (ours, step, tactic.thorough || hoists);
        schedule.peel = if innermost { tactic.peel } else { 0 };
        schedule.slack = if tactic.slack { (step - 1).max(1) } else { 0 };
        let class = schedule.class;
        for other in targets {
            outline.add(Side::Tgt, other, Some(class)).rotate = if other == tgt { theirs } else { 0 };
        }
    }
    outline
}

/// How many of a loop's instructions can be undefined.
fn may_trap(shape: &Shape) -> usize {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    let divides = |op: &Op| matches!(op, Op::Binary { op: SDiv | SRem | UDiv | URem, .. });
    shape
        .insts
        .iter()
        .filter(|inst| inst.op.access().is_some() || inst.op.call().is_some() || divides(&inst.op))
        .count()
}

fn work<'i>(insts: impl IntoIterator<Item = &'i Inst>) -> usize {
    insts.into_iter().filter(|inst| !inst.op.is_phi() && !inst.op.is_terminator()).count()
}

/// Whether a name says anything: numbers are handed out afresh.
pub(super) fn is_telling(name: &str) -> bool {
    !name.bytes().all(|byte| byte.is_ascii_digit())
}

impl Pairing<'_, '_> {
    fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::new();
        self.pair_within(self.children(0, None), self.children(1, None), &mut groups);
        groups
    }

    /// The outermost loops within one that can be summarised.
    fn children(&self, side: usize, parent: Option<usize>) -> Vec<usize> {
        let direct = self.shapes[side].iter().positions(|shape| shape.parent == parent);
        let usable = |index: usize| match self.shapes[side][index].summarisable {
            true => vec![index],
            false => self.children(side, Some(index)),
        };
        direct.flat_map(usable).collect()
    }

    fn pair_within(&self, ours: Vec<usize>, mut theirs: Vec<usize>, groups: &mut Vec<Group>) {
        let scored = ours.iter().enumerate().cartesian_product(&theirs);
        let scored = scored.map(|((place, &src), &tgt)| (self.likeness(src, tgt), place, tgt));
        let scored = scored.filter(|one| one.0 > 0).sorted_by_key(|one| usize::MAX - one.0).collect_vec();
        let mut partners = vec![Vec::new(); ours.len()];
        let mut assign = |partners: &mut Vec<Vec<usize>>, place: usize, tgt: usize| {
            if let Some(open) = theirs.iter().position(|&other| other == tgt) {
                partners[place].push(theirs.remove(open));
            }
        };
        for &(_, place, tgt) in &scored {
            if partners[place].is_empty() {
                assign(&mut partners, place, tgt);
            }
        }
        let all_taken = partners.iter().all(|targets| !targets.is_empty());
        for &(_, place, tgt) in scored.iter().filter(|_| all_taken) {
            assign(&mut partners, place, tgt);
        }
        for tgt in theirs {
            match partners.iter().position(Vec::is_empty).or(ours.len().checked_sub(1)) {
                Some(place) => partners[place].push(tgt),
                None => {
                    groups.push(Group { source: None, targets: vec![tgt] });
                    self.pair_within(Vec::new(), self.children(1, Some(tgt)), groups);
                }
            }
        }
        for (src, targets) in ours.into_iter().zip(partners) {
            let inner = targets.iter().flat_map(|&tgt| self.children(1, Some(tgt))).collect();
            groups.push(Group { source: Some(src), targets });
            self.pair_within(self.children(0, Some(src)), inner, groups);
        }
    }

    fn block_name(&self, side: Side, block: BlockId) -> &str {
        &self.pair.unit(side).function.block(block).name
    }

    fn names(&self, side: Side, index: usize) -> impl Iterator<Item = &str> {
        let (shape, function) = (&self.shapes[side as usize][index], self.pair.unit(side).function);
        let values = shape.insts.iter().filter_map(|inst| inst.result).map(|value| &*function.values[value.0 as usize]);
        shape
            .blocks
            .iter()
            .map(move |&block| self.block_name(side, block))
            .chain(values)
            .filter(|name| is_telling(name))
    }

    /// How many names two loops share. A copy's name is the original's with suffixes.
    fn likeness(&self, src: usize, tgt: usize) -> usize {
        let ours: FxHashSet<&str> = self.names(Side::Src, src).collect();
        let copied = |name: &str| name.match_indices('.').any(|(end, _)| ours.contains(&name[..end]));
        self.names(Side::Tgt, tgt).map(|name| if ours.contains(name) { 8 } else { usize::from(copied(name)) }).sum()
    }

    /// After how many blocks each side's loop is cut.
    fn rotation(&self, src: usize, tgt: usize, contrary: bool) -> [usize; 2] {
        let shapes = [&self.shapes[0][src], &self.shapes[1][tgt]];
        let sides = [Side::Src, Side::Tgt];
        let header = |side: usize| self.block_name(sides[side], shapes[side].header);
        let first = |side: usize| shapes[side].rotations.first().map_or(0, |rotation| rotation.0);
        let by_name = |side: usize| {
            let mut rotations = shapes[side].rotations.iter().filter(|_| is_telling(header(1 - side)));
            rotations.find(|rotation| self.block_name(sides[side], rotation.1) == header(1 - side)).map(|one| one.0)
        };
        let same_header = is_telling(header(0)) && header(0) == header(1);
        let turned = !shapes[0].exits_at_latch && shapes[1].exits_at_latch;
        let likely = match (by_name(0), by_name(1)) {
            _ if same_header => [0, 0],
            (Some(blocks), _) => [blocks, 0],
            (None, Some(blocks)) => [0, blocks],
            (None, None) => [if turned { first(0) } else { 0 }, 0],
        };
        match (contrary, likely) {
            (false, _) => likely,
            (true, [0, 0]) if !same_header => [first(0), 0],
            (true, _) => [0, 0],
        }
    }

    /// How many of the source's trips one of the target's seems to hold.
    fn factor(&self, src: usize, tgt: usize) -> u32 {
        let (ours, theirs) = (&self.shapes[0][src], &self.shapes[1][tgt]);
        let rounded = |ours: usize, theirs: usize| (theirs + ours / 3) / ours.max(1);
        let by_size = rounded(work(ours.insts.iter().copied()), work(theirs.insts.iter().copied()));
        // Unrolling copies every access, but may drop the exit tests.
        let factor =
            if may_trap(ours) > 0 && by_size > 1 { rounded(may_trap(ours), may_trap(theirs)) } else { by_size };
        factor.clamp(1, MAX_TRIPS) as u32
    }

    /// Whether a test seems to have moved out of a loop, so that the target may skip a trip that the source begins.
    fn hoists_exit(&self, pairs: &[(usize, usize)]) -> bool {
        let is_test = |inst: &Inst| inst.op.successors().len() > 1 && inst.op.call().is_none();
        let inside =
            |side: usize, index: usize| self.shapes[side][index].insts.iter().filter(|inst| is_test(inst)).count();
        let overall = |side| self.pair.unit(side).function.insts().filter(|inst| is_test(inst)).count();
        self.shapes[0].len() == self.shapes[1].len()
            && overall(Side::Tgt) >= overall(Side::Src)
            && pairs.iter().any(|&(src, tgt)| inside(0, src) > inside(1, tgt))
    }

    /// How many copies of the innermost loops the target seems to have gained.
    fn peeled(&self, pairs: &[(usize, usize)]) -> u32 {
        if self.shapes[0].len() != self.shapes[1].len() || pairs.iter().any(|&(a, b)| self.rotation(a, b, false)[0] > 0)
        {
            return 0;
        }
        let size = |side| self.pair.unit(side).function.insts().map(|inst| work([&**inst])).sum::<usize>();
        let innermost = pairs.iter().filter(|pair| self.shapes[0].iter().all(|other| other.parent != Some(pair.0)));
        let body = innermost.map(|pair| work(self.shapes[0][pair.0].insts.iter().copied())).sum::<usize>().max(1);
        ((size(Side::Tgt).saturating_sub(size(Side::Src)) + body / 4) / body).min(MAX_TRIPS) as u32
    }
}
