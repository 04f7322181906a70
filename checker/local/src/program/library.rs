//! What calls of the C library are sure to access.

use tv_parser::ir::{Call, Function, Type};

/// An operand that a call accesses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub pointer: usize,
    /// The operand that says how many bytes it may access, if there is one. With none of them it accesses nothing.
    pub length: Option<usize>,
    /// It accesses all of those bytes, and not just the first.
    pub is_whole: bool,
}

/// For each parameter: `s` is a string; `b` has as many bytes as `n` says, and `p` the first of them; `-` is any other number.
/// A `.` stands for further arguments. The result is a pointer if that is `true`, and else a number.
const FUNCTIONS: [(&str, &str, bool); 29] = [
    ("strlen", "s", false),
    ("strcmp", "ss", false),
    ("strcoll", "ss", false),
    ("strcpy", "ss", true),
    ("stpcpy", "ss", true),
    ("strcat", "ss", true),
    ("strncat", "spn", true),
    ("strchr", "s-", true),
    ("strrchr", "s-", true),
    ("strstr", "ss", true),
    ("strdup", "s", true),
    ("strnlen", "pn", false),
    ("strncmp", "ppn", false),
    ("strncpy", "bpn", true),
    ("stpncpy", "bpn", true),
    ("memchr", "p-n", true),
    ("memrchr", "p-n", true),
    ("memcmp", "bbn", false),
    ("bcmp", "bbn", false),
    ("memcpy", "bbn", true),
    ("memmove", "bbn", true),
    ("memset", "b-n", true),
    ("puts", "s", false),
    ("printf", "s.", false),
    ("sprintf", "ss.", false),
    ("snprintf", "pns.", false),
    ("atoi", "s", false),
    ("atol", "s", false),
    ("atoll", "s", false),
];

/// The name of the library function that `caller` calls, if the call may be taken for one.
pub(super) fn name<'c>(caller: &Function, call: &'c Call, callee: Option<&Function>) -> Option<&'c str> {
    let (name, callee) = call.callee_name().zip(callee)?;
    let disables = |attribute: &str| attribute == "no-builtins" || attribute.strip_prefix("no-builtin-") == Some(name);
    let is_builtin = callee.is_declaration()
        && ![&callee.attrs, &call.attrs].iter().any(|all| all.has("nobuiltin"))
        && !caller.attrs.iter().chain(call.attrs.iter()).any(|one| disables(&one.name));
    is_builtin.then_some(name)
}

pub(super) fn touches(name: &str, call: &Call) -> Vec<Touch> {
    let fits = |&&(own, params, gives_pointer): &&(&str, &str, bool)| {
        let fixed = params.trim_end_matches('.');
        let is_typed = |(letter, ty): (char, &Type)| match letter {
            'n' => *ty == Type::Int(64),
            '-' => matches!(ty, Type::Int(_)),
            _ => *ty == Type::Ptr(0),
        };
        own == name
            && (fixed.len(), fixed != params) == (call.ty.params.len(), call.ty.varargs)
            && fixed.chars().zip(&call.ty.params).all(is_typed)
            && is_typed((if gives_pointer { 's' } else { '-' }, &call.ty.ret))
    };
    let params = FUNCTIONS.iter().find(fits).map_or("", |one| one.1);
    let touch = |(pointer, letter): (usize, char)| Touch {
        pointer,
        length: params.find('n').filter(|_| letter != 's'),
        is_whole: letter == 'b',
    };
    params.char_indices().filter(|(_, letter)| "sbp".contains(*letter)).map(touch).collect()
}
