//! Values, pointers and events in words.

use itertools::Itertools;
use tv_parser::ir::{FloatType, Operand, Type, Value as Written};
use tv_semantics::value::Scalar;
use tv_semantics::{
    At, Behaviour, Cause, Condition, Event, EventKind, Node, ObjectId, OperandRole, Touch, Traced, mark, provenance,
};
use tv_term::{Bits, Evaluator, Model, Term};

use crate::joint::Joint;
use crate::outcome::Side;

/// The used parts of a very large allocation are shown as allocations of their own. One takes in the addresses that are
/// this near its start, and failing that, those up to a `REACH` past it.
const GAP: u64 = 1 << 12;
const REACH: u64 = 1 << 16;
/// An allocation larger than this is shown only where it is used.
const LARGE: u64 = 1 << 20;

/// An allocation, or the used part of a very large one.
#[derive(Clone, Default)]
pub(crate) struct Area {
    pub name: String,
    block: u64,
    pub start: u64,
    pub size: u64,
    pub local: bool,
    /// An argument points into it.
    pub passed: bool,
    /// The objects whose regions hold its bytes.
    pub objects: Vec<ObjectId>,
    /// The content of a constant global.
    pub image: Option<Node>,
    /// The address and size of each access to it.
    pub touched: Vec<(u64, u64)>,
}

pub(crate) struct Show<'s, 't> {
    pub w: &'s mut Joint<'t>,
    sides: [&'s Behaviour; 2],
    pub areas: Vec<Area>,
    /// How far past its start an area takes in addresses. At first nowhere, so that each argument gets its own.
    reach: u64,
    values: Evaluator<'s>,
}

/// Gives the text of one scalar, if it has one.
type Leaf<'f, S> = dyn FnMut(&mut S, &Type, Scalar) -> Option<String> + 'f;

impl<'s, 't: 's> Show<'s, 't> {
    pub fn new(w: &'s mut Joint<'t>, sides: [&'s Behaviour; 2], model: &'s Model) -> Show<'s, 't> {
        let values = Evaluator::new(w.t, model);
        let mut show = Show { w, sides, areas: Vec::new(), reach: 0, values };
        for (_, value, leaves) in &sides[0].arguments {
            for (&pointer, leaf) in value.iter().zip(leaves) {
                if let Some((index, _)) = show.pointee(Side::Src, leaf, pointer) {
                    show.areas[index].passed = true;
                }
            }
        }
        show.reach = REACH;
        // An area starts where a pointer from the environment points, not at the first field that is used.
        for traced in sides[0].trace.iter().filter(|traced| matches!(&*traced.opcode, "load" | "call" | "invoke")) {
            if let ([pointer], true) = (&traced.value[..], show.holds(traced.guard)) {
                show.pointee(Side::Src, &traced.ty, *pointer);
            }
        }
        for side in [Side::Src, Side::Tgt] {
            let end = show.undefined(side).map_or(u32::MAX, |undefined| undefined.at.step);
            for touch in &show.side(side).touches {
                if touch.at.step <= end && show.holds(touch.guard) {
                    let (address, size) = (show.number(touch.address), show.number(touch.size));
                    let Some(index) = show.area(side, touch.provenance, address) else { continue };
                    let tag = ObjectId((show.number(touch.provenance) >> provenance::BLOCK_BITS) as u32);
                    let area = &mut show.areas[index];
                    area.objects.extend((tag != ObjectId::EXTERNAL && !area.objects.contains(&tag)).then_some(tag));
                    area.touched.push((address, size));
                    // The part that is shown of a very large allocation holds all that the source accesses.
                    if side == Side::Src && touch.at.step < end && address >= area.start {
                        area.size = area.size.max((address - area.start).saturating_add(size));
                    }
                }
            }
        }
        show
    }

    pub fn side(&self, side: Side) -> &'s Behaviour {
        self.sides[side as usize]
    }

    pub fn holds(&mut self, term: Term) -> bool {
        self.values.holds(term)
    }

    pub fn bits(&mut self, term: Term) -> Bits {
        self.values.value(term)
    }

    pub fn number(&mut self, term: Term) -> u64 {
        self.bits(term).to_u64().unwrap_or(u64::MAX)
    }

    /// The area that a provenance and a flat address point into, or near.
    fn area(&mut self, side: Side, pointer: Term, address: u64) -> Option<usize> {
        let t = self.w.t;
        let block = self.number(provenance::block(t, pointer));
        if block == 0 {
            return None;
        }
        let mut area = Area { block, ..Area::default() };
        if let Some(local) =
            self.side(side).objects.iter().find(|object| object.is_local() && u64::from(object.id.0) == block)
        {
            (area.name, area.local, area.objects) = (format!("%{}", local.name), true, vec![local.id]);
            (area.start, area.size) = (self.number(local.base), self.number(local.size));
        } else {
            let (low, high) = self.w.outside_bounds(t.int(provenance::BLOCK_BITS, block));
            (area.start, area.size) = (self.number(low), self.number(t.sub(high, low)));
            if let Some(global) = self.w.global_block(block as u32) {
                (area.name, area.image) = (format!("@{}", global.name), global.image);
            }
        }
        let large = area.size > LARGE && area.name.is_empty();
        let near = |other: &Area| {
            other.block == block && if large { other.start.abs_diff(address) < GAP } else { other.start == area.start }
        };
        if let Some(index) = self.areas.iter().position(near) {
            return Some(index);
        }
        let reach = self.reach;
        let reaches = |other: &&mut Area| large && other.block == block && address.wrapping_sub(other.start) < reach;
        let end = area.start.wrapping_add(area.size);
        if let Some(other) = self.areas.iter_mut().filter(reaches).max_by_key(|other| other.start) {
            let (start, needed) = (other.start, (address - other.start + GAP).next_multiple_of(GAP));
            other.size = other.size.max(needed.min(end.wrapping_sub(start)));
            return self.areas.iter().position(|other| (other.block, other.start) == (block, start));
        }
        if large && address.wrapping_sub(area.start) > GAP && address.wrapping_sub(area.start) <= area.size {
            (area.start, area.size) = (address, (area.size - (address - area.start)).min(GAP));
        } else if let Some(index) =
            self.areas.iter().position(|other| (other.block, other.start) == (block, area.start))
        {
            return Some(index);
        }
        if area.name.is_empty() {
            let number =
                self.areas.iter().filter(|other| other.name.starts_with(|c: char| c.is_ascii_uppercase())).count();
            area.name = format!("{}{}", char::from(b'A' + (number % 26) as u8), "'".repeat(number / 26));
        }
        self.areas.push(area);
        Some(self.areas.len() - 1)
    }

    /// Whether a pointer is the null of its address space, which need not be zero.
    fn is_null(&mut self, space: u32, pointer: Scalar) -> bool {
        let zero = (space == 0).then(|| self.w.t.zero(self.w.t.width(pointer.bits)));
        zero.or_else(|| self.w.null_of(space)).is_some_and(|null| self.bits(null) == self.bits(pointer.bits))
    }

    fn pointee(&mut self, side: Side, leaf: &Type, pointer: Scalar) -> Option<(usize, i64)> {
        let Type::Ptr(space) = leaf else { return None };
        if self.holds(pointer.poison) || self.is_null(*space, pointer) {
            return None;
        }
        let address = self.number(self.w.flat(*space, pointer.bits));
        let index = self.area(side, pointer.provenance, address)?;
        Some((index, address.wrapping_sub(self.areas[index].start) as i64))
    }

    pub fn points_to(&mut self, side: Side, leaf: &Type, pointer: Scalar) -> Option<(String, i64)> {
        self.pointee(side, leaf, pointer).map(|(index, offset)| (self.areas[index].name.clone(), offset))
    }

    /// A flat address, by the allocation that it is in or near.
    pub fn address(&mut self, side: Side, pointer: Option<Term>, address: u64) -> String {
        let within = |area: &Area| address.wrapping_sub(area.start) < area.size.max(1);
        let index = pointer
            .and_then(|pointer| self.area(side, pointer, address))
            .or_else(|| self.areas.iter().rposition(within));
        match index.map(|index| &self.areas[index]) {
            Some(area) => offset_from(&area.name, address.wrapping_sub(area.start) as i64),
            None if address == 0 => "null".into(),
            None => format!("{address:#x}"),
        }
    }

    /// Whether each use of the scalar may be any value at all.
    fn is_undef(&mut self, scalar: Scalar) -> bool {
        let t = self.w.t;
        let [variable] = t.marked_vars(&[scalar.bits], mark::UNDEF)[..] else { return false };
        let [zero, ones] = [t.zero(t.width(variable)), t.ones(t.width(variable))].map(|value| {
            let mut bits = [scalar.bits];
            t.substitute(&mut bits, &[(variable, value)].into_iter().collect());
            bits[0]
        });
        self.bits(t.xor(zero, ones)).is_ones()
    }

    pub fn scalar(&mut self, side: Side, leaf: &Type, scalar: Scalar) -> String {
        if self.holds(scalar.poison) {
            return "poison".into();
        }
        if self.is_undef(scalar) {
            return "undef".into();
        }
        let bits = self.bits(scalar.bits);
        let text = match leaf {
            Type::Ptr(0) if bits.is_zero() => "null".into(),
            Type::Ptr(space) if self.is_null(*space, scalar) => format!("null ({:#x})", bits.to_big()),
            Type::Ptr(space) => {
                let address = self.number(self.w.flat(*space, scalar.bits));
                // In a narrow address space, a distance from an allocation may be most of the space.
                let is_far = |area: &Area| address.abs_diff(area.start) > area.size.saturating_add(LARGE);
                match self.area(side, scalar.provenance, address) {
                    Some(index) if *space != 0 && is_far(&self.areas[index]) => format!("{:#x}", bits.to_big()),
                    _ => self.address(side, Some(scalar.provenance), address),
                }
            }
            Type::Int(1) => bits.is_one().to_string(),
            Type::Float(float) => float_text(*float, &bits),
            _ if bits.to_i64().is_some_and(|value| value.unsigned_abs() < 1 << 12) => bits.to_signed_big().to_string(),
            _ => format!("{} ({:#x})", bits.to_signed_big(), bits.to_big()),
        };
        if self.w.t.marks(scalar.bits) & mark::UNDEF == 0 { text } else { format!("{text} or another value") }
    }

    /// Lays out a value by its type, taking its scalars from the front of `scalars`.
    fn compose(&mut self, ty: &Type, scalars: &mut &[Scalar], typed: bool, leaf: &mut Leaf<Self>) -> Option<String> {
        let (open, members, close) = match ty {
            Type::Vector(vector) if vector.scalable && !typed => {
                ("<", vec![&vector.element; (vector.len * self.w.setup.vscale) as usize], ">")
            }
            Type::Vector(vector) if !vector.scalable => ("<", vec![&vector.element; vector.len as usize], ">"),
            Type::Array(array) => {
                ("[", vec![&array.element; usize::try_from(array.len).ok().filter(|&len| len <= 1 << 20)?], "]")
            }
            Type::Struct(record) if record.packed => ("<{ ", record.fields.iter().collect(), " }>"),
            Type::Struct(record) => ("{ ", record.fields.iter().collect(), " }"),
            Type::Byte(width @ 9..) if !typed => ("bytes(", vec![&Type::Byte(8); *width as usize / 8], ")"),
            Type::Vector(_) | Type::Byte(9..) => return None,
            _ => return leaf(self, ty, *scalars.split_off_first()?),
        };
        let members = members.into_iter().map(|member| {
            let text = self.compose(member, scalars, typed, leaf)?;
            Some(if typed { format!("{member} {text}") } else { text })
        });
        Some(format!("{open}{}{close}", members.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    pub fn value(&mut self, side: Side, ty: &Type, mut value: &[Scalar]) -> String {
        self.compose(ty, &mut value, false, &mut |show, leaf, scalar| Some(show.scalar(side, leaf, scalar)))
            .unwrap_or_default()
    }

    /// The value as an LLVM constant, if it has one.
    pub fn constant(&mut self, ty: &Type, mut value: &[Scalar]) -> Option<String> {
        self.compose(ty, &mut value, true, &mut |show, leaf, scalar| {
            let bits = show.bits(scalar.bits);
            let value = match leaf {
                _ if show.holds(scalar.poison) => Written::Poison,
                _ if show.is_undef(scalar) => Written::Undef,
                Type::Ptr(_) => bits.is_zero().then_some(Written::Null)?,
                Type::Token => return None,
                _ => Written::wrapped(bits.width(), &bits.to_signed_big()),
            };
            let function = show.w.pair.unit(Side::Src).function;
            let text = function.display_operand(&Operand { ty: leaf.clone(), value }).to_string();
            Some(text.strip_prefix(&format!("{leaf} ")).map_or(text.clone(), str::to_owned))
        })
    }

    pub fn byte(&mut self, node: Node, at: Term) -> String {
        let byte = self.w.byte_at(node, at);
        self.byte_text(byte)
    }

    pub fn byte_text(&mut self, byte: Scalar) -> String {
        match (self.holds(byte.poison), self.is_undef(byte)) {
            (true, _) => "poison".into(),
            (_, true) => "undef".into(),
            _ => format!("{:02x}", self.number(byte.bits)),
        }
    }

    pub fn touch(&mut self, side: Side, touch: &Touch) -> Option<String> {
        let (address, size) = (self.number(touch.address), self.number(touch.size));
        let bytes = if size == 1 { "1 byte".into() } else { format!("{size} bytes") };
        let verb = if touch.writes { "writes" } else { "reads" };
        self.holds(touch.guard)
            .then(|| format!("{verb} {bytes} at {}", self.address(side, Some(touch.provenance), address)))
    }

    /// The events that happen, in order.
    pub fn events(&mut self, side: Side) -> Vec<&'s Event> {
        self.side(side).events.iter().filter(|event| self.holds(event.guard)).collect()
    }

    pub fn event(&mut self, side: Side, event: &Event) -> String {
        let operands = event.operands.iter().filter(|operand| operand.role != OperandRole::Callee);
        let operands = operands.map(|operand| self.scalar(side, &operand.ty, operand.value)).join(", ");
        format!("{} ({operands})", event_name(event))
    }

    pub fn undefined(&mut self, side: Side) -> Option<&'s Condition> {
        self.side(side).undefined.iter().filter(|one| self.holds(one.holds)).min_by_key(|one| one.at.step)
    }

    pub fn traced(&self, side: Side, step: u32) -> Option<&'s Traced> {
        self.side(side).trace.iter().rev().find(|traced| traced.at.step == step)
    }

    /// "this `add nsw` overflows".
    pub fn sentence(&self, side: Side, at: At, clause: &str) -> String {
        match self.traced(side, at.step) {
            Some(traced) => format!("this `{}` {clause}", traced.opcode),
            None => format!("this parameter {clause}"),
        }
    }

    /// Why an instruction makes poison itself, if it does.
    pub fn own_poison(&mut self, traced: &Traced) -> Option<&'static str> {
        traced.poison.iter().find(|reason| self.holds(reason.0)).map(|reason| reason.1)
    }

    /// The sentence for undefined behaviour. If that is a use of poison which the instruction itself makes, it says how.
    pub fn why_undefined(&mut self, side: Side, undefined: &Condition) -> String {
        let traced = self.traced(side, undefined.at.step).filter(|_| undefined.cause == Cause::Poison);
        match traced.and_then(|traced| self.own_poison(traced)) {
            Some(how) => self.sentence(side, undefined.at, &format!("{how}, and so {}", undefined.reason)),
            None => self.sentence(side, undefined.at, &undefined.reason),
        }
    }

    pub fn ending(&mut self, side: Side) -> String {
        let behaviour = self.side(side);
        if let Some(undefined) = self.undefined(side) {
            return format!("has undefined behaviour: {}", self.why_undefined(side, undefined));
        }
        if let Some(exit) = behaviour.returns.as_ref().filter(|exit| self.holds(exit.guard)) {
            let ty = &self.w.pair.unit(Side::Src).function.ret;
            return format!("returns {}", self.value(side, ty, &exit.value)).trim_end().to_owned();
        }
        if behaviour.unwinds.as_ref().is_some_and(|exit| self.holds(exit.guard)) {
            return "unwinds".into();
        }
        match behaviour.stalls.iter().find(|stall| self.holds(stall.stalls.holds)) {
            Some(stall) => format!("never ends: {}", self.sentence(side, stall.stalls.at, &stall.stalls.reason)),
            None => "goes on".into(),
        }
    }
}

pub(super) fn event_name(event: &Event) -> String {
    match &event.kind {
        EventKind::Call { callee: Some(callee), .. } => format!("call to `@{callee}`"),
        EventKind::Call { .. } => "call".into(),
        EventKind::Volatile => event.operation.to_string(),
        EventKind::Atomic(atomic) => format!("{} {}", atomic.ordering.keyword(), event.operation),
    }
}

fn offset_from(name: &str, offset: i64) -> String {
    let start = if name.starts_with(['@', '%']) { name.to_owned() } else { format!("&{name}") };
    match offset {
        0 => start,
        1.. => format!("{start} + {offset}"),
        _ => format!("{start} - {}", offset.unsigned_abs()),
    }
}

fn float_text(float: FloatType, bits: &Bits) -> String {
    let raw = bits.to_u64().unwrap_or(0);
    let value = match float {
        FloatType::Double => f64::from_bits(raw),
        FloatType::Float => f32::from_bits(raw as u32).to_string().parse().unwrap_or(f64::NAN),
        FloatType::BFloat => f32::from_bits((raw as u32) << 16).into(),
        _ => return format!("{:#x}", bits.to_big()),
    };
    if value.is_nan() { format!("NaN ({raw:#x})") } else { format!("{value:?}") }
}
