//! `--widths`, `tv infer flags` and `tv infer precondition`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sandbox::{RIGHT, Sandbox};

const FOLDS: &str = include_str!("inputs/folds.txt");
/// A busy machine must not change an answer.
const PATIENT: &str = "--json --timeout 120";

/// The text without its brackets, and without what stands between `open` and `close`.
fn without(open: char, close: char) -> String {
    FOLDS.split([open, close]).step_by(2).join("").replace(['«', '»', '‹', '›'], "")
}

fn functions(document: &Value) -> &[Value] {
    document["functions"].as_array().unwrap()
}

fn pair(params: &str, ret: &str, src: &str, tgt: &str) -> String {
    let define = |name, body: &str| {
        format!("define {ret} @{name}({params}) {{\n{}\nret {ret} %r\n}}\n", body.replace("; ", "\n"))
    };
    define("src", src) + &define("tgt", tgt)
}

#[test]
fn the_flag_that_each_target_lost_is_recovered() {
    let found = Sandbox::with(&[("folds.ll", &without('‹', '›'))])
        .shell(&format!("tv infer flags folds.ll {PATIENT}"))
        .exits(0)
        .json();
    let lost = FOLDS.lines().filter_map(|line| line.strip_prefix("  ")?.split_once('‹')).collect_vec();
    assert_eq!((lost.len(), functions(&found).len()), (30, 30));
    for (function, (before, after)) in functions(&found).iter().zip(lost) {
        let flag = json!(after.split_once('›').unwrap().0);
        let mut all = function["target_flags"].as_array().unwrap().iter().flat_map(|set| set.as_array().unwrap());
        let has_it = |one: &Value| {
            one["instruction"].as_str().unwrap().starts_with(before.trim_end())
                && one["gains"].as_array().unwrap().contains(&flag)
        };
        assert!(all.any(has_it), "{function:#}");
    }
}

#[test]
fn the_lines_of_each_precondition_make_its_fold_right() {
    let wrong = without('«', '»');
    let sandbox = Sandbox::with(&[("wrong.ll", &wrong)]);
    let found = sandbox.shell(&format!("tv infer precondition wrong.ll {PATIENT}")).exits(0);
    assert_eq!(found.each("verdict"), ["refuted"; 30]);
    let found = found.json();
    let mut lines = functions(&found).iter().map(|function| function["precondition"]["lines"].as_array().unwrap());
    let mended = wrong.split_inclusive("}\n").map(|function| match function.contains("@src_") {
        true => function.replace(
            "  ret ",
            &format!("{}\n  ret ", lines.next().unwrap().iter().filter_map(Value::as_str).join("\n")),
        ),
        false => function.to_owned(),
    });
    sandbox.write("mended.ll", &mended.collect::<String>());
    assert_eq!(sandbox.shell(&format!("tv mended.ll {PATIENT}")).each("verdict"), ["proved"; 30]);
}

#[test]
fn a_precondition_is_the_one_that_instcombine_would_ask_for() {
    let cases = [
        (
            pair("i32 %x, i32 %y", "i32", "%r = urem i32 %x, %y", "%m = add i32 %y, -1; %r = and i32 %x, %m"),
            "%y is a power of two",
        ),
        (pair("i8 %x, i8 %y", "i8", "%r = add i8 %x, %y", "%r = or i8 %x, %y"), "%x and %y have no bit in common"),
        (
            pair("i1 %x, i1 %y", "i1", "%r = select i1 %x, i1 %y, i1 false", "%r = and i1 %x, %y"),
            "%y is neither poison nor undef",
        ),
    ];
    for (fold, words) in cases {
        Sandbox::with(&[("f.ll", &fold)])
            .shell("tv infer precondition f.ll --timeout 120")
            .exits(0)
            .prints(&format!("It is right if {words}."));
    }
}

#[test]
fn a_fold_that_is_never_right_gets_no_precondition() {
    let fold = pair("i8 %x", "i8", "%r = add i8 %x, 1", "%r = add i8 %x, 2");
    let sandbox = Sandbox::with(&[("f.ll", &fold)]);
    sandbox.shell("tv infer precondition f.ll").exits(1).prints("No precondition");
    sandbox.shell("tv infer flags f.ll").exits(1).prints("No choice of flags makes it right");
}

#[test]
fn what_the_source_could_spare_or_must_gain_is_named() {
    let source =
        "%c = icmp ne i8 %y, 0; call void @llvm.assume(i1 %c); %a = add nuw nsw i8 %x, %y; %r = icmp slt i8 %a, %x";
    let right = pair("i8 %x, i8 %y", "i1", source, "%r = icmp slt i8 %y, 0");
    let sandbox = Sandbox::with(&[("right.ll", &right), ("wrong.ll", &right.replace(" nuw nsw", ""))]);
    let found = sandbox.shell("tv infer flags right.ll --json").exits(0).json();
    assert_eq!(found["functions"][0]["unneeded"], json!([["nuw on %a", "call void @llvm.assume(i1 %c)"]]));
    let found = sandbox.shell("tv infer flags wrong.ll --json").exits(0).json();
    assert_eq!(found["functions"][0]["source_needs"], json!([["nsw on %a"], ["samesign on %r"]]));
}

#[test]
fn constants_follow_the_width() {
    let folds = [
        pair("i32 %x", "i32", "%r = udiv i32 %x, -2147483648", "%r = lshr i32 %x, 31"),
        pair("i16 %x", "i1", "%r = icmp ugt i16 %x, 32767", "%r = icmp sle i16 %x, -1"),
        pair("i8 %x", "i16", "%s = sext i8 %x to i16; %r = and i16 %s, 255", "%r = zext i8 %x to i16"),
        pair(
            "i32 %x",
            "i1",
            "%n = call i32 @llvm.ctlz.i32(i32 %x, i1 false); %r = icmp eq i32 %n, 32",
            "%r = icmp eq i32 %x, 0",
        ),
    ];
    for fold in folds {
        Sandbox::with(&[("f.ll", &fold)])
            .shell("tv f.ll --widths 1-9,64,128")
            .exits(0)
            .prints("proved at i1-i9, i64, i128");
    }
}

#[test]
fn the_widths_at_which_a_fold_fails_are_named() {
    let fold = pair("i32 noundef %x", "i32", "%r = add i32 %x, %x", "%r = shl i32 %x, 1");
    let memory = pair("ptr %p", "i32", "%r = load i32, ptr %p", "%r = load i32, ptr %p");
    let sandbox = Sandbox::with(&[("f.ll", &fold), ("right.ll", RIGHT), ("memory.ll", &memory)]);
    sandbox
        .shell("tv f.ll --widths 1-4,32")
        .exits(1)
        .prints("refuted at i1; proved at i2-i4, i32")
        .prints("shl i1 %x, true");
    sandbox
        .shell("tv right.ll --widths 1-4")
        .exits(0)
        .prints("proved at i3-i4; no such fold at i1-i2 (the constant 4 does not fit)");
    sandbox.shell("tv right.ll --widths 1").exits(2);
    sandbox.shell("tv memory.ll --widths 8").exits(2).complains("its `load` depends on the sizes of types");
    sandbox.shell("tv f.ll --widths 4-2").exits(2).complains("expected widths");
}

#[test]
fn a_timeout_says_what_holds_at_narrower_widths() {
    // The ones of `x & y` and `x | y` are those of `x` and `y`. No stage of the solver knows that under a product.
    let weighted = |a, b| {
        format!(
            "%a = call i64 @llvm.ctpop.i64(i64 {a}); %b = call i64 @llvm.ctpop.i64(i64 {b}); \
             %p = mul i64 %a, %x; %q = mul i64 %b, %x; %r = add i64 %p, %q"
        )
    };
    let (plain, sorted) =
        (weighted("%x", "%y"), format!("%l = and i64 %x, %y; %h = or i64 %x, %y; {}", weighted("%l", "%h")));
    let sandbox = Sandbox::with(&[("hard.ll", &pair("i64 noundef %x, i64 noundef %y", "i64", &plain, &sorted))]);
    sandbox.shell("tv hard.ll --timeout 3").exits(3).prints("the same fold is proved at i4");
}
