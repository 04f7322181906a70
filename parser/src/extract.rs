//! Cuts a module down to one function and what that refers to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Attachment, Function, Global, Metadata, Module, Name, Operand, Value};
use crate::syntax::token::{Kind, tokens};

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
        let mut references = References::default();
        functions.into_iter().for_each(|name| references.add(Item::Global(name.into())));
        self.named_metadata.get("llvm.module.flags").into_iter().flatten().for_each(|flag| references.metadata(flag));

        let functions: FxHashMap<_, _> = self.functions.iter().map(|function| (&function.name, function)).collect();
        let globals: FxHashMap<_, _> = self.globals.iter().map(|global| (&global.name, global)).collect();
        let mut metadata = im::OrdMap::new();
        while let Some(item) = references.pending.pop() {
            match item {
                Item::Global(name) => {
                    functions.get(&name).into_iter().for_each(|function| references.function(function));
                    globals.get(&name).into_iter().for_each(|global| references.global(global));
                }
                Item::Node(id) => {
                    if let Some(node) = self.metadata.get(&id) {
                        references.metadata(node);
                        metadata.insert(id, node.clone());
                    }
                }
            }
        }

        let is_kept = |name: &Name| references.seen.contains(&Item::Global(name.clone()));
        let mut named_metadata = im::OrdMap::new();
        for (name, nodes) in &self.named_metadata {
            let is_kept = |node: &&Metadata| match node {
                Metadata::Ref(id) => metadata.contains_key(id),
                _ => &**name == "llvm.module.flags",
            };
            let nodes: Vec<Metadata> = nodes.iter().filter(is_kept).cloned().collect();
            if !nodes.is_empty() {
                named_metadata.insert(name.clone(), nodes);
            }
        }
        Module {
            source: self.source.clone(),
            triple: self.triple.clone(),
            data_layout: self.data_layout.clone(),
            directives: Vec::new(),
            globals: self.globals.iter().filter(|global| is_kept(&global.name)).cloned().collect(),
            functions: self.functions.iter().filter(|function| is_kept(&function.name)).cloned().collect(),
            metadata,
            named_metadata,
            warnings: self.warnings.clone(),
            machine: self.machine.clone(),
        }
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
