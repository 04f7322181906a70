//! What each profile is made of.

use std::ops::RangeInclusive;

use super::Generator as G;
use super::values::Ty::{self, Double, Float, Half, Int, Vector};
use crate::fuzz::Profile;

/// Kinds of statement, each with its weight.
type Statements = &'static [(u32, fn(&mut G))];

pub(super) struct Recipe {
    /// The types from which a function's usual type is drawn.
    pub words: &'static [Ty],
    /// The number of statements at the top level.
    pub length: RangeInclusive<u32>,
    pub simple: Statements,
    /// The statements that hold others.
    pub nested: Statements,
    /// A statement that every function has.
    pub centrepiece: Option<fn(&mut G)>,
    /// The percentage of parameters that are `noundef`.
    pub noundef: u32,
    /// The number of objects in memory.
    pub objects: RangeInclusive<u32>,
    /// The percentage of accesses that are not of the usual type.
    pub punned: u32,
    /// The percentage of accesses that are volatile.
    pub volatile: u32,
    /// The percentage of loads and stores that are atomic.
    pub atomic: u32,
}

impl Recipe {
    pub fn of(profile: Profile) -> Recipe {
        let scalar = Recipe {
            words: &[Int(8), Int(8), Int(8), Int(8), Int(4), Int(5), Int(16), Int(32), Int(32), Int(64)],
            length: 3..=8,
            simple: &[],
            nested: &[],
            centrepiece: None,
            noundef: 75,
            objects: 0..=0,
            punned: 0,
            volatile: 0,
            atomic: 0,
        };
        let memory = Recipe {
            words: &[Int(8), Int(16), Int(32), Int(32)],
            length: 4..=9,
            nested: &[(1, G::branch)],
            noundef: 90,
            objects: 1..=3,
            punned: 8,
            ..scalar
        };
        match profile {
            Profile::Arithmetic | Profile::Patterns => Recipe {
                simple: &[
                    (12, G::binary),
                    (3, G::compare),
                    (3, G::select),
                    (2, G::cast),
                    (3, G::intrinsic),
                    (1, G::freeze),
                    (3, G::repeat),
                ],
                ..scalar
            },
            Profile::ControlFlow => Recipe {
                length: 2..=5,
                simple: &[(6, G::binary), (2, G::compare), (1, G::select), (1, G::observe), (3, G::repeat)],
                nested: &[(7, G::branch), (2, G::switch), (2, G::guard)],
                ..scalar
            },
            Profile::Loops => Recipe {
                length: 0..=2,
                simple: &[(7, G::binary), (1, G::select), (2, G::load), (2, G::store), (1, G::offset), (1, G::repeat)],
                nested: &[(1, G::counted_loop), (2, G::branch)],
                centrepiece: Some(G::counted_loop),
                objects: 1..=2,
                punned: 0,
                ..memory
            },
            Profile::Memory => Recipe {
                words: &[Int(8), Int(16), Int(32), Int(32), Int(64)],
                simple: &[
                    (8, G::load),
                    (8, G::store),
                    (3, G::offset),
                    (2, G::binary),
                    (1, G::transfer),
                    (1, G::opaque_call),
                    (1, G::choose_pointer),
                    (1, G::repeat),
                ],
                nested: &[(2, G::branch)],
                punned: 45,
                ..memory
            },
            Profile::Vectors => Recipe {
                words: &[Vector(2, 8), Vector(2, 8), Vector(4, 8), Vector(3, 4), Vector(2, 16), Vector(2, 32)],
                length: 3..=7,
                simple: &[
                    (7, G::binary),
                    (4, G::shuffle),
                    (2, G::insert),
                    (2, G::extract),
                    (1, G::reduce),
                    (2, G::select),
                    (1, G::cast),
                    (1, G::intrinsic),
                    (1, G::freeze),
                    (2, G::repeat),
                ],
                ..scalar
            },
            Profile::Volatile => Recipe {
                simple: &[(6, G::load), (4, G::store), (5, G::binary), (1, G::offset), (2, G::repeat)],
                volatile: 45,
                ..memory
            },
            Profile::Atomics => Recipe {
                length: 3..=7,
                simple: &[
                    (6, G::load),
                    (6, G::store),
                    (2, G::fence),
                    (2, G::read_modify_write),
                    (1, G::compare_exchange),
                    (1, G::binary),
                    (1, G::repeat),
                ],
                objects: 2..=3,
                punned: 0,
                atomic: 40,
                ..memory
            },
            Profile::ForkJoin => Recipe {
                length: 1..=3,
                simple: &[(8, G::load), (7, G::store), (2, G::binary), (1, G::repeat)],
                nested: &[(1, G::fork_join), (1, G::branch)],
                centrepiece: Some(G::fork_join),
                objects: 2..=3,
                punned: 0,
                ..memory
            },
            Profile::Lanes => Recipe {
                words: &[Int(32)],
                length: 3..=5,
                simple: &[(6, G::convergent), (1, G::lane_number), (2, G::binary), (5, G::repeat)],
                nested: &[(6, G::branch), (1, G::guard)],
                noundef: 100,
                ..scalar
            },
            Profile::Float => Recipe {
                words: &[Half, Half, Half, Float, Float, Double],
                length: 2..=4,
                simple: &[
                    (8, G::float_binary),
                    (3, G::negate),
                    (4, G::float_select),
                    (4, G::float_intrinsic),
                    (2, G::round_trip),
                ],
                ..scalar
            },
            Profile::Calls => Recipe {
                length: 3..=6,
                simple: &[
                    (8, G::attributed_call),
                    (2, G::library_call),
                    (1, G::assume),
                    (3, G::load),
                    (4, G::store),
                    (1, G::binary),
                    (4, G::repeat),
                ],
                nested: &[(3, G::branch), (1, G::guard), (1, G::counted_loop)],
                objects: 1..=2,
                punned: 0,
                ..memory
            },
            Profile::Modules => Recipe {
                length: 1..=3,
                simple: &[(4, G::internal_call), (4, G::load), (4, G::store), (4, G::binary), (1, G::observe)],
                nested: &[(2, G::branch), (1, G::guard)],
                centrepiece: Some(G::internal_call),
                objects: 0..=1,
                punned: 0,
                ..memory
            },
            Profile::VectorLoops => Recipe {
                length: 0..=0,
                simple: &[(6, G::binary), (2, G::select), (1, G::cast), (1, G::intrinsic)],
                nested: &[],
                centrepiece: Some(G::array_loop),
                objects: 0..=0,
                ..memory
            },
            Profile::AddressSpaces => Recipe {
                length: 3..=6,
                simple: &[
                    (4, G::load),
                    (7, G::store),
                    (2, G::cast_to_generic),
                    (1, G::offset),
                    (1, G::choose_pointer),
                    (1, G::binary),
                ],
                nested: &[(5, G::branch)],
                objects: 2..=3,
                ..memory
            },
        }
    }
}
