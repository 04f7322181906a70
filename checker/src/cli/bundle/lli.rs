//! Two programs, one for each side, whose `main` calls the function on the counterexample and prints what it does.
//!
//! Every function that the module only declares becomes a stub that prints its name and its integer arguments, so the
//! programs reach nothing outside themselves. Where `lli` is installed they are run, and kept only if they differ.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use tv_engine::{Allocation, Counterexample, Failure, Run};
use tv_parser::DataLayout;
use tv_parser::ir::{Function, Global, GlobalKind, Module, Operand, Type, Value};

use crate::cli::llvm::Tool;
use crate::pair::{Pair, Subject};
use crate::report::global_name;

/// The most bytes between the first and the last that the runs touch in one allocation.
const LARGEST_SPAN: i64 = 1 << 20;
const ALIGNMENT: i64 = 256;
const MEMORY: &str = "@tv.memory";

pub(super) struct Demonstration {
    pub program: String,
    /// What it printed, if `lli` was there to run it.
    pub output: Option<String>,
}

/// The programs for the source and the target, if the difference is one of defined values.
pub(super) fn demonstrate(pair: &Pair, example: &Counterexample) -> Option<[Demonstration; 2]> {
    let programs = match &example.replay.calls {
        Some(calls) => {
            [&pair.src, &pair.tgt].map(|side| super::context::program(&side.module, &pair.src.module, calls))
        }
        None if pair.src.is_machine_ir()
            || !matches!(example.kind, Failure::Value | Failure::Memory | Failure::Event) =>
        {
            return None;
        }
        None => {
            [program(&pair.src, &pair.tgt, example, &example.src), program(&pair.tgt, &pair.src, example, &example.tgt)]
        }
    };
    let [Some(src), Some(tgt)] = programs else { return None };
    let programs = [src, tgt];
    let Ok(lli) = Tool::find("lli", None) else {
        return (example.kind != Failure::Event)
            .then(|| programs.map(|program| Demonstration { program, output: None }));
    };
    let lli = Tool { limit: Duration::from_secs(5), ..lli };
    let run = |program: &String| String::from_utf8(lli.run(["-"], program.clone().into_bytes()).ok()?).ok();
    let (src, tgt) = (run(&programs[0])?, run(&programs[1])?);
    // An output that changes from run to run shows addresses, not the bug.
    let shows_the_bug = src != tgt && run(&programs[0])? == src;
    let [src_program, tgt_program] = programs;
    shows_the_bug.then_some([
        Demonstration { program: src_program, output: Some(src) },
        Demonstration { program: tgt_program, output: Some(tgt) },
    ])
}

fn program(subject: &Subject, other: &Subject, example: &Counterexample, run: &Run) -> Option<String> {
    let mut module = subject.module.extract(subject.name());
    // A side that has lost its only use of a global must still show what the global holds.
    for global in other.module.extract(other.name()).globals {
        if module.global(&global.name).is_none() && module.function(&global.name).is_none() {
            let mut declared = Global::clone(&global);
            (declared.init, declared.metadata) = (None, Vec::new());
            module.globals.push_back(Arc::new(declared));
        }
    }
    let layout = DataLayout::of(&module);
    let clashes = module.function("dprintf").is_some() || module.function("main").is_some();
    if clashes || layout.big_endian() || layout.pointer_bits(0) != 64 || has_inline_asm(&module) {
        return None;
    }
    let mut main = Builder { example, places: place_allocations(&example.memory, &module)?, ..Builder::empty(example) };
    let needs_stub = |function: &Arc<Function>| function.blocks.is_empty() && !function.name.starts_with("llvm.");
    let stubs = module.functions.iter().filter(|function| needs_stub(function)).cloned().collect_vec();
    stubs.iter().for_each(|function| main.stub(function, run, &subject.module));
    module.functions.retain(|function| !needs_stub(function));
    define_globals(&mut module);
    // The host's own layout and target apply.
    (module.triple, module.data_layout) = (None, None);

    main.call(&subject.function, &layout)?;
    let size = main.places.iter().flatten().map(|place| place.end).max().unwrap_or(0) + ALIGNMENT;
    Some(format!(
        "{module}\n{MEMORY} = global [{size} x i8] zeroinitializer, align {ALIGNMENT}\n{}\ndeclare i32 @dprintf(i32, ptr, ...)\n{}",
        main.strings, main.code
    ))
}

pub(super) fn has_inline_asm(module: &Module) -> bool {
    let insts = module.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.insts);
    insts.flat_map(|inst| inst.op.operands()).any(|operand| matches!(operand.value, Value::Asm(_)))
}

pub(super) fn define_globals(module: &mut Module) {
    for global in module.globals.iter_mut().filter(|global| global.init.is_none()) {
        let global = Arc::make_mut(global);
        global.init = Some(Operand { ty: global.ty.clone(), value: Value::Zero });
        global.kind = GlobalKind::Variable;
        global.keywords.clear();
    }
}

/// Where an allocation lies in the program.
struct Placed {
    /// [`MEMORY`], or a global of the module.
    base: String,
    /// The offset of the allocation's byte 0 from `base`.
    start: i64,
    /// The end of what it needs of [`MEMORY`].
    end: i64,
}

/// A place for each allocation but the locals. Only the span that is touched gets room.
fn place_allocations(memory: &[Allocation], module: &Module) -> Option<Vec<Option<Placed>>> {
    let mut next = 0;
    let place = |allocation: &Allocation| {
        if allocation.name.starts_with(['%', '@']) {
            let mut writable =
                module.globals.iter().filter(|global| global.kind == GlobalKind::Variable || global.init.is_none());
            let is_writable = writable.any(|global| global_name(&global.name) == allocation.name);
            return Some(is_writable.then(|| Placed { base: allocation.name.clone(), start: 0, end: 0 }));
        }
        let (first, last) = allocation.bytes.iter().map(|byte| byte.offset).minmax().into_option().unwrap_or((0, 0));
        let span = last.checked_sub(first).filter(|span| *span < LARGEST_SPAN)?;
        let misalignment = (allocation.address as i64).wrapping_add(first).rem_euclid(ALIGNMENT);
        let start = (next + misalignment).wrapping_sub(first);
        next = (next + misalignment + span) / ALIGNMENT * ALIGNMENT + ALIGNMENT;
        Some(Some(Placed { base: MEMORY.into(), start, end: next }))
    };
    memory.iter().map(place).collect()
}

/// The text that is added to the module.
struct Builder<'a> {
    example: &'a Counterexample,
    /// One for each allocation of the counterexample.
    places: Vec<Option<Placed>>,
    strings: String,
    code: String,
    names: usize,
}

impl<'a> Builder<'a> {
    fn empty(example: &'a Counterexample) -> Builder<'a> {
        Builder { example, places: Vec::new(), strings: String::new(), code: String::new(), names: 0 }
    }

    fn line(&mut self, text: &str) {
        let _ = writeln!(self.code, "{text}");
    }

    /// Adds an instruction, and names its result.
    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("  {name} = {instruction}"));
        name
    }

    fn print(&mut self, format: &str, arguments: &[String]) {
        self.names += 1;
        let plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        let bytes =
            format.bytes().map(|byte| if plain(byte) { char::from(byte).into() } else { format!("\\{byte:02X}") });
        let (name, length, bytes): (_, _, String) =
            (format!("@tv.text{}", self.names), format.len() + 1, bytes.collect());
        let _ = writeln!(self.strings, "{name} = private constant [{length} x i8] c\"{bytes}\\00\"");
        let arguments = arguments.iter().map(|argument| format!(", {argument}")).join("");
        self.value(&format!("call i32 (i32, ptr, ...) @dprintf(i32 1, ptr {name}{arguments})"));
    }

    fn print_bytes(&mut self, title: &str, pointers: impl Iterator<Item = String>) {
        let mut load = |pointer: String| {
            let byte = self.value(&format!("load i8, ptr {pointer}"));
            format!("i32 {}", self.value(&format!("zext i8 {byte} to i32")))
        };
        let bytes = pointers.map(&mut load).collect_vec();
        self.print(&format!("{}{}\n", title.replace('%', "%%"), " %02x".repeat(bytes.len())), &bytes);
    }

    /// An integer as an argument for `%lld`.
    fn widened(&mut self, ty: &Type, value: &str) -> Option<String> {
        let wide = match ty {
            Type::Int(1) => self.value(&format!("zext i1 {value} to i64")),
            Type::Int(2..64) => self.value(&format!("sext {ty} {value} to i64")),
            Type::Int(64) => value.into(),
            _ => return None,
        };
        Some(format!("i64 {wide}"))
    }

    fn pointer(&self, allocation: usize, offset: i64) -> Option<String> {
        let Placed { base, start, .. } = self.places[allocation].as_ref()?;
        Some(format!("getelementptr (i8, ptr {base}, i64 {})", start.wrapping_add(offset)))
    }

    /// The pointer that a trace shows as `&A`, `&A + 4` or `@g - 4`.
    fn pointer_shown_as(&self, text: &str) -> Option<String> {
        let (name, offset) =
            text.trim_start_matches('&').split_once(' ').unwrap_or((text.trim_start_matches('&'), "0"));
        let allocation = self.example.memory.iter().position(|allocation| allocation.name == name)?;
        self.pointer(allocation, offset.replace(' ', "").parse().ok()?)
    }

    /// Whether a callee sees the difference in memory, and none is left at the end.
    fn differs_only_on_the_way(&self) -> bool {
        let mut bytes = self.example.memory.iter().flat_map(|allocation| &allocation.bytes);
        self.example.kind == Failure::Memory && bytes.all(|byte| byte.after_src == byte.after_tgt)
    }

    /// Prints the bytes that may differ.
    fn print_memory(&mut self, verb: &str) {
        let all = self.differs_only_on_the_way();
        for (index, allocation) in self.example.memory.iter().enumerate() {
            let changed = allocation.bytes.iter().filter(|byte| all || byte.after_src != byte.after_tgt).collect_vec();
            for run in changed.chunk_by(|a, b| a.offset + 1 == b.offset).flat_map(|run| run.chunks(16)) {
                let pointers = run.iter().filter_map(|byte| self.pointer(index, byte.offset)).collect_vec();
                self.print_bytes(&format!("{verb} at {}[{}]:", allocation.name, run[0].offset), pointers.into_iter());
            }
        }
    }

    /// Defines a declared function. It returns what its first call in `run` does, if that is an integer or a pointer.
    fn stub(&mut self, function: &Function, run: &Run, module: &Module) {
        let name = global_name(&function.name);
        let params = function.params.iter().enumerate().map(|(index, param)| format!("{} %p{index}", param.ty));
        let params = params.chain(function.varargs.then(|| "...".into())).join(", ");
        let convention = function.convention.as_deref().unwrap_or("ccc");
        self.line(&format!("\ndefine {convention} {} {name}({params}) {{", function.ret));
        let shown =
            function.params.iter().enumerate().map(|(index, param)| self.widened(&param.ty, &format!("%p{index}")));
        let shown = shown.collect_vec();
        let formats = shown.iter().map(|argument| if argument.is_some() { "%lld" } else { "_" }).join(", ");
        self.print(
            &format!("calls {}({formats})\n", name.replace('%', "%%")),
            &shown.into_iter().flatten().collect_vec(),
        );
        if self.differs_only_on_the_way() {
            self.print_memory("  which sees");
        }

        let text =
            |step: &tv_engine::TraceStep| module.source.text.get(step.place.start as usize..step.place.end as usize);
        let call = run.steps.iter().find(|step| text(step).is_some_and(|text| text.contains(&format!("{name}("))));
        let answer = call.and_then(|step| step.value.as_deref());
        let answer = answer.and_then(|text| match function.ret {
            Type::Int(_) => {
                let number = text.split(' ').next()?;
                tv_parser::parse_constant(number, &function.ret, module).is_ok().then(|| number.to_owned())
            }
            Type::Ptr(0) => self.pointer_shown_as(text),
            _ => None,
        });
        match function.ret {
            Type::Void => self.line("  ret void\n}"),
            _ => self.line(&format!("  ret {} {}\n}}", function.ret, answer.as_deref().unwrap_or("zeroinitializer"))),
        }
    }

    fn call(&mut self, function: &Function, layout: &DataLayout) -> Option<()> {
        let example = self.example;
        self.line("\ndefine i32 @main() {");
        (0..example.memory.len()).for_each(|allocation| self.fill(allocation));
        let mut arguments = Vec::new();
        for (param, input) in function.params.iter().zip(&example.inputs) {
            let pointer = input.points_to.as_ref().map(|(name, offset)| {
                let allocation = example.memory.iter().position(|allocation| allocation.name == *name);
                allocation.and_then(|allocation| self.pointer(allocation, *offset)).unwrap_or_else(|| MEMORY.into())
            });
            let extension = ["signext", "zeroext"].into_iter().find(|name| param.attrs.has(name)).unwrap_or_default();
            let value = pointer.or(input.constant.clone())?;
            let value = value.replace("poison", "zeroinitializer").replace("undef", "zeroinitializer");
            arguments
                .push([&param.ty.to_string(), extension, &value].into_iter().filter(|word| !word.is_empty()).join(" "));
        }
        let (ty, convention) = (&function.ret, function.convention.as_deref().unwrap_or("ccc"));
        let call = format!("call {convention} {ty} {}({})", global_name(&function.name), arguments.join(", "));
        if *ty == Type::Void {
            self.line(&format!("  {call}"));
        } else {
            let result = self.value(&call);
            self.print_result(ty, &result, layout);
        }
        self.print_memory("leaves");
        self.line("  ret i32 0\n}");
        Some(())
    }

    fn print_result(&mut self, ty: &Type, result: &str, layout: &DataLayout) {
        if let Some(integer) = self.widened(ty, result) {
            return self.print("returns %lld\n", &[integer]);
        }
        if *ty == Type::Ptr(0) {
            let address = self.value(&format!("ptrtoint ptr {result} to i64"));
            let offset = self.value(&format!("sub i64 {address}, ptrtoint (ptr {MEMORY} to i64)"));
            let is_null = self.value(&format!("icmp eq i64 {address}, 0"));
            let shown = self.value(&format!("select i1 {is_null}, i64 -1, i64 {offset}"));
            return self
                .print("returns a pointer to byte %lld of the memory (-1 is null)\n", &[format!("i64 {shown}")]);
        }
        let slot = self.value(&format!("alloca {ty}"));
        self.line(&format!("  store {ty} {result}, ptr {slot}"));
        let offsets = 0..layout.store_size(ty).min(256);
        let pointers =
            offsets.map(|offset| self.value(&format!("getelementptr i8, ptr {slot}, i64 {offset}"))).collect_vec();
        self.print_bytes("returns the bytes", pointers.into_iter());
    }

    /// Stores the first contents of an allocation. Eight bytes that spell an address in another become that pointer.
    fn fill(&mut self, allocation: usize) {
        let memory = &self.example.memory;
        let known = memory[allocation]
            .bytes
            .iter()
            .filter_map(|byte| Some((byte.offset, u8::from_str_radix(&byte.before, 16).ok()?)));
        let known = known.collect_vec();
        let mut rest = &known[..];
        while let Some(&(offset, byte)) = rest.first() {
            let Some(at) = self.pointer(allocation, offset) else { return };
            let word = rest.first_chunk::<8>().filter(|word| word[7].0 == offset + 7);
            let pointer = word.map(|word| u64::from_le_bytes(word.map(|(_, byte)| byte))).and_then(|address| {
                let holds =
                    |other: &Allocation| other.address != 0 && address.wrapping_sub(other.address) <= other.size;
                let target = memory.iter().position(holds)?;
                self.pointer(target, (address - memory[target].address) as i64)
            });
            rest = &rest[if pointer.is_some() { 8 } else { 1 }..];
            match pointer {
                Some(pointer) => self.line(&format!("  store ptr {pointer}, ptr {at}, align 1")),
                None if byte == 0 && at.contains(MEMORY) => {}
                None => self.line(&format!("  store i8 {}, ptr {at}", byte as i8)),
            }
        }
    }
}
