//! Calls whose callee's body is not executed: unknown functions, intrinsics, the library, allocators and lanes.

pub(crate) mod annotations;
mod bound;
pub(crate) mod company;
pub(crate) mod conduct;
pub(crate) mod heap;
pub(crate) mod intrinsics;
pub(crate) mod lanes;
pub(crate) mod library;
pub(crate) mod modelled;
pub(crate) mod promises;
pub(crate) mod pure;
pub(crate) mod reach;
pub(crate) mod repeated;
pub(crate) mod unknown;

use rustc_hash::FxHashMap;
use tv_parser::ir::{Call, Flags, Function, Type, Value as Written};
use tv_term::Term;

use self::bound::Bound;
use self::repeated::Idempotent;
use crate::annotations::effects::Effects;
use crate::memory::Memory;
use crate::ops;
use crate::run::Run;
use crate::step::Result;
use crate::value::{Scalar, Value};
use crate::world::environment::Environment;

/// What is called.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'t> {
    /// `None` for inline assembly and for a call through an unknown pointer.
    pub function: Option<&'t Function>,
    /// `None` for inline assembly and for intrinsics.
    pub address: Option<Scalar>,
    /// The function as the environment knows it, whose attributes need no check.
    pub known: Option<&'t Function>,
}

impl Callee<'_> {
    /// Inline assembly, or code that the call does not name.
    pub const UNNAMED: Callee<'static> = Callee { function: None, address: None, known: None };

    /// All that it does in the calls that matter, if the environment knows. It knows nothing of a stand-in.
    fn seen<'e>(&self, env: &'e Environment, call: &Call) -> Option<&'e Effects> {
        let is_written =
            self.function.is_some() || self.address.is_some() || matches!(call.callee.value, Written::Asm(_));
        env.callees.get(&self.function.map(|function| function.name.clone())).filter(|_| is_written)
    }
}

/// What a run remembers of the calls that it has made.
#[derive(Default)]
pub(crate) struct Made {
    /// The latest call, if making it again would change nothing.
    idempotent: Option<Idempotent>,
    /// The key to the answers of the latest unknown call.
    pub latest_key: Option<Term>,
    /// The number that each comparison of the library has given, by the difference that it found.
    orderings: FxHashMap<Term, Term>,
}

/// Executes calls of unknown functions.
pub(crate) struct Calls<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
    made: &'a mut Made,
}

impl<'a, 'w, 't> Calls<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory, made: &'a mut Made) -> Self {
        Calls { run, memory, made }
    }

    fn bound(&mut self) -> Bound<'_, 'w, 't> {
        Bound { run: self.run, memory: self.memory }
    }
}

impl Calls<'_, '_, '_> {
    /// Applies the fast-math flags of a call that is no intrinsic, which speak of its arguments too.
    pub(crate) fn apply_flags(&mut self, call: &Call, args: &[Value], value: Value) -> Result<Value> {
        let (t, excluding) = (self.run.t, Flags(call.flags.0 & (Flags::NNAN | Flags::NINF).0));
        let mut excluded = Term::FALSE;
        for (operand, arg) in call.args.iter().zip(args).filter(|_| excluding != Flags::NONE) {
            if matches!(operand.ty.scalar(), Type::Float(_)) {
                let flagged = ops::fast_math(self.run, excluding, &operand.ty, arg.clone())?;
                excluded = t.or(excluded, t.any(flagged.iter().map(|scalar| scalar.poison)));
            }
        }
        let value = value.into_iter().map(|scalar| scalar.poison_if(t, excluded)).collect();
        ops::fast_math(self.run, call.flags, &call.ty.ret, value)
    }
}
