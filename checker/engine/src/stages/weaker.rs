//! When a proof is out of reach, the end of the time goes to a weaker statement, so that users need not retry.

use std::time::Instant;

use tv_parser::ir::Type;
use tv_semantics::{Setup, Side};

use crate::check::{Check, Stage};
use crate::outcome::Verdict;

const NARROW_BITS: u32 = 8;
/// One part in this many of the time is kept for the weaker statement.
const KEPT_PARTS: u32 = 10;

impl Check<'_> {
    /// Runs `full`. If that times out with nothing to show, checks the runs whose integer arguments are small.
    pub(crate) fn or_weaker_result(&mut self, full: impl FnOnce(&mut Self) -> Stage<Verdict>) -> Stage<Verdict> {
        let is_wide = |ty: &Type| matches!(ty.scalar(), Type::Int(width) if *width > NARROW_BITS);
        if self.is_lemma || !self.pair.unit(Side::Src).function.params.iter().any(|param| is_wide(&param.ty)) {
            return full(self);
        }
        let left = self.deadline.saturating_duration_since(Instant::now());
        match self.within(left - left / KEPT_PARTS, full) {
            Err(Verdict::Unknown(why)) if why == "timeout" => Err(self.with_narrow_arguments(why)),
            other => other,
        }
    }

    fn with_narrow_arguments(&mut self, why: String) -> Verdict {
        match self.refines(&Setup { argument_bits: Some(NARROW_BITS), ..self.setup() }) {
            Ok(held) if held.meaningful && !held.uses_vscale => {
                let bounds: String = held.bounds.iter().map(|bound| format!(", within {bound}")).collect();
                Verdict::Unknown(format!(
                    "{why}; there is no counterexample without undef whose integer arguments fit in {NARROW_BITS} bits{bounds}"
                ))
            }
            Err(refuted @ Verdict::Refuted(_)) => refuted,
            _ => Verdict::Unknown(why),
        }
    }
}

#[cfg(test)]
mod tests {
    use tv_semantics::{Pair, Unit};

    use super::*;
    use crate::Config;

    /// The verdict on `%x == wanted` against `false`, had the full check timed out.
    fn after_timeout(wanted: u32) -> Verdict {
        let text = format!(
            "define i1 @src(i32 %x) {{\n %r = icmp eq i32 %x, {wanted}\n ret i1 %r\n}}
             define i1 @tgt(i32 %x) {{\n ret i1 false\n}}"
        );
        let module = tv_parser::parse_module("pair.ll", &text).unwrap();
        let unit = |name| Unit { module: &module, function: module.function(name).unwrap() };
        let (pair, config) = (Pair::new(unit("src"), unit("tgt")), Config::default());
        let mut check = Check::new(&pair, &config, Instant::now());
        check.or_weaker_result(|_| Err(Verdict::Unknown("timeout".into()))).unwrap_err()
    }

    #[test]
    fn small_arguments_may_refute() {
        assert!(matches!(after_timeout(100), Verdict::Refuted(_)));
    }

    #[test]
    fn small_arguments_prove_nothing() {
        assert!(matches!(after_timeout(1000), Verdict::Unknown(why) if why.contains("fit in 8 bits")));
    }
}
