//! A module as LLVM prints it, cut into its top-level entries without being parsed.
//!
//! Cutting the text keeps all that `tv`'s own IR drops or upgrades, such as debug records and typed pointers, so the
//! `opt` that printed a module reads any part of it back. It also spares parsing a whole module for one function.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_modules::Use;
use tv_parser::ir::{Module, Name};

use crate::error::Result;
use crate::pair::{Subject, may_be_discarded};

pub(in crate::cli) struct Listing {
    pub text: String,
    entries: Vec<Entry>,
    by_name: FxHashMap<Box<str>, Id>,
    /// The entries that have no name or are of the module as a whole: the target, named metadata.
    common: Vec<Id>,
}

/// An entry's place in its listing.
pub(in crate::cli) type Id = usize;

struct Entry {
    text: Range<usize>,
    /// With its sigil, as it is spelled.
    name: Range<usize>,
}

/// How much of the functions that a cut refers to goes into it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli) enum Others {
    Defined,
    Declared,
}

impl Listing {
    pub fn new(text: String) -> Listing {
        let (mut entries, mut by_name, mut common) = (Vec::<Entry>::new(), FxHashMap::default(), Vec::new());
        let (mut end, mut in_body) = (0, false);
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            if let (true, Some(function)) = (in_body, entries.last_mut()) {
                function.text.end = end;
                in_body = !line.starts_with('}');
            } else if !line.starts_with([';', '\n', '^']) {
                in_body = line.starts_with("define ") && !line.trim_end().ends_with('}');
                let is_function = line.starts_with("de");
                let name = names(line).find(|name| !is_function || line[name.clone()].starts_with('@')).unwrap_or(0..0);
                match line[name.clone()].strip_prefix('!').is_some_and(|id| !is_number(id)) || name.is_empty() {
                    true => common.push(entries.len()),
                    false => drop(by_name.insert(line[name.clone()].into(), entries.len())),
                }
                entries.push(Entry { text: start..end, name: start + name.start..start + name.end });
            }
        }
        Listing { text, entries, by_name, common }
    }

    pub fn find(&self, spelled: &str) -> Option<Id> {
        self.by_name.get(spelled).copied()
    }

    pub fn entry(&self, id: Id) -> &str {
        &self.text[self.entries[id].text.clone()]
    }

    /// `@f`, `@"a b"`, `!7` or `#0`.
    pub fn spelled(&self, id: Id) -> &str {
        &self.text[self.entries[id].name.clone()]
    }

    /// A function's name as the parser gives it.
    pub fn name(&self, id: Id) -> String {
        match self.spelled(id).strip_prefix('@').filter(|name| !name.starts_with('"')) {
            Some(plain) => plain.into(),
            None => tv_parser::parse_module("", &format!("declare void {}()", self.spelled(id)))
                .map(|module| module.functions.iter().map(|function| &*function.name).collect())
                .unwrap_or_default(),
        }
    }

    pub fn entries(&self) -> Range<Id> {
        0..self.entries.len()
    }

    /// An entry, with `suffix` after each of these names.
    pub fn with_suffix(&self, id: Id, spelled: &[&str], suffix: &str) -> String {
        let (text, mut done) = (self.entry(id), 0);
        let ends = names(text).filter(|name| spelled.contains(&&text[name.clone()])).map(|name| name.end);
        ends.chain([text.len()]).map(|end| &text[std::mem::replace(&mut done, end)..end]).join(suffix)
    }

    /// The functions and globals.
    pub fn symbols(&self) -> impl Iterator<Item = Id> {
        (0..self.entries.len()).filter(|&id| self.spelled(id).starts_with('@'))
    }

    pub fn definitions(&self) -> impl Iterator<Item = Id> {
        (0..self.entries.len()).filter(|&id| self.is_definition(id))
    }

    pub fn is_definition(&self, id: Id) -> bool {
        self.entry(id).starts_with("define ")
    }

    /// The words before a function's name, or those of a global before its type.
    fn keywords(&self, id: Id) -> impl Iterator<Item = &str> {
        let Entry { text, name } = &self.entries[id];
        let words =
            if name.start == text.start { &self.text[name.end..text.end] } else { &self.text[text.start..name.start] };
        words.split(' ').take_while_inclusive(|word| !matches!(*word, "global" | "constant" | "alias" | "ifunc"))
    }

    pub fn is_internal(&self, id: Id) -> bool {
        self.keywords(id).any(|word| matches!(word, "internal" | "private"))
    }

    pub fn is_internal_variable(&self, id: Id) -> bool {
        self.entry(id).starts_with('@') && self.is_internal(id) && self.keywords(id).contains(&"global")
    }

    pub fn may_be_discarded(&self, id: Id) -> bool {
        self.keywords(id).any(may_be_discarded)
    }

    /// A constant that is known by its content alone, such as a string.
    pub fn is_literal(&self, id: Id) -> bool {
        self.is_internal(id) && ["unnamed_addr", "constant"].iter().all(|word| self.keywords(id).contains(word))
    }

    /// The first line of a function.
    pub fn header(&self, id: Id) -> &str {
        self.entry(id).lines().next().unwrap_or_default()
    }

    pub fn line_before(&self, id: Id) -> &str {
        self.text[..self.entries[id].text.start].lines().next_back().unwrap_or_default()
    }

    /// The attributes of a function, as its group lists them.
    pub fn attributes(&self, id: Id) -> &str {
        let header = self.header(id);
        let group = names(header).map(|name| &header[name]).find(|name| name.starts_with('#'));
        let line = group.and_then(|group| self.find(group)).map_or("", |group| self.entry(group));
        line.split_once('{').map_or("", |(_, rest)| rest.trim_end().trim_end_matches('}'))
    }

    /// The entries that an entry names.
    pub fn references(&self, id: Id) -> impl Iterator<Item = Id> {
        let own_comdat = self.header(id).contains(" comdat").then(|| self.spelled(id).replacen('@', "$", 1));
        self.named_in(self.entry(id)).chain(own_comdat.and_then(|name| self.find(&name)))
    }

    /// The definitions that an entry names, itself or through variables.
    pub fn definitions_near(&self, id: Id) -> Vec<Id> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![id]);
        while let Some(next) = pending.pop() {
            let symbols = self.references(next).filter(|&other| self.spelled(other).starts_with('@'));
            pending.extend(symbols.filter(|&other| seen.insert(other) && !self.is_definition(other)));
        }
        seen.into_iter().filter(|&other| self.is_definition(other)).sorted().collect()
    }

    pub fn named_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Id> {
        names(text).filter_map(|name| self.find(&text[name]))
    }

    /// These entries and all that they refer to, as a module. `edit` may give another text for one of them.
    pub fn cut(&self, roots: &[Id], others: Others, edit: impl Fn(Id) -> Option<String>) -> String {
        self.gather(roots, &[], others, edit)
    }

    fn gather(&self, roots: &[Id], named: &[Id], others: Others, edit: impl Fn(Id) -> Option<String>) -> String {
        let own: FxHashSet<Id> = roots.iter().copied().collect();
        let mut pending = [roots, named, &self.common].concat();
        let mut kept = FxHashMap::default();
        while let Some(id) = pending.pop() {
            kept.entry(id).or_insert_with(|| {
                let is_declared = others == Others::Declared && self.is_definition(id) && !own.contains(&id);
                let text = edit(id).or_else(|| is_declared.then(|| self.declaration(id)));
                match &text {
                    Some(text) if is_declared => pending.extend(self.named_in(text)),
                    _ => pending.extend(self.references(id)),
                }
                text
            });
        }
        let in_order = kept.iter().sorted_by_key(|(id, _)| **id);
        in_order.map(|(&id, text)| text.as_deref().unwrap_or(self.entry(id))).collect()
    }

    /// The same for `roots`, with a declaration of each other function that they name or that is among `callees`.
    pub fn cut_around(&self, roots: &[Id], callees: &[Id]) -> String {
        self.gather(roots, callees, Others::Declared, |_| None)
    }

    /// One function, parsed with what it refers to, and printed again as the file `STEM.ll`.
    pub fn subject(&self, id: Id, stem: &str) -> Result<Subject> {
        let text = self.cut(&[id], Others::Defined, |_| None);
        Subject::parse(&format!("<dump of {}>", self.spelled(id)), &text, &self.name(id))?.reprinted(stem)
    }

    /// The same, with every other function only declared.
    pub fn alone(&self, id: Id, stem: &str) -> Result<Subject> {
        Subject::parse(&format!("{stem}.ll"), &self.cut(&[id], Others::Declared, |_| None), &self.name(id))
    }

    /// The module of [`Listing::subject`], in which those of some variables that it has are used as they are elsewhere.
    pub fn module(&self, id: Id, stem: &str, elsewhere: &[(Name, Use)]) -> Result<Module> {
        let text = self.cut(&[id], Others::Defined, |_| None);
        let mut module =
            tv_parser::parse_module(&format!("<dump of {}>", self.spelled(id)), &text)?.extract(&self.name(id));
        elsewhere.iter().for_each(|(name, how)| how.add_to(&mut module, name));
        Ok(tv_parser::parse_module(&format!("{stem}.ll"), &module.to_string())?)
    }

    /// What the rest of the module does with the internal variables that a function leads to.
    pub fn other_uses(&self, id: Id) -> Result<Vec<(Name, Use)>> {
        let is_variable = |&id: &Id| self.is_internal_variable(id);
        if !self.symbols().any(|id| is_variable(&id)) {
            return Ok(Vec::new());
        }
        let (mut near, mut pending) = (FxHashSet::default(), vec![id]);
        while let Some(id) = pending.pop() {
            if near.insert(id) {
                pending.extend(self.references(id).filter(|&other| self.spelled(other).starts_with('@')));
            }
        }
        let variables = near.iter().copied().filter(is_variable).sorted().collect_vec();
        let is_user = |id: &Id| {
            !near.contains(id) && variables.iter().any(|&variable| self.entry(*id).contains(self.spelled(variable)))
        };
        let users = self.symbols().filter(is_user).collect_vec();
        if users.is_empty() {
            return Ok(Vec::new());
        }
        Ok(Use::of_variables(&tv_parser::parse_bytes(
            "<dump>",
            self.cut(&users, Others::Declared, |_| None).as_bytes(),
        )?))
    }

    /// Whether a function that may be discarded has no code and no user.
    pub fn is_husk(&self, id: Id) -> bool {
        let mut code = self.entry(id).lines().filter(|line| line.starts_with("  ")).map(str::trim);
        let names_it = |other: Id| {
            other != id && self.entry(other).contains(self.spelled(id)) && self.references(other).contains(&id)
        };
        self.may_be_discarded(id) && code.all(|line| line == "unreachable") && !self.symbols().any(names_it)
    }

    fn declaration(&self, id: Id) -> String {
        const LINKAGES: [&str; 4] = ["define", "weak", "weak_odr", "external"];
        let Entry { text, name } = &self.entries[id];
        let before = self.text[text.start..name.start].split(' ');
        let before = before.filter(|word| !may_be_discarded(word) && !LINKAGES.contains(word)).join(" ");
        let rest = &self.header(id)[name.start - text.start..];
        let ends =
            [" section \"", " partition \"", " comdat", " gc \"", " prefix ", " prologue ", " personality ", " !"];
        let after_name = &rest[name.len()..];
        let end = ends.iter().filter_map(|end| after_name.find(end)).min();
        let signature = end.map_or(rest.trim_end_matches('{'), |end| &rest[..name.len() + end]);
        format!("declare {before}{signature}\n")
    }

    /// A text that two functions share if they differ only in comments, debug information, and the numbers of their
    /// metadata and attribute groups. With `is_nameless`, those globals too are known by their content.
    pub fn canonical(&self, id: Id, is_nameless: impl Fn(Id) -> bool) -> String {
        let (mut pending, mut numbers, mut canonical) = (vec![id], FxHashMap::default(), String::new());
        while let Some(id) = pending.pop() {
            let (text, mut done) = (self.entry(id), 0);
            for token in tokens(text) {
                canonical += text[done..token.start].trim_end();
                done = token.end;
                let token = &text[token];
                match self.find(token) {
                    _ if token.starts_with(';') => {}
                    Some(other) if token.starts_with(['!', '#']) || token.starts_with('@') && is_nameless(other) => {
                        let fresh = numbers.len();
                        let number = numbers.entry(other).or_insert_with(|| {
                            let is_debug_information = self.entry(other).contains(" !DI");
                            pending.extend((!is_debug_information).then_some(other));
                            fresh
                        });
                        canonical += &format!(" !{number}");
                    }
                    _ => canonical.extend([" ", token]),
                }
            }
            canonical += text[done..].trim_end();
        }
        canonical
    }
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The names in a text, each with its sigil.
pub(super) fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text).filter(|token| text.as_bytes()[token.start] != b';')
}

/// The names and the comments. LLVM prints no quote within a string.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let until = move |from: usize, stop: char| text[from..].find(stop).map_or(text.len(), |length| from + length);
    let word_end = move |mut at: usize| {
        while matches!(bytes.get(at), Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'$')) {
            at += 1;
        }
        at
    };
    std::iter::from_fn(move || {
        loop {
            let start = at;
            match *bytes.get(start)? {
                b'"' => at = until(start + 1, '"') + 1,
                b';' => at = until(start, '\n'),
                b'@' | b'%' | b'$' if bytes.get(start + 1) == Some(&b'"') => {
                    at = text.len().min(until(start + 2, '"') + 1)
                }
                b'@' | b'%' | b'$' | b'!' | b'#' => at = word_end(start + 1),
                _ => at += 1,
            }
            if at > start + 1 && bytes[start] != b'"' {
                return Some(start..at);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "target triple = \"x86_64\"\n$g = comdat any\n@s = private unnamed_addr constant [3 x i8] c\"@h;\"\n\
        define void @\"a b\"() #0 {\n  call void @g(ptr @s), !x !4 ; @h\n  ret void\n}\n\
        define linkonce_odr void @g(ptr %0) #1 comdat align 2 {\n  call void @h()\n  ret void\n}\n\
        declare void @h()\nattributes #0 = { cold }\nattributes #1 = { hot }\n!4 = !{i8 1}\n!5 = !{}\n";

    #[test]
    fn a_cut_holds_what_its_function_names() {
        let listing = Listing::new(MODULE.into());
        let first = listing.definitions().next().unwrap();
        assert_eq!((&*listing.name(first), listing.attributes(first)), ("a b", " cold "));
        assert_eq!(listing.cut(&[first], Others::Defined, |_| None), MODULE.replace("!5 = !{}\n", ""));
        let declared = listing.cut(&[first], Others::Declared, |_| None);
        assert!(
            declared.contains("declare void @g(ptr %0) #1\n") && !declared.contains("declare void @h"),
            "{declared}"
        );
    }

    #[test]
    fn numbers_and_comments_make_no_difference() {
        let canonical = |text: String| {
            let listing = Listing::new(text);
            listing.canonical(listing.definitions().next().unwrap(), |_| false)
        };
        let original = canonical(MODULE.into());
        assert_eq!(original, canonical(MODULE.replace("!4", "!9").replace("#0", "#7").replace(" ; @h", "")));
        assert_ne!(original, canonical(MODULE.replace("i8 1}", "i8 2}")));
        assert_ne!(original, canonical(MODULE.replace("cold", "noinline")));
    }
}
