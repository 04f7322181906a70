//! Reads the names of sources, `NAME.src.ll`, from standard input, and prints each function whose local proof stops.
//! With a folder as its argument, it writes there the two sides that the proof was given.

use std::error::Error;
use std::time::{Duration, Instant};

use tv_engine::{Config, Verdict};
use tv_modules::{Effort, Extent, Modules, Threads};

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    std::thread::Builder::new().stack_size(256 << 20).spawn(run)?.join().map_err(|_| "the check has panicked")?
}

fn run() -> Result<(), Box<dyn Error + Send + Sync>> {
    let (folder, mut counts) = (std::env::args().nth(1), [0; 2]);
    for file in std::io::stdin().lines() {
        let file = file?;
        let read =
            |file: &str| Ok::<_, Box<dyn Error + Send + Sync>>(tv_parser::parse_bytes(file, &std::fs::read(file)?)?);
        let (src, tgt) = (read(&file)?, read(&file.replace(".src.", ".tgt."))?);
        let modules = Modules::new(&src, &tgt, Extent::Whole, Threads::default());
        let is_defined =
            |module: &tv_parser::ir::Module, name| module.function(name).is_some_and(|it| !it.is_declaration());
        let names = src.functions.iter().map(|function| &*function.name);
        for (number, name) in names.enumerate().filter(|(_, name)| is_defined(&src, name) && is_defined(&tgt, name)) {
            // The inliner empties a function before it deletes it.
            let is_emptied =
                tgt.function(name).is_some_and(|it| it.insts().all(|inst| inst.op == tv_parser::ir::Op::Unreachable));
            if is_emptied || !modules.needs_proof(name) {
                continue;
            }
            let is_proved = matches!(modules.prove(name, Effort::Local, &Config::default()).verdict, Verdict::Proved);
            counts[usize::from(is_proved)] += 1;
            let Some(sides) = modules.view(name).filter(|_| !is_proved) else { continue };
            let [Some(ours), Some(theirs)] =
                sides.each_ref().map(|module| Some(tv_local::Unit { module, function: module.function(name)? }))
            else {
                continue;
            };
            let gap =
                tv_local::prove(ours, theirs, &tv_local::Options::until(Instant::now() + Duration::from_secs(10)));
            let stem = format!("{}.{number}", file.rsplit('/').next().unwrap_or_default().trim_end_matches(".src.ll"));
            println!("{stem}: {gap:?}");
            for (folder, (side, module)) in folder.iter().cycle().zip(["src", "tgt"].into_iter().zip(&sides)) {
                std::fs::write(format!("{folder}/{stem}.{side}.ll"), module.extract(name).to_string())?;
            }
        }
    }
    println!("{} proved, {} not", counts[1], counts[0]);
    Ok(())
}
