//! Tests of the parsers, the verifier, the printer and the edits.

mod edits;
mod errors;
mod input;
mod layout;
mod machine;
mod newer;
mod properties;
mod round_trip;

use tv_parser::ir::Module;

const GRAMMAR: &str = include_str!("inputs/grammar.ll");
const OLD: &str = include_str!("inputs/old.ll");
const NEWER: &str = include_str!("inputs/newer.ll");
const MACHINE: &str = include_str!("inputs/machine.mir");

#[track_caller]
fn parse(text: &str) -> Module {
    tv_parser::parse_module("t.ll", text).unwrap()
}

#[track_caller]
fn error(text: &str) -> String {
    tv_parser::parse_module("t.ll", text).expect_err("this text is ill-formed").to_string()
}
