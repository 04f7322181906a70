//! Linking: which definition each name stands for, where it lies, and the values of constants.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use tv_parser::ir::{self, Function, Global, GlobalKind, Module, Name, Operand, Type};
use tv_parser::{DataLayout, spelled};

use crate::memory::{Allocation, Kind, Life, Memory};
use crate::ops::{Env, Operation};
use crate::outcome::{Resource, Step, Stop};
use crate::shape::{Byte, Shape};
use crate::value::{Scalar, Site, Value};

/// The size of a global that is declared with a type that has none.
const UNKNOWN_SIZE: u64 = 1 << 16;

/// A name, with the module that it is private to.
type Key = (Option<usize>, Name);

/// A function, with the number of its module.
pub(super) type Header = (usize, Arc<Function>);

pub(super) struct Symbols(FxHashMap<Key, Value>);

#[derive(Clone, Copy)]
enum Symbol<'a> {
    Global(&'a Global),
    Function(&'a Arc<Function>),
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    MayBeAbsent,
    Declared,
    Copy,
    Weak,
    Strong,
}

fn has_keyword(keywords: &[Name], word: &str) -> bool {
    keywords.iter().any(|keyword| &**keyword == word)
}

impl<'a> Symbol<'a> {
    fn keywords(self) -> &'a [Name] {
        match self {
            Symbol::Global(global) => &global.keywords,
            Symbol::Function(function) => &function.keywords,
        }
    }

    fn linkage(self, unit: usize) -> (Key, Strength) {
        let (name, is_defined) = match self {
            Symbol::Global(global) => (&global.name, global.init.is_some()),
            Symbol::Function(function) => (&function.name, !function.is_declaration()),
        };
        let is = |words: &[&str]| words.iter().any(|word| has_keyword(self.keywords(), word));
        let strength = match () {
            () if is(&["extern_weak"]) => Strength::MayBeAbsent,
            () if !is_defined => Strength::Declared,
            () if is(&["available_externally"]) => Strength::Copy,
            () if is(&["weak", "weak_odr", "linkonce", "linkonce_odr", "common"]) => Strength::Weak,
            () => Strength::Strong,
        };
        ((is(&["internal", "private", "appending"]).then_some(unit), name.clone()), strength)
    }
}

/// For each name, the strongest of its symbols.
fn resolve(modules: &[Arc<Module>]) -> Step<Vec<(Key, Strength, usize, Symbol<'_>)>> {
    let (mut chosen, mut positions) = (Vec::new(), FxHashMap::default());
    let globals = (modules.iter().enumerate())
        .flat_map(|(unit, module)| module.globals.iter().map(move |one| (unit, Symbol::Global(one))));
    let functions = (modules.iter().enumerate())
        .flat_map(|(unit, module)| module.functions.iter().map(move |one| (unit, Symbol::Function(one))));
    for (unit, symbol) in globals.chain(functions) {
        let (key, strength) = symbol.linkage(unit);
        match positions.entry(key.clone()) {
            Entry::Vacant(entry) => {
                entry.insert(chosen.len());
                chosen.push((key, strength, unit, symbol));
            }
            Entry::Occupied(entry) => match &mut chosen[*entry.get()] {
                (_, Strength::Strong, ..) if strength == Strength::Strong => {
                    return Err(Stop::unsupported(format!("`{}` is defined twice", spelled('@', &key.1))));
                }
                old if old.1 < strength => *old = (key, strength, unit, symbol),
                _ => {}
            },
        }
    }
    Ok(chosen)
}

impl Symbols {
    pub fn link(
        modules: &[Arc<Module>],
        layout: &DataLayout,
        memory: &mut Memory,
        address_of: &dyn Fn(&str) -> Option<u64>,
    ) -> Step<(Symbols, Vec<Header>)> {
        let (mut symbols, mut headers) = (Symbols(FxHashMap::default()), Vec::new());
        let (mut aliases, mut variables) = (Vec::new(), Vec::new());
        for (key, strength, unit, symbol) in resolve(modules)? {
            let name: Name = spelled('@', &key.1).into();
            memory.rests_on_build |= strength == Strength::MayBeAbsent;
            let mut allocate = |mut allocation: Allocation| {
                allocation.is_mergeable = has_keyword(symbol.keywords(), "unnamed_addr");
                match address_of(&key.1) {
                    Some(address) => memory.place_at(allocation, address),
                    None => memory.allocate(allocation),
                }
            };
            let address = match symbol {
                _ if strength == Strength::MayBeAbsent => Scalar::default(),
                Symbol::Function(function) => {
                    let kind = Kind::Function(headers.len() as u32);
                    headers.push((unit, function.clone()));
                    allocate(Allocation::new(kind, name, 1, 2, Site::NONE))?
                }
                Symbol::Global(global) if matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant) => {
                    let address = allocate(variable(global, name, strength, layout))?;
                    variables.extend(global.init.as_ref().map(|init| (unit, address, init)));
                    address
                }
                Symbol::Global(global) => {
                    aliases.extend(
                        global.init.as_ref().filter(|_| global.kind == GlobalKind::Alias).map(|to| (key, unit, to)),
                    );
                    continue;
                }
            };
            symbols.0.insert(key, address.into());
        }
        // An alias may name another that comes later.
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, aliases.len()) > aliases.len() {
            aliases.retain(|(key, unit, target)| {
                let address = symbols.evaluate(*unit, target, layout, memory);
                address.map(|address| symbols.0.insert(key.clone(), address)).is_err()
            });
        }
        for (unit, address, init) in variables {
            if symbols.initialize(unit, address, init, layout, memory).is_err()
                && let Some(allocation) = memory.allocation_mut(address)
            {
                allocation.life = Life::Unreadable;
            }
        }
        Ok((symbols, headers))
    }

    pub fn address(&self, unit: usize, name: &str) -> Option<Value> {
        let name = Name::from(name);
        self.0.get(&(Some(unit), name.clone())).or_else(|| self.0.get(&(None, name))).cloned()
    }

    pub fn evaluate(&self, unit: usize, constant: &Operand, layout: &DataLayout, memory: &mut Memory) -> Step<Value> {
        let shape = || Shape::of(&constant.ty, layout);
        let mut part = |part| self.evaluate(unit, part, layout, memory);
        let unsupported = |what: String| Stop::unsupported(what);
        Ok(match &constant.value {
            ir::Value::Global(name) => self
                .address(unit, name)
                .ok_or_else(|| unsupported(format!("the address of `{}`", spelled('@', name))))?,
            ir::Value::Bits(bits) => Value::int(*bits),
            ir::Value::WideBits(bits) => Value::from_masks((**bits).clone().into(), BigInt::ZERO),
            ir::Value::Null | ir::Value::None | ir::Value::Metadata(_) => Value::ZERO,
            ir::Value::Zero => shape()?.zero(),
            ir::Value::Undef => shape()?.undef(),
            ir::Value::Poison => shape()?.filled(&|_| Value::POISON),
            ir::Value::Aggregate(members) => members.iter().map(part).collect::<Step<_>>()?,
            ir::Value::Bytes(bytes) => bytes.iter().map(|&byte| Value::int(byte.into())).collect(),
            ir::Value::Splat(element) => {
                let element = part(element)?;
                shape()?.filled(&|_| element.clone())
            }
            ir::Value::Expr(op) => {
                let args = op.operands().into_iter().map(part).collect::<Step<Vec<_>>>()?;
                let operation = Operation::of(op, layout)?.ok_or_else(|| unsupported(format!("`{}`", op.opcode())))?;
                operation.apply(&args.iter().collect::<Vec<_>>(), memory, &mut Env::default())?
            }
            ir::Value::Asm(_) => return Err(unsupported("inline assembly".into())),
            ir::Value::Other(text) => return Err(unsupported(format!("`{text}`"))),
            _ => return Err(unsupported("this kind of constant".into())),
        })
    }

    /// Writes `constant` over zeros, without making a value of all of it.
    fn initialize(
        &self,
        unit: usize,
        at: Scalar,
        constant: &Operand,
        layout: &DataLayout,
        memory: &mut Memory,
    ) -> Step<()> {
        fn bytes(memory: &mut Memory, at: Scalar, size: u64) -> Step<&mut [Byte]> {
            memory.raw(at, size)?.ok_or_else(|| Stop::exhausted(Resource::Memory))
        }
        let size = layout.store_size(&constant.ty);
        match (&constant.value, &constant.ty) {
            (ir::Value::Zero, _) => {}
            (ir::Value::Undef, _) => bytes(memory, at, size)?.fill(Byte::UNDEF),
            (ir::Value::Bytes(text), _) => {
                bytes(memory, at, size)?.iter_mut().zip(text.iter()).for_each(|(byte, &bits)| *byte = Byte::of(bits));
            }
            (ir::Value::Aggregate(members), Type::Array(_) | Type::Struct(_)) => {
                for (index, member) in members.iter().enumerate() {
                    let offset = match &constant.ty {
                        Type::Struct(structure) => layout.field_offset(structure, index),
                        _ => index as u64 * layout.alloc_size(&member.ty),
                    };
                    self.initialize(unit, at.plus(offset), member, layout, memory)?;
                }
            }
            _ => {
                let value = self.evaluate(unit, constant, layout, memory)?;
                Shape::of(&constant.ty, layout)?.encode(&value, bytes(memory, at, size)?);
            }
        }
        Ok(())
    }
}

fn variable(global: &Global, name: Name, strength: Strength, layout: &DataLayout) -> Allocation {
    let (size, align) = match global.ty.is_sized() {
        true => (layout.alloc_size(&global.ty), layout.preferred_align(&global.ty)),
        false => (0, 1),
    };
    // As LLVM does for large definitions that are sure to be the ones used.
    let align = if size > 16 && strength == Strength::Strong { align.max(16) } else { align };
    let size = if size == 0 && global.init.is_none() { UNKNOWN_SIZE } else { size };
    let kind = if global.kind == GlobalKind::Constant { Kind::Constant } else { Kind::Global };
    let mut allocation = Allocation::new(kind, name, size, global.align.unwrap_or(align), Site::NONE);
    allocation.fill = if global.init.is_some() { Byte::of(0) } else { Byte::OPEN };
    allocation.address_space = Some(global.address_space);
    allocation.has_fixed_type = is_fixed_type(&global.ty);
    allocation
}

/// Whether a variable of this type is never storage for objects of another, as a buffer of bytes or a union is.
pub(super) fn is_fixed_type(ty: &Type) -> bool {
    fn within(ty: &Type, budget: &mut u32) -> bool {
        *budget = budget.saturating_sub(1);
        match ty {
            _ if *budget == 0 => false,
            Type::Array(array) => array.element != Type::Int(8) && within(&array.element, budget),
            Type::Struct(structure) => {
                structure.name.as_ref().is_some_and(|name| !name.starts_with("union."))
                    && structure.fields.iter().all(|field| within(field, budget))
            }
            other => *other != Type::Int(8),
        }
    }
    within(ty, &mut 256)
}
