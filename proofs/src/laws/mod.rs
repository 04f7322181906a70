//! The catalogue of rewrite laws, from which `docs/laws.md` is generated.
//!
//! Whether a rewrite is right is stated from the LangRef. `tv` must agree, or be known not to decide it.

mod reorder;
mod written;

use std::borrow::Cow;

use tv_engine::Assumption;

use self::reorder::Addresses;
use self::written::{FILES, File};
use crate::{Tally, patient, verdict};

/// A pair, and the truth about it.
struct Claim {
    name: String,
    text: Cow<'static, str>,
    /// What follows `@src` and `@tgt` in the names of its functions.
    suffix: String,
    is_right: bool,
    is_undecided: bool,
}

/// Checks every law, near miss and cell.
pub fn run() -> Tally {
    check(FILES.iter().flat_map(File::claims).chain(swaps()))
}

fn swaps() -> impl Iterator<Item = Claim> {
    Addresses::Different.claims().chain(Addresses::Same.claims())
}

fn check(claims: impl Iterator<Item = Claim>) -> Tally {
    let (mut tally, mut config) = (Tally::default(), patient());
    config.assume = config.assume.with(Assumption::InertVolatileLoads);
    for Claim { name, text, suffix, is_right, is_undecided } in claims {
        let module = tv_parser::parse_module("law.ll", &text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let (expected, outcome) = match (is_right, is_undecided) {
            (true, false) => ("proved", "proved"),
            (false, false) => ("refuted", "refuted"),
            (true, true) => ("unknown", "unknown though right"),
            (false, true) => ("unknown", "unknown though wrong"),
        };
        match verdict(&module, &suffix, &config).name() {
            actual if actual == expected => tally.note(outcome),
            actual => tally.disagreements.push(format!("{name}: the catalogue says {outcome}, but tv {actual}")),
        }
    }
    tally
}

/// The text of `docs/laws.md`.
pub fn page() -> String {
    let sections: String = FILES.iter().map(File::section).collect();
    include_str!("page.md")
        .replace("\n{different addresses}\n", &Addresses::Different.tables())
        .replace("\n{one address}\n", &Addresses::Same.tables())
        + &sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_law_holds_and_each_near_miss_fails() {
        let tally = check(FILES.iter().flat_map(File::claims));
        assert!(tally.disagreements.is_empty(), "{tally}");
    }

    #[test]
    fn a_sample_of_the_reordering_table_is_true() {
        let tally = check(fastrand::Rng::with_seed(0).choose_multiple(swaps(), 120).into_iter());
        assert!(tally.disagreements.is_empty() && tally.count("proved") > 20 && tally.count("refuted") > 20, "{tally}");
    }

    /// `UPDATE_EXPECT=1` rewrites the page.
    #[test]
    fn the_page_is_up_to_date() {
        expect_test::expect_file!["../../../docs/laws.md"].assert_eq(&page());
    }
}
