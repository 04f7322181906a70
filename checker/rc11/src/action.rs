//! What a thread can do.
//!
//! A thread is a deterministic function from the answers that it has had, such as the values of its reads, to its next
//! transitions. So the enumerator needs to know nothing of the code, and can run any thread again from its start.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

/// A deterministic thread.
pub trait Process {
    /// The steps from the start, up to an [`Action::End`] or the first question that `answers` does not cover.
    ///
    /// A source may overstate what it does, with [`Byte::Undef`] for "any value" or with [`End::Undefined`]. A target
    /// must be exact or end with [`End::Unknown`].
    fn run(&self, answers: &[Value]) -> Vec<Transition>;
}

/// An action, and a number by which its process knows the instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    pub action: Action,
    pub site: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Asks for the bytes.
    Read(Access),
    Write(Access, Value),
    /// Asks for the bytes, as the first half of a read-modify-write. A `Write` or an `Abandon` comes next.
    Update(Access),
    /// The update writes nothing, and was a read with this ordering.
    Abandon(Order),
    Fence(Order, Scope),
    /// Asks for a [flag](Value::flag). No loop is assumed to get `true` forever.
    Choose,
    /// Splits the process within a sync region, and asks for a [flag](Value::flag): whether this is the child.
    Fork(u32),
    /// Waits for the children forked within this region.
    Sync(u32),
    Call(Rc<Call>),
    /// From here on the context can reach this local.
    Share(Location),
    /// An access that does not happen before this is undefined.
    Free(Location),
    End(End),
}

impl Action {
    /// Whether the process needs an answer to go on.
    pub fn is_question(&self) -> bool {
        matches!(self, Action::Read(_) | Action::Update(_) | Action::Choose | Action::Fork(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Return(Value),
    /// A forked child is done.
    Exit,
    /// Undefined behaviour, with the reason.
    Undefined(Rc<str>),
    /// The process is where it was this many steps ago, and repeating them adds no behaviour.
    Repeats(u32),
    /// The process cannot say what comes next.
    Unknown,
}

/// A call to a function that the context defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: String,
    /// `None` if the context cannot tell that the call is made.
    pub args: Option<Value>,
    pub reads: Reach,
    pub writes: Reach,
    pub synchronises: bool,
}

/// The memory that a callee may touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    /// All that the rest of the context can reach.
    pub shared: bool,
    /// What its arguments point to, shared or not.
    pub given: Vec<Location>,
}

impl Reach {
    pub(crate) fn is_given(&self, location: Location) -> bool {
        self.given.iter().any(|part| part.covers(location))
    }

    pub(crate) fn covers(&self, location: Location) -> bool {
        self.shared || self.is_given(location)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub location: Location,
    pub order: Order,
    pub scope: Scope,
}

impl Access {
    /// An access that every thread can synchronise with.
    pub fn new(location: Location, order: Order) -> Access {
        Access { location, order, scope: Scope::SYSTEM }
    }
}

/// A range of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub start: u64,
    pub end: u64,
}

impl Location {
    pub(crate) const NOWHERE: Location = Location { start: 0, end: 0 };
    pub(crate) const EVERYWHERE: Location = Location { start: 0, end: u64::MAX };

    pub const fn new(start: u64, size: u64) -> Location {
        Location { start, end: start + size }
    }

    pub fn size(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn overlaps(self, other: Location) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    pub fn covers(self, other: Location) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn intersection(self, other: Location) -> Location {
        Location { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Order {
    Plain,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    pub fn acquires(self) -> bool {
        matches!(self, Order::Acquire | Order::AcqRel | Order::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Order::Release | Order::AcqRel | Order::SeqCst)
    }

    /// Whether the access respects a modification order.
    pub fn is_coherent(self) -> bool {
        self >= Order::Monotonic
    }

    /// LLVM's keyword; empty for a plain access.
    pub fn keyword(self) -> &'static str {
        match self {
            Order::Plain => "",
            Order::Unordered => "unordered",
            Order::Monotonic => "monotonic",
            Order::Acquire => "acquire",
            Order::Release => "release",
            Order::AcqRel => "acq_rel",
            Order::SeqCst => "seq_cst",
        }
    }
}

/// How far an operation synchronises. A scope includes every smaller one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scope(pub u8);

impl Scope {
    /// Nothing at all, as for a volatile access.
    pub const NONE: Scope = Scope(0);
    /// A thread and its signal handlers.
    pub const THREAD: Scope = Scope(1);
    pub const SYSTEM: Scope = Scope(u8::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Byte {
    Data(u8),
    /// A byte of an address, and a number by which the process knows its provenance.
    Pointer(u8, u16),
    /// The same for the address of a local, which the source could have put anywhere.
    Local(u8, u16),
    Undef,
    Poison,
}

impl Byte {
    pub fn bits(self) -> Option<u8> {
        match self {
            Byte::Data(bits) | Byte::Pointer(bits, _) | Byte::Local(bits, _) => Some(bits),
            Byte::Undef | Byte::Poison => None,
        }
    }

    /// Whether a source that has this byte allows a target that has `tgt`.
    pub(crate) fn allows(self, tgt: Byte) -> bool {
        self.bits().is_none() || self.bits() == tgt.bits() || (matches!(self, Byte::Local(..)) && tgt.bits().is_some())
    }
}

/// Bytes in the order of their addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Byte>", into = "Vec<Byte>")]
pub struct Value(pub smallvec::SmallVec<[Byte; 8]>);

impl Value {
    /// A little-endian integer, sign-extended or cut to `size` bytes.
    pub fn int(number: i64, size: usize) -> Value {
        (0..size).map(|index| Byte::Data((number >> (8 * index).min(63)) as u8)).collect()
    }

    pub fn flag(set: bool) -> Value {
        Value::int(set.into(), 1)
    }

    pub fn is_set(&self) -> bool {
        self.0.iter().any(|byte| byte.bits() != Some(0))
    }

    pub fn is_defined(&self) -> bool {
        self.0.iter().all(|byte| byte.bits().is_some())
    }

    /// The bytes as a signed little-endian integer, if they are defined and it fits.
    pub fn to_int(&self) -> Option<i64> {
        let mut bytes = self.0.iter().rev().map(|byte| byte.bits());
        let top = i64::from(bytes.next()?? as i8);
        bytes.try_fold(top, |high, low| Some(high.checked_mul(256)? + i64::from(low?)))
    }

    #[must_use]
    pub fn reversed(&self) -> Value {
        self.0.iter().rev().copied().collect()
    }

    pub(crate) fn allows(&self, tgt: &Value) -> bool {
        self.0.len() == tgt.0.len() && self.0.iter().zip(&tgt.0).all(|(src, tgt)| src.allows(*tgt))
    }
}

impl FromIterator<Byte> for Value {
    fn from_iter<I: IntoIterator<Item = Byte>>(bytes: I) -> Value {
        Value(bytes.into_iter().collect())
    }
}

impl From<Vec<Byte>> for Value {
    fn from(bytes: Vec<Byte>) -> Value {
        Value(bytes.into())
    }
}

impl From<Value> for Vec<Byte> {
    fn from(value: Value) -> Vec<Byte> {
        value.0.into_vec()
    }
}
