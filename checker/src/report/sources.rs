//! Turns places into lines, columns and text. A place that does not lie in its text is treated as absent.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Label, LabelStyle};
use codespan_reporting::files::{Files, Location, SimpleFiles};
use itertools::Itertools;
use tv_engine::{Place, Side};
use tv_parser::ir::Source;

use crate::pair::Pair;

/// The texts of the two sides, with their lines indexed.
pub(crate) struct Sources<'a> {
    pub files: SimpleFiles<&'a str, &'a str>,
    texts: [&'a Source; 2],
    /// 0 if both sides are in one file.
    tgt_id: usize,
}

impl<'a> Sources<'a> {
    pub fn of(pair: &'a Pair) -> Sources<'a> {
        Sources::new(&pair.src.module.source, &pair.tgt.module.source)
    }

    pub fn new(src: &'a Arc<Source>, tgt: &'a Arc<Source>) -> Sources<'a> {
        let mut files = SimpleFiles::new();
        let src_id = files.add(src.name.as_str(), src.text.as_str());
        let tgt_id = if Arc::ptr_eq(src, tgt) { src_id } else { files.add(&tgt.name, &tgt.text) };
        Sources { files, texts: [src, tgt], tgt_id }
    }

    fn resolve(&self, place: Place) -> Option<(usize, Range<usize>)> {
        let id = if place.side == Side::Src { 0 } else { self.tgt_id };
        let range = place.start as usize..place.end as usize;
        self.texts[id].text.get(range.clone()).map(|_| (id, range))
    }

    pub fn label(&self, style: LabelStyle, place: Place, message: &str) -> Option<Label<usize>> {
        self.resolve(place).map(|(id, range)| Label::new(style, id, range).with_message(message))
    }

    /// The file's name, and the line and column counted from 1.
    pub fn location(&self, place: Place) -> Option<(&'a str, Location)> {
        let (id, range) = self.resolve(place)?;
        Some((&self.texts[id].name, self.files.location(id, range.start).ok()?))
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
