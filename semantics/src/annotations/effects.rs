//! What a function may do, according to its attributes.

use tv_parser::ir::{AttributeArg, Attributes, Call, Function, Type, Value};

use super::calls::{argument_attribute, is_tail};
use super::library::restrict;

/// What a function may do as a whole.
pub mod may {
    /// Memory that is neither an argument's nor inaccessible.
    pub const READ_OTHER: u16 = 1;
    pub const WRITE_OTHER: u16 = 1 << 1;
    /// Memory that the module cannot access.
    pub const READ_HIDDEN: u16 = 1 << 2;
    pub const WRITE_HIDDEN: u16 = 1 << 3;
    pub const WRITE_ERRNO: u16 = 1 << 4;
    pub const FREE: u16 = 1 << 5;
    pub const SYNC: u16 = 1 << 6;
    /// Return a pointer that is not a new allocation.
    pub const ALIAS: u16 = 1 << 7;
    pub const STALL: u16 = 1 << 8;
    pub const UNWIND: u16 = 1 << 9;
    pub const RETURN: u16 = 1 << 10;
    pub const UNDEFINED: u16 = 1 << 11;
    /// Access the caller's stack.
    pub const STACK: u16 = 1 << 12;
    pub const CALL_BACK: u16 = 1 << 13;
    pub const ALL: u16 = (1 << 14) - 1;
    /// What the environment's answers do not show, so that only comparing the attributes can.
    pub const UNSEEN: u16 = (1 << 8) - 1;
}

/// What a function may do with one argument.
pub mod arg {
    pub const READ: u8 = 1;
    pub const WRITE: u8 = 1 << 1;
    pub const IS_NULL: u8 = 1 << 2;
    /// Learn its address.
    pub const ADDRESS: u8 = 1 << 3 | IS_NULL;
    /// Keep it for later accesses.
    pub const KEEP: u8 = 1 << 4;
    pub const RETURN: u8 = 1 << 5;
    pub const FREE: u8 = 1 << 6;
    /// Access its bytes through other pointers too.
    pub const ALIAS: u8 = 1 << 7;
    pub const ALL: u8 = u8::MAX;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effects {
    whole: u16,
    /// For each argument; 0 for one that holds no pointer.
    args: Vec<u8>,
    /// For an argument without attributes.
    plain_arg: u8,
}

const READS: u8 = arg::READ;
const WRITES: u8 = arg::WRITE;

impl Effects {
    pub(crate) fn of_function(function: &Function) -> Effects {
        let mut effects = Effects::anything(function.params.iter().map(|param| &param.ty));
        effects.restrict(&function.attrs, &function.ret_attrs, function.params.iter().map(|param| &param.attrs));
        effects
    }

    /// What the call site allows, and the callee's declaration if it is given.
    pub(crate) fn of_call(call: &Call, callee: Option<&Function>) -> Effects {
        let mut effects = Effects::anything(call.args.iter().map(|arg| &arg.ty));
        if let Some(callee) = callee {
            effects.restrict(&callee.attrs, &callee.ret_attrs, callee.params.iter().map(|param| &param.attrs));
            restrict(&mut effects, call, callee);
        }
        for bundle in &call.bundles {
            effects.whole |= match &*bundle.tag {
                "convergencectrl" | "funclet" | "ptrauth" | "kcfi" => 0,
                "deopt" => may::READ_OTHER | may::READ_HIDDEN,
                _ => may::UNSEEN & !may::ALIAS,
            };
        }
        effects.restrict(&call.attrs, &call.ret_attrs, call.arg_attrs.iter());
        if matches!(&call.callee.value, Value::Asm(asm) if asm.keywords.iter().all(|word| &**word != "unwind")) {
            effects.forbid(may::UNWIND);
        }
        if is_tail(call) {
            effects.whole &= !may::STACK;
        }
        for (index, allowed) in effects.args.iter_mut().enumerate() {
            // The callee gets a copy.
            if argument_attribute(call, callee, index, "byval").is_some() {
                *allowed = 0;
            }
        }
        effects.normalised(&call.ty.ret)
    }

    fn anything<'a>(args: impl Iterator<Item = &'a Type>) -> Effects {
        Effects {
            whole: may::ALL,
            args: args.map(|ty| if holds_pointer(ty) { arg::ALL } else { 0 }).collect(),
            plain_arg: arg::ALL,
        }
    }

    fn restrict<'a>(&mut self, attrs: &Attributes, result: &Attributes, args: impl Iterator<Item = &'a Attributes>) {
        let promises = [
            ("nofree", may::FREE),
            ("nosync", may::SYNC),
            ("willreturn", may::STALL),
            ("nounwind", may::UNWIND),
            ("noreturn", may::RETURN),
            ("speculatable", may::UNDEFINED | may::STALL | may::UNWIND),
            ("nocallback", may::CALL_BACK),
            ("norecurse", may::CALL_BACK),
        ];
        promises.into_iter().filter(|(name, _)| attrs.has(name)).for_each(|(_, ruled_out)| self.forbid(ruled_out));
        if result.has("noalias") {
            self.forbid(may::ALIAS);
        }
        if let Some(AttributeArg::Words(words)) = attrs.get("memory") {
            let access = |location: Option<&str>| {
                let (_, kind) = words.iter().rfind(|(label, _)| label.as_deref() == location)?;
                Some((u8::from(kind.contains("read")) * READS) | (u8::from(kind.contains("write")) * WRITES))
            };
            let other = access(None).unwrap_or(0);
            let at = |location| access(Some(location)).unwrap_or(other);
            let hidden = at("inaccessiblemem") | at("target_mem0") | at("target_mem1");
            let locations = [
                (other | at("errnomem") & READS, may::READ_OTHER, may::WRITE_OTHER),
                (hidden, may::READ_HIDDEN, may::WRITE_HIDDEN),
                (at("errnomem"), 0, may::WRITE_ERRNO),
            ];
            for (kinds, read, write) in locations {
                self.forbid(if kinds & READS == 0 { read } else { 0 } | if kinds & WRITES == 0 { write } else { 0 });
            }
            let kept = at("argmem") | !(READS | WRITES);
            self.plain_arg &= kept;
            self.args.iter_mut().for_each(|allowed| *allowed &= kept);
        }
        for (allowed, attrs) in self.args.iter_mut().zip(args) {
            let promises = [
                ("readnone", READS | WRITES),
                ("readonly", WRITES),
                ("writeonly", READS),
                ("nofree", arg::FREE),
                ("noalias", arg::ALIAS),
            ];
            promises.into_iter().filter(|(name, _)| attrs.has(name)).for_each(|(_, ruled_out)| *allowed &= !ruled_out);
            if let Some(AttributeArg::Words(words)) = attrs.get("captures") {
                let captured = words.iter().map(|(label, component)| match (&**component, label.is_some()) {
                    ("none", _) => 0,
                    (_, true) => arg::RETURN,
                    ("address", _) => arg::ADDRESS,
                    ("address_is_null", _) => arg::IS_NULL,
                    _ => arg::KEEP | arg::RETURN,
                });
                *allowed &= captured.fold(!(arg::ADDRESS | arg::KEEP | arg::RETURN), |all, one| all | one);
            }
        }
    }

    /// Drops what the rest rules out, so that equal effects are written alike.
    pub(crate) fn normalised(mut self, result: &Type) -> Effects {
        let writes_args = self.args.iter().any(|allowed| allowed & WRITES != 0);
        if !self.allows(may::WRITE_OTHER) {
            // Synchronising would let other threads' writes be seen.
            self.forbid(may::SYNC);
        }
        if !writes_args && !self.allows(may::WRITE_OTHER | may::WRITE_HIDDEN) {
            self.forbid(may::FREE);
            let kept = if self.allows(may::UNWIND) { arg::ALL } else { !arg::KEEP };
            self.args.iter_mut().for_each(|allowed| *allowed &= kept);
        }
        let frees = if self.allows(may::FREE) { arg::ALL } else { !arg::FREE };
        let returns = if *result == Type::Void { !arg::RETURN } else { arg::ALL };
        self.args.iter_mut().for_each(|allowed| *allowed &= frees & returns);
        self
    }

    pub(crate) fn forbid(&mut self, effects: u16) {
        self.whole &= !effects;
    }

    pub(super) fn forbid_arg(&mut self, index: usize, effects: u8) {
        self.args.get_mut(index).into_iter().for_each(|allowed| *allowed &= !effects);
    }

    /// Adds what a call that synchronises does.
    pub(crate) fn synchronise(&mut self) {
        self.whole |= may::UNSEEN & !may::FREE & !may::ALIAS | may::STACK;
    }

    /// Whether any of these is allowed.
    pub(crate) fn allows(&self, effects: u16) -> bool {
        self.whole & effects != 0
    }

    pub(crate) fn arg(&self, index: usize) -> u8 {
        self.args.get(index).copied().unwrap_or(arg::ALL)
    }

    pub(crate) fn any_arg(&self, effects: u8) -> bool {
        self.args.iter().any(|allowed| allowed & effects != 0)
    }

    /// Whether `memory` allows that, whatever each argument's own attributes say.
    pub(crate) fn writes_argument_memory(&self) -> bool {
        self.plain_arg & WRITES != 0
    }

    /// Whether it matters if an access is through an argument.
    pub(crate) fn tells_arguments_apart(&self) -> bool {
        let other =
            (u8::from(self.allows(may::READ_OTHER)) * READS) | (u8::from(self.allows(may::WRITE_OTHER)) * WRITES);
        other != self.plain_arg & (READS | WRITES)
    }

    /// What either allows.
    pub(crate) fn join(&self, other: &Effects) -> Effects {
        let args = (0..self.args.len().max(other.args.len())).map(|index| self.arg(index) | other.arg(index)).collect();
        Effects { whole: self.whole | other.whole, args, plain_arg: self.plain_arg | other.plain_arg }
    }

    /// What both allow, except for how the call ends, which the environment's answers settle.
    pub(crate) fn meet(&mut self, other: &Effects) {
        self.whole &= other.whole | may::STALL | may::UNWIND | may::RETURN | may::UNDEFINED | may::ALIAS;
        self.args.iter_mut().enumerate().for_each(|(index, allowed)| *allowed &= other.arg(index));
    }

    /// Whether this promises something that `other` does not, and that no answer of the environment shows.
    pub fn promises_more_than(&self, other: &Effects) -> bool {
        other.whole & !self.whole & may::UNSEEN != 0
            || (0..self.args.len()).any(|index| other.arg(index) & !self.arg(index) != 0)
    }

    /// Whether the call may access its caller's stack objects.
    pub fn reaches_stack(&self) -> bool {
        self.allows(may::STACK)
    }
}

fn holds_pointer(ty: &Type) -> bool {
    match ty.scalar() {
        Type::Array(array) => holds_pointer(&array.element),
        Type::Struct(record) => record.fields.iter().any(holds_pointer),
        other => matches!(other, Type::Ptr(_)),
    }
}
