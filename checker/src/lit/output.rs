//! The module that a run expects: the input, with each function that has `CHECK` lines replaced by them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use itertools::Itertools;
use tv_parser::ir::{Function, Module, Value};

use super::Gap;
use super::directive::Checks;
use super::function::{Context, Written};
use crate::error::Result;
use crate::report::global_name;

pub(super) struct Output {
    pub module: Module,
    /// For each function with lines: what they leave out, or why it was left as in the input.
    pub gaps: HashMap<String, Result<Vec<Gap>, String>>,
}

/// Takes some lines out of the test, and writes others.
struct Patch {
    /// The function that it replaces, if it does.
    function: Option<String>,
    removed: Range<usize>,
    written: Vec<Written>,
}

pub(super) fn rebuild(input: &Module, checks: &Checks) -> Result<Output> {
    let (context, text) = (Context::new(input, checks), &input.source.text);
    let starts = text.match_indices('\n').map(|(at, _)| at + 1).collect_vec();
    let line_of = |offset: usize| starts.partition_point(|&start| start <= offset);
    let (mut patches, mut gaps) = (Vec::new(), HashMap::new());
    for line in &checks.definitions {
        let Some(written) = context.definition(line) else { continue };
        let name = written.split(" = ").next().unwrap_or_default();
        let replaced =
            input.globals.iter().find(|global| global_name(&global.name) == name).map(|global| global.span.range());
        let removed = replaced.map_or(0..0, |span| line_of(span.start)..line_of(span.end - 1) + 1);
        patches.push(Patch { function: None, removed, written: vec![(line.index, written)] });
    }
    for original in input.functions.iter().filter(|function| !function.is_declaration()) {
        let Some(block) = checks.block(&original.name) else { continue };
        let left_out = context.function(block, original).map(|(written, left_out)| {
            let removed = line_of(original.span.start as usize)..line_of(closing_brace(text, original)) + 1;
            patches.push(Patch { function: Some(original.name.to_string()), removed, written });
            left_out
        });
        gaps.insert(original.name.to_string(), left_out);
    }

    // A patch that does not parse is dropped, which costs only its own function.
    loop {
        let callees = new_callees(input, &patches);
        let declarations = callees.iter().map(|name| format!("declare void @{name}()\n")).join("");
        let name = format!("{} (CHECK)", input.source.name);
        let parse = |declarations: &str| tv_parser::parse_module(&name, &(patched(text, &patches) + declarations));
        let error = match parse(&declarations) {
            Ok(module) if callees.is_empty() => return Ok(Output { module, gaps }),
            Ok(module) => return Ok(Output { module: parse(&declared(&module, &callees, &mut gaps))?, gaps }),
            Err(error) => error,
        };
        let lines = error.labels.iter().map(|(span, _)| error.source.position(span.start).0 - 1).collect_vec();
        let culprit = lines
            .iter()
            .find_map(|line| patches.iter().position(|patch| patch.written.iter().any(|(index, _)| index == line)));
        // A function without its last line runs into the next one, where the fault then shows.
        let before = || {
            patches.iter().rposition(|patch| {
                patch.function.is_some() && lines.first().is_some_and(|&line| patch.written[0].0 <= line)
            })
        };
        let Some(culprit) = culprit.or_else(before) else { return Err(error.into()) };
        if let Some(function) = patches.remove(culprit).function {
            gaps.insert(function, Err(format!("line {}: {}", lines[0] + 1, error.message)));
        }
    }
}

/// The offset of the brace that ends a definition.
fn closing_brace(text: &str, function: &Function) -> usize {
    let mut offset = function.insts().last().map_or(function.span.end, |inst| inst.span.end) as usize;
    for line in text[offset..].split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or_default().trim_end();
        if code.ends_with('}') && !code.contains("uselistorder") {
            break;
        }
        offset += line.len();
    }
    offset
}

fn patched(text: &str, patches: &[Patch]) -> String {
    let mut changes: BTreeMap<usize, &str> =
        patches.iter().flat_map(|patch| patch.removed.clone()).map(|index| (index, "")).collect();
    changes.extend(patches.iter().flat_map(|patch| &patch.written).map(|(index, line)| (*index, line.as_str())));
    text.lines().enumerate().flat_map(|(index, line)| [changes.get(&index).unwrap_or(&line), "\n"]).collect()
}

/// The functions that only the output calls, such as `puts`. The parser declares intrinsics by itself.
fn new_callees(input: &Module, patches: &[Patch]) -> Vec<String> {
    let lines = patches
        .iter()
        .flat_map(|patch| &patch.written)
        .filter(|(_, line)| line.contains("call ") || line.contains("invoke "));
    let names = lines.flat_map(|(_, line)| line.split('@').skip(1)).filter_map(|rest| Some(rest.split_once('(')?.0));
    let is_plain =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
    let is_new =
        |name: &&str| !name.starts_with("llvm.") && input.function(name).is_none() && input.global(name).is_none();
    names.filter(is_plain).unique().filter(is_new).map(str::to_owned).collect()
}

/// Declares each new callee with the type of a call, and notes in its callers that nothing more is known of it.
fn declared(module: &Module, callees: &[String], gaps: &mut HashMap<String, Result<Vec<Gap>, String>>) -> String {
    let mut declarations = BTreeMap::new();
    for caller in &module.functions {
        for call in caller.insts().filter_map(|inst| inst.op.call()) {
            let Value::Global(name) = &call.callee.value else { continue };
            let Some(declaration) =
                Function::declaration_for(call).filter(|_| callees.iter().any(|new| **new == **name))
            else {
                continue;
            };
            declarations.insert(name, declaration);
            let gap =
                Gap { what: format!("the declaration of {}", global_name(name)), may_break: false, may_mend: true };
            if let Some(Ok(gaps)) = gaps.get_mut(&*caller.name)
                && !gaps.contains(&gap)
            {
                gaps.push(gap);
            }
        }
    }
    declarations.values().join("\n")
}
