//! The parts of `std::map`, `std::list` and `std::unordered_map` that libstdc++ does not have in its headers.

use tv_parser::ir::Type;

use super::{Builtin, Call, POINTER, int};
use crate::memory::TypeTagId;
use crate::outcome::{Step, Stop};
use crate::value::Value;

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base" | "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base" => {
            ("p", |c| neighbour(c, c.arg(0), RIGHT))
        }
        "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base" | "_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base" => {
            ("p", |c| neighbour(c, c.arg(0), LEFT))
        }
        "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_" => ("ippp", insert),
        "_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_" => ("pp", erase),

        "_ZNSt8__detail15_List_node_base7_M_hookEPS0_" => ("pp", |c| {
            let before = get(c, &c.arg(1), PREVIOUS)?;
            join(c, &before, &c.arg(0))?;
            join(c, &c.arg(0), &c.arg(1))
        }),
        "_ZNSt8__detail15_List_node_base9_M_unhookEv" => ("p", |c| {
            let (before, after) = (get(c, &c.arg(0), PREVIOUS)?, get(c, &c.arg(0), NEXT)?);
            join(c, &before, &after)
        }),
        "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_" => ("ppp", transfer),

        "_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm" => ("pi", |c| int(c.unsigned(1)? | 1)),
        "_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm" => ("piii", |c| {
            let wanted = c.unsigned(2)?.wrapping_add(c.unsigned(3)?);
            Ok([(wanted >= c.unsigned(1)?).into(), wanted << 1 | 1].map(Value::int).into_iter().collect())
        }),
        "_ZSt11_Hash_bytesPKvmm" => ("pii", |c| {
            let (start, seed) = (c.pointer(0), c.unsigned(2)?);
            let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            Ok(Value::int(c.read(start, c.unsigned(1)?)?.iter().map(|byte| byte.bits).fold(seed, mix)))
        }),
        _ => return None,
    })
}

/// The words of a list's node, and of a tree's after its colour. The tree's header is red. Its parent is the root, and
/// its children are the first and the last node.
const NEXT: u64 = 0;
const PREVIOUS: u64 = 1;
const PARENT: u64 = 1;
const LEFT: u64 = 2;
const RIGHT: u64 = 3;

/// No walk through a tree is longer, unless the tree is corrupt.
const LONGEST_WALK: usize = 1 << 20;

fn field(c: &Call, node: &Value, word: u64) -> Value {
    node.offset((word * c.machine.program.layout.alloc_size(&POINTER)) as i64)
}

fn get(c: &mut Call, node: &Value, word: u64) -> Step<Value> {
    c.machine.load(&field(c, node, word), &POINTER, TypeTagId::NONE)
}

fn set(c: &mut Call, node: &Value, word: u64, to: &Value) -> Step<()> {
    c.machine.store(&field(c, node, word), &POINTER, to, TypeTagId::NONE)
}

fn same(a: &Value, b: &Value) -> bool {
    a.as_u64() == b.as_u64()
}

fn join(c: &mut Call, before: &Value, after: &Value) -> Step<Value> {
    set(c, before, NEXT, after)?;
    set(c, after, PREVIOUS, before).and(int(0))
}

/// Moves the nodes from the second argument up to the third before the first.
fn transfer(c: &mut Call) -> Step<Value> {
    let [place, first, end] = [0, 1, 2].map(|index| c.arg(index));
    if same(&place, &end) {
        return int(0);
    }
    let (before, left, last) = (get(c, &place, PREVIOUS)?, get(c, &first, PREVIOUS)?, get(c, &end, PREVIOUS)?);
    join(c, &left, &end)?;
    join(c, &before, &first)?;
    join(c, &last, &place)
}

fn is_red(c: &mut Call, node: &Value) -> Step<bool> {
    Ok(*node != Value::ZERO && c.machine.load(node, &Type::Int(32), TypeTagId::NONE)? == Value::ZERO)
}

fn paint(c: &mut Call, node: &Value, red: bool) -> Step<()> {
    c.machine.store(node, &Type::Int(32), &Value::int((!red).into()), TypeTagId::NONE)
}

fn corrupt() -> Stop {
    Stop::undefined("walks a tree that has a cycle")
}

fn outermost(c: &mut Call, mut node: Value, side: u64) -> Step<Value> {
    for _ in 0..LONGEST_WALK {
        match get(c, &node, side)? {
            child if child == Value::ZERO => return Ok(node),
            child => node = child,
        }
    }
    Err(corrupt())
}

fn is_header(c: &mut Call, node: &Value) -> Step<bool> {
    let parent = get(c, node, PARENT)?;
    Ok(is_red(c, node)? && same(&get(c, &parent, PARENT)?, node))
}

fn neighbour(c: &mut Call, mut node: Value, side: u64) -> Step<Value> {
    match get(c, &node, side)? {
        _ if is_header(c, &node)? => return get(c, &node, RIGHT),
        child if child != Value::ZERO => return outermost(c, child, side ^ 1),
        _ => {}
    }
    for _ in 0..LONGEST_WALK {
        let parent = get(c, &node, PARENT)?;
        if is_header(c, &parent)? || !same(&get(c, &parent, side)?, &node) {
            return Ok(parent);
        }
        node = parent;
    }
    Err(corrupt())
}

fn side_of(c: &mut Call, node: &Value, parent: &Value) -> Step<u64> {
    Ok(if same(&get(c, parent, LEFT)?, node) { LEFT } else { RIGHT })
}

fn adopt(c: &mut Call, parent: &Value, word: u64, child: &Value) -> Step<()> {
    set(c, parent, word, child)?;
    if *child == Value::ZERO { Ok(()) } else { set(c, child, PARENT, parent) }
}

/// Hangs `new` where `old` hangs.
fn replace(c: &mut Call, header: &Value, old: &Value, new: &Value) -> Step<()> {
    let parent = get(c, old, PARENT)?;
    let word = if same(&parent, header) { PARENT } else { side_of(c, old, &parent)? };
    adopt(c, &parent, word, new)
}

/// Rotates `node` above its parent.
fn lift(c: &mut Call, header: &Value, node: &Value) -> Step<()> {
    let parent = get(c, node, PARENT)?;
    let side = side_of(c, node, &parent)?;
    let inner = get(c, node, side ^ 1)?;
    replace(c, header, &parent, node)?;
    adopt(c, &parent, side, &inner)?;
    adopt(c, node, side ^ 1, &parent)
}

/// Makes the root black, and has the header name the first and the last node.
fn settle(c: &mut Call, header: &Value) -> Step<()> {
    let root = get(c, header, PARENT)?;
    for side in [LEFT, RIGHT] {
        let end = if root == Value::ZERO { header.clone() } else { outermost(c, root.clone(), side)? };
        set(c, header, side, &end)?;
    }
    if root == Value::ZERO { Ok(()) } else { paint(c, &root, false) }
}

fn insert(c: &mut Call) -> Step<Value> {
    let (mut node, parent, header) = (c.arg(1), c.arg(2), &c.arg(3));
    [LEFT, RIGHT].into_iter().try_for_each(|side| set(c, &node, side, &Value::ZERO))?;
    paint(c, &node, true)?;
    adopt(c, &parent, if same(&parent, header) { PARENT } else { RIGHT - (c.unsigned(0)? & 1) }, &node)?;
    for _ in 0..LONGEST_WALK {
        let mut parent = get(c, &node, PARENT)?;
        if same(&parent, header) || !is_red(c, &parent)? {
            break;
        }
        let above = get(c, &parent, PARENT)?;
        let side = side_of(c, &parent, &above)?;
        let uncle = get(c, &above, side ^ 1)?;
        paint(c, &above, true)?;
        if is_red(c, &uncle)? {
            paint(c, &parent, false).and(paint(c, &uncle, false))?;
            node = above;
            continue;
        }
        if side_of(c, &node, &parent)? != side {
            lift(c, header, &node)?;
            parent = node;
        }
        lift(c, header, &parent).and(paint(c, &parent, false))?;
        break;
    }
    settle(c, header).and(int(0))
}

/// It does not rebalance, which no program can tell but by its speed.
fn erase(c: &mut Call) -> Step<Value> {
    let (node, header) = (c.arg(0), &c.arg(1));
    let (left, right) = (get(c, &node, LEFT)?, get(c, &node, RIGHT)?);
    let mut heir = if left == Value::ZERO { right.clone() } else { left.clone() };
    if left != Value::ZERO && right != Value::ZERO {
        heir = outermost(c, right.clone(), LEFT)?;
        if !same(&heir, &right) {
            let rest = get(c, &heir, RIGHT)?;
            replace(c, header, &heir, &rest).and(adopt(c, &heir, RIGHT, &right))?;
        }
        adopt(c, &heir, LEFT, &left)?;
    }
    replace(c, header, &node, &heir)?;
    if heir != Value::ZERO {
        paint(c, &heir, false)?;
    }
    settle(c, header).and(Ok(node))
}
