//! Conditions on one value, from attributes, metadata and fast-math flags.
//!
//! First each element that breaks a range, `nonnull`, `align` or a class becomes poison. Then `noundef` and
//! `dereferenceable` are checked, whose breach is undefined behaviour.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tv_parser::DataLayout;
use tv_parser::ir::{self, Attachment, Attribute, AttributeArg, Flags, FloatType, Metadata, Module, Type};

use crate::memory::Memory;
use crate::ops::float;
use crate::outcome::{Step, Stop, defined};
use crate::value::{Site, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    /// The value lies in some interval of each list. An interval may wrap.
    ranges: Vec<Vec<(BigInt, BigInt)>>,
    nonnull: bool,
    pub align: u64,
    /// The bits of `llvm.is.fpclass` that are ruled out.
    classes: Option<(FloatType, u32)>,
    noundef: bool,
    /// From `!nofree`.
    is_never_freed: bool,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
}

impl Rules {
    pub fn add_attribute(&mut self, attribute: &Attribute, ty: &Type, layout: &DataLayout) {
        match (&*attribute.name, &attribute.arg) {
            (_, AttributeArg::Range { low, high, .. }) => {
                self.ranges.push(vec![(low.clone().into(), high.clone().into())])
            }
            ("nofpclass", AttributeArg::Words(words)) => {
                self.rule_out(ty, words.iter().fold(0, |all, (_, word)| all | class(word)))
            }
            ("sret" | "byref", AttributeArg::Type(pointee)) => self.add("dereferenceable", layout.store_size(pointee)),
            (name, AttributeArg::Ints(numbers)) => self.add(name, numbers[0]),
            (name, AttributeArg::None) => self.add(name, 0),
            _ => {}
        }
    }

    pub fn add_metadata(&mut self, attachment: &Attachment, ty: &Type, module: &Module) {
        let kind = &*attachment.kind;
        self.is_never_freed |= kind == "nofree";
        if !matches!(kind, "range" | "nofpclass" | "nonnull" | "noundef" | "align")
            && !kind.starts_with("dereferenceable")
        {
            return;
        }
        let number = |item: &Metadata| match item {
            Metadata::Value(ir::Operand { value: ir::Value::WideBits(bits), .. }) => Some((**bits).clone().into()),
            Metadata::Value(operand) => operand.as_u64().map(BigInt::from),
            _ => None,
        };
        let numbers: Vec<BigInt> =
            module.tuple(&attachment.node).unwrap_or_default().iter().filter_map(number).collect();
        let first = numbers.first().and_then(BigInt::to_u64).unwrap_or(0);
        match kind {
            "range" => {
                self.ranges.push(numbers.chunks_exact(2).map(|ends| (ends[0].clone(), ends[1].clone())).collect())
            }
            "nofpclass" => self.rule_out(ty, first as u32),
            _ => self.add(kind, first),
        }
    }

    pub fn add_flags(&mut self, flags: Flags, ty: &Type) {
        let class_of = |flag, class| if flags.has(flag) { class } else { 0 };
        self.rule_out(ty, class_of(Flags::NNAN, float::NAN) | class_of(Flags::NINF, float::INFINITE));
    }

    /// Adds an attribute that takes at most a number. Any other is passed over.
    pub fn add(&mut self, name: &str, number: u64) {
        match name {
            "nonnull" => self.nonnull = true,
            "noundef" => self.noundef = true,
            "align" => self.align = self.align.max(number),
            "dereferenceable" => self.dereferenceable = self.dereferenceable.max(number),
            "dereferenceable_or_null" => self.dereferenceable_or_null = self.dereferenceable_or_null.max(number),
            _ => {}
        }
    }

    fn rule_out(&mut self, mut ty: &Type, classes: u32) {
        while let Some(member) = ty.member(0) {
            ty = member;
        }
        if let (Type::Float(format), 1..) = (ty.scalar(), classes) {
            self.classes.get_or_insert((*format, 0)).1 |= classes;
        }
    }

    /// If the value may not be null, the size and alignment of an object that it could point at.
    pub fn object(&self) -> Option<(u64, u64)> {
        let size = self.dereferenceable.max(self.dereferenceable_or_null);
        (self.nonnull || self.dereferenceable > 0).then_some((size.max(1 << 16), self.align.max(16)))
    }

    pub fn is_empty(&self) -> bool {
        *self == Rules::default()
    }

    /// `role` leads up to the value: "passes", "gives".
    #[inline]
    pub fn enforce(&self, value: &mut Value, role: &str, site: Site, memory: &mut Memory) -> Step<()> {
        let mut broken = None;
        if self.nonnull || self.align > 1 || !self.ranges.is_empty() || self.classes.is_some() {
            *value = value.map(&mut |one| match self.breach(one, memory) {
                Some(cause) => {
                    broken = Some(cause);
                    memory.poison_causes.insert(site, cause);
                    Value::POISON.arising_at(site)
                }
                None => one.clone(),
            });
        }
        let bytes = self.dereferenceable.max(self.dereferenceable_or_null);
        if (self.noundef || bytes > 0) && !value.is_defined() {
            return match broken {
                Some(cause) => Err(Stop::undefined(format!("{role} a `noundef` value, but {cause}"))),
                None => defined(value, &format!("{role}, as a `noundef` value,")).map(drop),
            };
        }
        let pointer = value.scalar();
        if self.is_never_freed {
            memory.allocation_mut(pointer).into_iter().for_each(|allocation| allocation.kept_by = site);
        }
        if bytes > 0 && (self.dereferenceable > 0 || pointer.bits != 0) && !memory.is_dereferenceable(pointer, bytes) {
            return Err(Stop::undefined(format!("{role} a pointer that is not `dereferenceable({bytes})`")));
        }
        Ok(())
    }

    /// How the scalar breaks a condition, for some value of its undef bits.
    fn breach(&self, value: &Value, memory: &mut Memory) -> Option<&'static str> {
        if value.is_poison() {
            return None;
        }
        if self.nonnull && value.scalar().bits == 0 {
            return Some("the pointer is null, against `nonnull`");
        }
        if self.align > 1 && !memory.is_aligned(value.scalar(), self.align) {
            return Some("the pointer is less aligned than `align` says");
        }
        if self.ranges.is_empty() && self.classes.is_none() {
            return None;
        }
        let (bits, undef) = value.masks();
        let free: Vec<u64> = (0..undef.bits()).filter(|&bit| undef.bit(bit)).collect();
        // With many undef bits, the highest are tried, and the others are all clear or all set.
        let (rest, tried) = free.split_at(free.len().saturating_sub(8));
        let trial = |number: usize| {
            let mut trial = bits.clone();
            tried.iter().enumerate().for_each(|(index, &bit)| trial.set_bit(bit, number >> index & 1 == 1));
            rest.iter().for_each(|&bit| trial.set_bit(bit, number & 1 == 1));
            self.breach_by(&trial)
        };
        let breach = (0..1 << tried.len()).find_map(trial);
        memory.doubts.rough_undef |= breach.is_none() && !rest.is_empty();
        breach
    }

    fn breach_by(&self, bits: &BigInt) -> Option<&'static str> {
        let holds = |(low, high): &(BigInt, BigInt)| {
            if low <= high { low <= bits && bits < high } else { low <= bits || bits < high }
        };
        if !self.ranges.iter().all(|intervals| intervals.iter().any(holds)) {
            return Some("the number lies outside its `range`");
        }
        let (format, classes) = self.classes?;
        (float::class(format, bits.to_u128()?) & classes != 0).then_some("the number is of a class that is ruled out")
    }
}

fn class(word: &str) -> u32 {
    const SINGLE: [&str; 10] = ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    let named = (0..).zip(SINGLE).filter(|(_, single)| word == "all" || word == *single || word == &single[1..]);
    named.fold(0, |all, (bit, _)| all | 1 << bit)
}
