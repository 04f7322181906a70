//! The changes in a dump that the user has saved, as from `-print-after-all`.
//!
//! Without `-print-module-scope`, `opt` prints a function alone. Its globals and callees then come from the latest dump
//! of a module, if there is one. Metadata and the attributes of calls have numbers that fit no other dump, so a change
//! to a function that has any cannot be checked.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::dumps::{Banner, Section, split};
use super::history::{Change, Event, History, Watched};
use super::listing::{Id, Listing, Others, is_number, names};
use crate::error::{Error, Result};
use crate::pair::{Pair, Selection, Subject};

/// The changes that can be checked, and in words those that cannot.
#[derive(Default)]
pub(in crate::cli) struct SavedDump {
    pub changes: Vec<Change>,
    pub gaps: Vec<String>,
}

/// A function as it was last printed.
struct Version {
    /// The same for two dumps if the function has not changed.
    shape: String,
    /// With what it refers to.
    module: Result<String, &'static str>,
    /// The passes since then that printed only a loop.
    unprinted: Vec<String>,
}

impl SavedDump {
    pub fn read(text: &str, selection: &Selection) -> Result<SavedDump> {
        let mut sections = Vec::new();
        split(text.replace("\r\n", "\n").as_bytes(), |section| {
            sections.push(section);
            true
        });
        let mut dump = SavedDump::default();
        if sections.iter().all(|section| section.ir.trim().is_empty() || is_module(section)) {
            let mut history = History::new(Watched::Selected(selection.clone()));
            sections.into_iter().try_for_each(|section| history.read(section))?;
            let changes =
                history.events.into_iter().filter_map(|it| if let Event::Change(it) = it { Some(it) } else { None });
            dump.changes.extend(changes);
        } else {
            dump.read_functions(&sections, selection);
        }
        Ok(dump)
    }

    fn read_functions(&mut self, sections: &[Section], selection: &Selection) {
        let (mut context, mut latest) = (Listing::new(String::new()), FxHashMap::<String, Version>::default());
        for section in sections {
            let (pass, unit) = match section.banner() {
                Banner::After { pass, unit } => (Some(pass), unit),
                Banner::Before => (None, ""),
                _ => continue,
            };
            let dumped = Listing::new(section.ir.clone());
            if let (Some(pass), None) = (pass, dumped.definitions().next()) {
                let function = unit.rsplit_once(" in function ").map(|(_, function)| function);
                let affected = latest.iter_mut().filter(|(name, _)| function.is_some_and(|function| function == *name));
                affected.for_each(|(_, version)| version.unprinted.push(pass.into()));
            }
            for id in dumped.definitions().filter(|&id| selection.includes(&dumped.name(id))) {
                let name = dumped.name(id);
                let module = match is_module(section) {
                    true => Ok(dumped.cut(&[id], Others::Defined, |_| None)),
                    false => in_context(&dumped, id, &context),
                };
                let after = Version { shape: shape(&dumped, id), module, unprinted: Vec::new() };
                if let Some(before) = latest.get(&name).filter(|before| before.shape != after.shape) {
                    let passes = before.unprinted.iter().map(String::as_str).chain(pass).unique().join(" or ");
                    self.add(
                        if passes.is_empty() { "an unnamed pass".into() } else { passes },
                        &name,
                        [before, &after],
                    );
                }
                latest.insert(name, after);
            }
            if is_module(section) {
                context = dumped;
            }
        }
        for (name, version) in latest.iter().filter(|(_, it)| !it.unprinted.is_empty()).sorted_by_key(|(name, _)| *name)
        {
            self.give_up(name, &version.unprinted.join(" or "), "the dump shows only a loop");
        }
    }

    fn add(&mut self, pass: String, name: &str, [before, after]: [&Version; 2]) {
        let subject = |version: &Version, stem| {
            Subject::parse("<dump>", version.module.as_deref().map_err(|why| Error::new(*why))?, name)?.reprinted(stem)
        };
        match subject(before, "src").and_then(|src| Ok(Pair { src, tgt: subject(after, "tgt")? })) {
            Ok(pair) => self.changes.push(Change { pass, pair }),
            Err(error) => self.give_up(name, &pass, error.message()),
        }
    }

    fn give_up(&mut self, name: &str, pass: &str, why: &str) {
        let name = crate::report::global_name(name);
        self.gaps.push(format!("{name} after {pass} is not checked: {why}; run opt with -print-module-scope"));
    }
}

fn is_module(section: &Section) -> bool {
    section.ir.trim_start().starts_with("; ModuleID")
        || section.ir.lines().any(|line| line.starts_with("source_filename"))
}

/// What the comment above a function says of its attributes. It leaves out those that are strings.
fn commented_attributes(listing: &Listing, id: Id) -> &str {
    listing.line_before(id).strip_prefix("; Function Attrs:").unwrap_or_default()
}

/// The function without its comments and without the numbers that differ from dump to dump.
fn shape(listing: &Listing, id: Id) -> String {
    let code = listing.entry(id).lines().map(|line| line.split("; preds").next().unwrap_or(line).trim_end()).join("\n");
    let numbered = names(&code).filter(|name| is_numbered(&code[name.clone()]));
    let (mut shape, mut done) = (commented_attributes(listing, id).to_string(), 0);
    for name in numbered {
        shape += &code[done..=name.start];
        done = name.end;
    }
    shape + &code[done..]
}

fn is_numbered(name: &str) -> bool {
    name.strip_prefix(['!', '#']).is_some_and(is_number)
}

/// A function that was printed alone, with what it refers to in the module `context`.
fn in_context(dumped: &Listing, id: Id, context: &Listing) -> Result<String, &'static str> {
    let is_code = |line: &&str| !line.trim_start().starts_with("#dbg_") && !line.contains("@llvm.dbg.");
    let without_location = |line: &str| match line.split_once(" !dbg !") {
        Some((before, after)) => {
            format!("{}{}", before.trim_end_matches(','), after.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        None => line.into(),
    };
    let mut text = dumped.entry(id).lines().filter(is_code).map(without_location).join("\n") + "\n";
    let own = context.find(dumped.spelled(id));
    let header = text.lines().next().unwrap_or_default();
    let group = names(header).find(|name| header[name.clone()].starts_with('#'));
    if let Some(group) = group {
        let known = own.map_or("", |own| context.attributes(own));
        let strings = known.find('"').map_or("", |start| &known[start..]);
        text.replace_range(group, &format!("{} {strings}", commented_attributes(dumped, id)));
    }
    if names(&text).any(|name| is_numbered(&text[name])) {
        return Err("the dump lacks its metadata or the attributes of its calls");
    }
    let named = context.named_in(&text).filter(|&other| Some(other) != own).collect_vec();
    Ok(context.cut(&named, Others::Defined, |other| (Some(other) == own).then(String::new)) + &text)
}
