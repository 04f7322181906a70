//! From instances of a fold that differ only in their constants to the constants that break it.
//!
//! Each constant of the target is explained as a formula of the source's. The source's constants then become
//! parameters, and the solver looks for a counterexample. What the pass demands of the constants is not known, so it is
//! guessed: first the forms that all instances have, such as a power of two, and then also some of the comparisons.

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{BinaryOp, BlockId, CastOp, Function, IntPredicate, Op, Operand, Type, Value};
use tv_parser::{Builder, Position};

use super::formula::{Column, Formula, resized};
use crate::edit::{Draft, Edit, Filler};
use crate::fuzz::constants::{alike, sign_extended};
use crate::fuzz::{Input, Sample, chance};
use crate::pair::Pair;
use crate::report::FunctionReport;

/// With fewer instances, nearly any formula fits.
const FEWEST_INSTANCES: usize = 4;
const MOST_CONSTANTS: usize = 4;
/// The guesses at what the pass demands.
const GUESSES: usize = 3;
const ENTRY: Position = Position { block: BlockId(0), index: 0 };

/// An instruction, and the number of its operand.
type Slot = (Position, usize);

/// A comparison of two formulas at some width.
struct Condition {
    predicate: IntPredicate,
    sides: [Formula; 2],
    width: u32,
}

/// The integer constants in places where a variable could stand.
fn slots(function: &Function) -> Vec<Slot> {
    let is_open = |op: &Op| !matches!(op, Op::Switch { .. } | Op::Alloca { .. });
    let places = function.positions().filter(|(_, inst)| is_open(&inst.op));
    let operands =
        places.flat_map(|(at, inst)| inst.op.operands().into_iter().enumerate().map(move |(nth, it)| ((at, nth), it)));
    operands
        .filter(|(_, it)| matches!((&it.ty, &it.value), (Type::Int(2..=64), Value::Bits(_))))
        .map(|(slot, _)| slot)
        .collect()
}

fn read(function: &Function, (at, nth): Slot) -> &Operand {
    function.inst(at).op.operands()[nth]
}

fn write(function: &mut Function, (at, nth): Slot, value: Operand) {
    *function.inst_mut(at).op.operands_mut()[nth] = value;
}

fn column<'a>(functions: impl Iterator<Item = &'a Function>, slot: Slot) -> Column {
    let operands = functions.map(|function| read(function, slot)).collect_vec();
    let width = if let Type::Int(width) = operands[0].ty { width } else { unreachable!("a slot holds an integer") };
    Column { width, values: operands.into_iter().filter_map(Operand::as_u64).collect() }
}

/// Copies of a sample with constants like its own. Those that are equal mostly stay so.
pub(super) fn with_other_constants(sample: &Sample, rng: &mut Rng) -> impl Iterator<Item = Sample> {
    let original: &Function = sample.subject();
    let is_fixed = |&(at, nth): &Slot| {
        let op = &original.inst(at).op;
        let is_immediate = op.call().and_then(|call| call.callee_name()).is_some_and(|name| name.starts_with("llvm."));
        matches!(op, Op::GetElementPtr { .. }) && nth > 1
            || is_immediate && read(original, (at, nth)).ty != original.inst(at).ty
    };
    let slots = slots(original).into_iter().filter(|slot| !is_fixed(slot)).collect_vec();
    let copies = if slots.is_empty() { 0 } else { usize::MAX };
    (0..copies).map(move |_| {
        let (mut function, mut drawn) = (original.clone(), Vec::<(&Operand, Operand)>::new());
        for &slot in &slots {
            let (old, Column { width, values }) = (read(original, slot), column([original].into_iter(), slot));
            let new = match drawn.iter().find(|(other, _)| *other == old) {
                Some((_, new)) if chance(rng, 80) => new.clone(),
                _ if slots.len() > 1 && chance(rng, 25) => old.clone(),
                _ => Operand::int(old.ty.clone(), alike(rng, sign_extended(values[0] as i64, width), width)),
            };
            write(&mut function, slot, new.clone());
            drawn.push((old, new));
        }
        let mut copy = sample.clone();
        copy.set_function(function);
        copy
    })
}

/// Sources for which the fold behind some of these `changes` would be wrong, if it is as it seems.
pub(crate) fn breaking_constants(
    changes: &[&Pair],
    mut check: impl FnMut(&Pair) -> Option<FunctionReport>,
    rng: &mut Rng,
) -> Vec<Input> {
    let outline = |function: &Function| {
        let mut blank = function.clone();
        for slot in slots(function) {
            write(&mut blank, slot, Operand::int(read(function, slot).ty.clone(), 0));
        }
        blank.display()
    };
    let outlines = changes.iter().map(|&pair| ([&pair.src, &pair.tgt].map(|side| outline(&side.function)), pair));
    let groups = outlines.into_group_map().into_iter().sorted_by(|(a, _), (b, _)| a.cmp(b));
    let folds = groups.filter_map(|(_, instances)| Fold::of(&instances));
    folds.flat_map(|fold| fold.break_with(&mut check, rng)).collect()
}

struct Fold {
    /// Any one instance.
    pair: Pair,
    /// The source's constants that vary.
    slots: Vec<Slot>,
    columns: Vec<Column>,
    /// The target's, each with its formula and the width of that.
    results: Vec<(Slot, Formula, u32)>,
}

impl Fold {
    fn of(instances: &[&Pair]) -> Option<Fold> {
        let pair = Pair::clone(instances.first().filter(|_| instances.len() >= FEWEST_INSTANCES)?);
        let varying = |side: fn(&Pair) -> &Function| {
            let columns =
                slots(side(&pair)).into_iter().map(|slot| (slot, column(instances.iter().map(|it| side(it)), slot)));
            columns.filter(|(_, column)| !column.values.iter().all_equal()).collect_vec()
        };
        let (slots, columns): (Vec<_>, Vec<_>) = varying(|pair| &pair.src.function).into_iter().unzip();
        if !(1..=MOST_CONSTANTS).contains(&slots.len()) {
            return None;
        }
        let explained = |(slot, wanted)| Formula::explaining(&wanted, &columns, 2).map(|(it, width)| (slot, it, width));
        let results = varying(|pair| &pair.tgt.function).into_iter().map(explained).collect::<Option<_>>()?;
        Some(Fold { pair, slots, columns, results })
    }

    fn break_with(&self, mut check: impl FnMut(&Pair) -> Option<FunctionReport>, rng: &mut Rng) -> Vec<Input> {
        let (forms, comparisons) = (self.forms(), self.comparisons());
        let attempt = |guess: usize| {
            let demanded = comparisons.iter().filter(|_| guess > 0 && rng.bool());
            let report = check(&self.symbolic(forms.iter().chain(demanded))?)?;
            let inputs = report.counterexample()?.inputs.get(self.pair.src.function.params.len()..)?;
            let mut function = Function::clone(&self.pair.src.function);
            for (&slot, input) in self.slots.iter().zip(inputs) {
                let ty = &read(&self.pair.src.function, slot).ty;
                write(
                    &mut function,
                    slot,
                    tv_parser::parse_constant(input.constant.as_ref()?, ty, &self.pair.src.module).ok()?,
                );
            }
            Some(Input { name: function.name.clone(), text: self.pair.src.with(function).standalone_text() })
        };
        (0..GUESSES).map_while(attempt).unique_by(|input| input.text.clone()).collect()
    }

    /// The conditions that chance alone would seldom make true of every instance.
    fn forms(&self) -> Vec<Condition> {
        let mut forms = Vec::new();
        for (nth, column) in self.columns.iter().enumerate() {
            let (it, width) = (Formula::Constant(nth, CastOp::ZExt), column.width);
            let disjoint = |of: &Formula, step| {
                let next = Formula::binary(BinaryOp::Add, of.clone(), Formula::Number(step));
                [Formula::binary(BinaryOp::And, of.clone(), next), Formula::Number(0)]
            };
            let negated = Formula::binary(BinaryOp::Sub, Formula::Number(0), it.clone());
            let equations = [disjoint(&it, -1), disjoint(&it, 1), disjoint(&negated, -1)];
            forms.extend(equations.map(|sides| Condition { predicate: IntPredicate::Eq, sides, width }));
            forms.push(Condition { predicate: IntPredicate::Ne, sides: [it.clone(), Formula::Number(0)], width });
            forms.push(Condition {
                predicate: IntPredicate::Ult,
                sides: [it.clone(), Formula::Number(width.into())],
                width,
            });
            if let Some((formula, width)) = Formula::explaining(column, &self.columns[..nth], 1) {
                forms.push(Condition { predicate: IntPredicate::Eq, sides: [it, formula], width });
            }
        }
        forms.retain(|condition| self.always(condition));
        forms
    }

    fn comparisons(&self) -> Vec<Condition> {
        use IntPredicate::{Ne, Sge, Sle, Uge, Ule};
        let constants = (0..self.columns.len()).map(|nth| Formula::Constant(nth, CastOp::SExt));
        let terms = constants.chain([0, 1, -1].map(Formula::Number)).collect_vec();
        let pairs = (0..self.columns.len()).flat_map(|nth| (nth + 1..terms.len()).map(move |other| [nth, other]));
        let conditions = pairs.cartesian_product([Ne, Ule, Uge, Sle, Sge]).map(|(pair, predicate)| Condition {
            predicate,
            sides: pair.map(|nth| terms[nth].clone()),
            width: self.columns[pair[0]].width,
        });
        conditions.filter(|condition| self.always(condition)).collect()
    }

    fn always(&self, Condition { predicate, sides, width }: &Condition) -> bool {
        (0..self.columns[0].values.len()).all(|row| {
            let [Some(a), Some(b)] = sides.each_ref().map(|side| side.value(&self.columns, row, *width)) else {
                return false;
            };
            let signed = sign_extended(a as i64, *width).cmp(&sign_extended(b as i64, *width));
            match predicate {
                IntPredicate::Eq => a == b,
                IntPredicate::Ne => a != b,
                IntPredicate::Ult => a < b,
                IntPredicate::Ule => a <= b,
                IntPredicate::Uge => a >= b,
                IntPredicate::Sle => signed.is_le(),
                _ => signed.is_ge(),
            }
        })
    }

    /// The fold with parameters for its constants, of which the source assumes the `conditions`.
    fn symbolic<'a>(&self, conditions: impl Iterator<Item = &'a Condition>) -> Option<Pair> {
        let moved = |(at, nth): Slot, by: usize| {
            (Position { index: at.index + if at.block == ENTRY.block { by } else { 0 }, ..at }, nth)
        };
        let [(mut src, constants), (mut tgt, tgt_constants)] =
            [self.with_parameters(&self.pair.src.function)?, self.with_parameters(&self.pair.tgt.function)?];

        self.slots.iter().zip(&constants).for_each(|(&slot, constant)| write(&mut src, slot, constant.clone()));
        let mut builder = Builder::at(&mut src, ENTRY);
        for Condition { predicate, sides, width } in conditions {
            let [lhs, rhs] = sides.each_ref().map(|side| side.emit(&mut builder, &constants, *width));
            let holds = builder.named("k").icmp(*predicate, lhs, rhs);
            builder.call("llvm.assume", Type::Void, vec![holds]);
        }

        let mut builder = Builder::at(&mut tgt, ENTRY);
        let result = |(slot, formula, width): &(Slot, Formula, u32)| {
            let value = formula.emit(&mut builder, &tgt_constants, *width);
            (
                *slot,
                resized(&mut builder, value, CastOp::ZExt, column([&*self.pair.tgt.function].into_iter(), *slot).width),
            )
        };
        let results = self.results.iter().map(result).collect_vec();
        let written = builder.position.index;
        results.into_iter().for_each(|(slot, value)| write(&mut tgt, moved(slot, written), value));
        Pair { src: self.pair.src.with(src), tgt: self.pair.tgt.with(tgt) }.reprinted().ok()
    }

    /// `function` with one more parameter for each constant, and those parameters.
    fn with_parameters(&self, function: &Function) -> Option<(Function, Vec<Operand>)> {
        let (mut function, first) = (function.clone(), function.params.len());
        let mut builder = Builder::at(&mut function, ENTRY);
        for column in &self.columns {
            builder.named("constant").freeze(Operand::poison(Type::Int(column.width)));
        }
        let places = (0..self.columns.len()).map(|index| Position { index, ..ENTRY }).collect_vec();
        let draft = Draft::new(&function, Edit::Replace(Filler::Parameter), &places);
        // Unreachable blocks have gone, and with them the meaning of the slots.
        let blocks = function.blocks.len();
        let function = draft.finish(&vec![true; first + places.len()]).filter(|it| it.blocks.len() == blocks)?;
        let parameters = (first..function.params.len()).map(|index| function.param(index)).collect();
        Some((function, parameters))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::Config;
    use crate::pair::Subject;

    fn pair(bodies: [String; 2]) -> Pair {
        let [src, tgt] = bodies.map(|body| format!("define i32 @f(i32 noundef %x) {{ {body}  ret i32 %r }}"));
        Pair { src: Subject::parse("src.ll", &src, "f").unwrap(), tgt: Subject::parse("tgt.ll", &tgt, "f").unwrap() }
    }

    fn sum(a: i32, b: i32) -> Pair {
        pair([
            format!("%a = add nsw i32 %x, {a}  %r = add nsw i32 %a, {b}"),
            format!("%r = add nsw i32 %x, {}", a.wrapping_add(b)),
        ])
    }

    fn product(a: i32, _: i32) -> Pair {
        assert_eq!(a.count_ones(), 1, "the guess is a power of two, as each instance is");
        pair([format!("%r = mul nsw i32 %x, {a}"), format!("%r = shl nsw i32 %x, {}", a.trailing_zeros())])
    }

    #[rstest]
    fn right_instances_lead_to_a_wrong_one(#[values(sum, product)] fold: fn(i32, i32) -> Pair) {
        let config = Config::default();
        let instances = [(2, 5), (64, -9), (8, 77), (1024, 1), (4, -300)].map(|(a, b)| fold(a, b));
        assert!(instances.iter().all(|pair| pair.check(&config).verdict.name() == "proved"));

        let guesses =
            breaking_constants(&instances.each_ref(), |pair| Some(pair.check(&config)), &mut Rng::with_seed(1));
        let guess = guesses[0].sample().unwrap();
        let constants =
            slots(guess.subject()).into_iter().map(|slot| read(guess.subject(), slot).as_u64().unwrap() as i32);
        let constants = constants.collect_vec();
        assert_eq!(fold(constants[0], constants[constants.len() - 1]).check(&config).verdict.name(), "refuted");
    }
}
