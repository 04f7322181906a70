//! Writes an expression as a function, and leaves to chance what its tree leaves open: types, flags, leaves and uses.

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{FloatType, Type};

use super::body::{Body, suffix, untyped};
use super::operations::{Class, Operation, Tree, class};
use crate::fuzz::constants::{Constants, Role, uniform};
use crate::fuzz::{Dialect, chance, pick};

const WORDS: [u32; 20] = [8, 8, 8, 8, 8, 8, 8, 8, 32, 32, 32, 32, 32, 16, 16, 64, 64, 64, 4, 13];
const FLOATS: [FloatType; 3] = [FloatType::Half, FloatType::Float, FloatType::Double];
const FAST_MATH: [&str; 7] = [" nnan", " ninf", " nsz", " reassoc", " arcp", " contract", " afn"];

struct Writer<'a> {
    rng: &'a mut Rng,
    dialect: Dialect,
    body: Body,
    /// The usual integer's width, and those that casts go to.
    word: u32,
    narrow: u32,
    wide: u32,
    float: FloatType,
    /// The length of a vector.
    lanes: u32,
    /// The percentage of flags that are set.
    flags: u32,
    constants: Constants,
    /// The free constants of an idiom, once they are drawn.
    free: [Option<i64>; 3],
    /// The results that dominate the next instruction.
    results: Vec<(Type, String)>,
}

/// `None` if the types that were drawn do not suit the tree.
pub(super) fn write(tree: &Tree, dialect: Dialect, name: &str, rng: &mut Rng) -> Option<String> {
    let Tree::Apply(root, _) = tree else { return None };
    let word = if chance(rng, 1) { 128 } else { pick(rng, &WORDS) };
    let halved = word / 2;
    let mut writer = Writer {
        word,
        narrow: pick(rng, &[halved, halved, halved.min(8)]),
        wide: pick(rng, &[2 * word, 2 * word, (2 * word).max(32), (2 * word).max(64)]),
        float: pick(rng, &[FLOATS[0], FLOATS[1], FLOATS[1], FLOATS[2]]),
        lanes: pick(rng, &[2, 2, 4, 4, 3]),
        flags: pick(rng, &[0, 0, 25, 50, 50, 85]),
        rng,
        dialect,
        body: Body::new(),
        constants: Constants::default(),
        free: [None; 3],
        results: Vec::new(),
    };
    let scalar = writer.usual(class(root.result)?);
    let is_vector = chance(writer.rng, if tree.has(&|operation| b"Vv".contains(&operation.result)) { 60 } else { 8 });
    let ty = if is_vector { Type::vector(scalar, writer.lanes) } else { scalar };
    let result = writer.value(tree, &ty, Role::Any, 0)?;
    Some(writer.body.finish(name, &ty, &result, dialect, writer.rng))
}

/// The number of lanes; one for a scalar.
fn length(ty: &Type) -> u32 {
    if let Type::Vector(vector) = ty { vector.len } else { 1 }
}

impl Writer<'_> {
    fn usual(&self, class: Class) -> Type {
        match class {
            Class::Integer => Type::Int(self.word),
            Class::Boolean => Type::Int(1),
            Class::Float => Type::Float(self.float),
            Class::Pointer => Type::Ptr(0),
        }
    }

    /// Writes `tree`. A leaf that is left open is a constant with the probability `constant`.
    fn value(&mut self, tree: &Tree, ty: &Type, role: Role, constant: u32) -> Option<String> {
        Some(match (tree, ty.scalar()) {
            (Tree::Apply(operation, operands), _) => {
                let result = self.apply(operation, operands, ty)?;
                self.results.push((ty.clone(), result.clone()));
                result
            }
            (&Tree::Parameter(nth), _) => self.body.parameter(ty, nth),
            (&Tree::Number(number), _) => untyped(&uniform(ty, number)),
            (&Tree::Constant(nth, of), &Type::Int(bits)) => {
                let free = *self.free[nth].get_or_insert_with(|| self.constants.integer(self.rng, bits, role));
                untyped(&uniform(ty, of(bits.into(), free)))
            }
            (&Tree::Constant(nth, _), _) => {
                // The same seed gives the same float.
                let seed = *self.free[nth].get_or_insert_with(|| self.rng.i64(..));
                untyped(&self.constants.draw(&mut Rng::with_seed(seed as u64), ty, role))
            }
            (Tree::Any, _) if chance(self.rng, constant) => match self.rng.u32(..100) {
                0 => "undef".into(),
                1 => "poison".into(),
                _ => untyped(&self.constants.draw(self.rng, ty, role)),
            },
            (Tree::Any, _) => self.variable(ty),
        })
    }

    /// Often a value that is in use already.
    fn variable(&mut self, ty: &Type) -> String {
        let earlier = self.results.iter().rfind(|(other, _)| other == ty);
        if let Some((_, result)) = earlier.filter(|_| chance(self.rng, 8)) {
            return result.clone();
        }
        let count = self.body.parameters_of(ty);
        let nth = if count > 0 && chance(self.rng, 25 * count.min(3) as u32) {
            self.rng.u32(..count as u32) as usize
        } else {
            count
        };
        self.body.parameter(ty, nth)
    }

    fn operand_type(&mut self, operation: &Operation, letter: u8, result: &Type) -> Option<Type> {
        let rank = |format| FLOATS.iter().position(|other| *other == format);
        let scalar = match (letter, result.scalar()) {
            (b'N', &Type::Int(bits)) => {
                Type::Int([self.word, self.narrow, bits / 2].into_iter().find(|other| (1..bits).contains(other))?)
            }
            (b'W', &Type::Int(bits)) => {
                let usual = if bits < self.word && chance(self.rng, 20) { self.wide } else { self.word };
                Type::Int([usual, self.wide, 2 * bits].into_iter().find(|&other| other > bits)?)
            }
            (b'n', &Type::Float(format)) => Type::Float(FLOATS[rank(format)?.checked_sub(1)?]),
            (b'w', &Type::Float(format)) => Type::Float(*FLOATS.get(rank(format)? + 1)?),
            (b'C', &Type::Float(format)) => Type::Int(format.bits()),
            (b'c', &Type::Int(bits)) => Type::Float(FLOATS.into_iter().find(|format| format.bits() == bits)?),
            (b'V' | b'v', _) => return Some(Type::vector(result.clone(), self.lanes)),
            (b'H', element) => {
                let lanes = length(result);
                return Some(Type::vector(element.clone(), if lanes > 3 { lanes / 2 } else { 2 * lanes }));
            }
            (b'G', &Type::Int(bits)) => {
                return match length(result) {
                    lanes @ (2 | 4) if lanes * bits <= 64 && self.rng.bool() => Some(Type::Int(lanes * bits)),
                    4 if bits <= 32 => Some(Type::vector(Type::Int(2 * bits), 2)),
                    lanes => (bits % 2 == 0 && lanes <= 4).then(|| Type::vector(Type::Int(bits / 2), 2 * lanes)),
                };
            }
            (b'E' | b'e', element) => return Some(element.clone()),
            (b'b', _) => return Some(Type::Int(1)),
            (b'k' | b'x', _) => return Some(Type::Int(32)),
            (b'm', _) => Type::Int(32),
            (b'J', _) if self.word >= 32 => Type::Int(64),
            (_, same) if class(letter) == class(operation.result) => same.clone(),
            _ => self.usual(class(letter)?),
        };
        Some(result.with_scalar(scalar))
    }

    fn operand(&mut self, operation: &Operation, trees: &[Tree], slot: usize, types: &[Type]) -> Option<String> {
        let ty = &types[slot];
        let is_leaf = |tree: &Tree| !matches!(tree, Tree::Apply(..));
        let constant = match (slot, operation.operands[slot]) {
            (_, b'b') => return Some(self.rng.bool().to_string()),
            (_, b'k') => return Some((self.rng.u32(..1024) & self.rng.u32(..1024)).to_string()),
            (_, b'x') => return Some(self.rng.u32(..length(&types[0])).to_string()),
            (_, b'm') => return Some(self.mask(slot as u32, length(&types[0]), length(ty))),
            (_, b'P') => 4,
            (0, b'B') => 0,
            (0, _) if !trees.iter().all(is_leaf) => 40,
            (0, _) if trees.len() > 1 && class(operation.operands[1]).is_some() => 10,
            (0, _) => 0,
            (_, b'A' | b'D') => 70,
            _ => 55,
        };
        let role = match operation.operands[slot] {
            b'A' => Role::ShiftAmount,
            b'D' => Role::Divisor,
            _ => Role::Any,
        };
        let value = self.value(&trees[slot], ty, role, constant)?;
        if !is_leaf(&trees[slot]) && chance(self.rng, 8) {
            self.body.observe(ty, &value);
        }
        Some(value)
    }

    /// The mask that takes `count` lanes of some vectors: an identity or a blend, a reversal, a splat, a run, or any.
    fn mask(&mut self, sources: u32, lanes: u32, count: u32) -> String {
        let (kind, first) = (self.rng.u32(..8), self.rng.u32(..lanes));
        let lane = |index: u32| match kind {
            _ if chance(self.rng, 6) => "i32 poison".into(),
            0 | 1 => format!("i32 {}", index % lanes + lanes * self.rng.u32(..sources)),
            2 => format!("i32 {}", lanes - 1 - index % lanes),
            3 => format!("i32 {first}"),
            4 => format!("i32 {}", (first / 2 * 2 + index) % (sources * lanes)),
            _ => format!("i32 {}", self.rng.u32(..sources * lanes)),
        };
        format!("<{}>", (0..count).map(lane).join(", "))
    }

    fn apply(&mut self, operation: &Operation, trees: &[Tree], ty: &Type) -> Option<String> {
        let branches = matches!(operation.text, "diamond" | "triangle" | "switch");
        let fits = match (operation.result, ty) {
            (b'E' | b'e' | b'P', Type::Vector(_)) => false,
            (_, Type::Vector(_)) => !branches && operation.text != "assuming" && !operation.operands.contains(&b'P'),
            (result, _) => !b"Vv".contains(&result),
        };
        let has_bytes = matches!(ty.scalar(), Type::Int(bits) if bits % 16 == 0);
        let is_bit = class(operation.result) == Some(Class::Integer) && *ty.scalar() == Type::Int(1);
        if !fits || is_bit || operation.name == "bswap" && !has_bytes {
            return None;
        }
        let types = operation.operands.iter().map(|&letter| self.operand_type(operation, letter, ty));
        let types: Vec<Type> = types.collect::<Option<_>>()?;
        if operation.text == "assuming" {
            let holds = self.operand(operation, trees, 0, &types)?;
            self.body.needs.insert("declare void @llvm.assume(i1)".into());
            self.body.emit(&format!("call void @llvm.assume(i1 {holds})"));
            return self.operand(operation, trees, 1, &types);
        }
        if branches {
            return self.branch(operation, trees, &types);
        }
        let operands = (0..types.len()).map(|slot| self.operand(operation, trees, slot, &types));
        let operands: Vec<String> = operands.collect::<Option<_>>()?;
        if operation.text == "overflow" {
            let (of, pair) = (&types[0], format!("{{ {}, {ty} }}", types[0]));
            let callee = format!("{pair} @llvm.{}.overflow.{}", operation.name, suffix(of));
            self.body.needs.insert(format!("declare {callee}({of}, {of})"));
            let both = self.body.define(&format!("call {callee}({of} {}, {of} {})", operands[0], operands[1]));
            if chance(self.rng, 30) {
                let result = self.body.define(&format!("extractvalue {pair} {both}, 0"));
                self.body.observe(of, &result);
            }
            return Some(self.body.define(&format!("extractvalue {pair} {both}, 1")));
        }
        let expression = self.expand(operation, ty, &types, &operands);
        if let Some((callee, _)) = expression.split_once('@').and_then(|(_, call)| call.split_once('(')) {
            self.body.needs.insert(format!("declare {ty} @{callee}({})", types.iter().format(", ")));
        }
        Some(self.body.define(&expression))
    }

    fn expand(&mut self, operation: &Operation, ty: &Type, types: &[Type], operands: &[String]) -> String {
        let (mut text, mut rest) = (String::new(), operation.text.chars());
        while let Some(sign) = rest.next() {
            let Some(letter) = matches!(sign, '$' | '#').then(|| rest.next()).flatten() else {
                text.push(sign);
                continue;
            };
            text += &match (letter, letter.to_digit(10).map(|slot| slot as usize)) {
                (_, Some(slot)) if sign == '#' => operands[slot].clone(),
                (_, Some(slot)) => format!("{} {}", types[slot], operands[slot]),
                ('N', _) => operation.name.into(),
                ('T', _) => ty.to_string(),
                ('S', _) => suffix(ty),
                ('O', _) => suffix(&types[0]),
                ('L', _) => suffix(&types[types.len() - 1]),
                ('Z', _) => untyped(&uniform(ty, 0)),
                ('M', _) => untyped(&uniform(ty, -1)),
                _ => self.some_flags(letter),
            };
        }
        text
    }

    fn some_flags(&mut self, letter: char) -> String {
        let (allowed, percent): (&[&str], _) = match letter {
            'w' => (&[" nuw", " nsw"], self.flags),
            'e' => (&[" exact"], self.flags),
            'i' if self.dialect > Dialect::Llvm16 && chance(self.rng, 30) => {
                (&[" inbounds", " nusw", " nuw"], self.flags)
            }
            'i' => (&[" inbounds"], self.flags),
            'f' if chance(self.rng, self.flags / 8) => return " fast".into(),
            'f' if self.rng.bool() => (&FAST_MATH[..3], self.flags),
            'f' => (&FAST_MATH, self.flags / 2),
            _ if self.dialect == Dialect::Llvm16 => (&[], 0),
            't' => (&[" nuw", " nsw"], self.flags / 2),
            'd' => (&[" disjoint"], self.flags / 2),
            'n' => (&[" nneg"], self.flags / 2),
            _ => (&[" samesign"], self.flags / 4),
        };
        allowed.iter().copied().filter(|_| chance(self.rng, percent)).collect()
    }

    /// A `phi` of the second and third operands, which are worked out on the paths that the first one chooses.
    fn branch(&mut self, operation: &Operation, trees: &[Tree], types: &[Type]) -> Option<String> {
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.body.fresh(stem));
        let (mut incoming, mut arms) = (Vec::new(), vec![(1, &then)]);
        let test = self.operand(operation, trees, 0, types)?;
        if operation.text == "triangle" {
            let value = self.operand(operation, trees, 2, types)?;
            incoming.push(format!("[ {value}, %{} ]", self.body.block));
        } else {
            arms.push((2, &otherwise));
        }
        let terminator = match (operation.text, &types[0]) {
            ("switch", of @ &Type::Int(bits)) => {
                let cases = (0..self.rng.u32(1..=3)).map(|_| self.constants.integer(self.rng, bits, Role::Any));
                let cases = cases.unique().map(|case| format!("{of} {case}, label %{then}")).join(" ");
                format!("switch {of} {test}, label %{otherwise} [ {cases} ]")
            }
            ("triangle", _) => format!("br i1 {test}, label %{then}, label %{join}"),
            _ => format!("br i1 {test}, label %{then}, label %{otherwise}"),
        };
        self.body.emit(&terminator);
        for (slot, label) in arms {
            let dominating = self.results.len();
            self.body.start_block(label);
            let value = self.operand(operation, trees, slot, types)?;
            incoming.push(format!("[ {value}, %{} ]", self.body.block));
            self.body.emit(&format!("br label %{join}"));
            self.results.truncate(dominating);
        }
        self.body.start_block(&join);
        Some(self.body.define(&format!("phi {} {}", types[1], incoming.join(", "))))
    }
}
