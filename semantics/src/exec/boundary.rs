//! Entering and leaving the function that is being checked: its arguments, its result, and its own attributes.

use std::mem::take;

use tv_parser::ir::{AttributeArg, Param, Type, ValueId};
use tv_term::{Bias, Term};

use super::Executor;
use super::control::CLEANS_UP;
use super::state::Edge;
use crate::behaviour::{At, Exit, ObjectKind};
use crate::calls::attributes::{check_function_attributes, requires_definedness, type_of};
use crate::calls::effects::{Effects, may};
use crate::memory::provenance;
use crate::pair::Side;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::World;

/// Parameter attributes that speak of the pointers based on the parameter.
const ABOUT_DERIVED_POINTERS: &[&str] = &[
    "noalias",
    "readonly",
    "readnone",
    "writeonly",
    "captures",
    "initializes",
    "nofree",
    "dead_on_return",
    "dead_on_unwind",
];

impl World<'_> {
    /// One scalar of an argument as the caller passes it, and whether it is undef.
    pub fn argument(&mut self, index: usize, element: usize, leaf: &Type, width: u32) -> (Scalar, Term) {
        let name = format!("arg.{index}.{element}");
        let (bits, provenance) = match leaf {
            Type::Ptr(space) => {
                let address = self.outside_address(&name, &[], width, index as u64 + 1);
                (address, self.argument_provenance(&format!("{name}.block"), *space))
            }
            Type::Int(_) if self.setup.pins.is_none() && self.setup.argument_bits.is_some_and(|bits| bits < width) => {
                let bits = self.setup.argument_bits.unwrap_or(width);
                let value = self.t.sext(self.input(&format!("{name}.narrow"), &[], bits, Bias::Edge), width);
                self.aliases.push((name.clone(), value));
                (value, Term::FALSE)
            }
            _ => (self.input(&name, &[], width, Bias::Edge), Term::FALSE),
        };
        // Where the source would be undefined at once there is nothing to check.
        let defined = requires_definedness(&self.pair.unit(Side::Src).function.params[index].attrs);
        let flag = |wanted: bool, what: &str| match wanted && !defined {
            true => self.flag(&format!("{name}.{what}"), &[]),
            false => Term::FALSE,
        };
        let poison = flag(self.setup.poison_input, "poison");
        (Scalar { bits, poison, provenance }, flag(self.setup.undef_input, "undef"))
    }
}

impl Executor<'_, '_> {
    pub(super) fn enter(&mut self) -> Result<()> {
        let function = self.frame.plan.function;
        check_function_attributes(&function.attrs)?;
        if let Some(name) = ["naked", "presplitcoroutine"].into_iter().find(|name| function.attrs.has(name)) {
            return Err(Unsupported(format!("a `{name}` function")));
        }
        self.start_memory()?;
        self.check_new_attributes();
        for (index, param) in function.params.iter().enumerate() {
            self.at.span = param.span;
            self.frame.position = (u32::MAX, index);
            let passed = self.passed(index, param)?;
            self.frame.values[index] = self.receive(index, param, passed)?;
        }
        Ok(())
    }

    fn passed(&mut self, index: usize, param: &Param) -> Result<Value> {
        if let Some(given) = self.w.setup.arguments.as_ref().map(|arguments| arguments[index].clone()) {
            return self.operand(&given);
        }
        let mut element = 0;
        let value = self.build_value(&param.ty, &mut |x, leaf| {
            let width = x.width_of(leaf)?;
            let (scalar, undef) = x.w.argument(index, element, leaf, width);
            element += 1;
            x.w.undefs.arguments.insert(scalar.bits);
            if let Type::Ptr(space) = leaf {
                x.w.assume_in_space(scalar.provenance, x.w.argument_space(*space));
                if x.w.null_is_valid() && x.w.setup.pins.is_none() {
                    // Where null can be accessed, an argument that equals it is as good as it.
                    let blocks =
                        [scalar.provenance, x.null_provenance(*space)].map(|pointer| provenance::block(x.t, pointer));
                    x.w.assume(x.t.implies(x.t.is_zero(scalar.bits), x.t.eq(blocks[0], blocks[1])));
                }
            }
            Ok(Scalar { bits: x.w.undef_in(scalar.bits, x.t.sext(undef, width)), ..scalar })
        })?;
        let leaves = self.leaf_types(&param.ty)?;
        self.out.arguments.push((index, value.clone(), leaves));
        Ok(value)
    }

    fn receive(&mut self, index: usize, param: &Param, mut value: Value) -> Result<Value> {
        if let Some(ty) = type_of(&param.attrs, "byval") {
            value[0] = self.receive_copy(ValueId(index as u32), param, ty, None)?;
        } else if let Type::Ptr(space) = param.ty {
            let both = [Side::Src, Side::Tgt].map(|side| self.pair.unit(side).function);
            let tracked = both.iter().any(|function| {
                Effects::of_function(function).tells_arguments_apart()
                    || ABOUT_DERIVED_POINTERS.iter().any(|name| function.params[index].attrs.get(name).is_some())
            });
            if tracked || self.pair.spaces.is_constant(space) {
                value[0] = self.track_parameter(index, space, value[0])?;
            }
        }
        let value = self.apply_attributes(value, &param.ty, &[&param.attrs])?;
        if let Type::Ptr(space) = param.ty {
            self.prepare_pointee(param, space, value[0])?;
        }
        Ok(value)
    }

    /// Applies the current function's promises about its result.
    pub(super) fn returning(&mut self, value: Value) -> Result<Value> {
        let t = self.t;
        let function = self.frame.plan.function;
        if function.attrs.has("noreturn") {
            self.undefined_if(Term::TRUE, "returns from a `noreturn` function");
        }
        if let Some(index) = function.params.iter().position(|param| param.attrs.has("returned")) {
            for (promised, actual) in self.frame.values[index].clone().into_iter().zip(value.clone()) {
                let (promised, actual) = (self.w.first_member(promised), self.w.first_member(actual));
                if t.width(promised.bits) == t.width(actual.bits) {
                    let differs =
                        t.all([t.ne(promised.bits, actual.bits), t.not(promised.poison), t.not(actual.poison)]);
                    self.undefined_if(differs, "does not return the `returned` parameter");
                    let other = t.and(provenance::difference(t, actual, promised, false).any, t.not(promised.poison));
                    self.promise(t.and(other, t.not(differs)), "`returned` on a pointer with another provenance", &[]);
                }
            }
        }
        if self.frame.depth == 0 {
            for scalar in value.iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                self.return_pointer(*scalar, function.ret_attrs.has("noalias"))?;
            }
            self.publish(&value, Term::TRUE)?;
            self.check_initialised();
        }
        self.end_stack_frame();
        self.apply_attributes(value, &function.ret, &[&function.ret_attrs])
    }

    pub(super) fn leave(&mut self) -> Result<()> {
        let function = self.frame.plan.function;
        let (returns, mut unwinds) = (take(&mut self.frame.returns), take(&mut self.frame.unwinds));
        if !Effects::of_function(function).allows(may::UNWIND) {
            for (edge, at) in take(&mut unwinds) {
                (self.state, self.at) = (edge.state, at);
                self.undefined_if(Term::TRUE, "unwinds out of a `nounwind` function");
            }
        }
        for (edge, at) in unwinds.iter().filter(|_| self.side == Side::Src).cloned().collect::<Vec<_>>() {
            (self.state, self.at) = (edge.state, at);
            self.promise(Term::TRUE, CLEANS_UP, &[edge.values[0][0].bits]);
        }
        self.out.returns = self.exit(returns, &["dead_on_return"])?;
        self.out.unwinds = self.exit(unwinds, &["dead_on_return", "dead_on_unwind"])?;
        self.promise_apart_from_calls();
        if self.side == Side::Src && !self.is_stepping() {
            (self.state.guard, self.at.span) = (Term::TRUE, function.span);
            self.doubt_internal_globals();
        }
        Ok(())
    }

    /// Merges the paths that leave in one way. What parameters with one of the `dead` attributes point to is not seen.
    fn exit(&mut self, paths: Vec<(Edge, At)>, dead: &[&str]) -> Result<Option<Exit>> {
        let places: Vec<(Term, At)> = paths.iter().map(|(edge, at)| (edge.state.guard, *at)).collect();
        let Some(Edge { state, mut values }) = self.merge(paths.into_iter().map(|(edge, _)| edge).collect()) else {
            return Ok(None);
        };
        (self.state, self.at) = (state, places[0].1);
        self.join_lanes()?;
        self.leave_invariants();
        let params = &self.frame.plan.function.params;
        for object in 0..self.out.objects.len() {
            if let ObjectKind::Parameter { index, .. } = self.out.objects[object].kind
                && let Some(name) = dead.iter().find(|name| params[index].attrs.get(name).is_some())
            {
                let bytes = match params[index].attrs.get(name) {
                    Some(AttributeArg::Ints(bytes)) => bytes.first().copied(),
                    _ => None,
                };
                self.kill_pointee(object, bytes, *name == "dead_on_unwind");
            }
        }
        let sees = self.seen_by_caller();
        let state = &self.state;
        Ok(Some(Exit {
            guard: state.guard,
            clock: state.clock,
            value: values.swap_remove(0),
            sees,
            frees: state.frees,
            places,
        }))
    }
}
