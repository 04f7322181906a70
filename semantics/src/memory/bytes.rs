//! The byte type: <https://llvm.org/docs/LangRef.html#byte-type>.
//!
//! A `bN` is a piece of memory in a register. It has a scalar for each byte, in the order of their addresses, with that
//! byte's own poison and provenance. As in memory, a pointer's provenance lies in its first byte.

use tv_parser::ir::Type;
use tv_term::Term;

use super::Memory;
use crate::ops;
use crate::run::Run;
use crate::step::{Result, Unsupported};
use crate::value::{Scalar, Value};
use crate::world::provenance;

impl Memory {
    /// A `bitcast` to or from bytes, or between them.
    pub(super) fn cast_bytes(&mut self, run: &mut Run, value: &[Scalar], from: &Type, to: &Type) -> Result<Value> {
        let t = run.t;
        let bytes = if let Type::Byte(_) = from.scalar() { value.into() } else { as_bytes(run, value)? };
        let lanes = ops::scalar_count(run, to)?;
        let size = if let Type::Byte(_) = to.scalar() { 1 } else { whole_bytes(run.width_of(to.scalar())?)? };
        if lanes * size != bytes.len() {
            return Err(Unsupported(format!("a `bitcast` from `{from}` to `{to}`, which differ in size")));
        }
        let lane = |bytes: &[Scalar]| {
            let joined = Scalar::new(run.w.join_bytes(bytes.iter().map(|byte| byte.bits)));
            let joined = joined.poison_if(t, t.any(bytes.iter().map(|byte| byte.poison)));
            match *to.scalar() {
                Type::Byte(_) => bytes[0],
                Type::Ptr(space) => self.as_pointer(run, Scalar { provenance: bytes[0].provenance, ..joined }, space),
                _ => joined,
            }
        };
        Ok(bytes.chunks(size).map(lane).collect())
    }
}

fn whole_bytes(width: u32) -> Result<usize> {
    let fault = || Unsupported("a `bitcast` between bytes and elements that are no whole bytes".into());
    width.is_multiple_of(8).then_some(width as usize / 8).ok_or_else(fault)
}

/// The bytes that storing these integers, floats or pointers would write.
pub(super) fn as_bytes(run: &mut Run, value: &[Scalar]) -> Result<Value> {
    let (t, mut bytes) = (run.t, Value::new());
    for scalar in value {
        let size = whole_bytes(t.width(scalar.bits))? as u32;
        bytes.extend((0..size).map(|index| {
            let low = 8 * if run.env.layout.big_endian() { size - 1 - index } else { index };
            let has_provenance = index == 0 && scalar.provenance != Term::FALSE;
            let provenance = if has_provenance { scalar.provenance } else { provenance::data(t) };
            Scalar { bits: t.extract(scalar.bits, low, 8), poison: scalar.poison, provenance }
        }));
    }
    Ok(bytes)
}
