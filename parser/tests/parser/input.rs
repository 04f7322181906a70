//! Files as people save them, and the limits.

use rstest::rstest;
use tv_parser::ir::Value;
use tv_parser::{DataLayout, limits, parse_bytes};

use crate::{MACHINE, error, parse};

const CLEAN: &str = "%t = type { i8 }\n\ndefine i8 @f(%t %x) #0 {\n  %r = extractvalue %t %x, 0\n  ret i8 %r\n}\nattributes #0 = { cold }\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(unit).collect()
}

#[rstest]
#[case::crlf(CLEAN.replace('\n', "\r\n").into())]
#[case::old_mac(format!("; comment\n{CLEAN}").replace('\n', "\r").into())]
#[case::mark(format!("\u{feff}{CLEAN}").into())]
#[case::powershell(utf16(&CLEAN.replace('\n', "\r\n"), u16::to_le_bytes))]
#[case::big_endian(utf16(CLEAN, u16::to_be_bytes))]
#[case::no_final_newline(CLEAN.trim_end().into())]
#[case::tabs(CLEAN.replace(' ', "\t").into())]
#[case::web_page(CLEAN.replace(' ', "\u{a0}").into())]
#[case::fence(format!("It's this:\n\n```llvm\n{CLEAN}```\n\nAny ideas?").into())]
#[case::half_a_fence(format!("{CLEAN}```").into())]
#[case::banner(format!("*** IR Dump After GVNPass on f ***\n{CLEAN}").into())]
#[case::file_check(format!("; RUN: opt %s\n; CHECK: %r = type \"{{{{.*}}}}\n{CLEAN}").into())]
#[case::latin1_comment([b"; caf\xe9\n", CLEAN.as_bytes()].concat())]
fn a_saved_file_reads_as_the_clean_one(#[case] bytes: Vec<u8>) {
    assert!(parse_bytes("t.ll", &bytes).unwrap() == parse(CLEAN));
}

#[rstest]
#[case::powershell(utf16(&MACHINE.replace('\n', "\r\n"), u16::to_le_bytes))]
#[case::no_final_newline(MACHINE.trim_end().trim_end_matches("...").trim_end().into())]
#[case::web_page(MACHINE.replace(' ', "\u{a0}").into())]
#[case::tabs(MACHINE.replace("\n    ", "\n\t").into())]
#[case::fence(format!("```yaml\n{MACHINE}```\n").into())]
#[case::lit(format!("# RUN: llc %s\n{MACHINE}").into())]
fn saved_machine_ir_reads_as_the_clean_file(#[case] bytes: Vec<u8>) {
    assert!(parse_bytes("t.mir", &bytes).unwrap() == parse(MACHINE));
}

#[test]
fn a_byte_that_is_not_utf8_stays_that_byte() {
    let module = parse_bytes("t.ll", b"@\"\xe9\" = global [2 x i8] c\"\xe9!\"\n@\"\xe8\" = global i8 0").unwrap();
    assert_eq!(module.globals[0].init.as_ref().unwrap().value, Value::Bytes(b"\xe9!"[..].into()));
    assert_eq!(module.to_string(), "@\"\\E9\" = global [2 x i8] c\"\\E9!\"\n@\"\\E8\" = global i8 0\n");
}

#[test]
fn an_error_inside_a_fence_has_the_line_of_the_file() {
    assert!(error("Look:\n```\ndefine void @f() {\n  oops\n}\n```").starts_with("t.ll:4:3: expected an instruction"));
}

#[rstest]
#[case(b"BC\xc0\xde\x35\x14", "this is LLVM bitcode")]
#[case(b"d\0e\0f\0", "UTF-16 with a byte-order mark")]
fn a_file_that_is_not_text_is_named_for_what_it_is(#[case] bytes: &[u8], #[case] words: &str) {
    assert!(parse_bytes("t.ll", bytes).unwrap_err().message.contains(words));
}

const DEEP: usize = 100_000;

#[rstest]
#[case::integer("@g = external global i65537".into())]
#[case::vector("@g = external global <65537 x i8>".into())]
#[case::array("@g = external global [18446744073709551616 x i8]".into())]
#[case::types(format!("@g = external global {}", "[1 x ".repeat(DEEP)))]
#[case::defined_types(format!("%t = type {}", "{".repeat(DEEP)))]
#[case::function_types(format!("@g = external global {}", "void (".repeat(DEEP)))]
#[case::constants(format!("@g = global i8 {}", "add (i8 ".repeat(DEEP)))]
#[case::metadata(format!("!0 = {}", "!{".repeat(DEEP)))]
#[case::wrapped_metadata(format!("define void @f() {{ call void @f({}", "metadata ".repeat(DEEP)))]
#[case::names_forwards((0..1000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect())]
#[case::names_backwards((0..1000).fold("%t0 = type {}\n".into(), |text, n| format!("{text}%t{} = type {{ %t{n} }}\n", n + 1)))]
#[case::yaml(format!("---\nname: {}{}", "[".repeat(200), "]".repeat(200)))]
fn what_is_past_a_limit_is_refused(#[case] text: String) {
    let message = error(&text);
    assert!(message.contains("limit"), "{message}");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let message = parse_bytes("t.ll", &vec![0; limits::FILE_BYTES + 1]).unwrap_err().to_string();
    assert_eq!(message, "t.ll: this file is larger than the limit of 256 MiB");
}

#[test]
fn types_that_share_their_parts_are_not_written_out() {
    let types: String = (0..50).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n + 1)).collect();
    let text = format!("{types}%t50 = type {{ i8 }}\n@g = global %t0 zeroinitializer");
    let module = parse(&text);
    assert!(module == parse(&text));
    assert_eq!(DataLayout::of(&module).alloc_size(&module.globals[0].ty), 1 << 50);
}
