//! Runs another program to its end, or to a time limit.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::interrupt;

pub(super) struct Finished {
    /// `None` if the program was killed: at the time limit, or because the user has interrupted.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` with `input` on its standard input, and collects what it writes.
pub(super) fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> io::Result<Finished> {
    let deadline = Instant::now() + limit;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    // The threads are not joined: a grandchild may hold a pipe open long after the child is killed.
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let (stdout, stderr) = (collect(stdout), collect(stderr));

    let (stdout, stderr) = (receive(&stdout, deadline), receive(&stderr, deadline));
    let status = wait(&mut child, deadline)?.filter(|_| stdout.is_some());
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

/// How the child ends; `None` if it had to be killed, at the deadline or because the user has interrupted.
pub(super) fn wait(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let mut pause = Duration::from_micros(50);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        let Some(patience) = patience(deadline) else {
            return child.kill().and_then(|()| child.wait()).map(|_| None);
        };
        pause = patience.min(pause * 2);
        std::thread::sleep(pause);
    }
}

/// How long to wait before looking up again, if at all.
fn patience(deadline: Instant) -> Option<Duration> {
    let left = deadline.checked_duration_since(Instant::now()).filter(|_| !interrupt::requested());
    left.map(|left| left.min(Duration::from_millis(50)))
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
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
