//! What the functions of one module share, worked out once, so that the cost of a function does not grow with the module.

use std::fmt;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};
use tv_parser::Index;
use tv_parser::ir::Module;

pub(crate) struct Catalogue {
    pub module: Arc<Module>,
    index: OnceLock<Index>,
    digest: OnceLock<String>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Catalogue {
    pub fn of(module: impl Into<Arc<Module>>) -> Arc<Catalogue> {
        let (index, digest, line_starts) = Default::default();
        Arc::new(Catalogue { module: module.into(), index, digest, line_starts })
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.module))
    }

    /// Of the text that the module was parsed from.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| digest([&self.module.source.text]))
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| codespan_reporting::files::line_starts(&self.module.source.text).collect())
    }
}

impl fmt::Debug for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.module.source.name)
    }
}

/// A name for a list of texts, the same on every machine: 32 hexadecimal digits.
pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:.32x}", hasher.finalize())
}
