//! <https://llvm.org/docs/LangRef.html#llvm-is-constant-intrinsic>
//!
//! The answer depends on how far optimisation gets, so it is a choice. But to answer true of a value that varies is to say
//! that it will yet turn out constant, as by inlining. No rewrite of this function alone can settle that.

use itertools::Itertools;
use tv_parser::ir::{self, Call, Type};
use tv_term::Term;

use crate::promise::{Promise, Standing};
use crate::run::Run;
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};

pub(super) fn is_constant(run: &mut Run, call: &Call, args: &[Value]) -> Result<Value> {
    let (Type::Int(1), [written], [value]) = (&call.ty.ret, &call.args[..], args) else {
        return Err(Unsupported("`llvm.is.constant` with these arguments".into()));
    };
    let answer = match written.value {
        ir::Value::Bits(_) | ir::Value::WideBits(_) | ir::Value::Null | ir::Value::Zero => Term::TRUE,
        ir::Value::Global(_) => Term::FALSE,
        _ => {
            let (t, scalars) = (run.t, value.iter().map(|&scalar| run.w.first_member(scalar)).collect_vec());
            let bits = scalars.iter().map(|scalar| scalar.bits).collect_vec();
            let answer = run.choice(Choice::Other, 1, bits.first().copied().unwrap_or(Term::FALSE));
            let varies = t.any(scalars.iter().filter(|one| !t.is_const(one.bits)).map(|one| t.not(one.poison)));
            run.promise(Standing::Kept, t.and(answer, varies), Promise::Manifest, &bits);
            answer
        }
    };
    Ok(Value::from_elem(Scalar::new(answer), 1))
}
