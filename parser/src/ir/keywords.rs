//! How the IR's enumerations are spelled.

use super::{BinaryOp, CastOp, Flags, FloatPredicate, FloatType, IntPredicate, Ordering, Release, Tail};

macro_rules! keywords {
    ($name:ident { $($variant:ident = $keyword:literal,)* }) => {
        impl $name {
            /// Every variant.
            pub const ALL: &[$name] = &[$($name::$variant),*];

            /// The spelling in LLVM IR.
            pub fn keyword(self) -> &'static str {
                match self {
                    $($name::$variant => $keyword,)*
                }
            }

            /// The variant that is spelled `keyword`.
            pub fn from_keyword(keyword: &str) -> Option<$name> {
                match keyword {
                    $($keyword => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords!(BinaryOp {
    Add = "add",
    Sub = "sub",
    Mul = "mul",
    UDiv = "udiv",
    SDiv = "sdiv",
    URem = "urem",
    SRem = "srem",
    Shl = "shl",
    LShr = "lshr",
    AShr = "ashr",
    And = "and",
    Or = "or",
    Xor = "xor",
    FAdd = "fadd",
    FSub = "fsub",
    FMul = "fmul",
    FDiv = "fdiv",
    FRem = "frem",
});

keywords!(CastOp {
    Trunc = "trunc",
    ZExt = "zext",
    SExt = "sext",
    FpTrunc = "fptrunc",
    FpExt = "fpext",
    FpToUi = "fptoui",
    FpToSi = "fptosi",
    UiToFp = "uitofp",
    SiToFp = "sitofp",
    PtrToInt = "ptrtoint",
    PtrToAddr = "ptrtoaddr",
    IntToPtr = "inttoptr",
    BitCast = "bitcast",
    AddrSpaceCast = "addrspacecast",
});

keywords!(IntPredicate {
    Eq = "eq",
    Ne = "ne",
    Ugt = "ugt",
    Uge = "uge",
    Ult = "ult",
    Ule = "ule",
    Sgt = "sgt",
    Sge = "sge",
    Slt = "slt",
    Sle = "sle",
});

keywords!(FloatPredicate {
    False = "false",
    Oeq = "oeq",
    Ogt = "ogt",
    Oge = "oge",
    Olt = "olt",
    Ole = "ole",
    One = "one",
    Ord = "ord",
    Ueq = "ueq",
    Ugt = "ugt",
    Uge = "uge",
    Ult = "ult",
    Ule = "ule",
    Une = "une",
    Uno = "uno",
    True = "true",
});

keywords!(FloatType {
    Half = "half",
    BFloat = "bfloat",
    Float = "float",
    Double = "double",
    X86Fp80 = "x86_fp80",
    Fp128 = "fp128",
    PpcFp128 = "ppc_fp128",
});

keywords!(Ordering {
    Unordered = "unordered",
    Monotonic = "monotonic",
    Acquire = "acquire",
    Release = "release",
    AcqRel = "acq_rel",
    SeqCst = "seq_cst",
});

keywords!(Tail {
    Tail = "tail",
    MustTail = "musttail",
    NoTail = "notail",
});

impl Flags {
    /// Each flag with its spelling, in the order of printing; a flag comes before those that it implies.
    pub const KEYWORDS: &[(&str, Flags)] = &[
        ("inbounds", Flags(Flags::INBOUNDS.0 | Flags::NUSW.0)),
        ("nusw", Flags::NUSW),
        ("nuw", Flags::NUW),
        ("nsw", Flags::NSW),
        ("exact", Flags::EXACT),
        ("disjoint", Flags::DISJOINT),
        ("samesign", Flags::SAMESIGN),
        ("fast", Flags::FAST),
        ("reassoc", Flags::REASSOC),
        ("nnan", Flags::NNAN),
        ("ninf", Flags::NINF),
        ("nsz", Flags::NSZ),
        ("arcp", Flags::ARCP),
        ("contract", Flags::CONTRACT),
        ("afn", Flags::AFN),
        ("nneg", Flags::NNEG),
        ("nonnull", Flags::NONNULL),
    ];
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem)
    }

    /// The flags that this operation may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => Flags::NUW | Flags::NSW,
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr => Flags::EXACT,
            BinaryOp::Or => Flags::DISJOINT,
            BinaryOp::URem | BinaryOp::SRem | BinaryOp::And | BinaryOp::Xor => Flags::NONE,
            BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => Flags::FAST,
        }
    }
}

impl CastOp {
    /// The flags that this operation may carry in `release`.
    pub fn flags_in(self, release: Release) -> Flags {
        match self {
            _ if release < Release::LLVM_23 => self.allowed_flags(),
            CastOp::UiToFp | CastOp::SiToFp => self.allowed_flags() | Flags::FAST,
            CastOp::AddrSpaceCast => Flags::NONNULL,
            _ => self.allowed_flags(),
        }
    }

    /// The flags that this operation may carry in every release.
    pub fn allowed_flags(self) -> Flags {
        match self {
            CastOp::Trunc => Flags::NUW | Flags::NSW,
            CastOp::ZExt | CastOp::UiToFp => Flags::NNEG,
            CastOp::FpTrunc | CastOp::FpExt => Flags::FAST,
            _ => Flags::NONE,
        }
    }
}
