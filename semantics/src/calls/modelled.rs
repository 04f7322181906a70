//! The attributes of a call that has a meaning of its own: an intrinsic, an allocator or a function of the library.
//!
//! Such a callee gives no answers by which to break them. So an attribute that the meaning contradicts, or that would
//! change it, is a promise.

use itertools::Itertools;
use tv_parser::ir::{Attribute, Attributes, Call, Function, Type};
use tv_term::Term;

use crate::annotations::calls::{argument_attributes, is};
use crate::annotations::effects::{Arg, Effects, May};
use crate::annotations::table::{Check, Class, Position, Row};
use crate::calls::intrinsics::masked::MASKED;
use crate::promise::Promise;
use crate::run::Run;
use crate::value::Value;

/// They change what becomes of the bytes behind an argument.
const OF_BYTES: [&str; 3] = ["initializes", "dead_on_return", "dead_on_unwind"];

fn subject(run: &mut Run, args: &[Value]) -> Vec<Term> {
    args.iter().flatten().map(|&scalar| run.w.first_member(scalar).bits).collect_vec()
}

/// Makes the promises of what the call says of its arguments, beyond its [`Effects`].
pub(crate) fn check_arguments(run: &mut Run, call: &Call, callee: &Function, args: &[Value]) {
    let mut written = Vec::new();
    if call.convention != callee.convention {
        written.push(call.convention.as_deref().unwrap_or("ccc").to_owned());
    }
    for (index, own) in call.arg_attrs.iter().enumerate() {
        // LLVM extends integers as each target's library expects, and does not always say so in both places.
        let is_passed_otherwise = |one: &&Attribute| {
            let row = Row::of_attribute(Position::Value, one);
            (row.class, row.check) == (Class::Interface, Check::Run)
                && !["zeroext", "signext", "elementtype"].contains(&&*one.name)
                && callee.params.get(index).is_none_or(|param| !param.attrs.has(&one.name))
        };
        let all = argument_attributes(call, Some(callee), index).into_iter().flat_map(|attrs| attrs.iter());
        let odd = all.filter(|one| OF_BYTES.contains(&&*one.name)).chain(own.iter().filter(is_passed_otherwise));
        written.extend(odd.map(|one| format!("{one} on argument {}", index + 1)));
    }
    for text in written {
        let subject = subject(run, args);
        run.rely(Term::TRUE, Promise::Unmodelled(callee.name.clone(), text), &subject);
    }
}

/// Makes a promise of a call's effects, if they rule out something that the intrinsic does.
pub(crate) fn check_intrinsic(run: &mut Run, call: &Call, name: &str, args: &[Value]) {
    let has_promises = |set: &Attributes| !set.0.is_empty();
    if ![&call.attrs, &call.ret_attrs].into_iter().chain(&call.arg_attrs).any(has_promises) {
        return;
    }
    let (site, (whole, through)) = (Effects::of_call(call, None), done_by(call, name));
    if !site.whole().contains(whole) || through.iter().enumerate().any(|(index, &done)| !site.arg(index).contains(done))
    {
        let subject = subject(run, args);
        run.rely(Term::TRUE, Promise::Callee(name.into(), site), &subject);
    }
}

/// What an intrinsic does as a whole, and with each of its first two arguments.
fn done_by(call: &Call, name: &str) -> (May, [Arg; 2]) {
    const NOTHING: Arg = Arg::empty();
    let any = |bases: &[&str]| bases.iter().any(|base| is(name, base));
    let is_pointer = |index: usize| call.args.get(index).is_some_and(|arg| matches!(arg.ty, Type::Ptr(_)));
    let is_volatile = call.args.get(3).is_some_and(|arg| arg.ty == Type::Int(1) && arg.as_u64() != Some(0));
    let of_transfer = if is_volatile { May::RETURN | May::SYNC } else { May::RETURN };
    match () {
        () if any(&["memcpy", "memmove"]) => (of_transfer, [Arg::WRITE | Arg::ALIAS, Arg::READ | Arg::ALIAS]),
        () if any(&["memset"]) => (of_transfer, [Arg::WRITE, NOTHING]),
        () if any(MASKED) && call.ty.ret == Type::Void => (May::RETURN, [NOTHING, Arg::WRITE]),
        () if any(MASKED) => (May::RETURN, [Arg::READ, NOTHING]),
        () if any(&["va_start", "va_end"]) => (May::RETURN, [Arg::WRITE, NOTHING]),
        () if any(&["va_copy"]) => (May::RETURN, [Arg::WRITE, Arg::READ]),
        () if any(&["trap", "ubsantrap"]) => (May::STALL | May::WRITE_INACCESSIBLE, [NOTHING; 2]),
        () if any(&["experimental.constrained"]) => (May::RETURN | May::READ_INACCESSIBLE, [NOTHING; 2]),
        // The result is based on the first argument.
        () if matches!(call.ty.ret, Type::Ptr(_)) => {
            (May::RETURN | May::ALIAS, [if is_pointer(0) { Arg::RETURN } else { NOTHING }, NOTHING])
        }
        () => (May::RETURN, [NOTHING; 2]),
    }
}
