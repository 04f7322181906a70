//! The enumerator on the classic litmus shapes, and on tests whose results herd7 has confirmed.

use std::path::PathBuf;

use itertools::Itertools;
use rstest::rstest;
use tv_rc11::litmus::Litmus;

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

#[rstest]
#[case::mp("W x 1 rlx, W y 1 rlx | R y rlx, R x rlx", MP, true)]
#[case::mp_release("W x 1 rlx, W y 1 rel | R y rlx, R x rlx", MP, true)]
#[case::mp_acquire("W x 1 rlx, W y 1 rlx | R y acq, R x rlx", MP, true)]
#[case::mp_both("W x 1 rlx, W y 1 rel | R y acq, R x rlx", MP, false)]
#[case::mp_fences("W x 1 rlx, F rel, W y 1 rlx | R y rlx, F acq, R x rlx", MP, false)]
#[case::mp_wrong_fences("W x 1 rlx, F acq, W y 1 rlx | R y rlx, F rel, R x rlx", MP, true)]
#[case::sb("W x 1 rel, R y acq | W y 1 rel, R x acq", SB, true)]
#[case::sb_seq_cst("W x 1 sc, R y sc | W y 1 sc, R x sc", SB, false)]
#[case::sb_one_weak("W x 1 sc, R y acq | W y 1 sc, R x sc", SB, true)]
#[case::sb_fences("W x 1 rlx, F sc, R y rlx | W y 1 rlx, F sc, R x rlx", SB, false)]
#[case::sb_fence_and_accesses("W x 1 sc, R y sc | W y 1 rlx, F sc, R x rlx", SB, false)]
#[case::sb_weak_fence("W x 1 rlx, F ar, R y rlx | W y 1 rlx, F sc, R x rlx", SB, true)]
#[case::iriw("W x 1 sc | W y 1 sc | R x acq, R y acq | R y acq, R x acq", IRIW, true)]
#[case::iriw_seq_cst("W x 1 sc | W y 1 sc | R x sc, R y sc | R y sc, R x sc", IRIW, false)]
#[case::iriw_fences("W x 1 rlx | W y 1 rlx | R x rlx, F sc, R y rlx | R y rlx, F sc, R x rlx", IRIW, false)]
// The next two are what RC11 repairs: C11 forbade them, and Power has them.
#[case::iriw_acquire_first("W x 1 sc | W y 1 sc | R x acq, R y sc | R y acq, R x sc", IRIW, true)]
#[case::z6u("W x 1 sc, W y 1 rel | U y 1 sc, R y rlx | W y 3 sc, R x sc", "1:r0=1 & 1:r1=3 & 2:r0=0", true)]
#[case::two_plus_two("W x 1 rel, W y 2 rel | W y 1 rel, W x 2 rel", "x=1 & y=1", true)]
#[case::two_plus_two_seq_cst("W x 1 sc, W y 2 sc | W y 1 sc, W x 2 sc", "x=1 & y=1", false)]
#[case::corr("W x 1 rlx | R x rlx, R x rlx", MP, false)]
#[case::corr2(
    "W x 1 rlx | W x 2 rlx | R x rlx, R x rlx | R x rlx, R x rlx",
    "2:r0=1 & 2:r1=2 & 3:r0=2 & 3:r1=1",
    false
)]
#[case::corw("R x rlx, W x 1 rlx | W x 2 rlx", "0:r0=2 & x=2", false)]
#[case::cowr("W x 1 rlx, R x rlx | W x 2 rlx", "0:r0=2 & x=1", false)]
#[case::atomicity("U x 1 rlx | U x 1 rlx", SB, false)]
#[case::write_inside_update("U x 1 rlx | W x 5 rlx", "0:r0=0 & x=1", false)]
#[case::wrc("W x 1 rlx | R x rlx, W y 1 rel | R y acq, R x rlx", "1:r0=1 & 2:r0=1 & 2:r1=0", false)]
#[case::release_sequence("W x 1 rlx, W y 1 rel | R y acq, R x rlx | U y 1 rlx", "1:r0=2 & 1:r1=0", false)]
#[case::broken_sequence("W x 1 rlx, W y 1 rel | R y acq, R x rlx | W y 2 rlx", "1:r0=2 & 1:r1=0 & y=2", true)]
// The LangRef follows C++20, where a later store by the same thread ends the sequence. RC11 forbids this.
#[case::own_store("W x 1 rlx, W y 1 rel, W y 2 rlx | R y acq, R x rlx", "1:r0=2 & 1:r1=0", true)]
fn classic(#[case] threads: &str, #[case] exists: &str, #[case] allowed: bool) {
    let test = shape(threads, exists);
    assert_eq!(test.run().unwrap().allowed, allowed);
    assert_eq!(test.run_with_load_buffering().unwrap().allowed, allowed);
}

#[rstest]
#[case::relaxed("R x rlx, W y 1 rlx | R y rlx, W x 1 rlx", true)]
#[case::acquires("R x acq, W y 1 rlx | R y acq, W x 1 rlx", true)]
#[case::updates("U x 0 rlx, W y 1 rlx | U y 0 rlx, W x 1 rlx", true)]
#[case::synchronised("R x acq, W y 1 rlx | R y rlx, W x 1 rel", false)]
#[case::fences("R x rlx, F ar, W y 1 rlx | R y rlx, F ar, W x 1 rlx", false)]
#[case::thin_air("R x rlx, W y r0 rlx | R y rlx, W x r0 rlx", false)]
fn load_buffering_is_an_option(#[case] threads: &str, #[case] allowed: bool) {
    let test = shape(threads, "0:r0=1 & 1:r0=1");
    assert!(!test.run().unwrap().allowed);
    assert_eq!(test.run_with_load_buffering().unwrap().allowed, allowed);
}

/// Counted by hand: every combination of values but the forbidden ones.
#[rstest]
#[case("W x 1 rlx, W y 1 rlx | R y rlx, R x rlx", 4)]
#[case("W x 1 sc, R y sc | W y 1 sc, R x sc", 3)]
#[case("W x 1 sc | W y 1 sc | R x sc, R y sc | R y sc, R x sc", 15)]
#[case("U x 1 rlx | U x 1 rlx | U x 1 rlx", 6)]
#[case("W x 1 rlx, W x 2 rlx | R x rlx, R x rlx", 6)]
fn no_outcome_is_missed(#[case] threads: &str, #[case] outcomes: usize) {
    assert_eq!(shape(threads, "").run().unwrap().outcomes, outcomes);
}

/// Each pair is a wrong rewrite in a context: the source has no race and lacks the outcome, and the target has it.
#[rstest]
fn confirmed_by_herd7(#[files("litmus/*.tgt.litmus")] tgt: PathBuf) {
    let src = PathBuf::from(tgt.to_string_lossy().replace(".tgt.litmus", ".src.litmus"));
    let [src, tgt] = [src, tgt].map(|path| std::fs::read_to_string(path).unwrap().parse::<Litmus>().unwrap());
    let src = src.run_with_load_buffering().unwrap();
    assert!(!src.allowed && !src.racy, "{src:?}");
    assert!(tgt.run().unwrap().allowed);
}
