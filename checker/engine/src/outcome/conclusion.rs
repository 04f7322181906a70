//! A verdict before it is put into words. The stages pass these to each other, and only the last becomes a [`Verdict`].

use itertools::Itertools;
use tv_semantics::{Assumptions, Stop};

use super::{Bound, Counterexample, Note, Obstacle, Outcome, Place, Reason, ReasonCode, Stats, Verdict};
use crate::outcome::Side;

#[derive(Clone, Debug)]
pub(crate) enum Conclusion {
    Proved,
    Bounded(Vec<Bound>),
    Refuted(Box<Counterexample>),
    Unknown(Reason),
    Unsupported(Note),
}

/// A stage either lets the check go on, or ends it with a conclusion.
pub(crate) type Staged<T> = Result<T, Conclusion>;

/// An [`Outcome`] before it is put into words.
pub(crate) struct Findings {
    pub conclusion: Conclusion,
    pub warnings: Vec<Note>,
    pub stats: Stats,
}

impl Conclusion {
    pub fn unknown(reason: impl Into<Reason>) -> Conclusion {
        Conclusion::Unknown(reason.into())
    }

    /// That the target refines the source within these bounds, which is a proof if there are none.
    pub fn within(bounds: impl IntoIterator<Item = Bound>) -> Conclusion {
        let bounds = bounds.into_iter().unique().collect_vec();
        if bounds.is_empty() { Conclusion::Proved } else { Conclusion::Bounded(bounds) }
    }

    /// The bounds within which the target refines the source, if it does.
    pub fn bounds(&self) -> Option<Vec<Bound>> {
        match self {
            Conclusion::Proved => Some(Vec::new()),
            Conclusion::Bounded(bounds) => Some(bounds.clone()),
            _ => None,
        }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self, Conclusion::Refuted(_))
    }

    /// The conclusion as one sentence, for where another was hoped for.
    pub fn into_note(self) -> Note {
        let message = match self {
            Conclusion::Unsupported(note) => return note,
            Conclusion::Unknown(reason) => reason.to_string(),
            Conclusion::Refuted(example) => example.cause,
            Conclusion::Proved | Conclusion::Bounded(_) => "the two do not differ".into(),
        };
        Note { message, place: None }
    }
}

impl From<Reason> for Conclusion {
    fn from(reason: Reason) -> Conclusion {
        Conclusion::Unknown(reason)
    }
}

impl From<Obstacle> for Conclusion {
    fn from(obstacle: Obstacle) -> Conclusion {
        Conclusion::unknown(obstacle)
    }
}

impl From<Counterexample> for Conclusion {
    fn from(example: Counterexample) -> Conclusion {
        Conclusion::Refuted(Box::new(example))
    }
}

impl From<Stop> for Conclusion {
    fn from(stop: Stop) -> Conclusion {
        match stop {
            Stop::Unsupported { what, subject, span } => {
                let side = Side::BOTH[subject];
                Conclusion::Unsupported(Note { message: what, place: Some(Place::new(side, span)) })
            }
            Stop::Exhausted(what) => Conclusion::unknown(what),
        }
    }
}

impl From<Conclusion> for Findings {
    fn from(conclusion: Conclusion) -> Findings {
        Findings { conclusion, warnings: Vec::new(), stats: Stats::default() }
    }
}

impl From<Findings> for Outcome {
    fn from(Findings { conclusion, warnings, stats }: Findings) -> Outcome {
        let proved_assuming = match &conclusion {
            Conclusion::Unknown(Reason { shown: Some(shown), .. }) if shown.within.is_empty() => shown.assuming,
            _ => Assumptions::NONE,
        };
        let (verdict, reason_code) = match conclusion {
            Conclusion::Proved => (Verdict::Proved, None),
            Conclusion::Bounded(bounds) => (Verdict::Bounded(bounds.iter().map(Bound::to_string).collect()), None),
            Conclusion::Refuted(example) => (Verdict::Refuted(example), None),
            Conclusion::Unknown(reason) => (Verdict::Unknown(reason.to_string()), Some(reason.code())),
            Conclusion::Unsupported(note) => (Verdict::Unsupported(note), Some(ReasonCode::Unsupported)),
        };
        Outcome { verdict, reason_code, assumes: Assumptions::NONE, proved_assuming, warnings, stats }
    }
}
