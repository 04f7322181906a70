//! The `RUN` lines that pipe `opt` into `FileCheck`: their prefixes, and the target that they compile for.

use itertools::Itertools;

/// The data layouts that `opt` infers from a triple, by how the triple begins. Name mangling is left out.
const LAYOUTS: [(&[&str], &str); 7] = [
    (&["x86_64"], "e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    (&["aarch64", "arm64"], "e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32"),
    (&["riscv64"], "e-p:64:64-i64:64-i128:128-n32:64-S128"),
    (&["riscv32"], "e-p:32:32-i64:64-n32-S128"),
    (&["wasm32"], "e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"),
    (&["nvptx64"], "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"),
    (
        &["amdgcn"],
        "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
         p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-\
         v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
    ),
];

pub(super) struct Run {
    pub passes: String,
    pub prefixes: Vec<String>,
    triple: Option<String>,
    layout: Option<String>,
}

/// The command of each `RUN` line, with its continuations.
pub(crate) fn commands(text: &str) -> Vec<String> {
    let lines = text.lines().filter_map(|line| line.trim_start_matches([';', '#', ' ', '\t']).strip_prefix("RUN:"));
    lines.map(str::trim).join("\n").replace("\\\n", " ").lines().map(str::to_owned).collect()
}

/// For each `RUN` line with `FileCheck`: what it checks, or why that is not the output of `opt` for this file.
pub(super) fn of(text: &str) -> Vec<Result<Run, String>> {
    let checked = commands(text).into_iter().filter(|command| command.contains("FileCheck"));
    checked.map(|command| Run::of(&command).ok_or_else(|| format!("`{command}` is not followed"))).collect()
}

/// The values of a flag, whether written `-flag=value` or `--flag value`.
fn values<'a>(words: &'a [String], flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
    words.iter().enumerate().filter_map(move |(index, word)| {
        let word = word.strip_prefix('-')?.trim_start_matches('-');
        let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        flags.contains(&flag).then(|| value.or(words.get(index + 1).map(String::as_str)))?
    })
}

impl Run {
    fn of(command: &str) -> Option<Run> {
        let stages = command.split('|').map(shlex::split).collect::<Option<Vec<_>>>()?;
        let (filecheck, opts) = stages.split_last()?;
        let is_opt = |stage: &Vec<String>| stage.first().is_some_and(|word| word == "opt" || word == "llvm-dis");
        let names_the_test = |stage: &[String]| stage.iter().any(|word| word == "%s" || word == "<%s");
        if filecheck.first()? != "FileCheck"
            || !opts.iter().all(is_opt)
            || !names_the_test(opts.first()?)
            || !names_the_test(filecheck)
        {
            return None;
        }
        let words = opts.concat();
        let given = values(filecheck, &["check-prefix", "check-prefixes"]).flat_map(|list| list.split(','));
        let passes = values(&words, &["passes", "p"]).join(",");
        let [triple, layout] =
            [&["mtriple"], &["data-layout"]].map(|flag| values(&words, flag).last().map(str::to_owned));
        let is_plain = triple.iter().chain(&layout).all(|value| !value.contains(['"', '\\']));
        is_plain.then(|| Run {
            passes: if passes.is_empty() { "opt".into() } else { passes },
            prefixes: given.pad_using(1, |_| "CHECK").map(str::to_owned).collect(),
            triple,
            layout,
        })
    }

    /// The test as `opt` reads it in this run, with as many lines, and whether its data layout is not known.
    pub fn retargeted(&self, text: &str) -> (String, bool) {
        let written = |key: &str| text.lines().find(|line| line.starts_with(key))?.split('"').nth(1);
        let triple = self.triple.as_deref().or(written("target triple"));
        let inferred = triple.and_then(|triple| {
            let architecture =
                triple.split('-').next().map(|name| if name.starts_with("amdgpu") { "amdgcn" } else { name })?;
            let (_, layout) = LAYOUTS.iter().find(|(names, _)| names.contains(&architecture))?;
            (!triple.ends_with("32") || !triple.contains('-')).then_some(*layout)
        });
        let layout = self.layout.as_deref().or(written("target datalayout")).or(inferred);
        let settings = [("datalayout", layout), ("triple", triple)];
        let mut settings = Some(
            settings.iter().filter_map(|(key, value)| Some(format!("target {key} = \"{}\" ", (*value)?))).join(""),
        );
        let lines =
            text.lines().map(|line| match line.starts_with("target datalayout") || line.starts_with("target triple") {
                true => settings.take().unwrap_or_default() + "\n",
                false => settings.take().unwrap_or_default() + line + "\n",
            });
        (lines.collect(), triple.is_some() && layout.is_none())
    }
}
