//! Runs each function of `cases/` that follows a line `; expect: TEXT`, under all choices. Its endings, in words and
//! joined by ` | `, must contain that text. The expectations are worked out from the LangRef.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use rstest::rstest;
use tv_interpreter::{Choices, Closed, Ending, Library, Limits, Machine, Program, Streams};
use tv_parser::ir::Function;

fn endings(program: &Program, function: &Function) -> String {
    let (mut choices, mut all) = (Choices::default(), Vec::new());
    loop {
        let mut machine =
            Machine::new(program, Limits { steps: 2_000_000, memory: 1 << 16, ..Limits::default() }, choices);
        let mut output = Vec::new();
        let streams = Streams { input: &mut &b"12\n"[..], output: &mut output, error: &mut std::io::sink() };
        let ended =
            machine.call(&program.symbol(&function.name).unwrap(), &[], &mut Library::new(streams, &mut Closed));
        let ending = match machine.ending(ended) {
            Ending::Returns(value) => format!("returns {}.", machine.show(&value, &function.ret)),
            Ending::Undefined(fault) => {
                let related = fault.related.iter().map(|remark| &remark.message).join("; ");
                format!("undefined: {} [{related}]", fault.what.message)
            }
            Ending::Aborts(remark) | Ending::Endless(remark) | Ending::Unsupported(remark) => remark.message,
            other => format!("{other:?}"),
        };
        all.push(format!("{}{ending}", String::from_utf8_lossy(&output)));
        choices = machine.into_choices();
        if !choices.advance() {
            return all.iter().unique().join(" | ");
        }
    }
}

#[rstest]
fn case(#[files("tests/cases/*.ll")] path: PathBuf) {
    let text = std::fs::read_to_string(&path).unwrap();
    let module = Arc::new(tv_parser::parse_module("case.ll", &text).unwrap());
    let program = Program::link(std::slice::from_ref(&module), Library::provides).unwrap();
    let expectation = |function: &Function| {
        text[..function.span.start as usize].trim_end().lines().next_back()?.strip_prefix("; expect: ")
    };
    let cases = module.functions.iter().filter_map(|function| Some((function, expectation(function)?))).collect_vec();
    assert_eq!(cases.len(), text.matches("; expect:").count());
    let wrong = cases.into_iter().filter_map(|(function, expected)| {
        let actual = endings(&program, function);
        (!actual.contains(expected)).then(|| format!("@{}: expected `{expected}`, found `{actual}`", function.name))
    });
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
