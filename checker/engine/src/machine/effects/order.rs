//! Compares the effects that the two sides have along one path.

use itertools::Itertools;

use super::effect::Effect;

/// How the target's effects differ from the source's.
pub(super) enum Difference<'a> {
    /// The events at one position do not match, or only one side has one there.
    Event { src: Option<&'a Effect>, tgt: Option<&'a Effect> },
    /// A plain access has passed `barrier`, an event of the target.
    Crossing { src: &'a Effect, tgt: &'a Effect, barrier: &'a Effect, downwards: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// Either side may go on.
    Open,
    /// Nothing more will be compared with these effects.
    Complete,
}

/// The effects of each side since the two last agreed.
pub(super) struct Window<'a> {
    events: [Vec<&'a Effect>; 2],
    /// Each plain access, with the number of events before it.
    plain: [Vec<(&'a Effect, usize)>; 2],
}

impl<'a> Window<'a> {
    pub fn new(effects: [impl Iterator<Item = &'a Effect>; 2]) -> Window<'a> {
        let mut window = Window { events: Default::default(), plain: Default::default() };
        for (side, effects) in effects.into_iter().enumerate() {
            for effect in effects {
                match effect.is_event() {
                    true => window.events[side].push(effect),
                    false => window.plain[side].push((effect, window.events[side].len())),
                }
            }
        }
        window
    }

    pub fn has_as_many_events(&self) -> bool {
        self.events[0].len() == self.events[1].len()
    }

    /// Whether neither side is ahead of the other.
    pub fn is_level(&self) -> bool {
        self.has_as_many_events()
            && self.plain.iter().map(|plain| plain.iter().map(|(a, _)| a.key()).counts()).all_equal()
    }

    pub fn difference(&self, progress: Progress) -> Option<Difference<'a>> {
        let [src, tgt] = &self.events;
        let compared = if progress == Progress::Complete { src.len().max(tgt.len()) } else { src.len().min(tgt.len()) };
        let mut pairs = (0..compared).map(|index| (src.get(index).copied(), tgt.get(index).copied()));
        if let Some((src, tgt)) = pairs.find(|(src, tgt)| !src.zip(*tgt).is_some_and(|(src, tgt)| tgt.stands_for(src)))
        {
            return Some(Difference::Event { src, tgt });
        }
        if !self.has_as_many_events() {
            return None;
        }
        let [originals, moved] =
            self.plain.each_ref().map(|plain| plain.iter().copied().into_group_map_by(|(a, _)| a.key()));
        let keys = self.plain[1].iter().map(|(access, _)| access.key()).unique();
        keys.into_iter().find_map(|key| {
            let (originals, moved) = (originals.get(&key)?, &moved[&key]);
            if originals.len() == moved.len() {
                return originals.iter().zip(moved).find_map(|(&from, &to)| self.crossing(from, to));
            }
            // Accesses were dropped or repeated: each of the target's must be able to come from some original.
            let stranded =
                |&to| originals.iter().map(|&from| self.crossing(from, to)).reduce(|first, next| next.and(first))?;
            moved.iter().filter(|_| progress == Progress::Complete).find_map(stranded)
        })
    }

    /// An access may move below an acquire and above a release, and not the other way.
    fn crossing(&self, (src, from): (&'a Effect, usize), (tgt, to): (&'a Effect, usize)) -> Option<Difference<'a>> {
        let downwards = from < to;
        let stops = |&index: &usize| {
            if downwards { self.events[0][index].releases() } else { self.events[0][index].acquires() }
        };
        let barrier = (from.min(to)..from.max(to)).find(stops)?;
        Some(Difference::Crossing { src, tgt, barrier: self.events[1][barrier], downwards })
    }
}
