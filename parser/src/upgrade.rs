//! Turns the spellings of older versions of LLVM into those of LLVM 22, as LLVM does when it reads them.

use std::sync::Arc;

use itertools::Itertools;

use crate::DataLayout;
use crate::intrinsic::{base_name, mangled};
use crate::ir::{
    Attribute, AttributeArg, Attributes, Call, Function, FunctionType, Metadata, Module, Name, Operand, Param, Type,
    Value,
};

/// Of two attributes with one name, the later holds.
fn without_repeats(attributes: Vec<Attribute>) -> Attributes {
    match attributes.len() {
        0 => Attributes::default(),
        1 => Attributes(attributes.into()),
        _ => {
            let key =
                |attribute: &Attribute| (attribute.name.clone(), matches!(attribute.arg, AttributeArg::String(_)));
            let mut kept = attributes.into_iter().rev().unique_by(key).collect_vec();
            kept.reverse();
            Attributes(kept.into())
        }
    }
}

fn is_keyword(attribute: &Attribute, name: &str) -> bool {
    attribute.arg == AttributeArg::None && &*attribute.name == name
}

pub(crate) fn value_attributes(mut attributes: Vec<Attribute>) -> Attributes {
    for attribute in attributes.iter_mut().filter(|attribute| is_keyword(attribute, "nocapture")) {
        *attribute = Attribute { name: "captures".into(), arg: AttributeArg::Words(vec![(None, "none".into())]) };
    }
    without_repeats(attributes)
}

pub(crate) fn function_attributes(mut attributes: Vec<Attribute>) -> Attributes {
    let is_modes = |attribute: &mut Attribute| &*attribute.name == "denormal_fpenv";
    for attribute in attributes.extract_if(.., is_modes).collect_vec() {
        let AttributeArg::Words(pairs) = attribute.arg else {
            attributes.push(attribute);
            continue;
        };
        attributes.extend(pairs.into_iter().map(|(ty, modes)| Attribute {
            name: if ty.is_some() { "denormal-fp-math-f32" } else { "denormal-fp-math" }.into(),
            arg: AttributeArg::String(modes),
        }));
    }
    let mut take = |name| {
        let before = attributes.len();
        attributes.retain(|attribute| !is_keyword(attribute, name));
        attributes.len() < before
    };
    let (none, read, write) = (take("readnone"), take("readonly"), take("writeonly"));
    let (arguments, hidden, either) =
        (take("argmemonly"), take("inaccessiblememonly"), take("inaccessiblemem_or_argmemonly"));
    let access = match (none || read && write || arguments && hidden, read, write) {
        (true, ..) => "none",
        (_, true, _) => "read",
        (_, _, true) => "write",
        _ => "readwrite",
    };
    let places: &[Option<&str>] = match (arguments, hidden, either) {
        _ if access == "none" => &[None],
        (true, ..) => &[Some("argmem")],
        (_, true, _) => &[Some("inaccessiblemem")],
        (_, _, true) => &[Some("argmem"), Some("inaccessiblemem")],
        _ if access == "readwrite" => &[],
        _ => &[None],
    };
    if !places.is_empty() {
        let words = places.iter().map(|place| (place.map(Name::from), access.into())).collect();
        attributes.push(Attribute { name: "memory".into(), arg: AttributeArg::Words(words) });
    }
    without_repeats(attributes)
}

/// Gives each scalar `!tbaa` tag, `!{!"int", !parent}`, the form with a base, an access type and an offset.
pub(crate) fn alias_tags(module: &mut Module) {
    let scalar_tag =
        |module: &Module, node: &Metadata| match module.tuple(node).filter(|_| matches!(node, Metadata::Ref(_)))? {
            items @ [Metadata::String(_), ..] => Some(items.to_vec()),
            _ => None,
        };
    let tuple = |items: Vec<Metadata>| Metadata::Tuple { distinct: false, items: items.into() };

    let mut upgrades = Vec::new();
    for (function_index, function) in module.functions.iter().enumerate() {
        for (block_index, block) in function.blocks.iter().enumerate() {
            for (inst_index, inst) in block.insts.iter().enumerate() {
                let Some(slot) = inst.metadata.iter().position(|attachment| &*attachment.kind == "tbaa") else {
                    continue;
                };
                let node = &inst.metadata[slot].node;
                let Some(mut items) = scalar_tag(module, node) else { continue };
                let constant = if items.len() == 3 { items.pop() } else { None };
                let scalar = if constant.is_some() { tuple(items) } else { node.clone() };
                let offset = Metadata::Value(Operand::int(Type::Int(64), 0));
                let tag = tuple([scalar.clone(), scalar, offset].into_iter().chain(constant).collect());
                upgrades.push((function_index, block_index, inst_index, slot, tag));
            }
        }
    }
    for (function, block, inst, slot, tag) in upgrades {
        let block = &mut Arc::make_mut(&mut module.functions[function]).blocks[block];
        Arc::make_mut(&mut block.insts[inst]).metadata[slot].node = tag;
    }
}

/// What becomes of one intrinsic at one type.
pub(crate) struct Upgrade {
    name: Name,
    ty: Arc<FunctionType>,
    change: Change,
}

#[derive(Clone, Copy)]
enum Change {
    None,
    /// The argument `index` becomes an `align` attribute on `pointers`.
    Alignment {
        index: usize,
        pointers: &'static [usize],
    },
    /// This many arguments are added, each `i1 false`.
    Flags(usize),
}

pub(crate) fn intrinsic(name: &str, ty: &FunctionType) -> Upgrade {
    let old = base_name(name);
    let base = match old {
        "invariant.group.barrier" => "launder.invariant.group",
        "experimental.stepvector" => "stepvector",
        "experimental.vector.reduce.v2.fadd" => "vector.reduce.fadd",
        "experimental.vector.reduce.v2.fmul" => "vector.reduce.fmul",
        // The first version of these ignored the start value if `reassoc` was set.
        "experimental.vector.reduce.fadd" | "experimental.vector.reduce.fmul" => old,
        _ if old.starts_with("experimental.vector.") => &old["experimental.".len()..],
        _ => old,
    };
    let change = match (base, ty.params.len()) {
        ("memcpy" | "memmove", 5) => Change::Alignment { index: 3, pointers: &[0, 1] },
        ("memset", 5) => Change::Alignment { index: 3, pointers: &[0] },
        ("masked.load" | "masked.gather", 4) => Change::Alignment { index: 1, pointers: &[0] },
        ("masked.store" | "masked.scatter", 4) => Change::Alignment { index: 2, pointers: &[1] },
        ("ctlz" | "cttz", 1) => Change::Flags(1),
        ("objectsize", arity @ (2 | 3)) => Change::Flags(4 - arity),
        _ => Change::None,
    };
    let mut upgraded = ty.clone();
    change.apply(&mut upgraded.params, || Type::Int(1));
    match mangled(base, &upgraded) {
        Some(name) => Upgrade { name: name.into(), ty: Arc::new(upgraded), change },
        None => Upgrade { name: without_pointees(name).into(), ty: Arc::new(ty.clone()), change: Change::None },
    }
}

/// `llvm.x.p0i8` becomes `llvm.x.p0`.
fn without_pointees(name: &str) -> String {
    fn after_number<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
        let digits = text.strip_prefix(prefix)?;
        Some(digits.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < digits.len())
    }
    let mut parts = name.split('.').map(|part| {
        let element = after_number(part, "v").or(after_number(part, "nxv")).unwrap_or(part);
        &part[..part.len() - after_number(element, "p").map_or(0, str::len)]
    });
    parts.join(".")
}

impl Change {
    fn apply<T>(self, list: &mut Vec<T>, added: impl FnMut() -> T) {
        match self {
            Change::None => {}
            Change::Alignment { index, .. } => drop(list.remove(index)),
            Change::Flags(count) => list.resize_with(list.len() + count, added),
        }
    }
}

impl Upgrade {
    pub fn call(&self, call: &mut Call, layout: &DataLayout) {
        // A call that disagrees with its own type is left for the verifier to reject.
        if !matches!(self.change, Change::None) && !call.args.iter().map(|arg| &arg.ty).eq(&call.ty.params) {
            return;
        }
        if let Change::Alignment { index, pointers } = self.change {
            let Some(mut align) = call.args[index].as_u64() else { return };
            // For a gather or a scatter, none means that of an element.
            let element = if index == 1 { call.ty.ret.scalar() } else { call.args[0].ty.scalar() };
            if align == 0 && matches!(call.args[pointers[0]].ty, Type::Vector(_)) && element.is_sized() {
                align = layout.abi_align(element);
            }
            for &pointer in pointers.iter().filter(|_| align != 0) {
                call.arg_attrs[pointer] = call.arg_attrs[pointer].with("align", AttributeArg::Ints(vec![align]));
            }
        }
        self.change.apply(&mut call.args, || Operand::int(Type::Int(1), 0));
        self.change.apply(&mut call.arg_attrs, Attributes::default);
        call.callee.value = Value::Global(self.name.clone());
        call.ty = self.ty.clone();
    }

    pub fn declaration(&self, function: &mut Function) {
        let span = function.span;
        self.change.apply(&mut function.params, || Param { ty: Type::Int(1), attrs: Attributes::default(), span });
        if !matches!(self.change, Change::None) {
            function.values = (0..function.params.len()).map(|number| number.to_string().into()).collect();
        }
        function.name = self.name.clone();
    }
}
