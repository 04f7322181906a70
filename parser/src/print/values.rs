//! Types, constants, attributes and metadata.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::Printer;
use crate::escape::{is_name_byte, name_bytes, push_escaped, push_name, push_quoted};
use crate::ir::{
    Attachment, Attribute, AttributeArg, Attributes, FloatType, FunctionType, Metadata, Name, Op, Operand, StructType,
    Type, Value,
};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: &Type) -> &mut Self {
        match ty {
            Type::Void => self.text("void"),
            Type::Int(width) => self.text("i").show(width),
            Type::Byte(width) => self.text("b").show(width),
            Type::Float(float) => self.text(float.keyword()),
            Type::Ptr(space) => self.text("ptr").address_space(*space),
            Type::Vector(vector) => {
                self.text("<").text_if(vector.scalable, "vscale x ");
                self.show(vector.len).text(" x ").ty(&vector.element).text(">")
            }
            Type::Array(array) => self.text("[").show(array.len).text(" x ").ty(&array.element).text("]"),
            Type::Struct(structure) => {
                let Some(name) = &structure.name else { return self.struct_body(structure) };
                if self.struct_names.insert(name.clone()) {
                    self.structs.push(structure.clone());
                }
                push_name(&mut self.text("%").out, name);
                self
            }
            Type::Function(function) => self.function_type(function),
            Type::Label => self.text("label"),
            Type::Token => self.text("token"),
            Type::Metadata => self.text("metadata"),
            Type::Other(text) => self.text(text),
        }
    }

    pub(super) fn address_space(&mut self, space: u32) -> &mut Self {
        if space == 0 { self } else { self.text(" addrspace(").show(space).text(")") }
    }

    pub(super) fn function_type(&mut self, ty: &FunctionType) -> &mut Self {
        self.ty(&ty.ret).text(" (").list(&ty.params, Self::ty).ellipsis(ty.varargs, ty.params.len()).text(")")
    }

    pub(super) fn ellipsis(&mut self, varargs: bool, fixed: usize) -> &mut Self {
        self.text_if(varargs && fixed > 0, ", ").text_if(varargs, "...")
    }

    pub(super) fn struct_body(&mut self, structure: &StructType) -> &mut Self {
        if structure.opaque { self.text("opaque") } else { self.braces(structure.packed, &structure.fields, Self::ty) }
    }

    fn braces<T>(
        &mut self,
        packed: bool,
        fields: &[T],
        each: impl for<'p> Fn(&'p mut Self, &T) -> &'p mut Self,
    ) -> &mut Self {
        let space = !fields.is_empty();
        self.text_if(packed, "<").text("{").text_if(space, " ").list(fields, |p, field| each(p, field));
        self.text_if(space, " ").text("}").text_if(packed, ">")
    }

    pub(super) fn typed(&mut self, operand: &Operand) -> &mut Self {
        self.ty(&operand.ty).text(" ").value(operand)
    }

    pub(super) fn value(&mut self, operand: &Operand) -> &mut Self {
        match (&operand.value, &operand.ty) {
            (Value::Local(id), _) => self.local(*id),
            (Value::Global(name), _) => self.global_name(name),
            (Value::Bits(bits), Type::Float(float)) => self.float(*float, (*bits).into()),
            (Value::WideBits(bits), Type::Float(float)) => self.float(*float, bits.to_u128().unwrap_or(0)),
            (Value::Bits(bits), Type::Int(1)) => self.show(*bits != 0),
            (Value::Bits(bits), Type::Int(width @ 2..=64)) => self.show((bits << (64 - width)) as i64 >> (64 - width)),
            (Value::Bits(bits), _) => self.show(bits),
            (Value::WideBits(bits), Type::Int(width)) => self.signed(*width, bits),
            (Value::WideBits(bits), _) => self.show(bits),
            (Value::Null, _) => self.text("null"),
            (Value::Zero, _) => self.text("zeroinitializer"),
            (Value::Undef, _) => self.text("undef"),
            (Value::Poison, _) => self.text("poison"),
            (Value::None, _) => self.text("none"),
            (Value::Aggregate(fields), Type::Struct(structure)) => self.braces(structure.packed, fields, Self::typed),
            (Value::Aggregate(elements), Type::Vector(_)) => self.text("<").list(&**elements, Self::typed).text(">"),
            (Value::Aggregate(elements), _) => self.text("[").list(&**elements, Self::typed).text("]"),
            (Value::Bytes(bytes), _) => self.text("c").quoted(bytes),
            (Value::Splat(element), _) => self.text("splat (").typed(element).text(")"),
            (Value::Expr(op), _) => self.expression(op),
            (Value::Metadata(node), _) => self.metadata(node),
            (Value::Asm(asm), _) => {
                self.text("asm ").each(&asm.keywords, |p, keyword| p.text(keyword).text(" "));
                self.quoted(&asm.text).text(", ").quoted(&asm.constraints)
            }
            (Value::Other(text), _) => self.text(text),
        }
    }

    fn signed(&mut self, width: u32, bits: &BigUint) -> &mut Self {
        let negative = width > 0 && bits.bit(u64::from(width) - 1);
        if negative { self.show(BigInt::from(bits.clone()) - (BigInt::from(1) << width)) } else { self.show(bits) }
    }

    fn float(&mut self, ty: FloatType, bits: u128) -> &mut Self {
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        let single = f32::from_bits(low as u32);
        let double = match ty {
            FloatType::Half => return self.show(format_args!("0xH{low:04X}")),
            FloatType::BFloat => return self.show(format_args!("0xR{low:04X}")),
            FloatType::X86Fp80 => return self.show(format_args!("0xK{high:04X}{low:016X}")),
            FloatType::Fp128 => return self.show(format_args!("0xL{low:016X}{high:016X}")),
            FloatType::PpcFp128 => return self.show(format_args!("0xM{low:016X}{high:016X}")),
            // A conversion would make a signalling NaN quiet.
            FloatType::Float if single.is_nan() => (low >> 31) << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29,
            FloatType::Float => f64::from(single).to_bits(),
            FloatType::Double => low,
        };
        let decimal = format!("{:.6e}", f64::from_bits(double));
        match decimal.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
            Some((digits, Ok(exponent))) if decimal.parse().map(f64::to_bits) == Ok(double) => {
                self.show(format_args!("{digits}e{exponent:+03}"))
            }
            _ => self.show(format_args!("0x{double:016X}")),
        }
    }

    fn expression(&mut self, op: &Op) -> &mut Self {
        self.opcode(op);
        if let Op::GetElementPtr { inrange: Some((low, high)), .. } = op {
            self.show(format_args!(" inrange({low}, {high})"));
        }
        self.text(" (").arguments(op).text(")")
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        push_quoted(&mut self.out, bytes);
        self
    }

    pub(super) fn string(&mut self, text: &str) -> &mut Self {
        self.quoted(&name_bytes(text))
    }

    /// Each attribute after a space.
    pub(super) fn attributes(&mut self, attributes: &Attributes) -> &mut Self {
        self.each(attributes.iter(), |p, attribute| p.text(" ").attribute(attribute))
    }

    pub(super) fn attribute(&mut self, Attribute { name, arg }: &Attribute) -> &mut Self {
        match (&**name, arg) {
            (_, AttributeArg::None) => return self.text(name),
            (_, AttributeArg::String(value)) if value.is_empty() => return self.string(name),
            (_, AttributeArg::String(value)) => return self.string(name).text("=").string(value),
            ("align", AttributeArg::Ints(numbers)) => return self.text("align ").list(numbers, Self::show),
            _ => self.text(name).text("("),
        };
        match (&**name, arg) {
            (_, AttributeArg::None | AttributeArg::String(_)) => self,
            (_, AttributeArg::Ints(numbers)) => self.list(numbers, Self::show),
            (_, AttributeArg::Type(ty)) => self.ty(ty),
            (_, AttributeArg::Other(text)) => self.text(text),
            (_, AttributeArg::Range { width, low, high }) => {
                self.ty(&Type::Int(*width)).text(" ").signed(*width, low).text(", ").signed(*width, high)
            }
            (_, AttributeArg::Intervals(intervals)) => {
                self.list(intervals, |p, (low, high)| p.show(format_args!("({low}, {high})")))
            }
            ("allockind", AttributeArg::Words(words)) => self.string(&joined(words, ",")),
            ("nofpclass", AttributeArg::Words(words)) => self.text(&joined(words, " ")),
            (_, AttributeArg::Words(words)) => self.list(words.iter().enumerate(), |p, (index, (label, word))| {
                let repeated = &**name == "captures" && index > 0 && words[index - 1].0 == *label;
                p.each(label.iter().filter(|_| !repeated), |p, label| p.text(label).text(": ")).text(word)
            }),
        }
        .text(")")
    }

    pub(super) fn metadata(&mut self, node: &Metadata) -> &mut Self {
        match node {
            Metadata::Null => self.text("null"),
            Metadata::Ref(id) => self.text("!").show(id),
            Metadata::String(text) => self.text("!").string(text),
            Metadata::Value(operand) => self.typed(operand),
            Metadata::Tuple { distinct, items } => {
                self.text_if(*distinct, "distinct ").text("!{").list(&**items, Self::metadata).text("}")
            }
            Metadata::Specialised(text) => self.text(text),
        }
    }

    pub(super) fn metadata_name(&mut self, name: &str) -> &mut Self {
        let bytes = name_bytes(name);
        let (first, rest) = bytes.split_at(bytes.len().min(1));
        push_escaped(&mut self.text("!").out, first, |byte| is_name_byte(byte) && !byte.is_ascii_digit());
        push_escaped(&mut self.out, rest, is_name_byte);
        self
    }

    /// Each attachment after `separator`.
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        self.each(attachments, |p, Attachment { kind, node }| {
            p.text(separator).metadata_name(kind).text(" ").metadata(node)
        })
    }
}

fn joined(words: &[(Option<Name>, Name)], separator: &str) -> String {
    itertools::join(words.iter().map(|(_, word)| word), separator)
}
