//! Runs a counterexample again, by the method that found it.

use rustc_hash::FxHashMap;
use tv_semantics::Lanes;

use crate::check::Check;
use crate::lanes;
use crate::outcome::{Counterexample, Replay};
use crate::replay::{NOT_SHOWN, Unconfirmed, confirm};
use crate::threads::{advice, witness};

/// The counterexample that the stored inputs give, or in words why they give none.
pub(crate) fn replay(check: &mut Check, replay: &Replay) -> Result<Counterexample, String> {
    if let Some(stored) = &replay.witness {
        let mut example = witness::replay(check, stored)?;
        advice::teach(check, &mut example);
        return Ok(example);
    }
    let (mut setup, pins) = replay.apply(check.setup());
    setup.undef_input &= check.allows_undef();
    if setup.lanes != Lanes::One {
        return lanes::replay(check, &setup, &pins).map_err(|other| other.into_note().message);
    }
    confirm(check, &setup, &FxHashMap::default(), pins).map_err(|unconfirmed| match unconfirmed {
        Unconfirmed::Choices | Unconfirmed::Matching(_) => {
            "the source can match the target by choosing otherwise".into()
        }
        Unconfirmed::NotShown => NOT_SHOWN.into(),
        Unconfirmed::Inexact(why) | Unconfirmed::Doubted(why) => why,
        Unconfirmed::Stopped(reason) => reason.to_string(),
    })
}
