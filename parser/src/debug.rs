//! Debug information: the line of the program that some IR came from, and a module without it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::ir::{Attachment, Metadata, Module};

/// Scopes nest no deeper than this, unless they form a cycle.
const DEEPEST_SCOPE: usize = 1000;

/// A place in the text that the IR was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// As the compiler was given it, and the directory that it ran in.
    pub file: PathBuf,
    pub directory: PathBuf,
    /// Counted from 1. The column is 0 if it is not known.
    pub line: usize,
    pub column: usize,
}

impl Module {
    /// Where the instruction or function with these attachments was written. `None` without debug information.
    pub fn source_line(&self, attachments: &[Attachment]) -> Option<SourceLine> {
        let location = self.specialised(&attachments.iter().find(|one| &*one.kind == "dbg")?.node)?;
        let linked = |node, name| self.specialised(&Metadata::Ref(field(node, name)?.strip_prefix('!')?.parse().ok()?));
        let mut scopes = std::iter::successors(Some(location), |node| linked(node, "scope")).take(DEEPEST_SCOPE);
        let file = scopes.find_map(|scope| linked(scope, "file"))?;
        let number = |name| field(location, name).and_then(|digits| digits.parse().ok());
        Some(SourceLine {
            file: unquoted(field(file, "filename")?).into(),
            directory: field(file, "directory").map(unquoted).unwrap_or_default().into(),
            line: number("line").filter(|&line| line > 0)?,
            column: number("column").unwrap_or(0),
        })
    }

    /// The same module with nothing that refers to debug information. [`Module::extract`] then drops the nodes.
    pub fn without_debug_information(&self) -> Module {
        let is_kept = |node: &Metadata| self.specialised(node).is_none();
        let strip = |attachments: &mut Vec<Attachment>| attachments.retain(|one| is_kept(&one.node));
        let mut module = self.clone();
        for function in module.functions.iter_mut().map(Arc::make_mut) {
            strip(&mut function.metadata);
            let insts = function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut());
            insts.filter(|inst| !inst.metadata.is_empty()).for_each(|inst| strip(&mut Arc::make_mut(inst).metadata));
        }
        module.globals.iter_mut().for_each(|global| strip(&mut Arc::make_mut(global).metadata));
        // A loop's node lists where the loop begins and ends.
        for (id, node) in &self.metadata {
            if let Metadata::Tuple { distinct, items } = node {
                let items = items.iter().filter(|item| is_kept(item)).cloned().collect();
                module.metadata.insert(*id, Metadata::Tuple { distinct: *distinct, items });
            }
        }
        module
    }

    fn specialised(&self, node: &Metadata) -> Option<&str> {
        let Metadata::Ref(id) = node else { return None };
        if let Metadata::Specialised(text) = self.metadata.get(id)? { Some(text) } else { None }
    }
}

/// The value of `name:` in a node such as `!DIFile(filename: "a.c", directory: "/")`.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let mut is_quoted = false;
    let mut parts = node.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && matches!(c, '(' | ',' | ')')
    });
    parts.find_map(|part| part.trim().strip_prefix(name)?.strip_prefix(':')).map(str::trim)
}

fn unquoted(string: &str) -> String {
    String::from_utf8_lossy(&crate::escape::unescape_bytes(string.trim_matches('"'))).into_owned()
}
