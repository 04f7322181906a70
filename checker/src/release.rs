//! Which release of LLVM gives a pair its meaning, and whether a verdict depends on that.
//!
//! LLVM 23 gave some old spellings a new meaning. A pair that uses none of them has one verdict in every release.

use std::sync::Arc;

use tv_engine::{Config, Note, Verdict};
use tv_parser::DataLayout;
use tv_parser::ir::{Flags, Function, Inst, Op, Release, Type};

use crate::pair::{Pair, Subject};
use crate::report::FunctionReport;

/// A pair with more instructions than this is not checked a second time to see whether the release matters.
const MAX_RECHECKED: usize = 200;
/// The second check gets one part in this many of the time of the first.
const RECHECK_PARTS: u32 = 10;

impl Pair {
    /// The release that the user named, or else the later of those that the two texts show.
    pub fn release(&self, config: &Config) -> Release {
        config.llvm.map_or(self.src.module.release.max(self.tgt.module.release), Release)
    }

    /// The same pair, with both modules of one release.
    pub fn in_release(&self, release: Release) -> Pair {
        let side = |subject: &Subject| {
            let mut subject = subject.clone();
            if subject.module.release != release {
                Arc::make_mut(&mut subject.module).release = release;
            }
            subject
        };
        Pair { src: side(&self.src), tgt: side(&self.tgt) }
    }
}

/// Warns if the other release's meanings give another verdict, or may.
pub(crate) fn with_dependence(mut report: FunctionReport, config: &Config) -> FunctionReport {
    report.warnings.extend(dependence(&report, config));
    report
}

fn dependence(report: &FunctionReport, config: &Config) -> Option<Note> {
    let Pair { src, tgt } = &report.pair;
    let is_decided = |verdict: &Verdict| matches!(verdict, Verdict::Proved | Verdict::Bounded(_) | Verdict::Refuted(_));
    let what = changed_meaning(&src.function).or_else(|| changed_meaning(&tgt.function))?;
    if !is_decided(&report.verdict) || src.function == tgt.function {
        return None;
    }
    let release = report.pair.release(config);
    let other = if release < Release::LLVM_23 { Release::LLVM_23 } else { Release::LLVM_22 };
    let mut settings = config.clone();
    (settings.llvm, settings.timeout, settings.emit_smt) = (Some(other.0), config.timeout / RECHECK_PARTS, None);
    let is_small = src.function.insts().chain(tgt.function.insts()).nth(MAX_RECHECKED).is_none();
    let elsewhere = match is_small.then(|| report.pair.check(&settings).verdict).filter(is_decided) {
        Some(verdict) if verdict.name() == report.verdict.name() => return None,
        Some(verdict) => format!("the pair is {}", verdict.name()),
        None => "it may differ".into(),
    };
    let message =
        format!("this verdict is that of {release}; with --llvm {} {elsewhere}, since {what} changed", other.0);
    Some(Note { message, place: None })
}

/// Something in `function` that means one thing in LLVM 22 and another in 23.
fn changed_meaning(function: &Function) -> Option<&'static str> {
    let callee = |inst: &Inst| inst.op.call().map(|call| call.callee_name().unwrap_or_default().to_owned());
    let has_odd_width = |ty: &Type| !DataLayout::default().bit_size(ty).is_multiple_of(8);
    let stores_integer = |inst: &Inst| matches!(&inst.op, Op::Store { value, .. } if value.ty == Type::Int(64));
    let is_dereferenceable = || {
        let mut attributes = function.params.iter().flat_map(|param| param.attrs.iter());
        attributes.any(|attribute| attribute.name.starts_with("dereferenceable"))
    };
    let stores_addresses = function.insts().any(|inst| stores_integer(inst));
    function.insts().find_map(|inst| match &inst.op {
        op if op.flags().has(Flags::NSZ) => Some("`nsz`"),
        Op::Load { access, .. } if access.volatile => Some("volatile loads"),
        Op::Load { .. } if has_odd_width(&inst.ty) => Some("loads of odd widths"),
        Op::Load { .. } if matches!(inst.ty, Type::Ptr(_)) && stores_addresses => Some("loads of integers as pointers"),
        Op::Store { access, .. } if access.volatile && function.attrs.has("nosync") => Some("`nosync`"),
        Op::Store { value, .. } if has_odd_width(&value.ty) => Some("stores of odd widths"),
        _ => match callee(inst)? {
            name if name.starts_with("llvm.minnum.") || name.starts_with("llvm.maxnum.") => {
                Some("`minnum` and `maxnum`")
            }
            name => (!name.starts_with("llvm.") && is_dereferenceable()).then_some("`dereferenceable`"),
        },
    })
}
