//! Facts as SMT-LIB, with the definitions and laws of their atoms, for another solver to refute again.

use rustc_hash::FxHashSet;

use crate::Range;
use crate::algebra::{Algebra, Atom, Definition, Sum};
use crate::conditions::{Cond, Shape};

/// Commands that assert the bounds and the conditions.
pub(crate) fn assertions(algebra: &Algebra, bounds: &[(Sum, Range)], conditions: &[Cond]) -> String {
    let (named, declarations, facts) = Default::default();
    let mut script = Script { algebra, named, declarations, facts };
    for &(sum, range) in bounds {
        let sum = script.sum(sum);
        script.confine(&sum, range);
    }
    conditions.iter().for_each(|&condition| script.assert(condition));
    script.declarations + &script.facts
}

struct Script<'a> {
    algebra: &'a Algebra,
    named: FxHashSet<String>,
    declarations: String,
    facts: String,
}

impl Script<'_> {
    fn assert(&mut self, condition: Cond) {
        let condition = self.condition(condition);
        self.facts += &format!("(assert {condition})\n");
    }

    fn confine(&mut self, sum: &str, range: Range) {
        for (relation, bound) in [(">=", range.low), ("<=", range.high)] {
            self.facts.extend(bound.map(|bound| format!("(assert ({relation} {sum} {}))\n", number(bound))));
        }
    }

    /// Declares the name, and says whether it is new.
    fn declare(&mut self, name: &str, sort: &str) -> bool {
        let is_new = self.named.insert(name.into());
        self.declarations.extend(is_new.then(|| format!("(declare-const {name} {sort})\n")));
        is_new
    }

    fn condition(&mut self, condition: Cond) -> String {
        let plain = match self.algebra.shape(condition) {
            Shape::AtLeast(sum, bound) => format!("(>= {} {})", self.sum(*sum), number(*bound)),
            Shape::All(parts) => {
                let name = format!("c{}", condition.index());
                if self.declare(&name, "Bool") {
                    let parts: Vec<String> = parts.iter().map(|&part| self.condition(part)).collect();
                    self.facts += &format!("(assert (= {name} (and true {})))\n", parts.join(" "));
                }
                name
            }
        };
        if condition.is_negation() { format!("(not {plain})") } else { plain }
    }

    fn sum(&mut self, sum: Sum) -> String {
        let form = self.algebra.form(sum);
        let term = |&(atom, coefficient): &(Atom, i128)| format!(" (* {} {})", number(coefficient), self.atom(atom));
        format!("(+ {}{})", number(form.constant), form.terms.iter().map(term).collect::<String>())
    }

    fn atom(&mut self, atom: Atom) -> String {
        let name = format!("a{}", atom.0);
        if !self.declare(&name, "Int") {
            return name;
        }
        let about = &self.algebra.about[atom.0 as usize];
        self.confine(&name, about.range);
        about.law.into_iter().for_each(|law| self.assert(law));
        let definition = match self.algebra.definition(atom) {
            Definition::Unknown(_) | Definition::Named(..) => return name,
            Definition::Quotient(dividend, divisor) => {
                format!("(<= 0 (- {} (* {divisor} {name})) {})", self.sum(*dividend), divisor - 1)
            }
            Definition::Gated(condition, sum) => {
                format!("(= {name} (ite {} {} 0))", self.condition(*condition), self.sum(*sum))
            }
            Definition::Product(factors) => {
                let factors: Vec<String> = factors.iter().map(|&factor| self.sum(factor)).collect();
                format!("(= {name} (* {}))", factors.join(" "))
            }
        };
        self.facts += &format!("(assert {definition})\n");
        name
    }
}

fn number(value: i128) -> String {
    if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() }
}
