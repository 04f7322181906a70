//! Vectors, aggregates and bitcasts. `vscale` is 2.

use rstest::rstest;

use super::{Setting, check, check_in};

#[rstest]
#[case("extractelement <2 x i8> <i8 1, i8 poison>, i32 0", "1")]
#[case("extractelement <2 x i8> <i8 1, i8 2>, i1 true", "2")]
#[case("extractelement <2 x i8> <i8 1, i8 2>, i64 4294967296", "poison")]
#[case("insertelement <2 x i8> poison, i8 5, i8 1", "<i8 poison, i8 5>")]
#[case("insertelement <2 x i8> zeroinitializer, i8 5, i8 2", "poison")]
#[case("insertelement <3 x i8> zeroinitializer, i8 5, i1 false", "<i8 5, i8 0, i8 0>")]
#[case(
    "shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <3 x i32> <i32 1, i32 undef, i32 0>",
    "<i8 2, i8 poison, i8 1>"
)]
#[case("select <2 x i1> <i1 false, i1 poison>, <2 x i8> poison, <2 x i8> <i8 1, i8 2>", "<i8 1, i8 poison>")]
#[case("extractvalue { i8, [2 x i4] } { i8 1, [2 x i4] [i4 2, i4 3] }, 1, 1", "3")]
#[case("insertvalue { [1 x i4], i8 } { [1 x i4] [i4 2], i8 1 }, i8 7, 1", "{ [1 x i4] [i4 2], i8 7 }")]
fn elements(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("bitcast <2 x i8> <i8 1, i8 2> to i16", "e", "513")]
#[case("bitcast <2 x i8> <i8 1, i8 2> to i16", "E", "258")]
#[case("bitcast <4 x i1> <i1 1, i1 0, i1 0, i1 0> to i4", "E", "8")]
#[case("bitcast <2 x i8> <i8 1, i8 poison> to i16", "e", "poison")]
#[case("bitcast <2 x i6> <i6 33, i6 poison> to <3 x i4>", "e", "<i4 1, i4 poison, i4 poison>")]
#[case("bitcast <2 x i6> <i6 33, i6 poison> to <3 x i4>", "E", "<i4 8, i4 poison, i4 poison>")]
fn bitcasts(#[case] instruction: &str, #[case] layout: &str, #[case] expected: &str) {
    check_in(&Setting { layout, ..Setting::default() }, instruction, expected);
}

#[rstest]
#[case("call i8 @llvm.vector.reduce.smax.v3i8(<3 x i8> <i8 -1, i8 5, i8 2>)", "5")]
#[case("call i8 @llvm.vector.reduce.and.v2i8(<2 x i8> <i8 0, i8 poison>)", "poison")]
#[case("call half @llvm.vector.reduce.fadd.v2f16(half 2048.0, <2 x half> splat (half 1.0))", "2048.0")]
#[case("call i8 @llvm.vector.reduce.add.nxv3i8(<vscale x 3 x i8> splat (i8 1))", "6")]
#[case("call i8 @llvm.vscale.i8()", "2")]
#[case("call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> <i8 1, i8 2>)", "<i8 2, i8 1>")]
#[case("call <1 x i8> @llvm.vector.extract.v1i8.v2i8(<2 x i8> <i8 1, i8 2>, i64 1)", "<i8 2>")]
#[case("call <2 x i8> @llvm.vector.extract.v2i8.nxv1i8(<vscale x 1 x i8> zeroinitializer, i64 2)", "poison")]
#[case(
    "call <4 x i2> @llvm.vector.interleave2.v4i2(<2 x i2> zeroinitializer, <2 x i2> splat (i2 1))",
    "<i2 0, i2 1, i2 0, i2 1>"
)]
#[case("call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 254, i8 255)", "<i1 true, i1 false>")]
#[case("call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 255, i8 255)", "zeroinitializer")]
#[case("call i8 @llvm.experimental.cttz.elts.i8.v3i1(<3 x i1> <i1 0, i1 1, i1 1>, i1 false)", "1")]
#[case("call <2 x i64> @llvm.x86.sse2.psrl.q(<2 x i64> splat (i64 8), <2 x i64> <i64 1, i64 poison>)", "splat (i64 4)")]
#[case("call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> splat (i32 -8), i32 99)", "splat (i32 -1)")]
#[case("call i32 @llvm.x86.bmi.pext.32(i32 180, i32 240)", "11")]
fn intrinsics(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}
