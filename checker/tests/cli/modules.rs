//! Whole modules: their counterexamples, and their steps in `tv opt`.

use crate::sandbox::{Sandbox, have};

/// The second call shows that the first has lost its store.
const COUNTER: &str = "@count = internal global i32 0\n\
    define internal i32 @step() {\n  %old = load i32, ptr @count\n  %new = add i32 %old, 1\n  \
    store i32 %new, ptr @count\n  ret i32 %new\n}\n\
    define i32 @next() {\n  %r = call i32 @step()\n  ret i32 %r\n}\n\
    define i32 @other(i32 %x) {\n  ret i32 %x\n}\n";

#[test]
fn a_sequence_of_calls_is_reduced_replayed_and_run() {
    let wrong = COUNTER.replace("store i32 %new, ptr @count", "");
    let sandbox = Sandbox::with(&[("src.ll", COUNTER), ("tgt.ll", &wrong)]);
    sandbox.shell("tv src.ll tgt.ll --timeout 60 --report bug").exits(1).prints("call 2 = @next()").prints("in @step");
    assert!(
        sandbox.read("bug/1-step/src.ll").contains("@next") && !sandbox.read("bug/1-step/src.ll").contains("@other")
    );
    sandbox.shell("tv replay bug/1-step").exits(1).prints("returns 1 in the target, and 2 in the source");
    sandbox.shell("tv bug/1-step/src.ll bug/1-step/tgt.ll --timeout 60").exits(1);
    sandbox.shell("tv reduce src.ll tgt.ll --timeout 60").exits(1).prints("Reduced from 7 to 6 instructions");
    if have("lli-22") {
        sandbox.shell("lli-22 bug/1-step/main.src.ll").exits(0).prints("@next returns 2");
        assert!(!sandbox.read("bug/1-step/issue.md").contains("returns 3"));
    }
    let later = sandbox.read("bug/1-step/counterexample.json").replace("\"version\": 1", "\"version\": 2");
    sandbox.write("later.json", &later);
    sandbox.shell("tv replay later.json").exits(3).prints("version 2");
}

#[test]
fn a_caller_that_a_pass_forgets_is_a_step() {
    if !have("opt-22") {
        return;
    }
    let sandbox = Sandbox::with(&[("m.ll", COUNTER)]);
    let ran = sandbox.shell("tv opt m.ll --opt opt-22 -p globalopt,inline --timeout 60 --json").exits(0);
    assert!(ran.json()["by_function"].as_array().unwrap().iter().all(|function| function["end_to_end"] == true));

    let dump = |banner: &str, text: &str| format!("*** IR Dump {banner} ***\n{text}");
    let wrong = COUNTER.replace("internal i32 @step", "internal fastcc i32 @step");
    sandbox.write("dumps", &(dump("At Start", COUNTER) + &dump("After GlobalOptPass on [module]", &wrong)));
    sandbox.script("opt", "cat dumps >&2");
    let ran = sandbox.shell("tv opt m.ll --opt ./opt -p globalopt --no-run --no-cache --timeout 60 --json").exits(1);
    assert_eq!([ran.each("name"), ran.each("verdict")], [["step", "next"], ["proved", "refuted"]]);
}
