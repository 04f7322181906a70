//! The programs for a counterexample that is a sequence of calls: each side's module, with a `main` that makes the calls
//! and prints what the context sees. Functions that are not the library's become stubs that act as they did.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use tv_engine::{Calls, ContextCall, Given};
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Global, GlobalKind, Module, Type};

use super::lli::{define_globals, has_inline_asm};
use crate::report::global_name;

/// So many bytes of an exported variable are printed.
const MOST_BYTES: u64 = 1024;

/// What every program has. `@tv.dump` prints the bytes of an object that are not zero, but for pointers, which differ
/// from run to run.
const COMMON: &str = r#"
@tv.events = internal global i64 0
@tv.byte = private constant [14 x i8] c"  %s[%d]=%02x\00"
@tv.end = private constant [2 x i8] c"\0A\00"
declare i32 @dprintf(i32, ptr, ...)

define internal void @tv.dump(ptr %name, ptr %object, i32 %size) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp ult i32 %i, %size
  br i1 %more, label %look, label %done
look:
  %at = getelementptr i8, ptr %object, i32 %i
  %byte = load i8, ptr %at
  %last = or i32 %i, 7
  %has.word = icmp ult i32 %last, %size
  %word.start = and i32 %i, -8
  %word.at = getelementptr i8, ptr %object, i32 %word.start
  %from = select i1 %has.word, ptr %word.at, ptr @tv.events
  %word = load i64, ptr %from, align 1
  %top = lshr i64 %word, 40
  %above = sub i64 %top, 80
  %is.pointer = icmp ult i64 %above, 48
  %is.zero = icmp eq i8 %byte, 0
  %is.dull = or i1 %is.pointer, %is.zero
  br i1 %is.dull, label %latch, label %show
show:
  %wide = zext i8 %byte to i32
  call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @tv.byte, ptr %name, i32 %i, i32 %wide)
  br label %latch
latch:
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
"#;

/// `source` says what is exported.
pub(super) fn program(module: &Module, source: &Module, calls: &Calls) -> Option<String> {
    let (mut module, layout) = (module.clone(), DataLayout::of(module));
    if ["dprintf", "main"].iter().any(|name| module.function(name).is_some())
        || layout.big_endian()
        || layout.pointer_bits(0) != 64
        || has_inline_asm(&module)
    {
        return None;
    }
    let is_stub = |function: &Function| {
        function.is_declaration()
            && !function.name.starts_with("llvm.")
            && !tv_modules::is_of_the_library(&function.name)
    };

    let mut writer = Writer { module: &module.clone(), calls, strings: String::new(), code: String::new(), names: 0 };
    for function in module.functions.iter().filter(|function| is_stub(function)) {
        writer.stub(function)?;
    }
    writer.line("\ndefine i32 @main() {");
    for content in &calls.contents {
        let at = format!("getelementptr (i8, ptr @tv.B{}, i64 {})", content.buffer, content.offset);
        writer.line(&format!("  store {} {}, ptr {at}, align 1", content.ty, given(&content.value)));
    }
    let is_exported = |global: &&Arc<Global>| {
        global.kind == GlobalKind::Variable
            && !tv_engine::is_internal(&global.keywords)
            && !global.name.starts_with("llvm.")
    };
    let variables =
        source.globals.iter().filter(is_exported).filter(|it| it.ty.is_sized() && module.global(&it.name).is_some());
    let variables = variables.map(|global| (global_name(&global.name), layout.alloc_size(&global.ty).min(MOST_BYTES)));
    let objects =
        (0..calls.buffers).map(|index| (format!("@tv.B{index}"), Calls::BUFFER_BYTES)).chain(variables).collect_vec();
    for call in &calls.calls {
        writer.call(call)?;
        for (object, size) in &objects {
            let name = writer.string(object.trim_start_matches("@tv."));
            writer.line(&format!("  call void @tv.dump(ptr {name}, ptr {object}, i32 {size})"));
        }
        writer.line("  call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @tv.end)");
    }
    writer.line("  ret i32 0\n}");
    module.functions.retain(|function| !is_stub(function));
    define_globals(&mut module);
    (module.triple, module.data_layout) = (None, None);
    let (size, align) = (Calls::BUFFER_BYTES, Calls::BUFFER_ALIGNMENT);
    let buffers =
        (0..calls.buffers).map(|index| format!("@tv.B{index} = global [{size} x i8] zeroinitializer, align {align}\n"));
    Some(format!("{module}\n{}{}{COMMON}{}", buffers.format(""), writer.strings, writer.code))
}

fn given(given: &Given) -> String {
    match given {
        Given::Constant(text) => text.clone(),
        Given::Buffer(index) => format!("@tv.B{index}"),
    }
}

struct Writer<'a> {
    module: &'a Module,
    calls: &'a Calls,
    strings: String,
    code: String,
    names: usize,
}

impl Writer<'_> {
    fn line(&mut self, text: &str) {
        let _ = writeln!(self.code, "{text}");
    }

    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("  {name} = {instruction}"));
        name
    }

    fn string(&mut self, text: &str) -> String {
        self.names += 1;
        let plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let bytes =
            text.bytes().map(|byte| if plain(byte) { char::from(byte).into() } else { format!("\\{byte:02X}") });
        let (name, bytes) = (format!("@tv.text{}", self.names), bytes.collect::<String>());
        let _ = writeln!(self.strings, "{name} = private constant [{} x i8] c\"{bytes}\\00\"", text.len() + 1);
        name
    }

    /// Prints a title, and those of some values that are numbers.
    fn print(&mut self, title: &str, values: &[(&Type, String)]) {
        let mut widened = |(ty, value): &(&Type, String)| match ty {
            Type::Int(64) => Some((" %lld", format!(", i64 {value}"))),
            Type::Int(..64) => Some((" %lld", format!(", i64 {}", self.value(&format!("sext {ty} {value} to i64"))))),
            Type::Float(float) if float.bits() == 64 => Some((" %a", format!(", double {value}"))),
            Type::Float(float) if float.bits() < 64 => {
                Some((" %a", format!(", double {}", self.value(&format!("fpext {ty} {value} to double")))))
            }
            _ => None,
        };
        let (formats, arguments): (String, String) =
            values.iter().map(|it| widened(it).unwrap_or((" _", String::new()))).unzip();
        let format = self.string(&format!("{}{formats}\n", title.replace('%', "%%")));
        self.value(&format!("call i32 (i32, ptr, ...) @dprintf(i32 1, ptr {format}{arguments})"));
    }

    fn call(&mut self, call: &ContextCall) -> Option<()> {
        let (function, name) = (self.module.function(&call.function)?, global_name(&call.function));
        let args = function
            .params
            .iter()
            .zip(&call.args)
            .map(|(param, arg)| format!("{} {} {}", param.ty, param.attrs, given(arg)));
        let convention = function.convention.as_deref().unwrap_or("ccc");
        let text = format!("call {convention} {} {} {name}({})", function.ret_attrs, function.ret, args.format(", "));
        match &function.ret {
            Type::Void => self.line(&format!("  {text}")),
            ty => {
                let result = self.value(&text);
                self.print(&format!("{name} returns"), &[(ty, result)]);
            }
        }
        Some(())
    }

    fn stub(&mut self, function: &Function) -> Option<()> {
        let (name, params) = (global_name(&function.name), function.params.iter().enumerate());
        let header = params.clone().map(|(index, param)| format!("{} %p{index}", param.ty));
        let header = header.chain(function.varargs.then(|| "...".into())).join(", ");
        let convention = function.convention.as_deref().unwrap_or("ccc");
        self.line(&format!("\ndefine {convention} {} {name}({header}) {{", function.ret));
        if let Some(written) = tv_modules::written_by_unknown(function) {
            let values = params.clone().map(|(index, param)| (&param.ty, format!("%p{index}"))).collect_vec();
            self.print(&format!("{name} is called with"), &values);
            for (index, byte) in written.into_iter().cartesian_product(self.calls.stored) {
                let is_null = self.value(&format!("icmp eq ptr %p{index}, null"));
                let spare = self.value("alloca i8");
                let at = self.value(&format!("select i1 {is_null}, ptr {spare}, ptr %p{index}"));
                self.line(&format!("  store i8 {}, ptr {at}", byte as i8));
            }
            if let Some((number, callback)) = &self.calls.callback {
                let earlier = self.value("atomicrmw add ptr @tv.events, i64 1 monotonic");
                let is_now = self.value(&format!("icmp eq i64 {earlier}, {}", number.saturating_sub(1)));
                self.line(&format!("  br i1 {is_now}, label %back, label %end\nback:"));
                self.call(callback)?;
                self.line("  br label %end\nend:");
            }
        }
        match &function.ret {
            _ if function.attrs.has("noreturn") => self.line("  call void @llvm.trap()\n  unreachable\n}"),
            Type::Void => self.line("  ret void\n}"),
            ty @ Type::Int(..=64) => self.line(&format!("  ret {ty} {}\n}}", self.calls.answer)),
            Type::Ptr(0) => self.line("  ret ptr @tv.B0\n}"),
            ty => self.line(&format!("  ret {ty} zeroinitializer\n}}")),
        }
        Some(())
    }
}
