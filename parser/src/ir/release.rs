//! The release of LLVM by whose rules a module is read.
//!
//! Some spellings have changed their meaning, so the text alone does not always say what it means.

/// A major version of LLVM. Every one up to 22 has the meanings of 22, and every later one those of 23.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u32);

impl Release {
    pub const LLVM_22: Release = Release(22);
    pub const LLVM_23: Release = Release(23);

    /// A comment that begins so, and ends in a number, tells the release where nothing else in the text does.
    pub const COMMENT: &str = "; llvm-version: ";

    /// The latest release that a comment in `text` names.
    pub(crate) fn named_in(text: &str) -> Option<Release> {
        let named = memchr::memmem::find_iter(text.as_bytes(), Release::COMMENT)
            .filter(|&at| at == 0 || text[..at].ends_with(['\n', '\r']))
            .filter_map(|at| text[at + Release::COMMENT.len()..].split_whitespace().next()?.parse().ok());
        named.max().map(Release)
    }
}

impl Default for Release {
    fn default() -> Release {
        Release::LLVM_22
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "LLVM {}", self.0)
    }
}
