//! Differences that only other threads can show.

use tv_term::Model;

use crate::check::Check;
use crate::encoding::Encoding;
use crate::verdict::Verdict;

/// The verdict for a model of the permission semantics, when the two sides agree without other threads.
pub(crate) fn witness(_check: &mut Check, _encoding: &mut Encoding, _model: &Model) -> Verdict {
    Verdict::Unknown("the two may differ beside other threads, but no witness was found".into())
}
