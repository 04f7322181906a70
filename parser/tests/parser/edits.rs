//! Edits keep the IR well formed, and leave the original alone.

use expect_test::{Expect, expect};
use tv_parser::ir::{BinaryOp, BlockId, Flags, Function, Op, Operand, Type, ValueId};
use tv_parser::{Builder, Position, Uses};

use crate::parse;

const DIAMOND: &str = "define i8 @f(i8 %x, i1 %c) {
entry:
  %0 = add i8 %x, 1
  br i1 %c, label %left, label %join
left:
  %d = mul i8 %0, %0
  br label %join
join:
  %r = phi i8 [ %0, %entry ], [ %d, %left ]
  ret i8 %r
}";
const ENTRY: BlockId = BlockId(0);
const LEFT: BlockId = BlockId(1);
const JOIN: BlockId = BlockId(2);

fn check(edit: impl FnOnce(&mut Function), expected: Expect) {
    let original = parse(DIAMOND);
    let mut module = original.clone();
    edit(module.function_mut("f").unwrap());
    module.declare_callees();
    tv_parser::verify(&module).unwrap();
    expected.assert_eq(&module.to_string());
    assert_eq!(parse(&module.to_string()).to_string(), module.to_string());
    assert!(original == parse(DIAMOND));
}

#[test]
fn built_values_are_numbered_and_told_apart() {
    let edit = |f: &mut Function| {
        let (x, at) = (f.param(0), Position { block: ENTRY, index: 0 });
        let mut builder = Builder::at(f, at);
        let twice = builder.binary(BinaryOp::Shl, Flags::NUW, x.clone(), Operand::int(Type::Int(8), 1));
        let greater = builder.named("d").call("llvm.umax", Type::Int(8), vec![twice, x]);
        f.replace(Position { block: ENTRY, index: 2 }, &greater);
    };
    check(
        edit,
        expect![[r#"
        define i8 @f(i8 %x, i1 %c) {
        entry:
          %0 = shl nuw i8 %x, 1
          %d = call i8 @llvm.umax.i8(i8 %0, i8 %x)
          br i1 %c, label %left, label %join

        left:
          %d.1 = mul i8 %d, %d
          br label %join

        join:
          %r = phi i8 [ %d, %entry ], [ %d.1, %left ]
          ret i8 %r
        }

        declare i8 @llvm.umax.i8(i8, i8)
    "#]],
    );
}

#[test]
fn splitting_mends_phis() {
    let edit = |f: &mut Function| {
        f.split_edge(ENTRY, JOIN, "edge");
        f.split_block(Position { block: LEFT, index: 1 }, "tail");
    };
    check(
        edit,
        expect![[r#"
        define i8 @f(i8 %x, i1 %c) {
        entry:
          %0 = add i8 %x, 1
          br i1 %c, label %left, label %edge

        left:
          %d = mul i8 %0, %0
          br label %tail

        join:
          %r = phi i8 [ %0, %edge ], [ %d, %tail ]
          ret i8 %r

        edge:
          br label %join

        tail:
          br label %join
        }
    "#]],
    );
}

#[test]
fn a_folded_branch_leaves_a_block_to_remove() {
    let edit = |f: &mut Function| {
        f.set_terminator(ENTRY, Op::Br(JOIN));
        assert!(f.remove_unreachable_blocks() && !f.remove_unreachable_blocks());
    };
    check(
        edit,
        expect![[r#"
        define i8 @f(i8 %x, i1 %c) {
        entry:
          %0 = add i8 %x, 1
          br label %join

        join:
          %r = phi i8 [ %0, %entry ]
          ret i8 %r
        }
    "#]],
    );
}

#[test]
fn uses_are_listed_once_each() {
    let uses = Uses::of(&parse(DIAMOND).functions[0]);
    let at = |block, index| Position { block, index };
    assert_eq!(uses.users(ValueId(2)), [at(LEFT, 0), at(LEFT, 0), at(JOIN, 0)]);
    assert_eq!((uses.definition(ValueId(2)), uses.definition(ValueId(0))), (Some(at(ENTRY, 0)), None));
}

#[test]
fn the_verifier_shows_a_built_instruction_that_is_wrong() {
    let mut module = parse(DIAMOND);
    let function = module.function_mut("f").unwrap();
    let (x, c) = (function.param(0), function.param(1));
    Builder::at_end(function, LEFT).named("bad").binary(BinaryOp::Add, Flags::NONE, x, c);
    expect![[r#"
        t.ll: `add` needs operands of one type, not `i8` and `i1`
          note: in `@f`: %bad = add i8 %x, %c"#]]
    .assert_eq(&tv_parser::verify(&module).unwrap_err().to_string());
}

#[test]
fn new_globals_print_as_ir() {
    use tv_parser::ir::{Global, Module, Operand, Type};
    let mut module = Module::default();
    module.globals.push_back(Global::new("declared", Type::Int(8), None).into());
    module.globals.push_back(Global::new("defined", Type::Int(8), Some(Operand::int(Type::Int(8), 1))).into());
    assert_eq!(tv_parser::parse_module("printed.ll", &module.to_string()).unwrap(), module);
}
