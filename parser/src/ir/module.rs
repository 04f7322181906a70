//! Modules, globals, functions and blocks.

use std::sync::Arc;

use im::{OrdMap, Vector};

use super::{Attachment, Attributes, Inst, Metadata, Name, Operand, Source, Span, Type};

/// An index into [`Function::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

/// An index into [`Function::blocks`]. Block 0 is the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source: Arc<Source>,
    pub triple: Option<Name>,
    /// The `target datalayout` string.
    pub data_layout: Option<Name>,
    pub globals: Vector<Arc<Global>>,
    /// Definitions and declarations, in the order of the text.
    pub functions: Vector<Arc<Function>>,
    pub metadata: OrdMap<u32, Metadata>,
    pub named_metadata: OrdMap<Name, Vec<Metadata>>,
}

/// A global variable, alias or ifunc.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    /// Linkage, visibility, `thread_local`, `unnamed_addr`, `externally_initialized` and the like, as printed.
    pub keywords: Vec<Name>,
    pub address_space: u32,
    pub ty: Type,
    /// The initialiser, aliasee or resolver.
    pub init: Option<Operand>,
    pub align: Option<u64>,
    pub metadata: Vec<Attachment>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Variable,
    Constant,
    Alias,
    IFunc,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    /// Linkage, visibility, `unnamed_addr` and the like, as printed.
    pub keywords: Vec<Name>,
    /// `None` for the C convention.
    pub convention: Option<Name>,
    pub ret: Type,
    pub ret_attrs: Attributes,
    /// Parameter `i` is `ValueId(i)`.
    pub params: Vec<Param>,
    pub varargs: bool,
    pub attrs: Attributes,
    pub address_space: u32,
    pub personality: Option<Operand>,
    pub metadata: Vec<Attachment>,
    /// The name of each value, as the text has it; numbered values are named by their digits.
    pub values: Vector<Name>,
    /// Empty for a declaration.
    pub blocks: Vector<Block>,
    /// The header, up to the opening brace.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub ty: Type,
    pub attrs: Attributes,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: Name,
    /// Phis first, the terminator last.
    pub insts: Vector<Arc<Inst>>,
    pub span: Span,
}
