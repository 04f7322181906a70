//! Parses each file that is named, prints it, and checks that the result parses to the same IR.
//!
//! With `--print`, the printed text is written out.

use std::process::ExitCode;

fn round_trip(path: &str) -> Result<String, Box<dyn std::error::Error>> {
    let module = tv_parser::parse_bytes(path, &std::fs::read(path)?)?;
    let printed = module.to_string();
    if tv_parser::parse_module(&format!("{path} (printed)"), &printed)? != module {
        return Err(format!("{path}: printing and parsing changes the IR").into());
    }
    Ok(printed)
}

fn main() -> ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--print");
    let mut status = ExitCode::SUCCESS;
    for path in paths {
        match round_trip(&path) {
            Ok(printed) if !flags.is_empty() => print!("{printed}"),
            Ok(_) => {}
            Err(error) => {
                eprintln!("{error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
