//! Whether the outside can tell two runs apart: by their events, by memory at those and at the end, or by how they end.

use rustc_hash::FxHashMap;
use tv_interpreter::{Seen, Value};

use super::record::{End, Event, Run};
use crate::input::{Bytes, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Ending,
    /// Only one side loops for ever.
    Endless,
    Event,
    /// A local that a callee is given.
    Local,
    /// The byte at an address. If neither side has read it, then with what it must have held.
    Memory(u64, Option<u8>),
    Result,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub sign: Sign,
    /// The first event at which both runs can be left off.
    pub halt: Option<usize>,
}

/// The source counts only up to the event `halt`.
pub(super) fn difference(
    [src, tgt]: [&Run; 2],
    halt: Option<usize>,
    bytes: &Bytes,
    space: &Space,
) -> Option<Difference> {
    let events = &src.events[..halt.map_or(src.events.len(), |last| last + 1)];
    let from = |index: usize, sign| {
        let run = if index < events.len() { events } else { &tgt.events };
        Some(Difference { sign, halt: (index..run.len()).find(|&later| run[later].may_stall) })
    };
    let mut memories = Memories::new([src, tgt], bytes);
    for (index, (ours, theirs)) in events.iter().zip(&tgt.events).enumerate() {
        if src.calls[ours.call].callee != tgt.calls[theirs.call].callee || !has_same_operands(ours, theirs) {
            return from(index, Sign::Event);
        }
        if ours.lent.iter().zip(&theirs.lent).any(|(&ours, &theirs)| !refines(ours, theirs)) {
            return from(index, Sign::Local);
        }
        let is_near = |pointer: u64, address| space.zone_of(pointer) == space.zone_of(address);
        let is_read = |address| ours.reads.as_ref().is_none_or(|all| all.iter().any(|&one| is_near(one, address)));
        if let Some(sign) = memories.advance([ours.written, theirs.written], is_read) {
            return from(index, sign);
        }
    }
    let common = events.len().min(tgt.events.len());
    let is_endless = tgt.end == End::Endless || halt.is_none() && src.end == End::Endless;
    let ending = if is_endless { Sign::Endless } else { Sign::Ending };
    match (&src.end, &tgt.end) {
        _ if halt.is_some() && common == events.len() => None,
        _ if tgt.events.len() > common => from(common, Sign::Event),
        (_, End::Cut | End::Unsupported) => None,
        _ if events.len() > common => from(common, ending),
        (End::Returned(ours), End::Returned(theirs)) if !stands_for(ours, theirs) => from(common, Sign::Result),
        (End::Returned(_), End::Returned(_)) => {
            from(common, memories.advance([src.written.len(), tgt.written.len()], |_| true)?)
        }
        (ours, theirs) => from(common, ending).filter(|_| ours != theirs),
    }
}

fn stands_for(src: &Value, tgt: &Value) -> bool {
    src == tgt || src.as_u64().is_some() && src.as_u64() == tgt.as_u64() || tgt.refines(src)
}

fn has_same_operands(src: &Event, tgt: &Event) -> bool {
    src.operands.len() == tgt.operands.len() && src.operands.iter().zip(&tgt.operands).all(|(a, b)| stands_for(a, b))
}

fn refines(src: Seen, tgt: Seen) -> bool {
    src == tgt || src == Seen::Poison || src == Seen::Undef && tgt != Seen::Poison
}

/// Follows the writes of both runs.
struct Memories<'a> {
    runs: [&'a Run; 2],
    initial: &'a Bytes,
    /// How many writes have been looked at, and how many of those are in `bytes`. Equal writes need not be.
    seen: [usize; 2],
    applied: [usize; 2],
    bytes: FxHashMap<u64, [Option<Seen>; 2]>,
    /// The addresses at which the two may differ.
    open: Vec<u64>,
}

impl<'a> Memories<'a> {
    fn new(runs: [&'a Run; 2], initial: &'a Bytes) -> Memories<'a> {
        Memories { runs, initial, seen: [0; 2], applied: [0; 2], bytes: FxHashMap::default(), open: Vec::new() }
    }

    /// A byte that is read, and that differs after so many writes.
    fn advance(&mut self, to: [usize; 2], is_read: impl Fn(u64) -> bool) -> Option<Sign> {
        let new = [0, 1].map(|side| &self.runs[side].written[self.seen[side]..to[side]]);
        self.seen = to;
        if new[0] == new[1] && self.open.is_empty() {
            return None;
        }
        for (side, end) in to.into_iter().enumerate() {
            for &(address, byte) in &self.runs[side].written[self.applied[side]..end] {
                self.bytes.entry(address).or_default()[side] = Some(byte);
            }
            tv_term::work::spend((end - self.applied[side]) as u64);
        }
        self.applied = to;
        let mut open = std::mem::take(&mut self.open);
        open.extend(new.into_iter().flatten().map(|(address, _)| address));
        open.retain(|&address| self.differs(address).is_some());
        self.open = open;
        self.differs(self.open.iter().copied().find(|&address| is_read(address))?)
    }

    fn differs(&self, address: u64) -> Option<Sign> {
        let (bytes, known) = (self.bytes[&address], self.initial.byte(address));
        let unread = if bytes.contains(&Some(Seen::Bits(0))) { 0xff } else { 0 };
        let [ours, theirs] = bytes.map(|byte| byte.unwrap_or(Seen::Bits(known.unwrap_or(unread))));
        (!refines(ours, theirs))
            .then_some(Sign::Memory(address, (known.is_none() && bytes.contains(&None)).then_some(unread)))
    }
}
