//! Turns the patterns of one function, or of one definition, back into lines of IR.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tv_parser::ir::{AttributeArg, Attributes, Function, Module};

use super::Gap;
use super::directive::{Block, Checks, Line};
use super::pattern::{Piece, variable_for};

/// Kinds of metadata whose node is always empty, and kinds that cannot make a rewrite right or wrong.
const EMPTY_KINDS: [&str; 6] =
    ["noundef", "nonnull", "invariant.load", "invariant.group", "nosanitize", "unpredictable"];
const HINT_KINDS: [&str; 6] = ["dbg", "DIAssignID", "prof", "annotation", "srcloc", "nontemporal"];
/// The output's groups and nodes are numbered from here, clear of the input's.
const FIRST_NUMBER: usize = 1 << 30;

/// A line of IR, with its index in the file.
pub(super) type Written = (usize, String);

/// What the variables that outlive a function stand for.
pub(super) struct Context<'a> {
    input: &'a Module,
    /// The variables that stand for metadata nodes.
    nodes: HashSet<&'a str>,
    /// A number for each group and node that the lines define in full.
    numbers: HashMap<&'a str, usize>,
    /// The input's named types, by their variables.
    types: HashMap<String, &'a str>,
}

fn key<'a>(piece: &Piece<'a>) -> Option<&'a str> {
    match *piece {
        Piece::Variable { name, .. } | Piece::Number(name) => Some(name),
        _ => None,
    }
}

impl<'a> Context<'a> {
    pub fn new(input: &'a Module, checks: &'a Checks<'a>) -> Context<'a> {
        let in_blocks = checks.blocks.iter().flat_map(|block| block.body.iter().chain([&block.header]));
        let nodes =
            in_blocks.chain(&checks.definitions).flat_map(|line| &line.pieces).filter_map(|piece| match *piece {
                Piece::Variable { name, regex: Some(regex) } => regex.starts_with('!').then_some(name),
                Piece::Number(name) => name.starts_with('!').then_some(name),
                _ => None,
            });
        let types = input.source.text.lines().filter_map(|line| line.strip_prefix('%')?.split_once(" = type"));
        let types = types.map(|(name, _)| (variable_for(name.trim()), name.trim())).collect();
        let mut context = Context { input, nodes: nodes.collect(), numbers: HashMap::new(), types };

        let spelled_out =
            checks.definitions.iter().filter(|line| !line.is_global() && !line.pieces.contains(&Piece::Wildcard));
        let mut whole = spelled_out
            .map(|line| line.pieces.iter().filter_map(key).collect_vec())
            .filter(|keys| !keys.is_empty())
            .collect_vec();
        while context.numbers.len() != whole.iter().map(|keys| keys[0]).unique().count() {
            context.numbers = whole.iter().map(|keys| keys[0]).zip(FIRST_NUMBER..).collect();
            whole.retain(|keys| keys.iter().all(|key| context.numbers.contains_key(key)));
        }
        context
    }

    /// The line of IR for a top-level definition, if it is given in full.
    pub fn definition(&self, line: &Line<'a>) -> Option<String> {
        let mut writer = Writer { context: self, locals: HashMap::new(), gaps: Vec::new() };
        writer
            .line(&line.pieces, false)
            .ok()
            .filter(|_| writer.gaps.iter().all(|gap| line.is_global() && !gap.may_mend))
    }

    /// The function's lines of IR, and what they leave out.
    pub fn function(&self, block: &Block<'a>, original: &Function) -> Result<(Vec<Written>, Vec<Gap>), String> {
        block.flaw.clone().map_or(Ok(()), Err)?;
        let (locals, entry) = self.locals(block, original)?;
        let mut writer = Writer { context: self, locals, gaps: Vec::new() };
        let entry = entry.map(|name| format!(" {name}:")).unwrap_or_default();
        let mut lines = vec![(block.header.index, writer.header(block, original)? + &entry)];
        for line in block.body.iter().filter(|line| !is_debug_record(line)) {
            let indent = if line.is_label() { "" } else { "  " };
            lines.push((line.index, format!("{indent}{}", writer.line(&line.pieces, line.is_label())?)));
        }
        lines.last_mut().expect("there is a header").1 += " }";
        Ok((lines, writer.gaps.into_iter().unique().collect()))
    }

    /// The name that each of the block's variables stands for, and that of the entry block if only a `phi` names it.
    ///
    /// A variable that no line defines as a value is a parameter, a label or a type, and is known by its spelling.
    fn locals(
        &self,
        block: &Block<'a>,
        original: &Function,
    ) -> Result<(HashMap<&'a str, String>, Option<String>), String> {
        let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
        let spelled = |name: &str| tv_parser::spelled('%', name)[1..].to_owned();
        let names = original.values.iter().chain(original.blocks.iter().map(|block| &block.name));
        let known = names.filter(|name| !is_number(name)).map(|name| (variable_for(name), spelled(name)));
        let mut known: HashMap<String, String> = known.collect();
        let mut defined: HashSet<String> = HashSet::new();
        for line in &block.body {
            match line.pieces[..] {
                [Piece::Variable { name, .. }, Piece::Text(next), ..] if next.starts_with(" = ") => {
                    _ = defined.insert(name.into())
                }
                [Piece::Variable { name, .. }, ..] if line.is_label() => _ = defined.insert(name.into()),
                [Piece::Text(label)] if line.is_label() => {
                    let (label, variable) = (&label[..label.len() - 1], variable_for(&label[..label.len() - 1]));
                    known.extend((!is_number(label)).then(|| (variable.clone(), label.to_owned())));
                    defined.insert(variable);
                }
                _ => {}
            }
        }
        let parameters =
            original.values.iter().take(original.params.len()).into_group_map_by(|name| variable_for(name));

        let (mut locals, mut entry) = (HashMap::new(), None);
        let in_header = block.header.pieces.iter().map(|piece| (true, piece));
        let in_body = block.body.iter().flat_map(|line| &line.pieces).map(|piece| (false, piece));
        for (is_in_header, piece) in in_header.chain(in_body).chain(block.before_name.iter().map(|piece| (true, piece)))
        {
            let Piece::Variable { name, regex: Some("%.*" | ".*" | ".*:") } = *piece else { continue };
            let own = known.get(name).cloned().unwrap_or_else(|| name.to_lowercase());
            let parameter = parameters.get(name).filter(|_| !block.shows_parameters());
            let local = match (parameter.map(Vec::as_slice), self.types.get(name)) {
                _ if defined.contains(name) => own,
                (Some([only]), _) => spelled(only),
                (Some(_), _) => return Err(format!("[[{name}]] may be either of two parameters")),
                (None, Some(ty)) if !is_in_header || !parameters.contains_key(name) => (*ty).to_owned(),
                _ if is_in_header => own,
                _ if entry.is_none() && !block.body[0].is_label() => entry.insert(own).clone(),
                _ => return Err(format!("nothing defines [[{name}]]")),
            };
            if locals.insert(name, local).is_some() {
                return Err(format!("[[{name}]] stands for two things"));
            }
        }
        Ok((locals, entry))
    }
}

fn is_debug_record(line: &Line) -> bool {
    line.pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Text(text) if text.starts_with("#dbg_") || text.contains("@llvm.dbg.")))
}

struct Writer<'c, 'a> {
    context: &'c Context<'a>,
    locals: HashMap<&'a str, String>,
    gaps: Vec<Gap>,
}

impl Writer<'_, '_> {
    /// `define ... {`. What the lines do not show is as in the input.
    fn header(&mut self, block: &Block, original: &Function) -> Result<String, String> {
        let is_string = |arg: &AttributeArg| matches!(arg, AttributeArg::String(_));
        let strings = Attributes(original.attrs.iter().filter(|one| is_string(&one.arg)).cloned().collect());
        let attributes = block.attributes.map_or(original.attrs.to_string(), |shown| format!("{shown} {strings}"));
        let printed = original.display();
        let printed = printed.lines().next().unwrap_or_default();
        let (before, after) = printed.split_at(printed.find(&tv_parser::spelled('@', &original.name)).unwrap_or(0));
        let before = if block.shows_result() { self.line(&block.before_name, false)? } else { before.to_owned() };
        if !block.shows_parameters() {
            return Ok(before + after);
        }
        // A group that the lines leave out is replaced where it stands.
        let pieces = &block.header.pieces[..];
        let is_group = |at: &usize| {
            matches!(pieces[*at], Piece::Text("#"))
                || matches!(pieces[*at], Piece::Number(name) if name.starts_with('#'))
        };
        let group = (0..pieces.len()).find(is_group).map(|at| (at, at + usize::from(pieces[at] == Piece::Text("#"))));
        let after = match group.and_then(|(start, end)| Some((start, end, key(pieces.get(end)?)?))) {
            Some((start, end, name)) if !self.context.numbers.contains_key(name) => {
                if block.attributes.is_none() {
                    self.gaps.push(group_gap(name, false));
                }
                self.line(&pieces[..start], false)? + &attributes + &self.line(&pieces[end + 1..], false)?
            }
            _ => self.line(pieces, false)?,
        };
        Ok(format!("{before}{} {{", after.trim_end_matches([' ', '{'])))
    }

    fn line(&mut self, pieces: &[Piece], is_label: bool) -> Result<String, String> {
        if let ([Piece::Text(label)], true) = (pieces, is_label) {
            let renamed = self.locals.get(&*variable_for(label.trim_end_matches(':')));
            return Ok(renamed.map_or((*label).to_owned(), |name| format!("{name}:")));
        }
        let mut out = String::new();
        for piece in pieces {
            match *piece {
                Piece::Text(text) => out += text,
                Piece::Wildcard => return Err("a line has a wildcard".into()),
                Piece::Variable { name, .. } | Piece::Number(name) if self.context.nodes.contains(name) => {
                    self.node(&mut out, name)?
                }
                Piece::Number(name) => self.group(&mut out, name),
                Piece::Variable { name, .. } if out.ends_with('#') => {
                    out.pop();
                    self.group(&mut out, name);
                }
                Piece::Variable { name, .. } if out.ends_with('@') => out += &self.global(name),
                Piece::Variable { name, regex } => {
                    let local = self.locals.get(name).ok_or_else(|| format!("nothing defines [[{name}]]"))?;
                    let sigil = if is_label || out.ends_with('%') { "" } else { "%" };
                    out += &format!("{sigil}{local}{}", if regex == Some(".*:") { ":" } else { "" });
                }
            }
        }
        Ok(out)
    }

    fn group(&mut self, out: &mut String, name: &str) {
        match self.context.numbers.get(name) {
            Some(number) => *out += &format!("#{number}"),
            None => self.gaps.push(group_gap(name, true)),
        }
    }

    /// An attachment whose node is left out is taken off again.
    fn node(&mut self, out: &mut String, name: &str) -> Result<(), String> {
        let attachment = out.trim_end().rsplit_once(" !").filter(|(_, kind)| !kind.contains([' ', '{', '(', ',']));
        match (self.context.numbers.get(name), attachment) {
            (_, Some((before, kind))) if HINT_KINDS.contains(&kind) => out.truncate(before.trim_end_matches(',').len()),
            (Some(number), _) => *out += &format!("!{number}"),
            (None, Some((_, kind))) if EMPTY_KINDS.contains(&kind) => *out += "!{}",
            (None, Some((before, kind))) => {
                self.gaps.push(Gap { what: format!("the metadata `!{kind}`"), may_break: true, may_mend: false });
                out.truncate(before.trim_end_matches(',').len());
            }
            (None, None) => return Err(format!("they leave out the metadata node {name}")),
        }
        Ok(())
    }

    /// The script calls `@3` `GLOB3`.
    fn global(&self, variable: &str) -> String {
        let is_meant = |name: &&str| variable_for(name) == variable || variable.strip_prefix("GLOB") == Some(name);
        let found = self.context.input.globals.iter().map(|global| &*global.name).find(is_meant);
        found.map_or(variable.to_lowercase(), |name| tv_parser::spelled('@', name)[1..].to_owned())
    }
}

fn group_gap(name: &str, may_mend: bool) -> Gap {
    Gap { what: format!("the attribute group #{}", name.trim_start_matches('#')), may_break: true, may_mend }
}
