//! The flags that say what to check and how, those of `alive-tv` among them.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use tv_engine::{Assumption, Assumptions, Config};

use crate::catalogue::digest;
use crate::pair::{Pair, Selection};
use crate::report::{ALL_ASSUMPTIONS, assumed};
use crate::watchdog::default_memory;

#[derive(Args, Clone)]
#[command(next_help_heading = "What to check")]
pub(crate) struct SelectFlags {
    /// Only this function, by its name in the IR or in C++ or Rust; repeatable
    #[arg(long, global = true, value_name = "NAME", alias = "func", value_parser = function_name)]
    pub function: Vec<String>,
    /// The name of the source function
    #[arg(long, global = true, value_name = "NAME", value_parser = function_name, conflicts_with = "function")]
    pub src_fn: Option<String>,
    /// The name of the target function
    #[arg(long, global = true, value_name = "NAME", value_parser = function_name, conflicts_with = "function")]
    pub tgt_fn: Option<String>,
    /// Also check that the source refines the target
    #[arg(long, global = true)]
    pub bidirectional: bool,
    /// Functions checked at once [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// Everything that bears on a verdict. It is stored with a counterexample, and sent to worker processes.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "How to check")]
pub(crate) struct CheckFlags {
    /// Wall-clock budget for one function; may be fractional [default: 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, overrides_with = "timeout")]
    pub timeout: Option<f64>,
    /// Give up on a function that needs more memory than this: 512M, 4G; a bare number is MiB [default: 2G]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
    /// Read the IR with the meanings of LLVM N [default: that of opt, else what the text shows, else 22]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(8..1000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub llvm: Option<u32>,
    /// Search at least N trips of each loop [default: 2]
    #[arg(long, global = true, value_name = "N", overrides_with = "unroll")]
    pub unroll: Option<u32>,
    /// Lanes in the search for a counterexample [default: 4]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    pub lanes: Option<u32>,
    /// Take these for granted beyond the LangRef; `llvm` is all that LLVM's own passes rely on
    #[arg(long, global = true, value_name = "NAME[,NAME]", value_delimiter = ',', value_parser = assumptions())]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assume: Vec<Assumptions>,
    /// Assume that no argument is undef
    #[arg(long, global = true, alias = "disable-undef-input")]
    pub no_undef_input: bool,
    /// Assume that no argument is poison
    #[arg(long, global = true, alias = "disable-poison-input")]
    pub no_poison_input: bool,
    /// Assume that no other thread or lane exists
    #[arg(long, global = true)]
    pub single_threaded: bool,
    /// Calls to NAME acquire and release, whatever their attributes say; repeatable
    #[arg(long, global = true, value_name = "NAME", value_parser = function_name)]
    pub sync_fn: Vec<String>,
    /// Machine IR: compare only volatile and atomic accesses, and the order of memory effects
    #[arg(long, global = true)]
    pub effects_only: bool,
    /// Send every query to Z3 unsimplified
    #[arg(long, global = true)]
    pub no_shortcuts: bool,
    /// Have Z3 prove again each query that tv's own solver calls unsatisfiable
    #[arg(long, global = true)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub confirm: bool,
    /// Write each solver query into DIR as SMT-LIB
    #[arg(long, global = true, value_name = "DIR")]
    pub emit_smt: Option<PathBuf>,
    /// As in alive-tv: the timeout in milliseconds
    #[arg(long, global = true, hide_short_help = true, value_name = "MS", conflicts_with = "timeout")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub smt_to: Option<u32>,
    /// As in alive-tv: --unroll
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    pub src_unroll: Option<u32>,
    /// As in alive-tv: --unroll
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    pub tgt_unroll: Option<u32>,
}

impl SelectFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            functions: self.function.clone(),
            is_exact: false,
            src_fn: self.src_fn.clone(),
            tgt_fn: self.tgt_fn.clone(),
        }
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

impl CheckFlags {
    pub fn timeout(&self) -> Duration {
        let seconds = self.timeout.or(self.smt_to.map(|ms| f64::from(ms) / 1e3));
        let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(LONGEST_TIMEOUT)).ok());
        timeout.unwrap_or(Config::default().timeout)
    }

    /// The same, with no more than this much time.
    pub fn within(&self, time: Duration) -> CheckFlags {
        CheckFlags { timeout: Some(self.timeout().min(time).as_secs_f64()), ..self.clone() }
    }

    pub fn config(&self) -> Config {
        let mut config = Config::default();
        config.timeout = self.timeout();
        config.max_memory = Some(self.max_memory.unwrap_or_else(default_memory));
        config.unroll = self.unroll.max(self.src_unroll).max(self.tgt_unroll).unwrap_or(config.unroll);
        config.llvm = self.llvm;
        config.lanes = self.lanes.unwrap_or(config.lanes);
        config.assume = self.assume.iter().flat_map(|set| set.iter()).collect();
        config.undef_input = !self.no_undef_input;
        config.poison_input = !self.no_poison_input;
        config.single_threaded = self.single_threaded;
        config.sync_fns = self.sync_fn.clone();
        config.effects_only = self.effects_only;
        config.shortcuts = !self.no_shortcuts;
        config.confirm = self.confirm;
        config.emit_smt = self.emit_smt.clone();
        config
    }

    /// Changes with the pair, these flags and the version of `tv`.
    pub fn digest(&self, pair: &Pair) -> String {
        digest([&pair.digest(), &serde_json::to_string(self).unwrap_or_default(), env!("CARGO_PKG_VERSION")])
    }

    /// The flags among these that can change a verdict, as they are typed.
    pub fn assumptions(&self) -> Vec<String> {
        let switches = [
            (self.no_undef_input, "--no-undef-input"),
            (self.no_poison_input, "--no-poison-input"),
            (self.single_threaded, "--single-threaded"),
            (self.effects_only, "--effects-only"),
        ];
        let mut words: Vec<_> = switches.iter().filter(|(on, _)| *on).map(|(_, flag)| flag.to_string()).collect();
        words.extend(self.unroll.max(self.src_unroll).max(self.tgt_unroll).map(|trips| format!("--unroll={trips}")));
        words.extend(self.llvm.map(|release| format!("--llvm={release}")));
        let assume = self.config().assume;
        words.extend((assume != Assumptions::NONE).then(|| format!("--assume={}", assumed(assume))));
        words.extend(self.lanes.map(|lanes| format!("--lanes={lanes}")));
        words.extend(self.sync_fn.iter().map(|name| format!("--sync-fn={name}")));
        words
    }
}

fn assumptions() -> impl TypedValueParser<Value = Assumptions> {
    let each = Assumption::ALL.iter().map(|one| PossibleValue::new(one.name()).help(one.statement()));
    PossibleValuesParser::new(each.chain([PossibleValue::new(ALL_ASSUMPTIONS).help("all of these")]))
        .map(|name| Assumption::named(&name).map_or_else(Assumptions::all, |one| Assumptions::NONE.with(one)))
}

/// A month, in seconds. Z3 counts milliseconds in 32 bits.
const LONGEST_TIMEOUT: f64 = 30.0 * 24.0 * 3600.0;

/// LLVM's tools take long flags with one dash, and scripts for `alive-tv` are written that way.
pub(crate) fn with_two_dashes(argument: OsString) -> OsString {
    const LLVM_STYLE: [&str; 11] = [
        "-src-fn",
        "-tgt-fn",
        "-func",
        "-smt-to",
        "-src-unroll",
        "-tgt-unroll",
        "-disable-undef-input",
        "-disable-poison-input",
        "-bidirectional",
        "-quiet",
        "-passes",
    ];
    match argument.to_str() {
        Some(text) if text.split('=').next().is_some_and(|name| LLVM_STYLE.contains(&name)) => {
            format!("-{text}").into()
        }
        _ => argument,
    }
}

fn function_name(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.strip_prefix('@').unwrap_or(text).to_string())
}

pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(seconds.min(LONGEST_TIMEOUT)),
        _ => Err("expected a positive number of seconds"),
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let shift = match unit.to_ascii_lowercase().as_str() {
        "k" | "kb" | "kib" => 10,
        "" | "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return Err("expected a size such as 512M or 4G"),
    };
    match number.trim().parse::<f64>() {
        Ok(number) if number > 0.0 => Ok((number * (1u64 << shift) as f64) as u64),
        _ => Err("expected a positive size such as 512M or 4G"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::config_from_flags;

    #[test]
    fn sizes_have_units() {
        assert_eq!(["100", "2k", "1.5GiB"].map(size), [Ok(100 << 20), Ok(2048), Ok(3 << 29)]);
        assert!(["", "0", "-1G", "4 cows"].map(size).iter().all(Result::is_err));
    }

    #[test]
    fn the_flags_of_alive_tv_mean_the_same() {
        let flags = ["-smt-to=1500", "--src-unroll", "3", "-tgt-unroll=5", "-disable-undef-input"];
        let config = config_from_flags(flags).unwrap();
        assert_eq!((config.timeout, config.unroll), (Duration::from_millis(1500), 5));
        assert_eq!((config.undef_input, config.poison_input), (false, true));
    }
}
