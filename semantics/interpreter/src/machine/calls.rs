//! Calls. Whether the callee is a body, an intrinsic or the host's, its contract is enforced in the same way: on the
//! arguments as it begins, on each access while it runs, and on the result as it ends.

use std::rc::Rc;

use smallvec::SmallVec;
use tv_parser::ir::{Call, Tail, Type};

use super::{Activations, DEEPEST_STACK, Frame, Host, Invocation, MOST_REGISTERS, Machine};
use crate::memory::{Allocation, Kind, Life, Rights};
use crate::outcome::{Cause, Resource, Step, Stop, defined};
use crate::program::code::{CallSite, Callee, Code};
use crate::program::contract::Contract;
use crate::program::latitude::Fixed;
use crate::shape::Shape;
use crate::value::{Scalar, Site, Value};

pub(super) type Args = SmallVec<[Value; 4]>;

/// A call that is under way.
pub(super) struct Pledge {
    pub contract: Rc<Contract>,
    /// `None` for an intrinsic.
    function: Option<u32>,
    pub site: Site,
    /// The time on the memory's clock at which it began, and the number of locals then.
    began: u64,
    locals: usize,
    /// The arguments, if the contract relates the result to them.
    args: Vec<Value>,
}

impl<'p> Machine<'p> {
    pub(super) fn function_at(&self, pointer: &Value) -> Step<u32> {
        let function = self.memory.function_at(defined(pointer, "calls")?);
        function.ok_or_else(|| {
            Stop::undefined(format!("calls {}, which is no function", self.show(pointer, &Type::Ptr(0))))
        })
    }

    /// The result, or `None` if a frame has been pushed.
    pub(super) fn call_from(
        &mut self,
        code: &'p Code,
        base: usize,
        call: &'p CallSite,
        mut args: Args,
        host: &mut dyn Host,
    ) -> Step<Option<Value>> {
        match &call.callee {
            Callee::Direct(index, contract) => self.start_call(*index, contract, Some(&call.source), args, host),
            Callee::Indirect(slot, allowed) => {
                let pointer = code.value(*slot, &self.registers[base..]);
                let index = (self.function_at(pointer))
                    .or_else(|stop| host.callee_at(pointer).map_or(Err(stop), |other| self.function_at(&other)))?;
                if allowed.as_ref().is_some_and(|allowed| !allowed.contains(&index)) {
                    return Err(Stop::undefined("calls a function that is not among its `!callees`"));
                }
                let (program, site) = (self.program, self.site);
                let callee = &program.functions[index as usize];
                let contract = self.indirect_contracts.entry((site, index)).or_insert_with(|| {
                    self.memory.rests_on_build |= Fixed::of(&callee.source.name).is_some();
                    Rc::new(Contract::new(
                        Some((&call.source, site)),
                        &[(&callee.source, callee.header)],
                        &program.layout,
                    ))
                });
                let contract = contract.clone();
                self.start_call(index, &contract, Some(&call.source), args, host)
            }
            Callee::Intrinsic(intrinsic, contract) => {
                let pledge = self.begin(contract, None, None, &mut args)?;
                let ended = self.intrinsic(intrinsic, (code, base), &args, host);
                self.end(&pledge, ended).map(Some)
            }
        }
    }

    pub(super) fn start_call(
        &mut self,
        index: u32,
        contract: &Rc<Contract>,
        call: Option<&'p Call>,
        mut args: Args,
        host: &mut dyn Host,
    ) -> Step<Option<Value>> {
        let function = &self.program.functions[index as usize];
        if let Some(mismatch) = contract.mismatch {
            return Err(Stop::undefined(mismatch).beside(function.header, "this is the callee"));
        }
        let Activations { count, barriers } = self.activations[index as usize];
        if count > 0 && (contract.norecurse || self.barriers > barriers) {
            return Err(
                Stop::undefined("is recursive, against `norecurse`").beside(function.header, "this is the callee")
            );
        }
        let is_tail = call.is_some_and(|call| matches!(call.tail, Some(Tail::Tail | Tail::MustTail)));
        let caller = self.frames.last().filter(|caller| is_tail && caller.locals < self.memory.stack_height());
        let pledge = self.begin(contract, Some(index), caller.map(|caller| caller.began), &mut args)?;
        let types = || -> SmallVec<[&Type; 4]> {
            match call {
                Some(call) => call.args.iter().map(|arg| &arg.ty).collect(),
                None => function.source.params.iter().map(|param| &param.ty).collect(),
            }
        };
        let Some(code) = &function.code else {
            let (name, result) = (&function.source.name, call.map_or(&function.source.ret, |call| &call.ty.ret));
            self.without_callbacks += u32::from(contract.nocallback);
            let (is_noreturn, result_object) = (contract.noreturn, contract.result.object());
            let invocation = Invocation {
                name,
                number: index as usize,
                args: &args,
                types: &types(),
                result,
                is_noreturn,
                result_object,
                contract,
            };
            host.before_call(self, &invocation);
            let ended = host.call(self, &invocation);
            self.without_callbacks -= u32::from(contract.nocallback);
            return self.end(&pledge, ended).map(Some);
        };

        let (base, fixed) = (self.registers.len(), function.source.params.len());
        if self.frames.len() == DEEPEST_STACK || base > MOST_REGISTERS {
            return Err(Stop::exhausted(Resource::Stack));
        }
        let varargs =
            if function.source.varargs { self.pack(&args, &types(), fixed, contract)? } else { Scalar::default() };
        self.registers.extend(args.into_iter().take(fixed));
        self.registers.resize(base + code.registers, Value::ZERO);
        self.memory.doubts.lenient |= code.has_unchecked_promise;
        self.memory.rests_on_build |= code.rests_on_build;
        if code.is_watched {
            self.memory.scopes.enter_function(pledge.began);
        }
        let (began, locals) = (self.memory.tick(), self.memory.stack_height());
        self.frames.push(Frame { code, at: 0, base, began, locals, varargs, traced_at: 0, pledge, notes: None });
        Ok(None)
    }

    /// Pops the innermost frame, which returns or unwinds.
    pub(super) fn leave_frame(&mut self, ended: Step<Value>) -> Step<Value> {
        let Some(frame) = self.frames.pop() else { return ended };
        if frame.code.is_watched {
            self.memory.scopes.leave_function();
        }
        self.memory.cut_stack(frame.pledge.locals, self.site);
        self.registers.truncate(frame.base);
        let ended = self.end(&frame.pledge, ended);
        if ended.as_ref().is_err_and(|stop| !stop.leaves_frames()) {
            // The report names it among the callers.
            self.frames.push(frame);
        }
        ended
    }

    fn begin(
        &mut self,
        contract: &Rc<Contract>,
        function: Option<u32>,
        tail_of: Option<u64>,
        args: &mut Args,
    ) -> Step<Pledge> {
        let (site, began, locals) = (self.site, self.memory.tick(), self.memory.stack_height());
        for (param, arg) in contract.params.iter().zip(args.iter_mut()) {
            param.rules.enforce(arg, "passes", site, &mut self.memory)?;
            if let Some((size, align)) = param.byval {
                let bytes = self.memory.read(defined(arg, "copies from")?, size, &self.plain())?.to_vec();
                let copy =
                    self.memory.allocate(Allocation::new(Kind::Stack, "a `byval` copy".into(), size, align, site))?;
                self.memory.write(copy, &self.plain(), &bytes)?;
                // The copy may also be taken for argument memory, which `memory(...)` then covers.
                self.memory.doubts.lenient |= contract.effects.arguments != Rights::ALL;
                *arg = copy.into();
            }
        }
        let kept = if contract.relates_result { args.to_vec() } else { Vec::new() };
        for (param, arg) in contract.params.iter().zip(args.iter_mut()) {
            if let Some(terms) = &param.terms {
                *arg = arg.map(&mut |pointer| self.memory.lend(pointer.scalar(), terms, began).into());
            }
            let size = param.rules.dereferenceable.max(param.rules.dereferenceable_or_null);
            if param.writable && size > 0 && arg.scalar().bits != 0 {
                self.memory.check_writable(arg.scalar(), size, site)?;
            }
        }
        self.memory.promises.begin(contract.effects, began, site, tail_of);
        self.must_return.extend(contract.willreturn.then_some(site));
        if let Some(index) = function {
            let own = &mut self.activations[index as usize];
            own.barriers = if own.count == 0 { self.barriers } else { own.barriers };
            own.count += 1;
            self.barriers += u32::from(contract.norecurse);
        }
        Ok(Pledge { contract: contract.clone(), function, site, began, locals, args: kept })
    }

    fn end(&mut self, pledge: &Pledge, ended: Step<Value>) -> Step<Value> {
        let (contract, site) = (&*pledge.contract, self.site);
        let broken = |clause: &str| Stop::undefined(clause).beside(pledge.site, "within this call");
        let mut ended = match (ended.map_err(|stop| *stop.0), self.must_return.last()) {
            (Ok(_), _) if contract.noreturn => return Err(broken("returns, against `noreturn`")),
            (Ok(value), _) => Ok(value),
            (Err(Cause::Throw(_)), _) if contract.nounwind => return Err(broken("unwinds, against `nounwind`")),
            (Err(cause @ (Cause::Throw(_) | Cause::Jump { .. })), _) => Err(cause),
            (Err(Cause::Exit(_) | Cause::Abort(_) | Cause::Hang), Some(&call)) => {
                return Err(Stop::undefined("never returns, against `willreturn`").beside(call, "within this call"));
            }
            (Err(Cause::Hang), _) if contract.mustprogress => return Err(broken("hangs, against `mustprogress`")),
            (Err(Cause::Hang), _) => return Err(Cause::Endless.into()),
            (Err(cause), _) => return Err(cause.into()),
        };
        self.memory.end_call(pledge.began, site, ended.as_mut().ok())?;
        if contract.willreturn {
            self.must_return.pop();
        }
        if let Some(index) = pledge.function {
            self.activations[index as usize].count -= 1;
            self.barriers -= u32::from(contract.norecurse);
            self.memory.cut_stack(pledge.locals, site);
        }
        let mut value = ended?;
        if contract.relates_result {
            self.relate(&value, pledge).map_err(broken)?;
        }
        contract.result.enforce(&mut value, "returns", site, &mut self.memory)?;
        Ok(value)
    }

    /// The promises that relate the result to the arguments.
    fn relate(&mut self, result: &Value, pledge: &Pledge) -> Result<(), &'static str> {
        let (contract, args) = (&*pledge.contract, &pledge.args);
        if contract.creates_no_poison && !result.is_defined() && args.iter().all(Value::is_defined) {
            return Err("returns undef or poison, against `nocreateundeforpoison`");
        }
        for (_, arg) in contract.params.iter().zip(args).filter(|(param, _)| param.returned) {
            let are_defined = arg.is_defined() && result.is_defined();
            self.memory.doubts.lenient |=
                !are_defined || self.memory.birth(arg.scalar()) != self.memory.birth(result.scalar());
            if are_defined && !result.refines(arg) {
                return Err("returns another value than its `returned` argument");
            }
        }
        let pointer = result.scalar();
        if result.as_u64().is_some_and(|address| address != 0) {
            let number = |index: &u64| args.get(*index as usize)?.as_u64();
            let size =
                contract.size_params.iter().try_fold(1u64, |size, index| Some(size.saturating_mul(number(index)?)));
            let block = self.memory.allocation(pointer).filter(|_| !contract.size_params.is_empty());
            if size.zip(block).is_some_and(|(size, block)| block.offset_of(pointer.bits, size).is_none()) {
                return Err("returns fewer bytes than its `allocsize`");
            }
            let align = contract.align_param.as_ref().and_then(number);
            if align.is_some_and(|align| !align.is_power_of_two() || !self.memory.is_aligned(pointer, align)) {
                return Err("returns a pointer that is less aligned than its `allocalign`");
            }
        }
        if contract.allocates
            && self.memory.birth(pointer).is_none_or(|born| born < pledge.began)
            && *result != Value::ZERO
        {
            // A pool hands out parts of older memory, so only the plainest breach counts.
            self.memory.doubts.lenient = true;
            let is_alive = self.memory.allocation(pointer).is_some_and(|allocation| allocation.life == Life::Alive);
            if is_alive
                && args.iter().any(|arg| self.memory.birth(arg.scalar()).is_some() && arg.scalar().bits == pointer.bits)
            {
                return Err("returns its own argument as a `noalias` pointer");
            }
        }
        Ok(())
    }

    /// Lays the further arguments out as they would lie on the stack.
    fn pack(&mut self, args: &[Value], types: &[&Type], fixed: usize, contract: &Contract) -> Step<Scalar> {
        let layout = &self.program.layout;
        let (mut size, mut placed) = (0u64, Vec::new());
        for ((arg, ty), param) in args.iter().zip(types).zip(&contract.params).skip(fixed) {
            let (bytes, align) = param.byval.unwrap_or_else(|| (layout.alloc_size(ty), layout.abi_align(ty)));
            let offset = size.next_multiple_of(align.max(self.vararg_slot()));
            placed.push((offset, arg, *ty, param.byval.is_some(), bytes));
            size = offset.saturating_add(bytes);
        }
        let size = size.next_multiple_of(self.vararg_slot());
        let area =
            self.memory.allocate(Allocation::new(Kind::Stack, "the variadic arguments".into(), size, 64, self.site))?;
        for (offset, arg, ty, is_byval, size) in placed {
            if is_byval {
                let bytes = self.memory.read(arg.scalar(), size, &self.plain())?.to_vec();
                self.memory.write(area.plus(offset), &self.plain(), &bytes)?;
            } else {
                self.memory.store(area.plus(offset), &Shape::of(ty, layout)?, &self.plain(), arg)?;
            }
        }
        Ok(area)
    }
}
