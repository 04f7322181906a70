//! The functions of `<string.h>` that write, and their `_chk` forms, which end the program rather than overflow.

use tv_term::Term;

use super::{Library, Site};
use crate::access::Accesses;
use crate::event::{EventKind, Operation};
use crate::memory::access::Pointer;
use crate::step::Result;
use crate::value::{Scalar, Value};

impl Library<'_, '_, '_> {
    /// `None` for another function.
    pub(super) fn string_copy(&mut self, site: Site) -> Result<Option<Value>> {
        let t = self.run.t;
        let name = site.name.trim_start_matches("__").trim_end_matches("_chk");
        let (one, nul) = (self.size(1), Scalar::new(t.zero(8)));
        // How far past the first argument the result points.
        let distance = match name {
            "memcpy" | "mempcpy" | "memmove" | "bcopy" => {
                let (to, from) = if name == "bcopy" { (1, 0) } else { (0, 1) };
                let (to, from, size) =
                    (self.pointer_at(site, to)?, self.pointer_at(site, from)?, self.run.length(site.arg(2)));
                self.check_room(site, size);
                Accesses::new(self.run, self.memory).copy(to, from, size, matches!(name, "memmove" | "bcopy"))?;
                (name == "mempcpy").then_some(size)
            }
            "memset" | "bzero" => {
                let byte =
                    if name == "bzero" { nul } else { Scalar { bits: t.trunc(site.arg(1).bits, 8), ..site.arg(1) } };
                let (to, size) =
                    (self.pointer_at(site, 0)?, self.run.length(site.arg(if name == "bzero" { 1 } else { 2 })));
                self.check_room(site, size);
                Accesses::new(self.run, self.memory).fill(to, byte, size)?;
                None
            }
            "strcpy" | "stpcpy" | "strcat" => {
                let (to, from) = (self.pointer_at(site, 0)?, self.pointer_at(site, 1)?);
                let kept = if name == "strcat" { self.string_length(to, None)? } else { self.size(0) };
                let length = self.string_length(from, None)?;
                self.check_room(site, t.add(kept, t.add(length, one)));
                Accesses::new(self.run, self.memory).copy(to.past(t, kept), from, t.add(length, one), false)?;
                (name == "stpcpy").then_some(length)
            }
            "strncat" => {
                let (to, from, limit) =
                    (self.pointer_at(site, 0)?, self.pointer_at(site, 1)?, self.run.length(site.arg(2)));
                let (kept, length) = (self.string_length(to, None)?, self.string_length(from, Some(limit))?);
                self.check_room(site, t.add(kept, t.add(length, one)));
                self.copy_and_pad(to.past(t, kept), from, length, one)?;
                None
            }
            "strncpy" | "stpncpy" => {
                let (to, from, size) =
                    (self.pointer_at(site, 0)?, self.pointer_at(site, 1)?, self.run.length(site.arg(2)));
                self.check_room(site, size);
                let length = self.string_length(from, Some(size))?;
                self.copy_and_pad(to, from, length, t.sub(size, length))?;
                (name == "stpncpy").then_some(length)
            }
            "strlcpy" => {
                let (to, from, room) =
                    (self.pointer_at(site, 0)?, self.pointer_at(site, 1)?, self.run.length(site.arg(2)));
                let length = self.string_length(from, None)?;
                self.copy_within(to, room, from, length)?;
                return Ok(Some(self.integer_result(site, length)));
            }
            _ => return Ok(None),
        };
        if site.inst.result.is_none() {
            return Ok(Some(Value::new()));
        }
        let start = self.pointer_at(site, 0)?;
        Ok(Some(Value::from_elem(distance.map_or(start, |distance| start.past(t, distance)).value, 1)))
    }

    /// Copies `length` bytes, and follows them with `zeros` zeros.
    fn copy_and_pad(&mut self, to: Pointer, from: Pointer, length: Term, zeros: Term) -> Result<()> {
        Accesses::new(self.run, self.memory).copy(to, from, length, false)?;
        let t = self.run.t;
        Accesses::new(self.run, self.memory).fill(to.past(t, length), Scalar::new(t.zero(8)), zeros)
    }

    /// Copies as much of `length` bytes as leaves room for a terminator, and adds that.
    pub(super) fn copy_within(&mut self, to: Pointer, room: Term, from: Pointer, length: Term) -> Result<()> {
        let t = self.run.t;
        let terminator = t.zext(t.not(t.is_zero(room)), t.width(room));
        self.copy_and_pad(to, from, t.ite(t.ult(length, room), length, t.sub(room, terminator)), terminator)
    }

    /// In a `_chk` function, ends the program if the last argument is less than `needed`.
    pub(super) fn check_room(&mut self, site: Site, needed: Term) {
        if !site.name.ends_with("_chk") {
            return;
        }
        let t = self.run.t;
        let last = site.arg(site.args.len() - 1);
        // All ones, of whatever width, means that the size is unknown.
        let (room, is_known) =
            (self.run.length(last), t.ne(self.run.w.first_member(last).bits, t.ones(t.width(last.bits))));
        let overflows = t.and(is_known, t.ugt(needed, room));
        let going_on = self.run.narrowed(self.run.state.clone(), t.not(overflows));
        self.run.narrow(overflows);
        self.run.emit(
            EventKind::Volatile,
            Operation::Named("report of a buffer overflow".into()),
            Vec::new(),
            Vec::new(),
            Term::TRUE,
        );
        self.run.stall(Term::TRUE, "finds its buffer too small", true);
        self.run.state = going_on;
    }
}
