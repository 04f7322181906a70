//! Cuts a module down to one function and what that refers to, at a cost that does not depend on the rest.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Attachment, Function, Global, GlobalKind, Metadata, Module, Name, Operand, Type, Value};
use crate::syntax::token::{Kind, tokens};

/// A [`Neighbourhood`] holds this many bodies at most, beside those that its own functions name.
const FURTHER_BODIES: usize = 24;

/// A module, with its symbols by name.
pub struct Index {
    module: Module,
    symbols: FxHashMap<Name, Symbol>,
    /// The globals that speak of the module as a whole, such as `@llvm.global_ctors`.
    special: Vec<Name>,
    /// How many symbols name each symbol.
    users: OnceLock<FxHashMap<Name, usize>>,
}

/// A place in the module's globals or functions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
    Global(usize),
    Function(usize),
}

/// The parts of two modules around a function of each. Both have the same symbols, where their modules do.
///
/// It claims no more than the whole modules do. A function far from the two is only declared, and an internal symbol
/// with users that were left out has its address in an exported variable.
pub struct Neighbourhood {
    pub modules: [Module; 2],
    /// Neither of those was needed.
    pub is_exact: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Item {
    Global(Name),
    Node(u32),
}

#[derive(Default)]
struct References {
    seen: FxHashSet<Item>,
    pending: Vec<Item>,
}

impl Module {
    /// The module with only `function` and what it refers to, directly or not. The target and the module flags stay.
    pub fn extract(&self, function: &str) -> Module {
        self.extract_all([function])
    }

    /// The same, for several functions.
    pub fn extract_all<'a>(&self, functions: impl IntoIterator<Item = &'a str>) -> Module {
        Index::new(self).extract(functions)
    }
}

impl Index {
    pub fn new(module: &Module) -> Index {
        let globals = module.globals.iter().enumerate().map(|(at, it)| (it.name.clone(), Symbol::Global(at)));
        let functions = module.functions.iter().enumerate().map(|(at, it)| (it.name.clone(), Symbol::Function(at)));
        let special = module.globals.iter().map(|global| &global.name).filter(|name| name.starts_with("llvm."));
        Index {
            module: module.clone(),
            symbols: globals.chain(functions).collect(),
            special: special.cloned().collect(),
            users: OnceLock::new(),
        }
    }

    /// The function of this name, defined or declared.
    pub fn function(&self, name: &str) -> Option<&Arc<Function>> {
        match self.symbols.get(name)? {
            Symbol::Function(at) => Some(&self.module.functions[*at]),
            Symbol::Global(_) => None,
        }
    }

    /// Whether any function or global names this one.
    pub fn is_used(&self, name: &str) -> bool {
        self.users().contains_key(name)
    }

    /// As [`Module::extract_all`].
    pub fn extract<'a>(&self, functions: impl IntoIterator<Item = &'a str>) -> Module {
        let module = &self.module;
        let mut references = References::default();
        functions.into_iter().for_each(|name| references.add(Item::Global(name.into())));
        module.named_metadata.get("llvm.module.flags").into_iter().flatten().for_each(|flag| references.metadata(flag));

        let (mut names, mut metadata) = (Vec::new(), im::OrdMap::new());
        while let Some(item) = references.pending.pop() {
            match item {
                Item::Global(name) => {
                    self.follow(&name, &mut references);
                    names.push(name);
                }
                Item::Node(id) => {
                    if let Some(node) = module.metadata.get(&id) {
                        references.metadata(node);
                        metadata.insert(id, node.clone());
                    }
                }
            }
        }

        let mut named_metadata = im::OrdMap::new();
        for (name, nodes) in &module.named_metadata {
            let is_kept = |node: &&Metadata| match node {
                Metadata::Ref(id) => metadata.contains_key(id),
                _ => &**name == "llvm.module.flags",
            };
            let nodes: Vec<Metadata> = nodes.iter().filter(is_kept).cloned().collect();
            if !nodes.is_empty() {
                named_metadata.insert(name.clone(), nodes);
            }
        }
        Module { directives: Vec::new(), metadata, named_metadata, ..self.with_only(&names) }
    }

    /// The module with just these symbols, in its own order, and the warnings about them.
    fn with_only<'a>(&self, names: impl IntoIterator<Item = &'a Name>) -> Module {
        let whole = &self.module;
        let mut part = whole.clone();
        (part.globals, part.functions, part.warnings) = Default::default();
        for symbol in names.into_iter().filter_map(|name| self.symbols.get(name)).sorted() {
            match *symbol {
                Symbol::Global(at) => part.globals.push_back(whole.globals[at].clone()),
                Symbol::Function(at) => {
                    let function = &whole.functions[at];
                    let end = function.insts().last().map_or(function.span, |inst| inst.span).end;
                    let from = |place: u32| {
                        let order = |(span, _): &(crate::ir::Span, String)| (span.start, 1).cmp(&(place, 0));
                        whole.warnings.binary_search_by(order).unwrap_or_else(|index| index)
                    };
                    part.warnings.extend((from(function.span.start)..from(end)).map(|at| whole.warnings[at].clone()));
                    part.functions.push_back(function.clone());
                }
            }
        }
        part
    }

    fn follow(&self, name: &str, references: &mut References) {
        match self.symbols.get(name) {
            Some(Symbol::Function(at)) => references.function(&self.module.functions[*at]),
            Some(Symbol::Global(at)) => references.global(&self.module.globals[*at]),
            None => {}
        }
    }

    /// The symbols that one names, itself or in the tuples that are attached to it.
    fn named_by(&self, name: &str) -> Vec<Name> {
        let (mut references, mut names) = (References::default(), Vec::new());
        self.follow(name, &mut references);
        while let Some(item) = references.pending.pop() {
            match item {
                Item::Global(name) => names.push(name),
                Item::Node(id) => match self.module.metadata.get(&id) {
                    Some(Metadata::Specialised(_)) | None => {}
                    Some(node) => references.metadata(node),
                },
            }
        }
        names
    }

    fn users(&self) -> &FxHashMap<Name, usize> {
        let count = || self.symbols.keys().flat_map(|name| self.named_by(name)).counts().into_iter().collect();
        self.users.get_or_init(count)
    }

    /// A pointer to the symbol, if its module shows all that is done with it and that may matter.
    fn internal_address(&self, name: &Name) -> Option<Operand> {
        let has = |keywords: &[Name], word: &str| keywords.iter().any(|keyword| &**keyword == word);
        let (keywords, space) = match *self.symbols.get(name)? {
            Symbol::Function(at) => (&self.module.functions[at].keywords, self.module.functions[at].address_space),
            Symbol::Global(at) => match &*self.module.globals[at] {
                Global { kind: GlobalKind::Constant, keywords, .. } if has(keywords, "unnamed_addr") => return None,
                global => (&global.keywords, global.address_space),
            },
        };
        let address = || Operand { ty: Type::Ptr(space), value: Value::Global(name.clone()) };
        (has(keywords, "internal") || has(keywords, "private")).then(address)
    }
}

impl Neighbourhood {
    pub fn of(indexes: [&Index; 2], functions: [&Name; 2]) -> Neighbourhood {
        let special = indexes.iter().flat_map(|index| &index.special).map(|name| (name.clone(), 1));
        let mut pending: VecDeque<(Name, u32)> =
            functions.iter().map(|&name| (name.clone(), 0)).chain(special).collect();
        let (mut names, mut declared, mut further) = (FxHashSet::default(), FxHashSet::default(), 0);
        let mut users = [FxHashMap::<Name, usize>::default(), FxHashMap::default()];
        while let Some((name, distance)) = pending.pop_front() {
            if !names.insert(name.clone()) {
                continue;
            }
            let has_body = |index: &&Index| index.function(&name).is_some_and(|function| !function.is_declaration());
            if distance > 1 && indexes.iter().any(has_body) {
                further += 1;
                if further > FURTHER_BODIES {
                    declared.insert(name);
                    continue;
                }
            }
            for (index, users) in indexes.iter().zip(&mut users) {
                for other in index.named_by(&name) {
                    *users.entry(other.clone()).or_default() += 1;
                    pending.push_back((other, distance + 1));
                }
            }
        }

        let mut is_exact = declared.is_empty();
        let modules = [0, 1].map(|side| {
            let (index, mut part) = (indexes[side], indexes[side].with_only(&names));
            for function in part.functions.iter_mut().filter(|function| declared.contains(&function.name)) {
                *function = Arc::new(function.declaration());
            }
            for name in names.iter().filter(|name| !declared.contains(*name)).sorted() {
                let has_others = |_: &Operand| index.users().get(name) != users[side].get(name);
                if let Some(address) = index.internal_address(name).filter(has_others) {
                    let holder = Global::new(&format!("{name}.elsewhere"), address.ty.clone(), Some(address));
                    part.globals.push_back(Arc::new(holder));
                    is_exact = false;
                }
            }
            part
        });
        Neighbourhood { modules, is_exact }
    }
}

impl Function {
    /// The function as another module would declare it.
    pub fn declaration(&self) -> Function {
        let mut declaration = self.clone();
        declaration.blocks.clear();
        declaration.values.truncate(self.params.len());
        (declaration.keywords, declaration.metadata, declaration.properties) = Default::default();
        declaration.personality = None;
        declaration
    }
}

impl References {
    fn add(&mut self, item: Item) {
        if self.seen.insert(item.clone()) {
            self.pending.push(item);
        }
    }

    fn function(&mut self, function: &Function) {
        function.personality.iter().for_each(|personality| self.operand(personality));
        function.properties.iter().for_each(|property| self.text(property));
        self.attachments(&function.metadata);
        for inst in function.insts() {
            inst.op.operands().into_iter().for_each(|operand| self.operand(operand));
            self.attachments(&inst.metadata);
        }
    }

    fn global(&mut self, global: &Global) {
        global.init.iter().for_each(|init| self.operand(init));
        self.attachments(&global.metadata);
    }

    fn attachments(&mut self, attachments: &[Attachment]) {
        attachments.iter().for_each(|attachment| self.metadata(&attachment.node));
    }

    fn operand(&mut self, operand: &Operand) {
        match &operand.value {
            Value::Global(name) => self.add(Item::Global(name.clone())),
            Value::Aggregate(elements) => elements.iter().for_each(|element| self.operand(element)),
            Value::Splat(element) => self.operand(element),
            Value::Expr(op) => op.operands().into_iter().for_each(|operand| self.operand(operand)),
            Value::Metadata(node) => self.metadata(node),
            Value::Other(text) => self.text(text),
            _ => {}
        }
    }

    fn metadata(&mut self, node: &Metadata) {
        match node {
            Metadata::Ref(id) => self.add(Item::Node(*id)),
            Metadata::Value(operand) => self.operand(operand),
            Metadata::Tuple { items, .. } => items.iter().for_each(|item| self.metadata(item)),
            Metadata::Specialised(text) => self.text(text),
            Metadata::Null | Metadata::String(_) => {}
        }
    }

    fn text(&mut self, text: &str) {
        for token in tokens(text) {
            match (token.kind, token.text.parse()) {
                (Kind::MetadataId, Ok(id)) => self.add(Item::Node(id)),
                (Kind::Global, _) => self.add(Item::Global(token.name().into())),
                _ => {}
            }
        }
    }
}
