//! `tv run` on whole programs.

use rstest::rstest;

use crate::sandbox::{Sandbox, have};

#[rstest]
#[case("library.c", include_str!("inputs/run/library.c"), "clang-22")]
#[case("runtime.cpp", include_str!("inputs/run/runtime.cpp"), "clang++-22")]
#[case("input.c", include_str!("inputs/run/input.c"), "clang-22")]
#[case("streams.cpp", include_str!("inputs/run/streams.cpp"), "clang++-22")]
fn a_program_prints_what_it_prints_natively(#[case] name: &str, #[case] text: &str, #[case] compiler: &str) {
    if have(compiler) {
        let sandbox = Sandbox::with(&[(name, text), ("input", "hello world\n")]);
        let words = if name == "library.c" { "5 -3" } else { "" };
        sandbox.shell(&format!("{compiler} -w {name} -lm -o native && ./native {words} <input >expected")).exits(0);
        sandbox.shell(&format!("tv run {name} --timeout 60 -- {words} <input >actual")).exits(0).complains("returns 0");
        assert_eq!(sandbox.read("actual"), sandbox.read("expected"));
    }
}

#[rstest]
#[case("int *a, float *b", "strict aliasing")]
#[case("int *restrict a, int *b", "`restrict`")]
fn both_accesses_are_named_in_the_source(#[case] params: &str, #[case] rule: &str) {
    if have("clang-22") {
        let callee = format!("int f({params}) {{\n  *a = 1;\n  return *b;\n}}\n");
        let main = "int f(void *, void *);\nint main(void) {\n  int x;\n  return f(&x, &x);\n}\n";
        let sandbox = Sandbox::with(&[("f.c", &callee), ("main.c", main)]);
        sandbox.shell("tv run f.c main.c").exits(1).prints(rule).prints("*a = 1;").prints("f.c:3").prints("main.c:4");
        let fault = &sandbox.shell("tv run main.c f.c --json").exits(1).json()["undefined"];
        assert_eq!(fault["place"]["source"]["line"], 3);
        assert_eq!(fault["related"][0]["place"]["source"]["line"], 2);
        assert_eq!(fault["callers"][0]["function"], "main");
    }
}

#[test]
fn a_compiled_program_stops_at_a_function_that_is_missing() {
    if have("clang-22") {
        let sandbox = Sandbox::with(&[("f.c", "int missing(void);\nint main(void) { return missing(); }\n")]);
        sandbox.shell("tv run f.c").exits(3).prints("`@missing`, which has no body").prints("f.c:2");
    }
}

#[rstest]
#[case("int x = 2147483647; return x + 1;", 1, "a signed overflow")]
#[case("extern char **environ; return !*environ;", 3, "`@environ`, which has no definition")]
#[case(r#"return !fopen(".", "r");"#, 3, "not a regular file")]
fn a_short_main_is_explained(#[case] body: &str, #[case] status: i32, #[case] reason: &str) {
    if have("clang-22") {
        let text = format!("#include <stdio.h>\nint main(void) {{ {body} }}\n");
        Sandbox::with(&[("f.c", &text)]).shell("tv run f.c").exits(status).prints(reason);
    }
}

#[test]
fn a_program_changes_no_file() {
    if have("clang-22") {
        let text = "#include <stdio.h>\nint main(void) { fputs(\"new\", fopen(\"a\", \"r+\")); return remove(\"b\"); }";
        let sandbox = Sandbox::with(&[("f.c", text), ("a", "old"), ("b", "old")]);
        sandbox.shell("tv run f.c").exits(0).complains("returns 0");
        assert_eq!([sandbox.read("a"), sandbox.read("b")], ["old", "old"]);
    }
}

#[test]
fn in_ir_an_unknown_call_is_an_event_that_gives_zero() {
    let text = "declare i8 @get(ptr)\ndefine i8 @f() {\n%p = alloca i8\n%a = call i8 @get(ptr %p)\n\
                %b = load i8, ptr %p\n%r = or i8 %a, %b\nret i8 %r\n}\n";
    let ran = Sandbox::with(&[("f.ll", text)]).shell("tv run f.ll --json").exits(0).json();
    assert_eq!((&ran["returned"], &ran["events"][0]), (&"0".into(), &"call to `@get` (%p)".into()));
}

#[rstest]
#[case("call void @f()\nret void", "the stack overflows")]
#[case("br label %l\nl:\nstore volatile i8 0, ptr null\nbr label %l", "timeout")]
#[case("%p = alloca [9999999999 x i8]\nret void", "the stack overflows")]
fn a_run_that_needs_too_much_is_undecided(#[case] body: &str, #[case] reason: &str) {
    let sandbox = Sandbox::with(&[("f.ll", &format!("define void @f() {{\n{body}\n}}\n"))]);
    let timeout = if reason == "timeout" { 0.2 } else { 60.0 };
    sandbox.shell(&format!("tv run f.ll -q --timeout {timeout}")).exits(3).prints(reason);
}
