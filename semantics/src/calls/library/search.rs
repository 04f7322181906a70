//! The functions of `<string.h>` that measure, search and compare.

use tv_term::Term;

use super::scan::Walk;
use super::{Library, Site};
use crate::memory::access::{Pointer, Use};
use crate::step::{Choice, Result, Step};
use crate::value::{Scalar, Value};
use crate::world::read::Want;

/// The most bytes that `memrchr` is followed through.
const MAX_BACKWARDS: u64 = 256;

impl Library<'_, '_, '_> {
    /// `None` for another function, or for arguments of which too little is known.
    pub(super) fn search(&mut self, site: Site) -> Result<Option<Value>> {
        let t = self.run.t;
        if site.name.starts_with("frexp") || site.name.starts_with("modf") {
            return Ok(None);
        }
        let (start, nul) = (self.pointer_at(site, 0)?, t.zero(8));
        let value = match site.name {
            "strlen" | "strnlen" | "__strlen_chk" => {
                let limit = (site.name == "strnlen").then(|| self.run.length(site.arg(1)));
                let length = self.string_length(start, limit)?;
                self.check_room(site, t.add(length, self.size(1)));
                self.integer_result(site, length)
            }
            "strchr" => {
                let wanted = self.character(site.arg(1), Term::TRUE);
                self.find_in_string(site, start, &[wanted])?
            }
            "memchr" => {
                let limit = self.run.length(site.arg(2));
                let wanted = self.character(site.arg(1), t.not(t.is_zero(limit)));
                let end = self.find_any(start, &[wanted], Some(limit))?;
                self.found(site, start, end.index, end.found)?
            }
            "strrchr" | "memrchr" => return self.find_last(site, start),
            "strspn" | "strcspn" | "strpbrk" | "strstr" => return self.search_by_literal(site, start),
            "strcmp" | "strncmp" => {
                let limit = (site.name == "strncmp").then(|| self.run.length(site.arg(2)));
                let walk = Walk {
                    test: "strings differ",
                    parameters: &[],
                    pointers: &[start, self.pointer_at(site, 1)?],
                    limit,
                };
                let end = self.scan(walk, |bytes| t.or(t.ne(bytes[0], bytes[1]), t.eq(bytes[1], nul)))?;
                let difference = t.sub(t.zext(end.bytes[0], 32), t.zext(end.bytes[1], 32));
                self.ordering(site, Scalar::new(t.ite(end.found, difference, t.zero(32))))
            }
            "memcmp" | "bcmp" => {
                let (other, size) = (self.pointer_at(site, 1)?, self.run.length(site.arg(2)));
                let difference = self.compare_bytes([start, other], size)?;
                self.ordering(site, difference)
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    /// An `int` argument, converted to `unsigned char`.
    fn character(&mut self, argument: Scalar, when: Term) -> Term {
        let low = Scalar { bits: self.run.t.trunc(argument.bits, 8), ..argument };
        self.run.defined(low, when, "looks for a character that is").bits
    }

    /// The result of a comparison: any number with the sign of `difference`, and of `bcmp` any but zero.
    fn ordering(&mut self, site: Site, difference: Scalar) -> Value {
        let t = self.run.t;
        let mut bits = difference.bits;
        if t.as_u64(bits) != Some(0) {
            let wish = self.run.choice(Choice::Other, 32, bits);
            let same_sign = t.or(t.bool(site.name == "bcmp"), t.eq(t.is_negative(wish), t.is_negative(bits)));
            bits = t.ite(t.all([same_sign, t.not(t.is_zero(wish)), t.not(t.is_zero(bits))]), wish, bits);
            // C leaves the number open, but a library gives the same one again.
            if let Some(earlier) = self.made.orderings.insert(difference.bits, bits) {
                self.run.exceed_if(t.ne(earlier, bits), "whether a comparison gives the same number twice");
            }
        }
        Value::from_elem(Scalar { bits, ..difference }, 1)
    }

    /// A pointer to the byte at `index` where `hit` holds, and else null.
    fn found(&mut self, site: Site, start: Pointer, index: Term, hit: Term) -> Result<Value> {
        let null = self.run.zero_of(&site.inst.ty)?;
        let pointer = start.past(self.run.t, index).value;
        Ok(Value::from_elem(Scalar::select(self.run.t, hit, pointer, null), 1))
    }

    fn find_in_string(&mut self, site: Site, start: Pointer, wanted: &[Term]) -> Result<Value> {
        let t = self.run.t;
        let end = self.find_any(start, &[wanted, &[t.zero(8)]].concat(), None)?;
        self.found(site, start, end.index, t.any(wanted.iter().map(|&one| t.eq(end.bytes[0], one))))
    }

    fn find_last(&mut self, site: Site, start: Pointer) -> Result<Option<Value>> {
        let t = self.run.t;
        let size = if site.name == "memrchr" {
            self.run.length(site.arg(2))
        } else if t.as_u64(t.trunc(site.arg(1).bits, 8)) == Some(0) && site.arg(1).poison == Term::FALSE {
            return self.find_in_string(site, start, &[t.zero(8)]).map(Some);
        } else {
            let Some(text) = self.literal(start)? else { return Ok(None) };
            self.size(text.len() as u64 + 1)
        };
        let most = t.as_u64(size).or(self.object_size(start)?);
        let Some(most) = most.filter(|&most| most <= MAX_BACKWARDS) else { return Ok(None) };
        let any = t.not(t.is_zero(size));
        let (start, wanted) =
            (self.memory.access(self.run, start, size, Use::Read, any)?, self.character(site.arg(1), any));
        let (mut index, mut hit) = (self.size(0), Term::FALSE);
        for position in 0..most {
            let position = self.size(position);
            let (inside, byte) = (t.ult(position, size), self.memory.read_byte(self.run, start, position, Want::Bits)?);
            let here = t.and(inside, t.eq(self.run.defined(byte, inside, "reads a byte that is").bits, wanted));
            (index, hit) = (t.ite(here, position, index), t.or(here, hit));
        }
        self.found(site, start, index, hit).map(Some)
    }

    /// The functions whose second argument is a set of characters or a pattern, if that is a literal.
    fn search_by_literal(&mut self, site: Site, start: Pointer) -> Result<Option<Value>> {
        let t = self.run.t;
        let second = self.pointer_at(site, 1)?;
        let Some(pattern) = self.literal(second)? else {
            if site.name == "strstr" || self.literal(start)?.is_none_or(|text| !text.is_empty()) {
                return Ok(None);
            }
            // An empty string spans nothing and holds nothing.
            self.string_length(second, None)?;
            return match site.name {
                "strpbrk" => self.found(site, start, self.size(0), Term::FALSE).map(Some),
                _ => Ok(Some(self.integer_result(site, self.size(0)))),
            };
        };
        let set: Vec<Term> = pattern.iter().map(|&byte| t.int(8, byte.into())).collect();
        Ok(Some(match site.name {
            "strspn" => {
                let walk = Walk { test: "is none of", parameters: &set, pointers: &[start], limit: None };
                let end = self.scan(walk, |bytes| t.all(set.iter().map(|&one| t.ne(bytes[0], one))))?;
                self.integer_result(site, end.index)
            }
            "strcspn" => {
                let end = self.find_any(start, &[&set[..], &[t.zero(8)]].concat(), None)?;
                self.integer_result(site, end.index)
            }
            "strstr" if pattern.is_empty() => site.args[0].clone(),
            "strstr" if pattern.len() > 1 => {
                let Some(text) = self.literal(start)? else { return Ok(None) };
                let index = text.windows(pattern.len()).position(|window| window == pattern);
                self.found(site, start, self.size(index.unwrap_or(0) as u64), t.bool(index.is_some()))?
            }
            _ => self.find_in_string(site, start, &set)?,
        }))
    }
}
