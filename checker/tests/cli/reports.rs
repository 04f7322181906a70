//! `--report`, `tv replay` and `--html`.

use crate::sandbox::{Sandbox, WRONG, halves, have};

const WRONG_STORE: &str = "\
define void @src(ptr %p, i1 noundef %c) {
entry:\n  br i1 %c, label %then, label %done\nthen:\n  store i16 258, ptr %p\n  br label %done\ndone:\n  ret void\n}
define void @tgt(ptr %p, i1 noundef %c) {
entry:\n  br i1 %c, label %then, label %done\nthen:\n  store i16 259, ptr %p\n  br label %done\ndone:\n  ret void\n}\n";

#[test]
fn a_report_has_every_part_and_each_works() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    sandbox.shell("tv p.ll --report bug --single-threaded").exits(1).prints("bug/1-src/issue.md");
    let issue = sandbox.read("bug/1-src/issue.md");
    for part in ["icmp ule i8 %x, 77", "%x = 77", "(Z3 ", "$ tv p.ll --report bug"] {
        assert!(issue.contains(part), "no `{part}` in\n{issue}");
    }
    let recheck = issue.lines().find(|line| line.starts_with("tv src.ll")).unwrap();
    assert!(recheck.contains("--single-threaded"));
    sandbox.shell(&format!("cd bug/1-src && {recheck}")).exits(1);
    assert!(sandbox.read("bug/1-src/test.ll").starts_with("; RUN: "));
    assert!(sandbox.read("bug/1-src/query.smt2").contains("(check-sat)"));
    if have("cvc5") {
        assert_eq!(sandbox.shell("cvc5 bug/1-src/query.smt2").stdout.trim(), "sat");
    }
    if have("lli-22") {
        sandbox.shell("lli-22 bug/1-src/main.src.ll").prints("returns 0");
        sandbox.shell("lli-22 bug/1-src/main.tgt.ll").prints("returns 1");
    }
}

#[test]
fn a_reproducer_shows_memory() {
    if have("lli-22") {
        let sandbox = Sandbox::with(&[("p.ll", WRONG_STORE)]);
        sandbox.shell("tv p.ll --report bug").exits(1);
        sandbox.shell("lli-22 bug/1-src/main.src.ll").prints(": 02");
        sandbox.shell("lli-22 bug/1-src/main.tgt.ll").prints(": 03");
    }
}

#[test]
fn a_reproducer_shows_a_global_that_the_target_has_lost() {
    if have("lli-22") {
        let src = "@g = global i8 0\ndefine void @f() {\n  store i8 7, ptr @g\n  ret void\n}\n";
        let sandbox = Sandbox::with(&[("s.ll", src), ("t.ll", &src.replace("store i8 7, ptr @g", ""))]);
        sandbox.shell("tv s.ll t.ll --report bug").exits(1);
        sandbox.shell("lli-22 bug/1-f/main.src.ll").prints("@g[0]: 07");
        sandbox.shell("lli-22 bug/1-f/main.tgt.ll").prints("@g[0]: ");
    }
}

#[test]
fn a_reproducer_shows_what_a_callee_sees_far_into_what_another_gave() {
    if have("lli-22") {
        let src = "declare ptr @get()\ndeclare void @look()\ndefine void @f() {\n  %p = call ptr @get()
  %field = getelementptr inbounds i8, ptr %p, i64 5000\n  store i8 7, ptr %field\n  call void @look()
  store i8 0, ptr %field\n  ret void\n}\n";
        let sandbox = Sandbox::with(&[("s.ll", src), ("t.ll", &src.replace("i8 7", "i8 8"))]);
        sandbox.shell("tv s.ll t.ll --report bug --reduce-time 0").exits(1).prints("&A + 5000").prints("> store i8 7");
        sandbox.shell("lli-22 bug/1-f/main.src.ll").prints("A[5000]: 07");
        sandbox.shell("lli-22 bug/1-f/main.tgt.ll").prints("A[5000]: 08");
    }
}

/// These files were written by the first release, and every later one must read them.
#[test]
fn version_1_files_still_open() {
    let sandbox = Sandbox::with(&[
        ("values.json", include_str!("inputs/version-1/values.json")),
        ("threads.json", include_str!("inputs/version-1/threads.json")),
        ("lanes.json", include_str!("inputs/version-1/lanes.json")),
        ("batch.jsonl", include_str!("inputs/version-1/batch.jsonl")),
    ]);
    for (name, kind) in [("values", "memory"), ("threads", "threads"), ("lanes", "lanes")] {
        let json = sandbox.shell(&format!("tv replay {name}.json --json --timeout 60")).exits(1).json();
        assert_eq!(json["functions"][0]["counterexample"]["kind"], kind);
    }
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/inputs/version-1");
    for topic in ["addrspace", "bodies", "calls", "coercion", "heap", "loops", "machine", "sync", "undef", "volatile"] {
        sandbox.shell(&format!("tv replay '{folder}/{topic}.json' --timeout 60")).exits(1);
    }
    sandbox.shell("tv merge batch.jsonl").exits(1).prints("1 proved, 1 refuted");
    sandbox.write("future.jsonl", &sandbox.read("batch.jsonl").replace("\"schema\":1", "\"schema\":2"));
    sandbox.shell("tv merge future.jsonl").exits(2).complains("future.jsonl:1: this is no line");
}

#[test]
fn replay_runs_the_functions_and_needs_no_solver() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    sandbox.shell("tv p.ll --report bug; rm p.ll").exits(0);
    sandbox.shell("TV_Z3=absent tv replay bug/1-src/counterexample.json").exits(1).prints("%x = 77");

    let saved = sandbox.read("bug/1-src/counterexample.json");
    sandbox.write("mended.json", &saved.replace("icmp ule", "icmp ult"));
    sandbox.shell("tv replay mended.json").exits(3).prints("does not replay");
    sandbox.write("future.json", &saved.replace("\"schema\": 1", "\"schema\": 2"));
    sandbox.shell("tv replay future.json").exits(2).complains("has schema 2");
}

#[test]
fn nothing_is_overwritten_unasked() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG), ("bug/notes", "mine"), ("page.html", "mine")]);
    sandbox.shell("tv p.ll --report bug").exits(2).complains("bug is not empty");
    sandbox.shell("tv p.ll --html page.html").exits(2).complains("page.html exists");
    assert_eq!(sandbox.read("page.html"), "mine");
    sandbox.shell("tv p.ll --report bug --html page.html --force").exits(1);
    assert_eq!(sandbox.read("bug/notes"), "mine");
    assert!(sandbox.read("page.html").starts_with("<!DOCTYPE html>"));
}

#[test]
fn names_stay_text() {
    let (src, tgt) = halves(&WRONG_STORE.replace("%then", "%\"<i>\"").replace("then:", "\"<i>\":"), "\"../<b>&\"");
    let sandbox = Sandbox::with(&[("s.ll", &src), ("t.ll", &tgt)]);
    sandbox.shell("tv s.ll t.ll --html page.html --report bug").exits(1);
    assert!(sandbox.path("bug/1-__b__/issue.md").exists());

    let mut pages = vec![sandbox.read("page.html")];
    if have("chromium") {
        // Chromium refuses to start as root with its sandbox on.
        let browser = "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                       --disable-component-update --disable-sync --user-data-dir=profile \
                       $([ $(id -u) = 0 ] && echo --no-sandbox)";
        pages.push(sandbox.shell(&format!("{browser} --dump-dom page.html")).exits(0).stdout);
    }
    for page in pages {
        assert!(page.contains("../&lt;b&gt;&amp;") && page.contains(">&lt;i&gt;</text>"), "{page}");
        assert!(!["<b>", "<i>", "<script", "http://", "https://"].iter().any(|markup| page.contains(markup)));
        assert_eq!(page.matches("class=\"edge taken\"").count(), 4);
    }
}

#[test]
fn a_forced_report_keeps_nothing_of_the_one_before() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    sandbox.shell("tv p.ll --report bug --reduce-time 0").exits(1);
    sandbox.write("bug/1-src/original.src.ll", "of another bug");
    sandbox.write("bug/1-src/notes.txt", "the user's");
    sandbox.shell("tv p.ll --report bug --reduce-time 0 --force").exits(1);
    assert!(!sandbox.path("bug/1-src/original.src.ll").exists());
    assert_eq!(sandbox.read("bug/1-src/notes.txt"), "the user's");
    sandbox.shell("tv replay bug/1-src").exits(1);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::with(&[("p.ll", WRONG)]);
    sandbox.shell("ln -s p.ll link").exits(0);
    for command in ["tv p.ll --html p.ll", "tv p.ll --html link", "tv - --html p.ll <p.ll", "tv batch . --junit p.ll"] {
        sandbox.shell(&format!("{command} --force")).exits(2).complains("is an input of this run");
    }
    assert_eq!(sandbox.read("p.ll"), WRONG);
}

#[test]
fn a_string_is_no_directive_of_the_lit_test() {
    let pair = "@s = constant [20 x i8] c\"DRY RUN: echo CHECK:\"\ndeclare void @g(ptr)
define void @src() {\n  call void @g(ptr @s)\n  ret void\n}\ndefine void @tgt() {\n  call void @g(ptr null)\n  ret void\n}\n";
    let sandbox = Sandbox::with(&[("p.ll", pair)]);
    sandbox.shell("tv p.ll --report bug --reduce-time 0").exits(1);
    let test = sandbox.read("bug/1-src/test.ll");
    assert!(test.matches("RUN:").count() == 1 && test.contains("DRY RUN\\3A echo"), "{test}");
}

#[test]
fn an_issue_is_read_back() {
    let (src, tgt) = halves(WRONG, "f");
    let sandbox = Sandbox::with(&[("p.ll", WRONG), ("s.ll", &src), ("t.ll", &tgt)]);
    for (files, folder) in [("p.ll", "bug/1-src"), ("s.ll t.ll", "bug/1-f")] {
        sandbox.shell(&format!("tv {files} --report bug --force")).exits(1);
        sandbox.shell(&format!("tv {folder}/issue.md")).exits(1).prints("%x = 77");
    }
}
