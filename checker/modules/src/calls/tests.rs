//! The search alone, on rewrites for which a proof would come first.

use rstest::rstest;
use tv_engine::{Config, Counterexample};

/// Searches `source` against the same text with each `from` replaced by its `to`.
fn search(source: &str, edits: &[(&str, &str)], blamed: &str) -> Option<Counterexample> {
    let target = edits.iter().fold(source.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "`{from}` is not in the text");
        text.replace(from, to)
    });
    let [src, tgt] = [source, &target].map(|text| tv_parser::parse_module("", text).unwrap());
    super::search([&src, &tgt], blamed, &Config::default())
}

const COMPARISON: &str = r#"
    @a = constant [2 x i8] c"a\00"
    @d = constant [2 x i8] c"d\00"
    declare i32 @strcmp(ptr, ptr)
    define i32 @f() {
      %c = call i32 @strcmp(ptr @a, ptr @d)
      %r = add i32 %c, 0
      ret i32 %r
    }"#;

const SUM: &str = "
    define float @f(float %x) {
      %big = fadd reassoc nsz float %x, 0x4400000000000000
      %r = fsub reassoc nsz float %big, 0x4400000000000000
      ret float %r
    }";

#[rstest]
#[case::size_of_a_comparison(COMPARISON, &[("ret i32 %r", "ret i32 -1")])]
#[case::regrouped_sum(SUM, &[("ret float %r", "ret float %x")])]
#[case::flushed_denormal(
    r#"define float @f() "denormal-fp-math"="preserve-sign" {
      %r = fmul float 0x36A0000000000000, 1.0
      ret float %r
    }"#,
    &[("ret float %r", "ret float 0.0")]
)]
#[case::elided_allocation(
    "declare ptr @malloc(i64)
    define i1 @f() {
      %p = call ptr @malloc(i64 4398046511104)
      %r = icmp eq ptr %p, null
      ret i1 %r
    }",
    &[("%p = call ptr @malloc(i64 4398046511104)", "%p = alloca i8")]
)]
#[case::returned_argument(
    "declare ptr @pass(ptr returned)
    define void @f(ptr readonly %p) {
      %q = call ptr @pass(ptr %p)
      store i8 0, ptr %q
      ret void
    }",
    &[("store i8 0, ptr %q", "store i8 0, ptr %p")]
)]
#[case::unread_bytes(
    "@from = external global [8 x i8]
    define void @f() {
      %v = load i8, ptr @from
      ret void
    }",
    &[("%v = load i8, ptr @from", "")]
)]
#[case::format_over_buffer(
    "declare i32 @snprintf(ptr, i64, ptr, ...)
    define void @f(ptr %p) {
      %n = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 32, ptr %p)
      ret void
    }",
    &[("declare i32 @snprintf(ptr,", "declare i32 @snprintf(ptr noalias,")]
)]
#[case::string_over_itself(
    "declare ptr @strcpy(ptr, ptr)
    define void @f(ptr %p) {
      %r = call ptr @strcpy(ptr %p, ptr %p)
      ret void
    }",
    &[("@strcpy(ptr, ptr)", "@strcpy(ptr noalias, ptr noalias)")]
)]
#[case::large_global_aligned(
    "@table = global [4 x i64] zeroinitializer
    define i64 @f() {
      %v = load i64, ptr @table, align 8
      ret i64 %v
    }",
    &[("align 8", "align 16")]
)]
#[case::packed_vector(
    r#"target datalayout = "f16:32"
    define ptr @f(ptr %p) {
      %r = getelementptr <2 x half>, ptr %p, i64 0, i64 1
      ret ptr %r
    }"#,
    &[("<2 x half>, ptr %p, i64 0, i64 1", "i8, ptr %p, i64 2")]
)]
#[case::narrow_pointer(
    r#"target datalayout = "p1:16:16"
    @g = addrspace(1) global i8 0
    @slot = constant ptr addrspace(1) @g
    define ptr addrspace(1) @f() {
      %p = load ptr addrspace(1), ptr @slot
      ret ptr addrspace(1) %p
    }"#,
    &[("ret ptr addrspace(1) %p", "ret ptr addrspace(1) @g")]
)]
fn a_right_rewrite_has_no_counterexample(#[case] source: &str, #[case] edits: &[(&str, &str)]) {
    assert!(search(source, edits, "f").is_none());
}

#[test]
fn what_is_fixed_still_counts() {
    let sign = COMPARISON.replace("%r = add i32 %c, 0", "%less = icmp slt i32 %c, 0\n%r = zext i1 %less to i32");
    assert!(search(&sign, &[("ret i32 %r", "ret i32 0")], "f").is_some());
    assert!(search(&SUM.replace("reassoc nsz", ""), &[("ret float %r", "ret float %x")], "f").is_some());
}

#[test]
fn a_function_is_not_blamed_for_running_beside_the_fault() {
    let source = "
        declare void @other()
        define void @f() {
          call void @other()
          ret void
        }
        define i8 @g() {
          ret i8 1
        }";
    let edits = [("ret i8 1", "ret i8 2")];
    assert!(search(source, &edits, "f").is_none());
    assert!(search(source, &edits, "g").is_some());
}
