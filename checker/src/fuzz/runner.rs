//! The property that a pass refines every function, run by `proptest`.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::time::Duration;

use proptest::strategy::Strategy;
use proptest::test_runner::{self, RngSeed, TestCaseError, TestError, TestRunner};
use tv_engine::{Config, Verdict};
use tv_parser::ir::Module;

use super::{Sample, Statistics};
use crate::report::{FunctionReport, counted};
use crate::watchdog::panic_message;

/// A generated function that takes longer than this is not worth the others that could be checked meanwhile.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

/// A property test of a pass: on each function of a strategy, what the pass makes must refine what it was given.
///
/// A pass that never changes anything fails the test too, and so does one whose changes are mostly undecided.
/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` apply unless [`cases`](Self::cases) and [`seed`](Self::seed) are set.
#[derive(Clone, Debug)]
#[must_use = "a test does nothing until it is given a pass"]
pub struct PassTest<S> {
    strategy: S,
    config: Config,
    proptest: test_runner::Config,
}

/// How a pass fails its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Its output does not refine its input.
    Miscompiled,
    /// Its output is ill-formed, or has lost the function.
    IllFormed,
    Panicked,
    /// It changed no function.
    NeverFired,
    /// Over half of its changes were `unknown`, `unsupported`, or made to a function that is always undefined.
    MostlyUndecided,
}

/// Why a test failed. It displays with the shrunk input, the pass's output and the trace.
#[derive(Clone)]
#[non_exhaustive]
pub struct Finding {
    pub flaw: Flaw,
    /// The smallest input found that shows the flaw, if one input does.
    pub input: Option<Sample>,
    pub statistics: Statistics,
    details: String,
}

/// What the pass did with one function.
struct Trial {
    /// Absent if there was no change to check.
    report: Option<FunctionReport>,
    flaw: Option<(Flaw, String)>,
}

impl<S: Strategy<Value = Sample>> PassTest<S> {
    /// A test on 256 functions of `strategy`, from a random seed, with two seconds for each check.
    pub fn new(strategy: S) -> Self {
        let mut config = Config::default();
        config.timeout = DEFAULT_TIMEOUT;
        let mut proptest = test_runner::Config::default();
        // proptest's own default is tied to the number of cases. A shrinker of IR ends by itself.
        proptest.max_shrink_iters = proptest.max_shrink_iters.min(u32::MAX - 1);
        PassTest { strategy, config, proptest }
    }

    /// The number of functions to generate.
    pub fn cases(mut self, cases: u32) -> Self {
        self.proptest.cases = cases;
        self
    }

    /// Generates the same functions in every run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.proptest.rng_seed = RngSeed::Fixed(seed);
        self
    }

    /// The settings of each check.
    pub fn config(self, config: Config) -> Self {
        PassTest { config, ..self }
    }

    /// Runs the test, and prints its statistics.
    ///
    /// # Panics
    /// With the [`Finding`], if the test fails. The seed of a failing function is saved where `proptest!` would save it
    /// for the calling file, and is tried first from then on.
    #[track_caller]
    pub fn assert(mut self, pass: impl Fn(&mut Module)) -> Statistics {
        self.proptest.source_file = Some(Location::caller().file());
        match self.search(pass) {
            Ok(statistics) => {
                eprint!("{statistics}\n{}", statistics.reasons());
                statistics
            }
            Err(finding) => panic!("{finding}"),
        }
    }

    /// Runs the test, and neither reads nor saves seeds.
    pub fn run(mut self, pass: impl Fn(&mut Module)) -> Result<Statistics, Box<Finding>> {
        self.proptest.failure_persistence = None;
        self.search(pass)
    }

    fn search(self, pass: impl Fn(&mut Module)) -> Result<Statistics, Box<Finding>> {
        let statistics = RefCell::new(Statistics::default());
        let first_flaw = Cell::new(None);
        let result = TestRunner::new(self.proptest).run(&self.strategy, |src| {
            let trial = Trial::of(&pass, &src, &self.config);
            if first_flaw.get().is_none() {
                statistics.borrow_mut().add(trial.report.as_ref());
                first_flaw.set(trial.flaw.as_ref().map(|(flaw, _)| *flaw));
            }
            // Shrinking keeps to the flaw that was found.
            match trial.flaw {
                Some((flaw, details)) if Some(flaw) == first_flaw.get() => Err(TestCaseError::fail(details)),
                _ => Ok(()),
            }
        });
        let statistics = statistics.into_inner();
        let (flaw, input, details) = match (result, statistics.weakness()) {
            (Ok(()), None) => return Ok(statistics),
            (Ok(()), Some(flaw)) => (flaw, None, statistics.reasons()),
            (Err(TestError::Fail(details, input)), _) => {
                (first_flaw.get().unwrap_or(Flaw::Panicked), Some(input), details.to_string())
            }
            (Err(TestError::Abort(why)), _) => (Flaw::MostlyUndecided, None, format!("the strategy gave up: {why}")),
        };
        Err(Box::new(Finding { flaw, input, statistics, details }))
    }
}

impl Trial {
    fn of(pass: impl Fn(&mut Module), src: &Sample, config: &Config) -> Trial {
        let unchecked = |flaw| Trial { report: None, flaw };
        let mut tgt = Module::clone(src);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| pass(&mut tgt))) {
            return unchecked(Some((Flaw::Panicked, panic_message(&*panic).into())));
        }
        if tgt == **src {
            return unchecked(None);
        }
        let report = match crate::check(src, &tgt, config) {
            Ok(report) => report,
            Err(error) => return unchecked(Some((Flaw::IllFormed, error.to_string()))),
        };
        let worst = report.functions.iter().find(|function| function.verdict.name() == report.verdict().name());
        let is_wrong = matches!(report.verdict(), Verdict::Refuted(_));
        let flaw = is_wrong.then(|| (Flaw::Miscompiled, format!("; output\n{tgt}\n{report}")));
        Trial { report: worst.cloned(), flaw }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Flaw::Miscompiled => "the pass miscompiles a function",
            Flaw::IllFormed => "the pass makes ill-formed IR",
            Flaw::Panicked => "the pass panics",
            Flaw::NeverFired => "the pass never changed a function, so nothing was tested",
            Flaw::MostlyUndecided => "most of the pass's changes were undecided or vacuous, so little was tested",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n{}\n", self.flaw, self.statistics)?;
        if let Some(input) = &self.input {
            writeln!(f, "; input, shrunk to {}\n{input}", counted(input.size(), "instruction"))?;
        }
        f.write_str(self.details.trim_end())
    }
}

/// The report again, because that is what `unwrap` and `?` in a test should show.
impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Finding {}
