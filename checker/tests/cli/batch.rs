//! `tv batch` and `tv merge`.

use crate::sandbox::{HARD, RIGHT, Sandbox, UNSUPPORTED, WRONG, halves, have, named};

fn folder() -> Sandbox {
    let (src, tgt) = halves(WRONG, "\"a<b\"");
    let two = named(RIGHT, "x") + &named(UNSUPPORTED, "y");
    Sandbox::with(&[
        ("in/a.ll", RIGHT),
        ("in/b.src.ll", &src),
        ("in/b.tgt.ll", &tgt),
        ("in/deep/c.ll", &two),
        ("in/notes", ""),
    ])
}

const VERDICTS: [&str; 4] = ["proved", "refuted", "proved", "unsupported"];

#[test]
fn a_folder_gives_a_log_and_junit() {
    let sandbox = folder();
    sandbox.write("in/broken.ll", "define");
    let ran = sandbox.shell("tv batch in -o log.jsonl --junit log.xml --json").exits(1).complains("in/broken.ll:1");
    assert_eq!(ran.each("verdict"), VERDICTS);
    assert_eq!(sandbox.read("log.jsonl").lines().filter(|line| line.contains("\"verdict\"")).count(), 5);
    let junit = sandbox.read("log.xml");
    assert!(
        junit.contains("tests=\"5\" failures=\"1\" errors=\"1\" skipped=\"1\"") && junit.contains("a&lt;b"),
        "{junit}"
    );
}

#[test]
fn a_second_run_checks_only_what_is_missing_or_changed() {
    let sandbox = folder();
    let checked_by = |flags: &str| {
        let lines = || sandbox.read("log.jsonl").matches("\"verdict\"").count();
        let before = lines();
        let ran = sandbox.shell(&format!("tv batch in -o log.jsonl --junit log.xml --json {flags}"));
        (lines() - before, ran.each("verdict"))
    };
    sandbox.write("log.jsonl", "");
    assert_eq!(checked_by("").0, 4);
    assert_eq!(checked_by(""), (0, VERDICTS.map(String::from).into()));

    // As a killed run leaves it: two whole lines and the start of a third.
    let log = sandbox.read("log.jsonl");
    sandbox.write("log.jsonl", &log[..log.match_indices('\n').nth(1).unwrap().0 + 30]);
    sandbox.shell("tv merge log.jsonl").complains("did not finish");
    assert_eq!(checked_by(""), (2, VERDICTS.map(String::from).into()));

    sandbox.write("in/a.ll", WRONG);
    let (count, verdicts) = checked_by("");
    assert_eq!((count, &*verdicts[0]), (1, "refuted"));
    assert_eq!(checked_by("--single-threaded").0, 4);
}

#[test]
fn a_file_that_is_no_log_is_left_alone() {
    let sandbox = folder();
    sandbox.shell("tv batch in -o in/a.ll").exits(2).complains("no line of a `tv batch` log");
    sandbox.shell("tv batch in/deep --junit in/a.ll").exits(2).complains("exists");
    assert_eq!(sandbox.read("in/a.ll"), RIGHT);
}

#[test]
fn exhausted_memory_costs_one_function() {
    let sandbox = Sandbox::with(&[("in/a.ll", HARD), ("in/b.ll", RIGHT)]);
    let ran = sandbox.shell("tv batch in --max-memory 64M --timeout 60 --json").exits(3);
    assert_eq!(ran.each("verdict"), ["unknown", "proved"]);
    assert!(ran.each("reason")[0].contains("memory"));
}

#[test]
fn a_worker_that_dies_costs_one_function() {
    let sandbox = Sandbox::with(&[("in/a.ll", HARD), ("in/b.ll", RIGHT)]);
    // The system kills a process after a second of computing, which only the first worker needs.
    let ran = sandbox.shell("ulimit -c 0; ulimit -t 1; tv batch in --timeout 60 --json").exits(3);
    assert_eq!(ran.each("verdict"), ["unknown", "proved"]);
    assert!(ran.each("reason")[0].contains("crashed"), "{ran:?}");
}

#[test]
fn shards_merge_into_the_whole() {
    let sandbox = folder();
    match have("parallel") {
        true => sandbox.shell("HOME=$PWD parallel tv batch in --shard {}/4 --output part{}.jsonl ::: 1 2 3 4"),
        false => sandbox.shell("for i in 1 2 3 4; do tv batch in --shard $i/4 --output part$i.jsonl; done"),
    };
    let merged = sandbox.shell("tv merge part*.jsonl -o all.jsonl --json").exits(1);
    assert_eq!((merged.each("verdict"), &*merged.stderr), (VERDICTS.map(String::from).into(), ""));
    sandbox.shell("tv merge all.jsonl").exits(1).prints("4 pairs: 2 proved, 1 unsupported, 1 refuted");
    sandbox.shell("tv merge part1.jsonl").exits(3).complains("no finished log of shard 2/4");
    sandbox.shell("tv batch in --shard 5/4").exits(2);
}

#[test]
fn a_lit_test_is_run_by_its_own_line() {
    if have("opt-22") {
        let function = halves(RIGHT, "f").0;
        let test = format!("; RUN: opt < %s -passes=instcombine -S | FileCheck %s\n; CHECK: shl\n{function}");
        let sandbox = Sandbox::with(&[("t/fold.ll", &test), ("t/llc.ll", &format!("; RUN: llc < %s\n{function}"))]);
        sandbox.write("marked.ll", &format!("\u{feff}{test}"));
        sandbox.shell("tv batch marked.ll --opt opt-22").exits(0).prints("1 proved");
        let ran = sandbox.shell("tv batch t --opt opt-22 --json").exits(3).complains("t/llc.ll: no RUN line");
        assert_eq!([ran.each("pass"), ran.each("verdict")], [["InstCombinePass"], ["proved"]]);
        assert_eq!(ran.json()["skipped"][0]["file"], "t/llc.ll");
    }
}

#[test]
fn the_second_direction_is_marked() {
    let ran = Sandbox::with(&[("p.ll", WRONG)]).shell("tv batch p.ll --bidirectional --json").exits(1);
    assert_eq!([0, 1].map(|index| ran.json()["functions"][index]["reversed"] == true), [false, true]);
}

#[test]
fn a_function_without_a_counterpart_is_named() {
    let text = format!("{RIGHT}define void @src_lone() {{\n  ret void\n}}\n");
    let ran = Sandbox::with(&[("p.ll", &text)]).shell("tv batch p.ll --json").exits(3);
    assert_eq!([ran.each("name"), ran.each("verdict")], [["src", "src_lone"], ["proved", "unknown"]]);
}

#[test]
fn an_internal_function_keeps_its_callers_in_a_large_file() {
    let module = |result: &str| {
        let callee = format!("define internal i8 @f(i8 %x) {{\n  ret i8 {result}\n}}\n");
        let caller = "define i8 @g() {\n  %r = call i8 @f(i8 1)\n  ret i8 %r\n}\n";
        format!("{callee}{caller};{}\n", "-".repeat(2 << 20))
    };
    let sandbox = Sandbox::with(&[("p.src.ll", &module("%x")), ("p.tgt.ll", &module("1"))]);
    assert_eq!(sandbox.shell("tv batch p.src.ll --function f --json").exits(3).each("verdict"), ["unknown"]);
}
