//! Adds, drops, weakens and moves every annotation of the table, at each place where it can stand.
//!
//! Each place has two sites. The second keeps the annotation as a decoy, which must not excuse a change at the first.

mod places;
mod samples;

use std::fmt::Write;

use rstest::rstest;
use tv_semantics::annotations::table::{Check, Class, Position, ROWS};

use crate::samples::Sample;

/// What the two sites of a place hold.
type Sites<'a> = [&'a str; 2];

/// Each change, with whether it is wrong.
fn changes<'a>(class: Class, sample: &'a Sample) -> Vec<(&'static str, Sites<'a>, Sites<'a>, bool)> {
    let strong = &*sample.text;
    let may_add = matches!(class, Class::Hint | Class::Guarantee);
    let may_drop = matches!(class, Class::Hint | Class::Value | Class::Effect);
    let mut all = vec![
        ("add", ["", strong], [strong, strong], !may_add),
        ("drop", [strong, strong], ["", strong], !may_drop),
        ("move", ["", strong], [strong, ""], class != Class::Hint),
    ];
    for weak in sample.weaker {
        all.push(("strengthen", [weak, strong], [strong, strong], !may_add));
        all.push(("weaken", [strong, strong], [weak, strong], !may_drop));
    }
    all
}

/// The changes of one annotation that get a wrong verdict.
fn failures(position: Position, class: Class, check: Check, sample: &Sample) -> Vec<String> {
    let mut failures = Vec::new();
    let places = places::of(position, sample);
    assert!(!places.is_empty(), "`{}` has no place to stand", sample.text);
    for place in places {
        for (change, before, after, is_wrong) in changes(class, sample) {
            let texts = [before, after].map(|sites| place.module(sites));
            if texts[0] == texts[1] || change == "move" && !place.has_decoy() {
                continue;
            }
            let [src, tgt] =
                texts.each_ref().map(|text| tv::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")));
            let report = tv::check(&src, &tgt, &tv::Config::default()).unwrap();
            let verdict = report.verdict().name();
            let is_right = match class {
                _ if check == Check::Never => verdict == "unsupported",
                Class::Hint => verdict == "proved",
                _ if is_wrong => !report.refines(),
                _ => verdict != "refuted",
            };
            if !is_right {
                failures.push(format!(
                    "{change} `{}` at {}: {verdict} {}",
                    sample.text,
                    place.name,
                    report.functions[0].reason()
                ));
            }
        }
    }
    failures
}

#[rstest]
fn no_change_gets_a_wrong_verdict(
    #[values(
        Position::Value,
        Position::Function,
        Position::Instruction,
        Position::Loop,
        Position::Bundle,
        Position::Definition,
        Position::Header
    )]
    position: Position,
) {
    let mut all = Vec::new();
    for row in ROWS.iter().filter(|row| row.position == position) {
        for name in row.names() {
            let samples = samples::of(position, name);
            assert!(!samples.is_empty(), "`{name}` is in the table but has no sample");
            all.extend(samples.iter().flat_map(|sample| failures(position, row.class, row.check, sample)));
        }
    }
    for sample in samples::unlisted(position) {
        all.extend(failures(position, Class::Interface, Check::Site, &sample));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

/// `UPDATE_EXPECT=1` rewrites the page.
#[test]
fn the_manual_shows_the_table() {
    const MARK: &str = "<!-- Generated from the table. -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/annotations.md");
    let page = std::fs::read_to_string(path).unwrap();
    let mut text = page[..page.find(MARK).unwrap() + MARK.len()].to_owned();
    for rows in ROWS.chunk_by(|a, b| a.position == b.position) {
        let (title, prefix) = match rows[0].position {
            Position::Value => ("Attributes of parameters, arguments and results", ""),
            Position::Function => ("Attributes of functions and calls", ""),
            Position::Instruction => ("Metadata on instructions", "!"),
            Position::Loop => ("Properties of loops", ""),
            Position::Bundle => ("Operand bundles", ""),
            Position::Definition => ("Metadata on functions and globals", "!"),
            Position::Header => ("Headers of functions and globals", ""),
        };
        write!(text, "\n## {title}\n\n| Names | Class | Checked | Meaning |\n|---|---|---|---|\n").unwrap();
        for row in rows {
            let names: Vec<String> = row.names().map(|name| format!("`{prefix}{name}`")).collect();
            let check = match row.check {
                _ if row.class == Class::Hint => "",
                Check::Run => "in runs",
                Check::Site => "by site",
                Check::AtCalls => "in runs and by site",
                Check::Never => "unsupported",
            };
            writeln!(text, "| {} | {:?} | {check} | {} |", names.join(", "), row.class, row.meaning).unwrap();
        }
    }
    expect_test::expect_file![path].assert_eq(&text);
}
