//! Functions of the C library.
//!
//! Those that LLVM folds get their meaning from the C standard. Any other in the [`catalogue`] is an unknown function
//! with fewer effects. If the calls of such a function have become fewer or more, LLVM may have folded a call by
//! knowledge that is missing here, and so an execution through one does not refute.

pub(crate) mod copy;
pub(crate) mod math;
pub(crate) mod output;
pub(crate) mod scan;
pub(crate) mod search;

use itertools::Itertools;
use tv_parser::ir::{self, Attributes, Call, Function, Inst, Type};
use tv_term::Term;

use crate::annotations::allocators::Allocator;
use crate::annotations::calls::{attribute, is_builtin, without_attributes};
use crate::annotations::effects::{Effects, May};
use crate::annotations::known::is_library_name;
use crate::annotations::library::{Conduct, Prototype, is_also_folded, is_listed, restrict};
use crate::behaviour::ObjectKind;
use crate::calls::heap::Heap;
use crate::calls::intrinsics::Intrinsics;
use crate::calls::modelled;
use crate::calls::{Callee, Calls, Made};
use crate::memory::Memory;
use crate::memory::access::Pointer;
use crate::promise::Promise;
use crate::run::Run;
use crate::step::Result;
use crate::value::{Scalar, Value};

/// One call of a library function.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    name: &'a str,
    inst: &'a Inst,
    call: &'a Call,
    args: &'a [Value],
}

impl Site<'_> {
    fn arg(&self, index: usize) -> Scalar {
        self.args[index][0]
    }
}

/// Executes calls of the C library.
pub(crate) struct Library<'a, 'w, 't> {
    run: &'a mut Run<'w, 't>,
    memory: &'a mut Memory,
    made: &'a mut Made,
}

impl<'a, 'w, 't> Library<'a, 'w, 't> {
    pub fn new(run: &'a mut Run<'w, 't>, memory: &'a mut Memory, made: &'a mut Made) -> Self {
        Library { run, memory, made }
    }

    fn calls(&mut self) -> Calls<'_, 'w, 't> {
        Calls::new(self.run, self.memory, self.made)
    }
}

impl<'t> Library<'_, '_, 't> {
    /// The meaning of a call to a library function, if the catalogue has it.
    pub(crate) fn library_call(
        &mut self,
        inst: &Inst,
        call: &Call,
        callee: Callee<'t>,
        args: &[Value],
    ) -> Option<Result<Value>> {
        let function = callee.function?;
        let prototype = Prototype::of(call, function).filter(|_| call.bundles.is_empty())?;
        if prototype.conduct == Conduct::Math && attribute(call, Some(function), "strictfp").is_some() {
            self.run.approximate_if(Term::TRUE, format!("`{}` under `strictfp`", function.name));
            return None;
        }
        let site = Site { name: &function.name, inst, call, args };
        Some(self.known_call(site, prototype, callee, function))
    }

    /// LLVM knows more of the C library than the catalogue does. It folds calls, and adds attributes to declarations.
    pub(crate) fn doubt_library_knowledge(
        &mut self,
        call: &Call,
        as_made: &Call,
        function: &Function,
        before: &Function,
    ) {
        let name = &*function.name;
        if !is_builtin(call, function) {
            return;
        }
        if !function.is_declaration() {
            let may_be_folded = is_listed(name) && self.run.env.trend(name).is_ne();
            return self
                .run
                .approximate_if(self.run.t.bool(may_be_folded), format!("whether `@{name}` is the library's"));
        }
        let is_math = is_library_name(name) && call.ty.params.iter().any(|ty| matches!(ty, Type::Float(_)));
        // The prototypes are those of targets whose `int` has 32 bits.
        let is_folded = is_math || is_also_folded(name) || self.run.env.layout.pointer_bits(0) < 32 && is_listed(name);
        // A call may stay although LLVM has worked out its result, or the size of what it allocates.
        let is_sized = ["dereferenceable", "dereferenceable_or_null"].iter().any(|one| call.ret_attrs.has(one));
        let is_seen_through = is_math && call.args.iter().all(|arg| arg.as_local().is_none())
            || is_sized && attribute(call, Some(function), "allocsize").is_none();

        let is_same = (&before.attrs, &before.ret_attrs) == (&function.attrs, &function.ret_attrs)
            && before.params.iter().zip(&function.params).all(|(a, b)| a.attrs == b.attrs);
        let what = match is_same {
            false if is_library_name(name) => format!("the attributes that the declaration of `@{name}` has gained"),
            _ if is_folded && (is_seen_through || self.run.env.trend(name).is_ne()) => {
                format!("`{name}`, which is taken for an unknown function")
            }
            _ => return,
        };
        if Prototype::of(as_made, function).is_none() && Allocator::standard(as_made, Some(function)).is_none() {
            self.run.approximate_if(Term::TRUE, what);
        }
    }

    fn known_call(
        &mut self,
        site: Site,
        prototype: Prototype,
        callee: Callee<'t>,
        function: &Function,
    ) -> Result<Value> {
        let t = self.run.t;
        let mut args = site.args.to_vec();
        for (index, letter) in prototype.params.chars().enumerate() {
            // The library's function reads all of a `size_t`, whatever the declaration passes.
            let (ty, size_bits) = (&site.call.args[index].ty, self.run.env.layout.index_bits(0));
            if letter == 'z' && matches!(*ty, Type::Int(bits) if bits < size_bits) {
                let promise = Promise::Annotation { opcode: site.name.into(), text: format!("{ty} as a size") };
                self.run.rely(Term::TRUE, promise, &[]);
            }
            let is_string = letter.eq_ignore_ascii_case(&'s');
            if is_string || prototype.is_noundef() {
                args[index][0] = self.run.defined(args[index][0], Term::TRUE, "has an argument that is");
            }
            if let (true, &Type::Ptr(space)) = (is_string, &site.call.args[index].ty) {
                self.memory.require_dereferenceable(
                    self.run,
                    args[index][0],
                    space,
                    t.one(self.run.env.address_bits()),
                    Term::TRUE,
                )?;
            }
        }
        let is_misaligned = match wide_character_bytes(self.run.module).filter(|_| site.name == "wcslen") {
            Some(bytes) => self.run.misaligned(args[0][0].bits, bytes),
            None => Term::FALSE,
        };
        self.run.undefined_if(is_misaligned, "is given a wide string that is misaligned");
        let site = Site { args: &args, ..site };
        let effects = Effects::of_call(site.call, Some(function));
        let modelled = match prototype.conduct {
            Conduct::Math => Some(self.math(site, &effects)?),
            Conduct::Stream => self.output(site)?,
            Conduct::Arguments | Conduct::Checked => match self.search(site)? {
                None => self.string_copy(site)?,
                found => found,
            },
            _ => None,
        };
        if let Some(value) = modelled {
            self.check_promises(site, prototype, function, &effects)?;
            modelled::check_arguments(self.run, site.call, function, site.args);
            return Ok(value);
        }
        let may_be_folded = !prototype.is_noundef() || site.name.contains("sprintf") || site.name.contains("snprintf");
        if may_be_folded && self.run.env.trend(site.name).is_ne() {
            self.run.approximate_if(
                t.not(is_misaligned),
                format!("`{}`, which is taken for an unknown function", site.name),
            );
        }

        if site.call.ret_attrs.has("dereferenceable_or_null") && matches!(site.name, "strdup" | "strndup") {
            self.run.approximate_if(Term::TRUE, format!("the size of the result of `{}`", site.name));
        }
        if function.ret_attrs.has("noalias") && callee.known.is_some_and(|known| !known.ret_attrs.has("noalias")) {
            self.run.approximate_if(Term::TRUE, format!("the `noalias` result of `{}`", site.name));
        }
        let mut value = self.calls().unknown_call(site.inst, site.call, callee, &args)?;
        for scalar in value.iter_mut().filter(|_| prototype.is_noundef()) {
            *scalar = self.run.defined(*scalar, Term::TRUE, "has a result that is");
        }
        if site.name == "fclose" {
            Heap::new(self.run, self.memory).close(args[0][0].provenance)?;
        }
        self.calls().apply_flags(site.call, &args, value)
    }

    /// A call with a meaning of its own has no answers by which to break its attributes, so they are checked here.
    fn check_promises(
        &mut self,
        site: Site,
        prototype: Prototype,
        function: &Function,
        effects: &Effects,
    ) -> Result<()> {
        let mut bare = without_attributes(site.call);
        bare.ret_attrs = Attributes::default();
        let mut known = Effects::of_call(&bare, None);
        restrict(&mut known, &bare, function);
        let mut known = known.normalised(&site.inst.ty);
        if prototype.conduct == Conduct::Math {
            known.forbid(May::WRITE_ERRNO);
        }
        let is_speculatable = prototype.conduct != Conduct::Math && !effects.allows(May::UNDEFINED);
        let always_returns = known.allows(May::STALL) && !effects.allows(May::STALL);
        if effects.promises_more_than(&known) || is_speculatable || always_returns {
            let given = site.args.iter().flatten().map(|&scalar| self.run.w.first_member(scalar).bits).collect_vec();
            self.run.rely(Term::TRUE, Promise::Callee(site.name.into(), effects.clone()), &given);
        }
        self.run.undefined_if(self.run.t.bool(!effects.allows(May::RETURN)), "returns in spite of `noreturn`");
        if effects.reaches_stack() {
            return Ok(());
        }
        for pointer in site.args.iter().flatten().filter(|scalar| scalar.provenance != Term::FALSE) {
            for (when, object) in self.memory.referents(self.run, pointer.provenance)? {
                if self.run.out.objects[object].kind == ObjectKind::Stack {
                    self.run.rely(when, Promise::OffStack, &[pointer.bits, self.run.state.clock]);
                }
            }
        }
        Ok(())
    }

    fn pointer_at(&mut self, site: Site, index: usize) -> Result<Pointer> {
        Intrinsics::new(self.run, self.memory).pointer_argument(site.inst, site.call, site.args, index)
    }

    /// An integer as the result of a call.
    fn integer_result(&self, site: Site, bits: Term) -> Value {
        let Type::Int(width) = site.inst.ty else {
            unreachable!("the prototype of `{}` returns an integer", site.name)
        };
        Value::from_elem(Scalar::new(self.run.t.zext_or_trunc(bits, width)), 1)
    }

    fn size(&self, bytes: u64) -> Term {
        self.run.t.int(self.run.env.address_bits(), bytes)
    }
}

/// The size of `wchar_t`, if the module states it.
fn wide_character_bytes(module: &ir::Module) -> Option<u64> {
    module.named_metadata.get("llvm.module.flags")?.iter().find_map(|flag| match module.tuple(flag)? {
        [_, ir::Metadata::String(name), ir::Metadata::Value(size)] if &**name == "wchar_size" => {
            size.as_u64().filter(|bytes| matches!(bytes, 2 | 4))
        }
        _ => None,
    })
}
