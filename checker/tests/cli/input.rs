//! Files as people save and paste them, from the bytes to the verdict.

use rstest::rstest;

use crate::sandbox::{Sandbox, WRONG};

#[rstest]
#[case::crlf(WRONG.replace('\n', "\r\n").into())]
#[case::mark(format!("\u{feff}{WRONG}").into())]
#[case::powershell(format!("\u{feff}{WRONG}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect())]
#[case::no_final_newline(WRONG.trim_end().into())]
#[case::tabs(WRONG.replace(' ', "\t").into())]
#[case::web_page(WRONG.replace(' ', "\u{a0}").into())]
#[case::fence(format!("Voilà:\n```llvm\n{WRONG}```\n").into())]
#[case::banner(WRONG.replace("define", "*** IR Dump After GVNPass on f ***\ndefine").into())]
#[case::file_check(WRONG.replace("  ret", "; CHECK-NEXT: ret i1 [[R:%.*]]\n  ret").into())]
#[case::latin1([b"; caf\xe9\n@s = constant [1 x i8] c\"\xe9\"\n", WRONG.as_bytes()].concat())]
fn a_saved_file_gives_the_clean_counterexample(#[case] bytes: Vec<u8>) {
    let sandbox = Sandbox::with(&[]);
    std::fs::write(sandbox.path("p.ll"), bytes).unwrap();
    sandbox.shell("tv p.ll").exits(1).prints("i8 %x = 77").prints("icmp ule i8 %x, 77");
}

const F: &str = "define i8 @f(i8 %x, i8 %y) {\n  ret i8 %x\n}\n";

#[rstest]
#[case(F.replace("i8 %y", "i16 %y"), 3, "from `i8 (i8, i8)` to `i8 (i8, i16)`")]
#[case(F.replace("%x, i8 %y", "%y, i8 %x"), 1, "the source's names in another order")]
#[case(format!("target datalayout = \"E\"\n{F}"), 3, "a change of data layout")]
#[case(F.replace(") {", ") #3 {"), 0, "attribute group `#3` is not defined")]
#[case(F.replace("  ret", "  call void @g()\n  ret") + "declare void @g() #1", 1, "attribute group `#1` is not defined")]
fn what_does_not_fit_is_named(#[case] tgt: String, #[case] status: i32, #[case] message: &str) {
    Sandbox::with(&[("s.ll", F), ("t.ll", &tgt)]).shell("tv s.ll t.ll").exits(status).prints(message);
}

#[test]
fn missing_metadata_is_named() {
    let sandbox = Sandbox::with(&[("f.ll", &F.replace("ret i8 %x", "ret i8 %x, !prof !7"))]);
    sandbox.shell("tv f.ll f.ll").exits(2).complains("needs a line `!7 = ...`");
}

#[rstest]
#[case("<65536 x i65536>", "more than 67108864 bits")]
#[case("[60000 x [60000 x i8]]", "more than 1048576 elements")]
fn a_huge_value_is_not_built(#[case] ty: &str, #[case] message: &str) {
    let define = |result| format!("define {ty} @f({ty} %x) {{\n  ret {ty} {result}\n}}\n");
    let sandbox = Sandbox::with(&[("s.ll", &define("%x")), ("t.ll", &define("zeroinitializer"))]);
    sandbox.shell("tv s.ll t.ll").exits(3).prints(message);
}
