//! The rewrites that LLVM makes of library calls, each beside a near miss.

use crate::{Tally, patient, verdict};

/// Checks that each pair gets the verdict that its name says.
pub fn run() -> Tally {
    let module = tv_parser::parse_module("rewrites.ll", include_str!("rewrites.ll")).expect("the file is well-formed");
    let mut tally = Tally::default();
    for suffix in module.functions.iter().filter_map(|function| function.name.strip_prefix("src")) {
        let expected = match suffix.rsplit('_').next() {
            Some("wrong") => "refuted",
            Some("unsure") => "unknown",
            _ => "proved",
        };
        match verdict(&module, suffix, &patient()).name() {
            actual if actual == expected => tally.note(actual),
            actual => tally.disagreements.push(format!("@src{suffix} is {actual}")),
        }
    }
    tally
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_rewrite_gets_the_verdict_that_its_name_says() {
        let tally = super::run();
        assert!(tally.disagreements.is_empty() && tally.count("proved") > 10, "{tally}");
    }
}
