//! The enumerator on the classic litmus shapes, and on tests whose results herd7 has confirmed.

use std::{fs, io};

use itertools::Itertools;
use tv_rc11::litmus::Litmus;

use crate::Tally;

/// Threads are split by `|`. A step is `W x 1 rel`, `R x acq`, `U x 1 rlx` (an addition) or `F sc`; a thread's
/// reads go to `r0`, `r1` and so on.
fn shape(threads: &str, exists: &str) -> Litmus {
    let order = |short: &str| match short {
        "rlx" => "memory_order_relaxed",
        "acq" => "memory_order_acquire",
        "rel" => "memory_order_release",
        "ar" => "memory_order_acq_rel",
        _ => "memory_order_seq_cst",
    };
    let mut text = "C shape\n{ }\n".to_string();
    for (index, thread) in threads.split('|').enumerate() {
        let mut registers = (0..).map(|number| format!("r{number}"));
        let mut steps = thread.split(',').map(|step| match step.split_whitespace().collect_vec()[..] {
            ["W", x, value, o] => format!("atomic_store_explicit({x}, {value}, {});", order(o)),
            ["R", x, o] => format!("{} = atomic_load_explicit({x}, {});", registers.next().unwrap(), order(o)),
            ["U", x, by, o] => {
                format!("{} = atomic_fetch_add_explicit({x}, {by}, {});", registers.next().unwrap(), order(o))
            }
            ["F", o] => format!("atomic_thread_fence({});", order(o)),
            _ => panic!("no such step: {step}"),
        });
        text += &format!("P{index} () {{ {} }}\n", steps.join(" "));
    }
    format!("{text}exists ({})", exists.replace('&', "/\\")).parse().unwrap()
}

const MP: &str = "1:r0=1 & 1:r1=0";
const SB: &str = "0:r0=0 & 1:r0=0";
const IRIW: &str = "2:r0=1 & 2:r1=0 & 3:r0=1 & 3:r1=0";

/// A name, the threads, an outcome, and whether it is allowed, with load buffering or without.
const CLASSIC: &[(&str, &str, &str, bool)] = &[
    ("mp", "W x 1 rlx, W y 1 rlx | R y rlx, R x rlx", MP, true),
    ("mp_release", "W x 1 rlx, W y 1 rel | R y rlx, R x rlx", MP, true),
    ("mp_acquire", "W x 1 rlx, W y 1 rlx | R y acq, R x rlx", MP, true),
    ("mp_both", "W x 1 rlx, W y 1 rel | R y acq, R x rlx", MP, false),
    ("mp_fences", "W x 1 rlx, F rel, W y 1 rlx | R y rlx, F acq, R x rlx", MP, false),
    ("mp_wrong_fences", "W x 1 rlx, F acq, W y 1 rlx | R y rlx, F rel, R x rlx", MP, true),
    ("sb", "W x 1 rel, R y acq | W y 1 rel, R x acq", SB, true),
    ("sb_seq_cst", "W x 1 sc, R y sc | W y 1 sc, R x sc", SB, false),
    ("sb_one_weak", "W x 1 sc, R y acq | W y 1 sc, R x sc", SB, true),
    ("sb_fences", "W x 1 rlx, F sc, R y rlx | W y 1 rlx, F sc, R x rlx", SB, false),
    ("sb_fence_and_accesses", "W x 1 sc, R y sc | W y 1 rlx, F sc, R x rlx", SB, false),
    ("sb_weak_fence", "W x 1 rlx, F ar, R y rlx | W y 1 rlx, F sc, R x rlx", SB, true),
    ("iriw", "W x 1 sc | W y 1 sc | R x acq, R y acq | R y acq, R x acq", IRIW, true),
    ("iriw_seq_cst", "W x 1 sc | W y 1 sc | R x sc, R y sc | R y sc, R x sc", IRIW, false),
    ("iriw_fences", "W x 1 rlx | W y 1 rlx | R x rlx, F sc, R y rlx | R y rlx, F sc, R x rlx", IRIW, false),
    // The next two are what RC11 repairs: C11 forbade them, and Power has them.
    ("iriw_acquire_first", "W x 1 sc | W y 1 sc | R x acq, R y sc | R y acq, R x sc", IRIW, true),
    ("z6u", "W x 1 sc, W y 1 rel | U y 1 sc, R y rlx | W y 3 sc, R x sc", "1:r0=1 & 1:r1=3 & 2:r0=0", true),
    ("two_plus_two", "W x 1 rel, W y 2 rel | W y 1 rel, W x 2 rel", "x=1 & y=1", true),
    ("two_plus_two_seq_cst", "W x 1 sc, W y 2 sc | W y 1 sc, W x 2 sc", "x=1 & y=1", false),
    ("corr", "W x 1 rlx | R x rlx, R x rlx", MP, false),
    (
        "corr2",
        "W x 1 rlx | W x 2 rlx | R x rlx, R x rlx | R x rlx, R x rlx",
        "2:r0=1 & 2:r1=2 & 3:r0=2 & 3:r1=1",
        false,
    ),
    ("corw", "R x rlx, W x 1 rlx | W x 2 rlx", "0:r0=2 & x=2", false),
    ("cowr", "W x 1 rlx, R x rlx | W x 2 rlx", "0:r0=2 & x=1", false),
    ("atomicity", "U x 1 rlx | U x 1 rlx", SB, false),
    ("write_inside_update", "U x 1 rlx | W x 5 rlx", "0:r0=0 & x=1", false),
    ("wrc", "W x 1 rlx | R x rlx, W y 1 rel | R y acq, R x rlx", "1:r0=1 & 2:r0=1 & 2:r1=0", false),
    ("release_sequence", "W x 1 rlx, W y 1 rel | R y acq, R x rlx | U y 1 rlx", "1:r0=2 & 1:r1=0", false),
    ("broken_sequence", "W x 1 rlx, W y 1 rel | R y acq, R x rlx | W y 2 rlx", "1:r0=2 & 1:r1=0 & y=2", true),
    // The LangRef follows C++20, where a later store by the same thread ends the sequence. RC11 forbids this.
    ("own_store", "W x 1 rlx, W y 1 rel, W y 2 rlx | R y acq, R x rlx", "1:r0=2 & 1:r1=0", true),
];

/// A name, the threads, and whether both may read 1 once load buffering is allowed. Without it they never may.
const LOAD_BUFFERING: &[(&str, &str, bool)] = &[
    ("relaxed", "R x rlx, W y 1 rlx | R y rlx, W x 1 rlx", true),
    ("acquires", "R x acq, W y 1 rlx | R y acq, W x 1 rlx", true),
    ("updates", "U x 0 rlx, W y 1 rlx | U y 0 rlx, W x 1 rlx", true),
    ("synchronised", "R x acq, W y 1 rlx | R y rlx, W x 1 rel", false),
    ("fences", "R x rlx, F ar, W y 1 rlx | R y rlx, F ar, W x 1 rlx", false),
    ("thin_air", "R x rlx, W y r0 rlx | R y rlx, W x r0 rlx", false),
];

/// The threads, and how many outcomes they have: every combination of values but the forbidden ones.
const COUNTED: &[(&str, usize)] = &[
    ("W x 1 rlx, W y 1 rlx | R y rlx, R x rlx", 4),
    ("W x 1 sc, R y sc | W y 1 sc, R x sc", 3),
    ("W x 1 sc | W y 1 sc | R x sc, R y sc | R y sc, R x sc", 15),
    ("U x 1 rlx | U x 1 rlx | U x 1 rlx", 6),
    ("W x 1 rlx, W x 2 rlx | R x rlx, R x rlx", 6),
];

/// Runs the shapes, and the tests in `proofs/litmus`.
pub fn run() -> io::Result<Tally> {
    let mut tally = Tally::default();
    let mut expect = |outcome: &str, name: &str, agrees: bool| match agrees {
        true => tally.note(outcome),
        false => tally.disagreements.push(format!("the enumerator is wrong about {name}")),
    };
    let allowed = |test: Litmus| [test.run(), test.run_with_load_buffering()].map(|run| run.map(|run| run.allowed));
    for &(name, threads, exists, expected) in CLASSIC {
        expect("classic shapes", name, allowed(shape(threads, exists)) == [Some(expected); 2]);
    }
    for &(name, threads, expected) in LOAD_BUFFERING {
        expect("classic shapes", name, allowed(shape(threads, "0:r0=1 & 1:r0=1")) == [Some(false), Some(expected)]);
    }
    for &(threads, outcomes) in COUNTED {
        expect("counts of outcomes", threads, shape(threads, "").run().is_some_and(|run| run.outcomes == outcomes));
    }
    // Each pair is a wrong rewrite in a context: the source has no race and lacks the outcome, and the target has it.
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/litmus")).map_err(io::Error::other)? {
        let path = entry?.path().display().to_string();
        let Some(stem) = path.strip_suffix(".tgt.litmus") else { continue };
        let (src, tgt) = (read(&format!("{stem}.src.litmus"))?, read(&path)?);
        let source_lacks_it = src.run_with_load_buffering().is_some_and(|run| !run.allowed && !run.racy);
        expect("pairs confirmed by herd7", stem, source_lacks_it && tgt.run().is_some_and(|run| run.allowed));
    }
    Ok(tally)
}

fn read(path: &str) -> io::Result<Litmus> {
    fs::read_to_string(path)?.parse().map_err(|error| io::Error::other(format!("{path}: {error}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_enumerator_gives_the_known_results() {
        let tally = super::run().unwrap();
        assert!(tally.disagreements.is_empty() && tally.count("pairs confirmed by herd7") > 20, "{tally}");
    }
}
