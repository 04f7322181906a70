//! Masked loads and stores, gathers and scatters: <https://llvm.org/docs/LangRef.html#masked-vector-load-and-store-intrinsics>.
//!
//! Each is one plain access for each lane that is on, in the order of the lanes. A lane of the mask that is undef or
//! poison is on or off by choice, and spreads to the lane's value as through a `select`.

use tv_parser::ir::{Call, Inst, Type};
use tv_term::Term;

use super::Intrinsics;
use crate::annotations::calls::is;
use crate::memory::access::{Pointer, Use};
use crate::ops;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};

pub(crate) const MASKED: &[&str] =
    &["masked.load", "masked.gather", "masked.expandload", "masked.store", "masked.scatter", "masked.compressstore"];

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
        let (mut offset, mut loaded) = (t.zero(t.width(args[address][0].bits)), Value::new());
        for (lane, on) in self.run.freeze(args[mask].clone()).into_iter().map(|on| on.bits).enumerate() {
            let base = args[address][if scattered { lane } else { 0 }];
            let pointer = Pointer { alias, ..Pointer::new(Scalar { bits: t.add(base.bits, offset), ..base }, space) };
            if !scattered {
                let step = t.zext_or_trunc(size, t.width(offset));
                offset = t.add(offset, if packed { t.ite(on, step, t.zero(t.width(offset))) } else { step });
            }
            let Scalar { bits: picks, poison: is_poison, .. } = args[mask][lane];
            let mut element = args[data][lane].poison_if(t, is_poison);
            if on != Term::FALSE || !stores && picks != Term::FALSE {
                self.check_tail_access(call, base, on)?;
                let pointer =
                    self.memory.access(self.run, pointer, size, if stores { Use::Write } else { Use::Read }, on)?;
                if stores {
                    self.memory.write_value(self.run, pointer, &vector.element, &[element], on)?;
                } else {
                    element = Scalar::select(
                        t,
                        picks,
                        self.memory.read_value(self.run, pointer, &vector.element)?[0],
                        element,
                    );
                }
            }
            loaded.push(element.poison_if(t, is_poison));
        }
        if stores {
            Ok(Value::new())
        } else {
            let loaded = self.run.independent(loaded);
            ops::fast_math(self.run, call.flags, &inst.ty, loaded)
        }
    }
}
