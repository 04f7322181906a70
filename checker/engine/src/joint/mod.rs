//! Runs the two sides of a pair in one world, so that what the rewrite left alone is the same term in both.
//!
//! The semantics leaves each freedom of a run to a guide. Here they get their quantifiers: the target must be right for
//! *all* of its choices, so each is a fresh symbol, and the source may make *any* that suits, so each is first guessed
//! to be what the target did. That is why the target runs first.

mod choices;
mod guide;
mod internal;
pub(crate) mod keys;
pub(crate) mod outline;
mod reassociate;
mod respell;
pub(crate) mod script;
mod strict;

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_semantics::{
    Behaviour, Cause, Conflict, Coverage, Notebook, OperandRole, Race, Races, Setup, Stop, Touch, World, conflict,
    step_thread,
};
use tv_term::{Term, Terms};

use self::choices::Choices;
use self::guide::{Ledger, SideGuide};
use self::outline::Outline;
use crate::outcome::Side;
use crate::pair::Pair;

pub(crate) use self::guide::Aligner;
pub(crate) use self::strict::Strict;

/// How the source's run is fitted to the target's, beyond guessing its choices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matching {
    /// The pair is known to refine when no input is undef, so what follows from that need not be shown again.
    pub holds_without_undef: bool,
    /// The target is required to have no poison or undef in these conditions of its selects, as the source is where it
    /// branches on them. A select then gives the same terms as the phi that it replaces. Good for proofs only.
    pub branched_on: FxHashSet<Term>,
    /// The target's values are kept by name, for [`Joint::execute_aligned`].
    pub aligned: bool,
    /// Each read of the source may see a racing write beside its own, and not only those that the target makes too.
    pub all_rereads: bool,
    /// The loops that are summarised rather than unrolled.
    pub outline: Option<Rc<Outline>>,
    /// The addresses of these locals of the source are its choices.
    pub free_addresses: FxHashSet<String>,
    /// Matches locals of the source with other slots than their own.
    pub slots: FxHashMap<String, String>,
    /// What is not modelled exactly is no doubt where it can be given its widest reading instead. An inexact value of
    /// either side is then a choice of the source, so that a difference must stand whatever it is.
    pub opens_inexact: bool,
    /// With that, the operations that no fast-math flag reaches, and that give their IEEE results.
    pub strict: Option<Rc<Strict>>,
    /// For each side, answers that are pinned as it comes to its calls.
    pub scripts: [Vec<tv_finder::Answer>; 2],
}

/// A [`World`] in which both sides run, with what ties the source's run to the target's.
pub(crate) struct Joint<'t> {
    world: World<'t>,
    pub pair: &'t Pair<'t>,
    pub matching: Matching,
    pub choices: Choices,
    /// What the source's free addresses must satisfy.
    pub placements: Vec<Term>,
    ledger: Ledger,
    target_touches: Vec<Touch>,
    target_seen: Vec<tv_semantics::Node>,
    /// When the target passes a parameter that must not be captured to a callee that may capture it.
    target_handovers: Vec<Term>,
}

impl<'t> Deref for Joint<'t> {
    type Target = World<'t>;

    fn deref(&self) -> &World<'t> {
        &self.world
    }
}

impl<'t> DerefMut for Joint<'t> {
    fn deref_mut(&mut self) -> &mut World<'t> {
        &mut self.world
    }
}

impl<'t> Joint<'t> {
    pub fn new(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup) -> Joint<'t> {
        Joint::matched(t, pair, setup, Matching::default())
    }

    pub fn matched(t: &'t Terms, pair: &'t Pair<'t>, setup: Setup, matching: Matching) -> Joint<'t> {
        let has_atomics = pair.has_atomics(&setup.inline);
        let world = World::new(t, &pair.env, setup, has_atomics);
        Joint {
            world,
            pair,
            matching,
            choices: Choices::default(),
            placements: Vec::new(),
            ledger: Ledger::default(),
            target_touches: Vec::new(),
            target_seen: Vec::new(),
            target_handovers: Vec::new(),
        }
    }

    /// Runs one side. Run the target first.
    pub fn execute(&mut self, side: Side) -> Result<Behaviour, Stop> {
        self.run(side, None)
    }

    /// Runs the source, taking the target's values where `aligner` allows. Needs [`Matching::aligned`].
    pub fn execute_aligned(&mut self, aligner: &mut Aligner<'_, 't>) -> Result<Behaviour, Stop> {
        self.run(Side::Src, Some(aligner))
    }

    fn run(&mut self, side: Side, aligner: Option<&mut Aligner<'_, 't>>) -> Result<Behaviour, Stop> {
        let Joint { world, pair, matching, choices, ledger, .. } = self;
        let mut guide = SideGuide::new(side, pair, &world.setup, matching, choices, ledger);
        guide.aligner = aligner.map(|aligner| aligner as _);
        let mut execute = |world: &mut World<'t>| tv_semantics::execute(world, pair.subject(side), &mut guide);
        let mut behaviour = match side == Side::Src && !matching.all_rereads {
            true => world.without_new_rereads(execute)?,
            false => execute(world)?,
        };
        match side {
            Side::Src => self.finish_source(&mut behaviour),
            Side::Tgt => self.finish_target(&mut behaviour),
        }
        Ok(behaviour)
    }

    /// A behaviour that the model leaves out of the source might match the target.
    fn finish_source(&mut self, src: &mut Behaviour) {
        self.placements.append(&mut src.placements);
        let seen = [&internal::seen(src)[..], &self.target_seen];
        let doubts = internal::constrain(&mut self.world, self.pair, [&src.touches, &self.target_touches], seen);
        src.approximations.extend(doubts);
        // Some take a handover itself to be undefined. A target that makes it too does not rest on that reading.
        src.omissions.retain(|one| {
            let twin = self.target_handovers.iter().position(|&when| one.cause == Cause::Handover && when == one.holds);
            twin.map(|twin| self.target_handovers.swap_remove(twin)).is_none()
        });
        src.approximations.extend(src.omissions.iter().cloned());
        // A strength that the source lacks is poison there, so that the target may have it.
        let operands = src.events.iter_mut().flat_map(|event| &mut event.operands);
        for operand in
            operands.filter(|operand| operand.role == OperandRole::Strength && operand.value.bits != Term::TRUE)
        {
            operand.value.poison = Term::TRUE;
        }
    }

    /// A behaviour that the model adds to the target is none that a counterexample may rest on.
    fn finish_target(&mut self, tgt: &mut Behaviour) {
        tgt.approximations.extend(tgt.excesses.iter().cloned());
        self.target_touches.clone_from(&tgt.touches);
        self.target_seen = internal::seen(tgt);
        let handovers = tgt.omissions.iter().filter(|one| one.cause == Cause::Handover);
        self.target_handovers = handovers.map(|one| one.holds).collect();
        for summary in &tgt.summaries {
            let [first, again] = self.ledger.arrivals.entry(summary.class).or_insert([Term::FALSE; 2]);
            *first = self.world.t.or(*first, summary.entry.guard);
            *again = self.world.t.or(*again, summary.end.as_ref().map_or(Term::FALSE, |end| end.guard));
        }
    }

    /// The operations that no fast-math flag reaches, after both sides have run with some [`Matching::strict`].
    pub fn strict_operations(&self) -> Option<Strict> {
        self.ledger.survey.strict()
    }

    /// The steps of one side as a thread of a witness, given the answers to its questions.
    pub fn step(
        &mut self,
        side: Side,
        answers: &[tv_rc11::Value],
        notebook: &mut Notebook,
    ) -> Vec<tv_rc11::Transition> {
        let Joint { world, pair, matching, choices, ledger, .. } = self;
        choices.is_fixed = true;
        let mut guide = SideGuide::new(side, pair, &world.setup, matching, choices, ledger);
        let coverage = if side == Side::Src { Coverage::Possible } else { Coverage::Certain };
        step_thread(world, pair.subject(side), &mut guide, coverage, answers, notebook)
    }

    /// When two accesses by one side break a promise about aliasing.
    pub fn conflict(&mut self, side: Side, a: &Touch, b: &Touch) -> Option<Conflict> {
        conflict(&mut self.world, self.pair.unit(side).function, a, b)
    }

    /// The pairs of one side's parallel steps that may not commute. `twin` is the other side's run.
    pub fn races(&mut self, side: Side, run: &Behaviour, twin: &Behaviour) -> Vec<Race> {
        Races { w: &mut self.world }.find(self.pair.unit(side).function, run, twin)
    }

    /// Whether every pick of the undefs in some terms is also what the terms give for some inputs that are not undef.
    ///
    /// That is so if each argument and choice is used at most once, and all other answers once in all: two might be the
    /// same byte. A use that has been fixed no longer shows in any term, so it counts for all.
    pub fn uses_inputs_once(&mut self, terms: impl IntoIterator<Item = Term>) -> bool {
        let mut uses = self.world.undef_variables(terms);
        uses.extend(&self.choices.fixed);
        let origins = uses.iter().map(|&variable| self.undef_origin(variable));
        let inputs = origins.filter(|(_, base)| base.is_none_or(|base| !self.t.is_const(base))).collect_vec();
        let is_own = |base: Term| self.undefs.arguments.contains(&base) || self.choices.renewed.contains(&base);
        !uses.iter().any(|&variable| self.is_raced(variable))
            && inputs.iter().all(|(_, base)| base.is_some())
            && inputs.iter().map(|&(origin, base)| base.is_some_and(is_own).then_some(origin)).all_unique()
    }
}
