//! LLVM 23, and what may come after it.

use rstest::rstest;
use tv_parser::DataLayout;
use tv_parser::ir::{FloatType, Release, Type, Value};

use crate::{GRAMMAR, OLD, parse};

#[rstest]
#[case("f0x3F800000", FloatType::Float, 0x3f80_0000)]
#[case("f0x3FFF0000000000000000000000000001", FloatType::Fp128, 0x3fff << 112 | 1)]
#[case("3.140000e+00", FloatType::Float, 0x4048_f5c3)]
#[case("1.00000005960464477539062500000001", FloatType::Float, 0x3f80_0001)]
#[case("0.1", FloatType::Half, 0x2e66)]
#[case("1.0", FloatType::X86Fp80, 0x3fff_8000_0000_0000_0000)]
#[case("-2.0", FloatType::PpcFp128, 0xc000_0000_0000_0000)]
#[case("0x1.8p1", FloatType::Float, 0x4040_0000)]
#[case("-0x1.p-1074", FloatType::Double, 0x8000_0000_0000_0001)]
#[case("+inf", FloatType::BFloat, 0x7f80)]
#[case("-inf", FloatType::X86Fp80, 0xffff_8000_0000_0000_0000)]
#[case("-qnan", FloatType::Float, 0xffc0_0000)]
#[case("+nan(0x1)", FloatType::Float, 0x7fc0_0001)]
#[case("+snan(0x1)", FloatType::Half, 0x7c01)]
fn a_literal_has_the_bits_that_the_langref_gives_it(#[case] text: &str, #[case] ty: FloatType, #[case] bits: u128) {
    let constant = tv_parser::parse_constant(text, &Type::Float(ty), &parse("")).unwrap();
    assert_eq!(constant.value, Value::wrapped(ty.bits(), &bits.into()));
}

#[rstest]
#[case("@g = global float 0.1")]
#[case("@g = global half f0x3C00")]
#[case("@g = global b8 0")]
#[case("declare void @f() noipa")]
#[case("declare void @f() unheard_of")]
#[case("declare void @f(ptr dead_on_return(1))")]
#[case("declare i8 @llvm.pext.i8(i8, i8)")]
#[case("define half @f() { %r = sitofp ninf i8 1 to half ret half %r }")]
#[case("target datalayout = \"ve\"")]
#[case("declare void @f()\n; llvm-version: 23\n")]
fn newer_syntax_shows_the_release_and_printing_keeps_it(#[case] text: &str) {
    let module = parse(text);
    assert_eq!(module.release, Release::LLVM_23);
    assert_eq!(parse(&module.to_string()).release, Release::LLVM_23);
}

#[test]
fn any_other_text_is_llvm_22() {
    for text in [GRAMMAR, OLD, "@g = global double 0.1", "declare void @f(ptr dead_on_return)"] {
        assert_eq!(parse(text).release, Release::LLVM_22);
    }
}

#[test]
fn an_unknown_attribute_is_kept_with_its_arguments_and_draws_a_warning() {
    let attributes = |text: &str| parse(&format!("declare void @f() {text}")).functions[0].attrs.clone();
    assert_eq!(attributes("soon(1,2)"), attributes("soon( 1 , 2 )"));
    assert_ne!(attributes("soon(1,2)"), attributes("soon(1,3)"));
    let module = parse("declare void @f() #0\nattributes #0 = { nounwnd }");
    let messages: Vec<_> = module.warnings.iter().map(|(_, message)| message.as_str()).collect();
    assert_eq!(messages, ["`nounwnd` is no attribute that tv knows"]);
}

#[test]
fn vectors_may_be_aligned_as_their_elements() {
    let vector = Type::vector(Type::Int(16), 16);
    let aligns = ["", "ve", "ve-v256:64"].map(|text| DataLayout::parse(text).unwrap().abi_align(&vector));
    assert_eq!(aligns, [32, 2, 8]);
}
