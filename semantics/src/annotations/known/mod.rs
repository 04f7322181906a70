//! What LLVM knows of a function by its name alone, whatever a declaration says.
//!
//! `generate.cpp` writes both tables from LLVM 22.
//!
//! - `intrinsics.txt` begins with the sets of attributes, each `=function|result|parameter|...`. Then comes a line for
//!   each first component of a name, with the rests in order. A rest is a letter for how much it shares with the one
//!   before, its own characters, and `:SET` where the set changes. A `*` after the set marks overloaded names.
//! - A line of `library.txt` has some systems, a colon, and the library functions that just those have.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{AttributeArg, Function, Module, Type};

const INTRINSICS: &str = include_str!("intrinsics.txt");

/// The systems that have each function.
static LIBRARY: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("library.txt").lines().filter_map(|line| line.split_once(':'));
    lines.flat_map(|(systems, names)| names.split_whitespace().map(move |name| (name, systems))).collect()
});

/// The module as LLVM takes it on a target. An intrinsic has LLVM's attributes, and a name that the target's library
/// lacks is `nobuiltin`.
pub fn as_known<'m>(module: &'m Module, triple: &str) -> Cow<'m, Module> {
    let (mut known, system) = (Cow::Borrowed(module), system(triple));
    for (index, function) in module.functions.iter().enumerate().filter(|(_, function)| function.is_declaration()) {
        let corrected = match function.name.strip_prefix("llvm.") {
            Some(name) => intrinsic_attributes(name).and_then(|set| with_attributes(function, set)),
            None if has(system, &function.name) => None,
            None => {
                let mut own = Function::clone(function);
                own.attrs = own.attrs.with("nobuiltin", AttributeArg::None);
                Some(own)
            }
        };
        if let Some(corrected) = corrected {
            known.to_mut().functions[index] = Arc::new(corrected);
        }
    }
    known
}

/// Whether LLVM takes this name for a library function on some target.
pub fn is_library_name(name: &str) -> bool {
    LIBRARY.contains_key(name)
}

/// Its name in `library.txt`. A module without a triple is taken to be for GNU/Linux.
fn system(triple: &str) -> &'static str {
    let marks = [
        ("amdgcn", "amdgpu"),
        ("r600", "amdgpu"),
        ("nvptx", "nvptx"),
        ("android", "android"),
        ("musl", "linux"),
        ("linux", "gnu"),
        ("apple", "apple"),
        ("darwin", "apple"),
        ("freebsd", "freebsd"),
        ("mingw", "mingw"),
        ("windows-gnu", "mingw"),
        ("windows", "msvc"),
        ("win32", "msvc"),
    ];
    let unmarked = if triple.is_empty() { "gnu" } else { "other" };
    marks.into_iter().find(|(mark, _)| triple.contains(mark)).map_or(unmarked, |(_, system)| system)
}

/// False if the name may be the library's elsewhere, but is not here.
fn has(system: &str, name: &str) -> bool {
    match LIBRARY.get(name) {
        // LLVM avoids these because old releases of glibc computed them badly.
        Some(_) if system == "gnu" && name.starts_with("exp10") => true,
        Some(systems) => systems.split(' ').any(|one| one == system),
        None => !matches!(system, "amdgpu" | "nvptx") || !super::library::may_have_meaning(name),
    }
}

/// The set of attributes of the intrinsic `llvm.{name}`.
fn intrinsic_attributes(name: &str) -> Option<&'static str> {
    static LINES: LazyLock<(Vec<&str>, FxHashMap<&str, &str>)> = LazyLock::new(|| {
        let (sets, families): (Vec<_>, Vec<_>) = INTRINSICS.lines().partition(|line| line.starts_with('='));
        (sets, families.into_iter().filter_map(|line| line.split_once(' ')).collect())
    });
    let (family, wanted) = name.split_once('.').unwrap_or((name, ""));
    let (mut rest, mut set, mut found) = (String::new(), "", None);
    for entry in LINES.1.get(family)?.split(' ') {
        let own;
        (own, set) = entry.split_once(':').unwrap_or((entry, set));
        rest.truncate(usize::from(own.as_bytes()[0] - b'A'));
        rest.push_str(&own[1..]);
        let is_overload = |suffix: &str| set.ends_with('*') && (rest.is_empty() || suffix.starts_with('.'));
        if wanted.strip_prefix(&*rest).is_some_and(|suffix| suffix.is_empty() || is_overload(suffix)) {
            found = Some(set);
        }
    }
    Some(&LINES.0[found?.trim_end_matches('*').parse::<usize>().ok()?][1..])
}

/// The declaration with these attributes in place of its own. `None` if they do not fit its type, which is then that of
/// another release.
fn with_attributes(declared: &Function, set: &str) -> Option<Function> {
    let mut parts = set.split('|');
    let whole = parts.next()?;
    // Only the widths of integers bear on how attributes are read.
    let typed = |ty: &Type, attrs: &str| match ty.scalar() {
        Type::Int(width) => (format!("i{width}"), attrs.replace("range(i64", &format!("range(i{width}"))),
        Type::Ptr(_) => ("ptr".into(), attrs.into()),
        _ => ("i64".into(), attrs.into()),
    };
    let (ret, ret_attrs) = typed(&declared.ret, parts.next().unwrap_or(""));
    let params = declared.params.iter().map(|param| typed(&param.ty, parts.next().unwrap_or("")));
    let params = params.map(|(ty, attrs)| format!("{ty} {attrs}")).join(", ");
    let parsed = tv_parser::parse_module("", &format!("declare {ret_attrs} {ret} @f({params}) {whole}")).ok()?;
    let (model, mut function) = (&parsed.functions[0], declared.clone());
    (function.attrs, function.ret_attrs) = (model.attrs.clone(), model.ret_attrs.clone());
    function.params.iter_mut().zip(&model.params).for_each(|(param, model)| param.attrs = model.attrs.clone());
    Some(function)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::as_known;

    #[rstest]
    #[case("", "i32 @llvm.amdgcn.ds.swizzle(i32, i32) memory(none)", "convergent", true)]
    #[case("", "i64 @llvm.readcyclecounter() speculatable", "speculatable", false)]
    #[case("", "i8 @llvm.scmp.i8.i32(i32, i32)", "range(i8 -1, 2)", true)]
    #[case("", "i32 @llvm.nvvm.read.ptx.sreg.tid.x()", "range(i32 0, 1024)", true)]
    #[case("", "void @llvm.memset.element.unordered.atomic.p0.i64(ptr, i8, i64, i32)", "nosync", true)]
    #[case("", "void @llvm.no.such.thing() nounwind", "nounwind", true)]
    #[case("x86_64-unknown-linux-gnu", "i32 @fls(i32)", "nobuiltin", true)]
    #[case("x86_64-unknown-freebsd", "i32 @fls(i32)", "nobuiltin", false)]
    #[case("x86_64-pc-windows-msvc", "i32 @bcmp(ptr, ptr, i64)", "nobuiltin", true)]
    #[case("amdgcn-amd-amdhsa", "i64 @lround(double)", "nobuiltin", true)]
    #[case("amdgcn-amd-amdhsa", "void @mine()", "nobuiltin", false)]
    fn declarations(#[case] triple: &str, #[case] declaration: &str, #[case] attribute: &str, #[case] has: bool) {
        let module = tv_parser::parse_module("", &format!("declare {declaration}")).unwrap();
        let known = as_known(&module, triple).to_string();
        assert_eq!(known.contains(attribute), has, "{known}");
    }
}
