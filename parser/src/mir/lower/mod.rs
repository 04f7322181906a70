//! Lowers generic Machine IR to the IR.
//!
//! A machine keeps only bits. So registers that carry arguments and results are integers, memory holds integers, and
//! a pointer has provenance only between a `G_FRAME_INDEX` or `G_GLOBAL_VALUE` and its direct uses. Unspecified bits
//! are `freeze poison`, chosen anew at each use of a `G_IMPLICIT_DEF`.

mod arithmetic;
mod bits;
mod calls;
mod control;
mod divergence;
mod flags;
mod float;
mod intrinsics;
mod memory;
mod registers;
mod vector;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::flags::Widening;
pub use self::flags::{IgnoredFlag, Reading};
use self::registers::{Interface, Physical};
use super::target::Target;
use super::{MachineFunction, MachineInst, MachineModule, MachineOperand, Register};
use crate::error::Fault;
use crate::ir::{
    AttributeArg, Attributes, BlockId, CastOp, Flags, Function, Global, Inst, Module, Name, Op, Operand, OtherOp, Span,
    Type, Value,
};
use crate::{Builder, DataLayout};

/// Why a machine function has no lowering.
#[derive(Clone, Debug)]
pub struct NoLowering {
    /// The construct: "the target instruction `ADD32rm`".
    pub what: String,
    pub span: Span,
    /// It is a target's own instruction, whose value is not modelled.
    pub selected: bool,
}

/// The error is the construct that has no lowering.
type Lowered<T> = Result<T, String>;

/// Lowers two machine functions to functions with the same signature, each in a module of its own and under its own
/// name. Each side is a module that was parsed from Machine IR, and the name of a function in it.
///
/// The error has the index of the side that has no lowering.
pub fn lower_pair(sides: [(&Module, &str); 2]) -> Result<[Module; 2], (usize, NoLowering)> {
    Ok(read_pair(sides, Reading::Literal)?.map(|(module, _)| module))
}

/// A lowered side of a pair, and the first flag that was left out of it.
pub type ReadSide = (Module, Option<IgnoredFlag>);

/// [`lower_pair`], in either reading of the flags.
pub fn read_pair(sides: [(&Module, &str); 2], reading: Reading) -> Result<[ReadSide; 2], (usize, NoLowering)> {
    let subject = |side: usize| {
        let (module, name) = sides[side];
        let span = module.function(name).map(|function| function.span).unwrap_or_default();
        let absent = || NoLowering { what: "LLVM IR compared with Machine IR".into(), span, selected: false };
        let machine = module.machine.as_deref().filter(|machine| machine.functions.contains_key(name));
        machine.ok_or_else(absent).and_then(|machine| Subject::new(machine, name)).map_err(|why| (side, why))
    };
    let (src, tgt) = (subject(0)?, subject(1)?);
    let interface = Interface::of(&[src, tgt]);
    let lowered = |side: usize, subject: Subject, role| {
        let mut module = Module { source: sides[side].0.source.clone(), ..subject.machine.ir.clone() };
        module.machine = sides[side].0.machine.clone();
        let ignored = subject.lower_into(&mut module, &interface, role, reading).map_err(|why| (side, why))?;
        Ok((module, ignored))
    };
    Ok([lowered(0, src, Role::Source)?, lowered(1, tgt, Role::Target(src.function))?])
}

/// The module with each of its machine functions lowered by itself.
pub(super) fn lower_each(machine: &Arc<MachineModule>, names: &[Name]) -> Module {
    let mut whole = Module { machine: Some(machine.clone()), ..machine.ir.clone() };
    let mut functions = BTreeMap::new();
    for name in names {
        let lower = |subject: Subject| subject.lower(&Interface::of(&[subject]), Role::Alone, Reading::Lenient);
        let lowered = Subject::new(machine, name).and_then(lower).map(|product| (product.function, product.pool));
        let (function, pool) = lowered.unwrap_or_else(|why| (placeholder(&machine.functions[name], &why), Vec::new()));
        whole.globals.extend(pool);
        functions.insert(name, function);
    }
    whole.functions.retain(|function| !functions.contains_key(&function.name));
    whole.functions.extend(names.iter().filter_map(|name| functions.remove(name)).map(Arc::new));
    whole.declare_callees();
    for (index, outcome) in crate::verify::functions(&whole).into_iter().enumerate() {
        if let (Err(fault), Some(function)) = (outcome, machine.functions.get(&whole.functions[index].name)) {
            whole.functions[index] = Arc::new(placeholder(function, &ill_formed(fault)));
        }
    }
    whole
}

fn ill_formed(fault: Fault) -> NoLowering {
    let (message, span) = fault.summary();
    NoLowering { what: format!("an ill-formed instruction ({message})"), span, selected: false }
}

/// A function that has no meaning, because of `why`.
fn placeholder(machine: &MachineFunction, why: &NoLowering) -> Function {
    let mut function = Function { span: machine.span, ..Function::new(&machine.name, Type::Void, []) };
    let block = function.add_block("entry");
    let quoted = why.what.split('`').nth(1).filter(|_| why.selected);
    let op = OtherOp { opcode: quoted.unwrap_or("machine").into(), terminator: false, pieces: Vec::new() };
    for op in [Op::Other(Arc::new(op)), Op::Unreachable] {
        function.block_mut(block).insts.push_back(Arc::new(Inst { span: why.span, ..Inst::void(op) }));
    }
    function
}

#[derive(Clone, Copy)]
enum Role<'a> {
    Alone,
    Source,
    /// The target of a rewrite of this source.
    Target(&'a MachineFunction),
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    machine: &'a MachineModule,
    function: &'a MachineFunction,
    target: Target,
}

struct Product {
    function: Function,
    /// The globals of its constant pool.
    pool: Vec<Arc<Global>>,
    /// The first flag that was left out.
    ignored: Option<IgnoredFlag>,
}

/// What a virtual register holds.
#[derive(Clone)]
enum Held<'a> {
    Value(Operand),
    /// A `G_IMPLICIT_DEF`.
    Unspecified(Type),
    /// The page of this symbol, or the address of this jump table: only one kind of instruction can use it.
    Symbolic(&'a MachineOperand),
}

struct Lowering<'a> {
    subject: Subject<'a>,
    role: Role<'a>,
    interface: &'a Interface,
    layout: DataLayout,
    b: Builder<'a>,
    /// Where the values that the current instruction makes begin.
    first_new_value: usize,
    virtuals: FxHashMap<&'a str, Held<'a>>,
    reading: Reading,
    widening: Widening<'a>,
    physical: Physical,
    frame: memory::Frame,
    /// The IR block of each machine block that can be reached, by number.
    blocks: FxHashMap<u32, BlockId>,
}

impl<'a> Subject<'a> {
    fn new(machine: &'a MachineModule, name: &str) -> Result<Subject<'a>, NoLowering> {
        let function = &machine.functions[name];
        let unsupported = |what: &str| NoLowering { what: what.into(), span: function.span, selected: false };
        if function.failed || function.blocks.is_empty() {
            return Err(unsupported("a function that GlobalISel gave up on, or that has no body"));
        }
        let target = Target::of(&machine.ir, function).filter(|_| !DataLayout::of(&machine.ir).big_endian());
        let target = target.ok_or_else(|| unsupported("a target other than AArch64, AMDGPU, RISC-V and x86-64"))?;
        Ok(Subject { machine, function, target })
    }

    fn lower_into(
        self,
        module: &mut Module,
        interface: &Interface,
        role: Role,
        reading: Reading,
    ) -> Result<Option<IgnoredFlag>, NoLowering> {
        let Product { function, pool, ignored } = self.lower(interface, role, reading)?;
        module.globals.extend(pool);
        module.set_function(function);
        module.declare_callees();
        crate::verify::module(module).map(|()| ignored).map_err(ill_formed)
    }

    fn lower(self, interface: &Interface, role: Role, reading: Reading) -> Result<Product, NoLowering> {
        let mut function = interface.function(&self.function.name);
        function.span = self.function.span;
        let is_gpu = self.target == Target::AmdGpu;
        for (param, name) in function.params.iter_mut().zip(&function.values) {
            param.attrs = Attributes::default().with("noundef", AttributeArg::None);
            if is_gpu && name.starts_with("$sgpr") {
                param.attrs = param.attrs.with("inreg", AttributeArg::None);
            }
            param.span = self.function.span;
        }
        if let Some(original) = self.machine.ir.function(&self.function.name) {
            let matters = |name: &str| {
                name.starts_with("denormal-fp-math")
                    || matches!(name, "null_pointer_is_valid" | "strictfp")
                    || is_gpu && matches!(name, "target-cpu" | "target-features")
            };
            function.attrs =
                Attributes(original.attrs.iter().filter(|attribute| matters(&attribute.name)).cloned().collect());
        }
        let entry = function.add_block("");
        let mut lowering = Lowering {
            subject: self,
            role,
            interface,
            layout: DataLayout::of(&self.machine.ir),
            b: Builder::at_end(&mut function, entry),
            first_new_value: 0,
            virtuals: FxHashMap::default(),
            reading,
            widening: Widening::new(role),
            physical: Physical::default(),
            frame: memory::Frame::default(),
            blocks: FxHashMap::default(),
        };
        if let Err(what) = lowering.body() {
            return Err(NoLowering { selected: what.starts_with(TARGET_INSTRUCTION), what, span: lowering.b.span });
        }
        let (pool, ignored) = (lowering.frame.pool.into_values().collect(), lowering.widening.first_ignored);
        Ok(Product { function, pool, ignored })
    }
}

const TARGET_INSTRUCTION: &str = "the target instruction";

fn malformed<T>(inst: &MachineInst) -> Lowered<T> {
    Err(format!("this form of `{}`", inst.opcode))
}

impl<'a> Lowering<'a> {
    /// Lowers an instruction that is neither a phi nor a terminator.
    fn instruction(&mut self, inst: &'a MachineInst) -> Lowered<()> {
        let generic = inst.opcode.strip_prefix("G_");
        match (&*inst.opcode, &inst.defs[..]) {
            ("COPY", [def]) => return self.copy(inst, def),
            ("G_IMPLICIT_DEF" | "IMPLICIT_DEF", [def]) if !def.physical => {
                return self.hold(def, Held::Unspecified(self.type_of(def)?));
            }
            ("ADRP" | "G_JUMP_TABLE", [def]) if inst.operands.len() == 1 => {
                return self.hold(def, Held::Symbolic(&inst.operands[0]));
            }
            ("LIFETIME_START" | "LIFETIME_END", []) => return self.lifetime(inst),
            ("ADJCALLSTACKDOWN" | "ADJCALLSTACKDOWN64", []) => {
                self.frame.passes_on_stack = inst.immediate(0) != Some(0);
                return Ok(());
            }
            ("ADJCALLSTACKUP" | "ADJCALLSTACKUP64" | "FAKE_USE" | "PSEUDO_PROBE", []) => return Ok(()),
            (opcode, []) if opcode.starts_with("DBG_") => return Ok(()),
            (opcode, []) if super::target::is_call(opcode) => return self.call(inst),
            _ => {}
        }
        let Some(generic) = generic else { return Err(format!("{TARGET_INSTRUCTION} `{}`", inst.opcode)) };
        let types = inst.defs.iter().map(|def| self.type_of(def)).collect::<Lowered<Vec<_>>>()?;
        let args = inst.registers().filter(|register| !register.implicit && generic != "ADD_LOW");
        let args = args.map(|register| self.read(register)).collect::<Lowered<Vec<_>>>()?;
        let step = Generic { opcode: generic, inst, flags: self.flags(inst), types: &types, args: &args };

        let groups = [
            Self::divergence,
            Self::intrinsic_call,
            Self::integer,
            Self::bits,
            Self::memory,
            Self::float,
            Self::vector,
        ];
        let Some(results) = groups.into_iter().find_map(|group| group(self, step).transpose()) else {
            return Err(format!("the `{}` instruction", inst.opcode));
        };
        let results = results?;
        if !results.iter().map(|result| &result.ty).eq(&types) {
            return malformed(inst);
        }
        let narrow_load =
            generic == "LOAD" && inst.memory.iter().flat_map(|m| &m.ty).any(|ty| self.size(ty) < self.size(&types[0]));
        let cleans = matches!(generic, "TRUNC" | "AND" | "SEXT_INREG" | "ICMP" | "LOAD" | "ZEXTLOAD" | "SEXTLOAD");
        if generic == "ANYEXT" || narrow_load {
            self.widening.begin_at(inst);
        } else if !cleans {
            self.widening.pass_through(inst);
        }
        inst.defs.iter().zip(results).try_for_each(|(def, result)| self.define(def, result))
    }

    fn type_of(&self, def: &Register) -> Lowered<Type> {
        match &def.ty {
            Some(Type::Vector(vector)) if vector.scalable => Err("a scalable vector in Machine IR".into()),
            Some(Type::Token) => Err("a convergence token in Machine IR".into()),
            Some(ty) if self.size(ty) > crate::limits::INTEGER_BITS / 2 => Err(format!("a register as wide as `{ty}`")),
            Some(ty) if !def.physical && !def.partial => Ok(ty.clone()),
            _ => Err(format!("{TARGET_INSTRUCTION} or register class that `%{}` has in place of a type", def.name)),
        }
    }

    fn hold(&mut self, def: &'a Register, held: Held<'a>) -> Lowered<()> {
        match self.virtuals.insert(&def.name, held) {
            None if !def.physical => Ok(()),
            _ => Err(format!("`%{}`, which is not defined exactly once,", def.name)),
        }
    }

    /// Gives `def` its value, and the value its name.
    fn define(&mut self, def: &'a Register, mut value: Operand) -> Lowered<()> {
        if let Value::Local(id) = value.value {
            let values = &self.b.function.values;
            if (id.0 as usize) < self.first_new_value || !values[id.0 as usize].is_empty() {
                let to = value.ty.clone();
                value = self.b.push(Op::Cast { op: CastOp::BitCast, flags: Flags::NONE, value, to });
            }
            value.as_local().into_iter().for_each(|id| self.b.function.values[id.0 as usize] = def.name.clone());
        }
        self.hold(def, Held::Value(value))
    }

    fn read(&mut self, register: &Register) -> Lowered<Operand> {
        match self.virtuals.get(&*register.name).filter(|_| !register.physical && !register.partial) {
            Some(Held::Value(value)) => Ok(value.clone()),
            Some(Held::Unspecified(ty)) => Ok(self.unspecified(ty.clone())),
            Some(Held::Symbolic(_)) => Err(format!("this use of `%{}`, a page or jump table,", register.name)),
            None => Err(format!("this use of `{}{}`", if register.physical { '$' } else { '%' }, register.name)),
        }
    }
}

/// A generic instruction that is being lowered.
#[derive(Clone, Copy)]
struct Generic<'s> {
    /// Without `G_`.
    opcode: &'s str,
    inst: &'s MachineInst,
    flags: Flags,
    /// Of the results.
    types: &'s [Type],
    /// The values of the register operands.
    args: &'s [Operand],
}

/// The results of an instruction; `None` if it is another group's.
type Results = Lowered<Option<Vec<Operand>>>;

impl Generic<'_> {
    fn flags_among(&self, allowed: Flags) -> Flags {
        Flags(self.flags.0 & allowed.0)
    }

    /// The immediate operand `index`, if it lies in `range`.
    fn immediate(&self, index: usize, range: std::ops::RangeInclusive<u32>) -> Lowered<u32> {
        let number = self.inst.immediate(index).and_then(|number| u32::try_from(number).ok());
        number.filter(|number| range.contains(number)).map_or_else(|| malformed(self.inst), Ok)
    }

    fn predicate<T>(&self, lookup: impl Fn(&str) -> Option<T>) -> Lowered<T> {
        match self.inst.operands.first() {
            Some(MachineOperand::Predicate(name)) => lookup(name).map_or_else(|| malformed(self.inst), Ok),
            _ => malformed(self.inst),
        }
    }
}
