//! The flags that all subcommands share.

use std::path::PathBuf;

use clap::{Args, ColorChoice};

use super::llvm::Tool;
pub(super) use crate::request::flags::{CheckFlags, SelectFlags, seconds, with_two_dashes};

#[derive(Args, Clone)]
pub(super) struct Flags {
    #[command(flatten)]
    pub select: SelectFlags,
    #[command(flatten)]
    pub check: CheckFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Print one line for each function that fails, and nothing else
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Show which stage decided each function, and where the time went
    #[arg(long, global = true)]
    pub stats: bool,
    /// Count a bounded function as undecided (exit status 3)
    #[arg(long, global = true)]
    pub require_proof: bool,
    /// Write a bug report into DIR for each refutation: issue text, reduced pair, lit test, counterexample
    #[arg(long, global = true, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Spend at most this long on reducing one pair; 0 leaves it as it is
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    pub reduce_time: u32,
    /// Write the results as one self-contained page
    #[arg(long, global = true, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write each witness with threads into DIR as litmus tests for herd7
    #[arg(long, global = true, value_name = "DIR")]
    pub emit_litmus: Option<PathBuf>,
    /// Replace output files that exist
    #[arg(long, global = true)]
    pub force: bool,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

impl Flags {
    /// The flags for checking what `tool` writes: its release holds, unless the user named one.
    pub fn for_output_of(&self, tool: &Tool) -> Flags {
        let mut flags = self.clone();
        flags.check.llvm = self.check.llvm.or_else(|| tool.newer_release());
        flags
    }
}
