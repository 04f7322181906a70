//! What is said of text that is wrong.

use expect_test::{expect, expect_file};

use crate::{error, parse};

/// Bodies for `@f(i32 %x, ptr %p, i1 %c)`, which returns `void`.
const BODIES: &[&str] = &[
    "%r = ad i32 %x, 1",
    "%r = add i32 %x 1",
    "%r = add %x, 1",
    "%r = add i64 %x, 1",
    "%r = add i32 %y, 1",
    "%r = add i32 %r, 1",
    "%x = add i32 1, 1",
    "%0 = add i32 1, 1",
    "%r = and nsw i32 %x, 1",
    "%r = add float 1.0, 1.0",
    "%r = fadd float 1, 1.0",
    "%r = fadd float 0x3FF4CCCCCCCCCCCD, 1.0",
    "%r = fadd float 1.0e39, 1.0",
    "%r = fadd half 1.0e-9, 1.0",
    "%r = fadd float f0x3C00, 1.0",
    "%r = fadd half +nan(0x200), 1.0",
    "%r = fadd half +snan(0x0), 1.0",
    "%r = add b8 1, 1",
    "%r = load atomic elementwise i32, ptr %p acquire, align 4",
    "call void %p(i1 ture)",
    "call void %p()\nstor i8 0, ptr %p",
    "%r = zext i32 %x to i8",
    "%r = select i32 %x, i8 1, i8 2",
    "%r = select nnan i1 %c, i8 1, i8 2",
    "%r = extractvalue { i8 } poison, 1",
    "%r = shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4>",
    "%r = getelementptr { i8 }, ptr %p, i32 0, i32 %x",
    "%r = freeze <2 x i8> <i8 1>",
    "%r = store i8 0, ptr %p",
    "%r = load i32, ptr %p, align 3",
    "%r = load atomic i32, ptr %p release, align 4",
    "%r = load atomic i24, ptr %p acquire, align 4",
    "%r = load i32, ptr %p, !range !{i8 0, i8 1}",
    "%r = load ptr, ptr %p, !align !{i64 3}",
    "%r = cmpxchg ptr %p, i32 0, i32 1 seq_cst release",
    "%r = atomicrmw fadd ptr %p, i32 1 monotonic",
    "fence monotonic",
    "%r = call i32 @llvm.umax(i32 %x, i8 1)",
    "%r = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)",
    "%r = call i8 @llvm.bswap(i8 1)",
    "%r = call range(i8 0, 1) i32 %p()",
    "call void (i8) %p(i32 %x)",
    "call void %p(i32 nonnull %x)",
    "call void asm \"nop, \"\"()",
    "ret i32 %x\nmore:",
    "fence acquire\nnext:",
    "br label %nowhere\nmore:",
    "br label %0\nmore:",
    "switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:",
    "br i1 %c, label %a, label %b\na:\n%v = add i32 %x, 1\nbr label %b\nb:\n%r = add i32 %v, 1",
    "br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n%r = phi i32 [ 1, %a ]",
    "br i1 %c, label %a, label %a\na:\n%r = phi i32 [ 1, %0 ], [ 2, %0 ]",
    "br label %a\na:\nfence acquire\n%r = phi i32 [ 1, %0 ]",
    "%v = invoke i8 %p() to label %a unwind label %b\na:\nret void\nb:\nstore i8 %v, ptr %p",
];

const MODULES: &[&str] = &[
    "%r = add i32 1, 2",
    "define void @f() {\n  ret void",
    "define void @f() { ret void }\ndeclare void @f()",
    "define void @llvm.mine() { ret void }",
    "%a = type { %b }\n%b = type [1 x %a]",
    "%a = type i8\n%a = type i16",
    "@g = global [3 x i8] c\"ab\"",
    "@g = addrspace(1) global i8 0\n@h = global ptr @g",
    "@a = alias i8, ptr @b\n@b = alias i8, ptr @a",
    "target datalayout = \"e-i64:63\"",
    "target triple = “x86_64”",
    "attributes #0 = { 7 }",
    "declare int @f()",
    "declare void @f() denormal_fpenv(flush)",
    "target datalayout = \"pzo3:32:32\"",
    "declare void @f() memory(argmem: rw)",
];

#[test]
fn each_message_names_a_cause_and_a_place() {
    let function = |body| format!("define void @f(i32 %x, ptr %p, i1 %c) {{\n{body}\nret void\n}}");
    let cases =
        BODIES.iter().map(|body| (body, function(body))).chain(MODULES.iter().map(|text| (text, text.to_string())));
    let messages: Vec<String> = cases.map(|(shown, text)| format!("{shown}\n==> {}\n", error(&text))).collect();
    expect_file!["inputs/errors.txt"].assert_eq(&messages.join("\n"));
}

#[test]
fn a_pasted_function_is_told_all_that_it_lacks() {
    let text = "define void @f(ptr %p) #0 {\n  store i8 0, ptr %p, !tbaa !5\n  call void @g() #1\n  ret void\n}";
    expect![[r#"
        t.ll:1:24: `#0`, `!5`, `@g`, `#1` are used but not defined
          line 1: needs a line `attributes #0 = { ... }`
          line 2: needs a line `!5 = ...`
          line 3: needs a declaration of `@g`
          line 3: needs a line `attributes #1 = { ... }`
          note: Compiler Explorer hides these lines: turn off its filters, "Directives" or "Hide IR Metadata"
          note: if this was copied out of a larger module, copy those lines too, or use `llvm-extract`"#]]
    .assert_eq(&error(text));
}

#[test]
fn a_missing_group_alone_is_a_warning_as_llvm_accepts_it() {
    let module = parse("define void @f() #3 { ret void }");
    let (span, message) = &module.warnings[0];
    assert_eq!(&module.source.text[span.range()], "#3");
    assert_eq!(message, "attribute group `#3` is not defined, and counts as empty");
}

#[test]
fn unreachable_code_need_not_be_dominated() {
    let module = parse("define void @f() {\nret void\ndead:\n%a = add i8 %b, 1\n%b = add i8 %a, 1\nbr label %dead\n}");
    assert_eq!(module.functions[0].blocks.len(), 2);
}
