//! Floating-point instructions and intrinsics.

use rstest::rstest;

use super::{Setting, check, check_in};

#[rstest]
#[case("fadd float 1.5, 2.25", "3.75")]
#[case("fsub float 0.0, 0.0", "0.0")]
#[case("frem double -7.0, 4.0", "-3.0")]
#[case("fdiv half 1.0, -0.0", "0xHFC00")]
#[case("fdiv ninf half 1.0, 0.0", "poison")]
#[case("fdiv nnan half 0.0, 0.0", "poison")]
#[case("fdiv ninf half 1.0, 0xH7C00", "poison")]
#[case("fneg half 0xH7C01", "0xHFC01")]
#[case("fneg x86_fp80 0xK3FFF8000000000000000", "0xKBFFF8000000000000000")]
#[case("fadd x86_fp80 0xK3FFF8000000000000000, 0xK3FFF8000000000000000", "approximate")]
#[case("fadd reassoc float 1.0, 1000.0", "approximate")]
#[case("fadd reassoc float 1.0, 2.0", "3.0")]
#[case("select nnan i1 true, half 1.0, half 0xH7E00", "1.0")]
#[case("select nnan i1 false, half 1.0, half 0xH7E00", "poison")]
#[case("fcmp oeq half 0.0, -0.0", "true")]
#[case("fcmp olt half -0.0, 0.0", "false")]
#[case("fcmp olt half -2.0, -1.0", "true")]
#[case("fcmp oge half 0xH7E00, 1.0", "false")]
#[case("fcmp uge half 0xH7E00, 1.0", "true")]
#[case("fcmp one half 0xH7E00, 1.0", "false")]
#[case("fcmp ninf true half 0xH7C00, 1.0", "poison")]
fn instructions(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("fptosi float -128.75 to i8", "-128")]
#[case("fptosi float -129.0 to i8", "poison")]
#[case("fptosi float 127.5 to i8", "127")]
#[case("fptosi float 128.0 to i8", "poison")]
#[case("fptosi float -2147483648.0 to i32", "-2147483648")]
#[case("fptosi float -2147483904.0 to i32", "poison")]
#[case("fptosi float -1.5 to i1", "true")]
#[case("fptosi float 1.0 to i1", "poison")]
#[case("fptosi half 0xHFC00 to i32", "poison")]
#[case("fptosi half 0xHFBFF to i32", "-65504")]
#[case("fptoui float -0.75 to i8", "0")]
#[case("fptoui float -1.0 to i8", "poison")]
#[case("fptoui half 0xH7E00 to i64", "poison")]
#[case("uitofp i32 65520 to half", "0xH7C00")]
#[case("uitofp nneg i8 -1 to half", "poison")]
#[case("sitofp i1 true to float", "-1.0")]
#[case("fptrunc ninf float 65536.0 to half", "poison")]
#[case("call i8 @llvm.fptosi.sat.i8.f32(float -130.0)", "-128")]
#[case("call i8 @llvm.fptoui.sat.i8.f16(half 0xH7E00)", "0")]
#[case("call i32 @llvm.lround.i32.f32(float -2.5)", "-3")]
#[case("call i32 @llvm.lrint.i32.f32(float -2.5)", "-2")]
#[case(r#"call half @llvm.fptrunc.round.f16.f32(float 2049.0, metadata !"round.upward")"#, "2050.0")]
fn conversions(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("call half @llvm.copysign.f16(half 0xH7C01, half -1.0)", "0xHFC01")]
#[case("call half @llvm.minnum.f16(half 0xH7E00, half 1.0)", "1.0")]
#[case("call half @llvm.minimum.f16(half 0xH7E00, half 1.0)", "0xH7E00")]
#[case("call half @llvm.minimum.f16(half 0.0, half -0.0)", "-0.0")]
#[case("call half @llvm.maximumnum.f16(half 0xH7C01, half 1.0)", "1.0")]
#[case("call float @llvm.round.f32(float 2.5)", "3.0")]
#[case("call float @llvm.roundeven.f32(float 2.5)", "2.0")]
#[case("call float @llvm.ceil.f32(float -0.5)", "-0.0")]
#[case("call float @floorf(float -0.5)", "-1.0")]
#[case("call float @llvm.sqrt.f32(float -0.0)", "-0.0")]
#[case("call float @llvm.sin.f32(float 1.0)", "approximate")]
#[case("call half @llvm.ldexp.f16.i32(half 0xH0001, i32 39)", "32768.0")]
#[case("call half @llvm.ldexp.f16.i32(half 3.0, i32 -25)", "0xH0002")]
#[case("call half @llvm.ldexp.f16.i32(half 0xH0001, i32 2147483647)", "0xH7C00")]
#[case("call { half, i32 } @llvm.frexp.f16.i32(half -12.0)", "{ half -0.75, i32 4 }")]
#[case("call { half, i32 } @llvm.frexp.f16.i32(half 0xH0003)", "{ half 0.75, i32 -22 }")]
#[case("call { half, half } @llvm.modf.f16(half -2.0)", "{ half -0.0, half -2.0 }")]
#[case("call i1 @llvm.is.fpclass.f16(half 0xH8001, i32 16)", "true")]
#[case("call i1 @llvm.is.fpclass.f16(half 0xH8001, i32 1007)", "false")]
#[case("call i1 @llvm.is.fpclass.f16(half 0xH7C01, i32 1)", "true")]
#[case("call i1 @llvm.is.fpclass.f80(x86_fp80 0xK7FFF8000000000000000, i32 512)", "true")]
fn intrinsics(#[case] instruction: &str, #[case] expected: &str) {
    check(instruction, expected);
}

#[rstest]
#[case("fdiv half 0.0, 0.0", 0xFE00, "0xHFE00")]
#[case("fdiv half 0.0, 0.0", 0x7E01, "0xH7E00")]
#[case("fadd half 0xH7C05, 1.0", 0xFC05, "0xHFC05")]
#[case("fadd half 0xH7C05, 1.0", 0x7E05, "0xH7E05")]
#[case("fadd half 0xH7E05, 1.0", 0x7C05, "0xH7E00")]
#[case("fadd half 1.0, 1.0", 0x7E00, "2.0")]
#[case("fptrunc double 0x7FF0040000000000 to half", 0x7C01, "0xH7C01")]
#[case("fptrunc double 0x7FF0000000000001 to half", 0x7C00, "0xH7E00")]
#[case("call half @llvm.canonicalize.f16(half 0xH7C05)", 0x7C05, "0xH7E00")]
#[case("call half @llvm.minnum.f16(half 0xH7C01, half 1.0)", 0x7E00, "0xH7E00")]
#[case("call half @llvm.minnum.f16(half 0xH7E01, half 1.0)", 0x7E00, "1.0")]
#[case("fadd half 0.0, 0.0", 0x8000, "0.0")]
#[case("fadd nsz half 0.0, 0.0", 0x8000, "-0.0")]
#[case("fdiv nsz half 1.0, 0.0", 0x8000, "0xHFC00")]
#[case("call half @llvm.fmuladd.f16(half 63.0, half 65.0, half -4096.0)", 0, "0.0")]
#[case("call half @llvm.fmuladd.f16(half 63.0, half 65.0, half -4096.0)", 0xBC00, "-1.0")]
fn a_wish_is_granted_only_if_allowed(#[case] instruction: &str, #[case] wish: u64, #[case] expected: &str) {
    check_in(&Setting { wish, ..Setting::default() }, instruction, expected);
}

#[rstest]
#[case("fmul half 0xH8400, 0.5", "ieee", "0xH8200")]
#[case("fmul half 0xH8400, 0.5", "preserve-sign,ieee", "-0.0")]
#[case("fmul half 0xH8400, 0.5", "positive-zero", "0.0")]
#[case("fmul half 0xH0001, 2.0", "ieee,preserve-sign", "approximate")]
#[case("fneg half 0xH0001", "preserve-sign", "0xH8001")]
fn denormal_modes(#[case] instruction: &str, #[case] mode: &str, #[case] expected: &str) {
    let function_attrs = &format!(r#""denormal-fp-math"="{mode}""#);
    check_in(&Setting { function_attrs, ..Setting::default() }, instruction, expected);
}
