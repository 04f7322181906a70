//! The YAML documents of a `.mir` file, as trees whose nodes know their lines.

use std::str::FromStr;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::error::{Fault, Res};
use crate::ir::Span;
use crate::limits;

pub(super) struct Node {
    /// The line on which the node begins; for a block of text, all of its lines.
    pub span: Span,
    pub kind: Kind,
}

pub(super) enum Kind {
    Scalar(String),
    /// A literal block, which is read from the source so that places in it are places in the file.
    Block,
    Sequence(Vec<Node>),
    /// Keys and values, alternately.
    Mapping(Vec<Node>),
}

pub(super) fn documents(text: &str) -> Res<Vec<Node>> {
    let starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let line = |number: usize| {
        let start = |index: usize| starts.get(index).copied().unwrap_or(text.len());
        let from = start(number.saturating_sub(1));
        Span::new(from, from + text[from..start(number).max(from)].trim_end().len())
    };
    let mut open: Vec<Node> = Vec::new();
    let mut documents = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, place) = event
            .map_err(|error| Fault::at(line(error.marker().line()), format!("this is not YAML: {}", error.info())))?;
        let span = line(place.start.line());
        let node = match event {
            Event::Scalar(value, ScalarStyle::Literal, ..) if !value.trim().is_empty() => {
                Node { span: block(text, line(place.start.line() + 1)), kind: Kind::Block }
            }
            Event::Scalar(value, ..) => Node { span, kind: Kind::Scalar(value.into_owned()) },
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                if open.len() >= limits::NESTING as usize {
                    return Err(crate::syntax::too_deep(span));
                }
                let kind = if matches!(event, Event::MappingStart(..)) { Kind::Mapping } else { Kind::Sequence };
                open.push(Node { span, kind: kind(Vec::new()) });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                Some(node) => node,
                None => continue,
            },
            Event::Alias(_) => return Err(Fault::at(span, "Machine IR has no YAML aliases")),
            _ => continue,
        };
        match open.last_mut().map(|parent| &mut parent.kind) {
            Some(Kind::Sequence(items) | Kind::Mapping(items)) => items.push(node),
            _ => documents.push(node),
        }
    }
    Ok(documents)
}

/// The lines of the literal block whose first line is `first`: up to one that is indented less.
fn block(text: &str, first: Span) -> Span {
    let start = first.start as usize;
    let lines = || text[start..].split_inclusive('\n');
    let indent = |line: &str| (!line.trim().is_empty()).then(|| line.len() - line.trim_start_matches(' ').len());
    let least = lines().find_map(indent).unwrap_or(0);
    let inside = |line: &&str| {
        indent(line).is_none_or(|own| own >= least) && !line.starts_with("...") && !line.starts_with("---")
    };
    Span::new(start, start + lines().take_while(inside).map(str::len).sum::<usize>())
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Kind::Mapping(entries) = &self.kind else { return None };
        entries.chunks_exact(2).find(|entry| entry[0].text() == key).map(|entry| &entry[1])
    }

    pub fn text(&self) -> &str {
        if let Kind::Scalar(text) = &self.kind { text } else { "" }
    }

    /// The items of the sequence under `key`.
    pub fn items(&self, key: &str) -> &[Node] {
        match self.get(key).map(|node| &node.kind) {
            Some(Kind::Sequence(items)) => items,
            _ => &[],
        }
    }

    /// The value under `key`, or `default` if there is none.
    pub fn value<T: FromStr>(&self, key: &str, default: T) -> Res<T> {
        let Some(node) = self.get(key) else { return Ok(default) };
        node.text().parse().map_err(|_| Fault::at(node.span, format!("`{key}` cannot have this value")))
    }
}
