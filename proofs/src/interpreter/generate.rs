//! Random straight-line functions over integers, floats and vectors, with edge cases for arguments.
//!
//! They use only operations that have one result. A NaN is replaced as soon as it is computed, as its bits are not fixed.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

/// `RESULT = TEXT`, where `I` and `F` are integer and float types, `W` a wider integer, `G` a wider float, `B` is `i1`
/// and `X` is `i32`, all of one shape. `4xi32` is a vector, `[..]` a struct, and `{a|b}` one of its alternatives. `#` is
/// an operand of the type before it. After `;` comes a second instruction, in which `^` is the result of the first.
const INTEGER: &[&str] = &[
    "I = {add|sub|mul|shl}{| nsw| nuw} I #, #",
    "I = {udiv|sdiv|lshr|ashr}{|| exact} I #, #",
    "I = {urem|srem|and|or|or disjoint|xor} I #, #",
    "B = icmp {||samesign} {eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle} I #, #",
    "I = select B #, I #, I #",
    "W = {zext|sext|zext nneg} I # to W",
    "I = trunc {|| nuw| nsw} W # to I",
    "I = call I @llvm.{smin|smax|umin|umax|sadd.sat|uadd.sat|ssub.sat|usub.sat|sshl.sat|ushl.sat}(I #, I #)",
    "I = call I @llvm.{ctpop|bitreverse}(I #)",
    "I = call I @llvm.{abs|ctlz|cttz}(I #, i1 {false|true})",
    "I = call I @llvm.{fshl|fshr}(I #, I #, I #)",
    "W = call W @llvm.{scmp|ucmp}(I #, I #)",
    "I = call I @llvm.{smul|umul}.fix.sat(I #, I #, i32 0)",
    "B = call [I, B] @llvm.{s|u}{add|sub|mul}.with.overflow(I #, I #); extractvalue [I, B] ^, 1",
    "X = call X @llvm.bswap(X #)",
];
const FLOAT: &[&str] = &[
    "F = {fadd|fsub|fmul|fdiv|frem} F #, #",
    "F = {fadd|fsub|fmul|fdiv} F #, #",
    "F = fneg F #",
    "B = fcmp {oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno} F #, #",
    "G = fpext F # to G",
    "F = fptrunc G # to F",
    "half = fptrunc {double|fp128} # to half",
    "I = {fptosi|fptoui} F # to I",
    "F = {sitofp|uitofp|uitofp nneg} {I|X} # to F",
    "I = call I @llvm.{fptosi|fptoui}.sat(F #)",
    "F = call F @llvm.{fabs|sqrt|floor|ceil|trunc|round|roundeven|rint|nearbyint}(F #)",
    "F = call F @llvm.{copysign|minimum|maximum|minimumnum|maximumnum}(F #, F #)",
    "F = call [F, X] @llvm.frexp(F #); extractvalue [F, X] ^, 0",
    // Not on `half`, which lli cannot compile.
    "G = call [G, G] @llvm.modf(G #); extractvalue [G, G] ^, {0|1}",
    "F = call F @llvm.fma(F #, F #, F #)",
    "G = call G @llvm.fma(G #, G #, G #)",
    // Not on vectors of `half`, for which lli cuts the exponent to 16 bits.
    "half = call half @llvm.ldexp(half #, i32 #)",
    "G = call G @llvm.ldexp(G #, X #)",
    "B = call B @llvm.is.fpclass(F #, i32 {3|4|8|16|32|64|128|256|512|96|264|519|1020})",
];
/// These use vectors of four elements. `E` is the element type of `I`.
const VECTOR: &[&str] = &[
    "E = extractelement I #, i2 #",
    "I = insertelement I #, E #, i2 #",
    "I = shufflevector I #, I #, 4xi32 <i32 {0|7}, i32 {1|4}, i32 {5|2}, i32 {3|6}>",
    "E = call E @llvm.vector.reduce.{add|mul|and|or|xor|smin|smax|umin|umax}(I #)",
    "I = call I @llvm.vector.reverse(I #)",
    "I = call I @llvm.vector.splice.{left|right}(I #, I #, i32 {1|2|3})",
    // Not on `I`, since lli loses elements of `i100`.
    "X = call X @llvm.experimental.vector.compress.v4i32(X #, B #, X #)",
    "4xi8 = call 4xi8 @llvm.experimental.vector.compress.v4i8(4xi8 #, B #, 4xi8 #)",
    "X = bitcast 16xi8 # to X",
    "8xi16 = bitcast X # to 8xi16",
];
const AVX2: &[&str] = &[
    "16xi16 = call 16xi16 @llvm.x86.avx2.{psll|psrl|psra}.w(16xi16 #, 8xi16 bitcast (i128 {0|3|16|65536} to 8xi16))",
    "8xi32 = call 8xi32 @llvm.x86.avx2.{pslli|psrli|psrai}.d(8xi32 #, i32 #)",
    "8xi32 = call 8xi32 @llvm.x86.avx2.{psllv|psrlv|psrav}.d.256(8xi32 #, 8xi32 #)",
    "32xi8 = call 32xi8 @llvm.x86.avx2.{pavg|psign|pshuf}.b(32xi8 #, 32xi8 #)",
    "16xi16 = call 16xi16 @llvm.x86.avx2.{pmulh.w|pmulhu.w|pmul.hr.sw|phadd.w|phadd.sw|phsub.w|phsub.sw}(16xi16 #, 16xi16 #)",
    "8xi32 = call 8xi32 @llvm.x86.avx2.pmadd.wd(16xi16 #, 16xi16 #)",
    "16xi16 = call 16xi16 @llvm.x86.avx2.pmadd.ub.sw(32xi8 #, 32xi8 #)",
    "4xi64 = call 4xi64 @llvm.x86.avx2.psad.bw(32xi8 #, 32xi8 #)",
    "32xi8 = call 32xi8 @llvm.x86.avx2.pack{ss|us}wb(16xi16 #, 16xi16 #)",
    "16xi16 = call 16xi16 @llvm.x86.avx2.pack{ss|us}dw(8xi32 #, 8xi32 #)",
    "8xi32 = call 8xi32 @llvm.x86.avx2.permd(8xi32 #, 8xi32 #)",
    "32xi8 = call 32xi8 @llvm.x86.avx2.pblendvb(32xi8 #, 32xi8 #, 32xi8 #)",
    "i32 = call i32 @llvm.x86.avx2.pmovmskb(32xi8 #)",
    "4xdouble = call 4xdouble @llvm.x86.avx.vpermilvar.pd.256(4xdouble #, 4xi64 #)",
    "2xi64 = call 2xi64 @llvm.x86.pclmulqdq(2xi64 #, 2xi64 #, i8 {0|1|16|17})",
    "i32 = call i32 @llvm.x86.bmi.{bextr|bzhi|pdep|pext}.32(i32 #, i32 #)",
];

/// A function, which returns an integer, and arguments for it.
pub struct Program {
    pub name: String,
    pub text: String,
    pub result_type: String,
    /// Types and values.
    pub args: Vec<(String, String)>,
}

impl Program {
    pub fn call(&self) -> String {
        format!("@{}({})", self.name, self.args.iter().map(|(ty, value)| format!("{ty} {value}")).join(", "))
    }
}

pub fn program(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let templates = match rng.u8(..8) {
        0 if has_avx2() => AVX2.to_vec(),
        1 => VECTOR.to_vec(),
        2..5 => FLOAT.to_vec(),
        _ => INTEGER.to_vec(),
    };
    let len = if templates == VECTOR { 4 } else { [0, 0, 2, 3][rng.usize(..4)] };
    let int = Type { len, float: None, width: [2, 5, 8, 16, 24, 32, 33, 64, 100][rng.usize(..9)] };
    let wider = rng.usize(1..FLOATS.len());
    let float = |index: usize| Type { len, float: Some(index), width: FLOATS[index].1 };
    let types = [
        ("I", int),
        ("E", Type { len: 0, ..int }),
        ("W", Type { width: int.width + rng.u32(1..28), ..int }),
        ("B", Type { width: 1, ..int }),
        ("X", Type { width: 32, ..int }),
        ("F", float(wider - 1)),
        ("G", float(wider)),
    ];
    let mut builder = Builder { rng, types, args: Vec::new(), values: Vec::new(), body: String::new() };
    for _ in 0..builder.rng.u8(1..4) {
        let template = templates[builder.rng.usize(..templates.len())];
        builder.instruction(template);
    }
    let (ty, last) = builder.values.pop().expect("there is an instruction");
    let (name, result_type) = (format!("f{seed}"), format!("i{}", ty.width * ty.len.max(1)));
    let params = builder.args.iter().enumerate().map(|(i, (ty, _))| format!("{ty} %a{i}")).join(", ");
    let text = format!(
        "define {result_type} @{name}({params}) {{\n{}%r = bitcast {ty} {last} to {result_type}\nret {result_type} %r\n}}\n",
        builder.body
    );
    Program { name, text, result_type, args: builder.args }
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Name, width and fraction bits.
const FLOATS: [(&str, u32, u32); 4] = [("half", 16, 10), ("float", 32, 23), ("double", 64, 52), ("fp128", 128, 112)];

#[derive(Clone, Copy, PartialEq)]
struct Type {
    /// Zero for a scalar.
    len: u32,
    /// An index into [`FLOATS`].
    float: Option<usize>,
    width: u32,
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let element = self.float.map_or_else(|| format!("i{}", self.width), |index| FLOATS[index].0.into());
        if self.len == 0 { f.write_str(&element) } else { write!(f, "<{} x {element}>", self.len) }
    }
}

struct Builder {
    rng: Rng,
    types: [(&'static str, Type); 7],
    args: Vec<(String, String)>,
    values: Vec<(Type, String)>,
    body: String,
}

impl Builder {
    fn parse_type(&self, word: &str) -> Option<Type> {
        if let Some(&(_, ty)) = self.types.iter().find(|(letter, _)| *letter == word) {
            return Some(ty);
        }
        let (len, element) = word.split_once('x').unwrap_or(("0", word));
        let float = FLOATS.iter().position(|(name, ..)| *name == element);
        let width = float.map_or_else(|| element.strip_prefix('i')?.parse().ok(), |index| Some(FLOATS[index].1))?;
        Some(Type { len: len.parse().ok()?, float, width })
    }

    fn emit(&mut self, instruction: &str) -> String {
        let name = format!("%v{}", self.body.lines().count());
        let _ = writeln!(self.body, "{name} = {instruction}");
        name
    }

    fn instruction(&mut self, template: &str) {
        let pieces = template.split(['{', '}']).map(|piece| self.rng.choice(piece.split('|').collect_vec()));
        let template: String = pieces.flatten().collect();
        let (result, steps) = template.split_once(" = ").expect("a template has a result");
        let result = self.parse_type(result).expect("a template's result is a type");
        let (mut name, mut current) = (String::new(), result);
        for step in steps.split("; ") {
            let mut text = String::new();
            for (_, characters) in &step.chars().chunk_by(|&c| c.is_alphanumeric() || c == '.') {
                let word: String = characters.collect();
                if let Some(ty) = self.parse_type(&word) {
                    current = ty;
                    text += &ty.to_string();
                } else if word.contains('#') {
                    let operands = word.split('#').map(String::from).collect_vec();
                    text += &operands.into_iter().reduce(|a, b| a + &self.operand(current) + &b).unwrap_or_default();
                } else {
                    text += &word.replace('^', &name).replace('[', "{").replace(']', "}");
                }
            }
            name = self.emit(&text);
        }
        if result.float.is_some() {
            let flag = Type { float: None, width: 1, ..result };
            let is_nan = self.emit(&format!("fcmp uno {result} {name}, {name}"));
            let mut marker = float_constant(result, 77);
            if result.len > 0 {
                marker = format!("splat ({} {marker})", Type { len: 0, ..result });
            }
            name = self.emit(&format!("select {flag} {is_nan}, {result} {marker}, {result} {name}"));
        }
        self.values.push((result, name));
    }

    fn operand(&mut self, ty: Type) -> String {
        if let Some((_, name)) = self.values.iter().rfind(|(other, _)| *other == ty).filter(|_| self.rng.bool()) {
            return name.clone();
        }
        let element = Type { len: 0, ..ty };
        let value = match ty.len {
            0 => self.constant(element),
            len => format!("<{}>", (0..len).map(|_| format!("{element} {}", self.constant(element))).join(", ")),
        };
        self.args.push((ty.to_string(), value));
        format!("%a{}", self.args.len() - 1)
    }

    fn constant(&mut self, ty: Type) -> String {
        let Some(index) = ty.float else { return self.bits(ty.width).to_string() };
        let fraction_bits = FLOATS[index].2;
        let exponent_bits = ty.width - 1 - fraction_bits;
        let all_ones = (1 << exponent_bits) - 1;
        let near_one = (all_ones / 2 - 2 + self.rng.u128(..36)).min(all_ones);
        let exponent = if self.rng.bool() { near_one } else { self.bits(exponent_bits) };
        let mut fraction = self.bits(fraction_bits);
        if exponent == all_ones && fraction != 0 {
            fraction |= 1 << (fraction_bits - 1);
        }
        let sign = u128::from(self.rng.bool());
        float_constant(ty, (sign << exponent_bits | exponent) << fraction_bits | fraction)
    }

    fn bits(&mut self, width: u32) -> u128 {
        let top = 1u128 << (width - 1);
        let bits = match self.rng.u8(..10) {
            0 => 0,
            1 => u128::MAX,
            2 => top,
            3 => top - 1,
            4 => 1 << self.rng.u32(..width),
            5 | 6 => self.rng.u128(..=u128::from(width)),
            7 => self.rng.u128(..9).wrapping_neg(),
            _ => self.rng.u128(..),
        };
        bits & (u128::MAX >> (128 - width))
    }
}

fn float_constant(ty: Type, bits: u128) -> String {
    match ty.width {
        16 => format!("0xH{bits:04X}"),
        32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        64 => format!("0x{bits:016X}"),
        _ => format!("0xL{:032X}", bits.rotate_left(64)),
    }
}
