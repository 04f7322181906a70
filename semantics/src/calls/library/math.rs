//! The math library: a pure value, and a write to `errno` if the arguments are in error.
//!
//! A domain error and an overflow must set `errno` (C17 7.12.1). An underflow may, which is a choice. So may
//! a call with poison, since that stands for any argument.

use tv_term::Term;

use super::{Library, Site};
use crate::annotations::effects::{Effects, May};
use crate::ops;
use crate::promise::Promise;
use crate::step::{Choice, Result, Step};
use crate::value::Value;
use crate::world::CLOCK_BITS;

impl Library<'_, '_, '_> {
    pub(super) fn math(&mut self, site: Site, effects: &Effects) -> Result<Value> {
        let t = self.run.t;
        let mut args = site.args.to_vec();
        self.run.w.separate(&mut args);
        let value =
            ops::math_call(self.run, site.name, site.call, &args).expect("the catalogue has checked the prototype")?;
        if !self.run.env.bound.allows(May::WRITE_ERRNO) {
            return Ok(value);
        }
        let mut scalars: Value = args.iter().chain([&value]).map(|value| value[0]).collect();
        let first: Vec<Term> = scalars.iter().map(|&scalar| self.run.w.first_member(scalar).bits).collect();
        let Some([domain, overflow, _]) = ops::math_errors(t, site.name, site.call, &first) else { return Ok(value) };
        if !effects.allows(May::WRITE_ERRNO) {
            // Front ends say this where `errno` is never read. A pass may say it only where there is no error.
            let silenced =
                self.run.env.callees.get(&Some(site.name.into())).is_none_or(|source| !source.allows(May::WRITE_ERRNO));
            if silenced {
                return Ok(value);
            }
            self.run.rely(t.or(domain, overflow), Promise::LeavesErrno(site.name.into()), &first);
            return Ok(value);
        }
        self.run.fix_undef(&mut scalars);
        let fixed: Vec<Term> = scalars.iter().map(|scalar| scalar.bits).collect();
        let Some([domain, overflow, range]) = ops::math_errors(t, site.name, site.call, &fixed) else {
            return Ok(value);
        };
        let range = t.or(range, t.any(scalars[..args.len()].iter().map(|arg| arg.poison)));
        let optional =
            if range == Term::FALSE { range } else { t.and(range, self.run.choice(Choice::Other, 1, range)) };
        let sets = t.any([domain, overflow, optional]);
        self.run.approximate_if(sets, "a math function that sets `errno`");
        if !self.run.all_allow(May::WRITE_ERRNO) {
            self.run.undefined_if(sets, "sets `errno` in spite of the function's attributes");
        }
        // Two keys that no event reaches stand for the two error codes.
        let code = t.ite(domain, t.ones(CLOCK_BITS), t.signed(CLOCK_BITS, -2));
        if sets != Term::FALSE && !self.run.is_stepping() {
            self.run.note_call(None, effects, &[], std::iter::empty(), false);
        }
        self.calls().set_errno(code, sets);
        Ok(value)
    }
}
