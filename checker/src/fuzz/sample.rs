//! One input for a pass.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tv_engine::{Config, Verdict};
use tv_parser::ir::{Function, Module, Name, Op};

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::pair::{Pair, Subject};

/// A module with one function under test. It dereferences to the [`Module`], and prints as IR, in `{:?}` too.
#[derive(Clone, PartialEq)]
pub struct Sample {
    module: Module,
    name: Name,
}

/// The text of a module, and the name of its function under test. Most inputs of a pass in another program stay as
/// they are, and are never parsed.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub text: String,
    pub name: Name,
}

impl Input {
    pub fn sample(&self) -> Result<Sample> {
        Sample::parse(&self.text, &self.name)
    }
}

impl Sample {
    pub(crate) fn input(&self) -> Input {
        Input { text: self.to_string(), name: self.name.clone() }
    }

    pub(crate) fn parse(text: &str, name: &str) -> Result<Sample> {
        Ok(Sample { module: tv_parser::parse_module("src.ll", text)?, name: name.into() })
    }

    /// The definition of `name` in `module`, with only what it refers to.
    pub(crate) fn extract(module: &Module, name: &str) -> Sample {
        Sample { module: module.extract(name), name: name.into() }
    }

    /// The function that was generated or mutated.
    ///
    /// # Panics
    /// If an edit has removed it.
    pub(crate) fn subject(&self) -> &Arc<Function> {
        self.module.function(&self.name).expect("the function under test is in its module")
    }

    /// The number of instructions in that function.
    pub fn size(&self) -> usize {
        self.subject().insts().count()
    }

    /// Whether some input is shown to make the function return with no undefined behaviour.
    pub fn can_return(&self, config: &Config) -> bool {
        // Just such an input tells the function apart from one that is undefined wherever it would return.
        let mut doomed = (**self.subject()).clone();
        for (at, _) in self.subject().positions().filter(|(_, inst)| matches!(inst.op, Op::Ret(_))) {
            doomed.inst_mut(at).op = Op::Unreachable;
        }
        // What an internal variable holds counts as input.
        let mut module = self.module.clone();
        for global in module.globals.iter_mut() {
            Arc::make_mut(global).keywords.retain(|word| &**word != "internal");
        }
        let src = Subject::new(&Catalogue::of(module), self.subject());
        matches!(Pair { tgt: src.with(doomed), src }.check(config).verdict, Verdict::Refuted(_))
    }

    /// The text of the module with `function` under test, less what that no longer refers to.
    pub(super) fn text_with(&self, function: Function) -> String {
        let mut module = self.module.clone();
        module.set_function(function);
        module.declare_callees();
        module.extract(&self.name).to_string()
    }
}

impl Deref for Sample {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl DerefMut for Sample {
    fn deref_mut(&mut self) -> &mut Module {
        &mut self.module
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.module, f)
    }
}

impl fmt::Debug for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
