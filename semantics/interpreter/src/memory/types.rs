//! `!tbaa`: two accesses to one byte, of which one writes, must have types that may alias.
//!
//! Each byte remembers its last write and the last typed read since. To the letter, the LangRef also forbids a store
//! that gives memory a new type. C and C++ allow that on the heap and in buffers, so there it is only a doubt.

use tv_parser::ir::Name;

use super::allocation::{Action, Allocation, Touch};
use crate::outcome::{Step, Stop};
use crate::value::Site;

/// An access tag of a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeTagId(pub(crate) u32);

impl TypeTagId {
    /// Of an access that may alias any other.
    pub const NONE: TypeTagId = TypeTagId(0);
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TypeTag {
    /// For people: `int`, or `int in S`.
    pub name: Name,
    /// Type descriptors with offsets: the tag's base, and then each immediate parent up to the root.
    pub path: Vec<(u32, u64)>,
}

fn conflict(tags: &[TypeTag], a: TypeTagId, b: TypeTagId) -> bool {
    if a == b || a == TypeTagId::NONE || b == TypeTagId::NONE {
        return false;
    }
    let (a, b) = (&tags[a.0 as usize].path, &tags[b.0 as usize].path);
    a.last() == b.last() && !a.contains(&b[0]) && !b.contains(&a[0])
}

#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    tag: TypeTagId,
    site: Site,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TypeHistory {
    /// The last write and the last read.
    bytes: Vec<[Mark; 2]>,
    /// The types of accesses that some byte no longer remembers.
    forgotten: Vec<TypeTagId>,
}

impl TypeHistory {
    /// Follows bytes that are moved to the end of their allocation's storage, which is at `to`.
    pub fn copy(&mut self, from: std::ops::Range<usize>, to: usize) {
        self.bytes.resize(to, Default::default());
        self.bytes.extend_from_within(from);
    }
}

pub(super) fn check(tags: &[TypeTag], allocation: &mut Allocation, touch: &Touch, lenient: &mut bool) -> Step<()> {
    let own = Mark { tag: touch.manner.type_tag, site: touch.manner.site };
    if touch.action == Action::Free || touch.action == Action::Read && own.tag == TypeTagId::NONE {
        return Ok(());
    }
    let history = allocation.types.get_or_insert_default();
    let (start, end) = (touch.indices.start, touch.indices.end);
    if history.bytes.len() < end {
        history.bytes.resize(end, Default::default());
    }
    *lenient = *lenient || history.forgotten.iter().any(|&tag| conflict(tags, tag, own.tag));
    let (marks, mut harmless) = (&mut history.bytes[start..end], own.tag);
    let is_own = |mark: &Mark| mark.tag == own.tag || mark.tag == TypeTagId::NONE;
    let mut last = [own.tag; 2];
    for [write, read] in marks.iter() {
        if std::mem::replace(&mut last, [write.tag, read.tag]) == last || is_own(write) && is_own(read) {
            continue;
        }
        let earlier = [(*write, "written"), (*read, "read")];
        for (other, verb) in &earlier[..1 + usize::from(touch.changes())] {
            if other.tag == harmless || other.tag == TypeTagId::NONE {
                continue;
            }
            if conflict(tags, other.tag, own.tag) {
                if !touch.changes() || allocation.has_fixed_type {
                    let [new, old] = [own, *other].map(|mark| &tags[mark.tag.0 as usize].name);
                    let what = touch.describe(allocation);
                    let clause = format!("{what} as `{new}` after it was {verb} as `{old}`, against strict aliasing");
                    return Err(Stop::undefined(clause).beside(other.site, format!("it is {verb} as `{old}` here")));
                }
                *lenient = true;
            }
            harmless = other.tag;
        }
        for (other, _) in &earlier[usize::from(!touch.changes())..] {
            if !*lenient && ![own.tag, TypeTagId::NONE].contains(&other.tag) && !history.forgotten.contains(&other.tag)
            {
                history.forgotten.push(other.tag);
            }
        }
    }
    if touch.changes() {
        marks.fill([own, Mark::default()]);
    } else {
        marks.iter_mut().for_each(|[_, read]| *read = own);
    }
    Ok(())
}
