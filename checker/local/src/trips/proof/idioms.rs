//! Calls that the target makes before a loop, in place of what the source does in it.
//!
//! If some stores of a counted loop do together what a `memset`, `memcpy` or `memmove` does, and nothing else in the loop
//! meets those bytes, then the source is as good as that call and the loop without them. A loop that reads a string up to
//! its first zero makes as many trips as `strlen` says.

use std::rc::Rc;

use itertools::Itertools;
use tv_integers::{Cond, Range, Sum};
use tv_parser::ir::{Attributes, Call, Inst, Metadata, Type};

use super::foresight::Count;
use super::recurrences::{Recurrences, any_trips};
use super::{Path, Paths, Proof, Step};
use crate::metadata::is_hint;
use crate::program::is_intrinsic;
use crate::tag::{Tag, Tags};
use crate::trips::machine::{Access, Known, Lanes, Reach, Sort, Val, View};
use crate::trips::text::{Loop, Operation, Role, Site};
use crate::{Result, Side};

#[derive(Clone, Copy, PartialEq)]
enum Bulk {
    Set,
    Copy,
    Move,
}

/// One pointer of the call.
#[derive(Clone, Copy)]
struct Block {
    start: Sum,
    object: Sum,
    align: u64,
}

/// A trip of the source's loop, any up to the last.
struct Trip {
    known: Known,
    number: Sum,
    last: Sum,
    accesses: Vec<Access>,
}

fn has_only(attributes: &Attributes, names: &[&str]) -> bool {
    attributes.iter().all(|one| names.contains(&&*one.name))
}

fn is_bare(call: &Call) -> bool {
    call.bundles.is_empty()
        && call.convention.is_none()
        && call.tail.is_none()
        && has_only(&call.attrs, &["nounwind"])
        && has_only(&call.ret_attrs, &[])
}

impl<'m> Proof<'m, '_> {
    /// Takes the target past a call that the source's loop accounts for.
    pub(super) fn idiom(&mut self, path: &mut Path<'m>, cycle: &'m Loop) -> Step<Option<Paths<'m>>> {
        let inst = self.instruction(path, Side::Tgt);
        let call =
            inst.op.call().filter(|call| is_bare(call) && !inst.op.is_terminator() && !path.sides[Side::Src].is_back);
        let Some((call, name)) =
            call.and_then(|call| Some((call, &*self.machine.context.declaration(Side::Tgt, call)?.name)))
        else {
            return Ok(None);
        };
        let bulks = [("memset", Bulk::Set), ("memcpy", Bulk::Copy), ("memmove", Bulk::Move)];
        let bulk = bulks.into_iter().find(|one| is_intrinsic(name, one.0)).map(|one| one.1);
        if !cycle.is_innermost || self.machine.texts[Side::Src].has_events(cycle) || self.settle(path).is_err() {
            return Ok(None);
        }
        if let (Some(bulk), Some(Some(count))) = (bulk, path.count.clone()) {
            let Some(sites) = self.accounts_for(path, &count, inst, call, bulk)? else { return Ok(None) };
            let mut path = path.clone();
            self.pass(&mut path);
            path.known.hoisted.extend(sites);
            let mut recurrences = count.recurrences.clone();
            recurrences.cursor = path.sides[Side::Src].clone();
            path.count = Some(Some(Rc::new(Count { last: count.last, recurrences })));
            return self.run(path, Side::Tgt, None).map(Some);
        }
        match self.character(name, call).filter(|_| inst.metadata.iter().all(is_hint)) {
            Some(size) => self.measure(path, cycle, inst, size),
            None => Ok(None),
        }
    }

    /// The stores of the loop that do what the call does.
    fn accounts_for(
        &mut self,
        path: &mut Path<'m>,
        count: &Count,
        inst: &Inst,
        call: &Call,
        bulk: Bulk,
    ) -> Result<Option<Vec<Site>>> {
        let is_plain = call.args.get(3).and_then(|volatile| volatile.as_u64()) == Some(0)
            && call.arg_attrs.iter().all(|own| has_only(own, &["align"]))
            && inst.metadata.iter().all(|one| is_hint(one) || Tags::KINDS.contains(&&*one.kind));
        if !is_plain {
            return Ok(None);
        }
        let args: Vec<Val> = call.args[..3]
            .iter()
            .map(|one| self.machine.operand(Side::Tgt, &path.sides[Side::Tgt], one).map(|lanes| lanes[0]))
            .try_collect()?;
        let context = &mut *self.machine.context;
        let tag = context.tags.of(&mut context.nodes, Side::Tgt, &inst.metadata)?;
        let mut c = self.machine.with(&mut path.known);
        for (index, &arg) in args.iter().enumerate().filter(|&(index, _)| index != 1 || bulk != Bulk::Set) {
            let is_right = (c.values[arg].sort == Sort::Pointer) == (index < 2);
            if !is_right || !c.values.is_solid(c.known, Cond::TRUE, arg) || !c.prove(!c.values[arg].poison) {
                return Ok(None);
            }
        }
        let length = c.number(View::Unsigned, args[2]);
        let [to, from] = [0, 1].map(|index| {
            let align = call.arg_attrs[index].int("align").unwrap_or(1);
            Block { start: c.number(View::Unsigned, args[index]), object: c.values[args[index]].object, align }
        });
        let mut trip = self.any_trip(&path.known, &count.recurrences, count.last)?;
        let is_left = |access: &&Access| access.is_write && !path.known.hoisted.contains(&access.site);
        let stores = trip.accesses.iter().filter(is_left).copied().collect_vec();
        for stride in stores.iter().filter_map(|store| self.stride(&trip, store)).unique().collect_vec() {
            let Some(tiles) = self.tiles(&mut trip, &stores, to, stride, tag) else { continue };
            let mut c = self.machine.with(&mut trip.known);
            let trips = c.algebra().offset(trip.last, 1);
            let covered = c.algebra().scale(trips, stride.abs());
            let is_whole = c.algebra().equal(length, covered);
            if !c.prove(is_whole) {
                continue;
            }
            let loads = match bulk {
                Bulk::Set => tiles.iter().all(|tile| self.is_filled(&mut trip, tile, args[1])).then(Vec::new),
                _ => self.origins(&mut trip, &tiles, [to, from], stride, tag),
            };
            let Some(loads) = loads else { continue };
            // All lanes of an instruction go, or none.
            let is_part = |access: &Access| tiles.contains(access) || loads.contains(access);
            let others = trip.accesses.iter().filter(|access| !is_part(access)).copied().collect_vec();
            let mut is_right = others.iter().all(|other| tiles.iter().all(|tile| tile.site != other.site));
            for other in &others {
                let (start, size) =
                    (other.place.address, self.machine.values.algebra.constant(other.place.size.into()));
                for (block, own) in [(to, &tiles), (from, &loads)]
                    .into_iter()
                    .filter(|one| !one.1.is_empty() && (other.is_write || one.1[0].is_write))
                {
                    is_right = is_right
                        && (self.are_separate(own, &[*other])
                            || self.miss(&mut trip, other.guard, (block.start, length), (start, size)));
                }
            }
            if bulk != Bulk::Set
                && !self.are_separate(&tiles, &loads)
                && !self.miss(&mut trip, Cond::TRUE, (to.start, length), (from.start, length))
            {
                // Each trip must read only what no earlier one has written, and nothing else may use what it reads.
                let mut c = self.machine.with(&mut trip.known);
                let is_ahead = if stride > 0 {
                    c.algebra().at_most(to.start, from.start)
                } else {
                    c.algebra().at_most(from.start, to.start)
                };
                is_right &= bulk == Bulk::Move
                    && c.prove(is_ahead)
                    && tiles.iter().map(|tile| tile.site).all_equal()
                    && loads.iter().all(|load| self.has_one_use(load.site));
            }
            if is_right {
                return Ok(Some(tiles.iter().map(|tile| tile.site).unique().collect()));
            }
        }
        Ok(None)
    }

    fn any_trip(&mut self, known: &Known, recurrences: &Recurrences, last: Sum) -> Result<Trip> {
        let (number, mut known) = (any_trips(&mut self.machine), known.clone());
        let is_made = self.machine.values.algebra.at_most(number, last);
        self.machine.with(&mut known).assume(is_made);
        // Stores that are hoisted already still count as others.
        let hoisted = std::mem::take(&mut known.hoisted);
        let cursor = self.after(&mut known, recurrences, number)?;
        known.accesses.clear();
        self.machine.leg(&mut known, Side::Src, &cursor, None, Reach::Within(recurrences.cycle))?;
        known.hoisted = hoisted;
        Ok(Trip { accesses: known.accesses.clone(), known, number, last })
    }

    /// How far the access moves with each trip.
    fn stride(&mut self, trip: &Trip, access: &Access) -> Option<i128> {
        let algebra = &mut self.machine.values.algebra;
        let [first, second] =
            [Sum::ZERO, Sum::ONE].map(|number| algebra.substitute(access.place.address, trip.number, number));
        let stride = algebra.sub(second, first);
        let stride = algebra.reduce(stride, 64);
        algebra.as_constant(stride).filter(|stride| (1..1 << 16).contains(&stride.abs()))
    }

    /// The accesses that cover this trip's share of the block without a gap, lowest first.
    fn tiles(
        &mut self,
        trip: &mut Trip,
        accesses: &[Access],
        block: Block,
        stride: i128,
        tag: Tag,
    ) -> Option<Vec<Access>> {
        let (mut tiles, mut offset) = (Vec::new(), 0);
        let fitting = accesses.iter().filter(|one| {
            one.place.object == block.object
                && one.place.size > 0
                && self.machine.context.tags.implies(one.place.tag, tag)
        });
        let (fitting, mut c) = (fitting.collect_vec(), self.machine.with(&mut trip.known));
        let below = if stride > 0 { trip.number } else { c.algebra().sub(trip.last, trip.number) };
        let share = c.algebra().add_scaled(block.start, stride.abs(), below);
        while offset < stride.abs() {
            let wanted = c.algebra().offset(share, offset);
            let tile = **fitting.iter().find(|one| {
                let is_there = c.congruent(one.place.address, wanted, 64);
                c.prove(is_there) && c.prove(one.guard)
            })?;
            offset += i128::from(tile.place.size);
            tiles.push(tile);
        }
        let is_aligned = tiles[0].align >= block.align;
        (offset == stride.abs() && is_aligned).then_some(tiles)
    }

    /// Whether a store writes this byte throughout.
    fn is_filled(&mut self, trip: &mut Trip, store: &Access, byte: Val) -> bool {
        let (Some((.., value)), mut c) = (store.effect, self.machine.with(&mut trip.known)) else { return false };
        let sort = c.values[value].sort;
        let filled = match (sort, c.values.algebra.as_constant(c.values[byte].bits)) {
            (Sort::Bits(8), _) => byte,
            (Sort::Bits(..=64), _) => c.apply(Operation::Concat, sort, &vec![byte; store.place.size as usize]),
            (Sort::Pointer, Some(0)) if c.is_defined(byte) => c.values.int(sort, 0),
            _ => return false,
        };
        c.refines(value, filled)
    }

    /// The loads whose values the stores write, if each lies in the second block as its store does in the first.
    fn origins(
        &mut self,
        trip: &mut Trip,
        stores: &[Access],
        [_, from]: [Block; 2],
        stride: i128,
        tag: Tag,
    ) -> Option<Vec<Access>> {
        let text = &self.machine.texts[Side::Src];
        let loads = trip.accesses.iter().filter(|one| !one.is_write).copied().collect_vec();
        let loads = self.tiles(trip, &loads, from, stride, tag)?;
        let is_copy = |(store, load): (&Access, &Access)| {
            let is_direct = matches!(&text.at(store.site), (inst, Role::Transfer(transfer))
                if transfer.mask.is_none() && inst.op.operands()[0].as_local().and_then(|value| text.site(value)) == Some(load.site));
            is_direct
                && store.place.size == load.place.size
                && store.effect.map(|one| one.2) == load.effect.map(|one| one.2)
        };
        (loads.len() == stores.len() && stores.iter().zip(&loads).all(is_copy)).then_some(loads)
    }

    fn has_one_use(&self, site: Site) -> bool {
        let text = &self.machine.texts[Side::Src];
        let uses = text.function.insts().flat_map(|inst| inst.op.operands());
        uses.filter(|operand| operand.as_local().is_some() && operand.as_local() == text.at(site).0.result).count() == 1
    }

    /// Whether the source would be undefined if one of these overlapped one of those, in any two trips.
    fn are_separate(&mut self, these: &[Access], those: &[Access]) -> bool {
        these
            .iter()
            .cartesian_product(those)
            .all(|(a, b)| self.machine.are_separate((a.place.object, a.place.tag), (b.place.object, b.place.tag)))
    }

    /// Whether the two runs of bytes do not overlap. Each is a start and a length, and the first starts at a plain address.
    fn miss(&mut self, trip: &mut Trip, guard: Cond, (a, first): (Sum, Sum), (b, second): (Sum, Sum)) -> bool {
        let mut c = self.machine.with(&mut trip.known);
        let b = c.read(View::Unsigned, b, 64);
        let ends = [c.algebra().add(a, first), c.algebra().add(b, second)];
        let orders = [c.algebra().at_most(ends[0], b), c.algebra().at_most(ends[1], a)];
        let fit = ends.map(|end| !c.algebra().at_least(end, 1 << 64));
        let apart = c.algebra().any(orders);
        let misses = c.algebra().all(fit.into_iter().chain([apart]));
        c.prove_if(guard, misses)
    }

    /// The size of a character, if the call is to the C library's `strlen` or `wcslen`.
    fn character(&self, name: &str, call: &Call) -> Option<u64> {
        let context = &self.machine.context;
        let crate::Unit { module, function } = context.units[Side::Tgt];
        let callee = context.declaration(Side::Tgt, call).filter(|callee| crate::context::is_string_length(callee))?;
        let is_forbidden = function.attrs.iter().any(|one| one.name.starts_with("no-builtin"));
        if is_forbidden || call.arg_attrs.iter().any(|own| !has_only(own, &[])) || callee.ret != Type::Int(64) {
            return None;
        }
        let mut flags =
            module.named_metadata.get("llvm.module.flags").into_iter().flatten().filter_map(|flag| module.tuple(flag));
        let wide = flags.find_map(|flag| match flag {
            [_, Metadata::String(key), Metadata::Value(size)] if &**key == "wchar_size" => size.as_u64(),
            _ => None,
        });
        if name == "strlen" { Some(1) } else { wide.filter(|size| [2, 4].contains(size)) }
    }

    /// Takes the source through a loop that ends at the first zero of the string that the target measures.
    fn measure(&mut self, path: &mut Path<'m>, cycle: &'m Loop, inst: &Inst, size: u64) -> Step<Option<Paths<'m>>> {
        let string = self.machine.operand(Side::Tgt, &path.sides[Side::Tgt], inst.op.operands()[0])?[0];
        if self.machine.texts[Side::Src].writes(cycle, &[]) || !self.machine.with(&mut path.known).is_defined(string) {
            return Ok(None);
        }
        let recurrences = self.recurrences(path, Side::Src, cycle);
        let (number, mut known) = (any_trips(&mut self.machine), path.known.clone());
        let cursor = self.after(&mut known, &recurrences, number)?;
        known.accesses.clear();
        // No object is larger, so no trip beyond this is defined.
        let length = self.machine.values.algebra.unknown(Range::new(0, i128::from(i64::MAX) / i128::from(size)));
        let is_made = self.machine.values.algebra.at_most(number, length);
        self.machine.with(&mut known).assume(is_made);
        let arrivals = self.machine.leg(&mut known, Side::Src, &cursor, None, Reach::Within(cycle))?;
        let later = self.machine.values.algebra.offset(number, 1);
        let expected = recurrences.values(&mut self.machine, &mut known, later);
        let (loads, mut c) = (known.accesses.clone(), self.machine.with(&mut known));
        let (start, object) = (c.values[string].bits, c.values[string].object);
        let wanted = c.algebra().add_scaled(start, size.into(), number);
        let goes_on =
            c.algebra().any(arrivals.iter().filter(|one| one.cursor.block == cycle.header).map(|one| one.guard));
        let is_test = |load: &Access| {
            let Some((.., value)) =
                load.effect.filter(|_| (load.place.object, load.place.size) == (object, size) && load.align >= size)
            else {
                return false;
            };
            let (is_there, is_zero) = (
                c.congruent(load.place.address, wanted, 64),
                c.congruent(c.values[value].bits, Sum::ZERO, 8 * size as u32),
            );
            let decides = c.algebra().either(goes_on, !is_zero, is_zero);
            [load.guard, is_there, decides, !c.values[value].poison].into_iter().all(|goal| c.prove(goal))
        };
        if !loads.iter().any(is_test) {
            return Ok(None);
        }
        for round in arrivals.iter().filter(|one| one.cursor.block == cycle.header) {
            let mut lanes =
                expected.iter().flat_map(|(phi, lanes)| round.cursor.registers[phi].iter().zip(lanes.iter()));
            if !lanes.all(|(&found, &expected)| c.refines(found, expected)) {
                return Ok(None);
            }
        }
        let mut path = path.clone();
        let result = self.machine.values.solid(Sort::Bits(64), length, Sum::ZERO, Cond::FALSE);
        path.sides[Side::Tgt].registers.extend(inst.result.map(|value| (value, Lanes::from([result]))));
        let mut paths = Vec::new();
        for mut path in self.leap(path, &recurrences, length)? {
            self.foresee(&mut path)?;
            paths.extend(self.run(path, Side::Tgt, None)?);
        }
        Ok(Some(paths))
    }
}
