//! The top level: global variables, functions, metadata and the target.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::token::{Kind, Token};
use super::unknown::Place;
use super::{Parser, defined_twice};
use crate::error::{Fault, Res};
use crate::escape::spelled;
use crate::ir::{Function, Global, GlobalKind, Metadata, Module, Name, Operand, Param, Release, Span, Type};
use crate::{DataLayout, intrinsic, upgrade};

pub(super) struct GlobalName {
    name: Name,
    /// The definition, or else the first use.
    span: Span,
    defined: bool,
}

#[rustfmt::skip]
fn is_global_keyword(word: &str) -> bool {
    matches!(
        word,
        "private" | "internal" | "available_externally" | "linkonce" | "weak" | "common" | "appending" | "extern_weak"
            | "linkonce_odr" | "weak_odr" | "external" | "dso_local" | "dso_preemptable" | "default" | "hidden"
            | "protected" | "dllimport" | "dllexport" | "thread_local" | "unnamed_addr" | "local_unnamed_addr"
            | "externally_initialized"
    )
}

impl<'a> Parser<'a> {
    pub(super) fn module(mut self) -> Res<Module> {
        let mut module = Module::default();
        let mut functions = Vec::new();
        loop {
            match (self.token.kind, self.token.text) {
                (Kind::End, _) => break,
                (Kind::Word, "define" | "declare") => functions.push(self.function()?),
                (Kind::Word, "attributes") => self.group_definition()?,
                (Kind::Word, "target") => self.target(&mut module)?,
                (Kind::Word, "source_filename" | "module") => module.directives.push(self.directive()?),
                (Kind::Word, "uselistorder" | "uselistorder_bb") => self.use_list_order()?,
                (Kind::Local, _) => self.type_definition()?,
                (Kind::Global, _) => module.globals.push_back(Arc::new(self.global()?)),
                (Kind::Comdat, _) => self.comdat(&mut module)?,
                (Kind::MetadataId, _) => self.numbered_metadata(&mut module)?,
                (Kind::MetadataName, _) => {
                    let name = self.advance().name().into();
                    self.expect('=')?;
                    self.expect('!')?;
                    let nodes = self.list('{', '}', Self::node)?;
                    module.named_metadata.entry(name).or_default().extend(nodes);
                }
                (Kind::Punctuation(b'^'), _) => self.summary_entry()?,
                _ => return Err(self.expected("`define`, `declare` or another top-level item")),
            }
        }
        self.check_nothing_is_missing(&mut module)?;
        module.functions = self.with_intrinsics(functions)?;
        if self.alias_tags.iter().any(|&id| matches!(module.tuple(&Metadata::Ref(id)), Some([Metadata::String(_), ..])))
        {
            upgrade::alias_tags(&mut module);
        }
        let unknown = |(span, name): &(Span, Name)| (*span, format!("`{name}` is no attribute that tv knows"));
        module.warnings.extend(self.unknown_attributes.iter().map(unknown));
        module.release = self.release.max(Release::named_in(self.text).unwrap_or_default());
        Ok(module)
    }

    pub(super) fn use_global(&mut self, token: Token<'a>) -> Name {
        self.global_name(token).name.clone()
    }

    fn global_name(&mut self, token: Token<'a>) -> &mut GlobalName {
        let entry = self.globals.entry(token.name());
        entry.or_insert_with_key(|name| GlobalName { name: Name::from(&**name), span: token.span, defined: false })
    }

    fn define_global(&mut self) -> Res<Name> {
        let token = self.take(Kind::Global, "a name such as `@f`")?;
        let global = self.global_name(token);
        if global.defined {
            return Err(defined_twice(&spelled('@', &global.name), token.span, global.span));
        }
        (global.defined, global.span) = (true, token.span);
        Ok(global.name.clone())
    }

    /// Attribute groups alone may be missing, as LLVM has it, and draw a warning.
    fn check_nothing_is_missing(&mut self, module: &mut Module) -> Res<()> {
        const SHOWN: usize = 8;
        let globals = self.globals.values().filter(|global| !global.defined);
        self.missing.extend(globals.map(|global| (global.span, spelled('@', &global.name))));
        let nodes = self.metadata_uses.iter().filter(|(id, _)| !module.metadata.contains_key(id));
        self.missing.extend(nodes.map(|(id, span)| (*span, format!("!{id}"))));
        self.missing.sort_by_key(|(span, _)| span.start);

        if self.missing.iter().all(|(_, name)| name.starts_with('#')) {
            let warning =
                |(span, name)| (span, format!("attribute group `{name}` is not defined, and counts as empty"));
            module.warnings = self.missing.drain(..).map(warning).collect();
            return Ok(());
        }
        let missing = self.missing.iter().unique_by(|(_, name)| name).collect_vec();
        let names = missing.iter().take(SHOWN).map(|(_, name)| format!("`{name}`")).join(", ");
        let mut fault = Fault::new(match missing.len() {
            1 => format!("{names} is used but not defined"),
            2..=SHOWN => format!("{names} are used but not defined"),
            count => format!("{names} and {} more are used but not defined", count - SHOWN),
        });
        for (span, name) in missing.iter().take(SHOWN) {
            let what = match name.as_bytes()[0] {
                b'#' => format!("needs a line `attributes {name} = {{ ... }}`"),
                b'!' => format!("needs a line `{name} = ...`"),
                _ => format!("needs a declaration of `{name}`"),
            };
            fault = fault.label(*span, what);
        }
        if missing.iter().any(|(_, name)| name.starts_with('!')) {
            fault = fault.note(
                "Compiler Explorer hides these lines: turn off its filters, \"Directives\" or \"Hide IR Metadata\"",
            );
        }
        Err(fault.note("if this was copied out of a larger module, copy those lines too, or use `llvm-extract`"))
    }

    /// Upgrades the declarations of intrinsics, and adds those that are called but not declared.
    fn with_intrinsics(&mut self, written: Vec<Function>) -> Res<im::Vector<Arc<Function>>> {
        let mut functions = im::Vector::new();
        let mut intrinsics = FxHashSet::default();
        for mut function in written.into_iter().chain(std::mem::take(&mut self.intrinsics.implied)) {
            if function.name.starts_with("llvm.") {
                if !function.is_declaration() {
                    return Err(Fault::at(function.span, "an intrinsic cannot be defined, only declared"));
                }
                upgrade::intrinsic(&function.name, &function.ty()).declaration(&mut function);
                if intrinsic::is_newer(&function.name) {
                    self.saw_newer_syntax();
                }
                if function.name.starts_with("llvm.dbg.") && function.ret == Type::Void
                    || !intrinsics.insert(function.name.clone())
                {
                    continue;
                }
            }
            functions.push_back(Arc::new(function));
        }
        Ok(functions)
    }

    fn target(&mut self, module: &mut Module) -> Res<()> {
        self.advance();
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        self.expect('=')?;
        let span = self.token.span;
        let text = self.string()?;
        if is_triple {
            module.triple = Some(text);
        } else {
            self.layout = DataLayout::parse(&text).map_err(|message| Fault::at(span, message))?;
            if DataLayout::is_newer(&text) {
                self.saw_newer_syntax();
            }
            module.data_layout = Some(text);
        }
        Ok(())
    }

    fn directive(&mut self) -> Res<Name> {
        let start = self.advance();
        if start.text == "module" { self.expect_word("asm") } else { self.expect('=') }?;
        if start.text == "module" && self.at('(') {
            self.saw_newer_syntax();
            self.skip_parenthesised(|_, _| Ok(()))?;
        }
        self.take(Kind::String, "a string")?;
        while start.text == "module" && self.token.kind == Kind::String {
            self.saw_newer_syntax();
            self.advance();
        }
        Ok(self.text_since(start.span))
    }

    fn comdat(&mut self, module: &mut Module) -> Res<()> {
        let name = spelled('$', &self.advance().name());
        self.expect('=')?;
        self.expect_word("comdat")?;
        let kind = self.take(Kind::Word, "a selection kind such as `any`")?.text;
        module.comdats.extend((kind != "any").then(|| (Name::from(name), Name::from(kind))));
        Ok(())
    }

    fn summary_entry(&mut self) -> Res<()> {
        self.advance();
        self.number::<u64>()?;
        self.expect('=')?;
        self.take(Kind::Label, "the kind of a summary entry")?;
        if self.at('(') { self.skip_parenthesised(|_, _| Ok(())) } else { self.number::<u64>().map(drop) }
    }

    fn numbered_metadata(&mut self, module: &mut Module) -> Res<()> {
        let name = self.advance();
        self.expect('=')?;
        if self.token.kind == Kind::MetadataId {
            return Err(self.expected("a node such as `!{...}`"));
        }
        let node = self.node()?;
        match module.metadata.insert(name.parsed()?, node) {
            Some(_) => Err(Fault::at(name.span, format!("`!{}` is defined twice", name.text))),
            None => Ok(()),
        }
    }

    fn global_keywords(&mut self, keywords: &mut Vec<Name>) -> Res<()> {
        while is_global_keyword(self.word()) {
            let word = self.advance().text;
            keywords.push(if word == "thread_local" && self.at('(') {
                let model = self.parenthesised(|parser| parser.take(Kind::Word, "a model of thread-local storage"))?;
                format!("{word}({})", model.text).into()
            } else {
                self.intern(word)
            });
        }
        Ok(())
    }

    /// Reads `section "..."` or the like, if it stands here.
    fn property(&mut self, owner: &str, properties: &mut Vec<Name>) -> Res<bool> {
        let start = self.token.span;
        match self.word() {
            "comdat" => {
                self.advance();
                let named = |parser: &mut Self| parser.take(Kind::Comdat, "the name of a comdat");
                let name = if self.at('(') { self.parenthesised(named)?.name() } else { owner.into() };
                let text = if *name == *owner { "comdat".into() } else { format!("comdat({})", spelled('$', &name)) };
                properties.push(text.into());
                return Ok(true);
            }
            "section" | "partition" | "code_model" | "gc" => {
                self.advance();
                self.take(Kind::String, "a string")?;
            }
            "align" => {
                self.advance();
                self.alignment()?;
            }
            "prefalign" => {
                self.saw_newer_syntax();
                self.advance();
                self.parenthesised(Self::alignment)?;
            }
            "no_sanitize_address" | "no_sanitize_hwaddress" | "sanitize_address_dyninit" | "sanitize_memtag" => {
                self.advance();
            }
            word @ ("prefix" | "prologue") => {
                self.advance();
                properties.push(format!("{word} {}", self.typed_constant()?).into());
                return Ok(true);
            }
            _ => return Ok(false),
        }
        properties.push(self.text_since(start));
        Ok(true)
    }

    fn global(&mut self) -> Res<Global> {
        let start = self.token.span;
        let name = self.define_global()?;
        self.expect('=')?;
        let mut keywords = Vec::new();
        self.global_keywords(&mut keywords)?;
        let mut address_space = self.address_space()?.unwrap_or(0);
        self.global_keywords(&mut keywords)?;
        let kind = |word: &str| match word {
            "global" => Some(GlobalKind::Variable),
            "constant" => Some(GlobalKind::Constant),
            "alias" => Some(GlobalKind::Alias),
            "ifunc" => Some(GlobalKind::IFunc),
            _ => None,
        };
        let kind = self.keyword(kind, "`global`, `constant`, `alias` or `ifunc`")?;
        let ty = self.ty()?;
        let init = if matches!(kind, GlobalKind::Alias | GlobalKind::IFunc) {
            self.expect(',')?;
            let aliasee = self.aliasee()?;
            if let Type::Ptr(space) = aliasee.ty {
                address_space = space;
            }
            Some(aliasee)
        } else if keywords.iter().any(|keyword| matches!(&**keyword, "external" | "extern_weak")) {
            None
        } else {
            Some(self.constant(ty.clone())?)
        };

        let (mut align, mut properties, mut metadata) = (None, Vec::new(), Vec::new());
        while self.eat(',') {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if !self.property(&name, &mut properties)? {
                metadata.push(self.attachment()?);
            }
        }
        let attrs = self.function_attributes()?;
        Ok(Global {
            attrs,
            name,
            kind,
            keywords,
            address_space,
            ty,
            init,
            align,
            properties,
            metadata,
            span: self.since(start),
        })
    }

    /// An aliasee that is an expression is written without its type.
    fn aliasee(&mut self) -> Res<Operand> {
        if !matches!(self.word(), "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") {
            return self.typed_constant();
        }
        let start = self.token.span;
        let op = self.constant_expression(&Type::Ptr(0))?;
        let ty = op.result_type().unwrap_or(Type::Ptr(0));
        self.seek(start.start as usize);
        self.constant(ty)
    }

    fn function(&mut self) -> Res<Function> {
        let start = self.advance();
        let mut metadata = Vec::new();
        while self.token.kind == Kind::MetadataName {
            metadata.push(self.attachment()?);
        }
        let mut keywords = Vec::new();
        self.global_keywords(&mut keywords)?;
        let convention = self.convention()?;
        let ret_attrs = self.value_attributes(Place::Result)?;
        let ret = self.ty()?;
        let name = self.define_global()?;
        let (params, varargs) = self.parameter_list(Self::parameter)?;
        self.global_keywords(&mut keywords)?;
        let address_space = self.address_space()?.unwrap_or(self.layout.program_space());

        let mut attrs = self.function_attributes()?;
        let (mut properties, mut personality) = (Vec::new(), None);
        while self.property(&name, &mut properties)? {
            // `align` may stand among the attributes.
            let more = self.function_attributes()?;
            if !more.0.is_empty() {
                attrs = upgrade::function_attributes(attrs.iter().chain(more.iter()).cloned().collect());
            }
        }
        // A group's `align` is the function's alignment, and overrides the header's.
        if let Some(align) = attrs.int("align") {
            attrs = attrs.without("align");
            properties.retain(|property| !property.starts_with("align "));
            let is_earlier =
                |property: &&Name| ["section", "partition", "comdat"].iter().any(|word| property.starts_with(word));
            properties.insert(properties.iter().take_while(is_earlier).count(), format!("align {align}").into());
        }
        if self.eat_word("personality") {
            personality = Some(self.typed_constant()?);
        }
        let is_definition = start.text == "define";
        while is_definition && self.token.kind == Kind::MetadataName {
            metadata.push(self.attachment()?);
        }
        let span = self.since(start.span);
        let blocks = if is_definition { self.body()? } else { im::Vector::new() };
        Ok(Function {
            name,
            keywords,
            convention,
            ret,
            ret_attrs,
            params,
            varargs,
            attrs,
            address_space,
            properties,
            personality,
            metadata,
            values: self.locals.finish(),
            blocks,
            span,
        })
    }

    fn parameter(&mut self) -> Res<Param> {
        let start = self.token.span;
        let ty = self.value_type()?;
        let attrs = self.value_attributes(Place::Parameter)?;
        let name = (self.token.kind == Kind::Local).then(|| self.advance());
        let span = self.since(start);
        self.locals.define_value(name, &ty, span)?;
        Ok(Param { ty, attrs, span })
    }
}
