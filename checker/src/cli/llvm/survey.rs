//! Finds out cheaply which passes change a function, so that `opt` need print the whole module only around those.
//!
//! With `-print-module-scope`, `-print-changed` prints the module twice for every pass, just to see whether it differs.
//! Without it, it prints only the function at hand. So a first run numbers the passes and notes those that change
//! something, and the run that is watched prints the module at those numbers alone. A change that the first run cannot
//! see still shows in the next dump, or in the output.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Filter;
use super::dumps::Banner;

pub(super) const ONLY_FUNCTIONS: &str = "-filter-print-funcs=";
/// A module with less text than this is printed faster than `opt` starts.
const SMALL: usize = 32 << 10;
const NUMBERS_IN_AN_ARGUMENT: usize = 5000;

/// All the arguments for a run that prints just the changes, and the numbers of those passes. `None` if `opt` is too old for
/// that, or fails.
pub(super) fn arguments(filter: &Filter, input: &[u8]) -> Option<(Vec<String>, Vec<u32>)> {
    if input.len() < SMALL {
        return None;
    }
    // LLVM 22 crashes if dumps are chosen both by function and by number.
    let (chosen, common): (Vec<_>, Vec<_>) =
        filter.arguments().into_iter().partition(|it| it.starts_with(ONLY_FUNCTIONS));
    let chosen: FxHashSet<&str> = chosen.iter().flat_map(|list| list[ONLY_FUNCTIONS.len()..].split(',')).collect();
    // No pass has these numbers, but an `opt` that takes no list of them refuses.
    let asked =
        ["-print-changed", "-print-pass-numbers", "-print-after-pass-number=2000000000,2000000001", "-disable-output"];
    let mut command = filter.opt.command(common.iter().map(String::as_str).chain(asked));
    let printed = filter.opt.finish(&mut command, input.to_vec()).ok()?.stderr;

    let [before, after] =
        numbers(&String::from_utf8_lossy(&printed), |name| chosen.is_empty() || chosen.contains(name))?;
    let lists = |flag: &'static str, numbers: &[u32]| {
        numbers.chunks(NUMBERS_IN_AN_ARGUMENT).map(|some| format!("{flag}={}", some.iter().join(","))).collect_vec()
    };
    let arguments = [common, lists("-print-before-pass-number", &before), lists("-print-after-pass-number", &after)];
    Some((arguments.concat(), [before, after].concat()))
}

/// The number of the pass and the rest of the line, if it says that a pass starts.
pub(super) fn announced(line: &str) -> Option<(u32, &str)> {
    let (number, rest) = line.strip_prefix(" Running pass ")?.split_once(' ')?;
    Some((number.parse().ok()?, rest))
}

/// The passes to print before, and those to print after.
fn numbers(printed: &str, is_watched: impl Fn(&str) -> bool) -> Option<[Vec<u32>; 2]> {
    let (mut before, mut after, mut running) = (vec![1], Vec::new(), None);
    // The function whose change the last dump shows, unless something else has changed since.
    let mut current = None;
    for line in printed.lines() {
        if let Some((number, rest)) = announced(line) {
            let unit = rest.split_once(" on ")?.1;
            running = Some((number, unit.rsplit(" in function ").next()?));
        }
        let has_changed = line.starts_with("*** IR ")
            && match Banner::of(line) {
                Banner::After { unit, .. } => !unit.ends_with(" omitted because no change"),
                Banner::Deleted { .. } => true,
                Banner::Before | Banner::Other => false,
            };
        if !has_changed {
            continue;
        }
        let (number, unit) = running?;
        // A cycle of calls is `(f, g)`.
        let mut functions = unit.trim_start_matches('(').trim_end_matches(')').split(", ");
        let is_wanted =
            unit == "[module]" || is_watched(unit) || functions.any(|name| name == "..." || is_watched(name));
        if is_wanted {
            before.extend((current != Some(unit)).then_some(number));
            after.push(number);
        }
        current = Some(unit).filter(|_| is_wanted && matches!(Banner::of(line), Banner::After { .. }));
    }
    running.map(|_| [before, after])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dump_before_is_spared_where_the_last_dump_serves() {
        let idle = " omitted because no change";
        let steps =
            [("[module]", idle), ("f", ""), ("f", idle), ("loop %l in function f", ""), ("g", ""), ("(g, f)", "")];
        let step =
            |(at, (unit, end))| format!(" Running pass {at} P on {unit}\n*** IR Dump After P on {unit}{end} ***\n");
        let printed: String = (1..).zip(steps).map(step).collect();
        assert_eq!(numbers(&printed, |name| name == "f"), Some([vec![1, 2, 6], vec![2, 4, 6]]));
        assert_eq!(numbers("", |_| true), None);
    }
}
