//! Which of the shared flags each subcommand takes. It neither lists nor accepts the others.

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

const OUTPUT: &str = "json quiet stats require_proof report reduce_time html emit_litmus force";
const PAIRING: &str = "src_fn tgt_fn bidirectional";
const IN_A_LINK: &str = "function timeout smt_to llvm unroll src_unroll tgt_unroll lanes assume no_undef_input \
                         no_poison_input single_threaded sync_fn effects_only";

fn takes(subcommand: &str, flag: &Arg) -> bool {
    let is_in = |ids: &str| ids.split(' ').any(|id| flag.get_id() == id);
    is_in("color")
        || match subcommand {
            "opt" | "llc" => !is_in(PAIRING),
            "fuzz" => !is_in(PAIRING) && !is_in("function"),
            // The other settings are part of the counterexample.
            "replay" => is_in(OUTPUT) || is_in("timeout max_memory"),
            // A log does not hold the IR.
            "merge" => is_in("json quiet require_proof force"),
            "run" => is_in("function timeout max_memory json quiet"),
            "infer" => is_in("json") || !is_in(OUTPUT) && !is_in("bidirectional jobs"),
            "share" => is_in(PAIRING) || is_in(IN_A_LINK),
            "cc" | "completions" => false,
            _ => true,
        }
}

fn refused(command: &Command, subcommand: &str) -> Vec<Arg> {
    command.get_arguments().filter(|flag| flag.is_global_set() && !takes(subcommand, flag)).cloned().collect()
}

/// The command, with the help of each subcommand cut down to its own flags.
pub(super) fn trimmed(command: Command) -> Command {
    let whole = command.clone();
    command.mut_subcommands(|subcommand| {
        let hidden = refused(&whole, subcommand.get_name()).into_iter().map(|flag| flag.hide(true));
        subcommand.args(hidden)
    })
}

pub(super) fn check(command: &Command, matches: &ArgMatches) -> Result<(), clap::Error> {
    let Some((name, given)) = matches.subcommand() else { return Ok(()) };
    let is_given = |flag: &Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    match refused(command, name).into_iter().find(is_given) {
        Some(flag) => {
            let message = format!("`tv {name}` takes no --{}\n", flag.get_long().unwrap_or_default());
            Err(clap::Error::raw(ErrorKind::ArgumentConflict, message))
        }
        None => Ok(()),
    }
}
