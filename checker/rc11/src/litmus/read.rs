//! Parses litmus tests: `int` variables and registers, C11's explicit atomics, `if`, and an `exists` conjunction.

use super::run::{Expr, Litmus, Operator, Statement, Subject};
use super::{COMPARE_EXCHANGE, ORDERS, UPDATES};
use crate::action::Order;

const MAX_DEPTH: usize = 200;
const OPERATORS: [&[(&str, Operator)]; 2] = [
    &[("==", |a, b| (a == b).into()), ("!=", |a, b| (a != b).into())],
    &[("+", i32::wrapping_add), ("-", i32::wrapping_sub)],
];

type Result<T> = std::result::Result<T, String>;

impl std::str::FromStr for Litmus {
    type Err = String;

    fn from_str(text: &str) -> Result<Litmus> {
        let (header, _) = text.split_once('\n').unwrap_or((text, ""));
        if !header.starts_with("C ") {
            return Err("line 1: expected `C` and the test's name".into());
        }
        Parser { text, rest: &text[header.len()..], depth: 0, test: Litmus::default() }.test()
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
    test: Litmus,
}

impl<'a> Parser<'a> {
    fn test(mut self) -> Result<Litmus> {
        self.expect("{")?;
        while !self.eat("}") {
            let variable = self.variable()?;
            self.expect("=")?;
            self.test.variables[variable].1 = self.number()?;
            self.expect(";")?;
        }
        while self.eat(&format!("P{}", self.test.threads.len())) {
            self.expect("(")?;
            self.rest = self.rest.split_once(')').ok_or_else(|| self.error("`)`"))?.1;
            let body = self.block()?;
            self.test.threads.push(body.into());
        }
        self.expect("exists")?;
        self.expect("(")?;
        while !self.eat(")") {
            let subject = match self.number() {
                Ok(thread) if (0..self.test.threads.len() as i32).contains(&thread) => {
                    self.expect(":")?;
                    Subject::Register(thread as usize, self.register()?)
                }
                Ok(_) => return Err(self.error("the number of a thread")),
                Err(_) => Subject::Variable(self.variable()?),
            };
            self.expect("=")?;
            let value = self.number()?;
            self.test.exists.push((subject, value));
            self.eat("/\\");
        }
        Ok(self.test)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let parsed = if self.depth > MAX_DEPTH { Err(self.error("less nesting")) } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.nested(Self::statement)?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        let statement = if self.eat("*") {
            let variable = self.variable()?;
            self.expect("=")?;
            Statement::Store(variable, self.expression(0)?, Order::Plain)
        } else {
            let start = self.rest;
            match self.word()? {
                "if" => {
                    let (condition, then) = (self.atom()?, self.block()?);
                    return Ok(Statement::If(
                        condition,
                        then,
                        if self.eat("else") { self.block()? } else { Vec::new() },
                    ));
                }
                "atomic_store_explicit" => {
                    let (variable, value) = (self.after("(", Self::variable)?, self.argument()?);
                    Statement::Store(variable, value, self.last_order(",")?)
                }
                "atomic_thread_fence" => Statement::Fence(self.last_order("(")?),
                word => {
                    if word != "int" {
                        self.rest = start;
                    }
                    Statement::Assign(self.register()?, self.after("=", |parser| parser.expression(0))?)
                }
            }
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn expression(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(Self::atom) };
        let first = self.expression(level + 1)?;
        let mut rest = Vec::new();
        while let Some((_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            rest.push((*operator, self.expression(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn atom(&mut self) -> Result<Expr> {
        if self.eat("(") {
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("*") {
            return Ok(Expr::Load(self.variable()?, Order::Plain));
        } else if let Ok(number) = self.number() {
            return Ok(Expr::Number(number));
        }
        let start = self.rest;
        let word = self.word()?;
        if !word.starts_with("atomic_") {
            self.rest = start;
            return self.register().map(Expr::Register);
        }
        let variable = self.after("(", Self::variable)?;
        if word == "atomic_load_explicit" {
            Ok(Expr::Load(variable, self.last_order(",")?))
        } else if word == COMPARE_EXCHANGE {
            let (expected, value) = (self.after(",", Self::variable)?, Box::new(self.argument()?));
            let orders = [self.after(",", Self::order)?, self.last_order(",")?];
            Ok(Expr::CompareExchange { variable, expected, value, orders })
        } else {
            let (_, combine) =
                UPDATES.iter().find(|(name, _)| *name == word).ok_or_else(|| self.error("a known atomic"))?;
            Ok(Expr::Update(variable, *combine, Box::new(self.argument()?), self.last_order(",")?))
        }
    }

    fn argument(&mut self) -> Result<Expr> {
        self.after(",", |parser| parser.expression(0))
    }

    fn order(&mut self) -> Result<Order> {
        let word = self.word()?;
        ORDERS
            .iter()
            .find(|(_, name)| *name == word)
            .map(|(order, _)| *order)
            .ok_or_else(|| self.error("a memory order"))
    }

    fn last_order(&mut self, separator: &str) -> Result<Order> {
        let order = self.after(separator, Self::order)?;
        self.expect(")").map(|()| order)
    }

    fn variable(&mut self) -> Result<usize> {
        let name = self.word()?;
        let variables = &mut self.test.variables;
        Ok(variables.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            variables.push((name.into(), 0));
            variables.len() - 1
        }))
    }

    fn register(&mut self) -> Result<usize> {
        let name = self.word()?;
        let registers = &mut self.test.registers;
        Ok(registers.iter().position(|known| known == name).unwrap_or_else(|| {
            registers.push(name.into());
            registers.len() - 1
        }))
    }

    fn word(&mut self) -> Result<&'a str> {
        self.skip_blanks();
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        if word.is_empty() {
            return Err(self.error("a name"));
        }
        self.rest = rest;
        Ok(word)
    }

    fn number(&mut self) -> Result<i32> {
        self.skip_blanks();
        let digits = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = self.rest[..self.rest.len() - rest.len()].parse().map_err(|_| self.error("a number"))?;
        self.rest = rest;
        Ok(number)
    }

    fn after<T>(&mut self, token: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(token)?;
        parse(self)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(&format!("`{token}`"))) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some((_, rest)) = self.rest.strip_prefix("(* ").and_then(|comment| comment.split_once("*)")) {
            self.rest = rest.trim_start();
        }
    }

    fn error(&self, expected: &str) -> String {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        format!("line {line}: expected {expected}")
    }
}
