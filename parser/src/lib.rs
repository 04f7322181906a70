//! LLVM IR and Machine IR: syntax, persistent IR, verifier and printer.
//!
//! ```
//! let module = tv_parser::parse_module("id.ll", "define i8 @id(i8 %x) { ret i8 %x }")?;
//! assert_eq!(module.to_string(), "define i8 @id(i8 %x) {\n  ret i8 %x\n}\n");
//! # Ok::<(), tv_parser::Error>(())
//! ```

mod analysis;
mod builder;
mod debug;
mod edit;
mod error;
mod escape;
mod extract;
mod input;
mod intrinsic;
pub mod ir;
mod layout;
pub mod limits;
pub mod mir;
mod pasted;
mod print;
mod renumber;
mod syntax;
mod upgrade;
mod verify;

use std::sync::Arc;

pub use analysis::{Cfg, Dominators, Position, Uses};
pub use builder::Builder;
pub use debug::SourceLine;
pub use error::Error;
pub use escape::spelled;
pub use extract::{Index, Neighbourhood};
pub use layout::DataLayout;
pub use renumber::renumbered;

use error::Fault;
use ir::{Module, Operand, Source, Span, Type};

/// Parses and verifies LLVM IR. `name` is what messages call the text. It is Machine IR if `name` ends in `.mir`, or if
/// it begins with `---`.
pub fn parse_module(name: &str, text: &str) -> Result<Module, Error> {
    let text = input::accept(text).map_err(|fault| fault.into_error(&source(name, String::new())))?;
    parse_source(source(name, text))
}

/// Decodes the contents of a file, then parses and verifies them.
pub fn parse_bytes(name: &str, bytes: &[u8]) -> Result<Module, Error> {
    let text = decode(name, bytes)?;
    parse_source(source(name, text))
}

/// What a file holds.
#[expect(clippy::large_enum_variant, reason = "there is one for each file")]
pub enum Document {
    Module(Module),
    /// Modules that do not fit into one, such as a function before and after a rewrite on a Markdown page.
    Several(Vec<Module>),
    /// The text of several dumps of `opt`, with their banners.
    Dump(String),
}

/// Like [`parse_module`], for a text that may hold more than one module.
pub fn parse_document(name: &str, text: &str) -> Result<Document, Error> {
    let whole = parse_module(name, text);
    let text = &whole.as_ref().map_or_else(|error| &error.source, |module| &module.source).text;
    let sides = text.contains("```diff").then(|| pasted::diff_sides(text)).flatten();
    if let Some([Ok(before), Ok(after)]) = sides.map(|sides| sides.map(|side| parse_source(source(name, side)))) {
        return Ok(Document::Several(vec![before, after]));
    }
    let error = match whole {
        Ok(module) => return Ok(Document::Module(module)),
        Err(error) => error,
    };
    let text = &error.source.text;
    let Some(excerpts) = pasted::excerpts(text) else { return Err(error) };
    if let Some(dump) = excerpts.iter().find(|excerpt| pasted::is_dump(&text[(*excerpt).clone()])) {
        return Ok(Document::Dump(text[dump.clone()].to_owned()));
    }
    let apart = excerpts.into_iter().map(|excerpt| parse_source(source(name, pasted::alone(text, excerpt))));
    let place = |error: &Error| error.labels.first().map(|(span, _)| error.source.position(span.start));
    match apart.collect::<Result<Vec<_>, _>>() {
        Ok(modules) if modules.len() > 1 => Ok(Document::Several(modules)),
        // The reading that comes further is the likelier one.
        Err(other) if place(&other) > place(&error) => Err(other),
        _ => Err(error),
    }
}

/// The text of a file, whatever its encoding and its line endings.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    input::decode(bytes).map_err(|fault| fault.into_error(&source(name, String::new())))
}

/// The IR in a file as LLVM's own programs read it: UTF-8 with no mark, and nothing around it. Lines keep their numbers.
pub fn plain_text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    let text = decode(name, bytes)?;
    let text = pasted::excerpts(&text).map(|excerpts| pasted::in_place(&text, &excerpts)).unwrap_or(text);
    Ok(if text.contains('\u{a0}') { input::with_plain_spaces(&text) } else { text })
}

/// Parses a constant of type `ty`, such as `42` or `i8 42`, which may refer to the globals of `module`.
pub fn parse_constant(text: &str, ty: &Type, module: &Module) -> Result<Operand, Error> {
    let checked = input::check_size(text.len()).and_then(|()| syntax::constant(text, ty)).and_then(|constant| {
        verify::constant(module, &constant).map_err(|message| Fault::at(Span::new(0, text.len()), message))?;
        Ok(constant)
    });
    checked.map_err(|fault| fault.into_error(&source("<constant>", text.to_owned())))
}

/// Checks that a module is well formed. One that was parsed is so already.
pub fn verify(module: &Module) -> Result<(), Error> {
    verify::module(module).map_err(|fault| fault.into_error(&module.source))
}

fn source(name: &str, text: String) -> Arc<Source> {
    Arc::new(Source { name: name.to_owned(), text })
}

fn parse_source(mut source: Arc<Source>) -> Result<Module, Error> {
    if source.name.ends_with(".mir") && source.text.contains(['\u{a0}', '\t']) {
        let text = input::with_plain_indentation(&source.text).map_err(|fault| fault.into_error(&source))?;
        Arc::make_mut(&mut source).text = text;
    }
    let cleaned = pasted::excerpts(&source.text).map(|excerpts| pasted::in_place(&source.text, &excerpts));
    let text = cleaned.as_deref().unwrap_or(&source.text);
    let parsed = if source.name.ends_with(".mir") || mir::looks_like_it(text) {
        mir::module(text)
    } else {
        syntax::module(text)
    };
    let module = Module { source: source.clone(), ..parsed.map_err(|fault| fault.into_error(&source))? };
    verify(&module).map(|()| module)
}
