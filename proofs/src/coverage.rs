//! Runs the example in each row of `docs/coverage.md`, and checks that the row's status is true of it.

use crate::{Tally, patient};

const DECLARATIONS: &str = r#"
@text = constant [3 x i8] c"hi\00"
declare void @unknown(ptr)
declare i32 @abs(i32)
declare i64 @strlen(ptr)
declare i32 @puts(ptr)
declare float @sqrtf(float)
declare noalias ptr @malloc(i64)
!0 = !{i32 0, i32 2}
!1 = !{}
"#;

/// The verdict on the example followed by `ret i1 false`, against the same followed by `ret i1 RESULT`.
fn verdict(example: &str, result: bool, shortcuts: bool) -> &'static str {
    let body = example.replace("; ", "\n");
    let define = |name, result| {
        format!("define i1 @{name}(i32 %i, float %f, ptr %p, <4 x i32> %v, ...) {{\n{body}\nret i1 {result}\n}}\n")
    };
    let text = DECLARATIONS.to_string() + &define("src", false) + &define("tgt", result);
    let module = tv_parser::parse_module("example.ll", &text).unwrap_or_else(|e| panic!("{example}: {}", e.message));
    let mut config = patient();
    config.shortcuts = shortcuts;
    crate::verdict(&module, "", &config).name()
}

/// Counts the rows by their status.
pub fn run() -> Tally {
    let rows: Vec<_> = include_str!("../../docs/coverage.md")
        .lines()
        .filter(|line| line.ends_with("` |") && line.matches('|').count() == 4)
        .collect();
    let mut tally = Tally::default();
    for row in rows {
        let [_, _, status, example, _] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else { panic!("{row}") };
        let expected = match status {
            "modelled" | "inexact" => ["proved", "refuted"],
            "approximated" => ["proved", "unknown"],
            "bounded" => ["bounded", "refuted"],
            _ => [status, status],
        };
        // A local proof needs no meaning for what both sides have alike.
        let shortcuts = expected[0] == "proved";
        let actual = [false, true].map(|result| verdict(example.trim_matches('`'), result, shortcuts));
        if actual == expected {
            tally.note(status);
        } else {
            tally.disagreements.push(format!("{example} is said to be {status}, but gives {actual:?}"));
        }
    }
    tally
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_row_of_the_table_is_true() {
        let tally = super::run();
        assert!(tally.disagreements.is_empty() && tally.count("modelled") > 20, "{tally}");
    }
}
