//! Execution graphs: events with program order, reads-from, modification order and happens-before.
//!
//! An execution has few events, so a set of them is one machine word, and each event holds its relations as sets of the
//! events that come before it.

use smallvec::SmallVec;

use crate::action::{Access, Byte, Location, Order, Value};
use crate::program::NodeId;

pub(crate) type EventId = usize;

/// The write of all initial memory, which happens before every other event.
pub(crate) const INIT: EventId = 0;

/// A set of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Set(u128);

impl Set {
    pub const CAPACITY: usize = 128;
    pub const EMPTY: Set = Set(0);

    pub fn of(event: EventId) -> Set {
        Set(1 << event)
    }

    pub fn has(self, event: EventId) -> bool {
        self.0 >> event & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn without(self, other: Set) -> Set {
        Set(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = EventId> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as EventId);
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }

    pub fn subsets(self) -> impl Iterator<Item = Set> {
        std::iter::successors(Some(self), move |set| (set.0 != 0).then(|| Set((set.0 - 1) & self.0)))
    }
}

impl std::ops::BitOr for Set {
    type Output = Set;

    fn bitor(self, other: Set) -> Set {
        Set(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Set {
    type Output = Set;

    fn bitand(self, other: Set) -> Set {
        Set(self.0 & other.0)
    }
}

impl std::ops::BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Set) {
        self.0 |= other.0;
    }
}

impl FromIterator<EventId> for Set {
    fn from_iter<I: IntoIterator<Item = EventId>>(events: I) -> Set {
        events.into_iter().fold(Set::EMPTY, |set, event| set | Set::of(event))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Read,
    Write,
    Update,
    Fence,
    Share,
    Free,
    /// A call, fork, sync or end: it touches no memory.
    Mark,
}

/// Where some bytes of a read come from; `None` if a race makes them undef.
pub(crate) type Source = (Location, Option<EventId>);

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub kind: Kind,
    pub strand: usize,
    pub node: Option<NodeId>,
    pub access: Access,
    pub read: Value,
    pub written: Value,
    /// Empty while a read waits for a write that is not in the graph yet.
    pub sources: SmallVec<[Source; 1]>,
    /// The earlier events of the strand.
    pub po: Set,
    /// Events of other strands that forking, starting and joining put before this one.
    pub joined: Set,
    /// The events that happen before this one.
    pub hb: Set,
    /// The writes that this one follows in modification order.
    pub mo: Set,
}

impl Event {
    pub fn new(kind: Kind, access: Access) -> Event {
        Event {
            kind,
            strand: usize::MAX,
            node: None,
            access,
            read: Value::default(),
            written: Value::default(),
            sources: SmallVec::new(),
            po: Set::EMPTY,
            joined: Set::EMPTY,
            hb: Set::EMPTY,
            mo: Set::EMPTY,
        }
    }

    pub fn reads(&self) -> bool {
        matches!(self.kind, Kind::Read | Kind::Update)
    }

    pub fn writes(&self) -> bool {
        matches!(self.kind, Kind::Write | Kind::Update)
    }

    pub fn is_plain(&self) -> bool {
        self.access.order == Order::Plain
    }

    pub fn is_speculative(&self) -> bool {
        self.reads() && self.sources.is_empty()
    }

    pub fn rf(&self) -> Set {
        self.sources.iter().filter_map(|(_, write)| *write).collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub events: Vec<Event>,
}

impl Graph {
    pub fn new() -> Graph {
        Graph { events: vec![Event::new(Kind::Write, Access::new(Location::EVERYWHERE, Order::Monotonic))] }
    }

    pub fn select(&self, wanted: impl Fn(&Event) -> bool) -> Set {
        self.events.iter().enumerate().filter(|(_, event)| wanted(event)).map(|(id, _)| id).collect()
    }

    pub fn writes_to(&self, location: Location) -> Set {
        self.select(|event| event.writes() && event.access.location.overlaps(location))
    }

    /// The writes that a read misses: those after its sources in modification order.
    pub fn missed_by(&self, read: EventId) -> Set {
        let mut missed = Set::EMPTY;
        for (piece, source) in &self[read].sources {
            if let Some(source) = source {
                missed |= self.select(|write| write.mo.has(*source) && write.access.location.overlaps(*piece));
            }
        }
        missed.without(Set::of(read))
    }

    /// The last in modification order of some writes to one byte.
    pub fn latest(&self, writes: Set) -> EventId {
        writes.iter().fold(INIT, |last, write| if self[write].mo.has(last) { write } else { last })
    }

    pub fn byte(&self, write: EventId, address: u64, initial: &dyn Fn(u64) -> Byte) -> Byte {
        match write {
            INIT => initial(address),
            _ => self[write].written.0[(address - self[write].access.location.start) as usize],
        }
    }

    /// Cuts `location` wherever a write or one of `cuts` begins or ends.
    pub fn pieces(&self, location: Location, cuts: &[Location]) -> SmallVec<[Location; 2]> {
        let written = self.events.iter().filter(|event| event.writes()).map(|event| event.access.location);
        let mut bounds: SmallVec<[u64; 4]> = written
            .chain(cuts.iter().copied())
            .flat_map(|part| [part.start, part.end])
            .filter(|bound| location.start < *bound && *bound < location.end)
            .chain([location.start, location.end])
            .collect();
        bounds.sort_unstable();
        bounds.dedup();
        bounds.windows(2).map(|pair| Location { start: pair[0], end: pair[1] }).collect()
    }
}

impl std::ops::Index<EventId> for Graph {
    type Output = Event;

    fn index(&self, id: EventId) -> &Event {
        &self.events[id]
    }
}
