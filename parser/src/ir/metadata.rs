//! Metadata.

use std::sync::Arc;

use super::{Name, Operand};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Metadata {
    Null,
    /// `!7`, defined in [`Module::metadata`](super::Module::metadata).
    Ref(u32),
    String(Name),
    Value(Operand),
    /// `!{...}`.
    Tuple {
        distinct: bool,
        items: Arc<[Metadata]>,
    },
    /// A specialised node such as `!DILocation(...)`, as it is printed.
    Specialised(Name),
}

/// `!kind !7` on an instruction, function or global.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub kind: Name,
    pub node: Metadata,
}
