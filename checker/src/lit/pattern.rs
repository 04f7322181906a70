//! The patterns of `FileCheck`, split into literal text, variables and wildcards.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    /// `[[NAME:regex]]`, or without a regex `[[NAME]]`.
    Variable {
        name: &'a str,
        regex: Option<&'a str>,
    },
    /// `!3` or `#3`, which is the output's numbering and says nothing of the input's.
    Number(&'a str),
    /// `{{regex}}`, unless the regex matches only one text.
    Wildcard,
}

/// `None` if a bracket is not closed.
pub(super) fn split(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let (mut pieces, mut is_quoted) = (Vec::new(), false);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let length = if rest.starts_with("{{") {
            let regex = &rest[2..rest.find("}}")?];
            pieces.extend(literal(regex).unwrap_or(vec![Piece::Wildcard]));
            regex.len() + 4
        } else if rest
            .strip_prefix("[[")
            .is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c)))
        {
            let inner = &rest[2..2 + end_of_variable(&rest[2..])?];
            let (name, regex) = inner.split_once(':').map_or((inner, None), |(name, regex)| (name, Some(regex)));
            pieces.push(Piece::Variable { name, regex });
            inner.len() + 4
        } else if !is_quoted && "!#".contains(first) && after.starts_with(|c: char| c.is_ascii_digit()) {
            let length = 1 + after.bytes().take_while(u8::is_ascii_digit).count();
            pieces.push(Piece::Number(&rest[..length]));
            length
        } else {
            is_quoted ^= first == '"';
            let length = first.len_utf8() + after.find(['{', '[', '!', '#', '"']).unwrap_or(after.len());
            pieces.push(Piece::Text(&rest[..length]));
            length
        };
        rest = &rest[length..];
    }
    Some(pieces)
}

/// Where the `]]` is that no `[` of the regex belongs to.
fn end_of_variable(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.char_indices().find_map(|(at, c)| {
        let is_end = depth == 0 && text[at..].starts_with("]]");
        depth += i32::from(c == '[') - i32::from(c == ']');
        is_end.then_some(at)
    })
}

/// The text of a regex that only escapes characters, as `\[\[` and `[{][{]` do.
fn literal(mut regex: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while !regex.is_empty() {
        let length = match regex.as_bytes() {
            [b'\\', c, ..] if c.is_ascii_punctuation() => 2,
            [b'[', c, b']', ..] if c.is_ascii_punctuation() => 3,
            _ => return None,
        };
        pieces.push(Piece::Text(&regex[1..2]));
        regex = &regex[length..];
    }
    Some(pieces)
}

/// The variable that `update_test_checks.py` makes of a name in the IR.
pub(super) fn variable_for(name: &str) -> String {
    let prefix = if name.bytes().all(|byte| byte.is_ascii_digit()) { "TMP" } else { "" };
    let name = name.strip_prefix('.').map_or(name.to_owned(), |rest| format!("dot{rest}"));
    format!("{prefix}{}", name.replace(['.', '-'], "_").to_uppercase())
}

#[cfg(test)]
mod tests {
    use super::Piece::{Number, Text, Variable, Wildcard};
    use super::*;

    #[test]
    fn brackets_of_the_ir_are_told_from_those_of_filecheck() {
        let pieces = split(r"[2 x [[S:%.*]]] {{\[\[}}#[[A:[0-9]+]]!7{{.*}}").unwrap();
        let (ty, group) = (Variable { name: "S", regex: Some("%.*") }, Variable { name: "A", regex: Some("[0-9]+") });
        assert_eq!(
            pieces,
            [Text("[2 x "), ty, Text("] "), Text("["), Text("["), Text("#"), group, Number("!7"), Wildcard]
        );
        assert_eq!(split("[[X:%.*"), None);
    }
}
