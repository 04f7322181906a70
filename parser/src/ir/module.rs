//! Modules, globals, functions and blocks.

use std::sync::Arc;

use im::{OrdMap, Vector};

use super::{Attachment, Attributes, Call, FunctionType, Inst, Metadata, Name, Operand, Release, Source, Span, Type};

/// An index into [`Function::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

/// An index into [`Function::blocks`]. Block 0 is the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    pub source: Arc<Source>,
    /// The earliest release, from 22 on, that could have written the text. Of two modules that are compared, the later
    /// one gives the meanings.
    pub release: Release,
    pub triple: Option<Name>,
    /// The `target datalayout` string.
    pub data_layout: Option<Name>,
    /// `source_filename` and `module asm` lines, as printed.
    pub directives: Vec<Name>,
    /// The selection kind of each comdat that is not `any`.
    pub comdats: OrdMap<Name, Name>,
    pub globals: Vector<Arc<Global>>,
    /// Definitions and declarations, in the order of the text.
    pub functions: Vector<Arc<Function>>,
    pub metadata: OrdMap<u32, Metadata>,
    pub named_metadata: OrdMap<Name, Vec<Metadata>>,
    /// What the text leaves in doubt although LLVM accepts it, each at its place in `source`.
    pub warnings: Vector<(Span, String)>,
    /// The Machine IR that the functions were lowered from, if they were.
    #[doc(hidden)]
    pub machine: Option<Arc<crate::mir::MachineModule>>,
}

/// A global variable, alias or ifunc.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// `section "..."`, `partition "..."` and the like, as printed.
    pub properties: Vec<Name>,
    pub metadata: Vec<Attachment>,
    pub attrs: Attributes,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlobalKind {
    Variable,
    Constant,
    Alias,
    IFunc,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// `section "..."`, `align 16` and `gc "..."`, as printed.
    pub properties: Vec<Name>,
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

// Worked out through the type-level numbers of two nested `im::Vector`s, `Send` and `Sync` exceed the compiler's default
// recursion limit in whatever crate asks for them. Stating them for `Block` cuts that short.
// SAFETY: every field is `Send` and `Sync`, as the function below has the compiler check.
unsafe impl Send for Block {}
unsafe impl Sync for Block {}
const _: fn(Block) -> Box<dyn Send + Sync> = |Block { name, insts, span }| Box::new((name, insts, span));

impl PartialEq for Module {
    /// The source text, the release and the warnings take no part.
    fn eq(&self, other: &Self) -> bool {
        self.triple == other.triple
            && self.data_layout == other.data_layout
            && self.directives == other.directives
            && self.used_comdats() == other.used_comdats()
            && self.globals == other.globals
            && self.functions == other.functions
            && self.metadata == other.metadata
            && self.named_metadata == other.named_metadata
    }
}

impl Module {
    /// The function of this name, defined or declared.
    pub fn function(&self, name: &str) -> Option<&Arc<Function>> {
        self.functions.iter().find(|function| &*function.name == name)
    }

    /// The global variable, alias or ifunc of this name.
    pub fn global(&self, name: &str) -> Option<&Arc<Global>> {
        self.globals.iter().find(|global| &*global.name == name)
    }

    /// The comdat of the symbol with this name and these properties: its name as printed, and its selection kind.
    pub fn comdat(&self, symbol: &str, properties: &[Name]) -> Option<(String, &str)> {
        let name = match properties.iter().find_map(|property| property.strip_prefix("comdat"))? {
            "" => crate::spelled('$', symbol),
            written => written[1..written.len() - 1].to_owned(),
        };
        let kind = self.comdats.get(&*name).map_or("any", |kind| kind);
        Some((name, kind))
    }

    pub(crate) fn used_comdats(&self) -> std::collections::BTreeMap<String, &str> {
        let variables = self.globals.iter().map(|global| (&global.name, &global.properties));
        let symbols = variables.chain(self.functions.iter().map(|function| (&function.name, &function.properties)));
        symbols.filter_map(|(name, properties)| self.comdat(name, properties)).collect()
    }

    /// The items of `node`, if it is a tuple or refers to one.
    pub fn tuple<'a>(&'a self, node: &'a Metadata) -> Option<&'a [Metadata]> {
        let node = match node {
            Metadata::Ref(id) => self.metadata.get(id)?,
            other => other,
        };
        match node {
            Metadata::Tuple { items, .. } => Some(items),
            _ => None,
        }
    }
}

impl Global {
    pub fn is_thread_local(&self) -> bool {
        self.keywords.iter().any(|keyword| keyword.starts_with("thread_local"))
    }

    /// A variable with external linkage, which is only declared if it has no initialiser.
    pub fn new(name: &str, ty: Type, init: Option<Operand>) -> Global {
        Global {
            name: name.into(),
            kind: GlobalKind::Variable,
            keywords: init.is_none().then(|| "external".into()).into_iter().collect(),
            address_space: 0,
            ty,
            init,
            align: None,
            properties: Vec::new(),
            metadata: Vec::new(),
            attrs: Attributes::default(),
            span: Span::default(),
        }
    }
}

impl Function {
    /// A declaration with no attributes. Parameters are given by name and type.
    pub fn new<'a>(name: &str, ret: Type, params: impl IntoIterator<Item = (&'a str, Type)>) -> Function {
        let param = |ty| Param { ty, attrs: Attributes::default(), span: Span::default() };
        let (values, params): (Vec<Name>, _) = params.into_iter().map(|(name, ty)| (name.into(), param(ty))).unzip();
        Function {
            name: name.into(),
            keywords: Vec::new(),
            convention: None,
            ret,
            ret_attrs: Attributes::default(),
            params,
            varargs: false,
            attrs: Attributes::default(),
            address_space: 0,
            properties: Vec::new(),
            personality: None,
            metadata: Vec::new(),
            values: values.into(),
            blocks: Vector::new(),
            span: Span::default(),
        }
    }

    /// A declaration of the function that `call` calls, if it is direct.
    pub fn declaration_for(call: &Call) -> Option<Function> {
        let names: Vec<String> = (0..call.ty.params.len()).map(|number| number.to_string()).collect();
        let params = names.iter().map(String::as_str).zip(call.ty.params.iter().cloned());
        let Type::Ptr(address_space) = call.callee.ty else { return None };
        let function = Function::new(call.callee_name()?, call.ty.ret.clone(), params);
        Some(Function { varargs: call.ty.varargs, address_space, ..function })
    }

    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The `align` in its header.
    pub fn alignment(&self) -> Option<u64> {
        self.properties.iter().find_map(|property| property.strip_prefix("align ")?.parse().ok())
    }

    /// The signature.
    pub fn ty(&self) -> FunctionType {
        let params = self.params.iter().map(|param| param.ty.clone()).collect();
        FunctionType { ret: self.ret.clone(), params, varargs: self.varargs }
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Every instruction, in the order of the text.
    pub fn insts(&self) -> impl Iterator<Item = &Arc<Inst>> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}

impl Block {
    /// The last instruction, unless the block is still being built.
    pub fn terminator(&self) -> Option<&Arc<Inst>> {
        self.insts.back().filter(|inst| inst.op.is_terminator())
    }
}
