//! Values: one [`Scalar`] for each integer, float or pointer in a type, each with its own poison.

use smallvec::SmallVec;
use tv_term::{Term, Terms};

/// An integer, the bits of a float, or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// For a pointer, its address. Meaningless where `poison` holds.
    pub bits: Term,
    pub poison: Term,
    /// What a pointer may access. [`Term::FALSE`] in anything but a pointer.
    pub provenance: Term,
}

/// The scalars of a value, in the order in which its type lists them. Padding has none.
pub type Value = SmallVec<[Scalar; 1]>;

impl Scalar {
    /// An integer or float that is not poison.
    pub fn new(bits: Term) -> Scalar {
        Scalar { bits, poison: Term::FALSE, provenance: Term::FALSE }
    }

    #[must_use]
    pub fn poison_if(self, t: &Terms, condition: Term) -> Scalar {
        Scalar { poison: t.or(self.poison, condition), ..self }
    }

    /// `then` where `condition` holds, else `otherwise`.
    pub fn select(t: &Terms, condition: Term, then: Scalar, otherwise: Scalar) -> Scalar {
        // The bits of poison are meaningless, so the other arm's will do.
        let (a, b) = match (then.poison, otherwise.poison) {
            (Term::TRUE, _) => (otherwise, otherwise),
            (_, Term::TRUE) => (then, then),
            _ => (then, otherwise),
        };
        Scalar {
            bits: t.ite(condition, a.bits, b.bits),
            poison: t.ite(condition, then.poison, otherwise.poison),
            provenance: t.ite(condition, a.provenance, b.provenance),
        }
    }

    /// The scalar with `f` applied to each of its terms.
    #[must_use]
    pub fn map(self, mut f: impl FnMut(Term) -> Term) -> Scalar {
        Scalar { bits: f(self.bits), poison: f(self.poison), provenance: f(self.provenance) }
    }

    pub fn terms(self) -> [Term; 3] {
        [self.bits, self.poison, self.provenance]
    }
}
