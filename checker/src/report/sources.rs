//! Turns places into lines, columns and text. A place that does not lie in its text is treated as absent.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Label, LabelStyle};
use codespan_reporting::files::{Error, Files, Location, line_starts};
use itertools::Itertools;
use tv_engine::{Place, Side};
use tv_parser::ir::Source;

use crate::pair::Pair;

/// The texts of the two sides, with their lines indexed.
pub(crate) struct Sources<'a> {
    texts: [&'a Source; 2],
    line_starts: [Cow<'a, [usize]>; 2],
}

impl<'a> Sources<'a> {
    pub fn of(pair: &'a Pair) -> Sources<'a> {
        let sides = [&pair.src, &pair.tgt];
        Sources {
            texts: sides.map(|side| &*side.module.source),
            line_starts: sides.map(|side| side.catalogue.line_starts().into()),
        }
    }

    pub fn new(src: &'a Arc<Source>, tgt: &'a Arc<Source>) -> Sources<'a> {
        Sources { texts: [src, tgt], line_starts: [src, tgt].map(|source| line_starts(&source.text).collect()) }
    }

    fn resolve(&self, place: Place) -> Option<(usize, Range<usize>)> {
        let id = usize::from(place.side != Side::Src && !std::ptr::eq(self.texts[0], self.texts[1]));
        let range = place.start as usize..place.end as usize;
        self.texts[id].text.get(range.clone()).map(|_| (id, range))
    }

    pub fn label(&self, style: LabelStyle, place: Place, message: &str) -> Option<Label<usize>> {
        self.resolve(place).map(|(id, range)| Label::new(style, id, range).with_message(message))
    }

    /// The file's name, and the line and column counted from 1.
    pub fn location(&self, place: Place) -> Option<(&'a str, Location)> {
        let (id, range) = self.resolve(place)?;
        Some((&self.texts[id].name, Files::location(self, id, range.start).ok()?))
    }

    /// The instruction at `place` on one line, without its debug location.
    pub fn instruction(&self, place: Place) -> Option<String> {
        let (id, range) = self.resolve(place).filter(|(_, range)| !range.is_empty())?;
        let line = self.texts[id].text[range].split_whitespace().join(" ");
        Some(match line.split_once(", !dbg !") {
            Some((before, after)) => format!("{before}{}", after.trim_start_matches(|c: char| c.is_ascii_digit())),
            None => line,
        })
    }
}

impl<'a> Files<'a> for Sources<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.texts[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.texts[id].text)
    }

    fn line_index(&self, id: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.line_starts[id].partition_point(|&start| start <= offset) - 1)
    }

    fn line_range(&self, id: usize, line: usize) -> Result<Range<usize>, Error> {
        let starts = &self.line_starts[id];
        let start = starts.get(line).ok_or(Error::LineTooLarge { given: line, max: starts.len() - 1 })?;
        Ok(*start..starts.get(line + 1).copied().unwrap_or(self.texts[id].text.len()))
    }
}
