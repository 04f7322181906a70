//! What attributes, metadata, linkage and well-known names say. Nothing here runs a function or builds a term.

pub mod allocators;
pub mod attributes;
pub mod calls;
pub mod effects;
pub mod known;
pub mod library;
pub mod linkage;

pub mod metadata;
pub mod table;
pub mod unit;
