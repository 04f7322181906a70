//! Looking for a model by evaluation on likely inputs, and making a model plain to read.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use tv_term::{Bias, Bits, FloatFormat, FloatOp, Op, Term, sample};

use crate::budget::{Budget, Exhausted};
use crate::program::{Program, Slot};

/// Shrinking a model stops after evaluating this many steps.
const SHRINK_STEPS: usize = 12_000;

/// A query over the slots of a program.
pub struct Roots {
    pub assumptions: Vec<Slot>,
    pub goals: Vec<Slot>,
}

impl Roots {
    pub fn new(program: &Program, assumptions: &[Term], goals: &[Term]) -> Roots {
        let slots = |terms: &[Term]| terms.iter().map(|&term| program.slot(term)).collect();
        Roots { assumptions: slots(assumptions), goals: slots(goals) }
    }

    fn violations(&self, program: &Program) -> usize {
        self.assumptions.iter().filter(|&&slot| !program.holds(slot)).count()
    }

    pub fn hold(&self, program: &Program) -> bool {
        self.goals.iter().any(|&slot| program.holds(slot)) && self.assumptions.iter().all(|&slot| program.holds(slot))
    }
}

/// The kind of values that one run favours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Small positive numbers, and every flag at its default. Little overflows.
    Tame,
    /// Any bits, and every flag at its default.
    Uniform,
    /// Edge cases, constants of the query, equal values, and now and then a raised flag.
    Wild,
}

pub struct Sampler {
    rng: Rng,
    /// The query's constants, by width.
    constants: FxHashMap<u32, Vec<Bits>>,
    floats: Vec<FloatFormat>,
    /// The symbols that have a value so far in this run.
    chosen: Vec<Slot>,
    flags: u32,
}

impl Sampler {
    pub fn new(program: &Program, seed: u64) -> Sampler {
        let mut constants: FxHashMap<u32, Vec<Bits>> = FxHashMap::default();
        let (mut floats, mut flags) = (Vec::new(), 0);
        for (step, value) in program.steps.iter().zip(&program.values) {
            match step.op {
                Op::Const => constants.entry(step.width).or_default().push(value.clone()),
                Op::Float(FloatOp::FromSigned | FloatOp::FromUnsigned, ..) => {}
                Op::Float(FloatOp::Convert(format), ..) | Op::Float(_, format, _) => floats.push(format),
                Op::FloatToSigned(format) | Op::FloatToUnsigned(format) => floats.push(format),
                Op::Apply(_) => flags += u32::from(matches!(step.bias, Bias::Zero | Bias::Ones)),
                _ => {}
            }
        }
        floats.sort_unstable();
        floats.dedup();
        Sampler { rng: Rng::with_seed(seed), constants, floats, chosen: Vec::new(), flags }
    }

    pub fn run(&mut self, program: &mut Program, style: Style) {
        self.chosen.clear();
        program.run(|program, slot| self.choose(program, slot, style));
    }

    /// Tries inputs until the query holds. If it never does, the program is left with a run that broke the fewest
    /// assumptions, as a starting point for search.
    pub fn find_model(
        &mut self,
        program: &mut Program,
        roots: &Roots,
        runs: usize,
        budget: &Budget,
    ) -> Result<bool, Exhausted> {
        let mut best: Option<(usize, Vec<Bits>)> = None;
        for run in 0..runs {
            if run * program.len() % 20_000 < program.len() && run > 0 {
                budget.check()?;
            }
            let style = match run % 16 {
                0 => Style::Tame,
                1 | 9 => Style::Uniform,
                _ => Style::Wild,
            };
            self.run(program, style);
            if roots.hold(program) {
                return Ok(true);
            }
            let violations = roots.violations(program);
            if best.as_ref().is_none_or(|(fewest, _)| violations < *fewest) {
                best = Some((violations, program.values.clone()));
            }
        }
        if let Some((_, values)) = best {
            program.values = values;
        }
        Ok(false)
    }

    fn choose(&mut self, program: &Program, slot: Slot, style: Style) -> Bits {
        let (width, bias) = (program.steps[slot].width, program.steps[slot].bias);
        let rng = &mut self.rng;
        if matches!(bias, Bias::Zero | Bias::Ones) {
            let raised = style == Style::Wild && rng.u32(..2 * self.flags + 4) == 0;
            let value = if !raised {
                Bits::zero(width)
            } else if width == 1 {
                Bits::ones(1)
            } else {
                sample::edge(rng, width)
            };
            return if bias == Bias::Ones { value.not() } else { value };
        }
        let earlier =
            (!self.chosen.is_empty()).then(|| &self.chosen[sample::index(rng, self.chosen.len())]).filter(|&&other| {
                let other = &program.steps[other];
                other.width == width && other.bias == bias
            });
        let earlier = earlier.map(|&other| &program.values[other]);
        self.chosen.push(slot);
        let nudge = Bits::from_i64(width, [0, 0, 1, -1][sample::index(rng, 4)]);
        match (bias, style, rng.u8(..8)) {
            (Bias::Address, Style::Wild, 0 | 1) if earlier.is_some() => earlier.map_or(nudge, Bits::clone),
            (Bias::Address, Style::Wild, 2) if rng.bool() => sample::edge(rng, width),
            (Bias::Address, ..) if width >= 32 => Bits::new(width, rng.u64(1..1 << 14) << 16),
            (Bias::Address, ..) => Bits::new(width, rng.u64(1..8) << width.saturating_sub(4)),
            (Bias::Small, ..) => Bits::new(width, rng.u64(..8)),
            _ if width == 1 => Bits::from_bool(rng.bool()),
            (_, Style::Tame, _) => Bits::new(width, rng.u64(1..=(1 << (width / 3).min(8)) + 1)),
            (_, Style::Uniform, _) => sample::uniform(rng, width),
            (_, _, 0) if earlier.is_some() => earlier.map_or(nudge.clone(), |value| value.add(&nudge)),
            (_, _, 1 | 2) if self.constants.contains_key(&width) => {
                let constant = &self.constants[&width][sample::index(rng, self.constants[&width].len())];
                if rng.u8(..4) == 0 { constant.neg() } else { constant.clone() }.add(&nudge)
            }
            (_, _, kind) => match self.floats.iter().find(|format| format.bits() == width && kind > 3) {
                Some(&format) => sample::float_edge(rng, format),
                None => sample::edge(rng, width),
            },
        }
    }
}

/// Moves the symbols of a run in which the query holds toward their defaults, while it still holds.
pub fn shrink(program: &mut Program, roots: &Roots) {
    let mut symbols: Vec<Slot> =
        (0..program.len()).filter(|&slot| matches!(program.steps[slot].op, Op::Apply(_))).collect();
    // Raised flags matter most, then variables.
    symbols.sort_by_key(|&slot| {
        (!matches!(program.steps[slot].bias, Bias::Zero | Bias::Ones), program.operands(slot).len())
    });
    let mut runs_left = SHRINK_STEPS / program.len();
    for symbol in symbols {
        let (width, bias) = (program.steps[symbol].width, program.steps[symbol].bias);
        let plain: &[i64] = match bias {
            Bias::Ones => &[-1],
            Bias::Zero => &[0, 1],
            Bias::Address => &[],
            Bias::Edge | Bias::Small => &[0, 1, -1, 2],
        };
        for candidate in plain.iter().map(|&value| Bits::from_i64(width, value)) {
            if candidate == program.values[symbol] || runs_left == 0 {
                break;
            }
            runs_left -= 1;
            let saved = program.values.clone();
            program.run(|_, slot| if slot == symbol { candidate.clone() } else { saved[slot].clone() });
            if roots.hold(program) {
                break;
            }
            program.values = saved;
        }
    }
}
