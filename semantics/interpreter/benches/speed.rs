//! How many instructions run in a CPU second: `cargo bench -p tv-interpreter`. It needs `clang-22`.
//!
//! It times the functions of `speed.c`, as the front end leaves them and at `-O2`. Each figure is the best of five runs.

use std::io;
use std::process::Command;
use std::sync::Arc;

use tv_interpreter::{Choices, Closed, Library, Limits, Machine, Program, Streams};

fn cpu_seconds() -> f64 {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").expect("this is Linux");
    counts.split(' ').next().and_then(|nanoseconds| nanoseconds.parse::<f64>().ok()).expect("it begins with a number")
        / 1e9
}

/// In millions.
fn instructions_per_second(program: &Program, name: &str) -> f64 {
    let mut machine = Machine::new(program, Limits::default(), Choices::default());
    let streams = Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
    let start = cpu_seconds();
    let ended = machine.call(&program.symbol(name).unwrap(), &[], &mut Library::new(streams, &mut Closed));
    assert!(ended.is_ok(), "{:?}", machine.ending(ended));
    machine.steps() as f64 / (cpu_seconds() - start) / 1e6
}

fn main() {
    for (level, flags) in [("unoptimised", &["-O2", "-Xclang", "-disable-llvm-passes"][..]), ("-O2", &["-O2"])] {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed.c");
        let ir = Command::new("clang-22")
            .args(flags)
            .args(["-S", "-emit-llvm", "-o-", source])
            .output()
            .expect("clang-22 runs");
        let module = Arc::new(tv_parser::parse_bytes("speed.ll", &ir.stdout).unwrap());
        let program = Program::link(std::slice::from_ref(&module), Library::provides).unwrap();
        for name in module.functions.iter().map(|function| &function.name).filter(|name| name.starts_with("bench_")) {
            let best = (0..5).map(|_| instructions_per_second(&program, name)).fold(0.0, f64::max);
            println!("{name:<18}{level:<13}{best:>6.1} million instructions a second");
        }
    }
}
