//! Attributes. Groups (`#0`) are resolved in place.

use std::sync::Arc;

use num_bigint::BigUint;

use super::{Name, Type};

/// The attributes of one function, call, parameter or result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub Arc<[Attribute]>);

/// Old spellings are upgraded as LLVM upgrades them: `nocapture` is `captures(none)`, and a function's
/// `readnone`, `readonly`, `argmemonly` and kin are one `memory(...)`. `denormal_fpenv(...)` is kept as the two string
/// attributes that it replaced, `"denormal-fp-math"` and `"denormal-fp-math-f32"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub arg: AttributeArg,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttributeArg {
    None,
    /// `align 8`, `dereferenceable(8)`, `allocsize(0, 1)`, `vscale_range(1, 2)`.
    Ints(Vec<u64>),
    /// `byval(T)` and kin.
    Type(Type),
    /// `range(iN low, high)`; the bounds are zero-extended.
    Range {
        width: u32,
        low: BigUint,
        high: BigUint,
    },
    /// `initializes((0, 4), (8, 12))`.
    Intervals(Vec<(i64, i64)>),
    /// Keywords, each with the label that governs it: `memory(read, argmem: write)`,
    /// `captures(address, ret: provenance)`, `nofpclass(nan inf)`, `allockind("alloc,zeroed")`, `uwtable(sync)`.
    Words(Vec<(Option<Name>, Name)>),
    /// A string attribute, `"name"="value"`; the value of a bare `"name"` is empty.
    String(Name),
    /// The arguments of an attribute that `tv` does not know: their tokens, with a space between each two.
    Other(Name),
}

impl Attributes {
    pub fn iter(&self) -> impl Iterator<Item = &Attribute> {
        self.0.iter()
    }

    /// These attributes and one more, which replaces any of its name.
    pub fn with(&self, name: &str, arg: AttributeArg) -> Attributes {
        let others = self.iter().filter(|attribute| &*attribute.name != name).cloned();
        Attributes(others.chain([Attribute { name: name.into(), arg }]).collect())
    }

    /// These attributes, less any called `name`.
    pub fn without(&self, name: &str) -> Attributes {
        if !self.has(name) {
            return self.clone();
        }
        Attributes(self.iter().filter(|attribute| &*attribute.name != name).cloned().collect())
    }

    pub fn get(&self, name: &str) -> Option<&AttributeArg> {
        self.iter().find(|attribute| &*attribute.name == name).map(|attribute| &attribute.arg)
    }

    /// Whether the keyword attribute `name` is present.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|arg| !matches!(arg, AttributeArg::String(_)))
    }

    /// The first number of the attribute `name`.
    pub fn int(&self, name: &str) -> Option<u64> {
        match self.get(name)? {
            AttributeArg::Ints(numbers) => numbers.first().copied(),
            _ => None,
        }
    }

    /// The value of the string attribute `name`.
    pub fn string(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            AttributeArg::String(value) => Some(value),
            _ => None,
        }
    }
}
