//! What is wrong with an input, and where.

use std::fmt;
use std::sync::Arc;

use crate::ir::{Source, Span};

/// Text that cannot be read, or IR that is ill-formed.
#[derive(Clone)]
pub struct Error {
    pub source: Arc<Source>,
    pub message: String,
    /// Places in `source`. The first is where the fault is; the others explain it.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
}

impl Source {
    /// The line and column of a byte offset, both counted from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let before = &self.text.as_bytes()[..self.text.len().min(offset as usize)];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        (line + 1, String::from_utf8_lossy(&before[line_start..]).chars().count() + 1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source.name)?;
        if let Some((span, _)) = self.labels.first() {
            let (line, column) = self.source.position(span.start);
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.message)?;
        for (span, label) in self.labels.iter().filter(|(_, label)| !label.is_empty()) {
            write!(f, "\n  line {}: {label}", self.source.position(span.start).0)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that does not know its source yet. Boxed, so that results stay small.
#[derive(Debug)]
pub(crate) struct Fault(Box<FaultData>);

#[derive(Debug)]
struct FaultData {
    message: String,
    labels: Vec<(Span, String)>,
    notes: Vec<String>,
}

pub(crate) type Res<T> = Result<T, Fault>;

impl Fault {
    /// A fault with no place.
    pub fn new(message: impl Into<String>) -> Fault {
        Fault(Box::new(FaultData { message: message.into(), labels: Vec::new(), notes: Vec::new() }))
    }

    #[cold]
    pub fn at(span: Span, message: impl Into<String>) -> Fault {
        Fault::new(message).label(span, "")
    }

    pub fn label(mut self, span: Span, label: impl Into<String>) -> Fault {
        self.0.labels.push((span, label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Fault {
        self.0.notes.push(note.into());
        self
    }

    /// Moves every label, for text that was parsed out of a larger one.
    pub fn map_spans(mut self, map: impl Fn(Span) -> Span) -> Fault {
        self.0.labels.iter_mut().for_each(|(span, _)| *span = map(*span));
        self
    }

    /// The message, and the first place.
    pub fn summary(&self) -> (&str, Span) {
        (&self.0.message, self.0.labels.first().map(|(span, _)| *span).unwrap_or_default())
    }

    pub fn into_error(self, source: &Arc<Source>) -> Error {
        let FaultData { message, mut labels, notes } = *self.0;
        // Built IR has no place in the text.
        labels.retain(|(span, _)| span.end != 0 && source.text.get(span.range()).is_some());
        Error { source: source.clone(), message, labels, notes }
    }
}
