//! A translation validator for LLVM IR.
//!
//! [`check`] decides whether each function of a target module *refines* the function of the same name in a source
//! module: whether everything that the target can do, the source can do too.
//!
//! ```no_run
//! let src = tv::parse("define i8 @f(i8 %x) {\n %r = mul i8 %x, 4\n ret i8 %r\n}")?;
//! let right = tv::parse("define i8 @f(i8 %x) {\n %r = shl i8 %x, 2\n ret i8 %r\n}")?;
//! let wrong = tv::parse("define i8 @f(i8 %x) {\n %r = shl nsw i8 %x, 2\n ret i8 %r\n}")?;
//!
//! tv::assert_refines!(src, right);
//!
//! let report = tv::check(&src, &wrong, &tv::Config::default())?;
//! assert_eq!(report.verdict().name(), "refuted");
//! println!("{report}");
//! # Ok::<(), tv::Error>(())
//! ```
//!
//! What is documented here is stable, and what is hidden is not. [`ir`] follows LLVM, so the types that may grow
//! with it are `non_exhaustive`.

// WebAssembly leaves out the command and the fuzzer, and so does not use all that they do.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod catalogue;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;
mod demangle;
mod edit;
mod error;
mod fold;
#[cfg(not(target_family = "wasm"))]
pub mod fuzz;
mod lit;
mod modules;
#[doc(hidden)]
pub mod page;
mod pair;
mod release;
mod report;
mod request;
mod watchdog;

use std::path::Path;

pub use error::Error;
pub use report::{FunctionReport, Report};
pub use tv_engine::{Assumption, Assumptions, Config, Counterexample, Failure, Note, ReasonCode, Verdict};
pub use tv_parser::{Builder, Cfg, DataLayout, Dominators, Position, Uses, ir};

use ir::Module;
use pair::{Pairing, Selection};

/// Parses and verifies LLVM IR.
pub fn parse(text: &str) -> Result<Module, Error> {
    Ok(tv_parser::parse_module("<text>", text)?)
}

/// Reads, parses and verifies a file of LLVM IR, or of Machine IR if its name ends in `.mir`.
pub fn load(path: impl AsRef<Path>) -> Result<Module, Error> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(Error::cannot("read", path))?;
    Ok(tv_parser::parse_bytes(&path.to_string_lossy(), &bytes)?)
}

/// Checks that each function of `tgt` refines the function of the same name in `src`.
///
/// The modules may have been parsed, built or edited. It is an error if one is ill-formed, or if they have no function
/// in common. An exported function that `tgt` has lost is `unknown`.
pub fn check(src: &Module, tgt: &Module, config: &Config) -> Result<Report, Error> {
    verify_as(src, "source")?;
    verify_as(tgt, "target")?;
    Ok(check_pairs(Pairing::across(src, tgt, &Selection::default())?, config))
}

/// Checks that `@tgt` refines `@src` within one module, and likewise `@tgt_NAME` and `@src_NAME`, `@tgt1` and `@src1`.
pub fn check_within(module: &Module, config: &Config) -> Result<Report, Error> {
    verify(module)?;
    Ok(check_pairs(Pairing::within(module, &Selection::default())?, config))
}

/// Checks that a module is well formed. One that was parsed is so already, but an edit may break that.
pub fn verify(module: &Module) -> Result<(), Error> {
    verify_as(module, "module")
}

fn verify_as(module: &Module, role: &str) -> Result<(), Error> {
    tv_parser::verify(module).map_err(|error| {
        // The spans of an edited module point into stale text; its printed form shows the fault in place.
        let printed = tv_parser::parse_module(&format!("<ill-formed {role}>"), &module.to_string());
        printed.err().unwrap_or(error).into()
    })
}

fn check_pairs(pairing: Pairing, config: &Config) -> Report {
    let functions = pairing.pairs.iter().map(|pair| pair.check_edited(config)).collect();
    Report { functions, warnings: pairing.warnings }
}

/// Asserts that each function of the second module refines its namesake in the first, with an optional [`Config`].
///
/// `proved` and `bounded` pass. Every other verdict panics with the full report, so a timeout is no pass.
#[macro_export]
macro_rules! assert_refines {
    ($src:expr, $tgt:expr $(,)?) => {
        $crate::assert_refines!($src, $tgt, $crate::Config::default())
    };
    ($src:expr, $tgt:expr, $config:expr $(,)?) => {
        match $crate::check(&$src, &$tgt, &$config) {
            ::core::result::Result::Ok(report) if report.refines() => {}
            ::core::result::Result::Ok(report) => ::core::panic!("refinement was not shown\n\n{report}"),
            ::core::result::Result::Err(error) => ::core::panic!("nothing could be checked\n\n{error}"),
        }
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/editing-ir.md")]
struct EditingGuide;
