//! `--assume`, what a counterexample `needs`, and reason codes.

use serde_json::json;

use crate::sandbox::{HARD, RIGHT, Sandbox, UNSUPPORTED, WRONG, have, named};

/// Wrong only if the argument is undef.
const UNDEF_ARGUMENT: &str = "\
define i8 @src(i8 %x) {\n %r = mul i8 %x, 2\n ret i8 %r\n}
define i8 @tgt(i8 %x) {\n %r = add i8 %x, %x\n ret i8 %r\n}\n";

/// Wrong only if memory holds undef.
const UNDEF_IN_MEMORY: &str = "\
define i8 @src(ptr noundef %p) {\n %x = load i8, ptr %p\n %r = mul i8 %x, 2\n ret i8 %r\n}
define i8 @tgt(ptr noundef %p) {\n %x = load i8, ptr %p\n %r = add i8 %x, %x\n ret i8 %r\n}\n";

#[test]
fn a_counterexample_names_what_it_needs() {
    let sandbox = Sandbox::with(&[("plain.ll", WRONG), ("undef.ll", UNDEF_ARGUMENT)]);
    let needs = |file| {
        sandbox.shell(&format!("tv {file} --json")).exits(1).json()["functions"][0]["counterexample"]["needs"].clone()
    };
    assert_eq!(needs("plain.ll"), json!([]));
    assert_eq!(needs("undef.ll"), json!(["no-undef"]));
    sandbox.shell("tv undef.ll").exits(1).prints("(`--assume no-undef`)");
}

#[test]
fn a_result_lists_what_was_assumed() {
    let sandbox = Sandbox::with(&[("plain.ll", WRONG), ("undef.ll", UNDEF_ARGUMENT)]);
    let json = sandbox.shell("tv undef.ll --json --assume no-undef,whole-undef").exits(0).json();
    assert_eq!(json["functions"][0]["assumes"], json!(["whole-undef", "no-undef"]));
    sandbox.shell("tv undef.ll --assume llvm").exits(0).prints("proved (assuming llvm)");
    sandbox.shell("tv undef.ll --assume whole-undef").exits(1);
    sandbox.shell("tv plain.ll --assume llvm").exits(1);
    sandbox.shell("tv plain.ll --assume luck").exits(2).complains("no-racing-writes");
}

#[test]
fn a_failure_that_is_not_refuted_names_the_assumption_too() {
    let sandbox = Sandbox::with(&[("p.ll", UNDEF_IN_MEMORY)]);
    sandbox.shell("tv p.ll").exits(3).prints("the pair is right with `--assume no-undef`");
    let json = sandbox.shell("tv p.ll --json").json();
    assert_eq!(json["functions"][0]["proved_assuming"], json!(["no-undef"]));
    sandbox.shell("tv p.ll --assume no-undef").exits(0);
}

#[test]
fn plain_refutations_are_printed_first() {
    let sandbox = Sandbox::with(&[("p.ll", &(named(UNDEF_ARGUMENT, "undef") + &named(WRONG, "plain")))]);
    sandbox.shell("tv p.ll -q | head -1").prints("plain");
    sandbox.shell("tv p.ll -q | tail -1").prints("needs no-undef");
}

#[test]
fn a_saved_counterexample_keeps_its_assumptions() {
    let sandbox = Sandbox::with(&[("p.ll", UNDEF_ARGUMENT)]);
    sandbox.shell("tv p.ll --assume whole-undef --report bug --reduce-time 0").exits(1);
    let json = sandbox.shell("tv replay bug/1-src --json").exits(1).json();
    assert_eq!(json["functions"][0]["assumes"], json!(["whole-undef"]));
    assert_eq!(json["functions"][0]["counterexample"]["needs"], json!(["no-undef"]));
}

#[test]
fn reasons_have_codes_by_which_summaries_group_them() {
    let sandbox = Sandbox::with(&[("a.ll", HARD), ("b.ll", UNSUPPORTED), ("c.ll", RIGHT)]);
    let json = sandbox.shell("tv batch a.ll b.ll c.ll --json --timeout 0.5").exits(3).json();
    let codes: Vec<_> = json["functions"].as_array().unwrap().iter().map(|one| one["reason_code"].clone()).collect();
    assert_eq!(codes, [json!("timeout"), json!("unsupported"), json!(null)]);
    assert_eq!(json["summary"]["by_reason"]["unknown: timeout"], 1);
}

/// `examples/cases` shows that none of these pairs is refuted with its assumption.
#[test]
fn each_assumption_has_a_pair_that_needs_it() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/cases/assumptions");
    let manual = include_str!("../../../docs/verdicts.md");
    for assumption in tv::Assumption::ALL {
        let [src, tgt] =
            ["src", "tgt"].map(|side| std::fs::read_to_string(format!("{folder}/{assumption}.{side}.ll")).unwrap());
        let sandbox = Sandbox::with(&[("src.ll", &src), ("tgt.ll", &tgt)]);
        let names_it = |target: &str| {
            let function =
                sandbox.shell(&format!("tv src.ll {target} --json --timeout 60")).json()["functions"][0].clone();
            let named = function.get("proved_assuming").unwrap_or(&function["counterexample"]["needs"]);
            assert_eq!(*named, json!([assumption.name()]), "{}", function["reason"]);
        };
        names_it("tgt.ll");
        if let Some(passes) = src.lines().find_map(|line| line.strip_prefix("; passes: ")).filter(|_| have("opt-22")) {
            sandbox.shell(&format!("opt-22 -S -passes={passes} src.ll -o made.ll")).exits(0);
            names_it("made.ll");
        }
        assert!(manual.contains(&format!("[`{assumption}`](../examples/cases/assumptions/{assumption}.src.ll)")));
    }
}
