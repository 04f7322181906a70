//! The text of a bug report.

use itertools::Itertools;

use super::Producer;
use super::lli::Demonstration;
use crate::cli::flags::CheckFlags;
use crate::cli::llvm::shell_words;
use crate::report::{FunctionReport, global_name, text};

/// The flags with which `tv` refutes the saved pair again, each after a space.
pub(super) fn recheck_arguments(report: &FunctionReport, flags: &CheckFlags) -> String {
    let mut words = flags.assumptions();
    let (src, tgt) = (report.pair.src.name(), report.pair.tgt.name());
    if src != tgt {
        words.extend([format!("--src-fn={src}"), format!("--tgt-fn={tgt}")]);
    }
    words.iter().map(|word| format!(" {}", shell_words([word]))).join("")
}

pub(super) fn text(
    report: &FunctionReport,
    producer: Option<&dyn Producer>,
    recheck: &str,
    demonstration: Option<&[Demonstration; 2]>,
) -> String {
    let pair = &report.pair;
    let (language, extension) = if pair.src.is_machine_ir() { ("yaml", "mir") } else { ("llvm", "ll") };
    let name = code(&global_name(&report.name));
    let mut parts = vec![match &report.pass {
        Some(pass) => format!("# {} miscompiles {name}", code(pass)),
        None => format!("# The rewrite of {name} is wrong"),
    }];
    parts.push(fenced("text", &report.reason()));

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
    parts.extend([format!("`src.{extension}`:"), fenced(language, &pair.src.standalone_text())]);
    parts.extend([format!("`tgt.{extension}`:"), fenced(language, &pair.tgt.standalone_text())]);
    parts.extend(["## Counterexample".into(), fenced("text", &text::plain(|out| text::function(out, report)))]);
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
    format!("{fence}{language}\n{}\n{fence}", text::printable(text.replace("\r\n", "\n").trim()))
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
