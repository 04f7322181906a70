//! Pins the answers of callees while a side runs. A finding lists them in order, but pins need each call's key, which
//! only a run can give.

use itertools::Itertools;
use tv_finder::{Answer, Datum, Place};
use tv_parser::ir::Name;
use tv_semantics::value::Value;
use tv_semantics::{Pinned, World};
use tv_term::Term;

pub(crate) fn pinned(Datum { bits, width, is_pointer, block }: Datum) -> Pinned {
    Pinned { bits, width, is_pointer, block }
}

/// Takes the next answer of this callee, past those of calls that the semantics has a meaning of its own for.
pub(super) fn answer(w: &mut World, script: &mut &[Answer], callee: Option<&Name>, key: Term, args: &[Value]) {
    let position = script.iter().position(|answer| callee.is_none() || answer.callee.as_ref() == callee);
    let Some((position, key)) = position.zip(w.t.as_const(key)) else { return };
    let answer = &script[position];
    *script = &script[position + 1..];
    let result = answer.result.iter().copied().map(pinned).collect_vec();
    w.pin_call(&key, answer.returns.then_some(&result));
    for &(place, stored) in &answer.writes {
        let address = match place {
            Place::Address(address) => Some(address),
            Place::Behind { argument, offset } => {
                let pointer = args.get(argument).and_then(|arg| w.t.as_u64(arg.first()?.bits));
                pointer.map(|pointer| pointer.wrapping_add_signed(offset))
            }
        };
        address.into_iter().for_each(|address| w.pin_bytes(Some(&key), address, stored.size, pinned(stored.datum)));
    }
}
