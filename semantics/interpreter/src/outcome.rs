//! How a run ends, and why it may stop early.

use std::fmt;
use std::sync::Arc;

use tv_parser::SourceLine;
use tv_parser::ir::{Function, Inst, Module, Name};

use crate::value::{Scalar, Site, Value};

/// How a run ends.
#[derive(Clone, Debug)]
pub enum Ending {
    Returns(Value),
    /// An exception leaves the function.
    Unwinds,
    Exits(i32),
    /// By `abort`, a trap or a failed assertion.
    Aborts(Remark),
    /// A loop came back to a state that it had been in.
    Endless(Remark),
    Undefined(Fault),
    /// The construct has no meaning here.
    Unsupported(Remark),
    Exhausted(Resource),
}

/// What a run may have too little of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Steps,
    Time,
    Memory,
    Stack,
    /// The program's output could not be written.
    Output(std::io::ErrorKind),
}

/// Where a run is only one of several that the LangRef might allow, in ways that its choices do not cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Doubts {
    /// The run went on where a stricter reading of the LangRef finds undefined behaviour.
    pub lenient: bool,
    /// The run may depend on where a local or a block of the heap was placed.
    pub placement: bool,
    /// Some value with undef bits was taken for a set of values that is not exactly the right one.
    pub rough_undef: bool,
}

/// Undefined behaviour.
#[derive(Clone, Debug)]
pub struct Fault {
    pub what: Remark,
    /// The other access, the promise that is broken, or where the poison arose.
    pub related: Vec<Remark>,
    /// The calls that are under way, from the innermost.
    pub callers: Vec<Place>,
}

/// A sentence about a place.
#[derive(Clone, Debug)]
pub struct Remark {
    pub message: String,
    pub place: Option<Place>,
}

/// An instruction, or a function's header.
#[derive(Clone)]
pub struct Place {
    pub module: Arc<Module>,
    pub function: Arc<Function>,
    /// With the name of its block.
    pub inst: Option<(Arc<Inst>, Name)>,
}

impl Place {
    /// `None` without debug information.
    pub fn source_line(&self) -> Option<SourceLine> {
        self.module.source_line(self.inst.as_ref().map_or(&self.function.metadata, |(inst, _)| &inst.metadata))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let span = self.inst.as_ref().map_or(self.function.span, |(inst, _)| inst.span);
        write!(f, "`{}` in @{}", self.module.source.text.get(span.range()).unwrap_or_default(), self.function.name)
    }
}

/// Why an instruction does not simply go on to the next. [`Machine::ending`](crate::Machine::ending) explains it.
#[derive(Debug)]
pub struct Stop(pub(crate) Box<Cause>);

#[derive(Debug)]
pub(crate) enum Cause {
    /// The clause continues "this `load` ...".
    Undefined {
        clause: String,
        related: Vec<(Site, String)>,
        /// The poison or undef that is to blame.
        culprit: Option<Scalar>,
    },
    Unsupported(String),
    /// An exception, by the address of its object.
    Throw(Value),
    /// A `longjmp` to the frame that began at this time, whose call at this index then gives the value.
    Jump {
        frame: u64,
        at: usize,
        value: u64,
    },
    Exit(i32),
    Abort(String),
    Endless,
    /// The host's function loops for ever.
    Hang,
    Exhausted(Resource),
}

pub type Step<T> = Result<T, Stop>;

impl From<Cause> for Stop {
    #[cold]
    fn from(cause: Cause) -> Stop {
        Stop(Box::new(cause))
    }
}

impl Stop {
    /// `clause` continues "this call ...".
    #[cold]
    pub fn undefined(clause: impl Into<String>) -> Stop {
        Cause::Undefined { clause: clause.into(), related: Vec::new(), culprit: None }.into()
    }

    pub fn unsupported(what: impl Into<String>) -> Stop {
        Cause::Unsupported(what.into()).into()
    }

    pub fn throw(exception: Value) -> Stop {
        Cause::Throw(exception).into()
    }

    /// The function loops for ever, without effects.
    pub fn hang() -> Stop {
        Cause::Hang.into()
    }

    pub fn exit(status: i32) -> Stop {
        Cause::Exit(status).into()
    }

    pub fn exhausted(resource: Resource) -> Stop {
        Cause::Exhausted(resource).into()
    }

    pub fn is_undefined(&self) -> bool {
        matches!(*self.0, Cause::Undefined { .. })
    }

    pub fn is_exhaustion(&self) -> bool {
        matches!(*self.0, Cause::Exhausted(_))
    }

    pub fn is_unsupported(&self) -> bool {
        matches!(*self.0, Cause::Unsupported(_))
    }

    pub fn is_exception(&self) -> bool {
        matches!(*self.0, Cause::Throw(_))
    }

    /// Whether a caller may go on from it.
    pub(crate) fn leaves_frames(&self) -> bool {
        matches!(*self.0, Cause::Throw(_) | Cause::Jump { .. })
    }

    /// Points at a second place, if there is one.
    pub(crate) fn beside(mut self, site: Site, message: impl Into<String>) -> Stop {
        if let (Cause::Undefined { related, .. }, true) = (&mut *self.0, site != Site::NONE) {
            related.push((site, message.into()));
        }
        self
    }
}

/// Requires a well-defined value. `role` leads up to it: "branches on".
#[inline]
pub(crate) fn defined(value: &Value, role: &str) -> Step<Scalar> {
    #[cold]
    fn blame(value: &Value, role: &str) -> Stop {
        let mut culprit = None;
        value.each_scalar(&mut |scalar| culprit = culprit.or((!scalar.is_defined()).then_some(scalar)));
        let what = if culprit.is_some_and(|scalar| scalar.poison) { "poison" } else { "undef" };
        Cause::Undefined { clause: format!("{role} {what}"), related: Vec::new(), culprit }.into()
    }
    if value.is_defined() { Ok(value.scalar()) } else { Err(blame(value, role)) }
}
