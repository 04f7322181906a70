//! The laws that are written out in `proofs/laws`.
//!
//! A file opens with `; # Title` and a paragraph. A law is `@src_NAME` with `@tgt_NAME`, and its near miss is the pair
//! named `NAME_miss`. These comments come before them:
//!
//! ```text
//! ; law NAME: the rewrite
//! ; if: its side condition
//! ; else: what goes wrong in the near miss
//! ; unknown: law            or `miss`; only if tv does not decide that pair
//! ```

use std::fmt::Write;

use itertools::Itertools;

use super::Claim;

pub struct File {
    name: &'static str,
    text: &'static str,
}

macro_rules! files {
    ($($name:literal),*) => { &[$(File { name: $name, text: include_str!(concat!("../../laws/", $name)) }),*] };
}

pub const FILES: &[File] =
    files!["atomics.ll", "volatile.ll", "convergent.ll", "coercion.ll", "big_endian.ll", "poison.ll", "undef.ll"];

struct Law {
    name: &'static str,
    rewrite: &'static str,
    condition: &'static str,
    otherwise: &'static str,
    /// Of the law, and of its near miss.
    is_undecided: [bool; 2],
}

impl File {
    fn laws(&self) -> impl Iterator<Item = Law> {
        self.text.split("\n; law ").skip(1).map(|text: &'static str| {
            let (name, rewrite) = text.lines().next().and_then(|line| line.split_once(": ")).expect("a law has a name");
            let field = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
            Law {
                name,
                rewrite,
                condition: field("; if: ").expect("a law has a side condition"),
                otherwise: field("; else: ").expect("a law has a near miss"),
                is_undecided: ["law", "miss"].map(|pair| field("; unknown: ") == Some(pair)),
            }
        })
    }

    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        self.laws().flat_map(|law| {
            [("", 0), ("_miss", 1)].map(|(ending, index)| Claim {
                name: format!("{}{ending} in {}", law.name, self.name),
                text: self.text.into(),
                suffix: format!("_{}{ending}", law.name),
                is_right: index == 0,
                is_undecided: law.is_undecided[index],
            })
        })
    }

    /// In Markdown.
    pub fn section(&self) -> String {
        let mut opening = self.text.lines().map_while(|line| line.strip_prefix("; "));
        let (title, paragraph, name) = (opening.next().unwrap_or_default(), opening.join("\n"), self.name);
        let mut text = format!(
            "\n#{title}\n\n{paragraph}\n\n| Rewrite | Is right if | Otherwise | In [{name}](../proofs/laws/{name}) |\n\
             |---|---|---|---|\n"
        );
        for Law { name, rewrite, condition, otherwise, is_undecided } in self.laws() {
            let [law, miss] = is_undecided.map(|is_undecided| if is_undecided { " †" } else { "" });
            let _ = writeln!(text, "| {rewrite} | {condition}{law} | {otherwise}{miss} | `{name}` |");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_in_the_folder_is_claimed() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/laws")).unwrap();
        let texts = folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
        let pairs: usize = texts.map(|text| text.matches(" @src_").count()).sum();
        assert_eq!(FILES.iter().flat_map(File::claims).count(), pairs);
    }
}
