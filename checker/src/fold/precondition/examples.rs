//! Arguments on which a fold is right or wrong, found by running both sides. They only guide the search.
//!
//! Indices are drawn as `u64`, so that the page, whose `usize` is narrower, finds the same preconditions.

use std::collections::HashSet;

use fastrand::Rng;
use itertools::Itertools;
use tv_engine::{Config, Counterexample};
use tv_parser::ir::{BlockId, Op, Operand, Type, Value};

use super::condition::{Known, fraction_bits, mask, width};
use crate::pair::{Pair, Subject};
use crate::watchdog::guarded;

/// The most results of instructions, and the most constants, that conditions speak of.
const MAX_RESULTS: usize = 6;
const MAX_CONSTANTS: usize = 6;

pub(super) struct Example {
    pub arguments: Vec<u64>,
    /// The bits of each known value, unless it is poison.
    pub values: Vec<Option<u64>>,
    pub is_bad: bool,
}

pub(super) struct Examples {
    /// The parameters, then results of the source's entry block.
    pub known: Vec<Known>,
    pub constants: Vec<u64>,
    pair: Pair,
    /// The source's entry block alone, returning the known values.
    probe: Subject,
    seen: HashSet<Vec<u64>>,
    rng: Rng,
}

impl Examples {
    /// `None` unless every parameter is an integer or a float of at most 64 bits.
    pub fn new(pair: &Pair) -> Option<Examples> {
        let source = &pair.src.function;
        let returned = source
            .insts()
            .filter(|inst| matches!(inst.op, Op::Ret(_)))
            .flat_map(|inst| inst.op.operands())
            .collect_vec();
        let results =
            source.blocks[0].insts.iter().filter(|inst| !inst.op.is_terminator()).filter_map(|inst| inst.as_operand());
        let results =
            results.filter(|value| width(&value.ty).is_some_and(|width| width > 1) && !returned.contains(&value));
        let values =
            (0..source.params.len()).map(|index| source.param(index)).chain(results.take(MAX_RESULTS)).collect_vec();
        let known = values.iter().enumerate().map(|(index, value)| {
            width(&value.ty)?;
            Some(Known {
                name: source.display_operand(value),
                ty: value.ty.clone(),
                is_parameter: index < source.params.len(),
            })
        });
        let known = known.collect::<Option<Vec<_>>>().filter(|_| !source.params.is_empty())?;
        let operands = source.insts().chain(pair.tgt.function.insts()).flat_map(|inst| inst.op.operands());
        let constants = operands
            .filter(|operand| operand.ty != Type::Int(1))
            .filter_map(Operand::as_u64)
            .unique()
            .take(MAX_CONSTANTS)
            .collect();

        let mut probe = (**source).clone();
        (probe.ret, probe.ret_attrs) =
            (Type::structure(values.iter().map(|value| value.ty.clone()).collect()), Default::default());
        probe.blocks.truncate(1);
        probe.blocks[0].insts.pop_back();
        let mut all = Operand::poison(probe.ret.clone());
        for (index, element) in (0..).zip(values) {
            let (ty, result) = (probe.ret.clone(), probe.add_value("known"));
            let op = Op::InsertValue { aggregate: all, element, indices: vec![index] };
            let inst = tv_parser::ir::Inst { result: Some(result), ty: ty.clone(), ..tv_parser::ir::Inst::void(op) };
            probe.block_mut(BlockId(0)).insts.push_back(inst.into());
            all = Operand::local(ty, result);
        }
        probe.blocks[0].insts.push_back(tv_parser::ir::Inst::void(Op::Ret(Some(all))).into());
        Some(Examples {
            known,
            constants,
            pair: pair.clone(),
            probe: pair.src.with(probe),
            seen: HashSet::new(),
            rng: Rng::with_seed(0),
        })
    }

    fn types(&self) -> Vec<Type> {
        self.pair.src.function.params.iter().map(|param| param.ty.clone()).collect()
    }

    /// Arguments that favour edge cases, the fold's constants, and each other.
    pub fn random(&mut self) -> Vec<u64> {
        let mut arguments = Vec::new();
        for ty in self.types() {
            arguments.push(self.value(&ty, &arguments));
        }
        arguments
    }

    /// The same arguments but one.
    pub fn near(&mut self, arguments: &[u64]) -> Vec<u64> {
        let (mut changed, index) = (arguments.to_vec(), self.rng.u64(..arguments.len() as u64) as usize);
        let ty = &self.types()[index];
        let flipped = arguments[index] ^ 1 << self.rng.u32(..width(ty).unwrap_or(1));
        changed[index] = if self.rng.bool() { flipped } else { self.value(ty, arguments) };
        changed
    }

    fn value(&mut self, ty: &Type, others: &[u64]) -> u64 {
        let (width, rng) = (width(ty).unwrap_or(1), &mut self.rng);
        let (any, bit, top) = (rng.u64(..), 1u64 << rng.u32(..width), 1u64 << (width - 1));
        let known = [others, &self.constants].concat();
        let other = if known.is_empty() { any } else { known[rng.u64(..known.len() as u64) as usize] };
        let choices = match *ty {
            Type::Float(float) => {
                let (fraction, sign) = (fraction_bits(float), any & top);
                let (infinity, one) = ((top - 1) >> fraction << fraction, (top - 1) >> (fraction + 1) << fraction);
                vec![
                    any,
                    any,
                    other,
                    other ^ top,
                    sign,
                    sign | 1,
                    sign | one,
                    (sign | one) + (any & 15) * (1 << (fraction - 2)),
                    sign | infinity,
                    top - 1,
                ]
            }
            _ => vec![
                any,
                any,
                any,
                any & mask(width) >> rng.u32(..width),
                !(any & (bit - 1)),
                any % u64::from(width),
                any % u64::from(width),
                any << rng.u32(..width),
                bit,
                bit - 1,
                bit.wrapping_neg(),
                other,
                !other,
                other.wrapping_neg(),
                any & other,
                any & !other,
                other.wrapping_mul(any % 8),
                0,
                u64::MAX,
                top,
                top - 1,
            ],
        };
        choices[rng.u64(..choices.len() as u64) as usize] & mask(width)
    }

    pub fn arguments_of(&self, example: &Counterexample) -> Option<Vec<u64>> {
        let parse = |(input, ty): (&tv_engine::Input, Type)| {
            bits(&tv_parser::parse_constant(input.constant.as_ref()?, &ty, &self.pair.src.module).ok()?)
        };
        example.inputs.iter().zip(self.types()).map(parse).collect()
    }

    /// Runs both sides on arguments that are new. Those on which the source is undefined or poison say nothing.
    pub fn run(&mut self, mut batch: Vec<Vec<u64>>, config: &Config) -> Vec<Example> {
        batch.retain(|arguments| self.seen.insert(arguments.clone()));
        let (pair, probe, types, settings) =
            (self.pair.in_release(self.pair.release(config)), self.probe.clone(), self.types(), config.clone());
        let example = move |arguments: Vec<u64>| {
            let operands = types
                .iter()
                .zip(&arguments)
                .map(|(ty, &bits)| Operand { ty: ty.clone(), value: Value::Bits(bits) })
                .collect_vec();
            let run = |side: &Subject| {
                let execution = tv_engine::run(side.unit(), &operands, &settings)
                    .ok()
                    .filter(|execution| execution.undefined.is_none())?;
                let result = execution
                    .run
                    .returned
                    .and_then(|text| tv_parser::parse_constant(&text, &side.function.ret, &side.module).ok());
                Some((result, execution.output))
            };
            let expected = run(&pair.src)
                .filter(|(result, _)| result.as_ref().is_none_or(|result| result.value != Value::Poison))?;
            let all = run(&probe)?.0?;
            let values = match &all.value {
                Value::Aggregate(fields) => fields.iter().map(bits).collect(),
                _ => (0..).map_while(|index| all.ty.member(index)).map(|_| bits(&all)).collect(),
            };
            Some(Example { is_bad: run(&pair.tgt) != Some(expected), arguments, values })
        };
        guarded(config, move || batch.into_iter().filter_map(example).collect()).unwrap_or_default()
    }

    /// Lets arguments be run again.
    pub fn forget(&mut self, arguments: &[u64]) {
        self.seen.remove(arguments);
    }
}

fn bits(constant: &Operand) -> Option<u64> {
    match constant.value {
        Value::Bits(bits) => Some(bits),
        Value::Zero => Some(0),
        _ => None,
    }
}
