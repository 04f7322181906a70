//! What the functions of one module share, worked out once, so that the cost of a function does not grow with the module.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use sha2::{Digest, Sha256};
use tv_engine::Config;
use tv_modules::{Extent, Modules, Threads};
use tv_parser::Index;
use tv_parser::ir::{Module, Release};

pub(crate) struct Catalogue {
    pub module: Arc<Module>,
    /// How much of a module it is, if it is to be compared as one.
    pub extent: Option<Extent>,
    /// The last comparison in which it was the source.
    compared: Mutex<Option<Comparison>>,
    index: OnceLock<Index>,
    digest: OnceLock<String>,
    line_starts: OnceLock<Vec<usize>>,
}

#[derive(Clone)]
struct Comparison {
    target: Weak<Catalogue>,
    settings: (Release, Threads),
    modules: Arc<Modules>,
}

impl Catalogue {
    pub fn of(module: impl Into<Arc<Module>>) -> Arc<Catalogue> {
        Catalogue::with_extent(module, None)
    }

    pub fn with_extent(module: impl Into<Arc<Module>>, extent: Option<Extent>) -> Arc<Catalogue> {
        let (compared, index, digest, line_starts) = Default::default();
        Arc::new(Catalogue { module: module.into(), extent, compared, index, digest, line_starts })
    }

    /// This module as the source of `tgt`, with the meanings of the release of LLVM in `config`, or else of the later one's.
    pub fn compared_with(&self, tgt: &Arc<Catalogue>, config: &Config) -> Arc<Modules> {
        let release = config.llvm.map_or(self.module.release.max(tgt.module.release), Release);
        let lock = || self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        let settings @ (_, threads) = (release, Threads::of(config));
        let known =
            lock().clone().filter(|known| known.target.as_ptr() == Arc::as_ptr(tgt) && known.settings == settings);
        known.map(|known| known.modules).unwrap_or_else(|| {
            let [ours, theirs] = [&self.module, &tgt.module].map(|module| {
                let mut module = Module::clone(module);
                module.release = release;
                module
            });
            let modules = Arc::new(Modules::new(&ours, &theirs, self.extent.unwrap_or(Extent::Callees), threads));
            *lock() = Some(Comparison { target: Arc::downgrade(tgt), settings, modules: modules.clone() });
            modules
        })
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
