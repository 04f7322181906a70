//! `printf`, `puts`, `fwrite` and their kin, where they write text that needs no formatting.
//!
//! These stay unknown calls unless the pass has traded one of them for another. Then each becomes the same event:
//! so many bytes go to a stream.

use std::cmp::Ordering;

use tv_parser::ir::{Attribute, AttributeArg, Attributes, Call, Operand, Type};
use tv_term::{Bias, Term};

use super::{Library, Site};
use crate::access::Accesses;
use crate::calls::Callee;
use crate::memory::access::{Pointer, Use};
use crate::promise::Promise;
use crate::step::{Choice, Result, Step};
use crate::value::{Scalar, Value};
use crate::world::read::Want;

const WRITERS: [&str; 8] = ["printf", "fprintf", "puts", "fputs", "putchar", "fputc", "putc", "fwrite"];

/// Some bytes of memory, then perhaps one more character.
#[derive(Default)]
struct Text {
    bytes: Option<(Pointer, Term)>,
    last: Option<Scalar>,
}

impl Library<'_, '_, '_> {
    /// `None` if the call is to be taken for an unknown one.
    pub(super) fn output(&mut self, site: Site) -> Result<Option<Value>> {
        if matches!(site.name, "sprintf" | "snprintf") {
            return self.print_to_memory(site);
        }
        if !WRITERS.contains(&site.name) {
            return Ok(None);
        }
        let t = self.run.t;
        let stream = match site.name {
            "fprintf" => Some(0),
            "fputs" | "fputc" | "putc" | "fwrite" => Some(site.args.len() - 1),
            _ => None,
        };
        if self.writes_nothing(site)? {
            if let Some(index) = stream {
                self.run.rely(Term::TRUE, Promise::Stream, &[site.arg(index).bits, self.run.state.clock]);
            }
            // Of `fputs` C says only that it gives no negative number.
            self.run.approximate_if(t.bool(site.name == "fputs"), "the result of `fputs`");
            let result = if site.name == "fputs" {
                self.run.choice(Choice::Other, 31, self.run.state.clock)
            } else {
                self.size(0)
            };
            return Ok(Some(self.integer_result(site, result)));
        }
        let changes = WRITERS.map(|name| self.run.env.trend(name));
        if !changes.contains(&Ordering::Less) || !changes.contains(&Ordering::Greater) {
            return Ok(None);
        }
        let Some(text) = self.text_of(site)? else { return Ok(None) };

        let mut key = vec![self.run.state.clock];
        key.extend((site.name == "fwrite").then(|| t.zext(site.arg(1).bits, 64)));
        // C defines these three in terms of each other.
        let name = if matches!(site.name, "putchar" | "putc") { "fputc" } else { site.name };
        self.write_text(site, &text, stream)?;
        Ok(Some(self.integer_result(site, self.run.w.input(&format!("written.{name}"), &key, 64, Bias::Small))))
    }

    fn writes_nothing(&mut self, site: Site) -> Result<bool> {
        let t = self.run.t;
        let is_empty = |x: &mut Self, index: usize| {
            let string = x.pointer_at(site, index)?;
            Ok(x.literal(string)?.is_some_and(|text| text.is_empty()))
        };
        match site.name {
            "fwrite" => {
                let nothing = t.or(t.is_zero(site.arg(1).bits), t.is_zero(site.arg(2).bits));
                if nothing != Term::TRUE && self.run.env.trend("fwrite").is_ne() {
                    self.run.approximate_if(nothing, "an `fwrite` of nothing");
                }
                Ok(nothing == Term::TRUE && self.run.env.trend("fwrite").is_ne())
            }
            "fputs" => is_empty(self, 0),
            "printf" | "fprintf" => {
                let format = usize::from(site.name == "fprintf");
                let pointer = self.pointer_at(site, format)?;
                match self.literal(pointer)?.as_deref() {
                    Some(b"%s") if is_pointer(site, format + 1) => {
                        self.expect_type(site, format + 1, &site.call.args[format].ty);
                        is_empty(self, format + 1)
                    }
                    other => Ok(other == Some(b"")),
                }
            }
            _ => Ok(false),
        }
    }

    fn text_of(&mut self, site: Site) -> Result<Option<Text>> {
        let t = self.run.t;
        Ok(Some(match site.name {
            "printf" => return self.formatted(site, 0),
            "fprintf" => return self.formatted(site, 1),
            "puts" => Text { last: Some(Scalar::new(t.int(8, b'\n'.into()))), ..self.string_text(site, 0)? },
            "fputs" => self.string_text(site, 0)?,
            "fwrite" => {
                let (size, count) = (self.run.length(site.arg(1)), self.run.length(site.arg(2)));
                self.run.undefined_if(t.umul_overflows(size, count), "is longer than any allocation");
                let (start, length) = (self.pointer_at(site, 0)?, t.mul(size, count));
                let start = self.memory.access(self.run, start, length, Use::Read, t.not(t.is_zero(length)))?;
                // LLVM turns an `fwrite` of one byte into `fputc`, whose argument is `noundef`.
                let first = self.memory.read_byte(self.run, start, self.size(0), Want::Bits)?;
                self.run.defined(first, t.eq(length, self.size(1)), "writes a character that is");
                Text { bytes: Some((start, length)), last: None }
            }
            _ => self.character_text(site, 0),
        }))
    }

    fn string_text(&mut self, site: Site, index: usize) -> Result<Text> {
        let string = self.pointer_at(site, index)?;
        let string = Pointer { value: self.run.defined(string.value, Term::TRUE, "has an address that is"), ..string };
        Ok(Text { bytes: Some((string, self.string_length(string, None)?)), last: None })
    }

    fn character_text(&mut self, site: Site, index: usize) -> Text {
        let character = self.run.defined(site.arg(index), Term::TRUE, "writes a character that is");
        Text { bytes: None, last: Some(Scalar::new(self.run.t.zext_or_trunc(character.bits, 8))) }
    }

    /// The text that the format at `index` stands for, if it is one of the simple ones.
    fn formatted(&mut self, site: Site, index: usize) -> Result<Option<Text>> {
        let t = self.run.t;
        let format = self.pointer_at(site, index)?;
        let Some(literal) = self.literal(format)? else {
            let changed = self.run.env.trend(site.name).is_ne();
            self.run.approximate_if(t.bool(changed), "a format that is not a literal");
            return Ok(None);
        };
        let character = |byte: u8| Some(Scalar::new(t.int(8, byte.into())));
        let has_integer = site.call.args.get(index + 1).is_some_and(|arg| matches!(arg.ty, Type::Int(_)));
        match &literal[..] {
            b"%s" | b"%s\n" if is_pointer(site, index + 1) => {
                self.expect_type(site, index + 1, &site.call.args[index].ty)
            }
            b"%c" if has_integer => self.expect_type(site, index + 1, &site.inst.ty),
            _ => {}
        }
        Ok(Some(match &literal[..] {
            b"%s" if is_pointer(site, index + 1) => self.string_text(site, index + 1)?,
            b"%s\n" if is_pointer(site, index + 1) => {
                Text { last: character(b'\n'), ..self.string_text(site, index + 1)? }
            }
            b"%c" if has_integer => self.character_text(site, index + 1),
            b"%%" => Text { bytes: None, last: character(b'%') },
            _ if literal.contains(&b'%') => return Ok(None),
            _ => Text { bytes: Some((format, self.size(literal.len() as u64))), last: None },
        }))
    }

    /// C leaves an argument of the wrong type undefined. LLVM folds such a call all the same, so it has the obvious meaning,
    /// on which no rewrite may newly rely.
    fn expect_type(&mut self, site: Site, index: usize, wanted: &Type) {
        let given = &site.call.args[index].ty;
        if given != wanted {
            let text = format!("{given} where the format takes {wanted}");
            self.run.rely(Term::TRUE, Promise::Annotation { opcode: "format".into(), text }, &[]);
        }
    }

    /// Calls a stand-in with the stream, the length of the text, and its byte at a probe.
    fn write_text(&mut self, site: Site, text: &Text, stream: Option<usize>) -> Result<()> {
        let (t, width) = (self.run.t, self.run.env.address_bits());
        let distance = self.run.w.probe("distance", width, Bias::Small);
        let (mut length, mut byte) = (self.size(0), text.last.unwrap_or(Scalar::new(t.zero(8))));
        if let Some((start, size)) = text.bytes {
            let read = self.memory.read_byte(self.run, start, distance, Want::Bits)?;
            (length, byte) = (size, Scalar::select(t, t.ult(distance, size), read, byte));
        }
        let length = t.add(length, self.size(text.last.is_some().into()));
        let byte = Scalar::select(t, t.ult(distance, length), byte, Scalar::new(t.zero(8)));

        let mut args = vec![(Type::Int(width), Scalar::new(length)), (Type::Int(8), byte)];
        args.extend(stream.map(|index| (site.call.args[index].ty.clone(), site.arg(index))));
        let keyword = |name: &str| Attribute { name: name.into(), arg: AttributeArg::None };
        let operands = args.iter().map(|arg| Operand::poison(arg.0.clone())).collect();
        let mut call = Call::direct("output", Type::Void, operands);
        call.attrs = Attributes([keyword("nounwind"), keyword("nofree")].into());
        call.convention.clone_from(&site.call.convention);
        let values: Vec<Value> = args.iter().map(|arg| Value::from_elem(arg.1, 1)).collect();
        self.calls().unknown_call(site.inst, &call, Callee::UNNAMED, &values).map(drop)
    }

    fn print_to_memory(&mut self, site: Site) -> Result<Option<Value>> {
        let t = self.run.t;
        let room =
            if site.name == "snprintf" { self.run.length(site.arg(1)) } else { t.ones(self.run.env.address_bits()) };
        let to = self.pointer_at(site, 0)?;
        self.memory.require_dereferenceable(self.run, to.value, to.space, self.size(1), t.not(t.is_zero(room)))?;
        // Only the side that has the call can tell whether its format is simple, so a call that stays is left unknown.
        if self.run.env.trend(site.name).is_eq() {
            return Ok(None);
        }
        let length = match self.formatted(site, 1 + usize::from(site.name == "snprintf"))? {
            Some(Text { bytes: Some((from, length)), last: None }) => {
                if site.name == "sprintf" {
                    // As for `strcpy`, the terminator counts among the bytes that must not overlap.
                    let [a, b] = [to, from].map(|pointer| self.run.w.flat(pointer.space, pointer.value.bits));
                    let near = t.or(t.ule(t.sub(a, b), length), t.ule(t.sub(b, a), length));
                    self.run.undefined_if(t.and(near, t.ne(a, b)), "copies between bytes that overlap");
                }
                self.copy_within(to, room, from, length)?;
                length
            }
            Some(Text { bytes: None, last: Some(character) }) => {
                let [written, terminator] = [1, 0].map(|least| t.zext(t.ugt(room, self.size(least)), t.width(room)));
                Accesses::new(self.run, self.memory).fill(to, character, written)?;
                Accesses::new(self.run, self.memory).fill(to.past(t, written), Scalar::new(t.zero(8)), terminator)?;
                self.size(1)
            }
            _ => return Ok(None),
        };
        Ok(Some(self.integer_result(site, length)))
    }
}

fn is_pointer(site: Site, index: usize) -> bool {
    site.call.args.get(index).is_some_and(|arg| matches!(arg.ty, Type::Ptr(_)))
}
