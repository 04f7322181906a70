//! Lanes: the copies of a function that a GPU runs together, and the operations through which they communicate.
//!
//! The executor runs one lane, whose identity is a variable. Whatever may differ between lanes is a function of that
//! variable, so what another lane computes is the same term with another lane in its place ([`World::in_lane`]). The
//! executor keeps the trips of a loop apart and merges paths where they meet, so the lanes that execute an operation
//! together under maximal reconvergence are those for which its guard holds. A convergence token is a value that names
//! the trips and the anchor that it comes from, and parts the lanes further.
//!
//! A lane that does not return from a call has exited, and is missing from later lane sets. An anchor groups some of the
//! lanes that reach it together, and all lanes lay out their private memory alike.

pub(crate) mod sets;
pub(crate) mod targets;

use rustc_hash::FxHashMap;
use tv_term::{Bias, Term};

use self::targets::Target;
use crate::assumption::Assumption;
use crate::step::At;
use crate::value::Scalar;
use crate::world::environment::Environment;
use crate::world::symbols::Owner;
use crate::world::{STALLS, World, mark};

/// Which lanes are active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// One lane, of any number.
    One,
    /// Exactly this many, of any distinct numbers. Every run of this model is a real one.
    Few {
        count: u32,
        /// A convergent intrinsic that is in no table may be any function of its lanes.
        opaque_intrinsics: bool,
    },
    /// Any lanes. Every real run is a run of this model.
    Any {
        /// A value from a lane that differs for each reader is spelt out, which doubles its term.
        follow_reads: bool,
    },
}

/// One execution of a convergent operation among [`Lanes::Few`].
#[derive(Clone, Debug)]
pub struct Meeting {
    /// The [`Subject::id`] of the function that made it.
    pub subject: usize,
    pub at: At,
    pub guard: Term,
    pub callee: String,
    /// Whether each lane is in the running lane's set.
    pub members: Vec<Term>,
    pub is_barrier: bool,
}

/// One atomic write of the running lane among [`Lanes::Few`].
#[derive(Clone, Copy)]
pub(crate) struct AtomicWrite {
    pub subject: usize,
    pub step: u32,
    pub guard: Term,
    pub address: Term,
    pub value: Scalar,
}

/// What the runs in one world share about their lanes.
pub(crate) struct Wave {
    pub target: &'static Target,
    /// How many lanes a wave has, if the function says.
    pub known_size: Option<u32>,
    /// Some global has an instance for each lane.
    thread_locals: bool,
    /// Each term in another lane, or with no call stalling.
    images: FxHashMap<(Option<Term>, Term), Term>,
    sets: sets::Sets,
    pub meetings: Vec<Meeting>,
    pub atomic_writes: Vec<AtomicWrite>,
    /// How many operations have depended on other lanes.
    pub exchanges: u32,
}

impl Wave {
    pub fn new(env: &Environment, lanes: Lanes) -> Wave {
        let unit = env.declared;
        let target = Target::of(unit.module);

        Wave {
            target,
            known_size: (target.wave_size)(&unit.function.attrs),
            thread_locals: lanes != Lanes::One && unit.module.globals.iter().any(|global| global.is_thread_local()),
            images: FxHashMap::default(),
            sets: sets::Sets::default(),
            meetings: Vec::new(),
            atomic_writes: Vec::new(),
            exchanges: 0,
        }
    }
}

impl World<'_> {
    /// The width of a mask of lanes.
    pub fn wave_size(&self) -> u32 {
        self.wave.known_size.unwrap_or(64)
    }

    pub(crate) fn lane_bits(&self) -> u32 {
        self.wave_size().ilog2()
    }

    /// The lane that is being run: its number among [`Lanes::Any`], otherwise its index.
    pub fn own_lane(&self) -> Term {
        let (t, width) = (self.t, self.lane_bits());
        match self.setup.lanes {
            Lanes::One => t.zero(width),
            // Free choices must suit every lane, so the lane is picked after them.
            Lanes::Few { .. } if self.setup.free_choices => {
                t.var("probe.lane", width, Bias::Small, mark::LANE | mark::PROBE)
            }
            _ => t.var("wave.own", width, Bias::Zero, mark::LANE),
        }
    }

    /// The active lanes, if they can be listed.
    pub fn listed_lanes(&self) -> Vec<Term> {
        let count = match self.setup.lanes {
            Lanes::One => 1,
            Lanes::Few { count, .. } => count.min(self.wave_size()),
            Lanes::Any { .. } => 0,
        };
        (0..count).map(|index| self.t.int(self.lane_bits(), index.into())).collect()
    }

    /// Whether the lanes are listed, and are all that a wave has. Each one's index is then its number.
    pub fn is_whole_wave(&self) -> bool {
        matches!(self.setup.lanes, Lanes::Few { count, .. } if count >= self.wave_size())
    }

    pub fn has_atomic_writes(&self) -> bool {
        !self.wave.atomic_writes.is_empty()
    }

    /// Whether a lane makes a write, and at this address.
    pub(crate) fn writes_at(&mut self, write: &AtomicWrite, lane: Term, address: Term) -> Term {
        let (guard, own) = (self.in_lane(write.guard, lane), self.in_lane(write.address, lane));
        self.t.and(guard, self.t.eq(own, address))
    }

    /// A lane's place in its wave.
    pub fn lane_number(&self, lane: Term) -> Term {
        match self.setup.lanes {
            Lanes::Any { .. } => lane,
            _ if self.is_whole_wave() => lane,
            _ => self.t.xor(lane, self.common("wave.number", &[lane], self.lane_bits(), Bias::Zero)),
        }
    }

    /// The convergent operations that have been executed among [`Lanes::Few`].
    pub fn meetings(&self) -> &[Meeting] {
        &self.wave.meetings
    }

    pub fn varies(&self, term: Term) -> bool {
        self.t.marks(term) & mark::LANE != 0
    }

    /// What a term is in another lane.
    pub fn in_lane(&mut self, term: Term, lane: Term) -> Term {
        if lane == self.own_lane() { term } else { self.rebuilt(term, Some(lane)) }
    }

    pub fn scalar_in_lane(&mut self, scalar: Scalar, lane: Term) -> Scalar {
        scalar.map(|term| self.in_lane(term, lane))
    }

    /// A term as the other lanes see it. If lanes do not exit, the others wait, so it is as if every call returned.
    fn unstalled(&mut self, term: Term) -> Term {
        if self.assumes(Assumption::NoLaneExits) { self.rebuilt(term, None) } else { term }
    }

    pub fn is_stall(&self, term: Term) -> bool {
        self.t.as_apply(term).is_some_and(|(symbol, _)| Some(symbol) == self.t.symbol_named(STALLS))
    }

    fn rebuilt(&mut self, root: Term, lane: Option<Term>) -> Term {
        let (t, own) = (self.t, self.own_lane());
        let image = |w: &World, term: Term| w.wave.images.get(&(lane, term)).copied().unwrap_or(term);
        for term in t.reachable(&[root], |term| self.varies(term) && !self.wave.images.contains_key(&(lane, term))) {
            let old = t.children(term);
            let new: tv_term::Args = old.iter().map(|&child| image(self, child)).collect();
            let rebuilt = match lane {
                Some(lane) if term == own => lane,
                None if self.is_stall(term) => Term::FALSE,
                _ if new == old => term,
                _ => t.build(t.op(term), t.width(term), &new),
            };
            self.wave.images.insert((lane, term), rebuilt);
        }
        image(self, root)
    }

    /// Whether a flat address is in each lane's own memory.
    fn is_private(&self, address: Term) -> Term {
        match self.wave.target.private_space {
            _ if self.wave.thread_locals => Term::TRUE,
            // A kernel's caller has no private memory to point to.
            Some(space) if !self.is_kernel() => self.lies_in(space, address),
            _ => Term::FALSE,
        }
    }

    pub(crate) fn is_kernel(&self) -> bool {
        let convention = self.env.declared.function.convention.as_deref();
        matches!(convention, Some("amdgpu_kernel" | "ptx_kernel" | "spir_kernel"))
    }

    /// Whether all lanes get the same value for a parameter.
    pub fn is_uniform_parameter(&self, index: usize) -> bool {
        let attrs = &self.env.declared.function.params[index].attrs;
        self.is_kernel() || self.wave.target.uniform_inreg && attrs.has("inreg")
    }

    /// The unknown called `name` as the running lane sees it, when there are other lanes.
    pub(crate) fn lane_unknown(
        &self,
        owner: Owner,
        name: &str,
        args: &[Term],
        width: u32,
        bias: Bias,
        marks: u8,
    ) -> Term {
        let (t, own) = (self.t, self.own_lane());
        let apply = |name: &str, lane: Option<Term>| {
            let args: Vec<Term> = lane.into_iter().chain(args.iter().copied()).collect();
            t.apply(t.symbol(name, width, bias, marks), &args)
        };

        let few = matches!(self.setup.lanes, Lanes::Few { .. });
        if owner == Owner::Group || matches!(owner, Owner::Parameter(index) if self.is_uniform_parameter(index)) {
            return apply(name, None);
        }
        // Lanes may read different things after a call, but only by racing.
        if let Some(&address) = args.last().filter(|_| owner == Owner::Memory || few && owner == Owner::Callee) {
            return apply(name, Some(t.ite(self.is_private(address), own, t.zero(self.lane_bits()))));
        }
        if marks == 0 || !self.setup.free_choices {
            return apply(name, Some(own));
        }
        // The checker quantifies over variables, not functions.
        let each = self.listed_lanes().into_iter().enumerate();
        let each = each.map(|(index, lane)| (t.eq(own, lane), apply(&format!("{name}/{index}"), None)));
        let chosen = each.rev().reduce(|(_, rest), (here, variable)| (here, t.ite(here, variable, rest)));
        chosen.map_or_else(|| apply(name, None), |(_, chosen)| chosen)
    }
}
