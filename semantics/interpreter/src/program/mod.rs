//! A program: modules that are linked, with their globals laid out and their functions compiled to a compact form.
//!
//! What has no meaning here becomes an instruction that says so, and stops only a run that reaches it.

mod analysis;
pub(crate) mod code;
mod compile;
pub(crate) mod contract;
pub(crate) mod latitude;
mod metadata;
pub(crate) mod rules;
mod symbols;

use std::rc::Rc;
use std::sync::Arc;

use tv_parser::DataLayout;
use tv_parser::ir::{self, Metadata, Module, Operand};

use self::code::Code;
use self::contract::Contract;
use self::metadata::Aliasing;
use self::symbols::Symbols;
use crate::memory::{Memory, TypeTagId};
use crate::outcome::{Cause, Place, Remark, Step};
use crate::value::{Site, Value};

/// Any number of [`Machine`](crate::Machine)s can run it.
pub struct Program {
    pub(crate) layout: DataLayout,
    pub(crate) modules: Vec<Arc<Module>>,
    pub(crate) functions: Vec<Function>,
    /// As it is before any run.
    pub(crate) memory: Memory,
    /// By their sites, from 1.
    places: Vec<Place>,
    symbols: Symbols,
    aliasing: Aliasing,
}

pub(crate) struct Function {
    pub source: Arc<ir::Function>,
    pub header: Site,
    /// For a call by the host.
    pub contract: Rc<Contract>,
    /// `None` if the host has to run it.
    pub code: Option<Code>,
}

impl Program {
    /// Links `modules`, under the data layout of the first. A body is left out if the host `provides` the function.
    pub fn link(modules: &[Arc<Module>], provides: impl Fn(&ir::Function) -> bool) -> Result<Program, Remark> {
        Program::link_at(modules, provides, &|_| None)
    }

    /// The same, with the globals and functions for which `address_of` has an address placed there.
    pub fn link_at(
        modules: &[Arc<Module>],
        provides: impl Fn(&ir::Function) -> bool,
        address_of: &dyn Fn(&str) -> Option<u64>,
    ) -> Result<Program, Remark> {
        let layout = modules.first().map(|module| DataLayout::of(module)).unwrap_or_default();
        // Every address must fit the narrowest pointer that may hold it.
        let spaces = modules.iter().flat_map(|module| {
            let used = module.functions.iter().flat_map(|function| analysis::other_spaces(function));
            module.globals.iter().map(|global| global.address_space).chain(used)
        });
        let narrow = spaces.map(|space| layout.pointer_bits(space)).filter(|&bits| bits < 32);
        let mut memory = Memory::new(narrow.fold(layout.pointer_bits(0), u32::min));
        let (symbols, headers) = Symbols::link(modules, &layout, &mut memory, address_of).map_err(|stop| {
            let message = match *stop.0 {
                Cause::Unsupported(what) => what,
                _ => "the globals do not fit in memory".into(),
            };
            Remark { message, place: None }
        })?;
        let places = (headers.iter()).map(|(unit, function)| Place {
            module: modules[*unit].clone(),
            function: function.clone(),
            inst: None,
        });
        let functions = (1..).zip(&headers).map(|(header, (_, source))| Function {
            contract: Rc::new(Contract::new(None, &[(source, Site(header))], &layout)),
            source: source.clone(),
            header: Site(header),
            code: None,
        });
        let (places, functions, aliasing) = (places.collect(), functions.collect(), Aliasing::default());
        let mut program = Program { layout, modules: modules.to_vec(), functions, memory, places, symbols, aliasing };
        for (index, (unit, source)) in headers.iter().enumerate() {
            if !source.is_declaration() && !provides(source) {
                program.functions[index].code = Some(compile::function(&mut program, *unit, source));
            }
        }
        program.memory.type_tags = program.aliasing.tags.clone();
        Ok(program)
    }

    /// Leaves the contents of all global variables to [`Host::first_read`](crate::Host::first_read).
    pub fn open_variables(&mut self) {
        self.memory.open_variables();
    }

    /// How many bytes of memory are in use before any run.
    pub fn memory_used(&self) -> u64 {
        self.memory.used
    }

    /// The header of each function, and then the instructions of each body in their order.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// The address of the function or global of this name, in the first module that has one.
    pub fn symbol(&self, name: &str) -> Option<Value> {
        (0..self.modules.len()).find_map(|unit| self.symbols.address(unit, name))
    }

    /// The value of a constant of module number `unit`.
    pub fn constant(&mut self, unit: usize, constant: &Operand) -> Step<Value> {
        self.symbols.evaluate(unit, constant, &self.layout, &mut self.memory)
    }

    /// Makes a `!tbaa` access tag known, so that the host can use it. `module` need not be part of the program.
    pub fn type_tag(&mut self, module: &Module, tag: &Metadata) -> TypeTagId {
        let id = self.aliasing.type_tag(module, tag).0;
        self.memory.type_tags = self.aliasing.tags.clone();
        id
    }

    /// The functions in `llvm.global_ctors` or `llvm.global_dtors`, by rising priority.
    pub(crate) fn listed_in(&self, list: &str) -> Vec<Value> {
        let mut entries = Vec::new();
        for (unit, module) in self.modules.iter().enumerate() {
            let Some(ir::Value::Aggregate(all)) = module.global(list).and_then(|list| Some(&list.init.as_ref()?.value))
            else {
                continue;
            };
            for entry in all.iter() {
                if let ir::Value::Aggregate(fields) = &entry.value
                    && let [priority, Operand { value: ir::Value::Global(name), .. }, ..] = &**fields
                {
                    entries.extend(self.symbols.address(unit, name).map(|function| (priority.as_u64(), function)));
                }
            }
        }
        entries.sort_by_key(|(priority, _)| *priority);
        entries.into_iter().map(|(_, function)| function).collect()
    }

    pub(crate) fn place(&self, site: Site) -> Option<&Place> {
        self.places.get(site.0.checked_sub(1)? as usize)
    }

    pub(crate) fn architecture(&self) -> &str {
        let triple = self.modules.first().and_then(|module| module.triple.as_deref());
        triple.and_then(|triple| triple.split('-').next()).unwrap_or("x86_64")
    }
}
