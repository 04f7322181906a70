//! The pairs of `examples/cases`, given to the proof by trips alone.
//!
//! It must prove the right ones of `trips/`, and none that is refuted. A line `; wrong: OLD => NEW` there makes a near miss, by
//! replacing `OLD` in the target; `; wrong in src:` replaces it in the source, and `; wrong in both:` everywhere.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tv_local::{Gap, Options, Unit};
use tv_term::work;

fn cases(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/cases").join(folder));
    let read = |path: PathBuf| match path.extension() {
        None => cases(&path),
        Some(extension) if extension == "ll" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    let all = entries.unwrap().flat_map(|entry| read(entry.unwrap().path()));
    all.filter(|(_, text)| text.contains("@src(") && text.contains("@tgt(")).collect()
}

fn right_pairs() -> impl Iterator<Item = (PathBuf, String)> {
    cases(Path::new("trips")).into_iter().filter(|(_, text)| text.contains("; expect: proved"))
}

fn prove(text: &str) -> Result<(), Gap> {
    let module = tv_parser::parse_module("case.ll", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let [src, tgt] = ["src", "tgt"].map(|name| Unit { module: &module, function: module.function(name).unwrap() });
    let options = Options::until(Instant::now() + Duration::from_secs(120));
    work::within(work::millis(200), || tv_local::trips::prove(src, tgt, &options))
}

#[test]
fn right_pairs_are_proved() {
    for (path, text) in right_pairs() {
        assert_eq!(prove(&text), Ok(()), "{}", path.display());
    }
}

#[test]
fn near_misses_are_not() {
    for (path, text) in right_pairs() {
        let edits: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; wrong")?.split_once(": ")).collect();
        assert!(!edits.is_empty(), "{} has no near miss", path.display());
        for (side, edit) in edits {
            let edit = edit.replace("\\n", "\n");
            let (old, new) = edit.split_once(" => ").unwrap();
            let (before, rest) = text.split_at(text.find(if side.is_empty() { "@tgt(" } else { "@src(" }).unwrap());
            assert!(rest.contains(old), "{} lacks `{old}`", path.display());
            let answer =
                prove(&format!("{before}{}", rest.replacen(old, new, if side == " in both" { usize::MAX } else { 1 })));
            assert!(!matches!(answer, Ok(()) | Err(Gap::Exhausted)), "{}: {answer:?} for {edit}", path.display());
        }
    }
}

#[test]
fn refuted_pairs_are_not() {
    let is_refuted = |text: &str| text.contains("; expect: refuted") && !text.contains("; flags:");
    let refuted: Vec<_> = cases(Path::new("")).into_iter().filter(|(_, text)| is_refuted(text)).collect();
    assert!(refuted.len() > 50);
    for (path, text) in refuted {
        assert!(!matches!(prove(&text), Ok(()) | Err(Gap::Vacuous)), "{}", path.display());
    }
}
