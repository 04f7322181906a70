//! Objects: making locals, and finding the object behind a pointer.

use itertools::Itertools;
use tv_parser::ir::{Inst, Name, Operand, Type, ValueId};
use tv_term::{Bias, Term};

use super::Memory;
use crate::behaviour::{Birth, Object, ObjectKind};
use crate::run::Run;
use crate::run::guide::Placement;
use crate::run::paths::Region;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::nodes::{Location, Node};
use crate::world::provenance::Origin;
use crate::world::symbols::Owner;
use crate::world::tags::AliasId;
use crate::world::view::ObjectId;
use crate::world::{mark, provenance, stable_hash};

/// The allocation that a pointer may access.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Allocation {
    None,
    /// An index into the run's objects.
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

impl Memory {
    pub(crate) fn start_memory(&mut self, run: &mut Run) -> Result<()> {
        let nothing = run.t.zero(run.env.address_bits());
        let pointer = Scalar { bits: nothing, poison: Term::FALSE, provenance: provenance::none(run.t) };
        let node = if run.w.setup.arguments.is_some() { self.initial_image(run)? } else { Node::INITIAL };
        let object = self.object(run, ObjectId::EXTERNAL, ObjectKind::External, "memory".into(), pointer, 0);
        self.add_object(run, object, Region { node, alive: Term::TRUE, escaped: Term::TRUE });
        Ok(())
    }

    pub(crate) fn object(
        &self,
        run: &Run,
        id: ObjectId,
        kind: ObjectKind,
        name: Name,
        pointer: Scalar,
        space: u32,
    ) -> Object {
        Object {
            id,
            kind,
            slot: String::new(),
            name,
            pointer,
            space,
            base: run.w.flat(space, pointer.bits),
            size: run.t.zero(run.env.address_bits()),
            align: 1,
            created: run.state.guard,
            shared: false,
            first_shared: 0,
            exposed: false,
            reachable_by_address: Term::FALSE,
            address_known: Term::FALSE,
            compared: false,
            placed_by_callee: false,
            freed: Term::FALSE,
            is_elided: false,
        }
    }

    pub(super) fn add_object(&mut self, run: &mut Run, object: Object, region: Region) -> usize {
        let index = run.out.objects.len();
        self.objects.insert(object.id, index);
        run.out.objects.push(object);
        run.state.regions.resize(index, None);
        run.state.regions.push(Some(region));
        index
    }

    /// Makes a local for the allocation site whose result is `site`, and gives its index.
    pub(crate) fn new_local(
        &mut self,
        run: &mut Run,
        site: ValueId,
        kind: ObjectKind,
        space: u32,
        (size, align): (Term, u64),
        node: Node,
    ) -> Result<usize> {
        let t = run.t;
        run.check_space(space)?;
        let name = run.frame.plan.function.values[site.0 as usize].clone();
        let own_slot = match run.subject.slots.get(&site).filter(|_| run.frame.depth == 0) {
            Some(slot) => format!("{}{}", slot.number, run.trip_suffix()),
            None => run.site(),
        };
        let Placement { slot, is_chosen: free } = run.guide.place(&own_slot);
        let memory = &mut run.w.memory;
        let (id, shared_align) = *memory.locals.entry(slot.clone()).or_insert_with(|| {
            let mut ids =
                (stable_hash(&slot) >> 32..).map(|hash| provenance::LOCAL | (hash as u32 % provenance::GLOBAL));
            (ids.find(|&id| memory.local_ids.insert(id)).expect("the range is endless"), align)
        });

        let placed_align = if free { align } else { align.max(shared_align) };
        let variable = format!("local.{slot}.{space}.{placed_align}");
        let raw = |bits| match free {
            true => t.var(&format!("choice.{variable}"), bits, Bias::Zero, mark::CHOSEN | mark::ADDRESS),
            false => run.w.symbol(Owner::Group, &variable, &[], bits, Bias::Zero, mark::ADDRESS),
        };
        let address = run.w.placed_address(raw, space, placed_align, (2, id.into()));
        let fits = t.or(t.is_negative(size), run.w.fits(space, address, size));
        if free {
            run.out.placements.push(fits);
        } else {
            let fits = run.w.first_member(Scalar::new(fits)).bits;
            run.w.assume(if t.is_const(size) { fits } else { t.implies(run.state.guard, fits) });
        }
        let pointer = Scalar { bits: address, poison: Term::FALSE, provenance: t.int(provenance::BITS, id.into()) };
        let object =
            Object { slot: own_slot, size, align, ..self.object(run, ObjectId(id), kind, name, pointer, space) };
        let alive = !run.frame.plan.starts_dead.contains(&site);
        let node = if alive { node } else { Node::POISON };
        let local = self.add_object(run, object, Region { node, alive: t.bool(alive), escaped: Term::FALSE });
        self.note_birth(run, local, t.bool(alive));
        Ok(local)
    }

    fn note_birth(&mut self, run: &mut Run, object: usize, when: Term) {
        let guard = run.t.and(run.state.guard, when);
        if guard != Term::FALSE && run.w.setup.arguments.is_none() {
            let others =
                run.present().into_iter().filter(|&other| other != object && run.out.objects[other].is_local());
            let beside = others.map(|other| (other, run.region(other).alive)).filter(|other| other.1 != Term::FALSE);
            run.out.births.push(Birth { object, guard, beside: beside.collect() });
        }
    }

    /// <https://llvm.org/docs/LangRef.html#alloca-instruction>
    pub(crate) fn alloca(
        &mut self,
        run: &mut Run,
        inst: &Inst,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
        keywords: &[Name],
    ) -> Result<Value> {
        let (t, width) = (run.t, run.env.address_bits());
        let (Type::Ptr(space), Some(site), None) = (&inst.ty, inst.result, keywords.first()) else {
            return Err(Unsupported(format!("`alloca {}`", keywords.iter().join(" "))));
        };
        let mut size = t.int(width, run.alloc_size(ty));
        if let Some(count) = count {
            let count = self.operand(run, count)?[0];
            let count = run.defined(count, Term::TRUE, "has a count that is").bits;
            let wide = width.max(t.width(count));
            let (each, count) = (t.zext(size, wide), t.zext(count, wide));
            let total = t.mul(each, count);
            let too_large = t.or(t.umul_overflows(each, count), t.ugt(total, t.zext(t.signed_max(width), wide)));
            run.undefined_if(too_large, "is larger than any stack");
            size = t.zext_or_trunc(total, width);
        }
        let align = align.unwrap_or_else(|| run.env.layout.preferred_align(ty));
        run.approximate_if(
            t.bool(t.as_u64(size) == Some(0)),
            "an `alloca` of no bytes, whose address need not be its own",
        );
        let local = self.new_local(run, site, ObjectKind::Stack, *space, (size, align), Node::UNDEF)?;
        run.frame.stack.push(local);
        Ok(Value::from_elem(run.out.objects[local].pointer, 1))
    }

    /// Starts or ends the life of a stack object. Reading a dead one gives poison.
    pub(crate) fn set_lifetime(&mut self, run: &mut Run, local: usize, when: Term, alive: bool) {
        let (t, old) = (run.t, run.region(local));
        let node = run.w.merge_memories(when, if alive { Node::UNDEF } else { Node::POISON }, old.node);
        run.update(local, |region| (region.node, region.alive) = (node, t.ite(when, t.bool(alive), old.alive)));
        if alive {
            self.note_birth(run, local, when);
        }
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-stacksave-intrinsic>
    pub(crate) fn save_stack(&mut self, run: &mut Run, ty: &Type) -> Result<Value> {
        let (t, depth) = (run.t, run.frame.stack.len());
        run.approximate_if(Term::TRUE, "the result of `llvm.stacksave`");
        let name = format!("stack.{}{depth}", run.frame.context);
        let saved = run.build_value(ty, &mut |run, leaf| {
            let width = run.width_of(leaf)?;
            let bits = run.w.outside_address(&format!("{name}:{width}"), &[], width, 0);
            Ok(Scalar { bits, poison: Term::FALSE, provenance: provenance::none(t) })
        })?;
        self.saved_stacks.extend(saved.iter().map(|&scalar| (scalar, depth)));
        Ok(saved)
    }

    /// <https://llvm.org/docs/LangRef.html#llvm-stackrestore-intrinsic>
    pub(crate) fn restore_stack(&mut self, run: &mut Run, saved: &[Scalar]) -> Result<()> {
        let depth = saved.first().and_then(|saved| self.saved_stacks.get(saved));
        let popped = depth.and_then(|&depth| run.frame.stack.get(depth..)).map(<[usize]>::to_vec);
        let popped =
            popped.ok_or_else(|| Unsupported("`llvm.stackrestore` of more than one `llvm.stacksave`".into()))?;
        for local in popped {
            self.popped.push((local, run.state.guard));
            run.note_life(run.out.objects[local].pointer.provenance, Term::TRUE);
            self.set_lifetime(run, local, Term::TRUE, false);
        }
        Ok(())
    }

    pub(crate) fn end_stack_frame(&mut self, run: &mut Run) {
        for local in run.frame.stack.clone() {
            self.set_lifetime(run, local, Term::TRUE, false);
            self.left_behind.push((local, run.state.guard));
        }
    }

    /// Whether a provenance is that of a local which is no longer on the stack.
    pub(crate) fn is_off_stack(&mut self, run: &mut Run, pointer: Term) -> Result<Term> {
        let (t, all) = (run.t, self.allocations(run, pointer)?);
        let gone = all.into_iter().flat_map(|(here, allocation)| {
            let own = move |one: &&(usize, Term)| matches!(allocation, Allocation::Local(local) if local == one.0);
            self.popped.iter().chain(&self.left_behind).filter(own).map(move |one| t.and(here, one.1))
        });
        Ok(t.any(gone.collect::<Vec<_>>()))
    }

    /// The allocations that a provenance may name, each with its condition. Exactly one holds.
    pub(crate) fn allocations(&mut self, run: &mut Run, pointer: Term) -> Result<Vec<(Term, Allocation)>> {
        let t = run.t;
        let mut found = Vec::new();
        for &origin in run.w.origins(pointer).iter() {
            match origin.block {
                _ if origin == Origin::ANY => {
                    let locals = run.out.objects.iter().enumerate().filter(|(_, object)| object.is_local());
                    found.extend(locals.map(|(index, object)| (Allocation::Local(index), object.id.0)));
                    found.push((Allocation::Outside, 0));
                }
                Some(0) => found.push((Allocation::None, 0)),
                Some(id) if id >= provenance::LOCAL => {
                    found.push(
                        self.objects.get(&ObjectId(id)).map_or((Allocation::None, id), |&i| (Allocation::Local(i), id)),
                    );
                }
                block => match block.and_then(|id| Some((id, run.w.named_global(id)?.0))) {
                    Some((id, index)) => {
                        self.place_global(run, index)?;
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

    /// Where the bytes behind a pointer may be, each with its condition. Exactly one holds.
    pub(crate) fn places(&mut self, run: &mut Run, pointer: Term) -> Result<Vec<(Term, Place)>> {
        let t = run.t;
        let mut places = run.bases(pointer);
        places.retain(|&(_, object)| run.out.objects[object].has_bytes());
        let mut places = places.into_iter().map(|(when, object)| (when, Place::Region(object))).collect_vec();
        let elsewhere = t.not(t.any(places.iter().map(|place| place.0)));
        let mut external = Term::FALSE;
        for (when, allocation) in self.allocations(run, pointer)? {
            let when = t.and(when, elsewhere);
            match allocation {
                Allocation::Local(local) => places.push((when, Place::Region(local))),
                Allocation::Global(index) if self.place_global(run, index)?.constant => {
                    places.push((when, Place::Constant(index)))
                }
                _ => external = t.or(external, when),
            }
        }
        places.push((external, Place::EXTERNAL));
        places.retain(|place| place.0 != Term::FALSE);
        Ok(places)
    }

    /// The node and location of an access in one of its places.
    pub(super) fn locate(&mut self, run: &mut Run, place: Place, at: Location) -> Result<(Node, Location)> {
        let space = at.space.expect("an access has an address space");
        let at = Location { provenance: at.provenance.map(|provenance| run.rooted(provenance)), ..at };
        match place {
            Place::Region(index) => {
                let (object, node) = (&run.out.objects[index], run.region(index).node);
                if !object.is_local() {
                    return Ok((node, at));
                }
                let offset = run.offset_from(object.pointer, object.space, at.address, space);
                Ok((node, Location { alias: at.alias, ..Location::at(offset, at.align.min(object.align)) }))
            }
            Place::Constant(index) => {
                let global = self.place_global(run, index)?;
                let offset = run.offset_from(global.pointer, global.space, at.address, space);
                Ok(match self.global_image(run, index)? {
                    Some(image) => (image, Location::at(offset, at.align.min(global.align))),
                    None => (Node::INITIAL, Location { alias: AliasId::NONE, ..at }),
                })
            }
        }
    }
}
