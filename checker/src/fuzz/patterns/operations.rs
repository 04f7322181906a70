//! The operations that patterns are made of.

use std::sync::LazyLock;

/// Each row has names, a signature and a text. A `*` marks the commonest operations, which get more of the patterns.
///
/// A signature is the letter of the result, a colon, and a letter for each operand:
///
/// | Letter | Type |
/// |---|---|
/// | `I`, `B`, `F`, `P` | An integer, `i1` or a float, or a vector of them; a pointer |
/// | `A`, `D`, `J` | An integer that is a shift amount, a divisor, or an index into memory |
/// | `N`, `W`; `n`, `w` | An integer, or a float, that is narrower or wider than the result |
/// | `C`, `c` | An integer, or a float, of the result's size |
/// | `V`, `E`; `v`, `e` | A vector of integers, and one integer; the same of floats |
/// | `H`, `G` | A vector of another length; as many bits in other lanes |
/// | `b`, `k`, `x`, `m` | Always a constant: an `i1`, a set of classes of floats, an index, a shuffle mask |
///
/// In the text, `$0` is an operand with its type and `#0` without. `$N` is the name, `$T` the result's type, and `$S`,
/// `$O` and `$L` spell the types of the result and of the first and last operands for an intrinsic. `$Z` and `$M` are zero
/// and minus one. Other small letters stand for flags. The texts `diamond`, `triangle`, `switch`, `overflow` and
/// `assuming` stand for several instructions.
const TABLE: &str = "
*add|sub|mul                     I:II  $N$w $0, #1
*and|xor                         I:II  $N $0, #1
*or                              I:II  or$d $0, #1
*shl                             I:IA  shl$w $0, #1
*lshr|ashr                       I:IA  $N$e $0, #1
*udiv|sdiv                       I:ID  $N$e $0, #1
*urem|srem                       I:ID  $N $0, #1
*neg                             I:I   sub$w $T $Z, #0
*not                             I:I   xor $0, $M
*eq|ne|ult|ugt|slt|sgt           B:II  icmp$s $N $0, #1
ule|uge|sle|sge                  B:II  icmp$s $N $0, #1
*select                          I:BII select $0, $1, $2
*trunc                           I:W   trunc$t $0 to $T
*zext                            I:N   zext$n $0 to $T
*sext                            I:N   sext $0 to $T
*zext1                           I:B   zext $0 to $T
*sext1                           I:B   sext $0 to $T
trunc1                           B:I   trunc$t $0 to $T
*and1                            B:BB  and $0, #1
*or1                             B:BB  or$d $0, #1
xor1                             B:BB  xor $0, #1
add1                             B:BB  add$w $0, #1
mul1                             B:BB  mul$w $0, #1
eq1                              B:BB  icmp eq $0, #1
slt1                             B:BB  icmp slt $0, #1
*not1                            B:B   xor $0, $M
both                             B:BB  select $0, $1, $T $Z
either                           B:BB  select $0, $T $M, $1
*select1                         B:BBB select $0, $1, $2
freeze                           I:I   freeze $0
freeze1                          B:B   freeze $0
umin|umax|smin|smax              I:II  call $T @llvm.$N.$S($0, $1)
uadd|usub|sadd|ssub              I:II  call $T @llvm.$N.sat.$S($0, $1)
ushl|sshl                        I:IA  call $T @llvm.$N.sat.$S($0, $1)
ucmp|scmp                        I:II  call $T @llvm.$N.$S.$O($0, $1)
abs|ctlz|cttz                    I:Ib  call $T @llvm.$N.$S($0, $1)
ctpop|bitreverse|bswap           I:I   call $T @llvm.$N.$S($0)
fshl|fshr                        I:IIA call $T @llvm.$N.$S($0, $1, $2)
uadd.with|sadd.with|usub.with    B:II  overflow
ssub.with|umul.with|smul.with    B:II  overflow
*fadd|fsub|fmul|fdiv             F:FF  $N$f $0, #1
frem                             F:FF  frem$f $0, #1
*fneg                            F:F   fneg$f $0
*oeq|olt|une                     B:FF  fcmp$f $N $0, #1
ogt|oge|ole|one|ord|ueq|uno      B:FF  fcmp$f $N $0, #1
fult                             B:FF  fcmp$f ult $0, #1
fule                             B:FF  fcmp$f ule $0, #1
fugt                             B:FF  fcmp$f ugt $0, #1
fuge                             B:FF  fcmp$f uge $0, #1
*fselect                         F:BFF select$f $0, $1, $2
fpext                            F:n   fpext $0 to $T
fptrunc                          F:w   fptrunc $0 to $T
sitofp                           F:I   sitofp $0 to $T
uitofp                           F:I   uitofp$n $0 to $T
sitofp1                          F:B   sitofp $0 to $T
saturated                        I:F   call $T @llvm.fptosi.sat.$S.$O($0)
ffreeze                          F:F   freeze $0
fptosi|fptoui                    I:F   $N $0 to $T
tofloat                          F:C   bitcast $0 to $T
tobits                           I:c   bitcast $0 to $T
fabs|sqrt|floor|ceil|round       F:F   call$f $T @llvm.$N.$S($0)
rint|exp2|canonicalize           F:F   call$f $T @llvm.$N.$S($0)
ftrunc                           F:F   call$f $T @llvm.trunc.$S($0)
ldexp                            F:FI  call$f $T @llvm.$N.$S.$L($0, $1)
copysign|minnum|maxnum           F:FF  call$f $T @llvm.$N.$S($0, $1)
minimum|maximum|pow              F:FF  call$f $T @llvm.$N.$S($0, $1)
fma|fmuladd                      F:FFF call$f $T @llvm.$N.$S($0, $1, $2)
fpclass                          B:Fk  call $T @llvm.is.fpclass.$O($0, $1)
*shuffle                         V:IIm shufflevector $0, $1, $2
*permute                         V:Im  shufflevector $0, $T poison, $1
*insert                          V:IEx insertelement $0, $1, $2
*extract                         E:Vx  extractelement $0, $1
resize                           V:HHm shufflevector $0, $1, $2
regroup                          I:G   bitcast $0 to $T
insertat                         V:IEE insertelement $0, $1, $2
extractat                        E:VE  extractelement $0, $1
fshuffle                         v:FFm shufflevector $0, $1, $2
finsert                          v:Fex insertelement $0, $1, $2
fextract                         e:vx  extractelement $0, $1
reduce.fadd|reduce.fmul          e:ev  call$f $T @llvm.vector.$N.$L($0, $1)
reduce.add|reduce.and|reduce.or  E:V   call $T @llvm.vector.$N.$O($0)
reduce.xor|reduce.mul            E:V   call $T @llvm.vector.$N.$O($0)
reduce.umax|reduce.smin          E:V   call $T @llvm.vector.$N.$O($0)
gep                              P:PJ  getelementptr$i i8, $0, $1
gep4                             P:PJ  getelementptr$i i32, $0, $1
gep2                             P:PJJ getelementptr$i [3 x i16], $0, $1, $2
field                            P:PJ  getelementptr$i { i8, [4 x i16] }, $0, i64 0, i32 1, $1
pselect                          P:BPP select $0, $1, $2
inttoptr                         P:I   inttoptr $0 to $T
ptrtoint                         E:P   ptrtoint $0 to $T
peq                              B:PP  icmp eq $0, #1
pult                             B:PP  icmp ult $0, #1
load                             E:P   load $T, $0, align 1
*diamond|triangle                E:BII $N
diamond1                         B:BBB diamond
fdiamond                         F:BFF diamond
pdiamond                         P:BPP diamond
switch                           E:III switch
assuming                         E:BI  assuming
assuming1                        B:BB  assuming
";

/// What must agree for one operation to feed another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Integer,
    Boolean,
    Float,
    Pointer,
}

pub(super) struct Operation {
    pub name: &'static str,
    pub result: u8,
    pub operands: &'static [u8],
    pub text: &'static str,
    pub is_common: bool,
}

pub(super) static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let word = |rest: &'static str| rest.trim_start().split_once(' ').expect("a row has three columns");
    let row = move |row: &'static str| {
        let (names, rest) = word(row);
        let (signature, text) = word(rest);
        names.trim_start_matches('*').split('|').map(move |name| Operation {
            name,
            result: signature.as_bytes()[0],
            operands: &signature.as_bytes()[2..],
            text: if text.trim() == "$N" { name } else { text.trim() },
            is_common: names.starts_with('*'),
        })
    };
    TABLE.trim().lines().flat_map(row).collect()
});

/// The class of a signature's letter; `None` for an operand that must be a constant.
pub(super) fn class(letter: u8) -> Option<Class> {
    match letter {
        b'I' | b'A' | b'D' | b'J' | b'N' | b'W' | b'C' | b'V' | b'E' | b'H' | b'G' => Some(Class::Integer),
        b'B' => Some(Class::Boolean),
        b'F' | b'n' | b'w' | b'c' | b'v' | b'e' => Some(Class::Float),
        b'P' => Some(Class::Pointer),
        _ => None,
    }
}

/// An expression, some of whose leaves may be left to chance.
#[derive(Clone)]
pub(super) enum Tree {
    Apply(&'static Operation, Vec<Tree>),
    /// A parameter, a constant or an earlier result.
    Any,
    /// The Nth parameter of its type.
    Parameter(usize),
    /// A function of the type's width and of the pattern's Nth free constant.
    Constant(usize, fn(i64, i64) -> i64),
    Number(i64),
}

impl Tree {
    /// The operation on any leaves.
    pub fn of(operation: &'static Operation) -> Tree {
        Tree::Apply(operation, vec![Tree::Any; operation.operands.len()])
    }

    /// The same, with `operand` in the place of a leaf.
    pub fn with(mut self, slot: usize, operand: Tree) -> Tree {
        if let Tree::Apply(_, operands) = &mut self {
            operands[slot] = operand;
        }
        self
    }

    pub fn has(&self, wanted: &impl Fn(&Operation) -> bool) -> bool {
        matches!(self, Tree::Apply(operation, operands) if wanted(operation) || operands.iter().any(|it| it.has(wanted)))
    }
}
