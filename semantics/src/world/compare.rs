//! Comparing what the environment sees of two memories, at the bytes that were written, or else at an arbitrary one.

use std::collections::BTreeMap;

use tv_term::{Bias, Term, Terms};

use super::nodes::{Change, Entry, Location, Node};
use super::read::Want;
use super::tags::AliasId;
use super::view::{Extent, ObjectId, Range, View};
use super::{World, provenance};
use crate::value::Scalar;

/// The most written bytes that are compared one by one.
const MAX_WRITTEN: u64 = 256;

/// One byte as each of two memories has it.
#[derive(Clone, Copy)]
pub struct SeenByte {
    pub object: ObjectId,
    /// A flat address, or an offset into a local.
    pub at: Term,
    /// The environment can read it in the first memory.
    pub seen: Term,
    /// It cannot in the second.
    pub missing: Term,
    pub bytes: [Scalar; 2],
}

impl SeenByte {
    /// When the environment can tell the two memories apart here, given when the bytes differ.
    pub fn shows(&self, t: &Terms, differs: Term) -> Term {
        t.and(self.seen, t.or(self.missing, differs))
    }
}

/// The bytes at the probe called `probe` of each region in which the second views may differ from the first.
pub fn compare_views(w: &mut World, first: &[View], second: &[View], probe: &str) -> Vec<SeenByte> {
    let (t, width) = (w.t, w.env.address_bits());
    let mut compared = Vec::new();
    for ours in first {
        let theirs = second.iter().find(|view| view.object == ours.object);
        if theirs.is_some_and(|theirs| (theirs.node, theirs.when, theirs.local) == (ours.node, ours.when, ours.local)) {
            continue;
        }
        let nodes = [ours.node, theirs.map_or(ours.node, |theirs| theirs.node)];
        let comparable = theirs.is_some_and(|theirs| (theirs.when, theirs.local) == (ours.when, ours.local));
        let pinned = || format!("probe.{probe}{}", if ours.local.is_some() { ".offset" } else { "" });
        let is_pinned = w.setup.pins.as_ref().is_some_and(|pins| pins.get(&pinned(), &[]).is_some());
        let places = (comparable && !is_pinned).then(|| written_apart(w, nodes)).flatten().unwrap_or_else(|| {
            let at = match ours.local {
                Some(_) => w.probe(&format!("{probe}.offset"), width, Bias::Small),
                None => w.probe(probe, width, Bias::Address),
            };
            vec![(Term::TRUE, Location { provenance: only_global(w, &ours.extent), ..Location::at(at, 1) })]
        });
        for (written, location) in places {
            let bytes = nodes.map(|node| w.read(node, location, 1, Want::Provenance));
            if comparable && bytes[0] == bytes[1] {
                continue;
            }
            let at = location.space.map_or(location.address, |space| w.flat(space, location.address));
            let inside = |view: &View| t.and(view.when, view.local.map_or(Term::TRUE, |(_, size)| t.ult(at, size)));
            let covered = covers(w, &ours.extent, ours.local.map_or(at, |(base, _)| t.add(base, at)));
            let missing = if comparable { Term::FALSE } else { t.not(theirs.map_or(Term::FALSE, inside)) };
            compared.push(SeenByte {
                object: ours.object,
                at,
                seen: t.all([written, inside(ours), covered]),
                missing,
                bytes,
            });
        }
    }
    compared
}

/// The provenance of the one global that is all of an extent. Reads with it skip what is written to the others.
fn only_global(w: &World, extent: &Extent) -> Option<Term> {
    let Extent::Ranges(ranges) = extent else { return None };
    let [Range { provenance: Some(only), .. }] = ranges[..] else { return None };
    (w.t.is_const(only) && provenance::is_global(w.t, only) == Term::TRUE).then_some(only)
}

fn covers(w: &mut World, extent: &Extent, address: Term) -> Term {
    let t = w.t;
    match extent {
        Extent::All => Term::TRUE,
        Extent::Ranges(ranges) => {
            t.any(ranges.iter().map(|range| t.all([range.when, t.ule(range.low, address), t.ult(address, range.high)])))
        }
        Extent::Released(before, after) => {
            t.and(t.not(w.permission(*before, address).no_write), w.permission(*after, address).no_write)
        }
    }
}

/// The bytes that are written after two memories part, each with when it is. `None` if they are not few and plain.
///
/// Two memories can differ only at these, and reading at a write's own address mostly resolves without a solver.
fn written_apart(w: &mut World, nodes: [Node; 2]) -> Option<Vec<(Term, Location)>> {
    let t = w.t;
    // When each of the two memories goes back through a node.
    let mut open: BTreeMap<Node, [Term; 2]> = BTreeMap::new();
    let reach = |open: &mut BTreeMap<Node, [Term; 2]>, node, when: [Term; 2]| {
        let known = open.entry(node).or_insert([Term::FALSE; 2]);
        *known = [t.or(known[0], when[0]), t.or(known[1], when[1])];
    };
    reach(&mut open, nodes[0], [Term::TRUE, Term::FALSE]);
    reach(&mut open, nodes[1], [Term::FALSE, Term::TRUE]);
    let mut bytes: Vec<(Term, Location)> = Vec::new();
    while let Some((node, when)) = open.pop_last() {
        if when[0] == when[1] {
            continue;
        }
        match &*w.entry(node)?.0 {
            Entry::Merge(pick, then, otherwise) => {
                reach(&mut open, *then, when.map(|when| t.and(when, *pick)));
                reach(&mut open, *otherwise, when.map(|when| t.and(when, t.not(*pick))));
            }
            Entry::After(before, Change::Write { at, size, .. }) => {
                let size = t.as_u64(*size).filter(|&size| size <= MAX_WRITTEN - bytes.len() as u64)?;
                let written = t.or(when[0], when[1]);
                for index in 0..size {
                    let at = Location { alias: AliasId::NONE, align: 1, ..w.advanced(*at, index) };
                    match bytes.iter_mut().find(|known| known.1 == at) {
                        Some(known) => known.0 = t.or(known.0, written),
                        None => bytes.push((written, at)),
                    }
                }
                reach(&mut open, *before, when);
            }
            Entry::After(..) => return None,
        }
    }
    Some(bytes)
}
