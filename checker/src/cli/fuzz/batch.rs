//! Many inputs in one module, since starting a program costs as much as a thousand small functions do.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::cli::llvm::{Listing, Others};
use crate::fuzz::Input;

/// Inputs that have one target, and agree on what each name that they share means.
#[derive(Default)]
pub(super) struct Batch {
    pub text: String,
    /// The places of its inputs in the list that it was made from, each with the tag on the names that it defines.
    pub members: Vec<(usize, String)>,
    /// The lines that have no name, such as the target's.
    target: String,
    shared: FxHashMap<String, String>,
}

/// Puts each input into the first batch that it fits.
pub(super) fn batches(inputs: &[Input]) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let listing = Listing::new(input.text.clone());
        let is_own = |id: &usize| listing.is_definition(*id) || listing.is_internal(*id);
        let own = listing.symbols().filter(is_own).map(|id| listing.spelled(id)).collect_vec();
        // Other names cannot take a tag, or mean something to a pass.
        let takes_tag =
            |name: &&str| name[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && *name != "@main";
        if inputs.len() == 1 || !own.iter().all(takes_tag) || input.text.contains("comdat") {
            let members = vec![(index, String::new())];
            batches.push(Batch { text: input.text.clone(), members, target: "alone".into(), ..Batch::default() });
            continue;
        }

        let tag = format!(".tv{index}_");
        let entries =
            listing.entries().map(|id| (listing.spelled(id), listing.with_suffix(id, &own, &tag))).collect_vec();
        let is_common = |name: &str| {
            name.is_empty() || name.starts_with('!') && !name[1..].starts_with(|c: char| c.is_ascii_digit())
        };
        let target: String = entries.iter().filter(|(name, _)| is_common(name)).map(|(_, text)| &**text).collect();
        let fits = |batch: &Batch| {
            let agrees = |(name, text): &(&str, String)| {
                own.contains(name) || batch.shared.get(*name).is_none_or(|it| it == text)
            };
            batch.target == target && entries.iter().all(agrees)
        };
        let place = batches.iter().position(fits).unwrap_or_else(|| {
            batches.push(Batch { text: target.clone(), target, ..Batch::default() });
            batches.len() - 1
        });
        let batch = &mut batches[place];
        for (name, text) in entries.into_iter().filter(|(name, _)| !is_common(name)) {
            if own.contains(&name) {
                batch.text += &text;
            } else if !batch.shared.contains_key(name) {
                batch.text += &text;
                batch.shared.insert(name.into(), text);
            }
        }
        batch.members.push((index, tag));
    }
    batches
}

/// One input's function in a version of its batch.
pub(super) struct Member<'a> {
    listing: &'a Listing,
    id: usize,
    tag: &'a str,
}

impl<'a> Member<'a> {
    pub fn find(listing: &'a Listing, name: &str, tag: &'a str) -> Option<Member<'a>> {
        let id = listing.find(&tv_parser::spelled('@', &format!("{name}{tag}")))?;
        listing.is_definition(id).then_some(Member { listing, id, tag })
    }

    /// Whether the two are alike, with all that they name. If not, they may still differ only in their spelling.
    pub fn is_same_as(&self, other: &Member) -> bool {
        let [own, others] = [self, other].map(|it| it.listing.entry(it.id));
        let names_more = own.contains(['#', '!']) || own.matches(self.tag).nth(1).is_some();
        let canonical = |it: &Member| it.listing.canonical(it.id, |id| it.listing.is_internal(id));
        if names_more { canonical(self) == canonical(other) } else { own == others }
    }

    /// The function with what it refers to, under the names that its input gave them.
    pub fn text(&self) -> String {
        let text = self.listing.cut(&[self.id], Others::Defined, |_| None);
        if self.tag.is_empty() { text } else { text.replace(self.tag, "") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_share_a_module_unless_a_name_has_two_meanings() {
        let input = |ty: &str, number: u32| Input {
            text: format!(
                "@g = internal global i8 {number}\ndeclare void @use({ty})\n\
                 define ptr @f() {{\n  call void @use({ty} {number})\n  ret ptr @g\n}}\n"
            ),
            name: "f".into(),
        };
        let inputs = [input("i8", 1), input("i16", 2), input("i8", 3)];
        let batches = batches(&inputs);
        assert_eq!(batches.iter().map(|batch| batch.members.len()).collect_vec(), [2, 1]);

        let listing = Listing::new(batches[0].text.clone());
        let [first, last] = [0, 1].map(|nth| Member::find(&listing, "f", &batches[0].members[nth].1).unwrap());
        assert_eq!(crate::parse(&last.text()).unwrap().to_string(), inputs[2].sample().unwrap().to_string());
        assert!(first.is_same_as(&first) && !first.is_same_as(&last));
    }
}
