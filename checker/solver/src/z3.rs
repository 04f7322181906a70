//! Z3, loaded on first need and fed SMT-LIB text.
//!
//! Linking against `libz3` would cost every run more time than most checks take, so the library is opened at run
//! time. Z3 does not always notice an interruption soon; it therefore runs on a thread of its own, which the caller
//! can leave behind at its deadline.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fs, thread};

use libloading::Library;
use tv_term::{Term, Terms};

use crate::Answer;
use crate::budget::Budget;
use crate::smtlib::Script;

/// Names the library file, overriding the search.
const LIBRARY_VARIABLE: &str = "TV_Z3";
const POLL: Duration = Duration::from_millis(10);
const STACK_BYTES: usize = 512 << 20;

thread_local! {
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

/// The version of the library that would be used, or why there is none.
pub fn z3_version() -> String {
    match Api::get() {
        // SAFETY: Z3 returns a static string.
        Ok(api) => unsafe { text((api.full_version)()) }.trim_start_matches("Z3 ").to_owned(),
        Err(problem) => problem.to_owned(),
    }
}

pub fn check(terms: &Terms, assumptions: &[Term], goals: &[Term], budget: &Budget) -> Answer {
    let script = Script::new(terms, assumptions, goals);
    let answer = || {
        let verdict = run(format!("(reset)\n{}(check-sat)", script.assertions()), budget)?;
        match verdict.trim() {
            "unsat" => Ok(Answer::Unsat),
            "sat" => {
                let values = run(script.value_request(), budget)?;
                script.model(&values).map(Answer::Sat).ok_or_else(|| "Z3's model is unreadable".to_owned())
            }
            other => Err(format!("Z3 answered: {}", other.lines().next().unwrap_or_default())),
        }
    };
    answer().unwrap_or_else(Answer::Unknown)
}

/// Runs commands in this thread's context, and returns their output.
fn run(commands: String, budget: &Budget) -> Result<String, String> {
    budget.check().map_err(|exhausted| exhausted.reason())?;
    let worker = WORKER.take().map_or_else(Worker::start, Ok)?;
    let commands = CString::new(commands).map_err(|error| error.to_string())?;
    worker.requests.send(commands).map_err(|_| "Z3 stopped")?;
    loop {
        match worker.replies.recv_timeout(budget.remaining().min(POLL)) {
            Ok(reply) => {
                WORKER.set(Some(worker));
                return Ok(reply);
            }
            Err(RecvTimeoutError::Disconnected) => return Err("Z3 stopped".into()),
            Err(RecvTimeoutError::Timeout) => {
                if let Err(exhausted) = budget.check() {
                    worker.abandon();
                    return Err(exhausted.reason().into());
                }
            }
        }
    }
}

struct Worker {
    context: Arc<Context>,
    requests: Sender<CString>,
    replies: Receiver<String>,
}

impl Worker {
    fn start() -> Result<Worker, String> {
        let context = Arc::new(Context::new(Api::get()?).ok_or("Z3 could not make a context")?);
        let (requests, inbox) = mpsc::channel::<CString>();
        let (outbox, replies) = mpsc::channel();
        let own = context.clone();
        let serve = move || inbox.iter().try_for_each(|commands| outbox.send(own.evaluate(&commands)));
        let builder = thread::Builder::new().name("z3".into()).stack_size(STACK_BYTES);
        builder.spawn(serve).map_err(|error| format!("cannot start a thread for Z3: {error}"))?;
        Ok(Worker { context, requests, replies })
    }

    /// Interrupts in the background until the worker stops: Z3 forgets an interruption between commands.
    fn abandon(self) {
        self.context.interrupt();
        let Worker { context, replies, .. } = self;
        let _ = thread::Builder::new().spawn(move || {
            while replies.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                context.interrupt();
            }
        });
    }
}

type Handle = *mut c_void;

struct Context {
    api: &'static Api,
    handle: Handle,
}

// SAFETY: only the worker's thread evaluates, and Z3 allows `Z3_interrupt` from any thread.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    fn new(api: &'static Api) -> Option<Context> {
        // SAFETY: the calls follow Z3's C API. Without a handler, errors appear in the output of the commands.
        unsafe {
            let config = (api.mk_config)();
            let handle = (api.mk_context)(config);
            (api.del_config)(config);
            if handle.is_null() {
                return None;
            }
            (api.set_error_handler)(handle, std::ptr::null_mut());
            Some(Context { api, handle })
        }
    }

    fn evaluate(&self, commands: &CStr) -> String {
        // SAFETY: the context is live, and the result is copied before the next call.
        unsafe { text((self.api.eval_smtlib2_string)(self.handle, commands.as_ptr())) }
    }

    fn interrupt(&self) {
        // SAFETY: the context is live.
        unsafe { (self.api.interrupt)(self.handle) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this was the last reference.
        unsafe { (self.api.del_context)(self.handle) }
    }
}

/// # Safety
/// The pointer is null or points to a C string.
unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned() }
}

struct Api {
    mk_config: unsafe extern "C" fn() -> Handle,
    del_config: unsafe extern "C" fn(Handle),
    mk_context: unsafe extern "C" fn(Handle) -> Handle,
    del_context: unsafe extern "C" fn(Handle),
    set_error_handler: unsafe extern "C" fn(Handle, Handle),
    eval_smtlib2_string: unsafe extern "C" fn(Handle, *const c_char) -> *const c_char,
    interrupt: unsafe extern "C" fn(Handle),
    full_version: unsafe extern "C" fn() -> *const c_char,
    _library: Library,
}

impl Api {
    fn get() -> Result<&'static Api, &'static str> {
        static API: OnceLock<Result<Api, String>> = OnceLock::new();
        let load = || match env::var_os(LIBRARY_VARIABLE) {
            Some(path) => Api::open(Path::new(&path)).map_err(|error| format!("Z3 not loaded: {error}")),
            None => candidates().iter().find_map(|path| Api::open(path).ok()).ok_or_else(|| {
                format!("Z3 not found: install libz3, or set {LIBRARY_VARIABLE} to the path of the library")
            }),
        };
        API.get_or_init(load).as_ref().map_err(String::as_str)
    }

    fn open(path: &Path) -> Result<Api, libloading::Error> {
        // SAFETY: the signatures are those of Z3's C API, and the library stays open for as long as they are kept.
        unsafe {
            let library = Library::new(path)?;
            Ok(Api {
                mk_config: *library.get(b"Z3_mk_config")?,
                del_config: *library.get(b"Z3_del_config")?,
                mk_context: *library.get(b"Z3_mk_context_rc")?,
                del_context: *library.get(b"Z3_del_context")?,
                set_error_handler: *library.get(b"Z3_set_error_handler")?,
                eval_smtlib2_string: *library.get(b"Z3_eval_smtlib2_string")?,
                interrupt: *library.get(b"Z3_interrupt")?,
                full_version: *library.get(b"Z3_get_full_version")?,
                _library: library,
            })
        }
    }
}

/// Where the library may be, best first: with the executable, in its Python environment, then the system's.
fn candidates() -> Vec<PathBuf> {
    let file = PathBuf::from(libloading::library_filename("z3"));
    let mut folders = Vec::new();
    if let Some(bin) = env::current_exe().ok().as_deref().and_then(Path::parent) {
        folders.extend([bin.to_owned(), bin.join("../z3/lib"), bin.join("../lib/tv")]);
        let pythons = fs::read_dir(bin.join("../lib")).into_iter().flatten().flatten();
        let pythons = pythons.filter(|entry| entry.file_name().to_string_lossy().starts_with("python"));
        folders.extend(pythons.map(|entry| entry.path().join("site-packages/z3/lib")));
    }
    folders.iter().map(|folder| folder.join(&file)).chain([file.clone(), "libz3.so.4".into()]).collect()
}
