//! The library API, on parsed and on edited IR.

use std::sync::Arc;

use tv::ir::{Flags, Module, Op};

use crate::sandbox::{RIGHT, UNSUPPORTED, halves};

fn edited(module: &Module, edit: impl FnOnce(&mut Op)) -> Module {
    let mut module = module.clone();
    edit(&mut Arc::make_mut(&mut Arc::make_mut(&mut module.functions[0]).blocks[0].insts[0]).op);
    module
}

#[test]
fn a_report_shows_the_edit_and_not_the_old_text() {
    let src = tv::parse(&halves(RIGHT, "f").0).unwrap();
    let tgt = edited(&src, |op| {
        let Op::Binary { flags, .. } = op else { panic!("a multiplication") };
        *flags = Flags::NSW;
    });
    tv::assert_refines!(tgt, src);
    let report = tv::check(&src, &tgt, &tv::Config::default()).unwrap();
    assert_eq!(report.functions[0].counterexample().unwrap().kind, tv::Failure::Poison);
    assert!(report.to_string().contains("%r = mul nsw i8 %x, 4"), "{report}");
    assert!(report.to_json().contains("\"verdict\":\"refuted\""));
}

#[test]
fn an_ill_formed_edit_is_an_error() {
    let src = tv::parse(&halves(RIGHT, "f").0).unwrap();
    let tgt = edited(&src, |op| op.operands_mut()[0].value = tv::ir::Value::Local(tv::ir::ValueId(1)));
    let error = tv::check(&src, &tgt, &tv::Config::default()).unwrap_err().to_string();
    assert!(error.contains("ill-formed target") && error.contains("%r = mul i8 %r, 4"), "{error}");
}

#[test]
#[should_panic(expected = "unsupported")]
fn no_answer_is_no_pass() {
    let (src, tgt) = halves(UNSUPPORTED, "f");
    tv::assert_refines!(tv::parse(&src).unwrap(), tv::parse(&tgt).unwrap());
}
