//! What `opt` prints as it works: banners, each followed by a module, a function or nothing.

use std::io::{BufRead, BufReader, Read};

use super::listing::is_number;

pub(super) const LONGEST_MESSAGES: usize = 1 << 16;

/// A banner, and the lines up to the next one.
#[derive(Default)]
pub(super) struct Section {
    banner: String,
    pub ir: String,
    /// What `opt` said beside the dump.
    pub messages: String,
}

pub(super) enum Banner<'a> {
    /// The IR at the start, or before a pass.
    Before,
    /// `unit` is `[module]`, a function's name, or a description of a loop or of a cycle of calls.
    After {
        pass: &'a str,
        unit: &'a str,
    },
    /// The pass deleted its loop or function, and nothing is printed.
    Deleted {
        pass: &'a str,
    },
    Other,
}

impl Section {
    pub fn of_message(messages: String) -> Section {
        Section { messages, ..Section::default() }
    }

    pub fn banner(&self) -> Banner<'_> {
        Banner::of(&self.banner)
    }
}

impl Banner<'_> {
    pub fn of(line: &str) -> Banner<'_> {
        let banner = line.trim_end().trim_start_matches("*** IR ").trim_end_matches(" ***");
        let after = banner.strip_prefix("Dump After ").map(|rest| rest.split_once(" on ").unwrap_or((rest, "")));
        let deleted = banner.strip_prefix("Pass ").and_then(|rest| rest.strip_suffix(" invalidated"));
        let deleted = deleted.or(after.filter(|_| banner.ends_with("(invalidated)")).map(|(pass, _)| pass));
        match (deleted.map(unqualified), after.map(|(pass, unit)| (unqualified(pass), unit))) {
            (Some(pass), _) if pass.contains("PassManager") || pass.contains("Adaptor") => Banner::Other,
            (Some(pass), _) => Banner::Deleted { pass },
            (None, Some((pass, unit))) => Banner::After { pass, unit },
            _ if banner.starts_with("Dump Before ") || banner.starts_with("Dump At Start") => Banner::Before,
            _ => Banner::Other,
        }
    }
}

/// A pass's class, without its number in the run or the namespace that a plugin's class is often in.
fn unqualified(pass: &str) -> &str {
    let class = pass.split_once('-').filter(|(number, _)| is_number(number)).map_or(pass, |(_, class)| class);
    ["(anonymous namespace)::", "{anonymous}::"].into_iter().fold(class, str::trim_start_matches)
}

/// Cuts `opt`'s standard error at its banners, until `deliver` declines.
pub(super) fn split(stream: impl Read, mut deliver: impl FnMut(Section) -> bool) {
    const TOP_LEVEL: [&str; 13] = [
        "!",
        "@",
        ";",
        "\n",
        "%",
        "$",
        "^",
        "define ",
        "declare ",
        "attributes ",
        "target ",
        "source_filename",
        "module asm",
    ];
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    let (mut section, mut bytes, mut in_body) = (Section::default(), Vec::new(), false);
    while stream.read_until(b'\n', &mut bytes).is_ok_and(|length| length > 0) {
        let line = String::from_utf8_lossy(&bytes);
        let banner = line.strip_prefix("; ").unwrap_or(&line);
        if banner.starts_with("*** IR ") {
            let next = Section { banner: banner.into(), ..Section::default() };
            if !deliver(std::mem::replace(&mut section, next)) {
                return;
            }
            in_body = false;
        } else if (in_body || TOP_LEVEL.iter().any(|start| line.starts_with(start)))
            && section.messages.is_empty()
            && !section.banner.is_empty()
        {
            in_body = line.starts_with("define ") || (in_body && !line.starts_with('}'));
            section.ir += &line;
        } else if section.messages.len() < LONGEST_MESSAGES {
            section.messages += &line;
        }
        bytes.clear();
    }
    deliver(section);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_report_is_not_taken_for_ir() {
        let ir = "define void @f() {\nwarning:\n  ret void\n}\n";
        let stderr = format!("*** IR Dump After P on f ***\n{ir}Stack dump:\n%x = broken\n");
        let mut sections = Vec::new();
        split(stderr.as_bytes(), |section| {
            sections.push(section);
            true
        });
        assert_eq!((&*sections[1].ir, &*sections[1].messages), (ir, "Stack dump:\n%x = broken\n"));
    }
}
