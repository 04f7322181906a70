//! Small mistakes, of the kinds that a vectoriser might make.

use fastrand::Rng;
use itertools::Itertools;

/// What a word may be replaced with.
const SWAPS: [(&str, &[&str]); 22] = [
    ("add", &["add nsw", "add nuw", "sub", "or"]),
    ("sub", &["sub nsw", "sub nuw", "add"]),
    ("mul", &["mul nsw", "mul nuw", "add"]),
    ("shl", &["shl nuw", "shl nsw"]),
    ("and", &["or"]),
    ("or", &["or disjoint", "and", "xor"]),
    ("xor", &["or"]),
    ("urem", &["srem", "udiv"]),
    ("ult", &["ule", "slt", "ugt"]),
    ("ule", &["ult", "sle"]),
    ("ugt", &["uge", "sgt"]),
    ("sgt", &["sge", "ugt"]),
    ("slt", &["sle", "ult"]),
    ("eq", &["ne", "uge", "ule"]),
    ("ne", &["eq", "ult"]),
    ("zext", &["sext", "zext nneg"]),
    ("sext", &["zext"]),
    ("trunc", &["trunc nuw", "trunc nsw"]),
    ("getelementptr", &["getelementptr inbounds", "getelementptr nuw"]),
    ("zeroinitializer", &["poison", "splat (i32 1)"]),
    ("true", &["false"]),
    ("false", &["true"]),
];

/// The module with one word of its function changed. The result need not parse.
pub(super) fn plant(rng: &mut Rng, module: &str) -> Option<String> {
    let start = module.find("define ")?;
    let (start, end) = (start + module[start..].find('\n')?, start + module[start..].find("\n}")?);
    let is_word = |c: char| c.is_ascii_alphanumeric() || "%.-!_".contains(c);
    let runs = module[start..end].chars().chunk_by(|&c| is_word(c));
    let mut words = runs.into_iter().map(|(_, run)| run.collect::<String>()).collect_vec();
    let names = words.iter().filter(|word| word.starts_with('%')).cloned().collect_vec();
    for _ in 0..100 {
        let index = rng.usize(2..words.len() - 2);
        let (word, before, after) = (&words[index], &words[index - 2], &words[index + 2]);
        let new = match (SWAPS.iter().find(|swap| swap.0 == word), word.parse::<i64>()) {
            (Some((_, others)), _) => others[rng.usize(..others.len())].to_owned(),
            (_, Ok(_)) if after == "x" => continue,
            (_, Ok(number)) if before == "align" => (4 * number).to_string(),
            (_, Ok(number)) => [number.wrapping_add(1), number.wrapping_sub(1), number / 2, number.wrapping_mul(2)]
                [rng.usize(..4)]
            .to_string(),
            _ if before == "i1" && word.starts_with('%') => ["true", "false"][rng.usize(..2)].to_owned(),
            _ if word.starts_with('%') && before != "label" && !words[index + 1].contains('=') && rng.u32(..4) == 0 => {
                names[rng.usize(..names.len())].clone()
            }
            _ => continue,
        };
        words[index] = new;
        return Some([&module[..start], &words.concat(), &module[end..]].concat());
    }
    None
}
