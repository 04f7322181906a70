//! Which locals a pointer may point into, by when it was made: one that was read or returned before a local got out cannot.

use tv_parser::ir::Type;

use super::Prover;
use crate::tag::Object;
use crate::term::{Address, Kind, Term, Terms};

/// How many terms one question looks at.
const LOOKED_AT: u32 = 64;

impl Prover<'_> {
    /// The [bits](Object::bit) of the locals that a value, or any pointer in a memory, may be based on.
    pub fn pointees(&self, term: Term) -> u64 {
        match self.setting.has_locals {
            true => self.pointees_within(term, &mut { LOOKED_AT }) | self.setting.exposed,
            false => u64::MAX,
        }
    }

    /// Whether the pointer may have been made from a number, and so may point into an object that is newer than its symbols.
    pub(super) fn may_be_forged(&self, pointer: Term, depth: u32) -> bool {
        match (self.terms.kind(pointer), &self.terms.args(pointer)[..]) {
            _ if self.terms.int_width(self.terms.ty_of(pointer)).is_some() => false,
            (Kind::Load, &[memory, _]) => self.setting.may_store_addresses && memory != self.first_memory,
            (_, []) => false,
            (Kind::Cast(_), _) => true,
            (_, args) => depth == 0 || args.iter().any(|&arg| self.may_be_forged(arg, depth - 1)),
        }
    }

    /// Whether the value may hold a parameter that must not be captured. Then it may not stand for poison or undef.
    pub(super) fn may_be_uncaptured(&self, value: Term) -> bool {
        !self.uncaptured.is_empty() && self.may_be_uncaptured_within(value, &mut { LOOKED_AT })
    }

    fn may_be_uncaptured_within(&self, value: Term, left: &mut u32) -> bool {
        let Some(fewer) = left.checked_sub(1) else { return true };
        *left = fewer;
        match self.terms.kind(value) {
            _ if matches!(self.terms.spelled(self.terms.ty_of(value)).scalar(), Type::Int(_) | Type::Float(_)) => false,
            _ if self.terms.ty_of(value) == Terms::MEMORY => false,
            Kind::Param(_) => self.uncaptured.contains(&value),
            Kind::Symbol(_) => self.joined.contains_key(&value) || self.carried.contains(&value),
            Kind::Load => false,
            _ => self.terms.args(value).iter().any(|&arg| self.may_be_uncaptured_within(arg, left)),
        }
    }

    /// The locals that had got out when the object of the pointer was made.
    fn first_pointees(&self, pointer: Term, left: &mut u32) -> u64 {
        let root = Address::of(self.terms, pointer).root;
        if self.terms.level(root) == 0 && !self.may_be_forged(root, 4) { 0 } else { self.pointees_within(root, left) }
    }

    fn pointees_within(&self, term: Term, left: &mut u32) -> u64 {
        let ty = self.terms.ty_of(term);
        if self.terms.int_width(ty).is_some() || term == self.first_memory {
            return 0;
        }
        let root = if ty == Terms::POINTER { Address::of(self.terms, term).root } else { term };
        let Some(fewer) = left.checked_sub(1) else { return u64::MAX };
        *left = fewer;
        match (self.terms.kind(root), &self.terms.args(root)[..]) {
            (Kind::Local(local), _) => Object::bit(local),
            (Kind::Int(_) | Kind::Poison | Kind::Param(_) | Kind::Fill, _) => 0,
            (Kind::Constant(_), _) if self.terms.known(root).is_some_and(|known| known.object.is_some()) => 0,
            // An object that is newer than the memory has come with its content, as from `realloc`.
            (Kind::Load, &[memory, pointer]) if self.terms.level(pointer) > self.terms.level(memory) => {
                self.pointees_within(memory, left) | self.first_pointees(pointer, left)
            }
            (Kind::Load, &[whole, _]) | (Kind::Extract(_), &[whole]) => self.pointees_within(whole, left),
            (Kind::Store(..), &[first, _, second]) | (Kind::Select, &[_, first, second]) => {
                // A mark stands for stores that are not spelled out.
                let is_mark = self.terms.ty_of(second) == Terms::MEMORY;
                if is_mark { u64::MAX } else { self.pointees_within(first, left) | self.pointees_within(second, left) }
            }
            _ => self.leaked.get(&root).copied().unwrap_or(u64::MAX),
        }
    }
}
