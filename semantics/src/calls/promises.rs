//! What a call's attributes and metadata promise of an unknown callee, where its answers cannot show the breach.

use tv_parser::ir::{Call, Inst, Type, Value as Written};
use tv_term::Term;

use super::{Callee, Calls};
use crate::annotations::calls::{
    argument_attribute, attribute, is_tail, keeps_for_reading, parameter_with, without_attributes,
};
use crate::annotations::effects::{Effects, arg, may};
use crate::step::Result;
use crate::value::Value;
use crate::world::pair::Side;
use crate::world::tags::AliasId;

/// Function attributes whose breach no answer shows, each with the effect without which it says nothing new.
const UNSHOWN: [(&str, Option<u16>); 5] = [
    ("nocallback", Some(may::CALL_BACK)),
    ("norecurse", Some(may::CALL_BACK)),
    ("mustprogress", Some(may::STALL)),
    ("speculatable", None),
    ("nocreateundeforpoison", None),
];

impl Calls<'_, '_, '_> {
    pub(crate) fn make_promises(&mut self, inst: &Inst, call: &Call, callee: Callee, args: &[Value]) -> Result<()> {
        let address: Vec<Term> = callee.address.iter().map(|address| address.bits).collect();
        let pointers = args.iter().flatten().filter(|scalar| scalar.provenance != Term::FALSE);
        let pointers = pointers.map(|&pointer| self.run.w.first_member(pointer).bits);
        // What is said of one call is not said of another with other pointers.
        let this_call: Vec<Term> = address.iter().copied().chain(pointers).collect();
        // A body answers for its own attributes when it is checked. A declaration has only the source's to go by.
        let trusted = callee.function.map(|function| match function.is_declaration() && !address.is_empty() {
            true => self.run.pair.function(Side::Src, &function.name).unwrap_or(function),
            false => function,
        });
        for (name, ruled_out) in UNSHOWN {
            if attribute(call, callee.function, name).is_some()
                && !trusted.is_some_and(|function| function.attrs.has(name))
                && ruled_out.is_none_or(|effect| Effects::of_call(&without_attributes(call), trusted).allows(effect))
            {
                self.run.promise(Term::TRUE, format!("`{name}` on a call or its callee"), &this_call);
            }
        }
        if !address.is_empty() && (callee.function.is_none() || self.run.side == Side::Src) {
            let fixed = call.ty.varargs.then_some(call.ty.params.len());
            let kind = fixed.map_or("only fixed".into(), |count| format!("{count} fixed"));
            self.run.promise(Term::TRUE, format!("a callee with {kind} parameters"), &address);
        }
        for (index, value) in args.iter().enumerate().filter(|(index, _)| matches!(call.args[*index].ty, Type::Ptr(_)))
        {
            let attribute = |name| argument_attribute(call, callee.function, index, name);
            for name in ["writable", "dead_on_unwind"].into_iter().filter(|name| attribute(name).is_some()) {
                self.run.promise(Term::TRUE, format!("`{name}` on argument {}", index + 1), &this_call);
            }
            if attribute("dead_on_return").is_some() {
                self.run.claim(Term::TRUE, format!("`dead_on_return` on argument {}", index + 1), &this_call);
            }
            if call.arg_attrs.get(index).is_some_and(|attrs| keeps_for_reading(attrs.get("captures"))) {
                self.run.promise(Term::TRUE, format!("`read_provenance` on argument {}", index + 1), &this_call);
            }
            if attribute("captures").is_none() {
                let pointer = self.run.w.first_member(value[0]).provenance;
                let is_kept = Effects::of_call(call, callee.function).arg(index) & arg::KEEP != 0;
                self.run.check_kept_for_writing(pointer, self.run.t.bool(is_kept));
            }
        }
        self.promise_of_operands(call, callee, &this_call);
        let tags = self.memory.alias_of(self.run, inst)?;
        self.memory.alias.of_calls.extend(Some(tags).filter(|&tags| tags != AliasId::NONE));
        for promise in self.run.w.memory.tags.promises(tags) {
            self.run.claim(Term::TRUE, format!("{promise} on a call"), &this_call);
        }
        Ok(())
    }

    fn promise_of_operands(&mut self, call: &Call, callee: Callee, this_call: &[Term]) {
        let is_declared = parameter_with(&without_attributes(call), callee.function, "allocalign").is_some();
        if !is_declared && call.arg_attrs.iter().any(|attrs| attrs.has("allocalign")) {
            self.run.promise(Term::TRUE, "`allocalign` on an argument", this_call);
        }
        if self.memory.shows_varargs && is_tail(call) {
            self.run.promise(Term::TRUE, "a tail call that can reach the variable arguments", this_call);
        }
        if let Written::Asm(asm) = &call.callee.value
            && asm.constraints.split(|&byte| byte == b',').any(|constraint| matches!(constraint, b"i" | b"n"))
        {
            for index in (0..call.args.len()).filter(|&index| call.args[index].as_local().is_some()) {
                let text = String::from_utf8_lossy(&asm.text);
                self.run.promise(
                    Term::TRUE,
                    format!("operand {} of `{text}`, which may have to be constant", index + 1),
                    &[],
                );
            }
        }
    }
}
