//! What attributes, metadata, linkage and well-known names say. Nothing here runs a function or builds a term.

pub(crate) mod allocators;
pub(crate) mod attributes;
pub(crate) mod calls;
pub(crate) mod effects;
pub(crate) mod library;
pub(crate) mod linkage;
