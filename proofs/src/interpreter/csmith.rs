//! Csmith's programs, which end by computing a checksum of their globals. Their only undefined behaviour is a
//! misaligned pointer into a packed struct, or a loop or recursion that never ends.

use std::io;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tv_engine::{Config, Unit};
use tv_interpreter::Ending;

use super::concretely;
use crate::{Tally, output};

/// How long `lli` gets for a program that ends, and for one that does not.
const LLI_LIMIT: Duration = Duration::from_secs(30);
const ENDLESS_LIMIT: Duration = Duration::from_secs(2);

/// Which implementation of the LangRef runs the programs.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Interpreter,
    /// The symbolic executor, with every input pinned.
    Semantics,
}

/// For the semantics: small programs, and no volatile loads, whose results they leave to the environment.
const SMALL: &[&str] = &["--no-volatiles", "--max-funcs", "4", "--max-array-len-per-dim", "4"];

/// Stands in for Csmith's runtime, so that the checksum is returned and nothing is printed.
const RUNTIME: &str = "
#include <stdint.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#define STATIC static
#define LOG_EXEC
#define LOG_INDEX
#define UNDEFINED(value) (value)
#define FUNC_NAME(name) (safe_##name)
#include <csmith/safe_math.h>
static uint64_t checksum;
#define platform_main_begin()
#define crc32_gentab()
#define printf(...)
#define transparent_crc(value, name, flag) (checksum = checksum * 31 + (uint64_t)(value))
#define platform_main_end(crc, flag) return (int)(checksum ^ checksum >> 32)
#define main program
";

const PRINTER: &str = r#"
@format = constant [3 x i8] c"%d\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
  %checksum = call i32 @program()
  call i32 (ptr, ...) @printf(ptr @format, i32 %checksum)
  ret i32 0
}
"#;

/// Compiles the program of each seed, at levels from `-O0` to `-O3` in turn, and runs it in `tv` and in `lli`.
pub fn run_csmith(seeds: Range<u64>, runner: Runner) -> io::Result<Tally> {
    let folder = tempfile::tempdir()?;
    let (c_path, ir_path) = (folder.path().join("program.c"), folder.path().join("program.ll"));
    let mut tally = Tally::default();
    for seed in seeds {
        let options = ["--no-argc", "--seed", &seed.to_string()].map(String::from);
        let size = if runner == Runner::Semantics { SMALL } else { &[] };
        let c = output(Command::new("csmith").current_dir(&folder).args(options).args(size))?;
        std::fs::write(&c_path, c.replace("#include \"csmith.h\"", RUNTIME))?;
        let level = format!("-O{}", seed % 4);
        let ir = output(Command::new("clang-22").args([&level, "-w", "-S", "-emit-llvm", "-o", "-"]).arg(&c_path))?;
        let actual = match if runner == Runner::Semantics { execute(&ir) } else { interpret(&ir) } {
            Ok(actual) => actual,
            Err(reason) => {
                tally.note(format!("not run ({reason})"));
                continue;
            }
        };
        std::fs::write(&ir_path, ir.clone() + PRINTER)?;
        match checksum_by_lli(
            &ir_path,
            if actual.contains("for ever") || actual.contains("endless") { ENDLESS_LIMIT } else { LLI_LIMIT },
        )? {
            Some(expected) if actual.trim_start_matches("i32 ") == expected => tally.note("equal"),
            None if actual.contains("for ever") => tally.note("endless in both"),
            Some(_) if actual.contains("misaligned") && traps_on_alignment(&c_path)? => {
                tally.note("misaligned in both")
            }
            // An object may happen to be more aligned than it has to be.
            Some(expected) if actual.contains("misaligned") && interpret(&unaligned(&ir)).as_ref() == Ok(&expected) => {
                tally.note("equal but for alignment")
            }
            None if actual.starts_with("this `") => tally.note("undefined, and no result in lli"),
            expected => {
                let expected = expected.as_deref().unwrap_or("no result in time");
                tally.disagreements.push(format!("Csmith's seed {seed} at {level}: lli gives {expected}, tv {actual}"));
            }
        }
    }
    Ok(tally)
}

/// The same IR, with an alignment of 1 on each load and store.
fn unaligned(ir: &str) -> String {
    let relaxed = |line: &str| match line.split_once(", align ") {
        Some((before, after)) if before.contains("= load ") || before.starts_with("  store ") => {
            format!("{before}, align 1{}", after.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        _ => line.into(),
    };
    ir.split_inclusive('\n').map(relaxed).collect()
}

/// Whether Clang's own check of alignment stops the program.
fn traps_on_alignment(source: &Path) -> io::Result<bool> {
    let flags = ["-w", "-S", "-emit-llvm", "-fsanitize=alignment", "-fsanitize-trap=alignment", "-o", "-"];
    let checked = source.with_file_name("checked.ll");
    std::fs::write(&checked, output(Command::new("clang-22").args(flags).arg(source))? + PRINTER)?;
    Ok(Command::new("lli-22").arg(checked).output()?.status.signal().is_some())
}

/// `None` if the program crashes, or is still running at the time limit.
fn checksum_by_lli(program: &Path, limit: Duration) -> io::Result<Option<String>> {
    let mut child = Command::new("lli-22").arg(program).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > limit {
            return child.kill().and(child.wait()).map(|_| None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// The checksum, or else how the run ends.
fn interpret(ir: &str) -> Result<String, String> {
    concretely(ir, "program", &[]).or_else(|ending| match *ending {
        Ending::Undefined(fault) => Ok(fault.what.message),
        Ending::Endless(remark) => Ok(remark.message),
        Ending::Unsupported(remark) => Err(remark.message),
        other => Err(format!("{other:?}")),
    })
}

/// The same, by the semantics.
fn execute(ir: &str) -> Result<String, String> {
    let module = tv_parser::parse_module("program.ll", ir).map_err(|error| error.message)?;
    let function = module.function("program").ok_or("no entry point")?;
    let run = tv_engine::run(Unit { module: &module, function }, &[], &Config::default()).map_err(|n| n.message)?.run;
    Ok(run.returned.unwrap_or(run.ending))
}
