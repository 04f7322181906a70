//! The loop that runs instructions, with branches and unwinding.

use smallvec::SmallVec;
use tv_parser::ir::Type;

use super::cycle::Lap;
use super::{Happened, Host, Machine};
use crate::outcome::{Cause, Resource, Step, Stop, defined};
use crate::program::code::{Code, Edge, Instr, InstrKind};
use crate::value::{Value, mask};

/// Why a frame gives up control.
enum Pause {
    Called,
    Returns(Value),
}

impl<'p> Machine<'p> {
    /// Runs until only `floor` frames are left.
    pub(super) fn run(&mut self, floor: usize, host: &mut dyn Host) -> Step<Value> {
        let mut delivery = None;
        loop {
            let ended = match self.run_frame(delivery.take(), host) {
                Ok(Pause::Called) => {
                    self.note(self.site, Happened::Entered, 0);
                    continue;
                }
                Ok(Pause::Returns(value)) => {
                    self.note(self.site, Happened::Returned, 0);
                    Ok(value)
                }
                Err(stop) if stop.leaves_frames() => Err(stop),
                Err(stop) => return Err(stop),
            };
            let ended = self.leave_frame(ended);
            if self.frames.len() == floor || ended.as_ref().is_err_and(|stop| !stop.leaves_frames()) {
                return ended;
            }
            delivery = Some(ended);
        }
    }

    /// Runs the innermost frame. `delivery` is how the call that it was making has ended.
    fn run_frame(&mut self, delivery: Option<Step<Value>>, host: &mut dyn Host) -> Step<Pause> {
        let depth = self.frames.len() - 1;
        let (code, base, mut at) = (self.frames[depth].code, self.frames[depth].base, self.frames[depth].at);
        if let Some(ended) = delivery {
            at = self.after_call(code, base, at, ended)?;
        }
        loop {
            let instr = &code.instrs[at];
            self.site = instr.site;
            self.steps += 1;
            if self.steps > self.next_check {
                self.check_limits(host)?;
            }
            if code.is_watched {
                self.watch(code, at);
            }
            if self.trace.len() < self.limits.trace {
                self.trace_step(instr);
            }
            let registers = &self.registers[base..];
            let arg = |index: usize| code.value(instr.args[index], registers);
            let edge = match &instr.kind {
                InstrKind::Jump(edge) => edge,
                InstrKind::Branch(edges) => &edges[usize::from(defined(arg(0), "branches on")?.bits == 0)],
                InstrKind::Switch(default, cases) => {
                    let bits = defined(arg(0), "branches on")?.bits;
                    let same = cases[cases.partition_point(|(label, _)| label.scalar().bits < bits)..].iter();
                    let mut same = same.take_while(|(label, _)| label.scalar().bits == bits);
                    same.find(|(label, _)| label == arg(0)).map_or(&**default, |(_, edge)| edge)
                }
                InstrKind::Return if instr.args.is_empty() => return Ok(Pause::Returns(Value::ZERO)),
                InstrKind::Return => return Ok(Pause::Returns(arg(0).clone())),
                InstrKind::Call(call) => {
                    self.frames[depth].at = at;
                    let args = instr.args.iter().map(|&slot| code.value(slot, registers).clone()).collect();
                    let Some(ended) = self.call_from(code, base, call, args, host).transpose() else {
                        return Ok(Pause::Called);
                    };
                    at = self.after_call(code, base, at, ended)?;
                    continue;
                }
                _ => {
                    let value = self.compute(code, base, instr, host)?;
                    self.assign(base, instr, value)?;
                    at += 1;
                    continue;
                }
            };
            at = self.follow(code, base, at, edge)?;
        }
    }

    /// The result of an instruction that goes on to the next.
    #[inline(always)]
    fn compute(&mut self, code: &'p Code, base: usize, instr: &'p Instr, host: &mut dyn Host) -> Step<Value> {
        let registers = &self.registers[base..];
        let arg = |index: usize| code.value(instr.args[index], registers);
        match &instr.kind {
            InstrKind::Compute(operation) => {
                let (memory, env) = (&mut self.memory, &mut self.env);
                match instr.args.len() {
                    1 => operation.apply(&[arg(0)], memory, env),
                    2 => operation.apply(&[arg(0), arg(1)], memory, env),
                    3 => operation.apply(&[arg(0), arg(1), arg(2)], memory, env),
                    count => operation.apply(&(0..count).map(arg).collect::<SmallVec<[_; 4]>>(), memory, env),
                }
            }
            InstrKind::Phi => Ok(registers[instr.result as usize].clone()),
            InstrKind::Load(access) => self.load_as(access, defined(arg(0), "reads through")?, host),
            InstrKind::Store(access) => {
                self.store_as(access, defined(arg(0), "writes through")?, &arg(1).clone(), host).map(|()| Value::ZERO)
            }
            _ => {
                let args: SmallVec<[Value; 3]> = (0..instr.args.len()).map(arg).cloned().collect();
                self.compute_rare(instr, &args, host)
            }
        }
    }

    fn compute_rare(&mut self, instr: &'p Instr, args: &[Value], host: &mut dyn Host) -> Step<Value> {
        match &instr.kind {
            InstrKind::Alloca(element) => {
                let count = args
                    .first()
                    .map_or(Ok(1), |count| defined(count, "has a count that is").map(|count| count.bits))?;
                let mut local = (**element).clone();
                local.size = local.size.checked_mul(count).ok_or_else(|| Stop::exhausted(Resource::Stack))?;
                Ok(self.memory.allocate(local)?.into())
            }
            InstrKind::InGroup(access, root) => self.access_in_group(access, *root, args, host),
            InstrKind::StoreLent(access, terms) => {
                let lent = args[1].map(&mut |pointer| self.memory.restrict(pointer.scalar(), terms).into());
                self.store_as(access, defined(&args[0], "writes through")?, &lent, host).map(|()| Value::ZERO)
            }
            InstrKind::Update(access, update) => self.update(access, update.as_ref(), args, host),
            InstrKind::CompareExchange { access, is_weak } => self.compare_exchange(access, *is_weak, args, host),
            InstrKind::Fence => {
                self.note_synchronization();
                Ok(Value::ZERO)
            }
            InstrKind::VaArg(ty) => self.take_vararg(&args[0], ty),
            InstrKind::LandingPad { is_cleanup, blank } => self.land(*is_cleanup, blank, args, host),
            InstrKind::Resume => Err(Stop::throw(args[0].members().first().cloned().unwrap_or(Value::ZERO))),
            InstrKind::Unsupported(what) => Err(Stop::unsupported(what)),
            _ => Err(Stop::undefined("is reached")),
        }
    }

    #[inline(always)]
    fn assign(&mut self, base: usize, instr: &Instr, mut value: Value) -> Step<()> {
        if let Some(rules) = &instr.rules {
            rules.enforce(&mut value, "gives", instr.site, &mut self.memory)?;
        }
        if !value.is_defined() {
            value = self.arise(base, instr, &value);
        }
        if let Some(what) = self.env.inexact {
            self.inexact.get_or_insert((instr.site, what));
        }
        if self.limits.trace > 0 {
            self.trace_value(instr, &value);
        }
        self.note_value(instr.site, &value);
        self.registers[base + instr.result as usize] = value;
        Ok(())
    }

    /// The index of the instruction that follows the call at `at`.
    fn after_call(&mut self, code: &'p Code, base: usize, at: usize, ended: Step<Value>) -> Step<usize> {
        let instr = &code.instrs[at];
        let edges = if let InstrKind::Call(call) = &instr.kind { call.edges.as_ref() } else { None };
        match (ended.map_err(|stop| *stop.0), edges) {
            (Ok(value), _) => {
                self.site = instr.site;
                self.assign(base, instr, value)?;
                edges.map_or(Ok(at + 1), |[normal, _]| self.follow(code, base, at, normal))
            }
            (Err(Cause::Throw(exception)), Some([_, unwind])) => {
                self.exception = exception;
                self.follow(code, base, at, unwind)
            }
            (Err(Cause::Jump { frame, at, value }), _) if self.frames.last().is_some_and(|own| own.began == frame) => {
                self.arrive(at);
                let result = self.program.place(code.instrs[at].site).and_then(|place| place.inst.as_ref());
                let value = match result.map(|(inst, _)| &inst.ty) {
                    Some(&Type::Int(width)) => Value::int(value & mask(width)),
                    other => self.zero(other.unwrap_or(&Type::Void))?,
                };
                self.after_call(code, base, at, Ok(value))
            }
            (Err(cause), _) => Err(cause.into()),
        }
    }

    #[inline(always)]
    fn follow(&mut self, code: &'p Code, base: usize, from: usize, edge: &Edge) -> Step<usize> {
        if self.tape.is_some() {
            let [from, to] = [from, edge.target as usize].map(|index| code.instrs[index].site);
            self.note(from, Happened::Jumped, u64::from(to.0) - 1);
        }
        let registers = &mut self.registers[base..];
        match *edge.moves {
            [] => {}
            [(to, slot)] => registers[to as usize] = code.value(slot, registers).clone(),
            _ => {
                let values: SmallVec<[_; 8]> =
                    edge.moves.iter().map(|(_, slot)| code.value(*slot, registers).clone()).collect();
                edge.moves.iter().zip(values).for_each(|((to, _), value)| registers[*to as usize] = value);
            }
        }
        if edge.target as usize <= from
            && let Some(frame) = self.frames.last()
        {
            let place = (frame.began, edge.target);
            if let Some(lap) = self.cycle.closes(place, edge.must_progress, registers, self.memory.oldest_change) {
                return Err(self.endless(lap));
            }
            if self.cycle.is_due() {
                self.cycle.save(place, self.memory.tick(), registers);
                self.memory.oldest_change = u64::MAX;
            }
        }
        Ok(edge.target as usize)
    }

    #[cold]
    fn endless(&mut self, lap: Lap) -> Stop {
        if let Some(&call) = self.must_return.last() {
            return Stop::undefined("closes an endless loop, against `willreturn`").beside(call, "within this call");
        }
        let frame = &self.frames[self.frames.len() - 1];
        if !lap.has_atomics && (lap.must_progress || frame.pledge.contract.mustprogress) {
            return Stop::undefined("closes an endless loop without effects, against `mustprogress`");
        }
        self.memory.doubts.lenient |= frame.code.has_loop_that_must_progress;
        Cause::Endless.into()
    }

    /// A pad that has no clause for the exception, and no cleanup, lets it pass.
    fn land(&mut self, is_cleanup: bool, blank: &Value, clauses: &[Value], host: &mut dyn Host) -> Step<Value> {
        let exception = self.exception.clone();
        let mut selector = is_cleanup.then_some(0);
        for clause in clauses {
            let mut is_listed = false;
            for type_info in clause.members() {
                is_listed = is_listed || *type_info == Value::ZERO || host.catches(self, &exception, type_info)?;
            }
            let is_filter = matches!(clause, Value::Many(_));
            if is_listed != is_filter {
                selector = Some(if is_filter { u32::MAX.into() } else { type_id(clause) });
                break;
            }
        }
        let selector = selector.ok_or_else(|| Stop::throw(exception.clone()))?;
        Ok(match blank.members() {
            [Value::Narrow(_), Value::Narrow(_)] => [exception, Value::int(selector)].into_iter().collect(),
            _ => blank.clone(),
        })
    }
}

/// The selector of a `catch` of this type.
pub(super) fn type_id(type_info: &Value) -> u64 {
    (type_info.scalar().bits & 0x7fff_ffff).max(1)
}
