//! All that a body may do, in the terms of attributes. Of its callees it takes only what their attributes say.

use tv_parser::ir::{Call, Clause, Function, Inst, Op, Operand, Ordering, Type, Value};
use tv_semantics::{Arg, Effects, May};

use super::indexed::{calls, is_copied, is_volatile};
use super::pointers::{Origins, Pointers};

/// Each bit for reading with the one for writing.
const LOCATIONS: [(May, May); 5] = [
    (May::READ_OTHER, May::WRITE_OTHER),
    (May::READ_ERRNO, May::WRITE_ERRNO),
    (May::READ_INACCESSIBLE, May::WRITE_INACCESSIBLE),
    (May::READ_TARGET0, May::WRITE_TARGET0),
    (May::READ_TARGET1, May::WRITE_TARGET1),
];

pub(crate) struct Footprint {
    /// `STALL` stands only for calls and volatile accesses that may not end, and `REENTER` for calls that may lead back.
    pub whole: May,
    /// It orders accesses to all memory, that of the arguments too, although it makes none through them.
    pub has_fence: bool,
    args: Vec<Arg>,
    /// What is done through pointers of unknown origin.
    unknown: Arg,
}

impl Footprint {
    pub fn of(pointers: &Pointers) -> Footprint {
        let count = pointers.function.params.len();
        let mut this =
            Footprint { whole: May::empty(), has_fence: false, args: vec![Arg::empty(); count], unknown: Arg::empty() };
        pointers.insts.iter().for_each(|(_, inst)| this.add(pointers, inst));
        for (index, arg) in this.args.iter_mut().enumerate() {
            let captured = pointers.captured(Origins::param(index));
            *arg |= captured;
            if captured.contains(Arg::KEEP_TO_WRITE) {
                *arg |= this.unknown;
            } else if captured.contains(Arg::KEEP_TO_READ) {
                *arg |= this.unknown & Arg::READ;
            }
        }
        this
    }

    /// Whether the body does nothing that `claimed` rules out, but what the attributes of `before` rule out already.
    pub fn keeps(&self, before: &Function, claimed: &Effects) -> bool {
        // A read that only `write` rules out gives poison, and so is no excuse for making it undefined.
        let before = Effects::of_function(before);
        let paired = |one: May| LOCATIONS.iter().find(|pair| pair.0 == one).map(|pair| pair.1);
        let is_excused = |one: May| {
            !before.allows(one) && paired(one).is_none_or(|write| !before.allows(write) || claimed.allows(write))
        };
        let keeps_argument = |index: usize, one: Arg| {
            let is_poison = one == Arg::READ && before.lets(index, Arg::WRITE) && !claimed.lets(index, Arg::WRITE);
            claimed.lets(index, one) || !before.lets(index, one) && !is_poison
        };
        self.whole.iter().all(|one| claimed.allows(one) || is_excused(one))
            && self.args.iter().enumerate().all(|(index, arg)| arg.iter().all(|one| keeps_argument(index, one)))
    }

    pub fn writes(&self) -> bool {
        self.whole.intersects(May::WRITES) || self.args.iter().any(|arg| arg.contains(Arg::WRITE))
    }

    fn add(&mut self, pointers: &Pointers, inst: &Inst) {
        if is_volatile(inst) {
            self.whole |= May::READ_INACCESSIBLE | May::WRITE_INACCESSIBLE;
            self.whole.set(May::STALL, self.whole.contains(May::STALL) || !matches!(inst.op, Op::Load { .. }));
        }
        let ordering = inst.op.access().and_then(|access| Some(access.atomic.as_ref()?.ordering));
        let is_ordered = is_volatile(inst) || ordering.is_some_and(|ordering| ordering != Ordering::Unordered);
        if pointers.indexed.may_synchronise(inst) {
            self.whole |= May::SYNC;
        }
        let or_both = |access: Arg| if is_ordered { Arg::ACCESS } else { access };
        match &inst.op {
            Op::Load { pointer, .. } => self.access(pointers.origins(pointer), or_both(Arg::READ)),
            Op::Store { pointer, .. } => self.access(pointers.origins(pointer), or_both(Arg::WRITE)),
            Op::AtomicRmw { pointer, .. } | Op::CmpXchg { pointer, .. } => {
                self.access(pointers.origins(pointer), Arg::ACCESS)
            }
            Op::VaArg { list } => self.access(pointers.origins(list) | Origins::UNKNOWN, Arg::ACCESS),
            Op::Fence(_) => {
                self.whole |= May::READS | May::WRITES;
                self.has_fence = true;
            }
            Op::Resume(_) => self.whole |= May::UNWIND,
            Op::LandingPad { cleanup: false, clauses } if !clauses.iter().any(takes_all) => self.whole |= May::UNWIND,
            // Their attributes only keep them in their places.
            Op::Call(call) if calls(call, "assume") || calls(call, "experimental.noalias.scope.decl") => {}
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => self.call(pointers, inst, call),
            _ => {}
        }
    }

    fn call(&mut self, pointers: &Pointers, inst: &Inst, call: &Call) {
        let (indexed, effects) = (pointers.indexed, pointers.indexed.effects(call));
        let mut inherited = May::READS | May::WRITES | May::FREE | May::STALL | May::REENTER;
        inherited.set(May::UNWIND, !matches!(inst.op, Op::Invoke { .. }));
        self.whole |= inherited.iter().filter(|&one| effects.allows(one)).collect();
        if call.callee_name() == Some(&pointers.function.name) {
            self.whole |= May::REENTER;
        }
        if indexed.call_has(call, "returns_twice") {
            self.whole |= May::STALL;
        }
        let elsewhere = [(May::READ_OTHER, Arg::READ), (May::WRITE_OTHER, Arg::WRITE), (May::FREE, Arg::FREE)];
        self.unknown |= elsewhere.into_iter().filter(|one| effects.allows(one.0)).map(|one| one.1).collect();
        for (index, arg) in call.args.iter().enumerate() {
            let mut done: Arg = (Arg::ACCESS | Arg::FREE).iter().filter(|&one| effects.lets(index, one)).collect();
            done.set(Arg::READ, done.contains(Arg::READ) || indexed.argument_attributes(call, index).any(is_copied));
            done.set(Arg::WRITE, done.contains(Arg::WRITE) || indexed.argument_has(call, index, "writable"));
            self.access(pointers.origins(arg), done);
        }
    }

    fn access(&mut self, origins: Origins, done: Arg) {
        for (index, arg) in self.args.iter_mut().enumerate() {
            if origins.meets(Origins::param(index)) {
                *arg |= done;
            }
        }
        if origins.meets(Origins::UNKNOWN) {
            self.unknown |= done;
        }
        if origins.meets(Origins::VARIABLE | Origins::FRESH | Origins::UNKNOWN) {
            let both =
                [(Arg::READ, May::READ_OTHER | May::READ_ERRNO), (Arg::WRITE, May::WRITE_OTHER | May::WRITE_ERRNO)];
            self.whole |= both.into_iter().filter(|one| done.contains(one.0)).map(|one| one.1).collect();
        }
    }
}

fn takes_all(clause: &Clause) -> bool {
    match clause {
        Clause::Catch(Operand { value, .. }) => *value == Value::Null,
        Clause::Filter(Operand { ty, .. }) => matches!(ty, Type::Array(array) if array.len == 0),
    }
}
