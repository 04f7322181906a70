//! The `tv` command: its arguments, its exit status, and a folder for each subcommand.

mod applicable;
mod batch;
mod bundle;
mod cc;
mod check;
mod console;
mod files;
mod flags;
mod functions;
mod fuzz;
mod infer;
mod input;
mod interrupt;
mod llc;
mod llvm;
mod merge;
mod opt;
mod output;
mod parallel;
mod process;
mod progress;
mod project;
mod reduce;
mod replay;
mod run;
mod shard;
mod share;
mod summary;
mod task;
mod worker;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::{Cause, Error, Result};
use crate::report::text;
pub use crate::request::config_from_flags;
use crate::request::widths::Widths;
pub use crate::watchdog::Allocator;
use flags::Flags;

const AFTER_HELP: &str = "\
Examples:
  tv before.ll after.ll                  compare the functions of the same name
  tv pair.ll                             compare @src with @tgt
  tv Transforms/InstCombine/add.ll       check a lit test against its own CHECK lines
  tv infer flags pair.ll                 find the flags that the target may have
  opt -S -O1 f.ll | tv f.ll -            read one side from standard input
  tv opt f.c                             find the pass that miscompiles
  tv opt build/compile_commands.json     the same, for a whole project
  tv fuzz --passes gvn                   test a pass on generated functions
  tv before.ll after.ll --report bug     write a bug report with a reduced pair
  tv run f.ll --function gcd 12 18       interpret a function

Exit status:
  0  everything was checked, and is proved or bounded
  1  a function is refuted
  2  bad input or usage
  3  a function is unknown or unsupported (or bounded, with --require-proof),
     or something was left unchecked";

/// Proves or refutes that rewritten LLVM IR refines the original.
#[derive(Parser)]
#[command(name = "tv", arg_required_else_help = true, after_help = AFTER_HELP, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    files: task::PairFiles,
    /// Check a fold at each of these widths, such as 1-16,32,64
    #[arg(long, value_name = "LIST")]
    widths: Option<Widths>,
    /// Print the versions of tv and of the Z3 that it loads
    #[arg(short = 'V', long)]
    version: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Run opt, check each function after each pass that changed it, and name the first wrong pass
    Opt(opt::Args),
    /// Compile as usual, and record what `tv opt` is to check
    Cc(cc::Args),
    /// Run llc -global-isel, check each function after each step, and name the first wrong step
    Llc(llc::Args),
    /// Generate functions, run a pass on them, and reduce each distinct failure
    Fuzz(fuzz::Args),
    /// Shrink a refuted pair while the same kind of failure stays
    Reduce(reduce::Args),
    /// Find the flags that a fold may have, or a condition that makes it right
    Infer(infer::Args),
    /// Run a counterexample that --report saved
    Replay(replay::Args),
    /// Check folders of pairs or of lit tests, resumably
    Batch(batch::Args),
    /// Join the logs of the shards of a batch
    Merge(merge::Args),
    /// Interpret a function on given arguments, and name any undefined behaviour
    Run(run::Args),
    /// Print a link that opens the files in the page that `make web` builds
    Share(share::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker,
}

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success = 0,
    Refuted = 1,
    BadInput = 2,
    Undecided = 3,
    /// What a shell reports of a filter that SIGPIPE ended.
    ClosedPipe = 141,
}

/// Runs the command that the process was started with.
pub fn main() -> ! {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    // A compiler's arguments are its own, however much they look like those of `tv`.
    let ended = cc::command_in(arguments.get(1..).unwrap_or_default()).map(cc::main).unwrap_or_else(|| {
        let cli = parse(&arguments.iter().cloned().map(flags::with_two_dashes).collect::<Vec<_>>());
        console::configure(cli.flags.output.color, cli.flags.output.quiet);
        dispatch(cli)
    });
    exit(ended.unwrap_or_else(|error| match error.0 {
        Cause::ClosedPipe => Status::ClosedPipe,
        _ => {
            console::eprint(|out| text::error(out, &error));
            Status::BadInput
        }
    }))
}

/// Setting up the subcommands takes longer than a simple check does, so a plain comparison is recognised without them.
fn parse(arguments: &[OsString]) -> Cli {
    #[derive(Parser)]
    #[command(disable_help_flag = true)]
    struct Plain {
        #[command(flatten)]
        files: task::PairFiles,
        #[command(flatten)]
        flags: Flags,
    }
    // No subcommand has a dot in its name.
    let are_files = |files: &task::PairFiles| {
        files.src.is_some() && [&files.src, &files.tgt].into_iter().flatten().all(|path| path.extension().is_some())
    };
    match Plain::try_parse_from(arguments) {
        Ok(Plain { files, flags }) if are_files(&files) => {
            Cli { command: None, files, widths: None, version: false, flags }
        }
        _ => {
            let matches = command().get_matches_from(arguments);
            let cli = applicable::check(&Cli::command(), &matches).and_then(|()| Cli::from_arg_matches(&matches));
            cli.unwrap_or_else(|error| error.exit())
        }
    }
}

fn command() -> clap::Command {
    applicable::trimmed(Cli::command())
}

fn dispatch(cli: Cli) -> Result<Status> {
    let flags = &cli.flags;
    if cli.version {
        return console::print(|out| text::line(out, &version())).map(|()| Status::Success);
    }
    if let (Some(file), Some(_)) = (&cli.files.src, &cli.command) {
        return Err(Error::new(format!("a subcommand must come before {}", file.display())));
    }
    if let Some(word) = cli.files.src.as_deref().filter(|path| input::is_stray_word(path)) {
        return Err(Error::new(format!("{} is neither a file nor a subcommand; see `tv --help`", word.display())));
    }
    if cli.widths.is_some() && cli.command.is_some() {
        return Err(Error::new("no subcommand takes --widths"));
    }
    match cli.command {
        None => check::main(&cli.files, cli.widths.as_ref(), flags),
        Some(Command::Infer(args)) => infer::main(&args, flags),
        Some(Command::Opt(args)) => opt::main(&args, flags),
        Some(Command::Cc(args)) => cc::main(&args.command),
        Some(Command::Llc(args)) => llc::main(&args, flags),
        Some(Command::Fuzz(args)) => fuzz::main(&args, flags),
        Some(Command::Reduce(args)) => reduce::main(&args, flags),
        Some(Command::Replay(args)) => replay::main(&args, flags),
        Some(Command::Batch(args)) => batch::main(&args, flags),
        Some(Command::Merge(args)) => merge::main(&args, flags),
        Some(Command::Run(args)) => run::main(&args, flags),
        Some(Command::Share(args)) => share::main(&args, flags),
        Some(Command::Worker) => worker::main(),
        Some(Command::Completions { shell }) => {
            console::print(|out| clap_complete::generate(shell, &mut command(), "tv", out))?;
            Ok(Status::Success)
        }
    }
}

fn version() -> String {
    format!("tv {} (Z3 {})", env!("CARGO_PKG_VERSION"), tv_solver::z3_version())
}

/// Ends the process without Z3's global destructors: they cost time, and an abandoned check may still be inside Z3.
fn exit(status: Status) -> ! {
    console::clear_status();
    process::end_all();
    // SAFETY: `_exit` has no preconditions, and `console` leaves nothing in a buffer.
    unsafe { libc::_exit(status as i32) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_arguments_clash() {
        command().debug_assert();
    }
}
