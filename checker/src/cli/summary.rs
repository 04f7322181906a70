//! The totals of a long run: by pass, and by the reason for having no answer.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::report::text::{self, Buffer};
use crate::report::{Tally, VERDICTS};

const REASONS_SHOWN: usize = 12;

#[derive(Default)]
pub(super) struct Summary {
    by_pass: BTreeMap<String, Tally>,
    by_reason: BTreeMap<String, usize>,
}

impl Summary {
    pub fn add(&mut self, pass: Option<&str>, verdict: &str, group: &str) {
        if let Some(pass) = pass {
            self.by_pass.entry(pass.into()).or_default().add(verdict);
        }
        if matches!(verdict, "unknown" | "unsupported") {
            *self.by_reason.entry(format!("{verdict}: {}", text::shortened(group, 100))).or_default() += 1;
        }
    }

    pub fn render(&self, out: &mut Buffer) {
        if !self.by_pass.is_empty() {
            let verdicts = || VERDICTS.into_iter().rev();
            let row = |(pass, tally): (&String, &Tally)| {
                let count =
                    |verdict| if tally.count(verdict) > 0 { tally.count(verdict).to_string() } else { "-".into() };
                [pass.clone()].into_iter().chain(verdicts().map(count)).collect()
            };
            let rows = self.by_pass.iter().sorted_by_key(|(_, tally)| std::cmp::Reverse(tally.total())).map(row);
            text::heading(out, "By pass");
            text::table(out, &["pass"].into_iter().chain(verdicts()).collect_vec(), &rows.collect_vec(), "  ");
            text::line(out, "");
        }
        if !self.by_reason.is_empty() {
            text::heading(out, "Undecided, by reason");
            let commonest = self.by_reason.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count)).collect_vec();
            let (shown, rest) = commonest.split_at(commonest.len().min(REASONS_SHOWN));
            shown.iter().for_each(|(reason, count)| text::line(out, &format!("  {count:5}  {reason}")));
            if !rest.is_empty() {
                text::line(
                    out,
                    &format!("  {:5}  other reasons", rest.iter().map(|(_, count)| **count).sum::<usize>()),
                );
            }
            text::line(out, "");
        }
    }

    pub fn to_json(&self) -> Value {
        let counts = |tally: &Tally| VERDICTS.iter().map(|verdict| (*verdict, tally.count(verdict))).collect::<Value>();
        let by_pass: Value = self.by_pass.iter().map(|(pass, tally)| (pass, counts(tally))).collect();
        json!({ "by_pass": by_pass, "by_reason": self.by_reason })
    }
}
