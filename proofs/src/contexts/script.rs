//! A context, as data: what the caller does around `@f`, and a body for each function that has none.
//!
//! It is drawn without a look at the attributes. Running it on the source then strikes out the actions that they forbid.

use std::fmt;

use fastrand::Rng;

use super::generate::pick;

pub const CALLEES: [&str; 7] = ["copy", "use", "notify", "value", "read", "give", "helper"];

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// An argument of the running function; for the caller, of `@f`.
    Argument(usize),
    /// The two objects that the caller has made, and a global.
    A,
    B,
    Global(&'static str),
    /// What `@s` holds, or the last 8 bytes of `A` or of the first argument.
    Slot,
    InA,
    InArgument,
    /// What a callee has kept in its own state.
    Kept,
    /// For the caller, what `@f` returned.
    Result,
    Fresh,
    Null,
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Byte {
    Number(u8),
    Undef,
    /// In its lowest bit.
    PartlyUndef,
    Poison,
    /// The first that is a byte.
    Argument,
    LastRead,
    /// How often the callee has been called.
    Count,
    /// 0 or 1, as it pleases each time.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Untyped,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Prints the arguments, and all that has been read.
    Print,
    Read(Place, i64, Type),
    /// Reads the pointer itself.
    Look(Place),
    Write(Place, i64, Byte, Type),
    /// Stores it in `@s`.
    Publish(Place),
    Keep(Place),
    Free(Place),
    /// Through that memory.
    Synchronize(Place),
    /// Calls `@f` again, once.
    CallBack(Place, Place, Byte),
    ReturnByte(Byte),
    ReturnPointer(Place),
    Throw,
    Exit,
    Hang,
    /// Has undefined behaviour.
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Always,
    Is(Byte, u8),
    /// It has been struck out.
    Never,
}

#[derive(Clone, Debug)]
pub struct Script {
    /// The size of `A`, and the first bytes of `A`, `B`, and `@g`. A linker gives `@w` those of `B`.
    pub size: u64,
    pub bytes: [[Byte; 3]; 3],
    /// What `@s` and the last 8 bytes of those three hold.
    pub pointers: [Place; 4],
    /// The caller calls `@helper` instead of `@f`, if both sides define it.
    pub calls_helper: bool,
    /// The arguments of `@f`.
    pub places: [(Place, i64); 2],
    pub byte: Byte,
    pub truth: Byte,
    /// One for each of [`CALLEES`]; then what the caller does before the call, and after it.
    pub bodies: [Vec<(When, Action)>; 9],
}

pub const BEFORE: usize = CALLEES.len();
pub const AFTER: usize = BEFORE + 1;

/// How many in a hundred values are undef or poison.
#[derive(Clone, Copy)]
struct Oddness(u8);

fn any<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    pick(rng, options).expect("there are options")
}

fn byte(rng: &mut Rng, Oddness(odd): Oddness) -> Byte {
    match rng.u8(..100) < odd {
        true => any(rng, &[Byte::Undef, Byte::Undef, Byte::Poison, Byte::Poison, Byte::PartlyUndef]),
        false => Byte::Number(any(rng, &[0, 0, 1, 1, 2, 2, 3, 5, 127, 128, 255])),
    }
}

fn access(rng: &mut Rng, places: &[Place], oddness: Oddness) -> Action {
    let (place, offset) = (any(rng, places), any(rng, &[0, 0, 0, 1]));
    let ty = any(rng, &[Type::Untyped, Type::Untyped, Type::Untyped, Type::Int, Type::Float]);
    let value = if rng.u8(..4) == 0 { any(rng, &[Byte::LastRead, Byte::Count]) } else { byte(rng, oddness) };
    if rng.bool() { Action::Read(place, offset, ty) } else { Action::Write(place, offset, value, ty) }
}

fn body(rng: &mut Rng, oddness: Oddness) -> Vec<(When, Action)> {
    use Place::*;
    let places =
        [Argument(0), Argument(0), Argument(0), Argument(1), Global("g"), Global("g"), A, B, Slot, InArgument, Kept];
    let mut actions = Vec::new();
    for _ in 0..rng.usize(..5) {
        let place = if rng.bool() { Argument(rng.usize(..2)) } else { any(rng, &places) };
        let action = match rng.u8(..20) {
            0 | 1 => Action::Publish(place),
            2 | 3 => Action::Keep(place),
            4 => Action::Free(place),
            5 => Action::Synchronize(place),
            6 => Action::CallBack(place, any(rng, &places), byte(rng, oddness)),
            7 => Action::Look(place),
            _ => access(rng, &places, oddness),
        };
        actions.push((When::Always, action));
    }
    actions.extend((rng.u8(..5) > 0).then_some((When::Always, Action::Print)));
    if rng.u8(..3) == 0 {
        let when = When::Is(any(rng, &[Byte::Argument, Byte::LastRead, Byte::Count]), rng.u8(..3));
        let end = any(rng, &[Action::Throw, Action::Throw, Action::Exit, Action::Hang, Action::Trap]);
        actions.push((if rng.bool() { when } else { When::Always }, end));
    }
    // The first of each kind that is not struck out gives the result.
    let results = [
        Action::ReturnByte(any(rng, &[Byte::LastRead, Byte::LastRead, Byte::Count, Byte::Argument, Byte::Frozen])),
        Action::ReturnByte(byte(rng, oddness)),
        Action::ReturnPointer(any(rng, &[Argument(0), Argument(0), Fresh, Fresh, Global("g"), Slot, Kept, A, Null])),
        Action::ReturnPointer(Argument(0)),
    ];
    actions.extend(results.into_iter().skip(usize::from(rng.u8(..4) == 0)).map(|action| (When::Always, action)));
    actions
}

impl Script {
    pub fn new(rng: &mut Rng) -> Script {
        use Place::*;
        let oddness = Oddness(any(rng, &[0, 0, 0, 10, 40]));
        let mut argument = |usual: Place| match rng.u8(..20) {
            0 => (Null, 0),
            1 if oddness.0 > 0 => (Poison, 0),
            2 => (Global("k"), 0),
            3..6 => (Global("g"), 0),
            6 | 7 => (A, 1),
            8..11 => (A, 0),
            _ => (usual, 0),
        };
        let places = [argument(A), argument(B)];
        let reach = [Argument(0), Argument(1), Global("g"), Result, Result, Slot, Slot, InA, Kept];
        let mut bodies: [Vec<_>; 9] =
            std::array::from_fn(|index| if index < BEFORE { body(rng, oddness) } else { Vec::new() });
        bodies[BEFORE].extend((rng.u8(..4) == 0).then(|| (When::Always, access(rng, &reach[..3], oddness))));
        bodies[BEFORE].extend((rng.u8(..40) == 0).then_some((When::Always, Action::Free(B))));
        let spoil = Action::Write(Global("s"), 1, byte(rng, Oddness(100)), Type::Untyped);
        bodies[BEFORE].extend((rng.u8(..100) < oddness.0).then_some((When::Always, spoil)));
        let mut after: Vec<_> = (0..rng.usize(..3)).map(|_| access(rng, &reach, oddness)).collect();
        after.extend([Result, Slot, InA, Kept].map(|place| access(rng, &[place], oddness)));
        after.extend((rng.u8(..8) == 0).then(|| Action::CallBack(Argument(0), Argument(1), byte(rng, oddness))));
        after.extend(
            [A, B, Global("g")]
                .into_iter()
                .flat_map(|place| (0..3).map(move |at| Action::Read(place, at, Type::Untyped))),
        );
        after.extend((rng.u8(..4) == 0).then_some(Action::Read(Global("s"), 0, Type::Untyped)));
        after.extend([Action::Look(Slot), Action::Look(InA), Action::Look(InArgument), Action::Print]);
        bodies[AFTER] = after.into_iter().map(|action| (When::Always, action)).collect();
        Script {
            size: any(rng, &[1, 2, 24, 24, 24, 24, 24, 24]),
            bytes: [(); 3].map(|()| [(); 3].map(|()| byte(rng, oddness))),
            pointers: [(); 4].map(|()| any(rng, &[A, B, B, Global("g"), Global("g"), Null])),
            calls_helper: rng.u8(..4) == 0,
            places,
            byte: byte(rng, oddness),
            truth: byte(rng, oddness),
            bodies,
        }
    }
}

/// As comments.
impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let entry = if self.calls_helper { "@helper, or else @f," } else { "@f" };
        writeln!(f, ";   A has {} bytes; A, B and @g begin with {:?}", self.size, self.bytes)?;
        writeln!(f, ";   @s, A + 8, B + 8 and @g + 8 hold {:?}", self.pointers)?;
        writeln!(f, ";   {entry} gets {:?}, {:?} and the lowest bit of {:?}", self.places, self.byte, self.truth)?;
        for (name, body) in CALLEES.iter().chain(&["before", "after"]).zip(&self.bodies) {
            let shown = body.iter().filter_map(|(when, action)| match when {
                When::Always => Some(format!("{action:?}")),
                When::Is(byte, number) => Some(format!("if {byte:?} is {number}: {action:?}")),
                When::Never => None,
            });
            let shown: Vec<String> = shown.collect();
            if !shown.is_empty() {
                writeln!(f, ";   {name}: {}", shown.join("; "))?;
            }
        }
        Ok(())
    }
}
