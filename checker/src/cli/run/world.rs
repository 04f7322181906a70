//! The world of `tv run`, beyond the library. It records the events, and answers zero where the module leaves it open.

use itertools::Itertools;
use tv_interpreter::{Closed, Contents, Host, Invocation, Machine, Remark, Step, Stop, Value, Volatile};
use tv_parser::ir::Type;

use crate::report::global_name;

/// What a call does if its function has no body and is not in the library.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unknown {
    ReturnsZero,
    Stops,
}

pub(super) struct World {
    unknown: Unknown,
    /// How many events are recorded.
    room: usize,
    pub events: Vec<String>,
    /// The first call that was answered with zero.
    pub guess: Option<Remark>,
    /// The function whose call has ended the run.
    pub never_returned: Option<String>,
}

impl World {
    pub fn new(unknown: Unknown, room: usize) -> World {
        World { unknown, room, events: Vec::new(), guess: None, never_returned: None }
    }

    fn record(&mut self, event: impl FnOnce() -> String) {
        if self.events.len() < self.room {
            self.events.push(event());
        }
    }
}

impl Host for World {
    fn call(&mut self, machine: &mut Machine, call: &Invocation) -> Step<Value> {
        if self.unknown == Unknown::Stops {
            return Closed.call(machine, call);
        }
        if call.is_noreturn {
            self.never_returned = Some(global_name(call.name));
            return Err(Stop::exit(0));
        }
        let guess = || format!("`{}` has no body, and is taken to return zero", global_name(call.name));
        self.guess.get_or_insert_with(|| machine.here(guess()));
        // A call that may have an effect keeps a loop from being endless; one that may not just has none.
        let _ = machine.write_own_state();
        call.args.iter().for_each(|arg| machine.zero_undef(arg));
        match call.result_object {
            Some((size, align)) => machine.allocate(&"the result of a call".into(), size, align, Contents::Zero),
            None => machine.zero(call.result),
        }
    }

    fn before_call(&mut self, machine: &Machine, call: &Invocation) {
        let args = || call.args.iter().zip(call.types).map(|(arg, ty)| machine.show(arg, ty)).join(", ");
        self.record(|| format!("call to `{}` ({})", global_name(call.name), args()));
    }

    fn volatile(&mut self, machine: &mut Machine, access: &Volatile) -> Step<()> {
        self.record(|| {
            let verb = if access.stored.is_some() { "store" } else { "load" };
            let what = access.ty.map_or_else(|| format!("{} bytes", access.size), Type::to_string);
            let stored = access.stored.zip(access.ty).map(|(value, ty)| format!(", {}", machine.show(value, ty)));
            let pointer = machine.show(access.pointer, &Type::Ptr(0));
            format!("volatile {verb} of {what} ({pointer}{})", stored.unwrap_or_default())
        });
        Ok(())
    }

    /// Zero would not do for an object of a library, such as `std::cout`.
    fn first_read(&mut self, machine: &mut Machine, pointer: &Value, ty: &Type) -> Step<Value> {
        match machine.locate(pointer).map(|location| location.name) {
            Some(name) if self.unknown == Unknown::Stops || name.starts_with("@_ZSt") => {
                Err(Stop::unsupported(format!("a read of `{name}`, which has no definition")))
            }
            _ => machine.zero(ty),
        }
    }

    fn kept_pointers(&self) -> Option<Vec<Value>> {
        Some(Vec::new())
    }
}
