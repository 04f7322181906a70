//! Entering and leaving the function that is being checked: its arguments, its result, and its own attributes.

use std::mem::take;

use tv_parser::ir::{AttributeArg, Param, Type, ValueId};
use tv_term::Term;

use super::Executor;
use super::blocks::CLEANS_UP;
use crate::annotations::attributes::{check_function_attributes, type_of};
use crate::annotations::effects::{Effects, may};
use crate::behaviour::{At, Exit, ObjectKind};
use crate::run::paths::Edge;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::pair::Side;
use crate::world::provenance;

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

impl Executor<'_, '_, '_> {
    pub(super) fn enter(&mut self) -> Result<()> {
        let function = self.run.frame.plan.function;
        check_function_attributes(&function.attrs)?;
        if let Some(name) = ["naked", "presplitcoroutine"].into_iter().find(|name| function.attrs.has(name)) {
            return Err(Unsupported(format!("a `{name}` function")));
        }
        self.memory.start_memory(self.run)?;
        self.run.check_new_attributes();
        for (index, param) in function.params.iter().enumerate() {
            self.run.at.span = param.span;
            self.run.frame.position = (u32::MAX, index);
            let passed = self.passed(index, param)?;
            self.run.frame.values[index] = self.receive(index, param, passed)?;
        }
        Ok(())
    }

    fn passed(&mut self, index: usize, param: &Param) -> Result<Value> {
        if let Some(given) = self.run.w.setup.arguments.as_ref().map(|arguments| arguments[index].clone()) {
            return self.memory.operand(self.run, &given);
        }
        let mut element = 0;
        let value = self.run.build_value(&param.ty, &mut |x, leaf| {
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
        let leaves = self.run.leaf_types(&param.ty)?;
        self.run.out.arguments.push((index, value.clone(), leaves));
        Ok(value)
    }

    fn receive(&mut self, index: usize, param: &Param, mut value: Value) -> Result<Value> {
        if let Some(ty) = type_of(&param.attrs, "byval") {
            value[0] = self.memory.receive_copy(self.run, ValueId(index as u32), param, ty, None)?;
        } else if let Type::Ptr(space) = param.ty {
            let both = [Side::Src, Side::Tgt].map(|side| self.run.pair.unit(side).function);
            let tracked = both.iter().any(|function| {
                Effects::of_function(function).tells_arguments_apart()
                    || ABOUT_DERIVED_POINTERS.iter().any(|name| function.params[index].attrs.get(name).is_some())
            });
            if tracked || self.run.pair.spaces.is_constant(space) {
                value[0] = self.memory.track_parameter(self.run, index, space, value[0])?;
            }
        }
        let value = self.memory.apply_attributes(self.run, value, &param.ty, &[&param.attrs])?;
        if let Type::Ptr(space) = param.ty {
            self.memory.prepare_pointee(self.run, param, space, value[0])?;
        }
        Ok(value)
    }

    /// Applies the current function's promises about its result.
    pub(super) fn returning(&mut self, value: Value) -> Result<Value> {
        let t = self.run.t;
        let function = self.run.frame.plan.function;
        if function.attrs.has("noreturn") {
            self.run.undefined_if(Term::TRUE, "returns from a `noreturn` function");
        }
        if let Some(index) = function.params.iter().position(|param| param.attrs.has("returned")) {
            for (promised, actual) in self.run.frame.values[index].clone().into_iter().zip(value.clone()) {
                let (promised, actual) = (self.run.w.first_member(promised), self.run.w.first_member(actual));
                if t.width(promised.bits) == t.width(actual.bits) {
                    let differs =
                        t.all([t.ne(promised.bits, actual.bits), t.not(promised.poison), t.not(actual.poison)]);
                    self.run.undefined_if(differs, "does not return the `returned` parameter");
                    let other = t.and(provenance::difference(t, actual, promised, false).any, t.not(promised.poison));
                    self.run.promise(
                        t.and(other, t.not(differs)),
                        "`returned` on a pointer with another provenance",
                        &[],
                    );
                }
            }
        }
        if self.run.frame.depth == 0 {
            for scalar in value.iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                self.memory.return_pointer(self.run, *scalar, function.ret_attrs.has("noalias"))?;
            }
            self.memory.publish(self.run, &value, Term::TRUE)?;
            self.memory.check_initialised(self.run);
        }
        self.memory.end_stack_frame(self.run);
        self.memory.apply_attributes(self.run, value, &function.ret, &[&function.ret_attrs])
    }

    pub(super) fn leave(&mut self) -> Result<()> {
        let function = self.run.frame.plan.function;
        let (returns, mut unwinds) = (take(&mut self.run.frame.returns), take(&mut self.run.frame.unwinds));
        if !Effects::of_function(function).allows(may::UNWIND) {
            for (edge, at) in take(&mut unwinds) {
                (self.run.state, self.run.at) = (edge.state, at);
                self.run.undefined_if(Term::TRUE, "unwinds out of a `nounwind` function");
            }
        }
        for (edge, at) in unwinds.iter().filter(|_| self.run.side == Side::Src).cloned().collect::<Vec<_>>() {
            (self.run.state, self.run.at) = (edge.state, at);
            self.run.promise(Term::TRUE, CLEANS_UP, &[edge.values[0][0].bits]);
        }
        self.run.out.returns = self.exit(returns, &["dead_on_return"])?;
        self.run.out.unwinds = self.exit(unwinds, &["dead_on_return", "dead_on_unwind"])?;
        self.memory.promise_apart_from_calls(self.run);
        if self.run.side == Side::Src && !self.run.is_stepping() {
            (self.run.state.guard, self.run.at.span) = (Term::TRUE, function.span);
            self.doubt_internal_globals();
        }
        Ok(())
    }

    /// Merges the paths that leave in one way. What parameters with one of the `dead` attributes point to is not seen.
    fn exit(&mut self, paths: Vec<(Edge, At)>, dead: &[&str]) -> Result<Option<Exit>> {
        let places: Vec<(Term, At)> = paths.iter().map(|(edge, at)| (edge.state.guard, *at)).collect();
        let Some(Edge { state, mut values }) = self.run.merge(paths.into_iter().map(|(edge, _)| edge).collect()) else {
            return Ok(None);
        };
        (self.run.state, self.run.at) = (state, places[0].1);
        self.lanes().join_lanes()?;
        self.memory.leave_invariants(self.run);
        let params = &self.run.frame.plan.function.params;
        for object in 0..self.run.out.objects.len() {
            if let ObjectKind::Parameter { index, .. } = self.run.out.objects[object].kind
                && let Some(name) = dead.iter().find(|name| params[index].attrs.get(name).is_some())
            {
                let bytes = match params[index].attrs.get(name) {
                    Some(AttributeArg::Ints(bytes)) => bytes.first().copied(),
                    _ => None,
                };
                self.memory.kill_pointee(self.run, object, bytes, *name == "dead_on_unwind");
            }
        }
        let sees = self.memory.seen_by_caller(self.run);
        let state = &self.run.state;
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
