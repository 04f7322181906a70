//! What the meaning of one instruction may do beside computing a value.

use tv_parser::DataLayout;
use tv_parser::ir::Span;
use tv_parser::ir::{Attributes, Call, Release, Type};
use tv_term::{Rounding, Term, Terms};

use crate::value::Value;

/// A construct that has no meaning in `tv`, by name. The driver adds its place.
#[derive(Clone, Debug)]
pub struct Unsupported(pub String);

pub type Result<T> = std::result::Result<T, Unsupported>;

/// Why an instruction may give more than one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    Freeze,
    Nan,
    ZeroSign,
    /// Whether a weak `cmpxchg` fails for no reason.
    SpuriousFailure,
    /// Any other freedom that the LangRef leaves.
    Other,
}

/// The rounding modes of the floating-point environment, the default first.
pub const ROUNDING_MODES: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down, Rounding::NearestAway];

/// The execution of one instruction.
///
/// Reasons are clauses about the instruction that a report puts after its name: "overflows", "divides by zero".
pub trait Step<'t> {
    fn terms(&self) -> &'t Terms;

    fn layout(&self) -> &'t DataLayout;

    /// The target triple; empty if the module has none.
    fn triple(&self) -> &'t str;

    /// The release of LLVM whose meanings hold.
    fn release(&self) -> Release;

    /// Whether the run is compared with one whose flags let it round otherwise.
    fn may_be_rewritten(&self) -> bool;

    /// The attributes of the function that holds the instruction.
    fn function_attrs(&self) -> &'t Attributes;

    /// The value of `vscale`. Asking for it makes the verdict at best `bounded`.
    fn vscale(&mut self) -> u32;

    /// The instruction has undefined behaviour where `condition` holds.
    fn ub_if(&mut self, condition: Term, reason: &'static str);

    /// Returns `condition`, noting for the trace that the instruction creates poison where it holds.
    fn poison_when(&mut self, condition: Term, reason: &'static str) -> Term;

    /// A value that the run may choose freely.
    ///
    /// To match a run with another, a checker first guesses a choice to be the other's of the same `kind` and `key`, and
    /// then to be a value that the other computes. So `key` should identify the computation, and a choice of a value should be a
    /// *wish*: as wide as the result, and granted whenever the LangRef allows that value.
    fn choice(&mut self, kind: Choice, width: u32, key: Term) -> Term;

    /// Where `condition` holds the result is not exact, so an execution through here may prove but never refutes.
    fn approximate(&mut self, condition: Term, what: &'static str);

    /// The rounding mode that is in force, as an index into [`ROUNDING_MODES`].
    fn rounding_mode(&mut self) -> Term;

    /// The operation that `what` describes may raise a floating-point exception where `condition` holds.
    fn may_raise(&mut self, condition: Term, what: String, call: &Call, args: &[Value]) -> Result<()>;

    /// A value of type `ty` that is poison throughout.
    fn poison(&mut self, ty: &Type) -> Result<Value>;
}

/// One execution of an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct At {
    pub span: Span,
    /// How many instructions the run executed before it.
    pub step: u32,
}
