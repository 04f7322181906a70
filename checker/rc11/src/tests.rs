//! The search, on functions written as threads of a litmus test.

use rstest::rstest;

use crate::litmus::Litmus;
use crate::{Byte, Distinguisher, Location, Value, World};

struct Ints;

impl World for Ints {
    fn initial(&self, _: u64) -> Byte {
        Byte::Data(0)
    }

    fn values(&self, location: Location) -> Vec<Value> {
        [0, 1, 2, 8, 20, 21].map(|number| Value::int(number, location.size())).into()
    }

    fn name(&self, location: Location) -> String {
        ["x", "y", "z"][location.start as usize / 4].into()
    }
}

/// Expands `load(x, acquire)`, `store(x, 1, release)`, `fence(seq_cst)` and so on.
fn function(body: &str) -> Litmus {
    let mut body = body.replace("fence(", "atomic_thread_fence(");
    for name in ["load", "store", "exchange", "fetch_add"] {
        body = body.replace(&format!("{name}("), &format!("atomic_{name}_explicit("));
    }
    for order in ["relaxed", "acquire", "release", "acq_rel", "seq_cst"] {
        body = body.replace(order, &format!("memory_order_{order}"));
    }
    let clear = "a = 0; b = 0;";
    format!("C f\n{{ x = 0; y = 0; z = 0; }} P0 () {{ r = 0; {clear} {body} {clear} }} exists ()").parse().unwrap()
}

/// Whether a witness is found. Its litmus tests must then tell the two sides apart too.
fn is_refuted(src: &str, tgt: &str) -> bool {
    let [src, tgt] = [src, tgt].map(|body| function(body).thread(0).unwrap());
    let mut pair = Distinguisher::new(src, tgt, &Ints);
    let Some(witness) = pair.search(Distinguisher::FULL_EFFORT, &|_| true) else { return false };
    let explanation = pair.explain(&witness);
    assert!(!explanation.marks.is_empty() || explanation.tables.len() == 3, "{explanation:#?}");
    let texts = explanation.litmus.unwrap();
    let [src, tgt] = texts.each_ref().map(|text| text.parse::<Litmus>().unwrap().run().unwrap());
    assert!(tgt.racy || (tgt.allowed && !src.allowed), "{}\n{}", texts[0], texts[1]);
    true
}

#[rstest]
#[case::invented_store("r = *x;", "r = *x; *x = r;")]
#[case::load_over_acquire(
    "a = load(y, acquire); if (a == 1) { r = *x; }",
    "b = *x; a = load(y, acquire); if (a == 1) { r = b; }"
)]
#[case::store_under_release("*x = 1; store(y, 1, release);", "store(y, 1, release); *x = 1;")]
#[case::weaker_release("store(y, 1, release);", "store(y, 1, relaxed);")]
#[case::weaker_acquire("r = load(y, acquire);", "r = load(y, relaxed);")]
#[case::unused_acquire("a = load(y, acquire);", "")]
#[case::lone_release_fence("fence(release);", "")]
#[case::lone_acquire_fence("fence(acquire);", "")]
#[case::lone_seq_cst_fence("fence(seq_cst);", "fence(acq_rel);")]
#[case::fence_into_store("fence(release); store(y, 1, relaxed);", "store(y, 1, release);")]
#[case::fence_into_load("r = load(y, relaxed); fence(acquire);", "r = load(y, acquire);")]
#[case::seq_cst_store("store(y, 1, seq_cst);", "store(y, 1, release);")]
#[case::seq_cst_load("r = load(y, seq_cst);", "r = load(y, acquire);")]
#[case::split_fence(
    "a = load(x, relaxed); fence(acq_rel); store(y, a, relaxed);",
    "a = load(x, relaxed); fence(release); fence(acquire); store(y, a, relaxed);"
)]
#[case::reread("r = load(x, relaxed); r = r - r;", "r = load(x, relaxed); r = r - load(x, relaxed);")]
#[case::split_update("r = fetch_add(x, 1, seq_cst);", "r = load(x, seq_cst); store(x, r + 1, seq_cst);")]
#[case::update_into_load("r = fetch_add(x, 0, acq_rel);", "r = load(x, acquire);")]
#[case::update_into_store("a = exchange(x, 1, relaxed);", "store(x, 1, relaxed);")]
#[case::handoff(
    "*x = 1; store(y, 1, release); a = load(z, acquire); if (a == 1) { r = *x; }",
    "*x = 1; store(y, 1, release); a = load(z, acquire); if (a == 1) { r = 1; }"
)]
#[case::unlock(
    "a = exchange(y, 1, acquire); if (a == 0) { *x = *x + 1; store(y, 0, release); r = 1; }",
    "a = exchange(y, 1, acquire); if (a == 0) { *x = *x + 1; store(y, 0, relaxed); r = 1; }"
)]
#[case::store_over_acquire(
    "r = load(x, acquire); store(y, 1, relaxed);",
    "store(y, 1, relaxed); r = load(x, acquire);"
)]
fn a_wrong_rewrite_has_a_witness(#[case] src: &str, #[case] tgt: &str) {
    assert!(is_refuted(src, tgt));
}

#[rstest]
#[case::invented_load("", "a = *x;")]
#[case::load_under_acquire("r = *x; a = load(y, acquire);", "a = load(y, acquire); r = *x;")]
#[case::load_under_store("r = *x; store(y, 1, relaxed);", "store(y, 1, relaxed); r = *x;")]
#[case::store_over_release("store(y, 1, release); *x = 1;", "*x = 1; store(y, 1, release);")]
#[case::forward_over_release("*x = 1; store(y, 1, release); r = *x;", "*x = 1; store(y, 1, release); r = 1;")]
#[case::dead_over_release("*x = 1; store(y, 1, release); *x = 2;", "store(y, 1, release); *x = 2;")]
#[case::stronger("r = fetch_add(x, 1, relaxed);", "r = fetch_add(x, 1, seq_cst);")]
#[case::merged_loads("r = load(x, relaxed); r = r - load(x, relaxed);", "a = load(x, relaxed);")]
#[case::release_then_acquire(
    "store(x, 1, release); r = load(y, acquire);",
    "r = load(y, acquire); store(x, 1, release);"
)]
#[case::load_buffering("r = load(x, relaxed); store(y, 1, relaxed);", "store(y, 1, relaxed); r = load(x, relaxed);")]
#[case::update_buffering(
    "r = exchange(x, 1, relaxed); store(y, 1, relaxed);",
    "store(y, 1, relaxed); r = exchange(x, 1, relaxed);"
)]
fn a_right_rewrite_has_none(#[case] src: &str, #[case] tgt: &str) {
    assert!(!is_refuted(src, tgt));
}

#[rstest]
#[case("", "line 1: expected `C` and the test's name")]
#[case("C t\n{ x = ; }", "line 2: expected a number")]
#[case("C t\n{ }\nP0 () {\n r = atomic_load_explicit(x, soon); }", "line 4: expected a memory order")]
#[case("C t\n{ } exists (3:r=0)", "line 2: expected the number of a thread")]
fn a_bad_litmus_test_is_named(#[case] text: &str, #[case] error: &str) {
    assert_eq!(text.parse::<Litmus>().err().as_deref(), Some(error));
}
