//! Finds the meaning of a pure intrinsic, and checks that a call has the types which that meaning needs.

use tv_parser::ir::{self, Call, Flags, Metadata, Type};

use super::{bits, fixed_point, float, neon, reduction, vector, x86};
use crate::step::{Result, Step, Unsupported};
use crate::value::Value;

/// The result of calling the pure intrinsic `name`, or `None` if it is not one.
pub fn intrinsic<'t>(cx: &mut dyn Step<'t>, name: &str, call: &Call, args: &[Value]) -> Option<Result<Value>> {
    let name = base_name(name)?;
    let (signature, meaning) = lookup(name)?;
    let site = Site { name, call, flags: call.flags, args: args.get(..call.args.len())? };
    let value = if site.has_signature(signature) { meaning(cx, &site) } else { Err(site.malformed()) };
    let reads_flags = call.flags == Flags::NONE || float::lookup(name).or_else(|| reduction::lookup(name)).is_some();
    Some(if reads_flags {
        value
    } else {
        value.and_then(|value| float::fast_math(cx, call.flags, &call.ty.ret, value))
    })
}

/// Whether [`intrinsic`] knows `name`.
pub fn is_intrinsic(name: &str) -> bool {
    base_name(name).and_then(lookup).is_some()
}

pub type Meaning = for<'t> fn(&mut dyn Step<'t>, &Site) -> Result<Value>;

/// A signature, as [`Site::has_signature`] reads it, and the meaning of a call that has it.
pub type Entry = (&'static str, Meaning);

pub fn lookup(name: &str) -> Option<Entry> {
    let sections = [
        bits::lookup,
        float::lookup,
        vector::lookup,
        reduction::lookup,
        fixed_point::lookup,
        x86::lookup,
        neon::lookup,
    ];
    sections.iter().find_map(|section| section(name))
}

/// `llvm.ctpop.v4i32` is `ctpop`.
fn base_name(name: &str) -> Option<&str> {
    let is_type = |piece: &str| {
        let numbered = |prefix: &&str| {
            piece.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a"].iter().any(numbered) || piece.starts_with("sl_")
    };
    let mut name = name.strip_prefix("llvm.")?;
    while let Some((rest, last)) = name.rsplit_once('.')
        && is_type(last)
    {
        name = rest;
    }
    Some(name)
}

/// One call of an intrinsic.
pub struct Site<'a> {
    /// Without `llvm.` and the overloaded types.
    pub name: &'a str,
    pub call: &'a Call,
    pub flags: Flags,
    pub args: &'a [Value],
}

impl Site<'_> {
    pub fn result_type(&self) -> &Type {
        &self.call.ty.ret
    }

    pub fn arg_type(&self, index: usize) -> &Type {
        &self.call.args[index].ty
    }

    /// The constant argument at `index`, zero-extended.
    pub fn immediate(&self, index: usize) -> Result<u64> {
        match self.call.args[index].value {
            ir::Value::Bits(bits) => Ok(bits),
            ir::Value::Zero => Ok(0),
            _ => Err(self.malformed()),
        }
    }

    /// The text of each argument that is a metadata string.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.call.args.iter().filter_map(|arg| match &arg.value {
            ir::Value::Metadata(node) => match &**node {
                Metadata::String(text) => Some(&**text),
                _ => None,
            },
            _ => None,
        })
    }

    pub fn malformed(&self) -> Unsupported {
        Unsupported(format!("`llvm.{}` with these arguments", self.name))
    }

    /// Whether the call fits `results:arguments`, a letter for each type. Several results are a struct's fields.
    /// A letter that recurs is the same type each time, and `*` leaves all checks to the meaning.
    ///
    /// | Letter | Type |
    /// |---|---|
    /// | `I`, `J`; `F`, `G`; `B` | Integers; floats; `i1`. Scalars, or vectors that are all of one length |
    /// | `i`, `j`, `k` | Scalar integers |
    /// | `V`, `W`; `E` | Vectors of one element type; that type |
    /// | `A`, `Z` | Anything |
    /// | `m` | Metadata |
    pub fn has_signature(&self, signature: &str) -> bool {
        let Some((results, args)) = signature.split_once(':') else { return true };
        let result_types = match self.result_type() {
            Type::Struct(record) if results.len() > 1 => &record.fields[..],
            other => std::slice::from_ref(other),
        };
        if result_types.len() != results.len() || self.call.args.len() != args.len() {
            return false;
        }
        let types = result_types.iter().chain(self.call.args.iter().map(|arg| &arg.ty));
        let typed: Vec<(char, &Type)> = results.chars().chain(args.chars()).zip(types).collect();
        let agree = |(a, a_type): (char, &Type), (b, b_type): (char, &Type)| {
            let both_in = |letters: &str| letters.contains(a) && letters.contains(b);
            (a != b || a_type == b_type)
                && (!both_in("IJFGB") || length(a_type) == length(b_type))
                && (!both_in("VWE") || a_type.scalar() == b_type.scalar())
        };
        typed.iter().all(|&a| fits(a.0, a.1) && typed.iter().all(|&b| agree(a, b)))
    }
}

fn fits(letter: char, ty: &Type) -> bool {
    match letter {
        'I' | 'J' => matches!(ty.scalar(), Type::Int(_)),
        'F' | 'G' => matches!(ty.scalar(), Type::Float(_)),
        'B' => *ty.scalar() == Type::Int(1),
        'i' | 'j' | 'k' => matches!(ty, Type::Int(_)),
        'V' | 'W' => matches!(ty, Type::Vector(_)) && !matches!(ty.scalar(), Type::Byte(_)),
        'E' => matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr(_)),
        'm' => *ty == Type::Metadata,
        _ => true,
    }
}

/// The length of a vector and whether it is scalable.
pub fn length(ty: &Type) -> Option<(u32, bool)> {
    match ty {
        Type::Vector(vector) => Some((vector.len, vector.scalable)),
        _ => None,
    }
}
