//! <https://llvm.org/docs/LangRef.html#llvm-objectsize-intrinsic>
//!
//! The result is a choice of any bound on the true size: a lower one or an upper one, as the call asks.

use tv_parser::ir::{Call, Type};

use super::Intrinsics;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};

impl Intrinsics<'_, '_, '_> {
    pub(super) fn object_size_bound(&mut self, call: &Call, args: &[Value]) -> Result<Value> {
        let t = self.run.t;
        let flag = |index: usize| call.args.get(index).map_or(Some(0), |arg| arg.as_u64()).map(|flag| flag != 0);
        let (&Type::Int(width), Some(&Type::Ptr(space)), Some(lower), Some(null_is_unknown)) =
            (&call.ty.ret, call.args.first().map(|arg| &arg.ty), flag(1), flag(2))
        else {
            return Err(Unsupported("`llvm.objectsize` with these arguments".into()));
        };
        self.run.check_space(space)?;
        let pointer = self.run.w.first_member(args[0][0]);
        for (when, allocation) in self.memory.allocations(self.run, pointer.provenance)? {
            let is_unsized = self.memory.allocation_size(self.run, allocation)?.is_none();
            self.run.approximate_if(
                t.and(when, t.bool(is_unsized)),
                "the size of an object that the function did not allocate",
            );
        }
        let wide = width.max(self.run.env.address_bits());
        let left = t.sub(self.memory.bounds(self.run, pointer.provenance)?.1, self.run.w.flat(space, pointer.bits));
        let left = t.ite(self.memory.in_bounds(self.run, pointer, space, None)?, t.zext(left, wide), t.zero(wide));

        let wish = self.run.choice(Choice::Other, width, t.concat(t.bool(lower), pointer.bits));
        let (is_bound, unknown) = match lower {
            true => (t.ule(t.zext(wish, wide), left), t.zero(width)),
            false => (t.uge(t.zext(wish, wide), left), t.ones(width)),
        };
        let has_no_size = t.and(t.is_zero(pointer.bits), t.bool(null_is_unknown || space != 0));
        let bits = t.ite(t.and(is_bound, t.not(has_no_size)), wish, unknown);
        Ok(Value::from_elem(Scalar::new(bits).poison_if(t, pointer.poison), 1))
    }
}
