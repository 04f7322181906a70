//! The persistent IR. Cloning a module or function is cheap, and an edit leaves every clone as it was.
//!
//! The IR records what the text says and gives it no meaning. Spans never take part in equality.

mod attribute;
mod constant;
mod instruction;
mod keywords;
mod metadata;
mod module;
mod operands;
mod release;
mod types;
mod typing;

pub use crate::layout::DataLayout;
pub use attribute::*;
pub use constant::*;
pub use instruction::*;
pub use metadata::*;
pub use module::*;
pub use release::Release;
pub use types::*;

/// A name without its sigil or quotes. Only a quoted number keeps its quotes, since `%"3"` is not `%3`.
pub type Name = std::sync::Arc<str>;

/// A range of bytes in [`Source::text`]. Empty for IR that was built, not parsed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The text that a module was parsed from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub name: String,
    pub text: String,
}
