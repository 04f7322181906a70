//! One run of the interpreter, from the linked modules to its report.

use std::ffi::OsStr;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::Instant;

use tv_engine::Config;
use tv_interpreter::{Choices, Ending, Library, Limits, Machine, Program, Remark, Resource, Stop, Streams};
use tv_parser::ir::{Function, Module, Operand, Type};

use super::world::{Unknown, World};
use crate::error::{Cause, Error, Result};
use crate::report::run::RunReport;
use crate::watchdog::out_of_time;

/// So many steps and events are kept.
const RECORDED: usize = 10_000;
/// A byte of the program's memory takes about so many real ones.
const BYTES_PER_BYTE: u64 = 16;

pub(super) struct Job {
    /// The first one has the function.
    pub modules: Vec<Arc<Module>>,
    pub function: Arc<Function>,
    pub arguments: Arguments,
    pub unknown: Unknown,
    pub traces: bool,
    /// Whether the program's output goes into the report.
    pub captures: bool,
}

pub(super) enum Arguments {
    Constants(Vec<Operand>),
    CommandLine(Vec<String>),
}

/// The report, or else why the run stopped without a result.
pub(super) type Outcome = Result<Result<RunReport, Remark>>;

impl Job {
    pub fn execute(self, config: &Config) -> Outcome {
        let deadline = Instant::now().checked_add(config.timeout);
        let mut program = match Program::link(&self.modules, Library::provides) {
            Ok(program) => program,
            Err(remark) => return Err(Error::new(format!("cannot link: {}", remark.message))),
        };
        let constants = match &self.arguments {
            Arguments::Constants(constants) => constants.iter().map(|constant| program.constant(0, constant)).collect(),
            Arguments::CommandLine(_) => Ok(Vec::new()),
        };
        let memory = config.max_memory.map_or(u64::MAX, |bytes| bytes / BYTES_PER_BYTE);
        let limits = Limits { deadline, memory, trace: if self.traces { RECORDED } else { 0 }, ..Limits::default() };
        let mut machine = Machine::new(&program, limits, Choices::default());

        let mut world = World::new(self.unknown, RECORDED);
        let [mut output, mut error] = [Vec::new(), Vec::new()];
        let mut stdout = BufWriter::new(io::stdout());
        let streams = Streams {
            input: &mut io::stdin().lock(),
            output: if self.captures { &mut output } else { &mut stdout },
            error: if self.captures { &mut error } else { &mut io::stderr() },
        };
        let mut library = Library::new(streams, &mut world).reading(read_file);
        let ended = constants.and_then(|mut args| {
            if let Arguments::CommandLine(words) = &self.arguments {
                args =
                    Library::command_line(&mut machine, &words.iter().map(String::as_str).collect::<Vec<_>>())?.into();
            }
            let function = program.symbol(&self.function.name).ok_or_else(|| Stop::unsupported("this function"))?;
            match &*self.function.name {
                "main" => library.run_program(&mut machine, &function, &args),
                _ => machine.call(&function, &args, &mut library),
            }
        });
        let ended = stdout.flush().map_err(|error| Stop::exhausted(Resource::Output(error.kind()))).and(ended);

        let (ty, mut returned, mut undefined) = (&self.function.ret, None, None);
        let ending = match machine.ending(ended) {
            Ending::Returns(_) if *ty == Type::Void => "returns".into(),
            Ending::Returns(value) => {
                returned = machine.constant(&value, ty);
                format!("returns {}", machine.show(&value, ty))
            }
            Ending::Unwinds => "unwinds".into(),
            Ending::Exits(status) => match &world.never_returned {
                Some(callee) => format!("does not return from {callee}"),
                None => format!("exits with status {status}"),
            },
            Ending::Aborts(remark) | Ending::Endless(remark) => remark.message,
            Ending::Undefined(fault) => format!("has undefined behaviour: {}", undefined.insert(fault).what.message),
            Ending::Unsupported(remark) => return Ok(Err(remark)),
            Ending::Exhausted(resource) => {
                return exhausted(resource, config).map(|message| Err(machine.here(message)));
            }
        };
        let inexact = machine.inexact().map(|remark| Remark {
            message: format!("from here on the run depends on {}, which is not modelled exactly", remark.message),
            ..remark
        });
        let rough = || "the run computes with undef, which is not modelled exactly".to_string();
        let is_rough = machine.doubts().rough_undef && (undefined.is_some() || !machine.trace().is_empty());
        Ok(Ok(RunReport {
            module: self.modules[0].clone(),
            trace: machine.trace().to_vec(),
            instructions: machine.steps(),
            inexact: inexact.or_else(|| is_rough.then(|| Remark { message: rough(), place: None })),
            guess: world.guess.filter(|_| undefined.is_some()),
            events: world.events,
            output: [output, error].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
            ending,
            returned,
            undefined,
        }))
    }
}

/// Anything but a regular file might never end.
fn read_file(name: &[u8], limit: u64) -> io::Result<Vec<u8>> {
    let path = OsStr::from_bytes(name);
    match std::fs::metadata(path)? {
        file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        file if file.len() > limit => Err(io::Error::other("it is too large for `--max-memory`")),
        _ => std::fs::read(path),
    }
}

fn exhausted(resource: Resource, config: &Config) -> Result<String> {
    match resource {
        Resource::Time | Resource::Steps => Ok(out_of_time(config.timeout).message),
        Resource::Memory => Ok("out of memory".into()),
        Resource::Stack => Ok("the stack overflows".into()),
        Resource::Output(ErrorKind::BrokenPipe) => Err(Error(Cause::ClosedPipe)),
        Resource::Output(kind) => Err(Error::new(format!("cannot write the program's output: {kind}"))),
    }
}
