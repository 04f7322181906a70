//! The names of functions as C++ and Rust spell them.

use cpp_demangle::{DemangleOptions, Symbol};

/// `ns::f(int)` or `krate::f`, if `name` is mangled.
pub(crate) fn demangled(name: &str) -> Option<String> {
    rust(name).or_else(|| cpp(name, DemangleOptions::new().no_return_type()))
}

/// Whether `wanted` is `name` itself, or its demangled form with or without its parameters and template arguments.
pub(crate) fn is_called(name: &str, wanted: &[impl AsRef<str>]) -> bool {
    let unspaced = |text: &str| text.replace(' ', "");
    let is_wanted = |spelling: &str| wanted.iter().any(|wanted| unspaced(wanted.as_ref()) == unspaced(spelling));
    if wanted.iter().any(|wanted| wanted.as_ref() == name) {
        return true;
    }
    let Some(full) = demangled(name) else { return false };
    let bare = rust(name).or_else(|| cpp(name, DemangleOptions::new().no_return_type().no_params()));
    is_wanted(&full) || bare.is_some_and(|bare| is_wanted(&bare) || is_wanted(&without_arguments(&bare)))
}

/// Rust's older scheme is that of C++ with a hash at the end.
fn rust(name: &str) -> Option<String> {
    let symbol = rustc_demangle::try_demangle(name).ok().filter(|_| name.starts_with('_'))?;
    let short = format!("{symbol:#}");
    (name.starts_with("_R") || short != symbol.to_string()).then_some(short)
}

fn cpp(name: &str, options: DemangleOptions) -> Option<String> {
    // A name such as `f` would be read as a type.
    Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?.demangle_with_options(&options).ok()
}

/// `a::b::c` for `a::b<int>::c<T>`.
fn without_arguments(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from(*c == '<');
        let is_outside = depth == 0;
        depth -= i32::from(*c == '>' && depth > 0);
        is_outside
    };
    name.chars().filter(is_outside).collect::<String>().trim_end_matches(':').replace("::::", "::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_spelling() {
        let names = ["f", "_ZN2ns1fEi", "_ZN1l1f17h367d717bf0db584eE", "_RNvCs1234_5krate1f"];
        assert_eq!(
            names.map(demangled),
            [None, Some("ns::f(int)"), Some("l::f"), Some("krate::f")].map(|it| it.map(String::from))
        );
    }

    #[test]
    fn parameters_and_template_arguments_may_be_left_out() {
        let name = "_ZN2ns3BoxIiE3setEPKci";
        for wanted in [name, "ns::Box<int>::set(char const *, int)", "ns::Box<int>::set", "ns::Box::set"] {
            assert!(is_called(name, &[wanted]), "{wanted}");
        }
        assert!(!is_called(name, &["set", "ns::Box<long>::set", "ns::Box<int>::set()"]));
    }
}
