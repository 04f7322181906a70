//! The text of a bug report.

use itertools::Itertools;
use tv_engine::Side;

use super::Producer;
use super::lli::Demonstration;
use crate::cli::flags::{CheckFlags, Flags};
use crate::cli::llvm::shell_words;
use crate::cli::{interrupt, reduce};
use crate::demangle::demangled;
use crate::report::origin::Origin;
use crate::report::{FunctionReport, Reduced, Sources, diff, global_name, text};

/// In lines.
const LONGEST_SHOWN_WHOLE: usize = 40;
const DIFF_CONTEXT: usize = 3;

/// The flags with which `tv` refutes the saved pair again, each after a space.
pub(super) fn recheck_arguments(report: &FunctionReport, flags: &CheckFlags) -> String {
    let mut words = flags.assumptions();
    let (src, tgt) = (report.pair.src.name(), report.pair.tgt.name());
    if src != tgt {
        words.extend([format!("--src-fn={src}"), format!("--tgt-fn={tgt}")]);
    }
    words.iter().map(|word| format!(" {}", shell_words([word]))).join("")
}

/// Why the pair is not smaller, unless it has been reduced as far as it goes.
pub(super) fn on_reduction(found: &FunctionReport, report: &FunctionReport, flags: &Flags) -> Option<String> {
    /// A pair with no more instructions than this needs no excuse.
    const SMALL: usize = 8;
    let (size, seconds) = (reduce::size_of(report), flags.output.reduce_time);
    let is_smaller = size < reduce::size_of(found) || found.reduced.is_some();
    let how_far = if is_smaller { "reduced only in part" } else { "not reduced" };
    let why = match report.reduced? {
        Reduced::NotAsked => "--reduce-time is 0".into(),
        Reduced::MachineIr => "tv cannot edit Machine IR".into(),
        Reduced::OutOfTime if interrupt::requested() => "the run was interrupted".into(),
        Reduced::OutOfTime => format!("the {seconds} s of --reduce-time ran out"),
        Reduced::Fully if is_smaller || size <= SMALL => return None,
        Reduced::Fully => "no smaller pair that was tried fails in the same way".into(),
    };
    Some(format!("{how_far}: {why}"))
}

/// `found` is the pair as it was found, which knows the lines of the program, and `report` is the reduced one.
pub(super) fn text(
    [found, report]: [&FunctionReport; 2],
    producer: Option<&dyn Producer>,
    recheck: &str,
    remark: Option<&str>,
    demonstration: Option<&[Demonstration; 2]>,
) -> String {
    let pair = &report.pair;
    let (language, extension) = if pair.src.is_machine_ir() { ("yaml", "mir") } else { ("llvm", "ll") };
    let name = code(&demangled(&report.name).unwrap_or_else(|| global_name(&report.name)));
    let mut parts = vec![match &report.pass {
        Some(pass) => format!("# {} miscompiles {name}", code(pass)),
        None => format!("# The rewrite of {name} is wrong"),
    }];
    let [src, tgt] = if report.calls().is_some() {
        [Side::Src, Side::Tgt].map(|side| report.text_of(side))
    } else {
        pair.bare_texts()
    };
    // A diff that leaves nothing out shows the target too.
    let is_whole = report.calls().is_none()
        && src.lines().count() <= LONGEST_SHOWN_WHOLE
        && !pair.src.is_machine_ir()
        && src != tgt;
    let context = if is_whole { LONGEST_SHOWN_WHOLE } else { DIFF_CONTEXT };
    parts.extend([fenced("diff", &diff::unified(pair, context)), fenced("text", &report.reason())]);
    let origins = Origin::of_labels(found);
    parts
        .extend(origins.first().map(|(origin, _)| format!("In the program this is at {}.", code(&origin.to_string()))));

    let mut steps = Vec::new();
    if let Some(producer) = producer {
        steps.push(format!("{} < src.{extension} > tgt.{extension}", producer.command()));
    }
    steps.push(format!("tv src.{extension} tgt.{extension}{recheck}"));
    parts.extend(["## To reproduce".into(), fenced("sh", &steps.join("\n"))]);
    if let (None, Some(pass)) = (producer, &report.pass) {
        let pass = code(pass);
        parts.push(format!("{pass} did not repeat this by itself, so the pair was reduced without it."));
    }
    parts.extend(remark.map(|remark| format!("The pair is {remark}.")));
    parts.extend([format!("`src.{extension}`:"), fenced(language, &src)]);
    if !is_whole {
        parts.extend([format!("`tgt.{extension}`:"), fenced(language, &tgt)]);
    }
    if let Some(example) = report.counterexample() {
        let runs = text::plain(|out| text::runs(out, report, &Sources::of(pair), example, text::Detail::Values));
        parts.extend(["## Counterexample".into(), fenced("text", &runs)]);
    }
    if let Some([Demonstration { output: Some(src), .. }, Demonstration { output: Some(tgt), .. }]) = demonstration {
        let session = format!("$ lli main.src.ll\n{src}$ lli main.tgt.ll\n{tgt}");
        parts.extend(["## Running it".into(), fenced("console", &session)]);
    }

    let command = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut origin = vec![format!("$ tv {}", shell_words(command)), crate::cli::version()];
    origin.extend(producer.map(Producer::version));
    parts.extend(["## Found by".into(), fenced("console", &origin.join("\n"))]);
    parts.join("\n\n") + "\n"
}

pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A run of backticks longer than any in `text`.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!(
        "{fence}{language}\n{}\n{fence}",
        text::printable(text.replace("\r\n", "\n").trim_start_matches('\n').trim_end())
    )
}

fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", one_line(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_in_a_name_stay_text() {
        assert_eq!(code("@\"a`b\""), "`` @\"a`b\" ``");
        assert_eq!(fenced("llvm", "; ```\n"), "````llvm\n; ```\n````");
    }
}
