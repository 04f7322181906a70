//! The pairs of `examples/cases`, given to each prover of this crate alone.
//!
//! It must prove the right ones of its own folder, and none that is refuted. A line `; wrong: OLD => NEW` there makes a near
//! miss, by replacing `OLD` in the target; `; wrong in src:` replaces it in the source, and `; wrong in both:` everywhere.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tv_local::{Gap, Options, Unit};
use tv_term::work;

type Prover = fn(Unit, Unit, &Options) -> Result<(), Gap>;

/// Each with its folder.
const PROVERS: [(&str, Prover); 2] = [
    ("local", tv_local::prove),
    ("trips", |src, tgt, options| work::within(work::millis(200), || tv_local::trips::prove(src, tgt, options))),
];

fn cases(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        None => cases(&path),
        Some(extension) if extension == "ll" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        Some(_) => Vec::new(),
    };
    entries.flat_map(read).filter(|(_, text)| text.contains("@src(") && text.contains("@tgt(")).collect()
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/cases")
}

fn right_pairs() -> impl Iterator<Item = (Prover, PathBuf, String)> {
    PROVERS.into_iter().flat_map(|(folder, prover)| {
        let right = cases(&root().join(folder)).into_iter().filter(|(_, text)| text.contains("; expect: proved"));
        right.map(move |(path, text)| (prover, path, text))
    })
}

fn prove(prover: Prover, text: &str) -> Result<(), Gap> {
    let module = tv_parser::parse_module("case.ll", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let [src, tgt] = ["src", "tgt"].map(|name| Unit { module: &module, function: module.function(name).unwrap() });
    prover(src, tgt, &Options::until(Instant::now() + Duration::from_secs(120)))
}

#[test]
fn right_pairs_are_proved() {
    for (prover, path, text) in right_pairs() {
        assert_eq!(prove(prover, &text), Ok(()), "{}", path.display());
    }
}

#[test]
fn near_misses_are_not() {
    for (prover, path, text) in right_pairs() {
        let edits: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; wrong")?.split_once(": ")).collect();
        assert!(!edits.is_empty(), "{} has no near miss", path.display());
        for (side, edit) in edits {
            let edit = edit.replace("\\n", "\n");
            let (old, new) = edit.split_once(" => ").unwrap();
            let (before, rest) = text.split_at(text.find(if side.is_empty() { "@tgt(" } else { "@src(" }).unwrap());
            assert!(rest.contains(old), "{} lacks `{old}`", path.display());
            let count = if side == " in both" { usize::MAX } else { 1 };
            let answer = prove(prover, &format!("{before}{}", rest.replacen(old, new, count)));
            assert!(!matches!(answer, Ok(()) | Err(Gap::Exhausted)), "{}: {answer:?} for {edit}", path.display());
        }
    }
}

#[test]
fn refuted_pairs_are_not() {
    let is_refuted = |text: &str| text.contains("; expect: refuted") && !text.contains("; flags:");
    let refuted: Vec<_> = cases(&root()).into_iter().filter(|(_, text)| is_refuted(text)).collect();
    assert!(refuted.len() > 50);
    for (path, text) in refuted {
        for (name, prover) in PROVERS {
            assert!(!matches!(prove(prover, &text), Ok(()) | Err(Gap::Vacuous)), "{name}: {}", path.display());
        }
    }
}

#[test]
fn a_source_that_is_never_defined_is_named() {
    let answer = |body: &str| {
        let function = |name| format!("define void @{name}(i8 %x, ptr %p) {{\n%a = alloca i16\n{body}\nret void\n}}\n");
        prove(tv_local::prove, &(function("src") + &function("tgt") + "@c = constant i8 0"))
    };
    let past = "%q = getelementptr i8, ptr %a, i64 2\nstore i8 0, ptr %q";
    let by_zero = "%zero = and i8 %x, 0\n%q = udiv i8 1, %zero";
    for body in ["store i8 0, ptr null", "store i8 0, ptr poison", "store i8 0, ptr @c", past, by_zero] {
        assert_eq!(answer(body), Err(Gap::Vacuous), "{body}");
    }
    for body in ["store i8 0, ptr %p", "%q = udiv i8 1, %x", &past.replace("i64 2", "i64 1")] {
        assert_eq!(answer(body), Ok(()), "{body}");
    }
}

#[test]
fn a_switch_may_become_a_new_table() {
    let src = "define i32 @f(i64 %i) {\nentry:\nswitch i64 %i, label %done [i64 0, label %a i64 1, label %b]\n\
        a:\nbr label %done\nb:\nbr label %done\ndone:\n%v = phi i32 [5, %a], [9, %b], [0, %entry]\nret i32 %v\n}";
    let tgt = "@t = private unnamed_addr constant [2 x i32] [i32 5, i32 9], align 4\ndefine i32 @f(i64 %i) {\nentry:\n\
        %in = icmp ult i64 %i, 2\nbr i1 %in, label %look, label %done\nlook:\n%p = getelementptr inbounds i32, ptr @t, i64 %i\n\
        %l = load i32, ptr %p\nbr label %done\ndone:\n%v = phi i32 [%l, %look], [0, %entry]\nret i32 %v\n}";
    let is_proved = |tgt: &str| {
        let modules = [src, tgt].map(|text| tv_parser::parse_module("case.ll", text).unwrap());
        let [src, tgt] = modules.each_ref().map(|module| Unit { module, function: module.function("f").unwrap() });
        tv_local::prove(src, tgt, &Options::until(Instant::now() + Duration::from_secs(120))).is_ok()
    };
    assert!(is_proved(tgt));
    for (old, new) in [("i32 9", "i32 8"), ("%i, 2", "%i, 3"), ("constant", "global"), ("align 4", "align 2")] {
        assert!(!is_proved(&tgt.replace(old, new)), "{new}");
    }
}
