//! The units of a command for clang, or for a compiler that takes the same flags.
//!
//! `tv` does not interpret the command. With `-###`, clang's driver prints the jobs that it would run, with response
//! files, defaults and device targets resolved. Each job that makes code is run with LLVM's passes off, and its
//! arguments say which pipeline it would have run.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Context, Invocation, Unit, release_after, scratch, words_of};
use crate::cli::llvm::{LOAD_PLUGIN, Tool};
use crate::error::Result;

const EXTENSIONS: [&str; 13] = ["c", "i", "cc", "cp", "cpp", "cxx", "c++", "C", "ii", "cl", "cu", "hip", "m"];
const MAKES_CODE: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];
/// Flags of a job that name further files in their next argument.
const OTHER_FILES: [&str; 10] = [
    "-o",
    "-dependency-file",
    "-MT",
    "-serialize-diagnostic-file",
    "-split-dwarf-file",
    "-split-dwarf-output",
    "-opt-record-file",
    "-stack-usage-file",
    "-header-include-file",
    "-fcuda-include-gpubinary",
];
/// How the flags begin that write further files, choose debug information, or concern passes alone.
const LEFT_OUT: [&str; 9] = [
    "-ftime-trace",
    "-stats-file=",
    "-fmodule-output",
    "-fthin-link-bitcode=",
    "-fpass-plugin=",
    "-debug-info-",
    "-gkey-instructions",
    "-discard-value-names",
    "-emit-llvm-uselists",
];
/// What the headers of CUDA and HIP would define.
const DEVICE_WORDS: [&str; 5] = ["global", "device", "host", "shared", "constant"];

pub(super) fn compiles(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

/// A file that comes with no command is compiled at `-O2`. Of CUDA and HIP, the device code is taken.
pub(super) fn units_of_file(path: &Path, context: &Context) -> Result<Vec<Unit>> {
    let invocation = |flags: &[String]| {
        let args = ["-O2", "-S", "-emit-llvm"].into_iter().chain(flags.iter().map(String::as_str));
        Invocation { folder: ".".into(), program: PathBuf::new(), args: args.map_into().chain([path.into()]).collect() }
    };
    let mut flags = Vec::new();
    if path.extension().is_some_and(|extension| extension == "cu" || extension == "hip") {
        flags = ["--cuda-device-only", "-nogpulib"].map(String::from).into();
        // The driver refuses where the vendor's headers are not installed, and many kernels need only these words.
        if jobs(&invocation(&flags), &driver(&invocation(&flags), context)?, context).is_err() {
            flags.push("-nogpuinc".into());
            flags.extend(DEVICE_WORDS.map(|word| format!("-D__{word}__=__attribute__(({word}))")));
            if path.extension().is_some_and(|extension| extension == "cu") {
                // Without a CUDA installation Clang takes a PTX that has no shuffles.
                flags.extend(["--cuda-feature=+ptx80", "-include", "__clang_cuda_builtin_vars.h"].map(String::from));
            }
        }
    }
    units(&invocation(&flags), context)
}

pub(super) fn units(invocation: &Invocation, context: &Context) -> Result<Vec<Unit>> {
    let driver = driver(invocation, context)?;
    let (jobs, llvm) = jobs(invocation, &driver, context)?;
    let scratch = scratch()?;
    let unit = |job: Job| {
        let mut unit = Unit {
            file: invocation.folder.join(job.input()),
            passes: job.pipeline(),
            opt_args: job.opt_args(&invocation.folder),
            opt: Some(job.program.with_file_name("opt")).filter(|opt| opt.is_file()),
            llvm,
            is_left_out: job.level().is_none() && !context.has_passes,
            ir: Vec::new(),
        };
        if !unit.is_left_out {
            let compiler = Tool { path: job.program.clone(), limit: context.limit };
            unit.ir = invocation.run(&compiler, &job.without_passes(), scratch.path())?.stdout;
        }
        Ok(unit)
    };
    jobs.into_iter().map(unit).collect()
}

pub(super) fn product(invocation: &Invocation) -> Option<PathBuf> {
    let args = &invocation.args;
    let named = args.iter().enumerate().rev().find_map(|(at, arg)| match arg.as_bytes().strip_prefix(b"-o")? {
        b"" => args.get(at + 1).cloned(),
        joined => Some(OsString::from_vec(joined.into())),
    });
    let source = args.iter().map(Path::new).find(|arg| compiles(arg));
    // A response file may hold the names.
    let file = source.or_else(|| args.iter().find(|arg| arg.as_bytes().starts_with(b"@")).map(Path::new))?;
    named.map(PathBuf::from).or_else(|| file.file_name().map(PathBuf::from))
}

/// The project's own compiler if that is a clang, and otherwise the one that belongs to `opt`.
fn driver(invocation: &Invocation, context: &Context) -> Result<Tool> {
    let is_clang = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains("clang"));
    let own = Tool::find("clang", Some(&invocation.program)).ok();
    let own = own.filter(|own| is_clang(&own.path) || own.path.canonicalize().is_ok_and(|real| is_clang(&real)));
    let tool = match (&context.frontends.clang, own, context.opt) {
        (Some(chosen), ..) => Tool::find("clang", Some(chosen))?,
        (None, Some(own), _) => own,
        (None, None, Some(opt)) => opt.sibling("clang")?,
        (None, None, None) => Tool::find("clang", None)?,
    };
    Ok(Tool { limit: context.limit, ..tool })
}

/// The jobs that make code from a source file, and the driver's release.
fn jobs(invocation: &Invocation, driver: &Tool, context: &Context) -> Result<(Vec<Job>, Option<u32>)> {
    let is_for_cpp = invocation.program.file_name().is_some_and(|name| name.as_bytes().contains(&b'+'));
    let before = ["-###", "-w", "-Qunused-arguments"].into_iter().chain(is_for_cpp.then_some("--driver-mode=g++"));
    // With these, a job would read what an earlier one wrote.
    let splits = |arg: &&OsString| {
        ["-save-temps", "--save-temps", "-fembed-bitcode"].iter().any(|it| arg.as_bytes().starts_with(it.as_bytes()))
    };
    let (own, files) =
        invocation.args.split_at(invocation.args.iter().position(|arg| arg == "--").unwrap_or(invocation.args.len()));
    let own = own.iter().filter(|arg| !splits(arg)).cloned();
    let extra = words_of("--cflags", &context.frontends.cflags)?;
    let args = before.map_into().chain(own).chain(extra).chain(files.iter().cloned()).collect_vec();

    let printed = invocation.run(driver, &args, scratch()?.path())?.stderr;
    let jobs = printed.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b" \"")).filter_map(Job::parse);
    Ok((jobs.filter(Job::makes_code).collect(), release_after("clang version ", &printed)))
}

/// A run of `clang -cc1`.
struct Job {
    program: PathBuf,
    args: Vec<OsString>,
}

impl Job {
    fn parse(line: &[u8]) -> Option<Job> {
        let mut words = shlex::bytes::split(line)?.into_iter().map(OsString::from_vec);
        Some(Job { program: words.next()?.into(), args: words.collect() })
    }

    fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    /// What follows `start` in each argument that begins so.
    fn joined<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.args.iter().filter_map(move |arg| arg.to_str()?.strip_prefix(start))
    }

    /// The argument after each `flag`.
    fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.args.iter().tuple_windows().filter_map(move |(name, value)| value.to_str().filter(|_| name == flag))
    }

    fn input(&self) -> &Path {
        self.args.last().map_or(Path::new("-"), Path::new)
    }

    fn makes_code(&self) -> bool {
        let is_from_source = self.input() != Path::new("-") && !self.values("-x").contains(&"ir");
        self.has("-cc1") && MAKES_CODE.iter().any(|action| self.has(action)) && is_from_source
    }

    fn level(&self) -> Option<&str> {
        match self.joined("-O").last()? {
            "" | "1" | "g" => Some("O1"),
            "2" => Some("O2"),
            "3" | "4" | "fast" => Some("O3"),
            "s" => Some("Os"),
            "z" => Some("Oz"),
            _ => None,
        }
    }

    fn pipeline(&self) -> Option<String> {
        let family = match self.joined("-flto=").last() {
            Some("thin") => "thinlto-pre-link",
            Some(_) => "lto-pre-link",
            None => "default",
        };
        Some(format!("{family}<{}>", self.level()?))
    }

    fn opt_args(&self, folder: &Path) -> Vec<String> {
        let whole = |plugin| std::path::absolute(folder.join(plugin)).unwrap_or_default();
        let plugins = self.joined("-fpass-plugin=").map(|plugin| format!("{LOAD_PLUGIN}{}", whole(plugin).display()));
        let unrolling = self.has("-fno-unroll-loops").then(|| "-disable-loop-unrolling".to_string());
        plugins.chain(self.values("-mllvm").map(String::from)).chain(unrolling).collect()
    }

    /// The arguments that print the IR before any pass, with the lines of the source and nothing else written.
    fn without_passes(&self) -> Vec<OsString> {
        let (mut kept, mut args) = (Vec::new(), self.args.iter());
        while let Some(arg) = args.next() {
            let text = arg.to_str().unwrap_or_default();
            if OTHER_FILES.contains(&text) {
                args.next();
            } else if !MAKES_CODE.contains(&text) && !LEFT_OUT.iter().any(|start| text.starts_with(start)) {
                kept.push(arg.clone());
            }
        }
        let own = ["-emit-llvm", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-o", "-"];
        // At -O0 the front end would give every function `optnone`.
        kept.extend(own.into_iter().chain(self.level().is_none().then_some("-O2")).map_into());
        kept
    }
}
