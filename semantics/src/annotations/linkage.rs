//! What linkage says about which definition of a global the program ends up with.

use tv_parser::ir::{Function, Metadata, Module, Name, Value};

pub fn is_internal(keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| matches!(&**keyword, "internal" | "private"))
}

/// Whether a function is internal, and no instruction passes its address on.
pub(crate) fn is_only_called(module: &Module, function: &Function) -> bool {
    let named = Value::Global(function.name.clone());
    let mut insts = module.functions.iter().flat_map(|caller| caller.insts());
    is_internal(&function.keywords)
        && insts.all(|inst| {
            let calls = inst.op.call().is_some_and(|call| call.callee.value == named);
            inst.op.operands().into_iter().filter(|operand| operand.value == named).count() == usize::from(calls)
        })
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

/// Whether the name may come to mean a definition that is nothing like this one.
pub fn may_be_displaced(module: &Module, keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| &**keyword != "externally_initialized" && REPLACEABLE.contains(&&**keyword))
        || is_interposable(module, keywords)
}

/// Whether a definition may go once its own module has no use for it.
pub fn is_discardable(keywords: &[Name]) -> bool {
    is_internal(keywords)
        || keywords.iter().any(|keyword| matches!(&**keyword, "linkonce" | "linkonce_odr" | "available_externally"))
}

/// Whether the dynamic linker may put a definition with another meaning in its place.
pub fn is_interposable(module: &Module, keywords: &[Name]) -> bool {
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

/// Whether assembly, or other text that is not parsed, may name a symbol.
pub fn may_name(text: &str, name: &str) -> bool {
    let may_be_escaped = !name.is_ascii() || name.contains(['"', '\\']);
    // The byte 1 only says that the rest is the assembler's name as it is.
    text.contains(name.trim_start_matches('\u{1}')) || may_be_escaped && text.contains('\\')
}
