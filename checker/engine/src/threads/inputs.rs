//! The inputs on which a witness is looked for, and the memory that goes with each.
//!
//! Surroundings starts as zeros, since a context may store whatever else it needs. A callee returns, and has no effect but
//! those that the context gives it.

use std::cell::RefCell;

use itertools::Itertools;
use tv_parser::DataLayout;
use tv_parser::ir::{CastOp, Function, Op, Type};
use tv_rc11::{Byte, Location, Value, World};
use tv_semantics::Unit;
use tv_semantics::{CLOCK_BITS, Notebook, object_at, provenance};
use tv_term::{Bits, Model};

use crate::outcome::Input;

/// How many of the functions' constants are tried as values.
const MAX_CONSTANTS: usize = 4;
/// More calls than a run can make.
const CALLS: u64 = 128;
/// Where the pointers that a context makes up point to: into the one large allocation, past the arguments.
const SPARE: u64 = 0x80_0000;

/// The integers that the functions compare with.
pub(super) fn constants(functions: [&Function; 2]) -> Vec<i64> {
    let compared = functions.into_iter().flat_map(Function::insts).flat_map(|inst| match &inst.op {
        Op::ICmp { lhs, rhs, .. } => vec![lhs, rhs],
        Op::Switch { cases, .. } => cases.iter().map(|(case, _)| case).collect(),
        Op::CmpXchg { expected, .. } => vec![expected],
        _ => Vec::new(),
    });
    let numbers = compared.filter_map(|operand| operand.as_u64()).map(|bits| bits as i64);
    numbers.filter(|number| !(0..=1).contains(number)).unique().take(MAX_CONSTANTS).collect()
}

fn argument(index: usize) -> String {
    format!("arg.{index}.0")
}

/// The address that a pointer argument has unless a model says otherwise.
fn default_address(index: usize, width: u32) -> u64 {
    (index as u64 + 1) << if width >= 32 { 16 } else { width / 2 }
}

/// Models to try, the likeliest first. `hint` is one in which the permissions tell the two sides apart, and `globals`
/// are the block and the address of some globals.
pub(super) fn models(
    src: Unit,
    layout: &DataLayout,
    constants: &[i64],
    hint: Option<&Model>,
    globals: &[(u32, u64)],
) -> Vec<Model> {
    let params = || src.function.params.iter().enumerate();
    let with_numbers = |number: &dyn Fn(usize, u32) -> Option<Bits>| {
        let mut model = Model::default();
        for (index, param) in params() {
            if let Type::Int(width) = param.ty
                && let Some(bits) = number(index, width)
            {
                model.set(&argument(index), &[], bits);
            }
        }
        model
    };
    let distinct = with_numbers(&|index, width| Some(Bits::new(width, 3 + 2 * index as u64)));
    let mut models = vec![distinct.clone()];
    if src.function.insts().any(|inst| matches!(inst.op, Op::Cast { op: CastOp::IntToPtr, .. })) {
        // Integers may be addresses, as every argument of Machine IR is.
        models.insert(0, with_numbers(&|index, width| Some(Bits::new(width, default_address(index, width)))));
    }
    models.extend(hint.map(|hint| {
        with_numbers(&|index, width| hint.get(&argument(index), &[]).filter(|bits| bits.width() == width).cloned())
    }));
    models.push(with_numbers(&|_, width| Some(Bits::zero(width))));

    let pointers =
        params().filter(|(_, param)| param.ty == Type::Ptr(0) && !param.attrs.has("noalias")).map(|(index, _)| index);
    let (pointers, width) = (pointers.take(4).collect_vec(), layout.pointer_bits(0));
    let pointing = |index: usize, address: u64| {
        let mut model = distinct.clone();
        model.set(&argument(index), &[], Bits::new(width, address ^ default_address(index, width)));
        model
    };
    models.extend(
        pointers.iter().tuple_combinations().map(|(&first, &second)| pointing(second, default_address(first, width))),
    );
    for (&index, &(block, address)) in pointers.iter().cartesian_product(globals).take(4) {
        let mut model = pointing(index, address);
        model.set(
            &format!("{}.block", argument(index)),
            &[],
            Bits::new(23, u64::from(block ^ provenance::DEFAULT_BLOCK)),
        );
        models.push(model);
    }

    let results = src.function.insts().filter(|inst| inst.op.call().is_some());
    let mut answering = distinct.clone();
    for width in results.filter_map(|inst| if let Type::Int(width) = inst.ty { Some(width) } else { None }).unique() {
        (0..CALLS).for_each(|clock| {
            answering.set(&format!("result.0:{width}"), &[Bits::new(CLOCK_BITS, clock)], Bits::new(width, 1))
        });
    }
    models.push(answering);
    // One argument at a time takes a value that may open another path.
    for (number, (index, param)) in [0, 1].iter().chain(constants).cartesian_product(params().collect_vec()).take(12) {
        if let Type::Int(width) = param.ty {
            let mut model = distinct.clone();
            model.set(&argument(index), &[], Bits::from_i64(width, *number));
            models.push(model);
        }
    }
    let key = |model: &Model| {
        model.names().sorted().map(|name| (name.to_owned(), model.get(name, &[]).cloned())).collect_vec()
    };
    models.into_iter().unique_by(key).collect()
}

/// The arguments under a model, for a report.
pub(super) fn describe(function: &Function, layout: &DataLayout, model: &Model, memory: &Surroundings) -> Vec<Input> {
    let inputs = function.params.iter().enumerate().map(|(index, param)| {
        let bits = model.get(&argument(index), &[]);
        let (value, constant) = match param.ty {
            Type::Ptr(space) => {
                let address =
                    bits.and_then(Bits::to_u64).unwrap_or(0) ^ default_address(index, layout.pointer_bits(space));
                (memory.address(address), None)
            }
            Type::Int(width) => {
                let number = bits.map_or("0".into(), |bits| {
                    if width == 1 { bits.to_big().to_string() } else { bits.to_signed_big().to_string() }
                });
                (number.clone(), Some(number))
            }
            _ => ("zeroinitializer".into(), Some("zeroinitializer".into())),
        };
        Input {
            name: format!("%{}", function.values[index]),
            ty: param.ty.to_string(),
            value,
            constant,
            points_to: None,
        }
    });
    inputs.collect()
}

pub(super) struct Surroundings<'a> {
    pub layout: &'a DataLayout,
    pub constants: &'a [i64],
    /// Other threads may free what the function's pointers lead to.
    pub others_free: bool,
    pub notebook: RefCell<Notebook>,
}

impl Surroundings<'_> {
    /// The name of what holds an address, and the offset into it.
    fn locate(&self, address: u64) -> Option<(String, u64)> {
        let notebook = self.notebook.borrow();
        if let Some((id, offset)) = object_at(address) {
            return notebook.objects.get(&id).map(|object| (format!("*%{}", object.name), offset.into()));
        }
        let holders = notebook.names.iter().filter(|(place, _)| (place.start..place.end).contains(&address));
        holders
            .min_by_key(|(place, _)| (place.size(), place.start))
            .map(|(place, name)| (name.clone(), address - place.start))
    }

    fn number(&self, value: &Value) -> Option<u64> {
        Some(if self.is_big_endian() { value.reversed().to_int() } else { value.to_int() }? as u64)
    }

    fn address(&self, address: u64) -> String {
        match self.locate(address) {
            Some((name, offset)) => {
                let start = name.strip_prefix('*').map_or_else(|| name.clone(), |pointer| format!("&*{pointer}"));
                if offset == 0 { start } else { format!("{start} + {offset}") }
            }
            None => format!("{address:#x}"),
        }
    }
}

impl World for Surroundings<'_> {
    fn initial(&self, address: u64) -> Byte {
        if self.is_local(Location::new(address, 1)) { Byte::Undef } else { Byte::Data(0) }
    }

    fn values(&self, location: Location) -> Vec<Value> {
        let is_exclusive = object_at(location.start).is_some() && !self.is_local(location);
        if is_exclusive
            || location.size() > 16
            || self.notebook.borrow().reserved.iter().any(|part| part.overlaps(location))
        {
            return Vec::new();
        }
        let is_pointer = location.size() * 8 == self.layout.pointer_bits(0) as usize;
        let spare = is_pointer.then_some((SPARE + ((location.start % 251) << 12)) as i64);
        let near = self.constants.iter().flat_map(|number| [*number, number.wrapping_add(1)]);
        let numbers = [0, 1].into_iter().chain(spare).chain([2]).chain(near).chain([-1, 21, 19, 17]);
        let values = numbers.map(|number| Value::int(number, location.size()));
        values.map(|value| if self.is_big_endian() { value.reversed() } else { value }).unique().collect()
    }

    fn is_local(&self, location: Location) -> bool {
        object_at(location.start)
            .is_some_and(|(id, _)| self.notebook.borrow().objects.get(&id).is_some_and(|object| object.is_local))
    }

    fn points_to(&self, value: &Value, location: Location) -> bool {
        let (number, notebook) = (self.number(value), self.notebook.borrow());
        let object = object_at(location.start).and_then(|(id, _)| notebook.objects.get(&id));
        number.zip(object).is_some_and(|(number, object)| object.addresses.contains(&number))
    }

    fn may_be_freed(&self, location: Location) -> bool {
        let is_global = self.notebook.borrow().globals.iter().any(|global| global.overlaps(location));
        self.others_free && object_at(location.start).is_none() && !is_global
    }

    fn is_big_endian(&self) -> bool {
        self.layout.big_endian()
    }

    fn name(&self, location: Location) -> String {
        match self.locate(location.start) {
            Some((name, 0)) => name,
            Some((name, offset)) => match name.strip_prefix('*') {
                Some(pointer) => format!("*({pointer} + {offset})"),
                None => format!("{name} + {offset}"),
            },
            None => format!("*{:#x}", location.start),
        }
    }

    fn scope_name(&self, scope: tv_rc11::Scope) -> String {
        tv_semantics::scope_name(scope).unwrap_or("scope").into()
    }

    fn describe(&self, value: &Value) -> Option<String> {
        let number = self.number(value)?;
        match value.0.first()? {
            Byte::Local(..) => Some("the address of a local".into()),
            Byte::Pointer(..) if number == 0 => Some("null".into()),
            Byte::Pointer(..) => Some(self.address(number)),
            _ => (value.0.len() == 8 && number >= 1 << 16 && self.locate(number).is_some()
                || (SPARE..2 * SPARE).contains(&number))
            .then(|| self.address(number)),
        }
    }
}
