//! The prototypes of the C library's functions, and what each never does. These are the facts that LLVM's
//! `inferattrs` pass writes onto declarations, so they hold whether or not a declaration shows them.

use tv_parser::ir::{Call, Function, Type, Value as Written};

use super::calls::{attribute, is_builtin};
use super::effects::Effects;
use crate::annotations::effects::{Arg, May};
use crate::ops;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conduct {
    /// Touches only its arguments' memory, and returns.
    Arguments,
    /// The same, unless it finds a buffer too small and ends the program.
    Checked,
    /// Touches only `errno`, and returns.
    Math,
    /// Writes nothing, and returns.
    Reads,
    /// Returns.
    Returns,
    /// Does not unwind. Its arguments and result are `noundef`, as are those of the next two.
    Stream,
    /// The same, and writes nothing.
    Query,
    /// May unwind, as a point of cancellation.
    System,
}

/// Names, prototype and conduct. A prototype is `result:parameters`, a letter for each.
///
/// | Letter | Type |
/// |---|---|
/// | `v`, `i`, `z`, `f`, `.` | `void`, `int`, a wider integer such as `size_t`, a float, further arguments |
/// | `p`, `u` | Any pointer; one that is not kept |
/// | `r`, `w`, `s` | Not kept either, and only read; only written; a string that is only read |
/// | `U`, `R`, `W`, `S` | The same, but the result may point into it |
const FUNCTIONS: &[(&str, &str, Conduct)] = &[
    ("strlen wcslen", "z:s", Conduct::Arguments),
    ("strnlen", "z:rz", Conduct::Arguments),
    ("strchr strrchr", "p:Si", Conduct::Arguments),
    ("memchr memrchr", "p:Riz", Conduct::Arguments),
    ("strcmp", "i:ss", Conduct::Arguments),
    ("strncmp memcmp bcmp", "i:rrz", Conduct::Arguments),
    ("strspn strcspn", "z:ss", Conduct::Arguments),
    ("strpbrk strstr", "p:Ss", Conduct::Arguments),
    ("strcpy stpcpy", "p:Ws", Conduct::Arguments),
    ("strcat", "p:Us", Conduct::Arguments),
    ("strncat", "p:Urz", Conduct::Arguments),
    ("strncpy stpncpy memcpy mempcpy memmove", "p:Wrz", Conduct::Arguments),
    ("strlcpy", "z:wsz", Conduct::Arguments),
    ("memset", "p:Wiz", Conduct::Arguments),
    ("memccpy", "p:Wriz", Conduct::Arguments),
    ("bcopy", "v:rwz", Conduct::Arguments),
    ("bzero", "v:wz", Conduct::Arguments),
    ("frexp frexpf frexpl modf modff modfl", "f:fw", Conduct::Arguments),
    ("__strlen_chk", "z:sz", Conduct::Checked),
    ("__strcpy_chk __stpcpy_chk", "p:Wsz", Conduct::Checked),
    ("__strcat_chk", "p:Usz", Conduct::Checked),
    ("__strncat_chk", "p:Urzz", Conduct::Checked),
    ("__strncpy_chk __stpncpy_chk __memcpy_chk __mempcpy_chk __memmove_chk", "p:Wrzz", Conduct::Checked),
    ("__memset_chk", "p:Wizz", Conduct::Checked),
    ("strcasecmp strcoll", "i:ss", Conduct::Reads),
    ("strncasecmp", "i:rrz", Conduct::Reads),
    ("atoi", "i:s", Conduct::Reads),
    ("atol atoll", "z:s", Conduct::Reads),
    ("atof nan nanf", "f:s", Conduct::Reads),
    ("strtol strtoll strtoul strtoull", "z:Sui", Conduct::Returns),
    ("strtod strtof strtold", "f:Su", Conduct::Returns),
    ("strdup", "p:s", Conduct::Returns),
    ("strndup", "p:rz", Conduct::Returns),
    ("strtok", "p:ps", Conduct::Returns),
    ("printf", "i:s.", Conduct::Stream),
    ("fprintf", "i:us.", Conduct::Stream),
    ("sprintf", "i:ws.", Conduct::Stream),
    ("snprintf", "i:wzs.", Conduct::Stream),
    ("vprintf", "i:sp", Conduct::Stream),
    ("vfprintf vsprintf", "i:usp", Conduct::Stream),
    ("vsnprintf", "i:uzsp", Conduct::Stream),
    ("puts remove unlink", "i:s", Conduct::Stream),
    ("putchar", "i:i", Conduct::Stream),
    ("getchar", "i:", Conduct::Stream),
    ("fputs", "i:su", Conduct::Stream),
    ("fputc putc ungetc fstat", "i:iu", Conduct::Stream),
    ("fwrite", "z:rzzu", Conduct::Stream),
    ("fread", "z:wzzu", Conduct::Stream),
    ("fgets", "p:Wiu", Conduct::Stream),
    ("fgetc getc fclose fflush feof fileno", "i:u", Conduct::Stream),
    ("fopen", "p:ss", Conduct::Stream),
    ("fdopen", "p:is", Conduct::Stream),
    ("fseek", "i:uzi", Conduct::Stream),
    ("ftell", "z:u", Conduct::Stream),
    ("clearerr rewind", "v:u", Conduct::Stream),
    ("perror", "v:r", Conduct::Stream),
    ("rename", "i:ss", Conduct::Stream),
    ("access", "i:si", Conduct::Stream),
    ("stat lstat", "i:su", Conduct::Stream),
    ("ferror", "i:u", Conduct::Query),
    ("getenv", "p:s", Conduct::Query),
    ("read", "z:iuz", Conduct::System),
    ("write", "z:irz", Conduct::System),
    ("open", "i:si.", Conduct::System),
];

/// Functions without a row above that LLVM may fold, remove or introduce, each also with `f` or `l` after its name.
const ALSO_FOLDED: &str = "cabs fdim nan remquo remainder ilogb logb nextafter nexttoward scalbn scalbln sincos tgamma \
    lgamma erf erfc fmaximum_num fminimum_num __sinpi __cospi __sincospi_stret __sincospif_stret wcslen wcsnlen strlcpy \
    strlcat bzero bcopy memccpy iprintf siprintf fiprintf vsprintf vsnprintf valloc reallocf atexit __cxa_atexit \
    __strdup __strndup __exp10 __kmpc_alloc_shared __kmpc_free_shared";

/// Families of such functions, by how their names begin and end.
const ALSO_FOLDED_FAMILIES: &[(&str, &str)] = &[
    ("__", "_finite"),
    ("__", "_chk"),
    ("", "_unlocked"),
    ("__small_", ""),
    ("memset_pattern", ""),
    ("_Zn", ""),
    ("_Zd", ""),
    ("??2@", ""),
    ("??3@", ""),
    ("??_U@", ""),
    ("??_V@", ""),
    ("", "$UNIX2003"),
    ("__size_returning_new", ""),
    ("__nvvm_reflect", ""),
    ("__cxa_guard_", ""),
    ("objc_", ""),
];

/// Whether LLVM knows more of a function than its attributes say.
pub(crate) fn is_also_folded(name: &str) -> bool {
    let stems = [Some(name), name.strip_suffix(['f', 'l'])];
    ALSO_FOLDED.split(' ').any(|known| stems.contains(&Some(known)))
        || ALSO_FOLDED_FAMILIES.iter().any(|(start, end)| name.starts_with(start) && name.ends_with(end))
}

/// Whether the name is that of a library function which has a meaning here, given the right prototype.
pub(crate) fn is_listed(name: &str) -> bool {
    let names = FUNCTIONS.iter().map(|row| row.0).chain(["abs labs ffs isdigit isascii toascii"]);
    names.flat_map(|names| names.split(' ')).any(|known| known == name)
}

/// Whether a name that LLVM does not list may have a meaning here all the same.
pub(super) fn may_have_meaning(name: &str) -> bool {
    let stems = [Some(name), name.strip_suffix(['f', 'l'])];
    is_listed(name)
        || ["imaxabs", "fma", "lround", "llround", "lrint", "llrint"].iter().any(|&stem| stems.contains(&Some(stem)))
}

/// A library function that a call fits.
#[derive(Clone, Copy)]
pub(crate) struct Prototype {
    pub conduct: Conduct,
    /// The letters of the parameters.
    pub params: &'static str,
}

impl Prototype {
    pub fn of(call: &Call, callee: &Function) -> Option<Prototype> {
        if !callee.is_declaration() || !is_builtin(call, callee) {
            return None;
        }
        if ops::is_math_call(&callee.name, call) {
            return Some(Prototype { conduct: Conduct::Math, params: "" });
        }
        let &(_, letters, conduct) = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|name| name == &*callee.name))?;
        let params = letters[2..].trim_end_matches('.');
        let types = [&call.ty.ret].into_iter().chain(&call.ty.params);
        let fits = call.ty.varargs == letters.ends_with('.')
            && call.ty.params.len() == params.len()
            && (!matches!(call.ty.ret, Type::Ptr(_))
                || params.starts_with(['i', 'z'])
                || call.ty.params.first() == Some(&call.ty.ret))
            && letters[..1].chars().chain(params.chars()).zip(types).all(|(letter, ty)| match letter {
                'v' => *ty == Type::Void,
                'i' => *ty == Type::Int(32),
                'z' => matches!(ty, Type::Int(32 | 64)),
                'f' => matches!(ty, Type::Float(_)),
                _ => matches!(ty, Type::Ptr(_)),
            });
        fits.then_some(Prototype { conduct, params })
    }

    pub fn is_noundef(self) -> bool {
        matches!(self.conduct, Conduct::Stream | Conduct::Query | Conduct::System)
    }

    pub fn restrict(self, effects: &mut Effects) {
        const RETURNS: May = May::STALL.union(May::SPIN).union(May::UNWIND).union(May::CALLS).union(May::SYNC);
        effects.forbid(May::FREE);
        effects.forbid(match self.conduct {
            Conduct::Arguments => RETURNS | May::READS | May::WRITES,
            Conduct::Checked => (RETURNS - May::STALL) | May::READS | May::WRITES,
            Conduct::Math => RETURNS | May::READS | (May::WRITES - May::WRITE_ERRNO),
            Conduct::Reads => RETURNS | May::WRITES,
            Conduct::Returns => RETURNS - May::SYNC,
            Conduct::Stream => May::UNWIND,
            Conduct::Query => May::UNWIND | May::WRITES,
            Conduct::System => May::empty(),
        });
        for (index, letter) in self.params.chars().enumerate().filter(|&(_, letter)| letter != 'p') {
            let access = match letter.to_ascii_lowercase() {
                'r' | 's' => Arg::WRITE,
                'w' => Arg::READ,
                _ if self.conduct == Conduct::Query => Arg::WRITE,
                _ => Arg::empty(),
            };
            let capture = match letter {
                // `strtol` hands its first argument back through its second.
                'S' if self.conduct == Conduct::Returns => Arg::empty(),
                'U' | 'R' | 'W' | 'S' => Arg::ADDRESS | Arg::KEEP,
                _ => Arg::CAPTURE,
            };
            effects.forbid_arg(index, access | capture);
        }
    }
}

/// Takes from a call's effects what the library's function of that name never does.
pub(crate) fn restrict(effects: &mut Effects, call: &Call, callee: &Function) {
    let Some(prototype) = Prototype::of(call, callee) else { return };
    if prototype.conduct == Conduct::Math && attribute(call, Some(callee), "strictfp").is_some() {
        return;
    }
    prototype.restrict(effects);
    let name = &*callee.name;
    if name.starts_with("strto") && name != "strtok" && call.args[1].value == Written::Null {
        effects.forbid_arg(0, Arg::ADDRESS | Arg::KEEP | Arg::RETURN);
    }
    if matches!(name, "strdup" | "strndup") {
        effects.forbid(May::READ_OTHER | May::WRITE_OTHER | May::WRITE_ERRNO);
    }
    // C declares these `restrict`.
    if name.contains("cpy") || name.contains("cat") {
        (0..2).for_each(|index| effects.forbid_arg(index, Arg::ALIAS));
    } else if matches!(name, "sprintf" | "snprintf") {
        effects.forbid_arg(0, Arg::ALIAS);
    }
}
