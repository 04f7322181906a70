//! The body of a machine function: a nom grammar for each kind of line.
//!
//! <https://llvm.org/docs/MIRLangRef.html#machine-instructions-format-reference>

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, i64, one_of, space0, space1, u32, u64};
use nom::combinator::{all_consuming, consumed, map_opt, opt, recognize, rest, value, verify};
use nom::multi::{many0, separated_list0, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::ast::{MachineBlock, MachineInst, MachineOperand, MemoryOperand, Register};
use crate::error::{Fault, Res};
use crate::escape::{is_name_byte, unescape};
use crate::ir::{Attachment, Flags, FloatType, Metadata, Name, Ordering, Span, Type, VectorType};
use crate::limits;

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// Reads the blocks that lie in `body`, a part of `text`.
pub(super) fn blocks(text: &str, body: Span) -> Res<Vec<MachineBlock>> {
    let span = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Span::new(start, start + part.len())
    };
    let mut blocks: Vec<MachineBlock> = Vec::new();
    for line in text[body.range()].lines() {
        // The members of a bundle count as instructions of their own.
        let line = split_outside_brackets(line, ";").0.trim().trim_end_matches(['{', '}']).trim_end();
        let malformed = |what: &str| Fault::at(span(line), format!("expected {what}"));
        if line.is_empty() {
            continue;
        }
        if line.starts_with("bb.") {
            let (number, origin) =
                whole(block_header, line).ok_or_else(|| malformed("a block header such as `bb.0:`"))?;
            blocks.push(MachineBlock { number, origin, span: span(line), ..MachineBlock::default() });
            continue;
        }
        let block = blocks.last_mut().ok_or_else(|| malformed("a block header such as `bb.0:`"))?;
        if let Some(list) = line.strip_prefix("successors:") {
            let successor = terminated(block_reference, opt(parenthesised(take_till(|c| c == ')'))));
            let listed = whole(separated_list0(comma, successor), list).ok_or_else(|| malformed("a list of blocks"))?;
            block.successors.get_or_insert_default().extend(listed);
        } else if let Some(list) = line.strip_prefix("liveins:") {
            let live_in = delimited(char('$'), word, opt((char(':'), word))).map(Name::from);
            block
                .live_ins
                .extend(whole(separated_list0(comma, live_in), list).ok_or_else(|| malformed("a list of registers"))?);
        } else {
            block.insts.push(instruction(line, &span)?);
        }
    }
    Ok(blocks)
}

fn whole<'a, T>(parser: impl Parser<&'a str, Output = T, Error = ()>, text: &'a str) -> Option<T> {
    all_consuming(parser).parse(text.trim()).ok().map(|(_, output)| output)
}

/// What comes before the first `separator` that no bracket or quote encloses, and what comes after it.
fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    let (mut depth, mut quote) = (0usize, None);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(open), _) => quote = (character != open).then_some(open),
            _ if depth == 0 && text[at..].starts_with(separator) => {
                return (&text[..at], Some(&text[at + separator.len()..]));
            }
            (_, '"' | '`') => quote = Some(character),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (text, None)
}

/// The parts of a list with commas.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut remaining = Some(list).filter(|list| !list.trim().is_empty());
    std::iter::from_fn(move || {
        let item;
        (item, remaining) = split_outside_brackets(remaining?, ",");
        Some(item.trim())
    })
}

fn instruction(line: &str, span: &impl Fn(&str) -> Span) -> Res<MachineInst> {
    let malformed =
        |part: &str, what: &str| Fault::at(span(if part.is_empty() { line } else { part }), format!("expected {what}"));
    let (operation, memory) = split_outside_brackets(line, "::");
    let (defs, operation) = match split_outside_brackets(operation, "=") {
        (defs, Some(operation)) if !defs.contains(['@', '&']) => (defs, operation),
        _ => ("", operation),
    };
    let defs = items(defs).map(|def| whole(register, def).ok_or_else(|| malformed(def, "a register")));
    let (operands, (flags, opcode)) = preceded(space0, (many0(terminated(flag, space1)), word))
        .parse(operation)
        .map_err(|_| malformed(operation.trim(), "an opcode"))?;
    let operands = items(operands).filter(|operand| !operand.starts_with("debug-"));
    let memory = items(memory.unwrap_or(""));
    Ok(MachineInst {
        defs: defs.collect::<Res<_>>()?,
        flags: flags.into_iter().fold(Flags::NONE, |all, flag| all | flag),
        opcode: opcode.into(),
        operands: operands.map(|text| operand(text, span(text))).collect::<Res<_>>()?,
        memory: memory
            .map(|text| memory_operand(text).ok_or_else(|| malformed(text, "a memory operand")))
            .collect::<Res<_>>()?,
        span: span(line),
    })
}

fn word(input: &str) -> Parsed<'_, &str> {
    take_while1(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))(input)
}

fn name(input: &str) -> Parsed<'_, Name> {
    let quoted = delimited(char('"'), take_till(|c| c == '"'), char('"')).map(|text| unescape(text).into());
    alt((take_while1(|c: char| c.is_ascii() && is_name_byte(c as u8)).map(Name::from), quoted)).parse(input)
}

fn comma(input: &str) -> Parsed<'_, ()> {
    value((), (space0, char(','), space0)).parse(input)
}

fn parenthesised<'a, T>(
    inner: impl Parser<&'a str, Output = T, Error = ()>,
) -> impl Parser<&'a str, Output = T, Error = ()> {
    delimited((char('('), space0), inner, (space0, char(')')))
}

fn block_header(input: &str) -> Parsed<'_, (u32, Name)> {
    let (attributes, (number, named)) = preceded(tag("bb."), (u32, opt(preceded(char('.'), name)))).parse(input)?;
    let numbered = attributes.split_once("%ir-block.").and_then(|(_, reference)| name(reference).ok());
    let origin = named.or(numbered.map(|(_, name)| name)).unwrap_or_default();
    verify(rest, |rest: &str| rest.ends_with(':')).map(|_| (number, origin.clone())).parse(attributes)
}

/// `PREFIX.7`, perhaps followed by a name.
fn numbered<'a>(prefix: &'static str) -> impl Parser<&'a str, Output = u32, Error = ()> {
    delimited(tag(prefix), u32, opt((char('.'), name)))
}

pub(super) fn block_reference(input: &str) -> Parsed<'_, u32> {
    numbered("%bb.").parse(input)
}

fn flag(input: &str) -> Parsed<'_, Flags> {
    const HINTS: [&str; 5] = ["frame-setup", "frame-destroy", "nofpexcept", "noconvergent", "unpredictable"];
    let known = |word: &str| Flags::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|(_, flag)| *flag);
    map_opt(word, |word| known(word).or(HINTS.contains(&word).then_some(Flags::NONE))).parse(input)
}

fn scalar_type(input: &str) -> Parsed<'_, Type> {
    let scalar = |(kind, number)| match kind {
        'p' => (number < 1 << 24).then_some(Type::Ptr(number)),
        _ => (1..=limits::INTEGER_BITS).contains(&number).then_some(Type::Int(number)),
    };
    map_opt((one_of("sip"), u32), scalar).parse(input)
}

fn low_level_type(input: &str) -> Parsed<'_, Type> {
    let length = verify(u32, |length| (1..=limits::VECTOR_LENGTH).contains(length));
    let vector = delimited(char('<'), (opt(tag("vscale x ")), length, tag(" x "), scalar_type), char('>'));
    let vector = vector.map(|(scalable, len, _, element)| {
        Type::Vector(VectorType { element, len, scalable: scalable.is_some() }.into())
    });
    alt((scalar_type, vector, value(Type::Token, tag("s0")))).parse(input)
}

fn register(input: &str) -> Parsed<'_, Register> {
    let (input, (flags, sigil, name)) = (many0(terminated(word, space1)), one_of("%$"), word).parse(input)?;
    let (input, (subregister, _class)) = (opt((char('.'), word)), opt((char(':'), word))).parse(input)?;
    let (input, (_tied, ty)) =
        (opt(parenthesised((tag("tied-def "), u32))), opt(parenthesised(low_level_type))).parse(input)?;
    let has = |flag| flags.contains(&flag);
    let register = Register {
        name: name.into(),
        physical: sigil == '$',
        ty,
        implicit: has("implicit") || has("implicit-def"),
        written: has("implicit-def") || has("def"),
        partial: subregister.is_some() || has("undef"),
    };
    Ok((input, register))
}

fn offset(input: &str) -> Parsed<'_, i64> {
    let signed = (preceded(space0, one_of("+-")), preceded(space0, i64));
    opt(signed).map(|offset| offset.map_or(0, |(sign, n)| if sign == '-' { n.wrapping_neg() } else { n })).parse(input)
}

fn operand(text: &str, span: Span) -> Res<MachineOperand> {
    let first = text.split(' ').next().unwrap_or("");
    let is_integer = first.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    if is_integer || FloatType::from_keyword(first).is_some() {
        return Ok(MachineOperand::Constant(
            crate::syntax::typed_constant(text).map_err(|fault| fault.map_spans(|_| span))?,
        ));
    }
    let element = alt((u32.map(Some), value(None, tag("undef"))));
    let known = alt((
        block_reference.map(MachineOperand::Block),
        numbered("%stack.").map(MachineOperand::Stack),
        numbered("%fixed-stack.").map(MachineOperand::FixedStack),
        numbered("%const.").map(MachineOperand::Pool),
        numbered("%jump-table.").map(MachineOperand::JumpTable),
        preceded(char('@'), (name, offset)).map(|(name, offset)| MachineOperand::Global(name, offset)),
        preceded(char('&'), name).map(MachineOperand::Symbol),
        i64.map(MachineOperand::Immediate),
        preceded(alt((tag("intpred"), tag("floatpred"))), parenthesised(name)).map(MachineOperand::Predicate),
        preceded(tag("intrinsic"), parenthesised(preceded(char('@'), name))).map(MachineOperand::Intrinsic),
        preceded(tag("shufflemask"), parenthesised(separated_list1(comma, element))).map(MachineOperand::ShuffleMask),
        register.map(MachineOperand::Register),
    ));
    let target_flags = opt((tag("target-flags"), parenthesised(take_till(|c| c == ')')), space0));
    let parsed = whole(preceded(target_flags, known), text);
    match parsed {
        // A symbol that is reached through a table is not the symbol.
        Some(MachineOperand::Global(..)) if text.starts_with("target-flags") && is_indirect(text) => {
            Ok(MachineOperand::Other(text.into()))
        }
        Some(operand) => Ok(operand),
        None if text.is_empty() => {
            Err(Fault::at(Span { start: span.start.saturating_sub(1), ..span }, "expected an operand"))
        }
        None => Ok(MachineOperand::Other(text.into())),
    }
}

fn is_indirect(operand: &str) -> bool {
    let flags = operand.split(')').next().unwrap_or("");
    ["got", "dllimport", "coffstub", "tls", "tagged"].iter().any(|flag| flags.contains(flag))
}

fn memory_operand(text: &str) -> Option<MemoryOperand> {
    let mut parts = items(text.strip_prefix('(')?.strip_suffix(')')?);
    let string = || delimited(char('"'), take_till(|c| c == '"'), char('"'));
    let keyword = alt((recognize((tag("syncscope"), parenthesised(string()))), word, recognize(string())));
    let size = alt((parenthesised(low_level_type).map(Some), value(None, tag("unknown-size"))));
    let words = many0(terminated(verify(keyword, |word: &str| word != "unknown-size"), space1));
    let place = consumed((take_till(|c| c == ' '), rest));
    let location = preceded((space1, alt((tag("from"), tag("into"), tag("on"))), space1), place);
    let (words, ty, location) = whole((words, size, opt(location)), parts.next()?)?;

    let location = location.map(|(whole, _)| whole).filter(|location| !location.starts_with("unknown-address"));
    let mut operand = MemoryOperand { ty, location: location.map(Name::from), ..MemoryOperand::default() };
    for word in words {
        match (word, Ordering::from_keyword(word)) {
            (_, Some(ordering)) if operand.ordering.is_none() => operand.ordering = Some(ordering),
            (_, Some(ordering)) => operand.failure = Some(ordering),
            ("load", _) => operand.loads = true,
            ("store", _) => operand.stores = true,
            ("volatile", _) => operand.volatile = true,
            ("invariant", _) => operand.invariant = true,
            ("non-temporal" | "dereferenceable", _) => {}
            _ if word.starts_with('"') => {}
            _ => {
                operand.scope = Some(whole(preceded(tag("syncscope"), parenthesised(name)), word)?)
                    .filter(|scope| !scope.is_empty())
            }
        }
    }
    for part in parts {
        let (key, argument) = part.split_once(' ')?;
        match key {
            "align" => {
                operand.align = Some(whole(u64, argument).filter(|&align| crate::verify::alignment(align).is_ok())?)
            }
            "addrspace" => operand.address_space = whole(u32, argument)?,
            "basealign" => {}
            _ => {
                let kind = key.strip_prefix('!')?.into();
                let node = whole(preceded(char('!'), u32), argument).map(Metadata::Ref);
                operand.metadata.extend(node.map(|node| Attachment { kind, node }));
            }
        }
    }
    (operand.loads || operand.stores).then_some(operand)
}
