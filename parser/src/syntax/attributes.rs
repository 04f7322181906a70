//! Attributes, attribute groups and calling conventions.

use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::Parser;
use super::token::{Kind, Token};
use super::unknown::Place;
use crate::error::{Fault, Res};
use crate::ir::{Attribute, AttributeArg, Attributes, Name, Piece, Release, Type, Value};
use crate::upgrade;

/// Each group as it is written, and upgraded.
#[derive(Default)]
pub(super) struct Groups(FxHashMap<u32, (Arc<[Attribute]>, Attributes)>);

/// What follows an attribute's keyword.
#[derive(Clone, Copy)]
enum Syntax {
    Nothing,
    Alignment,
    /// At most this many numbers.
    Numbers(usize),
    Type,
    Range,
    Intervals,
    /// Labels and words from these lists.
    Words(&'static [&'static str], &'static [&'static str]),
    FloatClasses,
    AllocKind,
    UnwindTable,
    /// Nothing, or since LLVM 23 a number.
    DeadBytes,
    DenormalModes,
    /// Nothing, and LLVM 22 does not have the keyword.
    Newer,
}

/// The classes of `nofpclass`: first one for each bit of its mask, then the unions.
const FLOAT_CLASSES: [&str; 16] = [
    "snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf", "all", "nan", "inf", "norm",
    "sub", "zero",
];

#[rustfmt::skip]
fn syntax(keyword: &str) -> Option<Syntax> {
    Some(match keyword {
        "align" => Syntax::Alignment,
        "alignstack" | "dereferenceable" | "dereferenceable_or_null" => Syntax::Numbers(1),
        "allocsize" | "vscale_range" => Syntax::Numbers(2),
        "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => Syntax::Type,
        "range" => Syntax::Range,
        "initializes" => Syntax::Intervals,
        "memory" => Syntax::Words(
            &["argmem", "inaccessiblemem", "errnomem", "target_mem", "target_mem0", "target_mem1"],
            &["none", "read", "write", "readwrite"],
        ),
        "captures" => Syntax::Words(&["ret"], &["none", "address", "address_is_null", "provenance", "read_provenance"]),
        "nofpclass" => Syntax::FloatClasses,
        "allockind" => Syntax::AllocKind,
        "uwtable" => Syntax::UnwindTable,
        "dead_on_return" => Syntax::DeadBytes,
        "denormal_fpenv" => Syntax::DenormalModes,
        "flatten" | "nofreeobj" | "noipa" | "nooutline" => Syntax::Newer,

        // Of parameters and results.
        "allocalign" | "allocptr" | "dead_on_unwind" | "immarg" | "inreg" | "nest" | "noalias"
        | "nocapture" | "noext" | "nofree" | "nonnull" | "noundef" | "readnone" | "readonly" | "returned" | "signext"
        | "swiftasync" | "swifterror" | "swiftself" | "writable" | "writeonly" | "zeroext"
        // Of functions.
        | "alwaysinline" | "argmemonly" | "builtin" | "cold" | "convergent" | "coro_elide_safe"
        | "coro_only_destroy_when_complete" | "disable_sanitizer_instrumentation" | "fn_ret_thunk_extern" | "hot"
        | "hybrid_patchable" | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly" | "inlinehint" | "jumptable"
        | "minsize" | "mustprogress" | "naked" | "nobuiltin" | "nocallback" | "nocf_check" | "nocreateundeforpoison"
        | "nodivergencesource" | "noduplicate" | "noimplicitfloat" | "noinline" | "nomerge" | "nonlazybind"
        | "noprofile" | "norecurse" | "noredzone" | "noreturn" | "nosanitize_bounds" | "nosanitize_coverage" | "nosync"
        | "nounwind" | "null_pointer_is_valid" | "optdebug" | "optforfuzzing" | "optnone" | "optsize"
        | "presplitcoroutine" | "returns_twice" | "safestack" | "sanitize_address" | "sanitize_alloc_token"
        | "sanitize_hwaddress" | "sanitize_memory" | "sanitize_memtag" | "sanitize_numerical_stability"
        | "sanitize_realtime" | "sanitize_realtime_blocking" | "sanitize_thread" | "sanitize_type" | "shadowcallstack"
        | "skipprofile" | "speculatable" | "speculative_load_hardening" | "ssp" | "sspreq" | "sspstrong" | "strictfp"
        | "willreturn"
        // Tapir's.
        | "hyper_token" | "hyper_view" | "injective" | "reducer_register" | "reducer_unregister" | "sanitize_cilk"
        | "stealable" | "strand_noalias" | "strand_pure" => Syntax::Nothing,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// The attributes of a parameter, argument or result.
    pub(super) fn value_attributes(&mut self, place: Place) -> Res<Attributes> {
        let pointee = self.types.pointee.take();
        let mut attributes = Vec::new();
        while let Some(attribute) = self.attribute(place, pointee.as_ref())? {
            attributes.push(attribute);
        }
        Ok(upgrade::value_attributes(attributes))
    }

    /// The attributes of a function or call.
    pub(super) fn function_attributes(&mut self) -> Res<Attributes> {
        let start = self.token.span;
        let (mut written, mut groups) = (Vec::new(), Vec::new());
        loop {
            if self.token.kind == Kind::Group {
                let name = self.advance();
                let Some(group) = self.group(name)? else { continue };
                if self.release > Release::default() {
                    let keywords = group.0.iter().filter(|one| !matches!(one.arg, AttributeArg::String(_)));
                    let unknown = keywords.filter(|one| syntax(&one.name).is_none());
                    self.unknown_attributes.extend(unknown.map(|one| (name.span, one.name.clone())));
                }
                groups.push(group);
            } else if self.word() == "align" {
                break;
            } else if let Some(attribute) = self.nested(|parser| parser.attribute(Place::Function, None))? {
                written.push(attribute);
            } else {
                break;
            }
        }
        let attributes = match (&written[..], &groups[..]) {
            ([], []) => return Ok(Attributes::default()),
            ([], [(_, upgraded)]) => upgraded.clone(),
            _ => {
                written.extend(groups.iter().flat_map(|(group, _)| group.iter().cloned()));
                upgrade::function_attributes(written)
            }
        };
        self.record(start, || Piece::Text(attributes.to_string().into()));
        Ok(attributes)
    }

    fn group(&mut self, name: Token<'a>) -> Res<Option<(Arc<[Attribute]>, Attributes)>> {
        let id = name.parsed()?;
        if !self.groups.0.contains_key(&id) {
            let Some(definition) = self.definition(name) else {
                self.missing.push((name.span, format!("#{id}")));
                return Ok(None);
            };
            let written = self.elsewhere(definition.body, Self::group_body)?;
            self.groups.0.insert(id, (written.as_slice().into(), upgrade::function_attributes(written)));
        }
        Ok(self.groups.0.get(&id).cloned())
    }

    /// `attributes #0 = { ... }`.
    pub(super) fn group_definition(&mut self) -> Res<()> {
        self.advance();
        let name = self.take(Kind::Group, "the number of a group, such as `#0`")?;
        self.expect('=')?;
        self.check_sole_definition(name)?;
        self.group_body().map(drop)
    }

    fn group_body(&mut self) -> Res<Vec<Attribute>> {
        self.expect('{')?;
        let mut attributes = Vec::new();
        while !self.eat('}') {
            attributes.push(self.attribute(Place::Group, None)?.ok_or_else(|| self.expected("an attribute or `}`"))?);
        }
        Ok(attributes)
    }

    /// One attribute, if one begins here. `pointee` is the type that an old `byval` or `sret` leaves unsaid.
    fn attribute(&mut self, place: Place, pointee: Option<&Type>) -> Res<Option<Attribute>> {
        if self.token.kind == Kind::String {
            let name = self.string()?;
            let value = if self.eat('=') { self.string()? } else { Name::default() };
            return Ok(Some(Attribute { name, arg: AttributeArg::String(value) }));
        }
        let Some(syntax) = syntax(self.word()) else { return self.unknown_attribute(place) };
        let keyword = self.advance();
        let unlabelled = |words: Vec<Name>| AttributeArg::Words(words.into_iter().map(|word| (None, word)).collect());
        let arg = match syntax {
            Syntax::Nothing => AttributeArg::None,
            Syntax::Alignment if self.at('(') => AttributeArg::Ints(vec![self.parenthesised(Self::alignment)?]),
            Syntax::Alignment => {
                self.eat('=');
                AttributeArg::Ints(vec![self.alignment()?])
            }
            Syntax::Numbers(_) if self.eat('=') => AttributeArg::Ints(vec![self.number()?]),
            Syntax::Numbers(most) => match self.list('(', ')', Self::number)? {
                numbers if (1..=most).contains(&numbers.len()) => AttributeArg::Ints(numbers),
                _ => {
                    return Err(Fault::at(
                        self.since(keyword.span),
                        "this attribute has the wrong number of arguments",
                    ));
                }
            },
            Syntax::Type => match pointee {
                Some(pointee) if !self.at('(') => AttributeArg::Type(pointee.clone()),
                _ => AttributeArg::Type(self.parenthesised(Self::ty)?),
            },
            Syntax::Range => self.nested(|parser| parser.parenthesised(Self::range))?,
            Syntax::Intervals => AttributeArg::Intervals(self.list('(', ')', Self::interval)?),
            Syntax::Words(labels, words) => self.labelled_words(labels, words)?,
            Syntax::FloatClasses => unlabelled(self.parenthesised(Self::float_classes)?),
            Syntax::AllocKind => unlabelled(self.parenthesised(Self::string)?.split(',').map(Name::from).collect()),
            Syntax::UnwindTable if self.at('(') => self.labelled_words(&[], &["sync", "async"])?,
            Syntax::DeadBytes if self.at('(') => {
                self.saw_newer_syntax();
                AttributeArg::Ints(vec![self.parenthesised(Self::number)?])
            }
            Syntax::UnwindTable | Syntax::DeadBytes => AttributeArg::None,
            Syntax::DenormalModes => {
                self.saw_newer_syntax();
                AttributeArg::Words(self.list('(', ')', Self::denormal_modes)?)
            }
            Syntax::Newer => self.newer(AttributeArg::None),
        };
        Ok(Some(Attribute { name: self.intern(keyword.text), arg }))
    }

    fn range(&mut self) -> Res<AttributeArg> {
        let start = self.token.span;
        let Type::Int(width) = self.ty()? else {
            return Err(Fault::at(self.since(start), "a range has an integer type"));
        };
        let bound = |parser: &mut Self| match parser.constant(Type::Int(width))?.value {
            Value::Bits(bits) => Ok(BigUint::from(bits)),
            Value::WideBits(bits) => Ok((*bits).clone()),
            _ => Err(Fault::at(parser.since(start), "the bounds of a range are numbers")),
        };
        let low = bound(self)?;
        self.expect(',')?;
        Ok(AttributeArg::Range { width, low, high: bound(self)? })
    }

    fn one_of(&mut self, known: &[&str]) -> Res<Name> {
        if !matches!(self.token.kind, Kind::Word | Kind::Label) || !known.contains(&self.token.text) {
            return Err(self.expected(&format!("one of `{}`", known.join("`, `"))));
        }
        let word = self.advance().text;
        Ok(self.intern(word))
    }

    fn labelled_words(&mut self, labels: &[&str], words: &[&str]) -> Res<AttributeArg> {
        let mut label = None;
        let item = |parser: &mut Self| {
            if parser.token.kind == Kind::Label || labels.contains(&parser.word()) {
                label = Some(parser.one_of(labels)?);
                parser.eat(':');
            }
            Ok((label.clone(), parser.one_of(words)?))
        };
        let start = self.token.span;
        match self.list('(', ')', item)? {
            words if words.is_empty() => Err(Fault::at(self.since(start), "this attribute needs an argument")),
            words => Ok(AttributeArg::Words(words.into_iter().flat_map(|word| self.each_location(word)).collect())),
        }
    }

    /// `target_mem` stands for each of the target's locations.
    fn each_location(&mut self, (label, word): (Option<Name>, Name)) -> Vec<(Option<Name>, Name)> {
        if label.as_deref() != Some("target_mem") {
            return vec![(label, word)];
        }
        self.newer(["target_mem0", "target_mem1"].map(|location| (Some(location.into()), word.clone())).into())
    }

    /// `float: preservesign|ieee`, with the modes spelled as the string attributes have them.
    fn denormal_modes(&mut self) -> Res<(Option<Name>, Name)> {
        let mut label = None;
        if self.token.kind == Kind::Label || self.word() == "float" {
            label = Some(self.one_of(&["float"])?);
            self.eat(':');
        }
        let mode = |parser: &mut Self| {
            let word = parser.one_of(&["ieee", "preservesign", "positivezero", "dynamic"])?;
            Ok(word.replace("sign", "-sign").replace("zero", "-zero"))
        };
        let results: String = mode(self)?;
        let operands = if self.eat('|') { mode(self)? } else { results.clone() };
        Ok((label, format!("{results},{operands}").into()))
    }

    fn float_classes(&mut self) -> Res<Vec<Name>> {
        if let (Kind::Integer, Ok(mask @ 1..1024)) = (self.token.kind, self.token.text.parse::<u16>()) {
            self.advance();
            return Ok((0..10).filter(|bit| mask >> bit & 1 == 1).map(|bit| FLOAT_CLASSES[bit].into()).collect());
        }
        let mut classes = vec![self.one_of(&FLOAT_CLASSES)?];
        while !self.at(')') {
            classes.push(self.one_of(&FLOAT_CLASSES)?);
        }
        Ok(classes)
    }

    /// A calling convention; `None` is C's.
    pub(super) fn convention(&mut self) -> Res<Option<Name>> {
        let word = self.word();
        if let Some(digits) = word.strip_prefix("cc").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
        {
            let token = self.advance();
            let number: u32 =
                if digits.is_empty() { self.number()? } else { Token { text: digits, ..token }.parsed()? };
            return Ok(match number {
                0 => None,
                8 => Some("fastcc".into()),
                9 => Some("coldcc".into()),
                _ => Some(format!("cc{number}").into()),
            });
        }
        let targets = ["amdgpu_", "ptx_", "spir_", "aarch64_"];
        if !word.ends_with("cc") && !targets.iter().any(|target| word.starts_with(target)) {
            return Ok(None);
        }
        self.advance();
        if self.at('(') {
            return Ok(Some(format!("{word}({})", self.parenthesised(Self::number::<u32>)?).into()));
        }
        Ok((word != "ccc").then(|| self.intern(word)))
    }
}
