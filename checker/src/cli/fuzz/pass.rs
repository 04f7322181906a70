//! The outside pass under test: `opt` with a pipeline, or any filter from IR to IR.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use tv_parser::ir::Module;

use crate::cli::bundle::Producer;
use crate::cli::llvm::{Filter, OptFlags, Tool};
use crate::error::{Error, Result};
use crate::fuzz::{Dialect, Sample};
use crate::pair::{Pair, Subject, may_be_discarded};

/// Uses everything that [`Dialect::Llvm16`] leaves out.
const RECENT_SYNTAX: &str = "define i1 @f(i8 %x) {
  %a = or disjoint i8 %x, 1
  %b = zext nneg i8 %a to i16
  %c = trunc nuw nsw i16 %b to i4
  %d = icmp samesign ult i4 %c, 3
  ret i1 %d
}";

pub(super) enum Pass {
    Opt(Filter),
    Command { shell: Tool, line: String },
}

/// What became of one function.
pub(super) enum Fate {
    /// The program cannot read it, even with no pass to run.
    Rejected(Error),
    /// The pass crashed, hung, or wrote something that is no version of the function.
    Broke(Error),
    Unchanged,
    Changed(Pair),
}

impl Pass {
    pub fn command(line: &str, opt: &OptFlags) -> Result<Pass> {
        let shell = Tool { limit: Duration::from_secs_f64(opt.opt_timeout), ..Tool::find("sh", Some("sh".as_ref()))? };
        Ok(Pass::Command { shell, line: line.into() })
    }

    /// The pipeline or the command.
    pub fn name(&self) -> &str {
        match self {
            Pass::Opt(filter) => filter.passes.as_deref().unwrap_or("opt"),
            Pass::Command { line, .. } => line,
        }
    }

    /// The syntax that the pass reads. It is an error if it cannot handle the simplest function.
    pub fn dialect(&self) -> Result<Dialect> {
        let output = self.transform("define void @f() {\n  ret void\n}\n")?;
        Subject::find(&Arc::new(output), "f")?;
        Ok(if self.accepts(RECENT_SYNTAX) { Dialect::Current } else { Dialect::Llvm16 })
    }

    /// Whether the program can read this text. A command can only be tried.
    pub fn accepts(&self, text: &str) -> bool {
        match self {
            Pass::Opt(filter) => reread(filter, text).is_ok(),
            Pass::Command { .. } => self.transform(text).is_ok(),
        }
    }

    /// The fate of each sample, worked out as it is asked for. Their functions must have different names, and every
    /// other name one meaning.
    ///
    /// Starting the program costs more than a small function does, so samples for one target share a module. If that
    /// fails, they go one by one.
    pub fn run_together(&self, samples: Vec<Sample>) -> impl Iterator<Item = (Sample, Fate)> {
        let target = |sample: &Sample| (sample.triple.clone(), sample.data_layout.clone());
        let groups = samples.iter().into_group_map_by(|sample| target(sample));
        let shared: HashMap<_, _> =
            groups.into_iter().map(|(target, group)| (target, self.sides(&merged(group.into_iter())))).collect();
        samples.into_iter().map(move |sample| {
            let fate =
                shared[&target(&sample)].as_ref().map_or_else(|_| self.run(&sample), |sides| fate(sides, &sample));
            (sample, fate)
        })
    }

    pub fn run(&self, sample: &Sample) -> Fate {
        self.sides(sample).map_or_else(|fate| *fate, |sides| fate(&sides, sample))
    }

    /// The module as the program reads it, and as the pass leaves it.
    ///
    /// Reading alone upgrades a data layout and respells constants and intrinsics, none of which is the pass's doing.
    fn sides(&self, module: &Module) -> Result<[Arc<Module>; 2], Box<Fate>> {
        let text = module.to_string();
        let read = match self {
            Pass::Opt(filter) => Some(reread(filter, &text).map_err(Fate::Rejected)?),
            Pass::Command { .. } => None,
        };
        let tgt = self.transform(&text).map_err(Fate::Broke)?;
        let src = read.unwrap_or_else(|| {
            let mut src = module.clone();
            src.data_layout.clone_from(&tgt.data_layout);
            src
        });
        Ok([src, tgt].map(Arc::new))
    }

    fn transform(&self, text: &str) -> Result<Module> {
        let output = match self {
            Pass::Opt(filter) => filter.opt.run(filter.arguments().into_iter().chain(["-S".into()]), text.into())?,
            Pass::Command { shell, line } => shell.run(["-c", line], text.into()).map_err(|error| {
                Error::new(format!("the command{}", error.message().strip_prefix("sh").unwrap_or(error.message())))
            })?,
        };
        Ok(tv_parser::parse_bytes("<output of the pass>", &output)?)
    }
}

impl Producer for Pass {
    fn print(&self, input: &str) -> Result<String> {
        match self {
            Pass::Opt(filter) => filter.print(input),
            Pass::Command { shell, line } => {
                Ok(String::from_utf8_lossy(&shell.run(["-c", line], input.into())?).into())
            }
        }
    }

    fn lit_command(&self) -> String {
        if let Pass::Opt(filter) = self { filter.lit_command() } else { self.command() }
    }

    fn command(&self) -> String {
        match self {
            Pass::Opt(filter) => filter.command(),
            Pass::Command { line, .. } => format!("sh -c {}", crate::cli::llvm::shell_words([line])),
        }
    }

    fn version(&self) -> String {
        match self {
            Pass::Opt(filter) => filter.version(),
            Pass::Command { line, .. } => format!("command: {line}"),
        }
    }
}

fn reread(filter: &Filter, text: &str) -> Result<Module> {
    Ok(tv_parser::parse_bytes("src.ll", &filter.opt.run(["-S"], text.into())?)?)
}

fn fate([src, tgt]: &[Arc<Module>; 2], sample: &Sample) -> Fate {
    let name = &sample.subject().name;
    match (Subject::find(src, name), Subject::find(tgt, name)) {
        (Err(error), _) => Fate::Rejected(error),
        // A function that no other module can call may go, since nothing here calls it.
        (_, Err(_)) if sample.subject().keywords.iter().any(|word| may_be_discarded(word)) => Fate::Unchanged,
        (_, Err(_)) => Fate::Broke(Error::new("the output does not define the function")),
        (Ok(src), Ok(tgt)) if src.function.display() == tgt.function.display() => Fate::Unchanged,
        (Ok(src), Ok(tgt)) => Fate::Changed(Pair { src: src.extracted(), tgt: tgt.extracted() }),
    }
}

fn merged<'a>(samples: impl Iterator<Item = &'a Sample>) -> Module {
    let mut all = Module::default();
    for sample in samples {
        (all.triple, all.data_layout) = (sample.triple.clone(), sample.data_layout.clone());
        let globals = sample.globals.iter().filter(|global| all.global(&global.name).is_none());
        let functions = sample.functions.iter().filter(|function| all.function(&function.name).is_none());
        let (globals, functions): (Vec<_>, Vec<_>) = (globals.cloned().collect(), functions.cloned().collect());
        all.globals.extend(globals);
        all.functions.extend(functions);
        all.metadata.extend(sample.metadata.clone());
    }
    all
}
