//! Large constant tables, which are too long for `examples/cases`.

use rstest::rstest;

use crate::sandbox::Sandbox;

/// A source that looks `%i` up in `table` and compares with `value`, and a target that compares `%i` with `index`.
fn pair(table: &str, ty: &str, value: u32, index: u32) -> String {
    format!(
        "{table}\ndefine i1 @src(i64 noundef %i) {{\n  %p = getelementptr inbounds {ty}, ptr @t, i64 %i
  %v = load {ty}, ptr %p\n  %r = icmp eq {ty} %v, {value}\n  ret i1 %r\n}}
define i1 @tgt(i64 noundef %i) {{\n  %r = icmp eq i64 %i, {index}\n  ret i1 %r\n}}\n"
    )
}

#[rstest]
#[case("e", "i32", 0x0102_0304, 1001)]
#[case("E", "i32", 0x0102_0304, 1001)]
#[case("e", "i16", 0x0102, 2003)]
#[case("E", "i16", 0x0102, 2002)]
#[case("e", "i8", 4, 4004)]
#[case("E", "i8", 4, 4007)]
fn a_lookup_is_exact(#[case] order: &str, #[case] ty: &str, #[case] value: u32, #[case] index: u32) {
    let entries: Vec<_> =
        (0..1100).map(|at| format!("i32 {}", if at == 1001 { 0x0102_0304 } else { at % 3 })).collect();
    let table = format!("target datalayout = \"{order}\"\n@t = constant [1100 x i32] [{}]", entries.join(", "));
    let (right, wrong) = (pair(&table, ty, value, index), pair(&table, ty, value, index + 1));
    let sandbox = Sandbox::with(&[("right.ll", &right), ("wrong.ll", &wrong)]);
    sandbox.shell("tv right.ll --timeout 60").exits(0).prints("proved");
    sandbox.shell("tv wrong.ll --timeout 60").exits(1);
}

#[test]
fn a_lookup_takes_little_more_memory_than_its_table() {
    let bytes: String = (0..400_000u32).map(|at| format!("\\{:02X}", at.wrapping_mul(2_654_435_761) >> 24)).collect();
    let function = |name, doubled| {
        format!(
            "define i8 @{name}(i64 noundef %i) {{\n  %p = getelementptr inbounds i8, ptr @t, i64 %i
  %v = load i8, ptr %p\n  %r = {doubled}\n  ret i8 %r\n}}\n"
        )
    };
    let functions = function("src", "mul i8 %v, 2") + &function("tgt", "shl i8 %v, 1");
    let sandbox = Sandbox::with(&[("p.ll", &format!("@t = constant [400000 x i8] c\"{bytes}\"\n{functions}"))]);
    sandbox.shell("tv p.ll --max-memory 80M --timeout 60").exits(0).prints("proved");
}
