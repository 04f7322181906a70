//! Atomic accesses and fences.
//!
//! With permission an atomic load returns what is there; without, the environment answers. On memory that no other
//! thread can reach, atomics are plain accesses. An `unordered` access is no event.

use tv_parser::ir::{Access, Atomic, BinaryOp, Call, Flags, Inst, Op, Operand, Ordering, Type};
use tv_term::{Bias, Term};

use super::Accesses;
use super::lockstep::{self, Turn};
use crate::annotations::effects::{Arg, May};
use crate::event::{Direction, EventKind, EventOperand, OperandRole, Operation};
use crate::memory::access::{Pointer, Use};
use crate::ops;
use crate::promise::{Breach, Promise};
use crate::run::paths::select;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::history::Happening;
use crate::world::nodes::{Change, Given};
use crate::world::provenance;
use crate::world::read::Want;
use crate::world::view::Extent;

/// The width of the number that tells the writes of other threads to one place apart.
const WRITE_BITS: u32 = 13;

/// A read-modify-write between its two halves.
struct Update {
    pointer: Pointer,
    turn: Option<Turn>,
}

impl Accesses<'_, '_, '_> {
    /// Bytes that had no permission may gain it, with new contents.
    fn acquire(&mut self, key: Term, when: Term) {
        let (before, known) = (self.run.state.sync, self.run.known_pointers());
        for object in self.run.present() {
            let (info, escaped) = (&self.run.out.objects[object], self.run.region(object).escaped);
            if info.has_bytes() {
                let given = Given { key: Some(key), base: info.is_local().then_some(info.base), known: known.clone() };
                self.run.change(object, self.run.t.and(when, escaped), Change::Acquire(given, before));
            }
        }
        self.run.state.sync = self.run.w.happened(before, when, Happening::Acquire(key));
    }

    /// An atomic event that releases where `release` holds: the environment sees the bytes whose permission it lowers.
    fn atomic_event(
        &mut self,
        operation: Operation,
        atomic: &Atomic,
        operands: Vec<EventOperand>,
        when: Term,
        release: Term,
    ) -> Term {
        let t = self.run.t;
        let orders = atomic.ordering != Ordering::Monotonic && atomic.scope.as_deref() != Some("singlethread");
        self.run.breach_limits(May::SYNC, Breach::Synchronisation, t.and(when, t.bool(orders)), None);
        let (before, release) = (self.run.state.sync, t.and(when, release));
        self.run.state.sync = self.run.w.happened(before, release, Happening::Release(self.run.state.clock));
        if release != Term::FALSE {
            self.memory.let_others_free(self.run, self.run.state.clock, release);
        }
        let extent = Extent::Released(before, self.run.state.sync);
        let seen = |object| self.run.view(object, t.and(release, self.run.region(object).escaped), extent.clone());
        let sees = self.run.present().into_iter().filter_map(seen).collect();
        self.run.emit(EventKind::Atomic(atomic.clone()), operation, operands, sees, when)
    }

    /// An ordered load counts as a write of its own location.
    fn check_ordering_allowed(&mut self, pointer: Term) {
        let t = self.run.t;
        for level in 0..self.run.activations.len() {
            let (bases, activation) = (self.run.bases_at(level, pointer), &self.run.activations[level]);
            let other =
                t.and(t.bool(activation.limits().contains(May::WRITE_OTHER)), t.not(provenance::is_local(t, pointer)));
            let broken = bases
                .iter()
                .fold(other, |rest, basis| t.ite(basis.when, t.bool(activation.limits_argument_writes()), rest));
            self.run.breach(level, Breach::Ordering, broken, None);
        }
    }

    /// Whether another thread may be writing the location.
    fn is_contended(&mut self, pointer: Pointer, ty: &Type) -> Result<Term> {
        let shared = self.memory.is_shared(self.run, pointer.value.provenance)?;
        // A serial run cannot tell when a parallel strand writes.
        if shared == Term::FALSE || self.run.env.focus.has_parallel_strands {
            return Ok(shared);
        }
        let history = self.memory.permissions_of(self.run, pointer.value.provenance);
        let address = self.run.w.flat(pointer.space, pointer.value.bits);
        // The first byte speaks for all, unless a plain write can show that some of them are this thread's.
        let (t, size) = (self.run.t, self.run.store_size(ty));
        let size = if self.run.env.focus.finest_write < size { size } else { 1 };
        let bytes =
            (0..size).map(|index| self.run.w.permission(history, t.add(address, t.int(t.width(address), index))));
        Ok(t.and(shared, t.any(bytes.map(|byte| byte.no_read))))
    }

    /// What an atomic read at the current clock returns, given what is there.
    fn atomic_read(&mut self, pointer: Pointer, ty: &Type, there: Value) -> Result<Value> {
        let contended = self.is_contended(pointer, ty)?;
        if contended == Term::FALSE {
            return Ok(there);
        }
        let answer = self.run.answer("atomic", self.run.state.clock, ty, &self.run.known_pointers())?;
        Ok(select(self.run.t, contended, &answer, &there))
    }

    pub(super) fn atomic_load(
        &mut self,
        pointer: Pointer,
        ty: &Type,
        atomic: &Atomic,
        mut there: Value,
    ) -> Result<Value> {
        let t = self.run.t;
        if !pointer.volatile {
            there = lockstep::read(self.run, pointer, there);
        }
        if atomic.ordering == Ordering::Unordered {
            let contended = self.is_contended(pointer, ty)?;
            if contended == Term::FALSE {
                return Ok(there);
            }
            // The load picks one of the values that other threads write there, or with 0 its own view.
            let which = self.run.choice(Choice::Other, WRITE_BITS, pointer.value.bits);
            let key = [self.run.w.flat(pointer.space, pointer.value.bits), which];
            for (index, scalar) in there.iter_mut().enumerate() {
                let name = format!("unordered.{index}:{}", t.width(scalar.bits));
                let written = Scalar {
                    bits: self.run.w.input(&name, &key, t.width(scalar.bits), Bias::Edge),
                    poison: self.run.w.poison_flag(&name, &key),
                    provenance: match scalar.provenance {
                        Term::FALSE => Term::FALSE,
                        _ => self.run.w.outside_provenance(&format!("{name}.block"), &key),
                    },
                };
                *scalar = Scalar::select(t, t.and(contended, t.not(t.is_zero(which))), written, *scalar);
            }
            return Ok(there);
        }
        self.check_ordering_allowed(pointer.value.provenance);
        let shared = self.memory.is_shared(self.run, pointer.value.provenance)?;
        let value = if pointer.volatile { there } else { self.atomic_read(pointer, ty, there)? };
        let operands = vec![self.address_operand("its address", pointer)];
        let key = self.atomic_event(
            Operation::Atomic { direction: Direction::Load, ty: ty.clone() },
            atomic,
            operands,
            shared,
            Term::FALSE,
        );
        self.acquire(key, t.and(shared, t.bool(atomic.ordering.acquires())));
        Ok(value)
    }

    pub(super) fn atomic_store(
        &mut self,
        pointer: Pointer,
        ty: &Type,
        atomic: &Atomic,
        value: &[Scalar],
    ) -> Result<()> {
        let shared = self.memory.is_shared(self.run, pointer.value.provenance)?;
        lockstep::write(self.run, pointer, value);
        if atomic.ordering == Ordering::Unordered {
            let size = self.run.size_term(ty);
            return self.unordered_write(pointer, size);
        }
        let mut operands = vec![self.address_operand("its address", pointer)];
        operands.extend(self.run.value_operands("the value that it writes", ty, value)?);
        let release = self.run.t.bool(atomic.ordering.releases());
        self.atomic_event(
            Operation::Atomic { direction: Direction::Store, ty: ty.clone() },
            atomic,
            operands,
            shared,
            release,
        );
        Ok(())
    }

    /// Other threads may see an unordered write, which is no event.
    pub(super) fn unordered_write(&mut self, pointer: Pointer, size: Term) -> Result<()> {
        let (t, shared) = (self.run.t, self.memory.is_shared(self.run, pointer.value.provenance)?);
        if shared != Term::FALSE {
            let probe = self.run.w.probe("race", self.run.env.address_bits(), Bias::Address);
            let distance = t.sub(probe, self.run.w.flat(pointer.space, pointer.value.bits));
            let history = self.memory.permissions_of(self.run, pointer.value.provenance);
            let seen = t.all([shared, t.ult(distance, size), self.run.w.permission(history, probe).no_write]);
            let byte = self.memory.read_byte(self.run, pointer, distance, Want::Bits)?;
            let byte = self.run.w.first_member(byte).bits;
            // Writing in smaller pieces would let a reader see a torn value.
            let piece = t.int(64, t.as_u64(size).filter(|_| pointer.piece == 0).unwrap_or(pointer.piece));
            self.run.rely(seen, Promise::UnorderedWrite, &[probe, byte, piece]);
        }
        Ok(())
    }

    /// Checks the access of a read-modify-write, and gives what it reads.
    fn begin_update(&mut self, inst: &Inst, operand: &Operand, ty: &Type, access: &Access) -> Result<(Update, Value)> {
        if access.elementwise {
            return Err(Unsupported("`atomicrmw elementwise`".into()));
        }
        let (mut pointer, size) = (self.memory.pointer(self.run, inst, operand, ty, access)?, self.run.size_term(ty));
        pointer.align = access.align.unwrap_or_else(|| self.run.store_size(ty).next_power_of_two());
        self.memory.access(self.run, pointer, size, Use::Read, Term::TRUE)?;
        let pointer = self.memory.access(self.run, pointer, size, Use::Write, Term::TRUE)?;
        let there = self.memory.read_value(self.run, pointer, ty)?;
        let mut old = match access.volatile && !self.run.is_stepping() {
            true => {
                let key =
                    self.volatile_event(Direction::Update, pointer, ty, ("the memory that it reads", &there), access)?;
                self.run.answer("volatile", key, ty, &self.run.known_pointers())?
            }
            false => {
                let there = lockstep::read(self.run, pointer, there);
                self.atomic_read(pointer, ty, there)?
            }
        };
        // The one value that is read is both returned and used for the update.
        let found = old.clone();
        self.run.fix_undef(&mut old);
        let is_undef = self.run.w.setup.pins.is_some() && old != found;
        self.run.approximate_if(self.run.t.bool(is_undef), "whether an atomic update that reads undef gives undef");
        let turn = lockstep::begin(self.run, &old).filter(|_| !access.volatile);
        turn.iter().for_each(|turn| old[0] = turn.found);
        Ok((Update { pointer, turn }, old))
    }

    /// Writes `new` where `writes` holds, and makes the event.
    fn end_update(
        &mut self,
        Update { pointer, turn }: Update,
        ty: &Type,
        access: &Access,
        new: &[Scalar],
        writes: Term,
        acquire: Term,
    ) -> Result<()> {
        let t = self.run.t;
        let atomic = access.atomic.as_ref().expect("a verified read-modify-write is atomic");
        if let Some(turn) = turn {
            // A lane that writes nothing has still seen what the others wrote.
            let left = select(t, writes, &new.into(), &Value::from_elem(turn.found, 1));
            self.memory.write_value(self.run, pointer, ty, &left, Term::TRUE)?;
            lockstep::end(self.run, turn, pointer, &left)?;
        } else {
            self.memory.write_value(self.run, pointer, ty, new, writes)?;
        }
        let written: Value = new.iter().map(|scalar| scalar.poison_if(t, t.not(writes))).collect();
        let mut operands = vec![self.address_operand("its address", pointer)];
        operands.extend(self.run.value_operands("whether it writes", &Type::Int(1), &[Scalar::new(writes)])?);
        operands.extend(self.run.value_operands("the value that it writes", ty, &written)?);
        let shared = self.memory.is_shared(self.run, pointer.value.provenance)?;
        let release = t.and(writes, t.bool(atomic.ordering.releases()));
        let key = self.atomic_event(
            Operation::Atomic { direction: Direction::Update, ty: ty.clone() },
            atomic,
            operands,
            shared,
            release,
        );
        self.acquire(key, t.and(shared, acquire));
        if access.volatile {
            let key =
                self.volatile_event(Direction::Store, pointer, ty, ("the value that it writes", &written), access)?;
            self.run.may_halt(key, writes);
        }
        Ok(())
    }

    /// <https://llvm.org/docs/LangRef.html#atomicrmw-instruction>
    pub(crate) fn atomic_rmw(
        &mut self,
        inst: &Inst,
        op: &str,
        pointer: &Operand,
        operand: &Operand,
        access: &Access,
    ) -> Result<Value> {
        let value = self.memory.operand(self.run, operand)?;
        let (update, old) = self.begin_update(inst, pointer, &operand.ty, access)?;
        let new = self.updated(op, operand, &old, value)?;
        let acquire = access.atomic.as_ref().is_some_and(|atomic| atomic.ordering.acquires());
        self.end_update(update, &operand.ty, access, &new, Term::TRUE, self.run.t.bool(acquire))?;
        Ok(old)
    }

    fn updated(&mut self, op: &str, operand: &Operand, old: &Value, value: Value) -> Result<Value> {
        let (t, ty) = (self.run.t, &operand.ty);
        let operands = [old.clone(), value];
        if let Some(op) = BinaryOp::from_keyword(op) {
            let op = Op::Binary { op, flags: Flags::NONE, lhs: operand.clone(), rhs: operand.clone() };
            return ops::apply(self.run, &op, ty, &operands);
        }
        let intrinsic = match op {
            "xchg" => return Ok(operands[1].clone()),
            "max" => "smax",
            "min" => "smin",
            "fmax" => "maxnum",
            "fmin" => "minnum",
            "fmaximum" => "maximum",
            "fminimum" => "minimum",
            "fmaximumnum" => "maximumnum",
            "fminimumnum" => "minimumnum",
            "usub_sat" => "usub.sat",
            "umax" | "umin" => op,
            _ if operands[0].len() > 1 => return Err(Unsupported(format!("`atomicrmw {op}` on a vector"))),
            _ => {
                let (a, b) = (operands[0][0], operands[1][0]);
                let (x, y, one) = (a.bits, b.bits, t.one(t.width(a.bits)));
                let bits = match op {
                    "nand" => t.not(t.and(x, y)),
                    "uinc_wrap" => t.ite(t.uge(x, y), t.zero(t.width(x)), t.add(x, one)),
                    "udec_wrap" => t.ite(t.or(t.is_zero(x), t.ugt(x, y)), y, t.sub(x, one)),
                    "usub_cond" => t.ite(t.uge(x, y), t.sub(x, y), x),
                    _ => return Err(Unsupported(format!("`atomicrmw {op}`"))),
                };
                return Ok(Value::from_elem(Scalar::new(bits).poison_if(t, t.or(a.poison, b.poison)), 1));
            }
        };
        let name = format!("llvm.{intrinsic}");
        let call = Call::direct(&name, ty.clone(), vec![operand.clone(); 2]);
        ops::intrinsic(self.run, &name, &call, &operands)
            .unwrap_or_else(|| Err(Unsupported(format!("`atomicrmw {op}`"))))
    }

    /// <https://llvm.org/docs/LangRef.html#cmpxchg-instruction>
    pub(crate) fn compare_exchange(&mut self, inst: &Inst) -> Result<Value> {
        let t = self.run.t;
        let Op::CmpXchg { pointer, expected, new, weak, access, failure } = &inst.op else { unreachable!("a cmpxchg") };
        let (mut wanted, value) = (self.memory.operand(self.run, expected)?, self.memory.operand(self.run, new)?);
        self.run.fix_undef(&mut wanted);
        if wanted[0].provenance != Term::FALSE {
            self.run.capture(wanted[0].provenance, Arg::ADDRESS, Term::TRUE);
        }
        let (update, mut old) = self.begin_update(inst, pointer, &new.ty, access)?;
        let pointer = update.pointer;
        // Comparing poison decides nothing, so the exchange may go either way.
        let equal = Scalar::new(t.eq(old[0].bits, wanted[0].bits)).poison_if(t, t.or(old[0].poison, wanted[0].poison));
        let mut succeeds = self.run.freeze(Value::from_elem(equal, 1))[0].bits;
        if *weak {
            let asked = self.memory.watcher.as_ref().map(|watcher| t.bool(watcher.borrow().fails_spuriously()));
            let fails = asked.unwrap_or_else(|| self.run.choice(Choice::SpuriousFailure, 1, pointer.value.bits));
            succeeds = t.and(succeeds, t.not(fails));
        }
        let on_success = access.atomic.as_ref().is_some_and(|atomic| atomic.ordering.acquires());
        let acquire = t.ite(succeeds, t.bool(on_success), t.bool(failure.acquires()));
        let strength = |has: bool| Scalar::new(t.or(succeeds, t.bool(has)));
        let strengths = [strength(failure.acquires()), strength(*failure == Ordering::SeqCst)];
        self.end_update(update, &new.ty, access, &value, succeeds, acquire)?;
        let operand = self.run.value_operands("its ordering on failure", &Type::array(Type::Int(1), 2), &strengths)?;
        let (step, mut events) = (self.run.at.step, self.run.out.events.iter_mut().rev());
        if let Some(event) =
            events.find(|event| matches!(event.kind, EventKind::Atomic(_))).filter(|event| event.at.step == step)
        {
            event.operands.extend(operand.into_iter().map(|one| EventOperand { role: OperandRole::Strength, ..one }));
        }
        old.push(Scalar::new(succeeds).poison_if(t, equal.poison));
        Ok(old)
    }

    /// <https://llvm.org/docs/LangRef.html#fence-instruction>
    pub(crate) fn fence(&mut self, atomic: &Atomic) -> Value {
        let (t, threads) = (self.run.t, self.run.t.bool(self.run.w.setup.threads));
        // It counts as an access to all memory.
        self.run.breach_limits(May::WRITE_OTHER | May::READ_OTHER, Breach::Ordering, Term::TRUE, None);
        // What a fence acquires it also passes on, so the acquire comes first.
        self.acquire(self.run.state.clock, t.and(threads, t.bool(atomic.ordering.acquires())));
        self.atomic_event(Operation::Fence, atomic, Vec::new(), threads, t.bool(atomic.ordering.releases()));
        Value::new()
    }
}
