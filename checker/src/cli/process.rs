//! Runs other programs, none of which outlives `tv`.
//!
//! Each is started in a process group of its own, so that what a wrapper script starts ends with the script.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::interrupt;

/// The groups that have not been ended, each by its first process.
static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A program with all that it starts. They end when this is dropped.
pub(super) struct Running(Child);

pub(super) struct Finished {
    /// `None` if the program was killed: at the time limit, or because the user has interrupted.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` with `input` on its standard input, and collects what it writes.
pub(super) fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> io::Result<Finished> {
    let deadline = Instant::now() + limit;
    let mut process = spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (stdin, stdout, stderr) = process.pipes();
    // The threads are not joined: a grandchild that has left the group may hold a pipe open.
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let (stdout, stderr) = (collect(stdout), collect(stderr));

    let (stdout, stderr) = (receive(&stdout, deadline), receive(&stderr, deadline));
    let status = process.wait(deadline)?.filter(|_| stdout.is_some());
    Ok(Finished { status, stdout: stdout.unwrap_or_default(), stderr: stderr.unwrap_or_default() })
}

/// The next message; `None` once the sender has gone, the deadline has passed, or the user has interrupted.
pub(super) fn receive<T>(receiver: &Receiver<T>, deadline: Instant) -> Option<T> {
    loop {
        match receiver.recv_timeout(patience(deadline)?) {
            Err(RecvTimeoutError::Timeout) => {}
            result => return result.ok(),
        }
    }
}

pub(super) fn spawn(command: &mut Command) -> io::Result<Running> {
    interrupt::watch();
    let mut groups = groups();
    let child = command.process_group(0).spawn()?;
    groups.push(child.id());
    Ok(Running(child))
}

/// Ends every program that is still running. The caller is about to end too, so no other may start from now on.
pub(super) fn end_all() {
    let groups = groups();
    groups.iter().for_each(|&group| kill(group));
    for &group in groups.iter() {
        // SAFETY: the status may be null.
        unsafe { libc::waitpid(group as libc::pid_t, std::ptr::null_mut(), 0) };
    }
    std::mem::forget(groups);
}

fn groups() -> MutexGuard<'static, Vec<u32>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill(group: u32) {
    // SAFETY: `killpg` has no preconditions.
    unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
}

impl Running {
    pub fn pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.0.stdin.take(), self.0.stdout.take(), self.0.stderr.take())
    }

    /// How the program ends; `None` if it had to be killed, at the deadline or because the user has interrupted.
    pub fn wait(&mut self, deadline: Instant) -> io::Result<Option<ExitStatus>> {
        let mut pause = Duration::from_micros(50);
        loop {
            let status = self.0.try_wait()?;
            let Some(patience) = patience(deadline).filter(|_| status.is_none()) else {
                self.end();
                return Ok(status);
            };
            pause = patience.min(pause * 2);
            std::thread::sleep(pause);
        }
    }

    fn end(&mut self) {
        let mut groups = groups();
        if let Some(at) = groups.iter().position(|&group| group == self.0.id()) {
            kill(groups.swap_remove(at));
            drop(groups);
            let _ = self.0.wait();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

/// How long to wait before looking up again, if at all.
fn patience(deadline: Instant) -> Option<Duration> {
    let left = deadline.checked_duration_since(Instant::now()).filter(|_| !interrupt::requested());
    left.map(|left| left.min(Duration::from_millis(50)))
}

/// All that comes through a pipe, once it has closed.
pub(super) fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

/// `crashed (signal 11)` or `failed (exit status 1)`.
pub(super) fn describe(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => format!("crashed (signal {signal})"),
        None => format!("failed (exit status {})", status.code().unwrap_or_default()),
    }
}
