//! Files as people save and paste them, from the bytes to the verdict.

use rstest::rstest;

use crate::sandbox::{Sandbox, WRONG, halves, have};

#[rstest]
#[case::crlf(WRONG.replace('\n', "\r\n").into())]
#[case::mark(format!("\u{feff}{WRONG}").into())]
#[case::powershell(format!("\u{feff}{WRONG}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect())]
#[case::no_final_newline(WRONG.trim_end().into())]
#[case::tabs(WRONG.replace(' ', "\t").into())]
#[case::web_page(WRONG.replace(' ', "\u{a0}").into())]
#[case::fence(format!("Voilà:\n```llvm\n{WRONG}```\n").into())]
#[case::carriage_returns(WRONG.replace('\n', "\r").into())]
#[case::two_fences_and_prose(format!("```llvm\n{}```\nIt says:\n```\nNo!\n```\n", WRONG.replace("}\nd", "}\n```\nto\n```\nd")).into())]
#[case::alive2(format!("--------\n{}Transformation doesn't verify!\n", WRONG.replace("}\nd", "}\n=>\nd")).into())]
#[case::alive2_one_name(format!("--------\n{}", WRONG.replace("}\nd", "}\n=>\nd").replace("@tgt", "@src")).into())]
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
    sandbox.shell("tv f.ll f.ll").exits(2).complains("needs a line `!7 = ...`").complains("Compiler Explorer");
}

#[rstest]
#[case("<65536 x i65536>", "more than 67108864 bits")]
#[case("[60000 x [60000 x i8]]", "more than 1048576 elements")]
fn a_huge_value_is_not_built(#[case] ty: &str, #[case] message: &str) {
    let define = |result| format!("define {ty} @f({ty} %x) {{\n  ret {ty} {result}\n}}\n");
    let sandbox = Sandbox::with(&[("s.ll", &define("%x")), ("t.ll", &define("zeroinitializer"))]);
    sandbox.shell("tv s.ll t.ll").exits(3).prints(message);
}

#[test]
fn machine_ir_may_end_its_lines_with_carriage_returns() {
    let mir = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = G_CONSTANT i32 1\n    $w0 = COPY %0(s32)\n    \
               RET_ReallyLR implicit $w0\n...\n";
    let sandbox = Sandbox::with(&[("s.mir", mir), ("t.mir", &mir.replace("i32 1", "i32 2").replace('\n', "\r"))]);
    sandbox.shell("tv s.mir t.mir").exits(1);
}

#[test]
fn a_dump_of_several_passes_is_checked_step_by_step() {
    let (first, last) = halves(WRONG, "f");
    let second = first.replace("ult i8 %x, 77", "ule i8 %x, 76");
    let steps = [("A", &first), ("B", &second), ("Idle", &second), ("C", &last)];
    let dump: String = steps.iter().map(|(pass, ir)| format!("; *** IR Dump After {pass} on f ***\n{ir}")).collect();
    let ran = Sandbox::with(&[("dump", &dump)]).shell("tv ./dump --json").exits(1);
    assert_eq!([ran.each("pass"), ran.each("verdict")], [["B", "C"], ["proved", "refuted"]]);
}

#[rstest]
fn a_dump_of_opt_is_read(#[values("", "-print-module-scope")] scope: &str) {
    if have("opt-22") {
        let text = "define i8 @f(i8 %x) {\n  %a = add i8 %x, 0\n  %r = mul i8 %a, 4\n  ret i8 %r\n}\n";
        let opt =
            format!("opt-22 f.ll -p verify,instsimplify,dce,instcombine -print-after-all {scope} -disable-output");
        let ran = Sandbox::with(&[("f.ll", text)]).shell(&format!("{opt} -print-before-all 2>&1 | tv - --json"));
        assert_eq!(ran.exits(0).each("pass"), ["InstSimplifyPass", "InstCombinePass"]);
    }
}
