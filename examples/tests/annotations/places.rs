//! Modules with two sites, `{a}` and `{b}`, at which an annotation can be broken.

use tv_semantics::annotations::table::Position;

use crate::samples::Sample;

/// What the samples refer to: `!tbaa` tags for a type and for its parent, an alias scope, an access group and a loop.
const NODES: &str = r#"
!80 = !{!"root"}
!81 = !{!"char", !80, i64 0}
!82 = !{!"int", !81, i64 0}
!83 = !{!82, !82, i64 0}
!84 = !{!81, !81, i64 0}
!85 = distinct !{!85}
!86 = distinct !{!86, !85}
!90 = distinct !{}
!91 = distinct !{!91, !{!"llvm.loop.parallel_accesses", !90}}
"#;

pub struct Place {
    pub name: &'static str,
    text: String,
    /// What comes before an annotation that is there.
    separator: &'static str,
}

impl Place {
    pub fn module(&self, [a, b]: [&str; 2]) -> String {
        let written = |site: &str| if site.is_empty() { String::new() } else { format!("{}{site}", self.separator) };
        self.text.replace("{a}", &written(a)).replace("{b}", &written(b)) + NODES
    }

    pub fn has_decoy(&self) -> bool {
        self.text.contains("{b}")
    }
}

fn place(name: &'static str, text: impl Into<String>) -> Place {
    Place { name, text: text.into(), separator: "" }
}

pub fn of(position: Position, sample: &Sample) -> Vec<Place> {
    let mut all = match position {
        Position::Value => of_value(sample),
        Position::Function => of_function(sample),
        Position::Instruction => vec![Place { separator: ", ", ..of_instruction(sample) }],
        Position::Loop => vec![Place {
            separator: ", ",
            ..two_loops(", !llvm.access.group !90", [", !llvm.loop !0", ", !llvm.loop !1"], "", "")
        }],
        Position::Bundle => of_bundle(sample),
        Position::Definition => of_definition(),
        Position::Header => of_header(sample),
    };
    all.retain(|place| !sample.except.contains(&place.name));
    all
}

fn of_value(sample: &Sample) -> Vec<Place> {
    let (ty, beside) = (sample.host, sample.beside);
    match ty {
        "asm" => {
            let call = |site| format!("call void asm sideeffect \"\", \"=*m\"(ptr {site} %p)");
            return vec![place(
                "argument",
                format!("define void @f(ptr %p) {{\n{}\n{}\nret void\n}}", call("{a}"), call("{b}")),
            )];
        }
        "intrinsic" => {
            let text = "declare i8 @llvm.abs.i8(i8, i1 {a})\ndefine i8 @f(i8 %x) {\n%r = call i8 @llvm.abs.i8(i8 %x, i1 false)\nret i8 %r\n}";
            return vec![place("callee's parameter", text)];
        }
        _ => {}
    }
    // A function with `sret` returns nothing.
    let (ret, [first, second, exit]) = match sample.text.starts_with("sret") {
        true => ("void", ["", "", "ret void"]),
        false => ("ptr", ["%r =", "%s =", "ret ptr %r"]),
    };
    let reads = if ty == "ptr" {
        "br i1 %c, label %read, label %on\nread:\n%v = load i8, ptr %x\ncall void @use(i8 %v)\nbr label %on\non:"
    } else {
        ""
    };
    let one = format!(
        "declare {ret} @g({ty})\ndeclare void @use(i8)\ndefine {ret} @f({ty} {beside} {{a}} %x, {ty} %y, i1 %c) {{
        {reads}\n{first} call {ret} @g({ty} %x)\n{second} call {ret} @k({ty} {beside} {{b}} %y)\n{exit}\n}}\ndeclare {ret} @k({ty})"
    );
    let calls = |[g, h]: [&str; 2], [a, b]: [&str; 2], callee: &str| {
        format!(
            "declare {ret} @g({ty} {beside} {g})\ndeclare {ret} @h({ty} {beside} {h})\ndefine {ret} @f({ty} %x, {ty} %y) personality ptr null {{
            {second} invoke {ret} @{callee}({ty} {b} %y) to label %on unwind label %pad\non:\n{first} call {ret} @g({ty} {a} %x)\n{exit}
            pad:\n%e = landingpad {{ ptr, i32 }} cleanup\nresume {{ ptr, i32 }} %e\n}}"
        )
    };
    let results = |[own, g, h, a, b]: [&str; 5], callee: &str| {
        format!(
            "declare {g} {ty} @g()\ndeclare {h} {ty} @h()\ndefine {own} {ty} @f() {{
            %s = call {b} {ty} @{callee}()\n%r = call {a} {ty} @g()\nret {ty} %r\n}}"
        )
    };
    vec![
        place("parameter", one),
        place("argument", calls(["", ""], ["{a}", "{b}"], "g")),
        place("callee's parameter", calls(["{a}", "{b}"], ["", ""], "h")),
        place("result", results(["{a}", "", "", "", "{b}"], "g")),
        place("call's result", results(["", "", "", "{a}", "{b}"], "g")),
        place("callee's result", results(["", "{a}", "{b}", "", ""], "h")),
    ]
}

fn of_function(sample: &Sample) -> Vec<Place> {
    let module = |[own, g, h, a, b]: [&str; 5], [first, second]: [&str; 2]| {
        format!(
            "declare ptr @g(ptr, i64) #1\ndeclare ptr @h(ptr, i64) #2\ndefine ptr @f(ptr %p, i64 %n, ptr %f, i1 noundef %c) #0 {{
            br i1 %c, label %decoy, label %on\ndecoy:\n%s = call ptr {second}(ptr %p, i64 %n) #4\nbr label %on
            on:\n%r = call ptr {first}(ptr %p, i64 %n) #3\n{}\nret ptr %r\n}}
            attributes #0 = {{ nomerge {own} }}\nattributes #1 = {{ nomerge {g} }}\nattributes #2 = {{ nomerge {h} }}
            attributes #3 = {{ nomerge {a} }}\nattributes #4 = {{ nomerge {b} }}",
            sample.beside
        )
    };
    vec![
        place("definition", module(["{a}", "", "{b}", "", ""], ["@g", "@h"])),
        place("call", module(["", "", "", "{a}", "{b}"], ["%f", "%f"])),
        place("callee", module(["", "{a}", "{b}", "", ""], ["@g", "@h"])),
    ]
}

fn of_instruction(sample: &Sample) -> Place {
    let (ty, operation) = match sample.host {
        "in a loop" => return two_loops("", [", !llvm.loop !91"; 2], "{a}", "{b}"),
        "latch" => return two_loops(", !llvm.access.group !90", ["{a}", "{b}"], "", ""),
        "load i8" => ("i8", "load i8, ptr %P"),
        "load ptr" => ("ptr", "load ptr, ptr %P"),
        "load float" => ("float", "load float, ptr %P"),
        "fdiv" => ("float", "fdiv float 1.0, %xP"),
        "call" => ("i8", "call i8 %fP(ptr %P)"),
        "atomicrmw" => ("i8", "atomicrmw add ptr %P, i8 1 monotonic"),
        "store" => ("", "store ptr %fP, ptr %P"),
        "fence" => ("", "fence release"),
        _ => ("", "call void @llvm.memcpy.p0.p0.i64(ptr %P, ptr %fP, i64 1, i1 false)"),
    };
    let at = |pointer: &str, site: &str| {
        let operation = operation.replace('P', pointer);
        if ty.is_empty() { format!("{operation}{site}") } else { format!("%v{pointer} = {operation}{site}") }
    };
    let (ret, exit) = if ty.is_empty() { ("void", "void".into()) } else { (ty, format!("{ty} %vp")) };
    let other = if sample.beside.is_empty() { String::new() } else { format!("store i8 1, ptr %o, {}", sample.beside) };
    let text = format!(
        "declare i8 @g(ptr)\ndeclare i8 @h(ptr)\ndeclare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        define {ret} @f(ptr %p, ptr %q, ptr %o, ptr %fp, ptr %fq, float %xp, float %xq) {{\n{other}\n{}\n{}\nret {exit}\n}}",
        at("q", "{b}"),
        at("p", "{a}")
    );
    place("an instruction", text)
}

/// A loop that never ends or carries a dependence, and another like it.
fn two_loops(group: &str, [first, second]: [&str; 2], a: &str, b: &str) -> Place {
    let each = |name: &str, from: &str, to: &str, site: &str, latch: &str| {
        format!(
            "{name}:\n%i{name} = phi i8 [0, %{from}], [%j{name}, %{name}]\nstore i8 %i{name}, ptr %{name}p{group}{site}
            %j{name} = add i8 %i{name}, 1\nbr i1 %{name}c, label %{name}, label %{to}{latch}"
        )
    };
    let nodes = if first.contains("!0") { "!0 = distinct !{!0{a}}\n!1 = distinct !{!1{b}}" } else { "" };
    let text = format!(
        "define void @f(ptr %xp, ptr %yp, i1 %xc, i1 %yc) {{\nentry:\nbr label %y\n{}\n{}\nexit:\nret void\n}}\n{nodes}",
        each("y", "entry", "x", b, second),
        each("x", "y", "exit", a, first)
    );
    place("a loop", text)
}

fn of_bundle(sample: &Sample) -> Vec<Place> {
    if sample.host == "after a loop" {
        let text = "declare token @llvm.experimental.convergence.entry()\ndeclare token @llvm.experimental.convergence.loop()
            declare i1 @again()\ndefine void @f(ptr %f) convergent {\n%e = call token @llvm.experimental.convergence.entry()
            br label %loop\nloop:\n%t = call token @llvm.experimental.convergence.loop() [\"convergencectrl\"(token %e)]
            %c = call i1 @again()\nbr i1 %c, label %loop, label %exit\nexit:\ncall void %f() convergent {a}\nret void\n}";
        return vec![place("a call", text)];
    }
    let module = |call: &str| {
        let ty = &call[..3];
        format!(
            "declare ptr @malloc(i64)\ndeclare i64 @llvm.ctpop.i64(i64)\ndefine void @f(ptr %f, i64 %m, i64 %n) {{
            %s = call {call}(i64 %m) {{b}}\n%r = call {call}(i64 %n) {{a}}
            store {ty} %r, ptr %f\nret void\n}}"
        )
    };
    let callees = [("a call", "i64 %f"), ("an allocator", "ptr @malloc"), ("an intrinsic", "i64 @llvm.ctpop.i64")];
    let alone = "declare i64 @llvm.ctpop.i64(i64)\ndefine void @f(i64 %n) {\n%r = call i64 @llvm.ctpop.i64(i64 %n) {a}\nret void\n}";
    let all = callees.into_iter().map(|(name, call)| place(name, module(call)));
    all.chain(sample.text.contains("made-up").then(|| place("a pure call alone", alone))).collect()
}

/// A function that shows the addresses of two globals, and calls another.
const USER: &str = "(ptr %p) {own} {\n%v = load i8, ptr @x\n%c = icmp eq ptr @x, @y\ncall void @g(i8 %v, i1 %c, ptr @f, ptr @x)\nret void\n}
    declare void @g(i8, i1, ptr, ptr)";

fn of_definition() -> Vec<Place> {
    let module = |own, [x, y]: [&str; 2]| {
        format!("@x = global i8 0{x}\n@y = global i8 0{y}\ndefine void @f{}", USER.replace("{own}", own))
    };
    vec![
        place("function", module("{a}", ["", ""])),
        Place { separator: ", ", ..place("global", module("", ["{a}", "{b}"])) },
    ]
}

fn of_header(sample: &Sample) -> Vec<Place> {
    let plain = "@x = constant i8 0\n@y = constant i8 0\n";
    let function = match sample.host {
        "first" => format!("{plain}define {{a}} void @f{}", USER.replace("{own}", "")),
        _ => format!("{plain}define void @f{}", USER.replace("{own}", "{a}")),
    };
    let (globals, separator) = match sample.host {
        "last" => ("@x = constant i8 0{a}\n@y = constant i8 0{b}\n", ", "),
        _ => ("@x = {a} constant i8 0\n@y = {b} constant i8 0\n", ""),
    };
    let global = format!("{globals}define void @f{}", USER.replace("{own}", ""));
    vec![place("function", function), Place { separator, ..place("global", global) }]
}
