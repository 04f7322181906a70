//! The checker against brute force: on tiny generated pairs with undef, poison, memory, calls and loops, its verdict
//! must be the one that enumerating every behaviour gives.

mod enumerate;
mod generate;

use std::ops::Range;
use std::time::Duration;

use tv_engine::{Config, Unit, Verdict};

use crate::Tally;

/// Checks the pair that each seed generates.
pub fn run(seeds: Range<u64>) -> Tally {
    let mut config = Config::default();
    config.single_threaded = true;
    config.timeout = Duration::from_secs(2);
    let mut tally = Tally::default();
    for seed in seeds {
        let (text, width) = generate::pair(seed);
        // An edit may move a use above its definition.
        let Ok(module) = tv_parser::parse_module("pair.ll", &text) else {
            tally.note("ill-formed");
            continue;
        };
        let [src, tgt] = ["src", "tgt"].map(|name| &**module.function(name).expect("a pair has both sides"));
        let Some(is_right) = enumerate::refines(src, tgt, width) else {
            tally.note("too large to enumerate");
            continue;
        };
        // No loop has more trips than this, so not even `bounded` may be said of a wrong pair.
        config.unroll = 1 << width;
        let [src, tgt] = [src, tgt].map(|function| Unit { module: &module, function });
        match (tv_engine::check(src, tgt, &config).verdict, is_right) {
            (verdict @ (Verdict::Proved | Verdict::Bounded(_)), false) | (verdict @ Verdict::Refuted(_), true) => {
                tally.disagreements.push(format!("; seed {seed} is wrongly {}\n{text}", verdict.name()));
            }
            (Verdict::Unknown(reason), _) => tally.note(format!("unknown ({reason})")),
            (verdict, _) => tally.note(verdict.name()),
        }
    }
    tally
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn the_checker_agrees_with_enumeration() {
        let tally = run(0..300);
        assert!(tally.disagreements.is_empty(), "{tally}");
        assert!(tally.count("proved") > 100 && tally.count("refuted") > 30, "{tally}");
    }

    #[rstest]
    #[case("add i2 %x, %x", "mul i2 %x, 2", true)]
    #[case("mul i2 %x, 2", "add i2 %x, %x", false)]
    #[case("add i2 %x, 0", "freeze i2 %x", true)]
    #[case("freeze i2 %x", "add i2 %x, 0", false)]
    #[case("freeze i2 undef", "add i2 undef, 0", false)]
    #[case("freeze i2 poison", "add i2 1, 0", true)]
    #[case("add i2 %x, 1", "add nsw i2 %x, 1", false)]
    #[case("udiv i2 1, undef", "udiv i2 1, 0", true)]
    fn the_enumerator_knows_the_laws(#[case] src: &str, #[case] tgt: &str, #[case] is_right: bool) {
        let define = |name, body| format!("define i2 @{name}(i2 %x) {{\n%r = {body}\nret i2 %r\n}}\n");
        let module = tv_parser::parse_module("law.ll", &(define("src", src) + &define("tgt", tgt))).unwrap();
        let [src, tgt] = ["src", "tgt"].map(|name| module.function(name).unwrap());
        assert_eq!(enumerate::refines(src, tgt, 2), Some(is_right));
    }
}
