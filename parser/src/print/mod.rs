//! The printer. Its output is LLVM 22's syntax wherever that has one, and parses back to the same IR.
//!
//! Attributes are printed in place, not in groups, so a function's text depends on no other line. A whole function is
//! printed under names that LLVM accepts, whatever an edit has done to them; one instruction or operand is printed
//! under the names as they are.

mod instructions;
mod module;
mod names;
mod values;

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::names::Names;
use crate::ir::{Attribute, Attributes, Function, Global, Inst, Metadata, Module, Name, Operand, StructType, Type};

#[derive(Default)]
struct Printer<'a> {
    out: String,
    names: Names<'a>,
    /// The named structs that have been printed, in order.
    structs: Vec<Arc<StructType>>,
    struct_names: FxHashSet<Name>,
    /// LLVM wants numbered globals in ascending order, unless they are quoted.
    quote_numbered_globals: bool,
    program_space: u32,
}

impl Printer<'_> {
    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn show(&mut self, item: impl Display) -> &mut Self {
        let _ = write!(self.out, "{item}");
        self
    }

    fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        self.text(if condition { text } else { "" })
    }

    /// Prints each item, with commas between.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl Fn(&mut Self, T) -> &mut Self) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            each(self.text_if(index > 0, ", "), item);
        }
        self
    }

    fn each<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl Fn(&mut Self, T) -> &mut Self) -> &mut Self {
        items.into_iter().fold(self, each)
    }
}

fn printed<'a>(print: impl for<'p> FnOnce(&'p mut Printer<'a>) -> &'p mut Printer<'a>) -> String {
    let mut printer = Printer::default();
    print(&mut printer);
    printer.out
}

macro_rules! display {
    ($($ty:ty => $method:ident,)*) => {$(
        impl Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&printed(|printer| printer.$method(self)))
            }
        }
    )*};
}

display! {
    Module => module,
    Function => function,
    Global => global,
    Type => ty,
    Operand => typed,
    Metadata => metadata,
    Attribute => attribute,
}

impl Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(printed(|printer| printer.attributes(self)).trim_start())
    }
}

impl Function {
    /// The text of the definition or declaration.
    pub fn display(&self) -> String {
        self.to_string()
    }

    /// The text of one instruction of this function.
    pub fn display_inst(&self, inst: &Inst) -> String {
        printed(|printer| printer.with_names(Names::unchanged(self)).inst(inst))
    }

    /// The text of an operand, without its type: `%x`, `42`.
    pub fn display_operand(&self, operand: &Operand) -> String {
        printed(|printer| printer.with_names(Names::unchanged(self)).value(operand))
    }
}
