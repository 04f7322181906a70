//! What each target's intrinsics mean, from AMDGPUUsage, NVPTXUsage and the PTX ISA. A new one is a row in a table.

use tv_parser::ir::{Attributes, Call, Metadata, Module, Value as Written};

use crate::annotations::calls::is;
use crate::ops;
use crate::world::environment::Environment;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A coordinate of the work-item in its group, below a bound.
    WorkItem {
        axis: usize,
        below: u64,
    },
    /// A value of the launch, the same for all lanes; an integer lies in this range.
    Launch(u64, u64),
    LaneNumber,
    WaveSize,
    /// The lanes below the running one, that one, and those above.
    LaneMask([bool; 3]),
    /// Counts the lanes below the running one in a 32-bit mask that starts at this lane.
    CountBelow(u32),
    /// The running lane's bit of a mask.
    OwnBit,
    Token(Token),
    /// The lane set.
    Members,
    /// The lanes in which a comparison holds.
    Compare,
    /// If `masked`, the first argument says which lanes take part.
    Vote {
        kind: Vote,
        masked: bool,
    },
    ReadFirst,
    ReadLane,
    WriteLane,
    /// Reads the lane at a byte address.
    Permute,
    SwapHalves,
    Shuffle {
        mode: Shuffle,
        masked: bool,
    },
    Barrier,
    /// An unknown function of the lane set that writes nothing.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token {
    Entry,
    Anchor,
    Loop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vote {
    Ballot,
    Any,
    All,
    Same,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

pub(crate) struct Target {
    /// By name without `llvm.` and the overloaded types. The first row that fits counts.
    intrinsics: &'static [(&'static str, Meaning)],
    pub wave_size: fn(&Attributes) -> Option<u32>,
    pub private_space: Option<u32>,
    /// An `inreg` parameter is the same in all lanes.
    pub uniform_inreg: bool,
}

const ANY: Meaning = Meaning::Launch(0, u64::MAX);

#[rustfmt::skip]
const AMDGPU: Target = Target {
    wave_size: amdgpu_wave_size,
    private_space: Some(5),
    uniform_inreg: true,
    intrinsics: &[
        ("amdgcn.workitem.id.x", Meaning::WorkItem { axis: 0, below: 1024 }),
        ("amdgcn.workitem.id.y", Meaning::WorkItem { axis: 1, below: 1024 }),
        ("amdgcn.workitem.id.z", Meaning::WorkItem { axis: 2, below: 1024 }),
        ("amdgcn.workgroup.id", ANY),
        ("amdgcn.dispatch.id", ANY),
        ("amdgcn.dispatch.ptr", ANY),
        ("amdgcn.implicitarg.ptr", ANY),
        ("amdgcn.kernarg.segment.ptr", ANY),
("amdgcn.queue.ptr", ANY),
        ("amdgcn.wavefrontsize", Meaning::WaveSize),
        ("amdgcn.mbcnt.lo", Meaning::CountBelow(0)),
        ("amdgcn.mbcnt.hi", Meaning::CountBelow(32)),
        ("amdgcn.inverse.ballot", Meaning::OwnBit),
        ("amdgcn.ballot", Meaning::Vote { kind: Vote::Ballot, masked: false }),
        ("amdgcn.icmp", Meaning::Compare),
        ("amdgcn.readfirstlane", Meaning::ReadFirst),
        ("amdgcn.readlane", Meaning::ReadLane),
        ("amdgcn.writelane", Meaning::WriteLane),
        ("amdgcn.ds.bpermute", Meaning::Permute),
        ("amdgcn.permlane64", Meaning::SwapHalves),
        ("amdgcn.s.barrier", Meaning::Barrier),
        ("amdgcn.live.mask", Meaning::Opaque),
    ],
};

#[rustfmt::skip]
const NVPTX: Target = Target {
    wave_size: |_| Some(32),
    private_space: Some(5),
    uniform_inreg: false,
    intrinsics: &[
        ("nvvm.read.ptx.sreg.tid.x", Meaning::WorkItem { axis: 0, below: 1024 }),
        ("nvvm.read.ptx.sreg.tid.y", Meaning::WorkItem { axis: 1, below: 1024 }),
        ("nvvm.read.ptx.sreg.tid.z", Meaning::WorkItem { axis: 2, below: 64 }),
        ("nvvm.read.ptx.sreg.ntid.x", Meaning::Launch(1, 1024)),
        ("nvvm.read.ptx.sreg.ntid.y", Meaning::Launch(1, 1024)),
        ("nvvm.read.ptx.sreg.ntid.z", Meaning::Launch(1, 64)),
        ("nvvm.read.ptx.sreg.ctaid.x", Meaning::Launch(0, 0x7fff_fffe)),
        ("nvvm.read.ptx.sreg.ctaid.y", Meaning::Launch(0, 0xfffe)),
        ("nvvm.read.ptx.sreg.ctaid.z", Meaning::Launch(0, 0xfffe)),
        ("nvvm.read.ptx.sreg.nctaid.x", Meaning::Launch(1, 0x7fff_ffff)),
        ("nvvm.read.ptx.sreg.nctaid.y", Meaning::Launch(1, 0xffff)),
        ("nvvm.read.ptx.sreg.nctaid.z", Meaning::Launch(1, 0xffff)),
        ("nvvm.read.ptx.sreg.laneid", Meaning::LaneNumber),
        ("nvvm.read.ptx.sreg.warpsize", Meaning::WaveSize),
        ("nvvm.read.ptx.sreg.lanemask.lt", Meaning::LaneMask([true, false, false])),
        ("nvvm.read.ptx.sreg.lanemask.le", Meaning::LaneMask([true, true, false])),
        ("nvvm.read.ptx.sreg.lanemask.eq", Meaning::LaneMask([false, true, false])),
        ("nvvm.read.ptx.sreg.lanemask.ge", Meaning::LaneMask([false, true, true])),
        ("nvvm.read.ptx.sreg.lanemask.gt", Meaning::LaneMask([false, false, true])),
        ("nvvm.activemask", Meaning::Members),
        ("nvvm.vote.ballot.sync", Meaning::Vote { kind: Vote::Ballot, masked: true }),
        ("nvvm.vote.any.sync", Meaning::Vote { kind: Vote::Any, masked: true }),
        ("nvvm.vote.all.sync", Meaning::Vote { kind: Vote::All, masked: true }),
        ("nvvm.vote.uni.sync", Meaning::Vote { kind: Vote::Same, masked: true }),
        ("nvvm.vote.ballot", Meaning::Vote { kind: Vote::Ballot, masked: false }),
        ("nvvm.vote.any", Meaning::Vote { kind: Vote::Any, masked: false }),
        ("nvvm.vote.all", Meaning::Vote { kind: Vote::All, masked: false }),
        ("nvvm.vote.uni", Meaning::Vote { kind: Vote::Same, masked: false }),
        ("nvvm.shfl.sync.up", Meaning::Shuffle { mode: Shuffle::Up, masked: true }),
        ("nvvm.shfl.sync.down", Meaning::Shuffle { mode: Shuffle::Down, masked: true }),
        ("nvvm.shfl.sync.bfly", Meaning::Shuffle { mode: Shuffle::Butterfly, masked: true }),
        ("nvvm.shfl.sync.idx", Meaning::Shuffle { mode: Shuffle::Index, masked: true }),
        ("nvvm.shfl.up", Meaning::Shuffle { mode: Shuffle::Up, masked: false }),
        ("nvvm.shfl.down", Meaning::Shuffle { mode: Shuffle::Down, masked: false }),
        ("nvvm.shfl.bfly", Meaning::Shuffle { mode: Shuffle::Butterfly, masked: false }),
        ("nvvm.shfl.idx", Meaning::Shuffle { mode: Shuffle::Index, masked: false }),
        ("nvvm.barrier0", Meaning::Barrier),
        ("nvvm.bar.sync", Meaning::Barrier),
        ("nvvm.barrier.sync", Meaning::Barrier),
        ("nvvm.barrier.cta.sync.all", Meaning::Barrier),
        ("nvvm.barrier.cta.sync.aligned.all", Meaning::Barrier),
        ("nvvm.bar.warp.sync", Meaning::Barrier),
    ],
};

const SPIR: Target = Target { wave_size: |_| None, private_space: Some(0), uniform_inreg: false, intrinsics: &[] };
const OTHER: Target = Target { private_space: None, ..SPIR };

const EVERY_TARGET: &[(&str, Meaning)] = &[
    ("experimental.convergence.entry", Meaning::Token(Token::Entry)),
    ("experimental.convergence.anchor", Meaning::Token(Token::Anchor)),
    ("experimental.convergence.loop", Meaning::Token(Token::Loop)),
];

/// How the names of other intrinsics begin that are convergent, whatever their declarations say.
#[rustfmt::skip]
const CONVERGENT: &[&str] = &[
    "amdgcn.cluster.load", "amdgcn.cooperative.atomic", "amdgcn.ds.append", "amdgcn.ds.bpermute", "amdgcn.ds.consume",
    "amdgcn.ds.gws", "amdgcn.ds.load.tr", "amdgcn.ds.permute", "amdgcn.ds.read.tr", "amdgcn.ds.swizzle", "amdgcn.fcmp",
    "amdgcn.global.load.tr", "amdgcn.iglp", "amdgcn.init.", "amdgcn.mfma", "amdgcn.mov.dpp", "amdgcn.permlane",
    "amdgcn.s.barrier", "amdgcn.s.bitreplicate", "amdgcn.s.cluster.barrier", "amdgcn.s.quadmask", "amdgcn.s.wqm",
    "amdgcn.sched.", "amdgcn.set.inactive", "amdgcn.smfmac", "amdgcn.strict.", "amdgcn.swmmac", "amdgcn.update.dpp",
    "amdgcn.wave.barrier", "amdgcn.wave.reduce", "amdgcn.wave.shuffle", "amdgcn.wmma", "amdgcn.wqm.vote", "amdgcn.wwm",
    "nvvm.bar.", "nvvm.barrier", "nvvm.elect", "nvvm.match.", "nvvm.mbarrier", "nvvm.redux", "nvvm.shfl", "nvvm.vote",
    "nvvm.wgmma",
];

fn amdgpu_wave_size(attrs: &Attributes) -> Option<u32> {
    let mut features = attrs.string("target-features").unwrap_or("").rsplit(',');
    let stated = features.find_map(|feature| feature.strip_prefix("+wavefrontsize")?.parse().ok());
    // The major version of `gfx1030` or `gfx10-3-generic` is 10; that of `gfx90a` or `gfx9-generic` is 9.
    let by_processor = || Some(if attrs.string("target-cpu")?.strip_prefix("gfx")?.starts_with('1') { 32 } else { 64 });
    stated.filter(|size| matches!(size, 32 | 64)).or_else(by_processor)
}

impl Target {
    pub fn of(module: &Module) -> &'static Target {
        let declares = |prefix: &str| module.functions.iter().any(|function| function.name.starts_with(prefix));
        match module.triple.as_deref().unwrap_or("").split('-').next().unwrap_or("") {
            "amdgcn" => &AMDGPU,
            "nvptx" | "nvptx64" => &NVPTX,
            "spir" | "spir64" | "spirv32" | "spirv64" => &SPIR,
            // Such a module's address spaces are unknown, but its intrinsics are not.
            "" if declares("llvm.amdgcn.") => &Target { private_space: None, ..AMDGPU },
            "" if declares("llvm.nvvm.") => &Target { private_space: None, ..NVPTX },
            _ => &OTHER,
        }
    }

    pub fn meaning(&self, module: &Module, call: &Call) -> Option<Meaning> {
        let name = call.callee_name().filter(|name| name.starts_with("llvm."))?;
        if self.uniform_inreg && exec_register(module, call).is_some() {
            return Some(Meaning::Members);
        }
        let (base, meaning) = self.intrinsics.iter().chain(EVERY_TARGET).find(|(base, _)| is(name, base))?;
        // A longer name is another intrinsic here: `s.barrier.wait`, `barrier0.popc`.
        let exact = matches!(meaning, Meaning::Barrier | Meaning::Permute);
        (!exact || name.len() == "llvm.".len() + base.len()).then_some(*meaning)
    }
}

/// The first lane of the part of AMDGPU's `exec` register that a call reads, if it reads one.
pub(crate) fn exec_register(module: &Module, call: &Call) -> Option<u32> {
    call.callee_name().filter(|name| is(name, "read_register") || is(name, "read_volatile_register"))?;
    let Written::Metadata(node) = &call.args.first()?.value else { return None };
    let [Metadata::String(register)] = module.tuple(node)? else { return None };
    match &**register {
        "exec" | "exec_lo" => Some(0),
        "exec_hi" => Some(32),
        _ => None,
    }
}

impl Meaning {
    pub fn is_convergent(self) -> bool {
        use Meaning::{CountBelow, LaneMask, LaneNumber, Launch, OwnBit, WaveSize, WorkItem};
        !matches!(self, WorkItem { .. } | Launch(..) | LaneNumber | WaveSize | LaneMask(_) | CountBelow(_) | OwnBit)
    }
}

/// Whether a call that is in no table depends on the lanes that make it.
pub(crate) fn is_marked_convergent(env: &Environment, call: &Call) -> bool {
    let is_known = |name: &str| {
        name.strip_prefix("llvm.").is_some_and(|name| CONVERGENT.iter().any(|family| name.starts_with(family)))
    };
    // It is `convergent` only so that passes leave it in its place.
    if call.callee_name().is_some_and(|name| is(name, "is.constant")) {
        return false;
    }
    call.callee_name().is_some_and(is_known)
        || call.callee_name().and_then(|name| env.convergent.get(name)).copied().unwrap_or(call.attrs.has("convergent"))
}

/// Whether what a call in `module` does depends on the other lanes.
pub fn communicates(env: &Environment, module: &Module, call: &Call) -> bool {
    meaning(env, module, call).map_or_else(|| is_marked_convergent(env, call), Meaning::is_convergent)
}

/// Whether a call only tells a lane about itself or its launch, with the same result each time.
pub fn tells_of_lane(env: &Environment, module: &Module, call: &Call) -> bool {
    meaning(env, module, call).is_some_and(|meaning| !meaning.is_convergent())
}

pub fn is_barrier(env: &Environment, module: &Module, call: &Call) -> bool {
    meaning(env, module, call) == Some(Meaning::Barrier)
}

/// Whether a call picks lanes by their numbers, as a shuffle or a mask does.
pub fn names_lane(env: &Environment, module: &Module, call: &Call) -> bool {
    use Meaning::{Permute, ReadLane, Shuffle, SwapHalves, Vote, WriteLane};
    let meaning = meaning(env, module, call);
    matches!(meaning, Some(ReadLane | WriteLane | Permute | SwapHalves | Shuffle { .. } | Vote { masked: true, .. }))
}

fn meaning(env: &Environment, module: &Module, call: &Call) -> Option<Meaning> {
    call.callee_name().filter(|name| name.starts_with("llvm."))?;
    Target::of(env.declared.module).meaning(module, call)
}

/// Whether a call may need what a kernel is launched with. Only arithmetic and operations across lanes are known not to.
pub fn needs_launch_state(env: &Environment, module: &Module, call: &Call) -> bool {
    match meaning(env, module, call) {
        Some(known) => {
            matches!(known, Meaning::WorkItem { .. } | Meaning::Launch(..) | Meaning::Barrier | Meaning::Opaque)
        }
        None => !call
            .callee_name()
            .is_some_and(|name| ops::is_intrinsic(name) || is(name, "assume") || is(name, "is.constant")),
    }
}
