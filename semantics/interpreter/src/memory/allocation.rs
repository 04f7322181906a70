//! One allocated object, and one access to it.

use std::ops::Range;

use tv_parser::ir::Name;

use super::pages::{self, PAGE, Pages};
use super::shadow::Shadow;
use super::types::{TypeHistory, TypeTagId};
use crate::shape::Byte;
use crate::value::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Global,
    Constant,
    /// By its number in the program.
    Function(u32),
    Stack,
    /// With the function that allocates its family: `malloc`, `new`, `new[]`.
    Heap(&'static str),
    /// What the host brings along. Any function may free it.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    /// A local outside its lifetime markers.
    Dormant,
    Freed,
    /// A global whose initialiser has no meaning here.
    Unreadable,
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    pub kind: Kind,
    pub life: Life,
    /// With its sigil.
    pub name: Name,
    pub size: u64,
    pub align: u64,
    /// Where it was made, and where its life last ended.
    pub site: Site,
    pub ended: Site,
    /// Its declared type leaves no room for objects of other types, so that a store cannot change its type.
    pub has_fixed_type: bool,
    /// It is a symbol that may share its address with another.
    pub is_mergeable: bool,
    pub is_errno: bool,
    /// Of a local or a global.
    pub address_space: Option<u32>,
    /// The instruction with `!nofree` that rules out freeing it.
    pub kept_by: Site,
    /// What the bytes beyond `bytes` hold.
    pub fill: Byte,
    pub base: u64,
    /// By offset, unless there are `pages`.
    pub(super) bytes: Vec<Byte>,
    pub(super) pages: Option<Box<Pages>>,
    /// Some bytes have been opened since it was made.
    pub is_reopened: bool,
    /// The time on the memory's clock at which it was made.
    pub(super) born: u64,
    pub(super) is_exposed: bool,
    pub(super) has_changed: bool,
    pub(super) was_called_dereferenceable: bool,
    /// How many `noalias` and `writeonly` loans of it are running.
    pub(super) guards: u32,
    pub(super) types: Option<Box<TypeHistory>>,
    /// For each byte, the promise that it does not change.
    pub(super) invariant: Option<Box<Shadow<Site>>>,
}

impl Allocation {
    /// It is uninitialised.
    pub fn new(kind: Kind, name: Name, size: u64, align: u64, site: Site) -> Allocation {
        Allocation {
            kind,
            life: Life::Alive,
            name,
            size,
            align: align.max(1),
            site,
            ended: Site::NONE,
            has_fixed_type: false,
            is_mergeable: false,
            is_errno: false,
            address_space: None,
            kept_by: Site::NONE,
            fill: Byte::UNDEF.arising_at(site),
            base: 0,
            bytes: Vec::new(),
            pages: None,
            is_reopened: false,
            born: 0,
            is_exposed: false,
            has_changed: false,
            was_called_dereferenceable: false,
            guards: 0,
            types: None,
            invariant: None,
        }
    }

    pub fn on_heap(family: &'static str, size: u64, align: u64, site: Site) -> Allocation {
        Allocation::new(Kind::Heap(family), "a heap block".into(), size, align.max(16), site)
    }

    /// Whether the machine chose its address during the run.
    pub fn is_placed_freely(&self) -> bool {
        matches!(self.kind, Kind::Stack | Kind::Heap(_))
    }

    pub fn is_symbol(&self) -> bool {
        matches!(self.kind, Kind::Global | Kind::Constant | Kind::Function(_))
    }

    /// The offset of `address`, if so many bytes from there lie inside.
    #[inline]
    pub fn offset_of(&self, address: u64, size: u64) -> Option<u64> {
        address.checked_sub(self.base).filter(|&offset| offset <= self.size && size <= self.size - offset)
    }

    /// It must not have been touched yet.
    pub fn make_sparse(&mut self) {
        // Such memory is the outside's, whose types a function must not change.
        (self.pages, self.has_fixed_type) = (Some(Box::default()), true);
    }

    /// For a sparse allocation, the addresses from the lowest that was touched to the highest.
    pub fn touched(&self) -> Option<Range<u64>> {
        self.pages.as_ref()?.touched.as_ref().map(|offsets| self.base + offsets.start..self.base + offsets.end)
    }

    /// Makes or moves the pages of these bytes, so that they lie in a row. Gives the indices of the bytes.
    pub(super) fn gather(&mut self, offsets: &Range<u64>) -> Range<usize> {
        let (pages, first) = (self.pages.get_or_insert_default(), self.bytes.len());
        for page in pages::covering(offsets) {
            let end = self.bytes.len();
            match pages.starts.insert(page, end) {
                Some(old) => {
                    self.bytes.extend_from_within(old..old + PAGE);
                    self.types.iter_mut().for_each(|types| types.copy(old..old + PAGE, end));
                }
                None => self.bytes.resize(end + PAGE, self.fill),
            }
        }
        let start = first + (offsets.start % PAGE as u64) as usize;
        start..start + (offsets.end - offsets.start) as usize
    }

    /// Leaves the bytes that nothing has written for the host to give.
    pub fn reopen(&mut self) {
        let undef = self.bytes.iter_mut().chain([&mut self.fill]).filter(|byte| byte.undef == 0xff && byte.poison == 0);
        undef.for_each(|byte| *byte = Byte::OPEN);
        self.is_reopened = true;
    }

    pub fn zero_undef(&mut self) {
        let undef = self.bytes.iter_mut().chain([&mut self.fill]).filter(|byte| byte.undef != 0 && byte.poison == 0);
        undef.for_each(|byte| *byte = Byte::of(byte.bits));
    }

    /// `%x + 4`.
    pub fn describe(&self, address: u64) -> String {
        match address.wrapping_sub(self.base) as i64 {
            0 => self.name.to_string(),
            offset @ 1.. => format!("{} + {offset}", self.name),
            offset => format!("{} - {}", self.name, offset.unsigned_abs()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Read,
    Write,
    /// It counts as a write to the whole allocation.
    Free,
}

impl Action {
    pub fn verb(self) -> &'static str {
        match self {
            Action::Read => "reads",
            Action::Write => "writes",
            Action::Free => "frees",
        }
    }
}

/// What an instruction says about its access.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manner {
    pub site: Site,
    /// 0 counts as 1.
    pub align: u64,
    pub is_volatile_or_atomic: bool,
    pub is_invariant: bool,
    /// Its address space or its type may say that it is of constant memory, which no `memory` attribute keeps from being read.
    pub may_be_constant: bool,
    pub type_tag: TypeTagId,
}

/// An access that lies inside its allocation.
pub(super) struct Touch<'a> {
    pub action: Action,
    pub manner: &'a Manner,
    pub offsets: Range<u64>,
    /// Where those bytes are kept.
    pub indices: Range<usize>,
}

impl Touch<'_> {
    pub fn changes(&self) -> bool {
        self.action != Action::Read
    }

    /// `reads %x + 4`.
    pub fn describe(&self, allocation: &Allocation) -> String {
        format!("{} {}", self.action.verb(), allocation.describe(allocation.base + self.offsets.start))
    }
}

/// The bytes of a read that a promise turns into poison.
#[derive(Clone, Debug, Default)]
pub(super) struct Veil {
    pub offsets: Vec<u64>,
    pub cause: &'static str,
}

impl Veil {
    pub fn cover(&mut self, offsets: impl Iterator<Item = u64>, cause: &'static str) {
        let before = self.offsets.len();
        self.offsets.extend(offsets);
        if self.offsets.len() > before {
            self.cause = cause;
        }
    }
}
