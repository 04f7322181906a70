//! The guide of one side's run.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Flags, Name, Op, Type};
use tv_semantics::step::{Choice, Unsupported};
use tv_semantics::summary::LoopOutline;
use tv_semantics::value::{Scalar, Value};
use tv_semantics::{
    Computed, Condition, Guide, Here, Key, Latitude, Linked, ObjectId, Placement, PureCall, Setup, Wish, World, mark,
};
use tv_term::{Term, Terms};

use super::Matching;
use super::choices::Choices;
use super::keys::Keys;
use super::reassociate::{Expressions, Offers, Reassociation};
use super::respell::{Operations, Respelling, Spellings};
use super::strict::Survey;
use crate::outcome::Side;
use crate::pair::Pair;

/// Says whether, wherever a guard holds and none of the conditions does, each target scalar refines its source scalar.
/// The conditions are the source's undefined behaviour *so far*: what comes later depends on the answer.
pub(crate) type Aligner<'a, 't> = dyn FnMut(&mut World<'t>, &[Condition], Term, &[(Scalar, Scalar)]) -> bool + 'a;

/// What the target's run leaves for the source's, beside its choices.
#[derive(Default)]
pub(super) struct Ledger {
    keys: Keys,
    /// The parameters that the target exposes.
    exposed: FxHashSet<ObjectId>,
    /// Of expressions without quotients, and of those with.
    offers: [Offers; 2],
    spellings: Spellings,
    pub survey: Survey,
    /// When each allocation of the target fails, under [`Latitude::LeaveInexact`].
    refusals: Vec<Term>,
    /// The target's values, by name and loop trips.
    named: FxHashMap<(Name, Vec<u32>), (Type, Value)>,
    /// For each class of loops, when the target comes to the cut: at first, and again.
    pub arrivals: FxHashMap<usize, [Term; 2]>,
}

pub(super) struct SideGuide<'a, 't> {
    side: Side,
    pair: &'t Pair<'t>,
    matching: &'a Matching,
    choices: &'a mut Choices,
    ledger: &'a mut Ledger,
    pub aligner: Option<&'a mut Aligner<'a, 't>>,
    /// `None` unless the rewrites that fast-math flags permit are to be matched.
    arithmetic: Option<([Expressions; 2], Operations)>,
    /// The run is to show a counterexample.
    is_replay: bool,
    /// The answers that have not been pinned yet.
    script: &'a [tv_finder::Answer],
}

impl<'a, 't> SideGuide<'a, 't> {
    pub fn new(
        side: Side,
        pair: &'t Pair<'t>,
        setup: &Setup,
        matching: &'a Matching,
        choices: &'a mut Choices,
        ledger: &'a mut Ledger,
    ) -> Self {
        let rewrites = pair.env.focus.rewrites_floats && setup.pins.is_none() && !setup.free_choices;
        let arithmetic = rewrites.then(Default::default);
        let is_replay = setup.trace && setup.arguments.is_none();
        SideGuide {
            side,
            pair,
            matching,
            choices,
            ledger,
            aligner: None,
            arithmetic,
            is_replay,
            script: &matching.scripts[side as usize],
        }
    }

    /// When the value of an instruction is not known exactly.
    fn inexact(&self, t: &Terms, here: &Here, computed: &Computed) -> Term {
        let is_arithmetic = matches!(computed.inst.ty.scalar(), Type::Float(_))
            && matches!(computed.inst.op, Op::Binary { .. })
            && self.pair.env.focus.rewrites_floats;
        // A rewrite can see through an operand that was rounded, even to a simple number.
        let follows_choice = computed.operands.iter().flatten().any(|one| t.marks(one.bits) & mark::CHOSEN != 0);
        match &self.matching.strict {
            Some(strict) if strict.has(self.side, &here.site) => Term::FALSE,
            Some(_) if is_arithmetic && self.side == Side::Tgt => Term::TRUE,
            _ => t.or(computed.inexact, t.bool(is_arithmetic && follows_choice)),
        }
    }

    /// Lets a value be any at all where it is `inexact`, and poison if a flag or an unknown range could make it so.
    fn open(&mut self, w: &mut World<'t>, here: &Here, (flags, inexact): (Flags, Term), value: &mut Value) {
        let t = w.t;
        for (lane, scalar) in value.iter_mut().enumerate() {
            let name = format!("inexact.{:?}.{}#{lane}", self.side, here.site);
            let mut any = |name: &str, like: Term| {
                let choice = self.choices.own(w, name, t.width(like));
                if w.setup.free_choices { t.ite(inexact, choice, like) } else { like }
            };
            // What comes of undef may be a set of values, which only poison stands for.
            if self.side == Side::Src && t.marks(scalar.bits) & mark::UNDEF != 0 {
                scalar.poison = t.or(scalar.poison, inexact);
            }
            scalar.bits = any(&name, scalar.bits);
            if flags.has(Flags::NNAN) || flags.has(Flags::NINF) || !t.is_const(scalar.poison) {
                let poison = any(&format!("{name}.poison"), scalar.poison);
                scalar.poison = if self.side == Side::Src { t.or(scalar.poison, poison) } else { poison };
            }
        }
    }

    /// Puts the target's value in place of a source value of the same name that it is shown to refine.
    ///
    /// Passes keep most names. After a value that a pass changed has been aligned, the rest of the source has the same
    /// terms as the target again. The aligned source refines the real one, so it serves for proofs only.
    fn align(&mut self, w: &mut World<'t>, here: &Here, computed: &Computed, value: &mut Value) {
        let Some(name) = computed.name.filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit())) else { return };
        let (key, ty) = ((name.clone(), computed.trips.to_vec()), &computed.inst.ty);
        if self.side == Side::Tgt {
            self.ledger.named.insert(key, (ty.clone(), value.clone()));
            return;
        }
        let found = self
            .ledger
            .named
            .get(&key)
            .filter(|(other, theirs)| other == ty && theirs.len() == value.len() && theirs != value);
        let (Some((_, theirs)), Some(aligner)) = (found, &mut self.aligner) else { return };
        let scalars = value.iter().copied().zip(theirs.iter().copied()).collect_vec();
        // The objects behind a pointer are each side's own.
        let mut provenances = scalars.iter().map(|(ours, theirs)| (ours.provenance, theirs.provenance));
        if provenances.all(|(ours, theirs)| ours == theirs || w.origins(ours) == w.origins(theirs))
            && aligner(w, here.undefined, here.guard, &scalars)
        {
            value.clone_from(theirs);
        }
    }
}

impl<'t> Guide<'t> for SideGuide<'_, 't> {
    fn choose(&mut self, w: &mut World<'t>, here: &Here, wish: Wish) -> Term {
        // A target that wishes for nothing gives the IEEE results, which its flags always allow.
        let is_of_floats = matches!(wish.kind, Choice::Nan | Choice::ZeroSign | Choice::Other);
        if self.side == Side::Tgt && self.matching.strict.is_some() && is_of_floats {
            return w.t.zero(wish.width);
        }
        self.choices.choose(w, self.side, here, wish)
    }

    fn fix(&mut self, w: &mut World<'t>, here: &Here, number: u32, variable: Term) -> Term {
        self.choices.fix(w, self.side, here, number, variable)
    }

    fn key(&mut self, w: &mut World<'t>, here: &Here, call: PureCall) -> Key {
        self.ledger.keys.key(w, self.choices, self.side, here, call)
    }

    fn calls(&mut self, w: &mut World<'t>, callee: Option<&Name>, key: Term, args: &[Value]) {
        super::script::answer(w, &mut self.script, callee, key, args);
    }

    fn place(&self, slot: &str) -> Placement {
        let is_source = self.side == Side::Src;
        Placement {
            slot: self.matching.slots.get(slot).filter(|_| is_source).map_or(slot, String::as_str).into(),
            is_chosen: is_source && self.matching.free_addresses.contains(slot),
        }
    }

    /// The source has to be ready for that only where the target is.
    fn exposes(&mut self, object: ObjectId) -> bool {
        self.ledger.exposed.extend((self.side == Side::Tgt).then_some(object));
        self.ledger.exposed.contains(&object)
    }

    /// Allocations are matched by a guess. So if one of the target's fails, any of the source's may be its like.
    fn refuses(&mut self, w: &mut World<'t>, here: &Here, answer: Term) -> Term {
        let t = w.t;
        if self.side == Side::Tgt {
            self.ledger.refusals.push(t.and(here.guard, answer));
            return answer;
        }
        let choice = self.choices.own(w, &format!("refusal.{}", here.site), 1);
        if w.setup.free_choices { t.and(t.any(self.ledger.refusals.iter().copied()), choice) } else { answer }
    }

    fn link(&self, index: usize) -> Result<Linked, Unsupported> {
        self.pair.link(self.side, index)
    }

    fn outline(&self, index: usize) -> Option<Rc<LoopOutline>> {
        self.matching.outline.as_ref()?.of_loop(self.side, index, &self.ledger.arrivals).map(Rc::new)
    }

    fn takes(&self, latitude: Latitude) -> bool {
        match latitude {
            // A counterexample must not rest on their not being poison.
            Latitude::MorePoison => self.side == Side::Src && self.is_replay,
            // The target's promises are compared with the source's instead.
            Latitude::TrustInvariants => self.side == Side::Src,
            // The target's callee cannot break those without breaking an attribute.
            Latitude::TrustImplications => self.side == Side::Src,
            // The source would have to make them for ever to match a target that does not end.
            Latitude::RepeatChoices => self.side == Side::Tgt,
            Latitude::LeaveInexact => self.matching.opens_inexact,
            Latitude::PoisonInexact => self.matching.opens_inexact && self.side == Side::Src,
        }
    }

    fn is_strict_in(&self, condition: Term) -> bool {
        self.side == Side::Tgt && self.matching.branched_on.contains(&condition)
    }

    fn reviews(&self) -> bool {
        self.matching.aligned || self.arithmetic.is_some() || self.matching.opens_inexact
    }

    fn review(&mut self, w: &mut World<'t>, here: &Here, computed: Computed, value: &mut Value) {
        if self.matching.strict.is_some() && !w.setup.free_choices {
            self.ledger.survey.note(w.t, self.side, here, &computed, value);
        }
        let inexact = if self.matching.opens_inexact { self.inexact(w.t, here, &computed) } else { Term::FALSE };
        if inexact != Term::FALSE {
            self.open(w, here, (computed.inst.op.flags(), inexact), value);
        }
        if let Some((expressions, operations)) = &mut self.arithmetic {
            let (side, choices, Ledger { offers, spellings, .. }) = (self.side, &*self.choices, &mut *self.ledger);
            for (expressions, offers, divides) in
                itertools::izip!(expressions, offers, [false, true]).filter(|_| self.pair.reassociates)
            {
                Reassociation { w, side, here, choices, expressions, offers, divides }.review(&computed, value);
            }
            Respelling { t: w.t, side, here, choices, operations, spellings }.review(&computed, value);
        }
        if self.matching.aligned {
            self.align(w, here, &computed, value);
        }
    }
}
