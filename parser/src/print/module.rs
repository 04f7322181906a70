//! Modules, globals and functions.

use super::{Names, Printer};
use crate::DataLayout;
use crate::escape::as_number;
use crate::ir::{BlockId, Function, Global, GlobalKind, Module, Name, Release, Type, ValueId};

impl<'a> Printer<'a> {
    pub(super) fn module(&mut self, module: &'a Module) -> &mut Self {
        let names = module.globals.iter().map(|global| &global.name).chain(module.functions.iter().map(|f| &f.name));
        self.quote_numbered_globals = !names.filter_map(|name| as_number(name)).is_sorted();
        self.program_space = DataLayout::of(module).program_space();

        self.each(&module.globals, |p, global| p.global(global).text("\n"));
        self.each(&module.functions, |p, function| p.paragraph().function(function));
        if !module.metadata.is_empty() || !module.named_metadata.is_empty() {
            self.paragraph();
        }
        for (name, nodes) in &module.named_metadata {
            self.metadata_name(name).text(" = !{").list(nodes, Self::metadata).text("}\n");
        }
        self.each(&module.metadata, |p, (id, node)| p.text("!").show(id).text(" = ").metadata(node).text("\n"));

        // Only now is it known which types need a definition.
        let items = std::mem::take(&mut self.out);

        if module.release > Release::default() {
            self.text(Release::COMMENT).show(module.release.0).text("\n");
        }
        self.each(&module.data_layout, |p, layout| p.text("target datalayout = ").string(layout).text("\n"));
        self.each(&module.triple, |p, triple| p.text("target triple = ").string(triple).text("\n"));
        self.each(&module.directives, |p, directive| p.text(directive).text("\n"));
        self.each(module.used_comdats(), |p, (name, kind)| p.text(&name).text(" = comdat ").text(kind).text("\n"));
        let mut defined = 0;
        while let Some(structure) = self.structs.get(defined).cloned() {
            if defined == 0 {
                self.paragraph();
            }
            self.ty(&Type::Struct(structure.clone())).text(" = type ").struct_body(&structure).text("\n");
            defined += 1;
        }
        if items.is_empty() { self } else { self.paragraph().text(&items) }
    }

    fn paragraph(&mut self) -> &mut Self {
        self.text_if(!self.out.is_empty(), "\n")
    }

    /// Each keyword that `keep` accepts, after a space.
    fn keywords(&mut self, keywords: &[Name], keep: impl Fn(&str) -> bool) -> &mut Self {
        self.each(keywords.iter().filter(|keyword| keep(keyword)), |p, keyword| p.text(" ").text(keyword))
    }

    pub(super) fn global(&mut self, global: &Global) -> &mut Self {
        let is_late = |keyword: &str| keyword == "externally_initialized";
        let is_external = global.keywords.iter().any(|keyword| matches!(&**keyword, "external" | "extern_weak"));
        self.global_name(&global.name).text(" =").text_if(global.init.is_none() && !is_external, " external");
        self.keywords(&global.keywords, |keyword| !is_late(keyword));
        match global.kind {
            GlobalKind::Variable | GlobalKind::Constant => {
                self.address_space(global.address_space).keywords(&global.keywords, is_late);
                self.text(if global.kind == GlobalKind::Constant { " constant " } else { " global " }).ty(&global.ty);
                self.each(&global.init, |p, init| p.text(" ").value(init))
            }
            GlobalKind::Alias | GlobalKind::IFunc => {
                self.text(if global.kind == GlobalKind::Alias { " alias " } else { " ifunc " })
                    .ty(&global.ty)
                    .text(", ");
                self.each(&global.init, |p, init| match init.value {
                    crate::ir::Value::Expr(_) => p.value(init),
                    _ => p.typed(init),
                })
            }
        };
        self.each(&global.properties, |p, property| p.text(", ").text(property));
        self.alignment(global.align).attachments(", ", &global.metadata).attributes(&global.attrs)
    }

    pub(super) fn function(&mut self, function: &'a Function) -> &mut Self {
        self.with_names(Names::valid(function)).header(function);
        if function.is_declaration() {
            return self.text("\n");
        }
        self.text(" {\n");
        let numbered_params =
            (0..function.params.len() as u32).filter_map(|id| as_number(self.names.value(ValueId(id))));
        let implied_entry = numbered_params.max().map_or(0, |last| last.saturating_add(1));
        for (id, block) in function.block_ids().zip(&function.blocks) {
            if id != BlockId(0) || as_number(self.names.block(id)) != Some(implied_entry) {
                self.text_if(id != BlockId(0), "\n").block_name(id).text(":\n");
            }
            self.each(&block.insts, |p, inst| p.text("  ").inst(inst).text("\n"));
        }
        self.text("}\n")
    }

    fn header(&mut self, function: &Function) {
        let declared = function.is_declaration();
        let is_late = |keyword: &str| keyword.ends_with("unnamed_addr");
        if declared {
            self.text("declare").attachments(" ", &function.metadata)
        } else {
            self.text("define")
        };
        self.keywords(&function.keywords, |keyword| !is_late(keyword));
        self.each(&function.convention, |p, convention| p.text(" ").text(convention)).attributes(&function.ret_attrs);
        self.text(" ").ty(&function.ret).text(" ").global_name(&function.name).text("(");
        let named = !declared
            || (0..function.params.len() as u32).any(|id| as_number(self.names.value(ValueId(id))) != Some(id));
        self.list(function.params.iter().zip(0..), |p, (param, id)| {
            p.ty(&param.ty).attributes(&param.attrs);
            if named { p.text(" ").local(ValueId(id)) } else { p }
        });
        self.ellipsis(function.varargs, function.params.len()).text(")").keywords(&function.keywords, is_late);
        self.code_space(function.address_space).attributes(&function.attrs);
        self.keywords(&function.properties, |property| !declared || !property.starts_with("comdat"));
        self.each(&function.personality, |p, personality| p.text(" personality ").typed(personality));
        if !declared {
            self.attachments(" ", &function.metadata);
        }
    }
}
