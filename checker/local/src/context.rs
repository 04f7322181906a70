//! What must be the same around the two bodies: the target machine, the functions' headers, and each global that the
//! target names, with all that its initialiser leads to.
//!
//! Nothing here is given a meaning, so nothing may differ, but for hints and the alignment of a definition. A callee is
//! an unknown function, the same on both sides; its body is compared when it is checked itself.

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    Attachment, Attribute, AttributeArg, Attributes, BlockId, Call, Function, Global, GlobalKind, Inst, Metadata,
    Module, Operand, Param, Type, Value,
};
use tv_parser::{Cfg, DataLayout};

use crate::metadata::{Nodes, is_hint};
use crate::tag::Tags;
use crate::{Gap, Result, Side, Unit};

/// So many names are looked up one by one before an index of the module pays.
const FEW_NAMES: usize = 16;
const FEW_INSTRUCTIONS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Named<'a> {
    Function(&'a Function),
    Global(&'a Global),
}

struct Names<'a> {
    module: &'a Module,
    asked: Cell<usize>,
    index: OnceCell<FxHashMap<&'a str, Named<'a>>>,
}

impl<'a> Names<'a> {
    fn get(&self, name: &str) -> Option<Named<'a>> {
        let functions = self.module.functions.iter().map(|one| (&*one.name, Named::Function(one)));
        let mut all = functions.chain(self.module.globals.iter().map(|one| (&*one.name, Named::Global(one))));
        match self.asked.replace(self.asked.get() + 1) {
            ..FEW_NAMES => all.find(|(own, _)| *own == name).map(|(_, named)| named),
            _ => self.index.get_or_init(|| all.collect()).get(name).copied(),
        }
    }
}

pub(crate) struct Context<'a> {
    pub units: [Unit<'a>; 2],
    pub layout: DataLayout,
    pub nodes: Nodes<'a>,
    pub tags: Tags,
    names: [Names<'a>; 2],
    /// The globals that the target leads to, which are the same on both sides.
    compared: FxHashSet<&'a str>,
    graphs: [OnceCell<Cfg>; 2],
    /// The constants that only the target has.
    tables: FxHashMap<&'a str, &'a Global>,
}

impl<'a> Context<'a> {
    pub fn new(units: [Unit<'a>; 2]) -> Result<Context<'a>> {
        let modules @ [src, tgt] = units.map(|unit| unit.module);
        let layout = DataLayout::of(src);
        let names = modules.map(|module| Names { module, asked: Cell::new(0), index: OnceCell::new() });
        let mut context = Context {
            units,
            layout,
            nodes: Nodes::new(modules),
            tags: Tags::new(),
            names,
            compared: FxHashSet::default(),
            graphs: Default::default(),
            tables: FxHashMap::default(),
        };
        let [before, after] = units.map(|unit| unit.function);
        let is_same = (&src.triple, &context.layout) == (&tgt.triple, &DataLayout::of(tgt))
            && modules.iter().all(|module| module.machine.is_none())
            && !before.is_declaration()
            && context.same_header(&with_result_of(before, after), after)?;
        if is_same && context.same_globals()? { Ok(context) } else { Err(Gap::Context) }
    }

    pub fn named(&self, side: Side, name: &str) -> Option<Named<'a>> {
        self.names[side].get(name)
    }

    pub fn table(&self, side: Side, name: &str) -> Option<&'a Global> {
        self.tables.get(name).copied().filter(|_| side == Side::Tgt)
    }

    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    pub fn names_table(&self, side: Side, constant: &Operand) -> bool {
        match &constant.value {
            _ if self.tables.is_empty() => false,
            Value::Global(name) => self.table(side, name).is_some(),
            Value::Aggregate(elements) => elements.iter().any(|one| self.names_table(side, one)),
            Value::Splat(element) => self.names_table(side, element),
            Value::Expr(op) => op.operands().into_iter().any(|one| self.names_table(side, one)),
            _ => false,
        }
    }

    pub fn is_reachable(&self, side: Side, block: BlockId) -> bool {
        self.graphs[side].get_or_init(|| Cfg::of(self.units[side].function)).is_reachable(block)
    }

    /// The instructions of the blocks that can be reached, in the order of the text.
    pub fn insts(&self, side: Side) -> Vec<&'a Inst> {
        let function = self.units[side].function;
        let reachable = function.block_ids().filter(|&block| self.is_reachable(side, block));
        reachable.flat_map(|block| function.block(block).insts.iter().map(|inst| -> &Inst { inst })).collect()
    }

    pub fn is_named_by_target(&self, name: &str) -> bool {
        self.compared.contains(name)
    }

    /// The function that `call` names, if its attributes count. LLVM replaces those that an intrinsic is declared with.
    pub fn callee(&self, side: Side, call: &Call) -> Option<&'a Function> {
        self.declaration(side, call).filter(|callee| !callee.name.starts_with("llvm."))
    }

    /// The function that `call` names, if it has the call's type.
    pub fn declaration(&self, side: Side, call: &Call) -> Option<&'a Function> {
        match self.named(side, call.callee_name()?)? {
            Named::Function(callee) if callee.ty() == *call.ty => Some(callee),
            _ => None,
        }
    }

    /// Whether the call or its callee has the function attribute `name`.
    pub fn call_has(&self, side: Side, call: &Call, name: &str) -> bool {
        call.attrs.has(name) || self.callee(side, call).is_some_and(|callee| callee.attrs.has(name))
    }

    /// Whether the call changes the bytes behind an argument, whatever the callee may do.
    pub fn spoils(&self, side: Side, call: &Call, index: usize) -> bool {
        let param = self.callee(side, call).and_then(|callee| callee.params.get(index)).map(|param| &param.attrs);
        let spoils =
            |all: &Attributes| ["dead_on_return", "dead_on_unwind", "initializes"].iter().any(|name| all.has(name));
        call.arg_attrs.get(index).into_iter().chain(param).any(spoils)
    }

    /// Whether the call acts on the bytes behind an argument without an access. It may then do nothing to poison, unlike to
    /// what refines that.
    pub fn marks(&self, side: Side, call: &Call, index: usize) -> bool {
        let is_marker = |name: &str| name.starts_with("llvm.lifetime.") || name.starts_with("llvm.invariant.");
        self.spoils(side, call, index) || call.callee_name().is_some_and(is_marker)
    }

    /// Whether an access at address zero may be defined.
    pub fn null_is_valid(&self) -> bool {
        self.units[Side::Src].function.attrs.has("null_pointer_is_valid")
    }

    pub fn is_small(&self) -> bool {
        self.units[Side::Src].function.insts().nth(FEW_INSTRUCTIONS).is_none()
    }

    /// Whether the two bodies are the same, down to the numbers of their values and metadata.
    pub fn is_unchanged(&self) -> bool {
        let [src, tgt] = self.units;
        if (&src.function.ret_attrs, &src.function.blocks) != (&tgt.function.ret_attrs, &tgt.function.blocks) {
            return false;
        }
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        for inst in src.function.insts() {
            pending.extend(inst.metadata.iter().filter(|one| !is_hint(one)).map(|one| &one.node));
            for operand in inst.op.operands() {
                if let Value::Metadata(node) = &operand.value {
                    pending.push(node);
                }
            }
        }
        while let Some(node) = pending.pop() {
            match node {
                Metadata::Ref(id) if seen.insert(id) => {
                    match (src.module.metadata.get(id), tgt.module.metadata.get(id)) {
                        (before, after) if before == after => pending.extend(before),
                        _ => return false,
                    }
                }
                Metadata::Tuple { items, .. } => pending.extend(items.iter()),
                _ => {}
            }
        }
        true
    }

    fn same_globals(&mut self) -> Result<bool> {
        let function = self.units[Side::Tgt].function;
        // The source does not recurse where it calls the target by its own name.
        let is_barred = function.attrs.has("norecurse") && function.name != self.units[Side::Src].function.name;
        let mut pending: Vec<&Operand> = function.insts().flat_map(|inst| inst.op.operands()).collect();
        pending.extend(&function.personality);
        while let Some(operand) = pending.pop() {
            match &operand.value {
                Value::Global(name) if is_barred && *name == function.name => return Ok(false),
                Value::Global(name) if self.compared.insert(name) => {
                    match Side::BOTH.map(|side| self.named(side, name)) {
                        [Some(Named::Function(a)), Some(Named::Function(b))] if self.same_header(a, b)? => {}
                        [Some(Named::Global(a)), Some(Named::Global(b))] if self.same_global(a, b)? => {
                            pending.extend(&b.init)
                        }
                        [None, Some(Named::Global(table))] if is_table(table) => {
                            self.tables.insert(name, table);
                            pending.extend(&table.init)
                        }
                        // If a call of it is an event, the source has none to match it.
                        [None, Some(Named::Function(new))] if name.starts_with("llvm.") || is_string_length(new) => {}
                        _ => return Ok(false),
                    }
                }
                Value::Aggregate(elements) => pending.extend(elements.iter()),
                Value::Splat(element) => pending.push(element),
                Value::Expr(op) => pending.extend(op.operands()),
                Value::Other(text)
                    if !text.starts_with("blockaddress")
                        || function.blocks != self.units[Side::Src].function.blocks =>
                {
                    return Err(Gap::Construct("a constant that is kept as text"));
                }
                _ => {}
            }
        }
        Ok(true)
    }

    fn same_header(&mut self, src: &Function, tgt: &Function) -> Result<bool> {
        // Whatever fields a function has or gains, all but these are compared.
        let bare = |function: &Function| {
            let mut bare = function.clone();
            bare.name = src.name.clone();
            (bare.metadata, bare.values, bare.blocks) = Default::default();
            (bare, function.is_declaration())
        };
        Ok(bare(src) == bare(tgt) && self.same_attachments(&src.metadata, &tgt.metadata)?)
    }

    fn same_global(&mut self, src: &Global, tgt: &Global) -> Result<bool> {
        const OWN: [&str; 6] = ["private", "internal", "dso_local", "hidden", "unnamed_addr", "local_unnamed_addr"];
        let is_placed_here =
            src.init.is_some() && src.properties.is_empty() && src.keywords.iter().all(|word| OWN.contains(&&**word));
        let mut expected = src.clone();
        expected.metadata.clone_from(&tgt.metadata);
        if is_placed_here && src.align.is_some() {
            expected.align = src.align.max(tgt.align);
        }
        Ok(expected == *tgt && self.same_attachments(&src.metadata, &tgt.metadata)?)
    }

    fn same_attachments(&mut self, src: &[Attachment], tgt: &[Attachment]) -> Result<bool> {
        Ok(self.nodes.attachments(Side::Src, src)? == self.nodes.attachments(Side::Tgt, tgt)?)
    }
}

/// `function` with what `other` promises of its result. Those promises are compared where the functions return.
fn with_result_of(function: &Function, other: &Function) -> Function {
    let mut function = function.clone();
    function.ret_attrs = other.ret_attrs.clone();
    function
}

/// Whether this declares `strlen` or `wcslen`, and says no more than is true of them.
pub(crate) fn is_string_length(function: &Function) -> bool {
    const TRUE: [&str; 6] = ["nocallback", "nofree", "nosync", "nounwind", "willreturn", "mustprogress"];
    let reads = |arg: &AttributeArg| matches!(arg, AttributeArg::Words(words) if matches!(&words[..], [(Some(place), how)] if (&**place, &**how) == ("argmem", "read")));
    let is_true = |one: &Attribute| {
        TRUE.contains(&&*one.name)
            || &*one.name == "memory" && reads(&one.arg)
            || matches!(one.arg, AttributeArg::String(_))
    };
    let is_string = |param: &Param| {
        param.ty == Type::Ptr(0)
            && param.attrs.iter().all(|one| ["captures", "noundef", "readonly"].contains(&&*one.name))
    };
    ["strlen", "wcslen"].contains(&&*function.name)
        && function.is_declaration()
        && !function.varargs
        && function.convention.is_none()
        && function.keywords.iter().all(|word| ["local_unnamed_addr", "dso_local"].contains(&&**word))
        && function.attrs.iter().all(is_true)
        && function.ret_attrs.iter().all(|one| &*one.name == "noundef")
        && matches!(&function.params[..], [only] if is_string(only))
}

/// Whether the global is a constant that is nothing but its content.
fn is_table(global: &Global) -> bool {
    global.kind == GlobalKind::Constant
        && global.keywords.iter().map(|word| &**word).eq(["private", "unnamed_addr"])
        && global.properties.is_empty()
        && global.metadata.iter().all(is_hint)
}
