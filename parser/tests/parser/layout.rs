//! Sizes and alignments, worked out from the LangRef's section on the data layout.

use rstest::rstest;
use tv_parser::DataLayout;
use tv_parser::ir::Type;

use crate::parse;

fn ty(text: &str) -> Type {
    parse(&format!("@g = external global {text}")).globals[0].ty.clone()
}

#[rstest]
#[case("", "i1", [1, 1, 1, 1])]
#[case("", "i24", [24, 3, 4, 4])]
#[case("", "i64", [64, 8, 8, 4])]
#[case("i64:64", "i72", [72, 9, 16, 8])]
#[case("i64:64-i128:128", "i128", [128, 16, 16, 16])]
#[case("f80:32", "x86_fp80", [80, 10, 12, 4])]
#[case("", "<3 x i32>", [96, 12, 16, 16])]
#[case("", "<9 x i1>", [9, 2, 2, 2])]
#[case("p:32:32-p3:16:16", "<2 x ptr addrspace(3)>", [32, 4, 4, 4])]
#[case("p:32:32", "ptr addrspace(7)", [32, 4, 4, 4])]
#[case("", "{ i8, i32, i8 }", [96, 12, 12, 4])]
#[case("", "<{ i8, i32 }>", [40, 5, 5, 1])]
#[case("a:32", "{ i8 }", [8, 1, 4, 4])]
#[case("", "[3 x i24]", [96, 12, 12, 4])]
#[case("", "[18446744073709551615 x i16]", [u64::MAX, u64::MAX, u64::MAX, 2])]
fn bits_store_size_alloc_size_and_alignment(#[case] layout: &str, #[case] text: &str, #[case] expected: [u64; 4]) {
    let (layout, ty) = (DataLayout::parse(layout).unwrap(), ty(text));
    assert_eq!([layout.bit_size(&ty), layout.store_size(&ty), layout.alloc_size(&ty), layout.abi_align(&ty)], expected);
}

#[test]
fn fields_are_padded_to_their_alignment() {
    let Type::Struct(fields) = ty("{ i8, i64, i16 }") else { unreachable!() };
    let layout = DataLayout::parse("i64:64").unwrap();
    assert_eq!([0, 1, 2].map(|index| layout.field_offset(&fields, index)), [0, 8, 16]);
}

#[test]
fn address_spaces() {
    let layout = DataLayout::parse("E-p7:160:256:256:32-A5-P1-ni:7:8").unwrap();
    assert_eq!((layout.pointer_bits(7), layout.index_bits(7), layout.index_bits(1)), (160, 32, 64));
    assert_eq!((layout.alloca_space(), layout.program_space()), (5, 1));
    assert!(layout.big_endian() && layout.non_integral(8) && !layout.non_integral(0));
}
