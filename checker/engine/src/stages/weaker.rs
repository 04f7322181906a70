//! When a proof is out of reach, the end of the time goes to a weaker statement, so that users need not retry.
//!
//! This is the one stage that the clock starts. It follows a timeout, and gives either that timeout or a counterexample.

use std::time::Instant;

use tv_parser::ir::Type;
use tv_semantics::{Assumption, Assumptions, Setup};
use tv_term::work::Exhausted;

use super::{inputs, unless_late};
use crate::check::Check;
use crate::outcome::{Bound, Conclusion, Reason, Side};

const NARROW_BITS: u32 = 8;
/// One part in this many of the time is kept for the weaker statement.
const KEPT_PARTS: u32 = 10;

/// Runs `full`. If that times out with nothing to show, checks the runs whose integer arguments are small.
pub(super) fn decide(check: &mut Check, full: impl FnOnce(&mut Check) -> Conclusion) -> Conclusion {
    let is_wide = |ty: &Type| matches!(ty.scalar(), Type::Int(width) if *width > NARROW_BITS);
    if check.is_lemma || !check.pair.unit(Side::Src).function.params.iter().any(|param| is_wide(&param.ty)) {
        return full(check);
    }
    let deadline = check.deadline;
    check.deadline -= deadline.saturating_duration_since(Instant::now()) / KEPT_PARTS;
    let conclusion = full(check);
    let conclusion = unless_late(check, conclusion);
    check.deadline = deadline;
    match conclusion {
        Conclusion::Unknown(reason) if reason.exhausted() == Some(Exhausted::Time) && reason.shown.is_none() => {
            with_narrow_arguments(check, reason)
        }
        other => other,
    }
}

fn with_narrow_arguments(check: &mut Check, timeout: Reason) -> Conclusion {
    match inputs::refines(check, &Setup { argument_bits: Some(NARROW_BITS), ..check.setup() }) {
        Ok(held) if held.no_run.is_none() && !held.uses_vscale => {
            let within = [Bound::ArgumentBits(NARROW_BITS)].into_iter().chain(held.bounds).collect();
            timeout.though_holding(Assumptions::NONE.with(Assumption::NoUndef), within).into()
        }
        Err(refuted @ Conclusion::Refuted(_)) => refuted,
        _ => timeout.into(),
    }
}

#[cfg(test)]
mod tests {
    use crate::pair::Pair;
    use tv_semantics::Unit;

    use super::*;
    use crate::config::Config;

    /// The conclusion on `%x == wanted` against `false`, had the full check timed out.
    fn after_timeout(wanted: u32) -> Conclusion {
        let text = format!(
            "define i1 @src(i32 %x) {{\n %r = icmp eq i32 %x, {wanted}\n ret i1 %r\n}}
             define i1 @tgt(i32 %x) {{\n ret i1 false\n}}"
        );
        let module = tv_parser::parse_module("pair.ll", &text).unwrap();
        let unit = |name| Unit { module: &module, function: module.function(name).unwrap() };
        let (pair, config) = (Pair::new(unit("src"), unit("tgt")), Config::default());
        decide(&mut Check::new(&pair, &config), |_| Conclusion::unknown(Exhausted::Time))
    }

    #[test]
    fn small_arguments_may_refute() {
        assert!(after_timeout(100).is_refuted());
    }

    #[test]
    fn small_arguments_prove_nothing() {
        assert!(matches!(after_timeout(1000), Conclusion::Unknown(why) if why.to_string().contains("fit in 8 bits")));
    }
}
