//! Objects: making locals, and finding the object behind a pointer.

use itertools::Itertools;
use tv_parser::ir::{Inst, Name, Operand, Type, ValueId};
use tv_term::{Bias, Term};

use super::provenance::{self, Origin};
use super::{AliasId, Change, Location, Node, Region};
use crate::behaviour::{Birth, Object, ObjectId, ObjectKind};
use crate::exec::Executor;
use crate::pair::Side;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::{mark, stable_hash};

/// The allocation that a pointer may access.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Allocation {
    None,
    /// An index into the side's objects.
    Local(usize),
    Global(usize),
    /// One of the environment's, or a global that cannot be named.
    Outside,
}

/// Where the bytes behind a pointer are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// The region of the object with this index.
    Region(usize),
    /// The global constant with this index.
    Constant(usize),
}

impl Place {
    pub const EXTERNAL: Place = Place::Region(0);
}

impl Object {
    pub fn is_local(&self) -> bool {
        matches!(self.kind, ObjectKind::Stack | ObjectKind::Heap)
    }

    /// Whether it has a region of its own.
    pub(crate) fn has_bytes(&self) -> bool {
        !matches!(self.kind, ObjectKind::Parameter { apart: false, .. })
    }
}

impl Executor<'_, '_> {
    pub(crate) fn start_memory(&mut self) -> Result<()> {
        let nothing = self.t.zero(self.pair.address_bits());
        let pointer = Scalar { bits: nothing, poison: Term::FALSE, provenance: provenance::none(self.t) };
        let node = if self.w.setup.arguments.is_some() { self.initial_image()? } else { Node::INITIAL };
        let object = self.object(ObjectId::EXTERNAL, ObjectKind::External, "memory".into(), pointer, 0);
        self.add_object(object, Region { node, shadow: Node::ZERO, alive: Term::TRUE, escaped: Term::TRUE });
        Ok(())
    }

    pub(super) fn object(&self, id: ObjectId, kind: ObjectKind, name: Name, pointer: Scalar, space: u32) -> Object {
        Object {
            id,
            kind,
            slot: String::new(),
            name,
            pointer,
            space,
            base: self.w.flat(space, pointer.bits),
            size: self.t.zero(self.pair.address_bits()),
            align: 1,
            created: self.state.guard,
            shared: false,
            first_shared: 0,
            exposed: false,
            compared: false,
            placed_by_callee: false,
        }
    }

    pub(super) fn add_object(&mut self, object: Object, region: Region) -> usize {
        let index = self.out.objects.len();
        self.objects.insert(object.id, index);
        self.out.objects.push(object);
        self.state.regions.resize(index, None);
        self.state.regions.push(Some(region));
        index
    }

    pub(crate) fn region(&self, object: usize) -> Region {
        let absent = Region { node: Node::POISON, shadow: Node::ZERO, alive: Term::FALSE, escaped: Term::FALSE };
        self.state.regions.get(object).copied().flatten().unwrap_or(absent)
    }

    pub(crate) fn update(&mut self, object: usize, change: impl FnOnce(&mut Region)) {
        if let Some(Some(region)) = self.state.regions.get_mut(object) {
            change(region);
        }
    }

    pub(crate) fn change(&mut self, object: usize, when: Term, change: Change) {
        let node = self.w.changed(self.region(object).node, when, change);
        self.update(object, |region| region.node = node);
    }

    /// The objects that exist on this path.
    pub(crate) fn present(&self) -> Vec<usize> {
        self.state.regions.iter().positions(Option::is_some).collect()
    }

    /// Makes a local for the allocation site whose result is `site`, and gives its index.
    pub(crate) fn new_local(
        &mut self,
        site: ValueId,
        kind: ObjectKind,
        space: u32,
        size: Term,
        align: u64,
        node: Node,
    ) -> Result<usize> {
        let t = self.t;
        self.check_space(space)?;
        let name = self.frame.plan.function.values[site.0 as usize].clone();
        let mut slot = match self.pair.slot(self.side, site).filter(|_| self.frame.depth == 0) {
            Some(slot) => format!("{}{}", slot.number, self.trip_suffix()),
            None => self.site(),
        };
        let own_slot = slot.clone();
        if let Some(other) = self.w.setup.slots.get(&slot).filter(|_| self.side == Side::Src) {
            slot = other.clone();
        }
        let memory = &mut self.w.memory;
        let (id, shared_align) = *memory.locals.entry(slot.clone()).or_insert_with(|| {
            let mut ids =
                (stable_hash(&slot) >> 32..).map(|hash| provenance::LOCAL | (hash as u32 % provenance::GLOBAL));
            (ids.find(|&id| memory.local_ids.insert(id)).expect("the range is endless"), align)
        });
        let free = self.side == Side::Src && self.w.setup.free_addresses.contains(&own_slot);
        let placed_align = if free { align } else { align.max(shared_align) };
        let variable = format!("local.{slot}.{space}.{placed_align}");
        let raw = |bits| match free {
            true => t.var(&format!("choice.{variable}"), bits, Bias::Zero, mark::SOURCE | mark::ADDRESS),
            false => self.w.marked_input(&variable, &[], bits, Bias::Zero, mark::ADDRESS),
        };
        let address = self.w.placed_address(raw, space, placed_align, (2, id.into()));
        let fits = t.or(t.is_negative(size), self.w.fits(space, address, size));
        if free {
            self.w.placements.push(fits);
        } else {
            let fits = self.w.first_member(Scalar::new(fits)).bits;
            self.w.assume(if t.is_const(size) { fits } else { t.implies(self.state.guard, fits) });
        }
        let pointer = Scalar { bits: address, poison: Term::FALSE, provenance: t.int(provenance::BITS, id.into()) };
        let object = Object { slot: own_slot, size, align, ..self.object(ObjectId(id), kind, name, pointer, space) };
        let alive = !self.frame.plan.starts_dead.contains(&site);
        let node = if alive { node } else { Node::POISON };
        let local =
            self.add_object(object, Region { node, shadow: Node::ZERO, alive: t.bool(alive), escaped: Term::FALSE });
        self.note_birth(local, t.bool(alive));
        Ok(local)
    }

    fn note_birth(&mut self, object: usize, when: Term) {
        let guard = self.t.and(self.state.guard, when);
        if guard != Term::FALSE && self.w.setup.arguments.is_none() {
            let others =
                self.present().into_iter().filter(|&other| other != object && self.out.objects[other].is_local());
            let beside = others.map(|other| (other, self.region(other).alive)).filter(|other| other.1 != Term::FALSE);
            self.out.births.push(Birth { object, guard, beside: beside.collect() });
        }
    }

    /// <https://llvm.org/docs/LangRef.html#alloca-instruction>
    pub(crate) fn alloca(
        &mut self,
        inst: &Inst,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
        keywords: &[Name],
    ) -> Result<Value> {
        let (t, width) = (self.t, self.pair.address_bits());
        let (Type::Ptr(space), Some(site), None) = (&inst.ty, inst.result, keywords.first()) else {
            return Err(Unsupported(format!("`alloca {}`", keywords.iter().join(" "))));
        };
        let mut size = t.int(width, self.alloc_size(ty));
        if let Some(count) = count {
            let count = self.operand(count)?[0];
            let count = self.defined(count, Term::TRUE, "has a count that is").bits;
            let wide = width.max(t.width(count));
            let (each, count) = (t.zext(size, wide), t.zext(count, wide));
            let total = t.mul(each, count);
            let too_large = t.or(t.umul_overflows(each, count), t.ugt(total, t.zext(t.signed_max(width), wide)));
            self.undefined_if(too_large, "is larger than any stack");
            size = t.zext_or_trunc(total, width);
        }
        let align = align.unwrap_or_else(|| self.pair.layout.preferred_align(ty));
        self.approximate_if(
            t.bool(t.as_u64(size) == Some(0)),
            "an `alloca` of no bytes, whose address need not be its own",
        );
        let local = self.new_local(site, ObjectKind::Stack, *space, size, align, Node::UNDEF)?;
        self.frame.stack.push(local);
        Ok(Value::from_elem(self.out.objects[local].pointer, 1))
    }

    pub(crate) fn alloc_size(&mut self, ty: &Type) -> u64 {
        self.pair.layout.alloc_size(ty).saturating_mul(self.scale_of(ty))
    }

    /// `vscale` if the type's size is a multiple of it, else 1.
    pub(crate) fn scale_of(&mut self, ty: &Type) -> u64 {
        match ty {
            Type::Vector(vector) if vector.scalable => self.vscale().into(),
            Type::Array(array) => self.scale_of(&array.element),
            Type::Struct(record) => record.fields.first().map_or(1, |field| self.scale_of(field)),
            _ => 1,
        }
    }

    /// Starts or ends the life of a stack object. Reading a dead one gives poison.
    pub(crate) fn set_lifetime(&mut self, local: usize, when: Term, alive: bool) {
        let (t, old) = (self.t, self.region(local));
        let node = self.w.merge_memories(when, if alive { Node::UNDEF } else { Node::POISON }, old.node);
        self.update(local, |region| (region.node, region.alive) = (node, t.ite(when, t.bool(alive), old.alive)));
        if alive {
            self.note_birth(local, when);
        }
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-stacksave-intrinsic>
    pub(crate) fn save_stack(&mut self, ty: &Type) -> Result<Value> {
        let (t, depth) = (self.t, self.frame.stack.len());
        self.approximate_if(Term::TRUE, "the result of `llvm.stacksave`");
        let name = format!("stack.{}{depth}", self.frame.context);
        let saved = self.build_value(ty, &mut |x, leaf| {
            let width = x.width_of(leaf)?;
            let bits = x.w.outside_address(&format!("{name}:{width}"), &[], width, 0);
            Ok(Scalar { bits, poison: Term::FALSE, provenance: provenance::none(t) })
        })?;
        self.saved_stacks.extend(saved.iter().map(|&scalar| (scalar, depth)));
        Ok(saved)
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-stackrestore-intrinsic>
    pub(crate) fn restore_stack(&mut self, saved: &[Scalar]) -> Result<()> {
        let depth = saved.first().and_then(|saved| self.saved_stacks.get(saved));
        let popped = depth.and_then(|&depth| self.frame.stack.get(depth..)).map(<[usize]>::to_vec);
        let popped =
            popped.ok_or_else(|| Unsupported("`llvm.stackrestore` of more than one `llvm.stacksave`".into()))?;
        for local in popped {
            self.popped.push((local, self.state.guard));
            self.note_life(self.out.objects[local].pointer.provenance, Term::TRUE);
            self.set_lifetime(local, Term::TRUE, false);
        }
        Ok(())
    }

    pub(crate) fn end_stack_frame(&mut self) {
        for local in self.frame.stack.clone() {
            self.set_lifetime(local, Term::TRUE, false);
        }
    }

    /// The allocations that a provenance may name, each with its condition. Exactly one holds.
    pub(crate) fn allocations(&mut self, pointer: Term) -> Result<Vec<(Term, Allocation)>> {
        let t = self.t;
        let mut found = Vec::new();
        for &origin in self.w.origins(pointer).iter() {
            match origin.block {
                _ if origin == Origin::ANY => {
                    let locals = self.out.objects.iter().enumerate().filter(|(_, object)| object.is_local());
                    found.extend(locals.map(|(index, object)| (Allocation::Local(index), object.id.0)));
                    found.push((Allocation::Outside, 0));
                }
                Some(0) => found.push((Allocation::None, 0)),
                Some(id) if id >= provenance::LOCAL => {
                    found.push(
                        self.objects.get(&ObjectId(id)).map_or((Allocation::None, id), |&i| (Allocation::Local(i), id)),
                    );
                }
                block => match block.and_then(|id| Some((id, self.w.named_global(self.side, id)?.0))) {
                    Some((id, index)) => {
                        self.place_global(index)?;
                        found.push((Allocation::Global(index), id));
                    }
                    None => found.push((Allocation::Outside, 0)),
                },
            }
        }
        found.sort_unstable();
        found.dedup();
        let block = provenance::block(t, pointer);
        let (last, _) = found.pop().expect("a provenance has an origin");
        let mut cases = found
            .into_iter()
            .map(|(one, id)| (t.eq(block, t.int(provenance::BLOCK_BITS, id.into())), one))
            .collect_vec();
        cases.push((t.not(t.any(cases.iter().map(|case| case.0))), last));
        Ok(cases)
    }

    /// The tracked parameters that a pointer may be based on, each with its condition.
    pub(crate) fn bases(&mut self, pointer: Term) -> Vec<(Term, usize)> {
        let (t, origins) = (self.t, self.w.origins(pointer));
        let at_entry = self.out.objects.iter().enumerate().take(1 + self.pair.unit(self.side).function.params.len());
        let parameters = at_entry.filter(|(_, object)| matches!(object.kind, ObjectKind::Parameter { .. }));
        let based = parameters.filter_map(|(index, object)| {
            let id = object.id.0;
            let tag = || provenance::tag(t, pointer);
            match origins.iter().filter(|origin| origin.tag == id || **origin == Origin::ANY).count() {
                0 => None,
                _ if origins.iter().all(|origin| origin.tag == id) => Some((Term::TRUE, index)),
                _ => Some((t.eq(tag(), t.int(t.width(tag()), id.into())), index)),
            }
        });
        based.collect()
    }

    /// Where the bytes behind a pointer may be, each with its condition. Exactly one holds.
    pub(crate) fn places(&mut self, pointer: Term) -> Result<Vec<(Term, Place)>> {
        let t = self.t;
        let mut places = self.bases(pointer);
        places.retain(|&(_, object)| self.out.objects[object].has_bytes());
        let mut places = places.into_iter().map(|(when, object)| (when, Place::Region(object))).collect_vec();
        let elsewhere = t.not(t.any(places.iter().map(|place| place.0)));
        let mut external = Term::FALSE;
        for (when, allocation) in self.allocations(pointer)? {
            let when = t.and(when, elsewhere);
            match allocation {
                Allocation::Local(local) => places.push((when, Place::Region(local))),
                Allocation::Global(index) if self.place_global(index)?.constant => {
                    places.push((when, Place::Constant(index)))
                }
                _ => external = t.or(external, when),
            }
        }
        places.push((external, Place::EXTERNAL));
        places.retain(|place| place.0 != Term::FALSE);
        Ok(places)
    }

    /// The distance of an address from an allocation's start, as wide as a flat address.
    pub(crate) fn offset_from(&self, start: Scalar, start_space: u32, address: Term, space: u32) -> Term {
        let t = self.t;
        match space == start_space {
            true => t.zext_or_trunc(t.sub(address, start.bits), self.pair.address_bits()),
            false => t.sub(self.w.flat(space, address), self.w.flat(start_space, start.bits)),
        }
    }

    /// The node and location of an access in one of its places.
    pub(crate) fn locate(&mut self, place: Place, at: Location) -> Result<(Node, Location)> {
        let space = at.space.expect("an access has an address space");
        match place {
            Place::Region(index) => {
                let (object, node) = (&self.out.objects[index], self.region(index).node);
                if !object.is_local() {
                    return Ok((node, at));
                }
                let offset = self.offset_from(object.pointer, object.space, at.address, space);
                Ok((node, Location { alias: at.alias, ..Location::at(offset, at.align.min(object.align)) }))
            }
            Place::Constant(index) => {
                let global = self.place_global(index)?;
                let offset = self.offset_from(global.pointer, global.space, at.address, space);
                Ok(match self.global_image(index)? {
                    Some(image) => (image, Location::at(offset, at.align.min(global.align))),
                    None => (Node::INITIAL, Location { alias: AliasId::NONE, ..at }),
                })
            }
        }
    }
}
