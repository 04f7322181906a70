//! `--report`: a folder for each refutation, with what a maintainer wants in a bug report.

mod context;
mod issue;
mod lit;
mod lli;
mod saved;

use std::path::Path;

use tv_engine::Side;

use super::flags::{CheckFlags, Flags};
use super::{files, reduce};
use crate::error::{Error, Result};
use crate::pair::Subject;
use crate::report::{FunctionReport, html};
pub(super) use saved::Saved;

/// What made a target from its source, and can do so again: a pass of `opt`, say.
pub(super) trait Producer {
    /// What it prints for this input.
    fn print(&self, input: &str) -> Result<String>;

    /// The target for `src`, parsed from text of its own.
    fn apply(&self, src: &Subject) -> Result<Subject> {
        Subject::parse("tgt.ll", &self.print(&src.standalone_text())?, src.name())?.reprinted("tgt")
    }

    /// The shell command that does the same from standard input to standard output.
    fn command(&self) -> String;

    /// The same, as a test of LLVM spells it.
    fn lit_command(&self) -> String;

    /// The program and its version.
    fn version(&self) -> String;
}

/// Reduces a refuted pair, unless that is done or turned off, and writes its report into `folder`.
///
/// If the pair is not as small as it might be, the result says why.
pub(super) fn write(
    folder: &Path,
    found: &FunctionReport,
    producer: Option<&dyn Producer>,
    flags: &Flags,
) -> Result<Option<String>> {
    let reduced = found.reduced.is_none().then(|| reduce::shrink(found, producer, flags));
    let report = reduced.as_ref().unwrap_or(found);
    let Some(example) = report.counterexample() else { return Ok(None) };
    let pair = &report.pair;
    let extension = if pair.src.is_machine_ir() { "mir" } else { "ll" };

    files::claim_folder(folder, flags.output.force)?;
    remove_earlier_report(folder)?;
    let save = |name: &str, contents: &str| files::write(&folder.join(name), contents);
    save(&format!("src.{extension}"), &report.text_of(Side::Src))?;
    save(&format!("tgt.{extension}"), &report.text_of(Side::Tgt))?;
    if !pair.src.is_machine_ir() && reduce::size_of(report) < reduce::size_of(found) {
        save("original.src.ll", &found.text_of(Side::Src))?;
        save("original.tgt.ll", &found.text_of(Side::Tgt))?;
    }

    let settings = CheckFlags { emit_smt: None, ..flags.check.clone() };
    let saved = Saved::new(pair, example, &settings);
    save("counterexample.json", &format!("{:#}\n", serde_json::json!(saved)))?;
    if let Some(Ok(Ok(query))) = report.calls().is_none().then(|| pair.ask(&settings.config(), tv_engine::query)) {
        save("query.smt2", &query)?;
    }
    for (name, test) in &example.litmus {
        save(&files::safe_name(name), test)?;
    }
    let demonstration = lli::demonstrate(pair, example);
    if let Some([src, tgt]) = &demonstration {
        save("main.src.ll", &src.program)?;
        save("main.tgt.ll", &tgt.program)?;
    }
    let recheck = issue::recheck_arguments(report, &settings);
    save(&format!("test.{extension}"), &lit::test(report, producer, &recheck))?;
    let remark = issue::on_reduction(found, report, flags);
    save("issue.md", &issue::text([found, report], producer, &recheck, remark.as_deref(), demonstration.as_ref()))?;

    let mut page = html::Page::default();
    page.add(report);
    save("report.html", &page.finish())?;
    Ok(remark)
}

/// Removes the files that only some reports have, so that none of another bug's stays beside the new ones.
fn remove_earlier_report(folder: &Path) -> Result<()> {
    const OPTIONAL: &str = "src.ll tgt.ll test.ll src.mir tgt.mir test.mir original.src.ll original.tgt.ll \
        main.src.ll main.tgt.ll query.smt2 src.litmus tgt.litmus";
    if !folder.join("counterexample.json").exists() {
        return Ok(());
    }
    let stale: Vec<_> = OPTIONAL.split(' ').map(|name| folder.join(name)).filter(|path| path.exists()).collect();
    stale.iter().chain([&folder.join("issue.md")]).try_for_each(|path| files::refuse_input(path))?;
    stale.iter().try_for_each(|path| std::fs::remove_file(path).map_err(Error::cannot("remove", path)))
}
