//! A query as arithmetic over the integers, where products and quotients are no harder for being wide.
//!
//! Each term becomes an integer that is congruent to it modulo `2^width`, with bounds. Only a comparison or a division
//! needs the unsigned or signed value itself, and where the bounds show that nothing wraps, that is the same integer.
//!
//! A product of two unknowns is a variable of its own. [`Encoding::linear`] holds the laws of order that relate such
//! products to each other, which is enough for most folds and is decidable; [`Encoding::exact`] adds what they are.
//! An operator that has no arithmetic meaning, such as `ctpop`, may give any value. So "unsatisfiable" carries over to
//! the query, and a model has to be evaluated first.

use std::fmt::Write;

use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use tv_term::{Op, Term, Terms};

/// Limits on the queries that are worth the attempt.
const MAX_TERMS: usize = 400;
const MAX_PRODUCTS: usize = 16;
const MAX_WIDTH: u32 = 512;
/// Circuits are better below this width.
const MIN_WIDTH: u32 = 9;

/// SMT-LIB commands.
pub struct Encoding {
    pub linear: String,
    /// Further assertions.
    pub exact: String,
    /// Asks for the value of each application of a symbol, oldest first, as a bit-vector.
    pub value_request: String,
}

/// `None` unless the query is small and has a wide product or quotient.
pub fn encode(t: &Terms, facts: &[Term], goal: Term) -> Option<Encoding> {
    let roots = [facts, &[goal]].concat();
    let order = t.reachable(&roots, |_| true);
    let is_out_of_reach = |&term: &Term| t.width(term) > MAX_WIDTH || matches!(t.op(term), Op::Float(..));
    if order.len() > MAX_TERMS || order.iter().any(is_out_of_reach) || !order.iter().any(|&term| is_hard(t, term)) {
        return None;
    }
    let lean = |&term: &Term| match t.op(term) {
        Op::SDiv | Op::SRem | Op::SMulOverflows => 4,
        Op::UDiv | Op::URem | Op::UMulOverflows => -4,
        Op::SExt | Op::AShr | Op::SAddOverflows | Op::SSubOverflows => 1,
        _ => 0,
    };
    let usual = if order.iter().map(lean).sum::<i32>() > 0 { Sign::Signed } else { Sign::Unsigned };
    let mut encoder = Encoder {
        t,
        usual,
        problem: Problem::default(),
        values: Default::default(),
        divisions: Default::default(),
        conditions: Default::default(),
        powers: Default::default(),
    };
    for root in roots {
        let condition = encoder.condition(root);
        encoder.problem.assert(condition);
    }
    let symbols = order.iter().filter(|&&term| matches!(t.op(term), Op::Apply(_)));
    let values = symbols
        .map(|&term| format!("((_ int2bv {}) {})", t.width(term), encoder.value(term, Sign::Unsigned)))
        .join(" ");
    let (linear, exact) = encoder.problem.finish()?;
    let value_request = if values.is_empty() { values } else { format!("(get-value ({values}))") };
    Some(Encoding { linear, exact, value_request })
}

fn is_hard(t: &Terms, term: Term) -> bool {
    let args = t.children(term);
    args.first().is_some_and(|&arg| t.width(arg) >= MIN_WIDTH)
        && match t.op(term) {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::UMulOverflows | Op::SMulOverflows => true,
            Op::Mul => t.as_const(args[0]).is_none_or(|factor| factor.abs().count_ones() > 3),
            _ => false,
        }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    /// The least and the greatest value of `width` bits.
    fn bounds(self, width: u32) -> (BigInt, BigInt) {
        let least = if self == Sign::Signed { -power(width - 1) } else { BigInt::ZERO };
        (least.clone(), least + power(width) - 1)
    }
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// A numeral or a variable, with inclusive bounds.
#[derive(Clone, PartialEq)]
struct Int {
    text: String,
    low: BigInt,
    high: BigInt,
}

impl Int {
    fn of(value: impl Into<BigInt>) -> Int {
        let value = value.into();
        let text = if value < BigInt::ZERO { format!("(- {})", value.magnitude()) } else { value.to_string() };
        Int { text, low: value.clone(), high: value }
    }

    fn is_constant(&self) -> bool {
        self.low == self.high
    }
}

impl std::fmt::Display for Int {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// Variables and assertions over the integers. It knows nothing of terms.
#[derive(Default)]
struct Problem {
    text: String,
    variables: usize,
    /// Two factors and their product.
    products: Vec<[Int; 3]>,
}

impl Problem {
    fn assert(&mut self, condition: String) {
        let _ = writeln!(self.text, "(assert {condition})");
    }

    fn declare(&mut self, sort: &str) -> String {
        self.variables += 1;
        let _ = writeln!(self.text, "(declare-const n{} {sort})", self.variables);
        format!("n{}", self.variables)
    }

    fn fresh(&mut self, (low, high): (BigInt, BigInt)) -> Int {
        let text = self.declare("Int");
        self.assert(format!("(<= {} {text} {})", Int::of(low.clone()), Int::of(high.clone())));
        Int { text, low, high }
    }

    /// `expression` must lie within the bounds.
    fn define(&mut self, expression: String, (low, high): (BigInt, BigInt)) -> Int {
        if low == high {
            return Int::of(low);
        }
        let text = self.declare("Int");
        self.assert(format!("(= {text} {expression})"));
        Int { text, low, high }
    }

    fn sum(&mut self, a: &Int, b: &Int) -> Int {
        self.define(format!("(+ {a} {b})"), (&a.low + &b.low, &a.high + &b.high))
    }

    fn choice(&mut self, condition: &str, a: &Int, b: &Int) -> Int {
        self.define(
            format!("(ite {condition} {a} {b})"),
            ((&a.low).min(&b.low).clone(), (&a.high).max(&b.high).clone()),
        )
    }

    fn product(&mut self, a: &Int, b: &Int) -> Int {
        let corners = [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high];
        let bounds = corners.into_iter().minmax().into_option().expect("there are corners");
        if a.is_constant() || b.is_constant() {
            return self.define(format!("(* {a} {b})"), bounds);
        }
        if let Some([_, _, known]) = self.products.iter().find(|[x, y, _]| (x, y) == (a, b) || (x, y) == (b, a)) {
            return known.clone();
        }
        let product = self.fresh(bounds);
        self.products.push([a.clone(), b.clone(), product.clone()]);
        product
    }

    /// The number within `bounds`, which span `2^width`, that is congruent to `x`.
    fn wrapped(&mut self, x: &Int, width: u32, bounds: (BigInt, BigInt)) -> Int {
        let turns = |end: &BigInt| (end - &bounds.0) >> width;
        let (first, last) = (turns(&x.low), turns(&x.high));
        let mut after = |turns: &BigInt| self.sum(x, &Int::of(-turns << width));
        if first == last {
            return if first == BigInt::ZERO { x.clone() } else { after(&first) };
        }
        if &last - &first <= BigInt::from(2) {
            let [early, middle, late] = [&first, &(&first + 1), &last].map(after);
            let high = Int::of(bounds.1.clone());
            return self.define(
                format!("(ite (<= {early} {high}) {early} (ite (<= {middle} {high}) {middle} {late}))"),
                bounds,
            );
        }
        let (turns, result) = (self.fresh((first, last)), self.fresh(bounds.clone()));
        self.assert(format!("(= {x} (+ {result} (* {} {turns})))", power(width)));
        self.assert(format!("(or (< {x} {}) (> {x} {}) (= {x} {result}))", Int::of(bounds.0), Int::of(bounds.1)));
        result
    }

    /// The quotient by a positive number, rounded down.
    fn floor(&mut self, x: &Int, divisor: &Int) -> Int {
        let ends = [&x.low, &x.high].map(|end| end >> (divisor.low.bits() - 1));
        let quotient = self.fresh((ends[0].clone().min(BigInt::ZERO), ends[1].clone().max(BigInt::ZERO)));
        let multiple = self.product(&quotient, divisor);
        self.assert(format!("(and (<= {multiple} {x}) (< {x} (+ {multiple} {divisor})))"));
        quotient
    }

    /// The remainder that `quotient` leaves, and the condition that it is `a / b` rounded toward zero.
    fn divides(&mut self, a: &Int, b: &Int, quotient: &Int) -> (String, String) {
        let rest = format!("(- {a} {})", self.product(quotient, b));
        let size = if b.low < BigInt::ZERO { format!("(ite (< {b} 0) (- {b}) {b})") } else { b.to_string() };
        let upward = format!("(and (<= 0 {rest}) (< {rest} {size}))");
        let downward = format!("(and (<= {rest} 0) (< (- {rest}) {size}))");
        (rest, if a.low < BigInt::ZERO { format!("(ite (< {a} 0) {downward} {upward})") } else { upward })
    }

    /// The linear and the exact assertions; `None` if there are too many products.
    fn finish(mut self) -> Option<(String, String)> {
        let products = std::mem::take(&mut self.products);
        if products.len() > MAX_PRODUCTS {
            return None;
        }
        let both_ways = |[a, b, p]: &[Int; 3]| [[a, b, p], [b, a, p]].map(|all| all.map(Int::to_string));
        for (index, product) in products.iter().enumerate() {
            for [factor, a, p] in both_ways(product) {
                for unit in [-1, 0, 1].map(Int::of) {
                    self.assert(monotone(&factor, [&a, &p], [&unit.text, &format!("(* {unit} {factor})")]));
                }
                for [other, b, q] in products[..index].iter().flat_map(both_ways) {
                    self.assert(format!("(=> (= {factor} {other}) {})", monotone(&factor, [&a, &p], [&b, &q])));
                }
            }
        }
        Some((self.text, products.iter().map(|[a, b, p]| format!("(assert (= {p} (* {a} {b})))\n")).join("")))
    }
}

/// What holds of `p = a * f` and `q = b * f`: if `a` and `b` differ, the products differ by at least `f`.
fn monotone(f: &str, [a, p]: [&str; 2], [b, q]: [&str; 2]) -> String {
    let apart = |a, p, b, q| {
        let (step, next) = (format!("(+ {p} {f})"), format!("(= (+ {a} 1) {b})"));
        format!(
            "(=> (< {a} {b}) (and (=> (>= {f} 0) (<= {step} {q})) (=> (<= {f} 0) (>= {step} {q})) (=> {next} (= {step} {q}))))"
        )
    };
    format!("(and (=> (= {a} {b}) (= {p} {q})) {} {})", apart(a, p, b, q), apart(b, q, a, p))
}

struct Encoder<'t> {
    t: &'t Terms,
    /// How a term is read where either way would do.
    usual: Sign,
    problem: Problem,
    /// Without a sign: any congruent integer.
    values: FxHashMap<(Term, Option<Sign>), Int>,
    conditions: FxHashMap<Term, String>,
    /// Quotients and remainders.
    divisions: FxHashMap<(Term, Term, Sign), [Int; 2]>,
    /// For each amount of a shift, two to that power.
    powers: FxHashMap<Term, Int>,
}

impl Encoder<'_> {
    fn condition(&mut self, term: Term) -> String {
        if let Some(known) = self.conditions.get(&term) {
            return known.clone();
        }
        let name = self.problem.declare("Bool");
        if let Some(meaning) = self.meaning_of_condition(term) {
            self.problem.assert(format!("(= {name} {meaning})"));
        }
        self.conditions.insert(term, name.clone());
        name
    }

    fn meaning_of_condition(&mut self, term: Term) -> Option<String> {
        let (t, op, args) = (self.t, self.t.op(term), self.t.children(term));
        let mut connect = |head| format!("({head} {})", args.iter().map(|&arg| self.condition(arg)).join(" "));
        Some(match op {
            Op::Const => (term == Term::TRUE).to_string(),
            Op::Not => connect("not"),
            Op::And | Op::Mul => connect("and"),
            Op::Or => connect("or"),
            Op::Xor | Op::Add => connect("xor"),
            Op::Ite => connect("ite"),
            Op::Eq => self.compare("=", &args, self.usual),
            Op::Ult => self.compare("<", &args, Sign::Unsigned),
            Op::Slt => self.compare("<", &args, Sign::Signed),
            Op::Extract(low) if low + 1 == t.width(args[0]) => format!("(< {} 0)", self.value(args[0], Sign::Signed)),
            Op::Extract(low) => {
                let shifted = self.shifted_down(args[0], low);
                format!("(= {} 1)", self.problem.wrapped(&shifted, 1, Sign::Unsigned.bounds(1)))
            }
            Op::SAddOverflows | Op::SSubOverflows | Op::SMulOverflows | Op::UMulOverflows => {
                self.overflows(op, args[0], args[1])
            }
            _ => return None,
        })
    }

    fn compare(&mut self, relation: &str, args: &[Term], sign: Sign) -> String {
        format!("({relation} {} {})", self.value(args[0], sign), self.value(args[1], sign))
    }

    /// Also states that the wrapped result is the true one where that fits, however the normaliser has written it.
    fn overflows(&mut self, op: Op, a: Term, b: Term) -> String {
        let (t, sign) = (self.t, if op == Op::UMulOverflows { Sign::Unsigned } else { Sign::Signed });
        let (x, y) = (self.value(a, sign), self.value(b, sign));
        let (exact, wrapped) = match op {
            Op::SAddOverflows => (format!("(+ {x} {y})"), t.add(a, b)),
            Op::SSubOverflows => (format!("(- {x} {y})"), t.sub(a, b)),
            _ => (self.problem.product(&x, &y).text, t.mul(a, b)),
        };
        let (least, greatest) = sign.bounds(t.width(a));
        let overflows = format!("(not (<= {} {exact} {}))", Int::of(least), Int::of(greatest));
        let wrapped = self.value(wrapped, sign);
        self.problem.assert(format!("(or {overflows} (= {wrapped} {exact}))"));
        overflows
    }

    /// The number that a term is.
    fn value(&mut self, term: Term, sign: Sign) -> Int {
        if let Some(known) = self.values.get(&(term, Some(sign))) {
            return known.clone();
        }
        let width = self.t.width(term);
        let value = match self.t.as_ite(term) {
            Some((condition, a, b)) => {
                let (condition, a, b) = (self.condition(condition), self.value(a, sign), self.value(b, sign));
                self.problem.choice(&condition, &a, &b)
            }
            None => {
                let congruent = if sign == self.usual { self.congruent(term) } else { self.near(term) };
                self.problem.wrapped(&congruent, width, sign.bounds(width))
            }
        };
        self.values.insert((term, Some(sign)), value.clone());
        value
    }

    /// A congruent integer that has wrapped at most once.
    fn near(&mut self, term: Term) -> Int {
        let congruent = self.congruent(term);
        let is_near = &congruent.high - &congruent.low <= power(self.t.width(term) + 1);
        if is_near { congruent } else { self.value(term, self.usual) }
    }

    fn congruent(&mut self, term: Term) -> Int {
        if let Some(known) = self.values.get(&(term, None)) {
            return known.clone();
        }
        let value = self.meaning_of_number(term);
        self.values.insert((term, None), value.clone());
        value
    }

    fn meaning_of_number(&mut self, term: Term) -> Int {
        let (t, usual) = (self.t, self.usual);
        let (op, args, width) = (t.op(term), t.children(term), t.width(term));
        if let Some(value) = t.as_const(term) {
            return Int::of(value.to_signed_big());
        }
        match op {
            _ if width == 1 => {
                let condition = self.condition(term);
                self.problem.choice(&condition, &Int::of(1), &Int::of(0))
            }
            Op::Add => args.iter().fold(Int::of(0), |sum, &arg| {
                let summand = self.near(arg);
                self.problem.sum(&sum, &summand)
            }),
            Op::Mul => {
                let factor = |arg| if t.is_const(arg) { self.congruent(arg) } else { self.value(arg, usual) };
                let factors = args.iter().copied().map(factor).collect_vec();
                factors.into_iter().reduce(|a, b| self.problem.product(&a, &b)).expect("there are factors")
            }
            Op::Not => {
                let operand = self.near(args[0]);
                self.problem.define(format!("(- (- 1) {operand})"), (-1 - &operand.high, -1 - &operand.low))
            }
            Op::Concat => {
                let top = self.near(args[0]);
                args[1..].iter().fold(top, |high, &part| {
                    let (high, low) =
                        (self.problem.product(&high, &Int::of(power(t.width(part)))), self.value(part, Sign::Unsigned));
                    self.problem.sum(&high, &low)
                })
            }
            Op::Extract(low) => self.shifted_down(args[0], low),
            Op::SExt => self.value(args[0], Sign::Signed),
            Op::Ite => self.value(term, usual),
            Op::UDiv | Op::URem => self.division(args[0], args[1], Sign::Unsigned)[usize::from(op == Op::URem)].clone(),
            Op::SDiv | Op::SRem => self.division(args[0], args[1], Sign::Signed)[usize::from(op == Op::SRem)].clone(),
            Op::Shl => {
                let (operand, scale) = (self.value(args[0], usual), self.scale(args[1]));
                self.problem.product(&operand, &scale)
            }
            Op::LShr | Op::AShr => {
                let operand = self.value(args[0], if op == Op::AShr { Sign::Signed } else { Sign::Unsigned });
                let scale = self.scale(args[1]);
                self.problem.floor(&operand, &scale)
            }
            Op::Xor if args.len() == 2 && args[0] == t.signed_min(width) => {
                let operand = self.near(args[1]);
                self.problem.sum(&operand, &Int::of(power(width - 1)))
            }
            Op::Ctpop | Op::Ctlz | Op::Cttz => self.problem.fresh((BigInt::ZERO, width.into())),
            _ => self.problem.fresh(usual.bounds(width)),
        }
    }

    fn shifted_down(&mut self, term: Term, amount: u32) -> Int {
        let whole = self.value(term, self.usual);
        if amount == 0 { whole } else { self.problem.floor(&whole, &Int::of(power(amount))) }
    }

    /// What a shift by `amount` multiplies or divides by.
    fn scale(&mut self, amount: Term) -> Int {
        if let Some(known) = self.powers.get(&amount) {
            return known.clone();
        }
        let (width, count) = (self.t.width(amount), self.value(amount, Sign::Unsigned));
        let table = (0..width).map(|n| format!("(ite (= {count} {n}) {} ", power(n))).join("");
        let scale = self.problem.fresh((power(0), power(width)));
        self.problem.assert(format!("(= {scale} {table}{}{})", power(width), ")".repeat(width as usize)));
        self.powers.insert(amount, scale.clone());
        scale
    }

    fn division(&mut self, dividend: Term, divisor: Term, sign: Sign) -> [Int; 2] {
        if let Some(known) = self.divisions.get(&(dividend, divisor, sign)) {
            return known.clone();
        }
        let (a, b, width) = (self.value(dividend, sign), self.value(divisor, sign), self.t.width(dividend));
        let (least, greatest) = sign.bounds(width);
        // The least signed number divided by -1 is one too large.
        let may_overflow = sign == Sign::Signed && b.low < BigInt::ZERO;
        let quotient = self.problem.fresh((least.clone(), &greatest + i32::from(may_overflow)));
        let (rest, is_quotient) = self.problem.divides(&a, &b, &quotient);
        let by_zero = if sign == Sign::Signed { format!("(ite (< {a} 0) 1 (- 1))") } else { greatest.to_string() };
        self.problem.assert(format!("(ite (= {b} 0) (= {quotient} {by_zero}) {is_quotient})"));

        // Dividing twice is dividing by the product.
        if let Some([x, y]) = self.t.as_op(if sign == Sign::Signed { Op::SDiv } else { Op::UDiv }, dividend) {
            let [inner, _] = self.division(x, y, sign);
            let (x, y) = (self.value(x, sign), self.value(y, sign));
            let both = self.problem.product(&y, &b);
            let (_, is_quotient) = self.problem.divides(&x, &both, &quotient);
            self.problem.assert(format!("(or (= {y} 0) (= {b} 0) (distinct {a} {inner}) {is_quotient})"));
        }
        let results = [quotient, self.problem.define(rest, (least, greatest))];
        self.divisions.insert((dividend, divisor, sign), results.clone());
        results
    }
}
