//! Entering and leaving the function that is being checked: its arguments, its result, and its own attributes.

use std::mem::take;

use tv_parser::ir::{Attribute, AttributeArg, Param, Type, ValueId};
use tv_term::Term;

use super::Executor;
use crate::annotations::attributes::{Passing, check_supported, type_of};
use crate::annotations::effects::May;
use crate::annotations::table::{Position, Row};
use crate::behaviour::Exit;
use crate::memory::access::Pointer;
use crate::promise::{Breach, Promise, Standing};
use crate::run::guide::Latitude;
use crate::run::paths::Edge;
use crate::step::{At, Result};
use crate::value::{Scalar, Value};
use crate::world::provenance;

impl Executor<'_, '_, '_> {
    pub(super) fn enter(&mut self) -> Result<()> {
        let function = self.run.frame.plan.function;
        check_supported(Position::Function, &function.attrs)?;
        self.memory.start_memory(self.run)?;
        let [own, known] =
            [function, self.run.env.declared.function].map(|one| Passing::of_function(&self.run.env.layout, one));
        self.run.undefined_if(
            self.run.t.bool(own != known),
            "has other ABI attributes than its callers pass its values with",
        );
        for attribute in function.attrs.iter().filter(|attribute| !matches!(attribute.arg, AttributeArg::String(_))) {
            let is_unknown = !Row::of_attribute(Position::Function, attribute).is_listed();
            self.run
                .approximate_if(self.run.t.bool(is_unknown), format!("the function attribute `{}`", attribute.name));
        }
        let relaxes =
            |one: &&Attribute| one.name.ends_with("-fp-math") && function.attrs.string(&one.name) == Some("true");
        let computes = || function.insts().any(|inst| matches!(inst.ty.scalar(), Type::Float(_)));
        if let Some(attribute) = function.attrs.iter().find(relaxes).filter(|_| computes()) {
            self.run.omit_if(Term::TRUE, format!("what the function attribute `{}` allows", attribute.name));
        }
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
            let (mut scalar, undef) = x.w.argument(index, element, leaf, width);
            if let Type::Byte(_) = leaf {
                scalar.provenance = x.given_byte(&format!("byte.{index}.{element}"), &[], &[]);
            }
            element += 1;
            x.w.undefs.arguments.insert(scalar.bits);
            // LLVM's passes ignore such values, and only `noundef` says in so many words that one bit is enough.
            let is_partial = x.t.and(x.t.not(x.t.is_zero(undef)), x.t.ne(undef, x.t.ones(width)));
            x.exceed_if(
                x.t.and(is_partial, x.t.bool(!param.attrs.has("noundef"))),
                "an argument that is undef in only some bits",
            );
            if let Type::Ptr(space) = leaf {
                x.w.assume_in_space(scalar.provenance, x.w.argument_space(*space));
                if x.w.null_is_valid() && x.w.setup.pins.is_none() {
                    // Where null can be accessed, an argument that equals it is as good as it.
                    let blocks =
                        [scalar.provenance, x.null_provenance(*space)].map(|pointer| provenance::block(x.t, pointer));
                    x.w.assume(x.t.implies(x.t.is_zero(scalar.bits), x.t.eq(blocks[0], blocks[1])));
                }
            }
            Ok(Scalar { bits: x.w.undef_in(scalar.bits, undef), ..scalar })
        })?;
        let leaves = self.run.leaf_types(&param.ty)?;
        self.run.out.arguments.push((index, value.clone(), leaves));
        Ok(value)
    }

    fn receive(&mut self, index: usize, param: &Param, mut value: Value) -> Result<Value> {
        if let Some(ty) = type_of(&param.attrs, "byval") {
            value[0] = self.memory.receive_copy(self.run, ValueId(index as u32), (param, &param.attrs), ty, None)?;
        } else if let Type::Ptr(space) = param.ty
            && (self.run.env.focus.tracked[index] || self.run.env.spaces.is_constant(space))
        {
            value[0] = self.memory.track_parameter(self.run, index, space, value[0])?;
        }
        let value = self.memory.apply_attributes(self.run, value, &param.ty, &[&param.attrs])?;
        if let Type::Ptr(space) = param.ty {
            self.memory.require_writable(self.run, &param.attrs, value[0], space)?;
            // Since LLVM 23 the other attributes speak only of the entry.
            let is_older = self.run.module.release < tv_parser::ir::Release::LLVM_23;
            let lasting = ["dereferenceable", "dereferenceable_or_null", "sret"].into_iter().filter(|_| is_older);
            if lasting.chain(["nofreeobj"]).any(|name| param.attrs.has(name)) {
                self.memory.dereferenceable.push(provenance::block(self.run.t, value[0].provenance));
            }
        }
        Ok(value)
    }

    /// Applies the current function's promises about its result.
    pub(super) fn returning(&mut self, mut value: Value) -> Result<Value> {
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
                    let is_moot = t.and(promised.poison, t.not(actual.poison));
                    self.run.approximate_if(is_moot, "a value in place of a `returned` parameter that is poison");
                    let is_dodged = t.and(actual.poison, t.not(promised.poison));
                    self.run.omit_if(is_dodged, "poison in place of a `returned` parameter");
                    let other = t.and(provenance::difference(t, actual, promised, false).any, t.not(promised.poison));
                    self.run.breach(self.run.level(), Breach::OtherProvenance, t.and(other, t.not(differs)), None);
                }
            }
        }
        let aligned = function.params.iter().position(|param| param.attrs.has("allocalign"));
        if let (Some(index), Type::Ptr(_)) = (aligned, &function.ret) {
            self.memory.require_alignment(self.run, value[0], self.run.frame.values[index][0])?;
        }
        for scalar in value.iter_mut().filter(|scalar| scalar.provenance != Term::FALSE) {
            *scalar = self.memory.return_pointer(self.run, *scalar)?;
            let outer =
                self.run.activations[self.run.level()].tags.max(self.run.subject.unit.function.params.len() as u32);
            scalar.provenance = self.run.stripped(scalar.provenance, outer);
        }
        if self.run.frame.depth == 0 {
            self.memory.publish(self.run, &value, Term::TRUE)?;
        }
        match self.run.guide.takes(Latitude::LeaveInexact).then(|| self.run.left_uninitialised()).flatten() {
            Some(left) if self.run.guide.takes(Latitude::PoisonInexact) => {
                for (pointer, space, offset) in left {
                    self.memory.poison_bytes(self.run, Pointer::new(pointer, space), offset..offset + 1)?;
                }
            }
            Some(_) => {}
            None => self.run.check_initialised(),
        }
        self.memory.fill_uninitialised(self.run)?;
        self.memory.end_stack_frame(self.run);
        self.memory.apply_attributes(self.run, value, &function.ret, &[&function.ret_attrs])
    }

    pub(super) fn leave(&mut self) -> Result<()> {
        let (returns, mut unwinds) = (take(&mut self.run.frame.returns), take(&mut self.run.frame.unwinds));
        if !self.run.all_allow(May::UNWIND) {
            for (edge, at) in take(&mut unwinds) {
                (self.run.state, self.run.at) = (edge.state, at);
                self.run.undefined_if(Term::TRUE, "unwinds out of a `nounwind` function");
            }
        }
        for (edge, at) in unwinds.clone() {
            (self.run.state, self.run.at) = (edge.state, at);
            self.run.promise(Standing::Granted, Term::TRUE, Promise::CleansUp, &[edge.values[0][0].bits]);
        }
        self.run.out.returns = self.exit(returns, &["dead_on_return"])?;
        self.run.out.unwinds = self.exit(unwinds, &["dead_on_return", "dead_on_unwind"])?;
        self.memory.alias.promise_apart_from_calls(self.run);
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
        self.memory.invariants.leave(self.run);
        self.memory.kill_pointees(self.run, dead)?;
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
