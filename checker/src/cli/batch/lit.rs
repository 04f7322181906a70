//! Reads the `RUN` lines of a lit test. No shell runs them: only the arguments of an `opt` that reads the test are taken.

use itertools::Itertools;

use crate::lit::commands;

/// Flags whose value names a file that `opt` would write or load as code.
const FILE_FLAGS: [&str; 7] = ["load", "output", "-file", "-dir", "-path", "prefix", "plugin"];

/// For each `RUN` line that starts with `opt`: the arguments that choose what it does, or why it cannot be rerun.
pub(super) fn opt_runs(text: &str) -> Vec<Result<Vec<String>, String>> {
    let is_opt = |command: &&str| command.split_whitespace().next() == Some("opt");
    commands(text).iter().map(String::as_str).filter(is_opt).map(arguments).unique().collect()
}

pub(super) fn is_test(text: &str) -> bool {
    !commands(text).is_empty()
}

fn arguments(command: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(command).ok_or_else(|| format!("unclosed quote in `{command}`"))?;
    let mut words = words.into_iter().skip(1).take_while(|word| !word.starts_with(['|', '&']) && word != ";");
    let (mut kept, mut reads_the_test) = (Vec::new(), false);
    while let Some(word) = words.next() {
        let flag = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-').split('=').next().unwrap_or(flag));
        match (word.as_str(), flag) {
            ("%s" | "<%s", _) => reads_the_test = true,
            ("-o" | "--o" | ">" | "2>", _) => drop(words.next()),
            ("<", _) | (_, Some("" | "S" | "o" | "f" | "disable-output")) => {}
            (_, Some(flag)) if flag.starts_with("print-") || flag.starts_with("debug") || flag == "stats" => {}
            _ if word.starts_with('>') || word.starts_with("2>") => {}
            (_, Some(flag)) if FILE_FLAGS.iter().any(|part| flag.ends_with(part)) && !flag.ends_with("-load") => {
                return Err(format!("`{word}` names a file"));
            }
            _ if word.contains('%') => return Err(format!("`{word}` needs lit to expand it")),
            _ => kept.push(word),
        }
    }
    if reads_the_test { Ok(kept) } else { Err(format!("`{command}` does not read the test")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_choice_of_passes_is_kept() {
        let test = "; RUN: opt < %s -passes='gvn,print<da>' \\\n; RUN:   -S -o - 2>&1 | FileCheck %s\n\
                    ; RUN: opt -S -passes=gvn,print<da> %s | FileCheck %s --check-prefix=AGAIN\n\
                    ; RUN: not opt %s\n; RUN: llc < %s\n";
        assert_eq!(opt_runs(test), [Ok(vec!["-passes=gvn,print<da>".to_string()])]);
    }

    #[test]
    fn a_run_that_needs_other_files_is_skipped() {
        for line in ["-load-pass-plugin=x.so %s", "%s -pass-remarks-output=r.yaml", "%s -profile=%S/p", "%t.bc"] {
            assert!(opt_runs(&format!("; RUN: opt {line}"))[0].is_err(), "{line}");
        }
    }
}
