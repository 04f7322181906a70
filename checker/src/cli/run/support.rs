//! The parts of libstdc++ that are not in its headers, as sources that are compiled along with a C++ program.

use std::collections::HashSet;
use std::sync::Arc;

use tv_parser::ir::Module;

use crate::cli::project::{self, Frontends};
use crate::error::{Error, Result};

struct Part {
    name: &'static str,
    text: &'static str,
    /// A program needs it if it lacks a symbol that begins with one of these.
    symbols: &'static [&'static str],
}

/// A part may need those after it.
const PARTS: [Part; 2] = [
    Part {
        name: "streams.cpp",
        text: include_str!("support/streams.cpp"),
        symbols: &["_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZNSt8ios_baseC", "_ZNSt6localeC"],
    },
    Part {
        name: "runtime.cpp",
        text: include_str!("support/runtime.cpp"),
        symbols: &["_ZSt", "_ZNSt", "_ZTI", "__cxa_bad_", "__cxa_throw_bad_"],
    },
];

/// Adds the parts that `modules` need.
pub(super) fn add(modules: &mut Vec<Arc<Module>>, frontends: &Frontends) -> Result<()> {
    for part in &PARTS {
        if missing(modules).any(|name| part.symbols.iter().any(|start| name.starts_with(start))) {
            let folder = tempfile::tempdir().map_err(Error::cannot("make a folder in", &std::env::temp_dir()))?;
            let path = folder.path().join(part.name);
            let text = format!("#line 1 \"<tv>/{}\"\n{}", part.name, part.text);
            std::fs::write(&path, text).map_err(Error::cannot("write", &path))?;
            for input in project::find(&[path])? {
                modules.extend(super::load(&input, &frontends.with_cflag("-fno-access-control"))?);
            }
        }
    }
    Ok(())
}

/// The symbols that are declared, and defined nowhere.
fn missing(modules: &[Arc<Module>]) -> impl Iterator<Item = &str> {
    let symbols = modules.iter().flat_map(|module| {
        let functions = module.functions.iter().map(|function| (&*function.name, !function.is_declaration()));
        functions.chain(module.globals.iter().map(|global| (&*global.name, global.init.is_some())))
    });
    let (defined, declared): (HashSet<_>, HashSet<_>) = symbols.partition(|(_, is_defined)| *is_defined);
    declared.into_iter().map(|(name, _)| name).filter(move |name| !defined.contains(&(*name, true)))
}
