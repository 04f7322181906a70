//! The meaning of a call that speaks of lanes.

pub(crate) mod identity;
pub(crate) mod memory;

use tv_parser::ir::{BlockId, Call, Inst, Type};
use tv_term::{Term, Terms};

use crate::calls::company::{Company, check_exchanged};
use crate::calls::{Callee, Calls, Made};
use crate::event::{EventKind, Operation};
use crate::memory::Memory;
use crate::ops;
use crate::run::Run;
use crate::run::paths::select;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::lanes::sets::LaneSet;
use crate::world::lanes::targets::{Meaning, Shuffle, Token, Vote, exec_register, is_marked_convergent};
use crate::world::lanes::{Lanes, Meeting};

fn misdeclared(call: &Call) -> Unsupported {
    Unsupported(format!("`{}` with the type `{}`", call.callee_name().unwrap_or(""), call.ty.ret))
}

/// Executes calls that speak of lanes.
pub(crate) struct LaneCalls<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
    made: &'a mut Made,
}

impl<'a, 'w, 't> LaneCalls<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory, made: &'a mut Made) -> Self {
        LaneCalls { run, memory, made }
    }

    fn calls(&mut self) -> Calls<'_, 'w, 't> {
        Calls::new(self.run, self.memory, self.made)
    }
}

impl<'t> LaneCalls<'_, '_, 't> {
    /// The meaning of a call; `None` if it has nothing to do with lanes.
    pub(crate) fn lane_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Option<Result<Value>> {
        let meaning = self.run.w.wave.target.meaning(self.run.module, call);
        let size = (self.run.w.wave.target.wave_size)(&self.run.subject.unit.function.attrs);
        Some(match meaning {
            None if !is_marked_convergent(self.run.env, call) => return None,
            _ if size != self.run.w.wave.known_size => Err(Unsupported("a change of wave size".into())),
            Some(Meaning::Token(kind)) => {
                self.new_token(kind, call).map(|token| Value::from_elem(Scalar::new(token), 1))
            }
            Some(meaning) if !meaning.is_convergent() => self.identity(meaning, inst, call, args),
            _ => self.convergent(meaning, inst, call, callee, args),
        })
    }

    fn token_of(&mut self, call: &Call) -> Result<Term> {
        let mut bundles = call.bundles.iter().filter(|bundle| &*bundle.tag == "convergencectrl");
        let token = bundles
            .find_map(|bundle| bundle.operands.first())
            .map(|token| self.memory.operand(self.run, token))
            .transpose()?;
        Ok(token.and_then(|token| Some(token.first()?.bits)).unwrap_or(Term::TRUE))
    }

    /// <https://llvm.org/docs/ConvergentOperations.html#convergence-control-intrinsics>
    fn new_token(&mut self, kind: Token, call: &Call) -> Result<Term> {
        let t = self.run.t;
        let group = match kind {
            Token::Entry => return Ok(Term::TRUE),
            Token::Loop => self.token_of(call)?,
            Token::Anchor if self.run.w.setup.lanes == Lanes::One => Term::TRUE,
            Token::Anchor => self.run.choice(Choice::Other, self.run.w.lane_bits(), Term::TRUE),
        };
        Ok(self.run.frame.trips.iter().fold(group, |token, &trip| t.concat(t.int(32, trip.into()), token)))
    }

    /// The bits of arguments that are integers of these widths.
    fn integers<const N: usize>(&mut self, call: &Call, args: &[Value], widths: [u32; N]) -> Result<[Scalar; N]> {
        let mut args = args.to_vec();
        self.run.w.separate(&mut args);
        let fits = |(arg, width): (&Value, u32)| matches!(&arg[..], [one] if self.run.t.width(one.bits) == width);
        match args.len() == N && args.iter().zip(widths).all(fits) {
            true => Ok(std::array::from_fn(|index| args[index][0])),
            false => Err(misdeclared(call)),
        }
    }

    /// The same, with each use of undef made.
    fn fixed_integers<const N: usize>(&mut self, call: &Call, args: &[Value], widths: [u32; N]) -> Result<[Scalar; N]> {
        let mut scalars = self.integers(call, args, widths)?;
        self.run.fix_undef(&mut scalars);
        check_exchanged(self.run, scalars.iter().flat_map(|scalar| scalar.terms()))?;
        Ok(scalars)
    }

    fn lane_result(&self, inst: &Inst, call: &Call, result: Scalar) -> Result<Value> {
        let Type::Int(width) = inst.ty else { return Err(misdeclared(call)) };
        Ok(Value::from_elem(Scalar { bits: self.run.t.zext_or_trunc(result.bits, width), ..result }, 1))
    }

    fn meet(&mut self, meaning: Option<Meaning>, call: &Call) -> Result<LaneSet> {
        let (guard, token) = (self.run.state.guard, self.token_of(call)?);
        check_exchanged(self.run, [guard, token])?;
        let set = self.run.w.lane_set(self.run.subject.id, guard, token);
        self.run.w.wave.exchanges += u32::from(self.run.w.setup.lanes != Lanes::One);
        if matches!(self.run.w.setup.lanes, Lanes::Few { .. }) {
            let block = BlockId(self.run.frame.position.0);
            let unordered = self.run.frame.plan.loops.iter().any(|one| !one.reducible && one.blocks.contains(&block));
            self.run.approximate_if(self.run.t.bool(unordered), "where the lanes of an irreducible loop meet");
            let is_crowded = self.group_size(0).is_some_and(|size| size < self.run.w.listed_lanes().len() as u64);
            self.run.approximate_if(self.run.t.bool(is_crowded), "more lanes than a row of the group has");
            let members = self.run.w.listed_lanes().into_iter().map(|lane| self.run.w.is_member(set, lane)).collect();
            let callee = call.callee_name().map_or("the call".into(), |name| format!("`@{name}`"));
            let is_barrier = meaning == Some(Meaning::Barrier);
            self.run.w.wave.meetings.push(Meeting {
                subject: self.run.subject.id,
                at: self.run.at,
                guard,
                callee,
                members,
                is_barrier,
            });
        }
        Ok(set)
    }

    fn convergent(
        &mut self,
        meaning: Option<Meaning>,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Result<Value> {
        let (t, set) = (self.run.t, self.meet(meaning, call)?);
        let Some(known) = meaning.filter(|meaning| !matches!(meaning, Meaning::Barrier | Meaning::Opaque)) else {
            return self.call_in_company(Company { set, meaning }, inst, call, callee, args);
        };
        check_exchanged(self.run, args.iter().flatten().flat_map(|scalar| scalar.terms()))?;
        let own = self.run.w.lane_number(self.run.w.own_lane());
        let value = |index: usize| match call.args.get(index) {
            Some(arg) if arg.ty == inst.ty => Ok((args[index].clone(), &args[index + 1..])),
            _ => Err(misdeclared(call)),
        };
        match known {
            Meaning::Members => {
                let members = t.zext(self.run.w.mask_where(set, Term::TRUE), 64);
                let first = t.int(64, exec_register(self.run.module, call).unwrap_or(0).into());
                self.lane_result(inst, call, Scalar::new(t.lshr(members, first)))
            }
            Meaning::Compare => {
                let holds = self.comparison(call, args)?;
                let result = self.vote(set, Vote::Ballot, None, holds);
                self.lane_result(inst, call, result)
            }
            Meaning::Vote { kind, masked } => {
                let (mask, rest) = self.member_mask(masked, call, args)?;
                let [holds] = self.fixed_integers(call, rest, [1])?;
                let result = self.vote(set, kind, mask, holds);
                let result = self.lane_result(inst, call, result)?;
                self.unless_others_join(set, mask, (inst, call, args), result)
            }
            Meaning::ReadFirst => {
                let first = self.first_member_of(set);
                self.fetch(set, value(0)?.0, first)
            }
            Meaning::ReadLane => {
                let (value, rest) = value(0)?;
                let from = self.lane_operand(set, call, rest)?;
                let absent = t.or(from.poison, self.is_absent(set, None, from.bits));
                let absent = self.run.poison_when(absent, "reads a lane that does not execute it");
                Ok(self.fetch(set, value, from.bits)?.into_iter().map(|one| one.poison_if(t, absent)).collect())
            }
            Meaning::WriteLane => {
                let ((new, _), (old, _)) = (value(0)?, value(2)?);
                let (to, first) = (self.lane_operand(set, call, &args[1..2])?, self.first_member_of(set));
                let pairs = self.fetch(set, new, first)?.into_iter().zip(old);
                Ok(pairs
                    .map(|(new, old)| Scalar::select(t, t.eq(own, to.bits), new, old).poison_if(t, to.poison))
                    .collect())
            }
            Meaning::Permute => {
                let (value, [address]) = (value(1)?.0, self.fixed_integers(call, &args[..1], [32])?);
                let from = t.extract(address.bits, 2, self.run.w.lane_bits());
                let absent = self.is_absent(set, None, from);
                // The hardware gives zero, but LLVM folds as if the result were undefined.
                self.run.omit_if(absent, "a permute from an inactive lane");
                let zero = |one: Scalar| Scalar { bits: t.zero(t.width(one.bits)), poison: Term::FALSE, ..one };
                let read = self.fetch(set, value, from)?.into_iter();
                Ok(read.map(|one| Scalar::select(t, absent, zero(one), one).poison_if(t, address.poison)).collect())
            }
            Meaning::SwapHalves => {
                let from = t.xor(own, t.int(self.run.w.lane_bits(), 32));
                let absent = self.is_absent(set, None, from);
                self.run.approximate_if(absent, "a permute from an inactive lane");
                Ok(self.fetch(set, value(0)?.0, from)?.into_iter().map(|one| one.poison_if(t, absent)).collect())
            }
            Meaning::Shuffle { mode, masked } => self.shuffle(set, mode, masked, inst, call, args),
            _ => unreachable!("the others are dealt with before"),
        }
    }

    fn first_member_of(&mut self, set: LaneSet) -> Term {
        let t = self.run.t;
        t.trunc(t.cttz(self.run.w.mask_where(set, Term::TRUE)), self.run.w.lane_bits())
    }

    fn is_absent(&mut self, set: LaneSet, mask: Option<Term>, number: Term) -> Term {
        let (t, members) = (self.run.t, self.run.w.mask_where(set, Term::TRUE));
        t.not(self.run.w.has_lane(mask.map_or(members, |mask| t.and(mask, members)), number))
    }

    /// A value as the member with this number has it.
    fn fetch(&mut self, set: LaneSet, mut value: Value, number: Term) -> Result<Value> {
        if self.run.w.digests_read(number) {
            if value.iter().any(|scalar| scalar.provenance != Term::FALSE) {
                return Err(Unsupported("a pointer from a lane that differs for each reader".into()));
            }
            self.run.fix_undef(&mut value);
            check_exchanged(self.run, value.iter().flat_map(|scalar| scalar.terms()))?;
        }
        Ok(value.into_iter().map(|scalar| self.run.w.read_lane(set, scalar, number)).collect())
    }

    /// The number of a lane, from an operand that should be the same in all members. The hardware takes the first's.
    fn lane_operand(&mut self, set: LaneSet, call: &Call, args: &[Value]) -> Result<Scalar> {
        let t = self.run.t;
        let [given] = self.fixed_integers(call, args, [32])?;
        let first = self.first_member_of(set);
        let taken = self.run.w.read_lane(set, given, first);
        self.run.approximate_if(t.ne(taken.bits, given.bits), "a lane number that is not uniform");
        Ok(Scalar { bits: t.trunc(taken.bits, self.run.w.lane_bits()), ..taken })
    }

    /// The predicate of `llvm.amdgcn.icmp`.
    fn comparison(&mut self, call: &Call, args: &[Value]) -> Result<Scalar> {
        let t = self.run.t;
        let Some(&Type::Int(width)) = call.args.first().map(|arg| &arg.ty) else { return Err(misdeclared(call)) };
        let [a, b, code] = self.fixed_integers(call, args, [width, width, 32])?;
        let tests = [Terms::eq, Terms::ne, Terms::ugt, Terms::uge, Terms::ult, Terms::ule];
        let mut tests = tests.into_iter().chain([Terms::sgt, Terms::sge, Terms::slt, Terms::sle]);
        let test = t.as_u64(code.bits).and_then(|code| tests.nth(code.checked_sub(32)? as usize));
        let test = test.ok_or_else(|| Unsupported("`llvm.amdgcn.icmp` with an unknown predicate".into()))?;
        Ok(Scalar::new(test(t, a.bits, b.bits)).poison_if(t, t.or(a.poison, b.poison)))
    }

    /// Takes the mask of the lanes that are to take part from the front of the arguments, if there is one.
    fn member_mask<'a>(&mut self, masked: bool, call: &Call, args: &'a [Value]) -> Result<(Option<Term>, &'a [Value])> {
        let t = self.run.t;
        let Some((first, rest)) = args.split_at_checked(1).filter(|_| masked) else { return Ok((None, args)) };
        let [mask] = self.integers(call, first, [32])?;
        let mask = self.run.defined(mask, Term::TRUE, "has a mask that is").bits;
        let own = self.run.w.lane_number(self.run.w.own_lane());
        self.run.undefined_if(t.not(self.run.w.has_lane(mask, own)), "is executed by a lane that its mask leaves out");
        Ok((Some(mask), rest))
    }

    /// An operation waits for the lanes that its mask names, and those that are elsewhere may join it from another
    /// instruction, or never come. Then it is an event, whose result is the environment's to give.
    fn unless_others_join(
        &mut self,
        set: LaneSet,
        mask: Option<Term>,
        (inst, call, args): (&Inst, &Call, &[Value]),
        result: Value,
    ) -> Result<Value> {
        let (t, Some(mask)) = (self.run.t, mask) else { return Ok(result) };
        let mut elsewhere = t.not(self.run.w.mask_where(set, Term::TRUE));
        // A lane that has not entered a kernel does not exist. Lanes that can be listed are all that there are.
        if self.run.w.is_kernel() || !matches!(self.run.w.setup.lanes, Lanes::Any { .. }) {
            let all = self.run.w.lane_set(self.run.subject.id, Term::TRUE, Term::TRUE);
            elsewhere = t.and(elsewhere, self.run.w.mask_where(all, Term::TRUE));
        }
        let waits = t.not(t.is_zero(t.and(mask, elsewhere)));
        if waits == Term::FALSE || self.run.w.setup.lanes == Lanes::One {
            return Ok(result);
        }
        self.run.approximate_if(waits, "a mask that names a lane which is elsewhere");
        let mut operands = Vec::new();
        for (operand, value) in call.args.iter().zip(args) {
            operands.extend(self.run.value_operands("its argument", &operand.ty, value)?);
        }
        let name = format!("wait in `@{}`", call.callee_name().unwrap_or(""));
        let key = self.run.emit(EventKind::Volatile, Operation::Named(name.into()), operands, Vec::new(), waits);
        let answer = self.run.answer("joined", key, &inst.ty, &self.run.known_pointers())?;
        Ok(select(t, waits, &answer, &result))
    }

    fn vote(&mut self, set: LaneSet, kind: Vote, mask: Option<Term>, holds: Scalar) -> Scalar {
        let t = self.run.t;
        let mut lanes = |condition| {
            let lanes = self.run.w.mask_where(set, condition);
            mask.map_or(lanes, |mask| t.and(mask, lanes))
        };
        let result = match kind {
            Vote::Ballot => lanes(holds.bits),
            Vote::Any => t.not(t.is_zero(lanes(holds.bits))),
            Vote::All => t.is_zero(lanes(t.not(holds.bits))),
            Vote::Same => t.or(t.is_zero(lanes(holds.bits)), t.is_zero(lanes(t.not(holds.bits)))),
        };
        let poison = t.not(t.is_zero(lanes(holds.poison)));
        Scalar::new(result).poison_if(t, self.run.poison_when(poison, "is given poison by one of its lanes"))
    }

    /// PTX's `shfl`. The clamp operand holds the last lane that may be read, and the bits that pick a segment.
    fn shuffle(
        &mut self,
        set: LaneSet,
        mode: Shuffle,
        masked: bool,
        inst: &Inst,
        call: &Call,
        args: &[Value],
    ) -> Result<Value> {
        let t = self.run.t;
        let (mask, rest) = self.member_mask(masked, call, args)?;
        let (value, rest) = rest.split_first().ok_or_else(|| misdeclared(call))?;
        let [distance, clamp] = self.fixed_integers(call, rest, [32, 32])?;
        let own = t.zext(self.run.w.lane_number(self.run.w.own_lane()), 8);
        let field = |operand: Scalar, low| t.zext(t.extract(operand.bits, low, 5), 8);
        let (step, last, segment) = (field(distance, 0), field(clamp, 0), field(clamp, 8));
        let in_segment = |lane| t.or(t.and(own, segment), t.and(lane, t.not(segment)));
        let from = match mode {
            Shuffle::Up => t.sub(own, step),
            Shuffle::Down => t.add(own, step),
            Shuffle::Butterfly => t.xor(own, step),
            Shuffle::Index => in_segment(step),
        };
        let in_range = if mode == Shuffle::Up { t.sge(from, in_segment(last)) } else { t.sle(from, in_segment(last)) };
        let from = t.trunc(t.ite(in_range, from, own), self.run.w.lane_bits());
        let (absent, poison) = (self.is_absent(set, mask, from), t.or(distance.poison, clamp.poison));
        let absent = t.or(self.run.poison_when(absent, "reads a lane that does not execute it"), poison);
        let mut result: Value =
            self.fetch(set, value.clone(), from)?.iter().map(|one| one.poison_if(t, absent)).collect();
        result.extend(matches!(inst.ty, Type::Struct(_)).then(|| Scalar::new(in_range).poison_if(t, poison)));
        let widths =
            self.run.leaf_types(&inst.ty)?.iter().map(|leaf| self.run.width_of(leaf)).collect::<Result<Vec<_>>>()?;
        if !result.iter().map(|one| t.width(one.bits)).eq(widths) {
            return Err(misdeclared(call));
        }
        self.unless_others_join(set, mask, (inst, call, args), result)
    }

    /// A convergent call whose meaning is the environment's to give, or a barrier.
    fn call_in_company(
        &mut self,
        company: Company,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Result<Value> {
        let mut call = call.clone();
        call.bundles.retain(|bundle| &*bundle.tag != "convergencectrl");
        let name = call.callee_name().unwrap_or("");
        if company.meaning == Some(Meaning::Barrier) {
            if !matches!(self.run.w.setup.lanes, Lanes::Any { .. }) {
                return self.barrier(company, &call, args);
            }
            self.share_parameters()?;
        } else if company.meaning.is_none()
            && name.starts_with("llvm.")
            && !matches!(self.run.w.setup.lanes, Lanes::Few { opaque_intrinsics: true, .. })
        {
            self.run
                .approximate_if(Term::TRUE, format!("the intrinsic `{name}`, which is taken for an unknown function"));
        }
        let value = self.calls().unknown_call_with(Some(company), inst, &call, callee, args)?;
        ops::fast_math(self.run, call.flags, &inst.ty, value)
    }
}
