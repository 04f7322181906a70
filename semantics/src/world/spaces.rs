//! Address spaces, from AMDGPUUsage, NVPTXUsage and the SPIR specification.
//!
//! All memory lies in one flat space. A space either uses flat addresses as they are, or is a *window* into it at an
//! unknown place. On a known target the windows are apart from each other and from global memory, which is why spaces
//! are disjoint, and a cast moves an address into or out of a window. On any other target a window may be anywhere,
//! and the environment says whether a cast keeps the place that a pointer names.

use tv_parser::DataLayout;
use tv_term::{Bias, Term};

use super::{World, provenance};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Names any memory.
    Generic,
    /// Flat addresses outside every window.
    Global,
    Window,
    /// Another name for the window of the space with this number, and for its like in other blocks of threads.
    Cluster(u32),
    /// A window somewhere in global memory.
    Within,
    /// A window that may overlap anything.
    Unknown,
}

struct Space {
    number: u32,
    kind: Kind,
    constant: bool,
    /// The address that a null generic pointer is cast to, if the target says.
    null: Option<i64>,
}

const fn space(number: u32, kind: Kind, constant: bool, null: Option<i64>) -> Space {
    Space { number, kind, constant, null }
}

const AMDGPU: &[Space] = &[
    space(0, Kind::Generic, false, Some(0)),
    space(1, Kind::Global, false, Some(0)),
    space(2, Kind::Window, false, Some(-1)),
    space(3, Kind::Window, false, Some(-1)),
    space(4, Kind::Global, true, Some(0)),
    space(5, Kind::Window, false, Some(-1)),
    space(6, Kind::Within, true, None),
    space(7, Kind::Within, false, None),
    space(8, Kind::Within, false, None),
    space(9, Kind::Within, false, None),
];

const NVPTX: &[Space] = &[
    space(0, Kind::Generic, false, None),
    space(1, Kind::Global, false, None),
    space(3, Kind::Window, false, None),
    space(4, Kind::Window, true, None),
    space(5, Kind::Window, false, None),
    space(101, Kind::Window, false, None),
    space(6, Kind::Window, false, None),
    space(7, Kind::Cluster(3), false, None),
];

const SPIR: &[Space] = &[
    space(0, Kind::Window, false, Some(0)),
    space(1, Kind::Global, false, Some(0)),
    space(2, Kind::Window, true, Some(0)),
    space(3, Kind::Window, false, Some(0)),
    space(4, Kind::Generic, false, Some(0)),
];

const OTHER: &[Space] = &[space(0, Kind::Generic, false, None)];

pub(crate) struct Spaces {
    table: &'static [Space],
    pub flat_bits: u32,
}

impl Spaces {
    pub fn new(triple: &str, layout: &DataLayout) -> Spaces {
        let table = match triple.split('-').next().unwrap_or("") {
            "amdgcn" => AMDGPU,
            "nvptx" | "nvptx64" => NVPTX,
            "spir" | "spir64" | "spirv32" | "spirv64" => SPIR,
            _ => OTHER,
        };
        let widths = (0..8).map(|space| layout.pointer_bits(space)).filter(|&bits| bits <= 64);
        Spaces { table, flat_bits: widths.max().unwrap_or(64).max(8) }
    }

    fn get(&self, number: u32) -> Option<&Space> {
        self.table.iter().find(|space| space.number == number)
    }

    /// The space whose memory this one names.
    fn home(&self, number: u32) -> u32 {
        match self.get(number) {
            Some(&Space { kind: Kind::Cluster(home), .. }) => home,
            _ => number,
        }
    }

    fn kind(&self, number: u32) -> Kind {
        self.get(self.home(number)).map_or(Kind::Unknown, |space| space.kind)
    }

    /// Whether it is known what a cast to or from the space does.
    pub fn is_known(&self, number: u32) -> bool {
        !matches!(self.kind(number), Kind::Unknown | Kind::Within)
    }

    pub fn is_window(&self, number: u32) -> bool {
        self.kind(number) == Kind::Window
    }

    /// Whether the space names other blocks' memory beside that of another space.
    pub fn is_cluster(&self, number: u32) -> bool {
        self.home(number) != number
    }

    /// Whether the space names only a part of what another one does.
    pub fn is_in_cluster(&self, number: u32) -> bool {
        self.table.iter().any(|space| space.kind == Kind::Cluster(number))
    }

    pub fn is_generic(&self, number: u32) -> bool {
        self.kind(number) == Kind::Generic
    }

    /// The space whose addresses are flat.
    pub fn generic(&self) -> u32 {
        self.table.iter().find(|space| space.kind == Kind::Generic).map_or(0, |space| space.number)
    }

    /// Whether an allocation may have the address 0.
    pub fn allocates_zero(&self, number: u32) -> bool {
        number != 0 && matches!(self.kind(number), Kind::Window | Kind::Within | Kind::Unknown)
    }

    pub fn is_constant(&self, number: u32) -> bool {
        self.get(number).is_some_and(|space| space.constant)
    }

    pub fn are_disjoint(&self, a: u32, b: u32) -> bool {
        use Kind::{Global, Window, Within};
        self.home(a) != self.home(b)
            && matches!((self.kind(a), self.kind(b)), (Window, Window | Global | Within) | (Global | Within, Window))
    }

    /// The width of an offset into a known window.
    fn window_bits(&self) -> u32 {
        if self.flat_bits == 64 { 32 } else { self.flat_bits - 4 }
    }

    fn windows(&self) -> impl Iterator<Item = u32> {
        self.table.iter().filter(|space| space.kind == Kind::Window).map(|space| space.number)
    }
}

impl World<'_> {
    /// The high bits of the addresses in a known window. The low three of them tell the windows apart.
    fn window_number(&self, space: u32) -> Term {
        let (t, spaces) = (self.t, &self.env.spaces);
        let (space, width) = (spaces.home(space), spaces.flat_bits - spaces.window_bits());
        let position = spaces.windows().position(|window| window == space).unwrap_or(0);
        let high = self.common(&format!("window.{space}"), &[], width - 3, Bias::Zero);
        t.concat(t.not(high), t.int(3, position as u64 + 1))
    }

    fn window(&self, space: u32) -> Option<Term> {
        let (t, spaces) = (self.t, &self.env.spaces);
        match spaces.kind(space) {
            Kind::Generic | Kind::Global => None,
            Kind::Window | Kind::Cluster(_) => Some(t.concat(self.window_number(space), t.zero(spaces.window_bits()))),
            // A window keeps alignment up to a page.
            Kind::Within | Kind::Unknown => {
                let low = 12.min(spaces.flat_bits / 2);
                Some(t.concat(
                    self.common(&format!("window.{space}"), &[], spaces.flat_bits - low, Bias::Zero),
                    t.zero(low),
                ))
            }
        }
    }

    /// In a witness, what the environment has in a window is one allocation. This is its block.
    pub(super) fn window_block(&self, space: u32) -> Option<u32> {
        const FIRST: u32 = 0x1f_0000;
        (self.is_stepping && self.env.spaces.kind(space) == Kind::Window).then(|| FIRST + self.env.spaces.home(space))
    }

    /// The [`window_block`](Self::window_block) that a flat address lies in.
    pub(super) fn window_block_at(&self, address: Term) -> Option<u32> {
        let holds = |&space: &u32| self.is_stepping && self.lies_in(space, address) == Term::TRUE;
        self.env.spaces.windows().find(holds).and_then(|space| self.window_block(space))
    }

    /// The flat bounds of a [`window_block`](Self::window_block).
    pub(super) fn window_bounds(&self, block: Term) -> Option<(Term, Term)> {
        let (t, spaces) = (self.t, &self.env.spaces);
        let id = u32::try_from(t.as_u64(block)?).ok()?;
        let space = spaces.windows().find(|&space| self.window_block(space) == Some(id))?;
        Some(
            [16, 1 << (spaces.window_bits() - 1)]
                .map(|offset| self.flat(space, t.int(spaces.flat_bits, offset)))
                .into(),
        )
    }

    /// The flat address of an address in some space.
    pub fn flat(&self, space: u32, address: Term) -> Term {
        let t = self.t;
        let address = t.zext_or_trunc(address, self.env.spaces.flat_bits);
        self.window(space).map_or(address, |window| t.add(window, address))
    }

    /// The address in some space of a flat address.
    pub(crate) fn address_in(&self, space: u32, flat: Term) -> Term {
        let t = self.t;
        let moved = self.window(space).map_or(flat, |window| t.sub(flat, window));
        t.zext_or_trunc(moved, self.env.layout.pointer_bits(space))
    }

    /// How many bits the address of an allocation in this space may have.
    pub(super) fn usable_bits(&self, space: u32) -> u32 {
        let (bits, spaces) = (self.env.layout.pointer_bits(space), &self.env.spaces);
        if spaces.kind(space) == Kind::Window { bits.min(spaces.window_bits()) } else { bits }
    }

    /// Whether the memory at a flat address belongs to a space.
    pub(crate) fn lies_in(&self, space: u32, address: Term) -> Term {
        let (t, spaces) = (self.t, &self.env.spaces);
        let low = spaces.window_bits();
        let inside = |window| t.eq(t.extract(address, low, spaces.flat_bits - low), self.window_number(window));
        match spaces.kind(space) {
            Kind::Generic | Kind::Unknown => Term::TRUE,
            Kind::Global | Kind::Within => t.not(t.any(spaces.windows().map(inside))),
            Kind::Window | Kind::Cluster(_) => inside(space),
        }
    }

    /// Whether an allocation with these flat bounds belongs to a space.
    pub(crate) fn spans_in(&self, space: u32, low: Term, high: Term) -> Term {
        let t = self.t;
        let mut inside = t.and(self.lies_in(space, low), self.lies_in(space, high));
        match (self.env.spaces.kind(space), self.window(space)) {
            (Kind::Global | Kind::Within, _) => {
                for window in self.env.spaces.windows().filter_map(|window| self.window(window)) {
                    inside = t.and(inside, t.eq(t.ult(low, window), t.ult(high, window)));
                }
            }
            (Kind::Window, Some(_)) => {
                // An offset into an allocation fits the space's index type as a signed number.
                let half = t.int(t.width(low), 1 << (self.env.spaces.window_bits() - 1));
                inside = t.and(inside, t.ult(t.sub(high, low), half));
                // Nothing is allocated at the null address.
                if let Some(null) = self.null_of(space) {
                    let null = self.flat(space, null);
                    inside = t.all([inside, t.ne(low, null), t.ne(high, null)]);
                }
            }
            _ => {}
        }
        inside
    }

    /// The space that an argument of the given space points into. A host can name only global memory to a kernel.
    pub(crate) fn argument_space(&self, space: u32) -> u32 {
        const GLOBAL: u32 = 1;
        let (convention, spaces) = (self.env.declared.function.convention.as_deref(), &self.env.spaces);
        let from_host = matches!(convention, Some("amdgpu_kernel" | "ptx_kernel"));
        if from_host && spaces.is_generic(space) && spaces.is_known(GLOBAL) { GLOBAL } else { space }
    }

    /// An argument in a specific space points into an allocation there, or nowhere.
    pub(crate) fn assume_in_space(&mut self, pointer: Term, space: u32) {
        if self.is_specific(space) {
            let (t, block) = (self.t, provenance::block(self.t, pointer));
            self.in_space.insert((block, space));
            let (low, high) = self.outside_bounds(block);
            self.assume(t.or(t.is_zero(block), self.spans_in(space, low, high)));
        }
    }

    pub fn null_of(&self, space: u32) -> Option<Term> {
        Some(self.t.signed(self.env.layout.pointer_bits(space), self.env.spaces.get(space)?.null?))
    }

    pub(crate) fn is_specific(&self, space: u32) -> bool {
        matches!(self.env.spaces.kind(space), Kind::Global | Kind::Window | Kind::Within)
    }

    /// The address that `addrspacecast` gives.
    pub(crate) fn cast_address(&self, address: Term, from: u32, to: u32) -> Term {
        let t = self.t;
        let moved = self.address_in(to, self.flat(from, address));
        match self.null_of(from).zip(self.null_of(to)) {
            Some((null, image)) if moved != address => t.ite(t.eq(address, null), image, moved),
            _ => moved,
        }
    }
}
