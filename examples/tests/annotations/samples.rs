//! How each annotation is written, and what it needs around it for a change to matter.

use tv_semantics::annotations::table::Position;

#[derive(Clone, Default)]
pub struct Sample {
    pub text: String,
    /// Forms that say less, or something else.
    pub weaker: &'static [&'static str],
    /// The type of the value that it is on, or the instruction.
    pub host: &'static str,
    /// The places that it cannot stand at, or says nothing at.
    pub except: &'static [&'static str],
    /// What must stand beside it.
    pub beside: &'static str,
}

fn sample(text: &str) -> Sample {
    Sample { text: text.into(), ..Sample::default() }
}

impl Sample {
    fn weaker(self, weaker: &'static [&'static str]) -> Sample {
        Sample { weaker, ..self }
    }

    fn on(self, host: &'static str) -> Sample {
        Sample { host, ..self }
    }

    fn except(self, except: &'static [&'static str]) -> Sample {
        Sample { except, ..self }
    }

    fn beside(self, beside: &'static str) -> Sample {
        Sample { beside, ..self }
    }
}

const RESULTS: &[&str] = &["result", "call's result", "callee's result"];
const DECLARATIONS: &[&str] = &["definition", "callee"];

/// Empty for a name that the test does not know.
pub fn of(position: Position, name: &str) -> Vec<Sample> {
    match position {
        Position::Value => of_value(name).into_iter().collect(),
        Position::Function => of_function(name),
        Position::Instruction => of_instruction(name),
        Position::Loop => vec![sample(&match name {
            "llvm.loop.parallel_accesses" => format!("!{{!\"{name}\", !90}}"),
            _ => format!("!{{!\"{}\"}}", name.replace('*', "x")),
        })],
        Position::Bundle => of_bundle(name).into_iter().collect(),
        Position::Definition => of_definition(name).into_iter().collect(),
        Position::Header => of_header(name).into_iter().collect(),
    }
}

/// Annotations that are not in the table.
pub fn unlisted(position: Position) -> Vec<Sample> {
    const GLOBAL: &[&str] = &["function"];
    match position {
        Position::Value => vec![sample(r#""made-up"="1""#).weaker(&[r#""made-up"="2""#]).on("ptr")],
        Position::Function => {
            vec![sample(r#""target-cpu"="a""#).weaker(&[r#""target-cpu"="b""#]), sample(r#""probe-stack"="f""#)]
        }
        Position::Instruction => vec![sample("!made.up !{i32 1}").weaker(&["!made.up !{i32 2}"]).on("store")],
        Position::Loop => vec![sample(r#"!{!"made.up"}"#)],
        Position::Bundle => vec![sample(r#"["made-up"(i32 1)]"#).weaker(&[r#"["made-up"(i32 2)]"#])],
        Position::Definition => vec![sample("!type !{i64 0, !\"a\"}").weaker(&["!type !{i64 0, !\"b\"}"])],
        Position::Header => {
            let first = ["weak", "linkonce_odr", "internal", "hidden", "protected", "dllexport", "dso_local"];
            let mut all: Vec<Sample> = first.iter().map(|word| sample(word).on("first")).collect();
            all.extend(["thread_local", "externally_initialized"].map(|word| sample(word).on("first").except(GLOBAL)));
            all.push(sample(r#"section "a""#).weaker(&[r#"section "b""#]).on("last"));
            all.push(sample(r#"partition "a""#).on("last"));
            all
        }
    }
}

fn of_value(name: &str) -> Option<Sample> {
    let (plain, pointer) = (sample(name).on("i8"), sample(name).on("ptr"));
    let of_parameter = |text: &str| sample(text).on("ptr").except(RESULTS);
    Some(match name {
        "zeroext" | "signext" | "inreg" | "noext" | "noundef" => plain,
        "nonnull" | "noalias" => pointer,
        "nest" | "swiftself" | "swiftasync" | "swifterror" | "readnone" | "readonly" | "writeonly" | "nofree"
        | "returned" | "dead_on_return" | "dead_on_unwind" | "allocptr" => of_parameter(name),
        "alignstack" => of_parameter("alignstack(16)").weaker(&["alignstack(8)"]),
        "byval" => of_parameter("byval(i64) align 16").weaker(&["byval(i32) align 16", "byval(i64) align 8"]),
        "byref" => of_parameter("byref(i64)").weaker(&["byref(i32)"]),
        "sret" | "inalloca" | "preallocated" => of_parameter(&format!("{name}(i64)")),
        "elementtype" => sample("elementtype(i64)").weaker(&["elementtype(i32)"]).on("asm"),
        "immarg" => sample(name).on("intrinsic"),
        "align" => sample("align 16").weaker(&["align 8"]).on("ptr"),
        "range" => sample("range(i8 0, 4)").weaker(&["range(i8 0, 8)"]).on("i8"),
        "nofpclass" => sample("nofpclass(nan inf)").weaker(&["nofpclass(nan)"]).on("float"),
        "dereferenceable" => {
            sample("dereferenceable(16)").weaker(&["dereferenceable(8)", "dereferenceable_or_null(16)"]).on("ptr")
        }
        "dereferenceable_or_null" => {
            sample("dereferenceable_or_null(16)").weaker(&["dereferenceable_or_null(8)"]).on("ptr")
        }
        "allocalign" => plain.except(RESULTS),
        "captures" => of_parameter("captures(none)").weaker(&[
            "captures(address_is_null)",
            "captures(address)",
            "captures(address, read_provenance)",
            "captures(ret: address, provenance)",
        ]),
        "initializes" => of_parameter("initializes((0, 16))").weaker(&["initializes((0, 8))"]),
        "writable" => of_parameter(name).beside("dereferenceable(8)"),
        _ => return None,
    })
}

fn of_function(name: &str) -> Vec<Sample> {
    let one = match name {
        "memory" => {
            let each = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"].into_iter().flat_map(
                |location| ["read", "write"].map(|access| sample(&format!("memory(readwrite, {location}: {access})"))),
            );
            return each
                .chain([sample("memory(none)").weaker(&["memory(read)", "memory(write)", "memory(argmem: readwrite)"])])
                .collect();
        }
        // Only a loop of its own can break it.
        "mustprogress" => sample(name).except(&["definition"]),
        "allocsize" => sample("allocsize(1)"),
        "allockind" => sample(r#"allockind("alloc,zeroed")"#).weaker(&[r#"allockind("alloc")"#]),
        "speculatable" => sample(name).except(&["call"]),
        "vscale_range" => sample("vscale_range(1, 2)").weaker(&["vscale_range(1, 4)"]),

        "alignstack" => sample("alignstack(16)"),
        "preallocated" => sample("preallocated(i32)"),
        "denormal_fpenv" => sample("denormal_fpenv(preservesign)"),
        "\"denormal-fp-math\"" | "\"denormal-fp-math-f32\"" => sample(&format!("{name}=\"preserve-sign\"")),
        "convergent" => sample(name).beside("call void %f() convergent"),
        "builtin" => sample(name).except(DECLARATIONS),
        "jumptable" => sample(name).except(&["call"]),
        "optnone" => sample("optnone noinline"),
        _ if name.starts_with('"') => sample(&format!("{}=\"true\"", name.replace('*', "x"))),
        "nosanitize_*" => sample("nosanitize_bounds"),
        "sanitize_*" => sample("sanitize_address"),
        _ => sample(name),
    };
    vec![one]
}

fn of_instruction(name: &str) -> Vec<Sample> {
    let with = |node: &str| sample(&format!("!{name} {node}"));
    let on_each = |sample: Sample, hosts: &[&'static str]| hosts.iter().map(|host| sample.clone().on(host)).collect();
    vec![match name {
        "range" => return on_each(with("!{i8 0, i8 4}").weaker(&["!range !{i8 0, i8 8}"]), &["load i8", "call"]),
        "nonnull" | "noundef" | "nofree" => with("!{}").on("load ptr"),
        "align" | "dereferenceable" | "dereferenceable_or_null" => with("!{i64 16}").on("load ptr"),
        "nofpclass" => with("!{i32 3}").weaker(&["!nofpclass !{i32 1}"]).on("load float"),
        "fpmath" => with("!{float 4.0}").weaker(&["!fpmath !{float 2.0}"]).on("fdiv"),
        "callees" => with("!{ptr @g}").weaker(&["!callees !{ptr @g, ptr @h}"]).on("call"),
        "invariant.load" => with("!{}").on("load i8"),
        "tbaa" => {
            return on_each(with("!83").weaker(&["!tbaa !84"]), &["load i8", "store", "call", "memcpy", "atomicrmw"]);
        }
        "alias.scope" => {
            return on_each(with("!{!86}").beside("!noalias !{!86}"), &["load i8", "store", "call", "memcpy"]);
        }
        "noalias" => {
            return on_each(with("!{!86}").beside("!alias.scope !{!86}"), &["load i8", "store", "call", "memcpy"]);
        }
        "llvm.access.group" => with("!90").on("in a loop"),
        "llvm.loop" => with("!91").on("latch"),
        "tbaa.struct" => with("!{i64 0, i64 1, !83}").on("memcpy"),
        "invariant.group" => return on_each(with("!{}"), &["load i8", "store"]),
        "captures" => with("!{!\"address\"}").on("store"),
        "noalias.addrspace" => with("!{i32 5, i32 6}").on("atomicrmw"),
        "mmra" => return on_each(with("!{!\"a\", !\"b\"}"), &["atomicrmw", "fence"]),
        _ if name.starts_with("amdgpu.") => with("!{}").on("atomicrmw"),
        _ => with("!{}").on("load i8"),
    }]
}

fn of_bundle(name: &str) -> Option<Sample> {
    Some(match name {
        "deopt" => sample(r#"["deopt"(i32 1)]"#).weaker(&[r#"["deopt"(i32 2)]"#]),
        "kcfi" => sample(r#"["kcfi"(i32 1)]"#).weaker(&[r#"["kcfi"(i32 2)]"#]),
        "ptrauth" => sample(r#"["ptrauth"(i32 0, i64 1)]"#).weaker(&[r#"["ptrauth"(i32 0, i64 2)]"#]),
        "funclet" => sample(r#"["funclet"(token none)]"#),
        "convergencectrl" => sample(r#"["convergencectrl"(token %t)]"#).on("after a loop"),
        _ => return None,
    })
}

fn of_definition(name: &str) -> Option<Sample> {
    Some(match name {
        "reqd_work_group_size" => sample("!reqd_work_group_size !{i32 1, i32 1, i32 1}").except(&["global"]),
        "callback" => sample("!callback !{!{i64 0, i1 false}}").except(&["global"]),
        "absolute_symbol" => sample("!absolute_symbol !{i64 0, i64 256}"),
        _ => sample(&format!("!{name} !{{}}")),
    })
}

fn of_header(name: &str) -> Option<Sample> {
    Some(match name {
        "default" | "dso_preemptable" => sample(name).on("first"),
        "external" => sample(name).on("first").except(&["global"]),
        "align" => sample("align 16").weaker(&["align 8"]).on("last"),
        "unnamed_addr" | "local_unnamed_addr" => sample(name).on("middle"),
        _ => return None,
    })
}
