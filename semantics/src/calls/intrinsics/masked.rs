//! Masked loads and stores, gathers and scatters: <https://llvm.org/docs/LangRef.html#masked-vector-load-and-store-intrinsics>.
//!
//! Each is one plain access for each lane that is on, in order. A lane of the mask that is undef or
//! poison is on or off by choice, and spreads to the lane's value as through a `select`.

use itertools::Itertools;
use tv_parser::ir::{Call, Inst, Type};
use tv_term::{Term, Terms};

use super::Intrinsics;
use crate::annotations::calls::is;
use crate::memory::access::{Pointer, Use};
use crate::ops;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

pub(crate) const MASKED: &[&str] =
    &["masked.load", "masked.gather", "masked.expandload", "masked.store", "masked.scatter", "masked.compressstore"];

const COUNT_BITS: u32 = 32;

impl Intrinsics<'_, '_, '_> {
    pub(super) fn masked_access(&mut self, inst: &Inst, call: &Call, name: &str, args: &[Value]) -> Result<Value> {
        let t = self.run.t;
        let malformed = || Unsupported(format!("`{name}` with these arguments"));
        let stores = inst.ty == Type::Void;
        let (data, address, mask) = if stores { (0, 1, 2) } else { (2, 0, 1) };
        let [_, _, _] = &call.args[..] else { return Err(malformed()) };
        let (Type::Vector(vector), &Type::Ptr(space)) = (&call.args[data].ty, call.args[address].ty.scalar()) else {
            return Err(malformed());
        };
        let lanes = args[data].len();
        let scattered = is(name, "masked.gather") || is(name, "masked.scatter");
        let well_typed = *call.args[mask].ty.scalar() == Type::Int(1)
            && (stores || inst.ty == call.args[data].ty)
            && args[mask].len() == lanes
            && !call.args.iter().map(|arg| &arg.ty).chain([&inst.ty]).any(|ty| matches!(ty.scalar(), Type::Byte(_)))
            && ops::scalar_count(self.run, &call.args[address].ty)? == if scattered { lanes } else { 1 };
        if !well_typed {
            return Err(malformed());
        }
        if !scattered && !self.run.width_of(&vector.element)?.is_multiple_of(8) {
            return Err(Unsupported(format!("`{name}` of elements that are not whole bytes")));
        }

        let packed = is(name, "masked.expandload") || is(name, "masked.compressstore");
        let (size, alias) = (self.run.size_term(&vector.element), self.memory.alias_of(self.run, inst)?);
        let on = self.run.freeze(args[mask].clone()).into_iter().map(|on| on.bits).collect_vec();
        let (step, zero) =
            (t.zext_or_trunc(size, t.width(args[address][0].bits)), t.zero(t.width(args[address][0].bits)));
        // The pointer to an element, which is `offset` bytes on unless each lane has a pointer.
        let reach = |x: &mut Self, lane: usize, offset: Term, action: Use, when: Term| {
            let (base, offset) = if scattered { (args[address][lane], zero) } else { (args[address][0], offset) };
            let pointer = Pointer { alias, ..Pointer::new(Scalar { bits: t.add(base.bits, offset), ..base }, space) };
            x.check_tail_access(call, base, when)?;
            x.memory.access(x.run, pointer, size, action, when)
        };
        let mut offset = zero;
        if stores {
            for (lane, &on) in on.iter().enumerate() {
                if on != Term::FALSE {
                    let pointer = reach(self, lane, offset, Use::Write, on)?;
                    let element = args[data][lane].poison_if(t, args[mask][lane].poison);
                    self.memory.write_value(self.run, pointer, &vector.element, &[element], on)?;
                }
                offset = t.add(offset, if packed { t.ite(on, step, zero) } else { step });
            }
            return Ok(Value::new());
        }

        // A lane that is poison is on or off for the lanes after it as it is for the access.
        let counted =
            |mask: &[Scalar]| mask.iter().zip(&on).map(|(lane, &on)| t.ite(lane.poison, on, lane.bits)).collect_vec();
        let (accessed, needed) = match packed {
            true => (at_least(t, &on), at_least(t, &counted(&args[mask]))),
            false => (on.clone(), args[mask].iter().map(|lane| lane.bits).collect()),
        };
        let mut read = args[data].clone();
        for lane in 0..lanes {
            if accessed[lane] != Term::FALSE || needed[lane] != Term::FALSE {
                let pointer = reach(self, lane, offset, Use::Read, accessed[lane])?;
                read[lane] = self.memory.read_value(self.run, pointer, &vector.element)?[0];
            }
            offset = t.add(offset, step);
        }
        // Each element is a use of its own, but the lanes of the mask are one, and so are those that it passes through.
        let mut uses = [self.run.independent(read), args[mask].clone(), args[data].clone()];
        self.run.w.separate(&mut uses);
        let [read, mask, passed] = uses;
        let counted = counted(&mask);
        let loaded = (0..lanes).map(|lane| {
            let element = if packed { next_of(t, &read, &counted[..lane]) } else { read[lane] };
            Scalar::select(t, mask[lane].bits, element, passed[lane]).poison_if(t, mask[lane].poison)
        });
        ops::fast_math(self.run, call.flags, &inst.ty, loaded.collect())
    }
}

/// Whether at least one of the lanes is on, at least two, and so on.
fn at_least(t: &Terms, lanes: &[Term]) -> Vec<Term> {
    let count = lanes.iter().fold(t.zero(COUNT_BITS), |count, &on| t.add(count, t.zext(on, COUNT_BITS)));
    (0..lanes.len() as u64).map(|fewer| t.ult(t.int(COUNT_BITS, fewer), count)).collect()
}

/// The element that comes after one for each of these lanes that is on.
fn next_of(t: &Terms, elements: &[Scalar], lanes: &[Term]) -> Scalar {
    let later = at_least(t, lanes).into_iter().zip(&elements[1..]);
    later.fold(elements[0], |earlier, (is_reached, &element)| Scalar::select(t, is_reached, element, earlier))
}
