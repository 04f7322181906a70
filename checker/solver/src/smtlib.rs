//! Queries as standard SMT-LIB text, and models read back from it.
//!
//! A one-bit term has the sort `Bool`, and a symbol always a bit-vector sort. Term number N is bound to `tN`, and a
//! floating-point result also to `fN`. Symbols start with `$`, so no name of the user's can clash with anything.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use tv_term::{Bits, FloatFormat, FloatOp, Model, Op, Rounding, Symbol, Term, Terms};

/// A script that is satisfiable if some goal can hold together with every assumption.
pub fn smt_lib(terms: &Terms, assumptions: &[Term], goals: &[Term]) -> String {
    Script::new(terms, assumptions, goals).assertions() + "(check-sat)\n"
}

pub struct Script<'a> {
    terms: &'a Terms,
    assumptions: &'a [Term],
    goals: &'a [Term],
    /// Every subterm, children first.
    order: Vec<Term>,
}

impl<'a> Script<'a> {
    pub fn new(terms: &'a Terms, assumptions: &'a [Term], goals: &'a [Term]) -> Self {
        Script { terms, assumptions, goals, order: terms.reachable(&[assumptions, goals].concat(), |_| true) }
    }

    /// Everything up to `(check-sat)`.
    pub fn assertions(&self) -> String {
        let mut declarations = String::new();
        let mut symbols = BTreeMap::new();
        let mut facts: Vec<String> = self.assumptions.iter().map(|&term| self.name(term)).collect();
        // One `let` for each level of the graph keeps the nesting as shallow as it can be.
        let mut levels: Vec<String> = Vec::new();
        let mut level_of = FxHashMap::default();
        let (mut has_floats, mut has_functions) = (false, false);
        for &term in &self.order {
            let (op, args, width) = (self.terms.op(term), self.terms.children(term), self.terms.width(term));
            if op == Op::Const {
                continue;
            }
            let id = term.index();
            let binding = match op {
                Op::Apply(symbol) => {
                    let operands = args.iter().map(|&arg| self.vector(arg)).join(" ");
                    let mut value = self.symbol_name(symbol);
                    if !args.is_empty() {
                        has_functions = true;
                        let _ = writeln!(declarations, "(declare-const a{id} (_ BitVec {width}))");
                        facts.push(format!("(= a{id} ({value} {operands}))"));
                        value = format!("a{id}");
                    }
                    symbols.entry(symbol).or_insert(args.clone());
                    format!("(t{id} {})", from_vector(width, value))
                }
                Op::Float(op, format, rounding) => {
                    // The standard has no function from floats to bits, so the bits are defined by their inverse.
                    let _ = writeln!(declarations, "(declare-const t{id} (_ BitVec {width}))");
                    let (nan, to_fp) = (literal(&format.nan()), to_fp(format));
                    facts.push(format!("(ite (fp.isNaN f{id}) (= t{id} {nan}) (= ({to_fp} t{id}) f{id}))"));
                    format!("(f{id} {})", self.float_expression(op, format, rounding, &args))
                }
                _ => format!("(t{id} {})", self.expression(op, width, &args)),
            };
            has_floats |= matches!(op, Op::Float(..) | Op::FloatToSigned(_) | Op::FloatToUnsigned(_));
            let level = args.iter().filter_map(|arg| level_of.get(arg)).max().map_or(0, |below| below + 1);
            level_of.insert(term, level);
            if level == levels.len() {
                levels.push(String::new());
            }
            let _ = write!(levels[level], "\n  {binding}");
        }
        let logic = match (has_floats, has_functions) {
            (false, false) => "QF_BV",
            (false, true) => "QF_UFBV",
            (true, false) => "QF_BVFP",
            (true, true) => "ALL",
        };
        let mut text = format!("(set-logic {logic})\n");
        for (symbol, args) in symbols {
            let domain = args.iter().map(|&arg| format!("(_ BitVec {})", self.terms.width(arg))).join(" ");
            let range = self.terms.symbol_info(symbol).width;
            let _ = writeln!(text, "(declare-fun {} ({domain}) (_ BitVec {range}))", self.symbol_name(symbol));
        }
        text += &declarations;
        text += "(assert";
        for bindings in &levels {
            let _ = write!(text, "\n(let ({bindings})");
        }
        let goals = self.goals.iter().map(|&goal| self.name(goal)).pad_using(2, |_| "false".into()).join(" ");
        let facts = facts.into_iter().pad_using(1, |_| "true".into()).join("\n  ");
        let _ = writeln!(text, "\n(and\n  {facts}\n  (or {goals})){})", ")".repeat(levels.len()));
        text
    }

    /// The command whose answer [`Script::model`] reads. It is empty if there are no symbols.
    pub fn value_request(&self) -> String {
        let mut names = self.order.iter().filter_map(|&term| {
            let (symbol, args) = self.terms.as_apply(term)?;
            Some(if args.is_empty() { self.symbol_name(symbol) } else { format!("a{}", term.index()) })
        });
        let names = names.join(" ");
        if names.is_empty() { names } else { format!("(get-value ({names}))") }
    }

    pub fn model(&self, answer: &str) -> Option<Model> {
        let mut numbers = answer.split('#').skip(1).map(|rest| {
            let digits = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
            BigUint::parse_bytes(digits.as_bytes().get(1..)?, if digits.starts_with('x') { 16 } else { 2 })
        });
        let mut model = Model::default();
        let mut values: FxHashMap<Term, Bits> = FxHashMap::default();
        for &term in &self.order {
            let args = self.terms.children(term).iter().map(|arg| values[arg].clone()).collect_vec();
            let value = match self.terms.op(term) {
                Op::Const => self.terms.as_const(term)?,
                Op::Apply(symbol) => {
                    let info = self.terms.symbol_info(symbol);
                    let value = Bits::from_big(info.width, numbers.next()??);
                    model.set(&info.name, &args, value.clone());
                    value
                }
                op => op.fold(self.terms.width(term), &args),
            };
            values.insert(term, value);
        }
        Some(model)
    }

    fn symbol_name(&self, symbol: Symbol) -> String {
        let mut text = String::from("|$");
        for byte in self.terms.symbol_info(symbol).name.bytes() {
            if byte.is_ascii_graphic() && !b"|\\#~".contains(&byte) {
                text.push(byte.into());
            } else {
                let _ = write!(text, "~{byte:02x}");
            }
        }
        text + "|"
    }

    /// A term in its own sort.
    fn name(&self, term: Term) -> String {
        match term {
            Term::FALSE => "false".into(),
            Term::TRUE => "true".into(),
            _ => self.terms.as_const(term).map_or_else(|| format!("t{}", term.index()), |value| literal(&value)),
        }
    }

    fn vector(&self, term: Term) -> String {
        if self.terms.width(term) == 1 { format!("(ite {} #b1 #b0)", self.name(term)) } else { self.name(term) }
    }

    fn float(&self, format: FloatFormat, term: Term) -> String {
        let is_sign_bit = |mask| self.terms.as_const(mask) == Some(Bits::signed_min(format.bits()));
        match (self.terms.op(term), &self.terms.children(term)[..]) {
            (Op::Float(_, own, _), _) if own == format => format!("f{}", term.index()),
            (Op::Xor, &[mask, inner]) if is_sign_bit(mask) => {
                format!("(fp.neg ({} {}))", to_fp(format), self.name(inner))
            }
            _ => format!("({} {})", to_fp(format), self.name(term)),
        }
    }

    fn expression(&self, op: Op, width: u32, args: &[Term]) -> String {
        let native = |head: &str| format!("({head} {})", args.iter().map(|&arg| self.name(arg)).join(" "));
        let vectors = args.iter().map(|&arg| self.vector(arg)).collect_vec();
        let (a, b, from) = (&vectors[0], &vectors[vectors.len() - 1], self.terms.width(args[0]));
        let chain = |head: &str| from_vector(width, nest(head, vectors.clone()));
        let overflows = |head: &str, extend: &str| {
            let wide = |operand: &str| format!("((_ {extend} {from}) {operand})");
            format!("(distinct ({head} {} {}) {})", wide(a), wide(b), wide(&format!("({head} {a} {b})")))
        };
        let first_set = |positions: &mut dyn Iterator<Item = u32>| {
            let tests = positions
                .enumerate()
                .map(|(count, at)| format!("(ite (= ((_ extract {at} {at}) {a}) #b1) (_ bv{count} {width}) "))
                .join("");
            from_vector(width, format!("{tests}(_ bv{width} {width}){}", ")".repeat(width as usize)))
        };
        match op {
            Op::Not if width == 1 => native("not"),
            Op::And if width == 1 => native("and"),
            Op::Or if width == 1 => native("or"),
            Op::Xor if width == 1 => native("xor"),
            Op::Not => native("bvnot"),
            Op::Eq => native("="),
            Op::Ite => native("ite"),
            Op::And => chain("bvand"),
            Op::Or => chain("bvor"),
            Op::Xor => chain("bvxor"),
            Op::Add => chain("bvadd"),
            Op::Mul => chain("bvmul"),
            Op::Concat => chain("concat"),
            Op::UDiv => chain("bvudiv"),
            Op::SDiv => chain("bvsdiv"),
            Op::URem => chain("bvurem"),
            Op::SRem => chain("bvsrem"),
            Op::Shl => chain("bvshl"),
            Op::LShr => chain("bvlshr"),
            Op::AShr => chain("bvashr"),
            Op::Ult => format!("(bvult {a} {b})"),
            Op::Slt => format!("(bvslt {a} {b})"),
            Op::Extract(low) => from_vector(width, format!("((_ extract {} {low}) {a})", low + width - 1)),
            Op::SExt => format!("((_ sign_extend {}) {a})", width - from),
            Op::SAddOverflows => overflows("bvadd", "sign_extend"),
            Op::SSubOverflows => overflows("bvsub", "sign_extend"),
            Op::UMulOverflows => overflows("bvmul", "zero_extend"),
            Op::SMulOverflows => overflows("bvmul", "sign_extend"),
            Op::Ctpop => {
                let padding = width.ilog2();
                let bits = (0..width).map(|at| format!("((_ zero_extend {padding}) ((_ extract {at} {at}) {a}))"));
                from_vector(
                    width,
                    format!("((_ zero_extend {}) {})", width - padding - 1, nest("bvadd", bits.collect())),
                )
            }
            Op::Ctlz => first_set(&mut (0..width).rev()),
            Op::Cttz => first_set(&mut (0..width)),
            Op::FloatToSigned(format) => {
                let limit = power_of_two(format, width - 1);
                self.float_to_int(format, args[0], width, "fp.to_sbv", &format!("(fp.neg {limit})"), &limit)
            }
            Op::FloatToUnsigned(format) => {
                let zero = format!("({} (_ bv0 {}))", to_fp(format), format.bits());
                self.float_to_int(format, args[0], width, "fp.to_ubv", &zero, &power_of_two(format, width))
            }
            Op::Const | Op::Apply(_) | Op::Float(..) => unreachable!("{op:?} is written by the caller"),
        }
    }

    fn float_to_int(&self, format: FloatFormat, arg: Term, width: u32, head: &str, min: &str, limit: &str) -> String {
        let fits = format!("(and (not (fp.isInfinite r)) (fp.leq {min} r) (fp.lt r {limit}))");
        let value = format!("(ite {fits} ((_ {head} {width}) RTZ r) (_ bv0 {width}))");
        from_vector(width, format!("(let ((r (fp.roundToIntegral RTZ {}))) {value})", self.float(format, arg)))
    }

    fn float_expression(&self, op: FloatOp, format: FloatFormat, rounding: Rounding, args: &[Term]) -> String {
        let mode = match rounding {
            Rounding::NearestEven => "RNE",
            Rounding::NearestAway => "RNA",
            Rounding::Up => "RTP",
            Rounding::Down => "RTN",
            Rounding::TowardZero => "RTZ",
        };
        let rounded = |head| format!("({head} {mode} {})", args.iter().map(|&arg| self.float(format, arg)).join(" "));
        match op {
            FloatOp::Add => rounded("fp.add"),
            FloatOp::Sub => rounded("fp.sub"),
            FloatOp::Mul => rounded("fp.mul"),
            FloatOp::Div => rounded("fp.div"),
            FloatOp::Fma => rounded("fp.fma"),
            FloatOp::Sqrt => rounded("fp.sqrt"),
            FloatOp::RoundToIntegral => rounded("fp.roundToIntegral"),
            // `fp.rem` rounds the quotient to nearest, and `fmod` toward zero.
            FloatOp::Rem => format!(
                "(let ((x {}) (y (fp.abs {}))) (let ((r (fp.rem (fp.abs x) y))) \
                 (let ((m (fp.abs (ite (and (fp.isNegative r) (not (fp.isZero r))) (fp.add RNE r y) r)))) \
                 (ite (fp.isNegative x) (fp.neg m) m))))",
                self.float(format, args[0]),
                self.float(format, args[1]),
            ),
            FloatOp::Convert(from) => format!("({} {mode} {})", to_fp(format), self.float(from, args[0])),
            // Some solvers mishandle a one-bit operand here.
            FloatOp::FromSigned => format!("({} {mode} ((_ sign_extend 1) {}))", to_fp(format), self.vector(args[0])),
            FloatOp::FromUnsigned => format!("({} {mode} ((_ zero_extend 1) {}))", to_fp(format), self.vector(args[0])),
        }
    }
}

fn literal(value: &Bits) -> String {
    match value.to_u128() {
        Some(small) => format!("(_ bv{small} {})", value.width()),
        None => format!("(_ bv{} {})", value.to_big(), value.width()),
    }
}

fn from_vector(width: u32, expression: String) -> String {
    if width == 1 { format!("(= {expression} #b1)") } else { expression }
}

/// Applies an associative operator two operands at a time.
fn nest(head: &str, operands: Vec<String>) -> String {
    operands.into_iter().tree_reduce(|a, b| format!("({head} {a} {b})")).unwrap_or_default()
}

fn to_fp(format: FloatFormat) -> String {
    format!("(_ to_fp {} {})", format.exponent_bits(), format.fraction_bits() + 1)
}

/// Infinity, if the format does not reach that far.
fn power_of_two(format: FloatFormat, exponent: u32) -> String {
    let infinite = (1 << format.exponent_bits()) - 1;
    let biased = (infinite / 2 + u64::from(exponent)).min(infinite);
    format!("({} {})", to_fp(format), literal(&Bits::new(format.bits(), biased).shl(format.fraction_bits())))
}
