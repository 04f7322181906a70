//! IR that no parser would make: the bytes are a list of careless edits. The verifier must not panic, and what it
//! accepts must print as text that parses.

#![no_main]

use std::sync::LazyLock;

use tv_parser::ir::{BlockId, Module, Op, Operand, Value, ValueId};

static SEED: LazyLock<Module> =
    LazyLock::new(|| tv_parser::parse_module("seed.ll", include_str!("../../tests/parser/inputs/grammar.ll")).unwrap());

static OPERANDS: LazyLock<Vec<Operand>> = LazyLock::new(|| {
    let insts = SEED.functions.iter().flat_map(|function| function.insts());
    let initialisers = SEED.globals.iter().filter_map(|global| global.init.as_ref());
    insts.flat_map(|inst| inst.op.operands()).chain(initialisers).cloned().collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut module = SEED.clone();
    let names = ["arithmetic", "memory", "jumps"];
    for edit in bytes.chunks_exact(5) {
        let [kind, function, a, b, c] = [0, 1, 2, 3, 4].map(|index| usize::from(edit[index]));
        let function = module.function_mut(names[function % names.len()]).unwrap();
        let positions: Vec<_> = function.positions().map(|(at, _)| at).collect();
        if positions.is_empty() {
            continue;
        }
        let (at, other) = (positions[a % positions.len()], positions[b % positions.len()]);
        let (donor, copy) = (&OPERANDS[c % OPERANDS.len()], function.inst(other).clone());
        let inst = function.inst_mut(at);
        // The text of these is not checked against their operands.
        if matches!(inst.op, Op::Other(_)) || matches!(copy.op, Op::Other(_)) {
            continue;
        }
        match kind % 10 {
            0 => drop(function.remove(at)),
            1 => {
                let moved = function.remove(at.max(other));
                function.insert(at.min(other), moved);
            }
            2 => inst.op = copy.op.clone(),
            3 => inst.ty = donor.ty.clone(),
            4 => inst.metadata = copy.metadata.clone(),
            5 => inst.op.map_blocks(|block| if block.0 as usize == b % 8 { BlockId(c as u32 % 9) } else { block }),
            kind => {
                let Some(operand) = inst.op.operands_mut().into_iter().nth(b % 4) else { continue };
                match kind {
                    6 => *operand = donor.clone(),
                    7 => operand.ty = donor.ty.clone(),
                    8 => operand.value = donor.value.clone(),
                    _ => operand.value = Value::Local(ValueId(c as u32 % 32)),
                }
            }
        }
    }
    match tv_parser::verify(&module) {
        Ok(()) => {
            drop(tv_parser::parse_module("printed.ll", &module.to_string()).unwrap_or_else(|e| panic!("{e}\n{module}")))
        }
        Err(error) => drop(error.to_string()),
    }
});
