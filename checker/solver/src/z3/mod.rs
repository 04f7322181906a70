//! Z3, through the `z3` crate, fed SMT-LIB text.
//!
//! Z3 does not always notice an interruption soon; it therefore runs on a thread of its own, which the caller can leave
//! behind at its deadline.

#[cfg(not(feature = "link-z3"))]
mod library;
#[cfg(feature = "link-z3")]
mod library {
    /// The program has loaded Z3 as it started.
    pub fn load() -> Result<(), &'static str> {
        Ok(())
    }
}
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use ::z3::Context;
use tv_term::{Term, Terms, work};

use crate::budget::Budget;
use crate::smtlib::Script;
use crate::{Answer, GaveUp};

const POLL: Duration = Duration::from_millis(10);
/// About how many ticks take as long as one of the steps that Z3 counts.
const TICKS_PER_STEP: u64 = 15;
const STACK_BYTES: usize = 512 << 20;

thread_local! {
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

/// The version of the library that would be used, or why there is none.
pub fn z3_version() -> String {
    library::load().map_or_else(str::to_owned, |_| ::z3::full_version().to_owned()).trim_start_matches("Z3 ").to_owned()
}

pub fn check(terms: &Terms, assumptions: &[Term], goals: &[Term], budget: &Budget) -> Answer {
    let script = Script::new(terms, assumptions, goals);
    ask(&script.assertions(), &script.value_request(), &script, budget)
}

/// A model of `assertions`, if they have one. `request` asks for the values of the symbols of `script`.
pub fn ask(assertions: &str, request: &str, script: &Script, budget: &Budget) -> Answer {
    let answer = || {
        if !is_satisfiable(assertions, budget)? {
            return Ok(Answer::Unsat);
        }
        let values = work::aside(|| run(request.into(), budget))?;
        script.model(&values).map(Answer::Sat).ok_or_else(|| fault("Z3's model is unreadable"))
    };
    answer().unwrap_or_else(Answer::Unknown)
}

pub fn is_satisfiable(assertions: &str, budget: &Budget) -> Result<bool, GaveUp> {
    // Z3 counts its work too. A limit of 0 is none.
    let limit = work::left().and_then(|left| u32::try_from(left / TICKS_PER_STEP + 1).ok()).unwrap_or(0);
    run(format!("(reset)\n{assertions}(set-option :rlimit {limit})"), budget).and_then(silent)?;
    let output = run("(get-info :rlimit)(check-sat)(set-option :rlimit 0)(get-info :rlimit)".into(), budget)?;
    let (counts, verdict): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| line.starts_with("(:rlimit"));
    let count = |index: usize| counts.get(index)?.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().ok();
    let steps = count(1).zip(count(0)).map_or(0, |(after, before)| after.saturating_sub(before));
    work::spend(steps.saturating_mul(TICKS_PER_STEP));
    match verdict[..] {
        ["unsat"] => Ok(false),
        ["sat"] => Ok(true),
        _ => {
            budget.check()?;
            Err(fault(format!("Z3 answered: {}", verdict.first().unwrap_or(&""))))
        }
    }
}

fn fault(message: impl ToString) -> GaveUp {
    GaveUp::Fault(message.to_string())
}

/// Fails unless commands that print only their errors printed nothing.
fn silent(output: String) -> Result<(), GaveUp> {
    output.lines().next().map_or(Ok(()), |error| Err(fault(format!("Z3 answered: {error}"))))
}

/// Runs commands in this thread's context, and returns their output.
fn run(commands: String, budget: &Budget) -> Result<String, GaveUp> {
    budget.check()?;
    let worker = WORKER.take().map_or_else(Worker::start, Ok).map_err(fault)?;
    let commands = CString::new(commands).map_err(fault)?;
    worker.requests.send(commands).map_err(|_| fault("Z3 stopped"))?;
    loop {
        match worker.replies.recv_timeout(budget.remaining().min(POLL)) {
            Ok(reply) => {
                WORKER.set(Some(worker));
                return Ok(reply);
            }
            Err(RecvTimeoutError::Disconnected) => return Err(fault("Z3 stopped")),
            Err(RecvTimeoutError::Timeout) => budget.check()?,
        }
    }
}

struct Worker {
    requests: Sender<CString>,
    replies: Receiver<String>,
    /// Dropped to give up on the worker.
    _wanted: Sender<()>,
}

impl Worker {
    fn start() -> Result<Worker, String> {
        library::load()?;
        let (requests, inbox) = mpsc::channel::<CString>();
        let (outbox, replies) = mpsc::channel();
        let (_wanted, given_up) = mpsc::channel::<()>();
        let serve = move || {
            let context = Context::thread_local();
            let (handle, busy) = (context.handle(), AtomicBool::new(true));
            thread::scope(|scope| {
                let (handle, busy) = (&handle, &busy);
                // Z3 forgets an interruption between commands, so it is repeated until the worker has stopped.
                scope.spawn(move || {
                    let _ = given_up.recv();
                    while busy.load(Ordering::Acquire) {
                        handle.interrupt();
                        thread::sleep(POLL);
                    }
                });
                let _ = inbox.iter().try_for_each(|commands| outbox.send(evaluate(&context, &commands)));
                busy.store(false, Ordering::Release);
            });
        };
        let builder = thread::Builder::new().name("z3".into()).stack_size(STACK_BYTES);
        builder.spawn(serve).map_err(|error| format!("cannot start a thread for Z3: {error}"))?;
        Ok(Worker { requests, replies, _wanted })
    }
}

/// The output of some commands. Errors appear in it.
fn evaluate(context: &Context, commands: &CStr) -> String {
    // SAFETY: the context is live, and the result is null or a C string that is copied before the next call.
    unsafe {
        let output = z3_sys::Z3_eval_smtlib2_string(context.get_z3_context(), commands.as_ptr());
        if output.is_null() { String::new() } else { CStr::from_ptr(output).to_string_lossy().into_owned() }
    }
}
