//! The lanes that make an unknown convergent call together.

use tv_parser::ir::Type;
use tv_term::{Bias, Term};

use crate::annotations::effects::{Arg, Effects, May};
use crate::behaviour::ObjectKind;
use crate::event::{EventOperand, OperandRole};
use crate::run::Run;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::lanes::Lanes;
use crate::world::lanes::sets::LaneSet;
use crate::world::lanes::targets::Meaning;
use crate::world::{CLOCK_BITS, mark};

/// The lanes that make an unknown call together.
#[derive(Clone, Copy)]
pub(crate) struct Company {
    pub(super) set: LaneSet,
    pub meaning: Option<Meaning>,
}

impl Company {
    /// Corrects what a declaration says that the callee may do, and says whether that makes the call an event.
    pub fn adjust(self, effects: &mut Effects) -> bool {
        match self.meaning {
            Some(Meaning::Barrier) => {
                effects.synchronise();
                effects.forbid(May::FREE | May::STALL | May::SPIN | May::UNWIND | May::WRITE_ERRNO | May::CALLS);
            }
            Some(_) => effects.forbid(!(May::READ_HIDDEN | May::RETURN | May::ALIAS | May::STACK)),
            None => {}
        }
        effects.allows(May::STALL | May::UNWIND) || effects.any_arg(Arg::WRITE)
    }

    /// The operand by which an event shows its lane set. Each member's own event shows its arguments.
    pub(crate) fn operand(self, run: &mut Run) -> Option<EventOperand> {
        let lanes = match run.w.setup.lanes {
            Lanes::One => return None,
            Lanes::Few { .. } => run.w.mask_where(self.set, Term::TRUE),
            Lanes::Any { .. } => run.w.digest(self.set, Term::TRUE),
        };
        let ty = Type::Int(run.t.width(lanes));
        Some(EventOperand { name: "its mask of lanes".into(), ty, value: Scalar::new(lanes), role: OperandRole::Plain })
    }

    /// The key to the answers of a call that is no event, given the key that its own inputs select in each lane.
    pub(crate) fn key(self, run: &mut Run, own: Term) -> Result<Term> {
        if run.w.setup.lanes == Lanes::One {
            return Ok(own);
        }
        check_exchanged(run, [own])?;
        let digest = run.w.digest(self.set, own);
        Ok(run.t.concat(Term::TRUE, run.w.input("company", &[digest], CLOCK_BITS - 1, Bias::Edge)))
    }
}

/// Refuses to pass between lanes what differs between them but is one variable for them all.
pub(crate) fn check_exchanged(run: &Run, terms: impl IntoIterator<Item = Term>) -> Result<()> {
    let free = run.w.setup.free_choices && matches!(run.w.setup.lanes, Lanes::Any { .. });
    let marks = terms.into_iter().fold(0, |marks, term| marks | run.t.marks(term));
    let allocates = || run.out.objects.iter().any(|object| object.kind == ObjectKind::Heap);
    if free && marks & (mark::CHOSEN | mark::PROBE) != 0 {
        Err(Unsupported("a choice of the source that other lanes depend on".into()))
    } else if run.w.setup.lanes != Lanes::One && marks & mark::ADDRESS != 0 && allocates() {
        Err(Unsupported("the address of a heap allocation that other lanes depend on".into()))
    } else {
        Ok(())
    }
}
