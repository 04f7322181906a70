//! Finds the IR in what people paste: a Markdown page, Alive2's output, or dumps with their banners.
//!
//! An *excerpt* is a stretch of the text that is meant as IR. Whether it is well formed is for the parser to say.

use std::ops::Range;

/// The languages that a fence around IR may name.
const LANGUAGES: [&str; 7] = ["llvm", "ll", "llvm-ir", "llvmir", "ir", "mir", "yaml"];

/// How lines of IR begin outside a function.
const TOP_LEVEL: [&str; 10] =
    ["define ", "declare ", "attributes #", "target ", "source_filename", "module asm", "@", "!", "%", "$"];

/// The excerpts in order; `None` if the text is nothing but IR.
pub(crate) fn excerpts(text: &str) -> Option<Vec<Range<usize>>> {
    let mentions = |needle: &str| memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
    if !["```", "~~~", "*** IR ", "=>"].into_iter().any(mentions) {
        return None;
    }
    let sides = |range: Range<usize>| match is_transcript(&text[range.clone()]) {
        true => transcript_sides(text, range),
        false => vec![range],
    };
    Some(fenced(text).unwrap_or_else(|| std::iter::once(0..text.len()).collect()).into_iter().flat_map(sides).collect())
}

/// `text` with spaces for all but these excerpts, so that every place in them stays where it is.
pub(crate) fn in_place(text: &str, excerpts: &[Range<usize>]) -> String {
    let mut excerpts = excerpts.iter().peekable();
    let mut kept = String::with_capacity(text.len());
    for (at, line) in lines(text, 0..text.len()) {
        while excerpts.next_if(|excerpt| excerpt.end <= at.start).is_some() {}
        let is_ir = fence(line).is_none() && !line.trim_start().starts_with("*** IR ");
        if is_ir && excerpts.peek().is_some_and(|excerpt| excerpt.start <= at.start) {
            kept.push_str(line);
        } else {
            kept.extend(line.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' }));
        }
    }
    kept
}

/// One excerpt, after as many empty lines as it has before it.
pub(crate) fn alone(text: &str, excerpt: Range<usize>) -> String {
    "\n".repeat(memchr::memchr_iter(b'\n', &text.as_bytes()[..excerpt.start]).count()) + &text[excerpt]
}

/// The text before and after, if the first fence of a page is a diff. Lines keep their numbers.
pub(crate) fn diff_sides(text: &str) -> Option<[String; 2]> {
    let mut fences = lines(text, 0..text.len()).filter_map(|(at, line)| Some((at, fence(line)?)));
    let (start, (opening, _)) = fences.next().filter(|(_, (_, language))| *language == "diff")?;
    let (end, _) = fences.find(|(_, (marks, _))| marks.starts_with(opening))?;
    Some([['+', '-'], ['-', '+']].map(|[other, own]| {
        let side = |line: &str| {
            if line.starts_with(other) { "\n".into() } else { line.replacen(own, " ", line.starts_with(own).into()) }
        };
        alone(text, start.end..start.end)
            + &text[start.end..end.start].split_inclusive('\n').map(side).collect::<String>()
    }))
}

/// Whether the text holds several dumps of `opt`.
pub(crate) fn is_dump(text: &str) -> bool {
    text.lines().filter(|line| line.trim_start_matches([';', ' ']).starts_with("*** IR Dump ")).nth(1).is_some()
}

fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[range.clone()].split_inclusive(['\n', '\r']).scan(range.start, |start, line| {
        *start += line.len();
        Some((*start - line.len()..*start, line))
    })
}

/// The run of backticks or tildes that makes this line a fence, and the word after it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = ['`', '~'].into_iter().find(|mark| line.chars().take(3).eq([*mark; 3]))?;
    let language = line.trim_start_matches(mark);
    Some((&line[..line.len() - language.len()], language.split_whitespace().next().unwrap_or("")))
}

/// The fences that hold IR. `None` unless one fence is closed: a lone one is half of a pair, and may be either half.
fn fenced(text: &str) -> Option<Vec<Range<usize>>> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for (at, (marks, language)) in lines(text, 0..text.len()).filter_map(|(at, line)| Some((at, fence(line)?))) {
        match open {
            None => open = Some((marks, language, at.end)),
            Some((opening, language, start)) if marks.starts_with(opening) => {
                blocks.push((language, start..at.start));
                open = None;
            }
            Some(_) => {}
        }
    }
    let first = blocks.first()?.1.clone();
    blocks.extend(open.map(|(_, language, start)| (language, start..text.len())));

    // A page often shows the same functions again, in the output of some tool.
    let rank = |(language, range): &(&str, Range<usize>)| {
        let block = &text[range.clone()];
        let is_ir = language.is_empty() || LANGUAGES.iter().any(|known| language.eq_ignore_ascii_case(known));
        holds_ir(block).then(|| (is_ir, !is_transcript(block)))
    };
    Some(match blocks.iter().filter_map(rank).max() {
        Some(best) => blocks.iter().filter(|block| rank(block) == Some(best)).map(|block| block.1.clone()).collect(),
        None => vec![first],
    })
}

fn holds_ir(block: &str) -> bool {
    let mut lines = block.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let is_definition = |line: &str| match line.split_once(" = ") {
        Some((name, rest)) if name.starts_with(['%', '$']) => rest.starts_with("type") || rest.starts_with("comdat"),
        Some(_) => TOP_LEVEL.iter().any(|start| line.starts_with(start)),
        None => false,
    };
    lines.clone().any(|line| line.starts_with("define ") || line.starts_with("declare ") || line.starts_with("body:"))
        || lines.find(|line| !line.starts_with(';')).is_some_and(is_definition)
}

/// Alive2 prints a rule, the source, a line `=>`, the target, and then its verdict.
fn is_transcript(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| line.trim() == "=>")
}

/// The stretches of IR on either side of each `=>`.
fn transcript_sides(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let (mut sides, mut start, mut in_body, mut has_function) = (Vec::new(), range.start, false, false);
    for (at, line) in lines(text, range.clone()).map(|(at, line)| (at, line.trim())) {
        let is_ir = line.is_empty() || line.starts_with(';') || TOP_LEVEL.iter().any(|it| line.starts_with(it));
        if line == "=>" || !(in_body || is_ir) {
            sides.extend(has_function.then_some(start..at.start));
            (start, in_body, has_function) = (at.end, false, false);
        } else {
            has_function |= line.starts_with("define ");
            in_body = (in_body || line.starts_with("define "))
                && !(line == "}" || line.starts_with("define ") && line.ends_with('}'));
        }
    }
    sides.extend(has_function.then_some(start..range.end));
    sides
}
