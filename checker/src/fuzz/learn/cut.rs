//! Smaller inputs that a pass may still change in the same way.

use itertools::Itertools;
use tv_parser::Position;
use tv_parser::ir::{Flags, Function};

use crate::edit::{Draft, Edit, Filler};
use crate::fuzz::shrink::finished;
use crate::fuzz::{Dialect, Sample, Shrinker};

/// The most drastic first: what was `touched` with little else, then each single edit, then each flag dropped.
pub(crate) fn smaller(sample: &Sample, touched: &[Position], dialect: Dialect) -> impl Iterator<Item = Sample> {
    let function: &Function = sample.subject();
    let parsed = move |edited: Function| Sample::parse(&sample.text_with(edited), &function.name).ok();

    let slices = touched.iter().rev().map(Some).chain([None]).filter_map(move |last| slice(function, touched, last));
    let flags = function.positions().flat_map(|(at, inst)| {
        Flags::KEYWORDS.iter().filter(|(_, flag)| inst.op.flags().has(*flag)).map(move |&(_, flag)| (at, flag))
    });
    let plainer = flags.filter_map(move |(at, flag)| {
        let mut plainer = function.clone();
        let flags = plainer.inst_mut(at).op.flags_mut()?;
        *flags = flags.without(if flag == Flags::NUSW { flag | Flags::INBOUNDS } else { flag });
        Some(plainer)
    });
    let slices = slices.filter_map(parsed).filter(|slice| slice.size() < sample.size());
    let all = slices.chain(Shrinker::new(sample.clone()).candidates()).chain(plainer.filter_map(parsed));
    all.filter(move |candidate| dialect.has(candidate.subject()))
}

/// The touched instructions, with parameters for all else, and ending with `last` if that is given.
fn slice(function: &Function, touched: &[Position], last: Option<&Position>) -> Option<Function> {
    let edit = |(at, inst): (Position, &std::sync::Arc<_>)| {
        let edits: &[Edit] = match touched.contains(&at) {
            true if Some(&at) == last => &[Edit::ReturnResult],
            true => &[],
            // Later instructions go when the function returns early, and may be what shows a result if it does not.
            false if last.or(touched.last()).is_some_and(|last| at > *last) => &[],
            false => &[Edit::Replace(Filler::Parameter), Edit::Delete],
        };
        Some((at, *edits.iter().find(|edit| edit.fits(inst))?))
    };
    let mut draft = Draft::with_each(function, &function.positions().filter_map(edit).collect_vec());
    draft.tidy();
    finished(draft)
}
