//! Machine IR, as `llc -stop-after` writes it, and its lowering to the IR.
//!
//! A `.mir` file parses to a [`Module`] whose functions are the lowered machine functions, with spans that point at
//! Machine IR lines. The machine functions themselves are in [`Module::machine`]. Two functions that are to be
//! compared must be lowered together, by [`lower_pair`].

mod ast;
mod launch;
mod lower;
mod syntax;
mod target;
mod yaml;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use ast::*;
use itertools::Itertools;
pub use lower::{IgnoredFlag, NoLowering, ReadSide, Reading, lower_pair, read_pair};
use rustc_hash::FxHashSet;
pub use target::Scopes;

use self::yaml::{Kind, Node};
use crate::error::{Fault, Res};
use crate::escape::spelled;
use crate::ir::{Module, Name, Span};

/// The contents of a `.mir` file.
#[derive(Debug)]
pub struct MachineModule {
    /// The embedded IR, with a declaration for each function.
    pub ir: Module,
    pub functions: BTreeMap<Name, MachineFunction>,
    pub scopes: Scopes,
}

/// Whether `text` begins as a YAML document does, which LLVM IR never does.
pub(crate) fn looks_like_it(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with("---"))
}

pub(crate) fn module(text: &str) -> Res<Module> {
    let mut ir = Module::default();
    let mut functions = Vec::new();
    for (index, document) in yaml::documents(text)?.iter().enumerate() {
        match &document.kind {
            Kind::Block if index == 0 => ir = embedded_module(text, document.span)?,
            Kind::Mapping(_) => functions.push(function(text, document, &ir)?),
            Kind::Scalar(empty) if matches!(empty.trim(), "" | "~") => {}
            _ => return Err(Fault::at(document.span, "expected a machine function, with a `name` and a `body`")),
        }
    }
    if let Some(second) = functions.iter().duplicates_by(|function| &function.name).next() {
        return Err(Fault::at(second.span, format!("`{}` is defined twice", spelled('@', &second.name))));
    }
    let scopes = Scopes::of(&ir);
    for function in ir.functions.iter_mut().filter(|function| !function.is_declaration()).map(Arc::make_mut) {
        function.blocks.clear();
        function.values.truncate(function.params.len());
        function.keywords.clear();
        function.metadata.clear();
        function.personality = None;
    }
    let order: Vec<Name> = functions.iter().map(|function| function.name.clone()).collect();
    let functions = functions.into_iter().map(|function| (function.name.clone(), function)).collect();
    Ok(lower::lower_each(&Arc::new(MachineModule { ir, functions, scopes }), &order))
}

fn embedded_module(text: &str, span: Span) -> Res<Module> {
    let module = crate::syntax::module(&format!("{}{}", " ".repeat(span.start as usize), &text[span.range()]))?;
    crate::verify::module(&module).map(|()| module)
}

fn function(text: &str, document: &Node, ir: &Module) -> Res<MachineFunction> {
    let name = document.get("name").filter(|name| !name.text().is_empty());
    let name = name.ok_or_else(|| Fault::at(document.span, "this machine function has no `name`"))?;
    let blocks = match document.get("body") {
        Some(Node { kind: Kind::Block, span }) => syntax::blocks(text, *span)?,
        Some(body) if !body.text().trim().is_empty() => {
            return Err(Fault::at(body.span, "a body is written `body: |`"));
        }
        _ => Vec::new(),
    };
    let tables = document.get("jumpTable").map_or(&[][..], |table| table.items("entries"));
    let function = MachineFunction {
        name: name.text().into(),
        span: name.span,
        failed: document.value("failedISel", false)?,
        blocks,
        stack: by_id(document.items("stack"), stack_object)?,
        fixed_stack: by_id(document.items("fixedStack"), stack_object)?,
        constants: by_id(document.items("constants"), pool_entry)?
            .into_iter()
            .filter_map(|(id, c)| Some((id, c?)))
            .collect(),
        jump_tables: by_id(tables, jump_table)?,
        launch: launch::read(document, ir, name.text())?,
    };
    check_references(&function).map(|()| function)
}

fn by_id<T>(entries: &[Node], read: impl Fn(&Node) -> Res<T>) -> Res<BTreeMap<u32, T>> {
    entries.iter().map(|entry| Ok((entry.value("id", 0)?, read(entry)?))).collect()
}

fn alignment(entry: &Node) -> Res<u64> {
    let align = entry.value("alignment", 1)?.max(1);
    crate::verify::alignment(align).map(|()| align).map_err(|message| Fault::at(entry.span, message))
}

fn stack_object(entry: &Node) -> Res<StackObject> {
    Ok(StackObject {
        name: entry.get("name").map_or("", Node::text).into(),
        size: entry.value("size", 0)?,
        align: alignment(entry)?,
        offset: entry.value("offset", 0)?,
        span: entry.span,
    })
}

/// `None` for an entry that only its target can read.
fn pool_entry(entry: &Node) -> Res<Option<(crate::ir::Operand, u64)>> {
    let constant = crate::syntax::typed_constant(entry.get("value").map_or("", Node::text));
    let align = alignment(entry)?;
    Ok(constant.ok().map(|constant| (constant, align)))
}

fn jump_table(entry: &Node) -> Res<Vec<u32>> {
    let block = |node: &Node| match syntax::block_reference(node.text()) {
        Ok((_, number)) => Ok(number),
        Err(_) => Err(Fault::at(node.span, "expected a block")),
    };
    entry.items("blocks").iter().map(block).collect()
}

/// Every block, stack object and virtual register that is mentioned exists.
fn check_references(function: &MachineFunction) -> Res<()> {
    let mut blocks = FxHashSet::default();
    if let Some(second) = function.blocks.iter().find(|block| !blocks.insert(block.number)) {
        return Err(Fault::at(second.span, format!("`bb.{}` is defined twice", second.number)));
    }
    let undefined = |span, name: String| Err(Fault::at(span, format!("`{name}` is used but not defined")));
    let listed =
        function.blocks.iter().flat_map(|block| block.successors.iter().flatten().map(|number| (block.span, number)));
    let tabled = function.jump_tables.values().flatten().map(|number| (function.span, number));
    if let Some((span, number)) = listed.chain(tabled).find(|(_, number)| !blocks.contains(number)) {
        return undefined(span, format!("%bb.{number}"));
    }
    let written = function.insts().flat_map(|inst| inst.defs.iter().chain(inst.registers().filter(|r| r.written)));
    let registers: FxHashSet<&Name> = written.map(|register| &register.name).collect();
    for inst in function.insts().filter(|inst| !function.failed && !inst.opcode.starts_with("DBG_")) {
        for operand in &inst.operands {
            let name = match operand {
                MachineOperand::Block(number) if !blocks.contains(number) => format!("%bb.{number}"),
                MachineOperand::Stack(id) if !function.stack.contains_key(id) => format!("%stack.{id}"),
                MachineOperand::FixedStack(id) if !function.fixed_stack.contains_key(id) => {
                    format!("%fixed-stack.{id}")
                }
                MachineOperand::JumpTable(id) if !function.jump_tables.contains_key(id) => format!("%jump-table.{id}"),
                MachineOperand::Register(Register { name, physical: false, partial: false, .. })
                    if !registers.contains(name) && &**name != "subreg" =>
                {
                    format!("%{name}")
                }
                _ => continue,
            };
            return undefined(inst.span, name);
        }
    }
    Ok(())
}
