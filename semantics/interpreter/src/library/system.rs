//! The state of the process: `errno`, the clock and `rand`. It is the same in every run.

use std::collections::VecDeque;

use tv_parser::ir::Type;

use super::files::{Stream, emit};
use super::{Builtin, Call, int};
use crate::memory::TypeTagId;
use crate::outcome::{Step, defined};
use crate::value::{Value, mask};

pub(super) const NO_SUCH_FILE: u64 = 2;
pub(super) const OUT_OF_RANGE: u64 = 34;
const ERRNO: &str = "errno";
/// In nanoseconds. The clock moves on by a millisecond whenever it is read.
const SECOND: u64 = 1_000_000_000;
const TICK: u64 = SECOND / 1000;

#[derive(Default)]
pub(super) struct System {
    /// Until the program asks for its address.
    errno: u64,
    now: u64,
    /// The last 31 numbers; empty before the first.
    random: VecDeque<u32>,
}

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "__errno_location" => ("", errno),
        "strerror" => ("i", |c| {
            let text = message(c.unsigned(0)?);
            let object = c.library.object(c.machine, text, text.len() as u64 + 1)?;
            let bytes = text.bytes().map(|byte| Value::int(byte.into())).collect();
            c.machine.preset(&object, &Type::array(Type::Int(8), text.len() as u64), &bytes).and(Ok(object))
        }),
        "perror" => ("p", |c| {
            let (subject, errno) = (if c.unsigned(0)? == 0 { Vec::new() } else { c.string(0)? }, errno(c)?);
            let number = defined(&c.machine.load(&errno, &Type::Int(32), TypeTagId::NONE)?, "finds that `errno` is")?;
            let colon: &[u8] = if subject.is_empty() { b"" } else { b": " };
            emit(c, Stream::Error, &[&subject, colon, message(number.bits).as_bytes(), b"\n"].concat())
        }),
        "getenv" => ("p", |c| c.string(0).and(int(0))),
        // There is one thread.
        "pthread_mutex_lock" | "pthread_mutex_unlock" => ("p", |c| c.machine.write_own_state().and(int(0))),

        "clock" => ("", |c| int(now(c)? / 1000)),
        "time" => ("p", |c| {
            let seconds = now(c)? / SECOND;
            if c.unsigned(0)? != 0 {
                store_longs(c, 0, &[seconds])?;
            }
            int(seconds)
        }),
        "clock_gettime" => ("ip", |c| now(c).and_then(|now| store_longs(c, 1, &[now / SECOND, now % SECOND]))),
        "gettimeofday" => ("p", |c| now(c).and_then(|now| store_longs(c, 0, &[now / SECOND, now % SECOND / 1000]))),
        "_ZNSt6chrono3_V212steady_clock3nowEv" | "_ZNSt6chrono3_V212system_clock3nowEv" => ("", |c| int(now(c)?)),

        "srand" | "srandom" => ("i", |c| {
            c.library.system.seed(c.unsigned(0)? as u32);
            c.machine.write_own_state().and(int(0))
        }),
        "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
        | "_ZNSt13random_device7_M_finiEv" => ("", |_| int(0)),
        "rand" | "random" | "_ZNSt13random_device9_M_getvalEv" => {
            ("", |c| c.machine.write_own_state().and(int(c.library.system.next_random() >> 1)))
        }
        _ => return None,
    })
}

fn errno(c: &mut Call) -> Step<Value> {
    let is_new = !c.library.objects.contains_key(ERRNO);
    let object = c.library.object(c.machine, ERRNO, 4)?;
    if is_new {
        c.machine.memory.allocation_mut(object.scalar()).into_iter().for_each(|errno| errno.is_errno = true);
        set_errno(c, c.library.system.errno)?;
    }
    Ok(object)
}

pub(super) fn set_errno(c: &mut Call, number: u64) -> Step<()> {
    c.library.system.errno = number;
    let Some(object) = c.library.objects.get(ERRNO) else { return Ok(()) };
    c.machine.preset(object, &Type::Int(32), &Value::int(number)).map(drop)
}

fn message(errno: u64) -> &'static str {
    match errno {
        0 => "Success",
        NO_SUCH_FILE => "No such file or directory",
        12 => "Cannot allocate memory",
        13 => "Permission denied",
        22 => "Invalid argument",
        33 => "Numerical argument out of domain",
        OUT_OF_RANGE => "Numerical result out of range",
        _ => "Unknown error",
    }
}

fn now(c: &mut Call) -> Step<u64> {
    c.library.system.now += TICK;
    c.machine.write_own_state().and(Ok(c.library.system.now))
}

fn store_longs(c: &mut Call, index: usize, numbers: &[u64]) -> Step<Value> {
    let width = c.long();
    for (offset, number) in (0..).step_by(width.div_ceil(8) as usize).zip(numbers) {
        c.store(&c.arg(index).offset(offset), &Type::Int(width), &Value::int(number & mask(width)))?;
    }
    int(0)
}

/// The additive generator that glibc has, so that a program takes the same path as it does there.
impl System {
    fn seed(&mut self, seed: u32) {
        let next = |&last: &i64| Some((last * 16_807).rem_euclid(i32::MAX.into()));
        self.random =
            std::iter::successors(Some(i64::from(seed.max(1) as i32)), next).take(31).map(|n| n as u32).collect();
        self.random.rotate_left(3);
        for _ in 0..310 {
            self.next_random();
        }
    }

    fn next_random(&mut self) -> u32 {
        if self.random.is_empty() {
            self.seed(1);
        }
        self.random[0] = self.random[0].wrapping_add(self.random[28]);
        self.random.rotate_left(1);
        self.random[30]
    }
}
