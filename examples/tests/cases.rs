//! Every file under `cases/` is a test: `NAME.ll` with `@src` and `@tgt`, or `NAME.src.ll` beside `NAME.tgt.ll`, or the
//! same in `.mir`. Comment lines in it (in the source, of two files) say what must happen:
//!
//! ```text
//! ; expect: refuted       the worst verdict; `refines` is `proved` or `bounded`
//! ; flags: --unroll 4     optional: flags of the `tv` command
//! ; reason: volatile      optional: words that the reason contains
//! ; shows: in @callee     optional, and may be repeated: words that the report contains
//! ```
//!
//! If `NAME.out` exists, the report must equal it. `UPDATE_EXPECT=1` rewrites that file, but never passes a wrong verdict.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rstest::rstest;

#[rstest]
fn case(
    #[base_dir = "cases"]
    #[files("**/*.*")]
    #[exclude(r"\.tgt\.(ll|mir)$|\.(out|md|litmus)$")]
    path: PathBuf,
) {
    let text = std::fs::read_to_string(&path).unwrap();
    let directive = |key: &str| {
        text.lines().find_map(|line| line.strip_prefix([';', '#'])?.trim_start().strip_prefix(key).map(str::trim))
    };
    let expected = directive("expect:").expect("a case has an `; expect:` line");
    let flags = directive("flags:").unwrap_or_default();
    let mut config = tv::cli::config_from_flags(flags.split_whitespace()).unwrap();
    if !flags.contains("--timeout") {
        // A busy machine must not change a verdict.
        config.timeout = Duration::from_secs(60);
    }

    let (folder, file) = (path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap());
    let (name, extension) = file.rsplit_once('.').unwrap();
    let check = |config: &tv::Config| match name.strip_suffix(".src") {
        Some(name) => tv::check(&load(&path), &load(&folder.join(format!("{name}.tgt.{extension}"))), config).unwrap(),
        None => tv::check_within(&load(&path), config).unwrap(),
    };
    let (name, report) = (name.strip_suffix(".src").unwrap_or(name), check(&config));

    let as_expected = if expected == "refines" { report.refines() } else { report.verdict().name() == expected };
    assert!(as_expected, "expected {expected}, but got\n\n{report}");
    if let Some(words) = directive("reason:") {
        let found = report.functions.iter().any(|function| function.reason().contains(words));
        assert!(found, "no reason contains `{words}` in\n\n{report}");
    }
    for words in text.lines().filter_map(|line| line.strip_prefix("; shows: ")) {
        assert!(report.to_string().contains(words), "`{words}` is not in\n\n{report}");
    }
    if report.refines() && std::env::var_os("TV_CONFIRM").is_some() {
        // Z3 need not finish, but it must not contradict.
        (config.confirm, config.timeout) = (true, Duration::from_secs(1));
        let again = check(&config);
        assert!(again.verdict().name() != "refuted" && !again.to_string().contains("internal error"), "{again}");
    }
    let snapshot = folder.join(format!("{name}.out"));
    if snapshot.exists() {
        let report = report.to_string().replace(&format!("{}/", folder.display()), "");
        expect_test::expect_file![snapshot].assert_eq(&report);
    }
}

fn load(path: &Path) -> tv::ir::Module {
    tv::load(path).unwrap()
}
