//! Heap allocation: the C and C++ library's functions, and those that `allockind` describes.
//!
//! Whether an allocation fails is the environment's to say, the same on both sides. One that the target has removed is
//! taken to succeed, as LLVM takes it.

use tv_parser::ir::{AttributeArg, Call, Function, Inst, Type};
use tv_term::{Bias, Term};

use super::access::{Pointer, Use};
use super::{Allocation, Change, Content, Given, Happening, Location, Node, Place, provenance};
use crate::behaviour::{ObjectKind, Range};
use crate::calls::effects::{Effects, arg, may};
use crate::calls::{attribute, is_builtin, parameter_with};
use crate::exec::{CLOCK_BITS, Executor};
use crate::pair::Side;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

/// What an allocator does, by the positions of its arguments.
#[derive(Default)]
pub(crate) struct Allocator {
    allocates: bool,
    /// The arguments whose product is the size.
    size: Vec<usize>,
    align: Option<usize>,
    pub frees: Option<usize>,
    zeroed: bool,
    /// New bytes are neither zero nor uninitialised.
    fills: bool,
    /// It throws where others return null.
    throws: bool,
    /// It is the C library's or C++'s, whose memory suits any ordinary type.
    standard: bool,
    /// Memory must be freed by the family that allocated it.
    family: String,
}

impl Allocator {
    pub fn of(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let mut found = Allocator::standard(call, callee).or_else(|| Allocator::described(call, callee))?;
        found.family = family(call, callee);
        let integer = |&index: &usize| matches!(call.args.get(index), Some(arg) if matches!(arg.ty, Type::Int(_)));
        let pointer = |index: usize| matches!(call.args.get(index), Some(arg) if matches!(arg.ty, Type::Ptr(_)));
        let result = if found.allocates { matches!(call.ty.ret, Type::Ptr(_)) } else { call.ty.ret == Type::Void };
        (result && found.size.iter().chain(&found.align).all(integer) && found.frees.is_none_or(pointer))
            .then_some(found)
    }

    pub fn standard(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let callee = callee.filter(|callee| is_builtin(call, callee))?;
        let allocator =
            |size: &[usize]| Allocator { allocates: true, size: size.into(), standard: true, ..Default::default() };
        Some(match (&*callee.name, call.args.len()) {
            ("malloc", 1) | ("_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t", 2) => allocator(&[0]),
            ("calloc", 2) => Allocator { zeroed: true, ..allocator(&[0, 1]) },
            ("aligned_alloc" | "memalign", 2) => Allocator { align: Some(0), standard: false, ..allocator(&[1]) },
            ("realloc", 2) => Allocator { frees: Some(0), ..allocator(&[1]) },
            ("_Znwm" | "_Znam" | "_Znwj" | "_Znaj", 1) => Allocator { throws: true, ..allocator(&[0]) },
            ("free" | "_ZdlPv" | "_ZdaPv", 1) | ("_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj", 2) => {
                Allocator { frees: Some(0), ..Default::default() }
            }
            _ => return None,
        })
    }

    fn described(call: &Call, callee: Option<&Function>) -> Option<Allocator> {
        let AttributeArg::Words(words) = attribute(call, callee, "allockind")? else { return None };
        let is = |kind: &str| words.iter().any(|(_, word)| &**word == kind);
        let size = match attribute(call, callee, "allocsize") {
            Some(AttributeArg::Ints(indices)) => indices.iter().map(|&index| index as usize).collect(),
            _ => Vec::new(),
        };
        let frees = if is("free") || is("realloc") { Some(parameter_with(call, callee, "allocptr")?) } else { None };
        let align = parameter_with(call, callee, "allocalign");
        let (zeroed, fills) = (is("zeroed"), !is("free") && !is("zeroed") && !is("uninitialized"));
        // What it puts into a new block may be anything that it is given to read, as with any unknown function.
        (!fills || frees.is_some() || call.args.iter().all(|arg| !matches!(arg.ty, Type::Ptr(_)))).then(|| Allocator {
            allocates: !is("free"),
            size,
            align,
            frees,
            zeroed,
            fills,
            ..Default::default()
        })
    }
}

/// As `"alloc-family"` names it.
fn family(call: &Call, callee: Option<&Function>) -> String {
    let name = callee.map_or("", |callee| &callee.name);
    let declared = call.attrs.string("alloc-family").or_else(|| callee?.attrs.string("alloc-family"));
    let family = match name.get(..4) {
        Some("_Znw" | "_Zdl") => "new",
        Some("_Zna" | "_Zda") => "new[]",
        _ => declared.unwrap_or("malloc"),
    };
    family.into()
}

/// Whether a call's result is a new allocation.
pub(crate) fn allocates(call: &Call, callee: Option<&Function>) -> bool {
    Allocator::of(call, callee).is_some_and(|allocator| allocator.allocates) || returns_noalias(call, callee)
}

/// The family of a call that allocates or frees.
pub(crate) fn family_of(call: &Call, callee: Option<&Function>) -> Option<String> {
    Allocator::of(call, callee).map(|allocator| allocator.family)
}

pub(crate) fn returns_noalias(call: &Call, callee: Option<&Function>) -> bool {
    call.ret_attrs.has("noalias") || callee.is_some_and(|callee| callee.ret_attrs.has("noalias"))
}

impl Executor<'_, '_> {
    pub(crate) fn allocator_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        callee: &Function,
        allocator: &Allocator,
        args: &[Value],
    ) -> Result<Value> {
        let (t, width) = (self.t, self.pair.address_bits());
        let effects = Effects::of_call(call, Some(callee));
        self.check_allocator_promises(call, &effects, allocator, args);
        let old = allocator.frees.map(|index| {
            let Type::Ptr(space) = call.args[index].ty else { unreachable!("checked by `Allocator::of`") };
            Pointer::new(self.defined(args[index][0], Term::TRUE, "frees a pointer that is"), space)
        });
        if let Some(old) = old {
            let what = format!("freeing memory of the family `{}`", allocator.family);
            self.promise(
                t.and(t.bool(self.pair.mixes_families), t.not(t.is_zero(old.value.bits))),
                what,
                &[old.value.bits],
            );
        }
        let (Some(site), &Type::Ptr(space)) = (inst.result, &inst.ty) else {
            return old.map_or(Ok(()), |old| self.free(old, Term::TRUE)).map(|()| Value::new());
        };
        let (mut size, mut fails) = (t.one(width), Term::FALSE);
        for &index in &allocator.size {
            let factor = self.length(args[index][0]);
            fails = t.or(fails, t.umul_overflows(size, factor));
            size = t.mul(size, factor);
        }
        if allocator.size.is_empty() {
            size = t.zext(self.w.input(&format!("size.{}", self.site()), &[], width - 2, Bias::Edge), width);
            self.approximate_if(Term::TRUE, "an allocation of unknown size");
        }
        fails = t.or(fails, t.is_negative(size));
        let asked = allocator.align.map(|index| self.length(args[index][0]));
        let align = match asked.and_then(|asked| t.as_u64(asked)).filter(|align| align.is_power_of_two()) {
            Some(align) => align,
            None if allocator.standard => u64::from(width / 8).next_power_of_two(),
            None => 1,
        };
        let mut node = if allocator.zeroed { Node::ZERO } else { Node::UNDEF };
        let slot = self.pair.slot(self.side, site).filter(|_| self.frame.depth == 0);
        if allocator.fills {
            self.approximate_if(Term::TRUE, "what an allocator puts into a new block");
            // Answers that no event gives.
            let name = slot.map_or_else(|| self.site(), |slot| format!("{}{}", slot.number, self.trip_suffix()));
            let key = t.int(CLOCK_BITS, (1 << (CLOCK_BITS - 2)) + crate::world::stable_hash(&name) % (1 << 20));
            let given = Given { key: Some(key), base: None, known: [].into() };
            node = self.w.changed(node, Term::TRUE, Change::Havoc { given, within: None, partly: false });
        }
        if let Some(old) = old {
            let (low, high) = self.bounds(old.value.provenance)?;
            let had = t.ite(t.is_zero(old.value.bits), t.zero(width), t.sub(high, low));
            let content = Content::Copy(self.sources(old)?);
            let kept = t.ite(t.ult(had, size), had, size);
            node = self.w.changed(
                node,
                Term::TRUE,
                Change::Write { at: Location::at(t.zero(width), 1), size: kept, content },
            );
            self.claim(
                t.and(t.is_zero(size), t.not(t.is_zero(old.value.bits))),
                "a reallocation to no bytes",
                &[old.value.bits],
            );
        }
        let local = self.new_local(site, ObjectKind::Heap, space, t.ite(fails, t.zero(width), size), align, node)?;
        let pointer = self.out.objects[local].pointer;
        let what = format!("an allocation of the family `{}`", allocator.family);
        self.promise(t.bool(self.pair.mixes_families), what, &[pointer.provenance]);
        if let Some(asked) = asked.filter(|&asked| t.as_u64(asked) != Some(align)) {
            self.claim(Term::TRUE, "an allocation whose alignment is not a constant power of two", &[asked]);
        }
        let is_kept = slot.is_none_or(|slot| slot.matched) || self.side == Side::Tgt;
        let refused = self.w.flag(&format!("refused.{}", self.out.objects[local].id.0), &[]);
        if allocator.throws {
            self.claim(fails, "an allocation that is too large", &[size]);
            fails = Term::FALSE;
            if is_kept && effects.allows(may::UNWIND) {
                self.approximate_if(refused, "an allocation that throws");
                self.throw_if(refused, t.int(CLOCK_BITS, 1 << (CLOCK_BITS - 2)));
            }
        } else if is_kept {
            let may_be_unmatched = self.pair.heap_differs || !self.w.setup.inline.is_empty();
            self.approximate_if(t.and(refused, t.bool(may_be_unmatched)), "which of the allocations fails");
            fails = t.or(fails, refused);
        } else if !t.is_const(size) {
            self.approximate_if(fails, "an allocation that is too large, and that the target has removed");
        }
        self.update(local, |region| region.alive = t.not(fails));
        self.out.objects[local].created = t.and(self.state.guard, t.not(fails));
        if let Some(old) = old {
            for (when, holder) in self.referents(old.value.provenance)? {
                for (_, object, stored) in self.held.clone().into_iter().filter(|held| held.0 == holder) {
                    self.hold(local, object, t.and(when, stored));
                }
            }
            self.free(old, t.not(fails))?;
        }
        Ok(Value::from_elem(Scalar::select(t, fails, self.zero_of(&inst.ty)?, pointer), 1))
    }

    /// An allocator has no answers by which to break its attributes, nor a meaning for its other arguments.
    fn check_allocator_promises(&mut self, call: &Call, effects: &Effects, allocator: &Allocator, args: &[Value]) {
        let t = self.t;
        self.undefined_if(t.bool(!effects.allows(may::RETURN)), "returns in spite of `noreturn`");
        let cannot_free = |index: usize| effects.arg(index) & (arg::FREE | arg::WRITE) != arg::FREE | arg::WRITE;
        let is_too_strict = !effects.allows(may::WRITE_HIDDEN) || allocator.frees.is_some_and(cannot_free);
        self.promise(t.bool(is_too_strict), "attributes that an allocator is not known to have", &[]);
        let is_ruled_out = self.newly_forbids(&[may::READ_HIDDEN, may::WRITE_HIDDEN]);
        self.promise(t.bool(is_ruled_out), "a use of the heap that the function's new attributes rule out", &[]);
        let is_known = |index: &usize| {
            allocator.size.iter().chain(&allocator.align).chain(&allocator.frees).any(|known| known == index)
        };
        let others = (0..args.len()).filter(|index| !is_known(index)).flat_map(|index| &args[index]);
        let mut others: Vec<Term> = others.flat_map(|scalar| [scalar.bits, scalar.poison]).collect();
        let what = format!("the other arguments of `{}`", call.callee_name().unwrap_or_default());
        let has_others = t.bool(!others.is_empty());
        others.extend(allocator.frees.map(|index| self.w.first_member(args[index][0]).bits));
        self.promise(has_others, what, &others);
    }

    fn free(&mut self, pointer: Pointer, when: Term) -> Result<()> {
        let t = self.t;
        let Scalar { bits, provenance, .. } = pointer.value;
        let when = t.and(when, t.not(t.is_zero(bits)));
        if when == Term::FALSE {
            return Ok(());
        }
        self.check_space(pointer.space).map_err(|_| Unsupported("`free` in this address space".into()))?;
        let ((low, high), block) = (self.bounds(provenance)?, provenance::block(t, provenance));
        let (mut heap, mut outside) = (Term::FALSE, Term::FALSE);
        for (here, allocation) in self.allocations(provenance)? {
            match allocation {
                Allocation::Local(local) if self.out.objects[local].kind == ObjectKind::Heap => heap = t.or(heap, here),
                Allocation::Outside => {
                    let fixed = t.any([
                        provenance::is_global(t, block),
                        self.w.is_read_only(block),
                        self.w.flag("block.stack", &[block]),
                    ]);
                    (heap, outside) = (t.or(heap, t.and(here, t.not(fixed))), here);
                }
                _ => {}
            }
        }
        self.note_life(provenance, when);
        let start = t.eq(self.w.flat(pointer.space, bits), low);
        self.undefined_if(t.and(when, t.not(t.and(heap, start))), "frees what is not the start of a heap allocation");
        let alive = self.is_alive(provenance, None)?;
        self.undefined_if(t.and(when, t.not(alive)), "frees an allocation that is dead");
        self.check_allowed(provenance, outside, Use::Write, when);
        let mut forbidden = t.and(outside, t.bool(!self.own_effects.allows(may::FREE)));
        for (based, object) in self.bases(provenance) {
            forbidden = t.or(forbidden, t.and(based, t.bool(self.parameter_attrs(self.side, object).has("nofree"))));
        }
        self.undefined_if(t.and(when, forbidden), "frees memory in spite of `nofree`");
        self.state.frees = self.w.happened(self.state.frees, t.and(when, outside), Happening::Free(block));
        for (here, place) in self.places(provenance)? {
            let freed = t.and(when, here);
            match place {
                Place::EXTERNAL => {
                    self.change(0, freed, Change::Free(Range { when: Term::TRUE, low, high, provenance: None }))
                }
                Place::Region(object) => {
                    self.update(object, |region| region.alive = t.and(region.alive, t.not(freed)));
                }
                Place::Constant(_) => {}
            }
        }
        Ok(())
    }
}
