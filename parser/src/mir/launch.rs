//! Reads what an AMDGPU function is told of its launch, from `machineFunctionInfo` and from the embedded IR.

use super::Launch;
use super::yaml::{Kind, Node};
use crate::error::Res;
use crate::ir::{Function, Metadata, Module};

const LARGEST_GROUP: u32 = 1024;

pub(super) fn read(document: &Node, ir: &Module, name: &str) -> Res<Launch> {
    let group_size = [0, 1, 2].map(|axis| {
        let stated = ir.function(name).and_then(|function| group_size(ir, function, axis));
        stated.filter(|size| (1..=LARGEST_GROUP).contains(size)).unwrap_or(LARGEST_GROUP)
    });
    let mut launch = Launch { group_size, ..Launch::default() };
    let Some(info) = document.get("machineFunctionInfo") else { return Ok(launch) };
    launch.argument_bytes = info.value("explicitKernArgSize", 0)?;
    if let Some(Kind::Mapping(entries)) = info.get("argumentInfo").map(|node| &node.kind) {
        for entry in entries.chunks_exact(2) {
            let Some(register) = entry[1].get("reg") else { continue };
            let mask = Some(entry[1].value("mask", 0)?).filter(|&mask| mask != 0);
            launch.registers.insert(entry[0].text().into(), (register.text().trim_start_matches('$').into(), mask));
        }
    }
    Ok(launch)
}

fn group_size(ir: &Module, function: &Function, axis: usize) -> Option<u32> {
    let required = function.metadata.iter().find(|attachment| &*attachment.kind == "reqd_work_group_size");
    match required.and_then(|attachment| ir.tuple(&attachment.node)?.get(axis)) {
        Some(Metadata::Value(size)) => size.as_u64()?.try_into().ok(),
        _ => function.attrs.string("amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok(),
    }
}
