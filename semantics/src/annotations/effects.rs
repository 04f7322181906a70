//! What a function may do, according to its attributes.
//!
//! Each thing that an attribute can rule out is one bit, so `memory` and `captures` keep their whole lattices, and an
//! attribute is as strong as the set of bits that it clears.

use bitflags::bitflags;
use tv_parser::ir::{AttributeArg, Attributes, Call, Function, Name, Type, Value as Written};

use crate::annotations::calls::{argument_attribute, is_tail};
use crate::annotations::library::restrict;
use crate::annotations::table::{Position, Row};

bitflags! {
    /// What a function may do as a whole.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct May: u32 {
        /// Memory that has no location of its own in `memory`.
        const READ_OTHER = 1;
        const WRITE_OTHER = 1 << 1;
        const READ_ERRNO = 1 << 2;
        const WRITE_ERRNO = 1 << 3;
        const READ_INACCESSIBLE = 1 << 4;
        const WRITE_INACCESSIBLE = 1 << 5;
        const READ_TARGET0 = 1 << 6;
        const WRITE_TARGET0 = 1 << 7;
        const READ_TARGET1 = 1 << 8;
        const WRITE_TARGET1 = 1 << 9;
        const FREE = 1 << 10;
        const SYNC = 1 << 11;
        /// Return a pointer that is not a new allocation.
        const ALIAS = 1 << 12;
        /// Call a function of its caller's module.
        const CALL_BACK = 1 << 13;
        /// Be part of a cycle of calls.
        const RECURSE = 1 << 14;
        /// Call, at any depth, a function that is waiting for it.
        const REENTER = 1 << 15;
        /// Go on for ever without effects.
        const SPIN = 1 << 16;
        const STALL = 1 << 17;
        const UNWIND = 1 << 18;
        const RETURN = 1 << 19;
        const UNDEFINED = 1 << 20;
        /// Access the caller's stack.
        const STACK = 1 << 21;
    }

    /// What a function may do with one argument.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Arg: u16 {
        const READ = 1;
        const WRITE = 1 << 1;
        const FREE = 1 << 2;
        /// Access its bytes through other pointers too.
        const ALIAS = 1 << 3;
        /// The components that it may capture otherwise than through its result.
        const IS_NULL = 1 << 4;
        const ADDRESS_BITS = 1 << 5;
        const KEEP_TO_READ = 1 << 6;
        const KEEP_TO_WRITE = 1 << 7;
        /// The same components, through its result.
        const RETURN_IS_NULL = 1 << 8;
        const RETURN_ADDRESS_BITS = 1 << 9;
        const RETURN_TO_READ = 1 << 10;
        const RETURN_TO_WRITE = 1 << 11;
    }
}

impl May {
    /// Memory that the module cannot access.
    pub const READ_HIDDEN: May = May::READ_INACCESSIBLE.union(May::READ_TARGET0).union(May::READ_TARGET1);
    pub const WRITE_HIDDEN: May = May::WRITE_INACCESSIBLE.union(May::WRITE_TARGET0).union(May::WRITE_TARGET1);
    pub const READS: May = May::READ_OTHER.union(May::READ_ERRNO).union(May::READ_HIDDEN);
    pub const WRITES: May = May::WRITE_OTHER.union(May::WRITE_ERRNO).union(May::WRITE_HIDDEN);
    pub const CALLS: May = May::CALL_BACK.union(May::RECURSE).union(May::REENTER);
    /// What a function does if any of its callees does.
    pub const INHERITED: May =
        May::READS.union(May::WRITES).union(May::FREE).union(May::SYNC).union(May::CALL_BACK).union(May::REENTER);
    /// What an unknown callee's result and way of ending do not show, so that the environment is asked.
    pub const UNSEEN: May = May::INHERITED.union(May::RECURSE).union(May::SPIN).union(May::ALIAS);

    /// What a callee does with an argument if it thereby does these to memory that has no location of its own.
    pub(crate) fn through_argument(self) -> Arg {
        let kinds = [(May::READ_OTHER, Arg::READ), (May::WRITE_OTHER, Arg::WRITE), (May::FREE, Arg::FREE)];
        kinds.into_iter().filter(|kind| self.contains(kind.0)).map(|kind| kind.1).collect()
    }

    /// The first of these, as what a callee may do.
    pub(crate) fn verb(self) -> &'static str {
        let verbs = [
            (May::WRITE_OTHER, "write other memory than its arguments'"),
            (May::READ_OTHER, "read other memory than its arguments'"),
            (May::READ_ERRNO | May::WRITE_ERRNO, "access `errno`"),
            (May::READ_HIDDEN | May::WRITE_HIDDEN, "access inaccessible memory"),
            (May::FREE, "free memory"),
            (May::SYNC, "synchronise"),
            (May::ALIAS, "return a pointer that is not new"),
            (May::CALL_BACK, "call back"),
            (May::RECURSE | May::REENTER, "recurse"),
        ];
        verbs.into_iter().find(|verb| self.intersects(verb.0)).map_or("never make progress", |verb| verb.1)
    }
}

impl Arg {
    pub const ACCESS: Arg = Arg::READ.union(Arg::WRITE);
    pub const ADDRESS: Arg = Arg::IS_NULL.union(Arg::ADDRESS_BITS);
    /// Keep it for later accesses.
    pub const KEEP: Arg = Arg::KEEP_TO_READ.union(Arg::KEEP_TO_WRITE);
    pub const RETURN_ADDRESS: Arg = Arg::ADDRESS.through_result();
    pub const RETURN_PROVENANCE: Arg = Arg::KEEP.through_result();
    pub const RETURN: Arg = Arg::RETURN_ADDRESS.union(Arg::RETURN_PROVENANCE);
    pub const CAPTURE: Arg = Arg::ADDRESS.union(Arg::KEEP).union(Arg::RETURN);

    const fn through_result(self) -> Arg {
        Arg::from_bits_truncate(self.bits() << 4)
    }

    /// The first of these, as what a callee may do with a pointer.
    pub(crate) fn verb(self) -> &'static str {
        let verbs =
            [(Arg::WRITE, "write through"), (Arg::READ, "read through"), (Arg::FREE, "free"), (Arg::ALIAS, "alias")];
        verbs.into_iter().find(|verb| self.intersects(verb.0)).map_or("capture", |verb| verb.1)
    }

    /// What `captures` allows. Components without a label go for the result too, unless it has its own.
    fn captured(words: &[(Option<Name>, Name)]) -> Arg {
        let components = |of_result: bool| {
            let listed = words.iter().filter(|(label, _)| label.is_some() == of_result);
            let each = listed.map(|(_, component)| match &**component {
                "none" => Arg::empty(),
                "address_is_null" => Arg::IS_NULL,
                "address" => Arg::ADDRESS,
                "read_provenance" => Arg::KEEP_TO_READ,
                _ => Arg::KEEP,
            });
            each.reduce(Arg::union)
        };
        let other = components(false).unwrap_or(Arg::empty());
        other | (other | components(true).unwrap_or(other)).through_result()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    whole: May,
    /// For each argument; nothing for one that holds no pointer.
    args: Vec<Arg>,
    /// For an argument without attributes.
    plain_arg: Arg,
}

impl Effects {
    pub fn of_function(function: &Function) -> Effects {
        let mut effects = Effects::anything(function.params.iter().map(|param| &param.ty));
        effects.restrict(&function.attrs, &function.ret_attrs, function.params.iter().map(|param| &param.attrs));
        effects
    }

    /// What the call site allows, and the callee's declaration if it is given.
    pub fn of_call(call: &Call, callee: Option<&Function>) -> Effects {
        Effects::written(call, callee, true).normalised(&call.ty.ret)
    }

    /// What the callee may do whatever the call site says.
    pub(crate) fn of_callee(call: &Call, callee: Option<&Function>) -> Effects {
        Effects::written(call, callee, false).normalised(&call.ty.ret)
    }

    /// What the attributes say, with nothing drawn from that.
    pub(crate) fn written(call: &Call, callee: Option<&Function>, with_site: bool) -> Effects {
        let mut effects = Effects::anything(call.args.iter().map(|arg| &arg.ty));
        let has_body = callee.is_some_and(|callee| !callee.is_declaration());
        if let Some(callee) = callee {
            effects.restrict(&callee.attrs, &callee.ret_attrs, callee.params.iter().map(|param| &param.attrs));
            restrict(&mut effects, call, callee);
        }
        for bundle in &call.bundles {
            effects.whole |= match &*bundle.tag {
                "deopt" => May::READS,
                // The check of the callee may fail.
                "ptrauth" | "kcfi" => May::UNDEFINED,
                tag if Row::of(Position::Bundle, tag).is_listed() => May::empty(),
                _ => May::READS | May::WRITES | May::FREE | May::SYNC,
            };
        }
        if with_site {
            effects.restrict(&call.attrs, &call.ret_attrs, call.arg_attrs.iter());
            effects.whole.set(May::STACK, !is_tail(call));
        }
        if has_body {
            // `nocallback` says nothing of a function in the module. A body may come to call the function that is being
            // checked, whose own `speculatable` is in question.
            effects.whole |= May::CALL_BACK | May::UNDEFINED;
        }
        // A pointer may lead to such a function too.
        if has_body || !matches!(call.callee.value, Written::Asm(_) | Written::Global(_)) {
            effects.whole.set(May::REENTER, effects.allows(May::RECURSE));
        }
        if matches!(&call.callee.value, Written::Asm(asm) if asm.keywords.iter().all(|word| &**word != "unwind")) {
            effects.forbid(May::UNWIND);
        }
        for (index, allowed) in effects.args.iter_mut().enumerate() {
            // The callee gets a copy.
            if argument_attribute(call, callee, index, "byval").is_some() {
                *allowed = Arg::empty();
            }
        }
        effects
    }

    pub(crate) fn anything<'a>(args: impl Iterator<Item = &'a Type>) -> Effects {
        let args = args.map(|ty| if holds_pointer(ty) { Arg::all() } else { Arg::empty() }).collect();
        Effects { whole: May::all(), args, plain_arg: Arg::all() }
    }

    fn restrict<'a>(&mut self, attrs: &Attributes, result: &Attributes, args: impl Iterator<Item = &'a Attributes>) {
        for attribute in attrs.iter() {
            match (&*attribute.name, &attribute.arg) {
                ("memory", AttributeArg::Words(words)) => self.restrict_memory(words),
                (name, AttributeArg::None) => self.forbid(match name {
                    "nofree" => May::FREE,
                    "nosync" => May::SYNC,
                    "willreturn" => May::STALL | May::SPIN,
                    "mustprogress" => May::SPIN,
                    "nounwind" => May::UNWIND,
                    "noreturn" => May::RETURN,
                    "speculatable" => May::UNDEFINED | May::STALL | May::SPIN | May::UNWIND,
                    "nocallback" => May::CALL_BACK | May::REENTER,
                    "norecurse" => May::RECURSE | May::REENTER,
                    _ => May::empty(),
                }),
                _ => {}
            }
        }
        if result.has("noalias") {
            self.forbid(May::ALIAS);
        }
        for (allowed, attrs) in self.args.iter_mut().zip(args) {
            for attribute in attrs.iter() {
                *allowed -= match (&*attribute.name, &attribute.arg) {
                    ("captures", AttributeArg::Words(words)) => Arg::CAPTURE - Arg::captured(words),
                    ("readnone", AttributeArg::None) => Arg::ACCESS,
                    ("readonly", AttributeArg::None) => Arg::WRITE,
                    ("writeonly", AttributeArg::None) => Arg::READ,
                    ("nofree", AttributeArg::None) => Arg::FREE,
                    ("noalias", AttributeArg::None) => Arg::ALIAS,
                    _ => Arg::empty(),
                };
            }
        }
    }

    fn restrict_memory(&mut self, words: &[(Option<Name>, Name)]) {
        let kind = |location: Option<&str>| words.iter().rfind(|(label, _)| label.as_deref() == location);
        let lacks = |location, access| !kind(location).or(kind(None)).is_some_and(|(_, kind)| kind.contains(access));
        let locations = [
            (None, May::READ_OTHER, May::WRITE_OTHER),
            (Some("errnomem"), May::READ_ERRNO, May::WRITE_ERRNO),
            (Some("inaccessiblemem"), May::READ_INACCESSIBLE, May::WRITE_INACCESSIBLE),
            (Some("target_mem0"), May::READ_TARGET0, May::WRITE_TARGET0),
            (Some("target_mem1"), May::READ_TARGET1, May::WRITE_TARGET1),
        ];
        for (location, read, write) in locations {
            for (access, effect) in [("read", read), ("write", write)] {
                self.whole.set(effect, self.allows(effect) && !lacks(location, access));
            }
        }
        for (_, effect) in
            [("read", Arg::READ), ("write", Arg::WRITE)].into_iter().filter(|one| lacks(Some("argmem"), one.0))
        {
            self.plain_arg -= effect;
            self.forbid_args(effect);
        }
    }

    /// Drops what the rest rules out, so that equal effects are written alike.
    pub(crate) fn normalised(mut self, result: &Type) -> Effects {
        // Any result may be made of an address that `ptrtoint` has exposed.
        if *result == Type::Void {
            self.forbid_args(Arg::RETURN);
            if !self.writes() && !self.allows(May::UNWIND | May::WRITE_ERRNO) {
                self.forbid_args(if self.allows(May::STALL) { Arg::KEEP } else { Arg::CAPTURE });
            }
        }
        self.without_impossible_frees()
    }

    /// Freeing counts as a write, and what writes only its arguments' memory can free only those.
    pub(crate) fn without_impossible_frees(mut self) -> Effects {
        if !self.writes() || !self.allows(May::WRITE_OTHER | May::WRITE_HIDDEN) && !self.any_arg(Arg::FREE) {
            self.forbid(May::FREE);
        }
        if !self.allows(May::FREE) {
            self.forbid_args(Arg::FREE);
        }
        self
    }

    /// Adds what a function may do unseen by its callers: read back what it has written, and access what an allocator
    /// has taken out of inaccessible memory.
    pub fn with_unseen(mut self) -> Effects {
        self.whole.set(May::WRITE_OTHER, self.allows(May::WRITE_OTHER | May::WRITE_INACCESSIBLE));
        // Each bit for a write follows that for the read.
        self.whole |= May::from_bits_truncate((self.whole & May::WRITES).bits() >> 1);
        for allowed in self.args.iter_mut().chain([&mut self.plain_arg]) {
            allowed.set(Arg::READ, allowed.intersects(Arg::ACCESS));
        }
        self
    }

    pub fn forbid(&mut self, effects: May) {
        self.whole -= effects;
    }

    pub(super) fn forbid_arg(&mut self, index: usize, effects: Arg) {
        self.args.get_mut(index).into_iter().for_each(|allowed| *allowed -= effects);
    }

    fn forbid_args(&mut self, effects: Arg) {
        self.args.iter_mut().for_each(|allowed| *allowed -= effects);
    }

    /// Adds what a call that acquires and releases does.
    pub(crate) fn synchronise(&mut self) {
        self.whole |= May::READS | May::WRITES | May::SYNC | May::STACK;
    }

    /// Whether the call may order other threads' accesses. That takes a write, or is counted as one.
    pub fn synchronises(&self) -> bool {
        self.allows(May::SYNC) && self.writes()
    }

    pub(crate) fn writes(&self) -> bool {
        self.any_arg(Arg::WRITE) || self.allows(May::WRITE_OTHER | May::WRITE_HIDDEN)
    }

    /// Whether any of these is allowed.
    pub fn allows(&self, effects: May) -> bool {
        self.whole.intersects(effects)
    }

    pub(crate) fn whole(&self) -> May {
        self.whole
    }

    pub(crate) fn arg(&self, index: usize) -> Arg {
        self.args.get(index).copied().unwrap_or(Arg::all())
    }

    /// Whether any of these is allowed of an argument.
    pub fn lets(&self, index: usize, effects: Arg) -> bool {
        self.arg(index).intersects(effects)
    }

    pub fn any_arg(&self, effects: Arg) -> bool {
        self.args.iter().any(|allowed| allowed.intersects(effects))
    }

    /// Whether `memory` allows that, whatever each argument's own attributes say.
    pub(crate) fn writes_argument_memory(&self) -> bool {
        self.plain_arg.contains(Arg::WRITE)
    }

    /// Whether it matters if an access is through an argument.
    pub fn tells_arguments_apart(&self) -> bool {
        (self.whole.through_argument() ^ self.plain_arg).intersects(Arg::ACCESS)
    }

    /// What a callee of this function cannot do, unless to the function's own allocations or through its parameters.
    pub fn barred_to_callees(&self) -> May {
        let stalls = if self.allows(May::STALL) { May::empty() } else { May::STALL | May::SPIN };
        let frees = if self.allows(May::WRITE_OTHER | May::WRITE_HIDDEN) { May::empty() } else { May::FREE };
        (May::INHERITED - self.whole) | stalls | frees
    }

    /// Whether it can access the bytes behind an argument through another pointer too, and write them through either.
    pub(crate) fn can_alias(&self, index: usize) -> bool {
        let by_others = |through: Arg, other: May| {
            self.allows(other) || (0..self.args.len()).any(|at| at != index && self.lets(at, through))
        };
        let writes = by_others(Arg::WRITE, May::WRITE_OTHER | May::WRITE_ERRNO);
        let reads = by_others(Arg::READ, May::READ_OTHER | May::READ_ERRNO);
        self.lets(index, Arg::ACCESS) && writes || self.lets(index, Arg::WRITE) && reads
    }

    /// What either allows.
    pub fn join(&self, other: &Effects) -> Effects {
        let args = (0..self.args.len().max(other.args.len())).map(|index| self.arg(index) | other.arg(index)).collect();
        Effects { whole: self.whole | other.whole, args, plain_arg: self.plain_arg | other.plain_arg }
    }

    /// What both allow, except for how the call ends, which the environment's answers settle.
    pub(crate) fn meet(&mut self, other: &Effects) {
        self.whole &= other.whole | May::STALL | May::UNWIND | May::RETURN | May::UNDEFINED | May::ALIAS;
        self.args.iter_mut().enumerate().for_each(|(index, allowed)| *allowed &= other.arg(index));
    }

    /// Whether this lets a callee see or change less than `other` does.
    pub fn promises_more_than(&self, other: &Effects) -> bool {
        (other.whole - self.whole).intersects(May::READS | May::WRITES | May::FREE | May::SYNC | May::ALIAS)
            || (0..self.args.len()).any(|index| !self.arg(index).contains(other.arg(index)))
    }

    /// Whether the call may access its caller's stack objects.
    pub fn reaches_stack(&self) -> bool {
        self.allows(May::STACK)
    }
}

pub(crate) fn holds_pointer(ty: &Type) -> bool {
    match ty.scalar() {
        Type::Array(array) => holds_pointer(&array.element),
        Type::Struct(record) => record.fields.iter().any(holds_pointer),
        other => matches!(other, Type::Ptr(_) | Type::Byte(_)),
    }
}
