//! Numbers the metadata of two printed modules alike, so that their texts differ only where the modules do.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::syntax::token::{Kind, tokens};

/// Nodes are told apart by what they hold, this many levels down.
const DEPTH: usize = 6;

/// The texts with new numbers for their nodes. Nodes with the same content get the same number in both.
///
/// It only renames: no two nodes of one text get one number, however alike they are.
pub fn renumbered(texts: [&str; 2]) -> [String; 2] {
    let mut by_content = FxHashMap::<(u64, usize), usize>::default();
    texts.map(|text| {
        let (nodes, rest): (Vec<_>, Vec<_>) = text.split_inclusive('\n').partition(|line| defined(line).is_some());
        let nodes: FxHashMap<&str, &str> = nodes.into_iter().filter_map(defined).collect();
        if nodes.is_empty() {
            return text.to_string();
        }
        let mut contents: FxHashMap<&str, u64> = nodes.keys().map(|id| (*id, 0)).collect();
        for _ in 0..DEPTH {
            let content = |body| FxBuildHasher.hash_one(replaced(body, |id| contents.get(id).copied().unwrap_or(0)));
            contents = nodes.iter().map(|(id, body)| (*id, content(body))).collect();
        }

        let (mut numbers, mut alike, mut order) =
            (FxHashMap::default(), FxHashMap::<u64, usize>::default(), Vec::new());
        let mut pending = rest.iter().flat_map(|line| ids(line)).collect_vec();
        pending.reverse();
        while let Some(id) = pending.pop() {
            numbers.entry(id).or_insert_with(|| {
                let (content, fresh) = (contents.get(id).copied().unwrap_or(0), by_content.len());
                let count = alike.entry(content).and_modify(|count| *count += 1).or_default();
                order.extend(nodes.get(id).map(|body| (id, *body)));
                pending.extend(nodes.get(id).into_iter().flat_map(|body| ids(body).collect_vec().into_iter().rev()));
                *by_content.entry((content, *count)).or_insert(fresh)
            });
        }
        let renamed = |line: &str| replaced(line, |id| numbers[id] as u64);
        let definitions = order.iter().sorted_by_key(|(id, _)| numbers[id]);
        let definitions = definitions.map(|(id, body)| format!("!{} = {}", numbers[id], renamed(body)));
        rest.iter().map(|line| renamed(line)).chain(definitions).collect()
    })
}

/// The number and the body, if the line defines a node.
fn defined(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('!')?.split_once(" = ").filter(|(id, _)| id.bytes().all(|byte| byte.is_ascii_digit()))
}

fn ids(line: &str) -> impl Iterator<Item = &str> {
    tokens(line).filter(|token| token.kind == Kind::MetadataId).map(|token| token.text)
}

fn replaced(line: &str, number: impl Fn(&str) -> u64) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for token in tokens(line).filter(|token| token.kind == Kind::MetadataId) {
        out += &format!("{}!{}", &line[done..token.span.start as usize], number(token.text));
        done = token.span.end as usize;
    }
    out + &line[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_nodes_share_a_number_across_texts_but_not_within_one() {
        let src = "a !x !7\nb !x !5 \"!5\"\nc !x !6\n!5 = distinct !{!5}\n!6 = distinct !{!6}\n!7 = !{i8 1}\n";
        let tgt = "b !x !9 \"!5\"\n!9 = distinct !{!9}\n";
        let src_after = "a !x !0\nb !x !1 \"!5\"\nc !x !2\n!0 = !{i8 1}\n!1 = distinct !{!1}\n!2 = distinct !{!2}\n";
        assert_eq!(renumbered([src, tgt]), [src_after, "b !x !1 \"!5\"\n!1 = distinct !{!1}\n"]);
    }
}
