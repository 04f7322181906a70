//! What `captures` and `initializes` say of the pointers that are based on a parameter.

use tv_parser::ir::AttributeArg;
use tv_term::{Bias, Term};

use crate::annotations::effects::{Arg, Effects, May};
use crate::promise::{Breach, Promise};
use crate::run::Run;
use crate::run::activation::Parameter;
use crate::value::Scalar;

/// The longest range of `initializes` that is looked at byte by byte.
pub(crate) const MAX_INITIALISED: u64 = 512;

impl Run<'_, '_> {
    /// Some components of a pointer are captured, otherwise than by returning it.
    pub fn capture(&mut self, pointer: Term, components: Arg, when: Term) {
        for basis in self.all_bases(pointer) {
            let (activation, when) = (&self.activations[basis.level], self.t.and(when, basis.when));
            if activation.limits_on(basis.index).intersects(components) {
                self.breach(basis.level, Breach::Captured(basis.index), when, None);
            } else if (components - activation.effects.arg(basis.index)).intersects(Arg::KEEP) {
                self.omit_if(when, "a parameter that must not be captured, and may be here");
            }
        }
    }

    /// A pointer is stored or given away, so that others may use it unseen.
    pub fn keep(&mut self, pointer: Term, when: Term) {
        self.keep_from(0, pointer, when);
    }

    /// An unknown callee may give a pointer back. Only the tags of the function that is being checked come back with it.
    pub fn lend(&mut self, pointer: Term) {
        self.keep_from(1, pointer, Term::TRUE);
    }

    fn keep_from(&mut self, level: usize, pointer: Term, when: Term) {
        for basis in self.all_bases(pointer).into_iter().filter(|basis| basis.level >= level) {
            self.activations[basis.level].has_lost_tags |= basis.level > 0;
            let limits = self.activations[basis.level].limits_on(basis.index) - Arg::ALIAS;
            let param = self.parameter(basis);
            let dies = param.has_new("dead_on_return") || param.has_new("dead_on_unwind");
            let unsure = match param.has_new("initializes") {
                _ if dies || !limits.is_empty() => Term::TRUE,
                true => self.is_left_uninitialised(basis.level, basis.position),
                false => Term::FALSE,
            };
            self.breach(basis.level, Breach::Kept(basis.index), self.t.all([when, basis.when, unsure]), None);
        }
    }

    /// Whether a read through `pointer` takes bytes that were to be initialised through it first.
    pub fn uninitialised(&mut self, pointer: Term, address: Term, size: u32) -> Term {
        let t = self.t;
        let each = self.all_bases(pointer).into_iter().map(|basis| {
            let bytes = (0..size).map(|index| t.add(address, t.int(t.width(address), index.into())));
            t.and(basis.when, t.any(bytes.map(|byte| self.awaits_write(self.parameter(basis), byte))))
        });
        t.any(each)
    }

    /// Whether a parameter `initializes` a byte, and it has not been written through it.
    pub fn awaits_write(&self, param: &Parameter, byte: Term) -> Term {
        let (t, Some(AttributeArg::Intervals(intervals))) = (self.t, param.attrs.get("initializes")) else {
            return Term::FALSE;
        };
        let (base, width) = (self.w.flat(param.space, param.pointer.bits), t.width(byte));
        let within = |start, size| t.ult(t.sub(byte, start), size);
        let listed = intervals
            .iter()
            .map(|&(low, high)| within(t.add(base, t.signed(width, low)), t.signed(width, high.wrapping_sub(low))));
        let listed = t.any(listed);
        if listed == Term::FALSE {
            return listed;
        }
        let written = param.writes.iter().map(|write| {
            let covers = if write.by_call.is_some() { Term::TRUE } else { within(write.address, write.size) };
            if covers == Term::FALSE { covers } else { t.and(self.given_guard(write.when), covers) }
        });
        t.and(listed, t.not(t.any(written)))
    }

    pub fn is_left_uninitialised(&self, level: usize, position: usize) -> Term {
        let (t, param) = (self.t, &self.activations[level].params[position]);
        let Some(AttributeArg::Intervals(intervals)) = param.attrs.get("initializes") else { return Term::FALSE };
        let base = self.w.flat(param.space, param.pointer.bits);
        let left = intervals.iter().map(|&(low, high)| match high.abs_diff(low) {
            ..=MAX_INITIALISED => {
                t.any((low..high).map(|at| self.awaits_write(param, t.add(base, t.signed(t.width(base), at)))))
            }
            _ => Term::TRUE,
        });
        t.any(left)
    }

    /// The call with this key may write through a pointer. From then on its parameter counts as initialised. That is
    /// another promise if the call itself `initializes` the argument, since it then writes even if its callee does not.
    pub fn leave_to_callee(&mut self, pointer: Term, key: Term, effects: &Effects, initializes: bool) {
        for basis in self.all_bases(pointer) {
            let is_left = self.is_left_uninitialised(basis.level, basis.position);
            if is_left != Term::FALSE {
                // Without another pointer the callee cannot see the old bytes, and they are undef unless it writes them.
                let is_hidden = !effects.allows(May::READ_OTHER) || self.parameter(basis).attrs.has("noalias");
                self.omit_if(
                    self.t.all([basis.when, is_left, self.t.bool(is_hidden)]),
                    Promise::FirstWrite.to_string(),
                );
                let probe = self.w.probe("initialised", self.env.address_bits(), Bias::Address);
                let left = self.t.and(basis.when, self.awaits_write(self.parameter(basis), probe));
                self.rely(left, Promise::FirstWrite, &[key, probe, self.t.int(1, initializes.into())]);
            }
        }
    }

    /// In a concrete run, the bytes that the current function was to initialise and has not, by the parameter's pointer and
    /// address space. `None` if they are not known.
    pub fn left_uninitialised(&self) -> Option<Vec<(Scalar, u32, i64)>> {
        let (t, mut left) = (self.t, Vec::new());
        for param in &self.activations[self.level()].params {
            let Some(AttributeArg::Intervals(intervals)) = param.attrs.get("initializes") else { continue };
            let base = self.w.flat(param.space, param.pointer.bits);
            for &(low, high) in intervals {
                for offset in Some(low..high).filter(|_| high.abs_diff(low) <= 16 * MAX_INITIALISED)? {
                    let awaits = t.as_u64(self.awaits_write(param, t.add(base, t.signed(t.width(base), offset))))?;
                    left.extend((awaits == 1).then_some((param.pointer, param.space, offset)));
                }
            }
        }
        Some(left)
    }

    /// Called as the current function returns. Bytes that it was to initialise and has not become undef.
    pub fn check_initialised(&mut self) {
        let level = self.level();
        for position in 0..self.activations[level].params.len() {
            let any = self.is_left_uninitialised(level, position);
            if any != Term::FALSE {
                let (param, probe) = (
                    &self.activations[level].params[position],
                    self.w.probe("initialised", self.env.address_bits(), Bias::Address),
                );
                let (left, promise) =
                    (self.awaits_write(param, probe), self.attributes_hold(level, Breach::Uninitialised(param.index)));
                self.approximate_if(any, promise.to_string());
                self.rely(left, promise, &[probe, self.state.clock]);
            }
        }
    }
}
