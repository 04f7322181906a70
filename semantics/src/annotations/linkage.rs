//! What linkage says about which definition of a global the program ends up with.

use tv_parser::ir::{Metadata, Module, Name};

pub fn is_internal(keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| matches!(&**keyword, "internal" | "private"))
}

/// Linkages under which the linker may pick another definition.
pub(crate) const REPLACEABLE: &[&str] =
    &["weak", "linkonce", "common", "extern_weak", "appending", "externally_initialized"];

pub fn is_replaceable(keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| REPLACEABLE.contains(&&**keyword))
}

/// Whether the linker may pick another module's copy of the same definition.
pub fn has_copies(keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| matches!(&**keyword, "linkonce_odr" | "weak_odr" | "available_externally"))
}

/// Whether the dynamic linker may put a definition with another meaning in its place.
pub(crate) fn is_interposable(module: &Module, keywords: &[Name]) -> bool {
    let says_so = |flag| match module.tuple(flag) {
        Some([_, Metadata::String(name), Metadata::Value(on)]) => {
            &**name == "SemanticInterposition" && on.as_u64() != Some(0)
        }
        _ => false,
    };
    let is_local = |word: &Name| matches!(&**word, "dso_local" | "internal" | "private" | "hidden" | "protected");
    module.named_metadata.get("llvm.module.flags").is_some_and(|flags| flags.iter().any(says_so))
        && !keywords.iter().any(is_local)
}
