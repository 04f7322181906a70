//! Machine IR: its syntax, and the shape of its lowering.

use expect_test::{expect, expect_file};
use tv_parser::mir::lower_pair;

use crate::{MACHINE, error, parse};

#[test]
fn a_function_is_lowered_with_the_places_of_its_lines() {
    let module = parse(MACHINE);
    expect_file!["inputs/machine.lowered.ll"].assert_eq(&module.to_string());
    let load = module.function("f").unwrap().insts().find(|inst| inst.op.opcode() == "load").unwrap();
    assert_eq!(&MACHINE[load.span.range()], "%2:_(s32) = G_SEXTLOAD %0(p0) :: (volatile load (s8) from %ir.p + 1)");
}

#[test]
fn a_pair_gets_one_signature() {
    let (src, tgt) = (parse(MACHINE), parse(&MACHINE.replace("liveins: $w1,", "liveins: $d3, $x1,")));
    let [src, tgt] = lower_pair([(&src, "f"), (&tgt, "f")]).unwrap().map(|module| module.function("f").unwrap().ty());
    assert_eq!(src, tgt);
    assert_eq!(tv_parser::ir::Type::Function(src.into()).to_string(), "i32 (i64, i64, i64)");
}

#[test]
fn a_target_instruction_is_named_with_its_line() {
    let text = MACHINE.replace("%6:_(s32) = COPY $w0", "%6:gpr32 = ADDWri $w0, 1, 0");
    let (side, why) = lower_pair([(&parse(MACHINE), "f"), (&parse(&text), "f")]).unwrap_err();
    assert_eq!((side, &*why.what, why.selected), (1, "the target instruction `ADDWri`", true));
    assert_eq!(&text[why.span.range()], "%6:gpr32 = ADDWri $w0, 1, 0");
}

#[test]
fn errors() {
    let edits = [
        ("name:            f", "name: [f"),
        ("name:            f", "nmae: f"),
        ("size: 4,", "size: big,"),
        ("global i32 0", "global i32 x"),
        ("bb.2:", "bb.two:"),
        ("bb.2:", "bb.1:"),
        ("%4(s1), %bb.2", "%4(s1), %bb.9"),
        ("G_UADDO %1, %2", "G_UADDO %1, %99"),
        ("%1:_(s32) =", "%1:_(32) ="),
        ("load (s8)", "load s8"),
    ];
    let messages = edits.map(|(old, new)| error(&MACHINE.replace(old, new)) + "\n");
    expect![[r#"
        t.ll:9:1: this is not YAML: illegal placement of ':' indicator
        t.ll:8:1: this machine function has no `name`
        t.ll:10:1: `size` cannot have this value
        t.ll:4:25: expected a value of type `i32`, found `x`
        t.ll:29:3: expected a block header such as `bb.0:`
        t.ll:29:3: `bb.1` is defined twice
        t.ll:20:5: `%bb.9` is used but not defined
        t.ll:19:5: `%99` is used but not defined
        t.ll:17:5: expected a register
        t.ll:18:38: expected a memory operand
    "#]]
    .assert_eq(&messages.concat());
}
