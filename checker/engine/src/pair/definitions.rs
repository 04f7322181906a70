//! Whether the two modules mean the same by the globals that a pair names. Functions are compared on that assumption.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{GlobalKind, Name};
use tv_parser::spelled;
use tv_semantics::step::Unsupported;
use tv_semantics::{Entity, Linked};

use super::entities::{is_anonymous, named};
use super::internals::Internal;
use super::symbols::{alignment, gives_up_address, header_change, new_claim, storage_change};
use super::uses::{Reach, Uses, mentions};
use crate::outcome::Side;
use crate::pair::Pair;

impl<'t> Pair<'t> {
    /// What both sides take a global to be.
    pub fn link(&self, side: Side, index: usize) -> Result<Linked, Unsupported> {
        if let Some((name, what)) = self.disagreement(index) {
            return Err(Unsupported(format!("`@{name}`, which the two modules define differently: its {what}")));
        }
        let both @ [ours, theirs] = self.globals.both(index);
        let variables = both.into_iter().flatten().filter_map(Entity::as_variable);
        let is_gone = |entity: Entity| theirs.is_none() && entity.as_function().is_some() && entity.has("unnamed_addr");
        let doubt = match ours {
            None if variables.clone().any(|global| global.kind == GlobalKind::Variable) => {
                Some("a global that only the target has".into())
            }
            Some(ours) if self.globals.may_have_been_merged(ours) || is_gone(ours) && self.shows(Side::Src, ours) => {
                Some(format!("whether `@{}` is merged with its like", ours.name()))
            }
            _ => None,
        };
        let internal =
            ours.filter(|_| side == Side::Src).and_then(|ours| self.internals.get(self.unit(side).module, ours.name()));
        Ok(Linked {
            align: variables.map(|global| alignment(&self.env.layout, global)).max().unwrap_or(1),
            doubt,
            contents: internal.map_or_else(Rc::default, |internal| internal.contents.clone()),
        })
    }

    /// Whether the source or a callee's body names an internal variable to which others may have no pointer.
    pub(crate) fn names_hidden_variable(&self) -> bool {
        self.names_internal(|one| one.reach != Reach::Anyone)
    }

    /// The same, for one that is written, and is known to hold one of a few constants.
    pub(crate) fn names_variable_with_few_contents(&self) -> bool {
        self.names_internal(|one| one.is_closed && one.is_written)
    }

    fn names_internal(&self, is_wanted: impl Fn(&Internal) -> bool) -> bool {
        let src = self.unit(Side::Src);
        let all = named(src, |name| Some(self.subject(Side::Src).globals.get(name)?.1), true);
        all.iter().filter_map(|one| self.internals.get(src.module, one.name())).any(|one| is_wanted(&one))
    }

    /// Whether a side's function may compare a symbol's address, or let others do so.
    fn shows(&self, side: Side, entity: Entity) -> bool {
        let (unit, name) = (self.unit(side), entity.name());
        let mut initialisers = unit.module.globals.iter().filter_map(|global| global.init.as_ref());
        Uses::within(unit.module, unit.function, name).shows_address || initialisers.any(|init| mentions(init, name))
    }

    /// A global whose storage differs in the two modules, and how: this one, or one that its content leads to.
    fn disagreement(&self, named: usize) -> Option<(&'t Name, &'static str)> {
        let (mut seen, mut work) = (FxHashSet::from_iter([named]), vec![named]);
        while let Some(index) = work.pop() {
            let [Some(ours), Some(theirs)] = self.globals.both(index) else { continue };
            if gives_up_address([ours, theirs], || self.shows(Side::Tgt, theirs)) {
                return Some((ours.name(), "address no longer matters"));
            }
            let mut matches = |ours: &Name, theirs: &Name| {
                let [a, b] = [(Side::Src, ours), (Side::Tgt, theirs)]
                    .map(|(side, name)| self.subject(side).globals.get(&**name).map(|own| own.0));
                work.extend(a.filter(|&next| seen.insert(next)));
                a == b
            };
            let change = match (ours, theirs) {
                (Entity::Variable(a), Entity::Variable(b)) if !std::ptr::eq(a, b) => {
                    storage_change((self.unit(Side::Src).module, &self.env.layout), [a, b], &mut matches)
                }
                _ => (ours.as_function().is_some() != theirs.as_function().is_some()).then_some("kind"),
            };
            if let Some(what) = change {
                return Some((ours.name(), what));
            }
        }
        None
    }

    /// The first change to the header of a symbol that either function names, in words.
    pub(super) fn changed_header(&self) -> Option<String> {
        let [src, tgt] = Side::BOTH.map(|side| self.unit(side));
        let own = [src, tgt].map(|unit| Entity::Function(unit.function));
        if gives_up_address(own, || self.shows(Side::Tgt, own[1])) {
            return Some("a function whose address no longer matters".into());
        }
        if std::ptr::eq(src.module, tgt.module) {
            return None;
        }
        let indices = Side::BOTH.into_iter().flat_map(|side| {
            let find = move |name: &str| self.subject(side).globals.get(name).copied();
            let all = named(self.unit(side), |name| Some(find(name)?.1), false);
            all.into_iter().filter_map(move |entity| Some(find(entity.name())?.0))
        });
        indices.unique().find_map(|index| {
            let [Some(ours), Some(theirs)] = self.globals.both(index) else { return None };
            let is_renamed = ours.name() != theirs.name() && (is_anonymous(ours) || ours.as_function().is_some());
            if is_renamed || ours.name().starts_with("llvm.") {
                return None;
            }
            let claim =
                || new_claim([ours.as_function()?, theirs.as_function()?]).filter(|_| self.shows(Side::Tgt, theirs));
            let what = header_change([src.module, tgt.module], [ours, theirs]).or_else(claim)?;
            Some(format!("{what} of `{}`", spelled('@', ours.name())))
        })
    }
}
