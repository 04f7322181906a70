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

/// For each parameter: `s` is a string; `b` has as many bytes as `n` says, and `p` the first of them; `-` is anything else.
const FUNCTIONS: [(&str, &str); 29] = [
    ("strlen", "s"),
    ("strcmp", "ss"),
    ("strcoll", "ss"),
    ("strcpy", "ss"),
    ("stpcpy", "ss"),
    ("strcat", "ss"),
    ("strncat", "spn"),
    ("strchr", "s-"),
    ("strrchr", "s-"),
    ("strstr", "ss"),
    ("strdup", "s"),
    ("strnlen", "pn"),
    ("strncmp", "ppn"),
    ("strncpy", "bpn"),
    ("stpncpy", "bpn"),
    ("memchr", "p-n"),
    ("memrchr", "p-n"),
    ("memcmp", "bbn"),
    ("bcmp", "bbn"),
    ("memcpy", "bbn"),
    ("memmove", "bbn"),
    ("memset", "b-n"),
    ("puts", "s"),
    ("printf", "s"),
    ("sprintf", "ss"),
    ("snprintf", "pns"),
    ("atoi", "s"),
    ("atol", "s"),
    ("atoll", "s"),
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
    let fits = |&&(own, params): &&(&str, &str)| {
        let is_typed = |(letter, ty): (char, &Type)| match letter {
            'n' => *ty == Type::Int(64),
            '-' => matches!(ty, Type::Int(_)),
            _ => *ty == Type::Ptr(0),
        };
        own == name && params.len() == call.ty.params.len() && params.chars().zip(&call.ty.params).all(is_typed)
    };
    let params = FUNCTIONS.iter().find(fits).map_or("", |one| one.1);
    let touch = |(pointer, letter): (usize, char)| Touch {
        pointer,
        length: params.find('n').filter(|_| letter != 's'),
        is_whole: letter == 'b',
    };
    params.char_indices().filter(|(_, letter)| "sbp".contains(*letter)).map(touch).collect()
}
