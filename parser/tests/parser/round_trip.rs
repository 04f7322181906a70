//! What is printed parses to the same IR, and means the same to LLVM.

use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect_file;
use rstest::rstest;
use tv_parser::ir::{FloatType, Type, Value};

use crate::{GRAMMAR, NEWER, OLD, parse};

#[rstest]
#[case(GRAMMAR, "grammar")]
#[case(OLD, "old")]
#[case(NEWER, "newer")]
fn printing_then_parsing_gives_the_same_ir(#[case] text: &str, #[case] name: &str) {
    let module = parse(text);
    let printed = module.to_string();
    expect_file![format!("inputs/{name}.printed.ll")].assert_eq(&printed);
    assert!(parse(&printed) == module);
}

/// The module as `opt` prints it, or `None` if there is no `opt-22`.
fn through_opt(text: &str) -> Option<String> {
    let mut command = Command::new("opt-22");
    let mut opt = command.args(["-S", "-strip-debug"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    opt.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = opt.wait_with_output().unwrap();
    assert!(output.status.success(), "opt rejects\n{text}");
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn llvm_reads_the_printed_text_as_it_reads_the_original() {
    let text = GRAMMAR.replace("$group = comdat any", "").replace(", comdat($group)", "");
    // LLVM puts implied declarations in another order.
    let text = text + "declare i32 @llvm.umax.i32(i32, i32) declare void @llvm.assume(i1)";
    let text = text.replace("@llvm.umax(", "@llvm.umax.i32(");
    let Some(expected) = through_opt(&text) else { return eprintln!("skipped: opt-22 is not installed") };
    assert_eq!(through_opt(&parse(&text).to_string()).unwrap(), expected);
    through_opt(&parse(&text).extract("debugged").to_string());
}

#[test]
fn extraction_keeps_what_is_referred_to() {
    let module = parse(GRAMMAR).extract("jumps");
    let functions: Vec<&str> = module.functions.iter().map(|function| &*function.name).collect();
    assert_eq!(functions, ["personality", "resolve", "jumps"]);
    assert_eq!(module.globals.iter().map(|global| &*global.name).collect::<Vec<_>>(), ["ints"]);
    assert_eq!(module.metadata.keys().collect::<Vec<_>>(), [&2]);
    tv_parser::verify(&module).unwrap();
}

#[rstest]
#[case("-1", Type::Int(8), 0xff)]
#[case("i8 300", Type::Int(8), 44)]
#[case("s0xF", Type::Int(8), 0xff)]
#[case("18446744073709551615", Type::Int(64), u64::MAX)]
#[case("1.5", Type::Float(FloatType::Half), 0x3e00)]
#[case("-0.0", Type::Float(FloatType::Float), 0x8000_0000)]
#[case("0x36A0000000000000", Type::Float(FloatType::Float), 1)]
#[case("0xFFF0000020000000", Type::Float(FloatType::Float), 0xff80_0001)]
fn a_literal_has_the_bits_that_llvm_gives_it(#[case] text: &str, #[case] ty: Type, #[case] bits: u64) {
    assert_eq!(tv_parser::parse_constant(text, &ty, &parse("")).unwrap().value, Value::Bits(bits));
}

#[test]
fn a_quad_is_written_low_word_first() {
    let one =
        tv_parser::parse_constant("0xL00000000000000003FFF000000000000", &Type::Float(FloatType::Fp128), &parse(""));
    assert_eq!(one.unwrap().value, Value::WideBits(std::sync::Arc::new((0x3fff_u128 << 112).into())));
}

#[test]
fn a_definition_in_a_comment_or_string_is_none() {
    let text = "declare void @f(%t) #0\n; attributes #0 = { cold }\n/* %t = type i1 */\nmodule asm \"\n%t = type i2\"\n\
                %t = type i3 attributes #0 = { hot }";
    assert_eq!(parse(text).functions[0].to_string(), "declare void @f(i3) hot\n");
}

#[test]
fn the_alignment_in_a_group_is_the_function_s() {
    let grouped = parse("declare void @f() #0 align 4\nattributes #0 = { nounwind align=16 }");
    assert_eq!(grouped.to_string(), parse("declare void @f() nounwind align 16").to_string());
}
