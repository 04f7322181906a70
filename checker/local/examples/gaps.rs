//! Runs this crate alone on pairs, and says where each proof stops.
//!
//! Each line of standard input names a file with `@src` and `@tgt`, or a `NAME.src.ll` that has a `NAME.tgt.ll` beside it.
//! Of two files, every function that differs is checked. The argument is the milliseconds of counted work that each may take.
//! A second argument, `debug` or `trace`, has the steps printed, or their goals too. A third, `trips`, asks for the proof by
//! trips in place of the walk.

use std::time::{Duration, Instant};

use tv_local::{Gap, Options, Unit};
use tv_parser::ir::Module;
use tv_term::work;

struct Printer;

impl log::Log for Printer {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        println!("{}", record.args());
    }

    fn flush(&self) {}
}

fn main() {
    log::set_logger(&Printer).expect("no other logger");
    log::set_max_level(std::env::args().nth(2).and_then(|level| level.parse().ok()).unwrap_or(log::LevelFilter::Off));
    let all = || {
        for path in std::io::stdin().lines().map_while(Result::ok) {
            match check(&path) {
                Ok((time, answer)) => println!("{path}\t{time:.1}\t{answer}"),
                Err(error) => println!("{path}\t0\tunread: {}", error.lines().next().unwrap_or_default()),
            }
        }
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(all).expect("a thread").join().expect("no panic");
}

fn check(path: &str) -> Result<(f64, String), String> {
    let load = |path: &str| {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        tv_parser::parse_module(path, &text).map_err(|error| error.to_string())
    };
    let (before, after) =
        (load(path)?, path.strip_suffix(".src.ll").map(|stem| load(&format!("{stem}.tgt.ll"))).transpose()?);
    let pairs = match &after {
        Some(after) => {
            let names =
                before.functions.iter().filter(|function| !function.is_declaration()).map(|function| &function.name);
            let names =
                names.filter(|name| after.function(name).is_some_and(|other| Some(other) != before.function(name)));
            names.map(|name| Ok((unit(&before, name)?, unit(after, name)?))).collect::<Result<_, String>>()?
        }
        None => vec![(unit(&before, "src")?, unit(&before, "tgt")?)],
    };
    let before = work::done();
    let (start, limit) = (Instant::now(), std::env::args().nth(1).and_then(|ms| ms.parse().ok()).unwrap_or(2000));
    let is_by_trips = std::env::args().nth(3).is_some_and(|method| method == "trips");
    let prove = if is_by_trips { tv_local::trips::prove } else { tv_local::prove };
    let gap = |&(src, tgt): &(Unit, Unit)| match work::within(work::millis(limit), || {
        prove(src, tgt, &Options::until(start + Duration::from_secs(3600)))
    })
    .err()?
    {
        Gap::Unproved { what, blocks: [ours, theirs], goal } => {
            Some(format!("{what}\t%{} %{}\t{goal}", src.function.block(ours).name, tgt.function.block(theirs).name))
        }
        other => Some(format!("{other:?}")),
    };
    let answer =
        pairs.iter().find_map(gap).unwrap_or_else(|| if pairs.is_empty() { "unchanged" } else { "proved" }.to_owned());
    Ok(((work::done() - before) as f64 / work::millis(1) as f64, answer))
}

fn unit<'m>(module: &'m Module, name: &str) -> Result<Unit<'m>, String> {
    Ok(Unit { module, function: module.function(name).ok_or(format!("no @{name}"))? })
}
