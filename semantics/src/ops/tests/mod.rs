//! Tables worked out from the LangRef: an instruction on constants, and the constant that it gives.

mod floats;
mod integers;
mod vectors;

use tv_parser::ir::{self, Attributes, Op, Operand, Type};
use tv_parser::{DataLayout, parse_constant, parse_module};
use tv_term::{Bits, Term, Terms};

use super::{apply, element_width, intrinsic, math_call, scalar_count};
use crate::step::{Choice, Result, Step};
use crate::value::{Scalar, Value};

/// The surroundings of the instruction under test.
#[derive(Default)]
struct Setting<'a> {
    layout: &'a str,
    function_attrs: &'a str,
    /// The value of every choice.
    wish: u64,
}

/// Checks that `instruction` gives the constant `expected`, or is `UB`, `approximate` or `unsupported`.
#[track_caller]
fn check(instruction: &str, expected: &str) {
    check_in(&Setting::default(), instruction, expected);
}

#[track_caller]
fn check_in(setting: &Setting, instruction: &str, expected: &str) {
    let Setting { layout, function_attrs, wish } = *setting;
    let text = format!(
        "target datalayout = \"{layout}\"
         declare i32 @ffs(i32)
         declare i32 @isdigit(i32)
         declare float @floorf(float)
         define void @f() {function_attrs} {{\n%r = {instruction}\nret void\n}}"
    );
    let module = parse_module("case.ll", &text).unwrap();
    let function = module.function("f").unwrap();
    let inst = &function.blocks[0].insts[0];
    let (t, layout) = (Terms::new(), DataLayout::of(&module));
    let mut cx =
        Concrete { t: &t, layout: &layout, attrs: &function.attrs, wish, undefined: false, approximate: false };

    let result = if let Op::Call(call) = &inst.op {
        let args: Vec<Value> = call.args.iter().map(|arg| cx.constant(arg)).collect();
        let name = call.callee_name().unwrap();
        intrinsic(&mut cx, name, call, &args).or_else(|| math_call(&mut cx, name, call, &args)).unwrap()
    } else {
        let operands: Vec<Value> = inst.op.operands().iter().map(|operand| cx.constant(operand)).collect();
        apply(&mut cx, &inst.op, &inst.ty, &operands)
    };
    let show = |value: &Value| {
        let element = |x: &Scalar| if x.poison == Term::TRUE { "poison".into() } else { t.display(x.bits) };
        value.iter().map(element).collect::<Vec<_>>().join(", ")
    };
    let actual = match result {
        Err(_) => "unsupported".into(),
        Ok(_) if cx.undefined => "UB".into(),
        Ok(_) if cx.approximate => "approximate".into(),
        Ok(value) => show(&value),
    };
    match expected {
        "unsupported" | "UB" | "approximate" => assert_eq!(actual, expected),
        _ => assert_eq!(actual, show(&cx.constant(&parse_constant(expected, &inst.ty, &module).unwrap()))),
    }
}

struct Concrete<'t> {
    t: &'t Terms,
    layout: &'t DataLayout,
    attrs: &'t Attributes,
    wish: u64,
    undefined: bool,
    approximate: bool,
}

impl Concrete<'_> {
    fn constant(&mut self, operand: &Operand) -> Value {
        let element = match &operand.value {
            ir::Value::Aggregate(elements) => return elements.iter().flat_map(|part| self.constant(part)).collect(),
            ir::Value::Metadata(_) => return Value::new(),
            ir::Value::Poison | ir::Value::Undef => return self.poison(&operand.ty).unwrap(),
            ir::Value::Splat(element) => self.constant(element)[0].bits,
            ir::Value::Zero => self.t.zero(element_width(&operand.ty).unwrap()),
            ir::Value::Bits(bits) => self.t.int(element_width(&operand.ty).unwrap(), *bits),
            ir::Value::WideBits(bits) => {
                self.t.constant(Bits::from_big(element_width(&operand.ty).unwrap(), (**bits).clone()))
            }
            other => panic!("the tables do not use {other:?}"),
        };
        Value::from_elem(Scalar::new(element), scalar_count(self, &operand.ty).unwrap())
    }
}

impl<'t> Step<'t> for Concrete<'t> {
    fn terms(&self) -> &'t Terms {
        self.t
    }

    fn layout(&self) -> &'t DataLayout {
        self.layout
    }

    fn triple(&self) -> &'t str {
        ""
    }

    fn release(&self) -> tv_parser::ir::Release {
        Default::default()
    }

    fn may_be_rewritten(&self) -> bool {
        false
    }

    fn function_attrs(&self) -> &'t Attributes {
        self.attrs
    }

    fn vscale(&mut self) -> u32 {
        2
    }

    fn ub_if(&mut self, condition: Term, _: &'static str) {
        self.undefined |= condition != Term::FALSE;
    }

    fn poison_when(&mut self, condition: Term, _: &'static str) -> Term {
        condition
    }

    fn choice(&mut self, _: Choice, width: u32, _: Term) -> Term {
        self.t.int(width, self.wish)
    }

    fn approximate(&mut self, condition: Term, _: &'static str) {
        self.approximate |= condition != Term::FALSE;
    }

    fn rounding_mode(&mut self) -> Term {
        self.t.zero(3)
    }

    fn may_raise(&mut self, condition: Term, _: String, _: &tv_parser::ir::Call, _: &[Value]) -> Result<()> {
        self.approximate |= condition != Term::FALSE;
        Ok(())
    }

    fn poison(&mut self, ty: &Type) -> Result<Value> {
        let element = Scalar::new(self.t.zero(element_width(ty)?)).poison_if(self.t, Term::TRUE);
        Ok(Value::from_elem(element, scalar_count(self, ty)?))
    }
}
