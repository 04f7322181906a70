//! A generated module as lines of text, in which operands and annotations can still be changed.

use std::fmt::{self, Write};

use itertools::Itertools;

/// The same in every module, so that their addresses are too.
const GLOBALS: &str = r#"@g = global [16 x i8] zeroinitializer, align 8
@s = global ptr null, align 8
@k = constant [16 x i8] c"\01\02\03\00\00\00\00\00\00\00\00\00\00\00\00\00", align 8
@w = weak constant [16 x i8] zeroinitializer, align 8
"#;

/// Tags 3, 5 and 6 are for `int`, `float` and `char`; 7 is for an `int` that is constant.
pub const TYPES: &str = r#"!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"float", !1, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!1, !1, i64 0}
!7 = !{!2, !2, i64 0, i64 1}
"#;

const SCOPES: &str = "!10 = distinct !{!10}
!11 = distinct !{!11, !10}
!12 = distinct !{!12, !10}
!13 = !{!11}
!14 = !{!12}
";

const LOOP: &str = "!20 = distinct !{!20, !21}\n!21 = !{!\"llvm.loop.mustprogress\"}\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Byte,
    Bool,
    Pointer,
    /// A local, as lifetime markers need it.
    Local,
    /// One that only its own statement uses.
    Private,
}

impl Ty {
    pub fn constants(self) -> &'static [&'static str] {
        match self {
            Ty::Byte => &["0", "1", "2", "0", "1", "3", "-1", "127", "undef", "poison"],
            Ty::Bool => &["true", "false"],
            Ty::Pointer => &["@g", "@g", "@g", "@g", "@g", "@k", "@w", "null"],
            Ty::Local | Ty::Private => &[],
        }
    }

    pub fn accepts(self, other: Ty) -> bool {
        self == other || (self, other) == (Ty::Pointer, Ty::Local)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Use(Ty, String),
    /// The annotations that may stand here, and those that do.
    Slot(&'static [&'static str], Vec<&'static str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Printed only if something names it.
    Declaration,
    Header,
    /// It may be moved or removed.
    Statement,
    Terminator,
    /// A label, phi, landing pad or closing brace.
    Fixed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// A line keeps it through edits.
    pub id: usize,
    pub function: &'static str,
    pub role: Role,
    pub result: Option<(Ty, String)>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub lines: Vec<Line>,
}

impl Draft {
    pub fn replace_uses(&mut self, function: &str, old: &str, new: &str) {
        for part in self.lines.iter_mut().filter(|line| line.function == function).flat_map(|line| &mut line.parts) {
            if let Part::Use(_, name) = part
                && name == old
            {
                *name = new.into();
            }
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if matches!(self.role, Role::Statement | Role::Terminator) || self.result.is_some() {
            f.write_str("  ")?;
        }
        if let Some((_, name)) = &self.result {
            write!(f, "{name} = ")?;
        }
        for part in &self.parts {
            match part {
                Part::Text(text) | Part::Use(_, text) => f.write_str(text)?,
                Part::Slot(_, chosen) => chosen.iter().try_for_each(|one| f.write_str(one))?,
            }
        }
        f.write_char('\n')
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (declarations, bodies): (Vec<&Line>, Vec<&Line>) =
            self.lines.iter().partition(|line| line.role == Role::Declaration);
        let mut text = bodies.iter().join("");
        for declaration in
            declarations.iter().filter(|line| text.contains(&format!("@{}", line.function))).collect_vec()
        {
            write!(text, "{declaration}")?;
        }
        write!(f, "{GLOBALS}{text}")?;
        let metadata = [("!tbaa", TYPES), (" !13", SCOPES), (" !14", SCOPES), ("!llvm.loop", LOOP)];
        let needed = metadata.iter().filter(|(sign, _)| text.contains(sign)).map(|(_, nodes)| nodes);
        needed.dedup().try_for_each(|nodes| f.write_str(nodes))
    }
}
