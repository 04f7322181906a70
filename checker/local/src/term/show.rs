//! Terms as text, to say where a proof stopped.

use itertools::Itertools;
use tv_parser::ir::{Flags, Value};

use super::{Kind, Term, Terms};

impl Terms {
    /// The term down to `depth`; what lies deeper is given by its number.
    pub fn show(&self, term: Term, depth: u32) -> String {
        let head = self.head(term);
        let name = match head.kind {
            Kind::Int(value) => return (value as i64).to_string(),
            Kind::Symbol(number) => return format!("s{number}"),
            Kind::Param(number) => return format!("arg{number}"),
            Kind::Constant(number) => match &self.operand(number).value {
                Value::Global(name) => return format!("@{name}"),
                _ => return format!("constant{number}"),
            },
            _ if depth == 0 => return format!("#{}", term.0),
            Kind::Binary(op) => op.keyword().to_owned(),
            Kind::Compare(predicate) => predicate.keyword().to_owned(),
            Kind::Cast(op) => format!("{}.{}", op.keyword(), self.spelled(head.ty)),
            Kind::Load => format!("load.{}", self.spelled(head.ty)),
            Kind::Store(..) => "store".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        };
        let flags =
            Flags::KEYWORDS.iter().filter(|(_, flag)| head.flags.has(*flag)).map(|(word, _)| format!(".{word}"));
        let args = self.args(term).iter().map(|&arg| self.show(arg, depth - 1));
        format!("{name}{}({})", flags.format(""), args.format(", "))
    }
}
