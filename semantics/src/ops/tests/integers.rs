//! Integer instructions and intrinsics.

use rstest::rstest;

use super::{Setting, check, check_in};

#[rstest]
#[case("add i8 127, 1", "-128")]
#[case("add nsw i8 127, 1", "poison")]
#[case("add nuw i8 127, 1", "-128")]
#[case("add nuw i8 -1, 1", "poison")]
#[case("sub nuw i8 0, 1", "poison")]
#[case("sub nsw i8 0, -128", "poison")]
#[case("mul nsw i8 -16, 8", "-128")]
#[case("mul nsw i8 16, 8", "poison")]
#[case("mul nuw i8 16, 16", "poison")]
#[case("mul i8 poison, 0", "poison")]
#[case("shl i8 1, 8", "poison")]
#[case("shl i1 1, 1", "poison")]
#[case("shl nsw i8 64, 1", "poison")]
#[case("shl nsw i8 -1, 7", "-128")]
#[case("shl nuw i8 -1, 1", "poison")]
#[case("lshr exact i8 6, 1", "3")]
#[case("ashr exact i8 -3, 1", "poison")]
#[case("udiv exact i8 7, 2", "poison")]
#[case("sdiv exact i8 -6, 3", "-2")]
#[case("or disjoint i8 1, 2", "3")]
#[case("or disjoint i8 1, 3", "poison")]
#[case("icmp samesign ult i8 1, -1", "poison")]
#[case("icmp samesign slt i8 -2, -1", "true")]
#[case("trunc nuw i16 255 to i8", "-1")]
#[case("trunc nuw i16 256 to i8", "poison")]
#[case("trunc nsw i16 128 to i8", "poison")]
#[case("trunc nsw i16 -1 to i1", "true")]
#[case("zext nneg i8 -1 to i16", "poison")]
#[case("select i1 true, i8 1, i8 poison", "1")]
#[case("select i1 poison, i8 1, i8 1", "poison")]
fn flags_make_poison(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("udiv i8 1, 0", "UB")]
#[case("urem i8 1, poison", "UB")]
#[case("udiv i8 poison, 1", "poison")]
#[case("sdiv i8 -7, 2", "-3")]
#[case("srem i8 -7, 2", "-1")]
#[case("sdiv i8 -128, -1", "UB")]
#[case("srem i8 -128, -1", "UB")]
#[case("sdiv i8 poison, -1", "UB")]
#[case("udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>", "UB")]
fn division(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("call i8 @llvm.abs.i8(i8 -128, i1 false)", "-128")]
#[case("call i8 @llvm.abs.i8(i8 -128, i1 true)", "poison")]
#[case("call i8 @llvm.smin.i8(i8 -1, i8 1)", "-1")]
#[case("call i8 @llvm.umin.i8(i8 -1, i8 1)", "1")]
#[case("call i2 @llvm.scmp.i2.i8(i8 -1, i8 1)", "-1")]
#[case("call i8 @llvm.ucmp.i8.i8(i8 -1, i8 1)", "1")]
#[case("call i5 @llvm.bitreverse.i5(i5 3)", "24")]
#[case("call i32 @llvm.bswap.i32(i32 305419896)", "2018915346")]
#[case("call i8 @llvm.ctlz.i8(i8 0, i1 false)", "8")]
#[case("call i8 @llvm.cttz.i8(i8 0, i1 true)", "poison")]
#[case("call i8 @llvm.fshl.i8(i8 255, i8 0, i8 15)", "128")]
#[case("call i8 @llvm.fshl.i8(i8 15, i8 15, i8 11)", "120")]
#[case("call i8 @llvm.fshr.i8(i8 15, i8 15, i8 11)", "225")]
#[case("call i8 @llvm.fshr.i8(i8 0, i8 255, i8 8)", "255")]
#[case("call i3 @llvm.fshl.i3(i3 1, i3 4, i3 4)", "3")]
#[case("call { i8, i1 } @llvm.smul.with.overflow.i8(i8 -128, i8 -1)", "{ i8 -128, i1 true }")]
#[case("call { i8, i1 } @llvm.usub.with.overflow.i8(i8 1, i8 1)", "{ i8 0, i1 false }")]
#[case("call i4 @llvm.sadd.sat.i4(i4 -4, i4 -5)", "-8")]
#[case("call i4 @llvm.ssub.sat.i4(i4 0, i4 -8)", "7")]
#[case("call i4 @llvm.uadd.sat.i4(i4 8, i4 8)", "15")]
#[case("call i4 @llvm.usub.sat.i4(i4 2, i4 6)", "0")]
#[case("call i4 @llvm.sshl.sat.i4(i4 -5, i4 1)", "-8")]
#[case("call i4 @llvm.ushl.sat.i4(i4 3, i4 3)", "15")]
#[case("call i4 @llvm.ushl.sat.i4(i4 0, i4 4)", "poison")]
#[case("call i8 @llvm.expect.i8(i8 3, i8 1)", "3")]
#[case("call i32 @ffs(i32 40)", "4")]
#[case("call i32 @isdigit(i32 58)", "0")]
fn intrinsics(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("call i4 @llvm.smul.fix.i4(i4 3, i4 2, i32 1)", 4, "3")]
#[case("call i4 @llvm.smul.fix.i4(i4 3, i4 -3, i32 1)", 0, "-5")]
#[case("call i4 @llvm.smul.fix.i4(i4 3, i4 -3, i32 1)", 12, "-4")]
#[case("call i4 @llvm.smul.fix.i4(i4 7, i4 2, i32 0)", 0, "UB")]
#[case("call i4 @llvm.smul.fix.sat.i4(i4 -8, i4 -2, i32 1)", 0, "7")]
#[case("call i4 @llvm.umul.fix.sat.i4(i4 8, i4 8, i32 2)", 0, "15")]
#[case("call i4 @llvm.sdiv.fix.i4(i4 3, i4 -4, i32 1)", 0, "-2")]
#[case("call i4 @llvm.sdiv.fix.i4(i4 3, i4 -4, i32 1)", 15, "-1")]
#[case("call i4 @llvm.udiv.fix.sat.i4(i4 1, i4 0, i32 1)", 0, "UB")]
fn fixed_point_rounds_either_way(#[case] instruction: &str, #[case] wish: u64, #[case] expected: &str) {
    check_in(&Setting { wish, ..Setting::default() }, instruction, expected);
}
