//! `tv TEST`: a lit test against its own `CHECK` lines.

use crate::sandbox::Sandbox;

const TEST: &str = include_str!("inputs/lit.ll");

#[test]
fn each_function_is_checked_under_each_prefix() {
    let ran = Sandbox::with(&[("t.ll", TEST)]).shell("tv t.ll --json").exits(1);
    let found = itertools::izip!(ran.each("pass"), ran.each("name"), ran.each("verdict"), ran.each("reason"));
    let found: String = found
        .map(|(pass, name, verdict, reason)| format!("{pass} {name}: {verdict} {reason}").trim_end().to_owned() + "\n")
        .collect();
    assert_eq!(found, include_str!("inputs/lit.out"));
}

#[test]
fn a_report_points_at_the_check_line() {
    let sandbox = Sandbox::with(&[("t.ll", TEST)]);
    sandbox.shell("tv t.ll --function twice").exits(1).prints("t.ll (CHECK):16:3").complains("leave out signatures");
    sandbox.shell("tv t.ll --function signature").exits(0);
}

#[test]
fn what_is_not_checked_is_named_and_gives_status_3() {
    let run = "; RUN: opt -S %s | FileCheck %s\n";
    let checked = "define void @f() {\n; CHECK-LABEL: @f(\n; CHECK-NEXT: ret void\n  ret void\n}\n";
    let sandbox = Sandbox::with(&[
        ("whole.ll", &format!("{run}{checked}")),
        ("function.ll", &format!("{run}{checked}define void @g() {{\n  ret void\n}}\n")),
        ("run.ll", &format!("{run}; RUN: sed s/a/b/ %s | opt -S | FileCheck %s\n{checked}")),
    ]);
    sandbox.shell("tv whole.ll").exits(0);
    sandbox.shell("tv function.ll").exits(3).complains("@g has no CHECK lines");
    sandbox.shell("tv run.ll").exits(3).complains("is not followed");
}

#[test]
fn the_run_line_gives_the_data_layout() {
    let test = "; RUN: opt -S -mtriple=TRIPLE %s | FileCheck %s\ndefine ptr @f(ptr %p) {\n; CHECK-LABEL: @f(\n\
                ; CHECK-NEXT: [[Q:%.*]] = getelementptr i8, ptr [[P:%.*]], i32 4\n; CHECK-NEXT: ret ptr [[Q]]\n\
                %q = getelementptr ptr, ptr %p, i32 1\nret ptr %q\n}\n";
    for (triple, status) in [("riscv32", 0), ("x86_64-linux", 1), ("avr", 3)] {
        Sandbox::with(&[("t.ll", &test.replace("TRIPLE", triple))]).shell("tv t.ll").exits(status);
    }
}
