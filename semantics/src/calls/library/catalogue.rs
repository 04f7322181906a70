//! The prototypes of the C library's functions, and what each never does. These are the facts that LLVM's
//! `inferattrs` pass writes onto declarations, so they hold whether or not a declaration shows them.

use tv_parser::ir::{Call, Function, Type};

use crate::calls::effects::{Effects, arg, may};
use crate::calls::is_builtin;
use crate::ops;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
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

/// Names, prototype and class. A prototype is `result:parameters`, a letter for each.
///
/// | Letter | Type |
/// |---|---|
/// | `v`, `i`, `z`, `f`, `.` | `void`, `int`, a wider integer such as `size_t`, a float, further arguments |
/// | `p`, `u` | Any pointer; one that is not kept |
/// | `r`, `w`, `s` | Not kept either, and only read; only written; a string that is only read |
/// | `U`, `R`, `W`, `S` | The same, but the result may point into it |
const FUNCTIONS: &[(&str, &str, Class)] = &[
    ("strlen wcslen", "z:s", Class::Arguments),
    ("strnlen", "z:rz", Class::Arguments),
    ("strchr strrchr", "p:Si", Class::Arguments),
    ("memchr memrchr", "p:Riz", Class::Arguments),
    ("strcmp", "i:ss", Class::Arguments),
    ("strncmp memcmp bcmp", "i:rrz", Class::Arguments),
    ("strspn strcspn", "z:ss", Class::Arguments),
    ("strpbrk strstr", "p:Ss", Class::Arguments),
    ("strcpy stpcpy", "p:Ws", Class::Arguments),
    ("strcat", "p:Us", Class::Arguments),
    ("strncat", "p:Urz", Class::Arguments),
    ("strncpy stpncpy memcpy mempcpy memmove", "p:Wrz", Class::Arguments),
    ("strlcpy", "z:wsz", Class::Arguments),
    ("memset", "p:Wiz", Class::Arguments),
    ("memccpy", "p:Wriz", Class::Arguments),
    ("bcopy", "v:rwz", Class::Arguments),
    ("bzero", "v:wz", Class::Arguments),
    ("frexp frexpf frexpl modf modff modfl", "f:fw", Class::Arguments),
    ("__strlen_chk", "z:sz", Class::Checked),
    ("__strcpy_chk __stpcpy_chk", "p:Wsz", Class::Checked),
    ("__strcat_chk", "p:Usz", Class::Checked),
    ("__strncat_chk", "p:Urzz", Class::Checked),
    ("__strncpy_chk __stpncpy_chk __memcpy_chk __mempcpy_chk __memmove_chk", "p:Wrzz", Class::Checked),
    ("__memset_chk", "p:Wizz", Class::Checked),
    ("strcasecmp strcoll", "i:ss", Class::Reads),
    ("strncasecmp", "i:rrz", Class::Reads),
    ("atoi", "i:s", Class::Reads),
    ("atol atoll", "z:s", Class::Reads),
    ("atof nan nanf", "f:s", Class::Reads),
    ("strtol strtoll strtoul strtoull", "z:Sui", Class::Returns),
    ("strtod strtof strtold", "f:Su", Class::Returns),
    ("strdup", "p:s", Class::Returns),
    ("strndup", "p:rz", Class::Returns),
    ("strtok", "p:ps", Class::Returns),
    ("printf", "i:s.", Class::Stream),
    ("fprintf", "i:us.", Class::Stream),
    ("sprintf", "i:ws.", Class::Stream),
    ("snprintf", "i:wzs.", Class::Stream),
    ("vprintf", "i:sp", Class::Stream),
    ("vfprintf vsprintf", "i:usp", Class::Stream),
    ("vsnprintf", "i:uzsp", Class::Stream),
    ("puts remove unlink", "i:s", Class::Stream),
    ("putchar", "i:i", Class::Stream),
    ("getchar", "i:", Class::Stream),
    ("fputs", "i:su", Class::Stream),
    ("fputc putc ungetc fstat", "i:iu", Class::Stream),
    ("fwrite", "z:rzzu", Class::Stream),
    ("fread", "z:wzzu", Class::Stream),
    ("fgets", "p:Wiu", Class::Stream),
    ("fgetc getc fclose fflush feof fileno", "i:u", Class::Stream),
    ("fopen", "p:ss", Class::Stream),
    ("fdopen", "p:is", Class::Stream),
    ("fseek", "i:uzi", Class::Stream),
    ("ftell", "z:u", Class::Stream),
    ("clearerr rewind", "v:u", Class::Stream),
    ("perror", "v:r", Class::Stream),
    ("rename", "i:ss", Class::Stream),
    ("access", "i:si", Class::Stream),
    ("stat lstat", "i:su", Class::Stream),
    ("ferror", "i:u", Class::Query),
    ("getenv", "p:s", Class::Query),
    ("read", "z:iuz", Class::System),
    ("write", "z:irz", Class::System),
    ("open", "i:si.", Class::System),
];

/// Functions without a row above that LLVM may fold, remove or introduce, each also with `f` or `l` after its name.
const ALSO_FOLDED: &str = "cabs fdim nan remquo remainder ilogb logb nextafter nexttoward scalbn scalbln sincos tgamma \
    lgamma erf erfc fmaximum_num fminimum_num __sinpi __cospi __sincospi_stret __sincospif_stret wcslen wcsnlen strlcpy \
    strlcat bzero bcopy memccpy iprintf siprintf fiprintf vsprintf vsnprintf valloc reallocf atexit __cxa_atexit \
    __strdup __strndup";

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
pub(super) fn is_also_folded(name: &str) -> bool {
    let stems = [Some(name), name.strip_suffix(['f', 'l'])];
    ALSO_FOLDED.split(' ').any(|known| stems.contains(&Some(known)))
        || ALSO_FOLDED_FAMILIES.iter().any(|(start, end)| name.starts_with(start) && name.ends_with(end))
}

/// Whether the name is that of a library function which has a meaning here, given the right prototype.
pub(super) fn is_listed(name: &str) -> bool {
    let names = FUNCTIONS.iter().map(|row| row.0).chain(["abs labs ffs isdigit isascii toascii"]);
    names.flat_map(|names| names.split(' ')).any(|known| known == name)
}

/// A library function that a call fits.
#[derive(Clone, Copy)]
pub(super) struct Prototype {
    pub class: Class,
    /// The letters of the parameters.
    pub params: &'static str,
}

impl Prototype {
    pub fn of(call: &Call, callee: &Function) -> Option<Prototype> {
        if !callee.is_declaration() || !is_builtin(call, callee) {
            return None;
        }
        if ops::is_math_call(&callee.name, call) {
            return Some(Prototype { class: Class::Math, params: "" });
        }
        let &(_, letters, class) = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|name| name == &*callee.name))?;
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
        fits.then_some(Prototype { class, params })
    }

    pub fn is_noundef(self) -> bool {
        matches!(self.class, Class::Stream | Class::Query | Class::System)
    }

    pub fn restrict(self, effects: &mut Effects) {
        const RETURNS: u16 = may::STALL | may::UNWIND | may::CALL_BACK;
        const WRITES: u16 = may::WRITE_OTHER | may::WRITE_HIDDEN | may::WRITE_ERRNO;
        const READS: u16 = may::READ_OTHER | may::READ_HIDDEN;
        effects.forbid(may::FREE);
        effects.forbid(match self.class {
            Class::Arguments => RETURNS | READS | WRITES,
            Class::Checked => may::UNWIND | may::CALL_BACK | READS | WRITES,
            Class::Math => RETURNS | READS | WRITES & !may::WRITE_ERRNO,
            Class::Reads => RETURNS | WRITES,
            Class::Returns => RETURNS,
            Class::Stream => may::UNWIND,
            Class::Query => may::UNWIND | WRITES,
            Class::System => 0,
        });
        for (index, letter) in self.params.chars().enumerate().filter(|&(_, letter)| letter != 'p') {
            let access = match letter.to_ascii_lowercase() {
                'r' | 's' => arg::WRITE,
                'w' => arg::READ,
                _ if self.class == Class::Query => arg::WRITE,
                _ => 0,
            };
            let capture = match letter {
                // `strtol` hands its first argument back through its second.
                'S' if self.class == Class::Returns => 0,
                'U' | 'R' | 'W' | 'S' => arg::ADDRESS | arg::KEEP,
                _ => arg::ADDRESS | arg::KEEP | arg::RETURN,
            };
            effects.forbid_arg(index, access | capture);
        }
    }
}
