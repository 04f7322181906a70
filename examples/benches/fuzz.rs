//! Measures the generators: `cargo bench -p tv-examples --bench fuzz [-- mistakes right defined speed]`.

use std::time::Duration;

use tv::fuzz::{Flaw, PassTest, Profile};
use tv::ir::{BinaryOp, Module, Op};
use tv_examples::{CSE, EXAMPLES, LOAD_COERCION, LOAD_ELIMINATION, Version};

const SEEDS: u64 = 10;
const CASES: u32 = 1000;

fn main() {
    let parts: [(&str, fn()); 4] = [("mistakes", mistakes), ("right", right), ("defined", defined), ("speed", speed)];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(word) = wanted.iter().find(|word| parts.iter().all(|(name, _)| name != word)) {
        eprintln!("there is no part `{word}`; the parts are {:?}", parts.map(|(name, _)| name));
        std::process::exit(2);
    }
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            part();
            println!();
        }
    }
}

fn mistakes() {
    println!("Each mistake, from {SEEDS} seeds of {CASES} functions");
    for example in EXAMPLES {
        let search = |seed| {
            let test = PassTest::new(example.profile).seed(seed).cases(CASES);
            let finding = test.run(|module| (example.pass)(module, Version::Mistaken)).err()?;
            (finding.flaw == Flaw::Miscompiled).then_some((finding.statistics.generated, finding.input?.size()))
        };
        let (needed, sizes): (Vec<_>, Vec<_>) = (0..SEEDS).filter_map(search).unzip();
        println!(
            "  {:16}  found {} times, after {needed:?} functions, shrunk to {sizes:?}",
            example.name,
            needed.len()
        );
    }
}

fn right() {
    println!("Each right version");
    for example in EXAMPLES {
        let test = PassTest::new(example.profile).seed(0).cases(CASES);
        match test.run(|module| (example.pass)(module, Version::Right)) {
            Ok(statistics) => println!("  {:16}  {statistics}", example.name),
            Err(finding) => println!("  {:16}  FAILED: {finding}", example.name),
        }
    }
}

fn defined() {
    const SAMPLES: u64 = 200;
    let mut config = tv::Config::default();
    config.timeout = Duration::from_secs(1);
    println!("Of {SAMPLES} functions, those shown to return without undefined behaviour on some input");
    for profile in Profile::all() {
        let samples: Vec<_> = (0..SAMPLES).map(|seed| profile.sample(seed)).collect();
        let defined = samples.iter().filter(|sample| sample.can_return(&config)).count();
        let size = samples.iter().map(|sample| sample.size()).sum::<usize>() / samples.len();
        println!("  {profile:16}  {defined}  ({size} instructions on average)");
    }
}

fn speed() {
    println!("Functions generated, rewritten and checked in a second of CPU time");
    let arithmetic: fn(&mut Module) = |module| {
        (CSE.pass)(module, Version::Right);
        commute(module);
    };
    let memory: fn(&mut Module) = |module| {
        [LOAD_ELIMINATION, LOAD_COERCION].iter().for_each(|example| (example.pass)(module, Version::Right));
    };
    for (profile, pass) in [(Profile::Arithmetic, arithmetic), (Profile::Memory, memory)] {
        let start = cpu_time();
        let statistics = PassTest::new(profile).seed(0).cases(2 * CASES).run(pass).unwrap();
        let seconds = (cpu_time() - start).as_secs_f64();
        let [all, changed] = [statistics.generated, statistics.changed].map(|count| count as f64 / seconds);
        println!("  {profile:16}  {all:.0}, of which {changed:.0} changed  ({statistics})");
    }
}

/// Swaps the operands of each commutative operation, so that most functions have a change to check.
fn commute(module: &mut Module) {
    use BinaryOp::{Add, And, Mul, Or, Xor};
    let function = module.function_mut("f").expect("a generated function is @f");
    for at in function.positions().map(|(at, _)| at).collect::<Vec<_>>() {
        if let Op::Binary { op: Add | Mul | And | Or | Xor, lhs, rhs, .. } = &mut function.inst_mut(at).op {
            std::mem::swap(lhs, rhs);
        }
    }
}

/// The time that all threads of this process have run for.
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place to write to.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
