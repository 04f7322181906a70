//! What the instructions of a machine function do to memory, as their memory operands say.

use std::fmt;

use itertools::Itertools;
use tv_parser::ir::{Atomic, BlockId, Name, Ordering, Span};
use tv_parser::mir::{MachineFunction, MachineInst, MachineModule, MemoryOperand};
use tv_parser::{Cfg, DataLayout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Load,
    Store,
    Update,
    Fence,
}

#[derive(Clone, Debug)]
pub(super) struct Effect {
    pub kind: Kind,
    pub volatile: bool,
    pub atomic: Option<Atomic>,
    failure: Option<Ordering>,
    pub bytes: Option<u64>,
    address_space: u32,
    pub location: Option<Name>,
    pub span: Span,
}

/// The blocks of one side.
pub(super) struct Graph {
    pub blocks: Vec<Block>,
}

pub(super) struct Block {
    pub name: String,
    /// What the same block is known by on the other side: its IR block, and which of that one's it is.
    pub identity: (Name, usize),
    pub effects: Vec<Effect>,
    pub successors: Vec<usize>,
    /// Of the last instruction.
    pub end: Span,
}

impl Graph {
    pub fn of(module: &MachineModule, function: &MachineFunction) -> Graph {
        let layout = DataLayout::of(&module.ir);
        let successors = function.successors();
        let cfg = Cfg::from_successors(
            successors.iter().map(|to| to.iter().map(|&to| BlockId(to as u32)).collect()).collect(),
        );
        let mut counts = rustc_hash::FxHashMap::default();
        let blocks = function.blocks.iter().zip(successors).zip(0..).map(|((block, successors), index)| {
            let count = counts.entry(&block.origin).or_insert(0);
            *count += usize::from(cfg.is_reachable(BlockId(index)));
            Block {
                name: format!("bb.{}", block.number),
                identity: (block.origin.clone(), *count),
                effects: block.insts.iter().flat_map(|inst| effects(module, &layout, inst)).collect(),
                successors,
                end: block.insts.last().map_or(block.span, |last| last.span),
            }
        });
        Graph { blocks: blocks.collect() }
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.blocks.iter().flat_map(|block| &block.effects)
    }
}

fn effects(module: &MachineModule, layout: &DataLayout, inst: &MachineInst) -> Vec<Effect> {
    let access = |memory: &MemoryOperand| Effect {
        kind: match (memory.loads, memory.stores) {
            (true, true) => Kind::Update,
            (true, false) => Kind::Load,
            (false, _) => Kind::Store,
        },
        volatile: memory.volatile,
        atomic: memory.ordering.map(|ordering| Atomic { ordering, scope: memory.scope.clone() }),
        failure: memory.failure,
        bytes: memory.ty.as_ref().map(|ty| layout.store_size(ty)),
        address_space: memory.address_space,
        location: memory.location.clone(),
        span: inst.span,
    };
    if let Some(atomic) = module.scopes.fence(inst) {
        return vec![Effect { kind: Kind::Fence, atomic: Some(atomic), ..access(&MemoryOperand::default()) }];
    }
    // What never changes may be read at any time. An instruction that reads and writes reads first.
    let matters = |memory: &&MemoryOperand| !memory.invariant || memory.volatile || memory.ordering.is_some();
    inst.memory.iter().filter(matters).sorted_by_key(|memory| memory.stores).map(access).collect()
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

fn is_at_least(strong: Ordering, weak: Ordering) -> bool {
    let rank = |ordering| {
        [ordering != Ordering::Unordered, acquires(ordering), releases(ordering), ordering == Ordering::SeqCst]
    };
    rank(strong).into_iter().zip(rank(weak)).all(|(has, needs)| has || !needs)
}

impl Effect {
    /// Whether it must be matched one to one. An `unordered` load, like a plain one, may be dropped or repeated.
    pub fn is_event(&self) -> bool {
        self.volatile
            || self.ordering().is_some_and(|ordering| ordering != Ordering::Unordered || self.kind != Kind::Load)
    }

    fn ordering(&self) -> Option<Ordering> {
        self.atomic.as_ref().map(|atomic| atomic.ordering)
    }

    pub fn acquires(&self) -> bool {
        self.kind != Kind::Store && self.ordering().into_iter().chain(self.failure).any(acquires)
    }

    pub fn releases(&self) -> bool {
        self.kind != Kind::Load && self.ordering().is_some_and(releases)
    }

    /// What tells a plain access from others.
    pub fn key(&self) -> (Kind, Option<Name>) {
        (self.kind, self.location.clone())
    }

    /// Whether this event of the target does all that the source's does.
    pub fn stands_for(&self, src: &Effect) -> bool {
        let same_place = self.location.is_none() || src.location.is_none() || self.location == src.location;
        let as_strong = match (&self.atomic, &src.atomic) {
            (_, None) => true,
            (None, _) => false,
            // Within one thread, any fence will do.
            (Some(_), Some(weak)) if self.kind == Kind::Fence && weak.scope.as_deref() == Some("singlethread") => true,
            (Some(strong), Some(weak)) => {
                is_at_least(strong.ordering, weak.ordering) && reaches(&strong.scope, &weak.scope)
            }
        };
        let fails_as_strong = self.failure.zip(src.failure).is_none_or(|(strong, weak)| is_at_least(strong, weak));
        (self.kind, self.volatile, self.bytes, self.address_space)
            == (src.kind, src.volatile, src.bytes, src.address_space)
            && same_place
            && as_strong
            && fails_as_strong
    }
}

/// Whether scope `wide` takes in every thread of scope `narrow`.
fn reaches(wide: &Option<Name>, narrow: &Option<Name>) -> bool {
    const NESTED: [&str; 5] = ["singlethread", "wavefront", "workgroup", "cluster", "agent"];
    let level = |scope: &Option<Name>| NESTED.iter().position(|name| Some(*name) == scope.as_deref());
    wide.is_none() || wide == narrow || level(wide).zip(level(narrow)).is_some_and(|(wide, narrow)| wide >= narrow)
}

impl fmt::Display for Effect {
    /// `volatile load of 4 bytes at %ir.p`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            Kind::Load => "load",
            Kind::Store => "store",
            Kind::Update => "read-modify-write",
            Kind::Fence => "fence",
        };
        let manner =
            self.volatile.then_some("volatile").into_iter().chain(self.ordering().map(Ordering::keyword)).join(" ");
        write!(f, "{} {kind}", if manner.is_empty() { "plain" } else { &manner })?;
        self.bytes.iter().try_for_each(|bytes| write!(f, " of {bytes} byte{}", if *bytes == 1 { "" } else { "s" }))?;
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))?;
        self.atomic.iter().flat_map(|atomic| &atomic.scope).try_for_each(|scope| write!(f, " in scope \"{scope}\""))
    }
}
