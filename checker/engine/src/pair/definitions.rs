//! Whether the two modules mean the same by a global. Functions are compared on that assumption.

use rustc_hash::FxHashSet;
use tv_parser::DataLayout;
use tv_parser::ir::{Global, GlobalKind, Name, Operand, Value as Written};
use tv_semantics::step::Unsupported;
use tv_semantics::{Entity, Linked, has_copies, is_internal, is_replaceable};

use super::uses::shows_address;
use crate::outcome::Side;
use crate::pair::Pair;
use crate::pair::uses::each_global;

fn is_strong(global: &Global) -> bool {
    global.init.is_some() && !is_replaceable(&global.keywords) && !has_copies(&global.keywords)
}

pub(crate) fn alignment(layout: &DataLayout, global: &Global) -> u64 {
    match (global.align, &global.init) {
        (Some(align), _) => align,
        // As LLVM does for large definitions that are sure to be the ones used.
        (None, Some(_)) if layout.store_size(&global.ty) > 16 && is_strong(global) => {
            layout.preferred_align(&global.ty).max(16)
        }
        (None, Some(_)) => layout.preferred_align(&global.ty),
        (None, None) => layout.abi_align(&global.ty),
    }
}

fn is_zero(constant: &Operand) -> bool {
    match &constant.value {
        Written::Zero | Written::Null | Written::Bits(0) => true,
        Written::Aggregate(elements) => elements.iter().all(is_zero),
        Written::Splat(element) => is_zero(element),
        Written::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        _ => false,
    }
}

/// Whether two constants are the same but for the ways in which LLVM prints them.
fn is_same(a: &Operand, b: &Operand) -> bool {
    match (&a.value, &b.value) {
        _ if a == b || is_zero(a) && is_zero(b) => true,
        (Written::Aggregate(ours), Written::Aggregate(theirs)) => {
            a.ty == b.ty && ours.iter().zip(theirs.iter()).all(|(ours, theirs)| is_same(ours, theirs))
        }
        (Written::Aggregate(elements), Written::Splat(one)) => {
            a.ty == b.ty && elements.iter().all(|element| is_same(element, one))
        }
        (Written::Aggregate(elements), Written::Bytes(bytes)) => {
            a.ty == b.ty
                && elements.iter().zip(bytes.iter()).all(|(element, &byte)| element.as_u64() == Some(byte.into()))
        }
        _ => false,
    }
}

fn agree(layout: &DataLayout, ours: &Global, theirs: &Global) -> bool {
    let marks = |global: &Global| {
        ["thread_local", "extern_weak"].map(|mark| global.keywords.iter().any(|keyword| keyword.starts_with(mark)))
    };
    let shape = |global: &Global| (global.kind, global.address_space, layout.alloc_size(&global.ty), marks(global));
    let same_content = match (&ours.init, &theirs.init) {
        (Some(a), Some(b)) => is_same(a, b),
        // A pass may drop an initialiser that is only `available_externally`.
        (Some(_), None) => {
            ours.kind == GlobalKind::Variable || ours.keywords.iter().any(|word| &**word == "available_externally")
        }
        (None, other) => other.is_none(),
    };
    // Only who defines a global can align it further.
    let (before, after) = (alignment(layout, ours), alignment(layout, theirs));
    shape(ours) == shape(theirs)
        && same_content
        && (after == before || after > before && is_strong(ours) || theirs.init.is_none() && after < before)
}

impl<'t> Pair<'t> {
    /// What both sides take a global to be.
    pub fn link(&self, index: usize) -> Result<Linked, Unsupported> {
        if let Some(name) = self.disagreement(index) {
            return Err(Unsupported(format!("`@{name}`, which the two modules define differently")));
        }
        let both = self.globals.both(index);
        let variables = both.into_iter().flatten().filter_map(|entity| match entity {
            Entity::Variable(global) => Some(global),
            Entity::Function(_) => None,
        });
        let is_new = both[0].is_none() && variables.clone().any(|global| global.kind == GlobalKind::Variable);
        Ok(Linked {
            align: variables.map(|global| alignment(&self.env.layout, global)).max().unwrap_or(1),
            doubt: is_new.then(|| "a global that only the target has".into()),
        })
    }

    /// Whether the target newly lets a global share its address with another, although someone may compare them.
    fn gives_up_address(&self, ours: Entity, theirs: Entity, is_in_content: bool) -> bool {
        let is_unnamed = |entity: Entity| entity.keywords().iter().any(|keyword| &**keyword == "unnamed_addr");
        is_unnamed(theirs)
            && !is_unnamed(ours)
            && (is_in_content
                || !is_internal(ours.keywords())
                || shows_address(self.unit(Side::Tgt).function, theirs.name()))
    }

    /// The name of a global that the two modules define differently: this one, or one that its content leads to.
    fn disagreement(&self, named: usize) -> Option<&'t Name> {
        let (mut seen, mut work) = (FxHashSet::from_iter([named]), vec![named]);
        while let Some(index) = work.pop() {
            if let [Some(ours), Some(theirs)] = self.globals.both(index)
                && self.gives_up_address(ours, theirs, index != named)
            {
                return Some(ours.name());
            }
            match self.globals.both(index) {
                [Some(Entity::Variable(ours)), Some(Entity::Variable(theirs))] if !std::ptr::eq(ours, theirs) => {
                    if !agree(&self.env.layout, ours, theirs) {
                        return Some(&ours.name);
                    }
                    let mut visit = |name: &Name| {
                        work.extend(
                            self.subject(Side::Src)
                                .globals
                                .get(&**name)
                                .map(|own| own.0)
                                .filter(|&next| seen.insert(next)),
                        )
                    };
                    ours.init.iter().for_each(|init| each_global(init, &mut visit));
                }
                [Some(Entity::Variable(global)), Some(Entity::Function(_))]
                | [Some(Entity::Function(_)), Some(Entity::Variable(global))] => {
                    return Some(&global.name);
                }
                _ => {}
            }
        }
        None
    }
}
