//! Well-known expressions that share too many operands for chance to write them, and their near misses.

use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;

use super::operations::{OPERATIONS, Operation, Tree, class};
use crate::fuzz::{chance, pick};

/// In prefix notation. `x`, `y` and `z` are parameters, `C`, `K` and `L` constants, `w` the width, and `_` is any leaf.
/// `a|b` is either operation. `cmp`, `fcmp`, `bit`, `shift`, `op` and `op2` are any of their family, and the same
/// each time.
const TABLE: &str = "
select cmp x y x y
select cmp x C x C
select cmp x C x K
select cmp x C C+1 x
select cmp x C op x K _
select eq|ne x C op x y y
select slt|sgt|sle|sge x 0 neg x x
select sgt x -1 x neg x
select slt|sgt x y sub y x sub x y
select ugt|ult|uge x y sub x y 0
select ult|ugt add x y x -1 add x y
select slt x 0 -1|1 0
select sgt x -1 0 -1|1
select slt x C C select sgt x K K x
select eq|ne x 0 w ctlz|cttz x _
select eq|ne y 0 x or shl x y lshr x sub w y
select eq|ne y 0 0 udiv|urem|mul x y
select eq|ne and x C 0 y or|xor y K
select x op y z op y _
select x op y z y
select x select x y z _
select x y select x z _
select not1 x y z
select cmp x y 1|-1 0
select slt|ult x y -1 zext1 ne x y
op select x C K _
cmp select x C K _
or|xor|add shl x C lshr x w-C
or|xor|add shl x C lshr y w-C
or shl x y lshr x sub w y
or shl x and y w-1 lshr x and neg y w-1
lshr|ashr shl x C C
lshr|ashr shl x y y
shl lshr|ashr x C C
shift shift x C K
and shift x C K
shift bit x K C
bit shift x C shift y C
sub xor x ashr x w-1 ashr x w-1
xor add x ashr x w-1 ashr x w-1
ashr|lshr x w-1
trunc lshr|ashr mul zext|sext x zext|sext y C
trunc lshr add zext x zext y 1
trunc op zext x zext y
trunc op sext x sext y
trunc shift zext|sext x C
zext|sext op trunc x C
op zext x zext y
op sext x sext y
cmp zext x zext y
cmp sext x sext y
cmp zext|sext x C
eq|ne sext|zext trunc x x
bit not x not y
and1|or1|both|either not1 x not1 y
not bit not x y
or|xor|add|sub and x y xor|or x y
sub|xor|and or x y and|xor x y
or|xor|add and x y and not x z
or|xor|add and x C and y ~C
or|xor and x not y and not x y
and or x y not and x y
xor and xor x y z y
bit bit x y x
and|or|xor and|or|xor x y and|or|xor x z
add|sub mul x y mul x z
add|sub mul|shl x C x
add|sub mul|shl x C mul|shl x K
sub add x y add x z
sub|add sub x y sub y|z z|x
sub x add|sub x y
sub add x y x|y
add sub x y y
add not x 1|C
op op x C K
op op2 x y op2 x z
op op2 x z op2 y z
op op2 x C op2 x K
op op2 x C op2 y C
op op2 x y bit x y
op op2 x C K
op op x C op y K
op op x y y
op x x
sub C sub|add x K
sub C sub K x
sub x mul udiv|sdiv x y y
sub x mul udiv|sdiv x C C
mul udiv|sdiv x C C
udiv|sdiv|urem|srem mul x y y
udiv|sdiv|urem|srem mul|shl x C C|K
udiv|sdiv|urem|srem|mul x shl 1 y
op neg x neg y
and x add x -1
and x neg x
add shl 1 x -1
eq|ne and x add x -1 0
eq|ne and x C C|0
eq|ne|ult|ugt ctpop x 1|2
eq|ne and x shl 1 y 0
eq|ne urem|srem x C 0|K
cmp sub|xor x y 0
cmp op x y x
cmp op x C x
cmp op x C K
cmp op op2 x C K L
eq|ne and shift x C K L|0
op op2 shift|bit x C K L
cmp op x z op y z
cmp op x y op x z
cmp op x C op y C
cmp not x not y
cmp neg x neg y
cmp x x
ne|eq udiv mul x y x y
and1|or1|both|either|xor1 cmp x C cmp x K
and1|or1|both|either eq|ne|ult|ugt|slt|sgt x C eq|ne|ult|ugt|slt|sgt x K
and1|or1|both|either eq|ne|ult|ugt|slt|sgt x y eq|ne|ult|ugt|slt|sgt x|y y|x
and1|or1|both|either cmp x 0|-1 cmp y 0|-1
and1|or1|both|either eq|ne and x C 0 eq|ne and x K 0
and1|both sge|sgt x 0|-1 slt x y
umin|umax|smin|smax umin|umax|smin|smax x C K
umin|umax|smin|smax umin|umax|smin|smax x y x
smax|smin x neg x
sub|add umax|smax x y y
umin|umax|smin|smax op x C K
uadd|usub|sadd|ssub uadd|usub|sadd|ssub x C K
diamond|triangle cmp x y x y
diamond|triangle cmp x C op x K _
diamond|triangle ne|eq y 0 udiv|sdiv|urem|srem x y _
diamond x op y z op y z
diamond x op y C op z C
diamond1 eq|ne|ult|ugt|slt|sgt x C eq|ne|ult|ugt|slt|sgt x K _
diamond1 eq|ne|ult|ugt|slt|sgt x y eq|ne|ult|ugt|slt|sgt x y _
op diamond x C K _
assuming cmp x C op x K
assuming1 eq|ne|ult|ugt|slt|sgt x C eq|ne|ult|ugt|slt|sgt x K
fdiamond fcmp x C x _
sub|xor|add op x y op x|y y|x
fselect fcmp x y x y
fselect fcmp x 0 fneg x x
fselect fcmp x 0 x fneg x
fselect fcmp x 0 fsub 0 x x
fselect fcmp x C x C
fselect fcmp x C fadd|fsub|fmul|fdiv x y y
fselect x fadd|fsub|fmul|fdiv y z y
and1|or1|both|either fcmp x y oeq|olt|une|ord|uno|fuge x|y y|x
fadd|fsub|fmul|fdiv fadd|fsub|fmul|fdiv x C K
fadd|fsub|fmul sitofp|uitofp x sitofp|uitofp y
fcmp x x
fcmp fsub x y 0
fcmp fneg x fneg y
fcmp fabs|fneg|sqrt x 0|_
fcmp sitofp|uitofp|fpext x _
and1|or1 fcmp x _ fcmp x|y _
fsub|fdiv|fadd x x
fsub fadd x y y
fadd fsub x y y
fadd|fsub|fdiv x fneg x
fmul fdiv x y y
fdiv fmul x y y
fadd|fsub fmul x y fmul x z
fadd|fsub|fmul|fdiv fneg x fneg y
fmul sqrt x sqrt x
sqrt|fabs fmul x x
fptrunc fadd|fmul|fdiv fpext x fpext y
extract insert x y _ _
extract op x _ _
op extract x _ extract y _
op permute x _ permute y _
shuffle op x C op x K _
extractat insertat x y z z|_
insert insert x extract y _ _ extract y _ _
sub ptrtoint gep|gep4 x y ptrtoint x
peq|pult gep|gep4 x y gep|gep4 x z
peq|pult gep|gep4 x _ x|0
peq x 0
pselect peq x y x|y y|x
";

const FAMILIES: [(&str, &str); 6] = [
    ("cmp", "eq|ne|ult|ugt|slt|sgt|ule|uge|sle|sge"),
    ("fcmp", "oeq|olt|une|ogt|oge|ole|one|ord|ueq|uno|fult|fule|fugt|fuge"),
    ("bit", "and|or|xor"),
    ("shift", "shl|lshr|ashr"),
    ("op", "add|add|sub|sub|mul|and|or|xor|shl|lshr|ashr|udiv|sdiv|urem|srem"),
    ("op2", "add|add|sub|mul|and|or|xor|shl|lshr|umin|smax"),
];

/// An idiom with many readings is listed several times.
pub(super) static IDIOMS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let readings = |idiom: &str| {
        let families = FAMILIES.iter().filter(|(name, _)| idiom.split(' ').contains(name)).map(|(_, members)| *members);
        families.chain(idiom.split(' ')).map(|choices| choices.split('|').count()).product::<usize>()
    };
    TABLE.trim().lines().flat_map(|idiom| std::iter::repeat_n(idiom, readings(idiom).isqrt().min(10))).collect()
});

const COMMUTATIVE: [&str; 16] = [
    "add", "mul", "and", "or", "xor", "and1", "or1", "xor1", "eq", "ne", "umin", "umax", "smin", "smax", "fadd", "fmul",
];

/// One reading of an idiom. Now and then a word is another, or two operands change places.
pub(super) fn read(idiom: &'static str, rng: &mut Rng) -> Tree {
    let members = FAMILIES.map(|(_, members)| one_of(members, rng));
    let slips = pick(rng, &[0, 0, 12]);
    let tree = Reader { words: idiom.split(' '), members, slips, rng }.tree();
    chance(rng, 35).then(|| on_booleans(&tree, rng)).flatten().unwrap_or(tree)
}

/// The same at `i1`, where `and` and `or` may be written as selects; `None` unless all its operations are bitwise.
fn on_booleans(tree: &Tree, rng: &mut Rng) -> Option<Tree> {
    let (name, operands) = match tree {
        Tree::Apply(operation, operands) => (operation.name, operands),
        Tree::Constant(..) => return None,
        _ => return Some(tree.clone()),
    };
    let name = match name {
        "and" => one_of("and1|both|both", rng),
        "or" => one_of("or1|either|either", rng),
        "xor" => "xor1",
        "not" | "not1" => "not1",
        "select" => "select1",
        _ => return None,
    };
    let operands = operands.iter().map(|operand| on_booleans(operand, rng)).collect::<Option<_>>()?;
    Some(Tree::Apply(OPERATIONS.iter().find(|operation| operation.name == name)?, operands))
}

fn one_of(choices: &'static str, rng: &mut Rng) -> &'static str {
    pick(rng, &choices.split('|').collect_vec())
}

struct Reader<'a> {
    words: std::str::Split<'static, char>,
    /// What each family stands for.
    members: [&'static str; FAMILIES.len()],
    /// The percentage of words that are changed.
    slips: u32,
    rng: &'a mut Rng,
}

impl Reader<'_> {
    fn tree(&mut self) -> Tree {
        let word = one_of(self.words.next().expect("an idiom has every operand"), self.rng);
        let word = FAMILIES.iter().position(|(name, _)| *name == word).map_or(word, |family| self.members[family]);
        let slips = chance(self.rng, self.slips);
        let Some(mut operation) = OPERATIONS.iter().find(|operation| operation.name == word) else {
            return if slips { Tree::Any } else { leaf(word) };
        };
        if slips {
            let classes = |it: &Operation| it.operands.iter().chain([&it.result]).map(|&it| class(it)).collect_vec();
            let peers = OPERATIONS.iter().filter(|other| other.is_common && classes(other) == classes(operation));
            operation = pick(self.rng, &peers.chain([operation]).collect_vec());
        }
        let mut operands = operation.operands.iter().map(|_| self.tree()).collect_vec();
        let has_constant = operands.iter().any(|it| matches!(it, Tree::Constant(..) | Tree::Number(_)));
        let commutes = COMMUTATIVE.contains(&operation.name) && !has_constant;
        if let ([.., a, b], [.., first, second]) = (operation.operands, &mut operands[..])
            && a == b
            && chance(self.rng, if commutes { 35 } else { 3 + self.slips })
        {
            std::mem::swap(first, second);
        }
        Tree::Apply(operation, operands)
    }
}

fn leaf(word: &str) -> Tree {
    match word {
        "_" => Tree::Any,
        "x" => Tree::Parameter(0),
        "y" => Tree::Parameter(1),
        "z" => Tree::Parameter(2),
        "C" => Tree::Constant(0, |_, c| c),
        "K" => Tree::Constant(1, |_, k| k),
        "L" => Tree::Constant(2, |_, l| l),
        "~C" => Tree::Constant(0, |_, c| !c),
        "C+1" => Tree::Constant(0, |_, c| c.wrapping_add(1)),
        "w" => Tree::Constant(2, |width, _| width),
        "w-1" => Tree::Constant(2, |width, _| width - 1),
        "w-C" => Tree::Constant(0, |width, c| width.wrapping_sub(c)),
        _ => Tree::Number(word.parse().expect("any other word of an idiom is a number")),
    }
}
