//! The annotations of a call that no run gives a meaning to, as promises.

use tv_parser::ir::{Attribute, AttributeArg, Attributes, Call, Inst};
use tv_term::Term;

use crate::access::Accesses;
use crate::annotations::allocators::Allocator;
use crate::annotations::attributes::{check_supported, is_set};
use crate::annotations::calls::{Binding, is, is_tail};
use crate::annotations::library::Prototype;
use crate::annotations::table::{Check, Class, Position, Row};
use crate::calls::{Callee, Calls};
use crate::promise::{Breach, Promise, Standing};
use crate::step::Result;
use crate::world::lanes::targets::communicates;

impl Calls<'_, '_, '_> {
    /// Makes the promises of the attributes that have no meaning in a run.
    pub(crate) fn note_annotations(&mut self, inst: &Inst, call: &Call, callee: Callee) -> Result<()> {
        check_supported(Position::Function, &call.attrs)?;
        // LLVM knows what the library's functions are, and says so in attributes.
        let is_library = callee
            .function
            .is_some_and(|own| Allocator::standard(call, Some(own)).is_some() || Prototype::of(call, own).is_some());
        let is_compared = |position, row: &Row| match (row.check, row.class) {
            (Check::Site | Check::AtCalls, Class::Guarantee) => position == Position::Value,
            (Check::AtCalls, Class::Effect) => !is_library,
            (check, _) => matches!(check, Check::Site | Check::AtCalls),
        };
        for (place, position, attribute) in placed(&call.attrs, &call.ret_attrs, call.arg_attrs.iter()) {
            let row = Row::of_attribute(position, attribute);
            if is_compared(position, row) && (row.class != Class::Effect || is_set(attribute)) {
                self.note_attribute(inst, row, attribute, place)?;
            }
        }
        let Some((own, known)) = callee.function.zip(callee.known) else { return Ok(()) };
        check_supported(Position::Function, &own.attrs)?;
        if std::ptr::eq(own, known) {
            return Ok(());
        }
        let [own, known] =
            [own, known].map(|one| placed(&one.attrs, &one.ret_attrs, one.params.iter().map(|param| &param.attrs)));
        for &(place, position, attribute) in own.iter().filter(|one| !known.contains(one)) {
            let row = Row::of_attribute(position, attribute);
            if row.class == Class::Effect && is_compared(position, row) && is_set(attribute) {
                self.note_attribute(inst, row, attribute, place)?;
            }
        }
        Ok(())
    }

    fn note_attribute(&mut self, inst: &Inst, row: &Row, attribute: &Attribute, place: usize) -> Result<()> {
        let text = match place {
            0 => attribute.to_string(),
            1 => format!("{attribute} on the result"),
            _ => format!("{attribute} on argument {}", place - 1),
        };
        if !matches!(attribute.arg, AttributeArg::String(_))
            && row.class != Class::Guarantee
            && row.check == Check::Site
        {
            self.run.omit_if(Term::TRUE, format!("`{text}`"));
        }
        Accesses::new(self.run, self.memory).note_annotation(inst, row, text)
    }

    /// Notes what a call does not demand of the machine code, where another call might.
    pub(crate) fn note_bindings(&mut self, call: &Call, callee: Callee) -> Result<()> {
        let (t, name) = (self.run.t, call.callee_name().unwrap_or_default());
        let is_transfer = is(name, "memcpy") || is(name, "memset");
        let own = if self.run.env.focus.bindings.is_empty() { Vec::new() } else { Binding::of(call) };
        for binding in self.run.env.focus.bindings.iter().filter(|binding| !own.contains(binding)) {
            let applies = if *binding == Binding::Inline { is_transfer } else { callee.address.is_some() };
            if applies {
                let what = callee.address.map_or_else(|| Ok(self.memory.operand(self.run, &call.args[0])?[0]), Ok)?;
                let subject = [self.run.w.first_member(what).bits, self.run.state.clock];
                let standing =
                    if *binding == Binding::NoTail && !is_tail(call) { Standing::Granted } else { Standing::Relied };
                self.run.promise(standing, Term::TRUE, Promise::Unbound(binding.clone()), &subject);
            }
        }
        let [own, known] =
            [self.run.subject.unit, self.run.env.declared].map(|unit| unit.function.attrs.has("convergent"));
        let is_lost = known && !own && communicates(self.run.env, self.run.module, call);
        self.run.breach(0, Breach::Convergence, t.bool(is_lost), None);
        Ok(())
    }
}

/// The attributes of a call or a function, each with its place: 0 for the whole, 1 for the result, and then the arguments.
fn placed<'a>(
    own: &'a Attributes,
    result: &'a Attributes,
    args: impl Iterator<Item = &'a Attributes>,
) -> Vec<(usize, Position, &'a Attribute)> {
    let sets = [own, result].into_iter().chain(args).enumerate();
    let position = |place| if place == 0 { Position::Function } else { Position::Value };
    sets.flat_map(|(place, attrs)| attrs.iter().map(move |attribute| (place, position(place), attribute))).collect()
}
