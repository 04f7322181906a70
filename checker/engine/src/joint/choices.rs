//! The choices of the two sides: a symbol for each of the target's, and for each of the source's the target's like it.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_semantics::step::Choice;
use tv_semantics::{Here, Lanes, Owner, Wish, World, mark};
use tv_term::{Bias, Model, Term};

use crate::outcome::Side;

#[derive(Default)]
pub(crate) struct Choices {
    /// Each free choice of the source, with the term that is the first guess for it.
    pub source: Vec<(Term, Term)>,
    /// The source makes a choice, free or guessed.
    pub source_chooses: bool,
    /// How many of the source's choices are made once, rather than anew at each use of their result.
    pub lasting: u32,
    pub target: Vec<Term>,
    /// The uses of undef that the target has turned into choices, as `freeze` does, once for each time.
    pub(super) fixed: Vec<Term>,
    /// The target's choices that are made anew at each use.
    pub(super) renewed: FxHashSet<Term>,
    /// The target makes one set of choices only.
    pub(super) is_fixed: bool,
    target_names: Vec<String>,
    /// The target's choices by kind and width, and also by key.
    made: FxHashMap<(Choice, u32, Option<Term>), Made>,
    /// The target's choices that are made anew in each step of a class of loops.
    classes: FxHashMap<Term, usize>,
}

/// The target's choices of one kind, and how many of them the source has been given.
#[derive(Default)]
struct Made {
    terms: Vec<Term>,
    taken: usize,
}

impl Made {
    /// The next; the last, once each has been taken.
    fn take(&mut self) -> Option<Term> {
        self.taken += 1;
        self.terms.get(self.taken - 1).or(self.terms.last()).copied()
    }
}

impl Choices {
    pub(super) fn choose(&mut self, w: &mut World, side: Side, here: &Here, wish: Wish) -> Term {
        let Wish { kind, number, width, .. } = wish;
        let family = if kind == Choice::Freeze { "freeze" } else { "choice" };
        let name = format!("{family}.{side:?}.{}#{number}:{width}", here.site);
        w.symbols.limit(&name, here.lifespan);
        // Which other choices an instruction makes depends on what is known of its operands.
        if kind != Choice::Freeze {
            w.symbols.leave_open(&name);
        }
        match side {
            Side::Src => self.guess(w, &name, here, wish),
            Side::Tgt => self.make(w, name, here, wish),
        }
    }

    fn make(
        &mut self,
        w: &mut World,
        name: String,
        here: &Here,
        Wish { kind, width, key, is_renewed, .. }: Wish,
    ) -> Term {
        let choice = match width {
            1 if self.is_fixed => Term::FALSE,
            _ if self.is_fixed => w.t.ones(width),
            _ => w.open(&name, width, Bias::Edge, 0),
        };
        self.renewed.extend(is_renewed.then_some(choice));
        if !self.is_fixed {
            for key in [Some(key), None] {
                self.made.entry((kind, width, key)).or_default().terms.push(choice);
            }
            self.target.push(choice);
            self.target_names.push(name);
            self.note_in_step(choice, here);
        }
        choice
    }

    fn guess(
        &mut self,
        w: &mut World,
        name: &str,
        here: &Here,
        Wish { kind, width, key, is_renewed, .. }: Wish,
    ) -> Term {
        let [same_key, same_kind] = [Some(key), None].map(|key| self.copy((kind, width, key), here));
        let guess = same_key.or(same_kind).unwrap_or(w.t.zero(width));
        self.source_chooses = true;
        self.lasting += u32::from(!is_renewed);
        // Beside other threads an exchange fails just where the target's does. Were that free, the source could match
        // anything by failing until a loop is past its bound.
        if kind == Choice::SpuriousFailure && w.setup.threads { guess } else { self.free(w, name, guess) }
    }

    /// A choice of the source that the target has nothing like. It is first guessed to be zero.
    pub(super) fn own(&mut self, w: &mut World, name: &str, width: u32) -> Term {
        (self.source_chooses, self.lasting) = (true, self.lasting + 1);
        self.free(w, name, w.t.zero(width))
    }

    /// A variable for a choice of the source, if its choices are free. Each lane makes its own.
    fn free(&mut self, w: &mut World, name: &str, guess: Term) -> Term {
        let width = w.t.width(guess);
        if !w.setup.free_choices {
            return guess;
        }
        if w.setup.lanes == Lanes::One {
            let choice = w.t.var(name, width, Bias::Edge, mark::CHOSEN);
            self.source.push((choice, guess));
            return choice;
        }
        let choice = w.symbol(Owner::Lane, name, &[], width, Bias::Edge, mark::CHOSEN);
        let lanes = Some(w.listed_lanes()).filter(|lanes| !lanes.is_empty());
        for lane in lanes.unwrap_or_else(|| vec![w.own_lane()]) {
            self.source.push((w.in_lane(choice, lane), w.in_lane(guess, lane)));
        }
        choice
    }

    /// The value that a use of undef has from now on.
    pub(super) fn fix(&mut self, w: &mut World, side: Side, here: &Here, number: u32, variable: Term) -> Term {
        let (t, width) = (w.t, w.t.width(variable));
        let wish = Wish { kind: Choice::Other, number, width, key: variable, is_renewed: false };
        self.fixed.extend((side == Side::Tgt).then_some(variable));
        match (w.undef_origin(variable).1, side) {
            (Some(base), _) => t.xor(base, self.choose(w, side, here, wish)),
            (None, Side::Tgt) => self.choose(w, side, here, wish),
            // Of an opaque set the source knows only the members that the target has picked.
            (None, Side::Src) => self.copy((Choice::Other, width, Some(variable)), here).unwrap_or(t.zero(width)),
        }
    }

    fn copy(&mut self, like: (Choice, u32, Option<Term>), here: &Here) -> Option<Term> {
        self.made.get_mut(&like)?.take().filter(|&choice| self.may_copy(choice, here))
    }

    pub(super) fn note_in_step(&mut self, choice: Term, here: &Here) {
        self.classes.extend(here.open.map(|class| (choice, class)));
    }

    /// Whether the source may copy a choice of the target. One choice before a loop cannot match one in each trip.
    pub(super) fn may_copy(&self, choice: Term, here: &Here) -> bool {
        self.classes.get(&choice).is_none_or(|class| here.entered.contains(class))
    }

    /// What a model says of the target's choices.
    pub fn of_target(&self, model: &Model) -> Model {
        let mut part = Model::default();
        for name in &self.target_names {
            model.entries(name).for_each(|(key, value)| part.set(name, key, value.clone()));
        }
        part
    }
}
