//! Sorts the `CHECK` lines of one run into functions and top-level definitions.

use super::pattern::{self, Piece};

/// A pattern, and the index of its line in the file.
#[derive(Clone)]
pub(super) struct Line<'a> {
    pub index: usize,
    pub pieces: Vec<Piece<'a>>,
}

/// The lines of one function.
pub(super) struct Block<'a> {
    pub prefix: &'a str,
    pub name: &'a str,
    /// The label with the `SAME` lines that continue it, split before the `@`.
    pub before_name: Vec<Piece<'a>>,
    pub header: Line<'a>,
    /// What `--check-attributes` shows of the function's attributes.
    pub attributes: Option<&'a str>,
    pub body: Vec<Line<'a>>,
    /// Why the lines do not give the whole body.
    pub flaw: Option<String>,
}

#[derive(Default)]
pub(super) struct Checks<'a> {
    pub blocks: Vec<Block<'a>>,
    /// Global variables, attribute groups and metadata nodes.
    pub definitions: Vec<Line<'a>>,
}

impl<'a> Checks<'a> {
    pub fn read(text: &'a str, prefixes: &'a [String]) -> Checks<'a> {
        let (mut checks, mut attributes) = (Checks::default(), None);
        for (index, line) in text.lines().enumerate() {
            let Some((prefix, kind, pattern)) = prefixes.iter().find_map(|prefix| directive(line, prefix)) else {
                continue;
            };
            let line = Line { index, pieces: pattern::split(pattern).unwrap_or(vec![Piece::Wildcard]) };
            if let Some(list) = pattern.trim_start_matches("; ").strip_prefix("Function Attrs:") {
                attributes = Some(list);
            } else if kind == "-LABEL" {
                checks.blocks.extend(Block::new(prefix, index, pattern, attributes.take()));
            } else if kind.is_empty() && line.is_definition() {
                checks.definitions.push(line);
            } else if let Some(block) = checks.blocks.last_mut().filter(|_| !["{{.*}}", "}", ""].contains(&pattern)) {
                block.add(kind, line);
            }
        }
        checks
    }

    pub fn block(&self, name: &str) -> Option<&Block<'a>> {
        self.blocks.iter().find(|block| block.name == name)
    }
}

/// The prefix, the kind, such as `-NEXT`, and the pattern.
fn directive<'a>(line: &'a str, prefix: &'a str) -> Option<(&'a str, &'a str, &'a str)> {
    let comment = line.trim_start().strip_prefix(';')?.trim_start_matches([';', ' ', '\t']);
    let (kind, pattern) = comment.strip_prefix(prefix)?.split_once(':')?;
    let is_kind =
        ["", "-LABEL", "-SAME", "-NEXT", "-EMPTY", "-NOT", "-DAG"].contains(&kind) || kind.starts_with("-COUNT-");
    is_kind.then_some((prefix, kind, pattern.trim()))
}

impl<'a> Line<'a> {
    fn is_definition(&self) -> bool {
        match self.pieces[..] {
            [Piece::Text(first), ..] => first.starts_with('@') || first.starts_with("attributes "),
            [_, Piece::Text(" = " | " = distinct "), Piece::Text(node), ..] => node.starts_with('!'),
            _ => false,
        }
    }

    pub fn is_global(&self) -> bool {
        matches!(self.pieces.first(), Some(Piece::Text(first)) if first.starts_with('@'))
    }

    /// Whether the line begins a basic block.
    pub fn is_label(&self) -> bool {
        match self.pieces[..] {
            [Piece::Variable { regex: Some(regex), .. }] => regex.ends_with(':'),
            [.., Piece::Text(last)] => last.ends_with(':'),
            _ => false,
        }
    }
}

impl<'a> Block<'a> {
    fn new(prefix: &'a str, index: usize, label: &'a str, attributes: Option<&'a str>) -> Option<Block<'a>> {
        let at = label.match_indices('@').map(|(at, _)| at).find(|&at| !label[..at].ends_with("[^"))?;
        let name = label[at + 1..].split('(').next()?.trim_matches('"');
        let header = Line { index, pieces: pattern::split(&label[at..])? };
        Some(Block {
            prefix,
            name,
            before_name: pattern::split(&label[..at])?,
            header,
            attributes,
            body: Vec::new(),
            flaw: None,
        })
    }

    fn add(&mut self, kind: &str, line: Line<'a>) {
        match kind {
            "-SAME" if self.body.is_empty() => self.header.pieces.extend(line.pieces),
            // The script writes a plain check only after the blank line before a label.
            _ if kind == "-NEXT" || kind.is_empty() && line.is_label() => self.body.push(line),
            _ => drop(self.flaw.get_or_insert_with(|| format!("line {} may skip some of the output", line.index + 1))),
        }
    }

    pub fn shows_parameters(&self) -> bool {
        self.header.pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains(')')))
    }

    pub fn shows_result(&self) -> bool {
        matches!(self.before_name.first(), Some(Piece::Text(text)) if text.starts_with("define "))
            && !self.before_name.contains(&Piece::Wildcard)
    }

    pub fn shows_signature(&self) -> bool {
        self.shows_parameters() && self.shows_result()
    }
}
