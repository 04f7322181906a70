//! Functions of the C library.

use tv_parser::ir::{Call, Function, Inst};

use super::effects::Effects;
use crate::exec::Executor;
use crate::ops;
use crate::step::Result;
use crate::value::Value;

/// Takes from a call's effects what the library's function of that name never does.
pub(super) fn restrict(_effects: &mut Effects, _call: &Call, _callee: &Function) {}

impl Executor<'_, '_> {
    /// The meaning of a call to a library function, if it has one here.
    pub(super) fn library_call(
        &mut self,
        _inst: &Inst,
        call: &Call,
        callee: &Function,
        args: &[Value],
    ) -> Option<Result<Value>> {
        let no_errno = !Effects::of_call(call, Some(callee)).allows(super::effects::may::WRITE_ERRNO);
        let mut args = args.to_vec();
        self.w.separate(&mut args);
        ops::math_call(self, &callee.name, call, &args, no_errno)
    }
}
