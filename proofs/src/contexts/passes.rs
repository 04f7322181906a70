//! Runs `opt` on many drafts at once, as one module in which each has its own names.

use std::io;
use std::process::Command;

use itertools::Itertools;

use super::draft::Draft;
use super::script::CALLEES;
use crate::{CRASHED, output};

pub const PIPELINES: [&str; 12] = [
    "function(instcombine<no-verify-fixpoint>)",
    "function(gvn)",
    "function(dse)",
    "cgscc(inline)",
    "cgscc(function-attrs)",
    "function(sroa,simplifycfg)",
    "function(early-cse<memssa>,adce)",
    "function(memcpyopt,sink,mldst-motion)",
    "function(loop-mssa(licm),loop(loop-deletion))",
    "function(newgvn,correlated-propagation,jump-threading)",
    "cgscc(inline,function-attrs,function(sroa,instcombine<no-verify-fixpoint>,gvn,dse))",
    "default<O2>",
];

/// The text of each draft after the passes, unless they crash on it.
pub fn apply(passes: &str, drafts: &[&Draft]) -> io::Result<Vec<Option<String>>> {
    let names = || CALLEES.into_iter().chain(["f"]);
    let (mut shared, mut own) = (Vec::new(), String::new());
    for (index, draft) in drafts.iter().enumerate() {
        let text = names()
            .fold(draft.to_string(), |text, name| text.replace(&format!("@{name}("), &format!("@{name}.{index}(")));
        for line in text.split_inclusive('\n') {
            let is_shared =
                line.starts_with(['@', '!']) || line.starts_with("declare") && !line.contains(&format!(".{index}("));
            if is_shared { shared.push(line.to_owned()) } else { own.push_str(line) }
        }
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, shared.into_iter().unique().join("") + &own)?;
    let text = match output(Command::new("opt-22").args(["-S", &format!("-passes={passes}")]).arg(file.path())) {
        Err(error) if error.kind() == CRASHED && drafts.len() == 1 => return Ok(vec![None]),
        Err(error) if error.kind() == CRASHED => {
            return drafts.chunks(drafts.len() / 2).map(|part| apply(passes, part)).flatten_ok().collect();
        }
        text => text?,
    };
    let module = tv_parser::parse_module("opt.ll", &text).map_err(|error| io::Error::other(error.message))?;
    let part = |index| {
        let text = module.extract_all([&*format!("f.{index}"), &*format!("helper.{index}")]).to_string();
        let lines =
            text.split_inclusive('\n').filter(|line| !line.starts_with('@') && !line.starts_with("source_filename"));
        format!("{}{}", Draft::default(), lines.collect::<String>().replace(&format!(".{index}("), "("))
    };
    Ok((0..drafts.len()).map(part).map(Some).collect())
}
