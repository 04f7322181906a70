//! Seeded properties.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tv_parser::ir::{BlockId, FloatType, Function, Module, Operand, Type, Value};
use tv_parser::{Cfg, Dominators};

use crate::{GRAMMAR, MACHINE, OLD, parse};

fn reaches(graph: &[Vec<u32>], target: u32, avoiding: Option<u32>) -> bool {
    let (mut seen, mut stack) = (vec![false; graph.len()], vec![0]);
    while let Some(block) = stack.pop() {
        if Some(block) != avoiding && !std::mem::replace(&mut seen[block as usize], true) {
            stack.extend(&graph[block as usize]);
        }
    }
    seen[target as usize]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_is_rejected_or_round_trips(
        text in prop::sample::select(&[GRAMMAR, OLD, MACHINE][..]),
        swaps in prop::collection::vec(any::<(Index, Index)>(), 1..3),
    ) {
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ',']).collect();
        for (to, from) in swaps {
            let to = to.index(words.len());
            words[to] = *from.get(&words);
        }
        match tv_parser::parse_module("t", &words.concat()) {
            Ok(module) if module.machine.is_some() => prop_assert!(tv_parser::verify(&module).is_ok()),
            Ok(module) => prop_assert!(parse(&module.to_string()) == module),
            Err(error) => prop_assert!(!error.message.is_empty()),
        }
    }

    #[test]
    fn a_float_survives_printing(bits: u64, exponent in prop::sample::select(&[0, 0x7ff << 52, 0xff << 23][..])) {
        for ty in [FloatType::Half, FloatType::BFloat, FloatType::Float, FloatType::Double] {
            let constant = Operand { ty: Type::Float(ty), value: Value::Bits((bits | exponent) & (u64::MAX >> (64 - ty.bits()))) };
            prop_assert_eq!(tv_parser::parse_constant(&constant.to_string(), &constant.ty, &Module::default()).unwrap(), constant);
        }
    }

    #[test]
    fn any_name_survives_printing(name in "[-a.0-9 \"\\\\;é\n]{1,5}") {
        let mut module = Module::default();
        module.set_function(Function::new(&name, Type::Void, [(&*name, Type::Int(1))]));
        prop_assert!(parse(&module.to_string()) == module, "{}", module);
    }

    #[test]
    fn a_dominator_is_a_block_that_no_path_avoids(graph in prop::collection::vec(prop::collection::vec(0..8u32, 0..4), 8)) {
        let cfg = Cfg::from_successors(graph.iter().map(|targets| targets.iter().copied().map(BlockId).collect()).collect());
        let dominators = Dominators::of(&cfg);
        for (a, b) in (0..8).flat_map(|a| (0..8).map(move |b| (a, b))) {
            prop_assert_eq!(dominators.dominates(BlockId(a), BlockId(b)), !reaches(&graph, b, Some(a)));
            prop_assert_eq!(cfg.is_reachable(BlockId(b)), reaches(&graph, b, None));
        }
    }
}
