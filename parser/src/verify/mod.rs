//! The verifier: what the semantics may take for granted.
//!
//! It checks types, definitions, dominance, phis, orderings, alignments, the signatures of known intrinsics, and the
//! attributes and metadata that bear on behaviour. It leaves alone LLVM's rules for linkage, exception-handling
//! funclets and debug information, so it accepts some modules that LLVM rejects.

mod annotations;
mod body;
mod operations;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::DataLayout;
use crate::error::{Fault, Res};
use crate::escape::spelled;
use crate::ir::{Function, Global, GlobalKind, Metadata, Module, Op, Operand, Type, Value};

/// The error is a sentence that says what is wrong.
type Check = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
use require;

struct Verifier<'a> {
    module: &'a Module,
    layout: DataLayout,
    /// The address space of each global, and the function if it is one.
    globals: FxHashMap<&'a str, (u32, Option<&'a Function>)>,
}

pub(crate) fn module(module: &Module) -> Res<()> {
    DataLayout::parse(module.data_layout.as_deref().unwrap_or("")).map_err(Fault::new)?;
    let verifier = Verifier::new(module);
    if verifier.globals.len() < module.globals.len() + module.functions.len() {
        let variables = module.globals.iter().map(|global| (&global.name, global.span));
        let all = variables.chain(module.functions.iter().map(|function| (&function.name, function.span)));
        if let Some((name, span)) = all.duplicates_by(|(name, _)| *name).next() {
            return Err(Fault::at(span, format!("`{}` is defined twice", spelled('@', name))));
        }
    }
    for global in &module.globals {
        verifier.global(global).map_err(|message| Fault::at(global.span, message))?;
    }
    verifier.alias_cycles()?;
    for (id, node) in &module.metadata {
        verifier.metadata(node).map_err(|message| Fault::new(format!("in `!{id}`: {message}")))?;
    }
    module.functions.iter().try_for_each(|function| verifier.function(function))
}

/// The outcome for each function of a module that is otherwise well formed.
pub(crate) fn functions(module: &Module) -> Vec<Res<()>> {
    let verifier = Verifier::new(module);
    module.functions.iter().map(|function| verifier.function(function)).collect()
}

/// Checks a constant that is to be used in `module`.
pub(crate) fn constant(module: &Module, constant: &Operand) -> Check {
    Verifier::new(module).constant(constant)
}

pub(crate) fn alignment(align: u64) -> Check {
    require!(align.is_power_of_two() && align <= 1 << 32, "an alignment is a power of two up to 2^32, not {align}");
    Ok(())
}

/// Checks that a constant fits its type, without looking into its parts.
pub(crate) fn constant_shape(Operand { ty, value }: &Operand) -> Check {
    let width = match ty {
        Type::Int(width) | Type::Byte(width) => *width,
        Type::Float(float) => float.bits(),
        _ => 0,
    };
    let fits = match (value, ty) {
        (Value::Bits(bits), _) => (1..=64).contains(&width) && u64::BITS - bits.leading_zeros() <= width,
        (Value::WideBits(bits), _) => width > 64 && bits.bits() <= width.into(),
        (Value::Global(_) | Value::Null | Value::Asm(_) | Value::Other(_), Type::Ptr(_)) => true,
        (Value::Zero, _) => !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token),
        (Value::Undef | Value::Poison, _) => {
            !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata)
        }
        (Value::None, Type::Token) | (Value::Metadata(_), Type::Metadata) => true,
        (Value::Bytes(bytes), Type::Array(array)) if matches!(array.element, Type::Int(8) | Type::Byte(8)) => {
            require!(array.len == bytes.len() as u64, "this string has {} bytes, but its type is `{ty}`", bytes.len());
            true
        }
        (Value::Splat(element), Type::Vector(vector)) => element.ty == vector.element,
        (Value::Aggregate(elements), _) => return aggregate_shape(elements, ty),
        (Value::Expr(op), _) => {
            require!(is_constant_operation(op), "`{}` is not a constant expression", op.opcode());
            return operations::check(op, ty);
        }
        _ => false,
    };
    require!(fits, "this is not a constant of type `{ty}`");
    Ok(())
}

fn is_constant_operation(op: &Op) -> bool {
    !op.is_terminator() && op.access().is_none() && op.call().is_none() && !op.is_phi() && op.result_type().is_some()
}

fn aggregate_shape(elements: &[Operand], ty: &Type) -> Check {
    let count = match ty {
        Type::Vector(vector) if !vector.scalable => vector.len.into(),
        Type::Array(array) => array.len,
        Type::Struct(structure) if !structure.opaque => structure.fields.len() as u64,
        _ => return Err(format!("a constant of type `{ty}` cannot list its elements")),
    };
    require!(count == elements.len() as u64, "`{ty}` has {count} elements, but this constant has {}", elements.len());
    for (element, index) in elements.iter().zip(0..) {
        let expected = ty.member(index).unwrap_or(ty.scalar());
        require!(element.ty == *expected, "element {index} has type `{}`, where `{expected}` is needed", element.ty);
    }
    Ok(())
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module) -> Verifier<'a> {
        let variables = module.globals.iter().map(|global| (&*global.name, (global.address_space, None)));
        let functions =
            module.functions.iter().map(|function| (&*function.name, (function.address_space, Some(&**function))));
        Verifier { module, layout: DataLayout::of(module), globals: variables.chain(functions).collect() }
    }

    fn function(&self, function: &Function) -> Res<()> {
        self.header(function).map_err(|message| Fault::at(function.span, message))?;
        body::verify(self, function)
    }

    fn constant(&self, constant: &Operand) -> Check {
        constant_shape(constant)?;
        match &constant.value {
            Value::Global(name) => {
                let shown = || spelled('@', name);
                let (space, _) = self.globals.get(&**name).ok_or_else(|| format!("`{}` is not declared", shown()))?;
                let ty = Type::Ptr(*space);
                require!(constant.ty == ty, "`{}` has type `{ty}`, but is used as `{}`", shown(), constant.ty);
                Ok(())
            }
            Value::Aggregate(elements) => elements.iter().try_for_each(|element| self.constant(element)),
            Value::Splat(element) => self.constant(element),
            Value::Expr(op) => op.operands().into_iter().try_for_each(|operand| self.constant(operand)),
            Value::Metadata(node) => self.metadata(node),
            _ => Ok(()),
        }
    }

    fn metadata(&self, node: &Metadata) -> Check {
        match node {
            Metadata::Ref(id) => {
                require!(self.module.metadata.contains_key(id), "`!{id}` is not defined");
                Ok(())
            }
            Metadata::Value(constant) => self.constant(constant),
            Metadata::Tuple { items, .. } => items.iter().try_for_each(|item| self.metadata(item)),
            Metadata::Null | Metadata::String(_) | Metadata::Specialised(_) => Ok(()),
        }
    }

    fn global(&self, global: &Global) -> Check {
        global.align.map_or(Ok(()), alignment)?;
        global.init.iter().try_for_each(|init| self.constant(init))?;
        global.metadata.iter().try_for_each(|attachment| self.metadata(&attachment.node))?;
        let ty = &global.ty;
        match (global.kind, &global.init) {
            (GlobalKind::Alias | GlobalKind::IFunc, init) => {
                let target = init.as_ref().map(|init| &init.ty);
                require!(target == Some(&Type::Ptr(global.address_space)), "an alias or ifunc stands for a pointer");
            }
            (_, Some(init)) => {
                require!(init.ty == *ty && ty.is_sized(), "a global of type `{ty}` cannot have this initialiser");
            }
            (_, None) => {
                require!(
                    ty.is_sized() || matches!(ty, Type::Struct(_) | Type::Array(_)),
                    "a global cannot hold `{ty}`"
                );
            }
        }
        Ok(())
    }

    /// No alias stands for itself.
    fn alias_cycles(&self) -> Res<()> {
        fn mentions<'o>(operand: &'o Operand, names: &mut Vec<&'o str>) {
            match &operand.value {
                Value::Global(name) => names.push(name),
                Value::Expr(op) => op.operands().into_iter().for_each(|operand| mentions(operand, names)),
                Value::Aggregate(elements) => elements.iter().for_each(|element| mentions(element, names)),
                Value::Splat(element) => mentions(element, names),
                _ => {}
            }
        }
        let aliases = || self.module.globals.iter().filter(|global| global.kind == GlobalKind::Alias);
        let mut targets: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for alias in aliases() {
            alias.init.iter().for_each(|init| mentions(init, targets.entry(&alias.name).or_default()));
        }
        for alias in aliases() {
            let mut path = vec![&*alias.name];
            while let Some(&name) = path.last() {
                if path.len() > crate::limits::NESTING as usize {
                    return Err(Fault::at(
                        alias.span,
                        "this alias leads to a cycle of aliases, or to too long a chain",
                    ));
                }
                match targets.get(name).and_then(|rest| rest.last()) {
                    Some(next) => path.push(next),
                    None => {
                        path.pop();
                        path.last().and_then(|parent| targets.get_mut(parent)).map(Vec::pop);
                    }
                }
            }
        }
        Ok(())
    }

    fn header(&self, function: &Function) -> Check {
        let ret = &function.ret;
        require!(!matches!(ret, Type::Function(_) | Type::Label | Type::Metadata), "a function cannot return `{ret}`");
        require!(function.values.len() >= function.params.len(), "a parameter has no name");
        annotations::value_attributes(&function.ret_attrs, ret)?;
        for param in &function.params {
            let allowed = match param.ty {
                Type::Void | Type::Function(_) | Type::Label => false,
                Type::Metadata => function.is_declaration(),
                _ => true,
            };
            require!(allowed, "a parameter cannot have type `{}`", param.ty);
            annotations::parameter_attributes(&param.attrs, &param.ty, ret)?;
        }
        function.metadata.iter().try_for_each(|attachment| self.metadata(&attachment.node))?;
        function.personality.iter().try_for_each(|personality| self.constant(personality))
    }
}
