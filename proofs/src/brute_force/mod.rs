//! The checker against brute force: on tiny generated pairs with undef, poison, memory, calls and loops, its verdict
//! must be the one that enumerating every behaviour gives.

mod arithmetic;
mod enumerate;
mod generate;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use fastrand::Rng;
use tv_engine::{Config, Verdict};
use tv_parser::ir::Module;

use self::enumerate::Truth;
use crate::{Tally, verdict};

/// A few pairs would otherwise take as long as all the rest.
const TIMEOUT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 3000 } else { 300 });

/// What the tally counts besides verdicts, each with the pieces of text that show it.
const FEATURES: [(&str, &[&str]); 7] = [
    ("with the constant undef", &[" undef"]),
    ("with the constant poison", &[" poison"]),
    ("with a first argument that may be undef or poison", &["@src(i2 %x", "@src(i3 %x"]),
    ("with memory", &["load ", "store "]),
    ("with aliasing promises", &["!tbaa", "noalias"]),
    ("with calls", &["call void @use"]),
    ("with loops", &["\nhead"]),
];

struct Case {
    text: String,
    module: Module,
    width: u32,
    is_right: bool,
}

/// Checks the pair that each seed generates.
pub fn run(seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let Case { text, module, width, is_right } =
            std::iter::repeat_with(|| case(rng.fork())).flatten().next().expect("the attempts are endless");
        let result = catch_unwind(AssertUnwindSafe(|| decide(&module, width)));
        match (result, is_right) {
            (Err(_), _) => tally.disagreements.push(format!("; seed {seed} panics\n{text}")),
            (Ok(verdict @ (Verdict::Proved | Verdict::Bounded(_))), false)
            | (Ok(verdict @ Verdict::Refuted(_)), true) => {
                tally.disagreements.push(format!("; seed {seed} is wrongly {}\n{text}", verdict.name()));
            }
            (Ok(Verdict::Unknown(_)), true) => tally.note("unknown though right"),
            (Ok(Verdict::Unknown(_)), false) => tally.note("unknown though wrong"),
            (Ok(verdict), _) => tally.note(verdict.name()),
        }
        note_features(&text, &mut tally);
    }
    tally
}

fn decide(module: &Module, width: u32) -> Verdict {
    let mut config = Config::default();
    config.single_threaded = true;
    config.timeout = TIMEOUT;
    let first = verdict(module, "", &config);
    if !matches!(first, Verdict::Bounded(_)) {
        return first;
    }
    // No loop has more trips than this, so not even `bounded` may be said of a wrong pair.
    config.unroll = 1 << width;
    verdict(module, "", &config)
}

/// `None` if the pair is ill-formed, trivial or too large to enumerate.
fn case(rng: Rng) -> Option<Case> {
    let (text, width) = generate::pair(rng)?;
    // An edit may move a use above its definition.
    let module = tv_parser::parse_module("pair.ll", &text).ok()?;
    let [src, tgt] = ["src", "tgt"].map(|name| module.function(name).expect("a pair has both sides"));
    let truth = enumerate::compare(src, tgt, width).filter(|&truth| truth != Truth::Vacuous)?;
    Some(Case { text, module, width, is_right: truth == Truth::Right })
}

fn note_features(text: &str, tally: &mut Tally) {
    for (feature, signs) in FEATURES {
        if signs.iter().any(|sign| text.contains(sign)) {
            tally.note(feature);
        }
    }
    let mut loops = text.split("\nhead").skip(1).filter_map(|rest| rest.split("\nlatch").next());
    if loops.any(|body| body.contains("store ")) {
        tally.note("with a store in a loop");
    }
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
        assert_eq!(enumerate::compare(src, tgt, 2).map(|truth| truth != Truth::Wrong), Some(is_right));
    }
}
