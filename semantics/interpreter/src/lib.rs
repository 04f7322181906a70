//! A concrete interpreter for LLVM IR that names undefined behaviour.
//!
//! It is the LangRef written a second time, and shares only the parser with the symbolic semantics. So it can be their
//! oracle, and can look for counterexamples that need not be trusted.
//!
//! A [`Program`] is linked and compiled once. Each run is a [`Machine`], whose [`Host`] stands for everything outside:
//! the caller, the functions without bodies, and the memory that is left open. [`Library`] is a host with the common
//! functions of C and C++. Where the LangRef allows several behaviours, [`Choices`] picks one, and can enumerate them.
//! Where it can be read in several ways, a run takes the most defined reading and records that in its [`Doubts`].
//!
//! ```
//! use tv_interpreter::{Choices, Closed, Ending, Limits, Machine, Program, Value};
//!
//! let text = "define i8 @f(i8 %x) {\n %q = udiv i8 6, %x\n ret i8 %q\n}";
//! let program = Program::link(&[tv_parser::parse_module("f.ll", text)?.into()], |_| false).unwrap();
//! let run = |x| {
//!     let mut machine = Machine::new(&program, Limits::default(), Choices::default());
//!     let ended = machine.call(&program.symbol("f").unwrap(), &[Value::int(x)], &mut Closed);
//!     machine.ending(ended)
//! };
//! assert!(matches!(run(2), Ending::Returns(value) if value == Value::int(3)));
//! assert!(matches!(run(0), Ending::Undefined(fault) if fault.what.message == "this `udiv` divides by zero"));
//! # Ok::<(), tv_parser::Error>(())
//! ```

mod choices;
mod library;
mod machine;
mod memory;
mod ops;
mod outcome;
mod program;
mod shape;
mod value;

pub use choices::Choices;
pub use library::{Library, ReadFile, Streams};
pub use machine::{
    Allowed, Closed, Contents, Happened, Host, Invocation, Limits, Location, Machine, Seen, Taped, Traced, Volatile,
};
pub use memory::TypeTagId;
pub use outcome::{Doubts, Ending, Fault, Place, Remark, Resource, Step, Stop};
pub use program::Program;
pub use value::Value;
