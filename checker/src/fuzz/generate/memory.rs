//! Objects, pointers into them, and accesses.
//!
//! There are few objects and they are small, so that accesses often overlap.

use itertools::Itertools;

use super::Generator;
use super::values::{Ty, Val};
use crate::fuzz::Profile;

/// The size and the alignment of every object.
const OBJECT_BYTES: u32 = 8;

const PUNS: [Ty; 11] = [
    Ty::Int(8),
    Ty::Int(8),
    Ty::Int(16),
    Ty::Int(16),
    Ty::Int(32),
    Ty::Int(32),
    Ty::Int(64),
    Ty::Float,
    Ty::Double,
    Ty::Vector(2, 16),
    Ty::Vector(4, 8),
];

#[derive(Clone)]
pub(super) struct Pointer {
    pub val: Val,
    /// The bytes that can be accessed from here on.
    pub room: u32,
    pub align: u32,
}

impl Generator {
    /// Makes the parameters, globals and locals that the function works on.
    pub(super) fn objects(&mut self) {
        for index in 0..self.rng.u32(self.recipe.objects.clone()) as usize {
            let has_spaces = self.profile == Profile::AddressSpaces;
            let (val, room) = match self.rng.u32(..10) {
                0..5 => {
                    let space = if has_spaces { self.pick(&[0, 1, 1, 1, 3, 3]) } else { 0 };
                    (self.pointer_parameter(["%p", "%q", "%r"][index], space), OBJECT_BYTES)
                }
                5..8 => {
                    let (stem, space) = if has_spaces { self.pick(&[("g", 1), ("shared", 3)]) } else { ("g", 0) };
                    let name = format!("@{stem}{index}");
                    self.needs.insert(format!("{name} = external addrspace({space}) global i64, align {OBJECT_BYTES}"));
                    (Val { ty: Ty::Ptr(space), text: name }, OBJECT_BYTES)
                }
                _ => self.local(if has_spaces { 5 } else { 0 }),
            };
            let object = Pointer { val, room, align: OBJECT_BYTES };
            self.pointers.push(object.clone());
            if object.val.ty != Ty::Ptr(0) && self.chance(85) {
                self.cast_pointer(object);
            }
        }
    }

    fn pointer_parameter(&mut self, name: &str, space: u32) -> Val {
        let val = Val { ty: Ty::Ptr(space), text: name.into() };
        let (unaliased, valid) = (self.maybe(15, " noalias"), self.maybe(50, " align 8 dereferenceable(8)"));
        self.params.push(format!("{}{unaliased} noundef{valid} {name}", val.ty));
        val
    }

    /// A stack slot, nearly always initialised, and its size.
    fn local(&mut self, space: u32) -> (Val, u32) {
        let ty = if self.chance(self.recipe.punned) { Ty::Int(64) } else { self.word };
        let slot = self.temporary(Ty::Ptr(space), &format!("alloca {ty}, align {OBJECT_BYTES}, addrspace({space})"));
        if self.chance(92) {
            let initial = self.operand(ty, 30);
            self.emit(format!("store {initial}, {slot}, align {OBJECT_BYTES}"));
        }
        (slot, ty.bytes())
    }

    /// A pointer with room for `bytes`; often the one that was used last.
    pub(super) fn pointer(&mut self, bytes: u32) -> Pointer {
        let fitting = self.pointers.iter().filter(|pointer| pointer.room >= bytes).cloned().collect_vec();
        let last = fitting.iter().find(|pointer| Some(&pointer.val.text) == self.last_access.as_ref());
        let pointer = last.cloned().filter(|_| self.chance(45)).unwrap_or_else(|| self.pick(&fitting));
        self.last_access = Some(pointer.val.text.clone());
        pointer
    }

    /// A pointer in address space 0, if there is one.
    pub(super) fn generic_pointer(&mut self) -> Option<Pointer> {
        let generic = self.pointers.iter().filter(|pointer| pointer.val.ty == Ty::Ptr(0)).cloned().collect_vec();
        (!generic.is_empty()).then(|| self.pick(&generic))
    }

    /// Writes an instruction that makes a pointer, which the next access is likely to use.
    fn derive(&mut self, ty: Ty, expression: &str, room: u32, align: u32) -> Pointer {
        let pointer = Pointer { val: self.temporary(ty, expression), room, align };
        self.last_access = Some(pointer.val.text.clone());
        self.pointers.push(pointer.clone());
        pointer
    }

    /// Writes a `phi` or `select` of generic pointers, and mostly a load from it.
    pub(super) fn merge_pointers<'a>(&mut self, expression: &str, sources: impl Iterator<Item = &'a Pointer>) {
        let least = |(room, align): (u32, u32), source: &Pointer| (room.min(source.room), align.min(source.align));
        let (room, align) = sources.fold((OBJECT_BYTES, OBJECT_BYTES), least);
        let merged = self.derive(Ty::Ptr(0), expression, room, align);
        if self.chance(70) {
            self.load_from(merged);
        }
    }

    pub(super) fn choose_pointer(&mut self) {
        if let (Some(then), Some(otherwise)) = (self.generic_pointer(), self.generic_pointer()) {
            let condition = self.condition(Ty::Int(1));
            let select = format!("select {condition}, {}, {}", then.val, otherwise.val);
            self.merge_pointers(&select, [&then, &otherwise].into_iter());
        }
    }

    pub(super) fn cast_to_generic(&mut self) {
        let specific = self.pointers.iter().filter(|pointer| pointer.val.ty != Ty::Ptr(0)).cloned().collect_vec();
        if !specific.is_empty() {
            let pointer = self.pick(&specific);
            self.cast_pointer(pointer);
        }
    }

    fn cast_pointer(&mut self, from: Pointer) {
        self.derive(Ty::Ptr(0), &format!("addrspacecast {} to ptr", from.val), from.room, from.align);
    }

    /// A `getelementptr` that stays inside its object, and mostly an access through it.
    pub(super) fn offset(&mut self) {
        let base = self.pointer(1);
        let step = if self.chance(self.recipe.punned) { self.pick(&[1, 2, 4]) } else { self.word.bytes().min(4) };
        if base.room < 2 * step {
            return;
        }
        let index = match self.chance(75) {
            true => Val::int(64, 1),
            false => {
                let any = self.variable(self.word);
                self.temporary(any.ty, &format!("and {any}, 1"))
            }
        };
        let expression = format!("getelementptr{} i{}, {}, {index}", self.maybe(70, " inbounds"), 8 * step, base.val);
        let pointer = self.derive(base.val.ty, &expression, base.room - step, base.align.min(step));
        if self.chance(60) {
            self.load_from(pointer);
        }
    }

    /// The type of an access through `pointer`, and its alignment.
    fn shape(&mut self, pointer: &Pointer) -> (Ty, u32) {
        let ty = match self.chance(self.recipe.punned) || self.word.bytes() > pointer.room {
            true => self.pick(&PUNS.into_iter().filter(|ty| ty.bytes() <= pointer.room).collect_vec()),
            false => self.word,
        };
        (ty, pointer.align.min(ty.bytes()))
    }

    /// The words before the type of a load or store, and those after its pointer.
    fn manner(&mut self, orderings: &[&str]) -> (String, String) {
        let volatile = self.maybe(self.recipe.volatile, " volatile");
        match self.chance(self.recipe.atomic) {
            true => (format!(" atomic{volatile}"), format!(" {}", self.pick(orderings))),
            false => (volatile.into(), String::new()),
        }
    }

    pub(super) fn load(&mut self) {
        let pointer = self.pointer(1);
        self.load_from(pointer);
    }

    fn load_from(&mut self, pointer: Pointer) {
        let (ty, align) = self.shape(&pointer);
        let (manner, ordering) = self.manner(&["unordered", "monotonic", "acquire", "acquire", "seq_cst"]);
        self.define(ty, format!("load{manner} {ty}, {}{ordering}, align {align}", pointer.val));
    }

    pub(super) fn store(&mut self) {
        let pointer = self.pointer(1);
        let (ty, align) = self.shape(&pointer);
        let val = self.operand(ty, 30);
        let (manner, ordering) = self.manner(&["unordered", "monotonic", "release", "release", "seq_cst"]);
        self.emit(format!("store{manner} {val}, {}{ordering}, align {align}", pointer.val));
    }

    /// A `memset`, `memcpy` or `memmove`, in address space 0.
    pub(super) fn transfer(&mut self) {
        let (Some(to), Some(from)) = (self.generic_pointer(), self.generic_pointer()) else { return };
        let length = Val::int(64, self.pick(&[2, 4, 8, 8]).min(to.room).min(from.room).into());
        let (name, source) = match self.rng.u32(..3) {
            0 => ("llvm.memset.p0.i64", self.operand(Ty::Int(8), 60)),
            1 if to.align == from.align => ("llvm.memcpy.p0.p0.i64", from.val),
            _ => ("llvm.memmove.p0.p0.i64", from.val),
        };
        self.last_access = Some(to.val.text.clone());
        let call = self.call("void", name, &[to.val, source, length, Val::int(1, 0)], "");
        self.emit(call);
    }

    /// A call to a function that may read or write memory, and may keep the pointer that it is given.
    pub(super) fn opaque_call(&mut self) {
        let args = [self.pointer(1).val];
        match self.rng.u32(..3) {
            0 => {
                let call = self.call(Ty::Int(8), "peek", &args, "nounwind willreturn memory(argmem: read)");
                self.define(Ty::Int(8), call);
            }
            kind => {
                let call = if kind == 1 {
                    self.call("void", "escape", &args, "")
                } else {
                    self.call("void", "clobber", &[], "")
                };
                self.emit(call);
            }
        }
    }
}
