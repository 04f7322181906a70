//! What a check may assume, and how hard it tries.

use std::path::PathBuf;
use std::time::Duration;

use tv_semantics::Assumptions;

/// The settings of a check. Start from [`Config::default`] and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The wall-clock budget for one function.
    pub timeout: Duration,
    /// The bytes that the process may hold before a check gives up.
    pub max_memory: Option<u64>,
    /// The release of LLVM whose meanings hold. `None` leaves it to the modules.
    pub llvm: Option<u32>,
    /// Search at least this many trips of each loop.
    pub unroll: u32,
    /// Lanes in the search for a counterexample.
    pub lanes: u32,
    /// What a proof may take for granted beyond the LangRef.
    pub assume: Assumptions,
    /// Arguments may be undef.
    pub undef_input: bool,
    /// Arguments may be poison.
    pub poison_input: bool,
    /// No other thread or lane exists.
    pub single_threaded: bool,
    /// Functions whose calls acquire and release, whatever their attributes say.
    pub sync_fns: Vec<String>,
    /// Machine IR: compare only the order of memory effects.
    pub effects_only: bool,
    /// Use the normaliser, testing and the SAT solver. Without them every query goes to Z3 as it is.
    pub shortcuts: bool,
    /// Have Z3 prove again each query that the solver in `tv` calls unsatisfiable.
    pub confirm: bool,
    /// Write each query into this folder as SMT-LIB.
    pub emit_smt: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            timeout: Duration::from_secs(10),
            max_memory: None,
            llvm: None,
            unroll: 2,
            lanes: 4,
            assume: Assumptions::NONE,
            undef_input: true,
            poison_input: true,
            single_threaded: false,
            sync_fns: Vec::new(),
            effects_only: false,
            shortcuts: true,
            confirm: false,
            emit_smt: None,
        }
    }
}
