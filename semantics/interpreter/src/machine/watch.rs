//! The promises that relate several instructions of one call: scopes, parallel loops and invariant groups.

use super::{Host, Machine};
use crate::outcome::{Step, Stop, defined};
use crate::program::code::{Access, Code};
use crate::value::{Site, Value};

/// What an access with `!invariant.group` has found or left.
pub(super) struct Member {
    /// The register of the pointer, if it is no constant, its address, and the size of the access.
    group: (Option<u32>, u64, u64),
    bits: u64,
    site: Site,
}

impl Machine<'_> {
    /// Comes before each instruction of a function that has such promises.
    #[inline(never)]
    pub(super) fn watch(&mut self, code: &Code, at: usize) {
        let (instr, time) = (&code.instrs[at], self.memory.tick());
        self.memory.scopes.begin_instruction(instr.scopes.as_ref(), instr.site, time);
        self.memory.scopes.count_trips(&code.parallel_loops, at as u32, time);
        if let Some(notes) = self.frames.last_mut().and_then(|frame| frame.notes.as_mut()) {
            notes.members.retain(|member| member.group.0 != Some(instr.result));
        }
    }

    /// A load, or a store if there is a value among `args`.
    pub(super) fn access_in_group(
        &mut self,
        access: &Access,
        root: Option<u32>,
        args: &[Value],
        host: &mut dyn Host,
    ) -> Step<Value> {
        let pointer = defined(&args[0], "accesses")?;
        let value = match args.get(1) {
            Some(value) => self.store_as(access, pointer, value, host).map(|()| value.clone())?,
            None => self.load_as(access, pointer, host)?,
        };
        if let (Some(frame), Some(bits)) = (self.frames.last_mut(), value.as_u64()) {
            let (members, group) =
                (&mut frame.notes.get_or_insert_default().members, (root, pointer.bits, access.shape.size));
            match members.iter().find(|member| member.group == group) {
                Some(first) if first.bits != bits => {
                    let stop = Stop::undefined("has another value than an earlier access of its `!invariant.group`");
                    return Err(stop.beside(first.site, "this is the earlier access"));
                }
                Some(_) => {}
                None => members.push(Member { group, bits, site: self.site }),
            }
        }
        Ok(if args.len() == 1 { value } else { Value::ZERO })
    }
}
